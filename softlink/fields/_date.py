"""Dates and times."""

import datetime as dt
import functools
import math
import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column
from .._core.spelling import Spelling, extended_moment, is_date, with_extended_moments
from .._core.tokens import normalize, text_hashes
from ..measures import Measure
from ._field import Boxes, Canonical, Limit, ValueTally, checked_ends
from ._lists import word_set
from ._measures import PART_MISSING, PARTS_SWAPPED, WholeValue, lengths, nearness, slips, strings
from ._words import Keys, Words, grid_keys, text_keys, tokenize

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
# The seconds by which two dates may differ at each step of nearness, and two times of day.
_STEPS = (_HOUR, _DAY, 3 * _DAY, 10 * _DAY, 45 * _DAY, 731 * _DAY, 36_500 * _DAY)
_CLOCK_STEPS = (0.1, 2, 15, 2 * _MINUTE, 15 * _MINUTE, 2 * _HOUR, _DAY)
_GRID_SIZES = (3 * _DAY, 7 * _DAY, 20 * _DAY)
_CLOCK_GRID_SIZES = (_MINUTE, _HOUR)
_EPOCH = dt.datetime(1970, 1, 1)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_UNKNOWN = r"(?:00|xx|\?\?|uu)"
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})(?:[ t]?([0-9]{2})([0-9]{2})([0-9]{2}(?:\.[0-9]+)?))?")
_PARTIAL = [
    re.compile(rf"(?P<year>[12][0-9]{{3}})(?:[-/](?:{_UNKNOWN}|(?P<month>[01]?[0-9]))(?:[-/]{_UNKNOWN})?)?"),
    re.compile(r"(?P<month>[01]?[0-9])[-/](?P<year>[12][0-9]{3})"),
    re.compile(rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}[-., ]*(?P<year>[12][0-9]{{3}})"),
]
_CANONICAL = re.compile(r"[0-9]{4}(?:-[0-9]{2}(?:-[0-9]{2}(?: [0-9:.]+)?)?)?")
_YEAR_LENGTH, _MONTH_LENGTH, _DATE_LENGTH = len("1971"), len("1971-06"), len("1971-06-24")

_NO_DATES = ("0000", "0001-01-01", "9999", "1111-11-11", "00 00 00")
# A date that is no usual placeholder must be so many times as common as the next, and have this share of rows.
_TOWERING, _LEAST_SHARE = 4, 0.05


