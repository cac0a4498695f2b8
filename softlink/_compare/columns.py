"""Compare two plain columns by one measure, for the calls that decide nothing."""

from collections.abc import Callable, Sequence

import numpy as np

from .._core.arrays import Array
from .._core.bags import Frequencies
from .._core.cells import Column
from .._core.work import Work, even_spans
from ..measures import Measure


class Comparison:
    """Two columns of values, encoded for a measure. Tokens are counted in those at `corpus`."""

    def __init__(
        self, columns: Sequence[Column], measure: Measure, work: Work, corpus: tuple[int, ...] = (0, 1)
    ) -> None:
        self._measure, self._work = measure, work
        bags = [self._measure._bags(column.values) for column in columns]
        frequencies = Frequencies.total(self._measure._count(bags[at], columns[at].counts) for at in corpus)
        self._codes = [column.codes for column in columns]
        self._encoded = [self._measure._encode(part, frequencies, work) for part in bags]

    def apply(self, method: Callable[..., Array], i: Array | None = None, j: Array | None = None) -> Array:
        """Call one of the measure's methods on pairs of rows; by default each with the one beside it."""
        return method(*self._encoded, self._values(0, i), self._values(1, j), self._work)

    def _values(self, side: int, rows: Array | None) -> Array:
        codes = self._codes[side]
        if rows is None:
            return codes
        values = np.empty(len(rows), np.int32)
        self._work.map(
            lambda span: codes.take(rows[span], out=values[span], mode="clip"), even_spans(len(rows), 16), "pairing"
        )
        return values

    def scores(self, i: Array | None = None, j: Array | None = None) -> Array:
        """Score pairs of rows."""
        return self.apply(self._measure._score, i, j)
