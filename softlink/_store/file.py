"""A JSON document on disk, written so that nothing is lost and read within limits."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from .._core.files import FilePath, replacing, resolved
from .._model import Json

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
