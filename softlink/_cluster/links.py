"""Which pairs of rows are links."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .._core.arrays import Array, best_in_groups, owners, ranks_within, run_heads
from .._core.pairs import Pairs, concatenated, distinct_pairs, pair_keys, pairs_with_first
from .._preprocess import Mode
from .assignment import assign, deal_copies
from .average_linkage import summed_fingerprints
from .clusters import entities
from .scored import Links, ScoredPairs, needed_copies, row_probability, to_rows


def links(scored: ScoredPairs) -> Links:
    """Return the linked rows, in the order of the left table, best link first."""
    limits, contenders = scored.limits, _contenders(scored)
    if scored.links_entities:
        free = _between_entities(scored, to_rows(scored, contenders, needed_copies(scored))[0])
    elif all(limits.exclusive) and scored.given is None and not scored.tables.one_table:
        free = _one_to_one(scored, scored.pairs.take(contenders))
    else:
        free = _within_limits(scored, to_rows(scored, contenders, needed_copies(scored))[0])
    # Known matches stay whatever the limits, and use up their rows.
    known = to_rows(scored, scored.labels.at[scored.labels.match])[0]

    rows = Links(*map(np.concatenate, zip(known, free, strict=True)))
    labelled = np.arange(len(rows.i)) < len(known.i)
    at = ranked(scored, rows, labelled)
    if limits.top_k is not None:
        at = at[(ranks_within(rows.i[at]) < limits.top_k) | labelled[at]]
    return rows.take(at)


def ranked(scored: ScoredPairs, rows: Links, is_first: Array | bool = False) -> Array:
    """Return the order of some pairs: by left row, then the best first. Ties go by content."""
    merit = np.where(is_first, np.inf, _merit(scored, rows))
    return np.lexsort((rows.j, scored.tables.right.contents[rows.j], -rows.score, -merit, rows.i))


def link_between(scored: ScoredPairs, i: int, j: int, all_links: Callable[[], Links]) -> Links:
    """Return the link between two rows, or none. `all_links`, which may be too many, is called only if they compete."""
    tables = scored.tables
    if scored.caps_partners:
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
    tables, labelled = scored.tables, scored.labelled
    if (sources := tables.right.sources) is not None:
        rows = _one_per_source(scored, rows, sources[tables.right.record_of_row[rows.j]])
    if not any(scored.limits.exclusive):
        return rows
    known = labelled.rows[0][labelled.match], labelled.rows[1][labelled.match]
    return rows.take(_exclusive(scored, rows, known, (tables.left.contents, tables.right.contents)))


def _between_entities(scored: ScoredPairs, rows: Links) -> Links:
    """Link a row to the best row of each entity, and count an entity as one partner."""
    tables, labelled = scored.tables, scored.labelled
    # Rows that are looked up do not sway each other.
    left = np.arange(tables.left.rows) if tables.mode is Mode.LOOKUP else tables.left.entity_of_row
    left, right = _first_rows(left), _first_rows(tables.right.entity_of_row)
    i, j = (ends[labelled.match] for ends in labelled.rows)
    rows = rows.take(~np.isin(pair_keys(rows.i, right[rows.j]), pair_keys(i, right[j])))
    merits = _merit(scored, rows), rows.score, tables.right.contents[rows.j], -rows.j
    rows = rows.take(best_in_groups(pair_keys(rows.i, right[rows.j]), *merits))
    if not any(scored.limits.exclusive):
        return rows

    between = rows._replace(i=left[rows.i], j=right[rows.j])
    keys = pair_keys(between.i, between.j)
    between = between.take(best := best_in_groups(keys, _merit(scored, rows)))
    contents = summed_fingerprints(left, tables.left.contents), summed_fingerprints(right, tables.right.contents)
    won = best[_exclusive(scored, between, (left[i], right[j]), contents)]
    return rows.take(np.isin(keys, keys[won]) | np.isin(keys, pair_keys(left[i], right[j])))


def _first_rows(groups: Array) -> Array:
    """Name each row's group by its first row."""
    return pairs_with_first(groups, np.ones(len(groups), bool))[1]


def _exclusive(scored: ScoredPairs, pairs: Links, known: Pairs, contents: tuple[Array, Array]) -> Array:
    """Return the places of the pairs that a stated relationship leaves beside the `known` matches."""
    exclusive, free = scored.limits.exclusive, np.ones(len(pairs.i), bool)
    for side in np.flatnonzero(exclusive):
        free &= ~np.isin(pairs[side], known[side])
    at, pairs = np.flatnonzero(free), pairs.take(free)
    if all(exclusive):
        once = np.ones(len(contents[0]), np.int64), np.ones(len(contents[1]), np.int64)
        return np.asarray(at[assign(pairs[:2], _merit(scored, pairs), once, contents) > 0])
    own, other, content = (pairs.i, pairs.j, contents[1]) if exclusive[0] else (pairs.j, pairs.i, contents[0])
    return np.asarray(at[best_in_groups(own, _merit(scored, pairs), ~content[other], -other)])


def _one_per_source(scored: ScoredPairs, rows: Links, sources: Array) -> Links:
    """Keep the links within clusters. A new row is in none, and keeps its best link into each source."""
    if scored.tables.one_table:
        clusters = entities(scored).clusters
        return rows.take(clusters[rows.i] == clusters[rows.j])
    contest = pair_keys(rows.i, pd.factorize(sources)[0])
    order = np.lexsort((rows.j, -_merit(scored, rows), contest))
    return rows.take(order[run_heads(contest[order]) | (sources[order] == 0)])
