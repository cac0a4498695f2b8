"""Values, columns and tables as JSON, with their dtypes and time zones."""

import datetime as dt
import importlib.util
import math
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from dateutil import tz

from .._model import Json

# Single values and labels as JSON.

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


# Time zones as JSON. Their names alone will not do: a fixed offset may be called "CET".


def write_zone(zone: dt.tzinfo) -> Json:
    """Describe a time zone, or return None for one that depends on the machine or on the user's code."""
    library = type(zone).__module__.partition(".")[0]
    if isinstance(zone, dt.timezone | tz.tzoffset | tz.tzutc) or (
        library == "pytz" and not getattr(zone, "zone", None)
    ):
        offset = zone.utcoffset(None) or dt.timedelta()
        return {"library": library, "seconds": offset.total_seconds(), "name": zone.tzname(None)}
    key = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if isinstance(zone, tz.tzfile):
        key = zone._filename.partition("zoneinfo/")[2]
    return {"library": library, "key": key} if key else None


def read_zone(data: Json) -> Any:
    """Undo `write_zone`, in the same library where it is installed, since pandas tells their zones apart."""
    library = data["library"]
    if "key" in data:
        zone = ZoneInfo(data["key"])
        if library == "dateutil":
            return tz.gettz(zone.key) or zone
        return pd.DatetimeTZDtype(tz=zone.key).tz if library == "pytz" else zone
    offset, name = dt.timedelta(seconds=data["seconds"]), data["name"]
    if library == "dateutil":
        return tz.UTC if (name, data["seconds"]) == ("UTC", 0) else tz.tzoffset(name, offset)
    if library == "pytz" and importlib.util.find_spec("pytz"):
        return importlib.import_module("pytz").FixedOffset(data["seconds"] // 60)
    unnamed = dt.timezone(offset)
    return unnamed if name in (None, unnamed.tzname(None)) else dt.timezone(offset, name)


# Columns and tables as JSON, with their dtypes.


def write_array(values: pd.Series | pd.Index) -> Json:
    data, dtype = {"name": write_cell(values.name)}, values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(values).codes.tolist()
        categories = write_array(dtype.categories)
        return data | {"dtype": "category", "categories": categories, "ordered": bool(dtype.ordered), "codes": codes}
    if isinstance(dtype, pd.DatetimeTZDtype) and (zone := write_zone(dtype.tz)):
        data["zone"], values = zone, pd.DatetimeIndex(values).tz_convert(None)
    name = _dtype_name(values.dtype)
    cells = list(values) if name == "object" else values.tolist()
    return data | {"dtype": name, "values": list(map(write_cell, cells))}


def _dtype_name(dtype: object) -> str:
    """Return a name from which pandas builds the same dtype, or else "object"."""
    if isinstance(dtype, pd.StringDtype):
        return f"string[{dtype.storage}]" if dtype.na_value is pd.NA else "str"
    # pandas would read "string[pyarrow]" as its own string dtype.
    name = {"string[pyarrow]": "utf8[pyarrow]"}.get(str(dtype), str(dtype))
    try:
        return (
            name if not isinstance(dtype, pd.DatetimeTZDtype) and pd.api.types.pandas_dtype(name) == dtype else "object"
        )
    except (TypeError, ValueError, NotImplementedError):
        return "object"


def read_array(data: Json) -> pd.Series:
    dtype, name = data["dtype"], read_cell(data["name"])
    if dtype == "category":
        dtype = pd.CategoricalDtype(_read_index([data["categories"]]), data["ordered"])
        return pd.Series(pd.Categorical.from_codes(data["codes"], dtype=dtype), name=name)
    if dtype == "str" and pd.__version__.startswith("2."):
        dtype = object  # pandas 2 would turn missing values into text.
    cells = list(map(read_cell, data["values"]))
    if "zone" in data:
        return pd.Series(cells, dtype=dtype, name=name).dt.tz_localize("UTC").dt.tz_convert(read_zone(data["zone"]))
    return pd.Series(cells, dtype=dtype, name=name)


def _write_index(index: pd.Index) -> Json:
    # Numbers could be taken for the names of levels.
    unnamed = index.set_names([None] * index.nlevels)
    return [write_array(unnamed.get_level_values(at).rename(name)) for at, name in enumerate(index.names)]


def _read_index(levels: Json) -> pd.Index:
    arrays = [pd.Index(series, dtype=series.dtype, tupleize_cols=False) for series in map(read_array, levels)]
    return arrays[0] if len(arrays) == 1 else pd.MultiIndex.from_arrays(arrays)


def write_table(table: pd.DataFrame) -> Json:
    """Return a table as JSON."""
    return {"index": _write_index(table.index), "columns": [write_array(column) for _, column in table.items()]}


def read_table(data: Json) -> pd.DataFrame:
    """Undo `write_table`."""
    columns, index = list(map(read_array, data["columns"])), _read_index(data["index"])
    return pd.concat(columns, axis=1).set_axis(index) if columns else pd.DataFrame(index=index)


def write_series(series: pd.Series) -> Json:
    """Return a Series as JSON."""
    return {"index": _write_index(series.index), "column": write_array(series)}


def read_series(data: Json) -> pd.Series:
    """Undo `write_series`."""
    return read_array(data["column"]).set_axis(_read_index(data["index"]))
