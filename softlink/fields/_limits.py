"""Hard limits on how far apart two values may be."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .._core.arrays import Array

# The lowest and the highest corner of the box that each value fills, as rows of coordinates. NaN if it is missing.
Boxes: TypeAlias = tuple[Array, Array]
# A float is this near to the decimal that it stands for, relative to its size.
_ROUNDING = 2 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Limit:
    """Two values pass if the straight distance between their boxes is at most `reach`, or if either is missing."""

    rule: str  # As the user wrote it.
    reach: float
    place: Callable[[list[str]], Boxes]
    shift: tuple[float, float] | None = None  # Added to the corners of each left box, if the limit has a direction.

    @classmethod
    def between(cls, rule: str, low: float | None, high: float | None, place: Callable[[list[str]], Boxes]) -> "Limit":
        """Limit right minus left. An end that is None is open."""
        if low is None or high is None:
            return cls(rule, 0.0, place, (-math.inf if low is None else low, math.inf if high is None else high))
        middle = (low + high) / 2
        return cls(rule, high - middle + _ROUNDING * max(abs(low), abs(high)), place, (middle, middle))

    def boxes(self, values: list[str], side: int) -> Boxes:
        """Return the boxes of one side's values, widened so that rounding never fails a pair right on the limit."""
        low, high = _widened(*self.place(values))
        return (low, high) if side or self.shift is None else _widened(low + self.shift[0], high + self.shift[1])


def _widened(low: Array, high: Array) -> Boxes:
    return low - _ROUNDING * np.abs(low), high + _ROUNDING * np.abs(high)


def checked_ends(
    argument: str, ends: Any, checked: Callable[[Any], Any], size: Callable[[Any], Any]
) -> tuple[Any, Any]:
    """Return `(low, high)`, each `checked` unless it is open, and refuse them if their `size`s are out of order."""
    if len(ends) != 2 or all(end is None for end in ends):
        raise ValueError(f"{argument}={ends!r} must be (low, high), of which one may be None.")
    low, high = (None if end is None else checked(end) for end in ends)
    if low is not None and high is not None and size(low) > size(high):
        raise ValueError(f"{argument}={ends!r} has its low end above its high one. They limit right minus left.")
    return low, high
