"""The one-to-one links with the highest total merit.

A record stands for all of its copies, so this is a transportation problem: each pair of records gets
a number of links. It is solved by shortest augmenting paths. A row may also stay unlinked, which ends
most paths after a few steps, however large the connected component.
"""

import heapq

import numpy as np

from .._core.arrays import Array, group_by, ranges, run_heads, starts_of
from .._core.kernel import kernel
from .._core.pairs import Pairs, components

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
