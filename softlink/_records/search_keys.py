"""The hashes by which the search finds a record, how common each is, and their inverted index."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import (
    Array,
    Finder,
    distinct,
    group_by,
    joined,
    locate_hashes,
    locate_sorted,
    numbered,
    owners,
    starts_of,
)
from .._core.kernel import kernel, prefetch
from .._core.tokens import Bags, Letters, Sets, count_repeats, text_hashes
from .._core.work import Work, once, spans
from ..fields._words import NO_KEYS, Keys
from ..measures._kernels import set_overlaps
from .rules import Near, Rule

# How many records hold each word, value, trigram or blocking key.

# A pseudocount: shares are judged as if a table had this many more records, so that they mean something in a tiny one.
PSEUDO_RECORDS = 10


@dataclass(frozen=True)
class DocumentFrequencies:
    """Of so many `records`, the number that hold each of the sorted `hashes`."""

    records: int
    hashes: Array
    counts: Array

    @classmethod
    def of(cls, records: int, hashes: Array, counts: Array) -> "DocumentFrequencies":
        """Add up the counts of equal hashes."""
        known = distinct(hashes)
        return cls(records, known, np.bincount(locate_hashes(known, hashes), counts, len(known)).astype(np.int32))

    @classmethod
    def total(cls, parts: list["DocumentFrequencies"]) -> "DocumentFrequencies":
        """Add up the counts of one table or two."""
        if len(parts) == 1:
            return parts[0]
        hashes, counts = np.concatenate([part.hashes for part in parts]), np.concatenate([p.counts for p in parts])
        return cls.of(sum(part.records for part in parts), hashes, counts)

    @classmethod
    def of_sets(cls, sets: Sets) -> "DocumentFrequencies":
        """Count the records that hold each key, given each record's set of keys."""
        return cls(int(np.count_nonzero(np.diff(sets.starts))), sets.keys, sets.holders())

    def without_singletons(self) -> "DocumentFrequencies":
        """Forget the hashes that a single record holds, which are most blocking keys."""
        shared = self.counts > 1
        return DocumentFrequencies(self.records, self.hashes[shared], self.counts[shared])

    def lookup(self, hashes: Array, are_sorted: bool = False) -> Array:
        """Return the count of each hash; 0 if it is not listed. Sorted hashes are found faster."""
        at = (locate_sorted if are_sorted else locate_hashes)(self.hashes, hashes)
        return np.where(at < 0, 0, self.counts[at]) if len(self.counts) else np.zeros(len(hashes), np.int32)


def holders(tables: list[DocumentFrequencies], hashes: Array) -> Array:
    """Return how many records of one table or two count as holding each hash: at least one.

    Three hundred spellings of one name do not make its words common, if the other table has it once.
    So a hash counts for no more than the geometric mean of its two shares.
    """
    counts = [table.lookup(hashes) for table in tables]
    total = np.sum(counts, axis=0, dtype=float)
    if len(tables) == 2:
        sizes = [table.records + PSEUDO_RECORDS for table in tables]
        by_shares = np.sqrt(counts[0] / sizes[0] * counts[1] / sizes[1]) * sum(sizes)
        total = np.where(by_shares > 0, np.minimum(total, by_shares), total)
    return np.asarray(np.maximum(total, 1))


# Blocking keys: the hashes by which the search finds a record. Texts come in, and a set of keys for each goes out.

LONGEST_GRAM = 5
_FEW_GRAMS = 12
_KEY_COST = 16

# The record that has each key, and its hash.
_KeyArrays: TypeAlias = tuple[Array, Array]

# Fewer parts than this are covered by the keys for single words and pairs of words.
_FEWEST_PARTS, _MOST_PARTS = 4, 16
_FEWEST_FIELDS_FOR_HALVES = 6
_HALVES = 16
# The top 16 bits of a half's key. A half that two records share may be chance, so it does not show a near partner.
_HALF_MARK, _MARK_SHIFT = np.uint64(0xA11F), np.uint64(48)


def trigram_sets(texts: Letters, work: Work, extra: Keys = NO_KEYS) -> Sets:
    """Return each text's character trigrams and `extra` keys."""
    return _collect(lambda span: [_grams(texts.take(span), 3)], texts, extra, work)


def _grams(texts: Letters, q: int) -> Keys:
    """Spaces are ignored, so that "PS-LX350H" is "PSLX350H"."""
    lengths, hashes = texts.grams(q, skips_spaces=True)
    return Keys(owners(lengths), hashes)


