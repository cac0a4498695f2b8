"""The first stages on their own, for the calls that compare or search but decide nothing."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from .. import _candidates, _prepare
from .._columns import Column
from .._labels import given_pairs
from .._options import Options
from .._prepare import Mode, Plan, Reading
from .._runtime.arrays import Array
from .._runtime.pairs import NO_PAIRS, Pairs
from .._runtime.runner import Runner
from .._runtime.work import Work, even_spans
from .._text import Frequencies
from ..measures import Measure
from .linkage import read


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


def _read(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, runner: Runner) -> list[Reading]:
    options.check_tables(left, right)
    return read([[left]] if right is None else [[left], [right]], options, runner)


def _searched(readings: list[Reading], options: Options, k: int | None, runner: Runner) -> Pairs:
    return _candidates.searched_rows(_prepare.prepare(readings, options, NO_PAIRS, Mode.FITTED, runner), k, runner)


def search_rows(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, k: int) -> Pairs:
    """Return the rows that the search pairs, with `k` neighbours for each record."""
    runner = Runner(options.work())
    return _searched(_read(options, left, right, runner), options, k, runner)


def compare(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> tuple[Pairs, list[Array]]:
    """Return the candidates as pairs of rows, and their similarity in each field."""
    runner = Runner(options.work())
    readings = _read(options, left, right, runner)
    if options.source == "search":
        pairs = _searched(readings, options, None, runner)
    else:
        pairs = _candidates.listed_rows(options, given_pairs(options, left, right), *readings)
    plan, corpus = Plan.of(options, readings), tuple(range(len(readings)))
    values = [
        _prepare.field_values(reading.compared.parts[0], reading.compared.spellings, fields)
        for reading, fields in zip(readings, plan.fields, strict=False)
    ]
    fields = zip(zip(values[0], values[-1], strict=True), plan.measures, strict=True)
    return pairs, [Comparison(columns, measure, runner.work, corpus).scores(*pairs) for columns, measure in fields]
