"""A table's search keys, weighted and inverted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._runtime.arrays import Array, joined, locate, row_sums, starts_of
from .._runtime.kernel import kernel
from .._text import Sets
from ..measures._kernels import set_overlaps
from .census import Census, holders
from .keys import KeyCounts
from .rules import Rule


@dataclass(frozen=True)
class Searchable:
    """One table's records, weighted by the counts of all tables."""

    trigrams: Sets
    weights: Array  # Squared IDF of each trigram.
    norms: Array
    probes: Sets
    counts: Array  # For each probe key, the records that hold it in the table to be searched.
    rows: int  # Records in all tables.
    choices: int  # Records in the table to be searched.
    tie_breakers: Array  # Factors a hair above 1 that break ties by content, and so not by row order.
    rules: list[Rule]

    @classmethod
    def of(
        cls,
        trigrams: Sets,
        probes: Sets,
        totals: tuple[list[Census], KeyCounts],
        fingerprints: Array,
        rules: list[Rule],
    ) -> "Searchable":
        """Weigh a table's keys, given the trigram counts of all tables and the probe counts of the one to search."""
        rows = max(sum(table.records for table in totals[0]), 1)
        weights = np.log1p(rows / holders(totals[0], trigrams.keys)) ** 2
        squares = row_sums(weights[trigrams.ids], np.diff(trigrams.starts))
        tie_breakers = 1 + (fingerprints >> np.uint64(32)) * 2.0**-48
        norms = np.sqrt(np.maximum(squares, 1e-12))
        counts = totals[1].lookup(probes.keys)
        return cls(trigrams, weights, norms, probes, counts, rows, totals[1].rows, tie_breakers, rules)

    @cached_property
    def index(self) -> tuple[Array, Array, Array]:
        """Where each probe key's records start, those records, and each record's scale.

        The records of a key are in the order of their fingerprints, so the first few are a fair sample.
        """
        starts = starts_of(joined([KeyCounts.of(self.probes).counts, [0]], np.int32))
        records = np.zeros(len(self.probes.ids) + 1, np.int32)
        _invert(
            np.argsort(self.tie_breakers), self.probes.starts, self.probes.ids, cursor=starts.copy(), records=records
        )
        return starts, records, self.tie_breakers / self.norms

    def overlap(self, other: "Searchable") -> Callable[[Array, Array], tuple[Array, Array]]:
        """Return a function that gives the trigram cosine and containment of a chunk of pairs."""
        translation = locate(other.trigrams.keys, self.trigrams.keys)

        def measure(i: Array, j: Array) -> tuple[Array, Array]:
            shared = set_overlaps(self.trigrams, translation, self.weights, other.trigrams, i, j)
            mine, theirs = self.norms[i], other.norms[j]
            return shared / (mine * theirs), shared / np.minimum(mine, theirs) ** 2

        return measure


def key_census(sets: Sets) -> Census:
    """Count the records that hold each key."""
    counted = KeyCounts.of(sets)
    return Census(counted.rows, counted.keys, counted.counts)


@kernel
def _invert(order: Array, starts: Array, ids: Array, cursor: Array, records: Array) -> None:
    for record in order:
        for at in range(starts[record], starts[record + 1]):
            records[cursor[ids[at]]] = record
            cursor[ids[at]] += 1
