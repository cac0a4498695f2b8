"""Find the columns that the caller named."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .checks import suggestion


def check_table(argument: str, table: object) -> None:
    """Refuse anything but a DataFrame."""
    if not isinstance(table, pd.DataFrame):
        cure = " Call .to_frame() on it." if isinstance(table, pd.Series) else ""
        kind = f"{type(table).__module__.partition('.')[0]}.{type(table).__name__}".removeprefix("builtins.")
        raise TypeError(f"{argument} must be a pandas DataFrame, not {kind}.{cure}")


def column_names(argument: str, value: Any) -> list[Hashable]:
    """Return one column name, or several, as a list."""
    # As in pandas, a tuple is one label of MultiIndex columns.
    names = list(value) if isinstance(value, list | pd.Index | np.ndarray) else [value]
    if not names:
        raise ValueError(f"{argument} is empty; name at least one column.")
    for name in names:
        if not isinstance(name, Hashable):
            raise TypeError(f"{argument} takes a column name or a list of them, not {type(name).__name__}.")
    return names


def _is_called(column: Hashable, name: Hashable) -> bool:
    """A blank heading is read as NaN, which equals nothing."""
    are_blank = [label is pd.NA or label != label for label in (column, name)]
    return all(are_blank) if any(are_blank) else bool(column == name)


def has_column(table: pd.DataFrame, name: Hashable) -> bool:
    """Say whether `pick` would find the name."""
    return any(_is_called(column, name) for column in table.columns) or (name is not None and name in table.index.names)


def pick(table: pd.DataFrame, name: Hashable, argument: str, side: str) -> pd.Series:
    """Return the one column of that name, or else the index level."""
    found = [at for at, column in enumerate(table.columns) if _is_called(column, name)]
    if not found and name is not None and name in table.index.names:
        return pd.Series(table.index.get_level_values(name), table.index, name=name)
    if not found:
        cure = suggestion(name, table.columns) or f" Its columns are {list(table.columns)[:20]}."
        if isinstance(name, tuple):
            cure = f" For several columns pass a list: {list(name)}."
        raise KeyError(f"{argument}={name!r} is not a column of the {side} table.{cure}")
    if len(found) > 1:
        raise ValueError(f"{argument}={name!r} names {len(found)} columns of the {side} table. Rename one.")
    # A row with several partners is taken several times.
    return table.iloc[:, found[0]].set_flags(allows_duplicate_labels=True)
