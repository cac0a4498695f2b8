"""Pandas tables, with what was learned from them."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import pandas as pd

from .._labels import Hints, gather_hints
from .._model import Model
from .._options import Options
from .._prepare import Mode
from .._runtime.runner import Runner
from .linkage import Linkage, examine, examine_lookup, judge, link


class Result(NamedTuple):
    """A run, and the tables that its positions refer to. With one table, `right` is `left`."""

    linkage: Linkage
    left: pd.DataFrame
    right: pd.DataFrame


@dataclass(frozen=True)
class Fit:
    """One table or two, and the run on them."""

    left: pd.DataFrame
    right: pd.DataFrame | None
    linkage: Linkage

    @classmethod
    def of(
        cls, options: Options, left: pd.DataFrame, right: pd.DataFrame | None, hints: Hints, model: Model | None = None
    ) -> "Fit":
        """Link the tables, with a saved model or else one that is fitted to them."""
        runner = Runner(options.work())
        candidates = examine([[left]] if right is None else [[left], [right]], options, hints, runner)
        return cls(left, right, link(candidates, runner) if model is None else judge(candidates, model, runner))

    @property
    def options(self) -> Options:
        """What the user asked for."""
        return self.linkage.scored.options

    @property
    def reference(self) -> pd.DataFrame:
        """The table in which new rows are looked up."""
        return self.left if self.right is None else self.right

    def on(self, left: pd.DataFrame | None = None, right: pd.DataFrame | None = None) -> Result:
        """Apply the model to new tables. One that is left out, or equal to the fitted one, is not read again."""
        mode = self._mode(left, right)
        left, right = self.left if left is None else left, self.reference if right is None else right
        if mode is Mode.FITTED:
            return Result(self.linkage, left, right)
        if isinstance(self.options.given, pd.MultiIndex):
            raise ValueError("candidates lists pairs of the fitted tables, so it cannot pair new rows. Fit again.")

        self.options.check_tables(left, right)
        runner, hints = Runner(self.options.work()), gather_hints(self.options, left, right)
        if mode is Mode.LOOKUP:
            candidates = examine_lookup(self.linkage.scored.tables, [left], hints, runner)
        else:
            candidates = examine([[left], [right]], self.options, hints, runner, mode)
        model = self.linkage.model.adapted(candidates.evidence, candidates.labels)
        return Result(judge(candidates, model, runner), left, right)

    def _mode(self, left: pd.DataFrame | None, right: pd.DataFrame | None) -> Mode:
        if right is not None and not self._unchanged(right, self.reference, 1):
            return Mode.NEW_TABLES
        fitted = (left is None or self._unchanged(left, self.left, 0)) and (self.right is not None or right is None)
        return Mode.FITTED if fitted else Mode.LOOKUP

    def _unchanged(self, table: pd.DataFrame, fitted: pd.DataFrame, side: int) -> bool:
        options = self.options
        new, old = ([*chain(*options.compared(one, side)), *options.blocking(one, side)] for one in (table, fitted))
        return all(a.equals(b) for a, b in zip(new, old, strict=True))
