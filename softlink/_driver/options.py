"""The keywords of the table methods: listed, checked and parsed into `Options`. `softlink.Linker` describes them."""

import copy
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar

import numpy as np
import pandas as pd

from .._cluster import LinkLimits
from .._core.arrays import Array
from .._core.cells import Reader, check_reader
from .._core.checks import (
    check_choice,
    check_flag,
    check_integer,
    check_number,
    check_table,
    check_type,
    column_names,
    suggestion,
)
from .._core.files import FilePath
from .._core.pairs import EXCLUSIVE, SIDES, Pairs
from .._core.work import Work
from .._labels.keys import positions
from .._records import ColumnSpec
from .._search import CandidateSource
from ..fields import Field
from ..fields._infer import Unspecified, paired
from ..measures import Measure
from ..measures._baselines import as_measure

if TYPE_CHECKING:
    from .._columns import Sampler

Columns: TypeAlias = Hashable | Field | list[Any] | None
Method = TypeVar("Method", bound=Callable[..., object])

Fields: TypeAlias = tuple[list[Field], list[Field]]

_MOST_ROWS = 2**31 - 1  # Rows are numbered in 32 bits.
_LIMITS_ON_PARTNERS = ("relationship", "top_k", "one_per", "same_if")
_RELATIONSHIPS = {
    **{name: name for name in ("auto", *EXCLUSIVE)},
    "one_to_one": "1:1",
    "many_to_one": "m:1",
    "one_to_many": "1:m",
    "many_to_many": "m:m",
}


class Indexer(Protocol):
    """What a recordlinkage indexer offers."""

    def index(self, *tables: pd.DataFrame) -> pd.MultiIndex:
        """Return pairs of labels."""


class Comparing(TypedDict, total=False):
    """The keywords that say what to compare."""

    left_on: Columns
    right_on: Columns
    block_on: Columns
    candidates: str | pd.MultiIndex | Indexer | None
    measure: str | Measure | Mapping[Any, str | Measure] | None
    reader: Reader
    n_jobs: int | None
    progress: bool | None


class Linking(Comparing, total=False):
    """Those, and the keywords that say how to decide."""

    must_agree: Columns
    one_per: Hashable
    same_if: Columns
    previous: Hashable | pd.Series
    merge_previous: bool
    weights: Sequence[float] | Mapping[Any, float] | None
    min_probability: float | None
    min_score: float | None
    relationship: str
    top_k: int | None
    importance: Hashable
    classifier: object
    labels: pd.Series | pd.DataFrame | FilePath | None


DEFAULTS: dict[str, object] = {
    **dict.fromkeys(["on", *Linking.__annotations__]),
    "merge_previous": False,
    "relationship": "auto",
    "reader": "auto",
}


def spelled_out(method: Method) -> Method:
    """Show each of the `Linking` keywords in a method's signature, for help and tab completion."""
    signature = inspect.signature(method)
    *own, _ = signature.parameters.values()
    listed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name])
        for name in Linking.__annotations__
    ]
    vars(method)["__signature__"] = signature.replace(parameters=[*own, *listed])
    return method


