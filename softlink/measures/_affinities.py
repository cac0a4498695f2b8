"""How alike two tokens are, from 0 to 1."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, distinct, joined, locate, owners, ranges, starts_of
from .._core.checks import check_choice, check_integer, check_number, check_type
from .._core.tokens import Bags, Tokenizer, gram_sets
from .._core.work import Work, even_spans
from ._formula import checked_affinity
from ._kernels import set_overlaps
from ._measure import Lookup, pair_spans, ratio


class Affinity(ABC):
    """The base of affinities: a symmetric similarity between tokens, from 0 to 1, that is 1 for equal ones.

    A subclass defines `between`, and may define `synonyms`.

    Examples
    --------
    >>> class SameInitial(Affinity):
    ...     def between(self, left, right):
    ...         mine, theirs = (np.array([token[0] for token in side]) for side in (left, right))
    ...         return lambda a, b: 1.0 * (mine[a] == theirs[b])
    >>> SameInitial()("j", "john")
    1.0
    """

    @abstractmethod
    def between(self, left: list[str], right: list[str]) -> Lookup:
        """Prepare two vocabularies to be compared in batches.

        Parameters
        ----------
        left, right : list of str
            The distinct tokens of each side.

        Returns
        -------
        callable
            Given arrays of positions `a` and `b`, it returns the affinity of each ``left[a[n]]``
            with ``right[b[n]]``.
        """

    def synonyms(self) -> dict[str, str]:
        """Map tokens to a common spelling, so that the candidate search finds them by it."""
        return {}

    def __call__(self, a: str, b: str) -> float:
        first = np.zeros(1, np.int32)
        return float(self.between([a], [b])(first, first)[0])


def _objects(tokens: list[str]) -> Array:
    return np.array(tokens, dtype=object)


@dataclass(frozen=True)
class QGrams(Affinity):
    """Shared character q-grams over those of the longer token, padded once at each end.

    Parameters
    ----------
    q : int, default 2
        The characters in a gram.

    Examples
    --------
    >>> QGrams(2)("mill", "mills")
    0.666...
    """

    q: int = 2

    def __post_init__(self) -> None:
        check_integer("q", self.q)

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = gram_sets(left, self.q), gram_sets(right, self.q)
        sizes = np.diff(mine.starts), np.diff(theirs.starts)
        translation, ones = locate(theirs.keys, mine.keys), np.ones(len(mine.keys))

        def lookup(a: Array, b: Array) -> Array:
            shared = set_overlaps(mine, translation, ones, theirs, a, b)
            return ratio(shared, np.maximum(sizes[0][a], sizes[1][b]))

        return lookup


@dataclass(frozen=True)
class Exact(Affinity):
    """1 for equal tokens, else 0."""

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = _objects(left), _objects(right)
        return lambda a, b: (mine[a] == theirs[b]).astype(np.float64)


@dataclass(frozen=True)
class Edits(Affinity):
    """One of rapidfuzz's normalised edit similarities."""

    metric: str

    def __post_init__(self) -> None:
        check_choice("metric", self.metric, ["JaroWinkler", "Levenshtein", "OSA"])

    def between(self, left: list[str], right: list[str]) -> Lookup:
        from rapidfuzz import distance, process

        scorer = getattr(distance, self.metric).normalized_similarity
        mine, theirs = _objects(left), _objects(right)
        return lambda a, b: process.cpdist(mine[a], theirs[b], scorer=scorer, dtype=np.float64)


@dataclass(frozen=True)
class Magnitude(Affinity):
    """The smaller of two numbers over the larger; 0 if their signs differ."""

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = (pd.to_numeric(_objects(side), errors="coerce").astype(float) for side in (left, right))
        mine, theirs = (np.where(np.isfinite(side), side, np.nan) for side in (mine, theirs))
        exact = Exact().between(left, right)

        def lookup(a: Array, b: Array) -> Array:
            x, y = np.abs(mine[a]), np.abs(theirs[b])
            near = ratio(np.minimum(x, y), np.maximum(x, y)) * (np.sign(mine[a]) == np.sign(theirs[b]))
            either: Array = np.maximum(near, exact(a, b))
            return either

        return lookup


