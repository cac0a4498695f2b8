"""What became of one side's words, summed up for each field of each pair."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.kernel import kernel, u
from .._preprocess import Rarity
from ..fields import Role
from .token_alignment import FULL_LIKENESS, OUTCOME_BITS, PART, AlignmentSide, Outcome


class WordKind(IntEnum):
    """What a word looks like, and the part that it plays."""

    PLAIN = 0
    LETTER = 1
    FILLER = 2
    QUALIFIER = 3  # A word that a table shows to make another thing of a name, such as "Youth".
    ALTERNATIVE = 4  # Any other marker of letters, such as "North" or "Jr".
    NUMBER = 5  # A short marker with digits.
    CODE = 6  # A longer one.


# Kernels take these as constants.
_PLAIN, _LETTER, _FILLER, _QUALIFIER, _ALTERNATIVE, _NUMBER, _CODE = map(int, WordKind)
_LOST, _MISTYPED, _SHORTENED, _KEPT, _ABSENT = map(int, Outcome)
_IS_MARKER, _IS_FILLER = int(Role.MARKER), int(Role.FILLER)
_RARITY, _LIKE_RARITY, _LETTERS, _USED_RARITY = _SUMS = range(4)
_RAREST, _MOST_HELD, _MOST_USED, _LEAST_ALIKE = _PEAKS = range(4)
_FIRST, _LAST, _PARTS, _GAPS = _PLACES = range(4)
_DIGITS, _LONGEST_NUMBER = np.uint64(2**10 - 1), 3
_VOWELS = np.uint64(sum(1 << 10 + ord(vowel) % 54 for vowel in "aeiouyh"))
_STEPS = 256  # Sums of such fractions are exact, whether or not the kernel is compiled.


class WordTally(NamedTuple):
    """One side's words. The last axis of each array runs over the fields of the first pair, then of the next."""

    counts: Array  # By outcome and kind of word.
    sums: Array  # By outcome and `_SUMS`.
    peaks: Array  # By outcome and `_PEAKS`. Fillers are left out.
    places: Array  # By `_PLACES`.
    letters: Array  # As sets of bits: the letters of the mistyped words, and the initials of those that are not kept.

    @classmethod
    def of(cls, side: AlignmentSide, alignments: Array, rarity: Rarity) -> "WordTally":
        """Sum up the alignments of one side."""
        text, fields = side.text, side.text.filled.shape[1]
        rows = len(side.records) * fields
        counts, sums, peaks = (np.zeros((len(Outcome), len(by), rows), np.float32) for by in (WordKind, _SUMS, _PEAKS))
        tally = cls(counts, sums, peaks, np.zeros((len(_PLACES), rows), np.float32), np.zeros((2, rows), np.uint64))
        words = text.starts, text.ids, text.outlines, text.roles, text.qualifies
        _tally(fields, side.records, side.firsts, alignments, *words, *rarity[:3], **tally._asdict())
        return tally

    def features(self, other: "WordTally") -> dict[str, Array]:
        """Return what the network reads of these words. The first is the share of them that the `other` side holds."""
        counts, sums, peaks, places, letters = self
        rarity = sums[:, _RARITY].sum(axis=0)
        whole, like_rarity = np.maximum(rarity, 1 / _STEPS), sums[:, _LIKE_RARITY].sum(axis=0)
        stray_letters = letters[0] & ~other.letters[0]
        return {
            "cover": like_rarity / whole,
            "words": _saturated(counts.sum(axis=(0, 1)), 4),
            "letters": _saturated(sums[:, _LETTERS].sum(axis=0), 12),
            "rarity": _saturated(rarity, 2),
            "rarity met": _saturated(like_rarity, 2),
            "share shortened": sums[_SHORTENED, _RARITY] / whole,
            "share mistyped": sums[_MISTYPED, _RARITY] / whole,
            "share lost": sums[_LOST, _RARITY] / whole,
            "share lost, and used elsewhere": sums[_LOST, _USED_RARITY] / whole,
            **{f"lost: {kind.name.lower()}": _saturated(counts[_LOST, kind]) for kind in WordKind},
            "mistyped: plain": _saturated(counts[_MISTYPED, _PLAIN]),
            "mistyped: alternative": _saturated(counts[_MISTYPED, _QUALIFIER:_NUMBER].sum(axis=0)),
            "mistyped: digits": _saturated(counts[_MISTYPED, _NUMBER:].sum(axis=0)),
            "shortened: letter": _saturated(counts[_SHORTENED, _LETTER]),
            "shortened: marker": _saturated(counts[_SHORTENED, _QUALIFIER:].sum(axis=0)),
            "shortened: part": _saturated(places[_PARTS]),
            "kept: marker": _saturated(counts[_KEPT, _QUALIFIER:_CODE].sum(axis=0)),
            "kept: code": _saturated(counts[_KEPT, _CODE]),
            "rarest kept": peaks[_KEPT, _RAREST],
            "rarest lost": peaks[_LOST, _RAREST],
            "holders of a lost word": _magnitude(peaks[_LOST, _MOST_HELD]),
            "a lost word elsewhere": _saturated(peaks[_LOST, _MOST_USED], 2),
            "holders of a changed word": _magnitude(peaks[_MISTYPED:_KEPT, _MOST_HELD].max(axis=0)),
            "a changed word elsewhere": _saturated(peaks[_MISTYPED:_KEPT, _MOST_USED].max(axis=0), 2),
            "worst typo": 2 * peaks[_MISTYPED, _LEAST_ALIKE],
            "worst short form": 2 * peaks[_SHORTENED, _LEAST_ALIKE],
            "letters mistyped": _saturated(sums[_MISTYPED, _LETTERS], 6),
            "letters shortened": _saturated(sums[_SHORTENED, _LETTERS], 4),
            "letters lost": _saturated(sums[_LOST, _LETTERS], 6),
            "a stray letter": stray_letters != 0,
            "a stray consonant": stray_letters & ~_VOWELS != 0,
            "a stray initial": letters[1] & ~other.letters[1] != 0,
            "first word": places[_FIRST],
            "last word": places[_LAST],
            "gaps": _saturated(places[_GAPS]),
        }


