"""Between Dask DataFrames and lists of delayed parts, and the ways in which rows move from part to part."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.delayed import Delayed
from dask.utils import get_default_shuffle_method

from .._columns import Sampler, sample_rows
from .._core.arrays import Array, starts_of
from .._core.checks import check_table
from .._driver.renumbering import AnyTable

TO = "to"  # The column that says to which part a row is sent.
_REDUCED_AT_ONCE = 8


class Piece(NamedTuple):
    """Some rows of a table, and the sorted position of each."""

    table: pd.DataFrame
    rows: Array

    def take(self, at: Array | slice) -> "Piece":
        """Keep some of the rows."""
        return Piece(self.table.iloc[at], self.rows[at])

    def packed(self, **columns: Array | int) -> pd.DataFrame:
        """Return the rows in a form that survives a shuffle, whatever their index and the names of their columns."""
        index, cells = self.table.index, self.table.reset_index(drop=True)
        labels = {f"label {at}": pd.Series(index.get_level_values(at)) for at in range(index.nlevels)}
        cells = cells.set_axis([f"cell {at}" for at in range(cells.shape[1])], axis=1)
        return cells.assign(**labels, row=self.rows, **columns)

    @classmethod
    def unpacked(cls, frame: pd.DataFrame, like: pd.DataFrame) -> "Piece":
        """Restore packed rows, in the order in which they stand, given a table of their kind."""
        levels = [pd.Index(frame[f"label {at}"], tupleize_cols=False) for at in range(like.index.nlevels)]
        index = pd.MultiIndex.from_arrays(levels) if isinstance(like.index, pd.MultiIndex) else levels[0]
        table = frame[[f"cell {at}" for at in range(like.shape[1])]].set_axis(like.columns, axis=1)
        return cls(as_dtypes_of(table.set_axis(index.set_names(like.index.names)), like), frame["row"].to_numpy())


def later(function: Callable[..., Any], *fixed: object, nout: int | None = None) -> Callable[..., Delayed]:
    """Delay a function. Dask does not search its `fixed` first arguments for tasks, which would take them apart."""
    delayed = dask.delayed(partial(function, *fixed), pure=False, nout=nout)
    # Dask would copy the tasks in a list, and let go of the persisted ones too early.
    return lambda *parts: delayed(*(dask.delayed(_listed)(*one) if isinstance(one, list) else one for one in parts))


def _listed(*parts: object) -> list[object]:
    return list(parts)


def persisted(parts: Sequence[Delayed]) -> list[Delayed]:
    """Start to compute some parts, and keep them on the workers."""
    return list(dask.persist(*parts))


def reduced(function: Callable[[list[Any]], Any], parts: Sequence[Delayed]) -> Delayed:
    """Apply a function to each part, and then to a few of its results at a time, until one is left."""
    results = [later(function)([part]) for part in parts]
    while len(results) > 1:
        starts = range(0, len(results), _REDUCED_AT_ONCE)
        results = [later(function)(results[start : start + _REDUCED_AT_ONCE]) for start in starts]
    return results[0]


@dataclass(frozen=True)
class Chunked:
    """A table that the workers hold in chunks of even size, whatever its partitions were."""

    chunks: list[Delayed]  # Each a `Piece`.
    starts: Array  # The first row of each chunk, and then the number of rows.
    partition_starts: Array
    meta: pd.DataFrame  # No rows, and dtypes that can hold all.

    @classmethod
    def of(cls, table: dd.DataFrame | pd.DataFrame, chunk_rows: int) -> "Chunked":
        """Read a table once: join its tiny partitions, and split its huge ones."""
        is_lazy = isinstance(table, dd.DataFrame)
        parts = persisted(table.to_delayed() if is_lazy else [dask.delayed(table, pure=False)])
        pieces, partition_starts, meta = numbered(parts)
        rows = int(partition_starts[-1])
        starts = even_starts(rows, max(-(-rows // chunk_rows), 1))
        return cls(persisted(recut(pieces, partition_starts, starts)), starts, partition_starts, meta)

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.starts[-1])

    @property
    def empty(self) -> Piece:
        """A piece with no rows."""
        return Piece(self.meta, np.empty(0, np.int64))

    def only(self, columns: list[Hashable]) -> "Chunked":
        """Keep the index, and those of some columns that the table has."""

        def narrowed(piece: Piece) -> Piece:
            return Piece(piece.table.iloc[:, kept], piece.rows)

        kept = [at for at, name in enumerate(self.meta.columns) if name in columns]
        return replace(self, chunks=list(map(later(narrowed), self.chunks)), meta=narrowed(self.empty).table)

    def sent_home(self, frame: dd.DataFrame, column: str) -> list[Delayed]:
        """Send each row of a frame to the chunk that holds the position in a column."""

        def addressed(part: pd.DataFrame) -> pd.DataFrame:
            return part.assign(**{TO: part_of(starts, part[column].to_numpy())})

        starts = self.starts
        return sent(
            frame.map_partitions(addressed, meta=addressed(frame._meta), enforce_metadata=False), len(self.chunks)
        )

    def for_reading(self) -> AnyTable:
        """Let the client read a few rows, or a number for each."""

        def take(at: Array) -> pd.DataFrame:
            taken = later(lambda chunk: chunk.take(np.isin(chunk.rows, at)))
            return later(joined_pieces)(list(map(taken, self.chunks))).compute().table

        def by_row(function: Callable[[pd.DataFrame], Array]) -> Array:
            return np.concatenate(dask.compute(*(later(function)(chunk.table) for chunk in self.chunks)))

        return AnyTable(self.rows, AnyTable.of(self.meta).headings, take, by_row)

    def whole(self) -> Delayed:
        """Return all rows as one piece."""
        return later(joined_pieces)(self.chunks)


def even_starts(rows: int, parts: int) -> Array:
    """Return where each of so many parts of even size starts, and then the number of rows."""
    return np.arange(parts + 1) * rows // parts


def part_of(starts: Array, rows: Array) -> Array:
    """Return the part that holds each row."""
    return np.searchsorted(starts[1:-1], rows, "right")


def measured(frames: list[Delayed]) -> tuple[Array, pd.DataFrame]:
    """Return where each frame starts, and a table with no rows whose dtypes hold all. Dask's `meta` is a guess."""
    found = dask.compute(*(later(_outline)(frame) for frame in frames))
    filled = [empty for length, empty in found if length] or [found[0][1]]
    return starts_of([length for length, _ in found]), common_dtypes(filled)


