"""What Dask promises of the order of a table's rows, and how rows are known where it promises nothing."""

from collections.abc import Hashable
from enum import Enum

import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import read_any_cells
from .._core.select import pick
from .._preprocess import ColumnSpec
from .._preprocess.reading import row_hashes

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
