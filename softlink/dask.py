"""The `.softcard` accessor of Dask DataFrames. Import this module to register it.

The stages are those of pandas tables, run as `dask.delayed` tasks on partitions and pairs of
partitions. Records stay on the workers; the client gets numbers, and decides from them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import pandas as pd

from . import _pipeline
from ._api import frames, merge
from ._columns import check_table
from ._labels import Hints, gather_hints
from ._options import Linking, parse
from ._resolve import Links
from ._runtime.arrays import Array, distinct
from ._runtime.runner import Runner
from ._runtime.work import Work

try:
    import dask
    import dask.dataframe as dd
    import distributed  # noqa: F401  (Its settings must exist before one of them is changed.)
    from dask.dataframe.extensions import register_dataframe_accessor
    from dask.delayed import Delayed
except ImportError as error:
    raise ModuleNotFoundError(
        'softlink.dask needs the dask extra. Run pip install "dask[dataframe,distributed]", '
        'or pip install ".[dask]" in a clone of softlink.',
        name=error.name,
    ) from error

__all__: list[str] = []


class _DelayedRunner(Runner):
    def call(self, task: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would take dataclasses apart in search of tasks, so it sees only the arguments that are tasks.
        lazy = {at: value for at, value in enumerate(arguments) if _is_lazy(value)}
        fixed = [None if at in lazy else value for at, value in enumerate(arguments)]
        name = f"softlink-{getattr(task, '__qualname__', 'task').strip('_')}"
        return dask.delayed(partial(_apply, task, fixed, list(lazy)), name=name, pure=False)(*lazy.values())

    def keep(self, results: list[Any]) -> list[Any]:
        return list(dask.persist(*results))

    def fetch(self, results: list[Any]) -> list[Any]:
        return list(dask.compute(*results))


def _is_lazy(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, Delayed)


def _apply(task: Callable[..., Any], fixed: list[Any], places: list[int], *values: Any) -> Any:
    computed = dict(zip(places, values, strict=True))
    return task(*(computed.get(at, value) for at, value in enumerate(fixed)))


@contextmanager
def _large_graphs() -> Iterator[None]:
    """Candidate pairs travel in the task graph on purpose: from there a lost worker's share is redone."""
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        yield


class _Job:
    """One call: both tables as partitions held by the workers, and the run on them."""

    def __init__(self, left: Any, right: Any, on: Any, keywords: Linking) -> None:
        self.options = options = parse(on, keywords)
        if right is not None and not isinstance(right, dd.DataFrame):
            check_table("right", right)
        tables = [left] if right is None else [left, right]
        metas = [table._meta if isinstance(table, dd.DataFrame) else table.iloc[:0] for table in tables]
        options.check_tables(metas[0], None if right is None else metas[1])
        if options.source == "given" and not isinstance(options.given, pd.MultiIndex):
            raise TypeError("candidates: an indexer needs whole tables. On Dask pass its pairs, or use block_on.")

        # The cluster supplies the parallelism and the progress display, unless asked.
        self.runner = runner = _DelayedRunner(Work(options.n_jobs or 1, False))
        with _large_graphs():
            parts = [runner.keep(self._partitions(table)) for table in tables]
            self.metas, self.parts = (metas[0], metas[-1]), (parts[0], parts[-1])
            hints = self._hints(keywords.get("labels"), right is None)
            self.linkage = _pipeline.link(_pipeline.examine(parts, options, hints, runner), runner)
        prepared = self.linkage.scored.tables
        self.options = prepared.options
        self.starts = prepared.left.row_starts, prepared.right.row_starts

    def _partitions(self, table: Any) -> list[Any]:
        return list(table.to_delayed()) if isinstance(table, dd.DataFrame) else [dask.delayed(table, pure=False)]

    def _hints(self, labels: Any, one_table: bool) -> Hints:
        left, right = self.metas
        if self.options.source == "given" or labels is not None:
            # The keys of a review table know rows by their values too; all else needs only the index.
            keyed = isinstance(labels, pd.DataFrame)
            columns = [self.options.named_columns(side) if keyed else [] for side in (0, 1)]
            left, right = (
                pd.concat(self.runner.fetch([part.filter(names) for part in parts]))
                for parts, names in zip(self.parts, columns, strict=True)
            )
        return gather_hints(self.options, left, None if one_table else right, labels)

    def frame(self, rows: Links, lead: int, build: Callable[..., pd.DataFrame], meta: pd.DataFrame) -> Any:
        """Build a partition of the result for each partition of the leading table."""
        place = np.searchsorted(self.starts[lead], np.where(rows[lead] < 0, self.starts[lead][-1], rows[lead]), "right")
        cuts = np.searchsorted(place, np.arange(1, len(self.starts[lead]) + 1))
        chunks = [rows.take(np.arange(*ends)) for ends in pairwise([*cuts, len(place)])]
        results = []
        for chunk in chunks if len(chunks[-1].i) else chunks[:-1]:
            (i, left), (j, right) = self._pieces(0, chunk.i), self._pieces(1, chunk.j)
            results.append(self.runner.call(_assemble, build, chunk._replace(i=i, j=j), left, right, meta))
        with _large_graphs():
            return dd.from_delayed(self.runner.keep(results), meta, verify_meta=False)

    def _pieces(self, side: int, rows: Array) -> tuple[Array, list[Any]]:
        """Take the wanted rows out of their partitions, and say where each then stands."""
        wanted, starts = distinct(rows[rows >= 0]), self.starts[side]
        held = zip(self.parts[side], np.split(wanted, np.searchsorted(wanted, starts[1:-1])), starts, strict=False)
        pieces = [self.runner.call(pd.DataFrame.take, part, at - start) for part, at, start in held if len(at)]
        return np.where(rows < 0, -1, np.searchsorted(wanted, rows)), pieces or [self.metas[side]]


