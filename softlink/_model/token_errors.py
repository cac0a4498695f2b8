"""How often partners keep, shorten, mistype or lose a word, and what that makes of a pair's words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._compare.comparison import AlignedWords
from .._compare.token_alignment import FULL_LIKENESS, OUTCOME_BITS, Outcome
from .._core.arrays import Array, joined, locate, ranges
from .._core.kernel import kernel, prefetch, u
from .._preprocess import Rarity, RecordText
from ..fields import Role
from . import constants as const

_PLAIN, _LEAD, _LETTER, _MARKER, _FILLER = _KINDS = range(len(const.USUAL_TOKEN_RATES))
_CLASSES, _OUTCOMES = 2 * len(_KINDS), const.USUAL_TOKEN_RATES.shape[-1]

# Kernels take these as constants.
_LOST, _MISTYPED, _SHORTENED, _KEPT, _ABSENT = map(int, Outcome)
_OUTCOME_MASK = 2**OUTCOME_BITS - 1
_AHEAD = 4  # Each step from a pair to its words is fetched from memory this many pairs before the next.


class Outlook(NamedTuple):
    """The kind of each word, and the rate of each of its outcomes: within its field, and at its head."""

    kinds: Array
    rates: Array
    is_serial: Array  # Whether it is a marker as short as the number of a sequel, or a qualifier.


@dataclass(frozen=True)
class TokenErrorRates:
    """The outcomes of one table's words in likely links."""

    classes: Array  # By field, class and outcome.
    keys: Array  # Of words, sorted.
    words: Array  # By key and outcome.

    @classmethod
    def none(cls, fields: int) -> "TokenErrorRates":
        """Return the rates of a table in which nothing has been seen."""
        return cls(np.zeros((fields, _CLASSES, _OUTCOMES)), np.empty(0, np.uint64), np.empty((0, _OUTCOMES)))

    @classmethod
    def seen(cls, runs: list[AlignedWords], beliefs: list[Array]) -> "TokenErrorRates":
        """Count the outcomes in runs of one table's words, each pair as far as it is believed."""
        text, rarity = runs[0].side.text, runs[0].rarity
        counts = np.zeros((len(text.hashes), 2, _OUTCOMES + 1))
        for (side, _, alignments), belief in zip(runs, beliefs, strict=True):
            _count(side.records, side.firsts, text.starts, text.ids, text.leads, alignments, belief, counts=counts)
        at = np.flatnonzero(counts.any(axis=(1, 2)))
        counts, classes = counts[at, :, :_OUTCOMES], cls.none(text.filled.shape[1]).classes
        np.add.at(classes, (text.fields[at, None], _classes(_kinds(text, at), rarity, at)), counts)
        return cls(classes, text.keys[at], counts.sum(axis=1))

    @classmethod
    def total(cls, parts: list["TokenErrorRates"]) -> "TokenErrorRates":
        """Add up what was seen on one side or on both, and forget the words that were seen too seldom."""
        places, keys = pd.factorize(joined((part.keys for part in parts), np.uint64), sort=True)
        words = np.zeros((len(keys), _OUTCOMES))
        np.add.at(words, places, np.vstack([part.words for part in parts]))
        words, classes = words.round(3), np.sum([part.classes for part in parts], axis=0).round(3)
        kept = words.sum(axis=1) >= const.LEAST_SEEN
        return cls(classes, keys[kept], words[kept])

    def outlook(self, text: RecordText, rarity: Rarity, records: Array | None = None) -> Outlook:
        """Return what to expect of the words of a table. Given a few of its `records`, only theirs are filled in."""
        size = len(text.hashes)
        if records is None or text.lengths[records].sum() >= size:
            return self._outlook_of(text, rarity, np.arange(size))
        words = text.ids[ranges(text.starts[records], text.lengths[records])]
        own = self._outlook_of(text, rarity, words)
        whole = Outlook(*(np.zeros((size, *part.shape[1:]), part.dtype) for part in own))
        for filled, part in zip(whole, own, strict=True):
            filled[words] = part
        return whole

    def _outlook_of(self, text: RecordText, rarity: Rarity, words: Array) -> Outlook:
        by_class = _shrunk(self.classes, const.USUAL_TOKEN_RATES.reshape(_CLASSES, _OUTCOMES), const.CLASS_PSEUDOCOUNT)
        kinds = _kinds(text, words)
        classes = _CLASSES * text.fields[words, None] + _classes(kinds, rarity, words)
        rates = by_class.reshape(-1, _OUTCOMES).take(classes, axis=0)
        if len(self.keys):
            at = locate(self.keys, text.keys[words])
            rates[at >= 0] = _shrunk(self.words[at[at >= 0], None], rates[at >= 0], const.WORD_PSEUDOCOUNT)
        is_short = _lengths(text, words) <= const.LONGEST_SERIAL
        return Outlook(kinds, rates, (kinds == _MARKER) & (is_short | text.qualifies[words]))


