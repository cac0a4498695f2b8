"""The pairs of rows that an audit speaks of, held in blocks: one cluster can have billions of them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._blocking import expand
from .._cluster import Linkage, candidate_rows
from .._core.arrays import Array, group_by, starts_of
from .._core.pairs import NO_PAIRS, Pairs, from_keys, pair_keys, unordered_keys

_LIKELY_MERGE = 0.02  # From this probability on, two clusters are audited by all their pairs, candidates or not.


@dataclass(frozen=True)
class Blocks:
    """Block `b` pairs every left row of group `i[b]` with every right row of group `j[b]`.

    `left` and `right` give the group of each row. Within one table `right` is None, `i >= j`, and a
    group paired with itself stands for the pairs among its rows. The pairs of rows in `without` are left out.
    """

    left: Array
    right: Array | None
    i: Array
    j: Array
    probability: Array
    without: Pairs = NO_PAIRS

    @property
    def _right(self) -> Array:
        return self.left if self.right is None else self.right

    def take(self, at: Array) -> "Blocks":
        """Keep some of the blocks."""
        return replace(self, i=self.i[at], j=self.j[at], probability=self.probability[at])

    def sizes(self) -> Array:
        """Return the number of pairs in each block."""
        block = self._block_of(self.without)
        return self._full_sizes() - np.bincount(block[block >= 0], minlength=len(self.i))

    def _full_sizes(self) -> Array:
        heights, widths = np.bincount(self.left)[self.i], np.bincount(self._right)[self.j]
        own = (self.i == self.j) & (self.right is None)
        return np.where(own, heights * (heights - 1) // 2, heights * widths)

    def pairs_at(self, numbers: Array) -> Pairs:
        """Return the pairs of rows with these numbers, counting through the blocks in order."""
        skipped = np.sort(self._numbers_of(self.without))
        numbers = numbers + np.searchsorted(skipped - np.arange(len(skipped)), numbers, side="right")
        starts = starts_of(self._full_sizes())
        block = np.searchsorted(starts, numbers, side="right") - 1
        i, j, offset = self.i[block], self.j[block], numbers - starts[block]
        (left_starts, left_rows), (right_starts, right_rows) = group_by(self.left, 0), group_by(self._right, 0)
        down, across = np.divmod(offset, np.diff(right_starts)[j])
        if self.right is None:
            # A group's own pairs are counted (1, 0), (2, 0), (2, 1), (3, 0) and so on.
            later = ((1 + np.sqrt(1 + 8 * offset)) // 2).astype(np.int64)
            down, across = np.where(i == j, (later, offset - later * (later - 1) // 2), (down, across))
        return self._ordered(left_rows[left_starts[i] + down], right_rows[right_starts[j] + across])

    def _numbers_of(self, rows: Pairs) -> Array:
        """Number the pairs of rows that lie in a block as `pairs_at` would, if no pair were left out."""
        block = self._block_of(rows)
        a, b, block = rows[0][block >= 0], rows[1][block >= 0], block[block >= 0]
        i, j = self.i[block], self.j[block]
        if self.right is None:  # A pair is counted from its row in group `i`; within one group, from the later row.
            a, b = self._ordered(a, b)
            a, b = np.where(self.left[a] == i, (a, b), (b, a))
        down, across = _places(self.left)[a], _places(self._right)[b]
        own = (i == j) & (self.right is None)
        offset = across + np.where(own, down * (down - 1) // 2, down * np.bincount(self._right)[j])
        return np.asarray(starts_of(self._full_sizes())[block] + offset)

    def holding(self, rows: Pairs) -> Array:
        """Return the block that holds each pair of rows, or -1."""
        left_out = np.isin(pair_keys(*self._ordered(*rows)), pair_keys(*self._ordered(*self.without)))
        return np.where(left_out, -1, self._block_of(rows))

    def _block_of(self, rows: Pairs) -> Array:
        if not len(rows[0]):
            return np.empty(0, np.int64)
        groups = self._ordered(self.left[rows[0]], self._right[rows[1]])
        return np.asarray(pd.Index(pair_keys(self.i, self.j)).get_indexer(pair_keys(*groups)))

    def of_rows(self, rows: Pairs, probability: Array) -> "Blocks":
        """Return blocks of one pair each, in the same tables."""
        right = None if self.right is None else np.arange(len(self.right))
        return Blocks(np.arange(len(self.left)), right, *rows, probability)

    def _ordered(self, i: Array, j: Array) -> Pairs:
        return (np.maximum(i, j), np.minimum(i, j)) if self.right is None else (i, j)


def _places(groups: Array) -> Array:
    """Return each row's place within its group."""
    return np.asarray(pd.Series(groups).groupby(groups).cumcount(), np.int64)


