"""The scored pairs of records from which every result is made, and the limits on links."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.pairs import EXCLUSIVE, Exclusive, LabelledPairs, Pairs, concatenated, distinct_pairs, pair_keys
from .._model import Labels
from .._records import OnTables
from .._search import expand


@dataclass(frozen=True)
class LinkLimits:
    """How good a link must be, and how many a row may have. By default the model decides."""

    relationship: str = "auto"  # Or a key of `EXCLUSIVE`.
    top_k: int | None = None
    min_probability: float | None = None
    min_score: float | None = None
    one_per_source: bool = False  # Whether the tables have a `one_per` column.
    merge_previous: bool = False  # Whether earlier entities may merge.
    as_written: tuple[str, ...] = ()  # The limits on partners in the user's own words, for messages.

    @property
    def stated(self) -> Exclusive | None:
        """The relationship, unless it is left to the model."""
        return EXCLUSIVE.get(self.relationship)

    @property
    def exclusive(self) -> Exclusive:
        """Whether a left row, and whether a right row, may have only one partner."""
        return self.stated or (False, False)


# The scored pairs of records from which every result is made, and the pairs of rows that they stand for.


class Links(NamedTuple):
    """Pairs of positions, of rows or of records."""

    i: Array
    j: Array
    score: Array
    probability: Array

    def take(self, at: Array | slice) -> "Links":
        """Keep some of the pairs."""
        return Links(*(values[at] for values in self))


@dataclass(frozen=True)
class ScoredPairs(OnTables):
    """The candidates of one run, as pairs of records.

    First come those that the model judged, in the order of its evidence. Then, in one table, each
    record with copies is paired with itself.
    """

    pairs: Links
    labels: Labels
    cutoff: float  # The lowest probability of a link, given the limits.
    limits: LinkLimits
    labelled: LabelledPairs  # The `labels`, as pairs of rows.
    given: Pairs | None  # The user's own candidates. They name rows, and not all copies of those.

    @property
    def size(self) -> int:
        """The number of candidates."""
        return len(self.pairs.i)

    @property
    def gives_clusters(self) -> bool:
        """Whether the result is clusters: there is one table, and no limit on its links."""
        return self.one_table and self.limits.top_k is None and not any(self.limits.exclusive)

    @property
    def links_entities(self) -> bool:
        """Whether a link is to a whole entity of `same_if`, for which one row stands."""
        return bool(self.spec.same_if) and not self.one_table

    @property
    def caps_partners(self) -> bool:
        """Whether a pair that is good enough can still lose its place to another."""
        limits = self.limits
        return any(limits.exclusive) or limits.top_k is not None or limits.one_per_source or self.links_entities

    def passes(self, score: Array, probability: Array) -> Array:
        """Mark the pairs that are good enough to be links, labels and rivals aside."""
        return np.asarray((probability >= self.cutoff) & (score >= (self.limits.min_score or 0)))

    def accepted(self) -> Array:
        """Mark the candidates that are links unless a rival takes their place."""
        accepted = self.passes(self.pairs.score, self.pairs.probability)
        accepted[self.labels.at] = self.labels.match
        return accepted


def to_rows(scored: ScoredPairs, at: Array, most: tuple[int | None, int | None] | None = None) -> tuple[Links, Array]:
    """Turn some of the candidates into pairs of rows, each with the candidate that it comes from.

    `most` keeps only so many copies of a left and of a right record.
    """
    pairs, tables = scored.pairs.take(at), scored.tables
    if scored.given is None:
        right = None if tables.one_table else tables.right.record_of_row
        i, j, source = expand(pairs[:2], tables.left.record_of_row, right, most)
    else:
        i, j = distinct_pairs(*concatenated(scored.given, scored.labelled.rows), tables.one_table)
        source = pd.Index(pair_keys(pairs.i, pairs.j)).get_indexer(pair_keys(*tables.record_pairs((i, j))))
        i, j, source = i[source >= 0], j[source >= 0], source[source >= 0]
    return Links(i, j, pairs.score[source], row_probability(scored, pairs)[source]), at[source]


def needed_copies(scored: ScoredPairs) -> tuple[int | None, int | None]:
    """Return the `most` that leaves out the copies which the relationship or `top_k` would drop anyway."""
    left_has_one, right_has_one = scored.limits.exclusive
    if scored.limits.one_per_source or (right_has_one and scored.links_entities):
        return None, None
    if not right_has_one:
        return None, 1 if left_has_one else scored.limits.top_k
    return (None, None) if scored.one_table or left_has_one else (1, None)


def row_probability(scored: ScoredPairs, pairs: Links) -> Array:
    """Return the probability for one pair of rows: copies split it, where only one can be the partner."""
    tables, exclusive = scored.tables, scored.limits.exclusive
    if tables.one_table or not any(exclusive):
        return pairs.probability
    choices = np.stack([tables.right.choices[pairs.j], tables.left.choices[pairs.i]])
    return np.asarray(pairs.probability / choices[list(exclusive)].max(axis=0))


def candidate_rows(scored: ScoredPairs) -> tuple[Links, Array]:
    """Turn all candidates into pairs of rows, each with the candidate that it comes from."""
    return to_rows(scored, np.arange(scored.size))


def row_counts(scored: ScoredPairs) -> Array:
    """Return how many links each candidate would give."""
    pairs, tables = scored.pairs, scored.tables
    if scored.given is not None:
        return np.bincount(candidate_rows(scored)[1], minlength=len(pairs.i))
    left, right = tables.left.copies[pairs.i], tables.right.copies[pairs.j]
    if tables.one_table:
        return np.where(pairs.i == pairs.j, left * (left - 1) // 2, left * right)
    choices = np.stack([tables.right.choices[pairs.j], tables.left.choices[pairs.i]])
    return np.asarray(left * choices[0] // choices[list(scored.limits.exclusive)].max(axis=0, initial=1))


def example_rows(scored: ScoredPairs, at: Array) -> Links:
    """Return one pair of rows for each of some candidates: the first that `candidate_rows` has for it."""
    if scored.given is not None:
        rows, source = to_rows(scored, np.unique(at))
        sources, firsts = np.unique(source, return_index=True)
        return rows.take(firsts[np.searchsorted(sources, at)])
    pairs, tables = scored.pairs.take(at), scored.tables
    i, j = tables.left.first_rows[pairs.i], tables.right.first_rows[pairs.j]
    return Links(i, j, pairs.score, row_probability(scored, pairs))
