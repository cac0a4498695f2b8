"""The measures between canonical values, from which fields choose."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, starts_of, total_length
from .._core.kernel import kernel
from .._core.tokens import Bags, Frequencies, Sets, Tokenizer
from .._core.work import Work
from ..measures import Affinity, Measure, SoftCardinality
from ..measures._affinities import as_affinity
from ..measures._kernels import dot_products
from ..measures._measure import Encoded, Lookup, ratio
from ..measures._soft import CrossSums
from ._words import Keys, Role, Roles, Words, text_keys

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


# Words that may stand for each other, though they are spelled unlike, and soft cardinality that knows them.

_LINKED, _OPPOSITE = 0.95, 0.85  # The affinities of two words with linked names, and with opposite codes.


class Substitutes(Affinity):
    """An affinity that is 0 unless the names of two words are linked, or the code of one is minus the other's."""

    def known_as(self, words: list[str]) -> tuple[Array, Array]:
        """Return the number of each word's name, and its code. Either is 0 if it has none."""
        raise NotImplementedError

    def links(self) -> tuple[Array, Array]:
        """Return, as a ragged array, the names to which each is linked."""
        return np.zeros(2, np.int64), np.empty(0, np.int32)

    def between(self, left: list[str], right: list[str]) -> Lookup:
        mine, theirs = (
            Bags.of_ids(np.arange(len(side) + 1), np.arange(len(side), dtype=np.int32), side) for side in (left, right)
        )
        best = self.best(mine, self.known_as(left), theirs, self.known_as(right))
        return lambda a, b: best(a, b)[0]

    def best(self, left: Bags, a_known: tuple[Array, Array], right: Bags, b_known: tuple[Array, Array]) -> CrossSums:
        """Return a function that gives each word of a chunk of pairs its best affinity."""
        a, b = _KnownWords(left.starts, left.ids, *a_known), _KnownWords(right.starts, right.ids, *b_known)
        links = self.links()

        def best(i: Array, j: Array) -> tuple[Array, Array]:
            mine, theirs = np.zeros(total_length(left.starts, i)), np.zeros(total_length(right.starts, j))
            i, j = i.astype(np.int32, copy=False), j.astype(np.int32, copy=False)
            _meet(a, b, *links, i, j, a_best=mine, b_best=theirs)
            return mine, theirs

        return best


class _KnownWords(NamedTuple):
    """One side's rows of words, and the name and the code of each word."""

    starts: Array
    ids: Array
    names: Array
    codes: Array


@kernel
def _meet(
    a: _KnownWords, b: _KnownWords, link_starts: Array, links: Array, i: Array, j: Array, a_best: Array, b_best: Array
) -> None:
    a_starts, a_ids, a_names, a_codes = a
    b_starts, b_ids, b_names, b_codes = b
    a_at = b_first = 0
    for pair in range(len(i)):
        start, stop = b_starts[j[pair]], b_starts[j[pair] + 1]
        for entry in range(a_starts[i[pair]], a_starts[i[pair] + 1]):
            word = a_ids[entry]
            for b_at in range(stop - start):
                other = b_ids[start + b_at]
                affinity = _OPPOSITE if a_codes[word] == -b_codes[other] != 0 else 0.0
                if b_names[other] and b_names[other] != a_names[word]:
                    for link in range(link_starts[a_names[word]], link_starts[a_names[word] + 1]):
                        affinity = _LINKED if links[link] == b_names[other] else affinity
                a_best[a_at] = max(a_best[a_at], affinity)
                b_best[b_first + b_at] = max(b_best[b_first + b_at], affinity)
            a_at += 1
        b_first += stop - start


@dataclass(frozen=True)
class _KnownGrams(Sets):
    """The grams of some words, and what they are known as."""

    known: tuple[Array, Array]


class WithSubstitutes(CanonicalWords):
    """Soft cardinality in which a word meets the other text at least as well as it meets a substitute there."""

    def __init__(self, substitutes: Substitutes, roles: Roles | None = None) -> None:
        super().__init__(roles)
        self._spelling, self._substitutes = SoftCardinality(), substitutes
        self.affinity = as_affinity([self.affinity, substitutes])

    def _grams(self, bags: Bags) -> Sets | None:
        return _KnownGrams(**vars(self._spelling._grams(bags)), known=self._substitutes.known_as(bags.tokens))

    def _cross_sums(
        self, left: Bags, mine: Sets | None, right: Bags, theirs: Sets | None, i: Array, j: Array, work: Work
    ) -> CrossSums:
        assert isinstance(mine, _KnownGrams)
        assert isinstance(theirs, _KnownGrams)
        spelled = self._spelling._cross_sums(left, mine, right, theirs, i, j, work)
        if not any(names.any() or (codes < 0).any() for names, codes in (mine.known, theirs.known)):
            return spelled
        best = self._substitutes.best(left, mine.known, right, theirs.known)

        def sums(a: Array, b: Array) -> tuple[Array, Array]:
            (a_sums, b_sums), (a_best, b_best) = spelled(a, b), best(a, b)
            return np.maximum(a_sums, a_best**self.p), np.maximum(b_sums, b_best**self.p)

        return sums


# Typing slips in the words that a field rewrites. "Four" is read as 4, and must still be near "fours".

_SHORTEST_SLIP, _SHORTEST_WITH_A_WRONG_LETTER = 4, 5  # Below these, a slip mostly gives another word.


def slips_in(read_as: Mapping[str, str], known: frozenset[str]) -> dict[str, str]:
    """Return what each slip in these words would have been read as. A `known` word is no slip."""
    slips = {
        slip: short for word, short in read_as.items() if len(word) > 2 and word.isascii() for slip in _slips(word)
    }
    return {slip: short for slip, short in slips.items() if len(slip) >= _SHORTEST_SLIP and slip not in known}


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + tail for letter in ascii_lowercase)
        yield from (
            head + letter + tail[1:] for letter in ascii_lowercase * (len(word) >= _SHORTEST_WITH_A_WRONG_LETTER)
        )


def meant(word: str, meanings: Mapping[str, str]) -> tuple[str, ...]:
    """Return what a table has for a word, if anything."""
    return (meanings[word],) if word in meanings else ()


def slip_keys(words: Words, slips: Mapping[str, str]) -> Keys:
    """Let a value of one such word find the other, with which it has no letter in common."""
    shorts, is_alone = set(slips.values()), words.lengths == 1
    alone = [words.vocabulary[at] for at in words.ids[words.starts[:-1][is_alone]].tolist()]
    keys = text_keys([slips.get(word, word)] if word in slips or word in shorts else [] for word in alone)
    return Keys(np.flatnonzero(is_alone)[keys.owners], keys.hashes)


@dataclass(frozen=True)
class Slips(Substitutes):
    """Nearly 1 for a slip and what the right word is read as, else 0."""

    slips: Callable[[], Mapping[str, str]]

    def known_as(self, words: list[str]) -> tuple[Array, Array]:
        numbers = _numbered(self.slips)
        return np.zeros(len(words), np.int32), np.fromiter(map(numbers.get, words, repeat(0)), np.int32, len(words))


@cache
def _numbered(slips: Callable[[], Mapping[str, str]]) -> dict[str, int]:
    """Give each short form a number, and its slips the negative of that."""
    numbers = {short: at for at, short in enumerate(sorted(set(slips().values())), 1)}
    return numbers | {slip: -numbers[short] for slip, short in slips().items()}
