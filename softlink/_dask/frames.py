"""Links and joins as Dask DataFrames. Each link fetches the row that follows, and goes to the row that leads."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar, TypeAlias

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.dataframe.dispatch import meta_nonempty, pyarrow_schema_dispatch
from dask.delayed import Delayed
from dask.utils import M

from .._cluster import Links
from .._core.arrays import Array, ranks_within
from .._core.pairs import EXAMPLE
from .._driver.fit import Fit
from .._driver.frames import links_frame
from .._driver.options import Options
from .._results import merge
from .driver import Linked
from .groups import Group
from .partitions import (
    TO,
    Chunked,
    Piece,
    any_frame,
    as_dtypes_of,
    by_key,
    later,
    measured,
    numbers_frame,
    part_of,
    persisted,
    recut,
    sent,
)

_ENDS = "i", "j"
_LINKS = {"i": np.int64, "j": np.int64, "score": float, "probability": float, "merit": float, "group": np.int64}

# Makes a piece of the result from a chunk of the leading table, the rows that follow, and their links.
Build: TypeAlias = Callable[[Piece, Piece, pd.DataFrame], Piece]


def links_of_group(fit: Fit, group: Group) -> pd.DataFrame:
    """Return the links of a group's own rows, by their positions in the whole tables. A label has infinite merit."""
    links, scored, said = fit.linkage.links(), fit.scored, fit.said
    links = links.take(group.own[0][links.i] & group.own[-1][links.j])
    known = pd.MultiIndex.from_arrays(said.take(said.match & ~said.are_of(EXAMPLE)).rows)
    merit = links.probability if scored.limits.min_score is None else links.score
    merit = np.where(pd.MultiIndex.from_arrays(links[:2]).isin(known), np.inf, merit)
    rows = links._replace(i=group.pieces[0].rows[links.i], j=group.pieces[-1].rows[links.j])
    return pd.DataFrame({**rows._asdict(), "merit": merit, "group": 0}).astype(_LINKS)


def _all_links(linked: Linked, options: Options) -> dd.DataFrame:
    """Put the groups' links together. Rows that were in every group may have found too many partners."""
    parts = [links.assign(group=group) for group, links in enumerate(linked.results)]
    links, side, limits = numbers_frame(parts, **_LINKS), linked.small_side, options.limits
    if side is None or not (limits.exclusive[side] or (side == 0 and limits.top_k)):
        return links

    def within_limits(some: pd.DataFrame) -> pd.DataFrame:
        some = some.sort_values([_ENDS[side], "merit", "score", _ENDS[1 - side]], ascending=[True, False, False, True])
        if limits.exclusive[side]:  # The rows of an entity are one partner, and are in one group.
            kept = some["group"] == some.groupby(_ENDS[side])["group"].transform("first")
        else:
            kept = ranks_within(some["i"].to_numpy()) < limits.top_k
        return some[kept | np.isinf(some["merit"])]

    return by_key(links, _ENDS[side]).map_partitions(within_limits, meta=links._meta).persist()


def match_frame(linked: Linked, options: Options) -> dd.DataFrame:
    """Return the links, partitioned as the left table is."""
    spec, left = linked.spec, linked.tables[0]

    def build(chunk: Piece, partners: Piece, links: pd.DataFrame) -> Piece:
        at = np.lexsort((partners.rows, -links["score"], -links["merit"], links["lead"]))
        rows = _within(chunk, links).take(at)
        return Piece(links_frame(rows, chunk.table, partners.table, spec), chunk.rows[rows.i])

    pieces = _built(build, _all_links(linked, options), left, linked.tables[-1].only(spec.named_columns(1)), 0, False)
    return _as_result(pieces, left.starts, left.partition_starts, renumbers=False)


