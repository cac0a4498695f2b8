"""Plain loops that numba compiles, once there is enough work for that to pay."""

import functools
import os
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

# Run a kernel as plain Python, with the arithmetic that numba gives it.
# numba widens narrow numbers to 64 bits as it reads them, and lets them overflow in silence. NumPy does neither.


def run_uncompiled(loop: Callable[..., Any], inputs: tuple[Any, ...], outputs: dict[str, Any]) -> Any:
    """Run a loop on widened copies of its arrays, and copy back what it writes. No other thread may write to those."""
    with np.errstate(all="ignore"):
        copies = {name: _widened(array) for name, array in outputs.items()}
        result = loop(*map(_widened, inputs), **copies)
        for name, array in outputs.items():
            for column in array.dtype.names or ():
                array[column] = [getattr(record, column) for record in copies[name]]
            if array.dtype.names is None:
                np.copyto(array, np.asarray(copies[name]), casting="unsafe")
    return result


def _widened(value: Any) -> Any:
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


Step = TypeVar("Step", bound=Callable[..., Any])
LOOPS: list[Callable[..., Any]] = []
STEPS: list[Callable[..., Any]] = []


class Policy:
    """When this process compiles a kernel. It changes how long a call takes, and never its result."""

    most_elements = 50_000  # In the inputs of an uncompiled call.
    most_seconds = 0.7  # For all uncompiled calls of one kernel: about what it costs to compile.
    has_cache = False  # Once one kernel has come from the cache, the others are likely to, which costs little.
    announces = False
    is_disabled = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def kernel(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a loop that reads its positional arguments and writes to its keyword arguments.

    It may call only the `step`s of its own file, because numba's cache misses edits to other files. It must give the
    same results uncompiled, so it adds no two booleans, and does not round to 32 bits between two operations.
    """
    LOOPS.append(loop)
    compiled: dict[str, Any] = {}
    seconds = 0.0

    def is_worth_compiling(inputs: tuple[Any, ...]) -> bool:
        elements = sum(value.size for value in inputs if isinstance(value, np.ndarray))
        return Policy.has_cache or seconds >= Policy.most_seconds or elements > Policy.most_elements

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

        # If threads race here they all end up with the first, which compiles once.
        result = compiled.setdefault("loop", Compiled(loop))(inputs, outputs)
        Policy.has_cache |= compiled["loop"].was_cached
        return result

    return call


def step(function: Step) -> Step:
    """Let kernels call a plain function."""
    STEPS.append(function)
    return function


def u(at: Any) -> Any:
    """In a kernel, make an index unsigned, which spares numba's check for negative ones."""
    return at


def count_bits(bits: np.uint64) -> int:
    """Count the bits that are set. In a kernel this is one instruction."""
    return int(bits).bit_count()


def prefetch(array: np.ndarray[Any, Any], at: int) -> None:
    """In a kernel, start to fetch `array[at]` from memory, so that it is at hand later. `at` may be out of range."""
