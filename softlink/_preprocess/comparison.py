"""Compare two plain columns by one measure. Of the forms that a cell may take, the closest counts."""

from collections.abc import Callable, Sequence

import numpy as np

from .._core.arrays import Array, best_in_groups, crossed, intern, run_heads, starts_of
from .._core.bags import Frequencies
from .._core.cells import Column
from .._core.grams import text_hashes
from .._core.hashes import numbered
from .._core.pairs import Pairs, from_keys, pair_keys
from .._core.work import Work, even_spans, spans
from ..fields._fitted import FittedField
from ..fields._scripts import in_common_script, romanised, script_of
from ..measures import Measure


class Comparison:
    """Two columns of values, encoded for a measure. Of two cells with several values, the closest two count.

    Tokens are counted in the columns at `corpus`, unless their `frequencies` are given. The measure sees each
    value through `rewrite`.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        measure: Measure,
        work: Work,
        corpus: tuple[int, ...] = (0, 1),
        frequencies: Frequencies | None = None,
        rewrite: Callable[[str], str] | None = None,
    ) -> None:
        self._measure, self._work, self._starts = measure, work, []
        if any(column.has_several for column in columns):
            rows, columns = zip(*(column.exploded() for column in columns), strict=True)
            self._starts = [starts_of(np.bincount(own)) for own in rows]
        self._columns = columns
        bags = [measure._bags(list(map(rewrite, one.values)) if rewrite else one.values) for one in columns]
        if frequencies is None:
            frequencies = Frequencies.total(measure._count(bags[at], columns[at].counts) for at in corpus)
        self._encoded = [measure._encode(part, frequencies, work) for part in bags]

    def apply(self, method: Callable[..., Array], i: Array | None = None, j: Array | None = None) -> Array:
        """Call one of the measure's methods on pairs of rows; by default each with the one beside it."""
        values = self._closest(i, j) if self._starts else (self._values(0, i), self._values(1, j))
        return method(*self._encoded, *values, self._work)

    def scores(self, i: Array | None = None, j: Array | None = None) -> Array:
        """Score pairs of rows."""
        return self.apply(self._measure._score, i, j)

    def closest(self) -> tuple[Column, Column]:
        """Return the columns with one value in each cell: the closest to a value of the cell beside it."""
        (mine, theirs), (a, b) = self._columns, self._closest(None, None)
        return Column(a, mine.values), Column(b, theirs.values)

    def _values(self, side: int, rows: Array | None) -> Array:
        codes = self._columns[side].codes
        if rows is None:
            return codes
        values = np.empty(len(rows), np.int32)
        self._work.map(
            lambda span: codes.take(rows[span], out=values[span], mode="clip"), even_spans(len(rows), 16), "pairing"
        )
        return values

    def _closest(self, i: Array | None, j: Array | None) -> Pairs:
        mine, theirs = self._starts
        i, j = (np.arange(len(starts) - 1) if at is None else at for at, starts in ((i, mine), (j, theirs)))
        hashes = [text_hashes(column.values) for column in self._columns]
        closest = np.zeros((2, len(i)), np.int32)
        for span in spans(np.diff(mine)[i] * np.diff(theirs)[j]):
            pair, x, y = crossed(mine, theirs, i[span], j[span])
            a, b = self._values(0, x), self._values(1, y)
            scores = np.nan_to_num(self._measure._score(self._encoded[0], self._encoded[1], a, b, self._work), nan=-1)
            highest = np.maximum.reduceat(scores, np.flatnonzero(run_heads(pair)))
            tied = np.flatnonzero(scores == highest[pair])
            best = tied[best_in_groups(pair[tied], hashes[0][a[tied]] + hashes[1][b[tied]])]  # Ties go by content.
            closest[:, span] = a[best], b[best]
        return closest[0], closest[1]


def closest_forms(
    fitted: FittedField, frequencies: Frequencies, mine: Column, theirs: Column, work: Work
) -> tuple[Column, Column]:
    """Return the two forms by which each pair of cells is compared: one value of each, in a script that both share."""
    back, keys = numbered(pair_keys(mine.codes, theirs.codes))
    a, b = (Column(codes, column.values) for codes, column in zip(from_keys(keys), (mine, theirs), strict=True))
    if a.has_several or b.has_several:
        rewrite = romanised if fitted.romanises else None
        a, b = Comparison([a, b], fitted.measure, work.quiet(), frequencies=frequencies, rewrite=rewrite).closest()
    if fitted.romanises:
        a, b = _in_common_scripts(a, b)
    return Column(a.codes[back], a.values), Column(b.codes[back], b.values)


def _in_common_scripts(mine: Column, theirs: Column) -> tuple[Column, Column]:
    scripts = intern(map(script_of, [*mine.values, *theirs.values]))[0]
    at = np.flatnonzero(scripts[mine.codes] != scripts[len(mine.values) + theirs.codes])
    forms = list(map(in_common_script, mine.take(at).texts(), theirs.take(at).texts()))

    def with_forms(column: Column, side: int) -> Column:
        numbers, values = intern([*column.values, *(pair[side] for pair in forms)])
        codes = numbers[column.codes]
        codes[at] = numbers[len(column.values) :]
        return Column(codes, values)

    return with_forms(mine, 0), with_forms(theirs, 1)
