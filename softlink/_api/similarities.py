"""The first stages on their own, for the calls that compare or search but decide nothing."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from .. import _blocking, _preprocess
from .._core.arrays import Array
from .._core.bags import Frequencies
from .._core.cells import Column
from .._core.pairs import NO_PAIRS, Pairs
from .._core.runner import Runner
from .._core.work import Work, even_spans
from .._preprocess import Mode, Plan, Reading
from .._review.hints import given_pairs
from ..measures import Measure
from .driver import read
from .options import Options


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


def _searched(readings: list[Reading], options: Options, plan: Plan | None, k: int | None, runner: Runner) -> Pairs:
    tables = _preprocess.prepare(readings, options, NO_PAIRS, Mode.FITTED, runner, plan)
    return _blocking.searched_rows(tables, k, runner)


def search_rows(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, k: int) -> Pairs:
    """Return the rows that the search pairs, with `k` neighbours for each record."""
    runner = Runner(options.work())
    return _searched(_read(options, left, right, runner), options, None, k, runner)


def compare(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> tuple[Pairs, list[Array]]:
    """Return the candidates as pairs of rows, and their similarity in each field. Nothing is inferred."""
    runner = Runner(options.work())
    plan, readings = _preprocess.make_plan(options, _read(options, left, right, runner), runner, infers=False)
    if options.source == "search":
        pairs = _searched(readings, options, plan, None, runner)
    else:
        pairs = _blocking.listed_rows(options, given_pairs(options, left, right), *readings)
    values = [_preprocess.read_values(reading, plan, side, runner)[0] for side, reading in enumerate(readings)]
    fields = [
        (fitted, [fitted.without_stand_ins(column) for column in columns])
        for fitted, *columns in zip(plan.fields, values[0], values[-1], strict=True)
    ]
    for fitted, columns in fields:
        if fitted.limit is not None:
            mine, theirs = (_preprocess.limit_rule(column, fitted.limit) for column in columns)
            kept = ~mine.forbids(pairs[0], theirs, pairs[1])
            pairs = pairs[0][kept], pairs[1][kept]
    corpus = tuple(range(len(readings)))
    return pairs, [
        Comparison(columns, fitted.measure, runner.work, corpus).scores(*pairs) for fitted, columns in fields
    ]
