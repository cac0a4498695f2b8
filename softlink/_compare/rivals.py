"""Candidates as a graph, in which the pairs of one record are each other's rivals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._core.arrays import Array, group_by, group_sums
from .._core.kernel import kernel, prefetch, u
from ..measures._kernels import dot_products
from .evidence import Evidence

_AHEAD = 16  # The row of a node is fetched from memory this many pairs before its turn.


def sigmoid(logits: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def logit(probability: Array) -> Array:
    """Turn probabilities, which are kept to six decimals, into finite log odds."""
    probability = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(probability / (1 - probability)))


@dataclass(frozen=True)
class Graph:
    """Records are nodes: the left table's first, then the right's. Each pair has two `ends`."""

    ends: tuple[Array, Array]
    nodes: int
    counted: tuple[Array, Array]  # The nodes of each table that have all their pairs, and describe it.
    is_bipartite: bool = True  # Whether no node stands at both ends: there are two tables, or two sources in one.

    @classmethod
    def of(cls, evidence: Evidence, only_sample: bool = False) -> "Graph":
        """Return the graph of all candidates, or of those in the sample."""
        sample, (i, j) = evidence.sample, evidence.by_side((evidence.i, evidence.j))
        offset = 0 if evidence.one_table else evidence.tables.left.size
        if evidence.is_lookup:  # Its rows are not measured.
            left = right = i[:0]
        else:
            left, right = map(np.flatnonzero, evidence.sides)
            if sample:
                left, right = (at[side[at]] for side, at in zip(evidence.sides, sample.records, strict=True))
        if sample and only_sample:
            i, j = i[sample.at], j[sample.at]
        is_bipartite = not evidence.one_table or evidence.has_two_sources
        graph = cls((i, j + offset), offset + evidence.tables.right.size, (left, right + offset), is_bipartite)
        return graph._renumbered() if only_sample or evidence.is_lookup else graph

    def _renumbered(self) -> "Graph":
        """Return the graph whose only nodes are the records of its pairs, and the counted ones."""
        is_used = np.zeros(self.nodes, bool)
        for some in (*self.ends, *self.counted):
            is_used[some] = True
        numbers = np.cumsum(is_used, dtype=np.int32)
        i, j, left, right = (numbers[some] - 1 for some in (*self.ends, *self.counted))
        return Graph((i, j), int(is_used.sum()), (left, right), self.is_bipartite)

    @cached_property
    def size(self) -> int:
        """The number of pairs."""
        return len(self.ends[0])

    def marked(self, nodes: Array) -> Array:
        """Return a mask of some nodes."""
        mask = np.zeros(self.nodes, bool)
        mask[nodes] = True
        return mask

    def total(self, left: Array, right: Array | None = None) -> Array:
        """Sum the values of each node's pairs. A pair may have another value at its right end."""
        at_left = group_sums(self.ends[0], left, self.nodes)
        return np.asarray(at_left + group_sums(self.ends[1], left if right is None else right, self.nodes))

    def highest(self, values: Array, count: int, lowest: float, at_right_end: Array | None = None) -> Array:
        """Return a row for each node with its highest values in falling order, filled up with the `lowest`."""
        highest = np.full((self.nodes, count), lowest, np.float32)
        for nodes, own in zip(self.ends, (values, values if at_right_end is None else at_right_end), strict=True):
            _keep_highest(nodes, own.astype(np.float32, copy=False), highest=highest)
        return highest

    def common_neighbours(self, weights: Array) -> Callable[[slice], Array]:
        """Return what sums, for a run of pairs, the products of the weights on two-step paths between their ends."""
        used = np.flatnonzero(weights)
        a, b = self.ends[0][used], self.ends[1][used]
        own, others, values = np.concatenate([a, b]), np.concatenate([b, a]), np.tile(weights[used], 2).astype(float)
        starts, order = group_by(own, self.nodes)
        rows, width = (starts, others[order], values[order]), int(others.max(initial=0)) + 1
        return lambda span: dot_products(rows, rows, width, self.ends[0][span], self.ends[1][span])


def leads(highest: Array, nodes: Array, values: Array) -> Array:
    """Return how far each value is ahead of the best other one, given each node's two `highest`."""
    return np.asarray(values - np.where(values >= highest[nodes, 0], highest[nodes, 1], highest[nodes, 0]))


def steepest_drops(highest: Array, nodes: Array, values: Array) -> Array:
    """Return the steepest drop among each node's `highest` values, at or below the value given for it."""
    drops = np.zeros(len(nodes), np.float32)
    _steepest_drops(highest, nodes, values, drops=drops)
    return drops


@kernel
def _keep_highest(nodes: Array, values: Array, highest: Array) -> None:
    last = highest.shape[1] - 1
    for pair in range(len(nodes)):
        prefetch(highest, nodes[min(pair + _AHEAD, len(nodes) - 1)])
        node, value = u(nodes[pair]), values[pair]
        if value > highest[node, last]:
            # Each place takes the middle one of itself, the place before it and the value. That needs no branch.
            before = np.float32(np.inf)
            for at in range(last + 1):
                highest[node, at], before = max(highest[node, at], min(before, value)), highest[node, at]


@kernel
def _steepest_drops(highest: Array, nodes: Array, values: Array, drops: Array) -> None:
    for pair in range(len(nodes)):
        prefetch(highest, nodes[min(pair + _AHEAD, len(nodes) - 1)])
        node, steepest = u(nodes[pair]), np.float32(0)
        for at in range(highest.shape[1] - 1):
            steepest = max(steepest, (highest[node, at] - highest[node, at + 1]) * (highest[node, at] <= values[pair]))
        drops[pair] = steepest
