"""The names of companies."""

import functools
import re
from collections.abc import Iterable
from functools import cache

from .._core.tokens import normalize
from ..measures import Measure
from ._field import Worded
from ._lists import word_set, word_table
from ._measures import Slips, WithSubstitutes, meant, slip_keys, slips_in
from ._numerals import IN_FIGURES, NUMERALS, in_figures, is_numeral, other_readings
from ._text import ALTERNATIVES, SMALL_WORDS, synonyms
from ._words import MARKS, Keys, Role, Words, acronym_keys, split_words

# The legal forms of companies, long, short, dotted or cut off.

_FORMS, _UNSPACED = word_table("legal_forms", "forms"), word_table("legal_forms", "unspaced")
LEGAL_WORDS = word_set("legal_forms", "short_only").union(*map(str.split, _FORMS))
# Two letters may as well be a state or a unit, and these are words too.
SURE_LEGAL_WORDS = frozenset(word for word in LEGAL_WORDS if len(word) > 2) - {"spa", "asa", "sas", "pao", "zao"}

_UNSPACED_FORM = re.compile("|".join(f"({forms})" for forms in _UNSPACED.values()))
_SHORTEST_CUT = 4


@functools.cache
def _phrases() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their first word and longest first, the words of each form and its short form."""
    phrases = [(split_words(long), short) for short, longs in _FORMS.items() for long in longs.split(",")]
    phrases += [(list(word), word) for word in sorted(LEGAL_WORDS)]  # As in "L.L.C."
    by_first: dict[str, list[tuple[list[str], str]]] = {}
    for words, short in sorted(phrases, key=lambda phrase: -len(phrase[0])):
        by_first.setdefault(words[0], []).append((words, short))
    return by_first


@functools.cache
def _cut_off() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their last word and longest first, the ways in which a form can be cut off, and its short form."""
    cuts: dict[tuple[str, ...], str] = {}
    longs = [(" ".join(split_words(long)), short) for short, longs in _FORMS.items() for long in longs.split(",")]
    for long, short in longs:
        # The first word of a longer form, such as "public", may be just a word.
        shortest = long.index(" ") + 3 if " " in long else _SHORTEST_CUT
        for end in range(shortest, len(long)):
            cuts.setdefault(tuple(long[:end].split()), short)
    whole = {long for long, _ in longs} | LEGAL_WORDS
    by_last: dict[str, list[tuple[list[str], str]]] = {}
    for words in sorted(cuts, key=len, reverse=True):
        if " ".join(words) not in whole:
            by_last.setdefault(words[-1], []).append((list(words), cuts[words]))
    return by_last


@functools.cache
def telltale_words() -> frozenset[str]:
    """Return the longest word of each long, dotted or cut-off form. A name with none of them needs no shortening."""
    return frozenset(
        max(words, key=len) for forms in (*_phrases().values(), *_cut_off().values()) for words, _ in forms
    )


def one_word_forms() -> dict[str, str]:
    """Return the short form of each long one that is a single word."""
    return {
        words[0]: short
        for forms in _phrases().values()
        for words, short in forms
        if len(words) == 1 and len(words[0]) > _SHORTEST_CUT
    }


def words_with_short_forms(text: str) -> list[str]:
    """Return the words of a company's name, with each legal form as its short form."""
    if not text.isascii():
        text = _UNSPACED_FORM.sub(lambda found: f" {list(_UNSPACED)[(found.lastindex or 1) - 1]} ", normalize(text))
    words = split_words(text)
    if telltale_words().isdisjoint(words):
        return words
    for cut, short in _cut_off().get(words[-1], ()):
        if len(words) > len(cut) and words[-len(cut) :] == cut:
            words[-len(cut) :] = short.split()
            break
    return _shortened(words)


def _shortened(words: list[str]) -> list[str]:
    phrases = _phrases()
    for at, word in enumerate(words):  # The list changes as it is walked.
        # Letters at the start are initials: "A. G. Barr".
        if word in phrases and (at or len(word) > 1):
            for phrase, short in phrases[word]:
                if words[at : at + len(phrase)] == phrase:
                    words[at : at + len(phrase)] = short.split()
                    break
    return words


_FILLERS = LEGAL_WORDS | SMALL_WORDS


@cache
def _slips() -> dict[str, str]:
    return slips_in(IN_FIGURES | one_word_forms(), _FILLERS.union(ALTERNATIVES, NUMERALS, one_word_forms()))


class Company(Worded):
    """The name of a company or another organisation.

    A legal form is the same long, short or cut off, and weighs little. A series number tells siblings apart.

    Parameters
    ----------
    *columns, name, right_on, min_score
        As for `Field`.

    Examples
    --------
    >>> Company("name").read("VELTRONA FUND II LIMITED LIABILITY COMP")
    'veltrona fund 2 llc'
    """

    holds = "name"
    _marks = MARKS

    def read(self, *cells: str) -> str:
        words = words_with_short_forms(" ".join(cells))
        return " ".join(in_figures(words))

    def role(self, word: str) -> Role:
        if word in ALTERNATIVES:
            return Role.MARKER
        return Role.FILLER if _slips().get(word, word) in _FILLERS else super().role(word)

    def aliases(self, word: str) -> Iterable[str]:
        return synonyms(word) or other_readings(word) or meant(word, _slips())

    def measure(self) -> Measure:
        return WithSubstitutes(Slips(_slips), self._roles)

    def _is_ordinary(self, word: str) -> bool:
        return not (word == "and" or is_numeral(word) or word in telltale_words())

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return _FILLERS | ALTERNATIVES | NUMERALS | telltale_words() | {"and", *_slips()}

    def _keys(self, values: list[str], words: Words) -> Keys:
        return Keys.total([acronym_keys(words), slip_keys(words, _slips())])
