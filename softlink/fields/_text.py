"""Words in any order."""

import re
from collections.abc import Iterable
from functools import cache

from ..measures import Measure
from ._field import Worded
from ._lists import word_set, word_table
from ._measures import Slips, WithSubstitutes, meant, slip_keys, slips_in
from ._numerals import (
    IN_FIGURES,
    NUMERALS,
    PARTS,
    UNITS,
    bare_figures,
    has_unit,
    in_base_units,
    in_figures,
    is_numeral,
    is_padded,
    other_readings,
    with_parts_glued,
)
from ._words import MARKS, Keys, Role, Words, acronym_keys, has_digit, split_words

SMALL_WORDS = word_set("text", "small")
ALTERNATIVES = frozenset(" ".join(word_table("text", "alternatives").values()).split())
_SYNONYMS = word_table("text", "synonyms")
_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def synonyms(word: str) -> tuple[str, ...]:
    """Return the other word for the same alternative, if there is one."""
    return (_SYNONYMS[word],) if word in _SYNONYMS else ()


@cache
def _slips() -> dict[str, str]:
    return slips_in(IN_FIGURES, SMALL_WORDS | ALTERNATIVES | NUMERALS)


class Text(Worded):
    """Names, titles and other text, compared word by word.

    A number is the same in digits, in words, as an ordinal and as a Roman numeral, and a quantity is the same in
    any unit. Words may be cut short, or cut down to an acronym. Directions, sizes, colours, months and their like tell
    two texts apart, as numbers do. Naming this field turns inference off for its columns.

    Examples
    --------
    >>> Text("title").read("Iron Harbour II, 0.5L")
    'iron harbour 2 500ml'
    """

    holds = "name"
    _marks = re.compile(MARKS.pattern + rb"|\n-[0-9]")

    def read(self, *cells: str) -> str:
        text = " ".join(cells)
        if _NEGATIVE.fullmatch(text):
            return text
        words = split_words(text)
        if has_digit(text) or not text.isascii() or not NUMERALS.isdisjoint(words):
            return with_parts_glued(" ".join(in_base_units(in_figures(words))))
        return " ".join(words)

    def role(self, word: str) -> Role:
        if word in ALTERNATIVES:
            return Role.MARKER
        return Role.FILLER if word in SMALL_WORDS else super().role(word)

    def aliases(self, word: str) -> Iterable[str]:
        return (
            bare_figures(word) if word[0].isdigit() else synonyms(word) or other_readings(word) or meant(word, _slips())
        )

    def measure(self) -> Measure:
        return WithSubstitutes(Slips(_slips))

    def _is_ordinary(self, word: str) -> bool:
        return not (word == "and" or is_numeral(word) or has_unit(word) or word in PARTS or is_padded(word))

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return SMALL_WORDS.union(ALTERNATIVES, NUMERALS, PARTS, UNITS, ["and"], _slips())

    def _keys(self, values: list[str], words: Words) -> Keys:
        return Keys.total([acronym_keys(words), slip_keys(words, _slips())])
