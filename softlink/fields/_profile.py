"""What a column shows of its kind."""

import re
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

_SAMPLE_SIZE = 100
_LONGEST_SAMPLED = 120
_DEGREES = re.compile(r"-?\d{1,3}\.\d{3,8}")
_MOST_DEGREES, _STRAY_SHARE = {"latitudes": MOST_LATITUDE, "longitudes": MOST_LONGITUDE}, 0.05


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
        profile = cls(label, spelling_clues or Counter(), +placeholders, sample, rounded_numbers(column))
        if profile.shows_degrees or any(mentions(label, axis) for axis in _MOST_DEGREES):
            return replace(profile, clues=profile.clues + _angle_clues(column))
        return profile

    @property
    def shows_degrees(self) -> bool:
        """Whether the values have more decimals than amounts do, and are not all tiny, as shares are."""
        return self.mostly(_DEGREES.fullmatch, 0.7) and not self.mostly(lambda value: abs(degrees(value)) < 1, 1)

    def is_off_the_globe(self, axis: str) -> bool:
        """Whether more than a few rows could be no "latitudes", or no "longitudes"."""
        return self.clues[f"no {axis}"] > _STRAY_SHARE * self.clues["angles"]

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


def _angle_clues(column: Column) -> Counter[str]:
    """Count the rows with a value, and those that could be no latitude and no longitude."""
    filled = np.array([any(map(str.isalnum, value)) for value in column.values], bool)
    angles, counts = np.abs(list(map(degrees, column.values))), column.counts * filled
    strays = {axis: int(counts[~(angles <= most)].sum()) for axis, most in _MOST_DEGREES.items()}
    return Counter({"angles": int(counts.sum()), **{f"no {axis}": count for axis, count in strays.items()}})
