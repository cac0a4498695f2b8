"""All that the later stages know of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from .._compare import Evidence
from .._core.arrays import Array, locate
from .._core.pairs import Exclusive, LabelledPairs, pair_keys
from .network import sigmoid

Json: TypeAlias = Any
# The best F1 is had at a cut-off of half that F1 (Lipton, Elkan and Naryanaswamy, 2014).
CUTOFF = 0.42
_LOCAL_LABELS = 2  # So few labels decide their own pairs and those pairs' rivals, and teach nothing.

# Groups of contributions. The first two are about the tables and not the pair, so they are never given as its reason.
START, TABLE = "starting odds", "this kind of table"
RIVALS, ANSWERS = "rivals", "what your answers taught"


@dataclass(frozen=True)
class Labels:
    """Where the labelled pairs are among the candidates, and whether each is a match."""

    at: Array
    match: Array

    @classmethod
    def among(cls, evidence: Evidence, labelled: LabelledPairs) -> "Labels":
        """Find labelled pairs of rows among the candidates."""
        if not len(labelled.match):
            return cls.none()
        at = locate(pair_keys(evidence.i, evidence.j), pair_keys(*evidence.tables.record_pairs(labelled.rows)))
        return cls(at[at >= 0], labelled.match[at >= 0])

    @classmethod
    def none(cls) -> "Labels":
        """Return no labels."""
        return cls(np.empty(0, np.int64), np.empty(0, bool))

    @property
    def can_teach(self) -> bool:
        """Whether there are enough to bear on pairs far from their own."""
        return len(self.at) > _LOCAL_LABELS


class Terms:
    """A row for each pair, with the numbers on which answers can put a price.

    They outweigh all else that is kept of a pair, and only answers need them. So a function may stand in until then.
    """

    def __init__(self, source: Array | Callable[[], Array]) -> None:
        self._source = source

    def matrix(self) -> Array:
        """Return the rows. They are made only once."""
        source = self._source
        self._source = source = source() if callable(source) else source
        return source

    def take(self, at: Array) -> "Terms":
        """Keep some of the pairs."""
        return Terms(partial(self._rows, at))

    def followed_by(self, more: "Terms") -> "Terms":
        """Return these pairs and some more."""
        return Terms(partial(self._stacked, more))

    def _rows(self, at: Array) -> Array:
        return np.asarray(self.matrix()[at])

    def _stacked(self, more: "Terms") -> Array:
        return np.concatenate([self.matrix(), more.matrix()])


class Prediction(NamedTuple):
    """What a model makes of each candidate. The probability of a labelled pair is 0 or 1."""

    score: Array  # The weighted mean similarity; NaN if no field has a value on both sides.
    is_equal: Array  # Whether the two records are equal in every field.
    probability: Array
    label_free: Array  # The probability before any label.
    unruled: Array  # The network's own, before the rules and any correction.
    lesser_loss: Array  # The share of its words that the other lacks, for the record with less of its own.
    terms: Terms

    def take(self, at: Array) -> "Prediction":
        """Keep some of the pairs."""
        return Prediction._make([*(values[at] for values in self[:-1]), self.terms.take(at)])

    def followed_by(self, more: "Prediction") -> "Prediction":
        """Return these pairs and some more."""
        arrays = map(np.concatenate, zip(self[:-1], more[:-1], strict=True))
        return Prediction._make([*arrays, self.terms.followed_by(more.terms)])


class Contributions(NamedTuple):
    """The parts that add up to one pair's log odds. The fields' are NaN where a model cannot tell."""

    fields: list[float]
    groups: dict[str, float]  # The rest, by their plain wording.


class Model(Protocol):
    """What was learned from the tables. A model never changes."""

    @property
    def field_weights(self) -> Array:
        """Each field's share of the score."""

    @property
    def relationship(self) -> Exclusive:
        """The relationship that the user stated, or else that the links keep."""

    @property
    def cutoff(self) -> float:
        """The lowest probability of a link."""

    @property
    def doubt(self) -> str | None:
        """A warning, if the tables cannot settle the links."""

    @property
    def gain(self) -> float | None:
        """The F1 that twenty more answers are expected to add, if labels have taught the model."""

    @property
    def neighbours(self) -> int:
        """How many candidates labels have shown each record to need, or 0."""

    def adapted(self, evidence: Evidence, labels: Labels, stated: Exclusive | None) -> "Model":
        """Return the model for a lookup or for new tables, given the relationship that the user asked for."""

    def score(self, evidence: Evidence) -> Array:
        """Return each pair's weighted mean similarity; NaN if no field has a value on both sides."""

    def predict(self, evidence: Evidence, labels: Labels) -> Prediction:
        """Judge each pair."""

    def extended(
        self, evidence: Evidence, labelled: LabelledPairs, prediction: Prediction, found: Evidence, clusters: Array
    ) -> tuple[Evidence, Prediction]:
        """Add to a prediction the pairs that a second search has `found` between the `clusters` of one table."""

    def contributions(self, evidence: Evidence, labels: Labels, prediction: Prediction, at: int) -> Contributions:
        """Split the log odds of one pair of a prediction."""

    def saved(self) -> Json:
        """Return the form that `restore` reads."""


def logistic(log_odds: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(sigmoid(np, log_odds))


def logit(probability: Array) -> Array:
    """Turn probabilities, which are kept to six decimals, into finite log odds."""
    probability = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(probability / (1 - probability)))
