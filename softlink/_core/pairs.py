"""Pairs of positions. In one table a pair is (later, earlier), as in recordlinkage."""

from typing import TypeAlias

import numpy as np

from .arrays import Array, distinct

Pairs: TypeAlias = tuple[Array, Array]

NO_PAIRS: Pairs = np.empty(0, np.int32), np.empty(0, np.int32)
SIDES = ("left", "right")

# Whether a left row, and whether a right row, has at most one partner.
Exclusive: TypeAlias = tuple[bool, bool]
EXCLUSIVE: dict[str, Exclusive] = {
    "1:1": (True, True),
    "m:1": (True, False),
    "1:m": (False, True),
    "m:m": (False, False),
}


def distinct_pairs(i: Array, j: Array, one_table: bool) -> Pairs:
    """Sort pairs and drop repeats; within one table, also mirror pairs and a position paired with itself."""
    if one_table:
        i, j = np.maximum(i, j)[i != j], np.minimum(i, j)[i != j]
    return from_keys(distinct(pair_keys(i, j), overwrite=True))


def pair_keys(i: Array, j: Array) -> Array:
    """Return one integer for each pair, in the pairs' own order of sorting."""
    keys = i.astype(np.int64)
    keys <<= 32
    keys |= j
    return keys


def unordered_keys(a: Array, b: Array) -> Array:
    """Return `pair_keys` that are the same for a pair and its mirror."""
    return pair_keys(np.maximum(a, b), np.minimum(a, b))


def from_keys(keys: Array) -> Pairs:
    """Return the pairs that have these `pair_keys`."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def concatenated(some: Pairs, more: Pairs) -> Pairs:
    """Return one list of pairs followed by another."""
    return np.concatenate([some[0], more[0]]), np.concatenate([some[1], more[1]])


def components(size: int, pairs: Pairs) -> Array:
    """Return the connected component of each node."""
    if not len(pairs[0]):
        return np.arange(size, dtype=np.int32)
    from scipy.sparse import coo_array, csgraph

    return np.asarray(csgraph.connected_components(coo_array((np.ones(len(pairs[0])), pairs), (size, size)))[1])


def pairs_with_first(codes: Array, among: Array) -> Pairs:
    """Pair each position that a mask marks with the first one that has its code."""
    at = np.flatnonzero(among)
    _, firsts, group = np.unique(codes[at], return_index=True, return_inverse=True)
    return at, at[firsts][group]
