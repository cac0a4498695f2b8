"""From strengths to log odds within one table.

Where duplicates come in twos, a pair must lead its rivals, as between two tables. Where they come
in crowds, rivals are mostly further duplicates, and it helps to have them in common. Either way, a
duplicate stands well clear of the candidates that are surely strangers.
"""

from dataclasses import dataclass

import numpy as np

from .._compare.rivals import Graph, cliffs, sigmoid
from .._core.arrays import Array
from .choice import NOBODY, RIVALS, contradictions, lead, outlier, rival_mass, smallness, tidiness
from .interface import Weighed
from .terms import FIRST_GUESS, Coefficients, Terms, tamed, weighted_sum

# Only a record's strongest candidates are its neighbours, so that weak extra ones change nothing.
_NEIGHBOURS = 17
_STRONG, _SURE = 3.0, 3.8
_TWIN_BONUS = 2.0  # Records that differ by typos alone are sure at a lower strength.
_FEW_SURE = 0.02
_HOPELESS, _STRANGERS = 0.05, 0.02  # First guesses below which a pair joins no neighbours, and is surely no link.


@dataclass(frozen=True)
class Neighbourhood:
    """How each pair stands among the candidates of its two records."""

    graph: Graph
    highest: Array
    strength: Array
    sequels: Array
    common: Terms  # Those that the first guess and the final log odds both have.
    leads: tuple[Array, Array]  # The lesser and the greater of its leads; 0 where it is behind.
    cliff: Array
    sure: float

    @classmethod
    def of(cls, graph: Graph, weighed: Weighed, sure: float | None = None) -> "Neighbourhood":
        """Look around both ends of each pair. The share of `sure` records is measured, unless it is known."""
        strength = weighed.strength
        highest = graph.highest(strength, _NEIGHBOURS, NOBODY)
        ahead = (np.maximum(lead(rival_mass(highest, nodes, strength), strength), 0) for nodes in graph.ends)
        mine, theirs = (some * (1 - weighed.sequels) for some in ahead)
        # A record whose candidates are all strong has no cliff: the search just stopped there.
        weakest = np.where(highest > NOBODY, highest, np.inf).min(axis=1, keepdims=True)
        is_full = highest[:, [_NEIGHBOURS // 2]] > NOBODY
        levelled = np.where(is_full, np.maximum(highest, weakest), highest)
        cliff = np.maximum(*(cliffs(levelled, nodes, strength) for nodes in graph.ends))
        if sure is None:
            best = graph.highest(strength + np.float32(_TWIN_BONUS) * weighed.twins, 1, NOBODY)[graph.counted[0], 0]
            sure = round(float((sigmoid(2 * (best - _SURE)).sum(dtype=float) + 0.5) / (len(best) + 2)), 5)
        leads = np.minimum(mine, theirs), np.maximum(mine, theirs)
        few = smallness(records := len(graph.counted[0]))
        common = {
            **contradictions(weighed, records),
            "fuller cover": weighed.cover,
            "lone twins": leads[0] * weighed.twins,
            # Among few records any pair may lead for want of rivals, but twins are no coincidence.
            "lead among few": few * leads[1] if few else few,
            "twins among few": few * weighed.twins if few else few,
        }
        return cls(graph, highest, strength, weighed.sequels, common, leads, cliff, sure)

    def first_terms(self) -> Terms:
        """Return the terms that need no profile."""
        return {
            "strength": tamed(self.strength),
            **self.common,
            "cliff": tamed(self.cliff),
            "sure duplicates": np.log(self.sure + _FEW_SURE, dtype=np.float32),
        }

    def guess(self, coefficients: Coefficients) -> Array:
        """Return a first guess at the probability of each pair of neighbours, and 0 for the others."""
        bar = np.minimum(*(self.highest[nodes, -1] for nodes in self.graph.ends))
        return np.asarray(sigmoid(weighted_sum(self.first_terms(), coefficients[FIRST_GUESS])) * (self.strength >= bar))

    def lead_over_strangers(self, guess: Array) -> Array:
        """Return each pair's mean lead over those candidates of its records that are surely no links.

        Its own strength is taken off, so that an explanation credits that part to the fields. The lead fades among
        few records, which hold too few strangers to show how alike two of them can be.
        """
        strangers = np.where(guess > _STRANGERS, np.float32(NOBODY), self.strength)
        highest = self.graph.highest(strangers, RIVALS, NOBODY)
        mine, theirs = (lead(rival_mass(highest, nodes, strangers), self.strength) for nodes in self.graph.ends)
        beyond_strength = (mine + theirs) / 2 - tamed(self.strength)
        return np.asarray(beyond_strength * (1 - self.sequels) * (1 - smallness(len(self.graph.counted[0]))))


@dataclass(frozen=True)
class Crowding:
    """What one table is like."""

    sure: float  # The share of records with a duplicate beyond doubt. Where few have one, look-alikes are just that.
    sharing: float  # How usual it is, from 0 to 1, for a record with one duplicate to have another.
    partners: float  # The mean number of duplicates of a record.
    usual: float  # The strength of a usual sure duplicate.
    tidiness: float

    @classmethod
    def of(cls, around: Neighbourhood, guess: Array) -> "Crowding":
        """Sum up the counted records."""
        nodes = around.graph.counted[0]
        first, second = sigmoid(around.highest[nodes, :2] - _STRONG).sum(axis=0, dtype=float)
        partners = (around.graph.total(guess)[nodes].sum() + 1) / (len(nodes) + 2)
        best = around.highest[nodes, 0]
        return cls(
            sure=around.sure,
            sharing=round(float(np.sqrt((second + 0.2) / (first + 2))), 4),
            partners=round(float(partners), 5),
            usual=round(float(np.quantile(best, 1 - max(around.sure, _FEW_SURE / 2) / 2)), 3) if len(nodes) else 0.0,
            tidiness=tidiness(best),
        )

    def terms(self, around: Neighbourhood, guess: Array) -> Terms:
        """Return the terms of each pair."""
        graph, strength, in_twos = around.graph, around.strength, 1 - self.sharing
        likely = guess * (guess > _HOPELESS)
        common, totals = graph.common_neighbours(likely).astype(np.float32), graph.total(likely).astype(np.float32)
        fewer = np.minimum(*(totals[nodes] for nodes in graph.ends)) - likely
        best = np.maximum(*(around.highest[nodes, 0] for nodes in graph.ends))
        return {
            "strength": tamed(strength),
            **around.common,
            "mutual lead": in_twos * around.leads[0],
            "lead": in_twos * around.leads[1],
            "lead over strangers": around.lead_over_strangers(guess),
            "behind the best": in_twos * tamed(best - strength),
            "common neighbours": self.sharing * common / (fewer + 0.5),
            "separate neighbours": np.log1p(np.maximum(fewer - common, 0)),
            "outlier": outlier(strength, self.usual, self.tidiness),
            "partners per record": np.log(self.partners, dtype=np.float32),
        }
