"""Given names that may stand for each other: nicknames and initials."""

import functools
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np

from .._core.arrays import Array, owners, starts_of, total_length
from .._core.bags import Bags, Sets
from .._core.kernel import kernel
from .._core.work import Work
from ..measures import Affinity, SoftCardinality
from ..measures._affinities import as_affinity
from ..measures._measure import Lookup
from ..measures._soft import CrossSums
from ._measures import CanonicalWords
from ._words import Role, Roles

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
        best = _best_substitutes(mine, _known_as(left), theirs, _known_as(right))
        return lambda a, b: best(a, b)[0]


@functools.cache
def _numbered_names() -> tuple[dict[str, int], Array, Array]:
    """Return a number for each known given name, and as a ragged array the numbers of its `other_names`."""
    numbers = {name: number for number, name in enumerate(other_names(), 1)}
    others = [[], *([numbers[other] for other in names] for names in other_names().values())]
    return numbers, starts_of(list(map(len, others))), np.fromiter(chain.from_iterable(others), np.int32)


def _known_as(words: list[str]) -> tuple[Array, Array]:
    """Return each word's number as a given name or 0, and its first letter, negative if that is the whole word."""
    letters = [-ord(word) if len(word) == 1 and word.isalpha() else ord(word[0]) for word in words]
    return np.fromiter(map(_numbered_names()[0].get, words, repeat(0)), np.int32), np.array(letters, np.int32)


def _best_substitutes(left: Bags, a_known: tuple[Array, Array], right: Bags, b_known: tuple[Array, Array]) -> CrossSums:
    """Return a function that gives each word of a chunk of pairs its best affinity as a nickname or an initial."""
    words = left.starts, left.ids, *a_known, right.starts, right.ids, *b_known, *_numbered_names()[1:]

    def best(i: Array, j: Array) -> tuple[Array, Array]:
        mine, theirs = np.zeros(total_length(left.starts, i)), np.zeros(total_length(right.starts, j))
        _meet(*words, i.astype(np.int32, copy=False), j.astype(np.int32, copy=False), a_best=mine, b_best=theirs)
        return mine, theirs

    return best


@kernel
def _meet(
    a_starts: Array, a_ids: Array, a_names: Array, a_letters: Array,
    b_starts: Array, b_ids: Array, b_names: Array, b_letters: Array,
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
                if b_names[other] and b_names[other] != a_names[word]:
                    for link in range(link_starts[a_names[word]], link_starts[a_names[word] + 1]):
                        affinity = _NICKNAME if links[link] == b_names[other] else affinity
                a_best[a_at] = max(a_best[a_at], affinity)
                b_best[b_first + b_at] = max(b_best[b_first + b_at], affinity)
            a_at += 1
        b_first += stop - start


@dataclass(frozen=True)
class _NameGrams(Sets):
    """The grams of some words, and what they are `_known_as`."""

    known: tuple[Array, Array]


class Names(CanonicalWords):
    """Soft cardinality in which a name meets the other text at least as well as it meets its nickname or initial."""

    def __init__(self, roles: Roles) -> None:
        super().__init__(roles)
        self._spelling = SoftCardinality()
        self.affinity = as_affinity([self.affinity, GivenNames()])

    def _grams(self, bags: Bags) -> Sets | None:
        return _NameGrams(**vars(self._spelling._grams(bags)), known=_known_as(bags.tokens))

    def _cross_sums(
        self, left: Bags, mine: Sets | None, right: Bags, theirs: Sets | None, i: Array, j: Array, work: Work
    ) -> CrossSums:
        assert isinstance(mine, _NameGrams)
        assert isinstance(theirs, _NameGrams)
        spelled = self._spelling._cross_sums(left, mine, right, theirs, i, j, work)
        best = _best_substitutes(left, mine.known, right, theirs.known)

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
