"""What labels change: the rivalries of their own pairs, and a correction to the log odds of all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from .._compare import Evidence
from .._core.arrays import Array
from . import constants as const
from .interface import Labels, Weighed
from .match_weight import Seen, read
from .parameters import MatchParameters
from .terms import CONSTANT, PAIR_TERMS, Terms, damped, weighted_sum


def with_labels(evidence: Evidence, weighed: Weighed, labels: Labels) -> Weighed:
    """Make known matches hard to rival, and known non-matches nobody's rivals. Nor is a record's own entity one."""
    same = evidence.same
    if not len(labels.at) and not len(same):
        return weighed
    weight = weighed.weight.copy()
    weight[same] = const.NOBODY if evidence.one_table else np.maximum(weight[same], const.KNOWN_MATCH)
    weight[labels.at] = np.where(labels.match, np.maximum(weight[labels.at], const.KNOWN_MATCH), const.NOBODY)
    return weighed._replace(weight=weight)


@dataclass(frozen=True)
class Correction:
    """What labels have taught: above all, the coefficients of what is added to a pair's log odds."""

    coefficients: dict[str, float] = field(default_factory=dict)
    limits: Sequence[float] = (0.0, 0.0)  # On what is added. Labels say little of pairs that are far from them all.
    gain: float | None = None  # The F1 that twenty more answers are expected to add.
    neighbours: int = 0  # The search must find at least so many for each record.

    def added(self, evidence: Evidence, parameters: MatchParameters, weighed: Weighed, log_odds: Array) -> Array:
        """Return what to add to the `log odds` of each pair."""
        if not self.coefficients:
            return np.zeros((), np.float32)
        overall = _overall_terms(weighed, log_odds)
        own = {name: price for name, price in self.coefficients.items() if name not in overall}
        [total] = read(evidence, parameters, partial(_summed, own))
        total = total + sum(self.coefficients[name] * values for name, values in overall.items())
        if evidence.one_table:  # Whether siblings are one thing is the user's to say, however unlikely they seem.
            total = np.minimum(total, const.FURTHEST_RISE * (1 + np.maximum(weighed.siblings, weighed.namesakes)))
        return np.asarray(total.clip(*self.limits))


@dataclass(frozen=True)
class Features:
    """The terms of a correction as a regression takes them: centred, and scaled by how far each may move."""

    names: list[str]
    centres: Array
    leeways: Array

    @classmethod
    def of(cls, terms: Terms, weights: Array, one_table: bool) -> "Features":
        """Centre on some pairs, so that only the constant moves their mean log odds."""
        fields = (len(terms) - len(PAIR_TERMS) - len(const.OVERALL_LEEWAYS)) / 2
        of_field = const.FIELD_LEEWAY / np.sqrt(max(fields / const.FEW_FIELDS, 1))
        known = dict.fromkeys(PAIR_TERMS, const.TERM_LEEWAY) | const.OVERALL_LEEWAYS
        leeways = [const.CONSTANT_LEEWAYS[one_table], *(known.get(name, of_field) for name in terms)]
        centres = [0, *(weights @ values / (weights.sum() or 1) for values in terms.values())]
        return cls([CONSTANT, *terms], np.array(centres, float), np.array(leeways))

    def matrix(self, terms: Terms) -> Array:
        """Return a row for each pair."""
        first, *rest = terms.values()
        return np.asarray((np.column_stack([np.ones(len(first)), first, *rest]) - self.centres) * self.leeways)

    def coefficients(self, scaled: Array) -> dict[str, float]:
        """Turn the coefficients of the features into those of the terms."""
        prices = scaled * self.leeways
        prices[0] -= prices @ self.centres
        return dict(zip(self.names, prices.round(4).tolist(), strict=True))


def correctable_terms(evidence: Evidence, parameters: MatchParameters, weighed: Weighed, log_odds: Array) -> Terms:
    """Return all the terms of a few pairs on which labels can put a price."""
    return own_terms(evidence, parameters) | _overall_terms(weighed, log_odds)


def own_terms(evidence: Evidence, parameters: MatchParameters) -> Terms:
    """Return the terms of a few pairs by themselves."""
    names = [*PAIR_TERMS, *chain.from_iterable(map(_field_terms, range(len(parameters.in_text))))]
    return dict(zip(names, read(evidence, parameters, partial(_values, names)), strict=True))


def _overall_terms(weighed: Weighed, log_odds: Array) -> Terms:
    return {
        "log odds": np.clip(log_odds, -const.SURE_LOG_ODDS, const.SURE_LOG_ODDS),
        "weight": damped(weighed.weight),
        "shared rarity": np.minimum(weighed.rarity, const.MOST_RARITY),
        "siblings": weighed.siblings,
        "namesakes": weighed.namesakes,
    }


def _field_terms(at: int) -> tuple[str, str]:
    return f"field {at} similarity", f"field {at} missing"


def _pair_terms(seen: Seen) -> Terms:
    terms = {name: seen.facts[name] for name in PAIR_TERMS}
    for at, similarities in enumerate(seen.chunk.similarities):
        similarity, missing = _field_terms(at)
        terms[similarity] = 2 * np.clip(np.nan_to_num(similarities - 0.5), -0.5, 0.5).astype(np.float32)
        terms[missing] = np.isnan(similarities).astype(np.float32)
    return terms


def _summed(coefficients: dict[str, float], seen: Seen) -> list[Array]:
    return [weighted_sum(_pair_terms(seen), coefficients)]


def _values(names: list[str], seen: Seen) -> list[Array]:
    return list(map(_pair_terms(seen).__getitem__, names))
