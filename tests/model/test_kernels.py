"""The model's kernels against their plain twins."""

import math

import numpy as np
import pytest
from samples import frame, messy

from softlink._api.driver import Inputs, evidence_for_fitting
from softlink._api.options import parse
from softlink._compare.comparison import compare
from softlink._compare.rivals import Graph, steepest_drops
from softlink._compare.token_alignment import FULL_LIKENESS, OUTCOME_BITS, Outcome
from softlink._model.token_errors import TokenErrorRates, word_sums
from softlink.fields import Role

SEEDS = range(5)
GIVEN = np.array([True, False])


def random_graph(seed):
    rng = np.random.default_rng(seed)
    i, j = np.nonzero(np.tril(rng.random((12, 12)) < 0.4, -1))
    return Graph((i.astype(np.int32), j.astype(np.int32)), 12, ()), rng.integers(-4, 5, len(i)).astype(np.float32)


@pytest.mark.parametrize("seed", SEEDS)
def test_highest_values_and_their_steepest_drops(seed):
    graph, values = random_graph(seed)
    own = (values[(graph.ends[0] == node) | (graph.ends[1] == node)] for node in range(graph.nodes))
    highest = [sorted([*row, *[-9] * 4], reverse=True)[:4] for row in own]
    assert graph.highest(values, 4, -9).tolist() == highest
    drops = [
        max((a - b for a, b in zip(highest[node], highest[node][1:], strict=False) if a <= value), default=0)
        for node, value in zip(graph.ends[0], values, strict=True)
    ]
    assert steepest_drops(graph.highest(values, 4, -9), graph.ends[0], values).tolist() == drops


@pytest.mark.parametrize("seed", SEEDS)
def test_common_neighbours(seed):
    graph, values = random_graph(seed)
    matrix = np.zeros((graph.nodes, graph.nodes))
    matrix[graph.ends] = matrix[graph.ends[::-1]] = values
    assert graph.common_neighbours(values)(slice(None)).tolist() == (matrix @ matrix)[graph.ends].tolist()


def left_words(seed):
    """Return the left words of some candidates: typos, short forms, markers, letters, fillers and gaps."""
    rng, (left, right, _) = np.random.default_rng(seed), messy(12, seed)
    for table in (left, right):
        table["name"] += rng.choice([" II", " 2041", " 2047", " K", " the", " Intl", " International"], len(table))
        table["town"] = frame(*table["town"].where(rng.random(len(table)) < 0.7))["name"]
    options = parse(["name", "town"], {"candidates": "all"})
    evidence = evidence_for_fitting(options, Inputs(left, right))
    return compare(evidence.tables, evidence.i, evidence.j, evidence.work).first.words[0]


def met_words(words, pair):
    """Yield the id, the place at the head or not, the outcome and the likeness of each word of a pair."""
    text, record = words.side.text, words.side.records[pair]
    for x, at in enumerate(range(*text.starts[record : record + 2]), words.side.firsts[pair]):
        likeness, outcome = divmod(int(words.alignments[x]), 2**OUTCOME_BITS)
        yield text.ids[at], int(text.leads[at]), Outcome(outcome), likeness / FULL_LIKENESS


def plain_sums(words, pair, rates, stress, is_read):
    text, rarities = words.side.text, words.rarity.words
    sums = dict.fromkeys(word_sums(words, rates, stress, GIVEN, is_read)[0]._fields, 0.0)
    for word, lead, outcome, likeness in met_words(words, pair):
        rate_of, role, field = rates.rates[word, lead], text.roles[word], text.fields[word]
        if not is_read[field]:
            continue
        stays, is_lost, is_marker = 1 - rate_of[Outcome.LOST], outcome is Outcome.LOST, role == Role.MARKER
        weight = rarities[word] * stays
        sums["lost_fillers" if is_lost and role == Role.FILLER else "changes"] += outcome is not Outcome.KEPT
        if outcome is Outcome.ABSENT:
            sums["absent"] += weight
            continue
        is_close = likeness > 0.55 and not is_marker
        pardon, cost = min(1, 1.5 * rate_of[outcome] / stays), -math.log(rate_of[outcome])
        if outcome is Outcome.MISTYPED:
            likeness = likeness * min(1, 8 * pardon) if is_marker else likeness * (1 + (1 - likeness) * pardon)
        if outcome is Outcome.SHORTENED:
            likeness += (1 - likeness) * pardon
        differs = outcome in (Outcome.LOST, Outcome.MISTYPED)
        is_letter = role == Role.WORD and np.diff(text.letter_starts)[word] == 1 and is_lost and not lead
        is_serial = is_marker and differs and np.diff(text.letter_starts)[word] <= 2
        is_lead = lead and is_lost and not is_marker
        is_given = is_lead and GIVEN[field] and role == Role.WORD
        added = {
            "weight": weight,
            "met": weight * likeness,
            "rarity": rarities[word] * likeness,
            "shortened": weight * (outcome is Outcome.SHORTENED),
            "explained": weight * (not differs or is_close),
            "marker_weight": weight * (is_marker or is_letter or is_given),
            "marker_met": weight * likeness * is_marker,
            "marker_cost": cost * stress[field] * (is_marker and differs),
            "serial_cost": cost * stress[field] * is_serial,
        }
        highest = {
            "worst_cost": cost * differs,
            "lead_cost": cost * is_lead,
            "lost_serial": min(stress[field], 1) * is_serial,
            "lost_sign": min(stress[field], 1) * is_letter + min(2 - 4 * rate_of[outcome], 1) * is_given,
            "rarest_marker": rarities[word] * (is_marker and outcome is Outcome.KEPT),
        }
        sums |= {name: sums[name] + value for name, value in added.items()}
        sums |= {name: max(sums[name], value) for name, value in highest.items()}
    return sums


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("is_read", [np.array([True, True]), np.array([True, False])], ids=["all", "name"])
def test_word_sums(seed, is_read):
    words, stress = left_words(seed), np.array([0.7, 2.0])
    rates = TokenErrorRates.none(2).outlook(words.side.text, words.rarity)
    sums, clashes = word_sums(words, rates, stress, GIVEN, is_read)
    for pair in range(len(clashes)):
        plain = plain_sums(words, pair, rates, stress, is_read)
        assert {name: values[pair] for name, values in sums._asdict().items()} == pytest.approx(plain, abs=1e-4)
        assert bool(clashes[pair]) == (plain["marker_cost"] > 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_outlook_of_one_record_is_part_of_that_of_all(seed):
    (side, rarity, _), rates = left_words(seed), TokenErrorRates.none(2)
    text, record = side.text, np.argmax(side.text.lengths)
    own = text.ids[text.starts[record] : text.starts[record + 1]]
    few, whole = rates.outlook(text, rarity, np.array([record])), rates.outlook(text, rarity)
    assert np.count_nonzero(few.rates.any(axis=(1, 2))) == len(own) < len(text.hashes)
    for part, of_all in zip(few, whole, strict=True):
        assert np.array_equal(part[own], of_all[own])


@pytest.mark.parametrize("seed", SEEDS)
def test_counted_outcomes(seed):
    words = left_words(seed)
    beliefs = np.random.default_rng(seed).random(len(words.side.records))
    plain = np.zeros((len(words.side.text.hashes), len(Outcome)))
    for pair, belief in enumerate(beliefs):
        for word, _, outcome, _ in met_words(words, pair):
            plain[word, outcome] += belief
    assert TokenErrorRates.seen([words], [beliefs]).words == pytest.approx(plain[plain.any(axis=1), : Outcome.ABSENT])
