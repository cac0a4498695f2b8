"""The keys by which the search finds a record, and how many records hold each."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from .._core.arrays import Array, distinct, group_by, joined, owners, starts_of
from .._core.bags import Bags, Sets, count_repeats
from .._core.grams import Letters, text_hashes
from .._core.hashes import Finder, numbered
from .._core.work import Work, spans
from ..fields._keys import NO_KEYS, Keys
from .combined import combined_keys
from .rules import Rule

_LONGEST_GRAM = 5
_FEW_GRAMS = 12
_KEY_COST = 16


def trigram_sets(texts: Letters, work: Work, extra: Keys = NO_KEYS) -> Sets:
    """Return each text's character trigrams and `extra` keys."""
    return _collect(lambda span: [_grams(texts.take(span), 3)], texts, extra, work)


def _grams(texts: Letters, q: int) -> Keys:
    """Spaces are ignored, so that "PS-LX350H" is "PSLX350H"."""
    lengths, hashes = texts.grams(q, skips_spaces=True)
    return Keys(owners(lengths), hashes)


def gram_length(records: int) -> int:
    """Return the length of the grams to look up: the more records, the longer a gram must be to be rare."""
    return 3 if records < 30_000 else 4 if records < 500_000 else _LONGEST_GRAM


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
    if is_huge := q == _LONGEST_GRAM:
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
            *combined_keys(cells[span], row, of_all[0][ids], [rule.take(span) for rule in rules]),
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
