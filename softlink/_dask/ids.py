"""Cluster ids as a Dask Series that lines up with its table.

Dask lines two collections up by label only if their divisions are known and no label repeats. For any other table
the ids are a function of its own partitions. Dask may regroup, renumber or reorder those, so each row finds its id
by its content.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dask_expr._expr import Expr, Head, MapPartitions, Tail
from dask.delayed import Delayed
from dask.sizeof import sizeof

from .._api.renumbering import MEMORY, memory_of
from .._core.arrays import Array, locate, run_heads
from .._preprocess import NEW, TextIds, as_written
from .._preprocess.reading import label_hashes, mixed_hashes
from .order import Order, columns_read, content_hashes, whole_row_hashes
from .partitions import Chunked, Piece, later, persisted, recut

if TYPE_CHECKING:
    from .driver import Linked


class _Lookup(NamedTuple):
    """The id of each key whose rows all have the same."""

    keys: Array  # Sorted.
    ids: Array

    @classmethod
    def of(cls, keys: Array, ids: Array) -> "_Lookup":
        order = np.argsort(keys)
        keys, ids = keys[order], ids[order]
        heads = run_heads(keys)
        settled = heads & ~np.isin(keys, keys[~heads & run_heads(ids)])
        return cls(keys[settled], ids[settled])

    def find(self, keys: Array) -> Array:
        at, ids = locate(self.keys, keys), np.full(len(keys), NEW)
        ids[at >= 0] = self.ids[at[at >= 0]]
        return ids


@dataclass(frozen=True)
class IdsByContent:
    """The id of each row, by a hash of its named columns.

    Rows may be equal in those and yet be apart, as blank ones are. They are known by their labels too or, if
    the table is shuffled, by their other cells. Failing that, they go by their order within their partition.
    """

    columns: list[Hashable]
    is_shuffled: bool
    by_content: _Lookup
    by_more: _Lookup
    in_order: dict[int, dict[int, Array]]  # By the sum of a partition's content hashes, and then by its number.
    first_free: int

    @classmethod
    def of(cls, columns: list[Hashable], is_shuffled: bool, cuts: Array, keys: Array, ids: Array) -> "IdsByContent":
        """Index the ids of all rows, given their `_keys` and where the partitions are cut."""
        by_content = _Lookup.of(keys[0], ids)
        tied = by_content.find(keys[0]) == NEW
        by_more = _Lookup.of(mixed_hashes(list(keys[:2, tied])), ids[tied])
        index = cls(columns, is_shuffled, by_content, by_more, {}, int(ids.max(initial=NEW)) + 1)
        for number, (own_keys, own_ids) in enumerate(zip(np.hsplit(keys, cuts), np.split(ids, cuts), strict=True)):
            index.in_order.setdefault(int(own_keys[0].sum()), {})[number] = own_ids[index._look_up(own_keys)[1]]
        return index

    def find(self, part: pd.DataFrame, number: int = 0) -> Array:
        """Return the ids of a partition's rows, or `NEW` for those that are not known."""
        keys = _keys(part, self.columns, self.is_shuffled)
        ids, rows = self._look_up(keys)
        alike = self.in_order.get(int(keys[0].sum()), {0: ids[rows]})
        if len(in_order := alike.get(number, next(iter(alike.values())))) == len(rows):
            ids[rows] = in_order
        return ids

    def has_seen(self, part: pd.DataFrame) -> bool:
        """Whether a partition had just these rows."""
        return int(content_hashes(part, self.columns).sum()) in self.in_order

    def _look_up(self, keys: Array) -> tuple[Array, Array]:
        """Return the ids that the keys settle, and the other rows in the order of their keys."""
        ids = self.by_content.find(keys[0])
        ids[ids == NEW] = self.by_more.find(mixed_hashes(list(keys[:2, ids == NEW])))
        rows = np.flatnonzero(ids == NEW)
        return ids, rows[np.lexsort(keys[::-1, rows])]


@sizeof.register(IdsByContent)  # type: ignore[untyped-decorator]
def _size_of(ids: IdsByContent) -> int:
    return int(sizeof([*ids.by_content, *ids.by_more, ids.in_order]))


def _keys(part: pd.DataFrame, columns: list[Hashable], is_shuffled: bool) -> Array:
    """Return the hashes that tell rows apart, in one line for each kind, the most lasting first."""
    whole_rows = [whole_row_hashes(part)] if is_shuffled else []
    return np.array([content_hashes(part, columns), *whole_rows, label_hashes(part.index)])


