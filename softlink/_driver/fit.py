"""Pandas tables, with what was learned from them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from .._cluster import Linkage, ScoredPairs
from .._core.arrays import Array
from .._core.checks import collected_warnings
from .._core.pairs import NO_LABELS, LabelledPairs
from .._core.work import once
from .._labels.answers import distinct_labels, known_pairs
from .._labels.known import KnownLabels, Label
from .._labels.learner import Learner
from .._labels.sheets import Sides
from .._model import Model
from .._records import ColumnSpec, Mode, Tables, read_importance, read_previous
from . import driver
from .advice import code_to_label
from .driver import Inputs
from .options import Options
from .renumbering import AnyTable, check_previous


@dataclass(frozen=True)
class Fit:
    """One table or two, and the run on them."""

    asked: Options
    left: pd.DataFrame
    right: pd.DataFrame | None
    labels: KnownLabels
    linkage: Linkage
    importance: Array | None = None  # Of each left row.
    saved_filled_cells: Array | None = None  # A file keeps only some columns, but counts the cells of all.
    earlier_sides: Sides | None = None  # Those of a fit to the same tables, which has hashed their rows.

    @classmethod
    def of(cls, options: Options, left: pd.DataFrame, right: pd.DataFrame | None, labels: object) -> "Fit":
        """Fit to the tables. The `labels` are as the user gives them, or those of an earlier fit."""
        spec = options.spec
        spec.check_tables(left, right)
        importance = read_importance(left, spec.importance)
        with collected_warnings():  # The driver will warn of the same.
            previous = read_previous(left, spec.previous) if right is None else None
        if previous is not None:
            check_previous(AnyTable.of(left), previous.ids, spec)
        if labels is None:
            labelled, labels = NO_LABELS, KnownLabels([], one_table=right is None)
        elif isinstance(labels, KnownLabels):
            labelled = labels.find(spec, left, right, expected=True)
        else:
            labelled = known_pairs("labels", labels, Sides.of(spec, left, right)).labelled
            labels = KnownLabels.bind(labelled, spec, left, right)
        given, advice = options.given_pairs(left, right), partial(code_to_label, options, left, right)
        # Copies, so that later edits to the user's tables cannot shift the results.
        left, right = left.copy(), None if right is None else right.copy()
        linkage = driver.fit(options, Inputs(left, right, labelled, given, advice=advice))
        return cls(options, left, right, labels, linkage, importance)

    def with_labels(self, labelled: LabelledPairs) -> "Fit":
        """Fit to the same tables again, with other labels on their rows."""
        labelled = distinct_labels("labels", labelled, self.sides())
        inputs = Inputs(self.left, self.right, labelled, self.scored.given)
        linkage = driver.refit(self.asked, inputs, self.linkage)
        new = KnownLabels.bind(labelled, self.spec, self.left, self.right)
        labels = replace(new, labels=[*self.absent_labels(), *new.labels])
        return replace(self, labels=labels, linkage=linkage, earlier_sides=self.sides())

    @once
    def absent_labels(self) -> list[Label]:
        """Return the labels whose rows are not in these tables."""
        return self.labels.absent(self.spec, self.left, self.right)

    @once
    def sides(self) -> Sides:
        """Return the tables, as answers know their rows."""
        return self.earlier_sides or Sides.of(self.spec, self.left, self.right)

    @once
    def learner(self) -> Learner:
        """Return what chooses the questions."""
        return Learner.of(self.linkage, self.importance)

    @property
    def tables(self) -> Tables:
        """The records of the tables."""
        return self.linkage.tables

    @property
    def scored(self) -> ScoredPairs:
        """The candidates, with their probabilities."""
        return self.linkage.scored

    @property
    def model(self) -> Model:
        """What gave those."""
        return self.linkage.model

    @property
    def said(self) -> LabelledPairs:
        """The answers and the corrections whose rows are in these tables."""
        return self.linkage.said

    @property
    def spec(self) -> ColumnSpec:
        """What was read, with the fields that the fit has settled."""
        return self.tables.spec

    @property
    def options(self) -> Options:
        """What the user asked for, with those fields."""
        return replace(self.asked, spec=self.spec)

    @property
    def reference(self) -> pd.DataFrame:
        """The table in which new rows are looked up."""
        return self.left if self.right is None else self.right

    def table(self, side: int) -> pd.DataFrame:
        """Return the left table for side 0, and the reference for side 1."""
        return self.reference if side else self.left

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

    def on(self, left: pd.DataFrame | None = None, right: pd.DataFrame | None = None, **limits: object) -> "Fit":
        """Apply the model to new tables. One that is left out, or equal to the fitted one, is not read again."""
        options = self.options.for_one_call(**limits)
        new_left, new_right = self.left if left is None else left, self.reference if right is None else right
        self.spec.check_tables(new_left, new_right)
        mode = self._mode(left, right)
        if mode is not Mode.FITTED:
            if isinstance(options.given, pd.MultiIndex):
                raise ValueError("candidates lists pairs of the fitted tables, so it cannot pair new rows. Fit again.")
            labelled, given = self.labels.find(self.spec, new_left, new_right), options.given_pairs(new_left, new_right)
            linkage = driver.link_new_rows(options, Inputs(new_left, new_right, labelled, given), self.linkage, mode)
            return Fit(options, new_left, new_right, self.labels, linkage)

        linkage = self.linkage
        if options.limits != linkage.limits:
            inputs = Inputs(self.left, self.right, self.said, self.scored.given)
            linkage = driver.link_within_other_limits(options, inputs, linkage)
        return replace(self, left=new_left, right=None if self.right is None else new_right, linkage=linkage)

    def _mode(self, left: pd.DataFrame | None, right: pd.DataFrame | None) -> Mode:
        if right is not None and not self._unchanged(right, self.reference, 1):
            return Mode.NEW_TABLES
        if self.right is None:  # Rows that are passed in are looked up, even if they are the reference's own.
            return Mode.FITTED if left is None and right is None else Mode.LOOKUP
        return Mode.FITTED if left is None or self._unchanged(left, self.left, 0) else Mode.LOOKUP

    def _unchanged(self, table: pd.DataFrame, fitted: pd.DataFrame, side: int) -> bool:
        new, old = (self.spec.linked_by(one, side) for one in (table, fitted))
        return all(a.equals(b) for a, b in zip(new, old, strict=True))
