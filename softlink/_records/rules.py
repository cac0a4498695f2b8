"""Hard rules: which pairs may never link, and which groups may never be joined.

A rule holds a value for each record of one table. A missing value passes every rule, so a rule on
groups looks at all their members: a record with no value is no bridge between two that disagree.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array, crossed, distinct, group_by, owners, ranges, starts_of
from .._core.cells import Column
from .._core.kernel import kernel
from .._core.pairs import from_keys, pair_keys
from .._core.tokens import Frequencies
from .._core.work import Work, spans
from ..fields._field import SCORE, Boxes, Limit
from ..fields._fitted import FittedField
from .reading import Reading, value_hashes
from .values import Comparison, Values, closest_forms


class Choices(NamedTuple):
    """The boxes of cells with several values: record `r` has those from `starts[cells[r]]` to the next start."""

    cells: Array
    starts: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Near:
    """Records lie at most `limit` apart. Each is a box from `low` to `high`, with a column for each axis.

    Most boxes are points, but a partial date spans its month or year. A missing value is NaN. Where a
    cell has several values, any one will do. Its box then spans them all, which is all that the search looks at.
    """

    name: str  # As the user would write it.
    low: Array
    high: Array
    limit: float
    choices: Choices | None = None

    @classmethod
    def equal(cls, name: str, codes: Array) -> Self:
        """Ask for equal codes or hashes. Code 0 is a missing value."""
        points = np.where(codes == 0, np.nan, codes.astype(np.uint64) % 2**53)[:, None]  # A float holds 53 bits.
        return cls(name, points, points, 0.0)

    @classmethod
    def of_column(cls, name: str, column: Column, boxes: Callable[[Column], Boxes], limit: float) -> Self:
        """Place each row of a column, given a function that places each row of single values."""
        if not column.has_several:
            return cls(name, *boxes(column), limit)
        cells, single = Column(np.arange(len(column.values)), column.values).exploded()
        choices = Choices(column.codes, starts_of(np.bincount(cells)), *boxes(single))
        low = np.fmin.reduceat(choices.low, choices.starts[:-1])
        high = np.fmax.reduceat(choices.high, choices.starts[:-1])
        return cls(name, low[column.codes], high[column.codes], limit, choices)

    @classmethod
    def sharing(cls, name: str, column: Column) -> Self:
        """Ask for a value in common."""

        def points(single: Column) -> Boxes:
            return (cls.equal(name, value_hashes(single)).low,) * 2

        return cls.of_column(name, column, points, 0.0)

    def take(self, at: Array | slice) -> Self:
        """Keep some of the records."""
        choices = self.choices and self.choices._replace(cells=self.choices.cells[at])
        return replace(self, low=self.low[at], high=self.high[at], choices=choices)

    def codes(self) -> tuple[Array, Array]:
        """For a rule that asks for equal values, return each record once for each value, and that value's code or 0."""
        cells, starts, low, _ = self._choices()
        lengths = np.diff(starts)[cells]
        return owners(lengths), np.nan_to_num(low[ranges(starts[cells], lengths), 0]).astype(np.uint64)

    def _choices(self) -> Choices:
        return self.choices or Choices(np.arange(len(self.low)), np.arange(len(self.low) + 1), self.low, self.high)

    def forbids(self, i: Array, other: Self, j: Array) -> Array:
        """Mark the pairs of records, here and in the `other` table, that break the rule."""
        broken = self._too_far(self.low[i], self.high[i], other.low[j], other.high[j])
        if self.choices or other.choices:
            mine, theirs = self._choices(), other._choices()
            broken[~broken] = self._none_near(mine, mine.cells[i[~broken]], theirs, theirs.cells[j[~broken]])
        return broken

    def _none_near(self, mine: Choices, a: Array, theirs: Choices, b: Array) -> Array:
        pair, x, y = crossed(mine.starts, theirs.starts, a, b)
        is_near = ~self._too_far(mine.low[x], mine.high[x], theirs.low[y], theirs.high[y])
        return np.asarray(np.bincount(pair[is_near], minlength=len(a)) == 0)

    def separates(self, groups: Array, a: Array, b: Array) -> Array:
        """Mark the pairs of groups in which some member of `a` and some member of `b` break the rule."""
        # On each axis, no gap is wider than that between the highest `low` and the lowest `high`.
        low, high = np.full((2, groups.max(initial=0) + 1, self.low.shape[1]), np.nan)
        for axis in range(self.low.shape[1]):
            np.fmax.at(low[:, axis], groups, self.low[:, axis])
            np.fmin.at(high[:, axis], groups, self.high[:, axis])
        broken = self._too_far(low[a], high[a], low[b], high[b])
        if self.low.shape[1] > 1:  # The widest gaps on two axes may belong to different members.
            doubtful = np.flatnonzero(broken)
            found = np.zeros(len(doubtful), bool)
            members = group_by(groups, len(low))
            _find_far(a[doubtful], b[doubtful], *members, self.low, self.high, self.limit, found=found)
            broken[doubtful] = found
        if self.choices:
            holders, cells = from_keys(distinct(pair_keys(groups, self.choices.cells)))
            starts, doubtful = starts_of(np.bincount(holders, minlength=len(low))), np.flatnonzero(~broken)
            pair, x, y = crossed(starts, starts, a[doubtful], b[doubtful])
            broken[doubtful[pair[self._none_near(self.choices, cells[x], self.choices, cells[y])]]] = True
        return broken

    def broken(self, groups: Array) -> Array:
        """Mark the groups that hold two members that break the rule."""
        each = np.arange(groups.max(initial=-1) + 1, dtype=np.int32)
        return self.separates(groups, each, each)

    def _too_far(self, a_low: Array, a_high: Array, b_low: Array, b_high: Array) -> Array:
        gaps = np.maximum(np.maximum(a_low - b_high, b_low - a_high), 0)
        return np.asarray((gaps**2).sum(axis=1) > self.limit**2)


