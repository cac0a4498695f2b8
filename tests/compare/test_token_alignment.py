"""The alignments of words against their plain twin."""

from itertools import accumulate, chain, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from softlink._compare.token_alignment import (
    FULL_LIKENESS,
    OUTCOME_BITS,
    AliasIndex,
    AlignmentSide,
    Outcome,
    align_tokens,
    pack_alignment,
)
from softlink._core.arrays import starts_of
from softlink._core.tokens import text_hashes
from softlink._records import RecordText
from softlink.fields import Role

FIELDS = 2
KEPT = pack_alignment(Outcome.KEPT, 1)


def is_spelled_marker(word):
    return "ж" in word


def is_marker(word):
    return is_spelled_marker(word) or any(map(str.isdigit, word))


def joins(word, others):
    """Yield the alignment, and the other words that share it, wherever a word lies in the others without spaces."""
    whole, edges = "".join(others), [0, *accumulate(map(len, others))]
    for start in range(len(whole) if len(word) > 1 else 0):
        if whole.startswith(word, start):
            stop = start + len(word)
            at_edges = (start in edges) + (stop in edges)
            hosts = [at for at in range(len(others)) if edges[at] < stop and start < edges[at + 1]]
            both_spelled = is_spelled_marker(word) and is_spelled_marker(others[hosts[-1]])
            hosts = [at for at in hosts if 2 * len(word) + 1 >= len(others[at])]
            if at_edges == 2 and (len(word) >= 4 or not word.isdigit()):
                yield KEPT, hosts
            elif not both_spelled and len(word) >= (4 if at_edges and not word.isdigit() else 6):
                yield pack_alignment(Outcome.SHORTENED, 0.7), hosts


def acronyms(word, others, free):
    """Yield the same wherever a word is the initials of a run within one field, which may skip short words."""
    for first in free:
        field, letters = others[first][0], word
        if is_marker(word) or not 2 <= len(word) <= min(7, len(others) - first) or others[first][1][0] != word[0]:
            continue
        for at, (other_field, other) in enumerate(others[first:], first):
            if other_field != field or (other[0] != letters[0] and len(other) > 3):
                break
            if not (letters := letters.removeprefix(other[0])):
                yield pack_alignment(Outcome.SHORTENED, 0.75 if len(word) > 2 else 0.45), range(first, at + 1)
                break


