"""Blocking keys: the hashes by which the search finds a record. Texts come in, and a set of keys for each goes out."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array, distinct, group_by, joined, owners, starts_of
from .._core.bags import Bags, Sets, count_repeats
from .._core.grams import Letters, text_hashes
from .._core.hashes import Finder, numbered
from .._core.work import Work, spans
from ..fields._keys import NO_KEYS, Keys
from .rules import Near, Rule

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
    chunks = work.map(listed, spans(_KEY_COST * sizes), "indexing")
    known = distinct(joined((hashes for _, _, hashes in chunks), np.uint64), overwrite=True)
    finder = Finder(known)
    ids = work.map(lambda chunk: finder.positions(chunk[2]).take(chunk[1]), chunks, "indexing")
    return Sets(starts_of(joined((lengths for lengths, _, _ in chunks), np.int64)), joined(ids, np.int32), known)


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
