"""Cut the groups that break a rule or a label into parts that do not, and cut no more than that."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._core.arrays import Array, ranks_within, run_heads
from .average_linkage import ClusterGraph, agglomerate, summed_fingerprints

# Each round completes a part of every group, or nearly. Of a group with more parts, only look-alikes are rejoined.
_MOST_ROUNDS = 100


def split(graph: ClusterGraph, groups: Array, known: Array, cutoff: float) -> Array:
    """Return the part of each node. The `known` groups lie within the `groups`, and are never cut."""
    broken = graph.broken(groups)[groups]
    if not broken.any():
        return groups
    i, j = graph.pairs
    inner = broken[i] & (groups[i] == groups[j])
    inside = replace(graph, pairs=(i[inner], j[inner]), probability=graph.probability[inner])
    parts = agglomerate(inside, pd.factorize(np.where(broken, -1 - known, groups))[0], cutoff)

    # Parts that look nothing alike were one entity all the same. The largest takes in each one that it may.
    waiting = np.unique(parts[broken])
    group = np.zeros(len(parts), np.int64)
    group[parts] = groups
    sizes, fingerprints = np.bincount(parts), summed_fingerprints(parts, graph.fingerprints)
    waiting = waiting[np.lexsort((fingerprints[waiting], -sizes[waiting], group[waiting]))]
    nodes = np.flatnonzero(broken)
    few = graph.among(nodes)
    for _ in range(_MOST_ROUNDS):
        if not len(waiting):
            break
        heads = run_heads(group[waiting])
        others, largest = waiting[~heads], waiting[heads][np.cumsum(heads) - 1][~heads]
        allowed = ~few.separates(parts[nodes], others, largest)
        parent = _joined(few, parts[nodes], others[allowed], largest[allowed])
        parts[nodes] = parent[parts[nodes]]
        is_complete = heads & ~np.isin(waiting, largest[allowed])
        waiting = waiting[~is_complete & (parent[waiting] == waiting)]
    return parts


def _joined(graph: ClusterGraph, parts: Array, small: Array, large: Array) -> Array:
    """Return each part's parent. Where the small ones clash with each other, only the first half joins, and so on."""
    count = parts.max() + 1
    most, rank = np.bincount(large, minlength=count), ranks_within(large)
    while True:
        parent, joins = np.arange(count), rank < most[large]
        parent[small[joins]] = large[joins]
        broken = np.flatnonzero(graph.broken(parent[parts]))
        if not (clashing := broken[most[broken] > 1]).size:
            return parent
        most[clashing] //= 2
