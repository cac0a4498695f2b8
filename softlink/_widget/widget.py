"""The notebook widget of `Linker.label`. The browser shows its `state`, and sends it the user's actions."""

from pathlib import Path

try:
    import anywidget
    import traitlets
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'Linker.label needs the widget extra. Run pip install anywidget, or pip install ".[widget]" in a clone of '
        "softlink, and restart Jupyter. Without a notebook, use Linker.teach.",
        name=error.name,
    ) from error

from .._driver.advice import Variable
from .._model import Json
from .answers_file import AnswerFile
from .editor import OpenLesson
from .labeller import Labeller


class LabelWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """Questions, clusters and links, to be answered and corrected."""

    _esm = Path(__file__).with_name("widget.js").read_text("utf-8")
    _css = Path(__file__).with_name("widget.css").read_text("utf-8")
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, open_lesson: OpenLesson, file: AnswerFile | None, variable: Variable) -> None:
        self._labeller = Labeller(open_lesson, file, variable)
        super().__init__(state=self._labeller.state())
        self.on_msg(self._receive)

    def _receive(self, _: object, message: Json, buffers: object) -> None:
        self.send("received")
        self.state = self._labeller.respond(message)

    def __repr__(self) -> str:
        return "<softlink's widget needs a notebook. Elsewhere, answer with linker.teach(judge).>"
