"""The built-in model: fitted to the tables, then applied.

1. Likely links teach the tables' `MatchParameters`, under which each pair has a match weight.
2. The weights show what the tables are like: their `Profile`.
3. The profile and its rivals give each pair its log odds.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .._compare import Evidence
from .._compare.rivals import logit, sigmoid
from .._core.arrays import Array
from .._core.pairs import Exclusive, LabelledPairs
from .._preprocess import Mode
from . import constants as const
from .aliases import find_leaders, with_ties
from .between_clusters import joined, log_odds_between
from .contest import Contest
from .doubt import doubt_of
from .interface import Contributions, Json, Labels, Leaders, Prediction, Weighed
from .labelled import Correction, correctable_terms, with_labels
from .learning import learn_parameters
from .log_odds import LogOdds
from .match_weight import weigh
from .parameters import MatchParameters
from .profile import Profile, SideProfile
from .reasons import log_odds_parts
from .relationship import overruled, relationship_of, settled
from .saving import from_saved, to_saved
from .terms import FIRST_GUESS, LOG_ODDS, WEIGHT, Coefficients, Terms


@dataclass(frozen=True)
class LogisticModel:
    """A `Model` whose log odds are weighted sums of terms."""

    coefficients: Coefficients
    parameters: MatchParameters
    profile: Profile
    correction: Correction  # What labels taught.
    one_table: bool  # Whether it was fitted on one.
    relationship: Exclusive = (False, False)
    stated: Exclusive = (False, False)  # As much of it as the user has asked for.
    cutoff: float = 0.5
    doubt: str | None = None

    @property
    def field_weights(self) -> Array:
        return self.parameters.fields.weights

    @property
    def gain(self) -> float | None:
        return self.correction.gain

    @property
    def neighbours(self) -> int:
        return self.correction.neighbours

    def adapted(self, evidence: Evidence, labels: Labels, stated: Exclusive | None) -> "LogisticModel":
        if not self.one_table:
            if not evidence.is_lookup:
                return self
            profile = Profile.of_lookup(self.profile.sides[0])
            return replace(
                self, profile=profile, relationship=(self.relationship[0], False), stated=(self.stated[0], False)
            )
        # How a table's own rows differ from each other says little of how rows from elsewhere do.
        parameters = MatchParameters.usual(evidence, self.parameters.fields.chance)
        if not evidence.is_lookup:
            weighed = weigh(evidence, parameters, self.coefficients[WEIGHT])
            return _fit_under(parameters, evidence, weighed, labels, stated, self.coefficients)[0]
        several = stated is not None and not stated[0]
        profile = Profile.of_lookup(SideProfile.unseen(float(several)))
        return LogisticModel(self.coefficients, parameters, profile, Correction(), False, (not several, False))

    def score(self, evidence: Evidence) -> Array:
        return self.parameters.fields.score(evidence.similarities)

    def predict(self, evidence: Evidence, labels: Labels) -> Prediction:
        weighed = weigh(evidence, self.parameters, self.coefficients[WEIGHT])
        prediction = settled(evidence, self._unshared(evidence, labels, weighed), labels, self.relationship)
        if evidence.tables.mode is Mode.FITTED and len(labels.at):
            prediction = self._remembering(evidence, prediction, self._unshared(evidence, Labels.none(), weighed))
        return self._corrected(evidence, labels, prediction)

    def taught(
        self, correction: Correction, evidence: Evidence, labels: Labels, fitted: Prediction, stated: Exclusive | None
    ) -> tuple["LogisticModel", Prediction]:
        """Return the model with a correction, and what then becomes of the prediction that fitting gave."""
        model = replace(self, correction=correction)
        prediction = model._corrected(evidence, labels, fitted)
        return _concluded(model, evidence, prediction, stated), prediction

    def correctable(self, evidence: Evidence, prediction: Prediction, at: Array) -> Terms:
        log_odds = logit(prediction.label_free[at])
        return correctable_terms(evidence.take(at), self.parameters, prediction.weighed.take(at), log_odds)

    def extended(
        self, evidence: Evidence, labelled: LabelledPairs, prediction: Prediction, found: Evidence, clusters: Array
    ) -> tuple[Evidence, Prediction]:
        weighed = weigh(found, self.parameters, self.coefficients[WEIGHT])
        log_odds = log_odds_between(found, weighed, clusters, self.coefficients[FIRST_GUESS])
        correction = self.correction.added(found, self.parameters, weighed, log_odds)
        evidence, at = evidence.joined(found)
        return evidence, joined(prediction, weighed, log_odds, correction, at)

    def contributions(self, evidence: Evidence, labels: Labels, prediction: Prediction, at: int) -> Contributions:
        weighed = with_labels(evidence, prediction.weighed, labels)
        odds = self._log_odds(_contest_among(evidence, weighed, prediction.leaders, self.stated))(slice(at, at + 1))
        parts = self.coefficients, self.parameters, self.profile, self.correction
        return log_odds_parts(evidence.take(np.array([at])), *parts, odds, prediction, at)

    def saved(self) -> Json:
        return to_saved(vars(self))

    def _log_odds(self, contest: Contest) -> Callable[[slice], LogOdds]:
        return LogOdds.by_run(contest, self.profile, self.parameters.records)

    def _unshared(self, evidence: Evidence, labels: Labels, weighed: Weighed) -> Prediction:
        contest, leaders = _contest(
            evidence, with_labels(evidence, weighed, labels), self.parameters, self.coefficients, self.stated
        )
        return self._predicted(contest, labels, weighed, leaders)

    def _predicted(self, contest: Contest, labels: Labels, weighed: Weighed, leaders: Leaders) -> Prediction:
        return Prediction(weighed, overruled(self._probability(contest), weighed.score, labels), leaders)

    def _probability(self, contest: Contest) -> Array:
        odds, prices = self._log_odds(contest), self.coefficients[LOG_ODDS]
        return contest.by_pair(lambda span: sigmoid(odds(span).summed(prices).astype(float)), float)

    def _corrected(self, evidence: Evidence, labels: Labels, prediction: Prediction) -> Prediction:
        if not self.correction.coefficients:
            return prediction
        logits, weighed = logit(prediction.probability), prediction.weighed
        logits = logits + self.correction.added(evidence, self.parameters, weighed, logits)
        corrected = prediction._replace(probability=overruled(sigmoid(logits), weighed.score, labels))
        return settled(evidence, corrected, labels, self.relationship)

    def _remembering(self, evidence: Evidence, prediction: Prediction, label_free: Prediction) -> Prediction:
        """Keep the probabilities without labels too. Labels teach from those, or each would predict itself."""
        shared = settled(evidence, label_free, Labels.none(), self.relationship)
        return prediction._replace(before_labels=shared.probability)


def _contest(
    evidence: Evidence, weighed: Weighed, parameters: MatchParameters, coefficients: Coefficients, stated: Exclusive
) -> tuple[Contest, Leaders]:
    leaders = find_leaders(evidence, weighed, parameters, coefficients[WEIGHT])
    return _contest_among(evidence, weighed, leaders, stated), leaders


def _contest_among(evidence: Evidence, weighed: Weighed, leaders: Leaders, stated: Exclusive) -> Contest:
    return Contest.of(evidence, weighed, with_ties(evidence, weighed.weight, leaders, stated))


def fit(
    evidence: Evidence, labels: Labels, stated: Exclusive | None, coefficients: Coefficients
) -> tuple[LogisticModel, Prediction]:
    """Fit the built-in model."""
    parameters, weighed = learn_parameters(evidence, coefficients)
    if len(weighed.score) < len(evidence.i):
        weighed = weigh(evidence, parameters, coefficients[WEIGHT])
    return _fit_under(parameters, evidence, weighed, labels, stated, coefficients)


def _fit_under(
    parameters: MatchParameters,
    evidence: Evidence,
    weighed: Weighed,
    labels: Labels,
    stated: Exclusive | None,
    coefficients: Coefficients,
) -> tuple[LogisticModel, Prediction]:
    # The tables are measured before any label has changed a rivalry.
    limit = (False, False) if stated is None or evidence.one_table else stated
    contest, leaders = _contest(
        evidence, with_labels(evidence, weighed, Labels.none()), parameters, coefficients, limit
    )
    profile = Profile.of(contest, coefficients, (True, True) if evidence.has_two_sources else stated)
    model = LogisticModel(coefficients, parameters, profile, Correction(), evidence.one_table, stated=limit)
    label_free = model._predicted(contest, Labels.none(), weighed, leaders)
    del contest  # In large tables it holds much of the memory.
    prediction = model._unshared(evidence, labels, weighed) if len(labels.at) else label_free
    model = replace(model, relationship=relationship_of(evidence, prediction, stated))
    prediction = settled(evidence, prediction, labels, model.relationship)
    if len(labels.at):
        prediction = model._remembering(evidence, prediction, label_free)
    return _concluded(model, evidence, prediction, stated), prediction


def _concluded(
    model: LogisticModel, evidence: Evidence, prediction: Prediction, stated: Exclusive | None
) -> LogisticModel:
    """Read the cut-off and any doubt from the probabilities."""
    cutoff = cutoff_for(prediction.probability)
    doubt = doubt_of(evidence, prediction, model.parameters.fields, cutoff, stated, model.gain)
    return replace(model, cutoff=cutoff, doubt=doubt)


def cutoff_for(probability: Array) -> float:
    """Return the cut-off. A lone pair is a link if it is more likely than not; among many, a lower one gains F1."""
    links, cutoffs = zip(*const.CUTOFFS, strict=True)
    return round(float(np.interp(np.log(max(probability.sum(), 1)), np.log(links), cutoffs)), 2)


def restore(saved: Json) -> LogisticModel | None:
    """Read what `Model.saved` gave. Return None for a model that is retired."""
    parts = from_saved(saved)
    return None if parts is None else LogisticModel(**parts)
