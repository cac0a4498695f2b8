"""Token alignment: what each word of a record meets in another record.

An alignment is one byte: its likeness in the high bits and its `Outcome` in the low ones, so that the
larger of two alignments is the closer. The alignments of a run of pairs lie one pair after another.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, joined, starts_of
from .._core.kernel import count_bits, kernel, prefetch, step, u
from .._records import Plan, Records, RecordText
from .._records.records import BIGRAM_STEP
from ..fields import Role


class Outcome(IntEnum):
    """What became of a word in the other record."""

    LOST = 0
    MISTYPED = 1
    SHORTENED = 2  # One of the two is an initial, an acronym, a short form, a part or an alias of the other.
    KEPT = 3  # Perhaps in another field, or split, or joined with its neighbours.
    ABSENT = 4  # The other record has no value in the word's field.


OUTCOME_BITS, FULL_LIKENESS = 3, 31


def pack_alignment(outcome: Outcome, likeness: float) -> int:
    """Pack an alignment."""
    return round(likeness * FULL_LIKENESS) << OUTCOME_BITS | outcome


# Kernels take these as constants.
_MISTYPED, _SHORTENED, _ABSENT, _MARKER = map(int, (Outcome.MISTYPED, Outcome.SHORTENED, Outcome.ABSENT, Role.MARKER))
_KEPT = pack_alignment(Outcome.KEPT, 1)
_ALIAS, _ACRONYM, PART, _INITIALS = (
    pack_alignment(Outcome.SHORTENED, likeness) for likeness in (0.85, 0.75, 0.7, 0.45)
)
_STEM, _SHORTEST_STEM, _STEM_SLIPS = pack_alignment(Outcome.MISTYPED, 0.6), 7, 2
_LONGEST_ACRONYM = 7
_LONGEST_SKIPPED = 3  # An acronym may skip words such as "of" and "the".
_SHORTEST_PART, _SHORTEST_INNER_PART = 4, 6
_SHORTEST_SPELLED_OUT = 4
_PLURAL, _SHORTEST_PLURAL = ord("s"), 4
_PLURAL_BIT = np.uint64(1 << 10 + _PLURAL % 54)  # As in a word's alphabet.
_DIGITS = np.uint64(2**10 - 1)
_SLOT = np.uint64(2**11 - 1)  # These bits of a hash mark a word as seen, which spares most searches for an equal one.
_AHEAD = 4  # Each step from a pair to its right words is fetched from memory this many pairs before the next.


class AliasIndex(NamedTuple):
    """The right words `ids[starts[w]:starts[w + 1]]` may stand for the left word `w`."""

    starts: Array
    ids: Array

    @classmethod
    def of(cls, left: Records, right: Records, plan: Plan) -> "AliasIndex":
        """List the aliases that the fields know."""
        mine, theirs = [], []
        for at, fitted in enumerate(plan.fields):
            if fitted.in_text:
                a, b = left.fields[at].aliased.pairs(right.fields[at].aliased)
                mine.append(a + np.searchsorted(left.text.fields, at))
                theirs.append(b + np.searchsorted(right.text.fields, at))
        counts = np.bincount(joined(mine, np.int32), minlength=len(left.text.fields))
        return cls(starts_of(counts), joined(theirs, np.int32))


class AlignmentSide(NamedTuple):
    """One side of a run of pairs: its text, each pair's record, and where each pair's alignments start."""

    text: RecordText
    records: Array
    firsts: Array

    @classmethod
    def of(cls, text: RecordText, records: Array) -> "AlignmentSide":
        """Lay out the alignments of these records."""
        return cls(text, records, starts_of(text.lengths[records]))


class _Run(NamedTuple):
    """An `AlignmentSide` as the screening reads it."""

    records: Array
    firsts: Array
    starts: Array  # This and the rest are those of the `RecordText`.
    entries: Array
    words: Array
    bigrams: Array


class _Laid(NamedTuple):
    """One side's words in the order of their alignments."""

    ids: Array
    ends: Array  # Where the alignments of each word's pair end, or those of its field if words meet by field.
    alignments: Array

    @classmethod
    def empty(cls, size: int) -> "_Laid":
        return cls(np.empty(size, np.uint32), np.empty(size, np.uint32), np.zeros(size, np.uint8))


class _Words(NamedTuple):
    """What kernels need to look inside the words that are `_Laid` out."""

    ids: Array
    ends: Array
    words: Array  # This and the rest are those of the `RecordText`.
    letters: Array
    roles: Array


