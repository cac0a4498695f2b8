"""Cluster ids as a Dask Series that lines up with its table.

Dask lines two collections up row by row only if their divisions are known, or one is derived from the other.
Otherwise it joins them on their index, whose labels repeat from file to file. So without divisions the ids are a
function of the table's own partitions. Dask may regroup or renumber those, so each row finds its id by its content.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed
from dask.sizeof import sizeof

from .._core.arrays import Array, joined, locate, run_heads
from .._core.cells import read_cells
from .._core.select import pick
from .._preprocess.reading import row_hashes
from .partitions import Chunked, Piece, later, persisted, recut


@dataclass(frozen=True)
class IdsByContent:
    """The id of each row, by a hash of its index label and its named columns."""

    columns: list[Hashable]
    keys: Array  # Sorted.
    ids: Array
    # Rows may share a key and yet be apart, as blank ones are. They are listed by the sum of their
    # partition's keys and then by its number, in the order of their keys.
    tied: dict[int, dict[int, Array]]

    @classmethod
    def of(cls, columns: list[Hashable], keys_by_part: list[Array], ids: Array) -> "IdsByContent":
        """Index the ids of all rows."""
        keys, ids_by_part = joined(keys_by_part, np.uint64), np.split(ids, np.cumsum(list(map(len, keys_by_part)))[:-1])
        order = np.argsort(keys)
        keys, ids = keys[order], ids[order]
        heads = run_heads(keys)
        settled = heads & ~np.isin(keys, keys[~heads & run_heads(ids)])
        table = cls(columns, keys[settled], ids[settled], {})
        for number, (own_keys, own_ids) in enumerate(zip(keys_by_part, ids_by_part, strict=True)):
            if len(rows := _tied_rows(own_keys, locate(table.keys, own_keys))):
                table.tied.setdefault(int(own_keys.sum()), {})[number] = own_ids[rows]
        return table

    def find(self, part: pd.DataFrame, number: int) -> Array:
        """Return the ids of a partition's rows."""
        keys = row_keys(part, self.columns)
        at, ids = locate(self.keys, keys), np.empty(len(keys), np.int64)
        ids[at >= 0] = self.ids[at[at >= 0]]
        if len(rows := _tied_rows(keys, at)):
            if not (alike := self.tied.get(int(keys.sum()))):
                raise ValueError(
                    "The table's rows or partitions have changed since dedupe read them, so its ids no longer fit. "
                    "Call table = table.persist() first, and dedupe that."
                )
            ids[rows] = alike.get(number, next(iter(alike.values())))
        return ids


def _tied_rows(keys: Array, found_at: Array) -> Array:
    rows = np.flatnonzero(found_at < 0)
    return rows[np.argsort(keys[rows], kind="stable")]


def row_keys(part: pd.DataFrame, columns: list[Hashable]) -> Array:
    """Hash each row's index label and its cells in some columns, whatever their dtypes."""
    cells = [_labels(part.index), *(pick(part, name, "on", "left") for name in columns)]
    return row_hashes(list(map(read_cells, cells)))


def _labels(index: pd.Index) -> pd.Series:
    """Return index labels as cells. Those that are tuples or bytes, which cells may not be, become text."""
    labels = index.to_flat_index().to_series()
    return labels.map(str) if labels.dtype == object else labels


def _meta(table: dd.DataFrame) -> pd.Series:
    return pd.Series([], table._meta.index, np.int64, name="cluster")


def by_divisions(table: dd.DataFrame, chunked: Chunked, ids: list[Delayed]) -> dd.Series:
    """Return the id of each row of a table with known divisions, given a piece with those of each chunk."""
    parts = persisted([piece.table["cluster"] for piece in recut(ids, chunked.starts, chunked.partition_starts)])
    return dd.from_delayed(parts, _meta(table), table.divisions, verify_meta=False)


def by_content(table: dd.DataFrame, chunked: Chunked, ids: list[Delayed], columns: list[Hashable]) -> dd.Series:
    """Return the same for any table, given the columns that were read. Each worker then holds a hash for each row."""

    def keyed(chunk: Piece, own: Piece) -> Array:
        return np.array([row_keys(chunk.table, columns), own.table["cluster"]], np.uint64)

    def indexed(by_chunk: list[Array]) -> IdsByContent:
        keys, clusters = np.hstack(by_chunk)
        return IdsByContent.of(columns, np.split(keys, cuts), clusters.astype(np.int64))

    cuts = chunked.partition_starts[1:-1]
    [found] = persisted([later(indexed)([later(keyed)(*own) for own in zip(chunked.chunks, ids, strict=True)])])
    return table.map_partitions(_ids_of, found, meta=_meta(table), enforce_metadata=False)


@sizeof.register(IdsByContent)  # type: ignore[untyped-decorator]
def _size_of(ids: IdsByContent) -> int:
    return int(sizeof(list(vars(ids).values())))


def _ids_of(part: pd.DataFrame, ids: IdsByContent, partition_info: dict[str, int]) -> pd.Series:
    return pd.Series(ids.find(part, partition_info["number"]), part.index, name="cluster")
