"""The candidates of one run: a table of pairs of records, and each record's shortlist among them."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, run_heads
from .._core.cells import Column
from .._core.kernel import kernel, prefetch, u
from .._core.pairs import Pairs, concatenated, from_keys, pair_keys
from .._core.work import Work, even_spans, once
from .._records import Mode, OnTables, Records, Table, Tables, Tokens, closest_forms, permitted
from ..fields._field import SCORE

# Narrow a record to the form in which it best meets another: one of a cell's values, in a script that both share.
# A table's own records hold all their forms at once, which serves the search and the counts. A pair is compared as if
# its two rows had held only these, so the model needs to know nothing of lists or scripts.


class Narrowed(NamedTuple):
    """Pairs of records, none of which has several values in a field."""

    left: Records
    right: Records
    i: Array
    j: Array


def narrowed(tables: Tables, i: Array, j: Array, work: Work) -> Narrowed:
    """Return the records by which some pairs are compared. In most tables those are their own."""
    left, right = tables.left, tables.right
    fields = [(mine.column, theirs.column) for mine, theirs in zip(left.fields, right.fields, strict=True)]
    has_forms = [
        fitted.romanises or mine.has_several or theirs.has_several
        for fitted, (mine, theirs) in zip(tables.plan.fields, fields, strict=True)
    ]
    if not any(has_forms) or not len(i):
        return Narrowed(left, right, i, j)
    forms = [(mine.take(i), theirs.take(j)) for mine, theirs in fields]
    for at in np.flatnonzero(has_forms):
        forms[at] = closest_forms(tables.plan.fields[at], tables.counts.fields[at][SCORE], *forms[at], work)
    a, i = _records(tables, tables.left, i, [mine for mine, _ in forms], work)
    b, j = _records(tables, tables.right, j, [theirs for _, theirs in forms], work)
    return Narrowed(a, b, i, j)


def _records(tables: Tables, table: Table, records: Array, forms: list[Column], work: Work) -> tuple[Records, Array]:
    """Make records of the distinct forms that some of a table's take, and return the place of each."""
    places = records
    for column in forms:
        places = pd.factorize(pair_keys(places, column.codes))[0].astype(np.int32)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1))
    plan = tables.plan
    tokens = Tokens.of([column.take(firsts) for column in forms], plan, work.quiet())
    fingerprints = table.fingerprints[records[firsts]]
    found = Records.of(tokens, tables.counts, fingerprints, table.other, plan, work.quiet())
    qualifiers = table.text.keys[table.text.qualifies]
    return replace(found, text=found.text.with_qualifiers(qualifiers)), places


# The candidates of one run: a table of pairs of records.

_OVERLAP_COST = 30
_COSINE_SHARE, _NAME_SHARE = 0.7, 0.4  # Of the likeness.
_TIE_BREAK = 2.0**-84  # Times a 64-bit hash. Ties go by content, and so not by the order of the rows.


@dataclass(frozen=True)
class Evidence(OnTables):
    """Candidate pairs of distinct records, sorted by `i` and then `j`."""

    i: Array
    j: Array
    trigrams: Array  # Two rows: the cosine and the containment of the records' character trigrams.
    likeness: Array  # A cheap score, by which a record's candidates are ranked.
    work: Work

    @property
    def is_lookup(self) -> bool:
        """Whether the left records are new, and must not sway each other's results."""
        return self.tables.mode is Mode.LOOKUP

    @property
    def has_two_sources(self) -> bool:
        """Whether this is two tables stacked: `one_per` has two values, and every row has one of them."""
        sources = self.left.sources
        return self.one_table and sources is not None and bool(sources.all()) and len(np.unique(sources)) == 2

    @once
    def same(self) -> Array:
        """Return the places of the pairs that `same_if` makes one entity, and no rule parts."""
        at = np.flatnonzero(self.tables.are_same(self.i, self.j))
        return at[permitted(self.left.rules, self.right.rules, self.i[at], self.j[at])]

    @once
    def listed(self) -> Array:
        """Mark the pairs that are `shortlisted`."""
        return shortlisted(self)

    @property
    def ends(self) -> Array:
        """Two rows: the records of each pair, numbered through both tables."""
        return np.array([self.i, self.j + (0 if self.one_table else self.left.size)], np.int32)

    @property
    def records(self) -> int:
        """The number of records in both tables."""
        return self.left.size + (0 if self.one_table else self.right.size)

    def similarities(self) -> Array:
        """Return a row for each field; NaN where a value is missing."""
        return similarities(self.tables, (self.i, self.j), self.work)

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs."""
        trigrams = np.array([row[at] for row in self.trigrams])
        return replace(self, i=self.i[at], j=self.j[at], trigrams=trigrams, likeness=self.likeness[at])

    def on(self, pairs: Pairs) -> "Evidence":
        """Return the evidence on other sorted pairs of the same tables."""
        return compare_pairs(self.tables, pairs, self.work)

    def joined(self, other: "Evidence") -> tuple["Evidence", Array]:
        """Return the evidence on the pairs of both, and the place of each among these followed by the other's."""
        keys = pair_keys(*concatenated((self.i, self.j), (other.i, other.j)))
        at = np.argsort(keys, kind="stable")
        at = at[run_heads(keys[at])]
        trigrams, likeness = np.hstack([self.trigrams, other.trigrams]), np.append(self.likeness, other.likeness)
        return Evidence(self.tables, *from_keys(keys[at]), trigrams[:, at], likeness[at], self.work), at


