"""All that the later stages know of a model."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from .._compare import Evidence
from .._compare.rivals import sigmoid
from .._core.arrays import Array, locate
from .._core.pairs import Exclusive, LabelledPairs, pair_keys
from . import constants as const

Json: TypeAlias = Any
# For each end of each pair, the place of the best pair from that end to the same entity. Most pairs lead themselves.
Leaders: TypeAlias = tuple[Array, Array]

# The group of contributions that is the same for every pair. It opens an explanation, and is never its reason.
START = "starting odds"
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
        return len(self.at) > const.LOCAL_LABELS


class Weighed(NamedTuple):
    """What each pair says by itself, before its rivals are known."""

    score: Array  # The weighted mean similarity; NaN if no field has a value on both sides.
    weight: Array  # The match weight.
    cover: Array  # How much of one record the other holds. Where it is low, each has words that the other lacks.
    rarity: Array  # Of the words that they share, taken together.
    siblings: Array  # How far, from 0 to 1, the records are alike in all but a marker: "Fund II" and "Fund III".
    namesakes: Array  # Or in all but a figure, such as their place.
    twins: Array  # Whether the records have telling words, and differ by no more than typos and short forms.
    same_words: Array  # Whether each holds all that matters of the other.
    equal: Array

    def take(self, at: Array | slice) -> "Weighed":
        """Keep some of the pairs."""
        return Weighed(*(values[at] for values in self))

    @property
    def plausibility(self) -> Array:
        """How far, from 0 to 1, a lead over other pairs counts. Siblings and namesakes lead just as partners do."""
        is_name = np.clip(const.NAME_RARITY - self.rarity, 0, 1)  # Where much else agrees, a marker may be a slip.
        return np.asarray(1 - np.maximum(is_name * self.siblings**2, self.namesakes))

    @property
    def nearness(self) -> Array:
        """How far, from 0 to 1, each pair makes neighbours: one record holds most of the other, and little is amiss."""
        holds = sigmoid(const.COVER_SLOPE * (self.cover + const.NEUTRAL - const.PLAUSIBLE_COVER))
        is_heavy = sigmoid(self.weight - const.PLAUSIBLE_WEIGHT) * (self.weight > const.STRANGER)
        return np.asarray(holds * is_heavy * self.plausibility)


class Prediction(NamedTuple):
    """What a model makes of the candidates. The probability of a labelled pair is 0 or 1."""

    weighed: Weighed
    probability: Array
    leaders: Leaders
    before_labels: Array | None = None  # The probability without any label, for fitted tables that have some.

    @property
    def label_free(self) -> Array:
        """The probability of each pair before any label."""
        return self.probability if self.before_labels is None else self.before_labels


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
        """The stated or inferred relationship that shapes the probabilities."""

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

    def correctable(self, evidence: Evidence, prediction: Prediction, at: Array) -> dict[str, Array]:
        """Return the terms on which labels can put a price, for the pairs at some sorted places."""

    def extended(
        self, evidence: Evidence, labelled: LabelledPairs, prediction: Prediction, found: Evidence, clusters: Array
    ) -> tuple[Evidence, Prediction]:
        """Add to a prediction the pairs that a second search has `found` between the `clusters` of one table."""

    def contributions(self, evidence: Evidence, labels: Labels, prediction: Prediction, at: int) -> Contributions:
        """Split the log odds of one pair of a prediction."""

    def saved(self) -> Json:
        """Return the form that `restore` reads."""
