"""Resolve sharded pairs in buckets of connected components.

Records that no chain of good pairs joins cannot sway each other's links or clusters. So a bucket of whole
components is a small table of its own, to which the other functions of this folder apply as they are.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, locate, places_by
from .._core.pairs import Pairs
from .._core.peers import stacked
from .._model import Labels
from .._preprocess import NEW, Table, Tables
from .._review.hints import Hints
from .average_linkage import components
from .clusters import centrality, entities
from .links import links
from .scored import Links, ScoredPairs

_UNLABELLED = -1
_ROUNDING = 1e-9  # Clustering rounds probabilities, so one that is this far below the cut-off may count.


class Judged(NamedTuple):
    """Some scored pairs without their tables, fit to travel."""

    pairs: Links
    answers: Array  # 1 or 0 for a labelled pair.
    is_tie: Array  # Whether it is good enough to bring its records together.

    @classmethod
    def of(cls, scored: ScoredPairs) -> "Judged":
        """Keep the pairs that matter. To clusters all do, since poor pairs hold them apart."""
        answers, is_tie = np.full(len(scored.pairs.i), _UNLABELLED, np.int8), scored.accepted()
        answers[scored.labels.at] = scored.labels.match
        if not scored.gives_clusters and scored.options.one_per is None:
            return cls(scored.pairs, answers, is_tie).take(is_tie)
        if scored.options.min_score is None:
            is_tie |= scored.pairs.probability >= scored.cutoff - _ROUNDING
        return cls(scored.pairs, answers, is_tie)

    def take(self, at: Array) -> "Judged":
        """Keep some of the pairs."""
        return Judged(self.pairs.take(at), self.answers[at], self.is_tie[at])

    def ties(self) -> Pairs:
        """Return the pairs that bring their records together."""
        return self.pairs.i[self.is_tie], self.pairs.j[self.is_tie]

    def dealt(self, bucket_of: Array, count: int, one_table: bool) -> list["Judged"]:
        """Return the pairs for each bucket. In one table, a pair between two buckets goes to both."""
        mine = bucket_of[self.pairs.i]
        theirs = bucket_of[self.pairs.j] if one_table else mine
        between = np.flatnonzero(mine != theirs)
        pairs = np.concatenate([np.arange(len(mine)), between])
        return [self.take(np.sort(pairs[at])) for at in places_by(np.concatenate([mine, theirs[between]]), count)]


def bucket_of_records(ties: list[Pairs], tables: Tables, count: int) -> Array:
    """Return the bucket of each left record. The rows of an earlier entity are tied too."""
    table, offset = tables.left, 0 if tables.one_table else tables.left.size
    if table.previous is not None:
        old = np.flatnonzero(table.previous.ids != NEW)
        records = table.record_of_row[old[np.argsort(table.previous.ids[old])]]
        same = np.diff(np.sort(table.previous.ids[old])) == 0
        ties = [*ties, (records[1:][same], records[:-1][same])]
    i, j = stacked(ties)
    component = components(offset + tables.right.size, (i, j + offset))[: table.size]
    return np.asarray(component % count, np.min_scalar_type(count))


class Members(NamedTuple):
    """The clusters of some rows."""

    rows: Array
    leaders: Array  # The first row of each one's cluster.
    kept_ids: Array  # The earlier id that its cluster keeps, or `NEW`.


class Bucket(NamedTuple):
    """Some components as tables of their own, numbered afresh but in the same order.

    They also hold guests: the other ends of poor pairs, and all labelled rows. Those join no row of the bucket's own.
    """

    scored: ScoredPairs
    rows: tuple[Array, Array]  # Where those of each table are in the whole.
    is_own: Array  # By left row.

    @classmethod
    def of(
        cls, pieces: list[Judged], tables: Tables, hints: Hints, cutoff: float, bucket_of: Array, number: int
    ) -> "Bucket":
        """Put together the pairs that each shard has dealt to one bucket."""
        pairs = Links(*stacked([piece.pairs for piece in pieces]))
        answers = np.concatenate([piece.answers for piece in pieces])
        held = [bucket_of == number]
        held.append(held[0] if tables.one_table else np.zeros(tables.right.size, bool))
        for is_held, ends, labelled in zip(held, pairs[:2], tables.records(hints.labelled), strict=True):
            is_held[ends] = is_held[labelled] = True

        left = _Excerpt.of(tables.left, held[0])
        right = left if tables.one_table else _Excerpt.of(tables.right, held[1])
        pairs = pairs._replace(i=locate(left.records, pairs.i), j=locate(right.records, pairs.j))
        labelled = np.flatnonzero(answers != _UNLABELLED)
        given = None if hints.given is None else _among(hints.given, left.rows, right.rows)
        scored = ScoredPairs(
            pairs,
            Labels(labelled, answers[labelled] == 1),
            cutoff,
            replace(tables, left=left.table, right=right.table),
            Hints(given, _among(hints.labelled, left.rows, right.rows), hints.match),
        )
        return cls(scored, (left.rows, right.rows), bucket_of[tables.left.record_of_row[left.rows]] == number)

    def links(self) -> Links:
        """Return the linked rows, by their positions in the whole tables."""
        found = links(self.scored)
        return found._replace(i=self.rows[0][found.i], j=self.rows[1][found.j])

    def members(self) -> Members:
        """Cluster the rows."""
        (clusters, ids, _), rows, previous = entities(self.scored), self.rows[0], self.scored.tables.left.previous
        leaders = rows[np.unique(clusters, return_index=True)[1]][clusters]
        kept_ids = np.where(ids < (0 if previous is None else previous.first_free), ids, NEW)
        return Members(rows[self.is_own], leaders[self.is_own], kept_ids[self.is_own])

    def centrality(self, members: Members) -> Array:
        """Return each member's summed score with the rest of its cluster."""
        clusters = np.arange(len(self.is_own))
        clusters[self.is_own] = locate(self.rows[0], members.leaders)
        return np.asarray(centrality(self.scored, clusters)[self.is_own])


