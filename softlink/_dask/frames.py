"""Links and joins as Dask DataFrames. Each partition is built as pandas' whole result is."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._api import frames, merge
from .._cluster import Links
from .._core.arrays import Array, distinct, locate, part_of, places_by, starts_of
from .._core.peers import stacked
from .job import Job
from .runner import DaskRunner, settings
from .table import HeldTable, as_dtypes_of

Build: TypeAlias = Callable[[Links, pd.DataFrame, pd.DataFrame], pd.DataFrame]

_LEFT, _RIGHT = 0, 1
_NO_LINKS = Links(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))


class _Needs(NamedTuple):
    """What the client must know of the pairs of rows in one partition of the result."""

    rows: int
    parts: list[list[int]]  # The partitions of each table that hold them.
    has_gaps: list[bool]  # Whether any lacks its row of each table.


def match_frame(job: Job) -> dd.DataFrame:
    """Return the links, partitioned as the left table is."""
    options = replace(job.linkage.tables.options, keywords={}, given=None, previous=None)  # These may be large.
    build, rows = partial(frames.links_frame, options=options), job.runner.keep(_links_by_partition(job, _LEFT))
    parts = [_part(job, build, *part) for part in zip(rows, _needs(job, rows), strict=True)]
    return collection(parts, build(_NO_LINKS, job.left.empty, job.right.empty), job.runner)


def merged_frame(job: Job, join: merge.Join) -> dd.DataFrame:
    """Return the joined table, partitioned as its leading table is."""
    runner, build = job.runner, partial(merge.merged_frame, join=join)
    if join.validate is not None:
        merge.validate(runner.fetch([runner.call(merge.crowded, links) for links in job.linkage.links]), join)
    rows = _merge_rows(job, _RIGHT if join.how == "right" else _LEFT, join.how)
    if join.how == "outer":
        rows += [runner.call(_without_left, part) for part in _merge_rows(job, _RIGHT, "right")]
    rows = runner.keep(rows)
    needs = _needs(job, rows)

    # A gap widens a dtype, as from int to float. One anywhere in the result does so in every partition.
    has_gaps = np.any([part.has_gaps for part in needs], axis=0)
    meta = build(_NO_LINKS, _widened(job.left.empty, has_gaps[_LEFT]), _widened(job.right.empty, has_gaps[_RIGHT]))
    parts = [
        runner.call(_numbered, _part(job, build, own_rows, own_needs), meta, start)
        for own_rows, own_needs, start in zip(rows, needs, starts_of([part.rows for part in needs]), strict=False)
    ]
    return collection(parts, meta, runner)


def collection(parts: list[pd.DataFrame], meta: pd.DataFrame, runner: DaskRunner) -> dd.DataFrame:
    """Return partitions as a Dask DataFrame that the workers hold."""
    with settings():
        return dd.from_delayed(runner.hand_over(parts), meta, verify_meta=False)


def _links_by_partition(job: Job, side: int) -> list[Links]:
    """Shuffle the links to the partitions of one table."""
    runner, table = job.runner, (job.left, job.right)[side]
    senders = [runner.call(_dealt, links, side, table.starts) for links in job.linkage.links]
    return [runner.call(_by_left_row, pieces) for pieces in runner.exchange(senders, len(table.parts))]


def _dealt(links: Links, side: int, starts: Array) -> list[Links]:
    return [links.take(at) for at in places_by(part_of(starts, links[side]), len(starts) - 1)]


def _by_left_row(pieces: list[Links]) -> Links:
    links = Links(*stacked(pieces))
    return links.take(np.argsort(links.i, kind="stable"))  # The links of one row keep their order.


def _merge_rows(job: Job, side: int, how: str) -> list[Links]:
    """Return, for each partition of one table, its links and those of its unlinked rows that `how` keeps."""
    spans = [range(*span) for span in pairwise((job.left, job.right)[side].starts)]
    return [
        job.runner.call(merge.merge_rows, links, *((span, range(0)) if side == _LEFT else (range(0), span)), how)
        for links, span in zip(_links_by_partition(job, side), spans, strict=True)
    ]


def _without_left(rows: Links) -> Links:
    return rows.take(rows.i < 0)


def _needs(job: Job, rows: list[Links]) -> list[_Needs]:
    return job.runner.fetch([job.runner.call(_needs_of, part, job.left.starts, job.right.starts) for part in rows])


def _needs_of(rows: Links, *starts: Array) -> _Needs:
    parts = [distinct(part_of(own, at[at >= 0])).tolist() for own, at in zip(starts, rows[:2], strict=True)]
    return _Needs(len(rows.i), parts, [-1 in at for at in rows[:2]])


def _widened(empty: pd.DataFrame, has_gaps: bool) -> pd.DataFrame:
    return empty.reset_index(drop=True).reindex([0] if has_gaps else []).iloc[:0]


def _part(job: Job, build: Build, rows: Links, needs: _Needs) -> pd.DataFrame:
    def pieces(side: int, table: HeldTable) -> list[pd.DataFrame]:
        taken = [job.runner.call(_taken, table.parts[at], table.starts[at], rows, side) for at in needs.parts[side]]
        return taken or [table.empty]

    return job.runner.call(_assemble, build, rows, pieces(_LEFT, job.left), pieces(_RIGHT, job.right))


def _taken(part: pd.DataFrame, start: int, rows: Links, side: int) -> pd.DataFrame:
    """Take the rows that some pairs need out of the partition that begins at `start`."""
    at = rows[side] - start
    return part.take(distinct(at[(at >= 0) & (at < len(part))]))


def _assemble(build: Build, rows: Links, left: list[pd.DataFrame], right: list[pd.DataFrame]) -> pd.DataFrame:
    i, j = (locate(distinct(at[at >= 0]), at) for at in rows[:2])
    return build(rows._replace(i=i, j=j), pd.concat(left), pd.concat(right))


def _numbered(frame: pd.DataFrame, meta: pd.DataFrame, start: int) -> pd.DataFrame:
    return as_dtypes_of(frame, meta).set_axis(pd.RangeIndex(start, start + len(frame)))
