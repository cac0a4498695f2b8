"""The values that fields read from one partition, and how many rows of each table share them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import pandas as pd

from .._columns import Column, Spelling
from .._runtime.arrays import Array, joined, locate
from .._runtime.work import Work
from .._text import Bags, Frequencies, text_hashes
from ..fields._field import SCORE
from ..fields._fitted import FittedField
from ..fields._measures import CanonicalWords
from ..fields._words import Words
from ..measures._measure import Encoded

Item = TypeVar("Item")


def by_field(widths: Iterable[int], by_column: list[Item]) -> list[list[Item]]:
    """Group what is listed for the columns of all fields, given the number of columns of each."""
    items = iter(by_column)
    return [list(islice(items, width)) for width in widths]


def field_values(cells: list[Column], spellings: list[Spelling], fields: list[FittedField], side: int) -> list[Column]:
    """Return the value of each row in each field. Stand-ins are still among them."""
    widths = [len(fitted.columns(side)) for fitted in fields]
    columns = zip(fields, by_field(widths, cells), by_field(widths, spellings), strict=True)
    return [fitted.read(own, spelled) for fitted, own, spelled in columns]


@dataclass(frozen=True)
class RowCounts:
    """How many rows hold each of some hashed texts. `rows` has a row for each table."""

    hashes: Array
    rows: Array

    @classmethod
    def total(cls, *tables: Sequence["RowCounts"]) -> "RowCounts":
        """Add up the counts of each table's partitions. The hashes come out sorted and distinct."""
        parts = list(chain(*tables))
        places, hashes = pd.factorize(joined((part.hashes for part in parts), np.uint64), sort=True)
        sides = [side for side, table in enumerate(tables) for _ in table]
        rows = np.zeros((len(tables), len(hashes)), np.int64)
        where = np.repeat(np.array(sides, np.int64), [len(part.hashes) for part in parts]), places
        np.add.at(rows, where, joined((part.rows[0] for part in parts), np.int64))
        return cls(hashes, rows)

    def lookup(self, hashes: Array) -> Array:
        """Return the rows of the left and of the right table that hold each text; with one table, twice the same."""
        at = locate(self.hashes, hashes)
        found = np.zeros((2, len(hashes)), np.int64)
        found[:, at >= 0] = self.rows[:, at[at >= 0]]
        return found


@dataclass(frozen=True)
class FieldCounts:
    """How common the values, the words and the measures' tokens of one field are."""

    values: RowCounts
    words: RowCounts
    filled: Array  # The rows of each table that have a value.
    tokens: dict[str, Frequencies]  # For each measure, in all tables together.

    @classmethod
    def total(cls, *tables: Sequence["FieldCounts"]) -> "FieldCounts":
        """Add up the counts of each table's partitions."""
        parts = list(chain(*tables))
        return cls(
            RowCounts.total(*([part.values for part in table] for table in tables)),
            RowCounts.total(*([part.words for part in table] for table in tables)),
            np.array([sum(part.filled[0] for part in table) for table in tables]),
            {name: Frequencies.total(part.tokens[name] for part in parts) for name in parts[0].tokens},
        )


@dataclass(frozen=True)
class Tokenized:
    """One field of a partition's records. Record `r` holds `values[codes[r]]`, which is "" if it is missing."""

    codes: Array
    values: list[str]
    words: Words
    distinct_words: Bags
    bags: dict[str, Bags]  # For each of the field's measures.
    value_hashes: Array
    word_hashes: Array

    @classmethod
    def of(cls, column: Column, fitted: FittedField) -> "Tokenized":
        """Split each distinct value into words, once."""
        words = fitted.words(column.values)
        distinct = words.bags()
        bags = {
            name: distinct if isinstance(measure, CanonicalWords) else measure._bags(column.values)
            for name, measure in fitted.all_measures.items()
        }
        hashes = text_hashes(column.values), text_hashes(words.vocabulary)
        return cls(column.codes, column.values, words, distinct, bags, *hashes)

    def counts(self, copies: Array, fitted: FittedField) -> FieldCounts:
        """Count by rows, where record `r` stands for `copies[r]` of them."""
        words = self.distinct_words
        rows = np.bincount(self.codes, copies, len(self.values)) * (words.lengths > 0)
        word_rows = np.bincount(words.ids, np.repeat(rows, words.lengths), len(words.tokens))
        return FieldCounts(
            RowCounts(self.value_hashes, rows[None]),
            RowCounts(self.word_hashes, word_rows[None]),
            np.array([int(rows.sum())]),
            {
                name: Frequencies.of(bags, rows) if name == SCORE else fitted.all_measures[name]._count(bags, rows)
                for name, bags in self.bags.items()
            },
        )


@dataclass(frozen=True)
class Values:
    """One field of a partition's records, with the counts of both fitted tables: the left's first, then the right's."""

    codes: Array
    values: list[str]
    words: Words
    encoded: dict[str, Encoded]  # For each of the field's measures.
    value_rows: Array  # The rows of each table that hold each value; 0 for the missing one.
    word_rows: Array  # The same for each word of the vocabulary.
    filled: Array  # The rows of each table that have a value.

    @classmethod
    def of(cls, tokens: Tokenized, counts: FieldCounts, fitted: FittedField, work: Work) -> "Values":
        """Encode the values for each measure, and look up how common they are."""
        measures = fitted.all_measures
        encoded = {name: measures[name]._encode(bags, counts.tokens[name], work) for name, bags in tokens.bags.items()}
        rows = counts.values.lookup(tokens.value_hashes), counts.words.lookup(tokens.word_hashes)
        return cls(tokens.codes, tokens.values, tokens.words, encoded, *rows, counts.filled[[0, -1]])

    def similarities(self, other: "Values", fitted: FittedField, i: Array, j: Array, work: Work) -> Array:
        """Compare records `i` with the other's `j`: a row for each of `fitted.measures`, NaN where one is missing."""
        a, b = self.codes[i], other.codes[j]
        measures = fitted.measures.items()
        return np.array([one._score(self.encoded[name], other.encoded[name], a, b, work) for name, one in measures])
