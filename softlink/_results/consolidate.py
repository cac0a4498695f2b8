"""One row for each entity, and `prefer=`, which says how far each row is trusted."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._cluster import (
    Voters,
    Votes,
    centrality,
    column_votes,
    dependent_columns,
    disputed,
    field_votes,
    jointly,
    winners,
)
from .._core.arrays import Array
from .._core.cells import read_any_cells, read_cells
from .._core.checks import AbsenceWarning, check_flag, check_type, column_names, pick, warn
from .._core.pairs import components
from .._core.spelling import Spelling, survey
from .._driver.fit import Fit
from .._driver.frames import unused
from ..fields._infer import infer
from ..fields._lists import word_set
from ..fields._profile import ColumnProfile, label_words, names_a_part
from .entities import check_clusterable, with_changes

Agg: TypeAlias = Mapping[Any, Any] | None

Prefer: TypeAlias = Hashable | list[Hashable] | Mapping[Any, str | Sequence[Any]] | None
PreferClues: TypeAlias = Mapping[Hashable, Counter[str]]  # To the spelling of the columns that `prefer` sorts by.
_EXAMPLE = "prefer={'source': ['crm', 'web']}"


def check_consolidating(table: pd.DataFrame, agg: Agg, prefer: Prefer, indicator: bool) -> None:
    """Refuse bad arguments before any work is done."""
    check_flag("indicator", indicator)
    _trust(table[:0], prefer, {})
    if agg is not None:
        check_type("agg", agg, Mapping, "a dict from columns to functions, such as {'spent': 'sum'}")
    for name, function in (agg or {}).items():
        pick(table, name, "agg", "left")
        if not (isinstance(function, str) or callable(function)):
            raise TypeError(
                f"agg has {function!r} for {name!r}, but takes one function or its name for each column. "
                "For several results, copy the column first."
            )


def consolidate(fit: Fit, agg: Agg, prefer: Prefer, indicator: bool, clues: PreferClues | None = None) -> pd.DataFrame:
    """Return the golden record of each entity of the one fitted table, in the order of their ids.

    If that is a part of a larger table, the `clues` are those of the whole.
    """
    check_clusterable(fit)
    check_consolidating(fit.left, agg, prefer, indicator)
    ids, entity = np.unique(fit.linkage.ids(), return_inverse=True)
    golden = ColumnVotes.of(fit, agg or {}).golden_table(
        _voters(fit, entity, _trust(fit.left, prefer, clues or {})), indicator
    )
    return with_changes(golden.set_axis(pd.Index(fit.linkage.written(ids), name="cluster")), fit)


def _voters(fit: Fit, entity: Array, trust: Array) -> Voters:
    linkage, records = fit.linkage, fit.tables.left
    contents = records.contents
    return Voters(entity, np.ones(len(entity)), trust, centrality(linkage.scored, linkage.clusters()), contents)


def _with_levels(table: pd.DataFrame, named: list[Hashable]) -> pd.DataFrame:
    """The ids take the place of the index, so those of its levels that a keyword has `named` become columns."""
    return table.reset_index([name for name in table.index.names if name in named and name not in table])


class ColumnVotes(NamedTuple):
    """What the rows of a table hold, column by column, and which columns must come from one row."""

    table: pd.DataFrame
    agg: Mapping[Any, Any]
    votes: dict[int, Votes]  # By the positions of the columns that are not in `agg`.
    groups: list[list[int]]

    @classmethod
    def of(cls, fit: Fit, agg: Mapping[Any, Any]) -> "ColumnVotes":
        """Read the one fitted table."""
        table, of_fields = _with_levels(fit.left, fit.spec.named_columns(0)), dict[Hashable, Votes]()
        # A column that is in several fields goes with the widest.
        for at, field in sorted(enumerate(fit.spec.fields[0]), key=lambda item: len(item[1].columns)):
            of_fields |= dict.fromkeys(field.columns, field_votes(fit.tables, fit.left, at))
        voted = {at: name for at, name in enumerate(table.columns) if name not in agg}
        votes = {
            at: of_fields.get(name) or column_votes(table.iloc[:, at], fit.spec.reader) for at, name in voted.items()
        }
        return cls(table, agg, votes, _belonging_together(table, votes, fit.linkage.clusters()))

    def golden_rows(self, fit: Fit, clusters: list[int]) -> pd.DataFrame:
        """Return the golden rows of just a few of a fit's clusters, in their order."""
        entity = pd.Index(clusters).get_indexer(fit.linkage.clusters())
        rows = np.flatnonzero(entity >= 0)
        taken = {id(votes): Votes(*(values[rows] for values in votes)) for votes in self.votes.values()}
        some = self._replace(table=self.table.take(rows), votes={at: taken[id(own)] for at, own in self.votes.items()})
        return some.golden_table(
            Voters(*(values[rows] for values in _voters(fit, entity, np.zeros(len(entity))))), False
        )

    def golden_table(self, voters: Voters, indicator: bool) -> pd.DataFrame:
        """Return a row for each entity. Columns that belong together come from one of its rows."""
        table, agg, votes, groups = self
        sources: dict[int, Array] = {}
        for group in groups:
            parts = {id(votes[at]): votes[at] for at in group}  # The columns of a field share their votes.
            sources |= dict.fromkeys(group, winners(jointly(list(parts.values()), voters.entity), voters))

        sizes = np.bincount(voters.entity)
        columns, conflicts = [], [list[Hashable]() for _ in range(len(sizes) if indicator else 0)]
        for at, (name, series) in enumerate(table.items()):
            if name in agg:
                columns.append(_aggregated(series, voters.entity, agg[name]))
                continue
            columns.append(series.take(sources[at]).reset_index(drop=True))
            if indicator:
                for entity in np.flatnonzero(disputed(votes[at].value, voters.entity, sources[at])):
                    conflicts[entity].append(name)
        golden = pd.concat(columns, axis=1).set_axis(table.columns.copy(), axis=1)
        if indicator:
            golden[unused("rows", golden.columns)] = sizes
            golden[unused("conflicts", golden.columns)] = pd.Series(list(map(tuple, conflicts)), dtype=object)
        return golden