def compare_pairs(tables: Tables, pairs: Pairs, work: Work) -> Evidence:
    """Return the evidence on sorted, distinct pairs of records."""
    left, right, i, j = narrowed(tables, *pairs, work)
    trigrams = _trigram_overlaps(left, right, (i, j), work)
    likeness = _COSINE_SHARE * trigrams[0].astype(float) + (1 - _COSINE_SHARE) * trigrams[1]
    # Other fields must not hide that two records have one name.
    for at in np.flatnonzero(is_first_text(tables)) if sum(not one.is_idle for one in tables.plan.fields) > 1 else ():
        of_names = left.fields[at].similarity(right.fields[at], tables.plan.fields[at], SCORE, (i, j), work)
        likeness = np.fmax(likeness, (1 - _NAME_SHARE) * likeness + _NAME_SHARE * of_names.astype(np.float32))

    def untied(at: slice) -> Array:
        contents = tables.left.fingerprints[pairs[0][at]] + tables.right.fingerprints[pairs[1][at]]
        return np.asarray(likeness[at] + _TIE_BREAK * contents)

    return Evidence(tables, *pairs, trigrams, work.in_blocks(untied, len(likeness), float), work)


def _trigram_overlaps(left: Records, right: Records, pairs: Pairs, work: Work) -> Array:
    """Return two rows: the cosine and the containment of the trigrams of some pairs of records."""
    overlap, (i, j) = left.search.overlap(right.search), pairs
    found = np.empty((2, len(i)), np.float32)

    def compare(span: slice) -> None:
        found[:, span] = overlap(i[span], j[span])

    work.map(compare, even_spans(len(i), _OVERLAP_COST), "comparing")
    return found


def is_first_text(tables: Tables) -> Array:
    """Mark the first field of words, which is mostly the name."""
    in_text = np.array([fitted.in_text for fitted in tables.plan.fields])
    return np.asarray(in_text & (np.cumsum(in_text) == 1))


def similarities(tables: Tables, pairs: Pairs, work: Work) -> Array:
    """Return a row for each field, with its similarity in each pair of records; NaN where a value is missing."""
    left, right, i, j = narrowed(tables, *pairs, work)
    fields = zip(left.fields, right.fields, tables.plan.fields, strict=True)
    return np.array([mine.similarity(theirs, fitted, SCORE, (i, j), work) for mine, theirs, fitted in fields])


# Rank each record's candidates by their likeness. The nearest few are each other's rivals.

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
    bars = reduce(np.minimum, (np.maximum(best[:, place - 1], least) for place, least in limits))
    return evidence.work.in_blocks(lambda at: scores[at] >= bars.take(ends[:, at]).min(axis=0), len(scores), bool)


def sampled(evidence: Evidence, among: Array | bool = True, most: float = np.inf) -> Array:
    """Mark at `most` so many records of each table, `among` some. They go by their hashes, which no shuffle changes."""
    tables = [evidence.left] if evidence.one_table else [evidence.left, evidence.right]
    marks = []
    for hashes in np.split(np.concatenate([table.fingerprints for table in tables]) * among, [tables[0].size]):
        lowest = np.sort(hashes[hashes != 0])[: int(np.clip(most, 1, _SAMPLED_RECORDS))]
        marks.append((hashes != 0) & (hashes <= lowest.max(initial=0)))
    return np.concatenate(marks)


def rival_likeness(evidence: Evidence, at: Array) -> Array:
    """Return a row for each end of some pairs: how alike the record at the other end is to this one's nearest rival.

    Rivals that are much alike may be one thing, listed twice. A pair that is not shortlisted gets 0.
    """
    tables, nearest, is_listed = evidence.tables, _two_nearest(evidence), evidence.listed()[at]
    ends = evidence.ends.take(at, axis=1)
    found = np.zeros(ends.shape, np.float32)
    for end in range(1 if evidence.is_lookup else 2):
        own, other = ends[end], ends[1 - end]
        rivals = np.where(nearest[0].take(own) == other, nearest[1].take(own), nearest[0].take(own))
        has_one, records = np.flatnonzero(is_listed & (rivals >= 0)), (tables.right, tables.left)[end]
        offset = 0 if end else evidence.records - tables.right.size
        pairs = rivals[has_one] - offset, other[has_one] - offset
        found[end, has_one] = _trigram_overlaps(records, records, pairs, evidence.work.quiet())[0]
    return found


def _two_nearest(evidence: Evidence) -> Array:
    """Return two rows: each record's nearest candidate and its next, or -1."""
    scores, ends = evidence.likeness, evidence.ends
    best, nearest = highest(ends, scores, evidence.records, 2), np.full((2, evidence.records), -1, np.int32)
    for own, other in (ends, ends[::-1]):
        for at in even_spans(len(scores), _OVERLAP_COST):
            pairs, places = np.nonzero(scores[at, None] == best.take(own[at], axis=0))
            nearest[places, own[at][pairs]] = other[at][pairs]
    return nearest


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
