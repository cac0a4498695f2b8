"""An equal, rare name survives a changed address.

Likely links that are chosen by all fields agree in all fields, so they cannot show how often partners differ. Pairs
that are chosen by their name alone can. Those of them whose other fields disagree have moved, or are namesakes, and
a table's own collisions tell how many namesakes to expect.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._compare.comparison import CLOSE, EQUAL, MISSING
from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array
from .._preprocess import mixed_hashes
from . import constants as const
from .interface import Weighed
from .parameters import MatchParameters, first_levels


class Moves(NamedTuple):
    """The pairs of a sample that have kept little but their name."""

    responsibilities: Array  # How likely each pair is to be such a link.
    share: float  # Of all links.


def moves(
    evidence: Evidence,
    graph: Graph,
    parameters: MatchParameters,
    weighed: tuple[Weighed, Weighed],
    links: float,
) -> Moves:
    """Estimate the moves in the sample, from its weights by all fields and by name, and the `links` seen so far."""
    assert evidence.sample is not None
    by_all, by_name = weighed
    levels = first_levels(evidence.sample.compared.chunks)
    others = levels[parameters.movable]
    is_same = (levels[parameters.name] == EQUAL).all(axis=0) | by_name.same_words
    is_same &= (others != MISSING).any(axis=0)
    is_borne_out = ((others >= CLOSE) & (others != MISSING)).any(axis=0)
    if graph.is_bipartite:
        holders = graph.total(is_same)
        is_same &= np.minimum(*(holders[nodes] for nodes in graph.ends)) == 1
        namesakes = const.STRAY_NAMESAKES * is_same.sum() + _collisions(evidence, parameters.name)
    else:
        is_same &= by_name.rarity > const.LEAST_NAME_RARITY
        namesakes = _unsupported(int(is_same.sum()), int((is_same & is_borne_out).sum()))

    differs = is_same * sigmoid(const.SLOPE * (by_name.weight - by_all.weight - const.MOVED_LOSS)).astype(float)
    moved = differs.sum() - namesakes - const.NAMESAKE_PSEUDOCOUNT
    # Where namesakes outnumber them, pardoning the moves would do more harm than good.
    share = (moved - namesakes * graph.is_bipartite) / (max(float(is_same.sum()), links) + 1)
    if share < const.LEAST_MOVED:
        return Moves(np.zeros(graph.size), 0.0)
    # Fields that few links keep are noisy, and have not moved. It is enough that the pairs teach how noisy.
    is_noise = np.sum(is_same & is_borne_out) < const.LEAST_SUPPORT * is_same.sum()
    return Moves(differs * moved / differs.sum(), 0.0 if is_noise else round(float(share), 3))


def _collisions(evidence: Evidence, fields: list[int]) -> float:
    """Return how many of the sample's pairs across two tables are expected to share a value by chance."""
    assert evidence.sample is not None
    rates: list[float] = []
    sizes, unsampled = [], 1.0
    for table, records, sampled in zip(
        (evidence.tables.left, evidence.tables.right), evidence.sides, evidence.sample.records, strict=True
    ):
        named = records & table.records.text.filled[:, fields].all(axis=1)
        names = mixed_hashes([table.records.fields[at].column.codes[named].astype(np.uint64) for at in fields])
        codes = pd.factorize(names)[0]
        # Only the values that are held twice: a pair with a commoner one is not singled out by it.
        rates.append(2 * int(np.sum(np.bincount(codes) == 2)) / max(len(codes), 1) ** 2)
        sizes.append(len(codes))
        unsampled *= 1 - len(sampled) / max(int(np.count_nonzero(table.fingerprints)), 1)
    return float(const.NEAR_COLLISIONS * min(rates) * sizes[0] * sizes[1] * (1 - unsampled))


def _unsupported(same: int, borne_out: int) -> float:
    """Return the namesakes among the equal names of one table. Where few agree in anything else, all are."""
    limits = const.LEAST_SUPPORT, const.FULL_SUPPORT
    return same * float(np.interp(borne_out / max(same, 1), limits, (1, const.OWN_NAMESAKES)))


def with_moves(by_all: Weighed, by_name: Weighed, parameters: MatchParameters) -> Weighed:
    """Forgive a pair most of what its other fields cost beyond the surprise of a move."""
    gain = np.maximum(by_name.weight + np.float32(np.log(parameters.moved)) - by_all.weight, 0)
    if parameters.people[parameters.name[0]]:  # A firm's name is common for its branches, a person's for namesakes.
        gain *= by_name.rarity > const.LEAST_NAME_RARITY
    has_moved = gain > const.NEARLY_BEST
    chosen = Weighed(*(np.where(has_moved, *both) for both in zip(by_name, by_all, strict=True)))
    weight = by_all.weight + np.float32(const.MOVE_PARDON) * gain
    return chosen._replace(score=by_all.score, weight=weight, equal=by_all.equal)
