"""Change what the user has said, one whole action at a time, with Undo. The labels themselves stay with the Linker."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.arrays import Array
from .._core.pairs import ACCEPT, EXAMPLE, GIVEN, NO_LABELS, REJECT, LabelledPairs, is_answer, pair_keys
from .._driver.fit import Fit
from .._explain.wording import row_name
from .._labels.answers import contradicting, distinct_labels
from .._labels.sheets import UNSURE
from .._results.questions import Lesson, Pair, labels_of
from . import corrections
from .answers_file import AnswerFile, answers_of

# Returns the Linker's labels as they stand. Given True, it first fits again if they have changed.
OpenLesson: TypeAlias = Callable[[bool], Lesson]


class Proposal(NamedTuple):
    """Labels that may contradict each other, and which of them are new."""

    labelled: LabelledPairs
    is_new: Array
    is_from_file: bool = False
    unsplit: tuple[list[int], ...] = ()  # Sets of rows that are one entity now, and that the action is not to part.

    def without(self, at: Array) -> "Proposal":
        """Drop some labels."""
        kept = ~np.isin(np.arange(len(self.is_new)), at)
        return self._replace(labelled=self.labelled.take(kept), is_new=self.is_new[kept])


class Preview(NamedTuple):
    """The labels with which the corrections would teach, and how many entities or links that would change."""

    labelled: LabelledPairs
    changed: int
    total: int


class _Change(NamedTuple):
    """What an action did, so that it can be undone: it answered a question, or replaced what was said before."""

    question: Pair | None
    before: LabelledPairs
    unsure: list[Pair] | None = None


class Editor:
    """One widget's hold on what the user has said to a Linker."""

    def __init__(self, open_lesson: OpenLesson) -> None:
        self._open_lesson = open_lesson
        self.question: Pair | None = None
        self.proposal: Proposal | None = None  # It waits until the user has settled its contradictions.
        self.preview: Preview | None = None
        self.history: list[_Change] = []
        self.notes: list[str] = []  # To be shown once.
        self.has_the_file = False  # Until the Linker has taken in a file's answers, the file is their only copy.

    @property
    def lesson(self) -> Lesson:
        """The labels as they stand."""
        return self._open_lesson(False)

    @property
    def fit(self) -> Fit:
        """The result under those labels."""
        return self._open_lesson(True).fit

    def take_in(self, file: AnswerFile) -> None:
        """Drop the answers that the user has deleted from the file, and propose those that it holds."""
        lesson = self.lesson
        news, before = file.read(lesson), lesson.labelled
        lesson.forget_absent(news.deleted_keys)
        still_unsure = [pair for pair in lesson.skipped if (pair, UNSURE, "") not in news.deleted]
        lesson.skip(list(dict.fromkeys([*still_unsure, *news.unsure])))
        is_deleted = np.array([answer in news.deleted for answer in answers_of(before)], bool)
        if is_deleted.any():
            lesson.relabel(before.take(~is_deleted))

        held = set(answers_of(lesson.labelled))
        is_new = np.array([answer not in held for answer in answers_of(news.labelled)], bool)
        if is_new.any():
            self._propose(lesson.labelled, news.labelled.take(is_new), is_from_file=True)
        else:
            self.has_the_file = True
        if is_deleted.any():
            self._offer_back(before.take(is_deleted))

    def _offer_back(self, deleted: LabelledPairs) -> None:
        """Let Undo restore deleted answers, since a spreadsheet that saves an old copy deletes them unasked."""
        note = f"The file no longer holds {len(deleted.match):,} of the earlier answers, so the Linker has let them go."
        labelled = self.lesson.labelled
        is_changed = np.isin(pair_keys(*deleted.rows), pair_keys(*labelled.rows))
        restored = labelled.followed_by(deleted.take(~is_changed))
        if self.proposal is None and not is_changed.all() and not self._contradicting(restored):
            self.history.append(_Change(None, restored))
            note += " Undo brings back those that were deleted."
        self.notes.append(note)

    def answer(self, match: bool | None) -> None:
        """Answer the question in view."""
        if (pair := self.question) is None:
            return
        lesson, self.question = self.lesson, None
        new = NO_LABELS if match is None else labels_of([pair], match, GIVEN)
        if self._contradicting(lesson.labelled.followed_by(new)):
            self._propose(lesson.labelled, new)
        else:
            self.history.append(_Change(pair, lesson.labelled))
            lesson.answer(pair, match)

    def undo(self) -> None:
        """Take back the last action."""
        if not self.history:
            raise ValueError("There is nothing to undo.")
        self.question, before, unsure = self.history.pop()
        if self.question is not None:
            self.lesson.take_back(self.question)
            return
        self.lesson.relabel(before)
        if unsure is not None:
            self.lesson.skip(unsure)

    def correct(self, new: LabelledPairs) -> None:
        """Add a correction, unless it is about a link and says nothing new."""
        labelled = self.lesson.labelled
        said = {line[:3] for line in labelled.take(~labelled.are_of(EXAMPLE)).lines()}
        is_repeated = new.are_of(ACCEPT + REJECT).all() and said.issuperset(line[:3] for line in new.lines())
        self._propose(labelled, NO_LABELS if is_repeated else new)

    def take_out(self, rows: list[int]) -> None:
        """Take some rows out of their entity."""
        fit = self.fit
        new, rest = corrections.taken_out(fit, rows), sorted({*corrections.members(fit, rows[0])} - {*rows})
        self._propose(corrections.without_joins_to(fit, self.lesson.labelled, rows), new, unsplit=(rows, rest))

    def remove(self, at: int) -> None:
        """Remove an entry of the list of answers."""
        lesson = self.lesson
        actions, unsure = lesson.labelled.actions(), list(lesson.skipped)
        self.history.append(_Change(None, lesson.labelled, unsure))
        if at < len(actions):
            lesson.relabel(_without(lesson.labelled, actions[at]))
        else:
            lesson.skip([pair for pair in unsure if pair != unsure[at - len(actions)]])
        self.question = None

    def reverse(self, at: int) -> None:
        """Say the opposite of an entry of the list of answers."""
        lines = self.lesson.labelled.actions()[at]
        rest, old = _without(self.lesson.labelled, lines), self.lesson.labelled.take(lines)
        i, j, match, origin = old.lines()[0]
        if is_answer(origin):
            new = old._replace(match=~old.match)
        elif match:
            new = corrections.rejected(self.fit, i, j)
        elif origin[0] == REJECT:
            new = corrections.accepted(self.fit, i, j)
        else:
            new = corrections.together(self.fit, np.unique(old.rows).tolist())
        self._propose(rest, new)

    def preview_teaching(self) -> None:
        """Find out what the model would make of the corrections."""
        fit = self.fit
        if not len((examples := corrections.examples(fit)).match):
            raise ValueError(
                "The corrections are about rows that the model has not compared, so it cannot learn from them."
            )
        labelled = fit.said.take(~fit.said.are_of(EXAMPLE)).followed_by(examples)
        self.preview = Preview(labelled, *_differences(fit, fit.with_labels(labelled)))

    def teach(self, is_wanted: bool) -> None:
        """Adopt the preview, or drop it."""
        if is_wanted and self.preview is not None:
            self.history.append(_Change(None, self.lesson.labelled))
            self.lesson.relabel(self.preview.labelled)
            self.question = None
        self.preview = None

    def _propose(
        self, kept: LabelledPairs, new: LabelledPairs, is_from_file: bool = False, unsplit: tuple[list[int], ...] = ()
    ) -> None:
        labelled = kept.followed_by(new)
        self.proposal = Proposal(labelled, np.arange(len(labelled.match)) >= len(kept.match), is_from_file, unsplit)
        self._adopt_if_sound()

    def contradiction(self) -> list[Array]:
        """Return the labels of each of a few actions of the proposal that cannot all be right."""
        return [] if self.proposal is None else self._contradicting(self.proposal.labelled)

    def _contradicting(self, labelled: LabelledPairs) -> list[Array]:
        fit = self.lesson.fit
        return contradicting(labelled, len(fit.left) if fit.right is None else None, fit.options.limits.exclusive)

    def _adopt_if_sound(self) -> None:
        if (proposal := self.proposal) is None or self.contradiction():
            return
        lesson = self.lesson
        labelled = distinct_labels("path", proposal.labelled, lesson.fit.sides())
        if proposal.is_from_file:  # To undo this would empty the file.
            self.has_the_file = True
        else:
            self.history.append(_Change(None, lesson.labelled))
        lesson.relabel(labelled)
        self.proposal = self.question = None
        for rows in proposal.unsplit:  # The rows that left may be all that held the others together.
            whole = self.lesson.labelled.followed_by(corrections.together(self.fit, rows))
            if len(set(self.fit.linkage.clusters()[rows])) > 1 and not self._contradicting(whole):
                self.lesson.relabel(whole)

    def settle(self, choice: str | int) -> None:
        """Keep the "new" actions or the "earlier" ones, or drop the one at some place. An action goes whole."""
        if self.proposal is not None and isinstance(choice, int):
            self.proposal = self.proposal.without(self.contradiction()[choice])
        while self.proposal is not None and isinstance(choice, str) and (clash := self.contradiction()):
            losers = [lines for lines in clash if self.proposal.is_new[lines].any() == (choice == "earlier")]
            if not losers:  # They are all on the winning side, so the user picks one.
                break
            self.proposal = self.proposal.without(losers[0])
        if self.proposal is not None and not (self.proposal.is_new.any() or self.proposal.is_from_file):
            self.proposal = None
        self._adopt_if_sound()

    def whereabouts(self, rows: list[int]) -> str:
        """Say in which entity some rows are now."""
        ids = self.fit.linkage.ids()
        who = row_name(self.fit, 0, rows[0]) if len(rows) == 1 else f"{len(rows):,} rows"
        others = int(np.sum(ids == ids[rows[0]])) - len(rows)
        [entity] = self.fit.linkage.written(ids[rows[:1]])
        return f"{who} went to entity {entity}, " + (f"with {others:,} more" if others > 0 else "which is new")


def _without(labelled: LabelledPairs, lines: Array) -> LabelledPairs:
    return labelled.take(np.setdiff1d(np.arange(len(labelled.match)), lines))


def _differences(before: Fit, after: Fit) -> tuple[int, int]:
    """Count the unconfirmed entities, or the links, that are not as they were, and all that there were."""
    old, new = before.linkage, after.linkage
    if not old.scored.gives_clusters:
        return len(np.setxor1d(pair_keys(*old.links()[:2]), pair_keys(*new.links()[:2]))), len(old.links().i)
    _, part, sizes = np.unique(pair_keys(old.clusters(), new.clusters()), return_inverse=True, return_counts=True)
    is_same = np.all([sizes[part] == np.bincount(one.clusters())[one.clusters()] for one in (old, new)], axis=0)
    confirmed = old.clusters()[corrections.confirmed_rows(before)]
    return len(np.setdiff1d(old.clusters()[~is_same], confirmed)), len(np.setdiff1d(old.clusters(), confirmed))
