"""How many partners a record may have, and what that means for its probabilities."""

from itertools import compress

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, group_sums
from .._core.pairs import Exclusive, pair_keys
from . import constants as const
from .interface import Labels, Prediction

_DECIMALS, _LEAST_CHANCE = 6, 1e-12


def relationship_of(evidence: Evidence, prediction: Prediction, asked: Exclusive | None) -> Exclusive:
    """Call a side exclusive if the user does, or if hardly any of its records is strongly tied to two entities."""
    if evidence.one_table:
        return False, False
    if asked is not None:
        return asked
    is_few = np.sum(prediction.probability > const.STRONG_LINK) < const.FEW_LINKS
    strong = np.flatnonzero(prediction.probability > (const.SURE_LINK if is_few else const.STRONG_LINK))
    ends = zip((evidence.i, evidence.j), prediction.leaders, strict=True)
    partners = (np.bincount(records[np.unique(leaders[strong])]) for records, leaders in ends)
    left, right = (bool((count > 1).sum() <= const.RARE_SECONDS * (count > 0).sum()) for count in partners)
    return left, right


def overruled(probability: Array, score: Array, labels: Labels) -> Array:
    """Give a labelled pair its answer, and one with nothing to compare no chance."""
    probability = np.where(np.isnan(score), 0, probability)
    probability[labels.at] = labels.match
    return probability


def settled(evidence: Evidence, prediction: Prediction, labels: Labels, exclusive: Exclusive) -> Prediction:
    """Return the final probabilities under a relationship, `one_per` and `same_if`."""
    probability = prediction.probability.copy()
    probability[evidence.same] = not evidence.one_table  # In one table they claim no other entity's place.
    probability[labels.at] = labels.match
    rivalries = compress(zip((evidence.i, evidence.j), prediction.leaders, strict=True), exclusive)
    shares = [_shared_out(records, probability, leaders) for records, leaders in rivalries]
    if evidence.one_table and (sources := evidence.tables.left.sources) is not None:
        shares += _shared_by_source(evidence, sources, probability)
    for shared in shares:
        np.minimum(probability, shared, out=probability)
    probability.round(_DECIMALS, out=probability)
    probability[evidence.same] = 1
    probability[labels.at] = labels.match
    return prediction._replace(probability=probability)


def _shared_out(claims: Array, probability: Array, leaders: Array) -> Array:
    """Where only one of the entities with a claim can hold, but they add up to more than 1, share 1 out by the odds."""
    is_leader, size = leaders == np.arange(len(leaders), dtype=np.int32), claims.max(initial=0) + 1
    over = np.flatnonzero((group_sums(claims, probability * is_leader, size) > 1)[claims])
    odds = is_leader[over] * probability[over] / np.maximum(1 - probability[over], _LEAST_CHANCE)
    shares = odds / group_sums(claims[over], odds, size)[claims[over]]
    shared = probability.copy()
    shared[over] = np.minimum(probability[over], shares[np.searchsorted(over, leaders[over])])
    return shared


def _shared_by_source(evidence: Evidence, sources: Array, probability: Array) -> list[Array]:
    """A record has at most one partner in each source. One whose source is missing rivals nobody."""
    own, other = np.concatenate([evidence.i, evidence.j]), np.concatenate([evidence.j, evidence.i])
    source = np.where(sources[other] == 0, other + len(sources), pd.factorize(sources)[0][other])
    claims = pd.factorize(pair_keys(own, source))[0]
    return np.split(_shared_out(claims, np.tile(probability, 2), np.arange(len(own))), 2)
