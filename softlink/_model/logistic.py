"""The built-in model: fitted to the tables, then applied.

1. Likely links teach the tables' `MatchParameters`, which make the next round's links likelier.
2. Under those habits, each pair has a strength.
3. The strengths show what the tables are like, and give each pair its log odds among its rivals.
"""

from dataclasses import dataclass, replace

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array, locate
from .._core.pairs import Exclusive
from .contest import Contest, Lookup, Setting, fit_contest, likely_links
from .cutoff import LOOKUP_CUTOFF, best_cutoff
from .doubt import doubt_of
from .interface import Contributions, Json, Labels, Prediction, Weighed
from .labelled import Correction, with_labels
from .match_weight import weigh
from .parameters import MatchParameters
from .reasons import log_odds_parts
from .relationship import overruled, relationship_of, settled
from .saving import from_saved, to_saved
from .terms import STRENGTH, Coefficients
from .two_tables import Profile

_ROUNDS = 3
_SETTLED = 0.03  # Learning stops once a round changes the likely links by less than this share.
_BELIEF_STEP = 2.0**-14  # Sums of such steps are exact, and so the same in any order of the rows.


@dataclass(frozen=True)
class LogisticModel:
    """A `Model` whose log odds are weighted sums of terms."""

    coefficients: Coefficients
    habits: MatchParameters
    setting: Setting
    correction: Correction  # What labels taught.
    relationship: Exclusive
    cutoff: float
    doubt: str | None = None

    @property
    def field_weights(self) -> Array:
        return self.habits.fields.weights

    def adapted(self, evidence: Evidence, labels: Labels, stated: Exclusive | None) -> "LogisticModel":
        fitted = self.setting
        if isinstance(fitted, Profile) and not evidence.is_lookup:
            return self
        if isinstance(fitted, Profile):
            lookup = Lookup(fitted.shifts[0], fitted.sharing[0], fitted.stated_many[0])
            return replace(self, setting=lookup, relationship=(self.relationship[0], False))
        # How a table's own rows differ from each other says little of how rows from elsewhere do.
        habits = MatchParameters.usual(evidence, self.habits.fields.chance)
        if not evidence.is_lookup:
            return _fit_under(habits, evidence, labels, stated, self.coefficients)[0]
        many = stated is not None and not stated[0]
        lookup = Lookup(0.0, 0.0, many)
        return LogisticModel(self.coefficients, habits, lookup, Correction(), (not many, False), LOOKUP_CUTOFF)

    def score(self, evidence: Evidence) -> Array:
        return self.habits.fields.score(evidence.similarities)

    def predict(self, evidence: Evidence, labels: Labels) -> Prediction:
        graph, weighed = Graph.of(evidence), weigh(evidence, self.habits, self.coefficients[STRENGTH])
        probability = self._unshared(evidence, labels, weighed, self._contest(graph, weighed, labels))
        return Prediction(weighed, settled(evidence, probability, labels, self.relationship))

    def contributions(self, evidence: Evidence, labels: Labels, prediction: Prediction, at: int) -> Contributions:
        contest = self._contest(Graph.of(evidence), prediction.weighed, labels)
        pair, strength = evidence.take(np.array([at])), self.coefficients[STRENGTH]
        return log_odds_parts(pair, self.habits, strength, contest, self.correction, at, prediction.probability[at])

    def saved(self) -> Json:
        return to_saved(vars(self))

    def _contest(self, graph: Graph, weighed: Weighed, labels: Labels) -> Contest:
        return Contest.of(self.setting, graph, with_labels(weighed, labels), self.coefficients)

    def _unshared(self, evidence: Evidence, labels: Labels, weighed: Weighed, contest: Contest) -> Array:
        logits = contest.logits() + self.correction.logits(evidence, self.habits, contest)
        return overruled(sigmoid(logits.astype(np.float64)), weighed.score, labels)


def fit(
    evidence: Evidence, labels: Labels, stated: Exclusive | None, coefficients: Coefficients
) -> tuple[LogisticModel, Prediction]:
    """Fit the built-in model."""
    habits, weighed = learn_habits(evidence, labels, coefficients)
    is_all = len(weighed.score) == len(evidence.i)
    return _fit_under(habits, evidence, labels, stated, coefficients, weighed if is_all else None)


def learn_habits(evidence: Evidence, labels: Labels, coefficients: Coefficients) -> tuple[MatchParameters, Weighed]:
    """Learn how partners differ from the sample's likely links. Also return the sample, weighed under those habits."""
    sample = evidence.sample
    assert sample is not None
    graph, known = Graph.of(evidence, only_sample=True), locate(sample.at, labels.at)
    habits, beliefs = MatchParameters.usual(evidence, sample.chance), np.zeros(len(sample.at))
    weighed = weigh(sample.compared, habits, coefficients[STRENGTH])
    # Siblings must not vouch for themselves, by teaching that partners differ in their markers.
    trust = np.maximum(1 - 2 * weighed.siblings.astype(float), 0)
    for _ in range(_ROUNDS):
        earlier, beliefs = beliefs, trust * likely_links(evidence, graph, weighed, coefficients)
        beliefs = np.rint(beliefs / _BELIEF_STEP) * _BELIEF_STEP
        beliefs[known[known >= 0]] = labels.match[known >= 0]
        if np.abs(beliefs - earlier).sum() <= _SETTLED * beliefs.sum():
            break
        habits = habits.learned(sample.compared, beliefs, evidence.one_table)
        weighed = weigh(sample.compared, habits, coefficients[STRENGTH])
    return habits, weighed


def _fit_under(
    habits: MatchParameters,
    evidence: Evidence,
    labels: Labels,
    stated: Exclusive | None,
    coefficients: Coefficients,
    weighed: Weighed | None = None,
) -> tuple[LogisticModel, Prediction]:
    graph = Graph.of(evidence)
    weighed = weighed or weigh(evidence, habits, coefficients[STRENGTH])
    setting, contest = fit_contest(evidence, graph, weighed, coefficients, stated)
    model = LogisticModel(coefficients, habits, setting, Correction(), (False, False), 0.5)
    if len(labels.at):
        # Learned before the labels have changed any rivalry, or each would predict itself.
        model = replace(model, correction=Correction.learn(evidence, habits, contest, labels))
        contest = model._contest(graph, weighed, labels)
    probability = model._unshared(evidence, labels, weighed, contest)
    del contest, graph  # In large tables they hold much of the memory.
    relationship = relationship_of(evidence, probability, stated)
    probability = settled(evidence, probability, labels, relationship)
    prediction, cutoff = Prediction(weighed, probability), best_cutoff(probability, setting)
    doubt = doubt_of(evidence, prediction, cutoff, stated)
    return replace(model, relationship=relationship, cutoff=cutoff, doubt=doubt), prediction


def restore(saved: Json) -> LogisticModel | None:
    """Read what `Model.saved` gave. Return None for a model that is retired."""
    parts = from_saved(saved)
    return None if parts is None else LogisticModel(**parts)
