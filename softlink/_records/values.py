"""The values that fields read from one table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd

from .._core.arrays import Array, best_in_groups, crossed, intern, numbered, run_heads, starts_of
from .._core.cells import SEPARATOR, Column, Reader, read_cells
from .._core.pairs import Pairs, from_keys, pair_keys
from .._core.spelling import Spelling, repaired, survey
from .._core.tokens import Bags, Frequencies
from .._core.work import Work, even_spans, spans
from ..fields import Field
from ..fields._fitted import Aliased, FittedField
from ..fields._infer import Request, settle
from ..fields._measures import CanonicalWords
from ..fields._profile import ColumnProfile
from ..fields._scripts import in_common_script, romanised, script_of
from ..fields._words import Words
from ..measures import Measure
from ..measures._measure import Encoded

Item = TypeVar("Item")
_OPENING = 64


def by_field(widths: Iterable[int], by_column: list[Item]) -> list[list[Item]]:
    """Group what is listed for the columns of all fields, given the number of columns of each."""
    items = iter(by_column)
    return [list(islice(items, width)) for width in widths]


@dataclass(frozen=True)
class Tokenized:
    """One field of a table's records. Record `r` holds `values[codes[r]]`, which is "" if it is missing."""

    codes: Array
    values: list[str]
    hashes: Array  # Of the values.
    words: Words
    distinct_words: Bags
    bags: dict[str, Bags]  # For each of the field's measures.

    @classmethod
    def of(cls, column: Column, fitted: FittedField) -> "Tokenized":
        """Split each distinct value into words, once."""
        words = fitted.words(column.values)
        distinct = words.bags()
        # Cells with several values are never scored whole: see `closest_forms`.
        single = [value.partition(SEPARATOR)[0] for value in column.values] if column.has_several else column.values
        bags = {
            name: distinct if isinstance(measure, CanonicalWords) else measure._bags(single)
            for name, measure in fitted.all_measures.items()
        }
        return cls(column.codes, column.values, column.hashes(), words, distinct, bags)

    def counts(self, copies: Array) -> dict[str, Frequencies]:
        """Count each measure's tokens by rows, where record `r` stands for `copies[r]` of them."""
        rows = np.bincount(self.codes, copies, len(self.values))
        return {name: Frequencies.of(bags, rows) for name, bags in self.bags.items()}


@dataclass(frozen=True)
class Values:
    """One field of a table's records, weighted by the counts of both tables."""

    column: Column
    hashes: Array  # Of the values.
    openings: Array  # Their first letters, which are all that is compared letter by letter.
    words: Words
    aliased: Aliased
    encoded: dict[str, Encoded]  # For each of the field's measures.

    @classmethod
    def of(cls, tokens: Tokenized, counts: dict[str, Frequencies], fitted: FittedField, work: Work) -> "Values":
        """Encode the values for each measure."""
        measures = fitted.all_measures
        encoded = {name: measures[name]._encode(bags, counts[name], work) for name, bags in tokens.bags.items()}
        openings = np.array([value[:_OPENING] for value in tokens.values], object)
        aliased = fitted.aliased(tokens.words.vocabulary)
        return cls(Column(tokens.codes, tokens.values), tokens.hashes, openings, tokens.words, aliased, encoded)

    def similarity(self, other: "Values", fitted: FittedField, measure: str, pairs: Pairs, work: Work) -> Array:
        """Compare records with the other's by one of the field's measures; NaN where a value is missing."""
        a, b = self.column.codes[pairs[0]], other.column.codes[pairs[1]]
        return fitted.all_measures[measure]._score(self.encoded[measure], other.encoded[measure], a, b, work)


# Compare two plain columns by one measure. Of the forms that a cell may take, the closest counts.