@dataclass(frozen=True)
class Options:
    """What the user asked for, sorted by the stage that needs it. No stage sees the whole."""

    keywords: Mapping[str, object]  # As they were given, to be shown and saved.
    spec: ColumnSpec  # What to read.
    source: CandidateSource  # Of the candidates.
    given: pd.MultiIndex | Indexer | None
    classifier: object
    limits: LinkLimits
    n_jobs: int | None
    progress: bool | None
    left_out: Mapping[str, str] | None = None  # If softlink chose the columns, its reason for each of the others.

    @property
    def lacks_columns(self) -> bool:
        """Whether the columns of either table are still to be chosen."""
        return "on" not in self.keywords and not {"left_on", "right_on"} <= self.keywords.keys()

    def work(self) -> Work:
        """Return the threads and progress bar for one call."""
        return Work(self.n_jobs, self.progress)

    def given_pairs(self, left: pd.DataFrame, right: pd.DataFrame | None) -> Pairs | None:
        """Return the rows of the user's own candidates, if there are any."""
        if self.given is None:
            return None
        pairs, tables = self.given, [left] if right is None else [left, right]
        if not isinstance(pairs, pd.MultiIndex):
            # Indexers demand unique labels, so they see positions.
            tables = [table.reset_index(drop=True) for table in tables]
            pairs = pairs.index(*tables)
        return positions("candidates", pairs, tables[0].index, tables[-1].index)

    def for_one_call(self, **limits: object) -> "Options":
        """Return the options with other limits on links. Those that are None stay as they were."""
        stated = {**self.keywords, **{name: value for name, value in limits.items() if value is not None}}
        return replace(self, keywords=stated, limits=_link_limits(DEFAULTS | stated, stated, self.spec))

    def check_two_tables(self) -> None:
        """Refuse the options that have a meaning only for the clusters of one table."""
        if self.spec.one_per is not None:
            raise ValueError("one_per is for sources in one table. For two tables, use relationship='1:1'.")
        if self.spec.previous is not None:
            raise ValueError("previous is for the clusters of one table. Leave it out, or join the tables with concat.")

    def check_clustering(self) -> None:
        """Refuse the options that have no meaning for clusters."""
        if self.limits.top_k is not None or any(self.limits.exclusive):
            raise ValueError("top_k and relationship limit links, not clusters. Leave them out, or use match.")


def parse(
    on: Columns, keywords: Mapping[str, object], allowed: type[Comparing] = Linking, may_lack: bool = False
) -> Options:
    """Check the keywords of a call, which `may_lack` columns. The result shares nothing that the user might change."""
    _check_names(keywords, list(allowed.__annotations__))
    stated = {name: _snapshot(value) for name, value in {"on": on, **keywords}.items() if _is_stated(name, value)}
    value: dict[str, Any] = DEFAULTS | stated

    if not may_lack and on is None and (value["left_on"] is None or value["right_on"] is None):
        raise ValueError("Name the columns to compare: pass on=, or both left_on= and right_on=.")
    spec = _column_spec(value)
    source = _source(value["candidates"], blocked=bool(spec.blocks))
    _check_classifier(value["classifier"])
    Work(value["n_jobs"], value["progress"])
    return Options(
        keywords=stated,
        spec=spec,
        source=source,
        given=value["candidates"] if source == "given" else None,
        classifier=value["classifier"],
        limits=_link_limits(value, stated, spec),
        n_jobs=value["n_jobs"],
        progress=value["progress"],
    )


def _column_spec(value: Mapping[str, Any]) -> ColumnSpec:
    fields = _paired_fields(value["on"], value["left_on"], value["right_on"])
    check_reader(value["reader"])
    return ColumnSpec(
        fields=fields,
        named=fields,
        measures=_measures(value["measure"], fields),
        field_weights=_field_weights(value["weights"], fields),
        blocks=[] if value["block_on"] is None else column_names("block_on", value["block_on"]),
        must_agree=[] if value["must_agree"] is None else column_names("must_agree", value["must_agree"]),
        one_per=_one_column("one_per", value["one_per"], "one column name"),
        same_if=[] if value["same_if"] is None else column_names("same_if", value["same_if"]),
        previous=parse_previous(value["previous"]),
        importance=_one_column("importance", value["importance"], "one column name"),
        reader=value["reader"],
        arguments=("left_on", "right_on") if value["on"] is None else ("on", "on"),
        block_rule=f"block_on={value['block_on']!r}",
    )


def _link_limits(value: Mapping[str, Any], stated: Mapping[str, object], spec: ColumnSpec) -> LinkLimits:
    highest_score = 1 if all(measure is None or measure._bounded for measure in spec.measures) else np.inf
    check_flag("merge_previous", value["merge_previous"])
    return LinkLimits(
        relationship=_RELATIONSHIPS[check_choice("relationship", value["relationship"], _RELATIONSHIPS)],
        top_k=None if value["top_k"] is None else min(check_integer("top_k", value["top_k"]), _MOST_ROWS),
        min_probability=_threshold("min_probability", value["min_probability"], 1),
        min_score=_threshold("min_score", value["min_score"], highest_score),
        one_per_source=spec.one_per is not None,
        merge_previous=bool(value["merge_previous"]),
        as_written=tuple(f"{name}={stated[name]!r}" for name in _LIMITS_ON_PARTNERS if name in stated),
    )