class Date(Canonical):
    """A date, a moment, or only a year or a month.

    Two dates are alike if they are near, or if a typing slip turns one into the other; the model learns which
    of the two matters in your tables. A partial date agrees with every date that it covers. Where both tables
    give time zones, moments are compared; otherwise, times as the clock showed them.

    Parameters
    ----------
    *columns : label
        One column.
    within : str, timedelta or (low, high), optional
        Rows whose dates lie further apart than this, such as "3D", never link. A missing date passes.
        ("0D", "45D") limits right minus left, between two tables; None leaves an end open.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"born": ["24 June 1971", "1971-06-24", "Jun 1971"]})
    >>> table.softcard.compare(on=Date("born"), candidates="all")["born"].tolist()
    [1.0, 0.9, 0.9]
    """

    holds = "date"
    in_text = False
    _most_columns = 1
    _misfit = "is not a date that can be read for sure. Convert the column with pandas.to_datetime(...), or use Text"

    def __init__(
        self,
        *columns: Hashable,
        within: Any = None,
        name: Hashable = None,
        right_on: Any = None,
        min_score: float | None = None,
    ) -> None:
        super().__init__(*columns, name=name, right_on=right_on, min_score=min_score)
        self.within: Any = None
        if isinstance(within, tuple | list):
            checked = functools.partial(self._checked_span, is_signed=True)
            self.within = checked_ends(f"Date({self.name!r}): within", within, checked, pd.Timedelta)
        elif within is not None:
            self.within = self._checked_span(within)

    def _checked_span(self, within: Any, is_signed: bool = False) -> str | pd.Timedelta:
        message = f"Date({self.name!r}): within={within!r} must be a span of time with its unit, such as '3D' or '12h'."
        if not isinstance(within, str | dt.timedelta | np.timedelta64 | pd.offsets.Tick | pd.offsets.Day):
            raise TypeError(message)
        try:
            span = pd.Timedelta(days=within.n) if isinstance(within, pd.offsets.Day) else pd.Timedelta(within)
        except ValueError:
            raise ValueError(message) from None
        is_bare = isinstance(within, str) and within.strip(" +-").isdigit()
        if not (abs(span) if is_signed else span) >= pd.Timedelta(0) or is_bare:
            raise ValueError(message)
        return within if isinstance(within, str) else span

    def read(self, *cells: str) -> str:
        text = " ".join(normalize(cells[0]).casefold().split())
        return iso_date("0000" if text == "0" else text) or (
            text if _CANONICAL.fullmatch(text) else " ".join(tokenize(text))
        )

    def measure(self) -> Measure:
        return WholeValue(_Dates.of, _near_or_mistyped)

    def measures(self) -> dict[str, Measure]:
        return {
            "nearness": WholeValue(_spans, _near),
            "slips": WholeValue(_Dates.of, _mistyped),
            "time": WholeValue(_times, _near_in_time),
        }

    def fullness(self, value: str) -> float:
        return len(value) * is_in_calendar(value)

    @property
    def _limit(self) -> Limit | None:
        if self.within is None:
            return None
        if not isinstance(self.within, tuple):
            return Limit(f"within={str(self.within)!r} on {self.name!r}", _seconds(self.within), _boxes)
        written = tuple(None if end is None else str(end) for end in self.within)
        low, high = (None if end is None else _seconds(end) for end in self.within)
        return Limit.between(f"within={written!r} on {self.name!r}", low, high, _boxes)

    @staticmethod
    def _admits(cell: str) -> bool:
        return is_date(extended_moment(cell)) or is_in_calendar(
            iso_date(normalize(cell).strip().casefold().removesuffix(".0"))
        )

    def _spelled(self, cells: Column, spelling: Spelling) -> Column:
        return replace(spelling, numeric=True).apply(with_extended_moments(cells))  # Whatever the reader.

    def is_placeholder(self, value: str) -> bool:
        return value.startswith(_NO_DATES)

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        if value in word_set("placeholders", "dates"):
            return tally.exceeds(3, times=2)
        # Any day can be a busy one, and a limit must hold on that day too.
        towers = tally.rows >= max(_TOWERING * tally.runner_up, tally.filled * _LEAST_SHARE)
        return towers and len(value) == _DATE_LENGTH and self.within is None

    def _keys(self, values: list[str], words: Words) -> Keys:
        days = grid_keys(_spans(values)[:, :1], _GRID_SIZES)
        times = grid_keys(_times(values)[:, None], _CLOCK_GRID_SIZES).salted(1)
        return Keys.total([text_keys(map(_parts_left_by_a_slip, values)), days, times])


def _seconds(span: str | pd.Timedelta) -> float:
    return float(pd.Timedelta(span) / pd.Timedelta(seconds=1))


def moments(values: list[str]) -> Array:
    """Return each canonical value in seconds; NaN if it is less than a full date."""
    return np.array([_span(value)[0] if len(value) >= _DATE_LENGTH else math.nan for value in values])


def iso_date(text: str) -> str:
    """Write a date in its standard spelling, or a partial one, as "1971-06-24 10:30:00" or a start of that."""
    if found := _COMPACT.fullmatch(text):
        year, month, day, *clock = found.groups()
        date = f"{year}-{month}-{day}".removesuffix("-00").removesuffix("-00")
        return f"{date} {':'.join(clock)}".removesuffix(" 00:00:00") if clock[0] else date
    for pattern in _PARTIAL:
        if found := pattern.fullmatch(text):
            month = found["month"] or "0"
            return f"{found['year']}-{_MONTHS.index(month) + 1 if month in _MONTHS else month:0>2}".removesuffix("-00")
    return ""


def is_in_calendar(value: str) -> bool:
    """Whether a canonical value is a date that exists, as 31 June does not."""
    return not math.isnan(_span(value)[0])