def gram_length(records: int) -> int:
    """Return the length of the grams to look up: the more records, the longer a gram must be to be rare."""
    return 3 if records < 30_000 else 4 if records < 500_000 else LONGEST_GRAM


def blocking_key_sets(
    texts: Letters, words: Bags, cells: Array, rules: list[Rule], q: int, work: Work, extra: Keys = NO_KEYS
) -> Sets:
    """Return the keys to look up for each text: its q-grams, its words, pairs of them, and all of them.

    In a large table most words are common. Pairs of neighbouring words are still rare, and a typo
    spoils the pair of their heads or the pair of their tails, seldom both. Where even those are common,
    the combined keys take over; `cells` holds the hash of each record's value in each field.

    A huge table also pairs heads with tails, and has keys for the outline of a whole text, which most typos spare.
    """
    whole, spelled = text_hashes(words.tokens), Letters.of(words.tokens)
    heads, tails = _end_hashes(spelled, 3, 0), _end_hashes(spelled, 0, 3)
    of_neighbours, of_all = [(heads, heads), (tails, tails)], [whole * np.uint64(7)]
    if is_huge := q == LONGEST_GRAM:
        of_neighbours += [(heads, tails), (tails, heads)]
        of_all += [_anagram_hashes(spelled), *(_end_hashes(spelled, *ends) for ends in ((2, 0), (1, 1), (0, 2)))]

    def keys(span: slice) -> list[tuple[Array, Array]]:
        starts = words.starts[span.start : span.stop + 1]
        ids, row = words.ids[starts[0] : starts[-1]], owners(words.lengths[span])
        filled, firsts = np.flatnonzero(words.lengths[span]), np.flatnonzero(row[1:] == row[:-1])
        grams = _grams(texts.take(span), q)
        return [
            *((filled, np.add.reduceat(hashes[ids], starts[filled] - starts[0])) for hashes in of_all),
            (row, whole[ids]),
            *((row[firsts], one[ids[firsts]] + two[ids[firsts + 1]]) for one, two in of_neighbours),
            _every_other(grams) if is_huge else grams,
            *_combined_keys(cells[span], row, of_all[0][ids], [rule.take(span) for rule in rules]),
        ]

    return _collect(keys, texts, extra, work)


def _end_hashes(words: Letters, head: int, tail: int) -> Array:
    """Return a hash of so many of each word's first and last letters, three at most."""
    lengths, points = np.diff(words.starts), np.append(words.points, np.uint32(0))
    packed = np.zeros(len(lengths), np.uint64)
    for at in [*range(head), *range(-tail, 0)]:
        places = words.starts[:-1] + at if at >= 0 else words.starts[1:] + at
        packed = packed << np.uint64(21) | points[np.where((-lengths <= at) & (at < lengths), places, -1)]
    return np.asarray(pd.util.hash_array(packed) * np.uint64(8 * head + 2 * tail + 1))


def _anagram_hashes(words: Letters) -> Array:
    """Return hashes whose sum is the same wherever the letters and the spaces stand."""
    sums = np.cumsum(np.append(np.uint64(0), pd.util.hash_array(words.points.astype(np.uint64))))
    return np.diff(sums[words.starts])


def _every_other(grams: Keys) -> Keys:
    """Keep the half of a long text's grams that every text keeps. Overlapping grams lead to the same records."""
    is_short = np.bincount(grams.owners) <= _FEW_GRAMS
    kept = is_short[grams.owners] | (pd.util.hash_array(grams.hashes) >> np.uint64(63) == 0)
    return Keys(grams.owners[kept], grams.hashes[kept])


