"""Which pairs of rows are links."""

import heapq
from collections.abc import Callable

import numpy as np
import pandas as pd

from .._core.arrays import Array, best_in_groups, group_by, owners, ranges, ranks_within, run_heads, starts_of
from .._core.kernel import kernel
from .._core.pairs import Pairs, components, concatenated, distinct_pairs, pair_keys, pairs_with_first
from .._records import Mode
from .average_linkage import summed_fingerprints
from .clusters import entities
from .scored import Links, ScoredPairs, needed_copies, row_probability, to_rows

# The one-to-one links with the highest total merit.
# A record stands for all of its copies, so this is a transportation problem: each pair of records gets a number of
# links. It is solved by shortest augmenting paths. A row may also stay unlinked, which ends most paths after a few
# steps, however large the connected component.

# Merits become whole numbers, whose sums are exact.
_RESOLUTION = 1e6


def assign(pairs: Pairs, merit: Array, copies: tuple[Array, Array], fingerprints: tuple[Array, Array]) -> Array:
    """Return how many links each pair gets, given the copies and fingerprints of the left and right records."""
    i, j = pairs
    links = np.minimum(copies[0][i], copies[1][j]).astype(np.int64)
    contested = np.flatnonzero((np.bincount(i)[i] > 1) | (np.bincount(j)[j] > 1))
    if not len(contested):
        return links
    gains = np.rint(merit[contested] * _RESOLUTION).astype(np.int64) + 1

    # One numbering for both tables. The side with more copies is the cheaper one to be searched for.
    room, content = np.concatenate(copies).astype(np.int64), np.concatenate(fingerprints)
    i, j = i[contested], j[contested] + len(copies[0])
    component = components(len(room), (i, j))[i]
    i, j = np.where(np.bincount(component, room[i] - room[j])[component] > 0, (j, i), (i, j))

    # Records with the strongest claims go first, and are seldom moved. Ties go by content, not by position.
    (lefts, a), (rights, b) = _ranked(i, gains, content), _ranked(j, gains, content)
    order = np.lexsort((b, a))
    a, b, flow = a[order], b[order] + len(lefts), np.zeros(len(order), np.int64)
    spare = room[np.concatenate([lefts, rights])]
    starts, incident = group_by(np.concatenate([a, b]), len(spare))
    _augment(len(lefts), starts, incident % len(a), a, b, gains[order], spare=spare, flow=flow)
    links[contested[order]] = flow
    return links


def _ranked(records: Array, gains: Array, fingerprints: Array) -> tuple[Array, Array]:
    """Return the distinct records by falling best gain, and the rank of each of `records` among them."""
    distinct, at = np.unique(records, return_inverse=True)
    best = np.zeros(len(distinct), np.int64)
    np.maximum.at(best, at, gains)
    order = np.lexsort((fingerprints[distinct], -best))
    return distinct[order], np.argsort(order)[at]


@kernel
def _augment(
    lefts: int, starts: Array, incident: Array, a: Array, b: Array, gains: Array, spare: Array, flow: Array
) -> None:
    """Place the copies of each left node in turn, moving earlier ones where that gains more than it loses.

    Nodes below `lefts` are on the left, and `incident` lists each node's pairs. The prices of a pair's two
    nodes add up to its gain at least, and exactly if it has links: that proves the result to be the best.
    """
    far = np.iinfo(np.int64).max
    price, distance, via = np.zeros(len(spare), np.int64), np.full(len(spare), far), np.zeros(len(spare), np.int64)
    for root in range(lefts):
        for pair in incident[starts[root] : starts[root + 1]]:
            price[root] = max(price[root], gains[pair] - price[b[pair]])
        while spare[root] and price[root]:
            # Dijkstra's search for the cheapest end: a right node with room, or a left node that gives up a link.
            distance[root], end, cost = 0, root, price[root]
            queue, seen = [(0, 0, root)], [root]
            while queue and queue[0][0] < cost:
                reached, _, node = heapq.heappop(queue)
                if reached > distance[node]:
                    continue
                for pair in incident[starts[node] : starts[node + 1]]:
                    if node >= lefts and not flow[pair]:
                        continue
                    other = b[pair] if node < lefts else a[pair]
                    further = reached + price[node] + price[other] - gains[pair]
                    if further < min(distance[other], cost):
                        seen.append(other)
                        distance[other], via[other] = further, pair
                        heapq.heappush(queue, (further, len(seen), other))
                        if other < lefts and further + price[other] < cost:
                            end, cost = other, further + price[other]
                        elif other >= lefts and spare[other]:
                            end, cost = other, further

            for node in seen:
                if distance[node] < cost:
                    price[node] += (cost - distance[node]) * (-1 if node < lefts else 1)
                distance[node] = far

            # Move as many copies as the path has room for.
            moved, node = min(spare[root], spare[end]) if end >= lefts else spare[root], end
            while node != root:
                moved = min(moved, flow[via[node]]) if node < lefts else moved
                node = b[via[node]] if node < lefts else a[via[node]]
            spare[root] -= moved
            spare[end] -= moved if end >= lefts else 0
            while end != root:
                flow[via[end]] += -moved if end < lefts else moved
                end = b[via[end]] if end < lefts else a[via[end]]


def deal_copies(records: Array, links: Array, record_of_row: Array) -> Array:
    """Give each pair as many rows of its record as it has `links`, and no row twice. Earlier pairs choose first."""
    starts, rows = group_by(record_of_row, 0)
    order = np.argsort(records, kind="stable")
    before = starts_of(links[order])[:-1]
    taken = np.empty(len(records), np.int64)
    taken[order] = before - np.maximum.accumulate(np.where(run_heads(records[order]), before, 0))
    dealt: Array = rows[ranges(starts[records] + taken, links)]
    return dealt


def links(scored: ScoredPairs) -> Links:
    """Return the linked rows, in the order of the left table, best link first."""
    limits, contenders = scored.limits, _contenders(scored)
    if scored.links_entities:
        free = _between_entities(scored, to_rows(scored, contenders, needed_copies(scored))[0])
    elif all(limits.exclusive) and scored.given is None and not scored.one_table:
        free = _one_to_one(scored, scored.pairs.take(contenders))
    else:
        free = _within_limits(scored, to_rows(scored, contenders, needed_copies(scored))[0])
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
    left, right = scored.left, scored.right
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
    if scored.one_table:
        clusters = entities(scored).clusters
        return rows.take(clusters[rows.i] == clusters[rows.j])
    contest = pair_keys(rows.i, pd.factorize(sources)[0])
    order = np.lexsort((rows.j, -_merit(scored, rows), contest))
    return rows.take(order[run_heads(contest[order]) | (sources[order] == 0)])
