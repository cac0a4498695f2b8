"""Cluster ids and golden rows. Each group finds its own; new ids then count on in order of first appearance."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._api.consolidate import Agg, Prefer, consolidate
from .._api.fit import Fit
from .._core.arrays import starts_of
from .._preprocess import NEW
from .driver import Linked
from .dtypes import as_dtypes_of
from .groups import Group
from .partitions import (
    Chunked,
    Piece,
    any_frame,
    even_starts,
    later,
    measured,
    numbered,
    numbers_frame,
    persisted,
    recut,
    shuffle_method,
)

# Of each row: its cluster's first row, the earlier id that this keeps or `NEW`, and the first id that is free.
_CLUSTERS = dict.fromkeys(["row", "first", "id", "free"], np.int64)


def clusters_of_group(fit: Fit, group: Group) -> pd.DataFrame:
    """Return the `_CLUSTERS` of a group's rows."""
    entities, previous, rows = fit.linkage.entities, fit.linkage.scored.tables.left.previous, group.pieces[0].rows
    free = 0 if previous is None else previous.first_free
    firsts = rows[np.unique(entities.clusters, return_index=True)[1]][entities.clusters]
    ids = np.where(entities.ids < free, entities.ids, NEW)
    return pd.DataFrame({"row": rows, "first": firsts, "id": ids, "free": free}).astype(_CLUSTERS)


def golden_of_group(
    agg: Agg, prefer: Prefer, indicator: bool, fit: Fit, group: Group
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a group's golden rows, and the `_CLUSTERS` of each one's first row."""
    golden = consolidate(fit, agg, prefer, indicator)
    golden.attrs = {}  # Dask would not keep them.
    return golden, clusters_of_group(fit, group).take(np.unique(fit.linkage.entities.ids, return_index=True)[1])


def _with_ids(clusters: dd.DataFrame, table: Chunked) -> list[Delayed]:
    """Give the new clusters their ids. The rows of a cluster go to the chunk of its first."""

    def counted(some: pd.DataFrame) -> tuple[int, int]:
        return some["first"][some["id"] == NEW].nunique(), int(some["free"].to_numpy().max(initial=0))

    def with_new(first_id: int, some: pd.DataFrame) -> pd.DataFrame:
        ids, is_new = some["id"].to_numpy(copy=True), (some["id"] == NEW).to_numpy()
        ids[is_new] = first_id + np.unique(some["first"][is_new], return_inverse=True)[1]
        return some.reset_index(drop=True).assign(id=ids)

    parts = persisted(table.sent_home(clusters, "first"))
    new, free = zip(*dask.compute(*map(later(counted), parts)), strict=True)
    return [later(with_new, max(free) + int(before))(part) for before, part in zip(starts_of(new), parts, strict=False)]


def ids_by_chunk(linked: Linked) -> list[Delayed]:
    """Return, for each chunk of the table, a piece with the `cluster` of each row."""

    def labelled(chunk: Piece, ids: pd.DataFrame) -> Piece:
        return Piece(pd.DataFrame({"cluster": ids.sort_values("row")["id"].to_numpy()}, chunk.table.index), chunk.rows)

    [table] = linked.tables
    ids = numbers_frame(_with_ids(numbers_frame(linked.results, **_CLUSTERS), table), **_CLUSTERS)
    return [later(labelled)(*own) for own in zip(table.chunks, table.sent_home(ids, "row"), strict=True)]


def golden_frame(linked: Linked) -> dd.DataFrame:
    """Return the golden rows in the order of their ids, in as many partitions as the table has."""

    def packed(found: tuple[pd.DataFrame, pd.DataFrame]) -> pd.DataFrame:
        golden, clusters = found
        columns = {name: clusters[name].to_numpy() for name in ("first", "id", "free")}
        return Piece(as_dtypes_of(golden, meta) if len(golden) else meta, clusters["row"].to_numpy()).packed(**columns)

    def unpacked(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.sort_values("id")
        return Piece.unpacked(frame.assign(**{"label 0": frame["id"]}), meta).table

    [table], (_, meta) = linked.tables, measured([result[0] for result in linked.results])
    empty = packed((meta, pd.DataFrame(columns=list(_CLUSTERS), dtype=np.int64)))
    parts = _with_ids(any_frame(list(map(later(packed), linked.results)), empty), table)
    if linked.spec.previous is not None:  # Earlier ids are in no order.
        parts = any_frame(parts, empty).sort_values("id", shuffle_method=shuffle_method()).to_delayed()
    pieces, starts, _ = numbered(persisted(list(map(later(unpacked), parts))))
    pieces = recut(pieces, starts, even_starts(int(starts[-1]), len(table.partition_starts) - 1))
    return any_frame([piece.table for piece in pieces], meta)
