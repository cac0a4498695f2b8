"""A JSON document on disk, written so that nothing is lost and read within limits."""

import gzip
import io
import json
import os
import stat
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from .._model import Json

FilePath: TypeAlias = str | os.PathLike[str]

# zlib at this level shrinks nothing more than 230-fold, so no file of any release is past the limit.
_LEVEL = 3
_MOST_INFLATION = 250
_CHUNK_BYTES = 1 << 20


def write_document(document: Json, path: FilePath) -> None:
    """Write beside the target and then rename, so that a failure leaves any old file whole."""
    text = json.dumps(document).encode()
    content = gzip.compress(text, _LEVEL, mtime=0)
    if len(text) > _MOST_INFLATION * len(content):  # Another build of zlib may do better.
        content = gzip.compress(text, 0, mtime=0)
    target = Path(path).expanduser().resolve()
    permissions = _permissions(target, path)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.touch(0o666 if permissions is None else permissions)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if permissions is not None:
            draft.chmod(permissions)  # The umask may have narrowed them.
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _permissions(target: Path, path: FilePath) -> int | None:
    """Return those of the file that is to be replaced, if there is one, and refuse a target that is not for writing."""
    if not target.parent.is_dir():
        raise FileNotFoundError(f"path={str(path)!r} is in a folder that does not exist. Create it first.")
    if not target.exists():
        return None
    if not target.is_file():
        error = IsADirectoryError if target.is_dir() else OSError
        raise error(f"path={str(path)!r} is a folder or a device. Name a file.")
    permissions = stat.S_IMODE(target.stat().st_mode)
    if not (permissions & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"path={str(path)!r} is read-only. Make it writable, or save under another name.")
    return permissions


def read_document(path: FilePath) -> Json:
    """Return the document, once its size is known to be within the limit."""
    content = Path(path).expanduser().read_bytes()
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


@contextmanager
def reporting_damage(path: FilePath) -> Iterator[None]:
    """Turn whatever a malformed file causes into one clear error."""
    cure = "or was not written by Linker.save. Restore it, or fit and save again."
    try:
        yield
    except RecursionError:
        raise ValueError(f"path={str(path)!r} is nested past Python's recursion limit: it is damaged, {cure}") from None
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
        raise ValueError(f"path={str(path)!r} is damaged, {cure}") from error
