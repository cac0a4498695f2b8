"""Texts as rows of interned tokens, and how many rows hold each token."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from .arrays import Array, intern, ranges, starts_of
from .kernel import kernel, prefetch
from .lines import interned_words, joined_tokens
from .tokenizer import Tokenizer


@dataclass(frozen=True)
class Sets:
    """Rows of distinct ids. An id is a position in `keys`, which are sorted 64-bit hashes."""

    starts: Array
    ids: Array
    keys: Array

    def holders(self) -> Array:
        """Count the rows that hold each key."""
        holders = np.zeros(len(self.keys), np.int32)
        _tally(self.ids, counts=holders)
        return holders

    def take(self, rows: Array) -> "Sets":
        """Keep some of the rows, and all the keys."""
        lengths = np.diff(self.starts)[rows]
        return Sets(starts_of(lengths), self.ids[ranges(self.starts[rows], lengths)], self.keys)


@kernel
def _tally(ids: Array, counts: Array) -> None:
    """Count as bincount does, which would first copy the ids to 64 bits."""
    for at in range(len(ids)):
        prefetch(counts, ids[min(at + 32, len(ids) - 1)])
        counts[ids[at]] += 1


@dataclass(frozen=True)
class Bags:
    """Rows of distinct tokens, in the order in which each text first has them.

    Ids are positions in this table's own `tokens`. No two tables share a numbering, so a table
    is prepared once and can then meet any other.
    """

    starts: Array
    ids: Array
    counts: Array
    tokens: list[str]

    @classmethod
    def of(cls, texts: Iterable[str], tokenize: Callable[[str], list[str]]) -> "Bags":
        """Tokenise and intern."""
        return cls.of_ids(*interned_tokens(texts, tokenize))

    @classmethod
    def of_ids(cls, starts: Array, ids: Array, tokens: list[str]) -> "Bags":
        """Count the repeats in rows of interned tokens."""
        counts, _ = count_repeats(starts, ids, len(tokens))
        first = counts > 0
        return cls(starts_of(first)[starts], ids[first], counts[first], tokens)

    @cached_property
    def lengths(self) -> Array:
        """The number of distinct tokens in each row."""
        return np.diff(self.starts).astype(np.int32)

    @cached_property
    def places(self) -> dict[str, int]:
        """The id of each token."""
        return {token: number for number, token in enumerate(self.tokens)}

    def ids_in(self, other: "Bags") -> Array:
        """Return the id that `other` has for each of these tokens, or -1."""
        return np.fromiter(map(other.places.get, self.tokens, repeat(-1)), np.int32, len(self.tokens))

    def entries(self, rows: Array) -> Array:
        """Return the flat positions of the tokens of these rows."""
        return ranges(self.starts[rows], self.lengths[rows])


def interned_tokens(texts: Iterable[str], tokenize: Callable[[str], list[str]]) -> tuple[Array, Array, list[str]]:
    """Return where each text's tokens start, the id of each token, and the distinct tokens."""
    if isinstance(tokenize, Tokenizer) and tokenize._is_usual:
        return interned_words(joined_tokens(list(texts), tokenize))
    if tokenize is str.split:  # Of texts that are tokens joined by spaces.
        return interned_words(list(texts))
    lengths = []

    def measured(text: str) -> list[str]:
        tokens = tokenize(text)
        lengths.append(len(tokens))
        return tokens

    ids, tokens = intern(chain.from_iterable(map(measured, texts)))
    return starts_of(lengths), ids, tokens


def count_repeats(starts: Array, ids: Array, size: int) -> tuple[Array, Array]:
    """Return each id's count in its row (at its first entry, else 0), and which repeat each entry is."""
    counts, nth = np.zeros(len(ids), np.int32), np.empty(len(ids), np.int32)
    _count_repeats(starts, ids, first=np.full(size, -1, np.int64), counts=counts, nth=nth)
    return counts, nth


@kernel
def _count_repeats(starts: Array, ids: Array, first: Array, counts: Array, nth: Array) -> None:
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            if first[ids[at]] < starts[row]:
                first[ids[at]] = at
            nth[at] = counts[first[ids[at]]]
            counts[first[ids[at]]] += 1


@dataclass(frozen=True)
class Frequencies:
    """Of `rows` rows with any token, the number that hold each one. Tables' frequencies add up."""

    rows: int = 0
    counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, bags: Bags, copies: Array) -> "Frequencies":
        """Count tokens, where bag `b` stands for `copies[b]` rows."""
        counts = np.bincount(bags.ids, np.repeat(copies, bags.lengths), len(bags.tokens)).astype(np.int64)
        return cls(int(copies[bags.lengths > 0].sum()), dict(zip(bags.tokens, counts.tolist(), strict=True)))

    @classmethod
    def total(cls, parts: Iterable["Frequencies"]) -> "Frequencies":
        """Add up the frequencies of several tables."""
        rows, counts = 0, Counter[str]()
        for part in parts:
            rows += part.rows
            counts.update(part.counts)
        return cls(rows, counts)

    def lookup(self, tokens: list[str]) -> Array:
        """Return each token's row count. One that was never seen is as rare as can be."""
        counts: Array = np.fromiter(map(self.counts.get, tokens, repeat(1)), np.float64, len(tokens))
        return np.maximum(counts, 1)
