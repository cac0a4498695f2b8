"""One record's choice among its candidates, and how many records of a table have a partner to choose."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._compare.rivals import sigmoid
from .._core.arrays import Array, blockwise
from .interface import Weighed
from .terms import Terms, tamed, weighted_sum

# Only a record's strongest candidates are rivals, so that weak extra ones change nothing.
RIVALS = 6
NOBODY = -8.0  # The strength of the candidates that a record lacks.
_STRANGER = -5.5  # That of a wrong candidate that the search only just finds.

# Decoys come from this share of the records: those whose best candidate is strongest.
_SURE_SHARE = 0.15
# The share of the decoys that counts as low: the first suits tables with few partners, the second the others.
_LOW_DECOYS = 0.7, 0.35
_GAP_SHARE = 0.35  # Decoys are judged by their log odds and, this far, by their plain lead.
_UNCOUNTED = 1.03  # Some partners look as poor as decoys.
_RATE_ERROR = 0.07  # What an estimate of the rate is off by, however many records it rests on.
_SMALL_TABLE = 300
_TIDY_REACHES = 2.0, 4.0
_TIDY_SPREAD = 1.0  # Even in tidy tables, links are often this much weaker than the usual one.
_SHIFTS = np.linspace(-6, 3, 91)


def rival_mass(highest: Array, nodes: Array, strength: Array) -> Array:
    """Return the summed odds of each pair's rivals at one end, given each node's `highest` strengths."""
    if len(nodes) < len(highest):  # As in a lookup, whose pairs hold few of the reference's records.
        highest, nodes = highest[nodes], np.arange(len(nodes))
    masses, weakest = np.exp(highest[:, :RIVALS], dtype=np.float64).sum(axis=1), highest[:, RIVALS - 1].copy()

    @blockwise
    def less_own(nodes: Array, strength: Array) -> Array:
        return np.asarray(masses[nodes] - np.exp(np.maximum(strength, weakest[nodes]), dtype=np.float64))

    return less_own(nodes, strength)


@blockwise
def lead(mass: Array, strength: Array) -> Array:
    """Return how far each pair is ahead of its rivals' `mass`."""
    return tamed(strength - np.log(np.maximum(mass, np.exp(NOBODY)), dtype=np.float32))


def choice_terms(highest: Array, nodes: Array, strength: Array) -> Terms:
    """Return what a record can tell from its own candidates alone."""
    return {
        "strength": tamed(strength),
        "lead": lead(rival_mass(highest, nodes, strength), strength),
        "above the rest": tamed(strength - highest[nodes, RIVALS - 1]),
    }


def smallness(records: int) -> Array:
    """Return how far, from 0 to 1, a table is too small to show its habits and its look-alikes."""
    return np.array(max(1 - records / _SMALL_TABLE, 0), np.float32)


def contradictions(weighed: Weighed, records: int) -> Terms:
    """Return the terms that count again beside the strength: a sibling leads its rivals just as a partner does.

    With few `records` they count for more, since the tables cannot show that partners often differ so.
    """
    few = smallness(records)
    return {
        "siblings": weighed.siblings,
        "namesakes": weighed.namesakes,
        "siblings among few": few * weighed.siblings if few else few,
        "namesakes among few": few * weighed.namesakes if few else few,
    }


def tidiness(best: Array) -> float:
    """Return how far, from 0 to 1, the links of some records are all nearly as strong as the strongest.

    This is judged by each record's `best` strength.
    """
    strong = sigmoid(1.5 * (best - 3)).astype(float)
    top = (strong @ best + 5) / (strong.sum() + 1)
    near, farther = (sigmoid(3 * (best - top + reach)).sum(dtype=float) for reach in _TIDY_REACHES)
    return round(float(((near + 0.8) / (farther + 1)) ** 3), 3)


def outlier(strength: Array, usual: float, tidiness: float) -> Array:
    """Return how far each pair falls short of a `usual` link. That tells only where links are alike in strength."""
    return tamed(np.maximum(usual - _TIDY_SPREAD - strength, 0)) * np.float32(tidiness)


class Rate(NamedTuple):
    """The share of some records that have a partner, by decoys alone, and the variance of that figure."""

    share: float
    variance: float

    def shift(self, logits: Array, leeway: float) -> float:
        """Return the least that must be added to these records' log odds for them to give about this rate."""
        counts = np.bincount(np.rint((logits.clip(-12, 12) + 12) * 8).astype(int), minlength=193)
        rates = sigmoid(_SHIFTS[:, None] + np.linspace(-12, 12, 193)) @ counts / max(len(logits), 1)
        return round(float(_SHIFTS[np.argmin((rates - self.share) ** 2 / self.variance + (_SHIFTS / leeway) ** 2)]), 1)


@dataclass(frozen=True)
class Decoys:
    """Records' best candidates, set against what a record with no partner would have.

    Take the best candidate away from a record that surely has a partner, and its runner-up shows
    what the best of the wrong ones looks like in these very tables. Records whose best candidate
    scores as low as most of those have no partner (as in Storey, 2002).
    """

    logits: Array  # Of each record's best candidate.
    low: Array  # For each of `_LOW_DECOYS`, how much each record counts as having no partner.
    sure: float  # The number of records that gave decoys.

    @classmethod
    def of(cls, highest: Array, coefficients: Mapping[str, float]) -> "Decoys":
        """Judge records by their `highest` strengths, of which there must be one more than `RIVALS`."""
        if not len(highest):
            return cls(np.empty(0), np.empty((2, 0)), 0)
        records = np.arange(len(highest))
        highest = np.minimum.accumulate(np.where(highest > NOBODY, highest, _STRANGER), axis=1)
        logits = [weighted_sum(choice_terms(highest[:, at:], records, highest[:, at]), coefficients) for at in (0, 1)]
        gaps = [highest[:, at] - highest[:, at + 1] for at in (0, 1)]
        sure = sigmoid(2 * (highest[:, 0] - np.quantile(highest[:, 0], 1 - _SURE_SHARE))).astype(float)
        low = [
            (1 - _GAP_SHARE) * _as_low(logits, sure, share) + _GAP_SHARE * _as_low(gaps, sure, share)
            for share in _LOW_DECOYS
        ]
        return cls(logits[0], np.array(low), float(sure.sum() ** 2 / (sure @ sure)))

    def rate(self, among: Array | slice = slice(None)) -> Rate:
        """Estimate the share of these records that have a partner."""
        low = self.low[:, among]
        if not (records := low.shape[1]):
            return Rate(0, np.inf)
        of_few, of_many = 1 - low.mean(axis=1)
        of_few = np.clip(of_few, 0, 1)
        share = float(np.clip((of_few + of_few * (of_many - of_few)) * _UNCOUNTED, 0, 1))
        sampling = (0.5 * (1 - share) ** 2 + 0.02) / (self.sure + 0.01) + 0.5 * (1.05 - share) / records
        return Rate(share, _RATE_ERROR**2 * (1.3 - share) + sampling + 2 / len(self.logits) ** 2)


def _as_low(scores: list[Array], sure: Array, share: float) -> Array:
    """Count each best candidate that is below a `share` of the decoys as standing for all that are like it."""
    best, decoys = scores
    order = np.argsort(decoys)
    below = np.cumsum(sure[order])
    bar = decoys[order[np.searchsorted(below, share * below[-1])]]
    return np.asarray(sigmoid(5 * (bar - best)) / np.average(sigmoid(5 * (bar - decoys)), weights=sure))
