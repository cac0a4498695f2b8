"""Measures against which the paper compares soft cardinality."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.arrays import Array, row_sums
from .._core.bags import Bags, Frequencies
from .._core.checks import check_number
from .._core.tokenizer import Tokenizer
from .._core.work import Work
from ._affinities import Affinity, as_affinity
from ._coefficients import ratio
from ._measure import Encoded, Lookup, Measure, as_tokenizer
from ._tfidf import vectors
from ._token_pairs import AffinityTable
from ._weights import Weights, as_weights


@dataclass(init=False)
class WholeString(Measure):
    """Apply an affinity to whole texts: their tokens, joined by spaces.

    Parameters
    ----------
    affinity : str, callable or affinity, default "bigrams"
        As for `SoftCardinality`.
    tokenizer : Tokenizer or callable, optional
        A function gets the normalised text and returns its tokens.

    Examples
    --------
    >>> import softlink
    >>> softlink.similarity("Oak Mill", "oak hill", measure=WholeString("levenshtein"))
    0.875
    """

    affinity: Affinity
    tokenizer: Tokenizer

    def __init__(self, affinity: Any = "bigrams", tokenizer: Callable[[str], Any] | None = None) -> None:
        self.affinity = as_affinity(affinity)
        self.tokenizer = as_tokenizer(tokenizer)

    def between(self, left: list[str], right: list[str]) -> Lookup:
        return self.affinity.between(left, right)


@dataclass(init=False)
class SoftTfIdf(Measure):
    """SoftTF-IDF (Cohen, Ravikumar and Fienberg, 2003): a TF-IDF cosine in which near tokens match.

    The original is asymmetric and can pass 1. This is the mean of its two directions, at most 1.

    Parameters
    ----------
    affinity : str, callable or affinity, default "jaro_winkler"
        As for `SoftCardinality`.
    threshold : float, default 0.9
        A token meets its most similar one in the other text, if their affinity is at least this.
    weights : "idf", Idf, dict or None, default "idf"
        How much each token counts.
    tokenizer : Tokenizer or callable, optional
        A function gets the normalised text and returns its tokens.

    Examples
    --------
    >>> import softlink
    >>> round(softlink.similarity("Oak Mills", "Oak Mill", measure=SoftTfIdf(weights=None)), 2)
    0.98
    """

    affinity: Affinity
    threshold: float
    weights: Weights
    tokenizer: Tokenizer

    def __init__(
        self,
        affinity: Any = "jaro_winkler",
        threshold: float = 0.9,
        weights: Any = "idf",
        tokenizer: Callable[[str], Any] | None = None,
    ) -> None:
        self.affinity = as_affinity(affinity)
        self.threshold = check_number("threshold", threshold, 0, 1)
        self.weights = as_weights(weights)
        self.tokenizer = as_tokenizer(tokenizer)

    def synonyms(self) -> dict[str, str]:
        return dict(self.affinity.synonyms())

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Encoded:
        return vectors(bags, np.log1p(bags.counts) * self._weigh(bags, frequencies))

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        table = AffinityTable(self.affinity, left.bags, right.bags, i, j, work)

        def score(a: Array, b: Array) -> Array:
            met = table.meetings(a, b)
            near = met.values >= self.threshold
            mine, theirs, values = met.left[near], met.right[near], met.values[near]
            products = values * left.weights[left.bags.entries(a)][mine] * right.weights[right.bags.entries(b)][theirs]
            forth = _sum_of_nearest(mine, values, products, left.bags.lengths[a])
            back = _sum_of_nearest(theirs, values, products, right.bags.lengths[b])
            capped: Array = np.minimum(ratio(forth + back, 2 * left.sizes[a] * right.sizes[b]), 1)
            return capped

        return score


def _sum_of_nearest(tokens: Array, values: Array, products: Array, lengths: Array) -> Array:
    """Sum, for each pair, the product that each token has with its nearest token."""
    nearest, kept = np.zeros((2, lengths.sum()))
    np.maximum.at(nearest, tokens, values)
    np.maximum.at(kept, tokens, np.where(values == nearest[tokens], products, 0))
    return row_sums(kept, lengths)
