"""A table's search keys, weighted and inverted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._core.arrays import Array, joined, starts_of
from .._core.bags import Sets
from .._core.hashes import locate_sorted
from .._core.kernel import kernel, prefetch
from ..measures._kernels import set_overlaps
from .frequencies import DocumentFrequencies, holders
from .rules import Rule


@dataclass(frozen=True)
class Searchable:
    """One table's records, weighted by the counts of all tables."""

    trigrams: Sets
    weights: Array  # Squared IDF of each trigram.
    norms: Array
    blocking_keys: Sets
    counts: Array  # For each blocking key, the records that hold it in the table to be searched.
    rows: int  # Records in all tables.
    choices: int  # Records in the table to be searched.
    tie_breakers: Array  # Factors a hair above 1 that break ties by content, and so not by row order.
    rules: list[Rule]

    @classmethod
    def of(
        cls,
        trigrams: Sets,
        blocking_keys: Sets,
        totals: tuple[list[DocumentFrequencies], DocumentFrequencies],
        fingerprints: Array,
        rules: list[Rule],
    ) -> "Searchable":
        """Weigh a table's keys, given the counts of all tables' trigrams and of the searched one's blocking keys."""
        rows = max(sum(table.records for table in totals[0]), 1)
        weights = np.log1p(rows / holders(totals[0], trigrams.keys)) ** 2
        squares = np.zeros(len(fingerprints))
        _sum_weights(trigrams.starts, trigrams.ids, weights, sums=squares)
        tie_breakers = 1 + (fingerprints >> np.uint64(32)) * 2.0**-48
        norms = np.sqrt(np.maximum(squares, 1e-12))
        counts = np.maximum(totals[1].lookup(blocking_keys.keys, are_sorted=True), 1)  # Singletons are not listed.
        return cls(trigrams, weights, norms, blocking_keys, counts, rows, totals[1].records, tie_breakers, rules)

    def take(self, records: Array) -> "Searchable":
        """Keep some of the records, with the weights and counts of all."""
        return replace(
            self,
            trigrams=self.trigrams.take(records),
            norms=self.norms[records],
            blocking_keys=self.blocking_keys.take(records),
            tie_breakers=self.tie_breakers[records],
            rules=[rule.take(records) for rule in self.rules],
        )

    @cached_property
    def index(self) -> tuple[Array, Array, Array]:
        """Where each blocking key's records start, those records, and each record's scale.

        The records of a key are in the order of their fingerprints, so the first few are a fair sample.
        """
        starts = starts_of(joined([self.blocking_keys.holders(), [0]], np.int32)).astype(np.uint32)
        records = np.zeros(len(self.blocking_keys.ids), np.uint32)
        _invert(
            np.argsort(self.tie_breakers),
            self.blocking_keys.starts,
            self.blocking_keys.ids,
            cursor=starts.copy(),
            records=records,
        )
        return starts, records, self.tie_breakers / self.norms

    def overlap(self, other: "Searchable") -> Callable[[Array, Array], tuple[Array, Array]]:
        """Return a function that gives the trigram cosine and containment of a chunk of pairs."""
        translation = locate_sorted(other.trigrams.keys, self.trigrams.keys)

        def measure(i: Array, j: Array) -> tuple[Array, Array]:
            shared = set_overlaps(self.trigrams, translation, self.weights, other.trigrams, i, j)
            mine, theirs = self.norms[i], other.norms[j]
            return shared / (mine * theirs), shared / np.minimum(mine, theirs) ** 2

        return measure


@kernel
def _sum_weights(starts: Array, ids: Array, weights: Array, sums: Array) -> None:
    for record in range(len(sums)):
        total = 0.0
        for at in range(starts[record], starts[record + 1]):
            total += weights[ids[at]]
        sums[record] = total


@kernel
def _invert(order: Array, starts: Array, ids: Array, cursor: Array, records: Array) -> None:
    for turn in range(len(order)):
        # Each step from a record to its places in `records` is fetched from memory one record before the next.
        if turn + 4 < len(order):
            prefetch(starts, order[turn + 4])
            for at in range(starts[order[turn + 3]], starts[order[turn + 3] + 1], 16):
                prefetch(ids, at)
            for at in range(starts[order[turn + 2]], starts[order[turn + 2] + 1]):
                prefetch(cursor, ids[at])
            for at in range(starts[order[turn + 1]], starts[order[turn + 1] + 1]):
                prefetch(records, cursor[ids[at]])
        record = order[turn]
        for at in range(starts[record], starts[record + 1]):
            records[cursor[ids[at]]] = record
            cursor[ids[at]] += 1
