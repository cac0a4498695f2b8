"""Compile plain loops with numba, on first use."""

import functools
from collections.abc import Callable
from contextlib import suppress
from traceback import walk_tb
from typing import Any, TypeVar

import numpy as np

Step = TypeVar("Step", bound=Callable[..., Any])
_steps: list[Callable[..., Any]] = []


def kernel(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a loop that reads its positional arguments and writes to its keyword arguments.

    It may call only the `step`s of its own file, because numba's cache misses edits to other files.
    """
    compiled: dict[str, Any] = {}

    @functools.wraps(loop)
    def call(*inputs: Any, **outputs: Any) -> Any:
        if not compiled:
            # If threads race here they all end up with the first dispatcher, which compiles once.
            compiled.setdefault("loop", _dispatcher(loop))
        arguments = list(map(_frozen, inputs))
        try:
            return compiled["loop"](*arguments, **outputs)
        except Exception as error:
            if not _is_cache_fault(error):
                raise
        with suppress(OSError, RuntimeError):
            _compile(loop, cache=True).recompile()  # Empties a corrupt cache, so that the next process refills it.
        compiled["loop"] = _compile(loop, cache=False)
        return compiled["loop"](*arguments, **outputs)

    return call


def step(function: Step) -> Step:
    """Let kernels call a plain function."""
    _steps.append(function)
    return function


def count_bits(bits: np.uint64) -> int:
    """Count the bits that are set. In a kernel this is one instruction."""
    return int(bits).bit_count()


def prefetch(array: np.ndarray[Any, Any], at: int) -> None:
    """In a kernel, start to fetch `array[at]` from memory, so that it is at hand later. `at` may be out of range."""


def _compile(loop: Callable[..., Any], cache: bool) -> Any:
    import numba

    from .intrinsics import register

    for function in _steps:
        register(function)
    return numba.njit(loop, nogil=True, error_model="numpy", cache=cache, no_cfunc_wrapper=True)


def _dispatcher(loop: Callable[..., Any]) -> Any:
    try:
        return _compile(loop, cache=True)
    except RuntimeError:  # Nowhere to write a cache.
        return _compile(loop, cache=False)


def _is_cache_fault(error: Exception) -> bool:
    """Whether a full disk or a corrupt file stopped numba, which happens before the loop has written anything."""
    return any(frame.f_globals.get("__name__") == "numba.core.caching" for frame, _ in walk_tb(error.__traceback__))


def _frozen(value: Any) -> Any:
    """Give every input array one numba type; a writable and a read-only one would each compile."""
    if isinstance(value, np.ndarray):
        value = np.ascontiguousarray(value).view()
        value.flags.writeable = False
    return value
