"""One table, from the values of its fields to distinct records that can be searched and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np

from .._core.arrays import Array, distinct, group_by, joined, locate_hashes, owners, ranges, starts_of
from .._core.cells import Column
from .._core.kernel import kernel
from .._core.tokens import Bags, Frequencies, Letters, Sets, text_hashes
from .._core.work import Work, once
from ..fields import Role
from ..fields._field import SCORE
from ..fields._fitted import FittedField
from ..fields._words import Keys, Words
from ..measures._measure import Encoded
from .plan import Plan
from .rules import Rule
from .search_keys import PSEUDO_RECORDS, DocumentFrequencies, Searchable, blocking_key_sets, holders, trigram_sets
from .values import Tokenized, Values

# The words of each record, field after field, and how telling each of them is.

# Words and letters past these count only in their field's similarity, which keeps long texts cheap.
MOST_WORDS, MOST_LETTERS = 48, 40
_LEAST_RARITY = 0.02

# All that it takes to rule out most alignments of two words at a glance, in half a line of the processor's cache.
OUTLINE = np.dtype(
    [
        ("hash", np.uint64),
        ("alphabet", np.uint64),  # The letters, as a set of bits. Digits have the low ten.
        ("bigrams", np.uint64),  # The same for pairs of neighbouring letters.
        ("start", np.uint32),  # In `RecordText.letters`.
        ("field", np.uint16),
        ("length", np.uint8),
        ("initial", np.uint8),  # The low bits of the first letter.
    ],
    align=True,
)
_ZERO, BIGRAM_STEP = ord("0"), 27


@dataclass(frozen=True)
class RecordText:
    """The distinct words of record `r` are `ids[starts[r]:starts[r + 1]]`, in order.

    Ids are positions in the vocabularies of all fields, one after another. Equal words have equal hashes.
    """

    starts: Array
    ids: Array
    filled: Array  # Whether each record has a word in each field.
    fields: Array  # This and the rest are by word.
    roles: Array
    hashes: Array
    letter_starts: Array
    letters: Array
    qualifies: Array  # Whether the word makes another thing of a name that it is added to.

    @classmethod
    def of(cls, fields: list[Tokenized], plan: list[FittedField]) -> "RecordText":
        """Put together the words of the fields that are in the text."""
        records = len(fields[0].codes)
        used = [(at, field) for at, field in enumerate(fields) if plan[at].in_text]
        vocabularies = [_meant(field.words.vocabulary, plan[at]) for at, field in used]
        sizes = list(map(len, vocabularies))
        filled, ids, holding = np.zeros((records, len(fields)), bool), [], []
        for (at, field), offset in zip(used, starts_of(sizes), strict=False):
            bags = field.distinct_words
            lengths = np.minimum(bags.lengths, MOST_WORDS)[field.codes]
            ids.append(bags.ids[ranges(bags.starts[field.codes], lengths)] + offset)
            holding.append(owners(lengths))
            filled[:, at] = lengths > 0
        starts, order = group_by(joined(holding, np.int32), records)
        vocabulary = list(chain.from_iterable(vocabularies))
        return cls(
            starts,
            joined(ids, np.int32)[order],
            filled,
            np.repeat([at for at, _ in used], sizes).astype(np.int32),
            joined((field.words.roles for _, field in used), np.int8),
            text_hashes(vocabulary),
            *_spelled(vocabulary),
            np.zeros(len(vocabulary), bool),
        )

    @property
    def keys(self) -> Array:
        """A hash of each word together with its field."""
        return np.asarray(self.hashes + self.fields.astype(np.uint64))

    def with_qualifiers(self, keys: Array) -> "RecordText":
        """Return the text in which the words with these `keys` are markers."""
        if not len(keys):
            return self
        qualifies = np.isin(self.keys, keys)
        return replace(self, roles=np.where(qualifies, np.int8(Role.MARKER), self.roles), qualifies=qualifies)

    def frequencies(self) -> DocumentFrequencies:
        """Count the records that hold each word."""
        records = int(self.filled.any(axis=1).sum())
        return DocumentFrequencies.of(records, self.hashes, np.bincount(self.ids, minlength=len(self.hashes)))

    @cached_property
    def lengths(self) -> Array:
        """The number of words of each record."""
        return np.diff(self.starts).astype(np.int32)

    @once
    def outlines(self) -> Array:
        """Return the `OUTLINE` of each word."""
        outlines = np.zeros(len(self.hashes), OUTLINE)
        _outline(self.hashes, self.fields, self.letter_starts, self.letters, outlines=outlines)
        return outlines

    @once
    def bigrams(self) -> Array:
        """Return each record's pairs of letters as it reads without spaces, as a set like that of an `OUTLINE`."""
        bigrams = np.zeros(len(self.lengths), np.uint64)
        _join_bigrams(self.starts, self.ids, self.outlines(), self.letters, bigrams=bigrams)
        return bigrams


