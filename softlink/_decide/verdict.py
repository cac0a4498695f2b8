"""Adapt the model to a pair of tables, and apply it."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from .._runtime.arrays import Array
from . import model
from .agreement import Agreement
from .classifiers import Trained
from .evidence import Evidence
from .labelled import Known, label_terms, learn_correction
from .links import Exclusive, best_cutoff, infer_exclusive, shared_out
from .model import Coefficients, Contest, Profile, Terms, weighted_sum
from .rivals import Graph, sigmoid

_DECIMALS = 6


@dataclass(frozen=True)
class Model:
    """All that is learned from the tables. What is None is still to be learned."""

    coefficients: Coefficients
    agreement: Agreement | None = None
    profile: Profile | None = None
    correction: dict[str, float] | None = None
    trained: Trained | None = None
    exclusive: Exclusive | None = None
    cutoff: float | None = None

    @classmethod
    def shipped(cls, within: bool, columns: int, agreement: Agreement | None = None) -> "Model":
        """Return the model before it has seen the tables."""
        return cls(model.shipped()[model.setting(within, columns > 1)], agreement)


class Verdict:
    """The score and probability of each candidate. `model` is the given one with its gaps filled."""

    def __init__(
        self,
        evidence: Evidence,
        given: Model,
        known: Known,
        weights: Array | None = None,
        classifier: Any = None,
        floor: Array | float = 0.0,
    ) -> None:
        self.known, coefficients = known, given.coefficients
        if given.agreement is None:
            self.contest = contest = Contest.learning(evidence, weights)
        else:
            self.contest = contest = Contest(evidence, Graph(evidence), given.agreement)
        blank = np.isnan(contest.score)
        self.score = np.where(blank, 0, contest.score) if blank.any() else contest.score

        contest.rank(coefficients["strength"], floor, known.at[~known.match])
        tilt = given.profile.tilt if given.profile else contest.tilt
        self._guess = contest.guess(coefficients["first"], tilt)
        self._profile = given.profile or contest.profile(self._guess)
        logits = weighted_sum(self.terms(), coefficients["final"], contest.size)

        correction, trained = given.correction, given.trained
        if correction is None:
            wanted = len(known.at) and classifier is None
            correction = learn_correction(self.terms(labelled=True), logits, known) if wanted else {}
        if correction:
            logits += weighted_sum(self.terms(labelled=True), correction, contest.size)
        probability = sigmoid(logits.astype(np.float64))
        if classifier is not None and contest.size:
            trained = trained or Trained.fit(classifier, contest, probability, known)
            probability = trained.probability(contest)
        probability = np.where(blank, 0, probability)
        probability[known.at] = known.match

        exclusive = (
            (False, False) if evidence.within else given.exclusive or infer_exclusive(contest.graph, probability)
        )
        self.probability = shared_out(contest.graph, probability, exclusive).round(_DECIMALS)
        self.probability[known.at] = known.match
        cutoff = given.cutoff or (
            0.5 if trained else best_cutoff(self.probability, min(evidence.filled), evidence.within)
        )
        self.cutoff, self.exclusive = cutoff, exclusive
        self.model = replace(
            given, agreement=contest.agreement, profile=self._profile, correction=correction, trained=trained,
            exclusive=exclusive, cutoff=cutoff,
        )  # fmt: skip

    def terms(self, labelled: bool = False) -> Terms:
        """Yield the terms of the log odds, with those that only labels can price if asked."""
        terms = self.contest.final_terms(self._guess, self._profile)
        return chain(terms, label_terms(self.contest, self.known)) if labelled else terms

    def right_rivals(self) -> Array:
        """Return the mass of each right record's losing candidates, for new rows to be measured against."""
        contest = self.contest
        masses = np.exp(contest.strength, dtype=np.float64) * (self.probability < self.cutoff)
        return np.bincount(contest.evidence.j, masses, contest.evidence.sizes[1])
