"""The keys by which the search finds a record, and how many records hold each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._runtime.arrays import Array, distinct, group_by, joined, locate, owners, starts_of
from .._runtime.work import Work, spans
from .._text import Bags, Sets, count_repeats, gram_hashes, text_hashes
from ..fields._keys import NO_KEYS, Keys
from .combined import combined_keys
from .rules import Rule


def trigram_sets(texts: list[str], work: Work, extra: Keys = NO_KEYS) -> Sets:
    """Return each text's character trigrams and `extra` keys. Spaces are ignored, so "PS-LX350H" is "PSLX350H"."""

    def keys(span: slice) -> tuple[Array, Array]:
        return gram_hashes([text.replace(" ", "") for text in texts[span]], 3)

    return _collect(keys, texts, extra, work)


def gram_length(records: int) -> int:
    """Return the length of the grams to look up: the more records, the longer a gram must be to be rare."""
    return 3 if records < 30_000 else 4 if records < 500_000 else 5


def probe_sets(
    texts: list[str], words: Bags, cells: Array, rules: list[Rule], q: int, work: Work, extra: Keys = NO_KEYS
) -> Sets:
    """Return the keys to look up for each text: its q-grams, its words, pairs of them, and all of them.

    In a large table most words are common. Pairs of neighbouring words are still rare, and a typo
    spoils the pair of their heads or the pair of their tails, seldom both. Where even those are common,
    the combined keys take over; `cells` holds the hash of each record's value in each field.
    """
    whole = text_hashes(words.tokens)
    heads = text_hashes([word[:3] for word in words.tokens]) * np.uint64(3)
    tails = text_hashes([word[-3:] for word in words.tokens]) * np.uint64(5)

    def keys(span: slice) -> tuple[Array, Array]:
        ids = words.ids[words.starts[span.start] : words.starts[span.stop]]
        row = owners(words.lengths[span])
        beside = row[1:] == row[:-1]
        lengths, grams = gram_hashes([text.replace(" ", "") for text in texts[span]], q)
        everything = np.zeros(len(lengths), np.uint64)
        np.add.at(everything, row, whole[ids] * np.uint64(7))
        found = [
            (np.flatnonzero(lengths), everything[lengths > 0]),
            (row, whole[ids]),
            *((row[1:][beside], (ends[ids[1:]] + ends[ids[:-1]])[beside]) for ends in (heads, tails)),
            (owners(lengths), grams),
            *combined_keys(cells[span], row, whole[ids] * np.uint64(7), [rule.take(span) for rule in rules]),
        ]
        starts, order = group_by(joined((rows for rows, _ in found), np.int32), len(lengths))
        return np.diff(starts), joined((hashes for _, hashes in found), np.uint64)[order]

    return _collect(keys, texts, extra, work)


def _collect(keys: Callable[[slice], tuple[Array, Array]], texts: list[str], extra: Keys, work: Work) -> Sets:
    """Number the hashes chunk by chunk, so that they are never all in memory at 64 bits."""

    def number(span: slice) -> tuple[Array, Array, Array]:
        lengths, hashes = extra.added_to(*keys(span), span)
        starts, (ids, found) = starts_of(lengths), pd.factorize(hashes)
        order = np.argsort(found)
        rank = np.empty(len(found), np.int32)
        rank[order] = np.arange(len(found))
        ids = rank[ids]
        first = count_repeats(starts, ids, len(found))[0] > 0
        return np.diff(starts_of(first)[starts]), ids[first], found[order]

    sizes = np.array(list(map(len, texts)), np.int64) + np.bincount(extra.owners, minlength=len(texts))
    chunks = work.map(number, spans(8 * sizes), "indexing")
    known = distinct(joined((found for _, _, found in chunks), np.uint64))
    ids = work.map(lambda chunk: locate(known, chunk[2])[chunk[1]], chunks, "indexing")
    return Sets(starts_of(joined((lengths for lengths, _, _ in chunks), np.int64)), joined(ids, np.int32), known)


@dataclass(frozen=True)
class KeyCounts:
    """Of `rows` records, the number that hold each of the sorted `keys`. Tables' counts add up."""

    rows: int
    keys: Array
    counts: Array

    @classmethod
    def of(cls, sets: Sets) -> "KeyCounts":
        """Count the keys of one table."""
        counts = np.zeros(len(sets.keys), np.int32)
        np.add.at(counts, sets.ids, np.int32(1))  # bincount would first copy the ids to 64 bits.
        return cls(int(np.count_nonzero(np.diff(sets.starts))), sets.keys, counts)

    @classmethod
    def total(cls, parts: list["KeyCounts"]) -> "KeyCounts":
        """Add up the counts of several tables or partitions."""
        keys = distinct(joined((part.keys for part in parts), np.uint64))
        counts = np.zeros(len(keys), np.int32)
        for part in parts:
            counts[locate(keys, part.keys)] += part.counts
        return cls(sum(part.rows for part in parts), keys[counts > 1], counts[counts > 1])

    def lookup(self, keys: Array) -> Array:
        """Return the count of each key. One that is not listed is in a single record."""
        at = locate(self.keys, keys)
        counts = np.ones(len(keys), np.int32)
        counts[at >= 0] = self.counts[at[at >= 0]]
        return counts
