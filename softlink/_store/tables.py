"""Columns and tables as JSON, with their dtypes."""

import pandas as pd

from .._model import Json
from .cells import read_cell, write_cell
from .zones import read_zone, write_zone


def _write_array(values: pd.Series | pd.Index) -> Json:
    data, dtype = {"name": write_cell(values.name)}, values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(values).codes.tolist()
        categories = _write_array(dtype.categories)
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


def _read_array(data: Json) -> pd.Series:
    dtype, name = data["dtype"], read_cell(data["name"])
    if dtype == "category":
        dtype = pd.CategoricalDtype(_read_index([data["categories"]]), data["ordered"])
        if "codes" in data:
            return pd.Series(pd.Categorical.from_codes(data["codes"], dtype=dtype), name=name)
    elif dtype == "str" and pd.__version__.startswith("2."):
        dtype = object  # pandas 2 would turn missing values into text.
    cells = list(map(read_cell, data["values"]))
    if "zone" in data:
        return pd.Series(cells, dtype=dtype, name=name).dt.tz_localize("UTC").dt.tz_convert(read_zone(data["zone"]))
    if str(dtype).startswith("datetime64") and "," in dtype:
        return _zoned_by_name(cells, dtype, name)
    return pd.Series(cells, dtype=dtype, name=name)


def _zoned_by_name(cells: list[pd.Timestamp], dtype: str, name: object) -> pd.Series:
    """Read times whose zone version 1 gave by name. If that names another zone or none, keep their own offsets."""
    as_written = pd.Series(cells, dtype=object, name=name)
    try:
        zoned = pd.Series(cells, dtype=dtype, name=name)
    except (TypeError, ValueError, LookupError):
        return as_written
    return zoned if list(map(str, zoned)) == list(map(str, cells)) else as_written


def _write_index(index: pd.Index) -> Json:
    # Numbers could be taken for the names of levels.
    unnamed = index.set_names([None] * index.nlevels)
    return [_write_array(unnamed.get_level_values(at).rename(name)) for at, name in enumerate(index.names)]


def _read_index(levels: Json) -> pd.Index:
    arrays = [pd.Index(series, dtype=series.dtype, tupleize_cols=False) for series in map(_read_array, levels)]
    return arrays[0] if len(arrays) == 1 else pd.MultiIndex.from_arrays(arrays)


def write_table(table: pd.DataFrame) -> Json:
    """Return a table as JSON."""
    return {"index": _write_index(table.index), "columns": [_write_array(column) for _, column in table.items()]}


def read_table(data: Json) -> pd.DataFrame:
    """Undo `write_table`."""
    columns, index = list(map(_read_array, data["columns"])), _read_index(data["index"])
    return pd.concat(columns, axis=1).set_axis(index) if columns else pd.DataFrame(index=index)


def write_series(series: pd.Series) -> Json:
    """Return a Series as JSON."""
    return {"index": _write_index(series.index), "column": _write_array(series)}


def read_series(data: Json) -> pd.Series:
    """Undo `write_series`."""
    return _read_array(data["column"]).set_axis(_read_index(data["index"]))