def typo(a, b, same_field):
    (shorter, longer), edits = sorted(map(len, (a, b))), OSA.distance(a, b)
    if shorter < 2 or longer < 3 or edits > (longer // 2 if same_field else shorter > 3):
        return 0
    return FULL_LIKENESS * (longer - edits) // longer << OUTCOME_BITS | Outcome.MISTYPED


def stem(a, b):
    slips = sum(mine != theirs for mine, theirs in zip(a, b, strict=False))
    return pack_alignment(Outcome.MISTYPED, 0.6) * (min(len(a), len(b)) >= 7 and slips <= 2 and not is_marker(a + b))


def short_form(a, b):
    short, long = sorted((a, b), key=len)
    rest, singular = iter(long), short.removesuffix("s") if len(short) >= 4 else short
    if is_marker(short) or (is_marker(long) and (len(long) < 4 or not is_spelled_marker(long))):
        return 0
    if a[0] != b[0] or 3 * len(short) > 2 * len(long) or not all(char in rest for char in singular):
        return 0
    likeness = (0.5 if len(short) == 1 else min(0.5 + 0.08 * len(short), 0.85)) * (
        1 if long.startswith(short) else 0.85
    )
    return pack_alignment(Outcome.SHORTENED, likeness)


def plain_meet(left, right, aliases, by_field):
    """Return the alignments of two records, each a list of (field, word)."""
    records = left, right
    words = [[word for _, word in record] for record in records]
    found = [[KEPT * (word in words[1 - side]) for word in words[side]] for side in (0, 1)]

    def note(side, at, value, others):
        for row, place in [(found[side], at), *((found[1 - side], other) for other in others)]:
            row[place] = max(row[place], value)

    def free():
        return [[at for at, value in enumerate(row) if value != KEPT] for row in found]

    unequal = free()
    for side in (0, 1):
        for at in unequal[side]:
            (field, word), other = records[side][at], records[1 - side]
            met = [place for place in range(len(other)) if not by_field or other[place][0] == field]
            parts = joins(word, [words[1 - side][place] for place in met])
            parts = ((value, [met[host] for host in hosts]) for value, hosts in parts)
            for value, others in chain(parts, acronyms(word, other, [y for y in unequal[1 - side] if y in met])):
                note(side, at, value, others)
    for x, y in product(*free()):
        (field, a), (other_field, b) = left[x], right[y]
        alias = pack_alignment(Outcome.SHORTENED, 0.85) * ((left[x], right[y]) in aliases)
        if field == other_field:
            note(0, x, max(typo(a, b, True), stem(a, b), short_form(a, b), alias), [y])
        else:
            note(0, x, max(typo(a, b, False) * (not by_field), alias), [y])
    for side in (0, 1):
        filled = {field for field, _ in records[1 - side]}
        for at, (field, _) in enumerate(records[side]):
            found[side][at] = found[side][at] or Outcome.ABSENT * (field not in filled)
    return found


def vocabulary_of(records):
    return sorted(set(chain(*records)))


def text_of(records):
    vocabulary = vocabulary_of(records)
    words = [word for _, word in vocabulary]
    return RecordText(
        starts=starts_of(list(map(len, records))),
        ids=np.array(list(map(vocabulary.index, chain(*records))), np.int32),
        filled=np.array([[field in dict(record) for field in range(FIELDS)] for record in records]),
        fields=np.array([field for field, _ in vocabulary], np.int32),
        roles=np.array([Role.MARKER if is_marker(word) else Role.WORD for word in words], np.int8),
        hashes=text_hashes(words),
        letter_starts=starts_of(list(map(len, words))),
        letters=np.array(list(map(ord, "".join(words))), np.uint16),
        qualifies=np.zeros(len(words), bool),
    )


def compiled_meet(left, right, aliases=(), by_field=False):
    """Return the alignments of every left record with every right one."""
    i, j = np.array(list(product(range(len(left)), range(len(right)))), np.int32).T
    sides = AlignmentSide.of(text_of(left), i), AlignmentSide.of(text_of(right), j)
    listed = [[at for at, b in enumerate(vocabulary_of(right)) if (a, b) in aliases] for a in vocabulary_of(left)]
    found = align_tokens(
        *sides, AliasIndex(starts_of(list(map(len, listed))), np.array(list(chain(*listed)), np.int32)), by_field
    )
    by_pair = (np.split(alignments, side.firsts[1:-1]) for alignments, side in zip(found, sides, strict=True))
    return [[mine.tolist(), theirs.tolist()] for mine, theirs in zip(*by_pair, strict=True)]


@settings(max_examples=60)
@given(
    st.randoms(use_true_random=True),
    st.sampled_from(["ab", "abc1", "12", "aš—ж", "abcdefgh", "abs"]),
    st.integers(1, 14),
)
def test_every_kind_of_meeting(random, letters, longest):
    def record():
        words = ("".join(random.choices(letters, k=random.randint(1, longest))) for _ in range(random.randint(0, 7)))
        return sorted(dict.fromkeys((random.randrange(FIELDS), word) for word in words), key=lambda entry: entry[0])

    left, right = ([record() for _ in range(6)] for _ in range(2))
    aliases = {pair for pair in product(vocabulary_of(left), vocabulary_of(right)) if random.random() < 0.02}
    for by_field in (False, True):
        plain = [plain_meet(a, b, aliases, by_field) for a, b in product(left, right)]
        assert compiled_meet(left, right, aliases, by_field) == plain


@pytest.mark.parametrize(
    ("word", "other", "outcome"),
    [
        ("oakmill", "the oak mill", Outcome.KEPT),
        ("12", "1 2", Outcome.LOST),
        ("mill", "oakmill", Outcome.SHORTENED),
        ("жилой", "нежилой", Outcome.MISTYPED),
        ("1000", "100012345", Outcome.LOST),
        ("bnw", "bank of north wales", Outcome.SHORTENED),
        ("intl", "international", Outcome.SHORTENED),
        ("labs", "laboratory", Outcome.SHORTENED),
        ("svcs", "service", Outcome.SHORTENED),
        ("gas", "gallery", Outcome.LOST),
        ("ор", "оранжевый", Outcome.SHORTENED),
        ("ж", "жёлтый", Outcome.LOST),
        ("harbuor", "harbour", Outcome.MISTYPED),
        ("ab" * 20, "ab" * 19 + "ba", Outcome.MISTYPED),
        ("oak", "elm", Outcome.LOST),
        ("oak", "", Outcome.ABSENT),
    ],
)
def test_what_a_word_meets(word, other, outcome):
    [[[found], _]] = compiled_meet([[(0, word)]], [[(0, part) for part in other.split()]])
    assert found % 2**OUTCOME_BITS == outcome


@pytest.mark.parametrize("by_field", [False, True])
def test_by_field_a_word_in_another_field_must_be_equal(by_field):
    [[mine, _]] = compiled_meet(
        [[(0, "harbor"), (0, "tyres")]], [[(0, "oak"), (1, "harbour"), (1, "tyres")]], (), by_field
    )
    assert [alignment > 0 for alignment in mine] == [not by_field, True]
