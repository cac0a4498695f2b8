"""Only another entity is a rival: group each record's candidates by the entity that they stand for.

Two candidates are one entity if `same_if` says so, or if one is the record's best and the other its alias: a row
that differs from it by no more than typos, short forms and fillers.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, locate
from .._core.pairs import Exclusive, Pairs, distinct_pairs, pair_keys, unordered_keys
from . import constants as const
from .interface import Leaders, Weighed
from .match_weight import weigh_fields
from .parameters import MatchParameters


def find_leaders(
    evidence: Evidence, weighed: Weighed, parameters: MatchParameters, coefficients: Mapping[str, float]
) -> Leaders:
    """Return, for each end of each pair, the best pair that leads from that end to the same entity."""
    tables, size = evidence.tables, len(evidence.i)
    leaders = np.tile(np.arange(size, dtype=np.int32), (2, 1))
    ends = np.array([evidence.i, evidence.j])
    # In one table a record's candidates stand at both ends. In a lookup the right records have none that count.
    for own_ends in [(0, 1)] if evidence.one_table else [(0,)] if evidence.is_lookup else [(0,), (1,)]:
        side = 1 - own_ends[0]
        table = (tables.left, tables.right)[side]
        entities = table.entities
        at = np.flatnonzero(weighed.weight > (const.USUAL_RIVAL if entities is None else -np.inf))
        end, pair = np.repeat(np.array(own_ends, np.int8), len(at)), np.tile(at, len(own_ends))
        own, other, weight = ends[end, pair], ends[1 - end, pair], weighed.weight[pair]

        best = _best_of(own, weight, table.fingerprints[other])
        rivals = np.flatnonzero((other != other[best]) & (weight > const.USUAL_RIVAL))
        compared = other[rivals], other[best[rivals]]
        if evidence.one_table:
            aliases = rivals[_aliases_among_candidates(evidence, weighed, compared)]
        else:
            aliases = rivals[_aliases_within(evidence, side, compared, parameters, coefficients)]
        if entities is None:
            leaders[end[aliases], pair[aliases]] = pair[best[aliases]]
            continue
        entity = entities[other]
        entity[aliases] = entity[best[aliases]]
        groups = pd.factorize(pair_keys(own, entity))[0]
        leaders[end, pair] = pair[_best_of(groups, weight, table.fingerprints[other])]
    return leaders[0], leaders[1]


def with_ties(evidence: Evidence, weight: Array, leaders: Leaders, stated: Exclusive) -> Leaders:
    """Where the user allows one partner, let candidates that tie for it stand together. Later they share its odds."""
    joined = list(leaders)
    for end in np.flatnonzero(stated):
        records, contents = (evidence.i, evidence.j)[end], (evidence.tables.right, evidence.tables.left)[end]
        best = _best_of(records, weight, contents.fingerprints[(evidence.j, evidence.i)[end]])
        joined[end] = np.where(weight[leaders[end]] == weight[best], best, leaders[end]).astype(np.int32)
    return joined[0], joined[1]


def _best_of(groups: Array, weight: Array, fingerprints: Array) -> Array:
    """Return for each entry the place of the heaviest in its group. Ties go by content."""
    highest = np.full(groups.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(highest, groups, weight)
    tied = np.flatnonzero(weight == highest[groups])
    tied = tied[np.argsort(fingerprints[tied], kind="stable")]
    last = np.zeros(len(highest), np.int64)
    np.maximum.at(last, groups[tied], np.arange(len(tied)))
    return np.asarray(tied[last[groups]])


def _are_aliases(weighed: Weighed) -> Array:
    is_plain = (weighed.weight > const.ALIAS_WEIGHT) & (np.maximum(weighed.siblings, weighed.namesakes) < 0.5)
    return np.asarray(weighed.equal | (weighed.twins & is_plain))


def _aliases_among_candidates(evidence: Evidence, weighed: Weighed, pairs: Pairs) -> Array:
    at = np.flatnonzero(_are_aliases(weighed))
    return locate(pair_keys(evidence.i[at], evidence.j[at]), unordered_keys(*pairs)) >= 0


def _aliases_within(
    evidence: Evidence, side: int, pairs: Pairs, parameters: MatchParameters, coefficients: Mapping[str, float]
) -> Array:
    """Compare pairs of records that both belong to one of two tables, and mark the aliases."""
    i, j = distinct_pairs(*pairs, one_table=True)
    if not len(i):
        return np.zeros(0, bool)
    table = (evidence.tables.left, evidence.tables.right)[side]
    cosine, _ = table.records.search.overlap(table.records.search)(i, j)
    i, j = i[cosine > const.ALIAS_COSINE], j[cosine > const.ALIAS_COSINE]
    if not len(i):
        return np.zeros(len(pairs[0]), bool)
    within = Evidence(i, j, replace(evidence.tables, left=table, right=table), evidence.work.quiet())
    return _aliases_among_candidates(within, weigh_fields(within, parameters.within_table(), coefficients), pairs)
