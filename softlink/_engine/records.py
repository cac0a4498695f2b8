"""One partition of a table, from its cells to distinct records that can be searched and compared.

A pandas table is a single partition. Nothing here looks beyond its arguments, so it runs anywhere.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._candidates import KeyCounts, Searchable, probe_sets, trigram_sets
from .._columns import Column, Kind, Reader, Spelling, read_cells, survey
from .._runtime.arrays import Array, owners
from .._runtime.work import Work
from .._text import Bags, Frequencies, Sets, Tokenizer, normalize, text_hashes
from ..measures._measure import Encoded, Measure
from ..measures._soft import SoftCardinality, SoftSets
from .options import Options


@dataclass(frozen=True)
class Plan:
    """How both tables are to be prepared."""

    measures: list[Measure]
    in_text: list[bool]  # The columns that make up a record's text.
    whole: SoftCardinality  # The measure between those texts.

    @classmethod
    def of(cls, options: Options, kinds: list[Kind]) -> "Plan":
        """Choose measures for columns of these kinds."""
        measures, weights = options.measures(kinds), options.column_weights()
        counted = [True] * len(kinds) if weights is None else (weights > 0).tolist()
        # The digits of a price say nothing about the words around them.
        worded = [counts and kind != "amount" for counts, kind in zip(counted, kinds, strict=True)]
        first = measures[0]
        shared = isinstance(first, SoftCardinality) and (len(kinds) == 1 or first is options.measure)
        whole = first if isinstance(first, SoftCardinality) and shared else SoftCardinality()
        return cls(measures, worded if any(worded) else counted, whole)

    @property
    def single(self) -> bool:
        """Whether the only column is the record's text, so that one comparison serves for both."""
        tokenizer = self.whole.tokenizer
        return self.measures == [self.whole] and tokenizer.ngrams == 1 and tokenizer.split is None


def read(table: pd.DataFrame, options: Options, side: int, blocking: bool) -> list[Column]:
    """Read the compared, or the blocking, columns."""
    return [read_cells(series, options.reader) for series in options.select(table, side)[blocking]]


def surveys(columns: list[Column], reader: Reader) -> list[Counter[str]]:
    """Survey the spelling of each column."""
    return [survey(column, reader) for column in columns]


def _hashes(columns: list[Column]) -> Array:
    hashes = np.zeros(len(columns[0].codes), np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes) ^ text_hashes(column.values)[column.codes]
    return hashes


def _blank(column: Column) -> Array:
    return np.array([not value for value in column.values], bool)[column.codes]


def block_hashes(columns: list[Column], spellings: list[Spelling], reader: Reader) -> Array:
    """Hash each row's blocking values; 0 if one is missing."""

    def plain(text: str) -> str:
        # Punctuation stays: "A+" and "A-" are different blocks.
        return " ".join(normalize(text).casefold().split()) if any(map(str.isalnum, text)) else ""

    columns = [spelling.apply(column) for column, spelling in zip(columns, spellings, strict=True)]
    if reader == "auto":
        columns = [column.rewritten(plain) for column in columns]
    return np.where(np.any([_blank(column) for column in columns], axis=0), np.uint64(0), _hashes(columns))


@dataclass(frozen=True)
class Rows:
    """Each column as it was read, and as its words joined by spaces."""

    columns: list[Column]
    words: list[Column]

    @classmethod
    def of(cls, columns: list[Column], spellings: list[Spelling], plan: Plan) -> "Rows":
        """Standardise and tokenise each distinct value."""
        columns = [spelling.apply(column) for column, spelling in zip(columns, spellings, strict=True)]
        tokenizers = [replace(measure.tokenizer, ngrams=1) for measure in plan.measures]
        return cls(
            columns,
            [c.rewritten(partial(_joined_words, t)) for c, t in zip(columns, tokenizers, strict=True)],
        )

    def prints(self) -> Array:
        """Hash each row's words, so that equal rows are handled once; 0 for a row with none."""
        blank = np.all([_blank(column) for column in self.words], axis=0)
        return np.where(blank, np.uint64(0), _hashes(self.words))


def _joined_words(tokenizer: Tokenizer, text: str) -> str:
    return " ".join(tokenizer(text))


