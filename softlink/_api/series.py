"""The `.softcard` accessor of a Series."""

import numpy as np
import pandas as pd

from .._core.cells import Reader
from .._core.checks import check_missing_value
from .._core.work import Work
from ..fields import Field
from ..measures import Measure
from . import compare
from .known import Known
from .spellings import standards_of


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
