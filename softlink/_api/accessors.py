"""The `.softcard` accessors of a DataFrame and of a Series. They hold no state but their data."""

from collections.abc import Hashable
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from .._core.cells import Reader
from .._core.checks import check_integer, check_missing_value, check_table
from .._core.work import Work
from .._driver.options import Columns, Comparing, Linking, parse
from .._explain.explanation import Explanation
from .._results import entities, merge
from .._results.consolidate import Agg, Prefer, check_consolidating
from .._results.known import Known
from .._results.merge import Suffixes
from .._results.spellings import standards_of
from ..fields import Field
from ..measures import Measure
from . import compare
from .linker import Linker


class TableAccessor:
    """Fuzzy matching for a DataFrame. `softlink.Linker` describes the keywords."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def _fit(self, right: pd.DataFrame | None, on: Columns, options: Linking) -> Linker:
        if right is not None:
            check_table("right", right)
        return Linker(on, **options).fit(self._table, right)

    def match(self, right: pd.DataFrame | None = None, on: Columns = None, **options: Unpack[Linking]) -> pd.DataFrame:
        """Find the links to another table, or within this one.

        Parameters
        ----------
        right : DataFrame, optional
            The other table. Without it, each link is (later row, earlier row) of this one.
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        **options
            Any keyword of `softlink.Linker`.

        Returns
        -------
        DataFrame
            On a MultiIndex of (left label, right label): `score`, `probability`, and the compared
            values side by side. Rows follow the left table, best link first.

        Examples
        --------
        >>> left = pd.DataFrame({"name": ["Oak Mill Bakery", "Zinc Quay Marine"]})
        >>> right = pd.DataFrame({"name": ["Marine, Zinc Quay", "Oakmill Bakery"]})
        >>> left.softcard.match(right, on="name").index.tolist()
        [(0, 1), (1, 0)]
        """
        return self._fit(right, on, options).match()

    def lookup(self, right: pd.DataFrame, on: Columns = None, **options: Unpack[Linking]) -> pd.DataFrame:
        """Give each row one partner at most in another table, and say which need a look.

        Parameters
        ----------
        right : DataFrame
            The table in which to look.
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        **options
            As for `match`, but `top_k` is the number of alternatives, by default two.

        Returns
        -------
        DataFrame
            Indexed like the left table. `right` is the partner's label. `status` is "sure"; "doubtful", where the
            partner is only the best guess; or "none", where it is missing. Then come the `probability`, the `score`,
            the compared values side by side, and `alternatives`: the labels of the next best rows.

        Examples
        --------
        >>> typed = pd.DataFrame({"name": ["Oakmill Bakery", "Fir Lane Tiles"]})
        >>> firms = pd.DataFrame({"name": ["Zinc Quay Marine", "Oak Mill Bakery"]}, index=["z", "o"])
        >>> typed.softcard.lookup(firms, on="name")["status"].tolist()
        ['sure', 'none']
        """
        check_table("right", right)
        if (top_k := options.get("top_k")) is None:
            return self._fit(right, on, options).lookup()
        return self._fit(right, on, options | {"top_k": check_integer("top_k", top_k) + 1}).lookup(top_k=top_k)

    def merge(
        self,
        right: pd.DataFrame,
        how: str = "inner",
        on: Columns = None,
        *,
        suffixes: Suffixes = ("_x", "_y"),
        sort: bool = False,
        indicator: bool | str = False,
        validate: str | None = None,
        **options: Unpack[Linking],
    ) -> pd.DataFrame:
        """Join another table on the links, as `pandas.merge` joins on equal keys.

        Parameters
        ----------
        right : DataFrame
            The other table.
        how : {"inner", "left", "right", "outer"}, default "inner"
            Which unlinked rows to keep.
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        suffixes : pair of str, default ("_x", "_y")
            For columns that both tables have, the compared ones included.
        sort : bool, default False
            Order the rows by the compared columns, as an outer merge always does.
        indicator : bool or str, default False
            Add a column, `_merge` unless it is named, that says "left_only", "right_only" or "both".
        validate : {"1:1", "m:1", "1:m", "m:m"} or pandas' long names, optional
            Raise `pandas.errors.MergeError` if the links give a row more partners than this allows.
        **options
            As for `match`.

        Returns
        -------
        DataFrame
            The columns of both tables, then `score` and `probability`.

        Examples
        --------
        >>> left = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]})
        >>> right = pd.DataFrame({"name": ["Mill, Oak"], "staff": [7]})
        >>> left.softcard.merge(right, on="name", how="left")["staff"].tolist()
        [7.0, nan]
        """
        check_table("right", right)
        join = merge.Join(how, suffixes, sort, indicator, validate)
        return self._fit(right, on, options).merge(**vars(join))

    def dedupe(self, on: Columns = None, **options: Unpack[Linking]) -> pd.Series:
        """Give the rows that are the same thing the same cluster id.

        Parameters
        ----------
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        **options
            As for `match`, but for `relationship` and `top_k`.

        Returns
        -------
        Series
            Cluster ids, numbered from 0 in order of first appearance, aligned with the table. With
            `previous`, rows keep their earlier ids, and `attrs["changes"]` lists the exceptions.

        Examples
        --------
        >>> pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", "OAK MILL."]}).softcard.dedupe(on="name").tolist()
        [0, 1, 0]
        """
        return self._fit(None, on, options).dedupe()

    def drop_duplicates(
        self,
        on: Columns = None,
        *,
        subset: Columns = None,
        keep: str | Literal[False] = "central",
        ignore_index: bool = False,
        **options: Unpack[Linking],
    ) -> pd.DataFrame:
        """Keep one row of each cluster that `dedupe` finds.

        Parameters
        ----------
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        subset : label, field or list of them
            Another name for `on`, as in pandas.
        keep : {"central", "first", "last", "complete", False}, default "central"
            The row most like the rest of its cluster, the first, the last, or the one with fewest gaps.
            False keeps only the rows that have no duplicate.
        ignore_index : bool, default False
            Number the rows afresh.
        **options
            As for `dedupe`.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", "OAK MILL."]}).softcard.drop_duplicates(on="name")
                name
        0   Oak Mill
        1  Zinc Quay
        """
        entities.check_keep(keep)
        if subset is not None and on is not None:
            raise TypeError("subset is another name for on. Pass only one of them.")
        return self._fit(None, on if subset is None else subset, options).drop_duplicates(
            keep=keep, ignore_index=ignore_index
        )

    def consolidate(
        self,
        on: Columns = None,
        *,
        agg: Agg = None,
        prefer: Prefer = None,
        indicator: bool = False,
        **options: Unpack[Linking],
    ) -> pd.DataFrame:
        """Build one row for each cluster that `dedupe` finds.

        Each cell is the commonest value that is not missing, in its commonest spelling. Ties go to
        the row most like the rest. Columns that belong together, as those of an address do, come from one row.

        Parameters
        ----------
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them, and says which in the result's `attrs`.
        agg : dict, optional
            From a column to what `groupby.agg` takes for it, such as "sum", in place of the vote.
        prefer : label, list of labels or dict, optional
            Trust some rows more: those with the highest value in a column, such as the time of the last
            update. A dict gives each column "max", "min" or a list of its values, the best first. Each
            cell then comes from the most trusted rows that have a value.
        indicator : bool, default False
            Add two columns: `rows`, the entity's number of rows, and `conflicts`, the names of the
            columns in which they differ.
        **options
            As for `dedupe`.

        Returns
        -------
        DataFrame
            The table's columns, indexed by the ids that `dedupe` gives.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", "OAK MILL.", "Oak Mill"], "spent": [1, 2, 3, 4]})
        >>> table.softcard.consolidate(on="name", agg={"spent": "sum"})
                      name  spent
        cluster
        0         Oak Mill      8
        1        Zinc Quay      2
        """
        check_consolidating(self._table, agg, prefer, indicator)
        return self._fit(None, on, options).consolidate(agg=agg, prefer=prefer, indicator=indicator)

    def compare(
        self,
        right: pd.DataFrame | None = None,
        on: Columns = None,
        *,
        missing_value: float = np.nan,
        **options: Unpack[Comparing],
    ) -> pd.DataFrame:
        """Score candidate pairs, and decide nothing.

        Parameters
        ----------
        right : DataFrame, optional
            The other table. Without it, pairs are within this one.
        on : label, field or list of them
            The columns to compare.
        missing_value : float, default NaN
            The score where either value is missing.
        **options
            `left_on`, `right_on`, `block_on`, `candidates`, `measure`, `reader`, `n_jobs` and
            `progress`, as for `softlink.Linker`.

        Returns
        -------
        DataFrame
            On a MultiIndex of the pairs, one column of similarities for each compared column.

        Examples
        --------
        >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["Mill, Oak", None]})
        >>> left.softcard.compare(right, on="name", candidates="all")["name"].tolist()
        [1.0, nan]
        """
        parsed = parse(on, options, Comparing)
        if right is not None:
            check_table("right", right)
        return compare.compare(self._table, right, parsed, check_missing_value(missing_value))

    def explain(
        self,
        right: pd.DataFrame | None = None,
        on: Columns = None,
        *,
        pair: tuple[Hashable, Hashable],
        **options: Unpack[Linking],
    ) -> Explanation:
        """Say why a pair is, or is not, a link. To ask about many, fit a `Linker` once.

        Parameters
        ----------
        right : DataFrame, optional
            The other table.
        on : label, field or list of them, optional
            The columns to compare. Default: softlink chooses them.
        pair : tuple
            (left label, right label).
        **options
            As for `match`.

        Returns
        -------
        Explanation
            A DataFrame with one row for each token, shown with the verdict and the best rivals.

        Examples
        --------
        >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["Oak Mill Ltd"]})
        >>> why = left.softcard.explain(right, on="name", pair=(0, 0))
        >>> why.loc[why["left_over"], "token"].tolist()
        ['ltd']
        """
        return self._fit(right, on, options).explain(pair)


class SeriesAccessor:
    """Similarity, search and standard spellings for a Series of texts."""

    def __init__(self, series: pd.Series) -> None:
        self._series = series

    def similarity(
        self,
        other: pd.Series,
        measure: str | Measure | None = None,
        *,
        missing_value: float = np.nan,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.Series:
        """Score each row against the row of `other` with the same label.

        Parameters
        ----------
        other : Series
            Aligned on the index, as in arithmetic.
        measure : str or measure, optional
            As for `softlink.Linker`. Token weights come from both Series.
        missing_value : float, default NaN
            The score where either value is missing.
        reader, n_jobs, progress
            As for `softlink.Linker`.

        Returns
        -------
        Series

        Examples
        --------
        >>> pd.Series(["Oak Mill", "Elm"]).softcard.similarity(pd.Series(["Mill, Oak", "Fir"])).tolist()
        [1.0, 0.0]
        """
        scores = compare.aligned_similarity(self._series, other, measure, reader, Work(n_jobs, progress))
        return scores.fillna(check_missing_value(missing_value))

    def search(
        self,
        query: object,
        top_k: int | None = None,
        measure: str | Measure | None = None,
        *,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.Series:
        """Rank the rows against a query.

        Parameters
        ----------
        query : str
            What to look for.
        top_k : int, optional
            How many rows to return. Default: all that are not missing.
        measure : str or measure, optional
            As for `softlink.Linker`. Token weights come from the rows.
        reader, n_jobs, progress
            As for `softlink.Linker`.

        Returns
        -------
        Series
            Scores by row label, best first.

        Examples
        --------
        >>> pd.Series(["a gold truck", "a silver van"]).softcard.search("silver", top_k=1).index.tolist()
        [1]
        """
        return compare.search(self._series, query, top_k, measure, reader, Work(n_jobs, progress))

    def standardize(
        self,
        reference: pd.Series | None = None,
        *,
        known: Known = None,
        field: type[Field] | None = None,
        measure: str | Measure | None = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.Series:
        """Replace each value with the usual spelling of the thing that it names.

        Parameters
        ----------
        reference : Series or list, optional
            The right spellings. A value becomes missing if none of them fits, or two fit equally.
            Default: the commonest spelling in the Series itself.
        known : dict, Series, table from `spellings` or the path of its CSV file, optional
            The standard of some values. It holds however they are cased or spaced, and for new spellings that are
            nearest to them. A missing standard leaves a value as it is.
        field : class from `softlink.fields`, optional
            What the values are. Default: inferred.
        measure, min_probability, min_score, reader, n_jobs, progress
            As for `softlink.Linker`.

        Returns
        -------
        Series
            With the same index, name and missing values.

        Examples
        --------
        >>> vendors = pd.Series(["Oak Mill", "OAK MILL.", "Zinc Quay", "Oak Mill"])
        >>> vendors.softcard.standardize().tolist()
        ['Oak Mill', 'Oak Mill', 'Zinc Quay', 'Oak Mill']
        >>> vendors.softcard.standardize(["Mill, Oak", "Elm Yard"]).tolist()
        ['Mill, Oak', 'Mill, Oak', nan, 'Mill, Oak']
        """
        deciding = {"measure": measure, "min_probability": min_probability, "min_score": min_score}
        keywords = {**deciding, "reader": reader, "n_jobs": n_jobs, "progress": progress}
        return standards_of(self._series, reference, known, field, keywords).applied(self._series)

    def spellings(
        self,
        reference: pd.Series | None = None,
        *,
        known: Known = None,
        field: type[Field] | None = None,
        measure: str | Measure | None = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """List what `standardize` would do, as a table to read, edit, keep and pass back as `known`.

        Parameters
        ----------
        reference, known, field, measure, min_probability, min_score, reader, n_jobs, progress
            As for `standardize`.

        Returns
        -------
        DataFrame
            Indexed by distinct value, the largest entities first: the `standard`, the value's number of `rows`, and
            the `probability` that it belongs there or, if it is alone, that no other value is the same thing.

        Examples
        --------
        >>> vendors = pd.Series(["Zinc Quay", "Oak Mill", "OMB", "Oak Mill"])
        >>> vendors.softcard.spellings(known={"OMB": "Oak Mill"})["standard"].to_dict()
        {'Oak Mill': 'Oak Mill', 'OMB': 'Oak Mill', 'Zinc Quay': 'Zinc Quay'}
        """
        deciding = {"measure": measure, "min_probability": min_probability, "min_score": min_score}
        keywords = {**deciding, "reader": reader, "n_jobs": n_jobs, "progress": progress}
        return standards_of(self._series, reference, known, field, keywords).table()
