"""Hard limits on how far apart two values may be."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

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

    def boxes(self, values: list[str]) -> Boxes:
        """Return the boxes of canonical values, widened so that rounding never fails a pair right on the limit."""
        low, high = self.place(values)
        return low - _ROUNDING * np.abs(low), high + _ROUNDING * np.abs(high)
