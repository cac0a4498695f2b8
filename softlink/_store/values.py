"""Cells, columns and tables as JSON, with their dtypes."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

# A value that JSON lacks is [tag, text]. Subclasses come before their bases.
_TAGGED: dict[str, tuple[Any, Callable[[str], Any]]] = {
    "NA": (type(pd.NA), lambda _: pd.NA),
    "NaT": (type(pd.NaT), lambda _: pd.NaT),
    "float": (float, float),
    "decimal": (Decimal, Decimal),
    "timestamp": (pd.Timestamp, pd.Timestamp),
    "datetime": (dt.datetime, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.fromisoformat),
    "time": (dt.time, dt.time.fromisoformat),
    "timedelta": (pd.Timedelta, pd.Timedelta),
    "uuid": (UUID, UUID),
}


def write_cell(cell: Any) -> Any:
    """Return one value or label as JSON."""
    if isinstance(cell, np.number | np.bool_):
        cell = cell.item()
    if cell is None or isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    if isinstance(cell, tuple):
        return ["tuple", list(map(write_cell, cell))]
    if isinstance(cell, pd.Period):
        return ["period", [str(cell), cell.freqstr]]
    if isinstance(cell, pd.Interval):
        return ["interval", list(map(write_cell, (cell.left, cell.right, cell.closed)))]
    for tag, (kind, _) in _TAGGED.items():
        if isinstance(cell, kind):
            return [tag, str(cell)]
    raise TypeError(f"Cannot save the {type(cell).__name__} {cell!r}. Convert that column or index to text first.")


def read_cell(data: Any) -> Any:
    """Undo `write_cell`."""
    if not isinstance(data, list):
        return data
    tag, content = data
    if tag == "tuple":
        return tuple(map(read_cell, content))
    if tag == "interval":
        return pd.Interval(*map(read_cell, content))
    return pd.Period(*content) if tag == "period" else _TAGGED[tag][1](content)


def _write_array(values: Any) -> dict[str, Any]:
    dtype = values.dtype
    data: dict[str, Any] = {"name": write_cell(values.name), "dtype": str(dtype)}
    if isinstance(dtype, pd.CategoricalDtype):
        data |= {"categories": _write_array(dtype.categories), "ordered": bool(dtype.ordered)}
    elif isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
        data["dtype"] = f"string[{dtype.storage}]"
    elif isinstance(dtype, pd.ArrowDtype):
        # pandas cannot parse every Arrow type's name, and reads this one as another dtype.
        known = {"string[pyarrow]": "utf8[pyarrow]"}.get(str(dtype), str(dtype))
        data["dtype"] = "object" if "(" in known or "<" in known else known
    return data | {"values": list(map(write_cell, values.tolist()))}


def _read_array(data: dict[str, Any]) -> pd.Series:
    dtype = data["dtype"]
    if dtype == "category":
        dtype = pd.CategoricalDtype(_read_index([data["categories"]]), data["ordered"])
    elif dtype == "str" and pd.__version__.startswith("2."):
        dtype = object  # pandas 2 would turn missing values into text.
    return pd.Series(list(map(read_cell, data["values"])), dtype=dtype, name=read_cell(data["name"]))


def _read_index(levels: list[dict[str, Any]]) -> pd.Index:
    arrays = [pd.Index(series, dtype=series.dtype, tupleize_cols=False) for series in map(_read_array, levels)]
    return arrays[0] if len(arrays) == 1 else pd.MultiIndex.from_arrays(arrays)


def write_table(table: pd.DataFrame) -> dict[str, Any]:
    """Return a table as JSON."""
    levels = (table.index.get_level_values(level) for level in range(table.index.nlevels))
    return {
        "index": list(map(_write_array, levels)),
        "columns": [_write_array(column) for _, column in table.items()],
    }


def read_table(data: dict[str, Any]) -> pd.DataFrame:
    """Undo `write_table`."""
    columns, index = list(map(_read_array, data["columns"])), _read_index(data["index"])
    return pd.concat(columns, axis=1).set_axis(index) if columns else pd.DataFrame(index=index)
