"""The fitted, reusable form of every table method."""

import copy
import os
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, Unpack

import pandas as pd

from .._audit import audit
from .._cluster import observed_relationship
from .._core.checks import check_integer
from .._core.files import FilePath, resolved
from .._driver import frames
from .._driver.advice import Variable
from .._driver.fit import Fit
from .._driver.frames import ALTERNATIVES, lookup
from .._driver.options import Columns, Linking, parse, sources_of, spelled_out, with_choice, with_columns
from .._explain.explanation import Explanation
from .._labels.files import read_sheet_file
from .._labels.known import KnownLabels
from .._results import entities, merge, questions, summary
from .._results.consolidate import Agg, Prefer, consolidate
from .._results.merge import Suffixes
from .._results.questions import ExtraColumns, Judge, Lesson, labels_frame
from .._results.spellings import standards_of_fit
from .._store import document
from .._widget.answers_file import AnswerFile, KnownFiles, Versions
from ..fields import Field

if TYPE_CHECKING:
    from .._widget.widget import LabelWidget

NewRows: TypeAlias = pd.DataFrame | pd.Series | Mapping[Hashable, object] | None


class Linker:
    """Link two tables, or find the duplicates in one, and keep what was learned. The tables are never changed.

    Parameters
    ----------
    on : label, field or list of them, optional
        The columns or index levels to compare, named alike in both tables. See `softlink.fields`.
        Default: softlink chooses and pairs them; `fields_` and the summary say how.
    left_on, right_on : label, field or list of them, optional
        The same, where their names differ. Given only one, softlink finds the other.
    block_on : label or list of labels, optional
        Columns that must be equal, but for case, accents, spacing and the spelling of numbers. A missing value
        equals nothing. All pairs within a block are compared, unless `candidates` says otherwise.
    must_agree : label or list of labels, optional
        Columns, compared or not. Two rows that both have a value, and differ, never link and never
        share a cluster. Unlike with `block_on`, a missing value passes.
    one_per : label, optional
        A column, such as the source of each row of one table. A cluster holds at most one row of
        each of its values. Rows where it is missing are free.
    same_if : label or list of labels, optional
        Columns, in either table or both. Rows with an equal value are one entity; a missing value, a
        placeholder or two different values say nothing. `match` links to the best row of each entity.
    previous : label or Series, optional
        For one table, the cluster ids of an earlier run, as a column or by row label; missing for new rows. They
        are whole numbers, or text such as "C-17". Rows keep their ids, unless a label or a rule says otherwise.
        Ids that plainly belong to other rows, as after the table was renumbered, are refused.
    merge_previous : bool, default False
        Let earlier entities merge where the rows now show that they are one. The larger keeps its id.
    candidates : {"search", "all"}, MultiIndex or recordlinkage indexer, optional
        The pairs to compare, which `block_on` narrows. Default: the built-in search.
    measure : str, measure or dict, optional
        "sc1", "sc2", "sc3", "bigrams", "cosine", "tfidf", "soft_tfidf", "levenshtein", "jaro_winkler",
        "digits", "amount", an object from `softlink.measures`, or a dict with one for each column.
        Default: that of the column's field, which for text is "sc3".
    weights : list or dict, optional
        The weight of each column. Default: learned from the tables.
    min_probability : float, optional
        Overrides the automatic cut-off.
    min_score : float, optional
        Replaces the automatic decision: every candidate with at least this score is a link. Two clusters then
        join if half of the pairs between them pass.
    relationship : {"auto", "1:1", "m:1", "1:m", "m:m"}, default "auto"
        As pandas' `validate`, but enforced; "1:1" is an optimal assignment. "auto" infers one and lets it shape the
        probabilities. It then links a row to every copy of its partner, and to both of two that tie exactly.
        Calls that give clusters refuse a relationship that limits partners.
    top_k : int, optional
        At most this many links for each left row. Above 10, or 15 in one table, it also widens the search.
        Calls that give clusters refuse it.
    importance : label, optional
        A numeric column of the left or only table, such as an amount. Questions, `review` and the widget's lists
        then go by how much of its total is in doubt. It changes no probability.
    classifier : recordlinkage or scikit-learn classifier, optional
        Decides in place of the built-in model. An unfitted copy is trained, and all but ECM and KMeans need
        `labels`. It gets features from 0 to 1, binarised if it needs that: each column's similarity (the pair's
        score where that is missing), four similarities of the whole records, and two margins over rivals.
    labels : Series of bool on a MultiIndex, an answered table, or the path of its CSV file or workbook, optional
        Known pairs. A table comes from `review`, `audit`, `lookup` or `labels_`. The model learns from them, and
        they override every other keyword, with a warning if they break a rule. A label knows its two rows by their
        index labels and compared values. It holds wherever they turn up, until `fit` is given new labels.
    reader : "auto", None or callable, default "auto"
        "auto" gives numbers, dates and phone numbers one spelling; None takes cells as they are
        written; a function takes a Series and returns its rows as strings.
    n_jobs : int, optional
        Threads. Default: all cores.
    progress : bool, optional
        Show a progress bar, and a notice while softlink compiles. Default: in a terminal or a notebook, once the
        call has taken three seconds.

    Examples
    --------
    >>> firms = pd.DataFrame({"name": ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books"]})
    >>> linker = Linker(on="name").fit(firms)
    >>> linker.match(pd.DataFrame({"name": ["Elm Yard Boks"]})).index.tolist()
    [(0, 2)]
    """

    @spelled_out
    def __init__(self, on: Columns = None, **keywords: Unpack[Linking]) -> None:
        self._on, self._keywords = on, keywords
        self._options = parse(on, keywords, may_lack=True)
        self._labels: object = keywords.get("labels")
        self._fit: Fit | None = None
        self._loaded: document.Loaded | None = None  # A file whose rows have not been linked again yet.
        self._lesson: Lesson | None = None  # Answers that the fit does not hold yet.
        self._skipped: list[tuple[int, int]] = []
        self._known_files: KnownFiles = {}  # By these, `label` tells which answers the user has deleted.

    def fit(
        self,
        left: pd.DataFrame,
        right: pd.DataFrame | None = None,
        *,
        labels: pd.Series | pd.DataFrame | FilePath | None = None,
    ) -> Self:
        """Learn from two tables, or from one.

        Parameters
        ----------
        left : DataFrame
            A table.
        right : DataFrame, optional
            The reference table. Without it, `left` is compared with itself and is the reference.
        labels : Series, DataFrame or path, optional
            Known pairs, in place of any given before. Without them the earlier ones hold, wherever
            their two rows turn up with the same index labels and compared values.

        Returns
        -------
        self

        Examples
        --------
        >>> Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Oak Mill."]})).summary()["links"]
        1
        """
        # Parsed again, because a measure may have been fitted since. From here on, edits to it change nothing.
        options = parse(self._on, self._keywords, may_lack=True)
        if labels is None:
            self._catch_up()
        if options.lacks_columns:
            # Labels know their rows by the compared values, so those must stay.
            is_bound = labels is None and self._fit is not None and self._fit.labels.labels
            options = self._fitted.asked if is_bound else with_columns(options, sources_of(left, right))
        given = self._labels if labels is None else labels
        are_new, files = not isinstance(given, KnownLabels), {}
        if isinstance(given, str | os.PathLike):
            sheet = read_sheet_file("labels", given)
            files[resolved(given)] = Versions(sheet, sheet)
            given = sheet.table()
        self._keep(Fit.of(options, left, right, given))
        if are_new:  # They owe nothing to earlier files. Open widgets share this dict.
            self._known_files.clear()
            self._known_files.update(files)
        self._skipped = []
        return self

    def _keep(self, fit: Fit) -> None:
        self._fit, self._options, self._labels, self._lesson = fit, fit.options, fit.labels, None
        self._loaded = None

    def _catch_up(self) -> Fit | None:
        """Fit again if there are new answers. Until that is done they stay in the lesson, whatever interrupts it."""
        if self._loaded is not None:
            self._keep(self._loaded.fit())
        if self._lesson is not None and self._lesson.has_news and not self._lesson.is_asking:
            self._keep(self._lesson.fit.with_labels(self._lesson.labelled))
        return self._fit

    def _open_lesson(self, fits: bool) -> Lesson:
        """Return the labels as they stand. If it `fits`, the lesson's fit holds them all."""
        if fits or self._lesson is None:
            fit = self._fitted
            self._lesson = self._lesson or Lesson(fit, self._skipped)
        return self._lesson

    @property
    def _fitted(self) -> Fit:
        if (fit := self._catch_up()) is None:
            raise AttributeError("This Linker is not fitted. Call .fit(left, right) or .fit(table) first.")
        return fit

    def _result(self, left: NewRows, right: pd.DataFrame | None, **limits: object) -> Fit:
        rows = pd.DataFrame([left]) if isinstance(left, Mapping | pd.Series) else left
        return self._fitted.on(rows, right, **limits)

    def match(
        self,
        left: NewRows = None,
        right: pd.DataFrame | None = None,
        *,
        top_k: int | None = None,
        min_probability: float | None = None,
    ) -> pd.DataFrame:
        """Return the links of the fitted tables, or of new rows.

        Parameters
        ----------
        left : DataFrame, or one row as a Series or dict, optional
            Rows to look up in the reference, which is not indexed again.
        right : DataFrame, optional
            A new reference.
        top_k : int, optional
            At most this many links for each left row, in this call only.
        min_probability : float, optional
            The cut-off, in this call only.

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
        result = self._result(left, right, top_k=top_k, min_probability=min_probability)
        return with_choice(frames.match_frame(result), self._options)

    def lookup(
        self,
        left: NewRows = None,
        right: pd.DataFrame | None = None,
        *,
        top_k: int | None = None,
        min_probability: float | None = None,
    ) -> pd.DataFrame:
        """Give each left row one partner at most, and say which need a look.

        Parameters
        ----------
        left, right, min_probability
            As for `match`.
        top_k : int, optional
            How many alternatives to list. Default: the Linker's `top_k`, or else two.

        Returns
        -------
        DataFrame
            As from `DataFrame.softcard.lookup`.

        Examples
        --------
        >>> linker = Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]}))
        >>> linker.lookup({"name": "Quay, Zinc"})[["right", "status"]]
           right status
        0      1   sure
        """
        top_k = self._options.limits.top_k or ALTERNATIVES if top_k is None else check_integer("top_k", top_k)
        result = self._result(left, right, top_k=top_k + 1, min_probability=min_probability)
        return with_choice(lookup(result, top_k), self._options)

    def merge(
        self,
        left: NewRows = None,
        right: pd.DataFrame | None = None,
        *,
        how: str = "inner",
        suffixes: Suffixes = ("_x", "_y"),
        sort: bool = False,
        indicator: bool | str = False,
        validate: str | None = None,
    ) -> pd.DataFrame:
        """Join on the links, as `pandas.merge` joins on equal keys.

        Parameters
        ----------
        left, right : DataFrame, optional
            As for `match`.
        how, suffixes, sort, indicator, validate
            As for `DataFrame.softcard.merge`.

        Returns
        -------
        DataFrame
            The columns of both tables, then `score` and `probability`, with an underscore if a table has its own.

        Examples
        --------
        >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["OAK MILL"], "id": [7]})
        >>> Linker(on="name").fit(left, right).merge().columns.tolist()
        ['name_x', 'name_y', 'id', 'score', 'probability']
        """
        join = merge.Join(how, suffixes, sort, indicator, validate)
        return with_choice(merge.merge(self._result(left, right), join), self._options)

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
        if self._loaded is not None and self._loaded.ids is not None:
            return self._loaded.ids.set_axis(self._loaded.ids.index.copy()).copy()
        return entities.dedupe(self._fitted)

    def clusters(self) -> pd.DataFrame:
        """Return the cluster of each row of the one fitted table, and how sure that is.

        Returns
        -------
        DataFrame
            Indexed like the table: the `cluster`, as from `dedupe`; the `probability` that the row belongs
            with the rest of it or, if alone, has no duplicate; and the likeliest other cluster, if there
            is one, as `rival` with its `rival_probability`.

        Examples
        --------
        >>> Linker(on="code").fit(pd.DataFrame({"code": ["Q7", "q7"]})).clusters()
           cluster  probability  rival  rival_probability
        0        0          1.0   <NA>                NaN
        1        0          1.0   <NA>                NaN
        """
        return with_choice(entities.clusters(self._fitted), self._options)

    def drop_duplicates(self, *, keep: str | Literal[False] = "central", ignore_index: bool = False) -> pd.DataFrame:
        """Return one row for each cluster of the one fitted table.

        Parameters
        ----------
        keep, ignore_index
            As for `DataFrame.softcard.drop_duplicates`.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> table = pd.DataFrame({"code": ["Q7", "q7"], "size": [None, 3]})
        >>> Linker(on="code").fit(table).drop_duplicates(keep="complete").index.tolist()
        [1]
        """
        return with_choice(entities.drop_duplicates(self._fitted, keep, ignore_index), self._options)

    def consolidate(self, *, agg: Agg = None, prefer: Prefer = None, indicator: bool = False) -> pd.DataFrame:
        """Return one row for each cluster of the one fitted table, made of its commonest values.

        Parameters
        ----------
        agg, prefer, indicator
            As for `DataFrame.softcard.consolidate`.

        Returns
        -------
        DataFrame
            The table's columns, indexed by the ids that `dedupe` gives.

        Examples
        --------
        >>> table = pd.DataFrame({"code": ["Q7", "q7", "Q7"], "size": [None, 3, None]})
        >>> Linker(on="code").fit(table).consolidate().to_dict("records")
        [{'code': 'Q7', 'size': 3.0}]
        """
        return with_choice(consolidate(self._fitted, agg, prefer, indicator), self._options)

    def spellings(self) -> pd.DataFrame:
        """List the standard of each value of the first compared column, with all answers and corrections applied.

        That is its cluster's usual spelling or, with two tables, its partner's. Where rows with one value differ in
        that, most of them decide.

        Returns
        -------
        DataFrame
            As from `Series.softcard.spellings`, and so fit to be `known`.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill", "OMB", "Oak Mill"]})
        >>> Linker(on="name", labels=pd.Series({(1, 0): True})).fit(table).spellings()["standard"].to_dict()
        {'Oak Mill': 'Oak Mill', 'OMB': 'Oak Mill'}
        """
        return with_choice(standards_of_fit(self._fitted).table(), self._options)

    def explain(
        self, pair: tuple[Hashable, Hashable], left: NewRows = None, right: pd.DataFrame | None = None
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
        return Explanation._of(self._result(left, right), pair, self._options.work())

    def teach(self, judge: Judge, n: int = 20) -> Self:
        """Ask a judge about the pairs that are expected to gain most, and learn from each answer.

        The answers add to any earlier labels. If the judge raises an error, or on Ctrl-C, those so far are kept.

        Parameters
        ----------
        judge : callable
            Gets two whole rows, each a Series named by its index label. Returns True if they are the same
            thing, False if not, and None if it cannot tell. In one table the two rows stand for their clusters.
        n : int, default 20
            How many questions; fewer, if the answers leave no pair open.

        Returns
        -------
        self

        Examples
        --------
        >>> cards = pd.DataFrame({"name": ["Flash Card 32 GB", "Flash Card 64 GB"]})
        >>> Linker(on="name").fit(cards).teach(lambda a, b: True).dedupe().tolist()
        [0, 0]
        """
        self._open_lesson(fits=True).ask(judge, n)
        self._catch_up()
        return self

    def label(self, path: FilePath | None = None) -> "LabelWidget":
        """Return a notebook widget in which to answer questions, and to inspect and correct the result.

        It needs the `widget` extra. Every action but Unsure is in `labels_` at once. Answers to questions teach
        the model. A correction holds exactly for its rows, and changes no others.

        Parameters
        ----------
        path : str or path, optional
            A CSV file to which every action is also written at once. Any answers in it are taken in first, so the
            same call resumes the work after a restart. What you have changed or deleted in it counts, and your own
            rows and columns stay. `labels` takes the file too.

        Returns
        -------
        anywidget.AnyWidget

        Examples
        --------
        >>> Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Oak Hill"]})).label()
        <softlink's widget needs a notebook. Elsewhere, answer with linker.teach(judge).>
        """
        from .._widget.widget import LabelWidget

        file = None if path is None else AnswerFile(path, self._known_files)
        return LabelWidget(self._open_lesson, file, Variable.holding(self))

    def review(self, n: int = 20, *, columns: ExtraColumns = None) -> pd.DataFrame:
        """Return the pairs whose answers are expected to gain most, but none that earlier labels settle.

        In one table, a pair stands for a merge of two clusters.

        Parameters
        ----------
        n : int, default 20
            How many, up to a million.
        columns : label or list of labels, optional
            Other columns to show, from whichever tables have them.

        Returns
        -------
        DataFrame
            As from `match`; then whether the pair is now `linked` (in one table: shares a cluster), its
            best `rival` with the `rival_probability`, how much of the `importance` is `at_stake` if there is
            any, a `pair_key` and an empty `match` column. Fill that
            with True and False, here or through `softlink.to_sheet`, and pass the table as `labels`.
            Rows left empty are ignored.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill Bakery", "Oak Hill Bakery"]})
        >>> pairs = Linker(on="name").fit(table).review(1).assign(match=False)
        >>> Linker(on="name").fit(table, labels=pairs).dedupe().tolist()
        [0, 1]
        """
        return questions.review(self._fitted, n, columns)

    def audit(self, n: int = 100, *, seed: int | None = None, columns: ExtraColumns = None) -> pd.DataFrame:
        """Draw a random sample of pairs whose answers measure the result; see `accuracy`.

        About half are links, or in one table pairs within a cluster, and the rest are pairs that were
        kept apart. Neither the columns nor the order show which is which.

        Parameters
        ----------
        n : int, default 100
            How many, up to a million; all, if there are fewer.
        seed : int, optional
            Draws the same sample each time.
        columns : label or list of labels, optional
            Other columns to show, from whichever tables have them.

        Returns
        -------
        DataFrame
            The compared values side by side, a `pair_key` and an empty `match` column.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill Bakery", "Oak Mil Bakery"]})
        >>> Linker(on="name").fit(table).audit(10, seed=0).columns.tolist()
        ['name_left', 'name_right', 'pair_key', 'match']
        """
        return audit.audit(self._fitted, n, seed, columns)

    def accuracy(self, answers: pd.DataFrame) -> pd.DataFrame:
        """Measure precision and recall from the answers to an `audit`.

        The intervals rest on the random draw. Only the lower limit of recall also assumes that matches are
        rare where neither the model nor the answers found any. Most pairs that the search never found lie
        outside the audit, so recall over all pairs may be lower.

        Parameters
        ----------
        answers : DataFrame
            The table from `audit` with its `match` column filled in, or what `pandas.read_excel` or
            `pandas.read_csv` returns from a file of it. A table from `review` is refused.

        Returns
        -------
        DataFrame
            The `estimate` of `precision` and of `recall`, and the `low` and `high` limits of its 95% interval.
            `attrs["note"]`, which is shown with it, says what they cover.

        Examples
        --------
        >>> linker = Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill Bakery", "OAK MILL BAKERY"]}))
        >>> linker.accuracy(linker.audit().assign(match="yes")).loc["precision"].to_dict()
        {'estimate': 1.0, 'low': 1.0, 'high': 1.0}
        """
        return audit.accuracy(self._fitted, answers)

    @property
    def candidates_(self) -> pd.DataFrame:
        """Every compared pair of the fitted tables, linked or not, in the form of `match`."""
        return frames.candidates_frame(self._fitted)

    @property
    def labels_(self) -> pd.DataFrame:
        """Every answer so far, as a table that `labels` takes: the compared values, a `pair_key` and `match`."""
        lesson = self._open_lesson(fits=False)
        return labels_frame(lesson.fit, lesson.labelled)

    @property
    def changes_(self) -> pd.DataFrame:
        """The entities in `previous` that were "merged" or "split", and those that now look "alike"."""
        return entities.changes(self._fitted)

    @property
    def relationship_(self) -> str:
        """The relationship that was asked for, or the one that 95% of the linked rows keep."""
        return observed_relationship(self._fitted.scored)

    @property
    def fields_(self) -> list[Field]:
        """The fields, chosen and inferred ones included, as `on` takes them."""
        return [copy.copy(field) for field in self._fitted.spec.fields[0]]

    @property
    def weights_(self) -> pd.Series:
        """Each field's share of the score."""
        return summary.field_weights(self._fitted)

    @property
    def cutoff_(self) -> float:
        """The lowest probability of a link."""
        return self._fitted.scored.cutoff

    @property
    def precision_(self) -> float:
        """The share of links that are right, by their probabilities. In one table, of the pairs within clusters."""
        return self._fitted.linkage.estimates().precision

    @property
    def recall_(self) -> float:
        """The share of true pairs that are linked, estimated among the candidates."""
        return self._fitted.linkage.estimates().recall

    def summary(self) -> pd.Series:
        """Return what a fitted Linker shows when it is displayed.

        Returns
        -------
        Series
            Counts of rows, candidates, links, entities, unmatched rows and labels; the fields and their weights; the
            relationship, the cut-off, and the model's own estimates of precision and recall. Where there are
            any, also the placeholders found, the fields that gave no evidence, the model's doubt, and whether
            more answers would help.

        Examples
        --------
        >>> table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]})
        >>> Linker(on="name").fit(table, table).summary()["relationship"]
        '1:1'
        """
        return summary.summary(self._fitted)

    def __repr__(self) -> str:
        return summary.as_text(self._catch_up(), self._options)

    def _repr_html_(self) -> str:
        return summary.as_html(self._catch_up(), self._options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the options, the model, the labels and the columns that the options name to a file.

        Your own code is left out, and `load` asks for it.

        Parameters
        ----------
        path : str or path
            Replaced only once the new file is complete. Its permissions stay.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Linker(on="code").fit(pd.DataFrame({"code": ["Q7", "q7"]})).save(f"{folder}/codes.softlink")
        ...     Linker.load(f"{folder}/codes.softlink").dedupe().tolist()
        [0, 0]
        """
        document.save(self._fitted, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **code: object) -> Self:
        """Read a Linker that `save` wrote. No code in the file is ever run.

        Parameters
        ----------
        path : str or path
            The file.
        **code
            The keywords that held your own code, such as `measure`, `reader` or `classifier`, as they were.

        Returns
        -------
        Linker

        Examples
        --------
        >>> Linker.load("no such file")
        Traceback (most recent call last):
        FileNotFoundError: ...
        """
        loaded = document.load(path, code)
        linker = cls(**loaded.options.keywords)  # type: ignore[arg-type]
        linker._loaded = loaded
        if loaded.ids is None:  # It may have to warn.
            linker._catch_up()
        return linker