class Earlier(NamedTuple):
    """What a later run needs of this one, so that it need not read this table again."""

    pieces: list[Delayed]  # The labels and ids of each chunk.
    by_content: Delayed  # An `IdsByContent`.
    attrs: dict[str, str]
    texts: TextIds | None


class Ids(dd.Series):  # type: ignore[misc]
    """The result of `dedupe`."""

    earlier: Earlier

    @classmethod
    def of(cls, series: dd.Series, earlier: Earlier) -> "Ids":
        """Return a Series that can serve as `previous`."""
        ids = cls(series.expr)
        ids.earlier = earlier
        return ids

    def persist(self, *arguments: Any, **keywords: Any) -> "Ids":
        """Keep the ids on the workers, but never in one of the orders that a shuffled table may have."""
        if isinstance(self.expr, _OfTheSameRows):
            return self
        return self.of(super().persist(*arguments, **keywords), self.earlier)


def as_series(table: dd.DataFrame, order: Order, linked: "Linked", ids: list[Delayed]) -> Ids:
    """Return the id of each row, given a piece with those of each chunk."""
    [chunked], spec, texts, ids = linked.tables, linked.spec, linked.texts, persisted(ids)
    index = _indexed(chunked, ids, columns_read(spec), order is Order.SHUFFLED)
    ids = persisted(list(map(later(_written, texts), ids)))
    attrs = {MEMORY: memory_of(chunked.for_reading(), replace(chunked, chunks=ids).for_reading(), spec)}
    meta = pd.Series([], table._meta.index, np.int64 if texts is None else object, name="cluster")
    if order is Order.BY_LABEL:
        pieces = recut(ids, chunked.starts, chunked.partition_starts)
        parts = persisted([later(_with_attrs, attrs)(piece.table["cluster"]) for piece in pieces])
        series = dd.from_delayed(parts, meta, table.optimize().divisions, verify_meta=False)
    else:
        [index] = persisted([index])
        series = table.map_partitions(partial(_ids_of, texts), index, attrs, meta=meta, enforce_metadata=False)
    if order is Order.SHUFFLED:
        series = dd.Series(_OfTheSameRows(*series.expr.operands))
    return Ids.of(series, Earlier(ids, index, attrs, texts))


def _written(texts: TextIds | None, ids: Piece) -> Piece:
    return Piece(ids.table.assign(cluster=as_written(ids.table["cluster"].to_numpy(), texts)), ids.rows)


class _OfTheSameRows(MapPartitions):  # type: ignore[misc]
    """Keeps Dask's optimiser from shuffling a table twice: for its ids, and in another order for its other columns."""

    @property
    def _projection_columns(self) -> list[Hashable]:
        return list(self.frame.columns)

    def _simplify_up(self, parent: Expr, dependents: object) -> Expr | None:
        if type(parent) not in (Head, Tail):
            return None
        some_rows = type(parent)(self.frame, *parent.operands[1:])
        return type(self)(some_rows, *self.operands[1:])


def _indexed(chunked: Chunked, ids: list[Delayed], columns: list[Hashable], is_shuffled: bool) -> Delayed:
    def keyed(chunk: Piece, own: Piece) -> Array:
        return np.vstack([_keys(chunk.table, columns, is_shuffled), own.table["cluster"].to_numpy(np.uint64)])

    def indexed(by_chunk: list[Array]) -> IdsByContent:
        rows = np.hstack(by_chunk)
        return IdsByContent.of(columns, is_shuffled, cuts, rows[:-1], rows[-1].astype(np.int64))

    cuts = chunked.partition_starts[1:-1]
    return later(indexed)(persisted([later(keyed)(*own) for own in zip(chunked.chunks, ids, strict=True)]))


def _ids_of(
    texts: TextIds | None,
    part: pd.DataFrame,
    index: IdsByContent,
    attrs: dict[str, str],
    partition_info: dict[str, int],
) -> pd.Series:
    ids = index.find(part, partition_info["number"])
    if (ids == NEW).any():
        raise ValueError(
            "The table's rows or partitions have changed since dedupe read them, so its ids no longer fit. "
            "Call table = table.persist() first, and dedupe that."
        )
    return _with_attrs(attrs, pd.Series(as_written(ids, texts), part.index, name="cluster"))


def _with_attrs(attrs: dict[str, str], ids: pd.Series) -> pd.Series:
    ids = ids.copy(deep=False)
    ids.attrs = dict(attrs)
    return ids
