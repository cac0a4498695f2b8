"""Flat and ragged arrays.

A ragged array is a flat one with `starts`: row `r` is `flat[starts[r]:starts[r + 1]]`.
Positions and ids are int32, `starts` are int64.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .kernel import kernel, prefetch, u

Array: TypeAlias = NDArray[Any]


def starts_of(lengths: Array | Sequence[int]) -> Array:
    """Turn row lengths into row starts."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners(lengths: Array) -> Array:
    """Return the row of each flat entry."""
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def ranges(firsts: Array, lengths: Array) -> Array:
    """Concatenate `arange(first, first + length)` for each first and length."""
    starts = starts_of(lengths)
    flat: Array = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
    return flat


def crossed(mine: Array, theirs: Array, i: Array, j: Array) -> tuple[Array, Array, Array]:
    """Set each entry of row `i` against each of row `j`, given the starts of two ragged arrays.

    Return the pair of rows that each pair of entries belongs to, and the two entries.
    """
    heights, widths = mine[i + 1] - mine[i], theirs[j + 1] - theirs[j]
    pair = owners(heights * widths)
    down, across = np.divmod(ranks_within(pair), widths[pair])
    return pair, mine[i][pair] + down, theirs[j][pair] + across


def total_length(starts: Array, rows: Array) -> int:
    """Return the number of entries in these rows of a ragged array."""
    return int(_add_lengths(starts, rows.astype(np.int32, copy=False)))


@kernel
def _add_lengths(starts: Array, rows: Array) -> int:
    total = 0
    for row in rows:
        total += starts[u(row + 1)] - starts[u(row)]
    return total


def row_sums(values: Array, lengths: Array) -> Array:
    """Sum each row of a ragged array."""
    return np.bincount(owners(lengths), values, len(lengths)).astype(np.float64, copy=False)


def group_sums(groups: Array, values: Array, size: int) -> Array:
    """Sum the values of each of so many groups. bincount would copy the groups to 64 bits."""
    sums = np.zeros(size)
    np.add.at(sums, groups, values.astype(float, copy=False))
    return sums


def joined(parts: Iterable[ArrayLike], dtype: type) -> Array:
    """Concatenate any number of arrays, none included."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype, casting="unsafe")


def distinct(values: Array, overwrite: bool = False) -> Array:
    """Return the sorted distinct values. Far faster than `np.unique`."""
    values = values if overwrite else values.copy()
    values.sort()
    kept: Array = values[run_heads(values)]
    return kept


def run_heads(values: Array) -> Array:
    """Mark each entry that differs from the one before it."""
    heads = np.ones(len(values), bool)
    heads[1:] = values[1:] != values[:-1]
    return heads


def ranks_within(groups: Array) -> Array:
    """Number the entries of each run of equal `groups` from 0."""
    places = np.arange(len(groups))
    ranks: Array = places - np.maximum.accumulate(np.where(run_heads(groups), places, 0))
    return ranks


def locate(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted value in sorted `known`, or -1."""
    if not len(known):
        return np.full(len(wanted), -1, np.int32)
    at = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[at] == wanted, at, -1).astype(np.int32)


def intern(items: Iterable[Any]) -> tuple[Array, list[Any]]:
    """Number the distinct items in order of first appearance.

    `pandas.factorize` would do, but it cuts strings at a NUL character.
    """
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32), list(numbers)


def group_by(codes: Array, size: int) -> tuple[Array, Array]:
    """Return `starts` and the positions of `codes`, grouped by code in linear time."""
    starts = starts_of(np.bincount(codes, minlength=size))
    order = np.empty(len(codes), np.int32)
    _place(codes.astype(np.int32, copy=False), cursor=starts.copy(), order=order)
    return starts, order


@kernel
def _place(codes: Array, cursor: Array, order: Array) -> None:
    for at in range(len(codes)):
        order[cursor[codes[at]]] = at
        cursor[codes[at]] += 1


def swap_where(marks: Array, a: Array, b: Array) -> None:
    """Exchange the marked columns of two arrays of 32-bit numbers. `np.where` would branch at each entry."""
    mine, theirs = a.view(np.int32), b.view(np.int32)
    differing_bits = mine ^ theirs
    differing_bits *= marks.astype(np.int32)
    mine ^= differing_bits
    theirs ^= differing_bits


