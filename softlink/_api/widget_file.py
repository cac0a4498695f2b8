"""The CSV file that keeps the widget's labels."""

import io

import pandas as pd

from .._core.files import FilePath, replacing, resolved
from .._core.pairs import NO_LABELS, LabelledPairs
from .._review.answers import as_sheet, listed_answers
from .._review.sheets import ANSWER, KEY, column_called
from .fit import Fit
from .teach import labels_frame


class AnswerFile:
    """It keeps what it finds and cannot use: answers on rows that are gone, and columns of notes."""

    def __init__(self, path: FilePath) -> None:
        self.path = resolved(path)
        self._content = self._on_disk()
        self._found = as_sheet("path", self.path) if self._content else pd.DataFrame(columns=[KEY, ANSWER])
        self._unused = self._found

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""

    def answers(self, fit: Fit) -> LabelledPairs:
        """Return the answers that the file held at the start."""
        if not len(self._found):
            return NO_LABELS
        answers, places = listed_answers("path", self._found, fit.sides)
        self._unused = self._found.drop(index=places)
        return answers.labelled

    def write(self, fit: Fit, labelled: LabelledPairs) -> None:
        """Replace the file, unless that would lose what somebody else has written to it."""
        if self._on_disk() not in (self._content, b""):
            raise OSError(
                f"{self.path} was changed by something else. Call label with this path again, to take in both sets "
                "of answers."
            )
        table = labels_frame(fit, labelled).reset_index(allow_duplicates=True)
        table = pd.read_csv(io.StringIO(table.to_csv(index=False)), dtype=str, keep_default_na=False)
        if (keys := column_called(KEY, self._found)) is not None:
            notes = self._found.drop(columns=table.columns, errors="ignore").set_axis(keys)
            table = table.join(notes[~notes.index.duplicated()], on=KEY)
            table = pd.concat([table, self._unused[~keys[self._unused.index].isin(table[KEY])]])
        content = table.to_csv(index=False).encode(errors="replace")
        with replacing(self.path) as file:
            file.write(content)
        self._content = content