def _shrunk(counts: Array, usual: Array, pseudocount: float) -> Array:
    rates = (counts + pseudocount * usual) / (counts.sum(axis=-1, keepdims=True) + pseudocount)
    return np.asarray(np.maximum(rates, const.LOWEST_RATE), np.float32)


def _lengths(text: RecordText, words: Array) -> Array:
    return np.asarray(text.letter_starts[words + 1] - text.letter_starts[words])


def _kinds(text: RecordText, words: Array) -> Array:
    kinds, roles = (_lengths(text, words) == 1) * np.int8(_LETTER), text.roles[words]
    kinds[roles == int(Role.MARKER)], kinds[roles == int(Role.FILLER)] = _MARKER, _FILLER
    return np.asarray(kinds)


def _classes(kinds: Array, rarity: Rarity, words: Array) -> Array:
    """Return the class of each of some words within its field, and at its head, given their `kinds`."""
    # That the other table lacks a rare marker says nothing of its errors: it may just lack the thing.
    elsewhere = rarity.elsewhere[words] | ((kinds == _MARKER) & (rarity.words[words] > const.RARE_MARKER))
    return np.asarray(2 * np.column_stack([kinds, np.where(kinds == _PLAIN, _LEAD, kinds)]) + elsewhere[:, None])


class WordSums(NamedTuple):
    """What became of one side's words in each pair.

    A word's weight is its rarity times the rate at which partners do not lose it. The cost of a
    loss is how much it surprises: minus the log of its rate.
    """

    weight: Array  # Of the words that the other record could have had.
    absent: Array  # The weight of the others.
    met: Array  # The weight, each word's as far as it is like what it met.
    explained: Array  # The weight of those that are kept, shortened or hardly mistyped.
    shortened: Array
    marker_weight: Array  # With the signs that were lost.
    marker_met: Array
    rarity: Array  # Of all that was met.
    rarest_marker: Array  # Of those that were kept.
    worst_cost: Array
    lead_cost: Array
    marker_cost: Array
    serial_cost: Array  # The part of it for lost serial numbers.
    lost_serial: Array  # From 0 to 1, how much the field of a lost serial number tells.
    lost_sign: Array  # From 0 to 1, how plainly a single letter or a given name was lost.
    changes: Array  # The number of words that were not kept, apart from the lost fillers.
    lost_fillers: Array


def word_sums(
    words: AlignedWords, outlook: Outlook, stress: Array, given: Array, is_read: Array
) -> tuple[WordSums, Array]:
    """Also return, as bits, the fields in which a marker was lost. Its cost is scaled by the field's `stress`.

    `given` marks the fields that open with a given name, which is all that tells a household apart.
    `is_read` marks the fields whose words count.
    """
    side, text, (kinds, rates, is_serial) = words.side, words.side.text, outlook
    sums = np.empty((len(WordSums._fields), len(side.records)), np.float32)
    clashes = np.zeros(len(side.records), np.int64)
    layout = side.records, side.firsts, text.starts, text.ids, text.leads
    by_word = text.fields, kinds, is_serial, words.rarity.words, rates
    _sum_words(*layout, *by_word, stress, given, is_read, words.alignments, sums=sums, clashes=clashes)
    found = WordSums(*sums)
    return found._replace(worst_cost=-np.log(found.worst_cost), lead_cost=-np.log(found.lead_cost)), clashes


# fmt: off
@kernel
def _count(
    records: Array, firsts: Array, starts: Array, ids: Array, leads: Array, alignments: Array, beliefs: Array,
    counts: Array,
) -> None:
    """Add each pair's belief to the outcomes of its words."""
    for pair in range(len(records)):
        if beliefs[pair] > 0:
            for x, at in enumerate(range(starts[records[pair]], starts[records[pair] + 1]), firsts[pair]):
                counts[ids[at], int(leads[at]), alignments[x] & _OUTCOME_MASK] += beliefs[pair]


