"""Search keys that find the partners which spelling alone would miss."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, joined, owners, ranges, ranks_within, starts_of
from .._core.grams import text_hashes
from ._words import Role, Words

_ACRONYM_LETTERS = range(2, 7)
_LETTER_BITS = 8
# Any irrational step would do: it keeps the borders of each grid away from those of the others.
_GRID_SHIFT = 0.6180339887


class Keys(NamedTuple):
    """Hashes, and the position of the value or record that each belongs to."""

    owners: Array
    hashes: Array

    @classmethod
    def total(cls, parts: Iterable["Keys"]) -> "Keys":
        """Put keys together."""
        parts = list(parts)
        return cls(joined((part.owners for part in parts), np.int32), joined((p.hashes for p in parts), np.uint64))

    def spread(self, codes: Array, size: int) -> "Keys":
        """Give each position `p` the keys of owner `codes[p]`, of which there are `size`."""
        counts = np.bincount(self.owners, minlength=size)
        places = ranges(starts_of(counts)[codes], counts[codes])
        return Keys(owners(counts[codes]), self.sorted().hashes[places])

    def sorted(self) -> "Keys":
        """Return the keys in the order of their owners."""
        _, order = group_by(self.owners, int(self.owners.max(initial=0)) + 1)
        return Keys(self.owners[order], self.hashes[order])

    def within(self, span: slice) -> "Keys":
        """Return those of these sorted keys whose owners are in a `span`, counted from its start."""
        mine = slice(*np.searchsorted(self.owners, np.array([span.start, span.stop], self.owners.dtype)))
        return Keys(self.owners[mine] - span.start, self.hashes[mine])

    def salted(self, salt: int) -> "Keys":
        """Return keys that equal none with another salt."""
        return Keys(self.owners, pd.util.hash_array(self.hashes + np.uint64(salt)))


NO_KEYS = Keys.total([])


def text_keys(texts: Iterable[Sequence[str]]) -> Keys:
    """Make a key of each string that is listed for each owner."""
    rows = list(texts)
    return Keys(owners(np.array(list(map(len, rows)), np.int64)), text_hashes([text for row in rows for text in row]))


def word_keys(words: Words, texts: Iterable[Sequence[str]]) -> Keys:
    """Give each value the keys that are listed for each word of the vocabulary."""
    by_entry = text_keys(texts).spread(words.ids, len(words.vocabulary))
    return Keys(owners(words.lengths)[by_entry.owners], by_entry.hashes)


def grid_keys(points: Array, sizes: Iterable[float]) -> Keys:
    """Key each point by its cell in a grid of each size. The nearer two points, the more keys they share."""
    known = np.flatnonzero(np.isfinite(points).all(axis=1))
    parts = []
    for level, size in enumerate(sizes):
        hashes = np.full(len(known), level, np.uint64)
        for axis in np.floor(points[known] / size + (level + 1) * _GRID_SHIFT).astype(np.int64).T:
            hashes = pd.util.hash_array(hashes) ^ axis.view(np.uint64)
        parts.append(Keys(known, hashes))
    return Keys.total(parts)


def acronym_keys(words: Words) -> Keys:
    """Key a name of a few words by their initials, and a name of one short word by its letters."""
    is_spelled = np.fromiter(map(str.isalpha, words.vocabulary), bool, len(words.vocabulary))
    counted = ((words.roles == Role.WORD) | (is_spelled & (words.roles == Role.MARKER)))[words.ids]
    ids, values = words.ids[counted], owners(words.lengths)[counted]
    counts = np.bincount(values, minlength=len(words.lengths))

    initials = np.array([ord(word[0]) % 2**_LETTER_BITS for word in words.vocabulary], np.uint64)
    places = np.minimum(ranks_within(values), max(_ACRONYM_LETTERS)).astype(np.uint64)
    hashes = np.zeros(len(counts), np.uint64)
    np.add.at(hashes, values, initials[ids] << places * np.uint64(_LETTER_BITS))
    hashes[counts > max(_ACRONYM_LETTERS)] = 0

    alone = counts[values] == 1
    hashes[values[alone]] = [_letters(words.vocabulary[word]) for word in ids[alone].tolist()]
    keyed = np.flatnonzero(hashes)
    return Keys(keyed, hashes[keyed])


def _letters(word: str) -> int:
    return int.from_bytes(word.encode(), "little") if len(word) in _ACRONYM_LETTERS and word.isascii() else 0
