"""One partition of a table, from its cells to distinct records that can be searched and compared.

A pandas table is a single partition. Nothing here looks beyond its arguments, so it runs anywhere.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from .._columns import Column, Spelling
from .._runtime.arrays import Array, owners
from .._runtime.work import Work
from .._text import Bags, Frequencies, Sets, Tokenizer
from ..measures._measure import Encoded
from ..measures._soft import SoftSets
from .keys import KeyCounts, probe_sets, trigram_sets
from .plan import Plan
from .reading import blank, field_values, row_hashes, value_hashes
from .rules import Rule
from .searchable import Searchable


@dataclass(frozen=True)
class Rows:
    """Each field as it was read, and as its words joined by spaces."""

    columns: list[Column]
    words: list[Column]

    @classmethod
    def of(cls, cells: list[Column], spellings: list[Spelling], plan: Plan, side: int) -> "Rows":
        """Standardise and tokenise each distinct value."""
        columns = field_values(cells, spellings, plan.fields[side])
        tokenizers = [replace(measure.tokenizer, ngrams=1) for measure in plan.measures]
        return cls(
            columns,
            [c.rewritten(partial(_joined_words, t)) for c, t in zip(columns, tokenizers, strict=True)],
        )

    def fingerprints(self) -> Array:
        """Hash each row's words, so that equal rows are handled once; 0 for a row with none."""
        empty = np.all([blank(column) for column in self.words], axis=0)
        return np.where(empty, np.uint64(0), row_hashes(self.words))


def _joined_words(tokenizer: Tokenizer, text: str) -> str:
    return " ".join(tokenizer(text))


@dataclass(frozen=True)
class Counts:
    """How common each token and search key is."""

    columns: list[Frequencies]
    words: Frequencies
    trigrams: KeyCounts
    probes: list[KeyCounts]  # Of each table by itself.

    @classmethod
    def total(cls, *tables: list["Counts"]) -> "Counts":
        """Add up the counts of every partition of both tables."""
        parts = list(chain(*tables))
        return cls(
            [Frequencies.total(column) for column in zip(*(part.columns for part in parts), strict=True)],
            Frequencies.total(part.words for part in parts),
            KeyCounts.total([part.trigrams for part in parts]),
            [KeyCounts.total([part.probes[0] for part in table]) for table in tables],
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
    rules: list[Rule]

    @classmethod
    def of(
        cls, rows: Rows, first_rows: Array, copies: Array, rules: list[Rule], plan: Plan, q: int, work: Work
    ) -> "Tokens":
        """Tokenise the rows at `first_rows`, each of which stands for so many `copies`."""
        parts = [c.take(first_rows).texts() for c, used in zip(rows.words, plan.in_text, strict=True) if used]
        texts = parts[0] if len(parts) == 1 else list(map(" ".join, zip(*parts, strict=True)))
        sought = words = Bags.of(texts, str.split)
        if synonyms := {word: same for measure in plan.measures for word, same in measure.synonyms().items()}:
            texts = [" ".join(synonyms.get(word, word) for word in text.split()) for text in texts]
            sought = Bags.of(texts, str.split)
        columns = [] if plan.single else [column.take(first_rows) for column in rows.columns]
        bags = [measure._bags(column.values) for measure, column in zip(plan.measures, columns, strict=False)]
        cells = np.column_stack([value_hashes(column)[first_rows] for column in rows.words])
        keys = trigram_sets(texts, work), probe_sets(texts, sought, cells, rules, q, work)
        return cls([column.codes for column in columns], bags, words, *keys, copies, rules)

    def counts(self) -> Counts:
        """Count tokens by rows, as a measure on its own does, and search keys by distinct records."""
        columns = [
            Frequencies.of(bags, np.bincount(codes, self.copies, len(bags.lengths)))
            for codes, bags in zip(self.codes, self.columns, strict=True)
        ]
        words = Frequencies.of(self.words, self.copies)
        return Counts(columns, words, KeyCounts.of(self.trigrams), [KeyCounts.of(self.probes)])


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
    def of(cls, tokens: Tokens, counts: Counts, fingerprints: Array, side: int, plan: Plan, work: Work) -> "Records":
        """Weigh the tokens of a partition of the left (0) or the right (1) table."""
        columns, commonness = [], np.ones((len(tokens.columns), len(fingerprints)), np.float32)
        for at, (bags, frequencies) in enumerate(zip(tokens.columns, counts.columns, strict=True)):
            columns.append(plan.measures[at]._encode(bags, frequencies, work))
            rarest = np.ones(len(bags.lengths))
            shares = frequencies.lookup(bags.tokens) / max(frequencies.rows, 1)
            np.minimum.at(rarest, owners(bags.lengths), shares[bags.ids])
            commonness[at] = rarest[tokens.codes[at]]
        words = plan.text_measure._encode(tokens.words, counts.words, work)
        digits = [not token.isalpha() and any(map(str.isdigit, token)) for token in tokens.words.tokens]
        totals = counts.trigrams, counts.probes[0 if side else -1]
        search = Searchable.of(tokens.trigrams, tokens.probes, totals, fingerprints, tokens.rules)
        numbers = np.array(digits, bool)[tokens.words.ids]
        return cls(tokens.codes, columns, commonness, words, numbers, search, counts.words.rows)

    def without_keys(self) -> "Records":
        """Free the memory of the search keys and their index; only a reference table is searched again."""
        nothing = Sets(*[np.empty(0)] * 3)
        return replace(self, search=replace(self.search, probes=nothing, counts=nothing.ids))

    def field(self, at: int, records: Array) -> tuple[Encoded, Array]:
        """Return one field, encoded, and where these records' values are in it."""
        return (self.columns[at], self.codes[at][records]) if self.columns else (self.words, records)
