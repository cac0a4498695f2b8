"""The search for partners that are written in another script."""

import numpy as np

from .._core.arrays import Array
from .._core.pairs import NO_PAIRS, Pairs, concatenated
from .._core.work import Work
from .._preprocess import Mode, Searchable, Tables, romanised_tables
from .search import budget_for, nearest


def pairs_across_scripts(tables: Tables, k: int, work: Work) -> Pairs:
    """Pair the left records of each script with their nearest in other scripts. The smaller of two sets searches."""
    left, right = romanised_tables(tables, work)
    pairs = NO_PAIRS
    for script in sorted(set(left.scripts)):
        mine, theirs = np.flatnonzero(left.scripts == script), np.flatnonzero(right.scripts != script)
        if len(theirs) and (len(mine) <= len(theirs) or tables.mode is Mode.LOOKUP):
            pairs = concatenated(pairs, _nearest_among(left.search, mine, right.search, theirs, k, work))
        elif len(theirs):
            j, i = _nearest_among(right.search, theirs, left.search, mine, k, work)
            pairs = concatenated(pairs, (i, j))
    return pairs


def _nearest_among(query: Searchable, asking: Array, target: Searchable, shown: Array, k: int, work: Work) -> Pairs:
    found = nearest(query.take(asking), target.take(shown), k, False, budget_for(query, k), work).records
    return asking[np.nonzero(found >= 0)[0]].astype(np.int32), shown[found[found >= 0]].astype(np.int32)
