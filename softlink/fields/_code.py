"""Identifiers."""

import re

from .._core.cells import Column
from .._core.normalize import normalize
from .._core.spelling import Spelling
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._measures import WholeValue, slips, strings
from ._words import Role

_WHOLE_NUMBER = re.compile(r"(-?)([0-9]+)(?:\.0+)?")
_SENTINEL = re.compile(r"0|-1|([19x])\1{3,}|123456(?:7(?:8(?:90?)?)?)?")
_RARE = 3


class Code(Canonical):
    """An identifier, such as a postcode or an invoice, part or tax number.

    Separators, case and a number's leading zeros do not matter. A near miss is usually another thing.

    Parameters
    ----------
    *columns, name, right_on
        As for `Field`.

    Examples
    --------
    >>> Code("invoice").read("INV-2024/07"), Code("postcode").read("02134")
    ('inv202407', '2134')
    """

    def read(self, *cells: str) -> str:
        text, sign = normalize("".join(cells)).strip().casefold(), ""
        if not text.isalnum():
            number = _WHOLE_NUMBER.fullmatch(text)
            sign, text = number.groups() if number else ("", "".join(filter(str.isalnum, text)))
        return sign + (text.lstrip("0") or "0") if text.isdigit() else text

    def role(self, word: str) -> Role:
        return Role.MARKER

    def measure(self) -> Measure:
        return WholeValue(strings, slips)

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        # Many unlike rows share a real postcode, and in a column of flags or counts "0" is a value.
        return bool(_SENTINEL.fullmatch(value)) and tally.exceeds(3, times=3) and tally.usual <= _RARE

    def _spelled(self, cells: Column, spelling: Spelling) -> Column:
        return cells  # "12-03-10" is no date here, nor is "1.10" the same as "1.1".
