"""The fitted, reusable form of every table method."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import fields
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import _store
from .._columns import Reader
from .._engine import frames
from .._engine.explain import account
from .._engine.fit import Fit, gather_hints
from .._engine.options import Options
from .._engine.run import Run
from .._runtime.checks import check_flag, check_integer
from .explanation import Explanation


class Linker:
    """Link two tables, or find the duplicates in one, and keep what was learned.

    Parameters
    ----------
    on : label or list of labels, optional
        The columns to compare, named alike in both tables.
    left_on, right_on : label or list of labels, optional
        The same, where their names differ.
    block_on : label or list of labels, optional
        Columns that must be equal. All pairs within a block are compared, unless `candidates` says otherwise.
    candidates : {"search", "all"}, MultiIndex or recordlinkage indexer, optional
        The pairs to compare. Default: the built-in search.
    measure : str, measure or dict, optional
        "sc1", "sc2", "sc3", "bigrams", "cosine", "tfidf", "soft_tfidf", "levenshtein", "jaro_winkler",
        "digits", "amount", an object from `softlink.measures`, or a dict with one for each column.
        Default: "sc3" for text, "digits" for dates, phones and whole numbers, "amount" for other numbers.
    weights : list or dict, optional
        The weight of each column. Default: learned from the tables.
    min_probability : float, optional
        Overrides the automatic cut-off.
    min_score : float, optional
        Replaces the automatic decision: every candidate with at least this score is a link.
    relationship : {"auto", "1:1", "m:1", "1:m", "m:m"}, default "auto"
        As pandas' `validate`, but enforced. "auto" lets the inferred relationship shape the
        probabilities, and treats copies of a row alike.
    top_k : int, optional
        At most this many links for each left row.
    classifier : recordlinkage or scikit-learn classifier, optional
        Decides in place of the built-in model. A copy is trained.
    labels : Series of bool on a MultiIndex, or a filled-in table from `review`, optional
        Known pairs. They are final, and the model learns from them.
    reader : "auto", None or callable, default "auto"
        "auto" gives numbers, dates and phone numbers one spelling; None takes cells as they are
        written; a function takes a Series and returns its rows as strings.
    n_jobs : int, optional
        Threads. Default: all cores.
    progress : bool, optional
        Show a progress bar. Default: once the work has taken a few seconds.

    Examples
    --------
    >>> firms = pd.DataFrame({"name": ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books"]})
    >>> linker = Linker(on="name").fit(firms)
    >>> linker.match(pd.DataFrame({"name": ["Elm Yard Boks"]})).index.tolist()
    [(0, 2)]
    """

    def __init__(
        self,
        on: Hashable | list[Any] | None = None,
        *,
        left_on: Hashable | list[Any] | None = None,
        right_on: Hashable | list[Any] | None = None,
        block_on: Hashable | list[Any] | None = None,
        candidates: Any = None,
        measure: Any = None,
        weights: Any = None,
        min_probability: float | None = None,
        min_score: float | None = None,
        relationship: str = "auto",
        top_k: int | None = None,
        classifier: Any = None,
        labels: pd.Series | pd.DataFrame | None = None,
        reader: Reader = "auto",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self._options = Options(
            on, left_on, right_on, block_on, candidates, measure, weights, min_probability, min_score,
            relationship, top_k, classifier, reader, n_jobs, progress,
        )  # fmt: skip
        self._labels = labels
        self._fit: Fit | None = None

    def fit(
        self,
        left: pd.DataFrame,
        right: pd.DataFrame | None = None,
        *,
        labels: pd.Series | pd.DataFrame | None = None,
    ) -> Self:
        """Learn from two tables, or from one.

        Parameters
        ----------
        left : DataFrame
            A table.
        right : DataFrame, optional
            The reference table. Without it, `left` is compared with itself and is the reference.
        labels : Series or DataFrame, optional
            Known pairs, in place of those given to the constructor.

        Returns
        -------
        self

        Examples
        --------
        >>> Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Oak Mill."]})).summary()["links"]
        1
        """
        hints = gather_hints(self._options, left, right, self._labels if labels is None else labels)
        # Copies, so that later edits to the user's tables cannot shift the results.
        self._fit = Fit(self._options, left.copy(), None if right is None else right.copy(), hints)
        return self

    @property
    def _fitted(self) -> Fit:
        if self._fit is None:
            raise AttributeError("This Linker is not fitted. Call .fit(left, right) or .fit(table) first.")
        return self._fit

    def _on(self, left: Any, right: pd.DataFrame | None) -> tuple[Run, pd.DataFrame, pd.DataFrame]:
        return self._fitted.on(pd.DataFrame([left]) if isinstance(left, Mapping | pd.Series) else left, right)

    def match(self, left: Any = None, right: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the links of the fitted tables, or of new rows.

        Parameters
        ----------
        left : DataFrame, or one row as a Series or dict, optional
            New rows to match against the reference, which is not indexed again.
        right : DataFrame, optional
            A new reference.

        Returns
        -------
        DataFrame
            On a MultiIndex of (left label, right label): `score`, `probability`, and the compared
            values side by side. Its `attrs` hold the `relationship` and the `cutoff`.

        Examples
        --------
        >>> linker = Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]}))
        >>> linker.match({"name": "Quay, Zinc"})["name_right"].tolist()
        ['Zinc Quay']
        """
        run, left, right = self._on(left, right)
        links = frames.links_frame(run.links, left, right, self._options)
        links.attrs.update(relationship=run.relationship, cutoff=run.cutoff)
        return links

    def merge(
        self,
        left: Any = None,
        right: pd.DataFrame | None = None,
        *,
        how: str = "inner",
        suffixes: tuple[str | None, str | None] = ("_x", "_y"),
    ) -> pd.DataFrame:
        """Join on the links, as `pandas.merge` joins on equal keys.

        Parameters
        ----------
        left, right : DataFrame, optional
            As for `match`.
        how : {"inner", "left", "right", "outer"}, default "inner"
            Which unlinked rows to keep.
        suffixes : pair of str, default ("_x", "_y")
            For columns that both tables have, the compared ones included.

        Returns
        -------
        DataFrame
            The columns of both tables, then `score` and `probability`.

        Examples
        --------
        >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["OAK MILL"], "id": [7]})
        >>> Linker(on="name").fit(left, right).merge().columns.tolist()
        ['name_x', 'name_y', 'id', 'score', 'probability']
        """
        frames.check_merge(how, suffixes)
        run, left, right = self._on(left, right)
        rows = frames.merge_rows(run.links, len(left), len(right), how)
        if how == "outer":
            rows = frames.by_keys(rows, left, right, self._options)
        return frames.merged_frame(rows, left, right, suffixes)

    def _clustered(self) -> Fit:
        if self._fitted.right is not None:
            raise ValueError("This Linker was fitted on two tables. To find duplicates, fit it on one.")
        self._options.check_clustering()
        return self._fitted

    def dedupe(self) -> pd.Series:
        """Return the cluster of each row of the one fitted table.

        Returns
        -------
        Series
            Cluster ids, numbered from 0 in order of first appearance, aligned with the table.

        Examples
        --------
        >>> Linker(on="code").fit(pd.DataFrame({"code": ["Q7", "K2", "q7"]})).dedupe().tolist()
        [0, 1, 0]
        """
        fit = self._clustered()
        return pd.Series(fit.run.clusters, fit.left.index, name="cluster", copy=True)

    def drop_duplicates(self, *, keep: str = "central", ignore_index: bool = False) -> pd.DataFrame:
        """Return one row for each cluster of the one fitted table.

        Parameters
        ----------
        keep : {"central", "first", "last", "complete"}, default "central"
            The row most like the rest of its cluster, the first, the last, or the one with fewest gaps.
        ignore_index : bool, default False
            Number the rows afresh.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> table = pd.DataFrame({"code": ["Q7", "q7"], "size": [None, 3]})
        >>> Linker(on="code").fit(table).drop_duplicates(keep="complete").index.tolist()
        [1]
        """
        frames.check_keep(keep)
        check_flag("ignore_index", ignore_index)
        fit = self._clustered()
        kept = fit.left.take(frames.survivors(fit.run, fit.left, keep))
        return kept.reset_index(drop=True) if ignore_index else kept

    def explain(
        self, pair: tuple[Hashable, Hashable], left: Any = None, right: pd.DataFrame | None = None
    ) -> Explanation:
        """Say why a pair is, or is not, a link.

        Parameters
        ----------
        pair : tuple
            (left label, right label).
        left, right : DataFrame, optional
            As for `match`.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]})).explain((1, 0)).lost_at
        'search'
        """
        return Explanation._of(account(*self._on(left, right), pair))

    def review(self, n: int = 20) -> pd.DataFrame:
        """Return the pairs most worth labelling.

        Parameters
        ----------
        n : int, default 20
            How many.

        Returns
        -------
        DataFrame
            As from `match`, with an empty `match` column. Fill it with True and False, and pass
            the table as `labels`. Rows left empty are ignored.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill Bakery", "Oak Hill Bakery"]})
        >>> pairs = Linker(on="name").fit(table).review(1).assign(match=False)
        >>> Linker(on="name").fit(table, labels=pairs).dedupe().tolist()
        [0, 1]
        """
        fit = self._fitted
        pairs = frames.links_frame(fit.run.doubtful(check_integer("n", n)), fit.left, fit.reference, self._options)
        return pairs.assign(match=pd.array([None] * len(pairs), "boolean"))

    @property
    def candidates_(self) -> pd.DataFrame:
        """Every compared pair of the fitted tables, linked or not, in the form of `match`."""
        fit = self._fitted
        pairs = fit.run.rows(np.arange(len(fit.run.candidates.i)))[0]
        order = np.lexsort((pairs.j, -pairs.probability, pairs.i))
        return frames.links_frame(pairs.take(order), fit.left, fit.reference, self._options)

    @property
    def relationship_(self) -> str:
        """The relationship that was asked for, or the one that 95% of the linked rows keep."""
        return self._fitted.run.relationship

    @property
    def weights_(self) -> pd.Series:
        """Each column's share of the score."""
        names = pd.Index(self._options.columns[0], tupleize_cols=False)
        return pd.Series(self._fitted.run.verdict.contest.agreement.weights, names, name="weight")

    @property
    def cutoff_(self) -> float:
        """The lowest probability of a link."""
        return self._fitted.run.cutoff

    @property
    def precision_(self) -> float:
        """The share of links that are right, estimated from their probabilities."""
        return self._fitted.run.estimates()[1]

    @property
    def recall_(self) -> float:
        """The share of true pairs that are linked, estimated among the candidates."""
        return self._fitted.run.estimates()[2]

    def summary(self) -> pd.Series:
        """Return what a fitted Linker shows when it is displayed.

        Returns
        -------
        Series
            Rows, candidates, links, relationship, column weights, cut-off, estimated precision and recall.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]})
        >>> Linker(on="name").fit(table, table).summary()["relationship"]
        '1:1'
        """
        fit = self._fitted
        links, precision, recall = fit.run.estimates()
        rows = (
            {"rows": len(fit.left)} if fit.right is None else {"left rows": len(fit.left), "right rows": len(fit.right)}
        )
        facts = {
            **rows,
            "candidates": int(fit.run.row_pairs().sum()),
            "links": links,
            "relationship": self.relationship_,
            **{f"weight of {name}": weight for name, weight in self.weights_.items()},
            "cut-off": self.cutoff_,
            "estimated precision": precision,
            "estimated recall": recall,
        }
        return pd.Series(facts, dtype=object, name="Linker")

    def _shown(self) -> pd.Series:
        return self.summary().map(
            lambda v: f"{v:.3f}" if isinstance(v, float) else v if isinstance(v, str) else f"{v:,}"
        )

    def __repr__(self) -> str:
        values = ((field.name, getattr(self._options, field.name), field.default) for field in fields(Options))
        shown = [
            f"{name}=<{len(value):,} pairs>" if isinstance(value, pd.MultiIndex) else f"{name}={value!r}"
            for name, value, default in values
            if value is not None and not (isinstance(value, str) and value == default)
        ]
        return f"Linker({', '.join(shown)})" + ("" if self._fit is None else "\n" + self._shown().to_string())

    def _repr_html_(self) -> str:
        html = f"<code>{escape(repr(self))}</code>" if self._fit is None else self._shown().to_frame().to_html()
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the options, the model, the labels and the compared columns to a file.

        Parameters
        ----------
        path : str or path
            Replaced only once the new file is complete.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Linker(on="code").fit(pd.DataFrame({"code": ["Q7", "q7"]})).save(f"{folder}/codes.softlink")
        ...     Linker.load(f"{folder}/codes.softlink").dedupe().tolist()
        [0, 0]
        """
        _store.save(self._fitted, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a Linker that `save` wrote. No code in the file is ever run.

        Parameters
        ----------
        path : str or path
            The file.

        Returns
        -------
        Linker

        Examples
        --------
        >>> Linker.load("no such file")
        Traceback (most recent call last):
        FileNotFoundError: ...
        """
        fit = _store.load(path)
        linker = cls(**vars(fit.options))
        linker._fit = fit
        return linker
