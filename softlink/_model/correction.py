"""What answers teach: a correction to the log odds, which is linear in each pair's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.work import Work
from .interface import logistic
from .network import STATE_WIDTH

# A leeway is the standard deviation of what answers are expected to add to a coefficient.
_CONSTANT_LEEWAYS = 1.3, 3.0  # For two tables and for one, where it is less plain how alike is alike enough.
_SLOPE_LEEWAY = 0.2  # For the log odds themselves.
_STATE_LEEWAY = 1.0  # For the rest of the network's state, taken together.
_DIFFERENCE_LEEWAYS = 2.0, 2.0, 3.0  # For each of the `_differences`.
_FIELD_LEEWAY, _FEW_FIELDS = 1.5, 3  # For a field's similarity or absence. More fields than these share it.
_SURE_LOG_ODDS = 8.0  # Beyond these, log odds are about the same.
_FURTHEST_RISE = 7.0  # In one table, this is about where the merge tree stops. No question is asked beyond it.
_SIDES = "shorter", "longer"
_MARKERS = "lost: qualifier", "lost: alternative", "lost: number", "lost: code", "mistyped: digits"


def term_count(fields: int) -> int:
    """Return how many terms a pair has: its state, its differences, and two for each field."""
    return STATE_WIDTH + len(_DIFFERENCE_LEEWAYS) + 2 * fields


def terms_of(states: Array, features: dict[str, Array], similarities: Array) -> Array:
    """Put together the terms of some pairs. They are kept in 16 bits."""
    by_field = np.nan_to_num(2 * similarities - 1).clip(-1, 1), np.isnan(similarities)
    others = np.vstack([*_differences(features, len(similarities)), *by_field], dtype=np.float32)
    return np.hstack([state_terms(states), others.T])


def state_terms(states: Array) -> Array:
    """Return the first terms of some pairs, which the rounds change."""
    return np.hstack([np.clip(states[:, :1], -_SURE_LOG_ODDS, _SURE_LOG_ODDS), states[:, 1:]])


def shares_lost(features: dict[str, Array], fields: int) -> list[Array]:
    """Return, for each side of some pairs, the share of its words that the other lacks."""
    has_words = _by_field(features["shorter, rarity"], fields) > 0
    worded = np.maximum(has_words.sum(axis=0), 1)
    return [(_by_field(features[f"{side}, share lost"], fields) * has_words).sum(axis=0) / worded for side in _SIDES]


def _differences(features: dict[str, Array], fields: int) -> list[Array]:
    """Return the kinds of difference on which users disagree most.

    Those are how much each side lacks of the other, and whether each has a marker of its own, such as a size.
    """
    has_marker = [np.any([features[f"{side}, {name}"] for name in _MARKERS], axis=0) for side in _SIDES]
    return [*shares_lost(features, fields), np.asarray(_by_field(has_marker[0] & has_marker[1], fields).any(axis=0))]


def _by_field(values: Array, fields: int) -> Array:
    return np.ascontiguousarray(values.reshape(-1, fields).T)


@dataclass(frozen=True)
class Correction:
    """What labels have taught."""

    coefficients: Sequence[float] = ()  # A constant, and then one for each term.
    limits: Sequence[float] = (0.0, 0.0)  # On what is added. Labels say little of pairs that are far from them all.
    gain: float | None = None  # The F1 that twenty more answers are expected to add.
    neighbours: int = 0  # The search must find at least so many for each record.

    def added(self, terms: Array, one_table: bool, work: Work) -> Array:
        """Return what to add to the log odds of each pair, if there are coefficients."""
        constant, *prices = self.coefficients
        total = work.in_blocks(lambda span: (terms[span] * np.array(prices)).sum(axis=1), len(terms), float) + constant
        if one_table:  # Whether another size makes another thing is the user's to say, however unlikely it seems.
            total = np.minimum(total, _FURTHEST_RISE * (1 + terms[:, STATE_WIDTH + 2]))
        return np.asarray(total.clip(self.limits[0], self.limits[1]))


@dataclass(frozen=True)
class Features:
    """The terms as a regression takes them: centred, and scaled by how far each may move."""

    centres: Array
    leeways: Array

    @classmethod
    def of(cls, terms: Array, weights: Array, one_table: bool) -> "Features":
        """Centre on some pairs, so that only the constant moves their mean log odds."""
        shares, terms = weights / (weights.sum() or 1), terms.astype(float)
        centres = shares @ terms
        spread = np.sqrt(shares @ ((terms - centres)[:, 1:STATE_WIDTH] ** 2).sum(axis=1) + 1)
        fields = (len(centres) - STATE_WIDTH - len(_DIFFERENCE_LEEWAYS)) // 2
        leeways = [
            _CONSTANT_LEEWAYS[one_table],
            _SLOPE_LEEWAY,
            *[_STATE_LEEWAY / spread] * (STATE_WIDTH - 1),
            *_DIFFERENCE_LEEWAYS,
            *[_FIELD_LEEWAY / np.sqrt(max(fields / _FEW_FIELDS, 1))] * (2 * fields),
        ]
        return cls(np.append(0, centres), np.array(leeways))

    def matrix(self, terms: Array) -> Array:
        """Return a row for each pair."""
        return np.asarray((np.column_stack([np.ones(len(terms)), terms]) - self.centres) * self.leeways)

    def coefficients(self, scaled: Array) -> list[float]:
        """Turn the coefficients of the features into those of the terms."""
        prices = scaled * self.leeways
        prices[0] -= prices @ self.centres
        return list(prices.round(4).tolist())


# Bayesian logistic regression on top of given log odds, with a normal posterior (Opper and Archambeau, 2009).
# The features are scaled so that each coefficient has a standard normal prior. So the model starts from no change, and
# moves only as far as the labels push it. scikit-learn takes no such offset, and gives no covariance.

WRONG_ANSWERS = 0.04  # The share of answers that are taken to be slips.
_FURTHEST_MOVE = 3.0  # No pair's log odds move by this much more than the most surprising label's had to.
_MINOR_PUSH = 0.2  # An answer with a smaller share of the labels' surprise needs no controls.
_CONTROL_REACH = 3.0  # A control is at most this much surer, in log odds, than the labels that it checks.
_SURPRISE_PER_CONTROL = 4.0  # Each control but the first vouches for about so many corrected mistakes.
_MOST_STEPS, _LONGEST_STEP, _TOLERANCE = 100, 0.5, 1e-5


class Examples(NamedTuple):
    """Labelled decisions."""

    features: Array  # A row for each.
    log_odds: Array  # Before any label.
    match: Array
    was_right: Array  # Whether the model had both the decision and the pair itself right.
    asked: Array  # Whether `teach` chose the pair, which it did without knowing the answer.
    weight: Array  # The share of a whole example for which it counts.

    def take(self, at: Array) -> "Examples":
        """Keep some of the examples."""
        return Examples(*(values[at] for values in self))

    def limits(self) -> list[float]:
        """Return how far the examples can move any log odds down, and how far up."""
        down, up = self.log_odds[~self.match].max(initial=0), -self.log_odds[self.match].min(initial=0)
        return [round(sign * float(move + _FURTHEST_MOVE), 4) for sign, move in ((-1, down), (1, up))]


class Posterior(NamedTuple):
    """A normal distribution of the coefficients."""

    mean: Array
    covariance: Array

    @classmethod
    def of(cls, examples: Examples) -> "Posterior":
        """Learn from the examples. Those that the user chose count as far as they can be trusted."""
        by_all, trust = _fit(examples), _trust(examples.take(~examples.asked))
        if trust == 1:
            return by_all
        by_asked = _fit(examples.take(examples.asked))
        return cls(*(trust * one + (1 - trust) * other for one, other in zip(by_all, by_asked, strict=True)))

    def after_asking(self, features: Array, log_odds: Array) -> "Posterior":
        """Return the distribution with the covariance that one more answer is expected to leave."""
        shift = self.covariance @ features
        _, information = predictive(log_odds, features @ shift)
        return self._replace(covariance=self.covariance - information * np.outer(shift, shift))


def predictive(log_odds: Array, variance: Array) -> tuple[Array, Array]:
    """Return the chance of a yes where the log odds are in doubt, and how much the answer tells (MacKay, 1992)."""
    moderation = 1 / (1 + np.pi * variance / 8)
    chance = logistic(log_odds * np.sqrt(moderation))
    return chance, np.asarray(moderation * chance * (1 - chance))


def _fit(examples: Examples) -> Posterior:
    """Take Newton's steps, in which each example counts with its slope and curvature averaged over the posterior."""
    features, identity = examples.features, np.eye(examples.features.shape[1])
    mean, covariance, curvature = np.zeros(len(identity)), identity, np.zeros(len(features))
    for _ in range(_MOST_STEPS):
        variance = (features @ covariance * features).sum(axis=1)
        chance, information = predictive(examples.log_odds + features @ mean, variance)
        weight = examples.weight * _chance_of_being_right(np.where(examples.match, chance, 1 - chance))
        aim = weight * np.sqrt(information * chance * (1 - chance))
        curvature = (curvature + aim) / 2  # Halfway, or it may swing.
        covariance = np.linalg.inv(features.T * curvature @ features + identity)
        step = covariance @ (features.T * weight @ (examples.match - chance) - mean)
        length = np.abs(step).max()
        mean += step / max(length / _LONGEST_STEP, 1)
        if length < _TOLERANCE:
            break
    return Posterior(mean, covariance)


