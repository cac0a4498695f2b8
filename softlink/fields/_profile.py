"""What a column shows of its kind."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from .._core.cells import Column, Reader
from .._core.grams import text_hashes
from ._geo import MOST_LATITUDE, MOST_LONGITUDE, degrees
from ._labels import mentions
from ._placeholders import blanked, possible_placeholders, rounded_numbers

LATITUDE = frozenset({"lat", "latitude"})
LONGITUDE = frozenset({"lon", "lng", "long", "longitude"})
_SAMPLE_SIZE = 100
_LONGEST_SAMPLED = 120


@dataclass(frozen=True)
class ColumnProfile:
    """One column of one table. Nothing here depends on the order of the rows."""

    label: Hashable
    clues: Counter[str]  # To its spelling, and to whether it holds angles.
    placeholders: Counter[str]  # Rows with each text that is, or may be, one.
    sample: dict[int, str]  # The distinct values with the lowest hashes.
    rounded: Counter[str]  # Rows with each number that a spreadsheet has rounded.

    @classmethod
    def of(
        cls, label: Hashable, column: Column, reader: Reader, spelling_clues: Counter[str] | None = None
    ) -> "ColumnProfile":
        """Profile a column, given what `survey` found of its spelling."""
        _, column = column.exploded()
        placeholders = possible_placeholders(column) if reader == "auto" else Counter[str]()
        column = blanked(column, placeholders)
        hashes = text_hashes(column.values)
        filled = (at for at in np.argsort(hashes) if any(map(str.isalnum, column.values[at])))
        sample = {int(hashes[at]): column.values[at][:_LONGEST_SAMPLED] for at in islice(filled, _SAMPLE_SIZE)}
        clues = (spelling_clues or Counter()) + _angle_clues(label, column)
        return cls(label, clues, +placeholders, sample, rounded_numbers(column))

    def rewritten(self, rewrite: Callable[[str], str]) -> "ColumnProfile":
        """Return the profile with other sampled values."""
        return replace(self, sample={key: rewrite(value) for key, value in self.sample.items()})

    @property
    def values(self) -> list[str]:
        """The sampled values."""
        return [value.strip() for value in self.sample.values()]

    def mostly(self, test: Callable[[str], object], share: float) -> bool:
        """Whether at least this share of the sampled values pass a test. So they do if there are none."""
        failures_left = (1 - share) * len(self.sample) + 1e-9
        for value in self.sample.values():
            failures_left -= not test(value.strip())
            if failures_left < 0:
                return False
        return True


def _angle_clues(label: Hashable, column: Column) -> Counter[str]:
    """Count the rows of a latitude or longitude that are, and are not, in its range."""
    if not mentions(label, LATITUDE | LONGITUDE):
        return Counter()
    filled = np.array([any(map(str.isalnum, value)) for value in column.values], bool)
    fits = np.abs(list(map(degrees, column.values))) <= (MOST_LATITUDE if mentions(label, LATITUDE) else MOST_LONGITUDE)
    return Counter({"angle": int(column.counts[fits].sum()), "no angle": int(column.counts[filled & ~fits].sum())})
