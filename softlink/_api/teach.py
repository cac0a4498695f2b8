"""Put questions to a judge, one after the other, and list all the answers so far."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Links, example_rows
from .._core.checks import check_integer, check_type
from .._core.pairs import LabelledPairs, pair_keys
from .._review.label_keys import REVIEW, TEACH
from .._review.sheets import ANSWER, KEY, Sides, read_verdict, write_keys
from .fit import Fit
from .review import side_by_side

Judge: TypeAlias = Callable[[pd.Series, pd.Series], bool | None]


class Lesson:
    """The answers that have been given since a fit. Each one is learned from at once, without a new fit."""

    def __init__(self, fit: Fit, skipped: list[tuple[int, int]]) -> None:
        """Start from a fit. `skipped` holds the pairs of rows that a judge could not tell, and is added to."""
        self.fit, self.skipped = fit, skipped
        self.answers: list[tuple[int, int, bool]] = []
        self.is_asking = False  # A judge may itself consult the Linker, which must not end the lesson.

    def ask(self, judge: Judge, n: int) -> None:
        """Ask up to `n` questions."""
        check_type("judge", judge, Callable, "a function of two rows that returns True, False or None")
        count = min(check_integer("n", n), len(self.fit.linkage.scored.pairs.i))
        self.is_asking = True
        try:
            self._ask(judge, count)
        finally:
            self.is_asking = False

    def labelled(self) -> LabelledPairs:
        """Return the answers as labels."""
        i, j, match = np.array(self.answers, np.int32).reshape(-1, 3).T
        return LabelledPairs((i, j), match.astype(bool), np.ones(len(match), bool))

    def _ask(self, judge: Judge, count: int) -> None:
        learner, scored = self.fit.learner, self.fit.linkage.scored
        left, right = np.array(self.skipped, np.int32).reshape(-1, 2).T
        skipped = scored.tables.record_pairs((left, right))
        for at in np.flatnonzero(np.isin(pair_keys(*scored.pairs[:2]), pair_keys(*skipped))).tolist():
            learner = learner.answered(at, None)
        for _ in self.fit.options.work().watched(iter(range(count)), count, "teaching", "answer"):
            if not len(question := learner.best(1)):
                return
            [i], [j], *_ = example_rows(scored, question)
            match = read_verdict(judge(_whole_row(self.fit.left, i), _whole_row(self.fit.reference, j)))
            if match is None:
                self.skipped.append((i, j))
            else:
                self.answers.append((i, j, match))
            learner = learner.answered(int(question[0]), match)


def _whole_row(table: pd.DataFrame, at: int) -> pd.Series:
    """Return a copy of a row, in which a whole number does not become a float because another cell is one."""
    return table.take([at]).astype(object).iloc[0]


def labels_frame(fit: Fit) -> pd.DataFrame:
    """Return the labels as an answered sheet. Those whose rows are not in the tables come last, with no values."""
    labelled, sides = fit.linkage.scored.labelled, Sides.of(fit.spec, fit.left, fit.right)
    unscored = np.zeros(len(labelled.match))
    table = side_by_side(fit, Links(*labelled.rows, unscored, unscored), None).drop(columns=["score", "probability"])
    keys = write_keys([TEACH if asked else REVIEW for asked in labelled.asked], labelled.rows, sides)
    table = table.assign(**{KEY: keys, ANSWER: labelled.match})
    if not (absent := fit.labels.absent(fit.spec, fit.left, fit.right)):
        return table
    pairs = ([row.label for row in rows] for rows in zip(*(label[:2] for label in absent), strict=True))
    index = pd.MultiIndex.from_arrays(list(pairs), names=table.index.names)
    others = pd.DataFrame([(str(label.key), label.match) for label in absent], index, [KEY, ANSWER])
    return pd.concat([table, others]) if len(table) else others.reindex(columns=table.columns)
