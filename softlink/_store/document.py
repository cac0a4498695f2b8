"""The document that describes a fitted Linker. Its keys are the format, and mirror no class."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _model
from .._cluster import Linkage
from .._core.arrays import Array
from .._core.checks import warn
from .._core.files import FilePath, replacing, resolved
from .._core.pairs import ACTION, ASKED, GIVEN, LabelledPairs, Pairs
from .._driver import driver
from .._driver.driver import Inputs
from .._driver.fit import Fit
from .._driver.options import Options, parse
from .._labels.keys import pair_index
from .._labels.known import KnownLabels, Label, Row
from .._model import Json, Model
from .._records import read_importance
from .._results.entities import dedupe
from . import settings
from .migrate import VERSION, migrated
from .tables import read_array, read_cell, read_table, write_array, write_cell, write_table

_FORMAT = "softlink.Linker"
_KEYS = ("options", "code", "left", "right", "filled", "candidates", "labelled", "labels", "model", "totals")


def save(fit: Fit, path: FilePath) -> None:
    """Write all that it takes to give the same results again, but for the user's own code."""
    options, given, labelled = fit.options, fit.scored.given, fit.said
    # Given candidates are saved as the pairs that they gave.
    keywords = {name: value for name, value in options.keywords.items() if name != "candidates" or given is None}
    written, code = settings.write_keywords(keywords)
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "options": written,
        "code": code,
        "left out": options.left_out,
        "left": write_table(_named(fit.left, options, 0)),
        "right": None if fit.right is None else write_table(_named(fit.right, options, 1)),
        "filled": fit.filled_cells().tolist() if fit.right is None else None,
        "candidates": None if given is None else _write_pairs(given),
        "labelled": _write_pairs(labelled.rows)
        | {"match": labelled.match.tolist(), "origin": labelled.origin.tolist()},
        "labels": {"one table": fit.labels.one_table, "pairs": list(map(_write_label, fit.labels.labels))},
        "model": fit.model.saved(),
        "totals": _totals(fit.linkage),
    }
    document["checksum"] = _checksum(document["model"])
    if fit.scored.gives_clusters and not code and options.classifier is None:
        ids = dedupe(fit)
        document["clusters"] = {"ids": write_array(ids), "attrs": ids.attrs, "seal": _seal(document)}
    write_document(document, path)


class Loaded(NamedTuple):
    """What a file holds. Its rows are linked again only when `fit` is called."""

    options: Options
    fit: Callable[[], Fit]
    ids: pd.Series | None  # What `dedupe` gave, if the fit is sure to give the same.


def load(path: FilePath, supplied: Mapping[str, object]) -> Loaded:
    """Read a file of this or any earlier version. The keywords that held the user's own code are `supplied`."""
    document = _current(written := read_document(path), path)
    with reporting_damage(path):
        keywords = {name: settings.read(value) for name, value in document["options"].items()}
        code = dict(document["code"])
        left_out = document["left out"] and {str(name): str(reason) for name, reason in document["left out"].items()}
        left, right = read_table(document["left"]), document["right"] and read_table(document["right"])
        reference = left if right is None else right
        labelled, given = _read_pairs(document, len(left), len(reference))
        if given is not None:
            keywords["candidates"] = pair_index(left.index, reference.index, *given)
    keywords |= _checked_code(supplied, code, keywords, path)
    options = replace(parse(keywords.pop("on", None), keywords), left_out=left_out)
    options.spec.check_tables(left, right)
    with reporting_damage(path):
        labels = _read_labels(document["labels"]) or KnownLabels.bind(labelled, options.spec, left, right)
        filled = None if document["filled"] is None else np.array(document["filled"], np.int64).reshape(len(left))
        totals = None if document["totals"] is None else np.array(document["totals"], float).reshape(2)
        importance = read_importance(left, options.spec.importance)
    model, inputs = _read_model(document, path), Inputs(left, right, labelled, given)
    with_linkage = partial(Fit, options, left, right, labels, importance=importance, saved_filled_cells=filled)
    with reporting_damage(path):
        ids = _saved_ids(written, left.index) if model and not supplied else None
    return Loaded(options, partial(_fit_again, with_linkage, options, inputs, model, totals, list(code), path), ids)


