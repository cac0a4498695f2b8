"""One partition of a table, from its cells to distinct records that can be searched and compared.

A pandas table is a single partition. Nothing here looks beyond its arguments, so it runs anywhere.
"""

from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from .._columns import Column
from .._runtime.arrays import Array, owners
from .._runtime.work import Work
from .._text import Bags, Frequencies, Sets
from ..fields._field import SCORE
from ..fields._keys import Keys
from ..fields._words import Words
from ..measures._measure import Encoded
from ..measures._soft import SoftSets
from .keys import KeyCounts, probe_sets, trigram_sets
from .plan import Plan
from .reading import blank, row_hashes, value_hashes
from .rules import Rule
from .searchable import Searchable
from .values import Tokenized, Values


@dataclass(frozen=True)
class Rows:
    """Each field's values, and what of them must be equal for rows to be copies."""

    columns: list[Column]
    words: list[Column]

    @classmethod
    def of(cls, values: list[Column], plan: Plan) -> "Rows":
        """Make the stand-ins missing."""
        columns = [fitted.without_stand_ins(column) for fitted, column in zip(plan.fields, values, strict=True)]
        return cls(columns, [fitted.identities(column) for fitted, column in zip(plan.fields, columns, strict=True)])

    def fingerprints(self) -> Array:
        """Hash each row's words, so that equal rows are handled once; 0 for a row with none."""
        empty = np.all([blank(column) for column in self.words], axis=0)
        return np.where(empty, np.uint64(0), row_hashes(self.words))


@dataclass(frozen=True)
class Counts:
    """How common each token and search key is."""

    fields: list[dict[str, Frequencies]]  # For each measure of each field.
    words: Frequencies
    trigrams: KeyCounts
    probes: list[KeyCounts]  # Of each table by itself.

    @classmethod
    def total(cls, *tables: list["Counts"]) -> "Counts":
        """Add up the counts of every partition of both tables."""
        parts = list(chain(*tables))
        fields = zip(*(part.fields for part in parts), strict=True)
        return cls(
            [{name: Frequencies.total(part[name] for part in field) for name in field[0]} for field in fields],
            Frequencies.total(part.words for part in parts),
            KeyCounts.total([part.trigrams for part in parts]),
            [KeyCounts.total([part.probes[0] for part in table]) for table in tables],
        )


@dataclass(frozen=True)
class Tokens:
    """The distinct records of a partition, tokenised but not yet weighted."""

    fields: list[Tokenized]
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
        columns = [column.take(first_rows) for column in rows.columns]
        if plan.single:  # Each record gets a value of its own, so that the field can serve as the record's text.
            columns = [Column(np.arange(len(first_rows), dtype=np.int32), columns[0].texts())]
        fields = [Tokenized.of(*field) for field in zip(columns, plan.fields, strict=True)]
        words = fields[0].bags[SCORE] if plan.single else _words(fields, plan.in_text).bags()
        texts, sought = _search_texts(fields, words, plan)
        extra = _field_keys(fields, plan)
        cells = np.column_stack([value_hashes(column)[first_rows] for column in rows.words])
        keys = trigram_sets(texts, work, extra), probe_sets(texts, sought, cells, rules, q, work, extra)
        return cls(fields, words, *keys, copies, rules)

    def counts(self) -> Counts:
        """Count tokens by rows, as a measure on its own does, and search keys by distinct records."""
        fields = [field.counts(self.copies) for field in self.fields]
        is_field = self.words is self.fields[0].bags[SCORE]
        words = fields[0][SCORE] if is_field else Frequencies.of(self.words, self.copies)
        return Counts(fields, words, KeyCounts.of(self.trigrams), [KeyCounts.of(self.probes)])


def _words(fields: list[Tokenized], wanted: list[bool]) -> Words:
    """Return the words of each record, field after field."""
    parts = [field.words.take(field.codes) for field, is_wanted in zip(fields, wanted, strict=True) if is_wanted]
    return Words.side_by_side(parts, len(fields[0].codes))


def _search_texts(fields: list[Tokenized], words: Bags, plan: Plan) -> tuple[list[str], Bags]:
    """Return the text by whose spelling each record is searched, and its words."""
    searched = [fitted.in_text for fitted in plan.fields]
    if not any(searched):
        searched = [fitted.weight != 0 and not fitted.has_keys for fitted in plan.fields]
    parts = [
        Column(field.codes, fitted.texts(field.values, field.words)).texts()
        for field, fitted in compress(zip(fields, plan.fields, strict=True), searched)
    ]
    texts = parts[0] if len(parts) == 1 else list(map(" ".join, zip(*parts, strict=True))) or [""] * len(words.lengths)
    if synonyms := {word: same for measure in plan.measures for word, same in measure.synonyms().items()}:
        texts = [" ".join(synonyms.get(word, word) for word in text.split()) for text in texts]
    return texts, Bags.of(texts, str.split) if synonyms or searched != plan.in_text else words


def _field_keys(fields: list[Tokenized], plan: Plan) -> Keys:
    """Return the search keys that the fields give each record, sorted by record."""
    parts = (
        fitted.keys(field.values, field.words).spread(field.codes, len(field.values))
        for field, fitted in zip(fields, plan.fields, strict=True)
    )
    return Keys.total(parts).sorted()


@dataclass(frozen=True)
class Records:
    """The distinct records of a partition, weighted by the counts of both whole tables."""

    fields: list[Values]
    commonness: Array
    words: SoftSets
    numbers: Array  # Whether each entry of `words` has a digit.
    search: Searchable
    rows: int  # In both tables.

    @classmethod
    def of(cls, tokens: Tokens, counts: Counts, fingerprints: Array, side: int, plan: Plan, work: Work) -> "Records":
        """Weigh the tokens of a partition of the left (0) or the right (1) table."""
        fields = [Values.of(*field, work) for field in zip(tokens.fields, counts.fields, plan.fields, strict=True)]
        counted = [] if plan.single else list(zip(tokens.fields, counts.fields, strict=True))
        shares = [_rarest_share(field.bags[SCORE], total[SCORE])[field.codes] for field, total in counted]
        commonness = np.array(shares, np.float32).reshape(len(shares), len(fingerprints))
        words = fields[0].encoded[SCORE] if plan.single else plan.text_measure._encode(tokens.words, counts.words, work)
        assert isinstance(words, SoftSets)
        digits = [not token.isalpha() and any(map(str.isdigit, token)) for token in tokens.words.tokens]
        totals = counts.trigrams, counts.probes[0 if side else -1]
        search = Searchable.of(tokens.trigrams, tokens.probes, totals, fingerprints, tokens.rules)
        numbers = np.array(digits, bool)[tokens.words.ids]
        return cls(fields, commonness, words, numbers, search, counts.words.rows)

    def without_keys(self) -> "Records":
        """Free the memory of the search keys and their index; only a reference table is searched again."""
        nothing = Sets(*[np.empty(0)] * 3)
        return replace(self, search=replace(self.search, probes=nothing, counts=nothing.ids))

    def field(self, at: int, records: Array) -> tuple[Encoded, Array]:
        """Return one field, encoded for the measure that scores it, and where these records' values are in it."""
        return self.fields[at].encoded[SCORE], self.fields[at].codes[records]


def _rarest_share(bags: Bags, frequencies: Frequencies) -> Array:
    """Return, for each bag, the share of rows that hold its rarest token."""
    rarest = np.ones(len(bags.lengths))
    shares = frequencies.lookup(bags.tokens) / max(frequencies.rows, 1)
    np.minimum.at(rarest, owners(bags.lengths), shares[bags.ids])
    return rarest
