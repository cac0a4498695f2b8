"""One table, from the values of its fields to distinct records that can be searched and compared."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from .._core.arrays import Array, joined
from .._core.bags import Bags, Frequencies, Sets
from .._core.cells import Column
from .._core.grams import Letters
from .._core.work import Work
from ..fields._field import SCORE
from ..fields._keys import Keys
from ..fields._words import Words
from ..measures._measure import Encoded
from .blocking_keys import blocking_key_sets, trigram_sets
from .frequencies import DocumentFrequencies
from .plan import Plan
from .qualifiers import qualifiers
from .reading import blank, row_hashes, value_hashes
from .rules import Rule
from .searchable import Searchable
from .text import Rarity, RecordText, rarity_of, value_frequencies
from .values import Tokenized, Values

_NO_KEYS = Sets(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.uint64))


@dataclass(frozen=True)
class Rows:
    """Each field's values, and what of them must be equal for rows to be copies."""

    columns: list[Column]
    words: list[Column]

    @classmethod
    def of(cls, values: list[Column], plan: Plan) -> "Rows":
        """Make the sentinel values missing, and all values of a field that is idle."""
        columns, words = [], []
        for fitted, column in zip(plan.fields, values, strict=True):
            if fitted.is_idle:
                columns.append(Column(np.zeros_like(column.codes), [""]))
            else:
                columns.append(fitted.without_sentinel_values(column))
                words.append(fitted.identities(columns[-1]))
        return cls(columns, words)

    def fingerprints(self) -> Array:
        """Hash each row's words, so that equal rows are handled once; 0 for a row with none."""
        empty = np.all([blank(column) for column in self.words], axis=0)
        return np.where(empty, np.uint64(0), row_hashes(self.words))


@dataclass(frozen=True)
class Counts:
    """How common each token and search key is."""

    fields: list[dict[str, Frequencies]]  # For each measure of each field.
    values: list[DocumentFrequencies]  # Of each field.
    words: list[DocumentFrequencies]  # This and the rest are of each table by itself.
    trigrams: list[DocumentFrequencies]
    blocking_keys: list[DocumentFrequencies]
    records: list[int]  # That are not empty.
    qualifiers: Array  # The keys of those that any of the tables shows.

    @classmethod
    def total(cls, tables: list["Counts"]) -> "Counts":
        """Put together the counts of one table or two."""
        fields = zip(*(table.fields for table in tables), strict=True)
        return cls(
            [{name: Frequencies.total(table[name] for table in field) for name in field[0]} for field in fields],
            [DocumentFrequencies.total(list(field)) for field in zip(*(table.values for table in tables), strict=True)],
            [table.words[0] for table in tables],
            [table.trigrams[0] for table in tables],
            [table.blocking_keys[0] for table in tables],
            [table.records[0] for table in tables],
            joined((table.qualifiers for table in tables), np.uint64),
        )

    def with_forms(self, forms: "Counts") -> "Counts":
        """Add to one table's counts those of other forms of the same records."""
        both = Counts.total([self, forms])
        fields = [
            {name: replace(field[name], rows=own[name].rows) for name in own}
            for field, own in zip(both.fields, self.fields, strict=True)
        ]
        words, trigrams = (
            [replace(DocumentFrequencies.total(tables), records=tables[0].records)]
            for tables in (both.words, both.trigrams)
        )
        return replace(self, fields=fields, words=words, trigrams=trigrams)


@dataclass(frozen=True)
class Tokens:
    """The distinct records of a table, tokenised but not yet weighted."""

    fields: list[Tokenized]
    text: RecordText
    trigrams: Sets
    blocking_keys: Sets
    copies: Array
    rules: list[Rule]

    @classmethod
    def of(
        cls, rows: Rows, first_rows: Array, copies: Array, rules: list[Rule], plan: Plan, q: int | None, work: Work
    ) -> "Tokens":
        """Tokenise the rows at `first_rows`, each of which stands for so many `copies`.

        `q` is the length of the grams by which they are searched, or None if they are only compared.
        """
        columns = [column.take(first_rows) for column in rows.columns]
        fields = [Tokenized.of(*field) for field in zip(columns, plan.fields, strict=True)]
        texts, sought = _search_texts(fields, _words(fields, plan.in_text).bags(), plan)
        extra = _field_keys(fields, plan)
        letters, keys = Letters.of(texts), _NO_KEYS
        if q is not None:
            cells = np.column_stack([value_hashes(column)[first_rows] for column in rows.words])
            keys = blocking_key_sets(letters, sought, cells, rules, q, work, extra)
        return cls(fields, RecordText.of(fields, plan.fields), trigram_sets(letters, work, extra), keys, copies, rules)

    def counts(self, plan: Plan, fingerprints: Array) -> Counts:
        """Count tokens by rows, as a measure on its own does, and search keys by distinct records."""
        fields = [field.counts(self.copies) for field in self.fields]
        values = list(map(value_frequencies, self.fields))
        trigrams, keys = (
            DocumentFrequencies.of_sets(self.trigrams),
            DocumentFrequencies.of_sets(self.blocking_keys).without_singletons(),
        )
        return Counts(
            fields,
            values,
            [self.text.frequencies()],
            [trigrams],
            [keys],
            [int(np.count_nonzero(fingerprints))],
            qualifiers(self.text, plan.fields, self.copies),
        )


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
    """The distinct records of a table, weighted by the counts of both tables."""

    fields: list[Values]
    text: RecordText
    rarity: Rarity
    search: Searchable
    other: int | None  # Which of the counted tables it is compared with, if not its own.

    @classmethod
    def of(
        cls, tokens: Tokens, counts: Counts, fingerprints: Array, other: int | None, plan: Plan, work: Work
    ) -> "Records":
        """Weigh the tokens of a table."""
        fields = [Values.of(*field, work) for field in zip(tokens.fields, counts.fields, plan.fields, strict=True)]
        others = None if other is None else counts.words[other]
        rarity = rarity_of(tokens.text, tokens.fields, counts.words, counts.values, others)
        totals = counts.trigrams, counts.blocking_keys[other or 0]
        search = Searchable.of(tokens.trigrams, tokens.blocking_keys, totals, fingerprints, tokens.rules)
        # A table that is searched for duplicates may hold two forms of one name.
        text = tokens.text if other is None else tokens.text.with_qualifiers(counts.qualifiers)
        return cls(fields, text, rarity, search, other)

    def without_index(self) -> "Records":
        """Free the memory of the index, and of the counts by which these records searched."""
        return replace(self, search=replace(self.search, counts=np.empty(0, np.int32)))

    def without_keys(self) -> "Records":
        """Free the memory of the search keys and their index; only a reference table is searched again."""
        return replace(self, search=replace(self.search, blocking_keys=_NO_KEYS, counts=_NO_KEYS.ids))

    def field(self, at: int, records: Array) -> tuple[Encoded, Array]:
        """Return one field, encoded for the measure that scores it, and where these records' values are in it."""
        return self.fields[at].encoded[SCORE], self.fields[at].column.codes[records]
