"""One call on Dask: the checks, the tables and the run on them."""

from dataclasses import dataclass

import dask.dataframe as dd
import pandas as pd

from .._api.cautions import warn_of_overruled
from .._api.driver import examine
from .._api.options import Options
from .._api.spread import SpreadLinkage, link_spread
from .._core.select import check_table
from .._core.work import Work
from .._review.hints import gather_hints
from .runner import DaskRunner
from .table import HeldTable


@dataclass(frozen=True)
class Job:
    """A finished run. With one table, `right` is `left`."""

    left: HeldTable
    right: HeldTable
    linkage: SpreadLinkage
    runner: DaskRunner


def run(left: dd.DataFrame, right: dd.DataFrame | pd.DataFrame | None, options: Options, labels: object) -> Job:
    """Link a Dask table to another table, or to itself."""
    _check(left, right, options)
    # The cluster supplies the parallelism and the progress display, unless asked.
    runner = DaskRunner(Work(options.n_jobs or 1, False))
    tables = [HeldTable.of(table, runner) for table in ([left] if right is None else [left, right])]

    outlines = [table.empty for table in tables]
    if options.given is not None or labels is not None:
        # The keys of a review table know rows by their values too; all else needs only the index.
        keyed = isinstance(labels, pd.DataFrame)
        outlines = [
            table.fetch(options.named_columns(side) if keyed else [], runner) for side, table in enumerate(tables)
        ]
    hints = gather_hints(options, outlines[0], None if right is None else outlines[1], labels)

    candidates = examine([table.parts for table in tables], options, hints, runner)
    linkage = link_spread(candidates, runner)
    warn_of_overruled(linkage.tables, hints, outlines[0].index, outlines[-1].index)
    return Job(tables[0], tables[-1], linkage, runner)


def _check(left: dd.DataFrame, right: dd.DataFrame | pd.DataFrame | None, options: Options) -> None:
    if isinstance(right, dd.DataFrame):
        right = right._meta
    elif right is not None:
        check_table("right", right)
    options.check_tables(left._meta, right)
    if options.given is not None and not isinstance(options.given, pd.MultiIndex):
        raise TypeError("candidates: an indexer needs whole tables. On Dask pass its pairs, or use block_on.")
