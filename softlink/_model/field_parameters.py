"""What agreement on each field is worth, learned from the tables (after Fellegi and Sunter, 1969)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._compare.comparison import EQUAL, MISSING, Chunk
from .._core.arrays import Array
from ..measures._coefficients import ratio
from . import constants as const


def count_levels(chunk: Chunk, beliefs: Array) -> list[Array]:
    """Count the pairs at each level, for each field and measure, each as far as it is believed."""
    return [np.array([np.bincount(row, beliefs, MISSING + 1) for row in field]) for field in chunk.levels]


def independence_of(levels: Array, beliefs: Array) -> Array:
    """Return how far each field counts for itself, from its level in some links. Two that change together get half."""
    is_present = levels != MISSING
    agrees = is_present & (levels >= EQUAL - 1)
    usual = ratio(agrees @ beliefs, is_present @ beliefs)
    deviations = (agrees - usual[:, None]) * is_present
    covariance = (deviations * beliefs) @ deviations.T
    spread = np.sqrt(np.diag(covariance) + const.CORRELATION_PSEUDOCOUNT)
    correlation = np.maximum(covariance / np.outer(spread, spread), np.eye(len(levels)))
    return np.asarray((1 / correlation.sum(axis=1)).round(3))


def _shares(counts: Array, pseudocounts: Array) -> Array:
    counts = counts[:, :MISSING] + pseudocounts
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class FieldParameters:
    """For each field and measure, how many likely links and random pairs reach each level of similarity."""

    links: list[Array]
    chance: list[Array]
    chosen: Array | None  # The user's own weights.
    idle: Array
    independence: Array

    @cached_property
    def _log_ratios(self) -> list[Array]:
        both = zip(self.links, self.chance, strict=True)
        ratios = (np.log(_shares(m, const.LINK_PSEUDOCOUNTS) / _shares(u, const.CHANCE_PSEUDOCOUNTS)) for m, u in both)
        return [np.minimum.accumulate(field[:, ::-1], axis=1)[:, ::-1] for field in ratios]  # Less is never better.

    @cached_property
    def _worths(self) -> list[Array]:
        """The evidence that a typical link gets from each measure."""
        both = zip(self.links, self._log_ratios, strict=True)
        worths = ((_shares(links, const.LINK_PSEUDOCOUNTS) * ratios).sum(axis=1) for links, ratios in both)
        return [np.maximum(field, const.LEAST_WORTH) for field in worths]

    @cached_property
    def _learned(self) -> Array:
        worths = np.array([field.max() for field in self._worths]) * self.independence * ~self.idle
        return np.asarray(worths / worths.sum())

    @cached_property
    def weights(self) -> Array:
        """Each field's share of the score: by default, of the evidence that a typical link gives."""
        return self._learned if self.chosen is None else self.chosen / self.chosen.sum()

    @property
    def prominence(self) -> Array:
        """1 for a field that is one of a few, and less for one among many."""
        return np.asarray(np.minimum(const.FEW_FIELDS * self.weights, 1))

    def score(self, similarities: Array) -> Array:
        """Return the weighted mean similarity of the fields that both records have; NaN if there is none."""
        if len(similarities) == 1:
            return np.asarray(similarities[0])
        weights, present = self.weights[:, None], ~np.isnan(similarities)
        whole = (weights * present).sum(axis=0)
        mean = ratio((weights * np.where(present, similarities, 0)).sum(axis=0), whole)
        return np.where(whole > 0, mean.round(12), np.nan)

    def log_odds(self, chunk: Chunk, field: int) -> Array:
        """Return one field's evidence for each pair. A missing value is none; a rare one counts for more."""
        shares = (words.rarity.values[field][words.side.records] for words in chunk.words)
        equal = np.log(np.float32(_shares(self.links[field], const.LINK_PSEUDOCOUNTS)[0, EQUAL]) / np.maximum(*shares))
        total, trusted = np.zeros((2, chunk.size), np.float32)
        measures = zip(chunk.levels[field], self._log_ratios[field], self._worths[field], strict=True)
        for at, (levels, ratios, worth) in enumerate(measures):
            odds = np.minimum(np.append(ratios, 0).astype(np.float32)[levels], np.maximum(equal, 0))
            # A field's measures say much the same, so they are averaged, in favour of the one that tells most.
            trust = (levels != MISSING) * np.float32(worth**2)
            total += trust * (odds if at else np.where(levels == EQUAL, equal, odds))
            trusted += trust
        emphasis = 1 if self.chosen is None else self.weights[field] / self._learned[field]
        return np.asarray(total / np.maximum(trusted, 1e-9) * np.float32(emphasis))
