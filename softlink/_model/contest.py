"""How each pair stands among the other candidates of its two records."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, steepest_drops
from .._core.arrays import Array
from .._core.work import Work
from . import constants as const
from .interface import Leaders, Weighed
from .terms import Terms, damped, weighted_sum

ByRun: TypeAlias = Callable[[slice], Array]  # Gives a value for each pair of a run.
ALL = slice(None)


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
    work: Work

    @classmethod
    def of(cls, evidence: Evidence, weighed: Weighed, leaders: Leaders) -> "Contest":
        """Set the candidates against each other."""
        return cls(Graph.of(evidence), weighed, evidence.by_side(leaders), evidence.work)

    def by_pair(self, values: ByRun, dtype: type = np.float32) -> Array:
        """Work out a value for every pair."""
        return self.work.in_blocks(values, self.graph.size, dtype)

    def of_leaders(self, end: int, values: ByRun, others: float, dtype: type = np.float32) -> Array:
        """Work out a value for the pairs that lead at one end, and give the rest the value of the `others`."""

        def in_run(span: slice) -> Array:
            return np.where(self.leaders[end][span] == np.arange(span.start, span.stop), values(span), others)

        return self.by_pair(in_run, dtype)

    @cached_property
    def highest(self) -> Array:
        """A row for each node: the weights of its best entities, filled up with what the search would find next."""
        weights = (self.of_leaders(end, lambda span: self.weighed.weight[span], const.NOBODY) for end in (0, 1))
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

        def less_own(end: int, span: slice) -> Array:
            nodes, leaders = self.graph.ends[end][span], self.leaders[end][span]
            own = np.exp(np.maximum(self.weighed.weight[leaders], weakest[nodes]), dtype=np.float64)
            return np.asarray(np.maximum(totals[nodes] - own, np.exp(const.STRANGER)))

        return self.by_pair(partial(less_own, 0)), self.by_pair(partial(less_own, 1))

    def margin(self, end: int, span: slice = ALL) -> Array:
        """Return how far each pair is ahead of all its rivals at one end."""
        return np.asarray(self.weighed.weight[span] - np.log(self.rival_odds[end][span]))

    def gap(self, end: int, span: slice) -> Array:
        """Return the steepest drop at or below each pair, among the candidates of one end."""
        return steepest_drops(self.highest, self.graph.ends[end][span], self.weighed.weight[self.leaders[end][span]])

    def free_rivals(self, multi_match: tuple[float, float]) -> ByRun:
        """Give the log of 1 plus the odds of each pair's rivals. One that is wanted elsewhere hardly counts."""
        rival_odds = self.rival_odds

        def free_odds(end: int, span: slice) -> Array:
            wanted, rate = rival_odds[1 - end][span].astype(float), multi_match[1 - end]
            odds = np.exp(self.weighed.weight[span], dtype=np.float64)
            return np.asarray(odds * ((1 + rate**2 * wanted) / (1 + wanted)))

        free = [self.of_leaders(end, partial(free_odds, end), 0, np.float64) for end in (0, 1)]
        sums = self.graph.total(*free)

        def in_run(span: slice) -> Array:
            total = np.zeros(len(free[0][span]), np.float32)
            for end, (nodes, rate) in enumerate(zip(self.graph.ends, multi_match, strict=True)):
                leaders = self.leaders[end][span]
                # In one table, a record may stand at the other end of the pair that leads.
                own = np.where(nodes[leaders] == nodes[span], free[end][leaders], free[1 - end][leaders])
                total += (1 - rate) * np.log1p(np.maximum(sums[nodes[span]] - own, 0), dtype=np.float32)
            return total

        return in_run

    @cached_property
    def nearness(self) -> Array:
        """That of the weighed pairs, kept because it is read several times."""
        return self.by_pair(lambda span: self.weighed.take(span).nearness)

    def common_neighbours(self) -> ByRun:
        """Give the share of its neighbours that the record with fewer has in common with the other."""
        if self.graph.is_bipartite:
            return lambda _: np.zeros((), np.float32)
        totals, common = self.graph.total(self.nearness).astype(np.float32), self.graph.common_neighbours(self.nearness)

        def in_run(span: slice) -> Array:
            fewer = np.minimum(*(totals[nodes[span]] for nodes in self.graph.ends)) - self.nearness[span]
            return np.asarray(common(span).astype(np.float32) / (fewer + 1))

        return in_run