@dataclass(frozen=True)
class Function(Affinity):
    """A user's function of two tokens, asked once about each pair, in alphabetical order."""

    function: Callable[[str, str], float]
    _known: dict[tuple[str, str], float] = field(default_factory=dict, init=False, repr=False, compare=False)

    def _value(self, a: str, b: str) -> float:
        pair = (a, b) if a < b else (b, a)
        if a != b and pair not in self._known:
            self._known[pair] = checked_affinity(self.function, *pair)
        return self._known.get(pair, 1.0)

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = _objects(left), _objects(right)
        return lambda a, b: np.fromiter(map(self._value, mine[a], theirs[b]), np.float64, len(a))


@dataclass(frozen=True, init=False)
class Aliases(Affinity):
    """Words that stand for each other. Case and accents do not matter.

    Parameters
    ----------
    table : mapping or Series
        Each word with the word, or list of words, that it may stand for. Two words match if one
        stands for the other, or both for the same word.
    value : float, default 1
        The affinity of such a match.

    Examples
    --------
    >>> aliases = Aliases({"Bob": "Robert", "Rob": "Robert", "St": ["Street", "Saint"]})
    >>> aliases("bob", "rob"), aliases("street", "st"), aliases("street", "saint")
    (1.0, 1.0, 0.0)
    """

    table: dict[str, list[str]]
    value: float

    def __init__(self, table: Mapping[str, str | Iterable[str]], value: float = 1) -> None:
        check_type("table", table, Mapping | pd.Series, "a mapping from words to words")
        words: dict[str, list[str]] = {}
        for word, meanings in table.items():
            listed = meanings if pd.api.types.is_list_like(meanings) else [meanings]
            words.setdefault(_one_word(word), []).extend(map(_one_word, listed))
        object.__setattr__(self, "table", words)
        object.__setattr__(self, "value", check_number("value", value, 0, 1))

    @cached_property
    def _matches(self) -> dict[str, set[str]]:
        groups: dict[str, set[str]] = {}
        for word, meanings in self.table.items():
            for meaning in meanings:
                groups.setdefault(meaning, {meaning}).add(word)
        matches: dict[str, set[str]] = {}
        for group in groups.values():
            for word in group:
                matches.setdefault(word, set()).update(group)
        return matches

    def synonyms(self) -> dict[str, str]:
        common: dict[str, str] = {}
        for word in sorted(self._matches):
            waiting = [word]
            while waiting:
                if (found := waiting.pop()) not in common:
                    common[found] = word
                    waiting += self._matches[found]
        return common

    def between(self, left: list[str], right: list[str]) -> Lookup:
        places: dict[str, list[int]] = {}
        for b, token in enumerate(right):
            places.setdefault(token.casefold(), []).append(b)
        keys = [
            a * len(right) + b
            for a, token in enumerate(left)
            for match in self._matches.get(token.casefold(), ())
            for b in places.get(match, ())
        ]
        known, exact = distinct(np.array(keys, np.int64)), Exact().between(left, right)
        return lambda a, b: np.maximum(
            self.value * (locate(known, a.astype(np.int64) * len(right) + b) >= 0), exact(a, b)
        )


def _one_word(word: Any) -> str:
    tokens = Tokenizer()(word) if isinstance(word, str) else []
    if len(tokens) != 1:
        raise ValueError(f"The alias {word!r} is not one word. Replace phrases with Series.str.replace first.")
    return tokens[0]


