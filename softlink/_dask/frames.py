"""Links, joins and golden rows as Dask DataFrames. Each is built whole, as for pandas, and then cut into partitions."""

from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._api import frames, merge
from .._api.consolidate import Agg, Prefer, consolidate
from .._api.fit import Fit
from .._core.arrays import Array
from .gather import dask_settings


def link_partitions(fit: Fit, starts: list[Array]) -> list[pd.DataFrame]:
    """Return the links, partitioned as the left table is."""
    parts = _cut(frames.match_frame(fit.on()), np.searchsorted(fit.linkage.links.i, starts[0]))
    # Or each would carry the labels of both whole tables.
    return [part.set_axis(part.index.remove_unused_levels()) for part in parts]


def merged_partitions(join: merge.Join, fit: Fit, starts: list[Array]) -> list[pd.DataFrame]:
    """Return the joined table, partitioned as its leading table is. In an outer join, unlinked right rows come last."""
    links, left, right = fit.linkage.links, fit.left, fit.reference
    merge.validate(links, join)
    rows = merge.merge_rows(links, len(left), len(right), join.how)
    leading, firsts = (rows.j, starts[1][:-1]) if join.how == "right" else (rows.i[rows.i >= 0], starts[0][:-1])
    return _cut(merge.merged_frame(rows, left, right, join), [*np.searchsorted(leading, firsts), len(rows.i)])


def golden_partitions(agg: Agg, prefer: Prefer, indicator: bool, fit: Fit, starts: list[Array]) -> list[pd.DataFrame]:
    """Return the golden rows in the order of their ids, in as many partitions as the table has."""
    golden = consolidate(fit, agg, prefer, indicator)
    return _cut(golden, np.linspace(0, len(golden), len(starts[0])).astype(int))


def _cut(frame: pd.DataFrame, starts: Array | list[int]) -> list[pd.DataFrame]:
    frame.attrs = {}  # Dask would not keep them.
    return [frame.iloc[start:stop].copy() for start, stop in pairwise(starts)]


def as_collection(partitions: list[Delayed]) -> dd.DataFrame:
    """Return partitions that the workers hold as a Dask DataFrame."""
    with dask_settings():
        return dd.from_delayed(partitions, partitions[0].take([]).compute(), verify_meta=False)
