"""From probabilities to clusters, by average linkage: one good pair does not join two clusters."""

import numpy as np
import pandas as pd

from .._runtime.arrays import Array
from .._runtime.pairs import Pairs, pair_keys

# The search finds only some of the pairs between two large clusters. This many are expected for each
# member of the smaller one; those of them that it did not find count as probability 0.
_EXPECTED = 4


def cluster(size: int, pairs: Pairs, probability: Array, cutoff: float, together: Pairs, apart: Pairs) -> Array:
    """Return a cluster for each node. Two clusters merge while their mean probability reaches `cutoff`.

    The pairs in `together` always share a cluster, and those in `apart` never do.
    """
    labels = components(size, together)
    if (labels[apart[0]] == labels[apart[1]]).any():
        raise ValueError("labels contradict each other: known matches join two rows that are a known non-match.")
    a, b = (labels[np.concatenate(ends)] for ends in zip(pairs, apart, strict=True))
    sums = np.concatenate([probability, np.full(len(apart[0]), -np.inf)])
    counts = np.ones(len(sums))
    sizes = np.bincount(labels, minlength=size)
    parent = np.arange(size, dtype=np.int32)
    while True:
        a, b, sums, counts = _contracted(a, b, sums, counts)
        smaller, larger = np.minimum(sizes[a], sizes[b]), np.maximum(sizes[a], sizes[b])
        means = sums / np.maximum(counts, smaller * np.minimum(larger, _EXPECTED))
        good = np.flatnonzero(means >= cutoff)
        if not len(good):
            return _roots(parent)[labels]
        # Clusters that are each other's best merge all at once. Scrambled ties let many do so.
        merit = means[good].round(9) + pd.util.hash_array(pair_keys(a[good], b[good])) * 2.0**-96
        best = np.full(size, -1.0)
        np.maximum.at(best, a[good], merit)
        np.maximum.at(best, b[good], merit)
        mutual = good[(merit == best[a[good]]) & (merit == best[b[good]])]
        mutual = mutual[
            ~pd.Index(np.column_stack([a[mutual], b[mutual]]).ravel()).duplicated().reshape(-1, 2).any(axis=1)
        ]
        parent[a[mutual]] = b[mutual]
        sizes[b[mutual]] += sizes[a[mutual]]
        # A cluster with no good neighbour is finished.
        live = (best[a] >= 0) & (best[b] >= 0)
        a, b, sums, counts = parent[a[live]], parent[b[live]], sums[live], counts[live]


def _contracted(a: Array, b: Array, sums: Array, counts: Array) -> tuple[Array, Array, Array, Array]:
    """Add up the edges between the same two clusters, and drop those within one."""
    between = a != b
    edge, keys = pd.factorize(pair_keys(np.maximum(a, b), np.minimum(a, b))[between])
    ends = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    return *ends, np.bincount(edge, sums[between]), np.bincount(edge, counts[between])


def _roots(parent: Array) -> Array:
    while not np.array_equal(parent, above := parent[parent]):
        parent = above
    return parent


def components(size: int, pairs: Pairs) -> Array:
    """Return the connected component of each node."""
    if not len(pairs[0]):
        return np.arange(size, dtype=np.int32)
    from scipy.sparse import coo_array, csgraph

    return np.asarray(csgraph.connected_components(coo_array((np.ones(len(pairs[0])), pairs), (size, size)))[1])
