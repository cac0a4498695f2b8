"""The plain numbers that the network reads of each field of each pair. Nothing here is learned."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from rapidfuzz import distance, process

from .._core.arrays import Array, swap_where
from .._core.kernel import kernel, u
from .._core.pairs import distinct_pairs
from .._core.work import Work, once, spans
from .._records import Rarity, Table, Tables
from .._records.search_keys import PSEUDO_RECORDS
from ..fields import Role
from ..fields._field import SCORE
from .evidence import Evidence, Narrowed, is_first_text, narrowed, similarities
from .token_alignment import FULL_LIKENESS, OUTCOME_BITS, PART, AliasIndex, AlignmentSide, Outcome, align_tokens

# What became of one side's words, summed up for each field of each pair.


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


class _Vocabulary(NamedTuple):
    """What a `RecordText` and its `Rarity` say of each word."""

    outlines: Array
    roles: Array
    qualifies: Array
    rarities: Array
    holders: Array
    elsewhere: Array


class _Aligned(NamedTuple):
    """One side's record in each pair, and what became of its words."""

    records: Array
    firsts: Array
    alignments: Array
    starts: Array  # This and the next are those of the `RecordText`.
    ids: Array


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
        words = _Vocabulary(text.outlines(), text.roles, text.qualifies, rarity.words, rarity.holders, rarity.elsewhere)
        _tally(fields, _Aligned(side.records, side.firsts, alignments, text.starts, text.ids), words, tally=tally)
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
def _tally(fields: int, aligned: _Aligned, words: _Vocabulary, tally: WordTally) -> None:
    records, firsts, alignments, starts, ids = aligned
    outlines, roles, qualifies, rarities, holders, elsewhere = words
    counts, sums, peaks, places, letters = tally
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


# What fields may hold, besides the names of things.
KINDS = "person", "address", "code", "date", "amount", "place", "phone", "email", "url"
# Among more fields of text, a near miss in another field is mostly chance, and the search for one is slow.
MOST_MIXED_FIELDS = 12
# Besides that of its pairs of words, in the steps by which work is cut into chunks. In smaller chunks, threads would
# mostly wait for Python's lock.
_FIELD_COST = 110
_LEVELS = np.array([0, 0.1, 0.2, 0.4, 0.6, 0.75, 0.87, 0.98, 0.999])  # Of similarity. The last is equality.
_RANDOM_PAIRS = 3000
_FEW_VALUES = 40_000  # The features of no more fields of pairs are kept, since a fit reads most of those twice.


def chance_agreement(tables: Tables, work: Work) -> Array:
    """Return a row for each field: the share of random pairs that have both values, then of those at each level."""
    left, right = _by_content(tables.left), _by_content(tables.right)
    draws = np.random.default_rng(0).random((2, min(_RANDOM_PAIRS, 3 * len(left) * len(right))))
    i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
    found = similarities(tables, distinct_pairs(i, j, tables.one_table), work)
    filled, reached = (~np.isnan(found)).sum(axis=1), (found[:, :, None] >= _LEVELS).sum(axis=1)
    # A few imagined pairs keep a tiny table from showing too much.
    shares = (reached + 8 * np.exp(-4 * _LEVELS)) / (filled[:, None] + 8)
    return np.column_stack([(filled + 1) / (found.shape[1] + 1), shares]).round(5)


def surprise(similarities: Array, chance: Array) -> Array:
    """Return, with a row for each field, minus the log of the share of random pairs that are at least so alike."""
    return np.array([np.interp(own, _LEVELS, -np.log(row[1:])) for own, row in zip(similarities, chance, strict=True)])


def usual_similarity(chance: Array) -> Array:
    """Return about how alike random pairs are in each field, on average."""
    return np.asarray((chance[:, 1:-1] + chance[:, 2:]) / 2 @ np.diff(_LEVELS))


def _by_content(table: Table) -> Array:
    """Return the records that can link, in an order that no shuffle of the rows changes."""
    return np.argsort(table.fingerprints)[np.count_nonzero(table.fingerprints == 0) :]


