"""The candidates of one run: a table of pairs of records."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._core.arrays import Array, run_heads
from .._core.pairs import Pairs, concatenated, from_keys, pair_keys
from .._core.work import Work, even_spans
from .._preprocess import Mode, Tables, permitted
from ..fields._field import SCORE
from .narrowing import narrowed

_OVERLAP_COST = 30
_COSINE_SHARE, _NAME_SHARE = 0.7, 0.4  # Of the likeness.
_TIE_BREAK = 2.0**-84  # Times a 64-bit hash. Ties go by content, and so not by the order of the rows.


@dataclass(frozen=True)
class Evidence:
    """Candidate pairs of distinct records, sorted by `i` and then `j`."""

    i: Array
    j: Array
    trigrams: Array  # Two rows: the cosine and the containment of the records' character trigrams.
    likeness: Array  # A cheap score, by which a record's candidates are ranked.
    tables: Tables
    work: Work

    @property
    def one_table(self) -> bool:
        """Whether a table is compared with itself."""
        return self.tables.one_table

    @property
    def is_lookup(self) -> bool:
        """Whether the left records are new, and must not sway each other's results."""
        return self.tables.mode is Mode.LOOKUP

    @cached_property
    def has_two_sources(self) -> bool:
        """Whether this is two tables stacked: `one_per` has two values, and every row has one of them."""
        sources = self.tables.left.sources
        return self.one_table and sources is not None and bool(sources.all()) and len(np.unique(sources)) == 2

    @cached_property
    def same(self) -> Array:
        """The places of the pairs that `same_if` makes one entity, and no rule parts."""
        at = np.flatnonzero(self.tables.are_same(self.i, self.j))
        return at[permitted(self.tables.left.rules, self.tables.right.rules, self.i[at], self.j[at])]

    @property
    def ends(self) -> Array:
        """Two rows: the records of each pair, numbered through both tables."""
        return np.array([self.i, self.j + (0 if self.one_table else self.tables.left.size)], np.int32)

    @property
    def records(self) -> int:
        """The number of records in both tables."""
        return self.tables.left.size + (0 if self.one_table else self.tables.right.size)

    def similarities(self) -> Array:
        """Return a row for each field; NaN where a value is missing."""
        return similarities(self.tables, (self.i, self.j), self.work)

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs."""
        return replace(self, i=self.i[at], j=self.j[at], trigrams=self.trigrams[:, at], likeness=self.likeness[at])

    def on(self, pairs: Pairs) -> "Evidence":
        """Return the evidence on other sorted pairs of the same tables."""
        return compare_pairs(self.tables, pairs, self.work)

    def joined(self, other: "Evidence") -> tuple["Evidence", Array]:
        """Return the evidence on the pairs of both, and the place of each among these followed by the other's."""
        keys = pair_keys(*concatenated((self.i, self.j), (other.i, other.j)))
        at = np.argsort(keys, kind="stable")
        at = at[run_heads(keys[at])]
        trigrams, likeness = np.hstack([self.trigrams, other.trigrams]), np.append(self.likeness, other.likeness)
        return Evidence(*from_keys(keys[at]), trigrams[:, at], likeness[at], self.tables, self.work), at


def compare_pairs(tables: Tables, pairs: Pairs, work: Work) -> Evidence:
    """Return the evidence on sorted, distinct pairs of records."""
    left, right, i, j = narrowed(tables, *pairs, work)
    overlap, trigrams = left.search.overlap(right.search), np.empty((2, len(i)), np.float32)

    def compare(span: slice) -> None:
        trigrams[:, span] = overlap(i[span], j[span])

    work.map(compare, even_spans(len(i), _OVERLAP_COST), "comparing")
    likeness = _COSINE_SHARE * trigrams[0].astype(float) + (1 - _COSINE_SHARE) * trigrams[1]
    # Other fields must not hide that two records have one name.
    for at in np.flatnonzero(is_first_text(tables)) if sum(not one.is_idle for one in tables.plan.fields) > 1 else ():
        of_names = left.fields[at].similarity(right.fields[at], tables.plan.fields[at], SCORE, (i, j), work)
        likeness = np.fmax(likeness, (1 - _NAME_SHARE) * likeness + _NAME_SHARE * of_names.astype(np.float32))
    contents = tables.left.fingerprints[pairs[0]] + tables.right.fingerprints[pairs[1]]
    return Evidence(*pairs, trigrams, likeness + _TIE_BREAK * contents, tables, work)


def is_first_text(tables: Tables) -> Array:
    """Mark the first field of words, which is mostly the name."""
    in_text = np.array([fitted.in_text for fitted in tables.plan.fields])
    return np.asarray(in_text & (np.cumsum(in_text) == 1))


def similarities(tables: Tables, pairs: Pairs, work: Work) -> Array:
    """Return a row for each field, with its similarity in each pair of records; NaN where a value is missing."""
    left, right, i, j = narrowed(tables, *pairs, work)
    fields = zip(left.fields, right.fields, tables.plan.fields, strict=True)
    return np.array([mine.similarity(theirs, fitted, SCORE, (i, j), work) for mine, theirs, fitted in fields])
