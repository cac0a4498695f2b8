"""The words of each record, field after field, and how telling each of them is."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from .._runtime.arrays import Array, group_by, joined, owners, ranges, run_heads, starts_of
from .._text import text_hashes
from ..fields._fitted import FittedField
from .census import IMAGINED_RECORDS, Census, holders
from .values import Tokenized

# Words and letters past these count only in their field's similarity, which keeps long texts cheap.
MOST_WORDS, MOST_LETTERS = 48, 40
_LEAST_RARITY = 0.02


@dataclass(frozen=True)
class Text:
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

    @classmethod
    def of(cls, fields: list[Tokenized], plan: list[FittedField]) -> "Text":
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
        )

    def census(self) -> Census:
        """Count the records that hold each word."""
        records = int(self.filled.any(axis=1).sum())
        return Census.of(records, self.hashes, np.bincount(self.ids, minlength=len(self.hashes)))

    @cached_property
    def lengths(self) -> Array:
        """The number of words of each record."""
        return np.diff(self.starts).astype(np.int32)

    @cached_property
    def leads(self) -> Array:
        """Mark the entries of `ids` that open their field."""
        leads = run_heads(self.fields[self.ids])
        leads[self.starts[:-1][self.lengths > 0]] = True
        return leads

    @cached_property
    def alphabets(self) -> Array:
        """Each word's letters as a set of 64 bits, which rules out most typos at a glance. Digits have the low ten."""
        is_digit = (self.letters >= ord("0")) & (self.letters <= ord("9"))
        bits = np.uint64(1) << np.where(is_digit, self.letters - ord("0"), 10 + self.letters % 54).astype(np.uint64)
        return np.bitwise_or.reduceat(np.append(bits, np.uint64(0)), self.letter_starts[:-1])


def _meant(vocabulary: list[str], fitted: FittedField) -> list[str]:
    synonyms = fitted.measure.synonyms()
    return [synonyms.get(word, word) for word in vocabulary] if synonyms else vocabulary


def _spelled(vocabulary: list[str]) -> tuple[Array, Array]:
    """Return where each word's letters start, and the letters as 16-bit numbers."""
    words = [word[:MOST_LETTERS] for word in vocabulary]
    letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return starts_of(list(map(len, words))), letters.astype(np.uint16)


class Rarity(NamedTuple):
    """How common a partition's words and values are in the fitted tables."""

    words: Array  # From near 0, for a word in every record, to 1, for one that singles out a record.
    elsewhere: Array  # Whether the word occurs among the records that this one is compared with.
    values: list[Array]  # For each field, the share of records with each record's value.


def value_census(field: Tokenized) -> Census:
    """Count the records that hold each value of a field."""
    counts = np.bincount(field.codes, minlength=len(field.values)) * (field.words.lengths > 0)
    return Census.of(int(counts.sum()), field.hashes, counts)


def rarity_of(
    text: Text, fields: list[Tokenized], words: list[Census], values: list[Census], others: Census | None
) -> Rarity:
    """Weigh a partition by the census of each table's `words` and of each field's `values`.

    `others` counts the words of the table that it is compared with, unless that is its own.
    """
    counts = holders(words, text.hashes)
    records = sum(table.records for table in words) + IMAGINED_RECORDS
    rarity = np.log(records / counts) / np.log(records)
    shares = [
        (np.maximum(census.lookup(field.hashes), 1) / (census.records + IMAGINED_RECORDS))[field.codes]
        for field, census in zip(fields, values, strict=True)
    ]
    return Rarity(
        words=np.maximum(rarity, _LEAST_RARITY).astype(np.float32),
        elsewhere=counts > 1 if others is None else others.lookup(text.hashes) > 0,
        values=[share.astype(np.float32) for share in shares],
    )
