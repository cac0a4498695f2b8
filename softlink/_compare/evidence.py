"""The candidates of one run, and the way to what is seen in each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import getitem
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from .._blocking import neighbours
from .._core.arrays import Array, part_of, places_by
from .._core.pairs import Pairs, distinct_pairs
from .._core.peers import ALONE, Peers, RemotePeers, stacked
from .._core.runner import Runner
from .._core.work import Work
from .._preprocess import Mode, Plan, Records, Table, Tables
from .comparison import MISSING, Chunks, compare, compare_fields

# The model is fitted on the candidates of at most this many records of each table, chosen by their content.
SAMPLED_RECORDS = 4000
# Fewer are taken where each has so many candidates that the sample would outgrow this.
_SAMPLED_PAIRS = 250_000
_CHANCE_PAIRS = 8000
READ = "read"  # The name of the service `read_shards`.

Total = TypeVar("Total")
# A function of the chunks of two partitions that gives an array whose last axis runs over their pairs.
Reader: TypeAlias = Callable[[Chunks, Work], Array]


@dataclass(frozen=True)
class Compared:
    """Some pairs, compared where their partitions are. Part `p` holds the pairs at `places[p]`."""

    size: int
    places: Sequence[Array | slice]
    parts: list[Chunks]
    runner: Runner

    def read(self, reader: Reader) -> Array:
        """Return what the `reader` finds, with a column for each pair."""
        results = self.runner.fetch([self.runner.call(reader, part, self.runner.quiet().work) for part in self.parts])
        return _in_place(self.size, self.places, results)

    def count(self, counter: Callable[[Chunks, Array], Total], weights: Array) -> list[Total]:
        """Return what the `counter` counts in each part, given a weight for each pair."""
        parts = zip(self.parts, self.places, strict=True)
        return self.runner.fetch([self.runner.call(counter, part, weights[at]) for part, at in parts])


@dataclass(frozen=True)
class Sample:
    """The pairs on which a model is fitted: all those of some records."""

    at: Array  # Among the candidates.
    records: tuple[Array, Array]  # The sampled ones of each table.
    compared: Compared
    chance: list[Array]  # For each field and measure, how many random pairs reach each level.


class Nodes(NamedTuple):
    """Some records as the nodes of a graph, numbered from 0: the left table's first, then the right's."""

    ids: Array  # What the number of each would be among all records.
    ends: Pairs
    counted: Pairs  # The sampled records of each table.

    @classmethod
    def of(cls, tables: Tables, pairs: Pairs, counted: Pairs) -> "Nodes":
        """Number the records of some pairs, and the `counted` ones."""
        offset = 0 if tables.one_table else tables.left.size
        records = pairs[0], pairs[1] + offset, counted[0], counted[1] + offset
        is_used = np.zeros(offset + tables.right.size, bool)
        for some in records:
            is_used[some] = True
        numbers = np.cumsum(is_used, dtype=np.int32)
        i, j, left, right = (numbers[some] - 1 for some in records)
        return cls(np.flatnonzero(is_used).astype(np.int32), (i, j), (left, right))


class Shard(NamedTuple):
    """What makes some candidates one shard of many. The counted records are among the nodes of each."""

    peers: RemotePeers
    nodes: Nodes


@dataclass(frozen=True)
class Evidence:
    """Candidate pairs of distinct records, sorted by `i` and then `j`. They are compared when they are read."""

    i: Array
    j: Array
    tables: Tables
    runner: Runner
    sample: Sample | None = None
    shard: Shard | None = field(default=None, kw_only=True)

    @property
    def peers(self) -> Peers:
        """The shards with the other candidates. Whatever looks at all pairs of a record, or at all pairs, asks them."""
        return ALONE if self.shard is None else self.shard.peers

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
        if self.shard is not None:
            return np.asarray(self.shard.peers.ask(READ, lambda: (reader, (self.i, self.j))))
        if self.sample is not None and len(self.sample.at) == len(self.i):
            return self.sample.compared.read(reader)
        cells = _by_partition((self.i, self.j), self.tables.left.starts, self.tables.right.starts)
        found = self.runner.fetch(_on_partitions(partial(_read_pairs, reader), cells, self.tables, self.runner))
        return _in_place(len(self.i), [cell.at for cell in cells], found)

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs, for a quick look that shows no progress."""
        return Evidence(self.i[at], self.j[at], self.tables, self.runner.quiet(), shard=self.shard)

    def on(self, pairs: Pairs) -> "Evidence":
        """Return the evidence on other sorted pairs of the same tables."""
        return Evidence(*pairs, self.tables, self.runner, shard=self.shard)


