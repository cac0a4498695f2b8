"""Similarities with no decision: of two strings, of aligned rows, of a query, of candidate pairs."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import _records, _search
from .._core.arrays import Array
from .._core.cells import Reader, check_reader
from .._core.checks import check_integer, check_type
from .._core.pairs import Pairs
from .._core.spelling import common_kind, read_column
from .._core.work import Work
from .._driver import driver
from .._driver.driver import Inputs
from .._driver.frames import unused
from .._driver.options import Options
from .._labels.keys import pair_index
from .._records import Comparison, Reading
from .._search import Blocking
from ..measures import Measure
from ..measures._baselines import as_measure, default_measure


def _comparison(
    left: pd.Series,
    right: pd.Series,
    measure: str | Measure | None,
    reader: Reader,
    work: Work,
    corpus: tuple[int, ...] = (0, 1),
) -> Comparison:
    check_reader(reader)
    columns, spellings = zip(*(read_column(series, reader) for series in (left, right)), strict=True)
    kind = common_kind(spellings)
    if isinstance(measure, str) and measure == "auto":
        measure = "amount" if kind == "amount" else "sc2"
    return Comparison(columns, as_measure(default_measure(kind) if measure is None else measure), work, corpus)


def _one_cell(argument: str, value: object) -> pd.Series:
    if not pd.api.types.is_scalar(value) or isinstance(value, bytes):
        raise TypeError(f"{argument} must be one string, number or date, not {type(value).__name__}.")
    return pd.Series([value], dtype=object, name=argument)


def similarity(a: object, b: object, measure: str | Measure | None = "auto", *, reader: Reader = "auto") -> float:
    """Return the similarity of two strings.

    Parameters
    ----------
    a, b : str
        The strings. Numbers and dates are read as in a column.
    measure : str or measure, default "auto"
        Two strings are no corpus, so "auto" is "sc2", which has no token weights; for two amounts it is "amount".
        A fitted measure brings its own.
    reader : "auto", None or callable, default "auto"
        As for `Linker`.

    Returns
    -------
    float
        From 0 to 1, or NaN if either is missing or has no letters or digits.

    Examples
    --------
    >>> round(similarity("Jon Smith", "Smith, John"), 2)
    0.76
    >>> similarity(1.5, 7.5), similarity(-120, 120)
    (0.2, 0.0)
    """
    return float(_comparison(_one_cell("a", a), _one_cell("b", b), measure, reader, Work()).scores()[0])


def aligned_similarity(
    left: pd.Series, right: pd.Series, measure: str | Measure | None, reader: Reader, work: Work
) -> pd.Series:
    """Score two Series row by row, aligned on their index."""
    check_type("other", right, pd.Series, "a Series (to rank rows against one string, use search)")
    if not left.index.equals(right.index):
        if not (left.index.is_unique and right.index.is_unique):
            raise ValueError("other has a different index, with repeated labels. Call .reset_index(drop=True) on both.")
        # As objects, so that gaps do not turn long integers into floats.
        left, right = left.astype(object).align(right.astype(object))
    return pd.Series(_comparison(left, right, measure, reader, work).scores(), left.index, name="score")


def search(
    texts: pd.Series, query: object, top_k: int | None, measure: str | Measure | None, reader: Reader, work: Work
) -> pd.Series:
    """Rank rows against a query, with token weights from the rows alone."""
    if top_k is not None:
        check_integer("top_k", top_k)
    comparison = _comparison(_one_cell("query", query), texts, measure, reader, work, corpus=(1,))
    scores = comparison.scores(np.zeros(len(texts), np.int32))
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))][:top_k]
    return pd.Series(scores[order], texts.index[order], name="score")


def compare(left: pd.DataFrame, right: pd.DataFrame | None, options: Options, missing_value: float) -> pd.DataFrame:
    """Return one column of similarities for each field."""
    (i, j), similarities = _candidate_similarities(options, left, right)
    features: dict[Hashable, Array] = {}
    for name, scores in zip(options.spec.names, similarities, strict=True):
        free_name = unused(str(name), list(features)) if name in features else name
        features[free_name] = scores if np.isnan(missing_value) else np.where(np.isnan(scores), missing_value, scores)
    return pd.DataFrame(features, pair_index(left.index, (left if right is None else right).index, i, j), copy=False)


def search_rows(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, k: int) -> Pairs:
    """Return the rows that the search pairs, with `k` neighbours for each record."""
    work = options.work()
    return _search.searched_rows(_records.preprocess(_read(options, left, right), options.spec, work), k, work)


def _candidate_similarities(
    options: Options, left: pd.DataFrame, right: pd.DataFrame | None
) -> tuple[Pairs, list[Array]]:
    """Return the candidates as pairs of rows, and their similarity in each field. Nothing is inferred."""
    work, options = options.work(), replace(options, spec=replace(options.spec, infers=False))
    plan, readings = _records.make_plan(options.spec, _read(options, left, right))
    if options.source == "search":
        pairs = _search.searched_rows(_records.preprocess(readings, options.spec, work, plan=plan), None, work)
    else:
        pairs = _search.listed_rows(Blocking(options.source, options.given_pairs(left, right)), *readings)
    values = [_records.read_values(reading, plan, side) for side, reading in enumerate(readings)]
    fields = [
        (fitted, [fitted.without_sentinel_values(column) for column in columns])
        for fitted, *columns in zip(plan.fields, values[0], values[-1], strict=True)
    ]
    for fitted, columns in fields:
        if fitted.limit is not None:
            mine, theirs = (_records.limit_rule(columns[side], fitted.limit, side) for side in (0, 1))
            kept = ~mine.forbids(pairs[0], theirs, pairs[1])
            pairs = pairs[0][kept], pairs[1][kept]
    corpus = tuple(range(len(readings)))
    scores = [Comparison(columns, fitted.measure, work, corpus).scores(*pairs) for fitted, columns in fields]
    for at, fitted in enumerate(plan.fields):
        if fitted.field.min_score:
            kept = ~fitted.are_too_unlike(scores[at])
            pairs, scores = (pairs[0][kept], pairs[1][kept]), [own[kept] for own in scores]
    return pairs, scores


def _read(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> list[Reading]:
    options.spec.check_tables(left, right)
    return driver.read(options, Inputs(left, right))
