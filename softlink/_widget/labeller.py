"""Carry out the messages from the browser, and say what it is to show."""

from collections.abc import Callable

import numpy as np

from .._core.checks import collected_warnings
from .._core.pairs import LabelledPairs, pair_keys
from .._driver.advice import Variable
from .._explain.account import account_of_rows
from .._explain.explanation import as_html
from .._explain.wording import plain
from .._model import LITTLE_GAIN, Json
from .._results.questions import Lesson, Pair
from . import corrections
from .answers_file import AnswerFile
from .editor import Editor, OpenLesson
from .pages import Lasting, Pages, Query, shown_pair

_CORRECTIONS: dict[str, Callable[..., LabelledPairs]] = {
    "confirm": corrections.confirmed,
    "join": corrections.joined,
    "keep apart": corrections.kept_apart,
    "accept": corrections.accepted,
    "reject": corrections.rejected,
}
_ANSWERS = {True: "Same", False: "Different", None: "Unsure"}
_INTERRUPTED = "The kernel was interrupted. The list of answers shows whether your last action was recorded."


class Labeller:
    """One widget's view of a Linker."""

    def __init__(self, open_lesson: OpenLesson, file: AnswerFile | None, variable: Variable) -> None:
        self._open_lesson, self._file, self._variable = open_lesson, file, variable
        fit = open_lesson(False).fit
        self._pages = Pages(fit, Lasting(fit))
        self._view, self._query, self._turn = "questions", Query(), 0
        self._shown: Json = None
        self._unsaved = ""
        self._seen: object = None  # The stamp of what the widget last showed.
        self._written: object = None  # The stamp of what the file holds.
        self._start()
        if self._file is not None and self._editor.has_the_file:
            self._file.write(self._editor.lesson)  # A bad path is refused at once.
            self._written = self._seen

    def _start(self) -> None:
        """Begin with the Linker as it stands, and the file's answers. No action from before can be undone."""
        self._editor = Editor(self._open_lesson)
        self._why: Pair | None = None
        self._last: tuple[str, int] | None = None  # The last action, and the links or entities before it.
        self._moved: list[int] = []  # The rows that it took out.
        self._written = None
        if self._file is not None:
            self._editor.take_in(self._file)
        self._seen = self._stamp()

    def _stamp(self) -> tuple[int, bytes, frozenset[str], frozenset[Pair]]:
        """Tell whether other cells have changed the tables or the answers. A fit to the same ones changes nothing."""
        lesson = self._editor.lesson
        labels = np.sort(2 * pair_keys(*lesson.labelled.rows) + lesson.labelled.match)
        return id(lesson.fit.left), labels.tobytes(), frozenset(lesson.labelled.origin), frozenset(lesson.skipped)

    def respond(self, message: Json) -> Json:
        """Carry out an action from the browser, and return what it is to show next."""
        is_current, notes, self._turn = message.get("turn", self._turn) == self._turn, [], self._turn + 1
        with collected_warnings() as cautions:
            try:
                try:
                    if is_current:  # Otherwise the user has not seen what it would act on.
                        self._act(message["action"], message.get("with", []))
                except (ValueError, TypeError, OSError) as error:  # A file that cannot be read raises any of these.
                    notes.append(str(error))
                finally:
                    self._save()
                state = self.state()
            except (Exception, KeyboardInterrupt) as error:  # Nothing else would show it, and the browser waits.
                notes.append(
                    _INTERRUPTED if isinstance(error, KeyboardInterrupt) else f"{type(error).__name__}: {error}"
                )
                state = self._shown | {"isStale": True}
        doubt = self._editor.lesson.fit.linkage.doubt
        notes = [*state["notes"], *notes, *(text for text, _ in cautions if text != doubt)]
        return state | {"turn": self._turn, "notes": notes}

    def _act(self, action: str, arguments: list[Json]) -> None:
        if self._variable.is_replaced:
            name = self._variable.name
            raise ValueError(f"{name} is now another Linker, so that action was not taken. Run {name}.label() again.")
        if self._stamp() != self._seen:
            self._start()
            if action != "show":
                raise ValueError("The Linker was changed elsewhere, so that action was not taken. This view is new.")
        editor = self._editor
        if action == "show":
            self._view, self._query, self._why, editor.preview = arguments[0], Query(**arguments[1]), None, None
        elif action == "why":
            self._why = None if self._why == tuple(arguments) else (arguments[0], arguments[1])
        elif action == "settle":
            done = len(editor.history)
            editor.settle(*arguments)
            if editor.proposal is None and len(editor.history) == done:
                self._last, self._moved = None, []
        elif action == "preview" and editor.proposal is None:
            editor.preview_teaching()
        elif action != "save" and editor.proposal is None:
            before, self._why, self._last, self._moved = self._total(), None, None, []
            self._last = self._change(action, arguments), before

    def _change(self, action: str, arguments: list[Json]) -> str:
        """Change the labels, and return the action's name."""
        editor = self._editor
        if action != "teach":
            editor.preview = None
        if action in _CORRECTIONS:
            editor.correct(_CORRECTIONS[action](editor.fit, *arguments))
        else:
            others: dict[str, Callable[..., None]] = {
                "answer": editor.answer, "undo": editor.undo, "take out": editor.take_out, "remove": editor.remove,
                "change": editor.reverse, "teach": editor.teach,
            }  # fmt: skip
            others[action](*arguments)
        if action in ("join", "accept"):
            self._query = self._query.settled()
        self._moved = arguments[0] if action == "take out" else []
        return _ANSWERS[arguments[0]] if action == "answer" else action.capitalize()

    def _save(self) -> None:
        if self._file is not None and not self._editor.has_the_file:
            return
        self._seen = self._stamp()
        if self._file is None or self._seen == self._written:
            return
        try:
            self._file.write(self._editor.lesson)
            self._written, self._unsaved = self._seen, ""
        except OSError as error:
            self._unsaved = f"Your answers are in the Linker, but not in the file. {error.strerror or error}"

    def _total(self) -> int:
        """Return the entities or links now. Since the last fit, that is an estimate."""
        lesson = self._open_lesson(self._editor.lesson.needs_fit)
        linkage = lesson.fit.linkage
        gained = round(lesson.learner().accepted() - lesson.fit.learner().accepted()) if lesson.has_news else 0
        if linkage.scored.gives_clusters:
            return max(int(linkage.clusters().max(initial=-1)) + 1 - gained, int(len(linkage.clusters()) > 0))
        return max(linkage.estimates().links + gained, 0)

    def state(self) -> Json:
        """Return all that is in view."""
        editor = self._editor
        lesson = self._open_lesson(editor.lesson.needs_fit or self._view != "questions" or self._why is not None)
        fit, lasting = lesson.fit, self._pages.lasting
        if fit is not self._pages.fit:
            self._pages = Pages(fit, lasting if lasting.serves(fit) else Lasting(fit))
        gives_clusters = fit.scored.gives_clusters
        of_one_table = ["entities"] if gives_clusters else ["links", "unlinked left"]
        lists = of_one_table if fit.right is None else ["doubtful", "links", "unlinked left", "unlinked right"]
        views = ["questions", *lists, "answers"]
        self._view = self._view if self._view in views else "questions"
        self._shown = {
            "turn": self._turn,
            "views": views,
            "view": self._view,
            "query": vars(self._query),
            "page": self._page(lesson),
            "why": self._why and self._explained(self._why),
            "contradiction": self._contradiction(),
            "preview": editor.preview and {"changed": editor.preview.changed, "total": editor.preview.total},
            "progress": self._progress(lesson, "entities" if gives_clusters else "links"),
            "moved": editor.whereabouts(self._moved) if self._moved and editor.proposal is None else None,
            "importance": None if fit.importance is None else plain(fit.spec.importance),
            "canUndo": bool(editor.history),
            "file": self._file and self._file.path.name,
            "result": f"{self._variable.name}.{'dedupe' if gives_clusters else 'match'}()",
            "unsaved": self._unsaved,
            "isStale": False,
            "notes": [],
        }
        notes, editor.notes = editor.notes, []
        return self._shown | {"notes": notes}

    def _page(self, lesson: Lesson) -> Json:
        if self._view == "questions":
            self._editor.question = self._editor.question or lesson.question()
            return self._editor.question and shown_pair(lesson.fit, self._editor.question)
        if self._view == "answers":
            return self._pages.answers(lesson.labelled, lesson.skipped, self._query)
        if self._view == "entities":
            return self._pages.entities(self._query)
        if self._view == "doubtful":
            return self._pages.doubtful(self._query)
        if self._view == "links":
            return self._pages.links(self._query)
        return self._pages.unlinked(int(self._view == "unlinked right"), self._query)

    def _explained(self, pair: Pair) -> Json:
        """Return the explanation of a pair, in which all text is escaped."""
        fit = self._pages.fit
        return {"pair": list(pair), "html": as_html(account_of_rows(fit, *pair, fit.options.work()))}

    def _contradiction(self) -> Json:
        if (proposal := self._editor.proposal) is None:
            return None
        answers = [
            self._pages.described(proposal.labelled.take(lines)) | {"at": at, "new": bool(proposal.is_new[lines].any())}
            for at, lines in enumerate(self._editor.contradiction())
        ]
        return {"answers": answers, "fromFile": proposal.is_from_file}

    def _progress(self, lesson: Lesson, unit: str) -> Json:
        gain = lesson.fit.model.gain
        if lesson.has_news:
            gain = lesson.learner().most_gain() if lesson.learner().labels.can_teach else None
        total, is_done = self._total(), self._editor.proposal is None
        return {
            "answers": len(lesson.labelled.answers.match),
            "corrections": len(set(lesson.labelled.corrections.origin)),
            "unit": unit,
            "total": total,
            "isEstimate": lesson.has_news,
            "last": self._last and is_done and {"action": self._last[0], "change": total - self._last[1]},
            "isEnough": gain is not None and gain < LITTLE_GAIN,
        }
