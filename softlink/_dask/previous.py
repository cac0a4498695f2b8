"""Put the ids of an earlier run on their rows, once for the whole table. No group could check them by itself."""

from dataclasses import replace
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._api.options import parse_previous
from .._api.renumbering import are_blank, check_previous
from .._core.arrays import Array
from .._preprocess import NEW, ColumnSpec, Previous, read_previous
from .ids import Ids, IdsByContent
from .order import PREVIOUS
from .partitions import Chunked, Piece, joined_pieces, later, persisted, recut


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