def merged_frame(linked: Linked, options: Options, join: merge.Join) -> dd.DataFrame:
    """Return the joined table, partitioned as its leading table is. In an outer join, unlinked right rows come last."""
    links, side = _all_links(linked, options), int(join.how == "right")
    leading, following = linked.tables[side], linked.tables[1 - side]
    _validate(links, join)

    def build(chunk: Piece, partners: Piece, found: pd.DataFrame) -> Piece:
        own = _within(chunk, found)
        rows = merge.merge_rows(own.take(own.i >= 0), len(chunk.rows), 0, "inner" if join.how == "inner" else "left")
        rows = Links(*map(np.concatenate, zip(rows, own.take(own.i < 0), strict=True)))
        places = np.concatenate([chunk.rows[rows.i[rows.i >= 0]], found["lead"][own.i < 0]])
        tables = [chunk.table, partners.table]
        if side:
            rows, tables = rows._replace(i=rows.j, j=rows.i), tables[::-1]
        return Piece(merge.merged_frame(rows, tables[0], tables[1], join), places)

    pieces = _built(build, links, leading, following, side, keeps_unlinked=join.how == "outer")
    if join.how != "outer":
        return _as_result(pieces, leading.starts, leading.partition_starts, renumbers=True)
    unlinked = leading.rows + following.starts[1:]
    partition_starts = np.append(leading.partition_starts[:-1], unlinked)
    return _as_result(pieces, np.append(leading.starts, unlinked), partition_starts, renumbers=True)


def _validate(links: dd.DataFrame, join: merge.Join) -> None:
    for side in np.flatnonzero(join.exclusive):
        rows = by_key(links, _ENDS[side])[_ENDS[side]]
        crowded = rows.map_partitions(lambda some: some[some.duplicated()].drop_duplicates(), meta=rows._meta)
        count, first = dask.compute(crowded.count(), crowded.min())
        if count:
            raise merge.too_many_partners(join, int(side), count, int(first))


def _built(
    build: Build, links: dd.DataFrame, leading: Chunked, following: Chunked, side: int, keeps_unlinked: bool
) -> list[Delayed]:
    """Return a piece for each chunk of the leading table, which is on some `side` of the links.

    Unlinked rows of the other table are placed as if they were further rows of the leading one, in further pieces.
    """
    starts = np.append(leading.starts, leading.rows + following.starts[1:]) if keeps_unlinked else leading.starts
    lead, follow, meta, first_free = _ENDS[side], _ENDS[1 - side], following.meta, leading.rows

    def fetched(chunk: Piece, some: pd.DataFrame) -> pd.DataFrame:
        some = some.reset_index(drop=True)
        if keeps_unlinked and len(lonely := np.setdiff1d(chunk.rows, some[follow])):
            some = pd.concat([some, pd.DataFrame({lead: first_free + lonely, follow: lonely})])
        columns = {name: some[name].to_numpy() for name in ("score", "probability", "merit")}
        partners, rows = chunk.take(np.searchsorted(chunk.rows, some[follow])), some[lead].to_numpy()
        return partners.packed(**columns, lead=rows, **{TO: part_of(starts, rows)})

    def received(chunk: Piece, frame: pd.DataFrame) -> Piece:
        frame = frame.sort_values("row", kind="stable")
        return build(chunk, Piece.unpacked(frame, meta), frame)

    parts = [later(fetched)(*own) for own in zip(following.chunks, following.sent_home(links, follow), strict=True)]
    arrived = sent(any_frame(parts, fetched(following.empty, links._meta)), len(starts) - 1)
    chunks = [*leading.chunks, *[later(lambda empty=leading.empty: empty)()] * (len(arrived) - len(leading.chunks))]
    return persisted([later(received)(*own) for own in zip(chunks, arrived, strict=True)])


def _within(chunk: Piece, links: pd.DataFrame) -> Links:
    """Return links by the places of their rows: in a chunk of the leading table, and among the rows they brought."""
    i = pd.Index(chunk.rows).get_indexer(links["lead"])
    return Links(i, np.arange(len(i)), links["score"].to_numpy(), links["probability"].to_numpy())


