"""The candidates of one run, and the way to what is seen in each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeAlias, TypeVar

import numpy as np

from .._candidates import neighbours
from .._prepare import Mode, Plan, Records, Table, Tables
from .._runtime.arrays import Array, group_by
from .._runtime.pairs import Pairs, distinct_pairs
from .._runtime.runner import Runner
from .._runtime.work import Work
from .comparison import MISSING, Chunk, compare, compare_fields

# The model is fitted on the candidates of at most this many records of each table, chosen by their content.
SAMPLED_RECORDS = 4000
# Fewer are taken where each has so many candidates that the sample would outgrow this.
_SAMPLED_PAIRS = 250_000
_CHANCE_PAIRS = 8000

Total = TypeVar("Total")
# A function of the chunks of two partitions that gives an array with a column for each of their pairs.
Reader: TypeAlias = Callable[[list[Chunk], Work], Array]


@dataclass(frozen=True)
class Compared:
    """Some pairs, compared where their partitions are. Part `p` holds the pairs at `places[p]`."""

    size: int
    places: Sequence[Array | slice]
    parts: list[list[Chunk]]
    runner: Runner

    def read(self, reader: Reader) -> Array:
        """Return what the `reader` finds, with a column for each pair."""
        results = self.runner.fetch([self.runner.call(reader, part, self.runner.quiet().work) for part in self.parts])
        if len(results) == 1:
            return results[0]
        found = np.empty((len(results[0]), self.size), results[0].dtype)
        for at, result in zip(self.places, results, strict=True):
            found[:, at] = result
        return found

    def count(self, counter: Callable[[list[Chunk], Array], Total], weights: Array) -> list[Total]:
        """Return what the `counter` counts in each part, given a weight for each pair."""
        parts = zip(self.parts, self.places, strict=True)
        return self.runner.fetch([self.runner.call(counter, part, weights[at]) for part, at in parts])


@dataclass(frozen=True)
class Sample:
    """The pairs on which a model is fitted: all those of some records."""

    at: Array  # Among the candidates.
    records: tuple[Array, Array]  # Marks the sampled records of each table.
    compared: Compared
    chance: list[Array]  # For each field and measure, how many random pairs reach each level.


@dataclass(frozen=True)
class Evidence:
    """Candidate pairs of distinct records, sorted by `i` and then `j`. They are compared when they are read."""

    i: Array
    j: Array
    tables: Tables
    runner: Runner
    sample: Sample | None = None

    @property
    def one_table(self) -> bool:
        """Whether a table is compared with itself."""
        return self.tables.one_table

    @property
    def is_lookup(self) -> bool:
        """Whether the left records are new, and must not sway each other's results."""
        return self.tables.mode is Mode.LOOKUP

    @property
    def is_exhaustive(self) -> bool:
        """Whether the pairs are not just each record's nearest."""
        options = self.tables.options
        return options.source != "search" or (options.top_k or 0) > neighbours(self.one_table)

    @property
    def similarities(self) -> Array:
        """A row for each field; NaN where a value is missing."""
        return self.read(_similarities)

    def read(self, reader: Reader) -> Array:
        """Return what the `reader` finds, with a column for each pair."""
        if self.sample is not None and len(self.sample.at) == len(self.i):
            return self.sample.compared.read(reader)
        return compared(self.tables, (self.i, self.j), self.runner).read(reader)

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs, for a quick look that shows no progress."""
        return Evidence(self.i[at], self.j[at], self.tables, self.runner.quiet())


def gather(tables: Tables, pairs: Pairs, runner: Runner, for_fitting: bool = False) -> Evidence:
    """Return the evidence on sorted, distinct pairs of records. Fitting also needs a sample of it."""
    return Evidence(*pairs, tables, runner, _sample(tables, pairs, runner) if for_fitting else None)


def _similarities(chunks: list[Chunk], work: Work) -> Array:
    return np.hstack([chunk.similarities for chunk in chunks])


def _sample(tables: Tables, pairs: Pairs, runner: Runner) -> Sample:
    (i, j), most = pairs, SAMPLED_RECORDS
    while True:
        records = _lowest(tables.left, most), _lowest(tables.right, most)
        at = np.flatnonzero(records[0][i] | records[1][j])
        if len(at) <= _SAMPLED_PAIRS or most == 1:
            break
        most //= 2
    lazy = compared(tables, (i[at], j[at]), runner)
    kept = replace(lazy, parts=runner.keep(lazy.parts))
    return Sample(at, records, kept, chance_levels(tables, runner))


def _lowest(table: Table, most: int) -> Array:
    """Mark the records with the lowest hashes, which no shuffle or partitioning changes."""
    hashes = table.fingerprints[table.fingerprints != 0]
    highest = np.partition(hashes, most)[most] if len(hashes) > most else np.iinfo(np.uint64).max
    return np.asarray((table.fingerprints != 0) & (table.fingerprints < highest))


def chance_levels(tables: Tables, runner: Runner) -> list[Array]:
    """Count, for each field and measure, the random pairs at each level. A lookup is judged by its reference."""
    sides = tables.left, tables.right
    left, right = (np.flatnonzero(_lowest(table, SAMPLED_RECORDS)) for table in sides)
    left, right = (at[np.argsort(table.fingerprints[at])] for at, table in zip((left, right), sides, strict=True))
    draws = np.random.default_rng(0).random((2, min(_CHANCE_PAIRS, len(left) * len(right))))
    i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
    parts = _by_partition(tables, distinct_pairs(i, j, tables.one_table))
    counts = runner.fetch([runner.call(_count_levels, *part, tables.plan, runner.work) for _, part in parts])
    return [np.sum(field, axis=0) for field in zip(*counts, strict=True)]


def _count_levels(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> list[Array]:
    _, levels = compare_fields(left, right, i, j, plan, work)
    return [np.array([np.bincount(row, minlength=MISSING + 1) for row in field]) for field in levels]


def compared(tables: Tables, pairs: Pairs, runner: Runner) -> Compared:
    """Compare sorted pairs of records."""
    places, parts = zip(*_by_partition(tables, pairs), strict=True)
    chunks = [runner.call(compare, *part, tables.plan, runner.work) for part in parts]
    return Compared(len(pairs[0]), places, chunks, runner)


def _by_partition(tables: Tables, pairs: Pairs) -> list[tuple[Array | slice, tuple[Records, Records, Array, Array]]]:
    """Return, for each two partitions that hold any pairs, where those are, the partitions, and the pairs in them."""
    left, right, (i, j) = tables.left, tables.right, pairs
    if len(left.parts) * len(right.parts) == 1 or not len(i):
        return [(slice(None), (left.parts[0], right.parts[0], i, j))]
    a, b = (np.searchsorted(side.starts, records, "right") - 1 for side, records in ((left, i), (right, j)))
    starts, order = group_by(a * len(right.parts) + b, len(left.parts) * len(right.parts))
    both = product(
        zip(left.parts, left.starts.tolist(), strict=False), zip(right.parts, right.starts.tolist(), strict=False)
    )
    return [
        (at, (mine, theirs, i[at] - my_start, j[at] - their_start))
        for ((mine, my_start), (theirs, their_start)), at in zip(both, np.split(order, starts[1:-1]), strict=True)
        if len(at)
    ]
