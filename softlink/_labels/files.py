"""Files of questions and answers: CSV files and workbooks."""

import csv
import datetime as dt
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from numbers import Real
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.checks import check_type
from .._core.files import FilePath, replacing, resolved
from .keys import Key
from .sheets import ANSWER, KEY, as_questions, escaped, labelled_columns, places_called, printable, read_answers

if TYPE_CHECKING:
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

# Read a file of answers cell for cell, as a spreadsheet saves it, and write one that it opens rightly.

_ENCODING = "utf-8-sig"  # UTF-8 with the mark by which Excel knows it. Reading does not need the mark.
# The separator of a CSV file is the one that stands beside the heading of the answers.
_SEPARATOR = re.compile(rf'([,;\t|])[ "]*{ANSWER}[ "]*(?:\1|\r|$)|(?:^|\r)[ "]*{ANSWER}[ "]*([,;\t|])', re.I | re.M)
_FORMULA = re.compile(r"\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TOP_ROWS = 100  # The headings are among these.
_SHOWN_HEADINGS = 20


class SheetFile(NamedTuple):
    """Every cell of a file, as text. Rows may differ in length."""

    above: list[list[str]]  # Any rows before the headings, such as a title.
    headings: list[str]
    rows: list[list[str]]
    separator: str = ","

    def table(self) -> pd.DataFrame:
        """Return the cells under the headings, with the rows numbered as a spreadsheet shows them."""
        first, width = len(self.above) + 2, len(self.headings)
        rows = [padded(row, width)[:width] for row in self.rows]
        return pd.DataFrame(rows, range(first, first + len(rows)), pd.Index(self.headings, dtype=object), object)

    def as_csv(self) -> bytes:
        """Return the content of a CSV file. Its lines end in CR LF, so a cell that holds either is quoted."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows([*self.above, self.headings, *self.rows])
        return text.getvalue().encode(_ENCODING)


def padded(row: list[str], width: int) -> list[str]:
    """Return a copy of a row with at least so many cells."""
    return row + [""] * (width - len(row))


def csv_cell(value: object) -> str:
    """Return a value as text that no spreadsheet takes for a formula."""
    text = "" if pd.isna(value) is True else printable(str(value))
    if isinstance(value, pd.Timestamp):
        text = text.removesuffix(" 00:00:00")
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def is_workbook(content: bytes) -> bool:
    """Whether a file is an .xlsx workbook, whatever it is called."""
    return content.startswith(b"PK\x03\x04")  # As every ZIP archive does.


def read_sheet_file(argument: str, path: FilePath) -> SheetFile:
    """Read a CSV file or a workbook."""
    source = f"{argument}={str(path)!r}"
    if not resolved(path).is_file():
        raise FileNotFoundError(f"{source} is no file. Pass a CSV file or a workbook of answers, or a table.")
    return parse_sheet_file(source, resolved(path).read_bytes())


def parse_sheet_file(source: str, content: bytes) -> SheetFile:
    """Read the content of a file, which errors call `source`."""
    rows, separator = (_workbook_rows(source, content), ",") if is_workbook(content) else _csv_rows(source, content)
    filled = [row for row in rows if "".join(row).strip()]
    if not filled:
        raise ValueError(f"{source} is empty: it has no headings and no answers. Name another file, or leave it out.")
    start = _heading_row(rows)
    if start is None:
        raise TypeError(
            f"{source} has no column {ANSWER!r}: its first row is {filled[0][:_SHOWN_HEADINGS]}. "
            f"Head the column of answers {ANSWER!r}, or name another file."
        )
    return SheetFile(rows[:start], rows[start], list(_aligned(source, rows, start)), separator)


def _csv_rows(source: str, content: bytes) -> tuple[list[list[str]], str]:
    try:
        text = content.decode(_ENCODING)
    except UnicodeDecodeError:
        raise ValueError(f'{source} is not in UTF-8. In your spreadsheet, save it as "CSV UTF-8".') from None
    found = _SEPARATOR.search(text)
    separator = found[1] or found[2] if found else ","
    # A reader that is not strict lets one stray quote swallow the rows below it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        return list(reader), separator
    except csv.Error as error:
        raise ValueError(
            f"{source} cannot be read as CSV at line {reader.line_num} ({error}). "
            "Look for a stray quotation mark in that line or above it."
        ) from None


def _workbook_rows(source: str, content: bytes) -> list[list[str]]:
    """Return the cells of the one sheet that has answers, or else of the first."""
    try:
        book = pd.read_excel(io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except ImportError as error:
        raise ModuleNotFoundError(f"{source} is a workbook, which needs openpyxl. Run pip install openpyxl.") from error
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"{source} is damaged, or is no .xlsx workbook. Save it again as .xlsx or CSV.") from error
    sheets: dict[str, list[list[str]]] = {name: table.fillna("").to_numpy().tolist() for name, table in book.items()}
    answered = [name for name, rows in sheets.items() if _heading_row(rows) is not None]
    if len(answered) > 1:
        raise ValueError(
            f"{source} has a column {ANSWER!r} in several sheets: {answered}. "
            "Read those that you mean with pd.read_excel(path, sheet_name=...), and pass the table."
        )
    return sheets[(answered or list(sheets))[0]]


def _heading_row(rows: list[list[str]]) -> int | None:
    """Find the headings: the first row that names the answers and the keys, or a top row that names the answers."""
    found = [at for at, row in enumerate(rows[:_TOP_ROWS]) if places_called(ANSWER, row)]
    with_keys = [at for at in found if places_called(KEY, rows[at])]
    if with_keys:
        return with_keys[0]
    return found[0] if found and not any(map(any, rows[: found[0]])) else None


def _aligned(source: str, rows: list[list[str]], start: int) -> Iterator[list[str]]:
    """Yield the rows below the headings, each with its key in the column of keys. Elsewhere it would hide an answer."""
    expected = places_called(KEY, rows[start])
    answer_follows = bool(expected) and places_called(ANSWER, rows[start]) == [expected[0] + 1]
    for number, row in enumerate(rows[start + 1 :], start + 2):
        found = [at for at, cell in enumerate(row) if Key.parse(cell)]
        if not found or set(found) & set(expected):
            yield row
        elif answer_follows and found[0] < expected[0]:  # An unquoted line break has cut off the row's first cells.
            yield padded(row[: found[0]], expected[0]) + row[found[0] :]
        else:
            raise ValueError(
                f"Row {number} of {source} has its key in a column that is not headed {KEY!r}. "
                "Move the row's cells, or mend the heading."
            )


# Write a table of questions as a spreadsheet that is pleasant to answer.

# What a spreadsheet can hold.
_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384  # One more row holds the headings.
_LARGEST_EXACT = 10**15
_FIRST_YEAR = 1901

_SHARES = ("score", "probability", "rival_probability")
_FONT = "Calibri"
_NARROWEST, _WIDEST = 9, 42
_HEADER, _ANSWER, _RIGHT, _FAINT, _RULE = "1F3A5F", "FFF6D6", "EEF3F9", "808080", "D0D7DE"


def to_sheet(pairs: pd.DataFrame, path: FilePath | IO[bytes]) -> None:
    """Write pairs to an .xlsx file, for somebody to answer with yes or no.

    The file works as `labels=`, and what `pandas.read_excel` returns from it also in `Linker.accuracy`. Its rows
    may be sorted, deleted or left unanswered, and columns added, as long as `match` and `pair_key` stay.

    Parameters
    ----------
    pairs : DataFrame
        From `Linker.review` or `Linker.audit`, or some rows from `lookup`.
    path : str, path or binary file
        Where to write. A file that is already there is replaced, but only once the new one is complete.

    Examples
    --------
    >>> import io, softlink
    >>> table, file = pd.DataFrame({"name": ["Oak Mill Bakery", "Oak Hill Bakery"]}), io.BytesIO()
    >>> to_sheet(softlink.Linker(on="name").fit(table).audit(1), file)
    >>> pd.read_excel(file).columns.tolist()
    ['left', 'right', 'match', 'name_left', 'name_right', 'pair_key']
    """
    check_type("pairs", pairs, pd.DataFrame, "a table from Linker.review, Linker.audit or lookup")
    _check(pairs := as_questions(pairs), path)
    try:
        from openpyxl import Workbook
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            'to_sheet needs the sheets extra. Run pip install openpyxl, or pip install ".[sheets]" in a clone of '
            "softlink. The table's .to_csv() needs nothing, and can be read back in the same way.",
            name=error.name,
        ) from error

    columns, book = _columns(pairs), Workbook()
    with replacing(path) if isinstance(path, str | os.PathLike) else nullcontext(path) as file:
        _fill(book.worksheets[0], columns)
        book.save(file)


def _fill(sheet: "Worksheet", columns: list[tuple[str, list[Any]]]) -> None:
    sheet.title = "Pairs"
    for number, (heading, values) in enumerate(columns, start=1):
        for row, value in enumerate([heading, *values], start=1):
            _write(sheet.cell(row, number), value)
    _dress(sheet)
    _ask(sheet, [heading for heading, _ in columns].index(ANSWER) + 1)


def _check(pairs: pd.DataFrame, path: object) -> None:
    if not {ANSWER, KEY} <= set(pairs.columns):
        raise ValueError(f"pairs needs the columns {ANSWER!r} and {KEY!r}. Pass a table from Linker.review or .audit.")
    if len(pairs) > _MOST_ROWS:
        raise ValueError(f"pairs has {len(pairs):,} rows; a sheet holds {_MOST_ROWS:,}. Ask for fewer.")
    if (width := len(pairs.columns) + sum(name is not None for name in pairs.index.names)) > _MOST_COLUMNS:
        raise ValueError(
            f"pairs has {width:,} columns, with its row labels; a sheet holds {_MOST_COLUMNS:,}. Drop some columns."
        )
    if isinstance(path, str | os.PathLike):
        if Path(path).suffix.lower() != ".xlsx":
            raise ValueError(f"path={str(path)!r} must end in .xlsx. For a CSV file, use the table's .to_csv().")
    elif not hasattr(path, "write") or isinstance(path, io.TextIOBase):
        raise TypeError(f"path must be a string, a pathlib.Path or a file opened with 'wb', not {type(path).__name__}.")


def _columns(pairs: pd.DataFrame) -> list[tuple[str, list[Any]]]:
    """Return headings and values: the row labels, the answer, where it stays in view, then the rest and the key."""
    labels = sum(name is not None for name in pairs.index.names)
    columns = labelled_columns(pairs)
    answers = read_answers("pairs", pairs[ANSWER]).map({True: "yes", False: "no"}).tolist()
    rest = [(heading, values) for heading, values in columns[labels:] if heading not in (ANSWER, KEY)]
    return [*columns[:labels], (ANSWER, answers), *rest, (KEY, pairs[KEY].tolist())]


def _write(cell: "Cell", value: Any) -> None:
    """Keep a number or a date if a spreadsheet shows it faithfully. All else is text, and never a formula."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return
    if isinstance(value, bool | np.bool_):
        cell.value = bool(value)
    elif isinstance(value, Real) and abs(float(value)) < _LARGEST_EXACT:
        cell.value = float(value)
        cell.number_format = "0" if value % 1 == 0 else "General"
    elif isinstance(value, dt.datetime) and value.tzinfo is None and value.year >= _FIRST_YEAR:
        cell.value = value.date() if value.time() == dt.time() else value
    else:
        cell.value = printable(escaped(str(value)))
        cell.data_type, cell.number_format = "s", "@"


def _dress(sheet: "Worksheet") -> None:
    """Fit the columns to their text, and tint the right row's values so that the eye finds each pair of them."""
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    wrapped, ruled = Alignment("left", "top", wrap_text=True), Border(bottom=Side("thin", color=_RULE))
    for head, *cells in sheet.iter_cols():
        name = str(head.value)
        tint = _ANSWER if name == ANSWER else _RIGHT if name.endswith("_right") else None
        for cell in cells:
            cell.alignment, cell.border = wrapped, ruled
            if tint:
                cell.fill = PatternFill("solid", tint)
            if name == KEY:
                cell.font = Font(_FONT, color=_FAINT, size=8)
            if name in _SHARES:
                cell.number_format = "0.00"
        head.font, head.fill = Font(_FONT, 11, bold=True, color="FFFFFF"), PatternFill("solid", _HEADER)
        # The heading leaves room for its filter button.
        longest = max([len(name) + 2, *(len(str(cell.value or "")) for cell in cells if name not in _SHARES)])
        sheet.column_dimensions[head.column_letter].width = min(max(longest + 3, _NARROWEST), _WIDEST)
    sheet.auto_filter.ref = sheet.dimensions
    sheet.freeze_panes = "A2"


def _ask(sheet: "Worksheet", column: int) -> None:
    """Offer yes and no in the answer column."""
    from openpyxl.worksheet.datavalidation import DataValidation

    choices = DataValidation(
        type="list", formula1='"yes,no"', allow_blank=True, showErrorMessage=True, showInputMessage=True
    )
    choices.prompt = "Are the two rows the same thing? Leave it empty if you cannot tell."
    choices.error = "Answer yes or no, or leave the cell empty."
    letter = sheet.cell(1, column).column_letter
    choices.add(f"{letter}2:{letter}{max(sheet.max_row, 2)}")
    sheet.add_data_validation(choices)
