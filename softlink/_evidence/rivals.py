"""Candidates as a graph, in which the pairs of one record are each other's rivals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._runtime.arrays import Array, group_by
from .._runtime.kernel import kernel
from ..measures._kernels import dot_products
from .evidence import Evidence


def sigmoid(logits: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@dataclass(frozen=True)
class Graph:
    """Records are nodes: the left table's first, then the right's. Each pair has two `ends`."""

    ends: tuple[Array, Array]
    nodes: int
    counted: tuple[Array, Array]  # The nodes of each table that have all their pairs, and describe it.

    @classmethod
    def of(cls, evidence: Evidence, only_sample: bool = False) -> "Graph":
        """Return the graph of all candidates, or of those in the sample."""
        tables, sample, i, j = evidence.tables, evidence.sample, evidence.i, evidence.j
        offset = 0 if evidence.one_table else tables.left.size
        left, right = sample.records if sample else (tables.left.fingerprints != 0, tables.right.fingerprints != 0)
        if sample and only_sample:
            i, j = i[sample.at], j[sample.at]
        return cls((i, j + offset), offset + tables.right.size, (np.flatnonzero(left), np.flatnonzero(right) + offset))

    @cached_property
    def size(self) -> int:
        """The number of pairs."""
        return len(self.ends[0])

    def total(self, left: Array, right: Array | None = None) -> Array:
        """Sum the values of each node's pairs. A pair may have another value at its right end."""
        sums = np.bincount(self.ends[0], left, self.nodes)
        return np.asarray(sums + np.bincount(self.ends[1], left if right is None else right, self.nodes), float)

    def highest(self, values: Array, count: int, lowest: float) -> Array:
        """Return a row for each node with its highest values in falling order, filled up with the `lowest`."""
        highest = np.full((self.nodes, count), lowest, np.float32)
        for nodes in self.ends:
            _keep_highest(nodes, values.astype(np.float32, copy=False), highest=highest)
        return highest

    def common_neighbours(self, weights: Array) -> Array:
        """Sum, for each pair, the products of the weights on the two-step paths between its ends."""
        used = np.flatnonzero(weights)
        a, b = self.ends[0][used], self.ends[1][used]
        starts, order = group_by(np.concatenate([a, b]), self.nodes)
        rows = starts, np.concatenate([b, a])[order], np.tile(weights[used], 2)[order].astype(np.float64)
        return dot_products(rows, rows, self.nodes, *self.ends)


def cliffs(highest: Array, nodes: Array, values: Array) -> Array:
    """Return the steepest drop among each node's `highest` values, at or below the value given for it."""
    drops = np.zeros(len(nodes), np.float32)
    _steepest_drops(highest, nodes, values, drops=drops)
    return drops


@kernel
def _keep_highest(nodes: Array, values: Array, highest: Array) -> None:
    for pair in range(len(nodes)):
        node, at = nodes[pair], highest.shape[1] - 1
        if values[pair] > highest[node, at]:
            while at and values[pair] > highest[node, at - 1]:
                highest[node, at] = highest[node, at - 1]
                at -= 1
            highest[node, at] = values[pair]


@kernel
def _steepest_drops(highest: Array, nodes: Array, values: Array, drops: Array) -> None:
    for pair in range(len(nodes)):
        node = nodes[pair]
        for at in range(highest.shape[1] - 1):
            if highest[node, at] <= values[pair]:
                drops[pair] = max(drops[pair], highest[node, at] - highest[node, at + 1])
