"""Pandas tables, with what was learned from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.runner import Runner
from .._model import Model
from .._preprocess import Mode
from .._review.hints import Hints, gather_hints, recall_hints
from .._review.known_labels import KnownLabels
from .cautions import warn_of_overruled
from .driver import Linkage, examine, examine_lookup, judge, link
from .options import Options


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
    labels: KnownLabels
    linkage: Linkage
    saved_filled_cells: Array | None = None  # A file keeps only some columns, but counts the cells of all.

    @classmethod
    def of(cls, options: Options, left: pd.DataFrame, right: pd.DataFrame | None, labels: object) -> "Fit":
        """Fit to the tables. The `labels` are as the user gives them, or those of an earlier fit."""
        options.check_tables(left, right)
        if isinstance(labels, KnownLabels):
            hints = recall_hints(options, left, right, labels, expected=True)
        else:
            hints = gather_hints(options, left, right, labels)
            labels = KnownLabels.bind(hints.labelled, hints.match, options, left, right)
        # Copies, so that later edits to the user's tables cannot shift the results.
        left, right = left.copy(), None if right is None else right.copy()
        return cls(left, right, labels, run(options, left, right, hints))

    @property
    def options(self) -> Options:
        """What the user asked for."""
        return self.linkage.scored.options

    @property
    def reference(self) -> pd.DataFrame:
        """The table in which new rows are looked up."""
        return self.left if self.right is None else self.right

    def filled_cells(self) -> Array:
        """Return how many cells of each left row are neither missing nor blank."""
        if self.saved_filled_cells is not None:
            return self.saved_filled_cells
        filled = np.zeros(len(self.left), np.int64)
        for _, column in self.left.items():
            filled += column.notna().to_numpy(bool)
            if column.dtype.kind in "OU":
                filled -= np.fromiter(
                    (isinstance(cell, str) and not cell.strip() for cell in column), bool, len(column)
                )
        return filled

    def on(self, left: pd.DataFrame | None = None, right: pd.DataFrame | None = None) -> Result:
        """Apply the model to new tables. One that is left out, or equal to the fitted one, is not read again."""
        tables = self.left if left is None else left, self.reference if right is None else right
        self.options.check_tables(*tables)
        mode = self._mode(left, right)
        left, right = tables
        if mode is Mode.FITTED:
            return Result(self.linkage, left, right)
        if isinstance(self.options.given, pd.MultiIndex):
            raise ValueError("candidates lists pairs of the fitted tables, so it cannot pair new rows. Fit again.")

        runner, hints = Runner(self.options.work()), recall_hints(self.options, left, right, self.labels)
        if mode is Mode.LOOKUP:
            candidates = examine_lookup(self.linkage.scored.tables, [left], hints, runner)
        else:
            candidates = examine([[left], [right]], self.options, hints, runner, self.linkage.scored.tables.plan)
        model = self.linkage.model.adapted(candidates.evidence, candidates.labels)
        return Result(judge(candidates, model), left, right)

    def _mode(self, left: pd.DataFrame | None, right: pd.DataFrame | None) -> Mode:
        if right is not None and not self._unchanged(right, self.reference, 1):
            return Mode.NEW_TABLES
        if self.right is None:  # Rows that are passed in are looked up, even if they are the reference's own.
            return Mode.FITTED if left is None and right is None else Mode.LOOKUP
        return Mode.FITTED if left is None or self._unchanged(left, self.left, 0) else Mode.LOOKUP

    def _unchanged(self, table: pd.DataFrame, fitted: pd.DataFrame, side: int) -> bool:
        new, old = (self.options.linked_by(one, side) for one in (table, fitted))
        return all(a.equals(b) for a, b in zip(new, old, strict=True))


def run(
    options: Options, left: pd.DataFrame, right: pd.DataFrame | None, hints: Hints, model: Model | None = None
) -> Linkage:
    """Link pandas tables, with a saved model or else one that is fitted to them."""
    runner = Runner(options.work())
    candidates = examine([[left]] if right is None else [[left], [right]], options, hints, runner)
    if model is not None:
        return judge(candidates, model)
    linkage = link(candidates, runner)
    warn_of_overruled(candidates.tables, hints, left.index, (left if right is None else right).index)
    return linkage
