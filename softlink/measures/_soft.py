"""Soft cardinality as a measure between texts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._core.arrays import Array, joined, locate, row_sums
from .._core.checks import check_number
from .._core.tokens import Bags, Frequencies, Sets, gram_sets
from .._core.work import Work
from ._affinities import AffinityTable, QGrams, as_affinity
from ._kernels import MOST_GRAMS, gram_cross_sums, shared_mass
from ._measure import (
    Encoded,
    Measure,
    Tversky,
    as_tokenizer,
    as_weights,
    check_coefficient,
    in_chunks,
    pair_spans,
    resemblance,
)

CrossSums = Callable[[Array, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class SoftSets(Encoded):
    """`own` is each token's summed affinity within its text, and `weights` its part of the text's size."""

    own: Array
    grams: Sets | None

    def sizes_with(self, other: "SoftSets", i: Array, j: Array, *cross: Array) -> tuple[Array, Array, Array]:
        """Return |A|, |B| and |A∩B|, given each token's summed affinity with the other text."""
        mine, shared = shared_mass(self.bags.starts, self.weights, self.own, self.sizes, i, cross[0])
        theirs, lost = shared_mass(other.bags.starts, other.weights, other.own, other.sizes, j, cross[1])
        shared += lost
        # With unequal weights the intersection can outgrow the smaller set.
        return mine, theirs, np.minimum(shared, np.minimum(mine, theirs))


@dataclass(init=False)
class SoftCardinality(Measure):
    """Compare texts as sets in which similar tokens partly coincide. The defaults are the paper's SC3.

    Parameters
    ----------
    p : float, default 2
        Affinities are raised to this power: the higher, the less a near miss counts.
    affinity : str, callable, dict, affinity or list of these, default "bigrams"
        How alike two tokens are: "bigrams", "trigrams", "jaro_winkler", "levenshtein", "osa", "exact",
        a function of two tokens, a dict of aliases, `QGrams`, `Aliases` or `Vectors`. Of a list,
        the highest counts.
    weights : "idf", Idf, dict or None, default "idf"
        How much each token counts. Tokens that a dict does not list count 1.
    coefficient : str or Tversky, default "cosine"
        "cosine", "jaccard", "dice", or "overlap" (also spelled "containment").
    tokenizer : Tokenizer or callable, optional
        A function gets the normalised text and returns its tokens.

    Examples
    --------
    >>> import softlink
    >>> dice = SoftCardinality(p=1, weights=None, coefficient="dice")
    >>> round(softlink.similarity("Oak Mills", "Mill, Oak", measure=dice), 2)
    0.9
    """

    p: float
    affinity: Any
    weights: Any
    coefficient: str | Tversky
    tokenizer: Any

    def __init__(
        self,
        p: float = 2,
        affinity: Any = "bigrams",
        weights: Any = "idf",
        coefficient: str | Tversky = "cosine",
        tokenizer: Callable[[str], Any] | None = None,
    ) -> None:
        check_coefficient(coefficient)
        self.p = check_number("p", p)
        self.affinity = as_affinity(affinity)
        self.weights = as_weights(weights)
        self.coefficient = coefficient
        self.tokenizer = as_tokenizer(tokenizer)

    def synonyms(self) -> dict[str, str]:
        return dict(self.affinity.synonyms())

    def _grams(self, bags: Bags) -> Sets | None:
        """Return the q-grams of the tokens, if the affinity is one that is compiled."""
        return gram_sets(bags.tokens, self.affinity.q) if isinstance(self.affinity, QGrams) else None

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> SoftSets:
        grams = self._grams(bags)
        rows = np.arange(len(bags.lengths), dtype=np.int32)
        sums = self._cross_sums(bags, grams, bags, grams, rows, rows, work)
        chunks = work.map(lambda s: sums(rows[s], rows[s])[0], pair_spans(bags, bags, rows, rows), "preparing")
        own = joined(chunks, np.float64)
        weights = self._weigh(bags, frequencies) / own
        return SoftSets(bags, weights, row_sums(weights, bags.lengths), own, grams)

    def _cross_sums(
        self, left: Bags, mine: Sets | None, right: Bags, theirs: Sets | None, i: Array, j: Array, work: Work
    ) -> CrossSums:
        """Return a function that sums, for each token of a chunk, its affinities ** p with the other row."""
        if mine is None or theirs is None:
            return self._tabled_sums(left, right, i, j, work)
        translation = locate(theirs.keys, mine.keys)
        compiled = partial(gram_cross_sums, left, mine, translation, right, theirs, self.p)
        if min(np.diff(grams.starts).max(initial=0) for grams in (mine, theirs)) <= MOST_GRAMS:
            return compiled
        # Two huge tokens can share more grams than the kernel can count. Only their pairs take the slow way.
        huge = _has_huge_token(left, mine), _has_huge_token(right, theirs)
        both = huge[0][i] & huge[1][j]
        tabled = self._tabled_sums(left, right, i[both], j[both], work)

        def sums(a: Array, b: Array) -> tuple[Array, Array]:
            (a_sums, b_sums), slow = compiled(a, b), huge[0][a] & huge[1][b]
            a_sums[np.repeat(slow, left.lengths[a])], b_sums[np.repeat(slow, right.lengths[b])] = tabled(
                a[slow], b[slow]
            )
            return a_sums, b_sums

        return sums

    def _tabled_sums(self, left: Bags, right: Bags, i: Array, j: Array, work: Work) -> CrossSums:
        table = AffinityTable(self.affinity, left, right, i, j, work)

        def sums(a: Array, b: Array) -> tuple[Array, Array]:
            met = table.meetings(a, b)
            powers = np.where(met.values > 0, met.values**self.p, 0)
            return (
                np.bincount(met.left, powers, left.lengths[a].sum()).astype(np.float64),
                np.bincount(met.right, powers, right.lengths[b].sum()).astype(np.float64),
            )

        return sums

    def _crossing(self, left: SoftSets, right: SoftSets, i: Array, j: Array, work: Work) -> CrossSums:
        return self._cross_sums(left.bags, left.grams, right.bags, right.grams, i, j, work)

    def _sizes(self, left: SoftSets, right: SoftSets, i: Array, j: Array, work: Work) -> Array:
        """Return the rows |A|, |B| and |A∩B|; NaN where either text has no tokens."""
        sums = self._crossing(left, right, i, j, work)

        def sizes(a: Array, b: Array) -> Array:
            both = (left.bags.lengths[a] > 0) & (right.bags.lengths[b] > 0)
            return np.where(both, left.sizes_with(right, a, b, *sums(a, b)), np.nan)

        return in_chunks(sizes, left.bags, right.bags, i, j, work, np.empty((3, len(i))))

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        sums = self._crossing(left, right, i, j, work)
        return lambda a, b: resemblance(self.coefficient, *left.sizes_with(right, a, b, *sums(a, b)))


def _has_huge_token(bags: Bags, grams: Sets) -> Array:
    return np.asarray(row_sums((np.diff(grams.starts) > MOST_GRAMS)[bags.ids], bags.lengths) > 0)
