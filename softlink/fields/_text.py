"""Words in any order."""

import re
from collections.abc import Iterable
from functools import cache

from ..measures import Measure
from . import _numerals as numerals
from ._field import Worded
from ._lists import word_set, word_table
from ._measures import Slips, WithSubstitutes, meant, slip_keys, slips_in
from ._numerals import NUMERALS, PARTS, UNITS
from ._words import MARKS, Keys, Role, Words, acronym_keys, has_digit, split_words

SMALL_WORDS = word_set("text", "small")
ALTERNATIVES = frozenset(" ".join(word_table("text", "alternatives").values()).split())
_SYNONYMS = word_table("text", "synonyms")
_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


class Name(Worded):
    """What the names of things and of companies have in common."""

    holds = "name"
    _fillers = SMALL_WORDS

    @staticmethod
    @cache
    def _slips() -> dict[str, str]:
        """Return what each typing slip in a word that `read` rewrites would have been read as."""
        return slips_in(numerals.IN_FIGURES, SMALL_WORDS | ALTERNATIVES | NUMERALS)

    def role(self, word: str) -> Role:
        if word in ALTERNATIVES:
            return Role.MARKER
        return Role.FILLER if self._slips().get(word, word) in self._fillers else super().role(word)

    def aliases(self, word: str) -> Iterable[str]:
        # A lone I, V or X was read as a letter, but may be a numeral.
        return meant(word, _SYNONYMS) or meant(word, numerals.ROMAN) or meant(word, self._slips())

    def _keys(self, values: list[str], words: Words) -> Keys:
        return Keys.total([acronym_keys(words), slip_keys(words, self._slips())])


class Text(Name):
    """Names, titles and other text, compared word by word.

    A number is the same in digits, in words, as an ordinal and as a Roman numeral, and a quantity is the same in
    any unit. Words may be cut short, or cut down to an acronym. Directions, sizes, colours, months and their like tell
    two texts apart, as numbers do. Naming this field turns inference off for its columns.

    Examples
    --------
    >>> Text("title").read("Iron Harbour II, 0.5L")
    'iron harbour 2 500ml'
    """

    _marks = re.compile(MARKS.pattern + rb"|\n-[0-9]")

    def read(self, *cells: str) -> str:
        text = " ".join(cells)
        if _NEGATIVE.fullmatch(text):
            return text
        words = split_words(text)
        if has_digit(text) or not text.isascii() or not NUMERALS.isdisjoint(words):
            return numerals.with_parts_glued(" ".join(numerals.in_base_units(numerals.in_figures(words))))
        return " ".join(words)

    def aliases(self, word: str) -> Iterable[str]:
        return numerals.bare_figures(word) if word[0].isdigit() else super().aliases(word)

    def measure(self) -> Measure:
        return WithSubstitutes(Slips(self._slips))

    def _is_ordinary(self, word: str) -> bool:
        is_of_a_figure = numerals.is_numeral(word) or numerals.has_unit(word) or numerals.is_padded(word)
        return not (is_of_a_figure or word == "and" or word in PARTS)

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return SMALL_WORDS.union(ALTERNATIVES, NUMERALS, PARTS, UNITS, ["and"], Text._slips())
