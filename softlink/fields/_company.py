"""The names of companies."""

from collections.abc import Iterable
from functools import cache

from ..measures import Measure
from ._field import Worded
from ._keys import Keys, acronym_keys
from ._legal_forms import LEGAL_WORDS, one_word_forms, telltale_words, words_with_short_forms
from ._numerals import IN_FIGURES, NUMERALS, in_figures, is_numeral, other_readings
from ._slips import Slips, meant, slip_keys, slips_in
from ._substitutes import WithSubstitutes
from ._text import ALTERNATIVES, SMALL_WORDS, synonyms
from ._words import MARKS, Role, Words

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
