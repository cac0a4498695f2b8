"""How many partners a record may have, and what that means for its probabilities."""

from functools import reduce
from itertools import compress

import numpy as np
import pandas as pd

from .._evidence import Evidence
from .._options import EXCLUSIVE, Exclusive, Options
from .._runtime.arrays import Array
from .._runtime.pairs import pair_keys
from .interface import Labels

_STRONG = 0.7
_RARE = 0.015
_DECIMALS = 6


def stated(options: Options) -> Exclusive | None:
    """Return the relationship that the user asked for, if any."""
    return EXCLUSIVE.get(options.relationship)


def relationship_of(evidence: Evidence, probability: Array, asked: Exclusive | None) -> Exclusive:
    """Call a side exclusive if the user does, or if hardly any of its records with a strong partner has a second."""
    if evidence.one_table:
        return False, False
    partners = (np.bincount(records[probability > _STRONG]) for records in (evidence.i, evidence.j))
    left, right = (bool((count > 1).sum() <= _RARE * (count > 0).sum()) for count in partners)
    return asked or (left, right)


def overruled(probability: Array, score: Array, labels: Labels) -> Array:
    """Give a labelled pair its answer, and one with nothing to compare no chance."""
    probability = np.where(np.isnan(score), 0, probability)
    probability[labels.at] = labels.match
    return probability


def settled(evidence: Evidence, probability: Array, labels: Labels, exclusive: Exclusive) -> Array:
    """Return the final probabilities under a relationship, or under `one_per`."""
    rivalries = list(compress((evidence.i, evidence.j), exclusive))
    shares = [_shared_out(records, probability) for records in rivalries]
    if evidence.one_table and (sources := evidence.tables.left.sources) is not None:
        shares += _shared_by_source(evidence.i, evidence.j, sources, probability)
    probability = reduce(np.minimum, shares, probability).round(_DECIMALS)
    probability[labels.at] = labels.match
    return probability


def _shared_out(claims: Array, probability: Array) -> Array:
    """Where only one of the pairs with a claim can hold, but they add up to more than 1, share 1 out by the odds."""
    over = np.flatnonzero((np.bincount(claims, probability) > 1)[claims])
    odds, shared = probability[over] / np.maximum(1 - probability[over], 1e-12), probability.copy()
    shared[over] = odds / np.bincount(claims[over], odds)[claims[over]]
    return shared


def _shared_by_source(i: Array, j: Array, sources: Array, probability: Array) -> list[Array]:
    """A record has at most one partner in each source. One whose source is missing rivals nobody."""
    own, other = np.concatenate([i, j]), np.concatenate([j, i])
    source = np.where(sources[other] == 0, other + len(sources), pd.factorize(sources)[0][other])
    return np.split(_shared_out(pd.factorize(pair_keys(own, source))[0], np.tile(probability, 2)), 2)
