"""What kernels may call besides numba's own functions: steps, a cast, and two instructions of the processor."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from .kernel import count_bits, prefetch, u

_INT = ir.IntType(32)
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = _INT(0), _INT(3), _INT(1)


@cache
def register(function: Callable[..., Any]) -> None:
    """Let numba compile a function wherever a kernel calls it."""
    register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function)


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
