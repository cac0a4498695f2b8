"""The values that fields read from one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from .._core.arrays import Array
from .._core.bags import Bags, Frequencies
from .._core.cells import SEPARATOR, Column
from .._core.grams import text_hashes
from .._core.pairs import Pairs
from .._core.work import Work
from ..fields._fitted import Aliased, FittedField
from ..fields._measures import CanonicalWords
from ..fields._words import Words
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
        # Cells with several values are never scored whole: see `narrowing.py`.
        single = [value.partition(SEPARATOR)[0] for value in column.values] if column.has_several else column.values
        bags = {
            name: distinct if isinstance(measure, CanonicalWords) else measure._bags(single)
            for name, measure in fitted.all_measures.items()
        }
        return cls(column.codes, column.values, text_hashes(column.values), words, distinct, bags)

    def counts(self, copies: Array) -> dict[str, Frequencies]:
        """Count each measure's tokens by rows, where record `r` stands for `copies[r]` of them."""
        rows = np.bincount(self.codes, copies, len(self.values))
        return {name: Frequencies.of(bags, rows) for name, bags in self.bags.items()}


@dataclass(frozen=True)
class Values:
    """One field of a table's records, weighted by the counts of both tables."""

    column: Column
    words: Words
    aliased: Aliased
    encoded: dict[str, Encoded]  # For each of the field's measures.

    @classmethod
    def of(cls, tokens: Tokenized, counts: dict[str, Frequencies], fitted: FittedField, work: Work) -> "Values":
        """Encode the values for each measure."""
        measures = fitted.all_measures
        encoded = {name: measures[name]._encode(bags, counts[name], work) for name, bags in tokens.bags.items()}
        return cls(Column(tokens.codes, tokens.values), tokens.words, fitted.aliased(tokens.words.vocabulary), encoded)

    @cached_property
    def openings(self) -> Array:
        """The first letters of each value, which are all that is compared letter by letter."""
        return np.array([value[:_OPENING] for value in self.column.values], object)

    def similarity(self, other: "Values", fitted: FittedField, measure: str, pairs: Pairs, work: Work) -> Array:
        """Compare records with the other's by one of the field's measures; NaN where a value is missing."""
        a, b = self.column.codes[pairs[0]], other.column.codes[pairs[1]]
        return fitted.all_measures[measure]._score(self.encoded[measure], other.encoded[measure], a, b, work)