@dataclass(frozen=True)
class FeatureReader:
    """Reads the features of some candidates a chunk at a time, so that memory never holds those of many."""

    evidence: Evidence
    chance: Array
    pairs: Narrowed
    aliases: AliasIndex
    similarities: Array  # A row for each field; NaN where a value is missing.
    other_measures: Array  # The same for the lowest and for the highest of the field's other measures.

    @classmethod
    def of(cls, evidence: Evidence, chance: Array) -> "FeatureReader":
        """Compare the fields as wholes, given their `chance_agreement`."""
        tables, work = evidence.tables, evidence.work
        pairs = narrowed(tables, evidence.i, evidence.j, work)
        scores = np.empty((len(tables.plan.fields), len(evidence.i)))
        others = np.full((2, *scores.shape), np.nan, np.float16)
        for at, fitted in enumerate(tables.plan.fields):
            for measure in fitted.all_measures:
                found = pairs.left.fields[at].similarity(pairs.right.fields[at], fitted, measure, pairs[2:], work)
                if measure == SCORE:
                    scores[at] = found
                else:
                    others[:, at] = np.fmin(others[0, at], found), np.fmax(others[1, at], found)
        return cls(evidence, chance, pairs, AliasIndex.of(pairs.left, pairs.right, tables.plan), scores, others)

    def chunks(self) -> list[slice]:
        """Cut the pairs into runs that each take about as long."""
        left, right, i, j = self.pairs
        return spans(left.text.lengths[i] * right.text.lengths[j] // 4 + _FIELD_COST * len(self.similarities))

    def read(self, at: Array | slice) -> dict[str, Array]:
        """Return each feature of some pairs, for the fields of the first pair, then for those of the next."""
        if self.similarities.size > _FEW_VALUES:
            return self._read(at)
        return {name: one.reshape(-1, len(self.similarities))[at].ravel() for name, one in self._read_all().items()}

    @once
    def _read_all(self) -> dict[str, Array]:
        return self._read(slice(None))

    def _read(self, at: Array | slice) -> dict[str, Array]:
        by_field = self._of_values(at) | self._of_columns()
        shape = len(self.pairs.i[at]), len(self.similarities)
        return self._of_words(at) | {name: np.broadcast_to(one, shape).ravel() for name, one in by_field.items()}

    def _of_words(self, at: Array | slice) -> dict[str, Array]:
        left, right, i, j = self.pairs
        sides = AlignmentSide.of(left.text, i[at]), AlignmentSide.of(right.text, j[at])
        by_field = sum(self.evidence.plan.in_text) > MOST_MIXED_FIELDS
        alignments = align_tokens(*sides, self.aliases, by_field)
        mine, theirs = map(WordTally.of, sides, alignments, (left.rarity, right.rarity))
        named = mine.features(theirs), theirs.features(mine)
        a, b = (np.array(list(side.values()), np.float32) for side in named)
        # The side that the other covers better comes first, so it does not matter which table is the left one.
        is_second = np.where(a[0] == b[0], a.sum(axis=0) > b.sum(axis=0), a[0] < b[0])
        swap_where(is_second, a, b)
        ordered = {"shorter": a, "longer": b}
        return {f"{side}, {name}": rows[row] for side, rows in ordered.items() for row, name in enumerate(named[0])}

    def _of_values(self, at: Array | slice) -> dict[str, Array]:
        """Return the features of whole values, with a row for each pair and a column for each field."""
        tables, (left, right, i, j) = self.evidence.tables, self.pairs
        found = self.similarities[:, at].T.astype(np.float32)
        others = self.other_measures[:, :, at].transpose(0, 2, 1).astype(np.float32)
        similarity, is_filled = np.fmax(found, 0), ~np.isnan(found)
        shares = [
            np.column_stack([values[own[at]] for values in side.rarity.values]) for side, own in ((left, i), (right, j))
        ]
        records = np.array([counted.records + PSEUDO_RECORDS for counted in tables.counts.values], np.float32)
        spelling, opening = np.transpose(
            [self._letter_by_letter(field, at, is_filled[:, field]) for field in range(len(records))], (1, 2, 0)
        )
        # The trigrams are of the whole record. They go with its first field of text.
        cosine, containment = self.evidence.trigrams[:, at, None] * is_first_text(tables)
        return {
            "similarity": similarity,
            "equal": similarity >= _LEVELS[-1],
            "missing": ~is_filled,
            "surprise": surprise(similarity.T, self.chance).T / 5,
            "lowest other measure": np.fmax(others[0], 0),
            "highest other measure": np.fmax(others[1], 0),
            "no other measure": np.isnan(others[0]),
            "rarity of the rarer value": -np.log(np.minimum(*shares)) / 8 * is_filled,
            "holders of the rarer value": np.log(np.minimum(*shares) * records) / 3,
            "holders of the commoner value": np.log(np.maximum(*shares) * records) / 3,
            "spelling": spelling,
            "opening": opening,
            "trigram cosine": cosine,
            "trigram containment": np.minimum(containment, 1),
        }

    def _letter_by_letter(self, field: int, at: Array | slice, is_filled: Array) -> Array:
        """Return two rows: the edit similarity of the values, and the share of their letters that they open with."""
        left, right, i, j = self.pairs
        mine, theirs = left.fields[field], right.fields[field]
        a, b = mine.column.codes[i[at]], theirs.column.codes[j[at]]
        differ = np.flatnonzero(is_filled & (mine.hashes[a] != theirs.hashes[b]))
        found = np.array([is_filled, is_filled], np.float32)
        texts = mine.openings[a[differ]].tolist(), theirs.openings[b[differ]].tolist()
        for row, measure in zip(found, (distance.OSA, distance.Prefix), strict=True):
            row[differ] = process.cpdist(*texts, scorer=measure.normalized_similarity)
        return found

    def _of_columns(self) -> dict[str, Array]:
        """Return the features that all pairs share, with an entry for each field."""
        tables, fields = self.evidence.tables, self.evidence.plan.fields
        return {
            "share filled": self.chance[:, 0],
            "chance of a likeness": np.log(self.chance[:, 3]) / 4,
            "chance of equality": np.log(self.chance[:, -1]) / 4,
            "share of the fields": np.array(1 / sum(not fitted.is_idle for fitted in fields)),
            "counted as two tables": np.array(len(tables.counts.records) == 2),
            "holds words": np.array([fitted.in_text for fitted in fields]),
            "first words": is_first_text(tables),
            **{kind: np.array([fitted.kind.holds == kind for fitted in fields]) for kind in KINDS},
        }