def _chance_of_being_right(expected: Array) -> Array:
    """Apply Bayes' rule to answers, given how `expected` each is. One that nothing bears out may be a slip."""
    right, wrong = (1 - WRONG_ANSWERS) * expected, WRONG_ANSWERS * (1 - expected)
    return np.asarray(right / (right + wrong))


def _trust(examples: Examples) -> float:
    """Return how far, from 0 to 1, labels speak for other pairs than their own.

    Users often pick pairs by their answers: the matches that they know, or the mistakes that they see. Those push
    the log odds one way, and nothing pushes back. A fair choice also holds controls: pairs that are about as likely,
    have the other answer, and were judged right.
    """
    log_odds, match = examples.log_odds, examples.match
    surprise, trust = examples.weight * np.abs(match - logistic(log_odds)), 1.0
    for has_answer, sign in ((match, 1), (~match, -1)):
        if (push := surprise[has_answer].sum()) > _MINOR_PUSH * surprise.sum():
            centre = surprise[has_answer] @ log_odds[has_answer] / push
            is_control = ~has_answer & examples.was_right & (sign * (centre - log_odds) < _CONTROL_REACH)
            trust = min(trust, _SURPRISE_PER_CONTROL * max(examples.weight[is_control].sum() - 1, 0) / push)
    return float(trust)