def gather(tables: Tables, pairs: Pairs, runner: Runner) -> Evidence:
    """Return the evidence on sorted, distinct pairs of records."""
    return Evidence(*pairs, tables, runner)


def gather_for_fitting(tables: Tables, shards: list[Pairs], runner: Runner) -> Evidence:
    """Return the evidence with its sample. Where workers hold the candidates, only the sample's come here."""
    most, sizes = SAMPLED_RECORDS, (tables.left.size, tables.right.size)
    while True:
        records = _lowest(tables.left, most), _lowest(tables.right, most)
        places = runner.keep([runner.call(_touching, shard, records, sizes) for shard in shards])
        if sum(runner.fetch([runner.call(len, at) for at in places])) <= _SAMPLED_PAIRS or most == 1:
            break
        most //= 2
    i, j = stacked(runner.fetch([runner.call(_taken, *shard) for shard in zip(shards, places, strict=True)]))
    lazy = compared(tables, (i, j), runner)
    pairs, at = (shards[0], places[0]) if runner.is_local else ((i, j), np.arange(len(i)))
    sample = Sample(at, records, replace(lazy, parts=runner.keep(lazy.parts)), chance_levels(tables, runner))
    return Evidence(*pairs, tables, runner, sample)


def _similarities(chunks: Chunks, work: Work) -> Array:
    return chunks.similarities


def _touching(pairs: Pairs, records: tuple[Array, Array], sizes: tuple[int, int]) -> Array:
    """Return the places of the pairs that hold one of some left and right records."""
    left, right = np.zeros(sizes[0], bool), np.zeros(sizes[1], bool)
    left[records[0]] = right[records[1]] = True
    return np.flatnonzero(left[pairs[0]] | right[pairs[1]])


def _taken(pairs: Pairs, at: Array) -> Pairs:
    return pairs[0][at], pairs[1][at]


def _lowest(table: Table, most: int) -> Array:
    """Return the records with the lowest hashes, which no shuffle or partitioning changes."""
    hashes = table.fingerprints[table.fingerprints != 0]
    highest = np.iinfo(np.uint64).max
    if len(hashes) > most:
        hashes.partition(most)
        highest = hashes[most]
    return np.flatnonzero((table.fingerprints != 0) & (table.fingerprints < highest))


def chance_levels(tables: Tables, runner: Runner) -> list[Array]:
    """Count, for each field and measure, the random pairs at each level. A lookup is judged by its reference."""
    sides = tables.left, tables.right
    left, right = (_lowest(table, SAMPLED_RECORDS) for table in sides)
    left, right = (at[np.argsort(table.fingerprints[at])] for at, table in zip((left, right), sides, strict=True))
    draws = np.random.default_rng(0).random((2, min(_CHANCE_PAIRS, len(left) * len(right))))
    i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
    cells = _by_partition(distinct_pairs(i, j, tables.one_table), tables.left.starts, tables.right.starts)
    counts = runner.fetch(_on_partitions(_count_levels, cells, tables, runner))
    return [np.sum(levels, axis=0) for levels in zip(*counts, strict=True)]