def _outline(frame: pd.DataFrame) -> tuple[int, pd.DataFrame]:
    empty = frame.take([])
    return len(frame), empty.set_axis(_unused_dropped(empty.index))


def _unused_dropped(index: pd.Index) -> pd.Index:
    return index.remove_unused_levels() if isinstance(index, pd.MultiIndex) else index


def numbered(frames: list[Delayed]) -> tuple[list[Delayed], Array, pd.DataFrame]:
    """Return frames as pieces of one table with one set of dtypes, where each starts, and that table with no rows."""
    starts, meta = measured(frames)
    pieces = [later(_as_piece, meta, int(start))(frame) for start, frame in zip(starts, frames, strict=False)]
    return pieces, starts, meta


def _as_piece(meta: pd.DataFrame, start: int, frame: pd.DataFrame) -> Piece:
    return Piece(as_dtypes_of(frame, meta) if len(frame) else meta, start + np.arange(len(frame)))


def recut(pieces: list[Delayed], starts: Array, new_starts: Array) -> list[Delayed]:
    """Cut consecutive pieces, which hold the positions from their `starts` on, at other positions."""
    new = []
    for start, stop in pairwise(new_starts.tolist()):
        first, last = part_of(starts, np.array([start, max(start, stop - 1)]))
        new.append(later(_between, start, stop)(pieces[first : last + 1]))
    return new


def _between(start: int, stop: int, pieces: list[Piece]) -> Piece:
    return joined_pieces([piece.take(slice(*np.searchsorted(piece.rows, [start, stop]))) for piece in pieces])


def joined_pieces(pieces: list[Piece]) -> Piece:
    """Put pieces of one table together. The result holds on to none of them."""
    table = concatenated([piece.table for piece in pieces])
    return Piece(table.set_axis(_unused_dropped(table.index)), np.concatenate([piece.rows for piece in pieces]))


