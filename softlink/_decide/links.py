"""From probabilities to links: the cut-off, and how many partners a row may have."""

from itertools import compress, pairwise
from typing import TypeAlias

import numpy as np

from .._runtime.arrays import Array, group_by, run_heads
from .._runtime.work import Work
from .rivals import Graph

# Whether a left row, and whether a right row, has at most one partner.
Exclusive: TypeAlias = tuple[bool, bool]

EXCLUSIVE: dict[str, Exclusive] = {
    "1:1": (True, True),
    "m:1": (True, False),
    "1:m": (False, True),
    "m:m": (False, False),
}

_STRONG = 0.7
_RARE = 0.015
_LOWEST_CUTOFF = 0.25
_ASSIGNED_AT_ONCE = 5000


def infer_exclusive(graph: Graph, probability: Array) -> Exclusive:
    """Call a side exclusive if hardly any of its records with a strong partner has a second."""
    partners = (np.bincount(ends[probability > _STRONG]) for ends in graph.ends)
    left, right = (bool((count > 1).sum() <= _RARE * (count > 0).sum()) for count in partners)
    return left, right


def shared_out(graph: Graph, probability: Array, exclusive: Exclusive) -> Array:
    """Where a record has one partner at most but probabilities that add up to more, share 1 out by the odds."""
    if not any(exclusive):
        return probability
    crowded, shared = graph.total(probability) > 1, probability.copy()
    for ends in compress(graph.ends, exclusive):
        over = np.flatnonzero(crowded[ends])
        odds = probability[over] / np.maximum(1 - probability[over], 1e-12)
        shared[over] = np.minimum(shared[over], odds / np.bincount(ends[over], odds)[ends[over]])
    return shared


def best_cutoff(probability: Array, records: int, within: bool) -> float:
    """Return a cut-off for the highest F1, given the number of records in the smaller table.

    With exact probabilities that is half of the best F1 that they promise. They promise too much on
    hard tables, whose missed partners are often no candidates at all, so that F1 is squared first.
    Where they promise little, and few links, there may be nothing to find: the cut-off rises again.
    It rises less within one table, where a few duplicates are the usual case.
    """
    likely, total = np.sort(probability[probability >= _LOWEST_CUTOFF])[::-1], float(probability.sum())
    trusted = float((2 * np.cumsum(likely) / (np.arange(1, len(likely) + 1) + total)).max(initial=0)) ** 2
    doubt = min(1 - max(trusted, 2 * total / (records + 1)), 0.5 if within else 0.75)
    return round(max(trusted / 2, doubt, _LOWEST_CUTOFF), 6)


def choose(i: Array, j: Array, merit: Array, exclusive: Exclusive, work: Work) -> Array:
    """Return the positions of the pairs that stay when no row has more partners than it may."""
    if all(exclusive):
        return _assign(i, j, merit, work)
    if not any(exclusive):
        return np.arange(len(i))
    own, other = (i, j) if exclusive[0] else (j, i)
    order = np.lexsort((other, -merit, own))
    return np.sort(order[run_heads(own[order])])


def uncontested(i: Array, j: Array) -> Array:
    """Mark the pairs that share neither end with another."""
    return np.asarray((np.bincount(i)[i] == 1) & (np.bincount(j)[j] == 1))


def _assign(i: Array, j: Array, merit: Array, work: Work) -> Array:
    """Find the one-to-one set of pairs with the highest total merit."""
    alone = uncontested(i, j)
    contested = np.flatnonzero(~alone)
    if not len(contested):
        return np.arange(len(i))
    from scipy.sparse import coo_array, csgraph

    # The solver's time grows faster than its input, so it gets a few connected components at a time.
    a, b = (np.unique(rows[contested], return_inverse=True)[1] for rows in (i, j))
    nodes = a.max() + b.max() + 2
    count, component = csgraph.connected_components(coo_array((np.ones(len(a)), (a, b + a.max() + 1)), (nodes, nodes)))
    starts, order = group_by(component[a], count)
    cuts = starts[np.searchsorted(starts, np.arange(0, len(a), _ASSIGNED_AT_ONCE))]
    batches = [contested[order[begin:end]] for begin, end in pairwise(sorted({*cuts.tolist(), len(a)}))]
    solved = work.map(lambda at: at[_solve(i[at], j[at], merit[at])], batches, "assigning")
    return np.sort(np.concatenate([np.flatnonzero(alone), *solved]))


def _solve(i: Array, j: Array, merit: Array) -> Array:
    from scipy.sparse import csgraph, csr_array

    a, b = (np.unique(rows, return_inverse=True)[1].astype(np.int32) for rows in (i, j))
    rows, columns = a.max() + 1, b.max() + 1
    # Each row also gets a partner of its own with no merit, which means staying unmatched.
    # Whole numbers, because rounding errors can send the solver round in circles.
    spare = np.arange(rows, dtype=np.int32)
    gains = np.concatenate([np.rint(merit * 1e6) + 2, np.ones(rows)])
    matrix = csr_array((gains, (np.concatenate([a, spare]), np.concatenate([b, columns + spare]))))
    partner = csgraph.min_weight_full_bipartite_matching(matrix, maximize=True)[1]
    return np.flatnonzero(partner[a] == b)
