"""Given names that may stand for each other: nicknames and initials."""

import functools
from dataclasses import dataclass

import numpy as np

from .._runtime.arrays import Array, distinct, locate
from ..measures import Affinity
from ..measures._measure import Lookup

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
        others, places = other_names(), {word: b for b, word in enumerate(right)}
        pairs = [
            a * len(right) + places[other]
            for a, word in enumerate(left)
            for other in others.get(word, ())
            if other in places
        ]
        nicknames = distinct(np.array(pairs, np.int64))
        letters = [np.array([ord(word[0]) for word in side]) for side in (left, right)]
        is_initial = [np.array([len(word) == 1 and word.isalpha() for word in side], bool) for side in (left, right)]

        def lookup(a: Array, b: Array) -> Array:
            initial = (letters[0][a] == letters[1][b]) & (is_initial[0][a] | is_initial[1][b])
            nickname = locate(nicknames, a.astype(np.int64) * len(right) + b) >= 0
            return np.asarray(np.maximum(_INITIAL * initial, _NICKNAME * nickname))

        return lookup
