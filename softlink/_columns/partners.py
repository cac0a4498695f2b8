"""Pairs of sampled rows that are probably one thing, and how far they agree on a column."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._core.arrays import Array, best_in_groups, owners, ranks_within
from .._core.pairs import Pairs, concatenated, distinct_pairs, pair_keys
from .._core.work import once
from ..fields._number import compare_amounts
from .contents import Content, cosines

FEWEST = 20  # It takes so many pairs to judge a column.
_QUERIES, _NEAREST, _MOST_PAIRS = 2000, 3, 400
_MOST_HOLDERS = 400  # A commoner token is not searched for.
_ALIKE = 0.5  # The least similarity of two partners' names.
_BEYOND_CHANCE = 0.9  # A pair is sure if its evidence nears the logarithm of the number of all pairs.
_NEARLY_EQUAL, _NEAR_AMOUNTS = 0.8, 0.5
_SHIFTS = 4  # Each pair is set against so many random ones.


class ColumnPair(NamedTuple):
    """Two columns that may be compared. In one table they are the same."""

    mine: Content
    theirs: Content


class Agreement(NamedTuple):
    """How much more alike partners are in two columns than other rows."""

    pairs: int  # With both values.
    are_sure: bool  # Whether the other columns leave no doubt that they are partners.
    concordance: float  # As Somers' D: 0 is chance, and 1 is always more alike than a random pair.
    errors: float  # The standard errors by which that exceeds 0.
    gain: float  # In mean similarity.
    equal: float  # The share of partners that are nearly equal, less that of random pairs.
    alike: float  # The share of partners that are alike.


@dataclass(frozen=True)
class Partners:
    """Pairs of rows with alike names, and what each pair of columns says for them."""

    i: Array
    j: Array
    by_name: Array  # Marks those that their names alone found.
    evidence: dict[ColumnPair, Array]  # The names come first.
    bar: float

    @classmethod
    def of(cls, columns: list[ColumnPair]) -> "Partners":
        """Search by the first pair of columns and, where that leaves doubt, by whole rows."""
        name = columns[0]
        one_table, sizes = name.mine is name.theirs, (len(name.mine.filled()), len(name.theirs.filled()))
        bar = _BEYOND_CHANCE * float(np.log(max(sizes[0] * sizes[1] / (1 + one_table), 1)))
        asking = np.arange(0, sizes[0], -(-sizes[0] // _QUERIES))
        by_name = _nearest(name.mine.trigrams(), name.theirs.trigrams(), asking, one_table)
        asking = np.setdiff1d(asking, by_name[0][_evidence(name, *by_name) >= bar])
        mine, theirs = (sparse.hstack([pair[side].words() for pair in columns], format="csr") for side in (0, 1))
        i, j = distinct_pairs(*concatenated(by_name, _nearest(mine, theirs, asking, one_table)), False)
        i, j = (rows[cosines(*name, i, j) >= _ALIKE] for rows in (i, j))
        return cls(
            i, j, np.isin(pair_keys(i, j), pair_keys(*by_name)), {pair: _evidence(pair, i, j) for pair in columns}, bar
        )

    @property
    def name(self) -> ColumnPair:
        """The columns by which they were found."""
        return next(iter(self.evidence))

    @once
    def have_no_rivals(self) -> bool:
        """Whether, in most pairs, only one row of either table has that name."""
        (i, j), (mine, theirs) = self.likeliest()[0], (column.text() for column in self.name)
        holders = np.minimum(mine.counts[mine.codes[i]], theirs.counts[theirs.codes[j]])
        return bool(2 * np.sum(holders == 1) > len(i))

    def by_columns(self, kept: Collection[ColumnPair]) -> "Partners":
        """Judge the same pairs by their names and only some other columns."""
        return replace(self, evidence={pair: own for pair, own in self.evidence.items() if pair in (self.name, *kept)})

    def likeliest(self, without: ColumnPair | None = None) -> tuple[Pairs, bool]:
        """Return the best pairs, as judged without some columns, and whether they are sure."""
        total = np.zeros(len(self.i))
        for at, (pair, evidence) in enumerate(self.evidence.items()):
            if not at or without is None or (pair.mine is not without.mine and pair.theirs is not without.theirs):
                total += evidence
        best = best_in_groups(self.i, total.round(3))
        sure = best[total[best] >= self.bar]
        if len(sure) >= FEWEST:
            best = sure[:: -(-len(sure) // _MOST_PAIRS)]
        else:  # The search by whole rows has favoured chance agreements.
            best = np.flatnonzero(self.by_name)
            best = best[best_in_groups(self.i[best], total[best].round(3))]
            best = np.sort(best[np.argsort(-total[best].round(3), kind="stable")[:_MOST_PAIRS]])
        return (self.i[best], self.j[best]), len(sure) >= FEWEST

    def agreement(self, columns: ColumnPair) -> Agreement:
        """Measure the agreement on two columns: by their texts or, if that is higher, by the nearness of numbers."""
        (i, j), are_sure = self.likeliest(without=columns)
        mine, theirs = columns
        i, j = (rows[mine.filled()[i] & theirs.filled()[j]] for rows in (i, j))
        # The first row is of the partners, and the others pair each with another's partner.
        shifted = np.array([np.roll(j, shift * len(j) // (_SHIFTS + 1)) for shift in range(_SHIFTS + 1)])
        alike = cosines(mine, theirs, np.tile(i, _SHIFTS + 1), shifted.ravel()).reshape(shifted.shape).round(5)
        concordance, errors = _concordance(alike, 1)
        gain = float(np.sum(alike[0] - alike[1:].mean(axis=0)) / max(len(i), 1))
        own, *by_chance = np.sum(alike >= _NEARLY_EQUAL, axis=1) / max(len(i), 1)
        if (a := mine.numbers()) is not None and (b := theirs.numbers()) is not None:
            by_size = _concordance(-np.abs(a[i] - b[shifted]), 0)
            if by_size[0] > concordance:
                (concordance, errors), gain = by_size, max(gain, by_size[0] / 2)
            alike[0] = np.fmax(alike[0], compare_amounts(a[i], b[j]) >= _NEAR_AMOUNTS)
        share_alike = float(np.sum(alike[0] >= _ALIKE) / max(len(i), 1))
        return Agreement(len(i), are_sure, concordance, errors, gain, float(own - np.mean(by_chance)), share_alike)


def _concordance(alike: Array, perfect: float) -> tuple[float, float]:
    """Return how often partners beat the random pairs that can be beaten, and the standard errors of that."""
    wins = np.nan_to_num(np.sign(alike[0] - alike[1:]))
    beatable = np.sum(alike[1:] < perfect)
    return float(wins.sum() / max(beatable, 1)), float(wins.sum() / np.sqrt(_SHIFTS * max(np.abs(wins).sum(), 1)))


def _evidence(columns: ColumnPair, i: Array, j: Array) -> Array:
    """Roughly weigh, in nats, what two columns say for some pairs of rows."""
    surprisal = np.minimum(columns.mine.surprisal()[i], columns.theirs.surprisal()[j])
    return np.asarray(surprisal * cosines(*columns, i, j) ** 2)


def _nearest(queries: sparse.csr_array, targets: sparse.csr_array, asking: Array, one_table: bool) -> Pairs:
    """Pair some rows with those that share most of their rare tokens."""
    queries, postings = queries[asking], targets.T.tocsr()
    holders = np.diff(postings.indptr)[queries.indices]
    queries.data = (np.log1p(targets.shape[0] / np.maximum(holders, 1)) * (holders <= _MOST_HOLDERS)).astype(np.float32)
    queries.eliminate_zeros()
    shared = queries @ postings
    i, j = asking[owners(np.diff(shared.indptr))], shared.indices
    scores = shared.data / np.sqrt(np.diff(targets.indptr)[j]) * ~(one_table & (i == j))
    best = np.zeros(targets.shape[0] + int(asking.max(initial=0)) + 1)
    np.maximum.at(best, i, scores)
    near = np.flatnonzero((scores >= _ALIKE * best[i]) & (scores > 0))
    near = near[np.lexsort((j[near], -scores[near].round(3), i[near]))]
    near = near[ranks_within(i[near]) < _NEAREST]
    return i[near].astype(np.int32), j[near].astype(np.int32)