def _belonging_together(table: pd.DataFrame, votes: dict[int, Votes], entity: Array) -> list[list[int]]:
    """Group the columns that vote, by position: by their fields, their names, and how they determine each other."""
    places = list(votes)
    wholes = wholes_of([table.iloc[:, at] for at in places])
    pairs = dependent_columns([votes[at].value for at in places], entity)
    for a, b in combinations(range(len(places)), 2):
        if votes[places[a]] is votes[places[b]] or (wholes[a] is not None and wholes[a] == wholes[b]):
            pairs.append((a, b))
    i, j = np.array(pairs, np.int32).reshape(-1, 2).T
    groups = components(len(places), (i, j))
    return [np.array(places)[groups == group].tolist() for group in np.unique(groups)]


def _aggregated(series: pd.Series, entity: Array, function: Any) -> pd.Series:
    try:
        result = series.groupby(entity).agg(function)
    except Exception as error:
        error.add_note(f"This came from agg={{{series.name!r}: {function!r}}}.")
        raise
    if result.ndim > 1 or not result.index.equals(pd.RangeIndex(entity.max(initial=-1) + 1)):
        raise ValueError(f"agg has {function!r} for {series.name!r}, which does not give one value for each entity.")
    return result.reset_index(drop=True)


def _orders_of(prefer: Prefer) -> Mapping[Any, object]:
    """Return the order of each column."""
    if prefer is None or isinstance(prefer, Mapping):
        return prefer or {}
    return dict.fromkeys(column_names("prefer", prefer), "max")


def prefer_clues(prefer: Prefer, table: pd.DataFrame) -> PreferClues:
    """Survey the texts by which `prefer` sorts. The clues of a table's parts add up."""
    columns = {
        name: pick(table, name, "prefer", "left")
        for name, order in _orders_of(prefer).items()
        if isinstance(order, str)
    }
    return {name: survey(read_cells(series, "auto"), "auto") for name, series in columns.items() if not _sorts(series)}


def _trust(table: pd.DataFrame, prefer: Prefer, clues: PreferClues) -> Array:
    """Return a rank for each row, the higher the better. Later columns break the ties of earlier ones."""
    ranks = np.zeros(len(table), np.int64)
    for name, order in _orders_of(prefer).items():
        if isinstance(prefer, list) and name not in table.columns:
            raise KeyError(f"prefer={name!r} is not a column. To rank the values of a column, write {_EXAMPLE}.")
        own = _ranks(pick(table, name, "prefer", "left"), order, clues.get(name))
        ranks = np.unique(ranks * (own.max(initial=0) + 1) + own, return_inverse=True)[1]
    return ranks


