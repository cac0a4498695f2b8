"""From strengths to log odds between two tables.

The records of one table, the chooser, mostly have one partner or none. How many have one, and how
usual a second partner is on either side, are measured first: that is the tables' `Profile`.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array, blockwise
from .._core.pairs import Exclusive
from .choice import NOBODY, RIVALS, Rate, contradictions, lead, outlier, rival_mass
from .interface import Weighed
from .survey import STRENGTHS, STRONG, Survey
from .terms import SHARING, TWO_TABLES, Coefficients, Terms, tamed, weighted_sum

_FINAL_LEEWAY = 0.7  # How far decoys may move the final log odds.
_LOWEST_RATE, _HIGHEST_RATE = 0.02, 0.98
# Look-alikes pass for second partners, so the chooser's records must show more than this of them.
_IGNORED_SHARING = 0.05
_FEW_LINKS = 5  # With about so few, the tables cannot gainsay the user.


@dataclass(frozen=True)
class Profile:
    """What two tables are like."""

    chooser: int
    records: int  # Of the chooser, in the sample.
    rate: float  # The share of the chooser's records that have a partner.
    usual: float
    tidiness: float
    beyond_decoys: tuple[float, ...]
    sharing: tuple[float, float]  # How usual it is, from 0 to 1, for a record of each table to have several.
    stated_many: tuple[bool, bool]
    shifts: tuple[float, float]  # What the decoys add to the log odds of each table's choices.
    last_shift: float = 0.0  # And to the final log odds.

    def terms(self, graph: Graph, weighed: Weighed) -> Terms:
        """Return the terms of each pair."""
        sharing = [waived_rivalry(weighed, *side) for side in zip(self.sharing, self.stated_many, strict=True)]
        strength, own = weighed.strength, sharing[self.chooser]
        beyond_decoys = blockwise(lambda some: np.asarray(np.interp(some, STRENGTHS, self.beyond_decoys), np.float32))
        return {
            **self._among_rivals(graph, weighed, sharing),  # First, as it takes the most memory.
            "strength": tamed(strength),
            "unrivalled strength": own * np.minimum(strength, 0) / 2,
            **contradictions(weighed, self.records),
            "outlier": outlier(strength, self.usual, self.tidiness),
            "beyond decoys": (1 - own) * (1 - weighed.sequels) * beyond_decoys(strength),
            "partner rate": np.log(np.clip(self.rate, _LOWEST_RATE, _HIGHEST_RATE), dtype=np.float32),
            "several partners": own,
        }

    def _among_rivals(self, graph: Graph, weighed: Weighed, sharing: list[Array]) -> Terms:
        strength, highest = weighed.strength, graph.highest(weighed.strength, RIVALS, NOBODY)
        masses = [rival_mass(highest, nodes, strength) for nodes in graph.ends]
        rivals = _rival_odds(graph, strength, masses, sharing, np.exp(0.7 * self.shifts[self.chooser]))
        leads = [(1 - waived) * lead(masses.pop(0), strength) for waived in sharing]
        return {
            "lead": np.maximum(leads[self.chooser], 0) * (1 - weighed.sequels),
            "behind": np.maximum(-leads[self.chooser], 0),
            "other lead": leads[1 - self.chooser],
            "rivals' odds": tamed((1 - sharing[0]) * rivals[0] + (1 - sharing[1]) * rivals[1]),
        }


def waived_rivalry(weighed: Weighed, sharing: float, stated_many: bool) -> Array:
    """Return how far rivals do not count. Where the user allows several partners, a near copy needs no lead."""
    if not stated_many:
        return np.array(sharing, np.float32)
    return np.asarray(np.maximum(np.float32(sharing), weighed.twins * sigmoid(2 * (weighed.strength - STRONG))))


def _rival_odds(graph: Graph, strength: Array, masses: list[Array], sharing: list[Array], scale: float) -> list[Array]:
    """Return the log of 1 plus the odds of each pair's rivals, by end. One that is wanted elsewhere hardly counts."""

    @blockwise
    def free_odds(strength: Array, mass: Array, usual: Array) -> Array:
        odds = scale * np.exp(strength, dtype=np.float64)
        return np.asarray(odds * (1 + usual**2 * scale * mass) / (1 + scale * mass))

    @blockwise
    def of_others(nodes: Array, own: Array) -> Array:
        return np.asarray(np.log1p(np.maximum(totals[nodes] - own, 0), dtype=np.float32))

    free = [free_odds(strength, *end) for end in zip(masses, sharing, strict=True)]
    totals = graph.total(free[1], free[0])
    return [of_others(nodes, free.pop()) for nodes in graph.ends]


class Surveys(NamedTuple):
    """What both tables' records show."""

    tables: list[Survey]
    chooser: int

    @classmethod
    def of(cls, graph: Graph, weighed: Weighed, coefficients: Coefficients) -> "Surveys":
        """Survey the counted records of both tables."""
        highest = graph.highest(weighed.strength, RIVALS + 1, NOBODY)
        left, right = (Survey.of(graph, weighed, highest, end, coefficients) for end in (0, 1))
        return cls([left, right], int(right.claim_to_choose > left.claim_to_choose))

    def sharing_terms(self) -> tuple[Terms, Terms]:
        """Return the signs that the chooser's records, and those of the other table, have several partners."""
        own, other = self.tables[self.chooser], self.tables[1 - self.chooser]
        return own.seconds, other.seconds | own.outbid

    def profile(self, coefficients: Coefficients, stated: Exclusive | None) -> Profile:
        """Sum up the tables, short of the last shift."""
        sums = zip(self.sharing_terms(), SHARING, strict=True)
        own, other = (float(sigmoid(weighted_sum(terms, coefficients[name]))) for terms, name in sums)
        own = max(own - _IGNORED_SHARING, 0) / (1 - _IGNORED_SHARING)
        chooser = self.tables[self.chooser]
        links = chooser.rate * chooser.records
        other *= 1 - (1 - other) * np.exp(-links / _FEW_LINKS)  # A few links must show it plainly.
        left, right = (float(other), own) if self.chooser else (own, float(other))
        if stated is not None:
            least = max(1 - links / (2 * _FEW_LINKS), 0)
            left, right = (0.0 if one else max(usual, least) for one, usual in zip(stated, (left, right), strict=True))
        return Profile(
            chooser=self.chooser,
            records=chooser.records,
            rate=round(chooser.rate, 4),
            usual=round(chooser.usual, 3),
            tidiness=chooser.tidiness,
            beyond_decoys=chooser.beyond_decoys,
            sharing=(round(left, 4), round(right, 4)),
            stated_many=(False, False) if stated is None else (not stated[0], not stated[1]),
            shifts=(self.tables[0].shift, self.tables[1].shift),
        )


def fit_two_tables(
    graph: Graph, weighed: Weighed, coefficients: Coefficients, stated: Exclusive | None
) -> tuple[Profile, Terms]:
    """Return the profile of two tables, and the terms of each pair."""
    surveys = Surveys.of(graph, weighed, coefficients)
    profile = surveys.profile(coefficients, stated)
    terms = profile.terms(graph, weighed)
    logits = weighted_sum(terms, coefficients[TWO_TABLES])
    share, variance = surveys.tables[profile.chooser].by_decoys
    # Where runners-up are often partners too, they make poor decoys.
    rate = Rate(share, variance + 0.1 * profile.sharing[profile.chooser] ** 2)
    shift = rate.shift(graph.highest(logits, 1, -12)[graph.counted[profile.chooser], 0], _FINAL_LEEWAY)
    return replace(profile, last_shift=shift), terms
