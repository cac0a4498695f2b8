"""Choose among pairs so that no row has more partners than it may."""

from itertools import pairwise

import numpy as np

from .._options import Exclusive
from .._runtime.arrays import Array, group_by, run_heads
from .._runtime.work import Work

_ASSIGNED_AT_ONCE = 5000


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
