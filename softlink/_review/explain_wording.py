"""Cells, labels and figures as a person would write them, and two values with their differences marked."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd

from .._core.cells import SEVERAL
from .._core.pairs import SIDES
from ..fields import Field
from ..fields._field import CODES, NAMES
from .explain_highlight import Mark, Passage, highlight, highlight_code
from .result import Result

_LONGEST = 80

_LONGEST_MARKED = 400
_LEAD = "oak "  # Any plain word.


def plain(value: object, longest: int = _LONGEST) -> str:
    """Write a cell, or the cells of a field, on one line. A missing one is empty."""
    if isinstance(value, tuple):
        text = ", ".join(filter(None, (plain(cell, longest) for cell in value)))
    elif isinstance(value, SEVERAL):
        values = [plain(one, longest) for one in value]
        text = "; ".join(filter(None, sorted(values) if isinstance(value, set | frozenset) else values))
    elif pd.isna(value) is True:
        text = ""
    elif isinstance(value, float | np.floating):
        text = np.format_float_positional(value, precision=12, trim="-")  # A postcode in a column with gaps.
    elif isinstance(value, pd.Timestamp):
        text = str(value).removesuffix(" 00:00:00")
    else:
        text = str(value)
    text = "".join(letter if letter.isprintable() else " " for letter in text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 1] + "…"


def label_text(label: Hashable) -> str:
    """Write an index label, or a pair of them."""
    if isinstance(label, tuple):
        return f"({', '.join(map(label_text, label))})"
    return repr(plain(label)) if isinstance(label, str) else plain(label) or str(label)


def percent(probability: float) -> str:
    """Write a probability, and never round it to a certainty."""
    if 0.999 < probability < 1:
        return "over 99.9%"
    return "under 0.1%" if 0 < probability < 0.001 else f"{probability:.1%}".replace(".0%", "%")


def row_name(result: Result, side: int, row: int) -> str:
    """Name a row by its label, and by its table if there are two."""
    table = (result.left, result.right)[side]
    where = "row" if result.linkage.scored.tables.one_table else f"{SIDES[side]} row"
    return f"{where} {label_text(table.index[row])}"


def row_cells(result: Result, side: int, row: int) -> list[object]:
    """Return a row's value in each field; for a field of several columns, a tuple."""
    fields = result.linkage.scored.tables.spec.compared((result.left, result.right)[side], side)
    cells = [tuple(series.iloc[[row]].tolist()[0] for series in columns) for columns in fields]
    return [values[0] if len(values) == 1 else values for values in cells]


def row_described(result: Result, side: int, row: int) -> str:
    """Name a row, with its compared values."""
    return f"{row_name(result, side, row)} ({plain(tuple(row_cells(result, side, row)))})"


def marked(
    kind: Field, left: object, right: object, similarity: float, are_several: bool = False
) -> tuple[list[Passage], list[Passage]]:
    """Cut two values into marked pieces. Those that read the same share everything, however they are spelled."""
    mine, theirs = plain(left, _LONGEST_MARKED), plain(right, _LONGEST_MARKED)

    def wholly(mark: Mark) -> tuple[list[Passage], list[Passage]]:
        return [Passage(mine, mark)], [Passage(theirs, mark)]

    if np.isnan(similarity):
        return wholly(None)
    if are_several:
        return highlight(mine, theirs)
    if similarity == 1:
        return wholly("shared")
    if kind.holds in ("amount", "place"):  # Digits that happen to agree say nothing of how near two amounts are.
        return wholly("differs")
    if kind.holds in CODES:
        return highlight_code(mine, theirs)
    pieces = highlight(mine, theirs, partial(_read_within, kind) if kind.holds in NAMES else str)
    day_and_month_swapped = kind.holds == "date" and all(piece.mark != "differs" for piece in pieces[0] + pieces[1])
    return wholly("differs") if day_and_month_swapped else pieces


def _read_within(kind: Field, words: str) -> str:
    """Read words as they would be read inside a value: alone, "Junior" is a name and not a suffix."""
    try:
        return f"{kind.read(_LEAD + words)} ".removeprefix(_LEAD).strip()
    except Exception:  # A user's own field may be unable to read a few words alone.
        return words
