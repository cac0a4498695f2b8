"""Write and read the file."""

import gzip
import json
import os
import uuid
import zlib
from pathlib import Path

import pandas as pd

from .. import _model
from .._labels import Hints, KnownLabels, pair_index
from .._options import Options, parse
from .._pipeline import Fit, run
from .._runtime.warn import warn
from . import settings
from .values import read_table, write_table

_FORMAT, VERSION = "softlink.Linker", 2


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write beside the target and then rename, so that a failure leaves any old file whole."""
    options, hints = fit.options, fit.linkage.scored.hints
    # The pairs that an indexer gave are in the hints.
    keywords = {name: value for name, value in options.keywords.items() if name != "candidates" or hints.given is None}
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "options": {name: settings.write(value, name) for name, value in keywords.items()},
        "model": fit.linkage.model.saved(),
        "hints": {name: settings.write(value) for name, value in vars(hints).items()},
        "left": write_table(_needed(fit.left, options, 0)),
        "right": None if fit.right is None else write_table(_needed(fit.right, options, 1)),
    }
    content = gzip.compress(json.dumps(document).encode(), compresslevel=3, mtime=0)
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"path={str(path)!r} is in a folder that does not exist. Create it first.")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _needed(table: pd.DataFrame, options: Options, side: int) -> pd.DataFrame:
    wanted = options.named_columns(side)
    return table.iloc[:, [at for at, name in enumerate(table.columns) if name in wanted]]


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a file of this or any earlier version."""
    content = Path(path).expanduser().read_bytes()
    try:
        document = json.loads(gzip.decompress(content))
        if document["format"] != _FORMAT:
            raise KeyError("format")
        if (version := document["version"]) == 1:
            document |= {"options": document["options"]["fields"], "hints": document["hints"]["fields"], "model": None}
        if version <= VERSION:
            keywords = {name: settings.read(value) for name, value in document["options"].items()}
            hints = Hints(**{name: settings.read(value) for name, value in document["hints"].items()})
            left, right = read_table(document["left"]), document["right"] and read_table(document["right"])
            if hints.given is not None:
                keywords["candidates"] = pair_index(left.index, (left if right is None else right).index, *hints.given)
            options = parse(keywords.pop("on", None), keywords)
            options.check_tables(left, right)
            model = document["model"] and _model.restore(document["model"])
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(
            f"path={str(path)!r} is damaged, or was not written by Linker.save. Restore it, or fit and save again."
        ) from error
    if version > VERSION:
        raise ValueError(
            f"path={str(path)!r} has format version {version}, newer than the version {VERSION} "
            "that this softlink reads. Upgrade softlink."
        )
    if model is None:
        warn(
            f"The model in {str(path)!r} is retired, so the current one is fitted to the file's rows, options and "
            "labels. Links may differ. Save the Linker again to keep them."
        )
    labels = KnownLabels.bind(hints.labelled, hints.match, options, left, right)
    return Fit(left, right, labels, run(options, left, right, hints, model))