@kernel
def _outline(hashes: Array, fields: Array, starts: Array, letters: Array, outlines: Array) -> None:
    one = np.uint64(1)
    for at in range(len(hashes)):
        word = outlines[at]
        word.hash, word.field, word.start, word.length = hashes[at], fields[at], starts[at], starts[at + 1] - starts[at]
        for place in range(starts[at], starts[at + 1]):
            letter = np.int64(letters[place])
            word.alphabet |= one << np.uint64(letter - _ZERO if 0 <= letter - _ZERO < 10 else 10 + letter % 54)
            if place == starts[at]:
                word.initial = letter
            else:
                word.bigrams |= one << np.uint64((BIGRAM_STEP * letters[place - 1] + letter) % 64)


@kernel
def _join_bigrams(starts: Array, ids: Array, outlines: Array, letters: Array, bigrams: Array) -> None:
    for record in range(len(bigrams)):
        last = -1
        for entry in range(starts[record], starts[record + 1]):
            word = outlines[ids[entry]]
            bigrams[record] |= word.bigrams
            if word.length and last >= 0:
                bigrams[record] |= np.uint64(1) << np.uint64((BIGRAM_STEP * last + letters[word.start]) % 64)
            if word.length:
                last = letters[word.start + word.length - 1]


def _meant(vocabulary: list[str], fitted: FittedField) -> list[str]:
    synonyms = fitted.measure.synonyms()
    return [synonyms.get(word, word) for word in vocabulary] if synonyms else vocabulary


def _spelled(vocabulary: list[str]) -> tuple[Array, Array]:
    """Return where each word's letters start, and the letters as 16-bit numbers."""
    is_short = max(map(len, vocabulary), default=0) <= MOST_LETTERS
    starts, points = Letters.of(vocabulary if is_short else [word[:MOST_LETTERS] for word in vocabulary])
    return starts, points.astype(np.uint16)


class Rarity(NamedTuple):
    """How common a table's words and values are in the fitted tables."""

    words: Array  # From near 0, for a word in every record, to 1, for one that singles out a record.
    holders: Array  # The number of records with each word.
    elsewhere: Array  # And of those among the records that this one is compared with.
    values: list[Array]  # For each field, the share of records with each record's value.


def value_frequencies(field: Tokenized) -> DocumentFrequencies:
    """Count the records that hold each value of a field."""
    counts = np.bincount(field.codes, minlength=len(field.values)) * (field.words.lengths > 0)
    if (cells := Column(np.arange(len(counts)), field.values)).has_several:
        holders, single = cells.exploded()
        return DocumentFrequencies.of(int(counts.sum()), single.hashes()[single.codes], counts[holders])
    return DocumentFrequencies.of(int(counts.sum()), field.hashes, counts)


def rarity_of(
    text: RecordText,
    fields: list[Tokenized],
    words: list[DocumentFrequencies],
    values: list[DocumentFrequencies],
    others: DocumentFrequencies | None,
) -> Rarity:
    """Weigh a table by the frequencies of each table's `words` and of each field's `values`.

    `others` counts the words of the table that it is compared with, unless that is its own.
    """
    counts = holders(words, text.hashes)
    records = sum(table.records for table in words) + PSEUDO_RECORDS
    rarity = np.log(records / counts) / np.log(records)
    shares = [
        (np.maximum(counted.lookup(field.hashes), 1) / (counted.records + PSEUDO_RECORDS))[field.codes]
        for field, counted in zip(fields, values, strict=True)
    ]
    return Rarity(
        words=np.maximum(rarity, _LEAST_RARITY).astype(np.float32),
        holders=counts.astype(np.float32),
        elsewhere=(counts - 1 if others is None else others.lookup(text.hashes)).astype(np.float32),
        values=[share.astype(np.float32) for share in shares],
    )


