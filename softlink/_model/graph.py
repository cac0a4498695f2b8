"""The candidates as the network sees them: a graph, in which the pairs of one record are each other's rivals."""

from functools import partial

import numpy as np

from .._compare import Evidence, rival_likeness, shortlisted
from .._core.arrays import Array, best_in_groups, group_by, run_heads
from .._core.pairs import Exclusive, from_keys, pair_keys, unordered_keys
from ..measures._kernels import dot_products
from .interface import Labels
from .network import Graph

NO_BOUND, _KNOWN_MATCH = -100, 10  # In log odds.
FAINT = 0.02  # A pair that is less likely makes no common neighbour.
_MOST_RECORDS = 20_000  # The network has seen no larger table, and is told of none.


def graph_of(evidence: Evidence, stated: Exclusive | None) -> Graph:
    """Return the graph of some candidates, given the relationship that the user asked for."""
    tables, ends = evidence.tables, evidence.ends
    is_rival = shortlisted(evidence)
    likenesses = np.zeros(ends.shape, np.float32)
    likenesses[:, is_rival] = rival_likeness(evidence.take(is_rival))
    can_link = np.concatenate([table.fingerprints != 0 for table in (tables.left, tables.right)])[: evidence.records]
    return Graph(
        ends=ends,
        is_rival=is_rival & _leads_to_another_entity(evidence),
        sees_rivals=np.broadcast_to([[True], [not evidence.is_lookup]], ends.shape),
        rival_likeness=likenesses,
        least_log_odds=np.full(len(is_rival), NO_BOUND, np.float32),
        sides=_sides(evidence),
        is_counted=(can_link & (not evidence.is_lookup)).astype(np.float32),
        settings=settings(evidence, stated),
        common_neighbours=partial(common_neighbours, ends, evidence.one_table and not evidence.has_two_sources),
    )


def with_labels(graph: Graph, evidence: Evidence, labels: Labels) -> Graph:
    """Make known matches hard to rival, and known non-matches nobody's rivals."""
    is_rival, least = graph.is_rival.copy(), graph.least_log_odds.copy()
    least[evidence.same] = least[labels.at[labels.match]] = _KNOWN_MATCH
    is_rival[labels.at] = labels.match
    return graph._replace(is_rival=is_rival, least_log_odds=least)


def among(graph: Graph, at: Array) -> Graph:
    """Keep some of the pairs, and only the records that they hold or that are counted."""
    is_used = graph.is_counted > 0
    is_used[graph.ends[:, at]] = True
    ends = (np.cumsum(is_used, dtype=np.int32) - 1)[graph.ends[:, at]]
    return graph._replace(
        ends=ends,
        is_rival=graph.is_rival[at],
        sees_rivals=graph.sees_rivals[:, at],
        rival_likeness=graph.rival_likeness[:, at],
        least_log_odds=graph.least_log_odds[at],
        sides=graph.sides[is_used],
        is_counted=graph.is_counted[is_used],
        common_neighbours=partial(common_neighbours, ends, not graph.sides.any()),
    )


def between_clusters(found: Evidence, clusters: Array) -> tuple[Evidence, Graph, Array]:
    """Make a graph in which each cluster of one table is one record, given the cluster of each record.

    Of the pairs between two clusters, that of median likeness stands for all. Return those pairs, their graph, and the
    place among them of the one that stands for each pair `found`.
    """
    keys = unordered_keys(clusters[found.i], clusters[found.j])
    order = np.lexsort((found.likeness, keys))
    firsts = np.flatnonzero(run_heads(keys[order]))
    medians = order[firsts + np.diff(firsts, append=len(keys)) // 2]
    typical, ends = found.take(medians), np.array(from_keys(keys[medians]))
    graph = graph_of(typical, None)._replace(
        ends=ends,
        is_rival=np.ones(len(medians), bool),
        is_counted=np.isin(np.arange(found.records), ends).astype(np.float32),
        settings=settings(found, None, between_clusters=True),
        common_neighbours=partial(common_neighbours, ends, True),
    )
    return typical, graph, np.searchsorted(keys[medians], keys)


def settings(evidence: Evidence, stated: Exclusive | None, between_clusters: bool = False) -> Array:
    """Return a row for each side: what kind of task this is, what the user has stated, and the tables' sizes."""
    tables = evidence.tables
    if evidence.one_table:
        stated = None if tables.left.sources is None else (True, True)
    has_one = np.array(stated or (False, False))
    sizes = np.log(np.clip([tables.counts.records[0], tables.counts.records[-1]], 1, _MOST_RECORDS)) / 5 - 1
    is_one_table = evidence.one_table and not evidence.has_two_sources
    is_unseen = evidence.is_lookup and len(tables.counts.records) == 1  # The fit saw only the reference.
    has_several = ~has_one & (stated is not None)
    columns = is_one_table, is_unseen, has_one, has_several, sizes, sizes[::-1], between_clusters
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)


def common_neighbours(ends: Array, has_triangles: bool, weights: Array) -> Array:
    """Sum, for each pair, the products of the weights on the paths of two steps between its records."""
    if not has_triangles:
        return np.zeros_like(weights)
    used, records = np.flatnonzero(weights > FAINT), int(ends.max(initial=0)) + 1
    starts, order = group_by(ends[:, used].ravel(), records)
    rows = starts, ends[::-1, used].ravel()[order], np.tile(weights[used], 2).astype(float)[order]
    return dot_products(rows, rows, records, *ends).astype(np.float32)


def _sides(evidence: Evidence) -> Array:
    left = evidence.tables.left
    if left.sources is not None and evidence.has_two_sources:
        return np.asarray(left.sources != left.sources.min(), np.int8)
    return (np.arange(evidence.records) >= left.size).astype(np.int8)


def _leads_to_another_entity(evidence: Evidence) -> Array:
    """Of the pairs between two entities of `same_if`, mark only the nearest. Mark none within an entity."""
    marks = nearest_between_entities(evidence) == np.arange(len(evidence.i))
    marks[evidence.same] &= not evidence.one_table
    return np.asarray(marks)


def nearest_between_entities(evidence: Evidence) -> Array:
    """Return, for each pair, the place of the nearest one between the same two entities of `same_if`."""
    left, right = evidence.tables.left, evidence.tables.right
    if left.entities is None and right.entities is None:
        return np.arange(len(evidence.i))
    mine = evidence.i if left.entities is None or evidence.is_lookup else left.entities[evidence.i]
    theirs = evidence.j if right.entities is None else right.entities[evidence.j]
    keys = unordered_keys(mine, theirs) if evidence.one_table else pair_keys(mine, theirs)
    nearest = best_in_groups(keys, evidence.likeness)
    return np.asarray(nearest[np.searchsorted(keys[nearest], keys)])
