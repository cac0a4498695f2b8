"""Split one pair's log odds into the parts that a person would ask about."""

from collections import defaultdict

import numpy as np

from .._compare import Evidence
from .._compare.rivals import sigmoid
from .._core.arrays import Array
from ..measures._coefficients import ratio
from .contest import Contest
from .interface import RIVALS, Contributions
from .labelled import Correction, field_terms, terms_of
from .match_weight import Seen, read
from .parameters import MatchParameters
from .terms import ALIKE, CONSTANT, DIFFERENT, PAIR, PAIR_TERMS, REPEATED, SIMILARITY, TABLES, TERMS, weighted_sum


def log_odds_parts(
    pair: Evidence,
    habits: MatchParameters,
    strength: dict[str, float],
    contest: Contest,
    correction: Correction,
    at: int,
    probability: float,
) -> Contributions:
    """Group what each term adds to the log odds of the `pair`, which is at `at` in the contest."""
    groups: defaultdict[str, float] = defaultdict(float)
    repeated: defaultdict[str, float] = defaultdict(float)  # What counts again, but belongs to the fields.
    for name, values in contest.terms.items():
        price = contest.coefficients[name] + correction.among_rivals.get(name, 0)
        added = price * float(values[at] if np.ndim(values) else values)
        if (source := TERMS[name].repeats or name) in REPEATED:
            repeated[source] += added
        else:
            groups[TERMS[name].group] += added

    # The strength is damped as a whole, so each of its terms is damped alike.
    own = terms_of(pair, habits)
    [whole] = weighted_sum({name: own[name] for name in PAIR_TERMS}, strength)
    damping = groups.pop(PAIR) / float(whole) if whole else 0.0
    prices = {name: damping * strength.get(name, 0) + correction.own.get(name, 0) for name in [*own, CONSTANT]}
    for name, added in repeated.items():
        prices[name] += added / float(own[name][0]) if added else 0
    start = groups[TABLES] + contest.coefficients[CONSTANT] + prices[CONSTANT]
    fields = _by_field(pair, habits, {name: float(values[0]) for name, values in own.items()}, prices)

    rivals = float(groups[RIVALS])
    if contest.equal[at]:  # What lifts an equal pair is its fields.
        unlifted = float(weighted_sum(contest.terms, contest.coefficients)[at])
        fields += (contest.logits()[at] - unlifted) * _shares(habits.fields.weights * (fields != 0))
    total = fields.sum() + rivals + start
    if 0 < probability < sigmoid(total) - 1e-5:
        rivals += float(np.log(probability / (1 - probability)) - total)  # What was shared out among them.
    return Contributions(fields.tolist(), {RIVALS: rivals, TABLES: float(start)})


def _by_field(pair: Evidence, habits: MatchParameters, values: dict[str, float], prices: dict[str, float]) -> Array:
    """Apportion the terms, which see the record as a whole, by each field's evidence and similarity."""
    similarities, odds = np.split(read(pair, habits, _field_facts)[:, 0].astype(float), 2)
    # A rare value, or a telling difference, gives its field a larger part.
    weights = (habits.fields.weights + np.abs(odds) * (habits.fields.weights > 0)) * ~np.isnan(similarities)
    similarities = np.nan_to_num(similarities).clip(0, 1)
    shares, worded = _shares(weights), _shares(weights * habits.in_text if weights @ habits.in_text else weights)

    def total(group: str) -> float:
        return sum(prices[name] * values[name] for name, term in PAIR_TERMS.items() if term.group == group)

    def by_likeness(group: str, shares: Array) -> Array:
        """A field that is less alike than the others gets less, and may speak against the pair."""
        steepness = sum(prices[name] for name, term in PAIR_TERMS.items() if term.group == group)
        return np.asarray(shares * (total(group) + steepness * (similarities - shares @ similarities)))

    figures = odds * ~np.array(habits.in_text)
    by_odds = sum(
        prices[name] * values[name] * _shares(parts if parts.any() else weights)
        for name, parts in (
            ("field odds", np.maximum(odds * np.sign(values["field odds"]), 0)),
            ("figures agree", np.maximum(figures, 0)),
            ("figures disagree", np.maximum(-figures, 0)),
            ("namesakes", np.maximum(-figures, 0)),
        )
    )
    unlike = worded * (1 - similarities)
    differences = total(DIFFERENT) * _shares(unlike if unlike.any() else worded)
    taught = [sum(prices[name] * values[name] for name in field_terms(at)) for at in range(len(weights))]
    return np.asarray(by_likeness(ALIKE, worded) + by_likeness(SIMILARITY, shares) + by_odds + differences + taught)


def _field_facts(seen: Seen) -> list[Array]:
    return [*seen.chunk.similarities, *seen.field_odds]


def _shares(weights: Array) -> Array:
    return ratio(weights, np.full(len(weights), weights.sum()))