def _collect(keys: Callable[[slice], Sequence[tuple[Array, Array]]], texts: Letters, extra: Keys, work: Work) -> Sets:
    """Number the distinct keys of each record, given a function that lists them for a run of records.

    Each run first numbers its own keys, so that only its distinct ones are kept at 64 bits.
    """

    def listed(span: slice) -> tuple[Array, Array, Array]:
        found = Keys.total(Keys(*part) for part in [*keys(span), extra.within(span)])
        starts, order = group_by(found.owners, span.stop - span.start)
        ids, hashes = numbered(found.hashes.take(order))
        is_first = count_repeats(starts, ids, len(hashes))[0] > 0
        return np.diff(starts_of(is_first)[starts]), ids[is_first], hashes

    sizes = np.diff(texts.starts) + np.bincount(extra.owners, minlength=len(texts.starts) - 1)
    # These grow in place. Lists of parts would be copied, and the threads that made those would keep their memory.
    lengths, numbers, of_runs = [], array("i"), array("Q")
    for own_lengths, own_numbers, own_hashes in work.each(listed, spans(_KEY_COST * sizes), "indexing"):
        lengths.append(own_lengths)
        numbers.frombytes((own_numbers + len(of_runs)).tobytes())
        of_runs.frombytes(own_hashes.tobytes())
    entries, hashes = np.frombuffer(numbers, np.int32), np.frombuffer(of_runs, np.uint64)
    finder = Finder(known := distinct(hashes))
    places = work.in_blocks(lambda span: finder.positions(hashes[span]), len(hashes), np.int32)
    ids = work.in_blocks(lambda span: places.take(entries[span]), len(entries), np.int32)
    return Sets(starts_of(joined(lengths, np.int64)), ids, known)


def _combined_keys(cells: Array, records: Array, words: Array, rules: list[Rule]) -> Iterator[_KeyArrays]:
    """Return keys that stand for several things at once, for records in which no single thing is rare.

    They are made of the hash of each record's value in each field, and of its `words`.
    """
    if cells.shape[1] < _FEWEST_PARTS:
        yield _all_but_one(records, words, len(cells))
    else:
        yield from _field_keys(cells)
    for rule in rules:
        if isinstance(rule, Near):
            yield from _rule_keys(rule, records, words)


def _all_but_one(records: Array, parts: Array, size: int) -> _KeyArrays:
    """Return a key for each record less one of its parts, which records that differ in just one part share."""
    totals = np.zeros(size, np.uint64)
    np.add.at(totals, records, parts)
    counts = np.bincount(records, minlength=size)[records]
    kept = (counts >= _FEWEST_PARTS) & (counts <= _MOST_PARTS)
    return records[kept], (totals[records] - parts)[kept]


