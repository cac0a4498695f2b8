"""What the records of one table show of their partners in the other."""

from typing import NamedTuple

import numpy as np

from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array
from .choice import NOBODY, RIVALS, Decoys, Rate, tidiness
from .interface import Weighed
from .terms import CHOICE, Coefficients, Terms, tamed

STRONG = 3.5
STRENGTHS = np.arange(-8.0, 11)
_CHOICE_LEEWAY = 1.5  # How far decoys may move the log odds of a record's choice.
_LINK_STRENGTH, _TWIN_STRENGTH = 3.0, 2.0  # From about here on, a candidate counts as a link.
_SECOND_GAP = 1.5  # A second partner is at most this much weaker than a usual link.
# So that tiny tables show nothing much, a few links with no second partner are imagined, and a few outbid records.
_IMAGINED_LINKS, _IMAGINED_STRENGTH, _IMAGINED_SECONDS, _IMAGINED_OUTBID = 2, 5, 0.05, 4
_COMMON_RATE = 0.3


class Survey(NamedTuple):
    """What one table's records show."""

    records: int
    rate: float
    shift: float
    by_decoys: Rate
    usual: float  # The strength of a usual link.
    tidiness: float
    beyond_decoys: tuple[float, ...]  # At each of `STRENGTHS`.
    seconds: Terms  # Signs that these records have several partners.
    outbid: Terms  # Signs that the other table's have: these records claim some that have a stronger claimant.

    @classmethod
    def of(cls, graph: Graph, weighed: Weighed, highest: Array, end: int, coefficients: Coefficients) -> "Survey":
        """Survey the counted records at one `end` of the pairs, given each node's `highest` strengths."""
        nodes = graph.counted[end]
        best = highest[nodes, 0]
        decoys = Decoys.of(_without_second_twins(graph, weighed)[nodes], coefficients[CHOICE])
        rate, shift = _rate(decoys, slice(None))

        return cls(
            records=len(nodes),
            rate=rate,
            shift=shift,
            by_decoys=decoys.rate(),
            usual=float(np.quantile(best, 1 - rate / 2)) if len(nodes) else 0.0,
            tidiness=tidiness(best),
            beyond_decoys=_beyond_decoys(best, highest[nodes, 1], sigmoid(decoys.logits + shift).astype(float)),
            seconds=_signs_of_seconds(graph, weighed, highest, nodes),
            outbid=_signs_of_outbid(_is_outbid(graph, weighed.strength, highest, end), decoys, rate),
        )

    @property
    def claim_to_choose(self) -> float:
        """The choosers mostly have a partner, even where many of them have the same one."""
        often = min(float(self.outbid["rate among outbid"]), self.rate, _COMMON_RATE) / _COMMON_RATE
        crowding = (often * float(self.outbid["share of outbid"])) ** 2
        return float(self.rate - 1 / np.sqrt(self.records + 1) + 2 * max(crowding - 0.5, 0))


def _beyond_decoys(best: Array, second: Array, has_partner: Array) -> tuple[float, ...]:
    """Say, for each of `STRENGTHS`, by how much the records that reach it outnumber those that would by chance.

    The runners-up of records with a partner show how often a record without one reaches it.
    """
    reached, by_decoys = (sigmoid(3 * (strengths - STRENGTHS[:, None])) for strengths in (best, second))
    by_chance = by_decoys @ has_partner / (has_partner.sum() + 1) * (1 - has_partner).sum()
    excess = tamed(np.log((reached.sum(axis=1) + 1) / (by_chance + 1))).astype(float)
    return tuple(np.maximum.accumulate(excess).round(3).tolist())  # Stronger is never worse, though few reach it.


def _signs_of_seconds(graph: Graph, weighed: Weighed, highest: Array, nodes: Array) -> Terms:
    """Count the runners-up that are as strong as a link, and those that are twins, as shares of the links."""
    best, second = highest[nodes, 0], highest[nodes, 1]
    is_link = sigmoid(1.5 * (best - _LINK_STRENGTH))
    links = is_link.sum(dtype=float) + _IMAGINED_LINKS
    usual = (is_link @ best.astype(float) + _IMAGINED_LINKS * _IMAGINED_STRENGTH) / links
    strong = sigmoid(2 * (second - max(usual - _SECOND_GAP, STRONG)))
    twins = graph.highest(weighed.twins * sigmoid(1.5 * (weighed.strength - _TWIN_STRENGTH)), 2, 0)[nodes, 1]
    counted = {"strong seconds": strong, "twin seconds": twins}
    return {name: np.sqrt((marks.sum(dtype=float) + _IMAGINED_SECONDS) / links) for name, marks in counted.items()}


def _is_outbid(graph: Graph, strength: Array, highest: Array, end: int) -> Array:
    """Mark the counted records whose best candidate has a better one."""
    nodes = graph.counted[end]
    is_mutual = (strength == highest[graph.ends[0], 0]) & (strength == highest[graph.ends[1], 0])
    return np.asarray((graph.total(is_mutual)[nodes] == 0) & (highest[nodes, 0] > NOBODY))


def _signs_of_outbid(is_outbid: Array, decoys: Decoys, rate: float) -> Terms:
    """Return the share of outbid records that have a partner all the same, and their share of all links."""
    outbid = int(is_outbid.sum())
    trust = outbid / (outbid + _IMAGINED_OUTBID)
    by_decoys = trust * decoys.rate(is_outbid).share
    links = trust * outbid * _rate(decoys, is_outbid)[0] * min(5 * by_decoys, 1)
    share = (links + 2 * _IMAGINED_SECONDS) / (rate * len(is_outbid) + _IMAGINED_LINKS)
    return {"rate among outbid": np.array(by_decoys), "share of outbid": np.sqrt(share)}


def _without_second_twins(graph: Graph, weighed: Weighed) -> Array:
    """Return each record's highest strengths. A second twin may well be a partner, and so is no decoy."""
    strength = weighed.strength
    others = graph.highest(np.where(weighed.twins, NOBODY, strength), RIVALS, NOBODY)
    best_twin = graph.highest(np.where(weighed.twins, strength, NOBODY), 1, NOBODY)
    return np.sort(np.hstack([best_twin, others]))[:, ::-1]


def _rate(decoys: Decoys, among: Array | slice) -> tuple[float, float]:
    """Weigh the decoys' rate against the candidates' own odds. Also return the shift that gives the result."""
    logits = decoys.logits[among]
    shift = decoys.rate(among).shift(logits, _CHOICE_LEEWAY)
    return float(sigmoid(logits + shift).sum(dtype=float) / max(len(logits), 1)), shift
