"""One set of dtypes for partitions that were read or built each by itself."""

import pandas as pd
from dask.dataframe.dispatch import concat


def concatenated(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables that have the same dtypes, unless they are empty."""
    return pd.concat([table for table in tables if len(table)] or tables[:1])


def common_dtypes(empties: list[pd.DataFrame]) -> pd.DataFrame:
    """Return a table with no rows whose dtypes can hold those of all. Categories are united, as Dask does."""
    if all(_same_dtypes(empty, empties[0]) for empty in empties):
        return empties[0]
    # By position, since names may repeat.
    columns = [_common_dtype([empty.iloc[:, at] for empty in empties]) for at in range(empties[0].shape[1])]
    index = empties[0].index
    if not isinstance(index, pd.MultiIndex):
        index = pd.Index(_common_dtype([empty.index.to_series() for empty in empties]), name=index.name)
    return pd.concat(columns, axis=1).set_axis(empties[0].columns, axis=1).set_axis(index)


def _common_dtype(columns: list[pd.Series]) -> pd.Series:
    return concat([column.reset_index(drop=True) for column in columns])


def _same_dtypes(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # By their text too, because categories in another order count as equal.
    dtypes = ([*table.dtypes, table.index.dtype] for table in (a, b))
    return all(mine == theirs and repr(mine) == repr(theirs) for mine, theirs in zip(*dtypes, strict=True))


def as_dtypes_of(table: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Widen the dtypes of a table to those of a `model` with the same columns."""
    if _same_dtypes(table, model):
        return table
    table = table.copy(deep=False)
    for at, (mine, wanted) in enumerate(zip(table.dtypes, model.dtypes, strict=True)):
        if isinstance(wanted, pd.CategoricalDtype):
            table.isetitem(
                at, table.iloc[:, at].astype("category").cat.set_categories(wanted.categories, wanted.ordered)
            )
        elif mine != wanted:
            table.isetitem(at, table.iloc[:, at].astype(wanted))
    return table if table.index.dtype == model.index.dtype else table.set_axis(table.index.astype(model.index.dtype))