@kernel
def _find_far(
    a: Array, b: Array, starts: Array, members: Array, low: Array, high: Array, limit: float, found: Array
) -> None:
    """For each pair of groups, look for two members that lie over `limit` apart."""
    for pair in range(len(a)):
        for one in members[starts[a[pair]] : starts[a[pair] + 1]]:
            for two in members[starts[b[pair]] : starts[b[pair] + 1]]:
                squares = 0.0
                for axis in range(low.shape[1]):
                    gap = max(low[one, axis] - high[two, axis], low[two, axis] - high[one, axis])
                    if gap > 0:
                        squares += gap * gap
                if squares > limit * limit:
                    found[pair] = True
            if found[pair]:
                break


@dataclass(frozen=True)
class Unique:
    """No two records have the same code. Code 0 is a missing value."""

    name: str
    codes: Array

    def take(self, at: Array | slice) -> Self:
        """Keep some of the records."""
        return replace(self, codes=self.codes[at])

    def forbids(self, i: Array, other: Self, j: Array) -> Array:
        """Mark the pairs of records, here and in the `other` table, that break the rule."""
        return np.asarray((self.codes[i] == other.codes[j]) & (self.codes[i] != 0))

    def separates(self, groups: Array, a: Array, b: Array) -> Array:
        """Mark the pairs of groups that have a code in common."""
        holders, codes = self._held(groups)
        starts, order = group_by(holders, groups.max(initial=0) + 1)
        sizes = np.diff(starts)
        small, large = np.where(sizes[a] <= sizes[b], (a, b), (b, a))
        pair = owners(sizes[small])
        sought = pair_keys(large[pair], codes[order[ranges(starts[small], sizes[small])]])
        return np.bincount(pair[pd.Index(sought).isin(pair_keys(holders, codes))], minlength=len(a)) > 0

    def broken(self, groups: Array) -> Array:
        """Mark the groups that hold a code twice."""
        holders, codes = self._held(groups)
        again = pd.Index(pair_keys(holders, codes)).duplicated()
        return np.bincount(holders[again], minlength=groups.max(initial=-1) + 1) > 0

    def _held(self, groups: Array) -> tuple[Array, Array]:
        present = self.codes != 0
        return groups[present], pd.factorize(self.codes[present])[0]


