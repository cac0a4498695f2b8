"""Precision and recall, with intervals from a stratified random sample.

The matches among a stratum's unanswered pairs are simulated from its answers. For a lower limit, one more
answer "no" is imagined, and for an upper limit one more "yes", in the stratum where an answer stands for most
pairs. With one stratum that is the exact hypergeometric interval; with several it is the device of Fay and
Feuer's interval for weighted counts. A stratum that is answered in full adds no doubt.

No sample that a person can answer rules out rare matches among a multitude of hopeless pairs. So the lower limit of
recall makes one assumption: in a stratum where no answer was a yes, the model is not wrong beyond all measure.
"""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array

_TAIL = 0.025  # On each side of a 95% interval.
_SIMULATIONS = 20_000
_UNDERESTIMATE = 4  # Unseen matches are taken to be about so many times as common as the model and the answers imply.
_LEAST_MISSED = 0.006  # And however hopeless a stratum is, it may hold about so many for each link.
_DISCREDITED = 0.5  # A model is not heeded if fewer of its links are right than this share of what it expects.


class Tally(NamedTuple):
    """For each stratum: its pairs, how many were answered, how many of those match, and the rate expected."""

    pairs: Array
    answers: Array
    matches: Array
    expected: Array


class Interval(NamedTuple):
    """An estimate, and the limits of its 95% interval."""

    estimate: float
    low: float
    high: float


def precision_and_recall(joined: Tally, apart: Tally, trusts_model: bool = True) -> tuple[Interval, Interval]:
    """Return both figures from the answers about joined pairs, and about candidates that were kept apart."""
    rng = np.random.default_rng(0)  # The same answers give the same intervals.
    links, right, missed = joined.pairs.sum(), _estimate(joined), _estimate(apart)
    fewest_right, most_right = _fewest(joined, rng), _most(joined, rng)
    trusts_model &= right >= _DISCREDITED * (joined.pairs @ joined.expected)
    fewest_missed, most_missed = _fewest(apart, rng), _most(apart, rng, trusts_model * _implied_noes(apart, links))
    # Where there is nothing to divide by, nothing is known: the estimate is NaN, and the limits are 0 and 1.
    precision = _interval(_share(right, links), _share(fewest_right, links), _share(most_right, links))
    recall = _interval(
        _share(right, right + missed),
        _share(fewest_right, fewest_right + most_missed),
        _share(most_right, most_right + fewest_missed),
    )
    return precision, recall


def _share(part: Array | float, whole: Array | float) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.divide(part, whole))


def _interval(estimate: Array, lows: Array, highs: Array) -> Interval:
    low = np.quantile(np.nan_to_num(lows, nan=0), _TAIL, method="lower")
    high = np.quantile(np.nan_to_num(highs, nan=1), 1 - _TAIL, method="higher")
    return Interval(float(estimate), float(np.fmin(low, estimate)), float(np.fmax(high, estimate)))


def _estimate(tally: Tally) -> float:
    """Return the number of matches. The expected rate stands in for a stratum with no answer, but not for all."""
    answered = tally.answers > 0
    if len(answered) and not answered.any():
        return np.nan
    return float(tally.pairs @ np.where(answered, tally.matches / tally.answers.clip(1), tally.expected))


def _implied_noes(tally: Tally, links: int) -> Array:
    """Return how many answers "no" the model's opinion counts for, in each stratum that had answers but no "yes"."""
    misjudged = max((tally.matches.sum() + 1) / (tally.answers @ tally.expected + 1), 1)
    rate = np.maximum(_UNDERESTIMATE * misjudged * tally.expected, _LEAST_MISSED * max(links, 1) / tally.pairs)
    return np.where((tally.matches == 0) & (tally.answers > 0), np.maximum(1 / rate - 1, 0), 0)


def _most(tally: Tally, rng: np.random.Generator, more_noes: Array | int = 0) -> Array:
    """Simulate the number of matches, leaning high."""
    unanswered, yes, no = tally.pairs - tally.answers, tally.matches.copy(), tally.answers - tally.matches
    no = no + more_noes
    # A stratum with no "no" is taken to match throughout; among the others, the heaviest gets the imagined "yes".
    if no.any():
        yes[np.argmax(np.where(no > 0, unanswered / (yes + no + 1), -1))] += 1
    rates = rng.beta(yes.clip(1), no.clip(1), (_SIMULATIONS, len(yes)))
    rates = np.select([no == 0, yes == 0], [1.0, 0.0], rates)
    return np.asarray(tally.matches.sum() + rng.binomial(unanswered, rates).sum(axis=1))


def _fewest(tally: Tally, rng: np.random.Generator) -> Array:
    """Simulate the number of matches, leaning low."""
    non_matches = tally._replace(matches=tally.answers - tally.matches)
    return np.asarray(tally.pairs.sum() - _most(non_matches, rng))