def _as_result(pieces: list[Delayed], starts: Array, partition_starts: Array, renumbers: bool) -> dd.DataFrame:
    """Return pieces as one frame with the dtypes that pandas would give it, cut at other starts."""

    def evened(first: int, piece: Piece) -> Piece:
        table = as_dtypes_of(piece.table, meta)
        return Piece(table.set_axis(pd.RangeIndex(first, first + len(table))) if renumbers else table, piece.rows)

    firsts, meta = measured([piece.table for piece in pieces])
    pieces = [later(evened, int(first))(piece) for first, piece in zip(firsts, pieces, strict=False)]
    return result_frame([piece.table for piece in recut(pieces, starts, partition_starts)], meta)


# Tell Dask what the object columns of a result hold. It takes them all for text, and then cannot write the others.
# Dask knows a table by its `meta`, which has no rows. This is its way to extend one, so the types outlast later steps.


class TypedMeta(pd.DataFrame):  # type: ignore[misc]
    """A table with no rows that knows the Arrow types of its object columns."""

    _metadata: ClassVar[list[str]] = ["arrow_types", "levels"]
    arrow_types: Mapping[Hashable, pa.DataType] = {}
    levels: Sequence[Hashable] = ()  # Those of its index, which Dask would write in any order.

    @property
    def _constructor(self) -> type["TypedMeta"]:
        return TypedMeta


def result_frame(parts: list[Delayed], meta: pd.DataFrame) -> dd.DataFrame:
    """Return frames as a Dask DataFrame that can be written to Parquet."""
    parts = persisted(parts)
    # Joining the parts would drop the types, so they are added in a step that changes nothing else.
    return (
        any_frame(parts, meta).map_partitions(M.copy, False, meta=_typed(meta, parts), enforce_metadata=False).persist()
    )


def _typed(meta: pd.DataFrame, parts: list[Delayed]) -> TypedMeta:
    """Return the `meta` of some frames, with types that hold the cells of all."""
    found, result = dask.compute(*map(later(_arrow_types), parts)), TypedMeta(meta)
    types = {}
    for name in set().union(*found):
        with suppress(pa.ArrowException):  # Parquet has no type for a mixture.
            schemas = [pa.schema({"cells": own[name]}) for own in found if name in own]
            types[name] = pa.unify_schemas(schemas, promote_options="permissive").field("cells").type
    result.arrow_types, result.levels = types, list(meta.index.names)
    return result


def _arrow_types(frame: pd.DataFrame) -> dict[Hashable, pa.DataType]:
    levels = [(name, frame.index.get_level_values(at)) for at, name in enumerate(frame.index.names)]
    types = {}
    for name, cells in [*levels, *frame.items()]:
        if cells.dtype == object and cells.notna().any():
            with suppress(pa.ArrowException, OverflowError):
                types[name] = pa.array(cells.to_numpy(), from_pandas=True).type
    return types


@meta_nonempty.register(TypedMeta)  # type: ignore[untyped-decorator]
def _with_made_up_rows(meta: TypedMeta) -> TypedMeta:
    result = TypedMeta(meta_nonempty(pd.DataFrame(meta)))
    result.arrow_types, result.levels = meta.arrow_types, meta.levels
    return result


@pyarrow_schema_dispatch.register(TypedMeta)  # type: ignore[untyped-decorator]
def _schema(meta: TypedMeta, preserve_index: bool | None = None) -> pa.Schema:
    objects = [name for name, dtype in meta.dtypes.items() if pd.api.types.is_object_dtype(dtype)]
    table = pd.DataFrame(meta).assign(**dict.fromkeys(objects, "text"))  # Unless another type is known.
    if table.index.nlevels > 1 and set(table.index.names) == set(meta.levels):
        table = table.reorder_levels(list(meta.levels))
    objects += [name for name in table.index.names if name and table.index.get_level_values(name).dtype == object]
    schema = pa.Schema.from_pandas(table, preserve_index=preserve_index)
    for name in meta.arrow_types.keys() & set(objects) & set(schema.names):
        schema = schema.set(schema.get_field_index(name), pa.field(name, meta.arrow_types[name]))
    return schema
