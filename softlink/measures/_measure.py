"""What all measures share: fitting, and scoring pairs in chunks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._columns import Column, read_column
from .._runtime.arrays import Array, group_by, run_heads
from .._runtime.checks import check_type
from .._runtime.work import Work, even_spans, spans
from .._text import Bags, Frequencies, Tokenizer
from ._weights import Idf, Weights, token_weights

# Sums in another order differ in their last bits; rounding keeps equal texts at exactly 1.
DECIMALS = 12
# The steps that a pair costs before its first token.
_PAIR_COST = 40


@dataclass(frozen=True)
class Encoded:
    """Distinct texts, prepared for one measure: the weight of each token entry and the size of each text."""

    bags: Bags
    weights: Array
    sizes: Array


class Measure(ABC):
    """A similarity between texts. Subclasses say how to encode a table and score its pairs."""

    tokenizer: Tokenizer
    weights: Weights = None
    _frequencies: Frequencies | None = None

    def fit(self, *corpus: Iterable[Any]) -> Self:
        """Count tokens in a corpus, and use those counts from now on.

        A measure that is not fitted counts tokens in the columns that it is given to compare.

        Parameters
        ----------
        *corpus : Series or list of str
            One or more collections of texts.

        Returns
        -------
        self

        Examples
        --------
        >>> import softlink
        >>> measure = softlink.SoftCardinality().fit(["Oak Ltd", "Elm Ltd", "Ash Ltd"])
        >>> measure.vocabulary_["df"].to_dict()
        {'ash': 1, 'elm': 1, 'ltd': 3, 'oak': 1}
        """
        self._fit([read_column(as_series("corpus", texts))[0] for texts in corpus])
        return self

    def _fit(self, columns: list[Column]) -> None:
        self._frequencies = Frequencies.total(Frequencies.of(self._bags(c.values), c.counts) for c in columns)

    @property
    def vocabulary_(self) -> pd.DataFrame:
        """The fitted tokens, sorted, each with the number of rows that hold it (`df`) and its `weight`."""
        frequencies = self._fitted()
        tokens = sorted(frequencies.counts)
        counts, weights = (
            frequencies.lookup(tokens).astype(int),
            token_weights(self.weights, tokens, frequencies),
        )
        return pd.DataFrame({"df": counts, "weight": weights}, pd.Index(tokens, name="token"))

    def _fitted(self) -> Frequencies:
        if self._frequencies is None:
            raise AttributeError(f"This {type(self).__name__} is not fitted. Call .fit(texts) first.")
        return self._frequencies

    def _bags(self, texts: list[str]) -> Bags:
        return Bags.of(texts, self.tokenizer)

    def _count(self, bags: Bags, copies: Array) -> Frequencies:
        """Count tokens, if this measure has a use for the counts."""
        wanted = isinstance(self.weights, Idf) and self._frequencies is None
        return Frequencies.of(bags, copies) if wanted else Frequencies()

    def _weigh(self, bags: Bags, frequencies: Frequencies) -> Array:
        weights: Array = token_weights(self.weights, bags.tokens, self._frequencies or frequencies)[bags.ids]
        return weights

    @property
    def _bounded(self) -> bool:
        """Whether scores stay within [0, 1]."""
        return True

    def _synonyms(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Encoded:
        """Do all that depends on one table alone."""

    @abstractmethod
    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        """Return a function that scores any chunk of the pairs `i`, `j`."""

    def _score(self, left: Encoded, right: Encoded, i: Array, j: Array, work: Work) -> Array:
        """Score texts `i` against texts `j`; NaN where either has no tokens."""
        scorer = self._scorer(left, right, i, j, work)
        blanks = [None if side.bags.lengths.all() else side.bags.lengths == 0 for side in (left, right)]

        def score(a: Array, b: Array) -> Array:
            scores = scorer(a, b).round(DECIMALS)
            for blank, rows in zip(blanks, (a, b), strict=True):
                if blank is not None:
                    scores[blank.take(rows)] = np.nan
            return scores

        return in_chunks(score, left.bags, right.bags, i, j, work, np.empty(len(i)))


def in_chunks(
    task: Callable[[Array, Array], Array], left: Bags, right: Bags, i: Array, j: Array, work: Work, out: Array
) -> Array:
    """Fill `out[..., n]` with the task's result for pair `n`, in threads and grouped by left row."""
    scattered = np.count_nonzero(run_heads(i)) > 2 * len(left.lengths)
    order = group_by(i, len(left.lengths))[1] if scattered else None
    if order is not None:
        i, j = i[order], j[order]

    def fill(span: slice) -> None:
        out[..., span if order is None else order[span]] = task(i[span], j[span])

    work.map(fill, pair_spans(left, right, i, j), "comparing")
    return out


def pair_spans(left: Bags, right: Bags, i: Array, j: Array) -> list[slice]:
    """Cut pairs into chunks by their number of token pairs."""
    worst = int(left.lengths.max(initial=0)) * int(right.lengths.max(initial=0))
    if worst < 1000:
        return even_spans(len(i), _PAIR_COST + worst // 2)
    return spans(left.lengths[i].astype(np.int64) * right.lengths[j] + _PAIR_COST)


def as_tokenizer(tokenizer: Any) -> Tokenizer:
    """Resolve the `tokenizer` argument of a measure."""
    if tokenizer is None or isinstance(tokenizer, Tokenizer):
        return tokenizer or Tokenizer()
    check_type("tokenizer", tokenizer, Callable, "a Tokenizer or a function from text to tokens")
    return Tokenizer(split=tokenizer)


def as_series(argument: str, texts: Any) -> pd.Series:
    """Take a Series as it is, and any other flat collection as one."""
    if isinstance(texts, pd.Series):
        return texts
    if isinstance(texts, pd.DataFrame) or not pd.api.types.is_list_like(texts):
        raise TypeError(f"{argument} must be a Series or a list of texts, not {type(texts).__name__}.")
    return pd.Series(list(texts), dtype=object, name=argument)
