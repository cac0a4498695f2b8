"""Why two rows share a cluster though they are no link, or share none though they are one."""

import numpy as np

from .._cluster import candidate_rows
from .._core.arrays import Array
from .._preprocess import NEW
from .explain_wording import row_described, row_name
from .result import Result

_MOST_NAMED = 3


def why_together(result: Result, i: int, j: int) -> str:
    """Finish "in the same cluster ..."."""
    mine, theirs = _earlier_ids(result, i, j)
    if mine == theirs != NEW:
        return f"because both had the id {mine} in previous"
    between = _rows_between(result, i, j)
    if not between:
        return "because the rows of that cluster are alike on average"
    if len(between) == 1:
        return f"through {row_described(result, 0, between[0])}"
    more = f" and {len(between) - _MOST_NAMED:,} more" if len(between) > _MOST_NAMED else ""
    return f"through {', then '.join(row_name(result, 0, row) for row in between[:_MOST_NAMED])}{more}"


def why_apart(result: Result, i: int, j: int) -> str:
    """Finish "in different clusters, because ..."."""
    scored, clusters = result.linkage.scored, result.linkage.clusters
    table, labelled, both = scored.tables.left, scored.labelled, clusters[[i, j]]
    a, b = (rows[~labelled.match] for rows in labelled.rows)
    if (parting := np.isin(clusters[a], both) & np.isin(clusters[b], both)).any():
        return f"you labelled {row_name(result, 0, a[parting][0])} and {row_name(result, 0, b[parting][0])} as no match"
    for rule in table.rules:
        if rule.take(table.record_of_row).separates(clusters.astype(np.int32), both[:1], both[1:])[0]:
            return f"one cluster of all their rows would break the rule {rule.name}"
    if table.previous is not None and all((table.previous.ids[clusters == one] != NEW).any() for one in both):
        return "previous made them two entities, which only a label joins"
    return "the other rows of those clusters are too unlike each other"


def _earlier_ids(result: Result, i: int, j: int) -> list[int]:
    previous = result.linkage.scored.tables.left.previous
    return [NEW, NEW] if previous is None else list(previous.ids[[i, j]].tolist())


def _rows_between(result: Result, i: int, j: int) -> list[int]:
    """Return the rows on the likeliest chain of other pairs from one row to the other, within their cluster."""
    from scipy.sparse import coo_array, csgraph

    scored, clusters = result.linkage.scored, result.linkage.clusters
    # The nodes are records, unless the user's pairs set copies apart.
    node_of_row, pairs = scored.tables.left.record_of_row, scored.pairs
    if scored.given is not None:
        node_of_row, (pairs, _) = np.arange(len(clusters)), candidate_rows(scored)
    members = np.flatnonzero(clusters == clusters[i])
    nodes, firsts = np.unique(node_of_row[members], return_index=True)
    start, end = node_of_row[i], node_of_row[j]
    direct = np.isin(pairs.i, (start, end)) & np.isin(pairs.j, (start, end))
    pairs = pairs.take(np.isin(pairs.i, nodes) & np.isin(pairs.j, nodes) & ~direct & (pairs.probability > 0))

    costs = _step_costs(pairs.probability, scored.passes(pairs.score, pairs.probability))
    ends = np.searchsorted(nodes, [pairs.i, pairs.j]).astype(np.int32)
    start, end = np.searchsorted(nodes, [start, end])
    graph = coo_array((costs, tuple(ends)), (len(nodes), len(nodes)))
    _, towards_end = csgraph.dijkstra(graph, directed=False, indices=end, return_predecessors=True)
    chain, node = [], towards_end[start]
    while node >= 0 and node != end:
        chain.append(int(members[firsts[node]]))
        node = towards_end[node]
    return chain


def _step_costs(probability: Array, linked: Array) -> Array:
    """Prefer links to any other steps, then few steps, then likely ones."""
    return np.asarray(np.where(linked, 1, len(linked) + 1) * (2 - probability))
