"""Plain loops that numba compiles, once there is enough work for that to pay."""

import functools
import os
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .loops import LOOPS, Policy, count_bits, prefetch, step, u

__all__ = ["Policy", "count_bits", "kernel", "prefetch", "step", "u"]

# Run a kernel as plain Python, with the arithmetic that numba gives it.
# numba widens narrow numbers to 64 bits as it reads them, and lets them overflow in silence. NumPy does neither.


def run_uncompiled(loop: Callable[..., Any], inputs: tuple[Any, ...], outputs: dict[str, Any]) -> Any:
    """Run a loop on widened copies of its arrays, and copy back what it writes. No other thread may write to those."""
    with np.errstate(all="ignore"):
        copies = {name: _widened(array) for name, array in outputs.items()}
        result = loop(*map(_widened, inputs), **copies)
        _copy_back(tuple(copies.values()), tuple(outputs.values()))
    return result


def _copy_back(copy: Any, output: Any) -> None:
    if isinstance(output, tuple):
        for parts in zip(copy, output, strict=True):
            _copy_back(*parts)
    elif output.dtype.names is None:
        np.copyto(output, np.asarray(copy), casting="unsafe")
    else:
        for column in output.dtype.names:
            output[column] = [getattr(record, column) for record in copy]


def _widened(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_widened, value))
    if not isinstance(value, np.ndarray):
        return value
    if names := value.dtype.names:
        records = zip(*(_widened(value[name]) for name in names), strict=True)
        return [SimpleNamespace(**dict(zip(names, record, strict=True))) for record in records]
    if value.dtype in (bool, np.uint64, np.float64):
        return value
    if value.dtype.kind == "f":
        return value.astype(np.float64)
    return value.tolist() if value.ndim == 1 else value.astype(np.int64)  # Python's own integers are much faster.


def kernel(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a loop that reads its positional arguments and writes to its keyword arguments.

    Each is an array or a named tuple of arrays. A positional one may also be, or hold, a number.

    It may call only the `step`s of its own file, because numba's cache misses edits to other files. It must give the
    same results uncompiled, so it adds no two booleans, and does not round to 32 bits between two operations.
    """
    LOOPS.append(loop)
    compiled: dict[str, Any] = {}
    seconds = 0.0

    def is_worth_compiling(inputs: tuple[Any, ...]) -> bool:
        if Policy.compiles_all or seconds >= Policy.most_seconds or (elements := _size(inputs)) > Policy.most_elements:
            return True
        return elements > Policy.most_elements_with_cache and _has_cache_files()

    @functools.wraps(loop)
    def call(*inputs: Any, **outputs: Any) -> Any:
        nonlocal seconds
        if compiled:
            return compiled["loop"](inputs, outputs)
        if Policy.is_disabled or not is_worth_compiling(inputs):
            started = time.thread_time()
            result = run_uncompiled(loop, inputs, outputs)
            seconds += time.thread_time() - started
            return result
        from .compiling import Compiled

        Policy.compiles_all = True
        # If threads race here they all end up with the first, which compiles once.
        return compiled.setdefault("loop", Compiled(loop))(inputs, outputs)

    return call


def _size(value: Any) -> int:
    return sum(map(_size, value)) if isinstance(value, tuple) else value.size if isinstance(value, np.ndarray) else 0


@functools.cache
def _has_cache_files() -> bool:
    """Whether numba has written to its usual cache. Asking numba would take as long as a small call."""
    return any(Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).parents[1]).glob("**/arrays.*.nbi"))
