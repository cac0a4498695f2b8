"""The ids that rows had in an earlier run."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import read_cells
from .._core.select import pick
from .._core.warn import warn

NEW = -1  # In place of the id of a row that had none.
_HIGHEST_ID = 2**62
_HIGHEST_EXACT_FLOAT = 2**53


class Previous(NamedTuple):
    """Each row's earlier id, and the first id that was never used."""

    ids: Array
    first_free: int


def read_previous(table: pd.DataFrame, previous: Hashable | pd.Series) -> Previous | None:
    """Read the ids from a column, or from a Series that may also list rows that have since left."""
    if previous is None:
        return None
    if not isinstance(previous, pd.Series):
        ids = _whole_numbers(pick(table, previous, "previous", "left"))
        return Previous(ids, int(ids.max(initial=NEW)) + 1)
    listed = _whole_numbers(previous)
    at = _places(previous.index.to_flat_index(), table.index.to_flat_index())
    return Previous(np.append(listed, NEW)[at], int(listed.max(initial=NEW)) + 1)


def _places(listed: pd.Index, labels: pd.Index) -> Array:
    at: Array = listed.get_indexer(labels)
    if (repeated := labels.duplicated() & (at >= 0)).any():
        raise ValueError(
            f"previous names {labels[repeated].tolist()[0]!r}, which labels several rows of the table. "
            "Give the rows a unique index, or put the ids in a column and pass its name."
        )
    if len(listed) and len(labels) and (at < 0).all():
        warn(
            f"previous has none of the table's row labels (it has {listed[:1].tolist()[0]!r}, the table "
            f"{labels[:1].tolist()[0]!r}), so every row gets a new id. Index both by the same key."
        )
    return at


def _whole_numbers(series: pd.Series) -> Array:
    cells = read_cells(series)
    highest = _HIGHEST_EXACT_FLOAT if series.dtype.kind == "f" else _HIGHEST_ID
    numbers = [_whole_number(text.strip(), highest) for text in cells.values]
    if None in numbers:
        row = int(np.argmax(cells.codes == numbers.index(None)))
        raise ValueError(
            f"previous holds {cells.values[cells.codes[row]]!r} in row {series.index.tolist()[row]!r}. Ids are whole "
            f"numbers from 0 to {highest:,}, as dedupe gives them; leave them missing for new rows."
        )
    return np.asarray(np.array(numbers, np.int64)[cells.codes])


def _whole_number(text: str, highest: int) -> int | None:
    if not text:
        return NEW
    digits = text.removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 20 and int(digits) <= highest else None
