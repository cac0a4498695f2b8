"""Given names that may stand for each other: nicknames and initials."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .._runtime.arrays import Array, owners, starts_of
from .._runtime.kernel import kernel
from .._runtime.work import Work
from .._text import Bags, Sets
from ..measures import Affinity, SoftCardinality
from ..measures._affinities import as_affinity
from ..measures._measure import Lookup
from ..measures._soft import CrossSums
from ._measures import CanonicalWords
from ._words import Role

# The affinity of a name with its nickname, and with its initial.
_NICKNAME, _INITIAL = 0.95, 0.85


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
class GivenNames(Affinity):
    """Nearly 1 for a name and its nickname or its initial, else 0."""

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = (
            Bags.of_ids(np.arange(len(side) + 1), np.arange(len(side), dtype=np.int32), side) for side in (left, right)
        )
        best = _best_stand_ins(mine, theirs)
        return lambda a, b: best(a, b)[0]


def _best_stand_ins(left: Bags, right: Bags) -> CrossSums:
    """Return a function that gives each word of a chunk of pairs its best affinity as a nickname or an initial."""
    others, places = other_names(), right.places
    nicknames = [
        [places[other] for other in others[word] if other in places] if word in others else [] for word in left.tokens
    ]
    links = starts_of(list(map(len, nicknames))), np.fromiter(chain.from_iterable(nicknames), np.int32)
    letters = [_first_letters(side.tokens) for side in (left, right)]

    def best(i: Array, j: Array) -> tuple[Array, Array]:
        mine, theirs = np.zeros(left.lengths[i].sum()), np.zeros(right.lengths[j].sum())
        rows = i.astype(np.int32, copy=False), j.astype(np.int32, copy=False)
        _meet(left.starts, left.ids, right.starts, right.ids, *letters, *links, *rows, a_best=mine, b_best=theirs)
        return mine, theirs

    return best


def _first_letters(words: list[str]) -> Array:
    """Return the code of each word's first letter, negative if that letter is the whole word."""
    return np.array([-ord(word) if len(word) == 1 and word.isalpha() else ord(word[0]) for word in words], np.int32)


@kernel
def _meet(
    a_starts: Array, a_ids: Array, b_starts: Array, b_ids: Array, a_letters: Array, b_letters: Array,
    link_starts: Array, links: Array, i: Array, j: Array, a_best: Array, b_best: Array,
) -> None:  # fmt: skip
    a_at = b_first = 0
    for pair in range(len(i)):
        start, stop = b_starts[j[pair]], b_starts[j[pair] + 1]
        for entry in range(a_starts[i[pair]], a_starts[i[pair] + 1]):
            word = a_ids[entry]
            for b_at in range(stop - start):
                other = b_ids[start + b_at]
                affinity = _INITIAL if a_letters[word] == -b_letters[other] else 0.0
                for link in range(link_starts[word], link_starts[word + 1]):
                    if links[link] == other:
                        affinity = _NICKNAME
                a_best[a_at] = max(a_best[a_at], affinity)
                b_best[b_first + b_at] = max(b_best[b_first + b_at], affinity)
            a_at += 1
        b_first += stop - start


class Names(CanonicalWords):
    """Soft cardinality in which a name meets the other text at least as well as it meets its nickname or initial."""

    def __init__(self, role: Callable[[str], Role]) -> None:
        super().__init__(role)
        self._spelling = SoftCardinality()
        self.affinity = as_affinity([self.affinity, GivenNames()])

    def _grams(self, bags: Bags) -> Sets | None:
        return self._spelling._grams(bags)

    def _cross_sums(
        self, left: Bags, mine: Sets | None, right: Bags, theirs: Sets | None, i: Array, j: Array, work: Work
    ) -> CrossSums:
        spelled, best = self._spelling._cross_sums(left, mine, right, theirs, i, j, work), _best_stand_ins(left, right)

        def sums(a: Array, b: Array) -> tuple[Array, Array]:
            (a_sums, b_sums), (a_best, b_best) = spelled(a, b), best(a, b)
            return np.maximum(a_sums, a_best**self.p), np.maximum(b_sums, b_best**self.p)

        return sums


class WeakestName(Names):
    """How well the worst-met name of a person is met in the other, for the person who comes off better.

    It is 1 where one only leaves names out, and low where each has a name that the other lacks.
    """

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Lookup:
        sums = self._crossing(left, right, i, j, work)
        fillers = [self._roles(side.bags) == Role.FILLER for side in (left, right)]

        def weakest(bags: Bags, is_filler: Array, rows: Array, met: Array) -> Array:
            lowest = np.ones(len(rows))
            np.minimum.at(lowest, owners(bags.lengths[rows]), np.where(is_filler[bags.ids[bags.entries(rows)]], 1, met))
            return lowest

        def score(a: Array, b: Array) -> Array:
            mine, theirs = map(weakest, (left.bags, right.bags), fillers, (a, b), sums(a, b))
            return np.asarray(np.maximum(mine, theirs) ** (1 / self.p))

        return score
