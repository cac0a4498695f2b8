"""Soft cardinality as a comparison feature, and the search as an indexer, for the recordlinkage toolkit."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ._api.compare import search_rows
from ._core.arrays import Array
from ._core.cells import Column, Reader, check_reader, read_cells
from ._core.checks import check_choice, check_integer, check_missing_value, check_number, column_names, pick
from ._core.pairs import distinct_pairs
from ._core.spelling import Spelling, common_kind, read_column
from ._core.work import Work
from ._driver.options import Columns, parse
from ._records import Comparison
from ._records.values import FieldFeature
from .fields import Field
from .fields._infer import Unspecified, paired
from .measures import Idf, Measure, SoftCardinality
from .measures._baselines import as_measure
from .measures._measure import DECIMALS, SCALES, as_series, resemblance

try:
    from recordlinkage.base import BaseCompareFeature, BaseIndexAlgorithm
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'softlink.recordlinkage needs the recordlinkage extra. Run pip install "recordlinkage>=0.16", '
        'or pip install ".[recordlinkage]" in a clone of softlink. It installs pandas 2.',
        name=error.name,
    ) from error

__all__ = ["SoftCompare", "SoftIndex"]

_SIZES = ("left_size", "right_size", "intersection")


class SoftCompare(BaseCompareFeature):  # type: ignore[misc]
    """Compare two columns by soft cardinality, or by any other softlink measure.

    A feature sees only the pairs at hand, so token weights must come from `corpus` or a fitted
    measure. A pair's score then depends neither on the blocking nor on `n_jobs`.

    Parameters
    ----------
    left_on, right_on : label or field
        The column of each table. No field is inferred, but one from `softlink.fields` may be named on either side.
    corpus : DataFrame, Series or list of them, optional
        Where to count tokens; usually ``[left, right]``.
    measure : str or measure, optional
        As for `softlink.Linker`. Default: "sc3" with a corpus, "sc2" without.
    threshold : float, optional
        Give 1 for a score of at least this, else 0.
    missing_value : float, default 0.0
        The value where either side is missing.
    outputs : list of str, optional
        Emit several columns: any of "score", "left_size" (|A|), "right_size" (|B|), "intersection"
        (|A∩B|), "cosine", "jaccard", "dice" and "overlap". `threshold` leaves the three sizes alone.
    label : label or list of labels, optional
        The name of the column. With `outputs`, a prefix, or one name for each.
    reader : "auto", None or callable, default "auto"
        As for `softlink.Linker`.

    Examples
    --------
    >>> import recordlinkage
    >>> table = pd.DataFrame({"name": ["Oak Mill", "Mill, Oak"]})
    >>> compare = recordlinkage.Compare([SoftCompare("name", "name", corpus=table, label="name")])
    >>> compare.compute(pd.MultiIndex.from_tuples([(1, 0)]), table)["name"].tolist()
    [1.0]
    """

    name = "soft_cardinality"
    description = "Compare the texts of record pairs by soft cardinality."

    def __init__(
        self,
        left_on: Hashable,
        right_on: Hashable,
        *,
        corpus: Any = None,
        measure: str | Measure | None = None,
        threshold: float | None = None,
        missing_value: float = 0.0,
        outputs: Sequence[str] | None = None,
        label: Any = None,
        reader: Reader = "auto",
    ) -> None:
        for argument, column in (("left_on", left_on), ("right_on", right_on)):
            if column_names(argument, column) != [column]:
                raise TypeError(f"{argument}={column!r} must be one column. Add a SoftCompare for each.")
        check_reader(reader)
        self.reader = reader
        self.threshold = None if threshold is None else check_number("threshold", threshold)
        self.missing_value = check_missing_value(missing_value)
        self._feature: FieldFeature | None = None
        if isinstance(left_on, Field) or isinstance(right_on, Field):
            field = paired(*(one if isinstance(one, Field) else Unspecified(one) for one in (left_on, right_on)))
            self._fit_field(field, measure, corpus)
            left_on, columns = field.name, (list(field.columns), list(field.right_columns))
        else:
            self._fit_columns(left_on, right_on, measure, corpus)
            columns = left_on, right_on  # type: ignore[assignment]
        if corpus is None and isinstance(self.measure.weights, Idf) and self.measure._frequencies is None:
            raise ValueError(f"measure={measure!r} weighs tokens by how rare they are. Pass corpus=[left, right].")
        self.outputs = None if outputs is None else self._checked(outputs)
        super().__init__(*columns, label=self._labels(label, left_on))

    def _fit_field(self, field: Field, measure: str | Measure | None, corpus: Any) -> None:
        chosen = None if measure is None else as_measure(measure)._snapshot()
        tables = [] if corpus is None else _corpus_columns(corpus, field.columns, field.right_columns)
        self._feature = FieldFeature.of(field, chosen, self.reader, [columns for _, columns in tables])
        self.measure: Measure = self._feature.fitted.measure
        if tables:
            self.measure._fit([self._feature.values(columns, side) for side, columns in tables])
        elif chosen is None and isinstance(self.measure.weights, Idf):
            self.measure.weights = None

    def _fit_columns(self, left_on: Hashable, right_on: Hashable, measure: str | Measure | None, corpus: Any) -> None:
        default = "sc2" if corpus is None else "sc3"
        self.measure = as_measure(default if measure is None else measure)._snapshot()
        # What the pairs at hand show of a column's date order would change with the blocking too.
        self._spellings: tuple[Spelling, ...] = (Spelling(numeric=self.reader == "auto"),) * 2
        if corpus is not None:
            read = [
                read_column(series, self.reader) for _, [series] in _corpus_columns(corpus, (left_on,), (right_on,))
            ]
            self.measure._fit([column for column, _ in read])
            self._spellings = tuple(replace(read[end][1], numeric=self.reader == "auto") for end in (0, -1))

    def _checked(self, outputs: Any) -> list[str]:
        if not isinstance(outputs, list | tuple) or not outputs:
            raise TypeError(f"outputs={outputs!r} must be a list of names, such as ['intersection', 'cosine'].")
        if not isinstance(self.measure, SoftCardinality):
            raise ValueError("outputs needs a soft cardinality measure: other measures have no set sizes.")
        return [check_choice("outputs", name, ["score", *_SIZES, *SCALES]) for name in outputs]

    def _labels(self, label: Any, column: Hashable) -> Any:
        if self.outputs is None:
            return label
        if not isinstance(label, list | tuple):
            return [f"{column if label is None else label}_{name}" for name in self.outputs]
        if len(label) != len(self.outputs):
            raise ValueError(f"label has {len(label)} names for {len(self.outputs)} outputs; give one for each.")
        return list(label)

    def _values(self, columns: Sequence[pd.Series]) -> list[Column]:
        """Read both sides, given the left columns and then the right ones."""
        if self._feature is not None:
            width = len(self._feature.fitted.field.columns)
            return [self._feature.values(columns[:width], 0), self._feature.values(columns[width:], 1)]
        common_kind(self._spellings)  # It warns if dates meet numbers.
        sides = zip(self._spellings, columns, strict=True)
        return [spelling.apply(read_cells(series, self.reader)) for spelling, series in sides]

    def _compute_vectorized(self, *columns: pd.Series) -> pd.Series | pd.DataFrame:
        comparison = Comparison(self._values(columns), self.measure, Work())
        if self.outputs is None or not isinstance(self.measure, SoftCardinality):
            return pd.Series(self._finished(comparison.scores()))
        sizes = comparison.apply(self.measure._sizes)
        outputs = []
        for name in self.outputs:
            if name in _SIZES:
                outputs.append(np.nan_to_num(sizes[_SIZES.index(name)], nan=self.missing_value))
            else:
                scores = resemblance(self.measure.coefficient if name == "score" else name, *sizes).round(DECIMALS)
                outputs.append(self._finished(np.where(np.isnan(sizes[2]), np.nan, scores)))
        return pd.DataFrame(np.column_stack(outputs), columns=self.label)

    def _finished(self, scores: Array) -> Array:
        cut = scores if self.threshold is None else scores >= self.threshold
        return np.where(np.isnan(scores), self.missing_value, cut)

    def compute(self, pairs: pd.MultiIndex, x: pd.DataFrame, x_link: pd.DataFrame | None = None) -> Any:
        """Score pairs without a `recordlinkage.Compare`.

        Parameters
        ----------
        pairs : MultiIndex
            The pairs of labels.
        x, x_link : DataFrame
            The tables; for pairs within one, only `x`.

        Returns
        -------
        Series, or DataFrame with `outputs`

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak", "Fir"]})
        >>> SoftCompare("name", "name").compute(pd.MultiIndex.from_tuples([(1, 0)]), table).tolist()
        [0.0]
        """
        # Given one table, the base class reads both sides from the left record.
        return super().compute(pairs, x, x if x_link is None else x_link).set_axis(pairs)


def _corpus_columns(corpus: Any, *sides: tuple[Hashable, ...]) -> list[tuple[int, list[pd.Series]]]:
    """Return the columns of the corpus, each set with its side: a left one first and a right one last."""
    tables = isinstance(corpus, list | tuple) and all(isinstance(part, pd.DataFrame | pd.Series) for part in corpus)
    parts = list(corpus) if tables else [corpus]
    if not parts:
        raise ValueError("corpus is empty. Pass corpus=[left, right], or leave it out.")
    found = []
    for at, part in enumerate(parts):
        usual_side = int(0 < at == len(parts) - 1)
        if not isinstance(part, pd.DataFrame):
            if len(sides[usual_side]) > 1:
                raise TypeError(f"corpus must hold DataFrames with the columns {list(sides[usual_side])}.")
            found.append((usual_side, [as_series("corpus", part)]))
            continue
        held = [side for side in (0, 1) if all(name in part for name in sides[side])] or [0]
        if len(held) == 2 and (len(parts) == 2 or sides[0] == sides[1]):
            held = [usual_side]
        found += [(side, [pick(part, name, "left_on", "corpus") for name in sides[side]]) for side in held]
    return found


class SoftIndex(BaseIndexAlgorithm):  # type: ignore[misc]
    """Pair each record with its most similar ones, typos and all, with no blocking rule.

    Parameters
    ----------
    left_on : label, field or list of these
        The columns to search, taken together.
    right_on : label or list of labels, optional
        Those of the right table, if they differ. Within one table, those of the other row.
    k : int, default 10
        Neighbours for each record, from both sides. Copies of a row count as one.
    reader, n_jobs, progress
        As for `softlink.Linker`.
    **kwargs
        `verify_integrity` and `suffixes`, as for recordlinkage's own indexers.

    Examples
    --------
    >>> table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", "Oak Mil"]})
    >>> SoftIndex("name", k=1).index(table).tolist()
    [(2, 0)]
    """

    def __init__(
        self,
        left_on: Columns,
        right_on: Columns = None,
        k: int = 10,
        *,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.k = check_integer("k", k)
        right_on = left_on if right_on is None else right_on
        running = {"reader": reader, "n_jobs": n_jobs, "progress": progress}
        self._options = parse(None, {"left_on": left_on, "right_on": right_on, **running})

    def _pairs(self, left: pd.DataFrame, right: pd.DataFrame | None) -> pd.MultiIndex:
        # With the tables' own levels, a union with another indexer holds no mirror pairs.
        levels = [left.index.values, (left if right is None else right).index.values]
        if right is None and self._options.spec.named_columns(0) != self._options.spec.named_columns(1):
            # One row's left columns against another's right ones, either way round. A row may also find itself.
            codes = distinct_pairs(*search_rows(self._options, left, left, self.k + 1), one_table=True)
        else:
            codes = search_rows(self._options, left, right, self.k)
        return pd.MultiIndex(levels=levels, codes=codes, verify_integrity=False)

    def _link_index(self, df_a: pd.DataFrame, df_b: pd.DataFrame) -> pd.MultiIndex:
        return self._pairs(df_a, df_b)

    def _dedup_index(self, df_a: pd.DataFrame) -> pd.MultiIndex:
        return self._pairs(df_a, None)
