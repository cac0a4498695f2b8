"""How many partners a record may have, and what that means for its probabilities."""

from itertools import compress

import numpy as np

from .._evidence import Evidence
from .._evidence.rivals import Graph
from .._options import EXCLUSIVE, Exclusive, Options
from .._runtime.arrays import Array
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


def settled(graph: Graph, probability: Array, labels: Labels, exclusive: Exclusive) -> Array:
    """Return the final probabilities under a relationship."""
    probability = _shared_out(graph, probability, exclusive).round(_DECIMALS)
    probability[labels.at] = labels.match
    return probability


def _shared_out(graph: Graph, probability: Array, exclusive: Exclusive) -> Array:
    """Where a record has one partner at most but probabilities that add up to more, share 1 out by the odds."""
    if not any(exclusive):
        return probability
    crowded, shared = graph.total(probability) > 1, probability.copy()
    for ends in compress(graph.ends, exclusive):
        over = np.flatnonzero(crowded[ends])
        odds = probability[over] / np.maximum(1 - probability[over], 1e-12)
        shared[over] = np.minimum(shared[over], odds / np.bincount(ends[over], odds)[ends[over]])
    return shared
