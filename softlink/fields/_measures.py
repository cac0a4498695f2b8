"""The measures between canonical values, from which fields choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.arrays import Array, starts_of
from .._core.bags import Bags, Frequencies
from .._core.tokenizer import Tokenizer
from .._core.work import Work
from ..measures import Measure, SoftCardinality
from ..measures._coefficients import ratio
from ..measures._kernels import dot_products
from ..measures._measure import Encoded
from ._words import Role, Roles, Words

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


def slips(mine: Array, theirs: Array, longer: Array | None = None) -> Array:
    """Score pairs of strings by the typing slips between them. However long they are, a slip costs as much.

    `longer` is the greater of each pair's lengths, if that is at hand.
    """
    from rapidfuzz import distance, process

    edits = process.cpdist(mine, theirs, scorer=distance.OSA.distance)
    longer = np.maximum(lengths(mine), lengths(theirs)) if longer is None else longer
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

    rows: Any


@dataclass
class WholeValue(Measure):
    """Parse each value once into a row of an array, and compare pairs of rows. A missing value is ""."""

    parse: Callable[[list[str]], Any]  # Gives an array, or something that is indexed like one.
    compare: Callable[[Any, Any], Array]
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
    """Soft cardinality of words that are already canonical. Given their `roles`, fillers weigh little."""

    def __init__(self, roles: Roles | None = None) -> None:
        super().__init__(tokenizer=_SPACED)
        self._roles = roles

    def _bags(self, texts: list[str]) -> Bags:
        return Bags.of(texts, str.split)

    def _weigh(self, bags: Bags, frequencies: Frequencies) -> Array:
        weights = super()._weigh(bags, frequencies)
        return weights if self._roles is None else weights * _ROLE_WEIGHTS[self._roles(bags.tokens)][bags.ids]


@dataclass
class SharedMarkers(Measure):
    """The share of the markers of the value with fewer that the other has too. A value with none is missing."""

    roles: Roles
    tokenizer = _SPACED

    def _bags(self, texts: list[str]) -> Bags:
        return Words.of(texts, str.split, self.roles).having(Role.MARKER).bags()

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Callable[[Array, Array], Array]:
        mine = left.bags.starts, left.bags.ids_in(right.bags)[left.bags.ids], left.weights
        theirs, width = (right.bags.starts, right.bags.ids, right.weights), len(right.bags.tokens)
        return lambda a, b: ratio(dot_products(mine, theirs, width, a, b), np.minimum(left.sizes[a], right.sizes[b]))
