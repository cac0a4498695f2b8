"""Write a table of questions as a spreadsheet that is pleasant to answer."""

import datetime as dt
import io
import os
from contextlib import nullcontext
from numbers import Real
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._core.checks import check_type
from .._core.files import FilePath, replacing
from .sheets import ANSWER, KEY, as_questions, escaped, labelled_columns, printable, read_answers

if TYPE_CHECKING:
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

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
