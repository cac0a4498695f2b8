"""Learn from known pairs: a correction to the label-free log odds.

It starts from no change and moves only as far as the labels push it, so a handful of them is safe.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from .._evidence import Evidence
from .._evidence.rivals import sigmoid
from .._runtime.arrays import Array
from .._runtime.peers import stacked
from .choice import NOBODY
from .contest import Contest
from .habits import Habits
from .interface import Labels, Weighed
from .strength import Seen, read
from .terms import CONSTANT, PAIR_TERMS, TERMS, Terms, weighted_sum

# How far labels are expected to move the constant, and any other coefficient once they number in the hundreds.
_CONSTANT_LEEWAY, _LEEWAY = 0.5, 1.8
_FIELD_LEEWAY = 2.0  # Times that, for the terms that only labels can put a price on.
_MANY_LABELS = 50
_KNOWN_MATCH = 6.0  # The least strength of a known match.


def with_labels(weighed: Weighed, labels: Labels) -> Weighed:
    """Make known matches hard to rival, and known non-matches nobody's rivals."""
    if not len(labels.at):
        return weighed
    strength = weighed.strength.copy()
    strength[labels.at] = np.where(labels.match, np.maximum(strength[labels.at], _KNOWN_MATCH), NOBODY)
    return weighed._replace(strength=strength)


def field_terms(at: int) -> tuple[str, str]:
    """Name the two terms of a field that only labels can put a price on."""
    return f"field {at} similarity", f"field {at} missing"


def pair_terms(seen: Seen) -> Terms:
    """Return the terms of a pair by itself that labels can correct."""
    terms = dict(seen.terms)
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
    def learn(cls, evidence: Evidence, habits: Habits, contest: Contest, labels: Labels) -> "Correction":
        """Fit a ridge logistic regression on top of the log odds; scikit-learn takes no such offset."""
        from scipy.optimize import minimize

        order = np.argsort(labels.at)
        at, match = labels.at[order], labels.match[order]
        own = terms_of(evidence.take(at), habits)
        among_rivals = {name: values[at] for name, values in contest.terms.items() if np.ndim(values)}
        logits, features = contest.logits()[at], np.column_stack([*own.values(), *among_rivals.values()])
        logits, features, match = evidence.peers.summed_up((logits, features, match), stacked)
        # Centred, so that what the labelled pairs have in common moves only the constant.
        means = features.mean(axis=0, dtype=float)
        features = np.column_stack([np.ones(len(match)), features - means])
        leeway = _LEEWAY * (len(match) / (len(match) + _MANY_LABELS)) ** 2
        by_field = [name not in TERMS for name in [*own, *among_rivals]]
        penalties = np.append(_CONSTANT_LEEWAY, leeway * np.where(by_field, _FIELD_LEEWAY, 1)) ** -2

        def loss(coefficients: Array) -> tuple[float, Array]:
            odds = logits + features @ coefficients
            cost = (np.logaddexp(0, odds) - match * odds).sum() + penalties @ coefficients**2 / 2
            return float(cost), features.T @ (sigmoid(odds) - match) + penalties * coefficients

        constant, *slopes = minimize(loss, np.zeros(len(penalties)), jac=True, method="L-BFGS-B").x.round(4).tolist()
        return cls(
            dict(zip(own, slopes[: len(own)], strict=True)) | {CONSTANT: round(float(constant - means @ slopes), 4)},
            dict(zip(among_rivals, slopes[len(own) :], strict=True)),
        )

    def logits(self, evidence: Evidence, habits: Habits, contest: Contest) -> Array | np.float32:
        """Return what to add to the log odds of each pair."""
        if not self.own:
            return np.float32(0)
        [total] = read(evidence, habits, partial(_corrected, self.own))
        for name in self.among_rivals.keys() & contest.terms.keys():  # A lookup has only some of them.
            total = total + self.among_rivals[name] * contest.terms[name].astype(float)
        return np.asarray(total)


def _corrected(coefficients: dict[str, float], seen: Seen) -> list[Array]:
    return [weighted_sum(pair_terms(seen), coefficients)]


def terms_of(evidence: Evidence, habits: Habits) -> Terms:
    """Return the terms of a few pairs by themselves."""
    names = [*PAIR_TERMS, *chain.from_iterable(map(field_terms, range(len(habits.in_text))))]
    return dict(zip(names, read(evidence, habits, partial(_values, names)), strict=True))


def _values(names: list[str], seen: Seen) -> list[Array]:
    return list(map(pair_terms(seen).__getitem__, names))
