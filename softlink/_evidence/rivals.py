"""Candidates as the edges of a graph, and how each stands against the others at its two ends."""

from functools import cached_property

import numpy as np

from .._candidates import neighbours
from .._runtime.arrays import Array, group_by, ranks_within
from ..measures._kernels import dot_products
from .evidence import Evidence


def sigmoid(logits: Array) -> Array:
    """Turn log odds into probabilities."""
    values = np.asarray(logits / 2)
    np.tanh(values, out=values)  # In place: copies here would be the peak of a large match's memory.
    values += 1
    values /= 2
    return values


class Graph:
    """Records are nodes: the left ones, then the right ones. Values "by end" have the shape (2, edges)."""

    def __init__(self, evidence: Evidence) -> None:
        left, right = evidence.sizes
        offset = 0 if evidence.one_table else left
        self._evidence = evidence
        self.nodes = offset + right
        self.sides = slice(0, left), slice(offset, self.nodes)
        self.ends = np.stack([evidence.i, evidence.j + offset], dtype=np.intp)

    def total(self, values: Array) -> Array:
        """Sum, at each node, values that are given by edge or by end."""
        by_end = np.broadcast_to(values, self.ends.shape)
        return np.asarray(sum(np.bincount(self.ends[end], by_end[end], self.nodes) for end in (0, 1)), float)

    def best(self, values: Array) -> Array:
        """Return, at each node, the highest of some values that are not negative."""
        best = np.zeros(self.nodes, values.dtype)
        for ends, by_end in zip(self.ends, np.broadcast_to(values, self.ends.shape), strict=True):
            np.maximum.at(best, ends, by_end)
        return best

    def two_best(self, values: Array) -> tuple[Array, Array]:
        """Return the highest and the second highest value at each node."""
        best = self.best(values)
        leads = values == best.take(self.ends)
        return best, np.where(self.total(leads) > 1, best, self.best(values * ~leads))

    def margins(self, strengths: Array, rivals: Array, floor: Array | float) -> Array:
        """Return, by end, how far each edge's strength is above the soft maximum of its `rivals` there."""
        masses = np.broadcast_to(np.exp(rivals), self.ends.shape)
        totals = self.total(masses) + floor
        margins = np.empty(self.ends.shape, np.float32)
        for end in (0, 1):
            others = totals.take(self.ends[end])  # In double precision, or a strong edge would drown the rest.
            others -= masses[end]
            margins[end] = strengths - np.log(np.maximum(others, 1, dtype=np.float32))
        return margins

    @cached_property
    def near(self) -> Array:
        """Mark the edges that a search would have found, so that extra candidates shift no statistic."""
        near = np.full(self.ends.shape[1], not self._evidence.exhaustive)
        if self._evidence.exhaustive:
            order = np.argsort(-self._evidence.likeness, kind="stable")
            ends = self.ends[:, order].ravel(order="F")
            grouped = group_by(ends, self.nodes)[1]
            near[order[grouped[ranks_within(ends[grouped]) < neighbours(self._evidence.one_table)] // 2]] = True
        return near

    def common_neighbours(self, weights: Array) -> Array:
        """Sum, for each edge, the products of the weights on the two-step paths between its ends."""
        used = np.flatnonzero(weights)
        ends = self.ends[:, used]
        starts, order = group_by(ends.ravel(), self.nodes)
        rows = starts, ends[::-1].ravel()[order], np.tile(weights[used], 2)[order].astype(np.float64)
        return dot_products(rows, rows, self.nodes, self.ends[0], self.ends[1])
