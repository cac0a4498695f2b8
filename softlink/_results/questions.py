"""Questions for a person or a judge, whose answers teach the model."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Links, example_rows
from .._core.arrays import Array
from .._core.checks import check_integer, check_type, column_names, pick
from .._core.pairs import ASKED, GIVEN, SIDES, LabelledPairs, Pairs, pair_keys
from .._driver.fit import Fit
from .._driver.frames import pairs_frame, unused
from .._explain.wording import row_described
from .._labels.answers import distinct_labels
from .._labels.learner import Learner, best_rivals
from .._labels.sheets import ANSWER, KEY, read_verdict, write_keys

# Pairs for a person to answer, so that the model can learn from them.

ExtraColumns = Hashable | list[Hashable] | None

_MOST_QUESTIONS = 1_000_000  # About as many as a sheet holds.


def review(fit: Fit, n: int, columns: ExtraColumns) -> pd.DataFrame:
    """Return the pairs most worth labelling, with the decision on each and its best rival."""
    at = fit.learner().best(question_count(n, fit.scored.size))
    pairs = example_rows(fit.scored, at)
    table = side_by_side(fit, pairs, columns).assign(linked=_joined(fit, pairs), **_rivals(fit, at))
    if fit.importance is not None:
        table["at_stake"] = fit.learner().stakes_of(at)
    return with_questions(fit, table, (pairs.i, pairs.j), GIVEN)


def question_count(n: int, available: int) -> int:
    """Return how many of the `available` pairs to ask about, and refuse more than anybody could answer."""
    count = min(check_integer("n", n), available)
    if count > _MOST_QUESTIONS:
        raise ValueError(
            f"n={n} asks about {count:,} pairs; the limit is {_MOST_QUESTIONS:,}. Ask for fewer: a few hundred will do."
        )
    return count


def side_by_side(fit: Fit, pairs: Links, columns: ExtraColumns) -> pd.DataFrame:
    """Return pairs in the form of `match`, followed by other columns from whichever tables have them."""
    shown, tables = pairs_frame(fit, pairs), (fit.left, fit.reference)
    for name in [] if columns is None else column_names("columns", columns):
        holders = [side for side, table in enumerate(tables) if name in table.columns or name in table.index.names]
        for side in holders or [0]:  # If neither has it, `pick` says so.
            if not any(name in field.columns for field in fit.spec.fields[side]):
                values = pick(tables[side], name, "columns", SIDES[side]).take(pairs[side])
                shown[unused(f"{name}_{SIDES[side]}", shown.columns)] = values.set_axis(shown.index)
    return shown


def with_questions(fit: Fit, table: pd.DataFrame, rows: Pairs, origin: str) -> pd.DataFrame:
    """Add each pair's key, and an empty column for the answers."""
    keys = write_keys([origin] * len(table), rows, fit.sides())
    return table.assign(**{KEY: keys, ANSWER: pd.array([None] * len(table), "boolean")})


def _joined(fit: Fit, pairs: Links) -> Array:
    linkage = fit.linkage
    if linkage.scored.gives_clusters:
        return np.asarray(linkage.clusters()[pairs.i] == linkage.clusters()[pairs.j])
    return np.isin(pair_keys(pairs.i, pairs.j), pair_keys(linkage.links().i, linkage.links().j))


def _rivals(fit: Fit, at: Array) -> dict[str, Array]:
    """Describe the row that competes best with one of each pair's two, and give its probability."""
    scored = fit.scored
    best, side = best_rivals(scored, at)
    contested = np.flatnonzero(best >= 0)
    rivals = example_rows(scored, best[contested])
    texts, probability = np.full(len(at), None, object), np.full(len(at), np.nan)
    for place, end, *rows in zip(contested, side[contested], rivals.i, rivals.j, strict=True):
        texts[place] = row_described(fit, end, rows[end])
    probability[contested] = rivals.probability
    return {"rival": texts, "rival_probability": probability}


# Put questions to a judge, one after the other, and list all the answers so far.

Judge: TypeAlias = Callable[[pd.Series, pd.Series], bool | None]
Pair: TypeAlias = tuple[int, int]