def _fit_again(
    with_linkage: Callable[[Linkage], Fit],
    options: Options,
    inputs: Inputs,
    model: Model | None,
    totals: Array | None,
    code: list[str],
    path: FilePath,
) -> Fit:
    """Link the rows with the saved model. If that is retired, or no longer gives the `totals`, fit a new one."""
    if model is None or options.classifier is not None:  # A classifier has no saved form: it is trained again.
        linkage = driver.fit(options, inputs)
    else:
        linkage = _link_with_saved_model(options, inputs, model, path)
    if _is_unchanged(linkage, totals) and (model or options.classifier is not None):
        return with_linkage(linkage)
    cause = f"The model in {str(path)!r} is retired"
    if code:
        cause += f", or {'= or '.join(code)}= is not as it was saved"
    warn(
        f"{cause}, so the current model is fitted to the file's rows, options and labels. "
        "Links may differ. Save the Linker again to keep them."
    )
    return with_linkage(driver.fit(options, inputs) if model else linkage)


def _saved_ids(document: Json, index: pd.Index) -> pd.Series | None:
    """Return the saved cluster ids, unless the file or softlink has changed since."""
    if (saved := document.pop("clusters", None)) is None or saved["seal"] != _seal(document):
        return None
    ids = read_array(saved["ids"]).set_axis(index)
    ids.attrs = saved["attrs"]
    return ids


def _seal(document: Json) -> int:
    sources = sorted(path for kind in ("py", "toml") for path in Path(__file__).parents[1].rglob(f"*.{kind}"))
    return _checksum([document, [zlib.crc32(source.read_bytes()) for source in sources]])


def _checksum(model: Json) -> int:
    return zlib.crc32(json.dumps(model).encode())


def _read_model(document: Json, path: FilePath) -> Model | None:
    """Return the saved model, or None if there is none or it is retired."""
    saved = document["model"]
    try:
        # Kernels trust the shapes of their arrays, so damage is best caught before one runs.
        if document["checksum"] in (None, _checksum(saved)):
            return None if saved is None else _model.restore(saved)
    except Exception as error:
        raise damaged(path) from error
    raise damaged(path)


def _link_with_saved_model(options: Options, inputs: Inputs, model: Model, path: FilePath) -> Linkage:
    """Apply a saved model. If that fails, where a fresh one works, the file is to blame."""
    try:
        linkage = driver.link_with_saved_model(options, inputs, model)
        linkage.scored.accepted()  # Uses the cut-off, which scoring alone does not.
        return linkage
    except Exception as error:
        cause = error
    driver.fit(options, inputs)  # An error from the user's own code is raised here, as it is.
    raise damaged(path) from cause


def _is_unchanged(linkage: Linkage, totals: Array | None) -> bool:
    return totals is not None and np.allclose(_totals(linkage), totals, rtol=1e-5, atol=1e-4)


def _current(document: Json, path: FilePath) -> Json:
    """Bring a document up to this version."""
    with reporting_damage(path):
        if document["format"] != _FORMAT:
            raise KeyError("format")
        if (version := document["version"]) < 1:
            raise KeyError("version")
        if version <= VERSION:
            document = migrated(document, version)
            return {key: document[key] for key in (*_KEYS, "left out")} | {"checksum": document.get("checksum")}
    raise ValueError(
        f"path={str(path)!r} has format version {version}, newer than the version {VERSION} "
        "that this softlink reads. Upgrade softlink."
    )


def _checked_code(
    supplied: Mapping[str, object], code: dict[str, str], keywords: dict[str, object], path: FilePath
) -> Mapping[str, object]:
    if lacking := [name for name in code if supplied.get(name) is None]:
        held = ", ".join(f"{name}={code[name]}" for name in lacking)
        call = ", ".join(f"{name}=..." for name in lacking)
        raise TypeError(
            f"path={str(path)!r} was saved without your own code ({held}). Pass it again: Linker.load(path, {call})."
        )
    for name in supplied:
        # These are code even where the file could describe them.
        if name not in code and not (name in ("measure", "classifier", "candidates") and name in keywords):
            raise TypeError(f"{name}= is not needed: the file holds no code of yours for it. Leave it out.")
    return supplied


