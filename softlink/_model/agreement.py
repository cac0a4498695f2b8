"""What agreement on each column is worth, learned from the tables (after Fellegi and Sunter, 1969)."""

from dataclasses import dataclass

import numpy as np

from .._evidence import Evidence
from .._runtime.arrays import Array
from ..measures._coefficients import ratio

# Similarities fall into seven levels; the last is equality.
_EDGES = np.array([0.2, 0.4, 0.6, 0.75, 0.87, 0.999])
_EQUAL = len(_EDGES)
# A few imagined pairs at each level, so that tiny tables still give sane weights.
_IMAGINED_MATCHES = np.array([0.3, 0.3, 0.4, 0.5, 0.5, 0.5, 2.5])
_IMAGINED_CHANCE = np.array([4, 1, 0.5, 0.3, 0.2, 0.1, 0.1])
_LEAST_WEIGHT = 0.05


def _levels(similarities: Array) -> Array:
    """Return each similarity's level, or one past the last where it is missing."""
    levels = np.isnan(similarities) * np.int8(_EQUAL + 1)
    for edge in _EDGES:
        levels += similarities > edge
    return np.asarray(levels)


def _shares(similarities: Array, weights: Array | None, imagined: Array) -> Array:
    counts = np.bincount(_levels(similarities), weights, _EQUAL + 2)[:-1] + imagined
    return np.asarray(counts / counts.sum())


@dataclass(frozen=True)
class Agreement:
    """For each column, how often matches and random pairs reach each level of similarity."""

    matches: Array
    chance: Array
    chosen: Array | None = None  # The user's own column weights.

    @classmethod
    def learn(cls, evidence: Evidence, belief: Array, chosen: Array | None) -> "Agreement":
        """Count levels among the candidates, each as far as it is believed to match."""
        matches = [_shares(column, belief, _IMAGINED_MATCHES) for column in evidence.similarities]
        chance = [_shares(column, None, _IMAGINED_CHANCE) for column in evidence.chance]
        return cls(np.array(matches), np.array(chance), chosen)

    @property
    def _log_ratios(self) -> Array:
        # Less similar is never better.
        return np.minimum.accumulate(np.log(self.matches / self.chance)[:, ::-1], axis=1)[:, ::-1]

    @property
    def _learned(self) -> Array:
        worth = np.maximum((self.matches * self._log_ratios).sum(axis=1), _LEAST_WEIGHT)
        return np.asarray(worth / worth.sum())

    @property
    def weights(self) -> Array:
        """Each column's share of the score: by default, of the evidence that a typical match gives."""
        return self._learned if self.chosen is None else self.chosen / self.chosen.sum()

    def score(self, similarities: Array) -> Array:
        """Return the weighted mean similarity of the columns that both records have; NaN if there is none."""
        if len(similarities) == 1:
            return np.asarray(similarities[0])
        present = ~np.isnan(similarities)
        whole = self.weights @ present
        mean = ratio(self.weights @ np.where(present, similarities, 0), whole)
        return np.where(whole > 0, mean.round(12), np.nan)

    def log_odds(self, evidence: Evidence, column: int) -> Array:
        """Return one column's evidence for each pair. A missing value is none; a rare one counts for more."""
        levels = _levels(evidence.similarities[column])
        left, right = evidence.commonness
        equal = np.log(self.matches[column, _EQUAL] / np.maximum(left[column][evidence.i], right[column][evidence.j]))
        near = np.minimum(np.append(self._log_ratios[column], 0)[levels], np.maximum(equal, 0))
        return np.asarray(np.where(levels == _EQUAL, equal, near) * (self.weights / self._learned)[column])
