"""Cluster ids on Dask: those of an earlier run, and a Series of new ones that lines up with its table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dask_expr._expr import Expr, Head, MapPartitions, Tail
from dask.delayed import Delayed
from dask.sizeof import sizeof

from .._core.arrays import Array, locate, run_heads
from .._core.cells import read_any_cells
from .._core.checks import pick
from .._driver.options import parse_previous
from .._driver.renumbering import MEMORY, are_blank, check_previous, memory_of
from .._records import NEW, ColumnSpec, Previous, TextIds, as_written, read_previous
from .._records.reading import label_hashes, mixed_hashes, row_hashes
from .partitions import Chunked, Piece, joined_pieces, later, persisted, recut

if TYPE_CHECKING:
    from .driver import Linked

# What Dask promises of the order of a table's rows, and how rows are known where it promises nothing.

PREVIOUS = "softlink: previous"  # The column in which the groups find the ids in `previous`.


class Order(Enum):
    """What stays the same each time that Dask computes a table."""

    BY_LABEL = "each row has its own label, and the divisions are known"
    AS_READ = "the order of the rows, and their labels, which may repeat"
    SHUFFLED = "only the rows' cells: after set_index, sort_values or merge, they may come in any order"


def order_of(table: dd.DataFrame) -> Order:
    """Find out what may be relied on."""
    if table.optimize().known_divisions and table.index.map_partitions(_are_unique, meta=(None, bool)).compute().all():
        return Order.BY_LABEL
    steps = [type(step).__name__ for step in table.optimize(fuse=False).expr.walk()]
    return Order.SHUFFLED if any("Shuffle" in step or "P2P" in step for step in steps) else Order.AS_READ


def _are_unique(labels: pd.Index) -> pd.Series:
    return pd.Series([labels.is_unique])


def columns_read(spec: ColumnSpec) -> list[Hashable]:
    """Return the user's own columns on which the ids depend."""
    return [name for name in spec.named_columns(0) if name != PREVIOUS]


def content_hashes(table: pd.DataFrame, columns: list[Hashable]) -> Array:
    """Hash each row's cells in some columns, whatever their dtypes."""
    return row_hashes([read_any_cells(pick(table, name, "on", "left")) for name in columns])


def whole_row_hashes(table: pd.DataFrame) -> Array:
    """Hash all that each row holds. Labels count only if they have a name: others may just number the rows."""
    levels = [pick(table, name, "on", "left") for name in table.index.names if name is not None]
    columns = [*levels, *(cells for name, cells in table.items() if name != PREVIOUS)]
    return row_hashes(list(map(read_any_cells, columns))) if columns else np.zeros(len(table), np.uint64)


# Cluster ids as a Dask Series that lines up with its table.
# Dask lines two collections up by label only if their divisions are known and no label repeats. For any other table the
# ids are a function of its own partitions. Dask may regroup, renumber or reorder those, so each row finds its id by its
# content.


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


# Put the ids of an earlier run on their rows, once for the whole table. No group could check them by itself.


def with_previous(table: Chunked, previous: object, spec: ColumnSpec) -> tuple[Chunked, Previous]:
    """Return the table with its ids as numbers in `PREVIOUS`, and all that is known of those."""
    found = _found(table, previous, spec)
    spans = zip(pairwise(table.starts), table.chunks, strict=True)
    chunks = [later(_with_ids, found.ids[start:stop])(chunk) for (start, stop), chunk in spans]
    meta = _with_ids(found.ids[:0], table.empty).table
    return replace(table, chunks=persisted(chunks), meta=meta), found


def _found(table: Chunked, previous: object, spec: ColumnSpec) -> Previous:
    labels = table.only([] if isinstance(spec.previous, pd.Series) else [spec.previous]).whole().compute().table
    if isinstance(previous, dd.Series):
        listed = _in_memory(previous)
        if isinstance(previous, Ids) and not (listed.index.is_unique and labels.index.is_unique):
            return _by_content(table, previous.earlier.by_content, spec)._replace(texts=previous.earlier.texts)
        spec = replace(spec, previous=parse_previous(listed))
    found = read_previous(labels, spec.previous)
    assert found is not None
    check_previous(table.for_reading(), found.ids, spec)
    return found


def _in_memory(previous: dd.Series) -> pd.Series:
    if not isinstance(previous, Ids):
        return previous.compute()
    ids = later(joined_pieces)(previous.earlier.pieces).compute().table["cluster"]
    ids.attrs = previous.earlier.attrs
    return ids


def _by_content(table: Chunked, index: Delayed, spec: ColumnSpec) -> Previous:
    """Where labels repeat, each row gets the id that `dedupe` gave to a row with the same cells."""

    def of_partition(number: int, part: Piece, known: IdsByContent) -> Array:
        ids = known.find(part.table, number)
        # Nothing says that a blank row in a new partition is an earlier one.
        return ids if known.has_seen(part.table) else np.where(are_blank(part.table, spec), NEW, ids)

    def of_table(ids: list[Array], known: IdsByContent) -> Previous:
        return Previous(np.concatenate(ids), known.first_free)

    parts = enumerate(recut(table.chunks, table.starts, table.partition_starts))
    found: Previous = later(of_table)([later(of_partition, at)(part, index) for at, part in parts], index).compute()
    return found


def _with_ids(ids: Array, chunk: Piece) -> Piece:
    return Piece(chunk.table.assign(**{PREVIOUS: pd.arrays.IntegerArray(ids, ids == NEW)}), chunk.rows)