class _Excerpt(NamedTuple):
    """Some records of a table with all their rows, and where both are in the whole."""

    table: Table
    records: Array
    rows: Array

    @classmethod
    def of(cls, table: Table, is_held: Array) -> "_Excerpt":
        records, rows = np.flatnonzero(is_held), np.flatnonzero(is_held[table.record_of_row])
        has_blocks, previous = len(table.blocks) > 0, table.previous
        excerpt = replace(
            table,
            record_of_row=pd.factorize(table.record_of_row[rows])[0].astype(np.int32),
            first_rows=np.searchsorted(rows, table.first_rows[records]),
            copies=table.copies[records],
            fingerprints=table.fingerprints[records],
            blocks=table.blocks[records] if has_blocks else table.blocks,
            rules=[rule.take(records) for rule in table.rules],
            row_blocks=table.row_blocks[rows] if has_blocks else table.row_blocks,
            row_starts=np.array([0, len(rows)]),
            starts=np.array([0, len(records)]),
            previous=None if previous is None else previous._replace(ids=previous.ids[rows]),
        )
        return cls(excerpt, records, rows)


def _among(pairs: Pairs, left: Array, right: Array) -> Pairs:
    """Keep the pairs of which both rows are among some, and number them by those."""
    i, j = locate(left, pairs[0]), locate(right, pairs[1])
    return i[(i >= 0) & (j >= 0)], j[(i >= 0) & (j >= 0)]


def ids_of_rows(buckets: list[Members], tables: Tables) -> Array:
    """Return the id of every row. Clusters that keep no earlier one count on, in order of first appearance."""
    table = tables.left
    is_fresh_leader, ids = np.zeros(table.rows, bool), np.empty(table.rows, np.int64)
    for _, leaders, kept_ids in buckets:
        is_fresh_leader[leaders[kept_ids == NEW]] = True
    fresh_ids = np.cumsum(is_fresh_leader) - 1 + (0 if table.previous is None else table.previous.first_free)
    for rows, leaders, kept_ids in buckets:
        ids[rows] = np.where(kept_ids == NEW, fresh_ids[leaders], kept_ids)
    return ids


def by_row(buckets: list[Members], values: list[Array]) -> Array:
    """Put the values of each bucket's members in the order of the table."""
    ordered = np.empty(sum(map(len, values)))
    for members, own in zip(buckets, values, strict=True):
        ordered[members.rows] = own
    return ordered
