"""Divide the pairs by decision and probability, and draw a simple random sample from each stratum.

The model's opinion only steers where the answers are spent.
The strata depend on neither the size of the sample nor its seed, so they are found again from the result alone.
"""

from collections.abc import Iterator

import numpy as np

from .._core.arrays import Array, joined
from .._core.pairs import Pairs
from .audit_intervals import Tally
from .audit_population import Blocks, Population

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
