"""Given names that may stand for each other: nicknames and initials."""

import functools
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np

from .._core.arrays import Array, owners, starts_of
from .._core.bags import Bags
from .._core.work import Work
from ..measures._measure import Lookup
from ._substitutes import Substitutes, WithSubstitutes
from ._words import Role


@functools.cache
def formal_names() -> dict[str, tuple[str, ...]]:
    """Return, for each known given name, the formal names that it may stand for. One with nicknames is among them."""
    import nicknames

    formal: dict[str, set[str]] = {}
    for name, relationship, nickname in nicknames.name_triplets():
        if relationship == "has_nickname":
            formal.setdefault(nickname, set()).add(name)
            formal.setdefault(name, set()).add(name)
    return {name: tuple(sorted(names)) for name, names in formal.items()}


@functools.cache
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


@functools.cache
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