def _named(table: pd.DataFrame, options: Options, side: int) -> pd.DataFrame:
    wanted = options.spec.named_columns(side)
    return table.iloc[:, [at for at, name in enumerate(table.columns) if name in wanted]]


def _totals(linkage: Linkage) -> list[float]:
    """Sum up the results, so that loading can tell if they have changed."""
    pairs = linkage.scored.pairs
    return [float(pairs.score.sum()), float(pairs.probability.sum())]


def _write_pairs(pairs: Pairs) -> dict[str, Json]:
    return {"left": pairs[0].tolist(), "right": pairs[1].tolist()}


def _read_pairs(document: Json, left: int, right: int) -> tuple[LabelledPairs, Pairs | None]:
    """Return the labelled pairs, and the user's own candidates if there are any."""

    def positions(data: Json, size: int) -> Array:
        rows = np.array(data, np.int32)
        if rows.ndim != 1 or not ((rows >= 0) & (rows < size)).all():
            raise IndexError("a row that the table lacks")
        return rows

    def pairs(data: Json) -> Pairs:
        return positions(data["left"], left), positions(data["right"], right).reshape(len(data["left"]))

    given, labelled = document["candidates"], document["labelled"]
    match = np.array(labelled["match"], bool).reshape(len(labelled["left"]))
    origin = np.array(list(map(_origin, labelled["origin"])), str).reshape(len(match))
    return LabelledPairs(pairs(labelled), match, origin), given and pairs(given)


def _origin(text: str) -> str:
    if not re.fullmatch(f"{GIVEN}|{ASKED}|{ACTION}", text):
        raise KeyError("origin")
    return text


def _write_label(label: Label) -> Json:
    left, right = ({"index": write_cell(row.label), "cells": row.cells} for row in (label.left, label.right))
    return {"left": left, "right": right, "match": label.match, "origin": label.origin}


def _read_labels(data: Json) -> KnownLabels | None:
    def row(data: Json) -> Row:
        return Row(read_cell(data["index"]), tuple(data["cells"]))

    if data is None:
        return None
    labels = [
        Label(row(pair["left"]), row(pair["right"]), pair["match"], _origin(pair["origin"])) for pair in data["pairs"]
    ]
    return KnownLabels(labels, data["one table"])


# A JSON document on disk, written so that nothing is lost and read within limits.

# zlib at this level shrinks nothing more than 230-fold, so no file of any release is past the limit.
_LEVEL = 3
_MOST_INFLATION = 250
_CHUNK_BYTES = 1 << 20
_CURE = "or was not written by Linker.save. Restore it, or fit and save again."


def write_document(document: Json, path: FilePath) -> None:
    """Write the document. A failure leaves any old file whole."""
    text = json.dumps(document).encode()
    content = gzip.compress(text, _LEVEL, mtime=0)
    if len(text) > _MOST_INFLATION * len(content):  # Another build of zlib may do better.
        content = gzip.compress(text, 0, mtime=0)
    with replacing(path) as file:
        file.write(content)


def read_document(path: FilePath) -> Json:
    """Return the document, once its size is known to be within the limit."""
    content = resolved(path).read_bytes()
    with reporting_damage(path), gzip.open(io.BytesIO(content)) as file:
        while file.read(_CHUNK_BYTES) and file.tell() <= _MOST_INFLATION * len(content):
            pass
        if file.tell() <= _MOST_INFLATION * len(content):
            file.seek(0)
            return json.loads(file.read())
    raise ValueError(
        f"path={str(path)!r} inflates to more than the limit of {_MOST_INFLATION} times its size, "
        "so Linker.save did not write it. Restore it, or fit and save again."
    )


def damaged(path: FilePath) -> ValueError:
    """Return the error for a file that cannot be what `Linker.save` wrote."""
    return ValueError(f"path={str(path)!r} is damaged, {_CURE}")


@contextmanager
def reporting_damage(path: FilePath) -> Iterator[None]:
    """Turn whatever a malformed file causes into one clear error."""
    try:
        yield
    except RecursionError:
        raise ValueError(f"path={str(path)!r} is nested past the recursion limit: it is damaged, {_CURE}") from None
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
    ) as error:
        raise damaged(path) from error