class Lesson:
    """The labels as they stand since a fit. An answer to a question is learned from at once, without a new fit."""

    def __init__(self, fit: Fit, skipped: list[Pair]) -> None:
        """Start from a fit. `skipped` holds the pairs of rows that a judge could not tell, and is added to."""
        self.fit, self.skipped = fit, skipped
        self.labelled = fit.said
        self.is_asking = False  # A judge may itself consult the Linker, which must not end the lesson.
        self.needs_fit = False  # Whether the labels have changed in a way that the learner has not followed.
        self._learner: Learner | None = None
        self._answers: list[tuple[Pair, Learner]] = []  # Each with the learner before it.

    @property
    def has_news(self) -> bool:
        """Whether the labels differ from those of the fit."""
        return self.needs_fit or len(self.labelled.match) > len(self.fit.said.match)

    def learner(self) -> Learner:
        """Return what chooses the questions."""
        if self._learner is None:
            learner = self.fit.learner()
            for at in self._candidates(self.skipped):
                learner = learner.answered(at, None)
            self._learner = learner
        return self._learner

    def _candidates(self, pairs: list[Pair]) -> list[int]:
        scored, (left, right) = self.fit.scored, np.array(pairs, np.int32).reshape(-1, 2).T
        wanted = pair_keys(*scored.tables.record_pairs((left, right)))
        return list(np.flatnonzero(np.isin(pair_keys(*scored.pairs[:2]), wanted)).tolist())

    def question(self) -> Pair | None:
        """Return the two rows to ask about next, if any pair is open."""
        i, j, *_ = example_rows(self.fit.scored, self.learner().best(1))
        return (int(i[0]), int(j[0])) if len(i) else None

    def answer(self, pair: Pair, match: bool | None) -> None:
        """Take the answer to a question."""
        self._answers.append((pair, self.learner()))
        if match is None:
            self.skipped.append(pair)
        else:
            self.labelled = self.labelled.followed_by(labels_of([pair], match, ASKED))
        for at in self._candidates([pair]):
            self._learner = self.learner().answered(at, match)

    def take_back(self, pair: Pair) -> None:
        """Forget the answer to a question."""
        i, j = self.labelled.rows
        self.labelled = self.labelled.take(~(self.labelled.asked & (i == pair[0]) & (j == pair[1])))
        self.skipped[:] = [one for one in self.skipped if one != pair]
        if self._answers and self._answers[-1][0] == pair:
            self._learner = self._answers.pop()[1]
        else:
            self.needs_fit = True

    def relabel(self, labelled: LabelledPairs) -> None:
        """Replace the labels."""
        self.labelled, self.needs_fit = labelled, True

    def skip(self, pairs: list[Pair]) -> None:
        """Replace the pairs that are not to be asked about."""
        self.needs_fit |= set(pairs) != set(self.skipped)
        self.skipped[:] = pairs

    def forget_absent(self, tags: set[tuple[int, int]]) -> None:
        """Drop the labels that have these tags, and whose rows are not in the tables."""
        dropped = {label for label in self.fit.absent_labels() if label.key.tags in tags}
        if dropped:
            kept = [label for label in self.fit.labels.labels if label not in dropped]
            self.fit, self.needs_fit = replace(self.fit, labels=replace(self.fit.labels, labels=kept)), True

    def ask(self, judge: Judge, n: int) -> None:
        """Ask up to `n` questions."""
        check_type("judge", judge, Callable, "a function of two rows that returns True, False or None")
        count = min(check_integer("n", n), self.fit.scored.size)
        self.is_asking = True
        try:
            for _ in self.fit.options.work().watched(iter(range(count)), count, "teaching", "answer"):
                if (pair := self.question()) is None:
                    break
                rows = _whole_row(self.fit.left, pair[0]), _whole_row(self.fit.reference, pair[1])
                self.answer(pair, read_verdict(judge(*rows)))
        finally:
            self.is_asking = False


def labels_of(pairs: list[Pair], match: bool, origin: str) -> LabelledPairs:
    """Give some pairs of rows one answer."""
    return LabelledPairs.of([(*pair, match, origin) for pair in pairs])


def listed_pairs(labelled: LabelledPairs) -> list[Pair]:
    """Return the pair of rows of each label."""
    return list(zip(labelled.rows[0].tolist(), labelled.rows[1].tolist(), strict=True))


def _whole_row(table: pd.DataFrame, at: int) -> pd.Series:
    """Return a copy of a row, in which a whole number does not become a float because another cell is one."""
    return table.take([at]).astype(object).iloc[0]


def labels_frame(fit: Fit, labelled: LabelledPairs) -> pd.DataFrame:
    """Return the labels as an answered sheet. Those whose rows are not in the tables come last, with no values."""
    labelled = distinct_labels("labels", labelled, fit.sides())
    unscored = np.zeros(len(labelled.match))
    table = side_by_side(fit, Links(*labelled.rows, unscored, unscored), None).drop(columns=["score", "probability"])
    keys = write_keys(labelled.origin.tolist(), labelled.rows, fit.sides())
    table = table.assign(**{KEY: keys, ANSWER: labelled.match})
    if not (absent := fit.absent_labels()):
        return table
    pairs = ([row.label for row in rows] for rows in zip(*(label[:2] for label in absent), strict=True))
    index = pd.MultiIndex.from_arrays(list(pairs), names=table.index.names)
    others = pd.DataFrame([(str(label.key), label.match) for label in absent], index, [KEY, ANSWER])
    return pd.concat([table, others]) if len(table) else others.reindex(columns=table.columns)
