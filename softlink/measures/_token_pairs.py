"""Meet every token of one row with every token of another, under any affinity."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, distinct, joined, owners, ranges, starts_of
from .._core.bags import Bags
from .._core.work import Work, even_spans
from ._affinities import Affinity
from ._measure import pair_spans

# Steps for one affinity: enough that a batch of a slow function or of long vectors stays short.
_AFFINITY_COST = 200


class Meetings(NamedTuple):
    """Token pairs of a chunk. `left` and `right` count along `bags.entries(i)` and `bags.entries(j)`."""

    left: Array
    right: Array
    values: Array


class AffinityTable:
    """The affinities that the pairs `i`, `j` need, each distinct token pair computed once."""

    def __init__(self, affinity: Affinity, left: Bags, right: Bags, i: Array, j: Array, work: Work) -> None:
        self._left, self._right = left, right
        self._width = max(len(right.tokens), 1)
        needed = np.empty(0, np.int64)
        chunks = pair_spans(left, right, i, j)
        for at in range(0, len(chunks), 32):
            found = work.map(lambda s: distinct(self._expand(i[s], j[s])[2]), chunks[at : at + 32], "listing")
            needed = distinct(joined([needed, *found], np.int64))

        a, b = np.divmod(needed, self._width)
        lookup = affinity.between(left.tokens, right.tokens)
        batches = work.map(lambda s: lookup(a[s], b[s]), even_spans(len(a), _AFFINITY_COST), "affinities")
        self._values = joined(batches, np.float64)
        self._index = pd.Index(needed)
        self._index.get_indexer(needed[:1])  # pandas builds its hash table lazily, and not thread-safely.

    def _expand(self, i: Array, j: Array) -> tuple[Array, Array, Array]:
        pair = owners(self._left.lengths[i])
        widths = self._right.lengths[j]
        a, b = owners(widths[pair]), ranges(starts_of(widths)[pair], widths[pair])
        a_ids, b_ids = self._left.ids[self._left.entries(i)], self._right.ids[self._right.entries(j)]
        return a, b, a_ids[a].astype(np.int64) * self._width + b_ids[b]

    def meetings(self, i: Array, j: Array) -> Meetings:
        """Return the token pairs of a chunk, with their affinities."""
        a, b, keys = self._expand(i, j)
        return Meetings(a, b, self._values[self._index.get_indexer(keys)])
