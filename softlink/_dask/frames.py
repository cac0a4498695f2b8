"""Links and joins as Dask DataFrames. Each partition is built as pandas' whole result is."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._api import frames, merge
from .._resolve import Links
from .._runtime.arrays import Array
from .job import Job
from .runner import settings
from .table import as_dtypes_of

Build: TypeAlias = Callable[[Links, pd.DataFrame, pd.DataFrame], pd.DataFrame]


def match_frame(job: Job) -> dd.DataFrame:
    """Return the links, partitioned as the left table is."""
    options = replace(job.linkage.scored.options, keywords={}, given=None)  # The workers need no given pairs.
    build, links = partial(frames.links_frame, options=options), job.linkage.links
    parts = [_part(job, build, links.take(at)) for at in _spans(links.i, job.left.starts)]
    return _collection(job, parts, build(links.take(slice(0)), job.left.empty, job.right.empty))


def merged_frame(job: Job, join: merge.Join) -> dd.DataFrame:
    """Return the joined table, partitioned as its leading table is."""
    merge.validate(job.linkage.links, join)
    rows = merge.merge_rows(job.linkage.links, job.left.rows, job.right.rows, join.how)
    build = partial(merge.merged_frame, join=join)
    # A gap widens a dtype, as from int to float. One anywhere in the result does so in every partition.
    sides = (_widened(table.empty, -1 in at) for table, at in ((job.left, rows.i), (job.right, rows.j)))
    meta = build(rows.take(slice(0)), *sides)
    spans = _spans(rows.j, job.right.starts) if join.how == "right" else _spans(rows.i, job.left.starts)
    parts = [job.runner.call(_numbered, _part(job, build, rows.take(at), meta), at.start) for at in spans]
    return _collection(job, parts, meta)


def _widened(empty: pd.DataFrame, has_gaps: bool) -> pd.DataFrame:
    return empty.reset_index(drop=True).reindex([0] if has_gaps else []).iloc[:0]


def _spans(rows: Array, starts: Array) -> Iterator[slice]:
    """Cut sorted rows where their partitions end. Those that are -1 come last, in a partition of their own."""
    placed = int(np.count_nonzero(rows >= 0))
    cuts = np.searchsorted(rows[:placed], starts).tolist()
    return (slice(*ends) for ends in pairwise([*cuts, len(rows)] if placed < len(rows) else cuts))


def _part(job: Job, build: Build, rows: Links, meta: pd.DataFrame | None = None) -> pd.DataFrame:
    (i, left), (j, right) = job.left.pieces(rows.i, job.runner), job.right.pieces(rows.j, job.runner)
    return job.runner.call(_assemble, build, rows._replace(i=i, j=j), left, right, meta)


def _assemble(
    build: Build, rows: Links, left: list[pd.DataFrame], right: list[pd.DataFrame], meta: pd.DataFrame | None
) -> pd.DataFrame:
    frame = build(rows, pd.concat(left), pd.concat(right))
    return frame if meta is None else as_dtypes_of(frame, meta)


def _numbered(frame: pd.DataFrame, start: int) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(start, start + len(frame)))


def _collection(job: Job, parts: list[pd.DataFrame], meta: pd.DataFrame) -> dd.DataFrame:
    with settings():
        return dd.from_delayed(job.runner.keep(parts), meta, verify_meta=False)