def _assemble(build: Any, rows: Links, left: list[Any], right: list[Any], meta: pd.DataFrame) -> pd.DataFrame:
    frame = build(rows, pd.concat(left), pd.concat(right))
    # A gap turns integers into floats, and every partition must agree.
    return frame.astype({name: kind for name, kind in meta.dtypes.items() if isinstance(kind, np.dtype)})


def _no_links(*gaps: bool) -> Links:
    """Return rows that give a result its dtypes: none, or one with a gap on either side."""
    count = int(any(gaps))
    i, j = (np.full(count, -1 if gap else 0) for gap in gaps)
    return Links(i, j, np.zeros(count), np.zeros(count))


class DaskAccessor:
    """Fuzzy matching for a Dask DataFrame, with the keywords of `softlink.Linker`.

    Each method does the matching at once, and returns a Dask collection that is held by the workers.
    """

    def __init__(self, table: Any) -> None:
        self._table = table

    def match(self, right: Any = None, on: Any = None, **options: Unpack[Linking]) -> Any:
        """Find the links to a pandas or Dask table, or within this one.

        Parameters
        ----------
        right, on, **options
            As for `DataFrame.softcard.match`.

        Returns
        -------
        Dask DataFrame

        Examples
        --------
        >>> table = dd.from_pandas(pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]}), npartitions=2)
        >>> table.softcard.match(pd.DataFrame({"name": ["Quay, Zinc"]}), on="name").compute().index.tolist()
        [(1, 0)]
        """
        job = _Job(self._table, right, on, options)
        build = partial(frames.links_frame, options=replace(job.options, given=None))
        return job.frame(job.linkage.links, 0, build, build(_no_links(False, False), *job.metas))

    def merge(
        self,
        right: Any,
        how: str = "inner",
        on: Any = None,
        *,
        suffixes: tuple[str | None, str | None] = ("_x", "_y"),
        indicator: bool | str = False,
        validate: str | None = None,
        **options: Unpack[Linking],
    ) -> Any:
        """Join a pandas or Dask table on the links.

        Parameters
        ----------
        right, how, on, suffixes, indicator, validate, **options
            As for `DataFrame.softcard.merge`. An outer merge is not sorted: unlinked right rows come last.

        Returns
        -------
        Dask DataFrame

        Examples
        --------
        >>> table = dd.from_pandas(pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]}), npartitions=2)
        >>> table.softcard.merge(pd.DataFrame({"name": ["Quay, Zinc"], "id": [7]}), on="name")["id"].compute().tolist()
        [7]
        """
        join = merge.Join(how, suffixes, indicator=indicator, validate=validate)
        if right is None:
            check_table("right", right)
        job = _Job(self._table, right, on, options)
        merge.validate(job.linkage.links, join)
        rows = merge.merge_rows(job.linkage.links, job.starts[0][-1], job.starts[1][-1], how)
        build = partial(merge.merged_frame, join=join)
        sample = _no_links(bool((rows.i < 0).any()), bool((rows.j < 0).any()))
        meta = build(sample, *map(dd.utils.meta_nonempty, job.metas)).iloc[:0]
        return job.frame(rows, int(how == "right"), build, meta)

    def dedupe(self, on: Any = None, **options: Unpack[Linking]) -> Any:
        """Give the rows that are the same thing the same cluster id.

        Parameters
        ----------
        on, **options
            As for `DataFrame.softcard.dedupe`.

        Returns
        -------
        Dask Series
            Partitioned as the table is.

        Examples
        --------
        >>> table = dd.from_pandas(pd.DataFrame({"code": ["Q7", "K2", "q7"]}), npartitions=2)
        >>> table.softcard.dedupe(on="code").compute().tolist()
        [0, 1, 0]
        """
        job = _Job(self._table, None, on, options)
        job.options.check_clustering()
        ids = np.split(job.linkage.entities.ids, job.starts[0][1:-1])
        parts = [job.runner.call(_cluster_series, *part) for part in zip(job.parts[0], ids, strict=True)]
        meta = _cluster_series(job.metas[0], ids[0][:0])
        with _large_graphs():
            return dd.from_delayed(job.runner.keep(parts), meta, self._table.divisions, verify_meta=False)


def _cluster_series(table: pd.DataFrame, ids: Array) -> pd.Series:
    return pd.Series(ids, table.index, name="cluster")


register_dataframe_accessor("softcard")(DaskAccessor)
