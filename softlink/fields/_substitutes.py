"""Words that may stand for each other, though they are spelled unlike, and soft cardinality that knows them."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array, total_length
from .._core.bags import Bags, Sets
from .._core.kernel import kernel
from .._core.work import Work
from ..measures import Affinity, SoftCardinality
from ..measures._affinities import as_affinity
from ..measures._measure import Lookup
from ..measures._soft import CrossSums
from ._measures import CanonicalWords
from ._words import Roles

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
        words = left.starts, left.ids, *a_known, right.starts, right.ids, *b_known, *self.links()

        def best(i: Array, j: Array) -> tuple[Array, Array]:
            mine, theirs = np.zeros(total_length(left.starts, i)), np.zeros(total_length(right.starts, j))
            _meet(*words, i.astype(np.int32, copy=False), j.astype(np.int32, copy=False), a_best=mine, b_best=theirs)
            return mine, theirs

        return best


@kernel
def _meet(
    a_starts: Array, a_ids: Array, a_names: Array, a_codes: Array,
    b_starts: Array, b_ids: Array, b_names: Array, b_codes: Array,
    link_starts: Array, links: Array, i: Array, j: Array, a_best: Array, b_best: Array,
) -> None:  # fmt: skip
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
