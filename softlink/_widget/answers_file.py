"""The CSV file that keeps the widget's answers.

The file is the user's. softlink adds rows and columns to it, and fills or empties the cells of answers. All else stays.
"""

from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from .._core.checks import warn
from .._core.files import FilePath, replacing, resolved
from .._core.pairs import ASKED, LabelledPairs, is_answer
from .._driver.fit import Fit
from .._labels.answers import listed_answers
from .._labels.files import SheetFile, csv_cell, is_workbook, padded, parse_sheet_file
from .._labels.keys import AUDIT, Key
from .._labels.sheets import (
    ANSWER,
    KEY,
    KEY_COLUMNS,
    UNSURE,
    Sides,
    key_columns,
    labelled_columns,
    places_called,
    rows_of_keys,
    texts_called,
    usual_spelling,
)
from .._results.questions import Lesson, Pair, labels_frame, listed_pairs

# Two rows; "True", "False" or `UNSURE`; and the origin of the action that it is a part of, or "".
Answer: TypeAlias = tuple[Pair, str, str]


class Versions(NamedTuple):
    """A file as a Linker last saw it, and as it meant to leave it. They differ after a write that failed."""

    seen: SheetFile
    meant: SheetFile


KnownFiles: TypeAlias = dict[Path, Versions]


class News(NamedTuple):
    """What a file has to tell a Linker."""

    labelled: LabelledPairs
    unsure: list[Pair]
    deleted: set[Answer]  # Since the Linker last saw the file. An answer that was changed is deleted, and given anew.
    deleted_keys: set[tuple[int, int]]  # The same by the tags of their rows, which need not be in the tables.


class _Line(NamedTuple):
    """A row of the file, and what it says."""

    cells: list[str]
    key: Key | None
    pair: Pair | None  # None unless both rows are in the tables.
    said: str  # As in an `Answer`, or empty.
    is_added: bool = False  # Whether this widget added the row, which then holds nothing of the user's.

    @property
    def action(self) -> str:
        return _action(self.key.origin) if self.key else ""

    @property
    def answer(self) -> Answer | None:
        return (self.pair, self.said, self.action) if self.pair and self.said else None


class AnswerFile:
    """One widget's hold on the file."""

    def __init__(self, path: FilePath, known_files: KnownFiles) -> None:
        self.path, self._source, self._known_files = resolved(path), f"path={str(path)!r}", known_files
        self._content, self._sheet = b"", SheetFile([], [], [])
        self._lines: list[_Line] = []

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""

    def read(self, lesson: Lesson) -> News:
        """Read the file afresh, and compare it with what the Linker knew of it."""
        sides, known = lesson.fit.sides(), self._known_files.get(self.path)
        self._content = self._on_disk()
        if is_workbook(self._content) or (not self._content and self.path.suffix.lower() == ".xlsx"):
            raise ValueError(
                f"{self._source} names a workbook, but label writes CSV. Name a .csv file. "
                "To start from a workbook's answers, pass it to fit as labels=."
            )
        if self._content:
            self._sheet = parse_sheet_file(self._source, self._content)
        elif known:  # A file that is lost takes back no answer.
            self._sheet = known.seen
        if self._sheet.rows:  # Refuse spoiled answers, and warn of those whose rows are gone, as `labels` does.
            listed_answers("path", self._sheet.table(), sides)
        self._lines = _lines_of(self._sheet, sides)
        if self._content and not known:
            self._warn_of_additions(lesson)

        seen, meant = [_lines_of(version, sides) for version in known] if known else ([], [])
        undone = _answers(seen) - _answers(meant)
        standing = [line for line in self._lines if line.answer not in undone]
        return News(
            _labels(standing),
            [line.pair for line in standing if line.pair and line.said == UNSURE],
            _answers(seen) - _answers(self._lines),
            {tags for tags, *_ in _answers_by_tags(seen) - _answers_by_tags(self._lines)},
        )

    def _warn_of_additions(self, lesson: Lesson) -> None:
        """Speak up where nothing shows whether the file never had some answers, or the user has deleted them."""
        answered = {pair for pair, *_ in _answers(self._lines)}
        if lacking := set(listed_pairs(lesson.labelled)) - answered:
            warn(
                f"{self._source} lacks {len(lacking):,} of the Linker's answers, so they are added to it. "
                "If you had deleted them on purpose, delete them again and call label again."
            )

    def write(self, lesson: Lesson) -> None:
        """Make the file's answers those of the lesson, unless that would lose what somebody else has written to it."""
        sheet, lines = self._revised(lesson)
        self._known_files[self.path] = Versions(self._sheet, sheet)
        on_disk = self._on_disk()
        if on_disk not in (self._content, b""):
            raise OSError(
                f"{self.path} was changed by something else. Call label with this path again, to take in both sets "
                "of answers."
            )
        content = on_disk if on_disk and sheet == self._sheet else sheet.as_csv()
        with replacing(self.path) as file:
            file.write(content)
        if not on_disk and _answers(self._lines):
            warn(f"{self._source} was gone or empty, so it is written again. To start afresh, make a new Linker.")
        self._content, self._sheet, self._lines = content, sheet, lines
        self._known_files[self.path] = Versions(sheet, sheet)

    def _revised(self, lesson: Lesson) -> tuple[SheetFile, list[_Line]]:
        """Return the file with its answers brought up to date."""
        labelled = set(listed_pairs(lesson.labelled))
        wanted = {(pair, UNSURE, ""): ASKED for pair in lesson.skipped if pair not in labelled}
        wanted |= dict(zip(answers_of(lesson.labelled), lesson.labelled.origin.tolist(), strict=True))
        lines = []
        for line in self._lines:
            if line.answer is None or line.answer in wanted:
                lines.append(line)
            elif not line.is_added:
                lines.append(_answered(line, "", self._sheet.headings))

        in_file = _answers(lines)
        missing = {(one[0], one[2]): (one[1], origin) for one, origin in wanted.items() if one not in in_file}
        for at, line in enumerate(lines):
            # A row of an audit stays open, since a pair that was picked for an answer is no random sample.
            if line.pair and (line.pair, line.action) in missing and line.key and not line.key.origin.startswith(AUDIT):
                lines[at] = _answered(line, missing.pop((line.pair, line.action))[0], self._sheet.headings)

        # As `labels_frame` orders them: the answers, sorted, and then the actions.
        in_order = sorted(missing, key=lambda one: (1, (0, 0)) if one[1] else (0, one[0]))
        headings, added = self._new_lines(lesson.fit, [(one[0], *missing[one]) for one in in_order])
        lines += added
        return self._sheet._replace(headings=headings, rows=[line.cells for line in lines]), lines

    def _new_lines(self, fit: Fit, answers: list[tuple[Pair, str, str]]) -> tuple[list[str], list[_Line]]:
        """Return the file's headings with any that it lacks, and a row for each of some answers and their origins.

        The Linker's labels on rows that are not in the tables get a row too, if they have none.
        """
        pairs = [pair for pair, *_ in answers]
        table = labels_frame(fit, LabelledPairs.of([(*pair, False, origin) for pair, _, origin in answers]))
        keys = [Key.parse(text) for text in table[KEY]]
        said = [*(said for _, said, _ in answers), *map(str, table[ANSWER].iloc[len(pairs) :])]
        listed = {(line.key.tags, line.action) for line in self._lines if line.key and line.said}
        is_unlisted = [key is not None and (key.tags, _action(key.origin)) not in listed for key in keys]
        wanted = [row for row in range(len(keys)) if row < len(pairs) or is_unlisted[row]]
        if self._sheet.headings and not wanted:
            return self._sheet.headings, []

        headings, rows = _laid_out(table.assign(**{ANSWER: said}), self._sheet, fit.sides())
        places: list[Pair | None] = [*pairs, *[None] * (len(table) - len(pairs))]
        return headings, [_Line(rows[row], keys[row], places[row], said[row], is_added=True) for row in wanted]


