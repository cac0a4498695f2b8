"""The names of people."""

import re
from collections.abc import Iterable
from functools import cache

from ..measures import Measure
from ._field import Worded
from ._keys import Keys, word_keys
from ._labels import names_a_part
from ._lists import word_set, word_table
from ._nicknames import GivenNames, WeakestName, formal_names, other_names
from ._substitutes import WithSubstitutes
from ._words import APOSTROPHE, Role, Words, tokenize

TITLES, _HONOURS, _PARTICLES = (word_set("person", name) for name in ("titles", "honours", "particles"))
_FILLERS = TITLES | _HONOURS | _PARTICLES
_SHORT_TITLES, _GENERATIONS = word_table("person", "short_titles"), word_table("person", "generations")
_SUFFIXES = _HONOURS | frozenset(_GENERATIONS)
_RESPELLED = frozenset(_SHORT_TITLES) | _SUFFIXES
_DOTTED_HONOUR = re.compile(r"\bph\. ?d\b|(?<=, )m\. ?d\b(?=\.?$)", re.IGNORECASE)


class Person(Worded):
    """The name of a person, in one column or several, and in either order.

    An initial or a nickname may stand for a name, and a title or a middle name may be left out. "Jr" and "Sr"
    are two people, and so are two who share only a surname.

    Parameters
    ----------
    *columns, name, right_on, min_score
        As for `Field`.

    Examples
    --------
    >>> Person("name").read("O'Harkaway, Doctor Desmond, Junior")
    'dr desmond oharkaway jr'
    >>> "robert" in Person("name").aliases("bob")
    True
    """

    holds = "person"
    _marks = re.compile(rb"[,'`]")

    def read(self, *cells: str) -> str:
        words = [word for cell in cells for word in _given_first(cell)]
        return " ".join(words if _RESPELLED.isdisjoint(words) else _respelled(words))

    def role(self, word: str) -> Role:
        if word in ("jr", "sr"):
            return Role.MARKER
        return Role.FILLER if word in _FILLERS else super().role(word)

    def aliases(self, word: str) -> Iterable[str]:
        return ("2",) if word == "jr" else other_names().get(word, ())

    def measure(self) -> Measure:
        return WithSubstitutes(GivenNames(), self._roles)

    def measures(self) -> dict[str, Measure]:
        if len(self.columns) == 1 and names_a_part(self.columns[0]):
            return super().measures()
        # A household shares a surname, so the name that agrees least says most.
        return super().measures() | {"weakest name": WeakestName(GivenNames(), self._roles)}

    def fullness(self, value: str) -> float:
        return sum(len(word) for word in value.split() if _is_name(word))

    def _is_ordinary(self, word: str) -> bool:
        return word not in _RESPELLED and word != "ph"

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return _FILLERS.union(_RESPELLED, other_names(), ["ph"])

    def _keys(self, values: list[str], words: Words) -> Keys:
        formal = formal_names()
        return word_keys(words, (formal.get(word, ()) for word in words.vocabulary))


def _is_name(word: str) -> bool:
    return word not in _FILLERS


def _given_first(cell: str) -> list[str]:
    """Return the words of a name, with a surname that stands before a comma moved to the end."""
    if cell.isalpha():
        return tokenize(cell)
    if "." in cell:
        cell = _DOTTED_HONOUR.sub(lambda found: "".join(tokenize(found[0])), cell)
    before, _, after = APOSTROPHE.sub("", cell).partition(",")
    surname, rest = tokenize(before), tokenize(after)
    if _SUFFIXES.issuperset(rest):
        return surname + rest
    return rest[1:] + surname + rest[:1] if rest[0] in _GENERATIONS else rest + surname


def _respelled(words: list[str]) -> list[str]:
    """Shorten titles, and move suffixes to the end."""
    first, *rest = words
    # Only before a name is "Doctor" a title, and only after one is "Junior" a suffix.
    names = [_SHORT_TITLES.get(first, first) if rest else first]
    suffixes = []
    for at, word in enumerate(rest):
        if word in _SUFFIXES:
            suffixes.append(_GENERATIONS.get(word, word))
        else:
            names.append(_SHORT_TITLES.get(word, word) if names[-1] in TITLES and at + 1 < len(rest) else word)
    return names + suffixes
