"""A rough search that can be spread over machines: records meet wherever one of their rare keys is sent.

A posting is a key, a record that holds it, and a sketch of that record: its rarest trigrams. So the holders of a key
can be compared with nothing else at hand, and the work is a fixed multiple of the records.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, crossed, distinct, joined, owners, ranges, ranks_within, run_heads, starts_of
from .._core.pairs import from_keys, pair_keys
from .._core.tokens import Sets
from .._records import DocumentFrequencies, Near, Tokens
from ..measures._kernels import set_overlaps

_TRIGRAM_BITS, _KEY_BITS, _RARITY_BITS, _RECORD_BITS = 16, 40, 3, 47
_SCRAMBLER = np.uint16(40503)  # Any large odd number.
_PADDING = 0  # Fills up a sketch, and weighs nothing.
_SHORTEST_SKETCH, _LONGEST_SKETCH = 16, 96
_FEWEST_KEYS, _KEY_SHARE, _MOST_KEYS = 16, 0.4, 64  # Of a record's keys, so many are posted.
_WINDOW = 4  # A posting is compared with so many of its key's postings before it, and as many after it.
_ALIKE = 0.4


class Postings(NamedTuple):
    """All have an entry for each posting."""

    keys: Array
    records: Array
    sketches: Array  # A row of 16-bit trigrams, the rarest first.

    def take(self, at: Array) -> "Postings":
        """Keep some of the postings."""
        return Postings(*(values.take(at, axis=0) for values in self))

    def grouped(self) -> "Postings":
        """Return the distinct postings of the keys that have several, key by key. `records` are hashes here.

        Those of a key are in the order of a MinHash of their sketches, which brings alike records together.
        """
        codes = pd.factorize(self.keys)[0]
        at = np.flatnonzero(np.bincount(codes)[codes] > 1)
        min_hashes = (self.sketches.take(at, axis=0) * _SCRAMBLER).max(axis=1, initial=0).astype(np.int64)
        at = at[np.argsort(min_hashes << _RECORD_BITS | self.records[at] % 2**_RECORD_BITS)]
        at = at[from_keys(np.sort(pair_keys(codes[at], np.arange(len(at)))))[1]]
        at = at[run_heads(codes[at]) | run_heads(self.records[at])]  # Copies elsewhere have posted the same.
        return self.take(at)._replace(keys=codes[at])


@dataclass(frozen=True)
class Sketcher:
    """What a sample of the records shows of how rare keys and trigrams are."""

    keys: DocumentFrequencies
    ranks: Array  # Of each trigram's last bits, from 1 for the rarest.
    weights: Array  # The squared IDF of each rank.
    width: int  # The trigrams in a sketch, a multiple of four.

    @classmethod
    def of(cls, samples: list[Tokens]) -> "Sketcher":
        """Count in a sample of one table or two."""
        trigrams = joined((_short(tokens.trigrams) for tokens in samples), np.int64)
        records = sum(len(tokens.text.lengths) for tokens in samples)
        holders = np.bincount(trigrams, minlength=2**_TRIGRAM_BITS - 1)
        order = np.argsort(holders, kind="stable")
        weights = np.append(0.0, np.log1p(records / (holders[order] + 1)) ** 2)
        width = int(np.clip(4 * np.ceil(len(trigrams) / max(records, 1) / 4 + 1), _SHORTEST_SKETCH, _LONGEST_SKETCH))
        keys = DocumentFrequencies.total([DocumentFrequencies.of_sets(tokens.blocking_keys) for tokens in samples])
        return cls(keys.without_singletons(), np.argsort(order) + 1, weights, width)

    def postings(self, tokens: Tokens, blocks: Near | None = None) -> Postings:
        """Post the rarest keys of each record. With `blocks`, only records of one block share a key."""
        records, keys = self._rarest_keys(tokens.blocking_keys)
        if blocks is not None:
            holders, codes = blocks.codes()
            each = np.arange(len(tokens.text.lengths))
            starts = (starts_of(np.bincount(own, minlength=len(each))) for own in (records, holders))
            records, key, block = crossed(next(starts), next(starts), each, each)
            keys = keys[key] ^ codes[block].astype(np.int64)
        return Postings(keys, records, self._sketches(tokens.trigrams).take(records, axis=0))

    def _rarest_keys(self, sets: Sets) -> tuple[Array, Array]:
        """Ties go by a hash of the key, so that records with keys in common tend to choose the same."""
        rarity = np.log2(self.keys.lookup(sets.keys, are_sorted=True) + 1).astype(np.int64) // 2
        hashes = (pd.util.hash_array(sets.keys) % 2**_KEY_BITS).astype(np.int64)
        wanted = np.clip(_KEY_SHARE * np.diff(sets.starts), _FEWEST_KEYS, _MOST_KEYS)
        records, _, keys = _lowest(sets, (rarity << _KEY_BITS | hashes)[sets.ids], _KEY_BITS + _RARITY_BITS, wanted)
        return records, keys

    def _sketches(self, trigrams: Sets) -> Array:
        sketches = np.full((len(trigrams.starts) - 1, self.width), _PADDING, np.uint16)
        wanted = np.full(len(sketches), self.width)
        records, places, ranks = _lowest(trigrams, self.ranks[_short(trigrams)], _TRIGRAM_BITS, wanted)
        sketches[records, places] = ranks
        return sketches

    def nearest(self, postings: Postings, sides: Array | None) -> tuple[Array, Array, Array]:
        """Return some postings, the nearest other holder of each one's key, and the cosine of their sketches.

        The postings are `grouped`. With two tables, `sides` marks those of the right one.
        """
        keys, _, sketches = postings
        sets = Sets(np.arange(len(keys) + 1) * self.width, sketches.ravel().astype(np.int32), self.weights)
        own, same_ids = np.arange(len(keys), dtype=np.int32), np.arange(len(self.weights), dtype=np.int32)
        norms = np.sqrt(np.maximum(set_overlaps(sets, same_ids, self.weights, sets, own, own), 1e-12))
        found = []
        for mine, theirs in [(own, own)] if sides is None else [(own[sides == s], own[sides != s]) for s in (0, 1)]:
            i, j = _within_window(keys, mine, theirs)
            cosine = (set_overlaps(sets, same_ids, self.weights, sets, i, j) / (norms[i] * norms[j])).astype(np.float32)
            is_best = cosine == np.maximum.reduceat(cosine, np.flatnonzero(heads := run_heads(i)))[heads.cumsum() - 1]
            # Near copies are each other's nearest, so it takes a chain to join them to other spellings.
            is_kept = is_best | ((j == i + 1) & (cosine > _ALIKE))
            found.append([values[is_kept] for values in (i, j, cosine)])
        i, j, cosine = map(np.concatenate, zip(*found, strict=True))
        return i, j, cosine


def _short(trigrams: Sets) -> Array:
    return np.asarray((pd.util.hash_array(trigrams.keys) % (2**_TRIGRAM_BITS - 1)).astype(np.int64)[trigrams.ids])


def _lowest(sets: Sets, values: Array, bits: int, wanted: Array) -> tuple[Array, Array, Array]:
    """Return the record, the place and the value of each record's lowest distinct values, of so many bits."""
    packed = distinct(owners(np.diff(sets.starts)).astype(np.int64) << bits | values, overwrite=True)
    records = packed >> bits
    places = ranks_within(records)
    kept = places < wanted[records]
    return records[kept], places[kept], packed[kept] % 2**bits


def _within_window(keys: Array, mine: Array, theirs: Array) -> tuple[Array, Array]:
    """Pair some postings with the nearest of some others that have their key."""
    starts, place = starts_of(np.bincount(keys[theirs], minlength=keys.max(initial=0) + 1)), theirs.searchsorted(mine)
    firsts = np.maximum(starts[keys[mine]], place - _WINDOW)
    ends = np.minimum(starts[keys[mine] + 1], place + _WINDOW + 1)
    i, j = np.repeat(mine, ends - firsts), theirs[ranges(firsts, ends - firsts)]
    return i[i != j], j[i != j]
