"""The words of each record, field after field, and how telling each of them is."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, group_by, joined, owners, ranges, starts_of
from .._core.cells import Column
from .._core.grams import Letters, text_hashes
from .._core.kernel import kernel
from ..fields import Role
from ..fields._fitted import FittedField
from .frequencies import PSEUDO_RECORDS, DocumentFrequencies, holders
from .values import Tokenized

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

    @cached_property
    def outlines(self) -> Array:
        """The `OUTLINE` of each word."""
        outlines = np.zeros(len(self.hashes), OUTLINE)
        _outline(self.hashes, self.fields, self.letter_starts, self.letters, outlines=outlines)
        return outlines

    @cached_property
    def bigrams(self) -> Array:
        """Each record's pairs of letters as it reads without spaces, as a set like that of an `OUTLINE`."""
        bigrams = np.zeros(len(self.lengths), np.uint64)
        _join_bigrams(self.starts, self.ids, self.outlines, self.letters, bigrams=bigrams)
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
        return DocumentFrequencies.of(int(counts.sum()), text_hashes(single.values)[single.codes], counts[holders])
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