# Qualifiers: words that make another thing of a name, as "Youth" does of a club's and "Remix" of a song's.
# A table without duplicates shows them. It lists the name with the word, and again without it.

_FEWEST, _LEAST_SHARE = 2, 0.5  # So many of the names with a word must also be there without it.
# A table is taken to have no duplicates if this share of its rows have a name of their own. And qualifiers must be the
# rule where a name is there with one word less, since in a messy table any word may come and go.
_CLEAN, _EXPLAINED = 0.95, 0.8


def qualifiers(text: RecordText, fields: list[FittedField], copies: Array) -> Array:
    """Return the `keys` of the qualifiers in a table's first field of names, given the copies of each record."""
    name = next((at for at, one in enumerate(fields) if one.kind.holds == "name" and one.in_text), -1)
    is_counted = ((text.fields == name) & (text.roles != Role.FILLER))[text.ids]
    words, records = text.ids[is_counted], owners(text.lengths)[is_counted]
    names = np.zeros(len(copies), np.uint64)
    np.add.at(names, records, text.hashes[words])
    known = distinct(names[names != 0])
    if not len(known) or len(known) < _CLEAN * copies[names != 0].sum():
        return text.keys[:0]
    is_added = locate_hashes(known, names[records] - text.hashes[words]) >= 0
    added, held = (np.bincount(some, minlength=len(text.hashes)) for some in (words[is_added], words))
    qualifies = added >= np.maximum(_FEWEST, _LEAST_SHARE * held)
    return np.asarray(text.keys[qualifies & (added[qualifies].sum() >= _EXPLAINED * added.sum())])


_NO_KEYS = Sets(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.uint64))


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
    rules: list[Rule]

    @classmethod
    def of(
        cls, columns: list[Column], plan: Plan, work: Work, hashes: Array | None = None, rules: Sequence[Rule] = ()
    ) -> "Tokens":
        """Tokenise each record's value in each field. Records that will be searched need the `hashes` of those."""
        fields = [Tokenized.of(*field) for field in zip(columns, plan.fields, strict=True)]
        texts, sought = _search_texts(fields, _words(fields, plan.in_text).bags(), plan)
        extra = _field_keys(fields, plan)
        letters, keys = Letters.of(texts), _NO_KEYS
        if hashes is not None:
            keys = blocking_key_sets(letters, sought, hashes, list(rules), plan.gram_length, work, extra)
        return cls(fields, RecordText.of(fields, plan.fields), trigram_sets(letters, work, extra), keys, list(rules))

    def counts(self, plan: Plan, copies: Array, fingerprints: Array) -> Counts:
        """Count tokens by rows, as a measure on its own does, and search keys by distinct records."""
        return Counts(
            fields=[field.counts(copies) for field in self.fields],
            values=[value_frequencies(field) for field in self.fields],
            words=[self.text.frequencies()],
            trigrams=[DocumentFrequencies.of_sets(self.trigrams)],
            blocking_keys=[DocumentFrequencies.of_sets(self.blocking_keys).without_singletons()],
            records=[int(np.count_nonzero(fingerprints))],
            qualifiers=qualifiers(self.text, plan.fields, copies),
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

    def without_index(self) -> Self:
        """Free the memory of the index, and of the counts by which these records searched."""
        return replace(self, search=replace(self.search, counts=np.empty(0, np.int32)))

    def without_keys(self) -> Self:
        """Free the memory of the search keys and their index; only a reference table is searched again."""
        return replace(self, search=replace(self.search, blocking_keys=_NO_KEYS, counts=_NO_KEYS.ids))

    def field(self, at: int, records: Array) -> tuple[Encoded, Array]:
        """Return one field, encoded for the measure that scores it, and where these records' values are in it."""
        return self.fields[at].encoded[SCORE], self.fields[at].column.codes[records]
