"""A table's search keys, weighted and inverted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._runtime.arrays import Array, joined, locate, row_sums, starts_of
from .._runtime.kernel import kernel
from .._text import Sets
from ..measures._kernels import set_overlaps
from .keys import KeyCounts


@dataclass(frozen=True)
class Searchable:
    """One table's records, weighted by the counts of all tables."""

    trigrams: Sets
    weights: Array  # Squared IDF of each trigram.
    norms: Array
    probes: Sets
    counts: Array  # Of each probe key.
    rows: int  # Records in all tables.
    tie_breakers: Array  # Factors a hair above 1 that break ties by content, and so not by row order.
    blocks: Array

    @classmethod
    def of(
        cls, trigrams: Sets, probes: Sets, totals: tuple[KeyCounts, KeyCounts], fingerprints: Array, blocks: Array
    ) -> "Searchable":
        """Weigh a table's keys, given the total trigram and probe counts and each record's hashes."""
        rows = max(totals[0].rows, 1)
        weights = np.log1p(rows / totals[0].lookup(trigrams.keys)) ** 2
        squares = row_sums(weights[trigrams.ids], np.diff(trigrams.starts))
        tie_breakers = 1 + (fingerprints >> np.uint64(32)) * 2.0**-48
        norms = np.sqrt(np.maximum(squares, 1e-12))
        return cls(trigrams, weights, norms, probes, totals[1].lookup(probes.keys), rows, tie_breakers, blocks)

    @cached_property
    def index(self) -> tuple[Array, Array, Array]:
        """Where each probe key's records start, those records, and each record's scale."""
        starts = starts_of(joined([KeyCounts.of(self.probes).counts, [0]], np.int32))
        records = np.zeros(len(self.probes.ids) + 1, np.int32)
        _invert(self.probes.starts, self.probes.ids, cursor=starts.copy(), records=records)
        return starts, records, self.tie_breakers / self.norms

    def overlap(self, other: "Searchable") -> Callable[[Array, Array], tuple[Array, Array]]:
        """Return a function that gives the trigram cosine and containment of a chunk of pairs."""
        translation = locate(other.trigrams.keys, self.trigrams.keys)

        def measure(i: Array, j: Array) -> tuple[Array, Array]:
            shared = set_overlaps(self.trigrams, translation, self.weights, other.trigrams, i, j)
            mine, theirs = self.norms[i], other.norms[j]
            return shared / (mine * theirs), shared / np.minimum(mine, theirs) ** 2

        return measure


@kernel
def _invert(starts: Array, ids: Array, cursor: Array, records: Array) -> None:
    for record in range(len(starts) - 1):
        for at in range(starts[record], starts[record + 1]):
            records[cursor[ids[at]]] = record
            cursor[ids[at]] += 1
