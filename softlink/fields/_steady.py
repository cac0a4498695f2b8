"""Amounts and dates that differ between two tables in a steady way."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .._core.arrays import Array
from ..measures import Measure
from ._date import moments
from ._measures import WholeValue
from ._number import amounts, compare_amounts, significant_digits
from ._words import Keys, grid_keys, text_keys

_FEWEST_AMOUNTS, _MOST_AMOUNTS = 5, 0.6  # So many of the sure links must show a factor, and such a share of them.
_FACTORS = [sign * 10.0**power for sign in (1, -1) for power in (0, 2, -2, 3, -3, 6, -6)]
_ROUNDED = 1e-3  # An amount in thousands is often rounded.
_FEWEST_DATES, _ONE_WAY, _MOST_LATE = 8, 0.95, 0.5
_CHANCE_SPREAD = 0.5  # The lags must spread less than this share of what those of random pairs do.
_TAIL = 0.01  # So many lags at each end are strays.
_OUTSIDE = 0.39  # The similarity of dates just outside the usual lag.
_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Scaled:
    """The right table's amounts are the left's times a factor."""

    factor: float

    def measure(self) -> Measure:
        return WholeValue(amounts, lambda mine, theirs: compare_amounts((mine * self.factor).round(9), theirs))

    def keys(self, values: list[str]) -> Keys:
        return text_keys([significant_digits(value)] if value else [] for value in values)

    def __str__(self) -> str:
        size = abs(self.factor)
        scale = f"are {max(size, 1 / size):,.0f} times {'larger' if size > 1 else 'smaller'}"
        said = [scale] * (size != 1) + ["have the opposite sign"] * (self.factor < 0)
        return f"the right table's amounts {' and '.join(said)}"


@dataclass(frozen=True)
class Lagged:
    """The right table's dates come from `soonest` to `latest` seconds after the left's, or before if negative."""

    soonest: float
    latest: float
    slack: float  # Lags that much further out would be no surprise.

    def measure(self) -> Measure:
        return WholeValue(moments, self._in_time)

    def _in_time(self, mine: Array, theirs: Array) -> Array:
        low, high, lags = self.soonest - self.slack, self.latest + self.slack, theirs - mine
        low, high = (max(low, 0), high) if self.latest > 0 else (low, min(high, 0))
        beyond = np.maximum(low - lags, lags - high)
        return np.where(beyond <= 0, 1.0, _OUTSIDE * np.maximum(1 - beyond / max(abs(low), abs(high)), 0))

    def keys(self, values: list[str]) -> Keys:
        furthest = max(abs(self.soonest), abs(self.latest))
        return grid_keys(moments(values)[:, None], [times * furthest for times in (1.5, 2, 3, 5, 8)])

    def __str__(self) -> str:
        ends = sorted(map(abs, (self.soonest, self.latest)))
        unit = next((name for name, seconds in _UNITS.items() if ends[1] >= seconds), "seconds")
        span = " to ".join(dict.fromkeys(f"{end / _UNITS[unit]:,.0f}" for end in ends))
        unit = unit.removesuffix("s") if span == "1" else unit
        return f"the right table's dates come {span} {unit} {'later' if self.latest > 0 else 'earlier'}"


Steady: TypeAlias = Scaled | Lagged


def steady_difference(holds: str, mine: list[str], theirs: list[str]) -> Steady | None:
    """Return how the amounts or the dates of sure links differ, if they do, given their left and right values."""
    return _scaled(amounts(mine), amounts(theirs)) if holds == "amount" else _lagged(moments(mine), moments(theirs))


def _scaled(mine: Array, theirs: Array) -> Scaled | None:
    known = np.abs(mine * theirs) > 0
    ratios = theirs[known] / mine[known]
    [(factor, count)] = Counter({one: np.isclose(ratios, one, _ROUNDED, 0).sum() for one in _FACTORS}).most_common(1)
    return None if factor == 1 or count < max(_FEWEST_AMOUNTS, _MOST_AMOUNTS * len(ratios)) else Scaled(factor)


def _lagged(mine: Array, theirs: Array) -> Lagged | None:
    known = ~np.isnan(theirs - mine)
    mine, theirs, lags = mine[known], theirs[known], (theirs - mine)[known]
    if len(lags) < _FEWEST_DATES:
        return None
    sign = np.sign(np.median(lags))
    is_one_way = np.mean(sign * lags >= 0) >= _ONE_WAY and np.mean(sign * lags > 0) > _MOST_LATE
    if not is_one_way or _spread(lags) > _CHANCE_SPREAD * math.hypot(_spread(mine), _spread(theirs)):
        return None
    lags = np.sort(lags[sign * lags >= 0])
    strays = int(_TAIL * len(lags))
    soonest, latest = float(lags[strays]), float(lags[-1 - strays])
    return Lagged(soonest, latest, slack=2 * (latest - soonest) / len(lags))


def _spread(values: Array) -> float:
    """Return the interquartile range."""
    return float(np.ptp(np.quantile(values, [0.25, 0.75])))
