"""What each word of a record meets in another record.

A meeting is one byte: its likeness in the high bits and its `Outcome` in the low ones, so that the
larger of two meetings is the closer. The meetings of a run of pairs lie one pair after another.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._prepare import Text
from .._runtime.arrays import Array, starts_of
from .._runtime.kernel import kernel
from ..fields import Role


class Outcome(IntEnum):
    """What became of a word in the other record."""

    LOST = 0
    MISTYPED = 1
    SHORTENED = 2  # One of the two is an initial, an acronym, a short form, a part or an alias of the other.
    KEPT = 3  # Perhaps in another field, or split, or joined with its neighbours.
    ABSENT = 4  # The other record has no value in the word's field.


OUTCOME_BITS, FULL_LIKENESS = 3, 31


def meeting(outcome: Outcome, likeness: float) -> int:
    """Pack a meeting."""
    return round(likeness * FULL_LIKENESS) << OUTCOME_BITS | outcome


# Kernels take these as constants.
_MISTYPED, _SHORTENED, _ABSENT, _MARKER = map(int, (Outcome.MISTYPED, Outcome.SHORTENED, Outcome.ABSENT, Role.MARKER))
_KEPT = meeting(Outcome.KEPT, 1)
_ALIAS, _ACRONYM, _PART, _INITIALS = (meeting(Outcome.SHORTENED, likeness) for likeness in (0.85, 0.75, 0.7, 0.45))
_LONGEST_ACRONYM = 7
_LONGEST_SKIPPED = 3  # An acronym may skip words such as "of" and "the".
_SHORTEST_PART, _SHORTEST_INNER_PART = 4, 6
_DIGITS = np.uint64(2**10 - 1)


class Aliases(NamedTuple):
    """The right words `ids[starts[w]:starts[w + 1]]` may stand for the left word `w`."""

    starts: Array
    ids: Array


class Side(NamedTuple):
    """One side of a run of pairs: its text, each pair's record, and where each pair's meetings start."""

    text: Text
    records: Array
    firsts: Array

    @classmethod
    def of(cls, text: Text, records: Array) -> "Side":
        """Lay out the meetings of these records."""
        return cls(text, records, starts_of(text.lengths[records]))

    @property
    def words(self) -> tuple[Array, ...]:
        """What kernels need to walk through each pair's words."""
        return self.records, self.firsts, self.text.starts, self.text.ids, self.text.fields

    @property
    def spelling(self) -> tuple[Array, ...]:
        """What they need to look inside a word."""
        return self.text.letter_starts, self.text.letters, self.text.alphabets, self.text.roles


def meet(left: Side, right: Side, aliases: Aliases) -> tuple[Array, Array]:
    """Return the meetings of the left and of the right words. A word that is kept meets nothing else."""
    mine, theirs = np.zeros(left.firsts[-1], np.uint8), np.zeros(right.firsts[-1], np.uint8)
    _equal(*left.words, left.text.hashes, *right.words, right.text.hashes, mine=mine, theirs=theirs)
    both = (left, right, mine, theirs), (right, left, theirs, mine)
    # Each pass reads what the passes before it kept, never its own work, so that the sides are treated alike.
    before = mine.copy(), theirs.copy()
    for (a, b, own, other), (settled, taken) in zip(both, (before, before[::-1]), strict=True):
        _within(*a.words, *a.spelling, *b.words, *b.spelling, settled, mine=own, theirs=other)
        _acronyms(*a.words, *a.spelling, *b.words, *b.spelling, settled, taken, mine=own, theirs=other)
    spelled = *left.words, *left.spelling, *right.words, *right.spelling
    _typos(*spelled, places=np.zeros(2**16, np.uint64), mine=mine, theirs=theirs)
    _short_forms(*spelled, mine=mine, theirs=theirs)
    if len(aliases.ids):
        _aliases(*left.words, *right.words, *aliases, mine=mine, theirs=theirs)
    for a, b, own, _ in both:
        if b.text.filled.shape[1] > 1:
            _absent(*a.words, b.records, b.text.filled, mine=own)
    return mine, theirs


# In the kernels, `a` and `b` are places in the left and the right `ids`, and `x` and `y` those of their meetings.
# fmt: off
@kernel
def _equal(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array, a_hashes: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array, b_hashes: Array,
    mine: Array, theirs: Array,
) -> None:
    """Find the words that the other record has too."""
    for pair in range(len(i)):
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            word = a_hashes[a_ids[a]]
            for y, b in enumerate(range(b_starts[j[pair]], b_starts[j[pair] + 1]), b_firsts[pair]):
                if word == b_hashes[b_ids[b]]:
                    mine[x] = theirs[y] = _KEPT