def _ranks(series: pd.Series, order: object, clues: Counter[str] | None) -> Array:
    """Rank the rows by one column, from 1. Those with no value, or one that is not listed, get 0."""
    if isinstance(order, list | tuple | pd.Index | np.ndarray):
        return _listed_ranks(series, list(order))
    if not (isinstance(order, str) and order in ("max", "min")):
        raise ValueError(f"prefer has {order!r} for {series.name!r}. Use 'max', 'min' or a list, as in {_EXAMPLE}.")
    codes, values = pd.factorize(_ordered(series, clues), sort=True)
    return np.where(codes < 0, 0, codes + 1 if order == "max" else len(values) - codes)


def _listed_ranks(series: pd.Series, best_first: list[object]) -> Array:
    codes, values = pd.factorize(series, use_na_sentinel=False)
    read = column_votes(pd.Series([*best_first, *values], dtype=object), "auto")
    hashes = np.where(read.value == 0, read.spelling, read.value).tolist()
    rank = {value: place for place, value in enumerate(reversed(hashes[: len(best_first)]), start=1)}
    ranks: Array = np.array([rank.get(value, 0) for value in hashes[len(best_first) :]], np.int64)[codes]
    if len(ranks) and not ranks.any():
        warn(
            f"prefer lists {best_first} for {series.name!r}, which holds none of them (it has {list(values[:5])}).",
            AbsenceWarning,
        )
    return ranks


def _sorts(series: pd.Series) -> bool:
    if series.dtype.kind in "biufmM" or getattr(series.dtype, "ordered", False):
        return True
    return pd.api.types.infer_dtype(series) in ("boolean", "datetime", "period", "time", "timedelta")


def _ordered(series: pd.Series, clues: Counter[str] | None) -> pd.Series | Array:
    """Return a column as something that sorts by size or time, also where that is written as text."""
    if _sorts(series):
        return series
    cells = read_cells(series, "auto")
    column = Spelling.infer(clues or survey(cells, "auto"), series.name).apply(cells)
    # A date reads as "19710624" or "19710624 101500".
    texts = pd.Series(column.values, dtype=object).str.strip()
    numbers = pd.to_numeric(texts.str.replace(r"^(\d{8}) (\d+)\.?", r"\1.\2", regex=True), errors="coerce")
    if len(unread := texts[numbers.isna() & (column_votes(texts, "auto").value != 0)]):
        raise ValueError(
            f"prefer={series.name!r} holds {unread.iloc[0]!r}, which is no number or clear date. Convert the column "
            f"with pandas.to_datetime, or list its values, the best first, as in {_EXAMPLE}."
        )
    return np.asarray(numbers.to_numpy(float)[column.codes])


# Columns whose names say that they are parts of one thing: of a place, or of a person's name.

Whole: TypeAlias = tuple[str, frozenset[str]]
_THE_ADDRESS: Whole = "address", frozenset()


def wholes_of(columns: list[pd.Series]) -> list[Whole | None]:
    """Return what each column is a part of. A table's only column of streets goes with its town, whatever its name."""
    wholes = [_whole_of(column.name) for column in columns]
    streets = [at for at, column in enumerate(columns) if _THE_ADDRESS in wholes and _holds_streets(column)]
    if len(streets) == 1 and (wholes[streets[0]] is None or wholes.count(wholes[streets[0]]) == 1):
        wholes[streets[0]] = _THE_ADDRESS
    return wholes


def _holds_streets(column: pd.Series) -> bool:
    if column.dtype.kind not in "OU":
        return False
    return infer([ColumnProfile.of(column.name, read_any_cells(column), "auto")]).holds == "address"


def _whole_of(label: Hashable) -> Whole | None:
    """Return what a column is a part of, with the words that say whose: "billing_city" goes with "billing_zip"."""
    words = {word for word in label_words(label) if not word.isdigit()}
    if "postcode" not in words and {"post", "code"} <= words:
        words.add("postcode")
    if names_a_part(label):
        return "name", frozenset(
            word
            for word in words - word_set("headings", "name_parts") - word_set("headings", "forms")
            if not names_a_part(word)
        )
    parts = (
        word_set("headings", "address_parts") | word_set("headings", "latitudes") | word_set("headings", "longitudes")
    )
    return ("address", frozenset(words - parts - word_set("headings", "forms"))) if words & parts else None
