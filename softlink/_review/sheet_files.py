"""Read a file of answers cell for cell, as a spreadsheet saves it, and write one that it opens rightly."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from .._core.files import FilePath, resolved
from .label_keys import Key
from .sheets import ANSWER, KEY, places_called, printable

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