@functools.lru_cache(2**16)  # Keys, limits and two measures all ask.
def _span(value: str) -> tuple[float, float]:
    """Return the first and the last second that a value may mean; NaN if it is no date of the calendar."""
    if not _CANONICAL.fullmatch(value):
        return math.nan, math.nan
    try:
        first = last = dt.datetime.fromisoformat(value + "-01-01"[: max(_DATE_LENGTH - len(value), 0)])
        if len(value) < _DATE_LENGTH:
            months = first.month + (12 if len(value) == _YEAR_LENGTH else 1) - 1
            last = dt.datetime(first.year + months // 12, months % 12 + 1, 1) - dt.timedelta(seconds=1)
    except ValueError:
        return math.nan, math.nan
    return (first - _EPOCH).total_seconds(), (last - _EPOCH).total_seconds()


def _spans(values: list[str]) -> Array:
    return np.array(list(map(_span, values))).reshape(-1, 2)


def _boxes(values: list[str]) -> Boxes:
    spans = _spans(values)
    return spans[:, :1], spans[:, 1:]


def _times(values: list[str]) -> Array:
    return np.array([_span(value)[0] if len(value) > _DATE_LENGTH else math.nan for value in values])


@dataclass(frozen=True)
class _Dates:
    """Some values as columns, which are indexed together. Hashes are compared many times faster than strings."""

    spans: Array
    digits: Array
    lengths: Array
    hashes: Array
    swapped: Array  # The hash of the digits with day and month swapped.
    years: Array  # And of the first four.

    @classmethod
    def of(cls, values: list[str]) -> "_Dates":
        dates = [value[:_DATE_LENGTH].replace("-", "") if _CANONICAL.fullmatch(value) else value for value in values]
        swapped, years = [date[:4] + date[6:] + date[4:6] for date in dates], [date[:4] for date in dates]
        return cls(_spans(values), strings(dates), lengths(strings(dates)), *map(text_hashes, (dates, swapped, years)))

    def __getitem__(self, at: Array) -> "_Dates":
        return _Dates(*(column.take(at, axis=0) for column in vars(self).values()))


def _near(mine: Array, theirs: Array) -> Array:
    (my_first, my_last), (their_first, their_last) = mine.T, theirs.T
    gaps = (np.abs(my_first - their_first) + np.abs(my_last - their_last)) / 2
    covers = (my_first <= their_last) & (their_first <= my_last) & (gaps > 0)
    return np.where(covers, PART_MISSING, nearness(gaps, _STEPS))


def _near_in_time(mine: Array, theirs: Array) -> Array:
    return nearness(np.abs(mine - theirs), _CLOCK_STEPS)


def _mistyped(mine: _Dates, theirs: _Dates) -> Array:
    scores = slips(mine.digits, theirs.digits, np.maximum(mine.lengths, theirs.lengths))
    scores[(mine.hashes == theirs.swapped) & (scores < 1)] = PARTS_SWAPPED
    # With day and month swapped, only a partial date or one such as 5 May stays as it is.
    is_partial = ((mine.hashes == mine.swapped) | (theirs.hashes == theirs.swapped)) & (mine.lengths != theirs.lengths)
    shorter = np.minimum(mine.lengths, theirs.lengths)
    at = np.flatnonzero(is_partial & (shorter > 0) & ((mine.years == theirs.years) | (shorter < _YEAR_LENGTH)))
    both = zip(mine.digits[at].tolist(), theirs.digits[at].tolist(), strict=True)
    scores[at[[a.startswith(b) or b.startswith(a) for a, b in both]]] = PART_MISSING
    return scores


def _near_or_mistyped(mine: _Dates, theirs: _Dates) -> Array:
    near, mistyped = _near(mine.spans, theirs.spans), _mistyped(mine, theirs)
    # Two times of one day have equal digits, which are those of the date.
    return np.where((mistyped == 1) & (near < 1), near, np.fmax(near, mistyped))


def _parts_left_by_a_slip(value: str) -> list[str]:
    """Return the date, and what stays of it if any one of year, month and day is mistyped or unknown."""
    if len(value) < _DATE_LENGTH or not _CANONICAL.fullmatch(value):
        return list({value, value[:_YEAR_LENGTH]} - {""})
    year, month, day = value[:_DATE_LENGTH].split("-")
    return [value[:_DATE_LENGTH], year, value[:_MONTH_LENGTH], f"{year}--{day}", "--" + "-".join(sorted([month, day]))]
