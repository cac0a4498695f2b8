"""The lines of a bank statement, which name a payee among details that change from line to line."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ._company import Company
from ._profile import ColumnProfile, mentions
from ._words import has_digit

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"[0-3]\d"
_DATE = (
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|{_DAY}/{_DAY}|\d\d?[- ]?{_MONTH}(?:[- ]?(?:20)?\d\d)?|{_MONTH} \d\d?)\b"
)
_CARD = r"(?:\b\d*[*x]{2,}|\*)[ *x]*\d{3,}\b|\bcard(?: no| ending)?[ .:#]*\d{4}\b"
_REFERENCE = r"\bref\b[ .:#]*\w*\d[-\w]*|\*[a-z]*\d\w{3,}"
_NUMBER = r"(?:\b(?:store|shop|branch)[ #]*|# ?)\d{2,}\b|\b0\d{3,}\b|\b[a-z]{0,3}\d{5,}\b"
_DETAILS = re.compile(
    rf"{_CARD}|{_REFERENCE}|(?:\bon )?{_DATE}|\b\d\d?:\d\d(?::\d\d)?\b|{_NUMBER}|(?<=.[ -])\b[a-z]{{0,3}}\d{{3}}\w*",
    re.IGNORECASE,
)
_has_card_or_reference, _has_detail = (
    re.compile(pattern, re.IGNORECASE).search for pattern in (f"{_CARD}|{_REFERENCE}", f"{_DATE}|{_NUMBER}")
)
_FEWEST, _SOME, _MOST = 3, 0.2, 0.5  # Lines and payees; and shares of the lines.
_NEXT_IN_SERIES = 2


class Payee(Company):
    """The shop or firm that a line of a bank statement names.

    Dates, card numbers, references and numbers of three digits or more are left out. Short numbers still tell
    siblings apart.

    Parameters
    ----------
    *columns, name, right_on, min_score
        As for `Field`.

    Examples
    --------
    >>> Payee("line").read("TAMBER DELI #0442 4417**902 12 MAR")
    'tamber deli'
    """

    def read(self, *cells: str) -> str:
        line = " ".join(cells)
        return super().read(_DETAILS.sub(" ", line)) or super().read(line)


def are_bank_lines(columns: Sequence[ColumnProfile]) -> bool:
    """Whether a column holds such lines in one table. If it does in two, their details may be what links the rows."""
    numbered = [column for column in columns if not column.mostly(lambda cell: not has_digit(cell), 1 - _SOME)]
    if len(numbered) != 1:
        return False
    [column], payee = numbered, Payee(None)
    lines = [cell for cell in column.values if _has_card_or_reference(cell) or _has_detail(cell)]
    details: dict[str, list[int]] = {}
    for line in lines:
        details.setdefault(payee.read(line), []).append(int("0" + "".join(re.findall("[0-9]", line))))
    if len(lines) < _SOME * len(column.values) or len(details) < _FEWEST or _run_in_series(details):
        return False
    if 2 * sum(map(bool, map(_has_card_or_reference, lines))) > len(lines):
        return True
    # Products and meetings have numbers and dates too. But banks write in capitals, and a payee also goes without.
    bare = {payee.read(cell) for one in columns for cell in one.values if not has_digit(cell)}
    is_as_banks_write = len(lines) >= _MOST * len(column.values) and all(map(str.isupper, lines))
    return is_as_banks_write or len(bare & details.keys()) >= _MOST * len(details) or mentions(column.label, "payees")


def _run_in_series(details: dict[str, list[int]]) -> bool:
    """Whether the numbers of one name mostly follow each other, as those of a magazine's issues do."""
    gaps = [b - a for numbers in details.values() for a, b in pairwise(sorted(numbers))]
    return 2 * sum(gap <= _NEXT_IN_SERIES for gap in gaps) > len(gaps)
