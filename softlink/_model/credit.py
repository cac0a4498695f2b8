"""How much a label says about pairs other than its own.

Users often pick pairs by their answers: the matches that they know, or the mistakes that they see. A missed
match among such labels does not show that its look-alikes match too. So among labels with about the same log
odds, one answer counts only as far as the other answer, and a model that is badly off, could account for it.
"""

import numpy as np

from .._core.arrays import Array
from . import constants as const


def credit_of(logits: Array, match: Array) -> tuple[Array, Array]:
    """Return how far each label speaks for its look-alikes, from 0 to 1, and how common the other answer is near it."""
    logits = np.clip(logits, -const.SURE_LOG_ODDS, const.SURE_LOG_ODDS)
    yes, no = (
        _count_between(logits[which], logits - const.NEAR_LOG_ODDS, logits + const.NEAR_LOG_ODDS)
        for which in (match, ~match)
    )
    same, other = np.where(match, yes, no), np.where(match, no, yes)
    contested = (other + const.BENEFIT_OF_DOUBT) / (same + other)
    odds_of_answer = np.exp(np.where(match, logits, -logits))
    credit = const.MOST_MISJUDGED * odds_of_answer * (other + const.BENEFIT_OF_DOUBT) / same
    # Likely pairs are few, so picking distorts them less: any yes that is at least about as likely vouches for a no.
    yes, no = (_count_between(logits[which], logits - const.NEAR_LOG_ODDS, np.inf) for which in (match, ~match))
    credit[~match] = np.maximum(credit[~match], yes[~match] / no[~match])
    return np.minimum(credit, 1), contested


def _count_between(values: Array, low: Array, high: Array | float) -> Array:
    values = np.sort(values)
    return np.asarray(np.searchsorted(values, high, side="right") - np.searchsorted(values, low))
