"""Warnings that point at the user's own line."""

import inspect
import warnings
from traceback import walk_stack

# Libraries that call softlink on the user's behalf, as `DataFrame.pipe` and `Compare.compute` do.
_HOSTS = ("softlink", "pandas", "recordlinkage", "joblib", "dask")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line from which the user's code entered softlink, however deep the cause lies."""
    frames = [frame for frame, _ in walk_stack(inspect.currentframe())]
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame in frames]
    entry = max(depth for depth, package in enumerate(packages) if package == "softlink")
    user = next((depth for depth in range(entry, len(frames)) if packages[depth] not in _HOSTS), entry)
    warnings.warn(message, category, stacklevel=user + 1)
