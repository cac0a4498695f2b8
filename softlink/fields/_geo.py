"""Places on the globe."""

import math
import re
from collections.abc import Hashable
from typing import Any, Literal

import numpy as np

from .._core.arrays import Array
from .._core.checks import check_choice, check_number
from .._core.tokens import normalize
from ..measures import Measure
from ._field import Boxes, Canonical, Limit
from ._measures import WholeValue, nearness
from ._words import Keys, Words, grid_keys

_EARTH_RADIUS_KM = 6371.0088
# The kilometres by which two places may differ at each step of nearness.
_STEPS = (0.001, 0.1, 1, 5, 25, 150, 5000)
_GRID_SIZES = tuple(0.03 * 2**level for level in range(17))
# About a centimetre: further digits are noise, and would keep copies apart.
_DECIMALS = 7
_ROUNDING_KM = 2e-5
MOST_LATITUDE, MOST_LONGITUDE = 90, 360

_FIGURE = r"[0-9]+(?:[.,][0-9]+)?"
_ANGLE = re.compile(
    rf"(?P<before>[-−+nsew])? ?(?P<degrees>{_FIGURE}) ?(?:[°ºo:d ] ?(?:(?P<minutes>{_FIGURE}) ?"
    rf"(?:['′’: ] ?(?:(?P<seconds>{_FIGURE}) ?(?:\"|''|′′|”)?)?)?)?)? ?(?P<after>[nsew])?"
)
_NORTHWARD, _EASTWARD = "north or south", "east or west"
_AXES = {"n": _NORTHWARD, "s": _NORTHWARD, "e": _EASTWARD, "w": _EASTWARD}
_WELL_KNOWN_TEXT = re.compile(r"point ?\( ?(\S+) (\S+) ?\)")
_PAIR_BREAKS = [
    re.compile(pattern)
    for pattern in (r" ?; ?|, ", r"(?<=.[nsew]),? ?(?=[0-9])", r"(?<=[^nsew, ]),? ?(?=[nsew] ?[0-9])", ",", " ")
]


class Geo(Canonical):
    """A place, compared by its distance on the globe. It can be the only field. (0, 0) counts as missing.

    Parameters
    ----------
    *columns : label
        Latitude and then longitude, in degrees; or one column of both, such as "51.5, -0.12".
        Letters N, S, E and W overrule that order.
    within_km : float, optional
        Rows that lie further apart than this never link. A missing place passes.
    errors : "raise" or "coerce", default "raise"
        Whether what is no place, such as latitude 200, is an error or counts as a placeholder.

    Examples
    --------
    >>> Geo("lat", "lon").read("16°30'S", "181.25")
    '-16.5 -178.75'
    """

    holds = "place"
    _reads_as_written = True  # In degrees, "44,318" is never thousands.
    in_text = False
    _most_columns = 2

    def __init__(
        self,
        *columns: Hashable,
        within_km: float | None = None,
        errors: Literal["raise", "coerce"] = "raise",
        name: Hashable = None,
        right_on: Any = None,
        min_score: float | None = None,
    ) -> None:
        super().__init__(*columns, name=name, right_on=right_on, min_score=min_score)
        if within_km is not None:
            check_number(f"Geo({self.name!r}): within_km", within_km)
        self.within_km = within_km
        self.errors = check_choice("errors", errors, ["raise", "coerce"])

    def read(self, *cells: str) -> str:
        if not all(any(map(str.isalnum, cell)) for cell in cells):
            return ""
        try:
            return _place(cells)
        except ValueError:
            if self.errors == "raise":
                raise
            return f"({', '.join(cells)})"

    def measure(self) -> Measure:
        return WholeValue(_points, _compare)

    def fullness(self, value: str) -> float:
        return len(value)

    @property
    def _limit(self) -> Limit | None:
        if self.within_km is None:
            return None
        chord = 2 * _EARTH_RADIUS_KM * math.sin(min(self.within_km / _EARTH_RADIUS_KM, math.pi) / 2)
        return Limit(f"within_km={self.within_km!r} on {self.name!r}", chord + _ROUNDING_KM, _boxes)

    def is_placeholder(self, value: str) -> bool:
        return value == "0.0 0.0" or value.startswith("(")

    def _settings(self) -> dict[str, Any]:
        return {key: value for key, value in super()._settings().items() if (key, value) != ("errors", "raise")}

    def _keys(self, values: list[str], words: Words) -> Keys:
        return grid_keys(_points(values), _GRID_SIZES)


def _place(cells: tuple[str, ...]) -> str:
    first, second = cells if len(cells) == 2 else _pair(cells[0])
    cure, axes = "or pass errors='coerce' to count such rows as missing", (_axis(first), _axis(second))
    if axes[0] and axes[0] == axes[1]:
        raise ValueError(f"has two angles {axes[0]}. Give one of each, {cure}")
    is_swapped = axes[0] == _EASTWARD or axes[1] == _NORTHWARD
    latitude, longitude = map(degrees, (second, first) if is_swapped else (first, second))
    if not abs(latitude) <= MOST_LATITUDE:
        raise ValueError(f"has no latitude from -90 to 90. Name the latitude first and give it in degrees, {cure}")
    if not abs(longitude) <= MOST_LONGITUDE:
        raise ValueError(f"has no longitude from -180 to 360. Give it in degrees, {cure}")
    longitude = 0 if abs(latitude) == MOST_LATITUDE else (longitude + 180) % 360 - 180
    return f"{round(latitude, _DECIMALS) + 0.0!r} {round(longitude, _DECIMALS) + 0.0!r}"


def _axis(cell: str) -> str | None:
    """Name the axis that an angle's letter shows, if it has one."""
    text = cell.strip().lower()
    return _AXES.get(text[-1:]) or _AXES.get(text[:1])


def degrees(cell: str) -> float:
    """Read an angle in decimal degrees, or in degrees, minutes and seconds; NaN if it is neither."""
    try:
        return float(cell)
    except ValueError:
        found = _ANGLE.fullmatch(normalize(cell).strip().lower())
    if found is None or (found["after"] and found["before"] in _AXES):
        return math.nan
    whole, minutes, seconds = (
        float((found[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    is_negative = not {found["before"], found["after"]}.isdisjoint("-−sw")
    return (whole + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)


def _pair(cell: str) -> tuple[str, str]:
    text = " ".join(cell.lower().split())
    if found := _WELL_KNOWN_TEXT.fullmatch(text):
        return found[2], found[1]
    for pattern in _PAIR_BREAKS:
        angles = pattern.split(text.strip("()[] "))
        if len(angles) == 2 and not any(math.isnan(degrees(angle)) for angle in angles):
            return angles[0], angles[1]
    raise ValueError("is no latitude and longitude such as '51.5, -0.12'. For two columns, write Geo('lat', 'lon')")


def _points(values: list[str]) -> Array:
    """Return each place in kilometres from the centre of the Earth, where longitude 180 is no edge."""
    angles = np.array([(value or "nan nan").split() for value in values], float).reshape(-1, 2)
    latitude, longitude = np.radians(angles).T
    axes = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    return np.asarray(_EARTH_RADIUS_KM * np.column_stack(axes))


def _boxes(values: list[str]) -> Boxes:
    points = _points(values)
    return points, points


def _compare(mine: Array, theirs: Array) -> Array:
    half_chords = np.linalg.norm(mine - theirs, axis=1) / (2 * _EARTH_RADIUS_KM)
    return nearness(2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(half_chords, 1)), _STEPS)
