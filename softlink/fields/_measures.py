"""The measures between canonical values, from which fields choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._runtime.arrays import Array, owners, starts_of
from .._runtime.work import Work
from .._text import Bags, Frequencies, Tokenizer
from ..measures import SoftCardinality
from ..measures._measure import Encoded, Measure
from ..measures._token_pairs import AffinityTable
from ._words import Role

# Similarities at which one degree of nearness ends and the next begins. The model weighs each degree.
_STEPS = (0.99, 0.87, 0.75, 0.6, 0.4, 0.2, 0.0)
# Similarities of values that are not equal, but may be the same value typed twice.
PART_MISSING, PARTS_SWAPPED, ONE_SLIP, TWO_SLIPS, _VAGUE = 0.9, 0.8, 0.7, 0.5, 0.39
_CHARACTERS_FOR_A_SLIP = 3
_ROLE_WEIGHTS = np.array([1.0, 1.0, 0.1])
_SPACED = Tokenizer(lowercase=False, normalizer=None, split=str.split)


def nearness(gaps: Array, steps: Sequence[float]) -> Array:
    """Return 1 for no gap, and less on a logarithmic scale. `steps` are the gaps, inclusive, for each of `_STEPS`."""
    with np.errstate(divide="ignore"):
        near = np.interp(np.log(gaps), np.log(steps) + 1e-6, _STEPS)
    return np.where(gaps == 0, 1.0, near)


def slips(mine: Array, theirs: Array) -> Array:
    """Score pairs of strings by the typing slips between them. However long they are, a slip costs as much."""
    from rapidfuzz import distance, process

    edits = process.cpdist(mine, theirs, scorer=distance.OSA.distance)
    longer = np.maximum(lengths(mine), lengths(theirs))
    is_slip = (edits <= 2) & (edits * _CHARACTERS_FOR_A_SLIP <= longer)
    vague = _VAGUE * (1 - edits / np.maximum(longer, 1))
    scores: Array = np.where(is_slip, np.array([1, ONE_SLIP, TWO_SLIPS])[np.minimum(edits, 2)], vague)
    return scores


def lengths(strings: Array) -> Array:
    """Return the length of each string."""
    return np.fromiter(map(len, strings), np.int64, len(strings))


def strings(values: Sequence[Any]) -> Array:
    """Return strings, or equally long tuples of them, as an array."""
    return np.array(values, dtype=object)


@dataclass(frozen=True)
class Parsed(Encoded):
    """Values as a `WholeValue` measure parsed them."""

    rows: Array


@dataclass
class WholeValue(Measure):
    """Parse each value once into a row of an array, and compare pairs of rows. A missing value is ""."""

    parse: Callable[[list[str]], Array]
    compare: Callable[[Array, Array], Array]
    tokenizer = _SPACED

    def _bags(self, texts: list[str]) -> Bags:
        tokens = list(filter(None, texts))
        filled = np.fromiter(map(bool, texts), bool, len(texts))
        return Bags(starts_of(filled), np.arange(len(tokens), dtype=np.int32), np.ones(len(tokens), np.int32), tokens)

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Parsed:
        places = np.where(bags.lengths > 0, bags.starts[:-1], len(bags.tokens))
        return Parsed(bags, np.ones(len(bags.ids)), bags.lengths, self.parse([*bags.tokens, ""])[places])

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        return lambda a, b: self.compare(left.rows[a], right.rows[b])


class CanonicalWords(SoftCardinality):
    """Soft cardinality of words that are already canonical. Given their `role`, fillers weigh little."""

    def __init__(self, role: Callable[[str], Role] | None = None, affinity: Any = "bigrams") -> None:
        super().__init__(affinity=affinity, tokenizer=_SPACED)
        self._role = role

    def _bags(self, texts: list[str]) -> Bags:
        return Bags.of(texts, str.split)

    def _weigh(self, bags: Bags, frequencies: Frequencies) -> Array:
        weights = super()._weigh(bags, frequencies)
        if self._role is not None:
            weights *= _ROLE_WEIGHTS[list(map(self._role, bags.tokens))][bags.ids]
        return weights


@dataclass
class WeakestWord(Measure):
    """How well the worst-met word of a value is met in the other, for the value that comes off better.

    It is 1 where one value only leaves words out, and low where each has a word that the other lacks.
    Only the words for which `counts` is true are looked at.
    """

    counts: Callable[[str], bool]
    affinity: Any
    tokenizer = _SPACED

    def _bags(self, texts: list[str]) -> Bags:
        return Bags.of(texts, lambda text: list(filter(self.counts, text.split())))

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> Encoded:
        return Encoded(bags, np.ones(len(bags.ids)), bags.lengths)

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        table = AffinityTable(self.affinity, left.bags, right.bags, i, j, work)

        def score(a: Array, b: Array) -> Array:
            met = table.meetings(a, b)
            mine = _weakest(met.left, met.values, left.bags.lengths[a])
            return np.asarray(np.maximum(mine, _weakest(met.right, met.values, right.bags.lengths[b])))

        return score


def _weakest(words: Array, affinities: Array, counts: Array) -> Array:
    """Return, for each pair, the lowest of its words' highest affinities."""
    highest, lowest = np.zeros(counts.sum()), np.ones(len(counts))
    np.maximum.at(highest, words, affinities)
    np.minimum.at(lowest, owners(counts), highest)
    return lowest
