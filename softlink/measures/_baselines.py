"""The measures against which the paper compares soft cardinality, and all measures by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array, owners, row_sums
from .._core.checks import check_choice, check_number
from .._core.spelling import Kind, read_column
from .._core.tokens import Bags, Frequencies, Tokenizer
from .._core.work import Work
from ._affinities import Affinity, AffinityTable, Magnitude, as_affinity
from ._kernels import dot_products
from ._measure import Encoded, Lookup, Measure, Weights, as_series, as_tokenizer, as_weights, ratio
from ._soft import SoftCardinality

# The vector space model.

_TERM_FREQUENCIES: dict[str, Callable[[Array], Array]] = {
    "count": lambda counts: counts,
    "binary": np.sign,
    "sublinear": lambda counts: 1 + np.log(counts),
}


def vectors(bags: Bags, values: Array) -> Encoded:
    """Encode texts as vectors with these entries; their sizes are their lengths."""
    return Encoded(bags, values, np.sqrt(row_sums(values**2, bags.lengths)))


@dataclass(init=False)
class TfIdf(Measure):
    """Compare texts as vectors of term frequency times token weight.

    Parameters
    ----------
    tf : {"count", "binary", "sublinear"}, default "count"
        A token that a text has n times counts n, 1, or ``1 + ln(n)``.
    weights : "idf", Idf, dict or None, default "idf"
        How much each token counts.
    coefficient : {"cosine", "dot"}, default "cosine"
        The dot product is not limited to 1.
    tokenizer : Tokenizer or callable, optional
        A function gets the normalised text and returns its tokens.

    Examples
    --------
    >>> import softlink
    >>> words_in_common = TfIdf(tf="binary", weights=None, coefficient="dot")
    >>> softlink.similarity("gold silver truck", "a gold truck", measure=words_in_common)
    2.0
    """

    tf: str
    weights: Any
    coefficient: str
    tokenizer: Any

    def __init__(
        self,
        tf: str = "count",
        weights: Any = "idf",
        coefficient: str = "cosine",
        tokenizer: Callable[[str], Any] | None = None,
    ) -> None:
        self.tf = check_choice("tf", tf, _TERM_FREQUENCIES)
        self.weights = as_weights(weights)
        self.coefficient = check_choice("coefficient", coefficient, ["cosine", "dot"])
        self.tokenizer = as_tokenizer(tokenizer)

    def transform(self, texts: Iterable[Any]) -> pd.DataFrame:
        """Return the vectors of some texts, not scaled to length 1.

        Parameters
        ----------
        texts : Series or list of str
            The texts.

        Returns
        -------
        DataFrame
            Sparse, with a row for each text and a column for each fitted token, then each new one.

        Examples
        --------
        >>> texts = ["silver silver truck", "gold truck"]
        >>> TfIdf(weights=None).fit(texts).transform(texts)
           gold  silver  truck
        0   0.0     2.0    1.0
        1   1.0     0.0    1.0
        """
        from scipy.sparse import csc_array

        series = as_series("texts", texts)
        encoded = self._encode(self._bags(read_column(series)[0].texts()), self._fitted(), Work())
        bags, fitted = encoded.bags, self._fitted().counts
        tokens = pd.Index([*sorted(fitted), *sorted(set(bags.tokens) - set(fitted))])
        places = owners(bags.lengths), tokens.get_indexer(bags.tokens)[bags.ids]
        matrix = csc_array((encoded.weights, places), shape=(len(series), len(tokens)))
        columns = {token: pd.arrays.SparseArray.from_spmatrix(matrix[:, [at]]) for at, token in enumerate(tokens)}
        return pd.DataFrame(columns, index=series.index)

    @property
    def _bounded(self) -> bool:
        return self.coefficient != "dot"

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Encoded:
        return vectors(bags, _TERM_FREQUENCIES[self.tf](bags.counts) * self._weigh(bags, frequencies))

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        mine = left.bags.starts, left.bags.ids_in(right.bags)[left.bags.ids], left.weights
        theirs = right.bags.starts, right.bags.ids, right.weights

        def score(a: Array, b: Array) -> Array:
            dots = dot_products(mine, theirs, len(right.bags.tokens), a, b)
            return dots if self.coefficient == "dot" else ratio(dots, left.sizes[a] * right.sizes[b])

        return score


# Measures against which the paper compares soft cardinality.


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


# Measures by name.

NAMED: dict[str, Callable[[], Measure]] = {
    "sc1": lambda: SoftCardinality(p=1, weights=None),
    "sc2": lambda: SoftCardinality(p=2, weights=None),
    "sc3": SoftCardinality,
    "bigrams": WholeString,
    "cosine": lambda: TfIdf(tf="binary", weights=None),
    "tfidf": TfIdf,
    "soft_tfidf": SoftTfIdf,
    "levenshtein": lambda: WholeString("levenshtein"),
    "jaro_winkler": lambda: WholeString("jaro_winkler"),
    "digits": lambda: WholeString("osa"),
    "amount": lambda: WholeString(Magnitude(), Tokenizer(split=keep_figures)),
}


def keep_figures(text: str) -> list[str]:
    """Keep a number whole, sign and decimal point included. A cell with no digit is missing."""
    return [text.strip()] if any(map(str.isdigit, text)) else []


def default_measure(kind: Kind) -> str:
    """Return the name of the measure for a column of which nothing is known but how it is spelled."""
    return "sc3" if kind == "text" else kind


def as_measure(measure: str | Measure) -> Measure:
    """Resolve a `measure` argument."""
    return measure if isinstance(measure, Measure) else NAMED[check_choice("measure", measure, NAMED)]()