def _check_names(keywords: Mapping[str, object], known: list[str]) -> None:
    for name in keywords:
        if name not in known:
            cure = suggestion(name, known) or f" Known: {', '.join(known)}."
            raise TypeError(f"{name}= is not a keyword of this method.{cure}")


def _is_stated(name: str, value: object) -> bool:
    """Whether a keyword differs from its default. Labels belong to rows, and are no option."""
    is_default = isinstance(value, str | bool | None) and value == DEFAULTS[name]
    return not is_default and name != "labels"


def _snapshot(value: object) -> object:
    if isinstance(value, Measure):
        return value._snapshot()
    if isinstance(value, Mapping):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _snapshot(value.tolist())
    if isinstance(value, list):
        return list(map(_snapshot, value))
    return copy.copy(value) if isinstance(value, Field | pd.Series) else value


def _paired_fields(on: Columns, left_on: Columns, right_on: Columns) -> Fields:
    """Resolve `on`, `left_on` and `right_on` as `pandas.merge` does. If one side is open, the other stands in."""
    if on is not None:
        if left_on is not None or right_on is not None:
            raise ValueError("Pass on=, or left_on= with right_on=, but not both.")
        return _fields("on", on), [field._on_the_right() for field in _fields("on", on)]
    if left_on is None or right_on is None:
        argument, named = ("right_on", right_on) if left_on is None else ("left_on", left_on)
        fields = [] if named is None else _fields(argument, named)
        return fields, fields
    left, right = _fields("left_on", left_on), _fields("right_on", right_on)
    if len(left) != len(right):
        raise ValueError(f"left_on has {len(left)} columns and right_on has {len(right)}; they must pair up.")
    for mine, theirs in zip(left, right, strict=True):
        paired(mine, theirs)
    return left, [field._on_the_right() for field in right]


def _fields(argument: str, value: Columns) -> list[Field]:
    return [item if isinstance(item, Field) else Unspecified(item) for item in column_names(argument, value)]


def _by_field(argument: str, mapping: Mapping[Any, Any], fields: Fields) -> list[Any]:
    """Line a dict up with the fields; either table's name for a field will do."""
    left, right = ([field.name for field in side] for side in fields)
    mapping = dict(mapping)
    for name in mapping:
        if name not in left + right:
            raise KeyError(f"{argument} names {name!r}, which is not compared.{suggestion(name, left + right)}")
    return [mapping.get(mine, mapping.get(theirs)) for mine, theirs in zip(left, right, strict=True)]


def _measures(measure: Any, fields: Fields) -> list[Measure | None]:
    if isinstance(measure, Mapping):
        chosen = _by_field("measure", measure, fields) if fields[0] else []
    else:  # One measure for all is a measure of text, and leaves a field such as Geo its own.
        checked = None if measure is None else as_measure(measure)
        chosen = [checked if mine.in_text and theirs.in_text else None for mine, theirs in zip(*fields, strict=True)]
    return [None if choice is None else as_measure(choice) for choice in chosen]


def _field_weights(weights: Any, fields: Fields) -> Array | None:
    if weights is None:
        return None
    if not fields[0]:
        raise ValueError("weights needs to know the columns. Name them in on=, or leave weights out.")
    kinds = Mapping | pd.Series | list | tuple | np.ndarray
    check_type("weights", weights, kinds, "a list or a dict with a number for each column")
    listed = _by_field("weights", weights, fields) if isinstance(weights, Mapping | pd.Series) else list(weights)
    if len(listed) != len(fields[0]) or any(weight is None for weight in listed):
        raise ValueError(f"weights must give one number for each of {[field.name for field in fields[0]]}.")
    checked = np.array([check_number("weights", weight) for weight in listed])
    if not checked.any():
        raise ValueError("weights are all 0; give at least one column a positive weight.")
    return checked


def _source(candidates: object, blocked: bool) -> CandidateSource:
    if candidates is None or isinstance(candidates, str):
        if candidates is not None and check_choice("candidates", candidates, ["search", "all"]) == "search":
            return "search"
        return "blocks" if blocked else "all" if candidates else "search"
    indexer = callable(getattr(candidates, "index", None)) and not isinstance(candidates, list | tuple | type)
    if not (indexer or isinstance(candidates, pd.MultiIndex)):
        raise TypeError(
            "candidates must be 'search', 'all', a MultiIndex of pairs or a recordlinkage indexer, "
            f"not {type(candidates).__name__}. Build pairs with pandas.MultiIndex.from_tuples."
        )
    return "given"


