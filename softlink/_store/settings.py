"""Keywords as JSON. Only what is listed here can be read back, so a file never runs code."""

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import fields, measures
from .._core.tokens import Frequencies
from .._model import Json
from ..measures import _affinities
from ..measures._baselines import keep_figures
from .tables import read_cell, read_series, write_cell, write_series

# Each part's name and parameters in the file. They stay as they are when a class is renamed.
_PARTS: dict[str, tuple[type, list[str]]] = {
    "soft cardinality": (measures.SoftCardinality, ["p", "affinity", "weights", "coefficient", "tokenizer"]),
    "tf-idf": (measures.TfIdf, ["tf", "weights", "coefficient", "tokenizer"]),
    "soft tf-idf": (measures.SoftTfIdf, ["affinity", "threshold", "weights", "tokenizer"]),
    "whole string": (measures.WholeString, ["affinity", "tokenizer"]),
    "tokenizer": (measures.Tokenizer, ["lowercase", "ngrams", "normalizer", "split"]),
    "idf": (measures.Idf, ["smooth", "base"]),
    "tversky": (measures.Tversky, ["alpha", "beta"]),
    "frequencies": (Frequencies, ["rows", "counts"]),
    "q-grams": (measures.QGrams, ["q"]),
    "aliases": (measures.Aliases, ["table", "value"]),
    "exact": (_affinities.Exact, []),
    "edits": (_affinities.Edits, ["metric"]),
    "magnitude": (_affinities.Magnitude, []),
    "best": (_affinities.Best, ["parts"]),
}
_PART_NAMES = {kind: name for name, (kind, _) in _PARTS.items()}
_FUNCTIONS = {"normalize": measures.normalize, "keep figures": keep_figures}
_FIELDS = {name: getattr(fields, name) for name in fields.__all__ if name != "Role"}
_ECM = "recordlinkage ECM"
_ECM_PARAMETERS = ["init", "max_iter", "binarize", "atol"]


class _OwnCodeError(Exception):
    """A value holds code that the file cannot."""


def write_keywords(keywords: Mapping[str, object]) -> tuple[dict[str, Json], dict[str, str]]:
    """Return the keywords that are data, and for the others the name of the code that they hold."""
    written, code = {}, {}
    for name, value in keywords.items():
        try:
            written[name] = _write(value)
        except _OwnCodeError as error:
            code[name] = str(error)
    return written, code


def _write(value: Any) -> Json:
    if name := _PART_NAMES.get(type(value)):
        fitted = {"fitted": _write(value._frequencies)} if isinstance(value, measures.Measure) else {}
        return {"class": name, "fields": _attributes(value, _PARTS[name][1]), **fitted}
    if _FIELDS.get(type(value).__name__) is type(value):
        keywords = {name: _write(keyword) for name, keyword in value._keywords().items()}
        return {"field": type(value).__name__, "columns": list(map(write_cell, value.columns)), "keywords": keywords}
    if type(value).__name__ == "ECMClassifier" and type(value).__module__.startswith("recordlinkage"):
        return {"classifier": _ECM, "keywords": _attributes(value.kernel, _ECM_PARAMETERS)}
    if isinstance(value, pd.Series):
        return {"series": write_series(value)}
    if isinstance(value, Mapping):
        return {"dict": [[write_cell(key), _write(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": list(map(_write, value))}
    if isinstance(value, list | np.ndarray | pd.Index):
        return {"list": list(map(_write, value))}
    for name, function in _FUNCTIONS.items():
        if value is function:
            return {"function": name}
    if callable(value) or hasattr(value, "fit") or isinstance(value, fields.Field):
        raise _OwnCodeError(getattr(value, "__name__", type(value).__name__))
    return write_cell(value)


def _attributes(value: object, names: list[str]) -> dict[str, Json]:
    return {name: _write(getattr(value, name)) for name in names}


def read(data: Json) -> Any:
    """Return the value of one keyword."""
    match data:
        case {"class": name, "fields": content}:
            value = _PARTS[name][0](**_read_all(content))
            if "fitted" in data:
                value._frequencies = read(data["fitted"])
            return value
        case {"field": name, "columns": columns, "keywords": content}:
            return _FIELDS[name](*map(read_cell, columns), **_read_all(content))
        case {"classifier": name, "keywords": content} if name == _ECM:
            return importlib.import_module("recordlinkage").ECMClassifier(**_read_all(content))
        case {"series": content}:
            return read_series(content)
        case {"dict": items}:
            return {read_cell(key): read(item) for key, item in items}
        case {"tuple": items}:
            return tuple(map(read, items))
        case {"list": items}:
            return list(map(read, items))
        case {"function": name}:
            return _FUNCTIONS[name]
    return read_cell(data)


def _read_all(content: dict[str, Json]) -> dict[str, Any]:
    return {name: read(item) for name, item in content.items()}
