"""The `.softcard` accessor of Dask DataFrames. Import this module to register it.

Each call deals the rows into groups that the workers link one by one, under one model.
"""

from functools import partial
from typing import Unpack

import pandas as pd

from ._core.checks import check_table
from ._driver.options import Columns, Linking, Options, parse, with_columns
from ._results.consolidate import Agg, Prefer, check_consolidating
from ._results.merge import Join, Suffixes

try:
    import dask.dataframe as dd
    from dask.dataframe.extensions import register_dataframe_accessor
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] not in ("dask", "distributed"):
        raise  # Dask is there, and what it lacks is the news.
    raise ModuleNotFoundError(
        'softlink.dask needs the dask extra. Run pip install "dask[dataframe,distributed]", '
        'or pip install ".[dask]" in a clone of softlink.',
        name=error.name,
    ) from error

from ._dask import entities, frames, ids
from ._dask.driver import link
from ._dask.ids import Order, order_of
from ._dask.partitions import source_of

__all__: list[str] = []


class DaskAccessor:
    """Fuzzy matching for a Dask DataFrame, with the keywords of `softlink.Linker`.

    Each method does the matching at once, and returns a Dask collection.
    """

    def __init__(self, table: dd.DataFrame) -> None:
        self._table = table

    def _options(self, right: dd.DataFrame | pd.DataFrame | None, on: Columns, keywords: Linking) -> Options:
        if isinstance(keywords.get("previous"), dd.Series):  # It is read along with the table.
            keywords = keywords | {"previous": pd.Series()}
        options = parse(on, keywords, may_lack=True)
        if not options.lacks_columns:
            return options
        return with_columns(options, [source_of(table) for table in (self._table, right) if table is not None])

    def match(
        self, right: dd.DataFrame | pd.DataFrame | None = None, on: Columns = None, **options: Unpack[Linking]
    ) -> dd.DataFrame:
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
        parsed = self._options(right, on, options)
        return frames.match_frame(link(frames.links_of_group, self._table, right, parsed, options), parsed)

    def merge(
        self,
        right: dd.DataFrame | pd.DataFrame,
        how: str = "inner",
        on: Columns = None,
        *,
        suffixes: Suffixes = ("_x", "_y"),
        indicator: bool | str = False,
        validate: str | None = None,
        **options: Unpack[Linking],
    ) -> dd.DataFrame:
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
        join = Join(how, suffixes, indicator=indicator, validate=validate)
        if right is None:
            check_table("right", right)
        parsed = self._options(right, on, options)
        linked = link(frames.links_of_group, self._table, right, parsed, options)
        return frames.merged_frame(linked, parsed, join)

    def dedupe(self, on: Columns = None, **options: Unpack[Linking]) -> dd.Series:
        """Give the rows that are the same thing the same cluster id.

        Parameters
        ----------
        on, **options
            As for `DataFrame.softcard.dedupe`.

        Returns
        -------
        Dask Series
            Derived from the table, so that `table.assign(id=ids)` puts each id on its row.

        Examples
        --------
        >>> table = dd.from_pandas(pd.DataFrame({"code": ["Q7", "K2", "q7"]}), npartitions=2)
        >>> table.softcard.dedupe(on="code").compute().tolist()
        [0, 1, 0]
        """
        parsed = self._options(None, on, options)
        parsed.check_clustering()
        table = self._table.optimize()  # Or Dask might read other partitions than its divisions speak of.
        order = order_of(self._table)
        finish = partial(entities.clusters_of_group, order)
        linked = link(finish, table, None, parsed, options, whole_rows=order is Order.SHUFFLED)
        return ids.as_series(self._table, order, linked, entities.ids_by_chunk(linked))

    def consolidate(
        self,
        on: Columns = None,
        *,
        agg: Agg = None,
        prefer: Prefer = None,
        indicator: bool = False,
        **options: Unpack[Linking],
    ) -> dd.DataFrame:
        """Build one row for each cluster that `dedupe` finds.

        Parameters
        ----------
        on, agg, prefer, indicator, **options
            As for `DataFrame.softcard.consolidate`.

        Returns
        -------
        Dask DataFrame
            The table's columns, indexed by the ids that `dedupe` gives.

        Examples
        --------
        >>> table = dd.from_pandas(pd.DataFrame({"code": ["Q7", "K2", "q7"], "spent": [1, 2, 3]}), npartitions=2)
        >>> table.softcard.consolidate(on="code", agg={"spent": "sum"})["spent"].compute().tolist()
        [4, 2]
        """
        check_consolidating(self._table._meta, agg, prefer, indicator)
        parsed = self._options(None, on, options)
        parsed.check_clustering()
        clues = entities.whole_prefer_clues(self._table, prefer)
        finish = partial(entities.golden_of_group, order_of(self._table), agg, prefer, indicator, clues)
        return entities.golden_frame(link(finish, self._table, None, parsed, options, whole_rows=True))


register_dataframe_accessor("softcard")(DaskAccessor)
