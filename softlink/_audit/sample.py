"""A stratified random sample of pairs, and the intervals that it gives for precision and recall."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import Linkage, candidate_rows
from .._core.arrays import Array, group_by, joined, starts_of
from .._core.pairs import NO_PAIRS, Pairs, from_keys, pair_keys, unordered_keys
from .._search import expand

# Precision and recall, with intervals from a stratified random sample.
# The matches among a stratum's unanswered pairs are simulated from its answers. For a lower limit, one more answer "no"
# is imagined, and for an upper limit one more "yes", in the stratum where an answer stands for most pairs. With one
# stratum that is the exact hypergeometric interval; with several it is the device of Fay and Feuer's interval for
# weighted counts. A stratum that is answered in full adds no doubt.
# No sample that a person can answer rules out rare matches among a multitude of hopeless pairs. So the lower limit of
# recall makes one assumption: in a stratum where no answer was a yes, the model is not wrong beyond all measure.

_TAIL = 0.025  # On each side of a 95% interval.
_SIMULATIONS = 20_000
_UNDERESTIMATE = 4  # Unseen matches are taken to be about so many times as common as the model and the answers imply.
_LEAST_MISSED = 0.006  # And however hopeless a stratum is, it may hold about so many for each link.
_DISCREDITED = 0.5  # A model is not heeded if fewer of its links are right than this share of what it expects.


class Tally(NamedTuple):
    """For each stratum: its pairs, how many were answered, how many of those match, and the rate expected."""

    pairs: Array
    answers: Array
    matches: Array
    expected: Array


class Interval(NamedTuple):
    """An estimate, and the limits of its 95% interval."""

    estimate: float
    low: float
    high: float


def precision_and_recall(joined: Tally, apart: Tally, trusts_model: bool = True) -> tuple[Interval, Interval]:
    """Return both figures from the answers about joined pairs, and about candidates that were kept apart."""
    rng = np.random.default_rng(0)  # The same answers give the same intervals.
    links, right, missed = joined.pairs.sum(), _estimate(joined), _estimate(apart)
    fewest_right, most_right = _fewest(joined, rng), _most(joined, rng)
    trusts_model &= right >= _DISCREDITED * (joined.pairs @ joined.expected)
    fewest_missed, most_missed = _fewest(apart, rng), _most(apart, rng, trusts_model * _implied_noes(apart, links))
    # Where there is nothing to divide by, nothing is known: the estimate is NaN, and the limits are 0 and 1.
    precision = _interval(_share(right, links), _share(fewest_right, links), _share(most_right, links))
    recall = _interval(
        _share(right, right + missed),
        _share(fewest_right, fewest_right + most_missed),
        _share(most_right, most_right + fewest_missed),
    )
    return precision, recall


def _share(part: Array | float, whole: Array | float) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.divide(part, whole))


def _interval(estimate: Array, lows: Array, highs: Array) -> Interval:
    low = np.quantile(np.nan_to_num(lows, nan=0), _TAIL, method="lower")
    high = np.quantile(np.nan_to_num(highs, nan=1), 1 - _TAIL, method="higher")
    return Interval(float(estimate), float(np.fmin(low, estimate)), float(np.fmax(high, estimate)))


def _estimate(tally: Tally) -> float:
    """Return the number of matches. The expected rate stands in for a stratum with no answer, but not for all."""
    answered = tally.answers > 0
    if len(answered) and not answered.any():
        return np.nan
    return float(tally.pairs @ np.where(answered, tally.matches / tally.answers.clip(1), tally.expected))


def _implied_noes(tally: Tally, links: int) -> Array:
    """Return how many answers "no" the model's opinion counts for, in each stratum that had answers but no "yes"."""
    misjudged = max((tally.matches.sum() + 1) / (tally.answers @ tally.expected + 1), 1)
    rate = np.maximum(_UNDERESTIMATE * misjudged * tally.expected, _LEAST_MISSED * max(links, 1) / tally.pairs)
    return np.where((tally.matches == 0) & (tally.answers > 0), np.maximum(1 / rate - 1, 0), 0)


def _most(tally: Tally, rng: np.random.Generator, more_noes: Array | int = 0) -> Array:
    """Simulate the number of matches, leaning high."""
    unanswered, yes, no = tally.pairs - tally.answers, tally.matches.copy(), tally.answers - tally.matches
    no = no + more_noes
    # A stratum with no "no" is taken to match throughout; among the others, the heaviest gets the imagined "yes".
    if no.any():
        yes[np.argmax(np.where(no > 0, unanswered / (yes + no + 1), -1))] += 1
    rates = rng.beta(yes.clip(1), no.clip(1), (_SIMULATIONS, len(yes)))
    rates = np.select([no == 0, yes == 0], [1.0, 0.0], rates)
    return np.asarray(tally.matches.sum() + rng.binomial(unanswered, rates).sum(axis=1))


def _fewest(tally: Tally, rng: np.random.Generator) -> Array:
    """Simulate the number of matches, leaning low."""
    non_matches = tally._replace(matches=tally.answers - tally.matches)
    return np.asarray(tally.pairs.sum() - _most(non_matches, rng))


