"""Write a user's file so that a failure leaves the old one whole."""

import io
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from .checks import check_type

FilePath: TypeAlias = str | os.PathLike[str]


def resolved(path: FilePath) -> Path:
    """Return the file that a user's `path` means, with `~` expanded and symbolic links followed."""
    check_type("path", path, str | os.PathLike, "a string or a pathlib.Path")
    if "\0" in (text := os.fsdecode(path)):
        raise ValueError(f"path={text!r} holds a null character. Remove it.")
    return Path(os.path.realpath(os.path.expanduser(text)))


@contextmanager
def replacing(path: FilePath) -> Iterator[io.BytesIO]:
    """Yield a buffer whose content becomes the file at `path`, once the block has ended without an error.

    A bad path is refused before the block runs. A file that is replaced keeps its permissions.
    """
    target = resolved(path)
    permissions = _permissions(target, path)
    buffer = io.BytesIO()
    with _naming(path):
        yield buffer
        _write_and_rename(buffer.getvalue(), target, permissions)


def _permissions(target: Path, path: FilePath) -> int | None:
    """Return those of the file that is to be replaced, if there is one, and refuse a target that is not for writing."""
    with _naming(path):
        has_folder = target.parent.is_dir()
        mode = target.stat().st_mode if os.path.lexists(target) else None
    if not has_folder:
        raise FileNotFoundError(f"path={str(path)!r} is in a folder that does not exist. Create it first.")
    if mode is None:
        return None
    if not stat.S_ISREG(mode):
        error = IsADirectoryError if stat.S_ISDIR(mode) else OSError
        raise error(f"path={str(path)!r} is a folder or a device. Name a file.")
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"path={str(path)!r} is read-only. Make it writable, or save under another name.")
    return stat.S_IMODE(mode)


def _write_and_rename(content: bytes, target: Path, permissions: int | None) -> None:
    # Only within one file system is a rename all or nothing, so the draft lies beside the target.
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


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """Make the system's errors name the user's path, and not a temporary file. They keep their class and number."""
    try:
        yield
    except OSError as error:
        message = (
            f"path={str(path)!r} could not be written: {error.strerror or error}. "
            "Any file that was there is unchanged. Put that right, or save elsewhere."
        )
        raise (OSError(error.errno, message) if error.errno else type(error)(message)) from None
