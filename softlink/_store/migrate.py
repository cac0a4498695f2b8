"""Documents of earlier versions, rewritten as the next version."""

import pandas as pd

from .._core.pairs import ASKED, GIVEN
from .._model import Json
from .tables import read_array, read_cell, write_array

VERSION = 3


def migrated(document: Json, version: int) -> Json:
    """Bring a document of any version so far up to the current one."""
    for step in (_from_version_1, _from_version_2)[version - 1 :]:
        document = step(document)
    return document


def _from_version_1(document: Json) -> Json:
    """Keep the rows, options, candidates and labels. The model is retired."""
    hints = document["hints"]["fields"]
    return {
        "options": _with_lists(document["options"]["fields"]),
        "code": {},
        "left": _table(document["left"]),
        "right": document["right"] and _table(document["right"]),
        "filled": None,
        "candidates": hints["given"] and _pairs(hints["given"]),
        "labelled": _pairs(hints["labelled"]) | {"match": hints["match"]["array"]},
        "labels": None,  # They are bound to the labelled rows on loading.
        "model": None,
        "totals": None,
    }


def _with_lists(data: Json) -> Json:
    """Version 1 had a form of its own for arrays."""
    if isinstance(data, list):
        return list(map(_with_lists, data))
    if not isinstance(data, dict):
        return data
    return {"list": data["array"]} if "array" in data else {key: _with_lists(item) for key, item in data.items()}


def _table(data: Json) -> Json:
    return {part: list(map(_column, data[part])) for part in ("index", "columns")}


def _column(data: Json) -> Json:
    """Version 1 listed the values of a categorical, and gave a time zone only by name."""
    dtype, name, cells = data["dtype"], read_cell(data["name"]), list(map(read_cell, data["values"]))
    if dtype == "category":
        categories = read_array(_column(data["categories"]))
        dtype = pd.CategoricalDtype(pd.Index(categories, dtype=categories.dtype, tupleize_cols=False), data["ordered"])
        return write_array(pd.Series(cells, dtype=dtype, name=name))
    return write_array(_zoned_by_name(cells, dtype, name)) if dtype.startswith("datetime64") and "," in dtype else data


def _zoned_by_name(cells: list[pd.Timestamp], dtype: str, name: object) -> pd.Series:
    """Read times whose zone has a name. If that names another zone or none, keep their own offsets."""
    as_written = pd.Series(cells, dtype=object, name=name)
    try:
        zoned = pd.Series(cells, dtype=dtype, name=name)
    except (TypeError, ValueError, LookupError):
        return as_written
    return zoned if list(map(str, zoned)) == list(map(str, cells)) else as_written


def _from_version_2(document: Json) -> Json:
    """The model is retired. The first files of this version do not say what was left out, or what `teach` asked."""
    labelled, labels = document["labelled"], document["labels"]
    origins = [_origin(asked) for asked in labelled.get("asked", [False] * len(labelled["match"]))]
    pairs = [pair | {"origin": _origin(pair.get("asked", False))} for pair in labels["pairs"]] if labels else []
    return {
        "left out": None,
        **document,
        "labelled": labelled | {"origin": origins},
        "labels": labels and labels | {"pairs": pairs},
        "model": None,
        "checksum": None,
    }


def _origin(asked: bool) -> str:
    return ASKED if asked else GIVEN


def _pairs(data: Json) -> dict[str, Json]:
    left, right = data["tuple"]
    return {"left": left["array"], "right": right["array"]}
