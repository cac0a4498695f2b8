"""Compile kernels with numba, through its cache on disk, and tell the user why that takes time."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from traceback import walk_tb
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import event
from numba.extending import lower_builtin, register_jitable, type_callable
from tqdm import tqdm

from .loops import IS_ANNOUNCED, LOOPS, STEPS, count_bits, prefetch, u

# What kernels may call besides numba's own functions: steps, a cast, and two instructions of the processor.

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INT = ir.IntType(32)
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = _INT(0), _INT(3), _INT(1)


@cache
def register(function: Callable[..., Any]) -> None:
    """Let numba compile a function wherever a kernel calls it."""
    register_jitable(**_OPTIONS)(function)


def _emit_count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(arguments[0])


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    at = context.cast(builder, arguments[1], signature.args[1], types.intp)
    offset = builder.mul(at, builder.extract_value(array.strides, 0))
    address = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(instruction, [address, _FOR_READING, _INTO_EVERY_CACHE, _AS_DATA])
    return context.get_dummy_value()


def _emit_unsigned(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], types.uint64)


type_callable(u)(lambda _: lambda at: types.uint64)
lower_builtin(u, types.Integer)(_emit_unsigned)
type_callable(count_bits)(lambda _: lambda bits: types.int64)
lower_builtin(count_bits, types.uint64)(_emit_count_bits)
type_callable(prefetch)(lambda _: lambda array, at: types.none)
lower_builtin(prefetch, types.Array, types.Integer)(_emit_prefetch)


_NOTICE = "softlink is compiling its inner loops. That takes up to half a minute, and only once after installing."


class Compiled:
    """A kernel that is compiled at its first call, unless the cache holds it."""

    def __init__(self, loop: Callable[..., Any]) -> None:
        self._loop = loop
        try:
            self._dispatcher = self._compile(cache=True)
        except RuntimeError:  # Nowhere to write a cache.
            self._dispatcher = self._compile(cache=False)

    def __call__(self, inputs: tuple[Any, ...], outputs: dict[str, Any]) -> Any:
        arguments = list(map(_frozen, inputs))
        try:
            return self._dispatcher(*arguments, **outputs)
        except Exception as error:
            if not _is_cache_fault(error):
                raise
        with suppress(OSError, RuntimeError):
            self._compile(cache=True).recompile()  # Empties a corrupt cache, so that the next process refills it.
        self._dispatcher = self._compile(cache=False)
        return self._dispatcher(*arguments, **outputs)

    def _compile(self, cache: bool) -> Any:
        for function in STEPS:
            register(function)
        return numba.njit(self._loop, nogil=True, cache=cache, **_OPTIONS)


def _is_cache_fault(error: Exception) -> bool:
    """Whether a full disk or a corrupt file stopped numba, which happens before the loop has written anything."""
    return any(frame.f_globals.get("__name__") == "numba.core.caching" for frame, _ in walk_tb(error.__traceback__))


def _frozen(value: Any) -> Any:
    """Give every input array one numba type; a writable and a read-only one would each compile."""
    if isinstance(value, tuple):
        return type(value)(*map(_frozen, value))
    if isinstance(value, np.ndarray):
        value = np.ascontiguousarray(value).view()
        value.flags.writeable = False
    return value


class _Progress(event.Listener):  # type: ignore[misc]
    """Shows how many kernels are compiled so far, while numba works on one. It compiles one at a time."""

    def __init__(self) -> None:
        self._done: set[Callable[..., Any]] = set()
        self._bar: Any = None

    def on_start(self, started: Any) -> None:
        loop = started.data["dispatcher"].py_func
        if loop in LOOPS and IS_ANNOUNCED.get():
            if self._bar is None:
                print(_NOTICE, file=sys.stderr, flush=True)
            self._bar = tqdm(desc="compiling", initial=len(self._done), total=len(LOOPS), unit="loop", leave=False)

    def on_end(self, ended: Any) -> None:
        if (loop := ended.data["dispatcher"].py_func) in LOOPS:
            self._done.add(loop)
            if self._bar is not None:
                self._bar.close()


PROGRESS = _Progress()
event.register("numba:compile", PROGRESS)
