"""Which pairs are most worth a label."""

import numpy as np
import pandas as pd

from .._runtime.arrays import Array
from .rows import example_rows
from .scored import Links, ScoredPairs


def doubtful(scored: ScoredPairs, count: int) -> Links:
    """Return unlabelled pairs of rows nearest to the cut-off, with no record twice while others are left."""
    pairs, tables = scored.pairs, scored.tables
    askable = (pairs.i != pairs.j) | (not tables.one_table)
    askable[scored.labels.at] = False
    order = np.argsort(np.abs(_clearance(scored)), kind="stable")
    order = order[askable[order]][: 3 * count]
    records = np.column_stack([pairs.i[order], pairs.j[order] + (0 if tables.one_table else tables.left.size)])
    again = pd.Index(records.ravel()).duplicated().reshape(-1, 2).any(axis=1)
    return example_rows(scored, order[np.argsort(again, kind="stable")[:count]])


def _clearance(scored: ScoredPairs) -> Array:
    """Return how far each candidate is above the limits that decide, or below them."""
    pairs, options = scored.pairs, scored.options
    above_cutoff = pairs.probability - scored.cutoff
    if options.min_score is None:
        return above_cutoff
    above_score = pairs.score - options.min_score
    return above_score if options.min_probability is None else np.minimum(above_score, above_cutoff)
