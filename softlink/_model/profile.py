"""What the tables are like: how many records have a partner, how many have several, and what a usual link weighs.

All of it is measured once, from the match weights. Nothing here feeds on the final probabilities.
"""

from dataclasses import dataclass, replace

import numpy as np

from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array
from .._core.pairs import Exclusive
from . import constants as const
from .contest import Contest
from .decoys import USUAL_EXCESS, Decoys
from .terms import FIRST_GUESS, MULTI_MATCH, Coefficients, Terms, weighted_sum

_DECIMALS = 4


@dataclass(frozen=True)
class SideProfile:
    """What the records of one table show of their partners."""

    partner_rate: float  # The share that have one.
    multi_match_rate: float  # How usual it is, from 0 to 1, for those to have another.
    beyond_decoys: list[float]  # Along the `WEIGHT_GRID`.
    usual_weight: float = 0.0  # Of a link.
    tidiness: float = 0.0  # How far, from 0 to 1, all links are nearly as heavy as the heaviest.
    looseness: float = 0.0  # How far records stand in crowds of neighbours, few of which are sure partners.

    @classmethod
    def unseen(cls, multi_match_rate: float) -> "SideProfile":
        """Return what is assumed of rows that no fit has seen."""
        return cls(const.LOOKUP_PARTNER_RATE, multi_match_rate, USUAL_EXCESS.round(_DECIMALS).tolist())

    @classmethod
    def of(cls, contest: Contest, end: int, multi_match_rate: float, coefficients: Coefficients) -> "SideProfile":
        """Measure the counted records at one end of the pairs."""
        nodes = contest.graph.counted[end]
        if not len(nodes):
            return cls.unseen(multi_match_rate)
        decoys = Decoys.of(contest.highest[nodes], multi_match_rate)
        rate = decoys.partner_rate(coefficients[FIRST_GUESS])
        unsure = 1 - sigmoid(const.SLOPE * (decoys.best - const.SURE_WEIGHT)).mean(dtype=float)
        crowding = np.log(max(contest.graph.total(contest.nearness)[nodes].mean(), np.e)) - 1
        return cls(
            partner_rate=round(rate, _DECIMALS),
            multi_match_rate=multi_match_rate,
            beyond_decoys=decoys.excess(rate).round(_DECIMALS).tolist(),
            usual_weight=round(float(np.quantile(decoys.best, 1 - rate / 2)), _DECIMALS),
            tidiness=round(_tidiness(decoys.best), _DECIMALS),
            looseness=round(min(float(crowding * multi_match_rate * rate * unsure), const.MOST_LOOSENESS), _DECIMALS),
        )


@dataclass(frozen=True)
class Profile:
    """Both sides of the pairs, which in one table are alike."""

    sides: tuple[SideProfile, SideProfile]
    left_share: float  # How far the left record's view of a pair counts, from 0 to 1. The right one's has the rest.

    @classmethod
    def of(cls, contest: Contest, coefficients: Coefficients, stated: Exclusive | None) -> "Profile":
        """Measure the tables, as far as the user has not `stated` their relationship."""
        if not contest.graph.is_bipartite:
            side = SideProfile.of(contest, 0, _multi_match_rate(contest, 0, coefficients, None), coefficients)
            return cls((side, side), 0.5)
        left, right = (
            SideProfile.of(contest, end, _multi_match_rate(contest, end, coefficients, stated), coefficients)
            for end in (0, 1)
        )
        if stated is not None and stated[0] != stated[1]:
            return cls((left, right), float(stated[0]))
        # A record judges best if it surely has a partner, and only one.
        mine, theirs = (
            (side.partner_rate + const.LOWEST_PARTNER_RATE) ** const.CHOOSER_POWER
            * (1 + const.CHOOSER_FLOOR - side.multi_match_rate) ** 2
            for side in (left, right)
        )
        return cls((left, right), round(mine / (mine + theirs), _DECIMALS))

    @classmethod
    def of_lookup(cls, left: SideProfile) -> "Profile":
        """Return the profile under which no left row is another's rival."""
        return cls((left, replace(left, multi_match_rate=1.0)), 1.0)

    @property
    def shares(self) -> tuple[float, float]:
        """How far the view from each end counts."""
        return self.left_share, 1 - self.left_share


def multi_match_terms(contest: Contest, end: int) -> Terms:
    """Return the signs that the records at one end have several partners: links that are not their first."""
    graph, weight = contest.graph, contest.weighed.weight
    is_link = contest.by_pair(lambda span: sigmoid(const.SLOPE * (weight[span] - const.LINK_WEIGHT)))

    def links_at(own: int) -> Array:
        """A look-alike is no link if it has a better partner of its own."""

        def in_run(span: slice) -> Array:
            behind = contest.highest[graph.ends[1 - own][span], 0] - weight[span]
            return np.asarray(is_link[span] * sigmoid(const.STEEP * (const.NEARLY_BEST - behind)))

        return contest.of_leaders(own, in_run, 0)

    nodes, links = graph.counted[end], (links_at(0), links_at(1))
    first, second = graph.highest(links[0], 2, 0, links[1])[nodes].sum(axis=0, dtype=float)
    every = graph.total(*links)[nodes].sum()
    # By records, or by links: a few records may have most of those.
    shares = np.array([second, every - first]) + const.SECOND_PSEUDOCOUNT
    shares /= np.array([first, every]) + const.LINK_PSEUDOCOUNT
    return {"second partners": np.sqrt(shares.max()), "transitivity": np.array(_transitivity(graph, is_link))}


def _transitivity(graph: Graph, is_link: Array) -> float:
    """Return how often two links of one record have a third between them. Duplicates do, and namesakes seldom."""
    if graph.is_bipartite:
        return 0.0
    is_link = is_link * (is_link > const.FAINT_LINK)
    wedges = (graph.total(is_link) ** 2 - graph.total(is_link**2)).sum() / 2
    links = np.flatnonzero(is_link)
    among_links = replace(graph, ends=(graph.ends[0][links], graph.ends[1][links]))
    return float((is_link[links] @ among_links.common_neighbours(is_link[links])(slice(None)) + 0.5) / (wedges + 1))


def _multi_match_rate(contest: Contest, end: int, coefficients: Coefficients, stated: Exclusive | None) -> float:
    if stated is not None and any(stated):
        return float(not stated[end])
    rate = float(sigmoid(weighted_sum(multi_match_terms(contest, end), coefficients[MULTI_MATCH])))
    if stated is not None:
        links = np.sum(contest.highest[contest.graph.counted[end], 0] > const.LINK_WEIGHT)
        rate = max(rate, 1 - float(links) / const.FEW_LINKS)
    return round(rate, _DECIMALS)


def _tidiness(best: Array) -> float:
    links = sigmoid(const.SLOPE * (best - const.LINK_WEIGHT - 0.5)).astype(float)
    top = (links @ best + 2 * const.LINK_WEIGHT) / (links.sum() + 1)
    near, far = (sigmoid(const.STEEP * (best - top + const.TIDY_REACH * times)).sum(dtype=float) for times in (1, 2))
    return float((near + 0.5) / (far + 1)) ** const.TIDY_POWER
