"""The names of people."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from typing import Any

import numpy as np

from .._core.arrays import Array, owners, starts_of
from .._core.tokens import Bags
from .._core.work import Work
from ..measures import Measure
from ..measures._measure import Lookup
from ._field import Worded
from ._lists import word_set, word_table
from ._measures import Substitutes, WithSubstitutes
from ._profile import names_a_part
from ._words import APOSTROPHE, Keys, Role, Words, tokenize, word_keys

# Given names that may stand for each other: nicknames and initials.


@cache
def formal_names() -> dict[str, tuple[str, ...]]:
    """Return, for each known given name, the formal names that it may stand for. One with nicknames is among them."""
    import nicknames

    formal: dict[str, set[str]] = {}
    for name, relationship, nickname in nicknames.name_triplets():
        if relationship == "has_nickname":
            formal.setdefault(nickname, set()).add(name)
            formal.setdefault(name, set()).add(name)
    return {name: tuple(sorted(names)) for name, names in formal.items()}


@cache
def other_names() -> dict[str, frozenset[str]]:
    """Return, for each known given name, those by which the same person may go."""
    formal = formal_names()
    nicknames: dict[str, set[str]] = {}
    for nickname, names in formal.items():
        for name in names:
            nicknames.setdefault(name, set()).add(nickname)

    def others(name: str) -> set[str]:
        # "Bob" and "Bobby" are one person, but "Beth" and "Lisa" are more often two.
        siblings = {other for full in formal[name] for other in nicknames[full] if other[:2] == name[:2]}
        return {*formal[name], *nicknames.get(name, ()), *siblings} - {name}

    return {name: frozenset(others(name)) for name in formal}


@dataclass(frozen=True)
class GivenNames(Substitutes):
    """Nearly 1 for a name and its nickname or its initial, else 0."""

    def known_as(self, words: list[str]) -> tuple[Array, Array]:
        """A word's code is its first letter, negative if that is the whole word."""
        letters = [-ord(word) if len(word) == 1 and word.isalpha() else ord(word[0]) for word in words]
        return np.fromiter(map(_numbered_names()[0].get, words, repeat(0)), np.int32), np.array(letters, np.int32)

    def links(self) -> tuple[Array, Array]:
        return _numbered_names()[1:]


@cache
def _numbered_names() -> tuple[dict[str, int], Array, Array]:
    """Return a number for each known given name, and as a ragged array the numbers of its `other_names`."""
    numbers = {name: number for number, name in enumerate(other_names(), 1)}
    others = [[], *([numbers[other] for other in names] for names in other_names().values())]
    return numbers, starts_of(list(map(len, others))), np.fromiter(chain.from_iterable(others), np.int32)


class WeakestName(WithSubstitutes):
    """How well the worst-met name of a person is met in the other, for the person who comes off better.

    It is 1 where one only leaves names out, and low where each has a name that the other lacks.
    """

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Lookup:
        sums = self._crossing(left, right, i, j, work)
        assert self._roles is not None
        fillers = [self._roles(side.bags.tokens) == Role.FILLER for side in (left, right)]

        def weakest(bags: Bags, is_filler: Array, rows: Array, met: Array) -> Array:
            lowest = np.ones(len(rows))
            np.minimum.at(lowest, owners(bags.lengths[rows]), np.where(is_filler[bags.ids[bags.entries(rows)]], 1, met))
            return lowest

        def score(a: Array, b: Array) -> Array:
            mine, theirs = map(weakest, (left.bags, right.bags), fillers, (a, b), sums(a, b))
            return np.asarray(np.maximum(mine, theirs) ** (1 / self.p))

        return score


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
        return sum(len(word) for word in value.split() if word not in _FILLERS)

    def _is_ordinary(self, word: str) -> bool:
        return word not in _RESPELLED and word != "ph"

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return _FILLERS.union(_RESPELLED, other_names(), ["ph"])

    def _keys(self, values: list[str], words: Words) -> Keys:
        formal = formal_names()
        return word_keys(words, (formal.get(word, ()) for word in words.vocabulary))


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
