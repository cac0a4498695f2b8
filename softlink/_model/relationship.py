"""How many partners a record may have, and what that means for its probabilities."""

from functools import reduce
from itertools import compress

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array
from .._core.pairs import Exclusive, pair_keys
from .interface import Labels

_STRONG = 0.7
_SURE, _FEW_LINKS = 0.9, 10  # Among so few links one second partner decides, so it must be sure.
_RARE = 0.015
_DECIMALS = 6


def relationship_of(evidence: Evidence, probability: Array, asked: Exclusive | None) -> Exclusive:
    """Call a side exclusive if the user does, or if hardly any of its records with a strong partner has a second."""
    if evidence.one_table:
        return False, False
    if asked is not None:
        return asked
    is_few = np.sum(probability > _STRONG) < _FEW_LINKS
    strong = probability > (_SURE if is_few else _STRONG)
    partners = np.bincount(evidence.i[strong]), np.bincount(evidence.j[strong])
    left, right = (bool((count > 1).sum() <= _RARE * (count > 0).sum()) for count in partners)
    return left, right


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
        shares += _shared_by_source(evidence, sources, probability)
    probability = reduce(np.minimum, shares, probability).round(_DECIMALS)
    probability[labels.at] = labels.match
    return probability


def _shared_out(claims: Array, probability: Array) -> Array:
    """Where only one of the pairs with a claim can hold, but they add up to more than 1, share 1 out by the odds."""
    over = np.flatnonzero(_totals(claims, probability) > 1)
    odds, shared = probability[over] / np.maximum(1 - probability[over], 1e-12), probability.copy()
    shared[over] = odds / _totals(claims[over], odds)
    return shared


def _shared_by_source(evidence: Evidence, sources: Array, probability: Array) -> list[Array]:
    """A record has at most one partner in each source. One whose source is missing rivals nobody."""
    own, other = np.concatenate([evidence.i, evidence.j]), np.concatenate([evidence.j, evidence.i])
    source = np.where(sources[other] == 0, other + len(sources), pd.factorize(sources)[0][other])
    return np.split(_shared_out(pair_keys(own, source), np.tile(probability, 2)), 2)


def _totals(keys: Array, values: Array) -> Array:
    """Return for each value the sum of all those with its key. Only 64-bit keys are too wide to count directly."""
    groups = pd.factorize(keys)[0] if keys.dtype == np.int64 else keys
    return np.asarray(np.bincount(groups, values)[groups])
