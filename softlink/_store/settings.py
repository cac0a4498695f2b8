"""Options and measures as JSON. Only the classes and functions listed here can be read back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from .. import measures
from .._text import Frequencies
from ..measures import _affinities as affinities
from ..measures._measure import Measure
from ..measures._named import keep_figures
from .values import read_cell, write_cell

# The names are part of the file format: they stay when a class is renamed.
_CLASSES: dict[str, Any] = {
    "frequencies": Frequencies,
    "soft cardinality": measures.SoftCardinality,
    "tf-idf": measures.TfIdf,
    "soft tf-idf": measures.SoftTfIdf,
    "whole string": measures.WholeString,
    "tokenizer": measures.Tokenizer,
    "idf": measures.Idf,
    "tversky": measures.Tversky,
    "q-grams": affinities.QGrams,
    "exact": affinities.Exact,
    "edits": affinities.Edits,
    "magnitude": affinities.Magnitude,
    "aliases": affinities.Aliases,
    "best": affinities.Best,
}
_FUNCTIONS: dict[str, Any] = {"normalize": measures.normalize, "keep figures": keep_figures}
_NAMES = {value: name for name, value in (_CLASSES | _FUNCTIONS).items()}


def write(value: Any, where: str = "") -> Any:
    """Return a setting as JSON."""
    if type(value) in _NAMES:
        content = {field.name: write(getattr(value, field.name), where or field.name) for field in fields(value)}
        fitted = {"fitted": write(value._frequencies)} if isinstance(value, Measure) else {}
        return {"class": _NAMES[type(value)], "fields": content, **fitted}
    if isinstance(value, Mapping | pd.Series):
        return {"dict": [[write_cell(key), write(item, where)] for key, item in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "bif":
        return {"array": value.tolist(), "dtype": str(value.dtype)}
    if isinstance(value, tuple):
        return {"tuple": [write(item, where) for item in value]}
    if isinstance(value, list | np.ndarray | pd.Index):
        return {"list": [write(item, where) for item in value]}
    if any(value is function for function in _FUNCTIONS.values()):
        return {"function": _NAMES[value]}
    if callable(value) or hasattr(value, "fit"):
        raise TypeError(
            f"Cannot save {where}=: it holds your own code ({value!r}), and a softlink file holds only data. "
            "Use a built-in in its place, or pickle the Linker."
        )
    return write_cell(value)


def read(data: Any) -> Any:
    """Undo `write`."""
    match data:
        case {"class": name, "fields": content}:
            value = _CLASSES[name](**{field: read(item) for field, item in content.items()})
            if "fitted" in data:
                value._frequencies = read(data["fitted"])
            return value
        case {"dict": items}:
            return {read_cell(key): read(item) for key, item in items}
        case {"array": items, "dtype": dtype}:
            return np.array(items, dtype)
        case {"tuple": items}:
            return tuple(map(read, items))
        case {"list": items}:
            return list(map(read, items))
        case {"function": name}:
            return _FUNCTIONS[name]
    return read_cell(data)
