"""Postal addresses."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain

from .._core.tokens import Bags
from ..measures import Measure
from ._field import Canonical
from ._lists import word_set, word_table
from ._measures import SharedMarkers, Slips, WithSubstitutes, meant, slips_in
from ._numerals import IN_FIGURES, NUMERALS, in_figures, ordinal
from ._text import SMALL_WORDS
from ._words import APOSTROPHE, Role, has_digit, tokenize

_STREETS, _PLACES, _DIRECTIONS = (word_table("address", name) for name in ("streets", "places", "directions"))
_SHORT = {long: short for short, longs in (_STREETS | _PLACES | _DIRECTIONS).items() for long in longs.split()}
STREET_TYPES = frozenset(_STREETS)
# What follows the others is the number of the road or of the house.
_NAMED_ROADS = STREET_TYPES - {"hwy", "rte", "str", "rue", "calle"}

_FLAT_WORDS = word_set("address", "flats")
_HOUSE_LETTERS, _FLAT_LETTERS = frozenset("abcd"), frozenset("abcdfg")  # The others are directions, or rare.
_COMPOUND_DIRECTION = re.compile(r"\b([ns]) ([ew])\b")
_FLAT_BEFORE_SLASH = re.compile(r" *(\d+[a-z]?) ?/ ?(?=\d\d|[13-9])")
_HYPHEN_IN_NUMBER = re.compile(r"-(?:(?<=\d-)(?=[a-z]\b)|(?<=\b[a-z]-)(?=\d))")
_HOUSES = re.compile(r"(?=[1-9])(?<![-\w#/])([1-9]\d{0,3}) ?(?:-|to) ?(\d{1,4})(?![-\w])")
_LONGEST_RANGE = 30
_THROUGH = "0through0"  # It keeps a range one word while the address is tokenised.
_FULL_ZIP = re.compile(r"-(?<=\b\d{5}-)\d{4}\b")
_POST_BOX = re.compile(
    r"(?:\b(?:g?p\W{0,2}o\W*(?:b(?:ox|x)?\W*)|post\W*(?:office\W*)?box\W*|postfach\W*)|(?:^|(?<=, ))box\W*)"
    r"(?:(?:no|nr|number)\W*)?(?=\d)"
)
_DOTTED = re.compile(r"\b([a-z])\. ?([a-z])\b(?:\.|(?=,|$| \d))")  # As in "D.C."
_JOINED_STREET = re.compile(r"(?<=\w{3})str(?:asse)?\b")
_is_flat = re.compile(r"\d+[a-z]?|[a-z]\d*").fullmatch
_is_bare_flat = re.compile(r"\d{1,3}[a-z]?").fullmatch
_is_postcode = re.compile(r"[a-z]{1,2}\d[a-z\d]? \d[a-z][a-z\d]").fullmatch  # British or Canadian.


@cache
def _slips() -> dict[str, str]:
    numbers = {word: in_figures([word], keep_ordinals=True)[0] for word in IN_FIGURES}
    long = {word: short for word, short in _SHORT.items() if len(word) > 3}
    return slips_in(numbers | long, NUMERALS.union(_SHORT, _SHORT.values(), _FLAT_WORDS))


class Address(Canonical):
    """A postal address, or a part of one, in one column or several.

    The usual short forms equal the long ones. House, flat, direction and postcode tell neighbours apart.
    A range of houses, such as 12-16, is like each of them.

    Examples
    --------
    >>> Address("address").read("Flat 2, 9 North Fifth Avenue")
    '#2 9 n 5th ave'
    """

    holds = "address"

    def read(self, *cells: str) -> str:
        words = tokenize(_without_signs(", ".join(filter(None, cells)).lower()))
        words = [_SHORT.get(word, word) for word in words if word != "and"]
        if not NUMERALS.isdisjoint(words) or not _FLAT_WORDS.isdisjoint(words) or any(map(has_digit, cells)):
            words = _with_numbers_marked(in_figures(_with_flats_joined(words), keep_ordinals=True))
        text = " ".join(words)
        text = text.replace(_THROUGH, "-")
        text = _JOINED_STREET.sub(" str", text) if "str" in text else text
        return _COMPOUND_DIRECTION.sub(r"\1\2", text) if "e" in words or "w" in words else text

    def role(self, word: str) -> Role:
        return Role.MARKER if _is_marker(word) else Role.FILLER if word in SMALL_WORDS else Role.WORD

    def aliases(self, word: str) -> Iterable[str]:
        return _houses(word) if "-" in word else meant(word, _slips())

    def measure(self) -> Measure:
        return WithSubstitutes(Slips(_slips), self._roles)

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"numbers": _HouseNumbers(self._roles)}

    def fullness(self, value: str) -> float:
        return len(value.split())


class _HouseNumbers(SharedMarkers):
    """A range has the number of each of its houses."""

    def _bags(self, texts: list[str]) -> Bags:
        return super()._bags([" ".join(chain(*map(_houses, text.split()))) if "-" in text else text for text in texts])


def _houses(word: str) -> list[str]:
    """Return the houses of a range such as "12-16", on its side of the street; any other word stands for itself."""
    found = _HOUSES.fullmatch(word)
    if found is None:
        return [word]
    first, last = map(int, found.groups())
    return list(map(str, range(first, last + 1, 1 if (last - first) % 2 else 2)))


def _marked_if_range(found: re.Match[str]) -> str:
    first, last = int(found[1]), int(found[1][: -len(found[2])] + found[2])  # "112-16" ends at 116.
    return f"{first}{_THROUGH}{last}" if 0 < last - first <= _LONGEST_RANGE else found[0]


def _is_marker(word: str) -> bool:
    return len(word) == 1 or word in _DIRECTIONS or word[0] == "#" or bool(has_digit(word))


def _without_signs(text: str) -> str:
    """Write in words and joined-up numbers what punctuation says: "#4-B" is "flat 4b", and "2/9" is "flat 2 9"."""
    text = _POST_BOX.sub("po box ", text)
    text = _DOTTED.sub(r"\1\2 ", text) if "." in text else text
    if found := _FLAT_BEFORE_SLASH.match(text):
        text = f"flat {found[1]} {text[found.end() :]}"
    if "-" in text or " to " in text:
        text = _HOUSES.sub(_marked_if_range, _FULL_ZIP.sub("", text))
    return APOSTROPHE.sub("", _HYPHEN_IN_NUMBER.sub("", text.lstrip(" #").replace("#", " flat ")))


def _with_flats_joined(words: list[str]) -> list[str]:
    """Make one word of each flat: "Apartment No. 4 B" is "#4b". So it is never taken for the house."""
    if _FLAT_WORDS.isdisjoint(words):
        return words
    joined, at = [], 0
    while at < len(words):
        end = at + 1
        if words[at] in _FLAT_WORDS:
            while end < len(words) and (words[end] in _FLAT_WORDS or words[end] == "no"):
                end += 1
            number, letter, *_ = *words[end : end + 2], "", ""
            [number] = in_figures([number]) if len(number) > 1 else [number]
            if _is_flat(number):
                letter = letter if number.isdigit() and letter in _FLAT_LETTERS else ""
                joined.append(f"#{number}{letter}")
                at = end + 1 + len(letter)
                continue
        joined += words[at:end]
        at = end
    return joined


def _with_numbers_marked(words: list[str]) -> list[str]:
    """Join a house's letter and a postcode's halves, and tell the numbers of streets and flats from the house's."""
    marked, has_house = list(words), False
    for at in [at for at, word in enumerate(words) if word[0].isdigit()]:
        before, word = words[at - 1] if at else "", words[at]
        after, beyond, *_ = *words[at + 1 : at + 3], "", ""
        if word.isdigit() and after in ("st", "ave") and (has_house or before in _DIRECTIONS):
            # Not so in "Flat 2, 9 St Mary Road", where no house number came before.
            marked[at] = ordinal(word)
        elif word.isdigit() and not has_house and after in _HOUSE_LETTERS and beyond not in ("st", "ave"):
            marked[at : at + 2] = word + after, ""
        elif has_house and before in _NAMED_ROADS and _is_bare_flat(word):
            marked[at] = "#" + word
        elif _is_postcode(f"{before} {word}"):
            marked[at - 1 : at + 1] = before + word, ""
        has_house = True
    return list(filter(None, marked))
