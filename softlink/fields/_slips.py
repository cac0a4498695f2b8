"""Typing slips in the words that a field rewrites. "Four" is read as 4, and must still be near "fours"."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from string import ascii_lowercase

import numpy as np

from .._core.arrays import Array
from ._keys import Keys, text_keys
from ._substitutes import Substitutes
from ._words import Words

_SHORTEST_SLIP, _SHORTEST_WITH_A_WRONG_LETTER = 4, 5  # Below these, a slip mostly gives another word.


def slips_in(read_as: Mapping[str, str], known: frozenset[str]) -> dict[str, str]:
    """Return what each slip in these words would have been read as. A `known` word is no slip."""
    slips = {
        slip: short for word, short in read_as.items() if len(word) > 2 and word.isascii() for slip in _slips(word)
    }
    return {slip: short for slip, short in slips.items() if len(slip) >= _SHORTEST_SLIP and slip not in known}


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + tail for letter in ascii_lowercase)
        yield from (
            head + letter + tail[1:] for letter in ascii_lowercase * (len(word) >= _SHORTEST_WITH_A_WRONG_LETTER)
        )


def meant(word: str, slips: Mapping[str, str]) -> tuple[str, ...]:
    """Return what a word would have been read as, if it is a slip."""
    return (slips[word],) if word in slips else ()


def slip_keys(words: Words, slips: Mapping[str, str]) -> Keys:
    """Let a value of one such word find the other, with which it has no letter in common."""
    shorts, is_alone = set(slips.values()), words.lengths == 1
    alone = [words.vocabulary[at] for at in words.ids[words.starts[:-1][is_alone]].tolist()]
    keys = text_keys([slips.get(word, word)] if word in slips or word in shorts else [] for word in alone)
    return Keys(np.flatnonzero(is_alone)[keys.owners], keys.hashes)


@dataclass(frozen=True)
class Slips(Substitutes):
    """Nearly 1 for a slip and what the right word is read as, else 0."""

    slips: Callable[[], Mapping[str, str]]

    def known_as(self, words: list[str]) -> tuple[Array, Array]:
        numbers = _numbered(self.slips)
        return np.zeros(len(words), np.int32), np.fromiter(map(numbers.get, words, repeat(0)), np.int32, len(words))


@cache
def _numbered(slips: Callable[[], Mapping[str, str]]) -> dict[str, int]:
    """Give each short form a number, and its slips the negative of that."""
    numbers = {short: at for at, short in enumerate(sorted(set(slips().values())), 1)}
    return numbers | {slip: -numbers[short] for slip, short in slips().items()}
