"""Identifiers."""

import functools
import re
from collections.abc import Hashable, Iterable

import numpy as np

from .._core.arrays import Array, ranks_within
from .._core.spelling import as_latin
from .._core.tokens import normalize, text_hashes
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._measures import PART_MISSING, WholeValue, slips, strings
from ._profile import mentions
from ._words import Role

_WHOLE_NUMBER = re.compile(r"(-?)([0-9]+)(?:\.0+)?")
_SENTINEL = re.compile(r"0|-1|([19x])\1{3,}|123456(?:7(?:8(?:90?)?)?)?")
_RARE = 3
_PADDING = re.compile(r"(?<![0-9])0+(?=[0-9])")
_ISBN = re.compile(r"(?:isbn(?:1[03])?)?(?:978(?P<new>[0-9]{10})|(?P<old>[0-9]{9}[0-9x]))")
_BREAK = re.compile(r"[;|\n]|,(?![0-9]{1,3}(?![0-9A-Za-z]))| / ")
_is_listed_code = re.compile(r"(?=.*[0-9])(?!-?[0-9]+\.[0-9]+$).{3,}").fullmatch
# The district that opens a Dutch postcode, or a British or Canadian one.
_DISTRICT = re.compile(r"([0-9]{4})[a-z]{2}|([a-z]{1,2}[0-9][a-z0-9]?)[0-9][a-z][a-z0-9]")
_ZIP_LENGTH, _SHORTEST_LONG, _FULL_ZIP_LENGTH = 5, 7, 9
_PARSED = np.dtype([("text", object), ("hash", np.uint64), ("districts", np.uint64, 2)])


class Code(Canonical):
    """An identifier, such as a postcode or an invoice, part or tax number.

    Separators, case and the zeros that pad a number do not matter, nor does the length of an ISBN. A postcode is
    like its longer form. Any other near miss is usually another thing. A cell may list several.

    Examples
    --------
    >>> Code("invoice").read("INV-2024/07"), Code("postcode").read("02134")
    ('inv202407', '2134')
    """

    holds = "code"
    _reads_as_written = True  # "12-03-10" is no date here, nor is "1.10" the same as "1.1".
    _may_be_several = _BREAK

    def read(self, *cells: str) -> str:
        text, sign = as_latin(normalize("".join(cells))).strip().casefold(), ""
        if not text.isalnum():
            number = _WHOLE_NUMBER.fullmatch(text)
            sign, text = number.groups() if number else ("", "".join(filter(str.isalnum, text)))
        text = _short_isbn(text) if text.startswith(("978", "isbn")) else text
        return sign + (text.lstrip("0") or "0") if text.isdigit() else _PADDING.sub("", text)

    def role(self, word: str) -> Role:
        return Role.MARKER

    def measure(self) -> Measure:
        return WholeValue(self._parsed, _compare)

    def aliases(self, word: str) -> Iterable[str]:
        return _districts(word, self._is_postcode)

    @property
    def _is_postcode(self) -> bool:
        return _names_a_postcode((*self.columns, *self.right_columns))

    def _parsed(self, values: list[str]) -> Array:
        """Return each code with its hash, and those of its districts."""
        rows, is_postcode = np.zeros(len(values), _PARSED), self._is_postcode
        rows["text"], rows["hash"] = strings(values), text_hashes(values)
        found = [(at, district) for at, value in enumerate(values) for district in _districts(value, is_postcode)]
        owners = np.array([at for at, _ in found], int)
        rows["districts"][owners, ranks_within(owners)] = text_hashes([district for _, district in found])
        return rows

    def split(self, cell: str) -> list[str]:
        pieces = [piece.strip() for piece in _BREAK.split(cell) if piece.strip()]
        return pieces if pieces and all(map(_is_listed_code, pieces)) else [cell]

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        # Many unlike rows share a real postcode, and in a column of flags or counts "0" is a value.
        return bool(_SENTINEL.fullmatch(value)) and tally.exceeds(3, times=3) and tally.usual <= _RARE


def _short_isbn(text: str) -> str:
    """Write an ISBN of thirteen digits with ten. Few other codes start with 978 and pass its check."""
    found = _ISBN.fullmatch(text)
    if found is None or found["old"]:
        return found["old"] if found else text
    if sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate("978" + found["new"])) % 10:
        return text
    body = found["new"][:-1]
    return body + "0123456789x"[sum(place * int(digit) for place, digit in enumerate(body, 1)) % 11]


@functools.cache
def _names_a_postcode(labels: tuple[Hashable, ...]) -> bool:
    return any(mentions(label, "postcodes") for label in labels)


def _districts(code: str, is_postcode: bool) -> list[str]:
    """Return the shorter postcodes in which a longer one may lie. In any other column only a ZIP+4 is plain to see."""
    if not is_postcode:
        return [code[:_ZIP_LENGTH]] if len(code) == _FULL_ZIP_LENGTH and code.isdigit() else []
    if code.isdigit():  # In America four digits follow, and in Brazil and Portugal three.
        return [code[:-4], code[:-3]] if _SHORTEST_LONG <= len(code) <= _FULL_ZIP_LENGTH else []
    found = _DISTRICT.fullmatch(code)
    return [found[1] or found[2]] if found else []


def _compare(mine: Array, theirs: Array) -> Array:
    return np.where(_lies_in(mine, theirs) | _lies_in(theirs, mine), PART_MISSING, slips(mine["text"], theirs["text"]))


def _lies_in(long: Array, short: Array) -> Array:
    first, second = long["districts"].T
    return np.asarray((first == short["hash"]) | (second == short["hash"]))
