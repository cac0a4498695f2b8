"""Compile plain loops with numba, on first use."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def kernel(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a loop that reads its positional arguments and writes to its keyword arguments.

    A kernel calls no other kernel, because numba's cache misses edits to a callee.
    """
    compiled: dict[str, Any] = {}

    @functools.wraps(loop)
    def call(*inputs: Any, **outputs: Any) -> Any:
        if not compiled:
            # If threads race here they all end up with the first dispatcher, which compiles once.
            compiled.setdefault("loop", _dispatcher(loop))
        return compiled["loop"](*map(_frozen, inputs), **outputs)

    return call


def _dispatcher(loop: Callable[..., Any]) -> Any:
    import numba

    try:
        return numba.njit(loop, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # Nowhere to write a cache.
        return numba.njit(loop, nogil=True, error_model="numpy")


def _frozen(value: Any) -> Any:
    """Give every input array one numba type; a writable and a read-only one would each compile."""
    if isinstance(value, np.ndarray):
        value = np.ascontiguousarray(value).view()
        value.flags.writeable = False
    return value