@kernel
def _within(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array,
    a_spans: Array, a_letters: Array, a_alphabets: Array, a_roles: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array,
    b_spans: Array, b_letters: Array, b_alphabets: Array, b_roles: Array,
    settled: Array, mine: Array, theirs: Array,
) -> None:
    """Find left words in the right record as it reads without spaces: whole words joined, or part of one."""
    for pair in range(len(i)):
        first, end = b_starts[j[pair]], b_starts[j[pair] + 1]
        alphabet = np.uint64(0)
        for b in range(first, end):
            alphabet |= b_alphabets[b_ids[b]]
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            start, stop = a_spans[a_ids[a]], a_spans[a_ids[a] + 1]
            if settled[x] or stop - start < 2 or a_alphabets[a_ids[a]] & ~alphabet:
                continue
            for b in range(first, end):
                for origin in range(b_spans[b_ids[b]], b_spans[b_ids[b] + 1]):
                    last, at, wanted = b, origin, start
                    while wanted < stop and b_letters[at] == a_letters[wanted]:
                        at, wanted = at + 1, wanted + 1
                        if wanted < stop and at == b_spans[b_ids[last] + 1]:
                            if last + 1 == end:
                                break
                            last += 1
                            at = b_spans[b_ids[last]]
                    if wanted < stop:
                        continue
                    edges = (origin == b_spans[b_ids[b]]) + (at == b_spans[b_ids[last] + 1])
                    # "1 2" is not "12", and 1000 is no part of 10001.
                    is_number = not a_alphabets[a_ids[a]] & ~_DIGITS
                    if edges == 2 and not (is_number and stop - start < _SHORTEST_PART):
                        found = _KEPT
                    elif stop - start >= (_SHORTEST_PART if edges and not is_number else _SHORTEST_INNER_PART):
                        found = _PART
                    else:
                        continue
                    mine[x] = max(mine[x], found)
                    for y, host in enumerate(range(b, last + 1), b_firsts[pair] + b - first):
                        if 2 * (stop - start) >= b_spans[b_ids[host] + 1] - b_spans[b_ids[host]]:
                            theirs[y] = max(theirs[y], found)


@kernel
def _acronyms(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array,
    a_spans: Array, a_letters: Array, a_alphabets: Array, a_roles: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array,
    b_spans: Array, b_letters: Array, b_alphabets: Array, b_roles: Array,
    settled: Array, taken: Array, mine: Array, theirs: Array,
) -> None:
    """Find left words that are the initials of a run of right words."""
    for pair in range(len(i)):
        first, end = b_starts[j[pair]], b_starts[j[pair] + 1]
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            start, stop = a_spans[a_ids[a]], a_spans[a_ids[a] + 1]
            if settled[x] or not 2 <= stop - start <= _LONGEST_ACRONYM or a_roles[a_ids[a]] == _MARKER:
                continue
            for b in range(first, end - (stop - start) + 1):
                if b_letters[b_spans[b_ids[b]]] != a_letters[start] or taken[b_firsts[pair] + b - first]:
                    continue
                wanted, after = start + 1, b + 1
                while wanted < stop and after < end and b_fields[b_ids[after]] == b_fields[b_ids[b]]:
                    if b_letters[b_spans[b_ids[after]]] == a_letters[wanted]:
                        wanted += 1
                    elif b_spans[b_ids[after] + 1] - b_spans[b_ids[after]] > _LONGEST_SKIPPED:
                        break
                    after += 1
                if wanted == stop:
                    found = _ACRONYM if stop - start > 2 else _INITIALS
                    mine[x] = max(mine[x], found)
                    for y in range(b_firsts[pair] + b - first, b_firsts[pair] + after - first):
                        theirs[y] = max(theirs[y], found)