class Population(NamedTuple):
    """The pairs that the result joins, and the candidates that it keeps apart. No pair is held twice."""

    joined: Blocks
    apart: list[Blocks]


def population(linkage: Linkage) -> Population:
    """Return the pairs of a result: of its clusters if it has them, or else of its links."""
    scored, tables = linkage.scored, linkage.scored.tables
    right = None if tables.one_table else tables.right.record_of_row
    candidates = Blocks(tables.left.record_of_row, right, scored.pairs.i, scored.pairs.j, scored.pairs.probability)
    if scored.given is not None:  # The user's pairs name rows, and not all their copies.
        rows, _ = candidate_rows(scored)
        candidates = candidates.of_rows((rows.i, rows.j), rows.probability)
    if scored.gives_clusters:
        return cluster_population(candidates, linkage.clusters)
    if not linkage.lists_links and scored.given is None:  # All copies link alike, so none is listed.
        accepted = scored.accepted()
        return Population(candidates.take(accepted), [candidates.take(~accepted)])
    return link_population(candidates, (linkage.links.i, linkage.links.j))


def link_population(candidates: Blocks, links: Pairs) -> Population:
    """Divide the candidates into the links and the rest."""
    block = candidates.holding(links)
    joined = candidates.of_rows(links, np.append(candidates.probability, 1)[block])  # A correction needs no candidate.
    linked = np.bincount(block[block >= 0], minlength=len(candidates.i))

    # A relationship or `top_k` can link some copies of a row and not others.
    partly = candidates.take((linked > 0) & (linked < candidates.sizes()))
    return Population(joined, [candidates.take(linked == 0), replace(partly, without=links)])


def cluster_population(candidates: Blocks, clusters: Array) -> Population:
    """Return all pairs within a cluster, candidates or not, and the pairs that merges of two clusters would add."""
    # A rule can put copies of a row in different clusters, so groups are split by cluster first.
    _, firsts, groups = np.unique(pair_keys(candidates.left, clusters), return_index=True, return_inverse=True)
    i, j, source = expand((candidates.i, candidates.j), candidates.left[firsts], None)
    of_group = clusters[firsts]
    split = Blocks(groups, None, i, j, candidates.probability[source])
    inside = of_group[i] == of_group[j]

    # A cluster's probability is the mean among its candidates; one that is all copies has none, and is sure.
    several = np.flatnonzero(np.bincount(clusters) > 1)
    found = pd.Series(split.probability[inside]).groupby(of_group[i[inside]]).mean()
    joined = Blocks(clusters, None, several, several, found.reindex(several, fill_value=1.0).to_numpy())
    return Population(joined, _by_merge(split.take(~inside), of_group, clusters))


def _by_merge(across: Blocks, of_group: Array, clusters: Array) -> list[Blocks]:
    """Return all the pairs between clusters that may well be one, and only the candidates between the others."""
    keys, merge = np.unique(unordered_keys(of_group[across.i], of_group[across.j]), return_inverse=True)
    whole, found = Blocks(clusters, None, *from_keys(keys), np.zeros(len(keys))), across.sizes()
    # The pairs that no search found are less likely than those that it did, but not hopeless.
    pairs = np.sqrt(np.bincount(merge, found, len(keys)) * whole.sizes())
    whole = replace(whole, probability=np.bincount(merge, found * across.probability, len(keys)) / pairs)
    is_likely = whole.probability >= _LIKELY_MERGE
    return [whole.take(is_likely), across.take(~is_likely[merge])]
