"""Single values and labels as JSON."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from .._model import Json

# A value that JSON lacks is [tag, text]. Subclasses come before their bases.
_TAGGED: dict[str, tuple[Any, Callable[[str], Any]]] = {
    "NA": (type(pd.NA), lambda _: pd.NA),
    "NaT": (type(pd.NaT), lambda _: pd.NaT),
    "float": (float, float),
    "float32": (np.float32, np.float32),
    "decimal": (Decimal, Decimal),
    "timestamp": (pd.Timestamp, pd.Timestamp),
    "datetime": (dt.datetime, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.fromisoformat),
    "time": (dt.time, dt.time.fromisoformat),
    "timedelta": (pd.Timedelta, pd.Timedelta),
    "uuid": (UUID, UUID),
}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset}


def write_cell(cell: Any) -> Json:
    """Return one value or label as JSON."""
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return [type(cell).__name__, [int(cell.astype(np.int64)), str(cell.dtype)]]
    # A float32 is read by its shortest spelling, which a float would lengthen.
    if isinstance(cell, np.number | np.bool_) and not isinstance(cell, np.float32):
        cell = cell.item()
    if type(cell) is dt.timedelta:
        return ["duration", [cell.days, cell.seconds, cell.microseconds]]
    if isinstance(cell, Enum) and str(cell) != str(cell.value):  # It would come back as another text.
        raise _refusal(cell)
    if cell is None or isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    if isinstance(cell, np.ndarray):
        return ["array", [list(map(write_cell, cell)), str(cell.dtype)]]
    for tag, collection in _COLLECTIONS.items():
        if isinstance(cell, collection):
            return [tag, list(map(write_cell, sorted(cell, key=repr) if isinstance(cell, set | frozenset) else cell))]
    if isinstance(cell, pd.Period):
        return ["period", [str(cell), cell.freqstr]]
    if isinstance(cell, pd.Interval):
        return ["interval", list(map(write_cell, (cell.left, cell.right, cell.closed)))]
    for tag, (kind, _) in _TAGGED.items():
        if isinstance(cell, kind):
            return [tag, str(cell)]
    raise _refusal(cell)


def _refusal(cell: object) -> TypeError:
    return TypeError(f"Cannot save the {type(cell).__name__} {cell!r}. Convert that column or index to text first.")


def read_cell(data: Json) -> Any:
    """Undo `write_cell`."""
    if not isinstance(data, list):
        return data
    tag, content = data
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](map(read_cell, content))
    if tag == "array":
        return np.array(list(map(read_cell, content[0])), content[1])
    if tag in ("datetime64", "timedelta64"):
        return np.int64(content[0]).astype(content[1])
    if tag == "duration":
        return dt.timedelta(*content)
    if tag == "interval":
        return pd.Interval(*map(read_cell, content))
    return pd.Period(*content) if tag == "period" else _TAGGED[tag][1](content)
