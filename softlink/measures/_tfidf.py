"""The vector space model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array, owners, row_sums
from .._core.bags import Bags, Frequencies
from .._core.checks import check_choice
from .._core.spelling import read_column
from .._core.work import Work
from ._coefficients import ratio
from ._kernels import dot_products
from ._measure import Encoded, Measure, as_series, as_tokenizer
from ._weights import as_weights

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
