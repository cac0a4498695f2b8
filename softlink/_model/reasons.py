"""Split one pair's log odds into the parts that a person would ask about.

The fields get what the pair would have among usual rivals, and the rivals get what they change in that.
"""

from collections.abc import Mapping

import numpy as np

from .._compare import Evidence
from .._compare.rivals import sigmoid
from .._core.arrays import Array
from ..measures._coefficients import ratio
from . import constants as const
from .interface import ANSWERS, RIVALS, START, Contributions, Prediction, Weighed
from .labelled import Correction, own_terms
from .log_odds import LogOdds, side_terms
from .match_weight import Seen, read
from .parameters import MatchParameters
from .profile import Profile
from .terms import (
    ALIKE,
    CONSTANT,
    DIFFERENT,
    LOG_ODDS,
    PAIR,
    PAIR_TERMS,
    SIMILARITY,
    TABLES,
    TERMS,
    WEIGHT,
    Coefficients,
    weighted_sum,
)

_ROUNDING = 1e-5  # Probabilities are kept to six decimals.


def log_odds_parts(
    pair: Evidence,
    coefficients: Coefficients,
    parameters: MatchParameters,
    profile: Profile,
    correction: Correction,
    odds: LogOdds,
    prediction: Prediction,
    at: int,
) -> Contributions:
    """Group what each term adds to the log `odds` of the `pair`, which is at `at` in the prediction."""
    weighed, prices = prediction.weighed.take(np.array([at])), coefficients[LOG_ODDS]
    added = {name: prices[name] * float(values[0] if values.ndim else values) for name, values in odds.terms.items()}

    def total(group: str) -> float:
        return sum(value for name, value in added.items() if TERMS[name].group == group)

    # The weight counts through several curved terms. Each of its own terms gets their mean slope.
    of_rival, slope = _among_usual_rivals(weighed, profile, prices)
    own = own_terms(pair, parameters)
    own_prices = {name: slope * coefficients[WEIGHT][name] for name in PAIR_TERMS}
    pardon = float(weighed.weight[0] - weighted_sum({name: own[name] for name in PAIR_TERMS}, coefficients[WEIGHT])[0])

    view = _FieldView(pair, parameters)
    fields = view.apportioned({name: float(values[0]) for name, values in own.items()}, own_prices)
    fields += total(ALIKE) * view.worded + slope * pardon * view.unlike(parameters.movable)
    fields += float(odds.contradiction[0]) * (view.unlike() if weighed.siblings >= weighed.namesakes else view.clashing)
    unlifted = weighted_sum(odds.terms, coefficients[LOG_ODDS])[0] + odds.contradiction[0]
    lift = float(odds.summed(coefficients[LOG_ODDS])[0] - unlifted)  # What lifts an equal pair is its fields.
    fields += lift * view.shares

    start = prices[CONSTANT] + total(TABLES) + of_rival
    start += slope * (coefficients[WEIGHT][CONSTANT] - const.USUAL_RIVAL)
    whole = prices[CONSTANT] + sum(added.values()) + float(odds.contradiction[0]) + lift
    taught = float(correction.added(pair, parameters, weighed, np.array([whole])).sum())
    whole += taught
    probability = prediction.probability[at]
    if 0 < probability < 1 and abs(probability - sigmoid(np.array(whole))) > _ROUNDING:
        whole = np.log(probability / (1 - probability))  # Rivals have taken their share.
    groups = {RIVALS: float(whole - taught - start - fields.sum()), START: float(start)}
    return Contributions(fields.tolist(), groups | ({ANSWERS: taught} if taught else {}))


def _among_usual_rivals(weighed: Weighed, profile: Profile, prices: Mapping[str, float]) -> tuple[float, float]:
    """Return what the weight of a usual rival adds to the log odds, and the slope from there to the pair's."""
    margin = float(weighed.weight[0]) - const.USUAL_RIVAL or 1.0
    margins = np.array([0, margin], np.float32)
    both, sums = weighed._replace(weight=margins + const.USUAL_RIVAL), np.zeros(2)
    for side, share in zip(profile.sides, profile.shares, strict=True):
        terms = side_terms(side, both, margins, np.maximum(margins, 0))
        sums += share * sum(prices[name] * values for name, values in terms.items() if TERMS[name].group == PAIR)
    return float(sums[0]), float((sums[1] - sums[0]) / margin)


class _FieldView:
    """The fields of one pair, among which terms that see the record as a whole are apportioned."""

    def __init__(self, pair: Evidence, parameters: MatchParameters) -> None:
        similarities, self.odds = np.split(read(pair, parameters, _field_facts)[:, 0].astype(float), 2)
        weights, in_text = parameters.fields.weights, np.array(parameters.in_text)
        # A rare value, or a telling difference, gives its field a larger part.
        self.weights = (weights + np.abs(self.odds) * (weights > 0)) * ~np.isnan(similarities)
        self.similarities = np.nan_to_num(similarities).clip(0, 1)
        self.figures = self.odds * ~in_text
        self.shares, self.worded = self._shares(self.weights), self._shares(self.weights * in_text)
        self.clashing = self._shares(np.maximum(-self.figures, 0))

    def unlike(self, fields: list[int] | None = None) -> Array:
        """Return the share of each field of words, or of some of them, in what differs."""
        unlike = self.worded * (1 - self.similarities)
        return self._shares(unlike * np.isin(np.arange(len(unlike)), fields) if fields else unlike)

    def apportioned(self, values: Mapping[str, float], prices: Mapping[str, float]) -> Array:
        """Return each field's part of the pair's own terms."""

        def names(group: str) -> list[str]:
            return [name for name, term in PAIR_TERMS.items() if term.group == group]

        def added(*names: str) -> float:
            return sum(prices[name] * values[name] for name in names)

        parts = np.zeros(len(self.weights))
        for group, shares in ((ALIKE, self.worded), (SIMILARITY, self.shares)):
            # A field that is less alike than the others gets less, and may speak against the pair.
            beyond_mean = self.similarities - shares @ self.similarities
            parts += shares * (added(*names(group)) + sum(prices[name] for name in names(group)) * beyond_mean)
        parts += added(*names(DIFFERENT)) * self.unlike() + added("figures disagree") * self.clashing
        parts += added("figures agree") * self._shares(np.maximum(self.figures, 0))
        parts += added("field odds") * self._shares(np.maximum(self.odds * np.sign(values["field odds"]), 0))
        return parts

    def _shares(self, weights: Array) -> Array:
        weights = weights if weights.any() else self.weights
        return ratio(weights, np.full(len(weights), weights.sum()))


def _field_facts(seen: Seen) -> list[Array]:
    return [*seen.chunk.similarities, *seen.field_odds]
