"""Candidates as a graph, in which the pairs of one record are each other's rivals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from .._core.arrays import Array, blockwise, group_by
from .._core.kernel import kernel, prefetch
from .._core.peers import ALONE, Peers, Pool
from ..measures._kernels import dot_products
from .evidence import Evidence, Nodes, Shard

_AHEAD = 16  # The row of a node is fetched from memory this many pairs before its turn.


@blockwise
def sigmoid(logits: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@dataclass(frozen=True)
class Graph:
    """Records are nodes: the left table's first, then the right's. Each pair has two `ends`.

    The graph may be one shard of the candidates. What its methods say of a node covers its pairs in all shards.
    """

    ends: tuple[Array, Array]
    nodes: int
    counted: tuple[Array, Array]  # The nodes of each table that have all their pairs, and describe it.
    shard: Shard | None = None

    @classmethod
    def of(cls, evidence: Evidence, only_sample: bool = False) -> "Graph":
        """Return the graph of all candidates, or of those in the sample."""
        tables, sample, shard, i, j = evidence.tables, evidence.sample, evidence.shard, evidence.i, evidence.j
        if shard:
            return cls(shard.nodes.ends, len(shard.nodes.ids), shard.nodes.counted, shard)
        if sample and only_sample:
            nodes = Nodes.of(tables, (i[sample.at], j[sample.at]), sample.records)
            return cls(nodes.ends, len(nodes.ids), nodes.counted)
        offset = 0 if evidence.one_table else tables.left.size
        left, right = (
            sample.records if sample else (np.flatnonzero(t.fingerprints) for t in (tables.left, tables.right))
        )
        return cls((i, j + offset), offset + tables.right.size, (left, right + offset))

    @cached_property
    def size(self) -> int:
        """The number of pairs."""
        return len(self.ends[0])

    @property
    def peers(self) -> Peers:
        """The shards with the other pairs."""
        return self.shard.peers if self.shard else ALONE

    def marked(self, nodes: Array) -> Array:
        """Return a mask of some nodes."""
        mask = np.zeros(self.nodes, bool)
        mask[nodes] = True
        return mask

    def total(self, left: Array, right: Array | None = None) -> Array:
        """Sum the values of each node's pairs. A pair may have another value at its right end."""
        return self._pooled(partial(self._total_here, left, left if right is None else right), np.bincount)

    def highest(self, values: Array, count: int, lowest: float) -> Array:
        """Return a row for each node with its highest values in falling order, filled up with the `lowest`."""
        return self._pooled(partial(self._highest_here, values, count, lowest), _highest_of_all)

    def common_neighbours(self, weights: Array) -> Array:
        """Sum, for each pair, the products of the weights on the two-step paths between its ends."""
        used = np.flatnonzero(weights)
        a, b = self.ends[0][used], self.ends[1][used]
        own, others, values = np.concatenate([a, b]), np.concatenate([b, a]), np.tile(weights[used], 2).astype(float)
        if self.shard:
            ids = self.shard.nodes.ids
            own, steps = self.shard.peers.found(ids, ids[own], np.column_stack([ids[others], values]))
            others, values = pd.factorize(steps[:, 0])[0].astype(np.int32), steps[:, 1]
        starts, order = group_by(own, self.nodes)
        rows = starts, others[order], values[order]
        return dot_products(rows, rows, int(others.max(initial=0)) + 1, *self.ends)

    def _pooled(self, by_node: Callable[[], Array], pool: Pool) -> Array:
        return self.shard.peers.pooled(self.shard.nodes.ids, by_node, pool) if self.shard else by_node()

    def _total_here(self, left: Array, right: Array) -> Array:
        sums = np.zeros((2, self.nodes))
        for nodes, values, own in zip(self.ends, (left, right), sums, strict=True):
            np.add.at(own, nodes, values.astype(float, copy=False))  # bincount would copy the nodes to 64 bits.
        return np.asarray(sums[0] + sums[1])

    def _highest_here(self, values: Array, count: int, lowest: float) -> Array:
        highest = np.full((self.nodes, count), lowest, np.float32)
        for nodes in self.ends:
            _keep_highest(nodes, values.astype(np.float32, copy=False), highest=highest)
        return highest


def _highest_of_all(groups: Array, rows: Array) -> Array:
    highest = np.full((groups.max(initial=-1) + 1, rows.shape[1]), -np.inf, np.float32)
    _keep_highest(np.repeat(groups.astype(np.int32), rows.shape[1]), rows.flatten(), highest=highest)
    return highest


def cliffs(highest: Array, nodes: Array, values: Array) -> Array:
    """Return the steepest drop among each node's `highest` values, at or below the value given for it."""
    drops = np.zeros(len(nodes), np.float32)
    _steepest_drops(highest, nodes, values, drops=drops)
    return drops


@kernel
def _keep_highest(nodes: Array, values: Array, highest: Array) -> None:
    last = highest.shape[1] - 1
    for pair in range(len(nodes)):
        prefetch(highest, nodes[min(pair + _AHEAD, len(nodes) - 1)])
        node, value = np.uint32(nodes[pair]), values[pair]
        if value > highest[node, last]:
            # Each place takes the middle one of itself, the place before it and the value. That needs no branch.
            before = np.float32(np.inf)
            for at in range(last + 1):
                highest[node, at], before = max(highest[node, at], min(before, value)), highest[node, at]


@kernel
def _steepest_drops(highest: Array, nodes: Array, values: Array, drops: Array) -> None:
    for pair in range(len(nodes)):
        prefetch(highest, nodes[min(pair + _AHEAD, len(nodes) - 1)])
        node, steepest = np.uint32(nodes[pair]), np.float32(0)
        for at in range(highest.shape[1] - 1):
            steepest = max(steepest, (highest[node, at] - highest[node, at + 1]) * (highest[node, at] <= values[pair]))
        drops[pair] = steepest
