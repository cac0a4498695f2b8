"""Write and read the file."""

import gzip
import json
import os
import uuid
import zlib
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .._engine.fit import Fit
from .._engine.options import Options
from . import settings
from .values import read_table, write_table

_FORMAT, VERSION = "softlink.Linker", 1


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write beside the target and then rename, so that a failure leaves any old file whole."""
    options = fit.options
    # The pairs that an indexer gave are in the hints.
    plain = replace(options, candidates=None if options.source == "given" else options.candidates)
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "options": settings.write(plain),
        "model": settings.write(fit.model),
        "hints": settings.write(fit.hints),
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
    wanted = options.columns[side] + options.blocks
    return table.iloc[:, [at for at, name in enumerate(table.columns) if name in wanted]]


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a file of this or any earlier version."""
    content = Path(path).expanduser().read_bytes()
    try:
        document = json.loads(gzip.decompress(content))
        if document["format"] != _FORMAT:
            raise KeyError("format")
        if (version := document["version"]) <= VERSION:
            options, hints, model = (settings.read(document[part]) for part in ("options", "hints", "model"))
            if hints.given is not None:
                options = replace(options, candidates=pd.MultiIndex.from_arrays(hints.given))
            right = document["right"] and read_table(document["right"])
            fit = Fit(options, read_table(document["left"]), right, hints, model)
            options.check_tables(fit.left, fit.right)
            return fit
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(
            f"path={str(path)!r} is damaged, or was not written by Linker.save. Restore it, or fit and save again."
        ) from error
    raise ValueError(
        f"path={str(path)!r} has format version {version}, newer than the version {VERSION} "
        "that this softlink reads. Upgrade softlink."
    )