@kernel
def _typos(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array,
    a_spans: Array, a_letters: Array, a_alphabets: Array, a_roles: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array,
    b_spans: Array, b_letters: Array, b_alphabets: Array, b_roles: Array,
    places: Array, mine: Array, theirs: Array,
) -> None:
    """Find words that differ in up to half of their letters, or in one letter if their fields differ.

    Edits are counted by Hyyrö's bit-parallel method (2003), in which a swap of two letters is one.
    """
    one = np.uint64(1)
    for pair in range(len(i)):
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            if mine[x] == _KEPT:
                continue
            word = a_ids[a]
            start, length = a_spans[word], a_spans[word + 1] - a_spans[word]
            for at in range(length):
                places[a_letters[start + at]] |= one << np.uint64(at)
            for y, b in enumerate(range(b_starts[j[pair]], b_starts[j[pair] + 1]), b_firsts[pair]):
                other = b_ids[b]
                other_length = b_spans[other + 1] - b_spans[other]
                shorter, longer = min(length, other_length), max(length, other_length)
                allowed = longer // 2 if a_fields[word] == b_fields[other] else np.int64(shorter > 3)
                if theirs[y] == _KEPT or shorter < 2 or longer < 3 or longer - shorter > allowed:
                    continue
                lacking = a_alphabets[word] & ~b_alphabets[other]
                for _ in range(allowed):
                    lacking &= lacking - one
                if lacking:
                    continue

                edits, last = length, one << np.uint64(length - 1)
                up, down, same, earlier = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
                for at in range(b_spans[other], b_spans[other + 1]):
                    here = places[b_letters[at]]
                    swapped = ((~same & here) << one) & earlier
                    same = (((here & up) + up) ^ up) | here | down | swapped
                    more, fewer = down | ~(same | up), same & up
                    edits += np.int64(more & last != 0) - np.int64(fewer & last != 0)
                    more, fewer = more << one | one, fewer << one
                    up, down, earlier = fewer | ~(same | more), more & same, here
                if edits <= allowed:
                    likeness = min(FULL_LIKENESS * (longer - edits) // longer, FULL_LIKENESS - 1)
                    found = likeness << OUTCOME_BITS | _MISTYPED
                    mine[x], theirs[y] = max(mine[x], found), max(theirs[y], found)
            for at in range(length):
                places[a_letters[start + at]] = 0


@kernel
def _short_forms(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array,
    a_spans: Array, a_letters: Array, a_alphabets: Array, a_roles: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array,
    b_spans: Array, b_letters: Array, b_alphabets: Array, b_roles: Array,
    mine: Array, theirs: Array,
) -> None:
    """Find words of one field of which one keeps the other's first letter, and some more of them in order."""
    for pair in range(len(i)):
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            word = a_ids[a]
            start, stop = a_spans[word], a_spans[word + 1]
            if mine[x] == _KEPT or a_roles[word] == _MARKER:
                continue
            for y, b in enumerate(range(b_starts[j[pair]], b_starts[j[pair] + 1]), b_firsts[pair]):
                other = b_ids[b]
                at, other_at, other_stop = start, b_spans[other], b_spans[other + 1]
                if a_letters[at] != b_letters[other_at] or a_fields[word] != b_fields[other]:
                    continue
                length, other_length = stop - start, other_stop - other_at
                shorter, longer = min(length, other_length), max(length, other_length)
                # With under a third of its letters gone, a word is more likely mistyped.
                if theirs[y] == _KEPT or b_roles[other] == _MARKER or 3 * (longer - shorter) < longer:
                    continue
                skipped = False
                while at < stop and other_at < other_stop:
                    same = a_letters[at] == b_letters[other_at]
                    skipped |= not same
                    at, other_at = at + (same or length == longer), other_at + (same or length == shorter)
                if at == stop if length == shorter else other_at == other_stop:
                    likeness = (0.5 if shorter == 1 else min(0.5 + 0.08 * shorter, 0.85)) * (0.85 if skipped else 1)
                    found = int(likeness * FULL_LIKENESS + 0.5) << OUTCOME_BITS | _SHORTENED
                    mine[x], theirs[y] = max(mine[x], found), max(theirs[y], found)


@kernel
def _aliases(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array,
    j: Array, b_firsts: Array, b_starts: Array, b_ids: Array, b_fields: Array,
    alias_starts: Array, alias_ids: Array, mine: Array, theirs: Array,
) -> None:
    """Find words that their field knows as aliases."""
    for pair in range(len(i)):
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            for at in range(alias_starts[a_ids[a]], alias_starts[a_ids[a] + 1]):
                for y, b in enumerate(range(b_starts[j[pair]], b_starts[j[pair] + 1]), b_firsts[pair]):
                    if b_ids[b] == alias_ids[at] and mine[x] != _KEPT and theirs[y] != _KEPT:
                        mine[x], theirs[y] = max(mine[x], _ALIAS), max(theirs[y], _ALIAS)


@kernel
def _absent(
    i: Array, a_firsts: Array, a_starts: Array, a_ids: Array, a_fields: Array, j: Array, filled: Array, mine: Array
) -> None:
    """Excuse the lost words of a field in which the other record has nothing."""
    for pair in range(len(i)):
        for x, a in enumerate(range(a_starts[i[pair]], a_starts[i[pair] + 1]), a_firsts[pair]):
            if not mine[x] and not filled[j[pair], a_fields[a_ids[a]]]:
                mine[x] = _ABSENT
# fmt: on