def _one_column(argument: str, value: object, wanted: str) -> Hashable:
    if not isinstance(value, Hashable) or isinstance(value, Field):
        raise TypeError(f"{argument} must be {wanted}, not {type(value).__name__}.")
    return value


def parse_previous(value: object) -> Hashable | pd.Series:
    """Return the name of a column, or a Series with one id for each label."""
    if isinstance(value, Mapping):
        return pd.Series(dict(value), dtype=object)
    if hasattr(value, "__dask_graph__"):
        raise TypeError("previous is a Dask collection, which only a Dask table takes, as a Series. Call .compute().")
    if not isinstance(value, pd.Series):
        return _one_column("previous", value, "a column name, or a Series of ids by row label")
    if not value.index.is_unique:
        raise ValueError(
            f"previous has the row label {value.index[value.index.duplicated()].tolist()[0]!r} more than once, so its "
            "ids cannot be told apart. Give the rows a unique index, or put the ids in a column and pass its name."
        )
    return value


def _threshold(argument: str, value: object, highest: float) -> float | None:
    return None if value is None else check_number(argument, value, 0, highest)


def _check_classifier(classifier: object) -> None:
    usable = not isinstance(classifier, type) and all(hasattr(classifier, method) for method in ("fit", "predict"))
    if classifier is not None and not usable:
        raise TypeError(f"classifier={classifier!r} must be an instance of a recordlinkage or scikit-learn classifier.")
    # In scikit-learn, only clusterers and outlier detectors have fit_predict.
    if hasattr(classifier, "get_params") and hasattr(classifier, "fit_predict"):
        raise TypeError(
            f"classifier={type(classifier).__name__}() is no classifier: it cannot tell which of its groups holds the "
            "matches. Use recordlinkage.KMeansClassifier(), which can, or a classifier with labels=."
        )


# Complete the options of a call that names no columns, or those of only one table.

Table = TypeVar("Table", pd.DataFrame, pd.Series)


def sources_of(left: pd.DataFrame, right: pd.DataFrame | None) -> "list[Sampler]":
    """Offer samples of one pandas table or two."""
    from .._columns import Sampler, sample_rows  # It loads SciPy, which calls that name their columns may not need.

    tables = [left] if right is None else [left, right]
    for side, table in zip(SIDES, tables, strict=False):
        check_table(side, table)
    return [Sampler(len(table), partial(sample_rows, table)) for table in tables]


def with_columns(options: Options, sources: "list[Sampler]") -> Options:
    """Return the options as if the user had named the columns that softlink chooses."""
    from .._columns import choose

    spec, keywords = options.spec, dict(options.keywords)
    named = [keywords.pop(f"{side}_on", None) for side in SIDES]
    if len(sources) == 1 and spec.names:
        return parse(named[1] if named[0] is None else named[0], keywords)
    sources = [
        source if own is None else source._replace(named=fields)
        for source, own, fields in zip(sources, named, spec.fields, strict=False)
    ]
    ruled = [*spec.blocks, spec.one_per, *([] if isinstance(spec.previous, pd.Series) else [spec.previous])]
    left_on, right_on, left_out = choose(sources, [name for name in ruled if name is not None], spec.reader)
    if left_on == right_on:
        return replace(parse(left_on, keywords), left_out=left_out)
    return replace(parse(None, keywords | {"left_on": left_on, "right_on": right_on}), left_out=left_out)


def with_choice(result: Table, options: Options) -> Table:
    """Note the chosen columns in a result's `attrs`, as plain text, which Parquet can store."""
    if options.left_out is not None:
        result.attrs.update(fields=list(map(repr, options.spec.fields[0])), left_out=dict(options.left_out))
    return result


def by_reason(left_out: Mapping[str, str]) -> str:
    """List the columns that were left out, with each reason once."""
    columns: dict[str, list[str]] = {}
    for column, reason in left_out.items():
        columns.setdefault(reason, []).append(column)
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in columns.items())
