"""The candidates of one run, and the way to what is seen in each of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .._core.arrays import Array, run_heads
from .._core.pairs import Pairs, concatenated, distinct_pairs, from_keys, pair_keys
from .._core.work import Work
from .._preprocess import Mode, Table, Tables, permitted
from .comparison import MISSING, Chunks, compare, compare_fields
from .narrowing import narrowed

# The model is fitted on the candidates of at most this many records of each table, chosen by their content.
SAMPLED_RECORDS = 4000
# Fewer are taken where each has so many candidates that the sample would outgrow this.
_SAMPLED_PAIRS = 250_000
_CHANCE_PAIRS = 8000

# Makes an array of some chunks, whose last axis runs over their pairs.
ChunkReader: TypeAlias = Callable[[Chunks, Work], Array]


@dataclass(frozen=True)
class Compared:
    """Pairs that were compared once, to be read many times."""

    chunks: Chunks
    work: Work

    @classmethod
    def of(cls, tables: Tables, pairs: Pairs, work: Work) -> "Compared":
        """Compare sorted pairs of records."""
        return cls(compare(tables, *pairs, work).kept(work), work.quiet())

    def read(self, reader: ChunkReader) -> Array:
        """Return what the `reader` finds, with a column for each pair."""
        return reader(self.chunks, self.work)


@dataclass(frozen=True)
class Sample:
    """The pairs on which a model is fitted: all those of some records."""

    at: Array  # Among the candidates.
    records: tuple[Array, Array]  # The sampled ones of each table.
    compared: Compared
    chance: list[Array]  # For each field and measure, how many random pairs reach each level.


@dataclass(frozen=True)
class Evidence:
    """Candidate pairs of distinct records, sorted by `i` and then `j`.

    They are compared when they are read, a chunk at a time, so that memory never holds the features of all.
    """

    i: Array
    j: Array
    tables: Tables
    work: Work
    sample: Sample | None = None  # A model needs one to be fitted, but not to predict.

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
    def sides(self) -> tuple[Array, Array]:
        """Mark the left and the right records that can link. Two sources of one table are two sides."""
        left, right = (table.fingerprints != 0 for table in (self.tables.left, self.tables.right))
        if not self.has_two_sources:
            return left, right
        sources = np.asarray(self.tables.left.sources)
        return left & (sources == sources.min()), right & (sources != sources.min())

    def by_side(self, by_end: tuple[Array, Array]) -> tuple[Array, Array]:
        """Reorder what belongs to each pair's `i` and `j`, so that the first belongs to its record on the left side."""
        if not self.has_two_sources:
            return by_end
        left, right = np.where(self.sides[0][self.i], by_end, by_end[::-1])
        return left, right

    @cached_property
    def same(self) -> Array:
        """The places of the pairs that `same_if` makes one entity, and no rule parts."""
        at = np.flatnonzero(self.tables.are_same(self.i, self.j))
        return at[permitted(self.tables.left.rules, self.tables.right.rules, self.i[at], self.j[at])]

    @property
    def similarities(self) -> Array:
        """A row for each field; NaN where a value is missing."""
        return self.read(lambda chunks, _: chunks.similarities)

    def read(self, reader: ChunkReader) -> Array:
        """Return what the `reader` finds, with a column for each pair."""
        if self.sample is not None and len(self.sample.at) == len(self.i):
            return self.sample.compared.read(reader)
        return reader(compare(self.tables, self.i, self.j, self.work), self.work)

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs, for a quick look that shows no progress."""
        return Evidence(self.i[at], self.j[at], self.tables, self.work.quiet())

    def on(self, pairs: Pairs) -> "Evidence":
        """Return the evidence on other sorted pairs of the same tables."""
        return Evidence(*pairs, self.tables, self.work)

    def joined(self, other: "Evidence") -> tuple["Evidence", Array]:
        """Return the evidence on the pairs of both, and the place of each among these followed by the other's."""
        keys = pair_keys(*concatenated((self.i, self.j), (other.i, other.j)))
        at = np.argsort(keys, kind="stable")
        at = at[run_heads(keys[at])]
        return self.on(from_keys(keys[at])), at


def compare_pairs(tables: Tables, pairs: Pairs, work: Work) -> Evidence:
    """Return the evidence on sorted, distinct pairs of records, with a sample if these are the tables to fit to."""
    sample = _sample(tables, pairs, work) if tables.mode is Mode.FITTED else None
    return Evidence(*pairs, tables, work, sample)


def _sample(tables: Tables, pairs: Pairs, work: Work) -> Sample:
    most, sizes = SAMPLED_RECORDS, (tables.left.size, tables.right.size)
    while True:
        records = _lowest(tables.left, most), _lowest(tables.right, most)
        at = _touching(pairs, records, sizes)
        if len(at) <= _SAMPLED_PAIRS or most == 1:
            break
        most //= 2
    return Sample(at, records, Compared.of(tables, (pairs[0][at], pairs[1][at]), work), _chance_levels(tables, work))


def _lowest(table: Table, most: int) -> Array:
    """Return the records with the lowest hashes, which no shuffle of the rows changes."""
    hashes = table.fingerprints[table.fingerprints != 0]
    highest = np.iinfo(np.uint64).max
    if len(hashes) > most:
        hashes.partition(most)
        highest = hashes[most]
    return np.flatnonzero((table.fingerprints != 0) & (table.fingerprints < highest))


def _touching(pairs: Pairs, records: tuple[Array, Array], sizes: tuple[int, int]) -> Array:
    """Return the places of the pairs that hold one of some left and right records."""
    left, right = np.zeros(sizes[0], bool), np.zeros(sizes[1], bool)
    left[records[0]] = right[records[1]] = True
    return np.flatnonzero(left[pairs[0]] | right[pairs[1]])


def _chance_levels(tables: Tables, work: Work) -> list[Array]:
    """Count, for each field and measure, the random pairs at each level."""
    sides = tables.left, tables.right
    left, right = (_lowest(table, SAMPLED_RECORDS) for table in sides)
    left, right = (at[np.argsort(table.fingerprints[at])] for at, table in zip((left, right), sides, strict=True))
    draws = np.random.default_rng(0).random((2, min(_CHANCE_PAIRS, len(left) * len(right))))
    i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
    _, levels = compare_fields(narrowed(tables, *distinct_pairs(i, j, tables.one_table), work), tables.plan, work)
    return [np.array([np.bincount(row, minlength=MISSING + 1) for row in measures]) for measures in levels]
