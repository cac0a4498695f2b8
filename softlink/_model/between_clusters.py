"""Judge the pairs that a second search finds between clusters: each cluster stands as one candidate.

The terms about a table describe a record's nearest neighbours, which are mostly its partners. These pairs lie beyond
those, so they have only the first guess: how heavy a typical pair of two clusters is, and how far it leads.
"""

from collections.abc import Mapping

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, leads, sigmoid
from .._core.arrays import Array, run_heads
from .._core.pairs import NO_PAIRS, from_keys, unordered_keys
from . import constants as const
from .contest import first_guess
from .interface import Prediction, Weighed


def log_odds_between(found: Evidence, weighed: Weighed, clusters: Array, coefficients: Mapping[str, float]) -> Array:
    """Return for each pair the log odds that the clusters of its two records are one."""
    keys = unordered_keys(clusters[found.i], clusters[found.j])
    order = np.lexsort((weighed.plausibility, weighed.weight, keys))
    firsts = np.flatnonzero(run_heads(keys[order]))
    median = order[firsts + np.diff(firsts, append=len(keys)) // 2]
    weight, graph = weighed.weight[median], Graph(from_keys(keys[median]), len(clusters), NO_PAIRS, False)

    # The smaller cluster chooses. A lone record neither chooses nor rivals: it may be a stray part of the same entity.
    sizes = np.bincount(clusters, minlength=len(clusters))[np.array(graph.ends)]
    of_large = np.where(sizes[::-1] > 1, weight, const.NOBODY)
    highest = graph.highest(of_large[0], 2, const.STRANGER, of_large[1])
    by_end = [leads(highest, end, weight) for end in graph.ends]
    lead = np.where(sizes == sizes.min(axis=0), by_end, -np.inf).max(axis=0) * (sizes.min(axis=0) > 1)
    lead = lead.clip(0, const.CLUSTER_LEAD) * weighed.plausibility[median]
    contradiction = const.CONTRADICTION_AMONG_FEW * (1 - weighed.plausibility[median])
    logits = first_guess(weight, lead, coefficients) + contradiction
    return np.asarray(logits.astype(float)[np.searchsorted(keys[median], keys)])


def joined(old: Prediction, weighed: Weighed, log_odds: Array, correction: Array, at: Array) -> Prediction:
    """Add new pairs to a prediction. `at` gives the place of each pair among the old ones followed by the new."""

    def with_new(probability: Array, logits: Array) -> Array:
        return np.append(probability, sigmoid(logits).round(6))[at]

    count, places = len(old.probability), np.zeros(len(old.probability) + len(log_odds), np.int32)
    places[at] = np.arange(len(at))
    left, right = (places[np.append(leaders, np.arange(count, len(places)))[at]] for leaders in old.leaders)
    both = Weighed(*(np.concatenate(values)[at] for values in zip(old.weighed, weighed, strict=True)))
    before_labels = None if old.before_labels is None else with_new(old.before_labels, log_odds)
    return Prediction(both, with_new(old.probability, log_odds + correction), (left, right), before_labels)
