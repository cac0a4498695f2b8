"""Deal the rows into groups that can be linked each by itself, since a record's likely partners and rivals go with it.

The first group is a fair sample of the rest, and also holds the labelled rows. The model is fitted on it.
"""

from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._core.arrays import Array, starts_of
from .._driver.options import Options
from .components import with_components
from .neighbours import RecordGraph
from .partitions import TO, Chunked, Piece, any_frame, by_key, joined_pieces, later, part_of, persisted, sent
from .stated import Stated

# A group has this share of the rows, within limits. The partitions play no part, so they cannot change the result.
_GROUP_SHARE, FEWEST_GROUP_ROWS, MOST_GROUP_ROWS = 1 / 8, 50_000, 200_000
MOST_TIED_RECORDS = 1_000_000
_SMALL_SIDE = 0.25  # A table with no more than this share of a group's rows is in every group.
_SHARED_RIVALS = 3  # And so are so many neighbours of each of its records, which set the bar for all other rows.
_TEACHING_LABELS = 500  # So many labels go to the first group. Any others only decide their own pairs.
_EDGES_BY_ROW = 10  # One task may hold so many edges for each row of a group.


class Group(NamedTuple):
    """Some rows of each table. A row that is in several groups is the `own` of just one."""

    pieces: list[Piece]
    own: list[Array]


class Groups(NamedTuple):
    """The delayed groups, and what they have in common."""

    each: list[Delayed]
    small_side: int | None = None  # The table that is in every group.
    shared: Delayed | None = None  # Those rows, with their neighbours, as a group.


def groups_of(options: Options, stated: Stated, tables: list[Chunked]) -> Groups:
    """Return the groups. Tables with few rows are one."""
    rows = [table.rows for table in tables]
    group_rows = int(np.clip(_GROUP_SHARE * sum(rows), FEWEST_GROUP_ROWS, MOST_GROUP_ROWS))
    count = round(sum(rows) / group_rows)
    if count < 2:
        return Groups([later(_group)([table.whole() for table in tables], None)])

    small = int(np.argmin(rows)) if len(rows) == 2 and min(rows) <= _SMALL_SIDE * group_rows else None
    searches = options.source == "search" or small is not None
    graph = RecordGraph.of(options, stated, tables, searches, ties_pairs=small is None)
    members = graph.rows.assign(record=graph.rows["node"])
    members = with_components(members, graph.edges(with_near=small is None), _EDGES_BY_ROW * group_rows)
    dealt = _dealt(members, stated, tables, count)
    pieces = [
        _sent_to_groups(table, groups, count) if side != small else [table.whole()] * count
        for side, (table, groups) in enumerate(zip(tables, dealt, strict=True))
    ]
    if small is None:
        return Groups(persisted([later(_group)(list(own), None) for own in zip(*pieces, strict=True)]))
    shared = [pieces[small][0]] * 2
    shared[1 - small] = _shared_rivals(graph, stated, tables[1 - small], 1 - small)
    [common] = persisted([later(_group)(shared, None)])
    return Groups(persisted([later(_group)(list(own), common) for own in zip(*pieces, strict=True)]), small, common)


def _group(pieces: list[Piece], shared: Group | None) -> Group:
    if shared is None:
        return Group(pieces, [np.ones(len(piece.rows), bool) for piece in pieces])
    whole = [joined_pieces(list(both)) for both in zip(pieces, shared.pieces, strict=True)]
    firsts = [np.unique(piece.rows, return_index=True)[1] for piece in whole]
    own = [at < len(piece.rows) for at, piece in zip(firsts, pieces, strict=True)]
    return Group([piece.take(at) for piece, at in zip(whole, firsts, strict=True)], own)


def _teaching_rows(stated: Stated, side: int) -> Array:
    """Return the rows of the labels that teach, spread evenly over all labels."""
    return stated.labelled.rows[side][:: max(-(-len(stated.labelled.match) // _TEACHING_LABELS), 1)]


def _dealt(members: dd.DataFrame, stated: Stated, tables: list[Chunked], count: int) -> list[list[Delayed]]:
    """Return, for each chunk of each table, the group of each of its rows."""
    teaching, starts = _teaching_rows(stated, 0), [table.starts for table in tables]
    first_chunks = starts_of([len(table.chunks) for table in tables])

    def deal(rows: pd.DataFrame) -> pd.DataFrame:
        component, side, row = (rows[name].to_numpy() for name in ("node", "side", "row"))
        _check_size(rows)
        teaches = np.isin(component, component[(side == 0) & np.isin(row, teaching)])
        groups = np.where(teaches, 0, pd.util.hash_array(component) % count).astype(np.int32)
        chunks = np.choose(side, [first + part_of(own, row) for first, own in zip(first_chunks, starts, strict=False)])
        return pd.DataFrame({"row": row, "group": groups, TO: chunks})

    parts = sent(by_key(members, "node").map_partitions(deal, meta=deal(members._meta)), int(first_chunks[-1]))
    parts = persisted(parts)
    return [parts[first_chunks[side] : first_chunks[side + 1]] for side in range(len(tables))]


def _check_size(members: pd.DataFrame) -> None:
    if (
        len(members) > MOST_TIED_RECORDS
        and (most := members.groupby("node")["record"].nunique().max()) > MOST_TIED_RECORDS
    ):
        raise ValueError(
            f"{most:,} different rows must be linked together, but on Dask the limit is {MOST_TIED_RECORDS:,}. "
            "They are tied by block_on, same_if, previous or candidates, or are all nearest to one row. "
            "Look for a placeholder in those columns, or pass candidates='search'."
        )


def _sent_to_groups(table: Chunked, dealt: list[Delayed], count: int) -> list[Delayed]:
    def addressed(chunk: Piece, groups: pd.DataFrame) -> pd.DataFrame:
        return chunk.packed(**{TO: groups.sort_values("row")["group"].to_numpy()})

    def received(frame: pd.DataFrame) -> Piece:
        return Piece.unpacked(frame.sort_values("row"), meta)

    meta, parts = table.meta, [later(addressed)(*chunk) for chunk in zip(table.chunks, dealt, strict=True)]
    empty = table.empty.packed(**{TO: np.empty(0, np.int32)})
    return [later(received)(part) for part in sent(any_frame(parts, empty), count)]


def _shared_rivals(graph: RecordGraph, stated: Stated, table: Chunked, side: int) -> Delayed:
    """Return the rows of the large table that are nearest to the small one's, or are labelled."""

    def nearest(edges: pd.DataFrame) -> pd.DataFrame:
        ranked = edges[edges["node"] % 2 != side].sort_values(["strength", "other"], ascending=False)
        return ranked.drop_duplicates(["node", "other"]).groupby("node").head(_SHARED_RIVALS)

    def first_rows(rows: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["node"].isin(edges["other"])].sort_values("row").drop_duplicates("node")

    def taken(chunk: Piece, rows: pd.DataFrame) -> Piece:
        return chunk.take(np.isin(chunk.rows, np.append(rows["row"], labelled)))

    labelled, near = _teaching_rows(stated, side), graph.near
    near = by_key(near.map_partitions(nearest, meta=near._meta), "node").map_partitions(nearest, meta=near._meta)
    [edges] = near.repartition(npartitions=1).to_delayed()
    found = graph.rows.map_partitions(first_rows, edges, meta=graph.rows._meta).repartition(npartitions=1)
    rows = later(first_rows)(*found.to_delayed(), edges)
    return later(joined_pieces)([later(taken)(chunk, rows) for chunk in table.chunks])
