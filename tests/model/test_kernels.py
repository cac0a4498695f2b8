"""The kernels of the features and of the network, against their plain twins."""

import numpy as np
import pytest
from samples import frame, messy

from softlink._compare import highest
from softlink._compare.features import WordKind, WordTally
from softlink._compare.token_alignment import OUTCOME_BITS, PART, AliasIndex, AlignmentSide, Outcome, align_tokens
from softlink._core.work import Work
from softlink._driver.driver import Inputs, evidence_for_fitting
from softlink._driver.options import parse
from softlink._model.forward import common_neighbours
from softlink._model.network import NumpyBackend, shipped_weights
from softlink.fields import Role

SEEDS = range(5)


def random_graph(seed):
    rng = np.random.default_rng(seed)
    ends = np.array(np.nonzero(np.tril(rng.random((12, 12)) < 0.4, -1)), np.int32)
    return ends, rng.integers(5, size=ends.shape[1]) / 4


@pytest.mark.parametrize("seed", SEEDS)
def test_highest_values(seed):
    ends, values = random_graph(seed)
    own = (values[(ends == record).any(axis=0)] for record in range(12))
    assert highest(ends, values, 12, 4).tolist() == [sorted([*row, *[-1] * 4], reverse=True)[:4] for row in own]


@pytest.mark.parametrize("seed", SEEDS)
def test_common_neighbours(seed):
    (i, j), values = random_graph(seed)
    matrix = np.zeros((12, 12))
    matrix[i, j] = matrix[j, i] = values
    assert common_neighbours(np.array([i, j]), True, values).tolist() == (matrix @ matrix)[i, j].tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_by_group(seed):
    rng = np.random.default_rng(seed)
    values, groups = rng.integers(9, size=(30, 4)).astype(np.float32), rng.integers(6, size=30)
    expected = [values[groups == group].sum(axis=0).tolist() for group in range(7)]
    assert NumpyBackend({}, Work()).sum_by(values, groups, 7).tolist() == expected


def test_a_layer_gives_a_row_the_same_bits_in_any_batch():
    net = NumpyBackend(shipped_weights(), Work())
    inputs = np.random.default_rng(0).random((500, len(net.weights["read"]) - 1), np.float32)
    together = net.layer("read", 0, inputs)
    assert all(np.array_equal(net.layer("read", 0, inputs[at : at + 1])[0], together[at]) for at in range(0, 500, 7))
    assert together == pytest.approx(inputs @ net.weights["read"][:-1] + net.weights["read"][-1], abs=0.05)


def aligned_words(seed):
    """Return the left words of some candidates: typos, short forms, parts, markers, letters, fillers and gaps."""
    rng, (left, right, _) = np.random.default_rng(seed), messy(12, seed)
    for table in (left, right):
        endings = [" II", " 2041", " 2047", " K", " the", " North", " Intl", " International", " National"]
        table["name"] += rng.choice(endings, len(table))
        table["town"] = frame(*table["town"].where(rng.random(len(table)) < 0.7))["name"]
    evidence = evidence_for_fitting(parse(["name", "town"], {"candidates": "all"}), Inputs(left, right))
    mine, theirs = evidence.left, evidence.right
    sides = (
        AlignmentSide.of(mine.text.with_qualifiers(mine.text.keys[::9]), evidence.i),
        AlignmentSide.of(theirs.text, evidence.j),
    )
    return sides[0], align_tokens(*sides, AliasIndex.of(mine, theirs, evidence.plan), False)[0], mine.rarity


def plain_kind(word, role, qualifies):
    if qualifies and word.isalpha():
        return WordKind.QUALIFIER
    if role == Role.MARKER:
        return WordKind.ALTERNATIVE if word.isalpha() else WordKind.CODE if len(word) > 3 else WordKind.NUMBER
    return WordKind.FILLER if role == Role.FILLER else WordKind.LETTER if len(word) == 1 else WordKind.PLAIN


def plain_tally(text, rarity, words, alignments):
    """Sum up the words of one field of one pair."""
    counts, sums, peaks = np.zeros((5, 7)), np.zeros((5, 4)), np.zeros((5, 4))
    likenesses, outcomes, parts, mistyped, initials = [], [], 0, 0, 0
    for at, alignment in zip(words, alignments.tolist(), strict=True):
        word = "".join(map(chr, text.letters[text.letter_starts[at] : text.letter_starts[at + 1]]))
        (likeness, outcome), kind = (
            divmod(alignment, 2**OUTCOME_BITS),
            plain_kind(word, text.roles[at], text.qualifies[at]),
        )
        likeness, weight = 1 if outcome == Outcome.KEPT else likeness / 32, np.floor(rarity.words[at] * 256) / 256
        counts[outcome, kind] += 1
        if kind is WordKind.FILLER:
            sums[outcome] += weight / 8, weight / 8 * likeness, len(word), 0
            continue
        sums[outcome] += weight, weight * likeness, len(word), weight * (rarity.elsewhere[at] > 0)
        peaks[outcome] = np.maximum(peaks[outcome], [weight, rarity.holders[at], rarity.elsewhere[at], 1 - likeness])
        likenesses.append(likeness)
        outcomes.append("-" if outcome == Outcome.LOST else "x")
        parts += alignment == PART
        mistyped |= int(text.outlines()["alphabet"][at]) * (outcome == Outcome.MISTYPED)
        initials |= (outcome != Outcome.KEPT) << ord(word[0]) % 64
    places = [*(likenesses[:1] or [0]), *(likenesses[-1:] or [0]), parts, "".join(outcomes).count("-x")]
    return counts.tolist(), sums.tolist(), peaks.tolist(), places, [mistyped, initials]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tally_of_words(seed):
    side, alignments, rarity = aligned_words(seed)
    text, tally = side.text, WordTally.of(side, alignments, rarity)
    assert tally.counts.any(axis=(1, 2)).all()
    for pair, record in enumerate(side.records):
        words, own = (
            text.ids[slice(*text.starts[record : record + 2])],
            alignments[slice(*side.firsts[pair : pair + 2])],
        )
        for field in (0, 1):
            is_in = text.fields[words] == field
            found = tuple(values[..., 2 * pair + field].tolist() for values in tally)
            assert found == plain_tally(text, rarity, words[is_in], own[is_in])
