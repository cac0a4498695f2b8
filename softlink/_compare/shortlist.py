"""Rank each record's candidates by their likeness. The nearest few are each other's rivals."""

import numpy as np

from .._core.arrays import Array
from .._core.kernel import kernel, prefetch, u
from .evidence import Evidence

# A record keeps its 3 nearest candidates, its 6 nearest if they are fairly alike, and its 15 nearest if they are alike.
FEWEST_KEPT = 3
_PLACES_AND_LIKENESSES = (6, 0.2), (15, 0.4)
_SAMPLED_RECORDS = 3000  # Of each table.
_AHEAD = 16  # The row of a record is fetched from memory this many pairs before its turn.


def shortlisted(evidence: Evidence, at_least: int = 0) -> Array:
    """Mark the pairs that either record keeps. In a lookup, only the new one chooses."""
    scores, ends = evidence.likeness, evidence.ends[: 1 if evidence.is_lookup else 2]
    limits = [(max(FEWEST_KEPT, min(at_least, len(scores))), -1.0), *_PLACES_AND_LIKENESSES]
    best = highest(ends, scores, int(ends.max(initial=0)) + 1, max(limits)[0])
    bars = np.min([np.maximum(best[:, place - 1], least) for place, least in limits], axis=0)
    return np.asarray((scores >= bars[ends]).any(axis=0))


def sampled(evidence: Evidence, among: Array | bool = True, most: float = np.inf) -> Array:
    """Mark at `most` so many records of each table, `among` some. They go by their hashes, which no shuffle changes."""
    tables = [evidence.tables.left] if evidence.one_table else [evidence.tables.left, evidence.tables.right]
    marks = []
    for hashes in np.split(np.concatenate([table.fingerprints for table in tables]) * among, [tables[0].size]):
        lowest = np.sort(hashes[hashes != 0])[: int(np.clip(most, 1, _SAMPLED_RECORDS))]
        marks.append((hashes != 0) & (hashes <= lowest.max(initial=0)))
    return np.concatenate(marks)


def rival_likeness(evidence: Evidence) -> Array:
    """Return a row for each end: how alike the record at the other end is to this one's nearest other candidate.

    Rivals that are much alike may be one thing, listed twice.
    """
    scores, ends, tables = evidence.likeness, evidence.ends, evidence.tables
    best = highest(ends, scores, evidence.records, 2)
    nearest = np.full((evidence.records, 2), -1, np.int32)
    for own, other in (ends, ends[::-1]):
        at, place = np.nonzero(scores[:, None] == best[own])
        nearest[own[at], place] = other[at]

    found = np.zeros(ends.shape, np.float32)
    for end in range(1 if evidence.is_lookup else 2):
        own, other = ends[end], ends[1 - end]
        rivals = np.where(nearest[own, 0] == other, nearest[own, 1], nearest[own, 0])
        at, search = np.flatnonzero(rivals >= 0), (tables.right, tables.left)[end].records.search
        offset = 0 if end else evidence.records - tables.right.size
        found[end, at] = search.overlap(search)(rivals[at] - offset, other[at] - offset)[0]
    return found


def highest(ends: Array, values: Array, records: int, count: int) -> Array:
    """Return a row for each record, with the highest values of its pairs in falling order, and then -1."""
    found = np.full((records, count), -1.0)
    for own in ends:
        _keep_highest(own, values, highest=found)
    return found


@kernel
def _keep_highest(records: Array, values: Array, highest: Array) -> None:
    last = highest.shape[1] - 1
    for pair in range(len(records)):
        prefetch(highest, records[min(pair + _AHEAD, len(records) - 1)])
        record, value = u(records[pair]), values[pair]
        if value > highest[record, last]:
            # Each place takes the middle one of itself, the place before it and the value. That needs no branch.
            before = np.inf
            for at in range(last + 1):
                highest[record, at], before = max(highest[record, at], min(before, value)), highest[record, at]
