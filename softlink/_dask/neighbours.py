"""A graph of the records, with an edge to each one's nearest neighbours and to all that it is tied to.

A node is a hash of a record's content, so copies are one node wherever they stand. Its last bit is its table.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from .. import _records
from .._core.arrays import Array, locate
from .._core.cells import Column, read_cells
from .._core.checks import collected_warnings
from .._core.work import Work
from .._driver.options import Options
from .._records import LONGEST_GRAM, NEW, Clues, ColumnSpec, Near, Part, Plan, Tokens, read_previous
from .._records.reading import row_hashes
from .._search.postings import Postings, Sketcher
from .components import EDGES, NODE_BITS, TIE, edges_of, pruned
from .partitions import Chunked, Piece, by_key, joined_pieces, later, numbers_frame, persisted, reduced
from .stated import Stated

_SAMPLED_ROWS = 10_000  # Of each table.
_TINY = 1e-6
_ROWS = {"side": np.int8, "row": np.int64, "node": np.int64}


@dataclass(frozen=True)
class _Reader:
    """Reads every chunk alike, as a sample of the tables has shown."""

    spec: ColumnSpec
    plan: Plan
    clues: list[tuple[Clues, Clues]]

    def records(self, table: pd.DataFrame, side: int) -> tuple[Part, Tokens]:
        """Return the records of some rows, and the tokens by which they are searched: those of a huge table."""
        with collected_warnings():  # The groups will warn of the same.
            reading = _records.read_table(table, side, self.spec, self.clues[side])
            _, part = _records.tokenise_rows(reading, side, self.plan, self.spec, Work())
        if not self.plan.romanises:
            return part, part.tokens
        columns = [Column(field.codes, field.values) for field in part.tokens.fields]
        return part, _records.romanised_tokens(columns, part.grouping, self.plan, Work())


@dataclass(frozen=True)
class RecordGraph:
    """The `node` of each `row` of each `side`, and two kinds of edge."""

    rows: dd.DataFrame
    ties: dd.DataFrame  # They lead to a node for a value that rows share, such as their id in `same_if`.
    near: dd.DataFrame

    @classmethod
    def of(
        cls, options: Options, stated: Stated, tables: list[Chunked], searches: bool, ties_pairs: bool
    ) -> "RecordGraph":
        """Read the tables once. Unless it `ties_pairs`, blocks and stated pairs make no ties."""
        samples = [reduced(partial(_lowest, options.spec, side), table.chunks) for side, table in enumerate(tables)]
        [fitted] = persisted([later(_fitted_to_sample, options.spec)(samples)])
        width = later(lambda both: both[1].width)(fitted).compute()
        pairs = later(lambda: stated if ties_pairs else Stated())()
        source = options.source if ties_pairs else "search"
        read = [
            later(_read, source, searches, len(tables) == 1, side, nout=3)(fitted, pairs, chunk)
            for side, table in enumerate(tables)
            for chunk in table.chunks
        ]
        rows, ties, postings = map(list, zip(*read, strict=True))
        posted = by_key(numbers_frame(postings, **dict.fromkeys(_posted(width), np.int64)), "key")
        near = posted.map_partitions(_nearest, fitted, len(tables) == 2, meta=edges_of(*np.empty((3, 0))))
        return cls(*dask.persist(numbers_frame(rows, **_ROWS), numbers_frame(ties, **EDGES), near))

    def edges(self, with_near: bool) -> dd.DataFrame:
        """Return the edges that may be followed."""
        edges = by_key(dd.concat([self.ties, self.near]) if with_near else self.ties, "node")
        return edges.map_partitions(_first_pruned, meta=self.ties._meta).persist()


def _first_pruned(edges: pd.DataFrame) -> pd.DataFrame:
    """Count each record once. An edge is weakened as far as it falls short of its record's best."""
    cosine, nodes = edges["strength"].where(edges["strength"] != TIE), edges["node"].unique()
    weakened = cosine**2 / cosine.groupby(edges["node"].to_numpy(), sort=False).transform("max").clip(lower=_TINY)
    edges = edges.assign(strength=weakened.fillna(TIE).astype(np.float32))
    return pruned(pd.concat([edges, edges_of(nodes, nodes, 0, size=1)], ignore_index=True))