class _Suspects(NamedTuple):
    """The words that deserve a closer look, two places to a row."""

    left_parts: Array  # A word that may lie within the other record, and that record's first word.
    right_parts: Array
    alike: Array  # A left and a right word.
    same_initial: Array


def align_tokens(left: AlignmentSide, right: AlignmentSide, aliases: AliasIndex, by_field: bool) -> tuple[Array, Array]:
    """Return the alignments of the left and of the right words. A word that is kept meets nothing else.

    With `by_field`, words of different fields meet only if they are equal.
    """
    laid = [_Laid.empty(side.firsts[-1]) for side in (left, right)]
    left_parts, right_parts, alike, same_initial = _screened(left, right, laid, by_field)
    a, b = (
        _Words(own.ids, own.ends, text.outlines(), text.letters, text.roles)
        for own, text in zip(laid, (left.text, right.text), strict=True)
    )
    mine, theirs = laid[0].alignments, laid[1].alignments
    # Each pass reads what the passes before it kept, never its own work, so that the sides are treated alike.
    _within(left_parts, a, b, mine=mine, theirs=theirs)
    _acronyms(same_initial, a, b, mine=mine, theirs=theirs)
    _within(right_parts, b, a, mine=theirs, theirs=mine)
    _acronyms(same_initial[:, ::-1], b, a, mine=theirs, theirs=mine)
    _typos(alike, a, b, places=np.zeros(2**16, np.uint64), mine=mine, theirs=theirs)
    _stems(alike, a, b, mine=mine, theirs=theirs)
    _short_forms(same_initial, a, b, mine=mine, theirs=theirs)
    if len(aliases.ids):
        _aliases(left.firsts, a.ids, right.firsts, b.ids, *aliases, mine=mine, theirs=theirs)
    if left.text.filled.shape[1] > 1:
        _absent(left.firsts, a.ids, left.text.fields, right.records, right.text.filled, mine=mine)
        _absent(right.firsts, b.ids, right.text.fields, left.records, left.text.filled, mine=theirs)
    return mine, theirs


def _screened(left: AlignmentSide, right: AlignmentSide, laid: list[_Laid], by_field: bool) -> _Suspects:
    """Lay out the words, keep the equal ones, and list the suspects among the rest."""
    most = int(np.diff(left.firsts) @ np.diff(right.firsts))
    lists = _Suspects(*(np.empty((size + 1, 2), np.uint32) for size in (left.firsts[-1], right.firsts[-1], most, most)))
    a, b = (
        _Run(records, firsts, text.starts, text.ids, text.outlines(), text.bigrams())
        for text, records, firsts in (left, right)
    )
    seen = np.zeros(int(_SLOT) + 1, np.int64)
    counts = _screen(a, b, by_field, seen=seen, a_laid=laid[0], b_laid=laid[1], suspects=lists)
    return _Suspects(*(suspects[:count] for suspects, count in zip(lists, counts, strict=True)))