@dataclass(frozen=True)
class Vectors(Affinity):
    """The cosine between word vectors.

    Parameters
    ----------
    encode : callable
        Takes a list of tokens and returns one vector for each. It sees each token once.
    floor : float, default 0
        Cosines up to this count as 0, and the rest is stretched back to 1. Many models give even
        unrelated words a cosine of 0.3 or more.

    Examples
    --------
    >>> known = {"car": [1.0, 0.0], "auto": [0.8, 0.6]}
    >>> round(Vectors(lambda words: [known[word] for word in words])("car", "auto"), 3)
    0.8
    """

    encode: Callable[[list[str]], Any]
    floor: float = 0
    _known: dict[str, Array] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_type("encode", self.encode, Callable, "a function from a list of words to vectors")
        check_number("floor", self.floor, 0, 0.99)

    def _vectors(self, tokens: list[str]) -> Array:
        if new := [token for token in tokens if token not in self._known]:
            vectors = np.asarray(self.encode(new), np.float64)
            if vectors.ndim != 2 or len(vectors) != len(new) or not np.isfinite(vectors).all():
                raise ValueError(
                    f"encode returned shape {vectors.shape} for {len(new)} words; "
                    "it must return one vector of finite numbers for each."
                )
            unit = ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))
            self._known.update(zip(new, unit, strict=True))
        return np.array([self._known[token] for token in tokens])

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs, exact = self._vectors(left), self._vectors(right), Exact().between(left, right)

        def lookup(a: Array, b: Array) -> Array:
            cosine = np.einsum("nd,nd->n", mine[a], theirs[b])
            values: Array = np.clip((cosine - self.floor) / (1 - self.floor), exact(a, b), 1)
            return values

        return lookup


@dataclass(frozen=True)
class Best(Affinity):
    """The highest of several affinities."""

    parts: list[Affinity]

    def synonyms(self) -> dict[str, str]:
        return {word: common for part in self.parts for word, common in part.synonyms().items()}

    def between(self, left: list[str], right: list[str]) -> Lookup:
        lookups = [part.between(left, right) for part in self.parts]
        return lambda a, b: np.max([lookup(a, b) for lookup in lookups], axis=0)


_NAMED: dict[str, Affinity] = {
    "bigrams": QGrams(2),
    "trigrams": QGrams(3),
    "exact": Exact(),
    "jaro_winkler": Edits("JaroWinkler"),
    "levenshtein": Edits("Levenshtein"),
    "osa": Edits("OSA"),
}


def as_affinity(affinity: Any) -> Affinity:
    """Resolve the `affinity` argument of a measure."""
    if isinstance(affinity, Affinity):
        return affinity
    if isinstance(affinity, list | tuple) and affinity:
        return Best([as_affinity(part) for part in affinity])
    if isinstance(affinity, Mapping):
        return Aliases(affinity)
    return Function(affinity) if callable(affinity) else _NAMED[check_choice("affinity", affinity, _NAMED)]


# Meet every token of one row with every token of another, under any affinity.

# Steps for one affinity: enough that a batch of a slow function or of long vectors stays short.
_AFFINITY_COST = 200


class Meetings(NamedTuple):
    """Token pairs of a chunk. `left` and `right` count along `bags.entries(i)` and `bags.entries(j)`."""

    left: Array
    right: Array
    values: Array


class AffinityTable:
    """The affinities that the pairs `i`, `j` need, each distinct token pair computed once."""

    def __init__(self, affinity: Affinity, left: Bags, right: Bags, i: Array, j: Array, work: Work) -> None:
        self._left, self._right = left, right
        self._width = max(len(right.tokens), 1)
        needed = np.empty(0, np.int64)
        chunks = pair_spans(left, right, i, j)
        for at in range(0, len(chunks), 32):
            found = work.map(lambda s: distinct(self._expand(i[s], j[s])[2]), chunks[at : at + 32], "listing")
            needed = distinct(joined([needed, *found], np.int64))

        a, b = np.divmod(needed, self._width)
        lookup = affinity.between(left.tokens, right.tokens)
        batches = work.map(lambda s: lookup(a[s], b[s]), even_spans(len(a), _AFFINITY_COST), "affinities")
        self._values = joined(batches, np.float64)
        self._index = pd.Index(needed)
        self._index.get_indexer(needed[:1])  # pandas builds its hash table lazily, and not thread-safely.

    def _expand(self, i: Array, j: Array) -> tuple[Array, Array, Array]:
        pair = owners(self._left.lengths[i])
        widths = self._right.lengths[j]
        a, b = owners(widths[pair]), ranges(starts_of(widths)[pair], widths[pair])
        a_ids, b_ids = self._left.ids[self._left.entries(i)], self._right.ids[self._right.entries(j)]
        return a, b, a_ids[a].astype(np.int64) * self._width + b_ids[b]

    def meetings(self, i: Array, j: Array) -> Meetings:
        """Return the token pairs of a chunk, with their affinities."""
        a, b, keys = self._expand(i, j)
        return Meetings(a, b, self._values[self._index.get_indexer(keys)])