def _lowest(spec: ColumnSpec, side: int, pieces: list[Piece]) -> Piece:
    """Return the distinct rows with the lowest hashes, which no order of the rows changes."""
    piece = joined_pieces(pieces)
    hashes = row_hashes([read_cells(series, spec.reader) for series in spec.linked_by(piece.table, side)])
    return piece.take(np.sort(np.unique(hashes, return_index=True)[1][:_SAMPLED_ROWS]))


def _fitted_to_sample(spec: ColumnSpec, samples: list[Piece]) -> tuple[_Reader, Sketcher]:
    with collected_warnings():
        readings = [_records.read_table(sample.table, side, spec) for side, sample in enumerate(samples)]
        plan, parts = _records.tokenise(readings, spec, Work())
    reader = _Reader(plan.settled(spec), replace(plan, gram_length=LONGEST_GRAM), [part.clues for part in parts])
    return reader, Sketcher.of([reader.records(sample.table, side)[1] for side, sample in enumerate(samples)])


def _read(
    source: str,
    searches: bool,
    one_table: bool,
    side: int,
    fitted: tuple[_Reader, Sketcher],
    stated: Stated,
    chunk: Piece,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the node of each row of a chunk, its ties and its postings."""
    reader, sketcher = fitted
    part, tokens = reader.records(chunk.table, side)
    grouping = part.grouping
    blocks = grouping.rules[0] if reader.spec.blocks and isinstance(grouping.rules[0], Near) else None
    of_record = _nodes(grouping.fingerprints, side)
    # Blank rows are not copies of each other.
    is_blank = grouping.contents == 0
    nodes = np.where(is_blank, _nodes(chunk.rows, side), of_record[grouping.record_of_row])

    shared = [rule.take(grouping.record_of_row).codes() for rule in grouping.identifiers]
    if source == "blocks" and blocks is not None:
        shared.append(blocks.take(grouping.record_of_row).codes())
    if source == "all":
        shared.append((np.arange(len(nodes)), ~is_blank))
    if (previous := read_previous(chunk.table, reader.spec.previous)) is not None:
        shared.append((np.arange(len(nodes)), previous.ids - NEW))
    shared += _stated_pairs(stated, chunk.rows, [0, 1] if one_table else [side])
    ties = [edges_of(*np.empty((3, 0)))]
    for kind, (rows, values) in enumerate(shared):
        rows, values = rows[values != 0], pd.util.hash_array(values[values != 0].astype(np.uint64))
        ties.append(edges_of(nodes[rows], _nodes(values + np.uint64(kind), 0), TIE).drop_duplicates())

    postings = sketcher.postings(tokens, blocks)
    keys, records, sketches = postings.take(np.flatnonzero(searches & (grouping.fingerprints[postings.records] != 0)))
    numbers = np.vstack([keys, of_record[records], sketches.view(np.int64).T])
    rows_frame = pd.DataFrame({"side": side, "row": chunk.rows, "node": nodes}).astype(_ROWS)
    return rows_frame, pd.concat(ties), pd.DataFrame(numbers.T, columns=_posted(sketcher.width), copy=False)


def _posted(width: int) -> list[str]:
    """Return the columns of postings. Each after the first two holds four trigrams of a sketch."""
    return ["key", "node", *map(str, range(width // 4))]


def _nodes(values: Array, side: int) -> Array:
    return np.asarray((pd.util.hash_array(values) % 2 ** (NODE_BITS - 1)).astype(np.int64) * 2 + side)


def _stated_pairs(stated: Stated, rows: Array, ends: list[int]) -> Iterator[tuple[Array, Array]]:
    """Yield, for the labelled and the given pairs, the places of their rows in a chunk and the number of each pair."""
    for pairs in filter(None, [stated.labelled.rows, stated.given]):
        places = locate(rows, np.concatenate([pairs[end] for end in ends]))
        yield places[places >= 0], np.tile(np.arange(1, len(pairs[0]) + 1), len(ends))[places >= 0]


def _nearest(posted: pd.DataFrame, fitted: tuple[_Reader, Sketcher], two_tables: bool) -> pd.DataFrame:
    """Return an edge from each posting's record to the nearest other holder of its key."""
    numbers = posted.to_numpy(np.int64)
    postings = Postings(numbers[:, 0], numbers[:, 1], np.ascontiguousarray(numbers[:, 2:]).view(np.uint16)).grouped()
    i, j, cosine = fitted[1].nearest(postings, postings.records % 2 if two_tables else None)
    return edges_of(postings.records[i], postings.records[j], cosine)
