"""A table as partitions that the workers hold."""

from collections.abc import Hashable
from dataclasses import dataclass

import dask.dataframe as dd
import pandas as pd
from dask.dataframe.dispatch import concat

from .._core.arrays import Array, starts_of
from .._core.runner import Runner
from .runner import DaskRunner


@dataclass(frozen=True)
class HeldTable:
    """The partitions of a table, all with the dtypes that the whole has in pandas."""

    parts: list[pd.DataFrame]
    empty: pd.DataFrame  # The table without its rows.
    starts: Array  # The first row of each partition, and then the number of rows.

    @classmethod
    def of(cls, table: pd.DataFrame | dd.DataFrame, runner: DaskRunner) -> "HeldTable":
        """Compute the partitions. Dask's `meta` is only a guess, so the dtypes come from the rows themselves."""
        parts = runner.adopt(list(table.to_delayed())) if isinstance(table, dd.DataFrame) else [runner.share(table)]
        return cls.of_parts(parts, runner)

    @classmethod
    def of_parts(cls, parts: list[pd.DataFrame], runner: Runner) -> "HeldTable":
        """Give partitions that are kept the same dtypes."""
        lengths, empties = zip(*runner.fetch([runner.call(_outline, part) for part in parts]), strict=True)
        filled = [empty for empty, length in zip(empties, lengths, strict=True) if length]
        empty = _common(filled or list(empties[:1]))
        parts = [
            part if _same_dtypes(own, empty) else runner.call(as_dtypes_of, part, empty)
            for part, own in zip(parts, empties, strict=True)
        ]
        return cls(runner.keep(parts), empty, starts_of(lengths))

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.starts[-1])

    def fetch(self, columns: list[Hashable], runner: Runner) -> pd.DataFrame:
        """Bring the index, and some columns, to the client."""
        return pd.concat(runner.fetch([runner.call(pd.DataFrame.filter, part, columns) for part in self.parts]))


def _outline(part: pd.DataFrame) -> tuple[int, pd.DataFrame]:
    return len(part), part.take([])  # A slice would hold on to the rows.


def _same_dtypes(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # By their text too, because categories in another order count as equal.
    dtypes = ([*table.dtypes, table.index.dtype] for table in (a, b))
    return all(mine == theirs and repr(mine) == repr(theirs) for mine, theirs in zip(*dtypes, strict=True))


def _common(empties: list[pd.DataFrame]) -> pd.DataFrame:
    """Return a table with no rows whose dtypes can hold those of all. Categories are united, as Dask does."""
    if all(_same_dtypes(empty, empties[0]) for empty in empties):
        return empties[0]
    # By position, since names may repeat.
    columns = [_common_dtype([empty.iloc[:, at] for empty in empties]) for at in range(empties[0].shape[1])]
    index = pd.Index(_common_dtype([empty.index.to_series() for empty in empties]), name=empties[0].index.name)
    return pd.concat(columns, axis=1).set_axis(empties[0].columns, axis=1).set_axis(index)


def _common_dtype(columns: list[pd.Series]) -> pd.Series:
    return concat([column.reset_index(drop=True) for column in columns])


def as_dtypes_of(table: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Widen the dtypes of a table to those of a `model` with the same columns."""
    if not len(table):
        return model
    table = table.copy(deep=False)
    for at, (mine, wanted) in enumerate(zip(table.dtypes, model.dtypes, strict=True)):
        if isinstance(wanted, pd.CategoricalDtype):
            table.isetitem(at, table.iloc[:, at].cat.set_categories(wanted.categories))
        elif mine != wanted:
            table.isetitem(at, table.iloc[:, at].astype(wanted))
    return table if table.index.dtype == model.index.dtype else table.set_axis(table.index.astype(model.index.dtype))