# In the kernels, `x` and `y` are the places of a left and a right word's alignments.
@kernel
def _screen(
    a: _Run, b: _Run, by_field: bool, seen: Array, a_laid: _Laid, b_laid: _Laid, suspects: _Suspects
) -> tuple[int, int, int, int]:
    """Keep the words that the other record has too, and list those of the rest that deserve a closer look.

    Each is written first and counted only if it passes, which needs no branch.
    """
    (a_ids, a_ends, mine), (b_ids, b_ends, theirs), (a_parts, b_parts, alike, same_initial) = a_laid, b_laid, suspects
    i, j = a.records, b.records
    a_count = b_count = alike_count = initial_count = 0
    for pair in range(len(i)):
        if pair + 3 * _AHEAD < len(i):
            far, nearer, near = j[pair + 3 * _AHEAD], j[pair + 2 * _AHEAD], j[pair + _AHEAD]
            prefetch(b.starts, far)
            prefetch(b.bigrams, far)
            prefetch(b.entries, b.starts[nearer])
            for entry in range(b.starts[near], b.starts[near + 1]):
                prefetch(b.words, b.entries[u(entry)])

        a_next, a_last, b_next, b_last = a.firsts[pair], a.firsts[pair + 1], b.firsts[pair], b.firsts[pair + 1]
        a_shift, b_shift = a.starts[i[pair]] - a_next, b.starts[j[pair]] - b_next
        for y in range(b_next, b_last):
            b_ids[u(y)] = b.entries[u(y + b_shift)]
            seen[u(b.words[b_ids[u(y)]].hash & _SLOT)] = pair + 1
        for x in range(a_next, a_last):
            a_ids[u(x)] = a.entries[u(x + a_shift)]
            wanted = a.words[a_ids[u(x)]].hash
            for y in range(b_next, b_last if seen[u(wanted & _SLOT)] == pair + 1 else 0):
                if wanted == b.words[b_ids[u(y)]].hash:
                    mine[u(x)] = theirs[u(y)] = _KEPT

        not_left, not_right = ~a.bigrams[i[pair]], ~b.bigrams[j[pair]]
        while a_next < a_last and b_next < b_last:
            a_first, a_end, b_first, b_end = a_next, a_last, b_next, b_last
            if by_field:
                lower = min(a.words[a_ids[u(a_first)]].field, b.words[b_ids[u(b_first)]].field)
                a_end = _end_of_field(lower, a_first, a_last, a_ids, a.words)
                b_end = _end_of_field(lower, b_first, b_last, b_ids, b.words)
            a_next, b_next = a_end, b_end
            if a_first == a_end or b_first == b_end:
                continue

            for y in range(b_first, b_end):
                other = b.words[b_ids[u(y)]]
                b_ends[u(y)], b_parts[u(b_count), 0], b_parts[u(b_count), 1] = b_end, y, a_first
                b_count += (theirs[u(y)] == 0) & (other.length > 1) & (other.bigrams & not_left == 0)
            for x in range(a_first, a_end):
                a_ends[u(x)] = a_end
                if mine[u(x)]:
                    continue
                word = a.words[a_ids[u(x)]]
                length, alphabet, field, initial = np.int64(word.length), word.alphabet, word.field, word.initial
                a_parts[u(a_count), 0], a_parts[u(a_count), 1] = x, b_first
                a_count += (length > 1) & (word.bigrams & not_right == 0)
                for y in range(b_first, b_end):
                    other = b.words[b_ids[u(y)]]
                    is_free, other_length = theirs[u(y)] == 0, np.int64(other.length)
                    shorter, longer = min(length, other_length), max(length, other_length)
                    allowed = longer >> 1 if field == other.field else np.int64(shorter > 3)
                    # Each letter that the longer word does not share takes an edit.
                    shared = min(
                        length - count_bits(alphabet & ~other.alphabet),
                        other_length - count_bits(other.alphabet & ~alphabet),
                    )
                    is_stem = (shorter >= _SHORTEST_STEM) & (shorter - shared <= _STEM_SLIPS) & (field == other.field)
                    alike[u(alike_count), 0], alike[u(alike_count), 1] = x, y
                    alike_count += is_free & ((longer - shared <= allowed) | is_stem) & (shorter > 1) & (longer > 2)
                    same_initial[u(initial_count), 0], same_initial[u(initial_count), 1] = x, y
                    initial_count += is_free & (initial == other.initial) & (shorter > 0)
    return a_count, b_count, alike_count, initial_count


@step
def _end_of_field(field: int, at: int, last: int, ids: Array, words: Array) -> int:
    while at < last and words[ids[u(at)]].field == field:
        at += 1
    return at


@kernel
def _within(suspects: Array, a: _Words, b: _Words, mine: Array, theirs: Array) -> None:
    """Find left words in the right record as it reads without spaces: whole words joined, or part of one."""
    for suspect in range(len(suspects)):
        x, first = suspects[suspect, 0], np.int64(suspects[suspect, 1])
        word, end = a.words[a.ids[x]], np.int64(b.ends[first])
        # "1 2" is not "12", and 1000 is no part of 10001.
        is_number = not word.alphabet & ~_DIGITS
        # Nor is "male" a part of "female".
        is_spelled_marker = a.roles[a.ids[x]] == _MARKER and not word.alphabet & _DIGITS
        opening = np.uint64(1) << np.uint64((BIGRAM_STEP * a.letters[word.start] + a.letters[word.start + 1]) % 64)
        for y in range(first, end):
            start, length = b.words[b.ids[y]].start, int(b.words[b.ids[y]].length)
            # Unless its first two letters are there, it can only start at the last one.
            earliest = 0 if b.words[b.ids[y]].bigrams & opening else max(length - 1, 0)
            # A word too short to count as a part can only start where another does.
            for origin in range(earliest, min(length, 1) if word.length < _SHORTEST_PART else length):
                if b.letters[u(start + origin)] != a.letters[word.start]:
                    continue
                last, host, at, matched = y, b.words[b.ids[y]], origin, 0
                while matched < word.length:
                    if at == host.length and last + 1 < end:
                        last, host, at = last + 1, b.words[b.ids[last + 1]], 0
                    elif at < host.length and b.letters[host.start + at] == a.letters[word.start + matched]:
                        at, matched = at + 1, matched + 1
                    else:
                        break
                if matched < word.length:
                    continue
                edges = np.int64(origin == 0) + np.int64(at == host.length)
                if edges == 2 and not (is_number and word.length < _SHORTEST_PART):
                    found = _KEPT
                elif is_spelled_marker and b.roles[b.ids[last]] == _MARKER and not host.alphabet & _DIGITS:
                    continue
                elif word.length >= (_SHORTEST_PART if edges and not is_number else _SHORTEST_INNER_PART):
                    found = PART
                else:
                    continue
                mine[x] = max(mine[x], found)
                for covered in range(y, last + 1):
                    if 2 * word.length + 1 >= b.words[b.ids[covered]].length:  # Half, but for a mistyped space.
                        theirs[covered] = max(theirs[covered], found)


