"""What all measures share: token weights, coefficients, fitting, and scoring pairs in chunks."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, joined, numbered, run_heads
from .._core.cells import Column
from .._core.checks import check_choice, check_flag, check_number, check_type
from .._core.pairs import from_keys, pair_keys
from .._core.spelling import read_column
from .._core.tokens import Bags, Frequencies, Tokenizer
from .._core.work import Work, even_spans, spans

# How much each token counts.


@dataclass(frozen=True)
class Idf:
    """Inverse document frequency: rare tokens count for more.

    Parameters
    ----------
    smooth : bool, default True
        Use ``log(1 + N / df)``. The plain ``log(N / df)`` is 0 for a token that is in every row.
    base : float, default e
        The base of the logarithm.

    Examples
    --------
    >>> from softlink.measures import TfIdf
    >>> plain = TfIdf(weights=Idf(smooth=False, base=10)).fit(["gold truck", "gold", "silver"])
    >>> plain.vocabulary_["weight"].round(3).to_dict()
    {'gold': 0.176, 'silver': 0.477, 'truck': 0.477}
    """

    smooth: bool = True
    base: float = math.e

    def __post_init__(self) -> None:
        check_flag("smooth", self.smooth)
        if check_number("base", self.base) <= 1:
            raise ValueError(f"base={self.base!r} must be above 1.")


Weights: TypeAlias = Idf | dict[str, float] | None


def as_weights(weights: Any) -> Weights:
    """Resolve the `weights` argument of a measure."""
    if weights is None or isinstance(weights, Idf):
        return weights
    if isinstance(weights, Mapping | pd.Series):
        return {str(token): check_number(f"weights[{token!r}]", value) for token, value in weights.items()}
    check_choice("weights", weights, ["idf"])
    return Idf()


def token_weights(weights: Weights, tokens: list[str], frequencies: Frequencies) -> Array:
    """Return the weight of each token."""
    if isinstance(weights, Idf):
        ratio = max(frequencies.rows, 1) / frequencies.lookup(tokens)
        idf: Array = np.log(ratio + weights.smooth) / math.log(weights.base)
        return idf
    return np.array([weights.get(token, 1.0) for token in tokens]) if weights else np.ones(len(tokens))


# From |A|, |B| and |A∩B| to a score.


@dataclass(frozen=True)
class Tversky:
    """The coefficient ``|A∩B| / (|A∩B| + alpha |A−B| + beta |B−A|)``, with A on the left.

    Parameters
    ----------
    alpha, beta : float, default 0.5
        The cost of what only the left, and only the right, text has. Unequal costs make it asymmetric.

    Examples
    --------
    >>> import softlink
    >>> contained = softlink.SoftCardinality(weights=None, coefficient=Tversky(alpha=1, beta=0))
    >>> softlink.similarity("Oak", "Oak Mill", measure=contained)
    1.0
    """

    alpha: float = 0.5
    beta: float = 0.5

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha)
        check_number("beta", self.beta)

    def _scale(self, left: Array, right: Array, shared: Array) -> Array:
        scale: Array = shared + self.alpha * (left - shared) + self.beta * (right - shared)
        return scale


# Each coefficient is |A∩B| over one of these.
SCALES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "cosine": lambda left, right, shared: np.sqrt(left * right),
    "jaccard": lambda left, right, shared: left + right - shared,
    "dice": lambda left, right, shared: (left + right) / 2,
    "overlap": lambda left, right, shared: np.minimum(left, right),
    "containment": lambda left, right, shared: np.minimum(left, right),
}


def check_coefficient(coefficient: object) -> None:
    """Refuse anything but a known name or a `Tversky`."""
    if not isinstance(coefficient, Tversky):
        check_choice("coefficient", coefficient, SCALES)


def resemblance(coefficient: str | Tversky, left: Array, right: Array, shared: Array) -> Array:
    """Apply a coefficient; nothing over nothing is 0."""
    scale = coefficient._scale if isinstance(coefficient, Tversky) else SCALES[coefficient]
    return ratio(shared, scale(left, right, shared))


def ratio(part: Array, whole: Array) -> Array:
    """Divide, giving 0 where `whole` is 0."""
    result: Array = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    return result


# What all measures share: fitting, and scoring pairs in chunks.

# Sums in another order differ in their last bits; rounding keeps equal texts at exactly 1.
DECIMALS = 12
# The steps that a pair costs before its first token.
_PAIR_COST = 40

# The similarity of each left[a[n]] with right[b[n]], given the positions a and b.
Lookup: TypeAlias = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Encoded:
    """Distinct texts, prepared for one measure: the weight of each token entry and the size of each text."""

    bags: Bags
    weights: Array
    sizes: Array


class Measure:
    """The base of measures: a similarity between texts, from 0 to 1.

    A subclass defines `between`. Chunks, threads, missing values and every entry point come with the base.

    Attributes
    ----------
    tokenizer : Tokenizer
        A text reaches `between` as its tokens, joined by spaces. One with no tokens is missing.

    Examples
    --------
    >>> import softlink
    >>> class SameLength(Measure):
    ...     def between(self, left, right):
    ...         mine, theirs = (np.array([len(text) for text in side]) for side in (left, right))
    ...         return lambda a, b: 1.0 * (mine[a] == theirs[b])
    >>> softlink.similarity("Oak Mill", "Elm, Yard", measure=SameLength())
    1.0
    """

    tokenizer: Tokenizer = Tokenizer()
    weights: Weights = None
    _frequencies: Frequencies | None = None

    def between(self, left: list[str], right: list[str]) -> Lookup:
        """Prepare two lists of texts to be compared in batches.

        Parameters
        ----------
        left, right : list of str
            The distinct texts of each side.

        Returns
        -------
        callable
            Given arrays of positions `a` and `b`, it returns the similarity of each ``left[a[n]]``
            with ``right[b[n]]``. It may be called from several threads at once.
        """
        raise NotImplementedError(f"{type(self).__name__} must define between(left, right).")

    def synonyms(self) -> dict[str, str]:
        """Map tokens to a common spelling, so that the candidate search finds them by it."""
        return {}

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
        counts = frequencies.lookup(tokens).astype(int)
        weights = token_weights(self.weights, tokens, frequencies)
        return pd.DataFrame({"df": counts, "weight": weights}, pd.Index(tokens, name="token"))

    def _fitted(self) -> Frequencies:
        if self._frequencies is None:
            raise AttributeError(f"This {type(self).__name__} is not fitted. Call .fit(texts) first.")
        return self._frequencies

    def _bags(self, texts: list[str]) -> Bags:
        """Tokenise. For `between`, a whole text is one token; a measure with a `_scorer` of its own gets words."""
        if type(self)._scorer is not Measure._scorer:
            return Bags.of(texts, self.tokenizer)
        return Bags.of(texts, lambda text: [whole] if (whole := " ".join(self.tokenizer(text))) else [])

    def _snapshot(self) -> Self:
        """Return a copy that later changes to this measure do not reach. A user's functions are shared."""
        twin = copy.copy(self)
        vars(twin).update({name: part.copy() for name, part in vars(self).items() if isinstance(part, dict | list)})
        return twin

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

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Encoded:
        """Do all that depends on one table alone."""
        return Encoded(bags, np.ones(len(bags.ids)), bags.lengths.astype(np.float64))

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Lookup:
        """Return a function that scores any chunk of the pairs `i`, `j`."""
        lookup = self.between(left.bags.tokens, right.bags.tokens)
        mine, theirs = (joined([side.bags.ids, [0]], np.int32)[side.bags.starts[:-1]] for side in (left, right))

        def score(a: Array, b: Array) -> Array:
            scores, both = np.zeros(len(a)), left.sizes[a] * right.sizes[b] > 0
            if both.any():
                scores[both] = lookup(mine[a[both]], theirs[b[both]])
            return scores

        return score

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
        if order is None:
            out[..., span] = task(i[span], j[span])
            return
        # Pairs are scattered where many records share a value, so the same two values meet again and again.
        numbers, keys = numbered(pair_keys(i[span], j[span]))
        out[..., order[span]] = task(*from_keys(keys)).take(numbers, axis=-1)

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
