"""How many records hold each word, value or trigram."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array, distinct
from .._core.hashes import locate_hashes

# Shares are judged as if a table had this many more records, so that they mean something in a tiny one.
IMAGINED_RECORDS = 10


@dataclass(frozen=True)
class Census:
    """Of so many `records`, the number that hold each of the sorted `hashes`. Partitions' counts add up."""

    records: int
    hashes: Array
    counts: Array

    @classmethod
    def of(cls, records: int, hashes: Array, counts: Array) -> "Census":
        """Add up the counts of equal hashes."""
        known = distinct(hashes)
        return cls(records, known, np.bincount(locate_hashes(known, hashes), counts, len(known)).astype(np.int32))

    @classmethod
    def total(cls, parts: list["Census"]) -> "Census":
        """Add up several partitions or tables."""
        if len(parts) == 1:
            return parts[0]
        hashes, counts = np.concatenate([part.hashes for part in parts]), np.concatenate([p.counts for p in parts])
        return cls.of(sum(part.records for part in parts), hashes, counts)

    def lookup(self, hashes: Array) -> Array:
        """Return the count of each hash; 0 if it is not listed."""
        at = locate_hashes(self.hashes, hashes)
        return np.where(at < 0, 0, self.counts[at]) if len(self.counts) else np.zeros(len(hashes), np.int32)


def holders(tables: list[Census], hashes: Array) -> Array:
    """Return how many records of one table or two count as holding each hash: at least one.

    Three hundred spellings of one name do not make its words common, if the other table has it once.
    So a hash counts for no more than the geometric mean of its two shares.
    """
    counts = [table.lookup(hashes) for table in tables]
    total = np.sum(counts, axis=0, dtype=float)
    if len(tables) == 2:
        sizes = [table.records + IMAGINED_RECORDS for table in tables]
        by_shares = np.sqrt(counts[0] / sizes[0] * counts[1] / sizes[1]) * sum(sizes)
        total = np.where(by_shares > 0, np.minimum(total, by_shares), total)
    return np.asarray(np.maximum(total, 1))
