"""Cluster ids and golden rows. Each group finds its own; new ids then count on in order of first appearance.

A shuffled table has no such order. Its clusters are numbered by their content, so that every call agrees.
"""

from collections import Counter
from dataclasses import replace

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._core.arrays import starts_of
from .._driver.fit import Fit
from .._records import NEW, as_written
from .._results.consolidate import Agg, Prefer, PreferClues, consolidate, prefer_clues
from .driver import Linked
from .frames import result_frame
from .groups import Group
from .ids import PREVIOUS, Order, columns_read, content_hashes, whole_row_hashes
from .partitions import (
    Piece,
    any_frame,
    as_dtypes_of,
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
# Clusters are numbered by their `place`, which is a fraction of the table, and then by their `tiebreak`.
_CLUSTERS = {**dict.fromkeys(["row", "first", "id", "free"], np.int64), "place": float, "tiebreak": float}


def clusters_of_group(order: Order, fit: Fit, group: Group) -> pd.DataFrame:
    """Return the `_CLUSTERS` of a group's rows. If the table is shuffled, the group must hold all its columns."""
    entities, previous, rows = fit.linkage.entities(), fit.tables.left.previous, group.pieces[0].rows
    free = 0 if previous is None else previous.first_free
    firsts = rows[np.unique(entities.clusters, return_index=True)[1]][entities.clusters]
    ids = np.where(entities.ids < free, entities.ids, NEW)
    clusters = pd.DataFrame({"row": rows, "first": firsts, "id": ids, "free": free, "place": np.nan, "tiebreak": 0})
    if order is Order.SHUFFLED:
        named, whole = content_hashes(fit.left, columns_read(fit.spec)), whole_row_hashes(fit.left)
        fractions = pd.DataFrame({"place": named, "tiebreak": whole}) / 2.0**64
        clusters[["place", "tiebreak"]] = fractions.groupby(firsts).transform("min")
    return clusters.astype(_CLUSTERS)


def whole_prefer_clues(table: dd.DataFrame, prefer: Prefer) -> PreferClues:
    """Survey the whole table, where one date may settle the order of day and month for all groups."""
    if not (total := dict(prefer_clues(prefer, table._meta))):
        return total
    for part in dask.compute(*map(later(prefer_clues, prefer), table.to_delayed())):
        total |= {name: total.get(name, Counter()) + clues for name, clues in part.items()}
    return total


def golden_of_group(
    order: Order, agg: Agg, prefer: Prefer, indicator: bool, clues: PreferClues, fit: Fit, group: Group
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a group's golden rows, and the `_CLUSTERS` of each one's first row."""
    own_columns = fit.left.loc[:, [name != PREVIOUS for name in fit.left.columns]]
    golden = consolidate(replace(fit, left=own_columns), agg, prefer, indicator, clues)
    golden.attrs = {}  # Dask would not keep them.
    first_rows = np.unique(fit.linkage.ids(), return_index=True)[1]
    return golden, clusters_of_group(order, fit, group).take(first_rows)


def _with_ids(clusters: dd.DataFrame, linked: Linked) -> list[Delayed]:
    """Give the new clusters their ids. The rows of a cluster go to the chunk of its place."""

    def placed(some: pd.DataFrame) -> pd.DataFrame:
        return some.assign(place=(some["place"] * rows).fillna(some["first"]))

    def counted(some: pd.DataFrame) -> tuple[int, int]:
        return some["first"][some["id"] == NEW].nunique(), int(some["free"].to_numpy().max(initial=0))

    def with_new(first_id: int, some: pd.DataFrame) -> pd.DataFrame:
        ids, is_new = some["id"].to_numpy(copy=True), (some["id"] == NEW).to_numpy()
        ids[is_new] = first_id + some[is_new].groupby(["place", "tiebreak", "first"]).ngroup().to_numpy()
        return some.reset_index(drop=True).assign(id=ids)

    [table] = linked.tables
    rows = table.rows
    clusters = clusters.map_partitions(placed, meta=clusters._meta, enforce_metadata=False)
    parts = persisted(table.sent_home(clusters, "place"))
    new, free = zip(*dask.compute(*map(later(counted), parts)), strict=True)
    first_ids = max(*free, linked.first_free) + starts_of(new)
    return [later(with_new, int(first_id))(part) for first_id, part in zip(first_ids, parts, strict=False)]


def ids_by_chunk(linked: Linked) -> list[Delayed]:
    """Return, for each chunk of the table, a piece with the `cluster` of each row."""

    def labelled(chunk: Piece, ids: pd.DataFrame) -> Piece:
        return Piece(pd.DataFrame({"cluster": ids.sort_values("row")["id"].to_numpy()}, chunk.table.index), chunk.rows)

    [table] = linked.tables
    ids = numbers_frame(_with_ids(numbers_frame(linked.results, **_CLUSTERS), linked), **_CLUSTERS)
    return [later(labelled)(*own) for own in zip(table.chunks, table.sent_home(ids, "row"), strict=True)]


def golden_frame(linked: Linked) -> dd.DataFrame:
    """Return the golden rows in the order of their ids, in as many partitions as the table has."""

    def packed(found: tuple[pd.DataFrame, pd.DataFrame]) -> pd.DataFrame:
        golden, clusters = found
        columns = {name: clusters[name].to_numpy() for name in _CLUSTERS if name != "row"}
        return Piece(as_dtypes_of(golden, meta) if len(golden) else meta, clusters["row"].to_numpy()).packed(**columns)

    def unpacked(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.sort_values("id")
        golden = Piece.unpacked(frame.assign(**{"label 0": frame["id"]}), meta).table
        return golden.set_axis(pd.Index(as_written(frame["id"].to_numpy(), texts), name="cluster"))

    [table], (_, meta) = linked.tables, measured([result[0] for result in linked.results])
    texts = linked.texts
    empty = packed((meta, pd.DataFrame(columns=list(_CLUSTERS)).astype(_CLUSTERS)))
    parts = _with_ids(any_frame(list(map(later(packed), linked.results)), empty), linked)
    if linked.spec.previous is not None:  # Earlier ids are in no order.
        parts = any_frame(parts, empty).sort_values("id", shuffle_method=shuffle_method()).to_delayed()
    pieces, starts, _ = numbered(persisted(list(map(later(unpacked), parts))))
    pieces = recut(pieces, starts, even_starts(int(starts[-1]), len(table.partition_starts) - 1))
    return result_frame([piece.table for piece in pieces], unpacked(empty))