@dataclass(frozen=True)
class Alike:
    """The records' values in one field have at least its `min_score`."""

    fitted: FittedField
    values: Values
    frequencies: Frequencies
    records: Array  # Those of `values`.

    @property
    def name(self) -> str:
        """The rule as the user would write it."""
        return f"min_score={self.fitted.field.min_score:g} on {self.fitted.field.name!r}"

    def take(self, at: Array | slice) -> Self:
        """Keep some of the records."""
        return replace(self, records=self.records[at])

    def forbids(self, i: Array, other: Self, j: Array) -> Array:
        """Mark the pairs of records, here and in the `other` table, that break the rule."""
        fitted, work, (i, j) = self.fitted, Work(), (self.records[i], other.records[j])
        mine, theirs = self.values.column, other.values.column
        if fitted.romanises or mine.has_several or theirs.has_several:
            forms = closest_forms(fitted, self.frequencies, mine.take(i), theirs.take(j), work)
            return fitted.are_too_unlike(Comparison(forms, fitted.measure, work, frequencies=self.frequencies).scores())
        return fitted.are_too_unlike(self.values.similarity(other.values, fitted, SCORE, (i, j), work))

    def separates(self, groups: Array, a: Array, b: Array) -> Array:
        """Mark the pairs of groups in which some member of `a` and some member of `b` break the rule."""
        is_asked = np.isin(groups, np.concatenate([a, b]))
        keys = pair_keys(groups[is_asked], self.values.column.codes[self.records[is_asked]])
        members = np.flatnonzero(is_asked)[np.unique(keys, return_index=True)[1]]  # One for each value of a group.
        starts = starts_of(np.bincount(groups[members], minlength=groups.max(initial=0) + 1))
        sizes, broken = np.diff(starts), np.zeros(len(a), bool)
        # Each member of `a` goes by itself, so that two large groups need little memory.
        pairs, mine = owners(sizes[a]), members[ranges(starts[a], sizes[a])]
        for span in spans(sizes[b[pairs]]):
            is_open = ~broken[pairs[span]]
            pair, own = pairs[span][is_open], mine[span][is_open]
            each, theirs = owners(sizes[b[pair]]), members[ranges(starts[b[pair]], sizes[b[pair]])]
            broken[pair[each[self.forbids(own[each], self, theirs)]]] = True
        return broken

    def broken(self, groups: Array) -> Array:
        """Mark the groups that hold two members that break the rule."""
        sizes = np.bincount(groups)
        shared, broken = np.flatnonzero(sizes > 1), np.zeros(len(sizes), bool)
        broken[shared] = self.separates(groups, shared, shared)
        return broken


Rule: TypeAlias = Near | Unique | Alike


def permitted(left: list[Rule], right: list[Rule], i: Array, j: Array) -> Array:
    """Mark the pairs of records that break no rule."""
    allowed = np.ones(len(i), bool)
    for mine, theirs in zip(left, right, strict=True):
        allowed &= ~mine.forbids(i, theirs, j)  # type: ignore[arg-type]
    return allowed


def limit_rule(values: Column, limit: Limit, side: int) -> Near:
    """Return the rule that a field's `within` sets for the left or the right table, by row."""

    def boxes(single: Column) -> Boxes:
        low, high = limit.boxes(single.values, side)
        return low[single.codes], high[single.codes]

    return Near.of_column(limit.rule, values, boxes, limit.reach)


def block_rule(reading: Reading, name: str = "block_on") -> Near:
    """Return the rule of the blocks, by row. A missing value does not pass here, so those rows are a block too."""
    assert reading.block_values is not None
    return Near.sharing(name, reading.block_values.rewritten(lambda value: value or "\n"))