def _count_levels(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> list[Array]:
    _, levels = compare_fields(left, right, i, j, plan, work)
    return [np.array([np.bincount(row, minlength=MISSING + 1) for row in measures]) for measures in levels]


def compared(tables: Tables, pairs: Pairs, runner: Runner) -> Compared:
    """Compare sorted pairs of records, to be read more than once."""
    cells = _by_partition(pairs, tables.left.starts, tables.right.starts)
    return Compared(len(pairs[0]), [cell.at for cell in cells], _on_partitions(_kept, cells, tables, runner), runner)


def _kept(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> Chunks:
    return compare(left, right, i, j, plan, work).kept(work)


def _read_pairs(reader: Reader, left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> Array:
    return reader(compare(left, right, i, j, plan, work), work)


class _Cell(NamedTuple):
    """The pairs between two partitions: where they are among all pairs, and their records within the two."""

    parts: tuple[int, int]
    at: Array | slice
    i: Array
    j: Array


def _by_partition(pairs: Pairs, left: Array, right: Array) -> list[_Cell]:
    """Return a cell for each two partitions that hold any pairs, and at least one, given where the partitions start."""
    (i, j), shape = pairs, (len(left) - 1, len(right) - 1)
    if shape == (1, 1) or not len(i):
        return [_Cell((0, 0), slice(None), i, j)]
    places = places_by(part_of(left, i) * shape[1] + part_of(right, j), shape[0] * shape[1])
    return [
        _Cell((a, b), at, i[at] - int(left[a]), j[at] - int(right[b]))
        for (a, b), at in zip(np.ndindex(shape), places, strict=True)
        if len(at)
    ]


def _on_partitions(task: Callable[..., Total], cells: list[_Cell], tables: Tables, runner: Runner) -> list[Total]:
    left, right = tables.left.parts, tables.right.parts
    return [runner.call(task, left[a], right[b], i, j, tables.plan, runner.work) for (a, b), _, i, j in cells]


def _in_place(size: int, places: Sequence[Array | slice], results: list[Array]) -> Array:
    if len(results) == 1:
        return results[0]
    found = np.empty((*results[0].shape[:-1], size), results[0].dtype)
    for at, result in zip(places, results, strict=True):
        found[..., at] = result
    return found


def read_shards(tables: Tables, runner: Runner, questions: list[tuple[Reader, Pairs]]) -> list[Array]:
    """Answer what `Evidence.read` asks in each shard. Pairs are compared where their partitions are."""
    starts, left, right = (tables.left.starts, tables.right.starts), tables.left.parts, tables.right.parts
    cut = runner.keep([runner.call(_cut, question, *starts) for question in questions])
    plan, answers = runner.share(tables.plan), []
    for shard, partitions in zip(cut, runner.fetch([runner.call(_partitions, shard) for shard in cut]), strict=True):
        cells = [runner.call(getitem, shard, at) for at in range(len(partitions))]
        found = [
            runner.call(_read_cell, cell, left[a], right[b], plan, runner.work)
            for cell, (a, b) in zip(cells, partitions, strict=True)
        ]
        answers.append(runner.call(_together, shard, found))
    return answers


def _cut(question: tuple[Reader, Pairs], left: Array, right: Array) -> list[tuple[Reader, _Cell]]:
    return [(question[0], cell) for cell in _by_partition(question[1], left, right)]


def _partitions(cut: list[tuple[Reader, _Cell]]) -> list[tuple[int, int]]:
    return [cell.parts for _, cell in cut]


def _read_cell(task: tuple[Reader, _Cell], left: Records, right: Records, plan: Plan, work: Work) -> Array:
    reader, cell = task
    return _read_pairs(reader, left, right, cell.i, cell.j, plan, work)


def _together(cut: list[tuple[Reader, _Cell]], results: list[Array]) -> Array:
    return _in_place(sum(len(cell.i) for _, cell in cut), [cell.at for _, cell in cut], results)