# The pairs of rows that an audit speaks of, held in blocks: one cluster can have billions of them.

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
    scored, tables = linkage.scored, linkage.tables
    right = None if tables.one_table else tables.right.record_of_row
    candidates = Blocks(tables.left.record_of_row, right, scored.pairs.i, scored.pairs.j, scored.pairs.probability)
    if scored.given is not None:  # The user's pairs name rows, and not all their copies.
        rows, _ = candidate_rows(scored)
        candidates = candidates.of_rows((rows.i, rows.j), rows.probability)
    if scored.gives_clusters:
        return cluster_population(candidates, linkage.clusters())
    if not linkage.lists_links and scored.given is None:  # All copies link alike, so none is listed.
        accepted = scored.accepted()
        return Population(candidates.take(accepted), [candidates.take(~accepted)])
    return link_population(candidates, (linkage.links().i, linkage.links().j))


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


# Divide the pairs by decision and probability, and draw a simple random sample from each stratum.
# The model's opinion only steers where the answers are spent. The strata depend on neither the size of the sample nor
# its seed, so they are found again from the result alone.

_JOINED_CUTS = (0.15, 0.35, 0.6)  # Where strata of joined pairs end, as shares of them, the least sure first.
_APART_CUTS = (0.001, 0.01, 0.08)  # Where those of the other pairs end, as probabilities.
# Precision is the figure that is quoted, and every answer about a joined pair also serves recall.
_JOINED_SHARE = 0.5
_EVEN_SHARE = 0.15  # Of the other answers, so many go evenly to all pairs, in case the model is wrong.
# No stratum is taken to be surer than this, whatever the model says.
_LEAST_DOUBT = 0.1


class Strata:
    """The strata of a result: first those of the joined pairs, then those of the pairs kept apart."""

    def __init__(self, population: Population) -> None:
        joined_strata = list(_split(population.joined, _ranks(population.joined), _JOINED_CUTS))
        apart_strata = [part for rest in population.apart for part in _split(rest, rest.probability, _APART_CUTS)]
        self._blocks = joined_strata + apart_strata
        self.is_joined = np.arange(len(self._blocks)) < len(joined_strata)
        self.sizes = np.array([blocks.sizes().sum() for blocks in self._blocks], np.int64)
        self.expected = np.array([np.average(blocks.probability, weights=blocks.sizes()) for blocks in self._blocks])

    def draw(self, count: int, rng: np.random.Generator) -> Pairs:
        """Return `count` pairs of rows, or all if there are fewer, in an order that gives nothing away."""
        drawn = [
            blocks.pairs_at(rng.choice(size, share, replace=False))
            for blocks, size, share in zip(self._blocks, self.sizes, self._allocate(count), strict=True)
        ]
        i, j = (joined((pairs[end] for pairs in drawn), np.int32) for end in (0, 1))
        order = rng.permutation(len(i))
        return i[order], j[order]

    def tally(self, rows: Pairs, match: Array) -> tuple[Tally, Tally]:
        """Count the answers in each stratum: for the joined pairs, and for those kept apart."""
        held = [blocks.holding(rows) >= 0 for blocks in self._blocks]
        answers = np.array([mask.sum() for mask in held], np.int64)
        matches = np.array([match[mask].sum() for mask in held], np.int64)
        counts = self.sizes, answers, matches, self.expected
        together, apart = (Tally(*(values[side] for values in counts)) for side in (self.is_joined, ~self.is_joined))
        return together, apart

    def _shares(self) -> Array:
        """Return the share of the answers that each stratum deserves."""
        shares, sizes, expected = np.zeros(len(self.sizes)), self.sizes, self.expected
        together, apart = self.is_joined, ~self.is_joined
        # Neyman's rule: by size and spread.
        rate = expected[together].clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
        shares[together] = _JOINED_SHARE * _normalized(sizes[together] * np.sqrt(rate * (1 - rate)))
        steered = _normalized(sizes[apart] * np.sqrt(expected[apart] + np.finfo(float).eps))
        shares[apart] = (1 - _JOINED_SHARE) * ((1 - _EVEN_SHARE) * steered + _EVEN_SHARE * _normalized(sizes[apart]))
        return shares

    def _allocate(self, count: int) -> Array:
        """Hand out the answers as seats are by Adams' method: one to each stratum, then by its share."""
        seats = [np.arange(min(size, count)) for size in self.sizes]
        stratum = np.repeat(np.arange(len(seats)), [len(numbers) for numbers in seats])
        share = self._shares()[stratum]
        order = np.lexsort((-share, joined(seats, np.int64) / share))
        return np.bincount(stratum[order[:count]], minlength=len(seats))


def _normalized(values: Array) -> Array:
    return np.asarray(values / values.sum())


def _ranks(blocks: Blocks) -> Array:
    """Return the share of the pairs that are less likely than each block's. Equally likely ones have one rank."""
    _, level = np.unique(blocks.probability, return_inverse=True)
    pairs = np.bincount(level, blocks.sizes())
    return np.asarray(((np.cumsum(pairs) - pairs / 2) / pairs.sum())[level])


def _split(blocks: Blocks, values: Array, cuts: tuple[float, ...]) -> Iterator[Blocks]:
    stratum = np.searchsorted(cuts, values)
    for number in np.unique(stratum):
        yield blocks.take(stratum == number)
