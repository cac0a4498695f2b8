"""Carry out the widget's actions, and say what it is to show. The labels themselves stay with the Linker."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.arrays import Array
from .._core.pairs import LabelledPairs, pair_keys
from .._core.warn import collected_warnings
from .._model import LITTLE_GAIN, Json
from .._review.answers import distinct_labels
from .._review.contradictions import contradiction
from .._review.sheets import UNSURE
from . import widget_corrections as corrections
from .teach import Lesson, Pair, labels_of
from .widget_file import AnswerFile, answers_of
from .widget_pages import Pages, Query

# Returns the Linker's labels as they stand. Given True, it first fits again if they have changed.
OpenLesson: TypeAlias = Callable[[bool], Lesson]

_CORRECTIONS: dict[str, Callable[..., LabelledPairs]] = {
    "confirm": corrections.confirmed,
    "take out": corrections.taken_out,
    "join": corrections.joined,
    "keep apart": corrections.kept_apart,
}
_ANSWERS = {True: "Same", False: "Different", None: "Unsure"}


class _Proposal(NamedTuple):
    """Labels that may contradict each other, and which of them are new."""

    labelled: LabelledPairs
    is_new: Array
    is_from_file: bool

    def without(self, at: Array) -> "_Proposal":
        kept = ~np.isin(np.arange(len(self.is_new)), at)
        return self._replace(labelled=self.labelled.take(kept), is_new=self.is_new[kept])


class _Change(NamedTuple):
    """What an action did, so that it can be undone: it answered a question, or replaced the labels from `before`."""

    question: Pair | None
    before: LabelledPairs


class Labeller:
    """One widget's view of a Linker."""

    def __init__(self, open_lesson: OpenLesson, file: AnswerFile | None) -> None:
        self._open_lesson, self._pages = open_lesson, Pages(open_lesson(False).fit)
        self._view, self._query, self._turn = "questions", Query(), 0
        self._question: Pair | None = None
        self._why: Pair | None = None
        self._proposal: _Proposal | None = None
        self._history: list[_Change] = []
        self._last: tuple[str, int] | None = None  # The last action, and the links or entities before it.
        self._shown: Json = None
        self._unsaved = ""
        self._notes: list[str] = []  # To be shown once.
        self._file = file
        self._may_write = False  # Until the Linker has taken in the file's answers, the file is their only copy.
        self._written: object = None  # The stamp of what the file holds.
        self._start()
        if self._file is not None and self._may_write:
            self._file.write(self._lesson)  # A bad path is refused at once.
            self._written = self._seen

    def _start(self) -> None:
        """Begin with the Linker as it stands, and the file's answers. No action from before can be undone."""
        self._question = self._why = self._proposal = self._last = self._written = None
        self._history.clear()
        if self._file is not None:
            self._take_in(self._file)
        self._seen = self._stamp()

    def _take_in(self, file: AnswerFile) -> None:
        """Drop the answers that the user has deleted from the file, and propose those that it holds."""
        self._may_write = False
        lesson = self._lesson
        news, before = file.read(lesson), lesson.labelled
        lesson.forget_absent(news.deleted_keys)
        still_unsure = [pair for pair in lesson.skipped if (pair, UNSURE) not in news.deleted]
        lesson.skip(list(dict.fromkeys([*still_unsure, *news.unsure])))
        is_deleted = np.array([answer in news.deleted for answer in answers_of(before)], bool)
        if is_deleted.any():
            lesson.relabel(before.take(~is_deleted))

        if set(answers_of(news.labelled)) <= set(answers_of(lesson.labelled)):
            self._may_write = True
        else:
            self._propose(news.labelled, is_from_file=True)
        if is_deleted.any():
            self._offer_back(before.take(is_deleted))

    def _offer_back(self, deleted: LabelledPairs) -> None:
        """Let Undo restore deleted answers, since a spreadsheet that saves an old copy deletes them unasked."""
        note = f"The file no longer holds {len(deleted.match):,} of the earlier answers, so the Linker has let them go."
        labelled = self._lesson.labelled
        is_changed = np.isin(pair_keys(*deleted.rows), pair_keys(*labelled.rows))
        restored = labelled.followed_by(deleted.take(~is_changed))
        if self._proposal is None and not is_changed.all() and not len(self._contradiction_in(restored)):
            self._history.append(_Change(None, restored))
            note += " Undo brings back those that were deleted."
        self._notes.append(note)

    @property
    def _lesson(self) -> Lesson:
        return self._open_lesson(False)

    def _stamp(self) -> tuple[int, bytes, frozenset[Pair]]:
        """Tell whether other cells have changed the tables or the answers. A fit to the same ones changes nothing."""
        lesson = self._lesson
        labels = np.sort(2 * pair_keys(*lesson.labelled.rows) + lesson.labelled.match)
        return id(lesson.fit.left), labels.tobytes(), frozenset(lesson.skipped)

    def respond(self, message: Json) -> Json:
        """Carry out an action from the browser, and return what it is to show next."""
        notes, self._turn = [], self._turn + 1
        with collected_warnings() as cautions:
            try:
                self._act(message["action"], message.get("with", []))
            except (ValueError, TypeError, OSError) as error:  # A file that cannot be read raises any of these.
                notes.append(str(error))
            self._save()
            try:
                state = self.state()
            except Exception as error:  # Nothing else would show it, and the browser waits for a reply.
                state, notes = self._shown, [*notes, f"{type(error).__name__}: {error}"]
        doubt = self._lesson.fit.linkage.doubt
        notes = [*state["notes"], *notes, *(text for text, _ in cautions if text != doubt)]
        return state | {"turn": self._turn, "notes": notes}

    def _act(self, action: str, arguments: list[Json]) -> None:
        if self._stamp() != self._seen:
            self._start()
            if action != "show":
                raise ValueError("The Linker was changed elsewhere, so that action was not taken. This view is new.")
        if action == "show":
            self._view, self._query, self._why = arguments[0], Query(**arguments[1]), None
        elif action == "why":
            self._why = None if self._why == tuple(arguments) else (arguments[0], arguments[1])
        elif action == "settle":
            self._settle(*arguments)
        elif action != "save" and self._proposal is None:
            before, self._why = self._total(), None
            self._last = self._change(action, arguments), before

    def _change(self, action: str, arguments: list[Json]) -> str:
        """Change the labels, and return the action's name."""
        if action == "undo":
            self._undo()
        elif action == "answer":
            return self._answer(*arguments)
        elif action in _CORRECTIONS:
            self._propose(_CORRECTIONS[action](self._open_lesson(True).fit, *arguments))
        else:
            pair = sorted(arguments, reverse=True) if self._lesson.fit.right is None else arguments
            self._propose(labels_of([(pair[0], pair[1])], action == "accept"))
        return action.capitalize()

    def _answer(self, match: bool | None) -> str:
        if (pair := self._question) is not None:
            self._history.append(_Change(pair, self._lesson.labelled))
            self._lesson.answer(pair, match)
        self._question = None
        return _ANSWERS[match]

    def _undo(self) -> None:
        if not self._history:
            raise ValueError("There is nothing to undo.")
        self._question, before = self._history.pop()
        if self._question is None:
            self._lesson.relabel(before)
        else:
            self._lesson.take_back(self._question)

    def _propose(self, new: LabelledPairs, is_from_file: bool = False) -> None:
        labelled = self._lesson.labelled.followed_by(new)
        self._proposal = _Proposal(
            labelled, np.arange(len(labelled.match)) >= len(self._lesson.labelled.match), is_from_file
        )
        self._adopt_if_sound()

    def _contradiction(self) -> Array:
        assert self._proposal is not None
        return self._contradiction_in(self._proposal.labelled)

    def _contradiction_in(self, labelled: LabelledPairs) -> Array:
        fit = self._lesson.fit
        return contradiction(labelled, fit.right is None, fit.options.limits.exclusive)

    def _adopt_if_sound(self) -> None:
        if self._proposal is None or len(self._contradiction()):
            return
        lesson = self._lesson
        labelled = distinct_labels("path", self._proposal.labelled, lesson.fit.sides)
        if self._proposal.is_from_file:  # To undo this would empty the file.
            self._may_write = True
        else:
            self._history.append(_Change(None, lesson.labelled))
        lesson.relabel(labelled)
        self._proposal = self._question = None

    def _settle(self, choice: str | int) -> None:
        """Keep the "new" labels or the "earlier" ones, or drop the one at some place."""
        if self._proposal is None:
            return
        if choice == "earlier" and not self._proposal.is_from_file:
            self._proposal = self._last = None
        elif isinstance(choice, int):
            self._proposal = self._proposal.without(np.array([choice]))
        while self._proposal is not None and isinstance(choice, str) and len(clash := self._contradiction()):
            losers = clash[self._proposal.is_new[clash] == (choice == "earlier")]
            if not len(losers):  # They are all on the winning side, so the user picks one.
                break
            self._proposal = self._proposal.without(losers[:1])
        self._adopt_if_sound()

    def _save(self) -> None:
        if self._file is not None and not self._may_write:
            return
        self._seen = self._stamp()
        if self._file is None or self._seen == self._written:
            return
        try:
            self._file.write(self._lesson)
            self._written, self._unsaved = self._seen, ""
        except OSError as error:
            self._unsaved = f"Your answers are in the Linker, but not in the file. {error.strerror or error}"

    def _total(self) -> int:
        """Return the entities or links now. Since the last fit, that is an estimate."""
        lesson = self._open_lesson(self._lesson.needs_fit)
        linkage = lesson.fit.linkage
        gained = round(lesson.learner.accepted() - lesson.fit.learner.accepted()) if lesson.has_news else 0
        if linkage.scored.gives_clusters:
            return max(int(linkage.clusters.max(initial=-1)) + 1 - gained, int(len(linkage.clusters) > 0))
        return max(linkage.estimates.links + gained, 0)

    def state(self) -> Json:
        """Return all that is in view."""
        lesson = self._open_lesson(self._lesson.needs_fit or self._view != "questions" or self._why is not None)
        if lesson.fit is not self._pages.fit:
            self._pages = Pages(lesson.fit)
        gives_clusters = lesson.fit.linkage.scored.gives_clusters
        lists = ["entities"] if gives_clusters else ["links", "unlinked left", "unlinked right"]
        views = ["questions", *(lists if lesson.fit.right is not None else lists[:2])]
        self._view = self._view if self._view in views else "questions"
        self._shown = {
            "turn": self._turn,
            "views": views,
            "view": self._view,
            "search": self._query.search,
            "page": self._page(lesson),
            "why": self._why and self._pages.why(self._why),
            "contradiction": self._proposal and self._contradicting(self._proposal),
            "progress": self._progress(lesson, "entities" if gives_clusters else "links"),
            "canUndo": bool(self._history),
            "file": self._file and self._file.path.name,
            "unsaved": self._unsaved,
            "notes": [],
        }
        notes, self._notes = self._notes, []
        return self._shown | {"notes": notes}

    def _page(self, lesson: Lesson) -> Json:
        if self._view == "questions":
            self._question = self._question or lesson.question()
            return self._question and self._pages.pair(self._question)
        if self._view == "entities":
            return self._pages.entities(self._query)
        if self._view == "links":
            return self._pages.links(self._query)
        return self._pages.unlinked(int(self._view == "unlinked right"), self._query)

    def _contradicting(self, proposal: _Proposal) -> Json:
        (i, j), match, _ = proposal.labelled
        answers = [
            {
                "at": at,
                "rows": self._pages.brief((i[at], j[at])),
                "same": bool(match[at]),
                "new": bool(proposal.is_new[at]),
            }
            for at in self._contradiction().tolist()
        ]
        return {"answers": answers, "fromFile": proposal.is_from_file}

    def _progress(self, lesson: Lesson, unit: str) -> Json:
        gain = lesson.fit.linkage.model.gain
        if lesson.has_news:
            gain = lesson.learner.most_gain() if lesson.learner.labels.can_teach else None
        total = self._total()
        return {
            "answers": len(lesson.labelled.match),
            "unit": unit,
            "total": total,
            "isEstimate": lesson.has_news,
            "last": self._last and not self._proposal and {"action": self._last[0], "change": total - self._last[1]},
            "isEnough": gain is not None and gain < LITTLE_GAIN,
        }
