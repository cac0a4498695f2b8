"""What kernels and their compiler both know: the loops, what those may call, and when they are compiled."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

Step = TypeVar("Step", bound=Callable[..., Any])
LOOPS: list[Callable[..., Any]] = []
STEPS: list[Callable[..., Any]] = []
IS_ANNOUNCED = ContextVar("is_announced", default=False)  # Whether this thread tells the user when it compiles.


class Policy:
    """When this process compiles a kernel. It changes how long a call takes, and never its result."""

    most_elements = 400_000  # In the inputs of an uncompiled call.
    most_elements_with_cache = 20_000  # Loading costs far less than compiling.
    most_seconds = 1.0  # For all uncompiled calls of one kernel: about what it costs to compile.
    # Once one kernel is compiled or loaded, all are. The others would soon follow, or be left to the next process.
    compiles_all = False
    is_disabled = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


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