def best_in_groups(groups: Array, *merits: Array) -> Array:
    """Return the position of each group's best entry: by the first merit, then by the next, and so on."""
    order = np.lexsort((*reversed(merits), groups))[::-1]
    best: Array = order[run_heads(groups[order])]
    return best[::-1]


# Number and look up 64-bit hashes by the million, where a binary search would mostly wait for memory.

# Hash tables here have 2 ** n slots. A key starts at the top n bits of its product with this, and takes the next free.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16


def _table(keys: int) -> tuple[Array, np.uint64]:
    """Return empty slots for so many keys, and the shift that leaves the top bits."""
    bits = max(keys + keys // 2, 1).bit_length()
    return np.full(2**bits, -1, np.int32), np.uint64(64 - bits)


class Finder:
    """Finds hashes among distinct `known` ones."""

    def __init__(self, known: Array) -> None:
        self._known = known
        self._slots, self._shift = _table(len(known))
        _enter(known, self._shift, slots=self._slots)

    def positions(self, wanted: Array) -> Array:
        """Return the position of each wanted hash, or -1."""
        found = np.empty(len(wanted), np.int32)
        _find(self._known, self._slots, self._shift, wanted, found=found)
        return found


@kernel
def _enter(known: Array, shift: np.uint64, slots: Array) -> None:
    for at in range(len(known)):
        prefetch(slots, known[min(at + _AHEAD, len(known) - 1)] * _SPREAD >> shift)
        slot = np.int64(known[at] * _SPREAD >> shift)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = at


@kernel
def _find(known: Array, slots: Array, shift: np.uint64, wanted: Array, found: Array) -> None:
    for at in range(len(wanted)):
        if at + 2 * _AHEAD < len(wanted):
            prefetch(slots, wanted[at + 2 * _AHEAD] * _SPREAD >> shift)
            prefetch(known, slots[wanted[at + _AHEAD] * _SPREAD >> shift])
        slot = np.int64(wanted[at] * _SPREAD >> shift)
        while slots[slot] >= 0 and known[slots[slot]] != wanted[at]:
            slot = (slot + 1) & (len(slots) - 1)
        found[at] = slots[slot]


def numbered(keys: Array) -> tuple[Array, Array]:
    """Number 64-bit keys in order of first appearance, and return the distinct ones, as `pandas.factorize` does."""
    (slots, shift), numbers, known = _table(len(keys)), np.empty(len(keys), np.int32), np.empty(len(keys), np.uint64)
    count = _number(keys.view(np.uint64), shift, slots=slots, numbers=numbers, known=known)
    return numbers, known[:count].astype(keys.dtype)


@kernel
def _number(keys: Array, shift: np.uint64, slots: Array, numbers: Array, known: Array) -> int:
    count = 0
    for at in range(len(keys)):
        prefetch(slots, keys[min(at + _AHEAD, len(keys) - 1)] * _SPREAD >> shift)
        slot = np.int64(keys[at] * _SPREAD >> shift)
        while slots[slot] >= 0 and known[slots[slot]] != keys[at]:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], known[count] = count, keys[at]
            count += 1
        numbers[at] = slots[slot]
    return count


def locate_hashes(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted hash in sorted `known`, or -1."""
    is_worth_a_table = len(wanted) > max(len(known) // 8, 1000)
    return Finder(known).positions(wanted) if is_worth_a_table else locate(known, wanted)


def locate_sorted(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted hash in `known`, or -1. Both are sorted."""
    found = np.empty(len(wanted), np.int32)
    _gallop(known, wanted, found=found)
    return found


@kernel
def _gallop(known: Array, wanted: Array, found: Array) -> None:
    """Go on from the last position in steps that double and then halve, which suits few hashes as well as many."""
    below = 0  # So many known hashes are below the wanted one.
    for at in range(len(wanted)):
        step = 1
        while below + step <= len(known) and known[below + step - 1] < wanted[at]:
            below, step = below + step, 2 * step
        while step > 1:
            step //= 2
            below += step * (below + step <= len(known) and known[below + step - 1] < wanted[at])
        found[at] = below if below < len(known) and known[below] == wanted[at] else -1
        below += found[at] >= 0 and (at + 1 == len(wanted) or wanted[at + 1] != wanted[at])
