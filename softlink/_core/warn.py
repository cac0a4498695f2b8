"""Warnings that point at the user's own line."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from traceback import walk_stack

# Libraries that call softlink on the user's behalf, as `DataFrame.pipe` and `Compare.compute` do.
_HOSTS = ("softlink", "pandas", "recordlinkage", "joblib", "dask")
_collected: ContextVar[list[tuple[str, type[Warning]]] | None] = ContextVar("collected", default=None)


class AbsenceWarning(UserWarning):
    """The table lacks something. Where its rows are read in groups, that is true only if every group says so."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line from which the user's code entered softlink, however deep the cause lies."""
    if (collected := _collected.get()) is not None:
        collected.append((message, category))
        return
    frames = [frame for frame, _ in walk_stack(inspect.currentframe())]
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame in frames]
    entry = max(depth for depth, package in enumerate(packages) if package == "softlink")
    user = next((depth for depth in range(entry, len(frames)) if packages[depth] not in _HOSTS), entry)
    warnings.warn(message, category, stacklevel=user + 1)


@contextmanager
def collected_warnings() -> Iterator[list[tuple[str, type[Warning]]]]:
    """Hold back what this thread warns of, for another process to raise. `catch_warnings` would affect all threads."""
    collected: list[tuple[str, type[Warning]]] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
