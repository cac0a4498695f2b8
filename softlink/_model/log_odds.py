"""From match weights to log odds. Two tables, one table and lookups all take this one way.

A record with one partner needs it to lead all its rivals. A record with several needs them to stand clear of the
rest. The multi-match rate of its table says how far each of the two applies.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array
from . import constants as const
from .contest import Contest
from .decoys import WEIGHT_GRID
from .interface import Weighed
from .profile import Profile, SideProfile
from .terms import Terms, damped, weighted_sum


@dataclass(frozen=True)
class LogOdds:
    """The terms of each pair among its rivals, and the two rules that no table overturns."""

    terms: Terms
    contradiction: Array  # What a plain contradiction adds.
    equal: Array

    @classmethod
    def by_run(cls, contest: Contest, profile: Profile, records: int) -> Callable[[slice], "LogOdds"]:
        """Return what gathers the terms of a run of pairs. A partner is sought among so many `records`."""
        left, right = profile.sides
        free_rivals = contest.free_rivals((left.multi_match_rate, right.multi_match_rate))
        common_neighbours = contest.common_neighbours()
        smallness = max(1 - records / const.SMALL_TABLE, 0)
        price = np.float32(const.CONTRADICTION + const.CONTRADICTION_AMONG_FEW * smallness)

        def in_run(span: slice) -> LogOdds:
            weighed = contest.weighed.take(span)
            terms = {
                "rivals' odds": damped(free_rivals(span)),
                "common neighbours": common_neighbours(span),
                "shared rarity": np.minimum(weighed.rarity, const.MOST_RARITY),
                "table size": np.log(records + 1, dtype=np.float32),
            }
            for end in np.flatnonzero(profile.shares).tolist():
                view = side_terms(profile.sides[end], weighed, contest.margin(end, span), contest.gap(end, span))
                for name, values in reversed(view.items()):
                    terms[name] = terms.get(name, np.float32(0)) + np.float32(profile.shares[end]) * values
            return cls(terms, price * np.maximum(weighed.siblings, weighed.namesakes), weighed.equal)

        return in_run

    def summed(self, coefficients: Mapping[str, float]) -> Array:
        """Return the log odds of each pair."""
        logits = weighted_sum(self.terms, coefficients) + self.contradiction
        return np.where(self.equal, np.maximum(logits, const.EQUAL_LOG_ODDS), logits)


def side_terms(side: SideProfile, weighed: Weighed, margin: Array, gap: Array) -> Terms:
    """Return the terms of some pairs as one of their two records sees them."""
    weight, several = weighed.weight, np.float32(side.multi_match_rate)
    beyond_decoys = np.asarray(np.interp(weight, WEIGHT_GRID, side.beyond_decoys), np.float32)
    shortfall = np.maximum(np.float32(side.usual_weight - const.USUAL_SPREAD) - weight, 0)
    margin, stands_out = damped(margin), weighed.plausibility
    partner_rate = np.log(side.partner_rate + const.LOWEST_PARTNER_RATE, dtype=np.float32)
    return {
        "weight": damped(weight),
        "margin": (1 - several) * np.minimum(margin, stands_out * margin),
        "beyond decoys": (1 - several) * stands_out * beyond_decoys,
        "shortfall": (1 - several) * np.float32(side.tidiness) * damped(shortfall),
        "gap": several * stands_out * damped(gap),
        "cover": several * np.minimum(weighed.cover, stands_out * weighed.cover),
        "weakness": np.maximum(-weight, 0),
        "partner rate": partner_rate,
        "same words": -partner_rate * weighed.same_words,  # For such a pair it matters less that few have a partner.
        "looseness": np.array(side.looseness, np.float32),
    }
