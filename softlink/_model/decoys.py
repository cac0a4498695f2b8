"""How many records have a partner, by comparing their best candidates with decoys (as in Storey, 2002).

Take its partners away from a record that surely has one, and the runner-up shows what the best of the wrong
candidates looks like in these very tables. That is a decoy. A record that fares no better than most decoys has no
partner.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .._compare.rivals import sigmoid
from .._core.arrays import Array
from . import constants as const
from .contest import first_guess
from .terms import damped

# The weights at which a curve is kept, and the shifts and log odds among which the partner rate is sought.
WEIGHT_GRID = np.arange(-8.0, 12)
USUAL_EXCESS = np.maximum(damped(WEIGHT_GRID - const.USUAL_RIVAL), 0).astype(float)  # Where there are no decoys.
_SHIFT_GRID, _LOGIT_GRID = np.linspace(-6, 6, 121), np.linspace(-12, 12, 193)


@dataclass(frozen=True)
class Decoys:
    """Some records' best candidates, each followed by its wrong ones."""

    best: Array
    wrong: Array  # A row of weights for each record, the first of which is its decoy.
    sure: Array  # How far each record counts as surely having a partner.

    @classmethod
    def of(cls, highest: Array, multi_match_rate: float) -> "Decoys":
        """Split each record's `highest` weights. A strong runner-up may be a further partner, and so is no decoy."""
        best, runners_up = highest[:, 0], highest[:, 1 : -const.RIVALS + 1]
        second_partner = const.SECOND_PARTNER * (1 - multi_match_rate)
        partners = 1 + np.sum(runners_up > second_partner, axis=1)
        places = np.minimum(partners[:, None] + np.arange(const.RIVALS), const.NEIGHBOURS - 1)
        sure = sigmoid(const.SLOPE * (best - np.quantile(best, 1 - const.DECOY_SHARE))).astype(float)
        # A record with more partners than the search lists shows no decoy, so a usual one stands in.
        wrong = np.take_along_axis(highest, places, axis=1)
        wrong[highest[:, -1] > second_partner] = const.USUAL_RIVAL
        return cls(best, wrong, sure)

    @property
    def _count(self) -> float:
        """The number of equally sure records that the decoys are worth."""
        return float(self.sure.sum() ** 2 / (self.sure @ self.sure))

    def partner_rate(self, coefficients: Mapping[str, float]) -> float:
        """Return the share of records with a partner: the first guess, shifted as far as the decoys bear out."""
        logits = _guess(self.best, self.wrong[:, :-1], coefficients)
        share = self._share(logits, _guess(self.wrong[:, 0], self.wrong[:, 1:], coefficients))
        sampling = (1 - share) * ((1 - share) / self._count + 1 / len(logits)) / 2 + 2 / len(logits) ** 2
        # A decoy from a record that has no partner after all is too weak, and makes all others look good.
        bias = share * (1 - np.average(sigmoid(logits), weights=self.sure))
        variance = const.RATE_ERROR**2 * (1 - share / 2) + sampling + bias**2
        counts = np.bincount(np.searchsorted(_LOGIT_GRID[:-1], logits), minlength=len(_LOGIT_GRID))
        rates = sigmoid(_SHIFT_GRID[:, None] + _LOGIT_GRID) @ counts / len(logits)
        return float(rates[np.argmin((rates - share) ** 2 / variance + (_SHIFT_GRID / const.SHIFT_LEEWAY) ** 2)])

    def excess(self, partner_rate: float) -> Array:
        """Say, along the `WEIGHT_GRID`, by how much the records that reach a weight outnumber those due to chance."""
        reached, by_decoys = (sigmoid(const.STEEP * (w - WEIGHT_GRID[:, None])) for w in (self.best, self.wrong[:, 0]))
        by_chance = by_decoys @ self.sure / (self.sure.sum() + 1) * len(self.best) * (1 - partner_rate)
        excess = damped(np.log((reached.sum(axis=1, dtype=float) + 1) / (by_chance + 1))).astype(float)
        # A few decoys cannot show that wrong candidates are weaker than usual.
        excess -= np.maximum(excess - USUAL_EXCESS, 0) / (1 + (self._count / const.FEW_DECOYS) ** 2)
        return np.asarray(np.maximum.accumulate(excess))  # Heavier is never worse, though few reach it.

    def _share(self, logits: Array, decoy_logits: Array) -> float:
        """Estimate the partner rate by the decoys alone."""
        leads = self.best - self.wrong[:, 0], self.wrong[:, 0] - self.wrong[:, 1]
        by_logits, by_leads = (
            np.array([self._as_low(*scores, share) for share in const.LOW_DECOYS])
            for scores in ((logits, decoy_logits), leads)
        )
        of_few, of_many = np.clip(1 - (1 - const.GAP_SHARE) * by_logits - const.GAP_SHARE * by_leads, 0, 1)
        return float(of_few + of_few * (of_many - of_few))

    def _as_low(self, best: Array, decoys: Array, share: float) -> float:
        """Return the share of records with no partner, from those that score below a `share` of the decoys."""
        order = np.argsort(decoys)
        below = np.cumsum(self.sure[order])
        bar = decoys[order[np.searchsorted(below, share * below[-1])]]
        low, low_decoys = (sigmoid(const.DECOY_SLOPE * (bar - scores)).astype(float) for scores in (best, decoys))
        return float(low.mean() / np.average(low_decoys, weights=self.sure))


def _guess(weight: Array, rivals: Array, coefficients: Mapping[str, float]) -> Array:
    odds = np.exp(np.where(rivals == const.STRANGER, const.NOBODY, rivals)).sum(axis=1)
    return first_guess(weight, weight - np.maximum(np.log(odds), const.STRANGER), coefficients)
