"""A pair of pandas tables with what was learned from them."""

from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from .._decide.verdict import Model
from .._runtime.arrays import Array
from .features import given_pairs
from .labels import known_pairs
from .options import Options
from .run import Hints, Run
from .side import Runner
from .tables import Tables


def gather_hints(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, labels: Any = None) -> Hints:
    """Find the rows of the user's candidates and labels."""
    options.check_tables(left, right)
    i, j, match = known_pairs(labels, left.index, None if right is None else right.index)
    return Hints(given_pairs(options, left, right), (i, j), match)


class Fit:
    """The tables and the model; the rest is worked out from them when it is first needed."""

    def __init__(
        self,
        options: Options,
        left: pd.DataFrame,
        right: pd.DataFrame | None,
        hints: Hints,
        model: Model | None = None,
    ) -> None:
        self.options, self.left, self.right, self.hints = options, left, right, hints
        self.reference = left if right is None else right
        self.model = model or Model.shipped(right is None, len(options.columns[0]))
        if model is None:
            self.model = self.run.verdict.model

    @cached_property
    def _tables(self) -> Tables:
        right = None if self.right is None else [self.right]
        return Tables([self.left], right, self.options, self.hints.labelled, Runner(self.options.work()))

    @cached_property
    def run(self) -> Run:
        """The run on the fitted tables."""
        runner = Runner(self.options.work())
        return Run(self._tables, self.hints, self.model, runner)

    @cached_property
    def _right_rivals(self) -> Array | None:
        return None if self.right is None else self.run.verdict.right_rivals()

    def _is(self, table: pd.DataFrame, fitted: pd.DataFrame, side: int) -> bool:
        if table is fitted:
            return True
        new, old = (chain(*self.options.select(one, side)) for one in (table, fitted))
        return len(table) == len(fitted) and all(a.equals(b) for a, b in zip(new, old, strict=True))

    def on(self, left: pd.DataFrame | None, right: pd.DataFrame | None) -> tuple[Run, pd.DataFrame, pd.DataFrame]:
        """Apply the model to new tables. One that is left out, or equal to the fitted one, is not read again."""
        left, other = self.left if left is None else left, self.reference if right is None else right
        old_right = self._is(other, self.reference, 1)
        if old_right and self._is(left, self.left, 0) and (self.right is not None or right is None):
            return self.run, left, other
        if isinstance(self.options.candidates, pd.MultiIndex):
            raise ValueError("candidates lists pairs of the fitted tables, so it cannot pair new rows. Fit again.")

        runner, hints = Runner(self.options.work()), gather_hints(self.options, left, other)
        model = self.model
        if self.right is None:  # One table teaches its columns, but not how rows from elsewhere link to it.
            model = replace(Model.shipped(False, len(self.options.columns[0]), model.agreement), trained=model.trained)
        if not old_right:
            return (
                Run(Tables([left], [other], self.options, hints.labelled, runner), hints, model, runner),
                left,
                other,
            )
        tables = self._tables.with_left([left], runner)
        floor = 0.0 if self._right_rivals is None else np.concatenate([np.zeros(tables.left.size), self._right_rivals])
        return Run(tables, hints, model, runner, floor), left, other