def answers_of(labelled: LabelledPairs) -> list[Answer]:
    """Return labels as the file spells them."""
    return [((i, j), str(match), _action(origin)) for i, j, match, origin in labelled.lines()]


def _action(origin: str) -> str:
    return "" if is_answer(origin) else origin


def _answers(lines: list[_Line]) -> set[Answer]:
    return {line.answer for line in lines if line.answer}


def _labels(lines: list[_Line]) -> LabelledPairs:
    found = [
        (*line.pair, line.said == str(True), line.key.label_origin)
        for line in lines
        if line.pair and line.key and line.said not in ("", UNSURE)
    ]
    return LabelledPairs.of(found)


def _answers_by_tags(lines: list[_Line]) -> set[tuple[tuple[int, int], str, str]]:
    return {(line.key.tags, line.said, line.action) for line in lines if line.key and line.said}


def _lines_of(sheet: SheetFile, sides: Sides) -> list[_Line]:
    """Find out what each row of a file says, and about which two rows of the tables."""
    table = sheet.table()
    keys = [Key.parse(text) for text in texts_called(KEY, table)]
    distinct = list({key for key in keys if key})
    left, right = rows_of_keys(distinct, table, sides)
    pairs: dict[Key | None, Pair] = {}
    for key, i, j in zip(distinct, left.tolist(), right.tolist(), strict=True):
        has_no_order = sides.one_table and is_answer(key.origin)
        if min(i, j) >= 0 and not (has_no_order and i == j):
            pairs[key] = (max(i, j), min(i, j)) if has_no_order else (i, j)
    said = map(usual_spelling, texts_called(ANSWER, table))
    return list(map(_Line, sheet.rows, keys, map(pairs.get, keys), said))


def _answered(line: _Line, said: str, headings: list[str]) -> _Line:
    """Return a row with another answer, or with none."""
    places = places_called(ANSWER, headings)
    cells = padded(line.cells, len(headings))
    for place in places:
        cells[place] = said
    return line._replace(cells=cells, said=said)


def _laid_out(table: pd.DataFrame, sheet: SheetFile, sides: Sides) -> tuple[list[str], list[list[str]]]:
    """Return a file's headings, followed by those of a table that it lacks, and the table's rows in that layout."""
    # New columns start beyond every cell, also one that has no heading.
    headings = padded(sheet.headings, max(map(len, sheet.rows), default=0))
    columns: dict[int, list[object]] = {}

    def put(heading: str, values: list[object]) -> None:
        places = [headings.index(heading)] if heading in headings else places_called(heading, sheet.headings)
        if not places or places[0] in columns:
            places = [len(headings)]
            headings.append(heading)
        columns[places[0]] = values

    for heading, values in labelled_columns(table):
        put(csv_cell(heading), values)
    if names := key_columns(headings, sides):
        put(KEY_COLUMNS, [names] * len(table))
    blank = [""] * len(table)
    cells = (map(csv_cell, columns.get(place, blank)) for place in range(len(headings)))
    return headings, list(map(list, zip(*cells, strict=True)))