def _field_keys(cells: Array) -> Iterator[_KeyArrays]:
    """Combine whole fields, given the hash of each record's value in each field, or 0 where it has none."""
    size, fields = cells.shape
    # The same word in another field is another thing.
    tagged = np.where(cells == 0, 0, _mixed(cells + np.arange(fields, dtype=np.uint64)))
    records, at = np.nonzero(tagged)
    yield _all_but_one(records, tagged[records, at], size)
    if fields < _FEWEST_FIELDS_FOR_HALVES:
        return
    # Where several fields differ, some half of the fields is still likely to be the same.
    draws = _mixed(np.arange(1, _HALVES // 2 * fields + 1, dtype=np.uint64)).reshape(-1, fields)
    for order in np.argsort(draws, axis=1):
        for half in np.array_split(order, 2):
            sums = tagged[:, half].sum(axis=1, dtype=np.uint64)
            filled = np.flatnonzero(np.count_nonzero(tagged[:, half], axis=1) > 1)
            yield filled, sums[filled] >> (np.uint64(64) - _MARK_SHIFT) | _HALF_MARK << _MARK_SHIFT


def is_half(keys: Array) -> Array:
    """Mark the keys that stand for half of the fields."""
    return np.asarray(keys >> _MARK_SHIFT == _HALF_MARK)


def _rule_keys(rule: Near, records: Array, words: Array) -> Iterator[_KeyArrays]:
    """Return keys that only records near each other can share: each one's cell in a grid, alone and with each word.

    There is one grid more than there are axes, each shifted by the limit. A pair within the limit
    straddles a line of at most one grid on each axis, so it lies in one cell of some grid.
    """
    present = ~np.isnan(rule.low[:, 0])
    grids = rule.low.shape[1] + 1 if rule.limit else 1
    for grid in range(grids):
        corners = np.floor((rule.low / rule.limit + grid) / grids) if rule.limit else rule.low
        cells = np.full(len(present), grid, np.uint64)
        for axis in corners.T:
            cells = _mixed(cells ^ pd.util.hash_array(axis + 1))
        yield np.flatnonzero(present), cells[present]
        yield records[present[records]], (cells[records] + words)[present[records]]


def _mixed(hashes: Array) -> Array:
    return np.asarray(pd.util.hash_array(hashes.ravel())).reshape(hashes.shape)


# A table's search keys, weighted and inverted.


@dataclass(frozen=True)
class Searchable:
    """One table's records, weighted by the counts of all tables."""

    trigrams: Sets
    weights: Array  # Squared IDF of each trigram.
    norms: Array
    blocking_keys: Sets
    counts: Array  # For each blocking key, the records that hold it in the table to be searched.
    rows: int  # Records in all tables.
    choices: int  # Records in the table to be searched.
    tie_breakers: Array  # Factors a hair above 1 that break ties by content, and so not by row order.
    rules: list[Rule]

    @classmethod
    def of(
        cls,
        trigrams: Sets,
        blocking_keys: Sets,
        totals: tuple[list[DocumentFrequencies], DocumentFrequencies],
        fingerprints: Array,
        rules: list[Rule],
    ) -> "Searchable":
        """Weigh a table's keys, given the counts of all tables' trigrams and of the searched one's blocking keys."""
        rows = max(sum(table.records for table in totals[0]), 1)
        weights = np.log1p(rows / holders(totals[0], trigrams.keys)) ** 2
        squares = np.zeros(len(fingerprints))
        _sum_weights(trigrams.starts, trigrams.ids, weights, sums=squares)
        tie_breakers = 1 + (fingerprints >> np.uint64(32)) * 2.0**-48
        norms = np.sqrt(np.maximum(squares, 1e-12))
        counts = np.maximum(totals[1].lookup(blocking_keys.keys, are_sorted=True), 1)  # Singletons are not listed.
        return cls(trigrams, weights, norms, blocking_keys, counts, rows, totals[1].records, tie_breakers, rules)

    def take(self, records: Array) -> "Searchable":
        """Keep some of the records, with the weights and counts of all."""
        return replace(
            self,
            trigrams=self.trigrams.take(records),
            norms=self.norms[records],
            blocking_keys=self.blocking_keys.take(records),
            tie_breakers=self.tie_breakers[records],
            rules=[rule.take(records) for rule in self.rules],
        )

    @once
    def index(self) -> tuple[Array, Array, Array]:
        """Return where each blocking key's records start, those records, and each record's scale.

        The records of a key are in the order of their fingerprints, so the first few are a fair sample.
        """
        starts = starts_of(joined([self.blocking_keys.holders(), [0]], np.int32)).astype(np.uint32)
        records = np.zeros(len(self.blocking_keys.ids), np.uint32)
        _invert(
            np.argsort(self.tie_breakers),
            self.blocking_keys.starts,
            self.blocking_keys.ids,
            cursor=starts.copy(),
            records=records,
        )
        return starts, records, self.tie_breakers / self.norms

    def overlap(self, other: "Searchable") -> Callable[[Array, Array], tuple[Array, Array]]:
        """Return a function that gives the trigram cosine and containment of a chunk of pairs."""
        translation = locate_sorted(other.trigrams.keys, self.trigrams.keys)

        def measure(i: Array, j: Array) -> tuple[Array, Array]:
            shared = set_overlaps(self.trigrams, translation, self.weights, other.trigrams, i, j)
            mine, theirs = self.norms[i], other.norms[j]
            return shared / (mine * theirs), shared / np.minimum(mine, theirs) ** 2

        return measure


@kernel
def _sum_weights(starts: Array, ids: Array, weights: Array, sums: Array) -> None:
    for record in range(len(sums)):
        total = 0.0
        for at in range(starts[record], starts[record + 1]):
            total += weights[ids[at]]
        sums[record] = total


@kernel
def _invert(order: Array, starts: Array, ids: Array, cursor: Array, records: Array) -> None:
    for turn in range(len(order)):
        # Each step from a record to its places in `records` is fetched from memory one record before the next.
        if turn + 4 < len(order):
            prefetch(starts, order[turn + 4])
            for at in range(starts[order[turn + 3]], starts[order[turn + 3] + 1], 16):
                prefetch(ids, at)
            for at in range(starts[order[turn + 2]], starts[order[turn + 2] + 1]):
                prefetch(cursor, ids[at])
            for at in range(starts[order[turn + 1]], starts[order[turn + 1] + 1]):
                prefetch(records, cursor[ids[at]])
        record = order[turn]
        for at in range(starts[record], starts[record + 1]):
            records[cursor[ids[at]]] = record
            cursor[ids[at]] += 1
