"""How each pair stands among the other candidates of its two records."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, steepest_drops
from .._core.arrays import Array, blockwise
from . import constants as const
from .interface import Leaders, Weighed
from .terms import Terms, damped, weighted_sum


def guess_terms(weight: Array, margin: Array) -> Terms:
    """Return what a record can tell from its own candidates alone."""
    return {"weight": damped(weight), "margin": damped(margin)}


def first_guess(weight: Array, margin: Array, coefficients: Mapping[str, float]) -> Array:
    """Return rough log odds, which need to know nothing of the tables."""
    return weighted_sum(guess_terms(weight, margin), coefficients)


@dataclass(frozen=True)
class Contest:
    """The weighed pairs as a graph. At each end, only the leader of another entity's pairs is a rival."""

    graph: Graph
    weighed: Weighed
    leaders: Leaders

    @classmethod
    def of(cls, evidence: Evidence, weighed: Weighed, leaders: Leaders) -> "Contest":
        """Set the candidates against each other."""
        return cls(Graph.of(evidence), weighed, evidence.by_side(leaders))

    def of_leaders(self, end: int, values: Array, others: float) -> Array:
        """Keep the values of the pairs that lead at one end, and give the rest the value of the `others`."""
        return np.where(self.leaders[end] == np.arange(self.graph.size, dtype=np.int32), values, np.float32(others))

    @cached_property
    def highest(self) -> Array:
        """A row for each node: the weights of its best entities, filled up with what the search would find next."""
        weights = (self.of_leaders(end, self.weighed.weight, const.NOBODY) for end in (0, 1))
        highest = self.graph.highest(next(weights), const.NEIGHBOURS, const.NOBODY, next(weights))
        found = np.count_nonzero(highest > const.NOBODY, axis=1)
        weakest = highest[np.arange(len(highest)), np.maximum(found - 1, 0)]
        # A record with many candidates has no gap below them: the search just stopped there.
        filler = np.where(found > const.NEIGHBOURS // 2, weakest, const.STRANGER)
        filler = np.where(found > 0, np.minimum(filler, weakest), const.STRANGER)
        return np.asarray(np.maximum(highest, filler[:, None].astype(np.float32), out=highest))

    @cached_property
    def rival_odds(self) -> tuple[Array, Array]:
        """For each end, the summed odds of each pair's rivals."""
        top = np.where(self.highest[:, : const.RIVALS] == const.STRANGER, const.NOBODY, self.highest[:, : const.RIVALS])
        totals, weakest = np.exp(top, dtype=np.float64).sum(axis=1), top[:, -1].copy()

        @blockwise
        def less_own(nodes: Array, leaders: Array) -> Array:
            own = np.exp(np.maximum(self.weighed.weight[leaders], weakest[nodes]), dtype=np.float64)
            return np.asarray(np.maximum(totals[nodes] - own, np.exp(const.STRANGER)), np.float32)

        left, right = map(less_own, self.graph.ends, self.leaders)
        return left, right

    def margin(self, end: int) -> Array:
        """Return how far each pair is ahead of all its rivals at one end."""
        return np.asarray(self.weighed.weight - np.log(self.rival_odds[end]))

    def gap(self, end: int) -> Array:
        """Return the steepest drop at or below each pair, among the candidates of one end."""
        return steepest_drops(self.highest, self.graph.ends[end], self.weighed.weight[self.leaders[end]])

    def free_rivals(self, multi_match: tuple[float, float]) -> Array:
        """Return the log of 1 plus the odds of each pair's rivals. One that is wanted elsewhere hardly counts."""

        @blockwise
        def free_odds(weight: Array, wanted_elsewhere: Array, rate: Array) -> Array:
            wanted = wanted_elsewhere.astype(float)
            return np.asarray(np.exp(weight, dtype=np.float64) * ((1 + rate**2 * wanted) / (1 + wanted)))

        weight, total = self.weighed.weight, np.zeros(self.graph.size, np.float32)
        free = [free_odds(weight, self.rival_odds[1 - end], np.array(multi_match[1 - end])) for end in (0, 1)]
        sums = self.graph.total(*(self.of_leaders(end, free[end], 0) for end in (0, 1)))
        for end, (nodes, leaders, rate) in enumerate(zip(self.graph.ends, self.leaders, multi_match, strict=True)):
            # In one table, a record may stand at the other end of the pair that leads.
            own = np.where(nodes[leaders] == nodes, free[end][leaders], free[1 - end][leaders])
            total += (1 - rate) * np.log1p(np.maximum(sums[nodes] - own, 0), dtype=np.float32)
        return total

    @cached_property
    def nearness(self) -> Array:
        """That of the weighed pairs, kept because it is read several times."""
        return self.weighed.nearness

    def common_neighbours(self) -> Array:
        """Return the share of its neighbours that the record with fewer has in common with the other."""
        if self.graph.is_bipartite:
            return np.zeros((), np.float32)
        totals = self.graph.total(self.nearness).astype(np.float32)
        fewer = np.minimum(*(totals[nodes] for nodes in self.graph.ends)) - self.nearness
        return np.asarray(self.graph.common_neighbours(self.nearness).astype(np.float32) / (fewer + 1))