class Comparison:
    """Two columns of values, encoded for a measure. Of two cells with several values, the closest two count.

    Tokens are counted in the columns at `corpus`, unless their `frequencies` are given. The measure sees each
    value through `rewrite`.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        measure: Measure,
        work: Work,
        corpus: tuple[int, ...] = (0, 1),
        frequencies: Frequencies | None = None,
        rewrite: Callable[[str], str] | None = None,
    ) -> None:
        self._measure, self._work, self._starts = measure, work, []
        if any(column.has_several for column in columns):
            rows, columns = zip(*(column.exploded() for column in columns), strict=True)
            self._starts = [starts_of(np.bincount(own)) for own in rows]
        self._columns = columns
        bags = [measure._bags(list(map(rewrite, one.values)) if rewrite else one.values) for one in columns]
        if frequencies is None:
            frequencies = Frequencies.total(measure._count(bags[at], columns[at].counts) for at in corpus)
        self._encoded = [measure._encode(part, frequencies, work) for part in bags]

    def apply(self, method: Callable[..., Array], i: Array | None = None, j: Array | None = None) -> Array:
        """Call one of the measure's methods on pairs of rows; by default each with the one beside it."""
        values = self._closest(i, j) if self._starts else (self._values(0, i), self._values(1, j))
        return method(*self._encoded, *values, self._work)

    def scores(self, i: Array | None = None, j: Array | None = None) -> Array:
        """Score pairs of rows."""
        return self.apply(self._measure._score, i, j)

    def closest(self) -> tuple[Column, Column]:
        """Return the columns with one value in each cell: the closest to a value of the cell beside it."""
        (mine, theirs), (a, b) = self._columns, self._closest(None, None)
        return Column(a, mine.values), Column(b, theirs.values)

    def _values(self, side: int, rows: Array | None) -> Array:
        codes = self._columns[side].codes
        if rows is None:
            return codes
        values = np.empty(len(rows), np.int32)
        self._work.map(
            lambda span: codes.take(rows[span], out=values[span], mode="clip"), even_spans(len(rows), 16), "pairing"
        )
        return values

    def _closest(self, i: Array | None, j: Array | None) -> Pairs:
        mine, theirs = self._starts
        i, j = (np.arange(len(starts) - 1) if at is None else at for at, starts in ((i, mine), (j, theirs)))
        hashes = [column.hashes() for column in self._columns]
        closest = np.zeros((2, len(i)), np.int32)
        for span in spans(np.diff(mine)[i] * np.diff(theirs)[j]):
            pair, x, y = crossed(mine, theirs, i[span], j[span])
            a, b = self._values(0, x), self._values(1, y)
            scores = np.nan_to_num(self._measure._score(self._encoded[0], self._encoded[1], a, b, self._work), nan=-1)
            highest = np.maximum.reduceat(scores, np.flatnonzero(run_heads(pair)))
            tied = np.flatnonzero(scores == highest[pair])
            best = tied[best_in_groups(pair[tied], hashes[0][a[tied]] + hashes[1][b[tied]])]  # Ties go by content.
            closest[:, span] = a[best], b[best]
        return closest[0], closest[1]


def closest_forms(
    fitted: FittedField, frequencies: Frequencies, mine: Column, theirs: Column, work: Work
) -> tuple[Column, Column]:
    """Return the two forms by which each pair of cells is compared: one value of each, in a script that both share."""
    back, keys = numbered(pair_keys(mine.codes, theirs.codes))
    a, b = (Column(codes, column.values) for codes, column in zip(from_keys(keys), (mine, theirs), strict=True))
    if a.has_several or b.has_several:
        rewrite = romanised if fitted.romanises else None
        a, b = Comparison([a, b], fitted.measure, work.quiet(), frequencies=frequencies, rewrite=rewrite).closest()
    if fitted.romanises:
        a, b = _in_common_scripts(a, b)
    return Column(a.codes[back], a.values), Column(b.codes[back], b.values)


def _in_common_scripts(mine: Column, theirs: Column) -> tuple[Column, Column]:
    scripts = intern(map(script_of, [*mine.values, *theirs.values]))[0]
    at = np.flatnonzero(scripts[mine.codes] != scripts[len(mine.values) + theirs.codes])
    forms = list(map(in_common_script, mine.take(at).texts(), theirs.take(at).texts()))

    def with_forms(column: Column, side: int) -> Column:
        numbers, values = intern([*column.values, *(pair[side] for pair in forms)])
        codes = numbers[column.codes]
        codes[at] = numbers[len(column.values) :]
        return Column(codes, values)

    return with_forms(mine, 0), with_forms(theirs, 1)


# One field as a feature of pairs that arrive in batches. What it knows of the tables comes from a corpus.


@dataclass(frozen=True)
class FieldFeature:
    """Reads the cells of either side in the same way, whichever rows a batch holds."""

    fitted: FittedField
    reader: Reader
    spellings: tuple[list[Spelling], list[Spelling]]

    @classmethod
    def of(cls, field: Field, measure: Measure | None, reader: Reader, corpus: list[list[pd.Series]]) -> "FieldFeature":
        """Settle a field, given its columns in each table of the corpus: the left one first, the right one last."""
        profiles = [[_profile(series, reader) for series in table] for table in corpus]
        spellings = [[Spelling.infer(column.clues, column.label) for column in table] for table in profiles]
        spellings = spellings or [[Spelling()] * len(columns) for columns in (field.columns, field.right_columns)]
        left, right = ([replace(one, numeric=reader == "auto") for one in spellings[end]] for end in (0, -1))
        columns = [column for table in profiles for column in table]
        fitted = settle(Request(field, ((), ()), measure, None), columns, left + right, reader)
        return cls(fitted, reader, (left, right))

    def values(self, columns: Sequence[pd.Series], side: int) -> Column:
        """Return the value of each row."""
        is_plain = self.reader != "auto" or type(self.fitted.kind) is Field
        cells = [read_cells(series, self.reader) for series in columns]
        cells = cells if is_plain else list(map(repaired, cells))
        if self.fitted.kind._misfit:
            self.fitted.check_fit(ColumnProfile.of(None, cells[0], self.reader), cells[0])
        return self.fitted.without_sentinel_values(self.fitted.read(cells, self.spellings[side]))


def _profile(series: pd.Series, reader: Reader) -> ColumnProfile:
    cells = read_cells(series, reader)
    cells = repaired(cells) if reader == "auto" else cells
    return ColumnProfile.of(series.name, cells, reader, survey(cells, reader))
