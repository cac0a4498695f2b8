"""Find answers that cannot all be right."""

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.pairs import Exclusive, LabelledPairs, components, pair_keys


def contradiction(labelled: LabelledPairs, one_table: bool, exclusive: Exclusive) -> Array:
    """Return the places of a few labels that contradict each other, or none."""
    (i, j), match, _ = labelled
    if one_table:
        return _chain_against_a_no(labelled)
    keys = pair_keys(i, j)
    if len(both := np.intersect1d(keys[match], keys[~match])):
        return np.flatnonzero(keys == both[0])
    matches = np.flatnonzero(match)
    matches = matches[~pd.Index(keys[matches]).duplicated()]
    for rows in (labelled.rows[side][matches] for side in np.flatnonzero(exclusive)):
        if len(crowded := rows[pd.Index(rows).duplicated()]):
            return np.asarray(matches[rows == crowded[0]])
    return np.empty(0, int)


def _chain_against_a_no(labelled: LabelledPairs) -> Array:
    """Return a non-match, and the shortest chain of matches that joins its two rows."""
    from scipy.sparse import coo_array, csgraph

    codes, rows = pd.factorize(np.concatenate(labelled.rows))
    (i, j), match = np.split(codes.astype(np.int32), 2), labelled.match
    groups = components(len(rows), (i[match], j[match]))
    denied = np.flatnonzero(~match & (groups[i] == groups[j]))[:1]
    if not len(denied):
        return denied
    graph = coo_array((np.ones(match.sum()), (i[match], j[match])), (len(rows), len(rows))).tocsr()
    _, before = csgraph.breadth_first_order(graph, i[denied[0]], directed=False)
    chain: list[int] = []
    row = j[denied[0]]
    while before[row] >= 0:
        joins = match & (((i == row) & (j == before[row])) | ((j == row) & (i == before[row])))
        chain, row = [*chain, joins.argmax()], before[row]
    return np.array([*chain, *denied], int)
