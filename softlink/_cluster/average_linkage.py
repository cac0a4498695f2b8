"""Clusters by average linkage under hard rules: one good pair does not join two clusters.

Each step looks only at a cluster and its neighbours, and ties go by the nodes' fingerprints. So a
connected component gets the same clusters alone as in any company, and in any order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, best_in_groups, distinct, numbered, ranks_within, run_heads
from .._core.pairs import NO_PAIRS, Pairs, components, from_keys, pair_keys, unordered_keys
from .._records import Rule

_EXPECTED_PAIRS = 5  # Between two clusters, for each member of the smaller. Those that no search found count as 0.
_SURROUNDED = 0.7  # A cluster is part of a larger one if the pairs that leave it on all sides are this likely.
_DWARFED = 8  # A cluster takes in several others at once only if each is this many times smaller than itself.
_ASTRAY = 4  # A record leaves its cluster if it has this many times as many links into another.


class PairTally(NamedTuple):
    """The summed probability and the number of some compared pairs."""

    total: Array
    pairs: Array


def linkage(between: PairTally, leaving: PairTally, smaller: Array, larger: Array) -> tuple[Array, Array]:
    """Say how surely two clusters are one, and how strongly they pull. This alone decides a merge.

    `between` counts their pairs with each other, and `leaving` all pairs that lead out of the
    smaller cluster. Two clusters merge if they are sure enough, those that pull hardest first.

    Among thousands of spellings of one name, each has only its nearest few as candidates, so two
    parts of the entity may share just one pair. What tells them from two entities and a stray pair
    is that good pairs lead out of such a part on all sides.
    """
    expected = smaller * np.minimum(larger, _EXPECTED_PAIRS)
    pull = between.total / np.maximum(between.pairs, expected)
    surrounded = np.minimum(between.total / between.pairs, leaving.total / np.maximum(leaving.pairs, expected))
    return np.maximum(pull, surrounded * (surrounded > _SURROUNDED)), pull


@dataclass(frozen=True)
class ClusterGraph:
    """Nodes, the probabilities of some pairs of them, and what keeps nodes out of one cluster."""

    fingerprints: Array  # A hash of each node's content.
    pairs: Pairs
    probability: Array
    rules: Sequence[Rule]
    apart: Pairs  # Known non-matches.
    sizes: Array | None = None  # What each node counts for, if not 1.

    def among(self, nodes: Array) -> Self:
        """Return the graph of some of the nodes, numbered afresh."""
        number = np.full(len(self.fingerprints), -1, np.int32)
        number[nodes] = np.arange(len(nodes))
        (i, j), (a, b) = number[np.array(self.pairs)], number[np.array(self.apart)]
        kept, known = (i >= 0) & (j >= 0), (a >= 0) & (b >= 0)
        rules = [rule.take(nodes) for rule in self.rules]
        pairs, apart = (i[kept], j[kept]), (a[known], b[known])
        sizes = None if self.sizes is None else self.sizes[nodes]
        return type(self)(self.fingerprints[nodes], pairs, self.probability[kept], rules, apart, sizes)

    def as_units(self, groups: Array) -> Self:
        """Let each group count as one node, which is as near to another as its nearest member."""
        i, j = self.pairs
        best = best_in_groups(unordered_keys(groups[i], groups[j]), self.probability)
        sizes = 1 / np.bincount(groups)[groups]
        return replace(self, pairs=(i[best], j[best]), probability=self.probability[best], sizes=sizes)

    def separates(self, groups: Array, a: Array, b: Array) -> Array:
        """Mark the pairs of groups of nodes that may not be joined."""
        known = unordered_keys(groups[self.apart[0]], groups[self.apart[1]])
        separated: Array = pd.Index(unordered_keys(a, b)).isin(known)
        for rule in self.rules:
            separated |= rule.separates(groups, a, b)
        return separated

    def broken(self, groups: Array) -> Array:
        """Mark the groups that hold two nodes that may not share a cluster."""
        one, two = groups[self.apart[0]], groups[self.apart[1]]
        broken = np.bincount(one[one == two], minlength=groups.max(initial=-1) + 1) > 0
        for rule in self.rules:
            broken |= rule.broken(groups)
        return broken


@dataclass(frozen=True)
class _Borders:
    """The pairs of neighbouring clusters, each with the tally of the compared pairs between them."""

    a: Array
    b: Array
    tally: PairTally

    def take(self, at: Array) -> Self:
        return type(self)(self.a[at], self.b[at], PairTally(self.tally.total[at], self.tally.pairs[at]))

    def contracted(self, parent: Array) -> tuple[Self, PairTally]:
        """Return the borders that are left once clusters join their parents, and what each parent swallowed."""
        a, b = parent[self.a], parent[self.b]
        inner = a == b
        border, keys = numbered(unordered_keys(a[~inner], b[~inner]))
        left = PairTally(*(np.bincount(border, values[~inner], len(keys)) for values in self.tally))
        swallowed = PairTally(*(np.bincount(a[inner], values[inner], len(parent)) for values in self.tally))
        return type(self)(*from_keys(keys), left), swallowed


class Round(NamedTuple):
    """Merges that are made at once."""

    of_node: Array  # The clusters before them.
    small: Array
    large: Array
    sureness: Array


class _Clusters:
    """The clusters so far. Each is known by a number below the number of nodes."""

    def __init__(self, graph: ClusterGraph, start: Array) -> None:
        count, tally = len(start), PairTally(graph.probability, np.ones(len(graph.probability)))
        self.graph = graph
        self.of_node = np.arange(count, dtype=np.int32)
        self.sizes: Array = np.ones(count) if graph.sizes is None else graph.sizes
        self.fingerprints = graph.fingerprints
        self.borders = _Borders(*graph.pairs, tally)
        ends = np.concatenate(graph.pairs)
        self.leaving = PairTally(*(np.bincount(ends, np.tile(values, 2), count) for values in tally))
        self.join(start.astype(np.int32))

    def join(self, parent: Array) -> None:
        """Move each cluster into its parent."""
        count = len(parent)
        self.of_node = parent[self.of_node]
        self.sizes = np.bincount(parent, self.sizes, count).round(6)
        self.fingerprints = summed_fingerprints(parent, self.fingerprints)
        self.borders, swallowed = self.borders.contracted(parent)
        both = zip(self.leaving, swallowed, strict=True)
        self.leaving = PairTally(*(np.bincount(parent, values, count) - 2 * inner for values, inner in both))

    def merges(self, cutoff: float) -> tuple[Array, Array, Array]:
        """Return the smaller cluster, the larger and the sureness of each merge that may be made, the best first."""
        borders = self.borders
        hopeful = np.flatnonzero((borders.tally.total / borders.tally.pairs).round(9) >= cutoff)
        hopeful = hopeful[~self.graph.separates(self.of_node, borders.a[hopeful], borders.b[hopeful])]
        a, b, between = vars(borders.take(hopeful)).values()

        # A cluster with no hopeful neighbour is finished, whatever its neighbours become.
        unfinished = np.bincount(np.concatenate([a, b]), minlength=len(self.sizes)) > 0
        self.borders = borders.take(unfinished[borders.a] & unfinished[borders.b])

        sizes, fingerprints = self.sizes, self.fingerprints
        a_is_smaller = np.where(sizes[a] == sizes[b], fingerprints[a] < fingerprints[b], sizes[a] < sizes[b])
        small, large = np.where(a_is_smaller, (a, b), (b, a))
        leaving = PairTally(self.leaving.total[small], self.leaving.pairs[small])
        sureness, pull = linkage(between, leaving, sizes[small], sizes[large])
        sure = np.flatnonzero(sureness.round(9) >= cutoff)
        # Scrambled ties let many clusters be each other's best at once.
        ties = pd.util.hash_array(fingerprints[a[sure]] + fingerprints[b[sure]]) >> np.uint64(32)
        order = sure[np.argsort(-(np.rint(pull[sure] * 1e9).astype(np.int64) << 32 | ties.astype(np.int64)))]
        return small[order], large[order], sureness[order]

    def merge(self, small: Array, large: Array, sureness: Array) -> Round:
        """Make as many of the merges as can be made at once, and return those."""
        before, parent = self.of_node, self._parents(small, large)
        self.join(parent)
        is_made = parent[small] == large
        return Round(before, small[is_made], large[is_made], sureness[is_made])

    def _parents(self, small: Array, large: Array) -> Array:
        """Choose, of the merges in their order, those that can all be made at once."""
        count, ranks = len(self.sizes), np.arange(len(small))
        best = np.full(count, len(small))
        np.minimum.at(best, small, ranks)
        np.minimum.at(best, large, ranks)
        mutual = (best[small] == ranks) & (best[large] == ranks)
        parent = np.arange(count, dtype=np.int32)
        parent[small[mutual]] = large[mutual]

        # One merge a round would take a huge cluster as many rounds as it has parts.
        dwarfed = (best[small] == ranks) & (self.sizes[small] * _DWARFED <= self.sizes[large])
        hosts = np.zeros(count, bool)
        hosts[large[mutual & dwarfed]] = True
        guests = dwarfed & hosts[large] & ~mutual
        if not guests.any():
            return parent
        crowded = parent.copy()
        crowded[small[guests]] = large[guests]
        return np.where(self.graph.broken(crowded[self.of_node]).take(crowded, mode="clip"), parent, crowded)


def agglomerate(graph: ClusterGraph, start: Array, cutoff: float) -> Array:
    """Return a cluster for each node, given the groups to `start` from, numbered below the number of nodes."""
    clusters = _merged(graph, start, cutoff)
    astray = _astray(graph, start, clusters, cutoff)
    if not astray.any():
        return clusters
    return _merged(graph, pd.factorize(np.where(astray, -1 - start, clusters))[0], cutoff)


def _merged(graph: ClusterGraph, start: Array, cutoff: float) -> Array:
    clusters = _Clusters(graph, start)
    while len((merges := clusters.merges(cutoff))[0]):
        clusters.merge(*merges)
    return clusters.of_node


def rounds(graph: ClusterGraph, cutoff: float) -> Iterator[Round]:
    """Yield all the merges that lead from single nodes to clusters, and then one more round, however unlikely."""
    clusters = _Clusters(graph, np.arange(len(graph.fingerprints)))
    while len((merges := clusters.merges(cutoff))[0]):
        yield clusters.merge(*merges)
    clusters = _Clusters(graph, clusters.of_node)
    yield clusters.merge(*clusters.merges(0))


def _astray(graph: ClusterGraph, start: Array, clusters: Array, cutoff: float) -> Array:
    """Mark the lone nodes that followed a stray pair early on, and have far more good pairs into another cluster."""
    i, j = (ends[graph.probability >= cutoff] for ends in graph.pairs)
    nodes, others = np.concatenate([i, j]), clusters[np.concatenate([j, i])]
    at_home = clusters[nodes] == others
    home, away = np.bincount(nodes[at_home], minlength=len(start)), np.zeros(len(start), np.int64)
    keys, counts = np.unique(pair_keys(nodes[~at_home], others[~at_home]), return_counts=True)
    np.maximum.at(away, keys >> 32, counts)
    return np.asarray((home > 0) & (away > _ASTRAY * home) & (np.bincount(start)[start] == 1))


def lookalikes(graph: ClusterGraph, groups: Array, cutoff: float) -> Pairs:
    """Return the pairs of groups that are fit to merge, the best first."""
    return _Clusters(graph, groups).merges(cutoff)[:2]


def summed_fingerprints(groups: Array, fingerprints: Array) -> Array:
    """Return a fingerprint for each group that does not depend on the order of its members."""
    sums = np.zeros(len(groups), np.uint64)
    np.add.at(sums, groups, fingerprints)
    return sums


# Cut the groups that break a rule or a label into parts that do not, and cut no more than that.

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


# Find the clusters that are so large that they fill lists of neighbours, and hide what lies beyond them.

_LARGE_CLUSTER = 15  # The records of such a cluster take nearly all the places in a list of neighbours.
_CROWDED = 12  # A record is searched again if one large cluster has so many of its candidates.


def large_clusters(evidence: Evidence, probability: Array, cutoff: float) -> Array:
    """Return a number for each record of one table, which those share that are in one large cluster."""
    table, is_link = evidence.left, probability >= cutoff
    links = np.array([evidence.i[is_link], evidence.j[is_link]])
    own = np.arange(table.size, dtype=np.int32)
    is_busy = np.bincount(links.ravel(), minlength=table.size) >= _CROWDED
    if not is_busy.any():
        return own
    near, clusters = distinct(links[:, is_busy[links].any(axis=0)].ravel()), own.copy()
    fingerprints = pd.util.hash_array(table.fingerprints)
    graph = ClusterGraph(fingerprints, (evidence.i, evidence.j), probability, table.rules, NO_PAIRS).among(near)
    clusters[near] = near[agglomerate(graph, np.arange(len(near)), cutoff)]
    clusters = np.where(np.bincount(clusters)[clusters] >= _LARGE_CLUSTER, clusters, own)
    return clusters if table.entities is None else _with_entities(clusters, table.entities)


def _with_entities(clusters: Array, entities: Array) -> Array:
    return components(2 * len(clusters), (clusters, entities + len(clusters)))[clusters]


def crowding(evidence: Evidence, clusters: Array) -> Array:
    """Return for each record the size of the largest cluster that crowds its candidates, or 0."""
    sizes, largest = np.bincount(clusters)[clusters], np.zeros(len(clusters), np.int64)
    is_large = sizes >= _LARGE_CLUSTER
    if not is_large.any():
        return largest
    ends = (evidence.i, evidence.j), (evidence.j, evidence.i)
    keys = np.concatenate([pair_keys(own[is_large[other]], clusters[other[is_large[other]]]) for own, other in ends])
    keys, counts = np.unique(keys, return_counts=True)
    records, crowds = from_keys(keys[counts >= _CROWDED])
    np.maximum.at(largest, records, np.bincount(clusters)[crowds])
    return largest