@kernel
def _sum_words(
    records: Array, firsts: Array, starts: Array, ids: Array, leads: Array, fields: Array, kinds: Array,
    is_serial: Array, rarities: Array, rates: Array, stress: Array, given: Array, is_read: Array, alignments: Array,
    sums: Array, clashes: Array,
) -> None:
    """Write a column of `WordSums` for each pair, with the rates in place of the worst and the lead cost."""
    for pair in range(len(records)):
        if pair + 3 * _AHEAD < len(records) and records[pair + _AHEAD] != records[pair]:
            prefetch(starts, records[pair + 3 * _AHEAD])
            prefetch(ids, starts[records[pair + 2 * _AHEAD]])
            prefetch(leads, starts[records[pair + 2 * _AHEAD]])
            for at in range(starts[records[pair + _AHEAD]], starts[records[pair + _AHEAD] + 1]):
                prefetch(rates, ids[at])
                prefetch(rarities, ids[at])
                prefetch(kinds, ids[at])
        total = absent = met = explained = shortened = marker_total = marker_met = rarity = rarest_marker = 0.0
        marker_cost = serial_cost = lost_serial = lost_sign = lost_fillers = changes = 0.0
        worst_rate = lead_rate = 1.0
        shift = starts[records[pair]] - firsts[pair]
        for place in range(firsts[pair], firsts[pair + 1]):
            x, entry = u(place), u(place + shift)
            word, lead, outcome = u(ids[entry]), u(int(leads[entry])), alignments[x] & _OUTCOME_MASK
            if not is_read[fields[word]]:
                continue
            stays = 1 - rates[word, lead, _LOST]
            weight, is_marker = rarities[word] * stays, kinds[word] == _MARKER
            if outcome == _LOST and kinds[word] == _FILLER:
                lost_fillers += 1
            elif outcome != _KEPT:
                changes += 1
            if outcome == _ABSENT:
                absent += weight
                continue
            rate, likeness = rates[word, lead, outcome], (alignments[x] >> OUTCOME_BITS) / FULL_LIKENESS
            is_close = likeness > const.CLOSE_TYPO and not is_marker
            # Where partners often shorten or mistype such a word, doing so is nearly as good as keeping it.
            pardon = min(1.0, const.PARDON * rate / stays)
            if outcome == _SHORTENED:
                likeness += (1 - likeness) * pardon
                shortened += weight
            elif outcome == _MISTYPED and is_marker:
                likeness *= min(1.0, const.MARKER_PARDON * pardon)
            elif outcome == _MISTYPED:
                likeness += (1 - likeness) * pardon * likeness
            total += weight
            met += weight * likeness
            rarity += rarities[word] * likeness
            if outcome >= _SHORTENED or is_close:
                explained += weight
            if outcome <= _MISTYPED:
                worst_rate = min(worst_rate, rate)
            if is_marker:
                marker_total += weight
                marker_met += weight * likeness
                if outcome == _KEPT:
                    rarest_marker = max(rarest_marker, rarities[word])
                elif outcome != _SHORTENED:
                    cost = -math.log(np.float64(rate)) * stress[fields[word]]
                    marker_cost += cost
                    if is_serial[word]:
                        serial_cost, lost_serial = serial_cost + cost, max(lost_serial, min(stress[fields[word]], 1.0))
                    clashes[pair] |= 1 << fields[word] % 63
            elif kinds[word] == _LETTER and outcome == _LOST and not lead:
                marker_total += weight
                lost_sign = max(lost_sign, min(stress[fields[word]], 1.0))
            elif lead and outcome == _LOST:
                lead_rate = min(lead_rate, rate)
                if given[fields[word]] and kinds[word] != _FILLER:
                    marker_total += weight
                    lost_sign = max(lost_sign, min(2 - rate / const.USUAL_GIVEN_LOSS, 1.0))
        sums[0, pair], sums[1, pair], sums[2, pair], sums[3, pair] = total, absent, met, explained
        sums[4, pair], sums[5, pair], sums[6, pair], sums[7, pair] = shortened, marker_total, marker_met, rarity
        sums[8, pair], sums[9, pair], sums[10, pair], sums[11, pair] = rarest_marker, worst_rate, lead_rate, marker_cost
        sums[12, pair], sums[13, pair], sums[14, pair], sums[15, pair] = serial_cost, lost_serial, lost_sign, changes
        sums[16, pair] = lost_fillers
# fmt: on
