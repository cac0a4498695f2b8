"""Learn how partners differ in the tables at hand: likely links teach it, which makes the next round's likelier.

Labels play no part. Their pairs would then look likelier than their like, and so hide what they have to teach.
"""

from dataclasses import replace

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, leads, sigmoid
from .._core.arrays import Array
from . import constants as const
from .contest import first_guess
from .interface import Weighed
from .match_weight import weigh_fields
from .name_field import moves, with_moves
from .parameters import MatchParameters
from .terms import FIRST_GUESS, WEIGHT, Coefficients

_STEP = 2.0**-14  # Sums of such steps are exact, and so the same in any order of the rows.


def learn_parameters(evidence: Evidence, coefficients: Coefficients) -> tuple[MatchParameters, Weighed]:
    """Return what the sample's likely links teach, and the sample as it is then weighed."""
    sample = evidence.sample
    assert sample is not None
    graph = Graph.of(evidence, only_sample=True)
    parameters, taught = MatchParameters.usual(evidence, sample.chance), np.zeros(len(sample.at))
    by_all = weigh_fields(sample.compared, parameters, coefficients[WEIGHT])
    # Siblings must not vouch for themselves, by teaching that partners differ in their markers.
    trust = np.maximum(1 - 2 * by_all.siblings.astype(float), 0)
    for rounds_left in reversed(range(const.ROUNDS + 1)):
        weighed, links = by_all, trust * _likely_links(graph, by_all.weight, coefficients)
        if parameters.movable:
            by_name = weigh_fields(sample.compared, parameters.of_name(), coefficients[WEIGHT])
            moved = moves(evidence, graph, parameters, (by_all, by_name), links.sum())
            parameters = replace(parameters, moved=moved.share)
            if moved.share:
                weighed = with_moves(by_all, by_name, parameters)
                links = trust * _likely_links(graph, weighed.weight, coefficients)
            links = np.maximum(links, moved.responsibilities)
        links = np.rint(links / _STEP) * _STEP
        if not rounds_left or np.abs(links - taught).sum() <= const.SETTLED * links.sum():
            break
        parameters, taught = parameters.learned(sample.compared, links, evidence.one_table), links
        by_all = weigh_fields(sample.compared, parameters, coefficients[WEIGHT])
    return parameters, weighed


def _likely_links(graph: Graph, weight: Array, coefficients: Coefficients) -> Array:
    """Return how far to believe each pair. Doubtful ones would teach that partners differ as look-alikes do."""
    highest = graph.highest(weight, 2, const.STRANGER)
    margins = []
    for nodes, counted in zip(graph.ends, graph.counted, strict=True):
        # Only a counted record has all its rivals in the sample.
        margins.append(np.where(graph.marked(counted)[nodes], leads(highest, nodes, weight), -np.inf))
    margin = np.maximum(*margins)
    if not graph.is_bipartite:  # A better candidate may be a further duplicate.
        margin = np.maximum(margin, 0)
    logits = first_guess(weight, np.maximum(margin, const.NOBODY), coefficients[FIRST_GUESS]).astype(float)
    bar = _bar(logits)
    return np.asarray(sigmoid(const.STEEP * (logits - bar)) * (logits > bar - 1) * sigmoid(logits + 1))


def _bar(logits: Array) -> float:
    """Lower the bar where hardly any link is sure yet: the tables may differ in a way that hides them all."""
    hopeful = np.sort(logits[logits > const.LOWEST_BAR - 0.5])
    seeds = max(int(const.SEED_SHARE * sigmoid(hopeful).sum()), const.FEWEST_SEEDS)
    if len(hopeful) <= seeds:
        return const.HIGHEST_BAR
    return float(np.clip(hopeful[-seeds - 1], const.LOWEST_BAR, const.HIGHEST_BAR))
