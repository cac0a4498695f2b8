"""Phone numbers."""

import re

import numpy as np

from .._core.arrays import Array
from .._core.tokens import normalize
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._measures import PART_MISSING, TWO_SLIPS, WholeValue, slips, strings
from ._words import Role

_NUMBER = re.compile(r"(\+|\(\+)?[ (]{0,3}[0-9](?:(?! / [0-9(+][-0-9() ]{9})[-‐-―−ー(). /]{0,4}[0-9])*")
_NOT_DIGITS = re.compile(r"[^0-9]")
_EXIT_CODE = re.compile(r"^(?:00|011)(?=[1-9][0-9]{9})")
_FLOAT_ENDING = re.compile(r"(?<=^[0-9]{7})([0-9]*)\.0$")
_BREAK = re.compile(r"[;,|\n]|/(?= ?[(+]*\d[-\d(). ]{9})|\b(?:or|and)\b|(?<=\d) (?=\+)")
_USUAL_NATIONAL = 10  # With more digits and no leading zero, a number may have lost its "+", or have a trunk prefix.
_LONG_TRUNK = "8"  # In Russia and its neighbours.
_FEWEST_DIGITS, _SHORTEST_LOCAL = 5, 7


class Phone(Canonical):
    """A phone number, with or without its country code, trunk prefix and extension.

    The national number identifies the owner. Equal ones with two different country codes are two numbers.
    A long number without "+" may or may not start with a country code, so it agrees with either reading.
    A cell may list several. It takes one column.

    Examples
    --------
    >>> [Phone("phone").read(cell) for cell in ("020 7946 0018", "+44 (0)20 7946 0018 ext. 5")]
    ['2079460018', '+44 2079460018']
    """

    holds = "phone"
    _reads_as_written = True  # The "+" matters.
    _most_columns = 1
    _may_be_several = re.compile(r"[;,|\n/]|\bor\b|\band\b|\d \+|(?<![^\0\ufdd0])[^\d+\0]*[1-9](?:[^\d\0]*\d){10}")
    _misfit = "is not a phone number. Use Code for short numbers, and Text for words"

    def read(self, *cells: str) -> str:
        digits, is_international = _digits(cells[0])
        return (_with_country(digits) if is_international else "") or digits.lstrip("0") or digits[:1]

    def words(self, value: str) -> list[str]:
        return value.split()[-1:]

    def role(self, word: str) -> Role:
        return Role.MARKER

    def measure(self) -> Measure:
        return WholeValue(_parts, _compare)

    def fullness(self, value: str) -> float:
        return len(value)

    @staticmethod
    def _admits(cell: str) -> bool:
        return _FEWEST_DIGITS <= sum(map(str.isdigit, cell)) >= len(cell) / 3

    def split(self, cell: str) -> list[str]:
        listed = [piece for piece in _BREAK.split(cell) if len(_digits(piece)[0]) >= _SHORTEST_LOCAL]
        listed = listed if len(listed) > 1 else [cell]
        return [*listed, *(reading for number in listed for reading in _other_readings(number))]

    def is_placeholder(self, value: str) -> bool:
        return len(set(value.rpartition(" ")[2])) == 1

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        return tally.exceeds(3 if value in "1234567890" else 5, times=3)


def _digits(cell: str) -> tuple[str, bool]:
    """Return the digits of the number in a cell, and whether it says that they start with a country code."""
    found = max(_NUMBER.finditer(_FLOAT_ENDING.sub(r"\1", normalize(cell))), key=_is_full, default=None)
    if found is None:
        return "", False
    digits, exits = _EXIT_CODE.subn("", _NOT_DIGITS.sub("", found[0]))
    return digits, bool(found[1] or exits)


def _other_readings(cell: str) -> list[str]:
    """Return what else a long number may be, besides a national one."""
    digits, is_international = _digits(cell)
    if is_international or len(digits) <= _USUAL_NATIONAL or digits[0] == "0":
        return []
    has_trunk = digits[0] == _LONG_TRUNK and len(digits) == _USUAL_NATIONAL + 1
    return list(filter(None, [_with_country(digits), digits[1:] * has_trunk]))


def _is_full(found: re.Match[str]) -> bool:
    """Tell a whole number from an extension or a label's digit."""
    return len(found[0]) >= _SHORTEST_LOCAL


def _with_country(digits: str) -> str:
    """Split off the country code and any trunk prefix; return "" if the digits fit no country's plan."""
    import phonenumbers

    try:
        number = phonenumbers.parse("+" + digits)
    except phonenumbers.NumberParseException:
        return ""
    return f"+{number.country_code} {number.national_number}" if phonenumbers.is_possible_number(number) else ""


def _parts(values: list[str]) -> Array:
    """Return each number's country code, its national number and that number's last digits."""
    split = (value.rpartition(" ") for value in values)
    return strings([(country, national, national[-_SHORTEST_LOCAL:]) for country, _, national in split])


def _compare(mine: Array, theirs: Array) -> Array:
    scores = slips(mine[:, 1], theirs[:, 1])
    for at in np.flatnonzero((mine[:, 2] == theirs[:, 2]) & (scores < 1)):
        if mine[at, 1].endswith(theirs[at, 1]) or theirs[at, 1].endswith(mine[at, 1]):  # One lacks its area code.
            scores[at] = PART_MISSING
    abroad = (mine[:, 0] != theirs[:, 0]) & (mine[:, 0] != "") & (theirs[:, 0] != "")
    return np.where(abroad, scores * TWO_SLIPS, scores)
