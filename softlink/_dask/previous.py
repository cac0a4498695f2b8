"""Put the ids of an earlier run on their rows, once for the whole table. No group could check them by itself."""

from dataclasses import replace
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._api.options import parse_previous
from .._core.arrays import Array
from .._preprocess import NEW
from .._preprocess.reading import Previous, read_previous
from .ids import Ids, IdsByContent
from .partitions import Chunked, Piece, joined_pieces, later, persisted, recut

COLUMN = "softlink: previous"  # Where the groups find the ids.


def with_previous(table: Chunked, previous: pd.Series | dd.Series) -> tuple[Chunked, int]:
    """Return the table with the ids in `COLUMN`, and the first id that was never used."""
    labels = table.only([]).whole().compute().table
    listed, found = _in_memory(previous), None
    if isinstance(previous, Ids) and not (listed.index.is_unique and labels.index.is_unique):
        found = _by_content(table, previous.by_content)
    found = found or read_previous(labels, parse_previous(listed))
    assert found is not None

    spans = zip(pairwise(table.starts), table.chunks, strict=True)
    chunks = [later(_with_ids, found.ids[start:stop])(chunk) for (start, stop), chunk in spans]
    meta = _with_ids(found.ids[:0], table.empty).table
    return replace(table, chunks=persisted(chunks), meta=meta), found.first_free


def _in_memory(previous: pd.Series | dd.Series) -> pd.Series:
    if isinstance(previous, Ids):
        previous = later(joined_pieces)(previous.pieces).table["cluster"]
    ids: pd.Series = previous if isinstance(previous, pd.Series) else previous.compute()
    return ids


def _by_content(table: Chunked, index: Delayed) -> Previous:
    """Where labels repeat, each row gets the id that `dedupe` gave to a row with the same cells."""

    def of_partition(number: int, part: Piece, known: IdsByContent) -> Array:
        return known.find(part.table, number)

    def of_table(ids: list[Array], known: IdsByContent) -> Previous:
        return Previous(np.concatenate(ids), known.first_free)

    parts = enumerate(recut(table.chunks, table.starts, table.partition_starts))
    found: Previous = later(of_table)([later(of_partition, at)(part, index) for at, part in parts], index).compute()
    return found


def _with_ids(ids: Array, chunk: Piece) -> Piece:
    return Piece(chunk.table.assign(**{COLUMN: pd.arrays.IntegerArray(ids, ids == NEW)}), chunk.rows)