@kernel
def _acronyms(suspects: Array, a: _Words, b: _Words, mine: Array, theirs: Array) -> None:
    """Find left words that are the initials of a run of right words."""
    for suspect in range(len(suspects)):
        x, y = suspects[suspect, 0], np.int64(suspects[suspect, 1])
        word, end = a.words[a.ids[x]], np.int64(b.ends[y])
        if not 2 <= word.length <= min(_LONGEST_ACRONYM, end - y) or a.roles[a.ids[x]] == _MARKER:
            continue
        matched, after = 0, y
        while matched < word.length and after < end and b.words[b.ids[after]].field == b.words[b.ids[y]].field:
            other = b.words[b.ids[after]]
            if other.length and b.letters[other.start] == a.letters[word.start + matched]:
                matched += 1
            elif other.length > _LONGEST_SKIPPED or not matched:
                break
            after += 1
        if matched == word.length:
            found = _ACRONYM if word.length > 2 else _INITIALS
            mine[x] = max(mine[x], found)
            for covered in range(y, after):
                theirs[covered] = max(theirs[covered], found)


@kernel
def _typos(suspects: Array, a: _Words, b: _Words, places: Array, mine: Array, theirs: Array) -> None:
    """Find words that differ in up to half of their letters, or in one letter if their fields differ.

    Edits are counted by Hyyrö's bit-parallel method (2003), in which a swap of two letters is one.
    """
    zero, one = np.uint64(0), np.uint64(1)
    for suspect in range(len(suspects)):
        if suspect + 2 * _AHEAD < len(suspects):
            prefetch(b.words, b.ids[suspects[suspect + 2 * _AHEAD, 1]])
            prefetch(b.letters, b.words[b.ids[suspects[suspect + _AHEAD, 1]]].start)
        x, y = suspects[suspect, 0], suspects[suspect, 1]
        if mine[x] == _KEPT or theirs[y] == _KEPT:
            continue
        word, other = a.words[a.ids[x]], b.words[b.ids[y]]
        length, other_length = np.int64(word.length), np.int64(other.length)
        for at in range(length):
            places[a.letters[u(word.start + at)]] |= one << np.uint64(at)

        edits, last = length, one << np.uint64(length - 1)
        up, down, same, earlier = ~zero, zero, zero, zero
        for at in range(other_length):
            here = places[b.letters[u(other.start + at)]]
            swapped = ((~same & here) << one) & earlier
            same = (((here & up) + up) ^ up) | here | down | swapped
            more, fewer = down | ~(same | up), same & up
            edits += np.int64(more & last != 0) - np.int64(fewer & last != 0)
            more, fewer = more << one | one, fewer << one
            up, down, earlier = fewer | ~(same | more), more & same, here

        for at in range(length):
            places[a.letters[u(word.start + at)]] = 0
        shorter, longer = min(length, other_length), max(length, other_length)
        if edits <= (longer // 2 if word.field == other.field else np.int64(shorter > 3)):
            likeness = min(int(FULL_LIKENESS * (longer - edits) // longer), FULL_LIKENESS - 1)
            found = likeness << OUTCOME_BITS | _MISTYPED
            mine[x], theirs[y] = max(mine[x], found), max(theirs[y], found)


@kernel
def _stems(suspects: Array, a: _Words, b: _Words, mine: Array, theirs: Array) -> None:
    """Find long words of one field of which one is the other cut short, but for a wrong letter or two."""
    for suspect in range(len(suspects)):
        x, y = suspects[suspect, 0], suspects[suspect, 1]
        word, other = a.words[a.ids[x]], b.words[b.ids[y]]
        shorter = np.int64(min(word.length, other.length))
        if shorter < _SHORTEST_STEM or word.field != other.field or _KEPT in (mine[x], theirs[y]):
            continue
        slips = 0
        for at in range(shorter):
            slips += a.letters[word.start + at] != b.letters[other.start + at]
        if slips <= _STEM_SLIPS and _MARKER not in (a.roles[a.ids[x]], b.roles[b.ids[y]]):
            mine[x], theirs[y] = max(mine[x], _STEM), max(theirs[y], _STEM)


@kernel
def _short_forms(suspects: Array, a: _Words, b: _Words, mine: Array, theirs: Array) -> None:
    """Find words of one field of which one keeps the other's first letter, and some more of them in order.

    A short form may end in the "s" of a plural that the long one lacks, as "Labs" does beside "Laboratory".
    """
    for suspect in range(len(suspects)):
        x, y = suspects[suspect, 0], suspects[suspect, 1]
        word, other = a.words[a.ids[x]], b.words[b.ids[y]]
        length, other_length = np.int64(word.length), np.int64(other.length)
        shorter, longer = min(length, other_length), max(length, other_length)
        strays = word.alphabet & ~other.alphabet if length == shorter else other.alphabet & ~word.alphabet
        # With under a third of its letters gone, a word is more likely mistyped.
        if (strays & ~_PLURAL_BIT != 0) | (3 * (longer - shorter) < longer) | (word.field != other.field):
            continue
        if _KEPT in (mine[x], theirs[y]) or a.letters[word.start] != b.letters[other.start]:
            continue
        # A marker is short for nothing, and has a short form only if it is spelled out, as "January" is.
        roles = a.roles[a.ids[x]], b.roles[b.ids[y]]
        is_spelled_out = longer >= _SHORTEST_SPELLED_OUT and not (word.alphabet | other.alphabet) & _DIGITS
        if roles[np.int64(length == longer)] == _MARKER or (_MARKER in roles and not is_spelled_out):
            continue
        at, other_at, skipped = 0, 0, False
        while at < length and other_at < other_length:
            same = a.letters[word.start + at] == b.letters[other.start + other_at]
            skipped |= not same
            at, other_at = at + (same or length == longer), other_at + (same or length == shorter)
        last = a.letters[word.start + shorter - 1] if length == shorter else b.letters[other.start + shorter - 1]
        is_plural = (last == _PLURAL) & (shorter >= _SHORTEST_PLURAL)
        if (at if length == shorter else other_at) >= shorter - is_plural:
            likeness = (0.5 if shorter == 1 else min(0.5 + 0.08 * shorter, 0.85)) * (0.85 if skipped else 1)
            found = int(likeness * FULL_LIKENESS + 0.5) << OUTCOME_BITS | _SHORTENED
            mine[x], theirs[y] = max(mine[x], found), max(theirs[y], found)


@kernel
def _aliases(
    a_firsts: Array,
    a_ids: Array,
    b_firsts: Array,
    b_ids: Array,
    alias_starts: Array,
    alias_ids: Array,
    mine: Array,
    theirs: Array,
) -> None:
    """Find words that their field knows as aliases."""
    for pair in range(len(a_firsts) - 1):
        for x in range(a_firsts[pair], a_firsts[pair + 1]):
            for at in range(alias_starts[a_ids[x]], alias_starts[a_ids[x] + 1] if mine[x] != _KEPT else 0):
                for y in range(b_firsts[pair], b_firsts[pair + 1]):
                    if b_ids[y] == alias_ids[at] and theirs[y] != _KEPT:
                        mine[x], theirs[y] = max(mine[x], _ALIAS), max(theirs[y], _ALIAS)


@kernel
def _absent(firsts: Array, ids: Array, fields: Array, others: Array, filled: Array, mine: Array) -> None:
    """Excuse the lost words of a field in which the other record has nothing."""
    for pair in range(len(others)):
        for x in range(firsts[pair], firsts[pair + 1]):
            mine[x] += _ABSENT * ((mine[x] == 0) & ~filled[others[pair], fields[ids[x]]])
