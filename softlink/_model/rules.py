"""The plain rules that follow the network. There are no others.

1. Rows that have no field to compare are no link.
2. Rows that are equal in every field are a link, however few other rows are.
3. Where rows have only one partner, because the user says so or nearly all links do, the probabilities of a row's
   candidates add up to 1 at most.
4. No look-alike is ruled out entirely, since the user may mean a wider thing than the rows show.
5. Between two tables, the less likely its own fields make a pair, the less the other pairs can raise it.

What the user says of a pair, by a label or by `same_if`, overrules them all.
"""

from functools import reduce
from itertools import compress

import numpy as np
import pandas as pd

from .._compare import Evidence, FeatureReader
from .._core.arrays import Array, group_sums
from .._core.pairs import Exclusive, pair_keys
from .forward import emphasis_of
from .interface import Labels, Prediction

_EQUAL_PROBABILITY = 0.9  # Between two tables. Within one, equal rows are copies.
_ROOM_FOR_ERROR = 0.02  # The least probability of a pair that is wholly alike. It falls with the cube of the likeness.
_HALF_RISE = 0.0025  # A pair that is only so likely by itself keeps half of what the others add.
_STRONG_LINK, _RARE_SECONDS = 0.7, 0.015  # A side has one partner if no more than this share of it has two such links.
_FEW_LINKS, _STRONG_AMONG_FEW = 10, 0.95  # Among so few links, a single wrong one would decide.
_WHOLLY_ALIKE, _DECIMALS = 1 - 1e-9, 6


def with_rules(
    evidence: Evidence, pairs: Prediction, probability: Array, labels: Labels, exclusive: Exclusive
) -> Array:
    """Return the final probabilities, given the sides whose rows have only one partner."""
    least = 1 if evidence.one_table and not evidence.has_two_sources else _EQUAL_PROBABILITY
    probability = np.where(pairs.is_equal, np.maximum(probability, least), probability)
    probability[np.isnan(pairs.score)] = 0
    probability[evidence.same()] = not evidence.one_table  # In one table they claim no other entity's place.
    probability[labels.at] = labels.match
    shares = (half for claims in _claims(evidence, exclusive) for half in _shared_out(claims, probability))
    probability = reduce(np.minimum, shares, probability).round(_DECIMALS)
    probability[evidence.same()] = 1
    probability[labels.at] = labels.match
    return np.asarray(probability)


def relationship_of(evidence: Evidence, probability: Array, stated: Exclusive | None) -> Exclusive:
    """Call a side exclusive if the user does, or if hardly any of its records has two strong links."""
    if evidence.one_table:
        return False, False
    is_few = np.sum(probability > _STRONG_LINK) < _FEW_LINKS
    is_strong = probability > (_STRONG_AMONG_FEW if is_few else _STRONG_LINK)
    partners = (np.bincount(records[is_strong]) for records in (evidence.i, evidence.j))
    left, right = (bool((count > 1).sum() <= _RARE_SECONDS * (count > 0).sum()) for count in partners)
    return stated or (left, right)


def within_bounds(probability: Array, by_itself: Array, likeness: Array, one_table: bool) -> Array:
    """Apply rules 4 and 5. They come before any correction, so that answers can move every pair."""
    if not one_table:  # In one, common neighbours may rightly join two far spellings.
        probability = probability - np.maximum(probability - by_itself, 0) * _HALF_RISE / (by_itself + _HALF_RISE)
    return np.asarray(np.maximum(probability, _ROOM_FOR_ERROR * likeness.clip(0, 1).round(3) ** 3))


def are_equal(reader: FeatureReader) -> Array:
    """Mark the pairs whose records read the same, or are wholly alike in every field."""
    evidence, tables = reader.evidence, reader.evidence.tables
    are_copies = tables.left.fingerprints[evidence.i] == tables.right.fingerprints[evidence.j]
    return np.asarray(are_copies | (reader.similarities[emphasis_of(evidence) > 0] >= _WHOLLY_ALIKE).all(axis=0))


def _claims(evidence: Evidence, exclusive: Exclusive) -> list[Array]:
    """Return, for each limit on partners, a number that the pairs share of which only one can hold; a row an end."""
    if evidence.spec.same_if:  # Several rows may then be one partner.
        return []
    if not evidence.one_table:
        is_limited = exclusive[0], exclusive[1] and not evidence.is_lookup
        return [own[None] for own in compress((evidence.i, evidence.j), is_limited)]
    if (sources := evidence.left.sources) is None:
        return []
    # A record has at most one partner in each source. One whose source is missing rivals nobody.
    own, other = evidence.ends.ravel(), evidence.ends[::-1].ravel()
    source = np.where(sources[other] == 0, other + len(sources), pd.factorize(sources)[0][other])
    return [pd.factorize(pair_keys(own, source))[0].reshape(2, -1)]


def _shared_out(claims: Array, probability: Array) -> Array:
    """Serve the likeliest pairs of each claim first, and let the others share what is left of 1."""
    size, probability = claims.max(initial=0) + 1, np.broadcast_to(probability, claims.shape)
    best = np.zeros(size)
    np.maximum.at(best, claims.ravel(), probability.ravel())
    is_best = probability == best[claims]
    first, rest = (group_sums(claims.ravel(), (probability * some).ravel(), size) for some in (is_best, ~is_best))
    for_first, for_rest = 1 / np.maximum(first, 1), np.clip((1 - first) / np.maximum(rest, 1e-12), 0, 1)
    return np.asarray(probability * np.where(is_best, for_first[claims], for_rest[claims]))
