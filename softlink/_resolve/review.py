"""Which pairs are most worth a label."""

import numpy as np
import pandas as pd

from .rows import first_rows
from .scored import Links, ScoredPairs


def doubtful(scored: ScoredPairs, count: int) -> Links:
    """Return unlabelled pairs of rows nearest to the cut-off, with no record twice while others are left."""
    pairs, tables = scored.pairs, scored.tables
    askable = (pairs.i != pairs.j) | (not tables.one_table)
    askable[scored.labels.at] = False
    order = np.argsort(np.abs(pairs.probability - scored.cutoff), kind="stable")
    order = order[askable[order]][: 3 * count]
    records = np.column_stack([pairs.i[order], pairs.j[order] + (0 if tables.one_table else tables.left.size)])
    again = pd.Index(records.ravel()).duplicated().reshape(-1, 2).any(axis=1)
    return first_rows(scored, pairs.take(order[np.argsort(again, kind="stable")[:count]]))
