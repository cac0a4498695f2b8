"""The plain numbers that the network reads of each field of each pair. Nothing here is learned."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import distance, process

from .._core.arrays import Array
from .._core.pairs import distinct_pairs
from .._core.work import Work, spans
from .._preprocess import Table, Tables
from .._preprocess.frequencies import PSEUDO_RECORDS
from ..fields._field import SCORE
from .evidence import Evidence, is_first_text, similarities
from .narrowing import Narrowed, narrowed
from .token_alignment import AliasIndex, AlignmentSide, align_tokens
from .word_features import WordTally

# What fields may hold, besides the names of things.
KINDS = "person", "address", "code", "date", "amount", "place", "phone", "email", "url"
# Among more fields of text, a near miss in another field is mostly chance, and the search for one is slow.
MOST_MIXED_FIELDS = 12
_FIELD_COST = 500  # Besides that of its pairs of words, in the elementary steps by which work is cut into chunks.
_LEVELS = np.array([0, 0.1, 0.2, 0.4, 0.6, 0.75, 0.87, 0.98, 0.999])  # Of similarity. The last is equality.
_RANDOM_PAIRS = 3000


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
    """Reads the features of some candidates a chunk at a time, so that memory never holds those of all."""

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
        by_field = self._of_values(at) | self._of_columns()
        shape = len(self.pairs.i[at]), len(self.similarities)
        return self._of_words(at) | {name: np.broadcast_to(one, shape).ravel() for name, one in by_field.items()}

    def _of_words(self, at: Array | slice) -> dict[str, Array]:
        left, right, i, j = self.pairs
        sides = AlignmentSide.of(left.text, i[at]), AlignmentSide.of(right.text, j[at])
        by_field = sum(self.evidence.tables.plan.in_text) > MOST_MIXED_FIELDS
        alignments = align_tokens(*sides, self.aliases, by_field)
        mine, theirs = map(WordTally.of, sides, alignments, (left.rarity, right.rarity))
        named = mine.features(theirs), theirs.features(mine)
        a, b = (np.array(list(side.values()), np.float32) for side in named)
        # The side that the other covers better comes first, so it does not matter which table is the left one.
        is_second = np.where(a[0] == b[0], a.sum(axis=0) > b.sum(axis=0), a[0] < b[0])
        ordered = {"shorter": np.where(is_second, b, a), "longer": np.where(is_second, a, b)}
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
            [self._letter_by_letter(field, at) for field in range(len(records))], (1, 2, 0)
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
            "spelling": spelling * is_filled,
            "opening": opening * is_filled,
            "trigram cosine": cosine,
            "trigram containment": np.minimum(containment, 1),
        }

    def _letter_by_letter(self, field: int, at: Array | slice) -> list[Array]:
        left, right, i, j = self.pairs
        sides = (left.fields[field], i[at]), (right.fields[field], j[at])
        mine, theirs = (values.openings[values.column.codes[records]].tolist() for values, records in sides)
        scorers = distance.OSA.normalized_similarity, distance.Prefix.normalized_similarity
        return [process.cpdist(mine, theirs, scorer=scorer) for scorer in scorers]

    def _of_columns(self) -> dict[str, Array]:
        """Return the features that all pairs share, with an entry for each field."""
        tables, fields = self.evidence.tables, self.evidence.tables.plan.fields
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
