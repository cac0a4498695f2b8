"""Search keys that stand for several things at once, for records in which no single thing is rare.

Each function returns keys as two arrays: the record that has each key, and its hash.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .rules import Near, Rule

Keys: TypeAlias = tuple[Array, Array]

# Fewer parts than this are covered by the keys for single words and pairs of words.
_FEWEST_PARTS, _MOST_PARTS = 4, 16
_FEWEST_FIELDS_FOR_HALVES = 6
_HALVES = 16
# The top 16 bits of a half's key. A half that two records share may be chance, so it does not show a near partner.
_HALF_MARK, _MARK_SHIFT = np.uint64(0xA11F), np.uint64(48)


def combined_keys(cells: Array, records: Array, words: Array, rules: list[Rule]) -> Iterator[Keys]:
    """Return all of them, given the hash of each record's value in each field, and of its `words`."""
    if cells.shape[1] < _FEWEST_PARTS:
        yield _all_but_one(records, words, len(cells))
    else:
        yield from _field_keys(cells)
    for rule in rules:
        if isinstance(rule, Near):
            yield from _rule_keys(rule, records, words)


def _all_but_one(records: Array, parts: Array, size: int) -> Keys:
    """Return a key for each record less one of its parts, which records that differ in just one part share."""
    totals = np.zeros(size, np.uint64)
    np.add.at(totals, records, parts)
    counts = np.bincount(records, minlength=size)[records]
    kept = (counts >= _FEWEST_PARTS) & (counts <= _MOST_PARTS)
    return records[kept], (totals[records] - parts)[kept]


def _field_keys(cells: Array) -> Iterator[Keys]:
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


def _rule_keys(rule: Near, records: Array, words: Array) -> Iterator[Keys]:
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
