"""Which pairs of rows are links."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .._core.arrays import Array, owners, ranks_within, run_heads
from .._core.pairs import concatenated, distinct_pairs, pair_keys
from .assignment import assign, deal_copies
from .clusters import entities
from .scored import Links, ScoredPairs, row_probability, to_rows


def links(scored: ScoredPairs) -> Links:
    """Return the linked rows, in the order of the left table, best link first."""
    limits, contenders = scored.limits, _contenders(scored)
    if all(limits.exclusive) and scored.given is None and not scored.tables.one_table:
        free = _one_to_one(scored, scored.pairs.take(contenders))
    else:
        free = _within_limits(scored, to_rows(scored, contenders, needed_only=True)[0])
    # Known matches stay whatever the limits, and use up their rows.
    known = to_rows(scored, scored.labels.at[scored.labels.match])[0]

    rows = Links(*map(np.concatenate, zip(known, free, strict=True)))
    labelled = np.arange(len(rows.i)) < len(known.i)
    at = np.lexsort((rows.j, -rows.score, -_merit(scored, rows), ~labelled, rows.i))
    if limits.top_k is not None:
        at = at[(ranks_within(rows.i[at]) < limits.top_k) | labelled[at]]
    return rows.take(at)


def link_between(scored: ScoredPairs, i: int, j: int, all_links: Callable[[], Links]) -> Links:
    """Return the link between two rows, or none. `all_links`, which may be too many, is called only if they compete."""
    tables = scored.tables
    if scored.limits.caps_partners:
        rows = all_links()
        return rows.take((rows.i == i) & (rows.j == j))
    [a], [b] = tables.record_pairs((np.array([i]), np.array([j])))
    linked = scored.accepted() & (scored.pairs.i == a) & (scored.pairs.j == b)
    if scored.given is not None:
        given = distinct_pairs(*concatenated(scored.given, scored.labelled.rows), tables.one_table)
        linked &= ((given[0] == i) & (given[1] == j)).any()
    link = scored.pairs.take(linked)
    return link._replace(i=np.full(len(link.i), i), j=np.full(len(link.i), j))


def _contenders(scored: ScoredPairs) -> Array:
    """Return the places of the unlabelled candidates that are good enough to be links."""
    free = scored.accepted() & (row_probability(scored, scored.pairs) >= (scored.limits.min_probability or 0))
    free[scored.labels.at] = False
    return np.flatnonzero(free)


def _merit(scored: ScoredPairs, rows: Links) -> Array:
    return rows.probability if scored.limits.min_score is None else rows.score


def _one_to_one(scored: ScoredPairs, pairs: Links) -> Links:
    """Assign records, and only then deal out their copies, which may be thousands."""
    left, right = scored.tables.left, scored.tables.right
    used = scored.pairs.take(scored.labels.at[scored.labels.match])
    pairs = pairs.take(~np.isin(pairs.i, used.i) & ~np.isin(pairs.j, used.j))
    pairs = pairs._replace(probability=row_probability(scored, pairs))
    pairs = pairs.take(np.lexsort((right.fingerprints[pairs.j], left.fingerprints[pairs.i], -_merit(scored, pairs))))
    counts = assign(
        pairs[:2], _merit(scored, pairs), (left.copies, right.copies), (left.fingerprints, right.fingerprints)
    )
    i, j = deal_copies(pairs.i, counts, left.record_of_row), deal_copies(pairs.j, counts, right.record_of_row)
    return pairs.take(owners(counts))._replace(i=i, j=j)


def _within_limits(scored: ScoredPairs, rows: Links) -> Links:
    """Keep the best pairs of rows, so that no row has more partners than it may."""
    tables, labelled, exclusive = scored.tables, scored.labelled, scored.limits.exclusive
    if (sources := tables.right.sources) is not None:
        rows = _one_per_source(scored, rows, sources[tables.right.record_of_row[rows.j]])
    if not any(exclusive):
        return rows
    for side in np.flatnonzero(exclusive):
        rows = rows.take(~np.isin(rows[side], labelled.rows[side][labelled.match]))
    left, right = (table.fingerprints[table.record_of_row] for table in (tables.left, tables.right))
    if all(exclusive):
        once = np.ones(len(left), np.int64), np.ones(len(right), np.int64)
        return rows.take(assign(rows[:2], _merit(scored, rows), once, (left, right)) > 0)
    own, other, content = (rows.i, rows.j, right) if exclusive[0] else (rows.j, rows.i, left)
    order = np.lexsort((other, content[other], -_merit(scored, rows), own))
    return rows.take(order[run_heads(own[order])])


def _one_per_source(scored: ScoredPairs, rows: Links, sources: Array) -> Links:
    """Keep the links within clusters. A new row is in none, and keeps its best link into each source."""
    if scored.tables.one_table:
        clusters = entities(scored).clusters
        return rows.take(clusters[rows.i] == clusters[rows.j])
    contest = pair_keys(rows.i, pd.factorize(sources)[0])
    order = np.lexsort((rows.j, -_merit(scored, rows), contest))
    return rows.take(order[run_heads(contest[order]) | (sources[order] == 0)])
