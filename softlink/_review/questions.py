"""Which pairs are most worth a label."""

import numpy as np
import pandas as pd

from .._cluster import ScoredPairs
from .._core.arrays import Array
from .._core.pairs import components, pair_keys


def doubtful(scored: ScoredPairs, count: int) -> Array:
    """Return the open candidates nearest to the cut-off, with no record twice while others are left."""
    order = np.argsort(np.abs(_clearance(scored)), kind="stable")
    order = order[~_settled(scored)[order]][: 3 * count]
    again = pd.Index(_ends(scored)[order].ravel()).duplicated().reshape(-1, 2).any(axis=1)
    return np.asarray(order[np.argsort(again, kind="stable")[:count]])


def best_rivals(scored: ScoredPairs, at: Array) -> tuple[Array, Array]:
    """Return the likeliest other candidate of either record of some pairs, or -1, and which of its ends is new."""
    pairs, ends = scored.pairs, _ends(scored)
    near = np.flatnonzero(np.isin(ends, ends[at]).any(axis=1) & (ends[:, 0] != ends[:, 1]))
    near = near[np.lexsort((-pairs.score[near], -pairs.probability[near]))]
    # A record's best two candidates are enough, as only one of them can be the pair itself.
    held = pd.DataFrame({"record": ends[near].ravel(), "rival": near.repeat(2), "new_end": np.tile([1, 0], len(near))})
    asked = pd.DataFrame({"record": ends[at].ravel(), "pair": at.repeat(2)})
    met = held.groupby("record").head(2).reset_index(names="rank").merge(asked, on="record").sort_values("rank")
    best = met[met["rival"] != met["pair"]].drop_duplicates("pair").set_index("pair").reindex(at, fill_value=-1)
    return best["rival"].to_numpy(), best["new_end"].to_numpy()


def _ends(scored: ScoredPairs) -> Array:
    """Return the two records of each candidate, numbered through both tables."""
    pairs, tables = scored.pairs, scored.tables
    return np.column_stack([pairs.i, pairs.j + (0 if tables.one_table else tables.left.size)])


def _settled(scored: ScoredPairs) -> Array:
    """Mark the candidates that need no asking: copies, and those whose answer follows from the labels."""
    tables, labelled, match = scored.tables, scored.labels.at, scored.labels.match
    # A labelled row is a record of its own, but to ask about its copy is to ask again.
    i = pd.factorize(tables.left.fingerprints)[0][scored.pairs.i]
    j = pd.factorize(tables.right.fingerprints)[0][scored.pairs.j]
    settled = np.zeros(len(i), bool)
    if tables.one_table:
        # Rows that answers join are one thing, and an answer about one of them is about all.
        thing = components(tables.left.size, (i[labelled[match]], j[labelled[match]]))
        i, j = np.maximum(thing[i], thing[j]), np.minimum(thing[i], thing[j])
        settled = i == j
    for records, exclusive in zip(scored.pairs[:2], scored.limits.exclusive, strict=True):
        if exclusive:  # A row that has its one partner can have no other.
            settled |= np.isin(records, records[labelled[match]])
    keys = pair_keys(i, j)
    return settled | np.isin(keys, keys[labelled])


def _clearance(scored: ScoredPairs) -> Array:
    """Return how far each candidate is above the limits that decide, or below them."""
    pairs, limits = scored.pairs, scored.limits
    above_cutoff = pairs.probability - scored.cutoff
    if limits.min_score is None:
        return above_cutoff
    above_score = pairs.score - limits.min_score
    return above_score if limits.min_probability is None else np.minimum(above_score, above_cutoff)
