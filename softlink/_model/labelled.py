"""Learn from known pairs: a correction to the label-free log odds.

It starts from no change and moves only as far as the labels push it, so a handful of them is safe.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from .._compare import Evidence
from .._compare.rivals import sigmoid
from .._core.arrays import Array
from . import constants as const
from .credit import credit_of
from .interface import Labels, Weighed
from .log_odds import LogOdds
from .match_weight import Seen, read
from .parameters import MatchParameters
from .terms import CONSTANT, PAIR_TERMS, TERMS, Terms, weighted_sum


def with_labels(evidence: Evidence, weighed: Weighed, labels: Labels) -> Weighed:
    """Make known matches hard to rival, and known non-matches nobody's rivals. Nor is a record's own entity one."""
    same = evidence.same
    if not len(labels.at) and not len(same):
        return weighed
    weight = weighed.weight.copy()
    weight[same] = const.NOBODY if evidence.one_table else np.maximum(weight[same], const.KNOWN_MATCH)
    weight[labels.at] = np.where(labels.match, np.maximum(weight[labels.at], const.KNOWN_MATCH), const.NOBODY)
    return weighed._replace(weight=weight)


def field_terms(at: int) -> tuple[str, str]:
    """Name the two terms of a field that only labels can put a price on."""
    return f"field {at} similarity", f"field {at} missing"


def pair_terms(seen: Seen) -> Terms:
    """Return the terms of a pair by itself that labels can correct."""
    terms = {name: seen.facts[name] for name in PAIR_TERMS}
    for at, similarities in enumerate(seen.chunk.similarities):
        similarity, missing = field_terms(at)
        terms[similarity] = 2 * np.clip(np.nan_to_num(similarities - 0.5), -0.5, 0.5).astype(np.float32)
        terms[missing] = np.isnan(similarities).astype(np.float32)
    return terms


@dataclass(frozen=True)
class Correction:
    """What to add to the coefficients of a pair's own terms, and of those among its rivals."""

    own: dict[str, float] = field(default_factory=dict)
    among_rivals: dict[str, float] = field(default_factory=dict)

    @classmethod
    def learn(
        cls,
        evidence: Evidence,
        parameters: MatchParameters,
        log_odds: LogOdds,
        coefficients: Mapping[str, float],
        labels: Labels,
    ) -> "Correction":
        """Fit a ridge logistic regression on top of the log odds; scikit-learn takes no such offset."""
        from scipy.optimize import minimize

        order = np.argsort(labels.at)
        at, match = labels.at[order], labels.match[order]
        own = terms_of(evidence.take(at), parameters)
        among_rivals = {name: values[at] for name, values in log_odds.terms.items() if np.ndim(values)}
        logits, features = log_odds.summed(coefficients)[at], np.column_stack([*own.values(), *among_rivals.values()])
        logits = logits.astype(float)
        credit, contested = credit_of(logits, match)
        answers = credit * match + (1 - credit) * sigmoid(logits)
        # Centred on the contested pairs that the model has right, so that only the constant moves the like of those.
        is_right = sigmoid(np.where(match, logits, -logits).clip(-const.SURE_LOG_ODDS))
        means = np.average(features, axis=0, weights=credit * contested * is_right)
        features = np.column_stack([np.ones(len(match)), features - means])
        by_field = [name not in TERMS for name in [*own, *among_rivals]]
        leeways = np.append(const.CONSTANT_LEEWAY, _leeway(credit, match) * np.where(by_field, const.FIELD_LEEWAY, 1))
        features = features * leeways

        def loss(steps: Array) -> tuple[float, Array]:
            odds = logits + features @ steps
            cost = (np.logaddexp(0, odds) - answers * odds).sum() + steps @ steps / 2
            return float(cost), features.T @ (sigmoid(odds) - answers) + steps

        steps = minimize(loss, np.zeros(len(leeways)), jac=True, method="L-BFGS-B").x
        constant, *slopes = (steps * leeways).round(4).tolist()
        return cls(
            dict(zip(own, slopes[: len(own)], strict=True)) | {CONSTANT: round(float(constant - means @ slopes), 4)},
            dict(zip(among_rivals, slopes[len(own) :], strict=True)),
        )

    def logits(self, evidence: Evidence, parameters: MatchParameters, log_odds: LogOdds) -> Array | np.float32:
        """Return what to add to the log odds of each pair."""
        if not self.own:
            return np.float32(0)
        [total] = read(evidence, parameters, partial(_corrected, self.own))
        for name in self.among_rivals:
            total = total + self.among_rivals[name] * log_odds.terms[name].astype(float)
        return np.asarray(total)


def _leeway(credit: Array, match: Array) -> float:
    """Return how far a coefficient may move. It takes both answers to show what tells them apart."""
    rarer = min(credit[match].sum(), credit[~match].sum())
    count = min(credit.sum(), const.LABELS_PER_RARER * rarer + 1)
    return float(const.LEEWAY * (count / (count + const.MANY_LABELS)) ** 2)


def _corrected(coefficients: dict[str, float], seen: Seen) -> list[Array]:
    return [weighted_sum(pair_terms(seen), coefficients)]


def terms_of(evidence: Evidence, parameters: MatchParameters) -> Terms:
    """Return the terms of a few pairs by themselves."""
    names = [*PAIR_TERMS, *chain.from_iterable(map(field_terms, range(len(parameters.in_text))))]
    return dict(zip(names, read(evidence, parameters, partial(_values, names)), strict=True))


def _values(names: list[str], seen: Seen) -> list[Array]:
    return list(map(pair_terms(seen).__getitem__, names))