@dataclass(frozen=True)
class Counts:
    """How common each token and search key is."""

    columns: list[Frequencies]
    words: Frequencies
    trigrams: KeyCounts
    probes: KeyCounts

    @classmethod
    def total(cls, parts: list["Counts"]) -> "Counts":
        """Add up the counts of every partition of both tables."""
        return cls(
            [Frequencies.total(column) for column in zip(*(part.columns for part in parts), strict=True)],
            Frequencies.total(part.words for part in parts),
            KeyCounts.total([part.trigrams for part in parts]),
            KeyCounts.total([part.probes for part in parts]),
        )


@dataclass(frozen=True)
class Tokens:
    """The distinct records of a partition, tokenised but not yet weighted."""

    codes: list[Array]
    columns: list[Bags]
    words: Bags
    trigrams: Sets
    probes: Sets
    copies: Array

    @classmethod
    def of(cls, rows: Rows, firsts: Array, copies: Array, plan: Plan, q: int, work: Work) -> "Tokens":
        """Tokenise the rows at `firsts`, each of which stands for so many `copies`."""
        parts = [c.take(firsts).texts() for c, used in zip(rows.words, plan.in_text, strict=True) if used]
        texts = parts[0] if len(parts) == 1 else list(map(" ".join, zip(*parts, strict=True)))
        sought = words = Bags.of(texts, str.split)
        if synonyms := {word: same for measure in plan.measures for word, same in measure.synonyms().items()}:
            texts = [" ".join(synonyms.get(word, word) for word in text.split()) for text in texts]
            sought = Bags.of(texts, str.split)
        columns = [] if plan.single else [column.take(firsts) for column in rows.columns]
        bags = [measure._bags(column.values) for measure, column in zip(plan.measures, columns, strict=False)]
        keys = trigram_sets(texts, work), probe_sets(texts, sought, q, work)
        return cls([column.codes for column in columns], bags, words, *keys, copies)

    def counts(self) -> Counts:
        """Count tokens by rows, as a measure on its own does, and search keys by distinct records."""
        columns = [
            Frequencies.of(bags, np.bincount(codes, self.copies, len(bags.lengths)))
            for codes, bags in zip(self.codes, self.columns, strict=True)
        ]
        words = Frequencies.of(self.words, self.copies)
        return Counts(columns, words, KeyCounts.of(self.trigrams), KeyCounts.of(self.probes))


@dataclass(frozen=True)
class Records:
    """The distinct records of a partition, weighted by the counts of both whole tables."""

    codes: list[Array]
    columns: list[Encoded]
    commonness: Array
    words: SoftSets
    numbers: Array  # Whether each entry of `words` has a digit.
    search: Searchable
    rows: int  # In both tables.

    @classmethod
    def of(cls, tokens: Tokens, counts: Counts, prints: Array, blocks: Array, plan: Plan, work: Work) -> "Records":
        """Weigh a partition's tokens."""
        columns, commonness = [], np.ones((len(tokens.columns), len(prints)), np.float32)
        for at, (bags, frequencies) in enumerate(zip(tokens.columns, counts.columns, strict=True)):
            columns.append(plan.measures[at]._encode(bags, frequencies, work))
            rarest = np.ones(len(bags.lengths))
            shares = frequencies.lookup(bags.tokens) / max(frequencies.rows, 1)
            np.minimum.at(rarest, owners(bags.lengths), shares[bags.ids])
            commonness[at] = rarest[tokens.codes[at]]
        words = plan.whole._encode(tokens.words, counts.words, work)
        digits = [not token.isalpha() and any(map(str.isdigit, token)) for token in tokens.words.tokens]
        search = Searchable.of(tokens.trigrams, tokens.probes, (counts.trigrams, counts.probes), prints, blocks)
        numbers = np.array(digits, bool)[tokens.words.ids]
        return cls(tokens.codes, columns, commonness, words, numbers, search, counts.words.rows)

    def searched(self) -> "Records":
        """Free the memory of the search keys and their index; only a reference table is searched again."""
        nothing = Sets(*[np.empty(0)] * 3)
        return replace(self, search=replace(self.search, probes=nothing, counts=nothing.ids))

    def column(self, at: int, records: Array) -> tuple[Any, Array]:
        """Return one column, encoded, and where these records' values are in it."""
        return (self.columns[at], self.codes[at][records]) if self.columns else (self.words, records)