def _saturated(values: Array, half: float = 1) -> Array:
    """Map amounts to the range from 0 to 2, so that `half` gives 1."""
    return np.asarray(2 * values / (values + np.float32(half)))


def _magnitude(counts: Array) -> Array:
    return np.asarray(np.log1p(counts) / 4)


@kernel
def _tally(
    fields: int, records: Array, firsts: Array, alignments: Array,
    starts: Array, ids: Array, outlines: Array, roles: Array, qualifies: Array,
    rarities: Array, holders: Array, elsewhere: Array,
    counts: Array, sums: Array, peaks: Array, places: Array, letters: Array,
) -> None:  # fmt: skip
    for pair in range(len(records)):
        field, was_lost = -1, False
        for x in range(firsts[pair], firsts[pair + 1]):
            at = ids[u(starts[records[pair]] + x - firsts[pair])]
            word, role, outcome = outlines[at], roles[at], alignments[u(x)] & (1 << OUTCOME_BITS) - 1
            row, likeness = u(pair * fields + word.field), (alignments[u(x)] >> OUTCOME_BITS) / (FULL_LIKENESS + 1)
            likeness, rarity = 1.0 if outcome == _KEPT else likeness, int(rarities[at] * _STEPS) / _STEPS
            if role != _IS_MARKER:
                kind = _FILLER if role == _IS_FILLER else _LETTER if word.length == 1 else _PLAIN
            elif word.alphabet & _DIGITS:
                kind = _CODE if word.length > _LONGEST_NUMBER else _NUMBER
            else:
                kind = _QUALIFIER if qualifies[at] else _ALTERNATIVE
            counts[outcome, kind, row] += 1
            sums[outcome, _LETTERS, row] += word.length
            if kind == _FILLER:
                sums[outcome, _RARITY, row] += rarity / 8
                sums[outcome, _LIKE_RARITY, row] += rarity / 8 * likeness
                continue

            sums[outcome, _RARITY, row] += rarity
            sums[outcome, _LIKE_RARITY, row] += rarity * likeness
            sums[outcome, _USED_RARITY, row] += rarity * (elsewhere[at] > 0)
            peaks[outcome, _RAREST, row] = max(peaks[outcome, _RAREST, row], rarity)
            peaks[outcome, _MOST_HELD, row] = max(peaks[outcome, _MOST_HELD, row], holders[at])
            peaks[outcome, _MOST_USED, row] = max(peaks[outcome, _MOST_USED, row], elsewhere[at])
            peaks[outcome, _LEAST_ALIKE, row] = max(peaks[outcome, _LEAST_ALIKE, row], 1 - likeness)

            if word.field != field:
                field, was_lost, places[_FIRST, row] = word.field, False, likeness
            places[_LAST, row] = likeness
            places[_PARTS, row] += alignments[u(x)] == PART
            places[_GAPS, row] += was_lost and outcome != _LOST
            was_lost = outcome == _LOST
            if outcome == _MISTYPED:
                letters[0, row] |= word.alphabet
            if outcome != _KEPT:
                letters[1, row] |= np.uint64(1) << np.uint64(word.initial % 64)
