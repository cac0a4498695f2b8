"""Compare pairs of records. Nothing here is learned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, joined, starts_of
from .._core.work import Work, spans
from .._preprocess import Plan, Rarity, Records, Tables
from .narrowing import Narrowed, narrowed
from .token_alignment import AliasIndex, AlignmentSide, align_tokens

# Similarities fall into seven levels, the last of which is equality. A missing value has a level of its own.
LEVEL_EDGES = (0.2, 0.4, 0.6, 0.75, 0.87, 0.999)
EQUAL, MISSING = len(LEVEL_EDGES), len(LEVEL_EDGES) + 1
CLOSE = EQUAL - 2  # The lowest level that counts as agreement.
# What a pair costs besides its pairs of words, in the elementary steps by which work is cut into chunks.
_PAIR_COST = 100
# Among more fields of text, a near miss in another field is mostly chance, and the search for one is slow.
MOST_MIXED_FIELDS = 12


class AlignedWords(NamedTuple):
    """One side of some pairs: its words, how rare they are, and what each of them meets."""

    side: AlignmentSide
    rarity: Rarity
    alignments: Array


@dataclass(frozen=True)
class Chunk:
    """All that is seen in a run of pairs."""

    words: tuple[AlignedWords, AlignedWords]
    trigrams: Array  # Two rows: the cosine and the containment of the records' character trigrams.
    similarities: Array  # A row for each field; NaN where a value is missing.
    levels: list[Array]  # For each field, a row for each of its measures.

    @property
    def size(self) -> int:
        """The number of pairs."""
        return int(self.similarities.shape[1])


@dataclass(frozen=True)
class Chunks:
    """Pairs, in runs. The words of a run meet when it is read, and are then forgotten."""

    similarities: Array
    spans: list[slice]
    make: Callable[[int], Chunk]

    @cached_property
    def first(self) -> Chunk:
        """There always is one, even of no pairs."""
        return self.make(0)

    def __len__(self) -> int:
        return len(self.spans)

    def __iter__(self) -> Iterator[Chunk]:
        return map(self.make, range(len(self)))

    def kept(self, work: Work) -> "Chunks":
        """Return the chunks in a form that can be read many times."""
        return replace(self, make=work.map(self.make, range(len(self)), "comparing").__getitem__)

    def columns(self, task: Callable[[Chunk], Array], work: Work) -> Array:
        """Put together what a task makes of each chunk: an array whose last axis runs over its pairs."""
        whole: dict[str, Array] = {}

        def fill(at: int) -> None:
            part = task(self.make(at) if at else self.first)
            # The first part to be ready sets the shape and the dtype.
            found = whole.setdefault("found", np.empty((*part.shape[:-1], self.spans[-1].stop), part.dtype))
            found[..., self.spans[at]] = part

        work.map(fill, range(len(self)), "weighing")
        return whole["found"]


def compare(tables: Tables, i: Array, j: Array, work: Work) -> Chunks:
    """Compare the left records `i`, which are sorted, with the right records `j`: by field, trigram and word."""
    left, right, i, j = pairs = narrowed(tables, i, j, work)
    similarities, levels = compare_fields(pairs, tables.plan, work)
    trigrams, aliases = left.search.overlap(right.search), _aliases(left, right, tables.plan)
    by_field = sum(tables.plan.in_text) > MOST_MIXED_FIELDS
    runs = spans(left.text.lengths[i] * right.text.lengths[j] // 4 + _PAIR_COST) or [slice(0, 0)]

    def compare_run(at: int) -> Chunk:
        span = runs[at]
        sides = AlignmentSide.of(left.text, i[span]), AlignmentSide.of(right.text, j[span])
        mine, theirs = align_tokens(*sides, aliases, by_field)
        return Chunk(
            words=(AlignedWords(sides[0], left.rarity, mine), AlignedWords(sides[1], right.rarity, theirs)),
            trigrams=np.array(trigrams(i[span], j[span]), np.float32),
            similarities=similarities[:, span],
            levels=[field[:, span] for field in levels],
        )

    return Chunks(similarities, runs, compare_run)


def compare_fields(pairs: Narrowed, plan: Plan, work: Work) -> tuple[Array, list[Array]]:
    """Return each field's similarity, and its level by each measure that the model weighs."""
    left, right, i, j = pairs
    similarities, levels = np.empty((len(plan.fields), len(i))), []
    for at, (fitted, mine, theirs) in enumerate(zip(plan.fields, left.fields, right.fields, strict=True)):
        similarities[at], weighed = mine.similarities(theirs, fitted, i, j, work)
        levels.append(np.array(list(map(_levels, weighed))))
    return similarities, levels


def _levels(similarities: Array) -> Array:
    levels = np.isnan(similarities) * np.int8(MISSING)
    for edge in LEVEL_EDGES:
        levels += similarities > edge
    return np.asarray(levels)


def _aliases(left: Records, right: Records, plan: Plan) -> AliasIndex:
    mine, theirs = [], []
    for at, fitted in enumerate(plan.fields):
        if fitted.in_text:
            a, b = left.fields[at].aliased.pairs(right.fields[at].aliased)
            mine.append(a + np.searchsorted(left.text.fields, at))
            theirs.append(b + np.searchsorted(right.text.fields, at))
    counts = np.bincount(joined(mine, np.int32), minlength=len(left.text.fields))
    return AliasIndex(starts_of(counts), joined(theirs, np.int32))