def numbers_frame(parts: list[Delayed], **dtypes: type) -> dd.DataFrame:
    """Return frames of numbers as a Dask DataFrame."""
    meta = pd.DataFrame({name: np.empty(0, dtype) for name, dtype in dtypes.items()})
    return dd.from_delayed(parts, meta, verify_meta=False)


def any_frame(parts: list[Delayed], meta: pd.DataFrame) -> dd.DataFrame:
    """Return frames as a Dask DataFrame. `from_delayed` would take every object for text, dates and Decimals too."""
    one = dd.from_pandas(pd.DataFrame({"place": [0]}), 1).clear_divisions()
    frames = [one.map_partitions(_instead, part, meta=meta, enforce_metadata=False) for part in persisted(parts)]
    return dd.concat(frames).persist()


def _instead(_: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    return frame


def shuffle_method() -> str:
    """Return Dask's usual way to shuffle. Its way without a cluster, by disk, is slow, and spares no memory here."""
    method: str = get_default_shuffle_method()
    return "tasks" if method == "disk" else method


def sent(frame: dd.DataFrame, parts: int) -> list[Delayed]:
    """Send each row to the part that its column `TO` names. The rows of a part are in no order."""
    return list(frame.set_index(TO, divisions=list(range(parts + 1)), shuffle_method=shuffle_method()).to_delayed())


def by_key(frame: dd.DataFrame, key: str) -> dd.DataFrame:
    """Bring the rows with one value in a column into one partition."""
    return frame.shuffle(key, ignore_index=True, shuffle_method=shuffle_method())


# One set of dtypes for partitions that were read or built each by itself.


def concatenated(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables that have the same dtypes, unless they are empty."""
    return pd.concat([table for table in tables if len(table)] or tables[:1])


def common_dtypes(empties: list[pd.DataFrame]) -> pd.DataFrame:
    """Return a table with no rows whose dtypes can hold those of all. Categories are united, as Dask does."""
    if all(_same_dtypes(empty, empties[0]) for empty in empties):
        return empties[0]
    # By position, since names may repeat.
    columns = [_common_dtype([empty.iloc[:, at] for empty in empties]) for at in range(empties[0].shape[1])]
    index = empties[0].index
    if not isinstance(index, pd.MultiIndex):
        index = pd.Index(_common_dtype([empty.index.to_series() for empty in empties]), name=index.name)
    return pd.concat(columns, axis=1).set_axis(empties[0].columns, axis=1).set_axis(index)


def _common_dtype(columns: list[pd.Series]) -> pd.Series:
    return concat([column.reset_index(drop=True) for column in columns])


def _same_dtypes(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # By their text too, because categories in another order count as equal.
    dtypes = ([*table.dtypes, table.index.dtype] for table in (a, b))
    return all(mine == theirs and repr(mine) == repr(theirs) for mine, theirs in zip(*dtypes, strict=True))


def as_dtypes_of(table: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Widen the dtypes of a table to those of a `model` with the same columns."""
    if _same_dtypes(table, model):
        return table
    table = table.copy(deep=False)
    for at, (mine, wanted) in enumerate(zip(table.dtypes, model.dtypes, strict=True)):
        if isinstance(wanted, pd.CategoricalDtype):
            table.isetitem(
                at, table.iloc[:, at].astype("category").cat.set_categories(wanted.categories, wanted.ordered)
            )
        elif mine != wanted:
            table.isetitem(at, table.iloc[:, at].astype(wanted))
    return table if table.index.dtype == model.index.dtype else table.set_axis(table.index.astype(model.index.dtype))


# Samples of Dask tables, from which the columns are chosen. They are those that pandas tables would give.


def source_of(table: dd.DataFrame | pd.DataFrame) -> Sampler:
    """Offer samples of a table."""
    if isinstance(table, dd.DataFrame):
        return Sampler(len(table), partial(_sample, table))
    check_table("right", table)
    return Sampler(len(table), partial(sample_rows, table))


def _sample(table: dd.DataFrame, size: int, key: Sequence[Hashable]) -> pd.DataFrame:
    return reduced(lambda parts: sample_rows(concatenated(parts), size, key), table.to_delayed()).compute()
