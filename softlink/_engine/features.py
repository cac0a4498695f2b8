"""Similarities with no decision: of two strings, of aligned rows, of a query, of candidate pairs."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from .. import _candidates as candidates
from .._candidates import Pairs
from .._columns import Reader, Spelling, check_reader, common_kind, read_cells, read_column
from .._runtime.arrays import Array
from .._runtime.checks import check_integer, check_type
from .._runtime.work import Work, even_spans
from .._text import Frequencies
from ..measures._named import as_measure
from .frames import unused
from .labels import pair_index, positions
from .options import Options
from .side import Runner, Side
from .tables import NO_PAIRS, Tables, check_size


class Comparison:
    """Two columns, encoded for a measure.

    Tokens are counted in the columns at `corpus`. Their `spellings` are inferred unless given.
    """

    def __init__(
        self,
        left: pd.Series,
        right: pd.Series,
        measure: Any,
        reader: Reader,
        work: Work,
        corpus: tuple[int, ...] = (0, 1),
        spellings: tuple[Spelling, ...] | None = None,
    ) -> None:
        check_reader(reader)
        if spellings is None:
            read = [read_column(series, reader) for series in (left, right)]
            columns, spellings = [column for column, _ in read], tuple(spelling for _, spelling in read)
        else:
            columns = [spellings[0].apply(read_cells(left, reader)), spellings[1].apply(read_cells(right, reader))]
        self._measure, self._work = as_measure(measure, common_kind(spellings)), work
        bags = [self._measure._bags(column.values) for column in columns]
        frequencies = Frequencies.total(self._measure._count(bags[at], columns[at].counts) for at in corpus)
        self._codes = [column.codes for column in columns]
        self._encoded = [self._measure._encode(part, frequencies, work) for part in bags]

    def apply(self, method: Callable[..., Array], i: Array | None = None, j: Array | None = None) -> Array:
        """Call one of the measure's methods on pairs of rows; by default each with the one beside it."""
        return method(*self._encoded, self._values(0, i), self._values(1, j), self._work)

    def _values(self, side: int, rows: Array | None) -> Array:
        codes = self._codes[side]
        if rows is None:
            return codes
        values = np.empty(len(rows), np.int32)
        self._work.map(
            lambda span: codes.take(rows[span], out=values[span], mode="clip"), even_spans(len(rows), 16), "pairing"
        )
        return values

    def scores(self, i: Array | None = None, j: Array | None = None) -> Array:
        """Score pairs of rows."""
        return self.apply(self._measure._score, i, j)


def _one_cell(argument: str, value: Any) -> pd.Series:
    if not pd.api.types.is_scalar(value) or isinstance(value, bytes):
        raise TypeError(f"{argument} must be one string, number or date, not {type(value).__name__}.")
    return pd.Series([value], dtype=object, name=argument)


def similarity(a: Any, b: Any, measure: Any = "sc2", *, reader: Reader = "auto") -> float:
    """Return the similarity of two strings.

    Parameters
    ----------
    a, b : str
        The strings. Numbers and dates are read as in a column.
    measure : str or measure, default "sc2"
        Two strings are no corpus, so the default has no token weights. A fitted measure brings its own.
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
    """
    return float(Comparison(_one_cell("a", a), _one_cell("b", b), measure, reader, Work()).scores()[0])


def aligned_similarity(left: pd.Series, right: Any, measure: Any, reader: Reader, work: Work) -> pd.Series:
    """Score two Series row by row, aligned on their index."""
    check_type("other", right, pd.Series, "a Series (to rank rows against one string, use search)")
    if not left.index.equals(right.index):
        if not (left.index.is_unique and right.index.is_unique):
            raise ValueError("other has a different index, with repeated labels. Call .reset_index(drop=True) on both.")
        # As objects, so that gaps do not turn long integers into floats.
        left, right = left.astype(object).align(right.astype(object))
    return pd.Series(Comparison(left, right, measure, reader, work).scores(), left.index, name="score")


def search(texts: pd.Series, query: Any, top_k: int | None, measure: Any, reader: Reader, work: Work) -> pd.Series:
    """Rank rows against a query, with token weights from the rows alone."""
    if top_k is not None:
        check_integer("top_k", top_k)
    comparison = Comparison(_one_cell("query", query), texts, measure, reader, work, corpus=(1,))
    scores = comparison.scores(np.zeros(len(texts), np.int32))
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))][:top_k]
    return pd.Series(scores[order], texts.index[order], name="score")


def given_pairs(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> Pairs | None:
    """Return the rows of the user's own candidates, if there are any."""
    if options.source != "given":
        return None
    pairs, tables = options.candidates, [left] if right is None else [left, right]
    if not isinstance(pairs, pd.MultiIndex):
        # Indexers demand unique labels, so they see positions.
        tables = [table.reset_index(drop=True) for table in tables]
        pairs = pairs.index(*tables)
    return positions("candidates", pairs, tables[0].index, tables[-1].index)


def searched_pairs(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, k: int | None = None) -> Pairs:
    """Return the rows that the search pairs, sorted, with every copy of a repeated row."""
    runner = Runner(options.work())
    tables = Tables([left], None if right is None else [right], options, NO_PAIRS, runner)
    i, j = tables.candidates(runner, k)
    if tables.within:
        own = np.flatnonzero(tables.left.copies > 1)
        i, j = np.concatenate([i, own]), np.concatenate([j, own])
    usable = tables.usable(i, j)
    groups = tables.left.groups, None if tables.within else tables.right.groups
    rows = candidates.expand((i[usable], j[usable]), *groups)
    return candidates.distinct_pairs(rows[0], rows[1], tables.within)


def _pairs(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> Pairs:
    if options.source == "search":
        return searched_pairs(options, left, right)
    runner = Runner(options.work())
    mine, theirs = (
        Side([left], 0, options, runner),
        None if right is None else Side([right], 1, options, runner),
    )
    check_size(options, mine, theirs)
    if (given := given_pairs(options, left, right)) is not None:
        if not options.blocks:
            return given
        a, b = mine.row_blocks[given[0]], (theirs or mine).row_blocks[given[1]]
        return given[0][(a == b) & (a != 0)], given[1][(a == b) & (a != 0)]
    if options.source == "blocks":
        return candidates.block_pairs(mine.row_blocks, None if theirs is None else theirs.row_blocks)
    return candidates.all_pairs(mine.rows, None if theirs is None else theirs.rows)


def compare(left: pd.DataFrame, right: pd.DataFrame | None, options: Options, missing_value: float) -> pd.DataFrame:
    """Return one column of similarities for each compared column."""
    options.check_tables(left, right)
    other, work = left if right is None else right, options.work()
    i, j = _pairs(options, left, right)
    corpus = (0,) if right is None else (0, 1)
    features: dict[Hashable, Array] = {}
    for a, b, measure in zip(
        options.select(left, 0)[0], options.select(other, 1)[0], options.chosen_measures, strict=True
    ):
        scores = Comparison(a, b, measure, options.reader, work, corpus).scores(i, j)
        name = unused(str(a.name), list(features)) if a.name in features else a.name
        features[name] = scores if np.isnan(missing_value) else np.where(np.isnan(scores), missing_value, scores)
    return pd.DataFrame(features, pair_index(left.index, other.index, i, j), copy=False)
