"""Which pairs are still open to a label, and what to show beside them."""

import numpy as np
import pandas as pd

from .._cluster import ScoredPairs
from .._core.arrays import Array
from .._core.pairs import components, pair_keys
from .._model import Labels


def doubtful(scored: ScoredPairs, labels: Labels, count: int, without: Array, stakes: Array | None) -> Array:
    """Return the open candidates nearest to the cut-off, by their `stakes`, each record once while others are left."""
    distance = np.abs(_clearance(scored))
    order = np.argsort(distance, kind="stable") if stakes is None else np.lexsort((distance, -stakes * _risk(distance)))
    order = order[~settled(scored, labels, order) & ~np.isin(order, without)][: 3 * count]
    again = pd.Index(both_ends(scored, order).ravel()).duplicated().reshape(-1, 2).any(axis=1)
    return np.asarray(order[np.argsort(again, kind="stable")[:count]])


def _risk(distance: Array) -> Array:
    """Return roughly how likely a pair is to be on the wrong side of the cut-off."""
    return np.asarray(np.maximum(0.5 - distance, 0))


def best_rivals(scored: ScoredPairs, at: Array) -> tuple[Array, Array]:
    """Return the likeliest other candidate of either record of some pairs, or -1, and which of its ends is new."""
    pairs, ends = scored.pairs, both_ends(scored, slice(None))
    near = np.flatnonzero(np.isin(ends, ends[at]).any(axis=1) & (ends[:, 0] != ends[:, 1]))
    near = near[np.lexsort((-pairs.score[near], -pairs.probability[near]))]
    # A record's best two candidates are enough, as only one of them can be the pair itself.
    held = pd.DataFrame({"record": ends[near].ravel(), "rival": near.repeat(2), "new_end": np.tile([1, 0], len(near))})
    asked = pd.DataFrame({"record": ends[at].ravel(), "pair": at.repeat(2)})
    met = held.groupby("record").head(2).reset_index(names="rank").merge(asked, on="record").sort_values("rank")
    best = met[met["rival"] != met["pair"]].drop_duplicates("pair").set_index("pair").reindex(at, fill_value=-1)
    return best["rival"].to_numpy(), best["new_end"].to_numpy()


def both_ends(scored: ScoredPairs, at: Array | slice) -> Array:
    """Return the two records of some candidates, numbered through both tables."""
    pairs, tables = scored.pairs, scored.tables
    return np.column_stack([pairs.i[at], pairs.j[at] + (0 if tables.one_table else tables.left.size)])


def settled(scored: ScoredPairs, labels: Labels, at: Array) -> Array:
    """Mark those of some candidates that need no asking: copies, one entity, and what follows from the labels."""
    tables, matches = scored.tables, np.flatnonzero(labels.match)
    records = scored.pairs.take(np.concatenate([labels.at, at]))[:2]  # The labelled ones come first.
    is_settled = tables.are_same(*records)
    for own, exclusive in zip(records, scored.limits.exclusive, strict=True):
        if exclusive:  # A row that has its one partner can have no other.
            is_settled |= np.isin(own, own[matches])
    # A labelled row is a record of its own, but to ask about its copy is to ask again.
    contents = np.concatenate([tables.left.fingerprints[records[0]], tables.right.fingerprints[records[1]]])
    i, j = np.split(pd.factorize(contents)[0], 2)
    if tables.one_table:
        # Rows that answers join are one thing, and an answer about one of them is about all.
        thing = components(len(contents), (i[matches], j[matches]))
        i, j = np.maximum(thing[i], thing[j]), np.minimum(thing[i], thing[j])
        is_settled |= i == j
    keys = pair_keys(i, j)
    return np.asarray(is_settled | np.isin(keys, keys[: len(labels.at)]))[len(labels.at) :]


def _clearance(scored: ScoredPairs) -> Array:
    """Return how far each candidate is above the limits that decide, or below them."""
    pairs, limits = scored.pairs, scored.limits
    above_cutoff = pairs.probability - scored.cutoff
    if limits.min_score is None:
        return above_cutoff
    above_score = pairs.score - limits.min_score
    return above_score if limits.min_probability is None else np.minimum(above_score, above_cutoff)
