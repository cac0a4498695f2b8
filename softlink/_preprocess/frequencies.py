"""How many records hold each word, value, trigram or blocking key."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array, distinct
from .._core.bags import Sets
from .._core.hashes import locate_hashes, locate_sorted

# A pseudocount: shares are judged as if a table had this many more records, so that they mean something in a tiny one.
PSEUDO_RECORDS = 10


@dataclass(frozen=True)
class DocumentFrequencies:
    """Of so many `records`, the number that hold each of the sorted `hashes`."""

    records: int
    hashes: Array
    counts: Array

    @classmethod
    def of(cls, records: int, hashes: Array, counts: Array) -> "DocumentFrequencies":
        """Add up the counts of equal hashes."""
        known = distinct(hashes)
        return cls(records, known, np.bincount(locate_hashes(known, hashes), counts, len(known)).astype(np.int32))

    @classmethod
    def total(cls, parts: list["DocumentFrequencies"]) -> "DocumentFrequencies":
        """Add up the counts of one table or two."""
        if len(parts) == 1:
            return parts[0]
        hashes, counts = np.concatenate([part.hashes for part in parts]), np.concatenate([p.counts for p in parts])
        return cls.of(sum(part.records for part in parts), hashes, counts)

    @classmethod
    def of_sets(cls, sets: Sets) -> "DocumentFrequencies":
        """Count the records that hold each key, given each record's set of keys."""
        return cls(int(np.count_nonzero(np.diff(sets.starts))), sets.keys, sets.holders())

    def without_singletons(self) -> "DocumentFrequencies":
        """Forget the hashes that a single record holds, which are most blocking keys."""
        shared = self.counts > 1
        return DocumentFrequencies(self.records, self.hashes[shared], self.counts[shared])

    def lookup(self, hashes: Array, are_sorted: bool = False) -> Array:
        """Return the count of each hash; 0 if it is not listed. Sorted hashes are found faster."""
        at = (locate_sorted if are_sorted else locate_hashes)(self.hashes, hashes)
        return np.where(at < 0, 0, self.counts[at]) if len(self.counts) else np.zeros(len(hashes), np.int32)


def holders(tables: list[DocumentFrequencies], hashes: Array) -> Array:
    """Return how many records of one table or two count as holding each hash: at least one.

    Three hundred spellings of one name do not make its words common, if the other table has it once.
    So a hash counts for no more than the geometric mean of its two shares.
    """
    counts = [table.lookup(hashes) for table in tables]
    total = np.sum(counts, axis=0, dtype=float)
    if len(tables) == 2:
        sizes = [table.records + PSEUDO_RECORDS for table in tables]
        by_shares = np.sqrt(counts[0] / sizes[0] * counts[1] / sizes[1]) * sum(sizes)
        total = np.where(by_shares > 0, np.minimum(total, by_shares), total)
    return np.asarray(np.maximum(total, 1))
