"""What follows from the network's shape and its rules, whatever its weights."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, pairs

from softlink import Linker
from softlink._model.forward import _shapley_values
from softlink._model.rules import _shared_out

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize("on", ["name", ALL], ids=repr)
def test_it_matters_little_which_table_is_the_left_one(on):
    left, right, _ = messy(150)
    one, other = (Linker(on).fit(*tables).match()["probability"] for tables in ((left, right), (right, left)))
    # Only the random pairs differ, by which the fields are measured.
    assert one.to_dict() == pytest.approx(other.swaplevel().to_dict(), abs=0.03)


def test_probabilities_are_the_same_bits_in_any_order_of_rows():
    table = pd.concat(messy(300)[:2], ignore_index=True)

    def probabilities(table):
        found = Linker(ALL).fit(table).candidates_["probability"]
        return {frozenset(pair): value for pair, value in found.items()}

    assert probabilities(table) == probabilities(table.sample(frac=1, random_state=0))


def test_pairs_beyond_the_shortlists_are_nobodys_rivals():
    left, right, _ = messy(80)
    linker = Linker("name").fit(left, right)
    usual, more = linker.match(), linker.match(top_k=9, min_probability=0)
    assert len(more) > len(linker.candidates_)
    assert more["probability"][usual.index].tolist() == usual["probability"].tolist()


def test_a_field_with_no_weight_says_nothing():
    left, right, _ = messy(80)
    linker = Linker(["name", "phone"], weights=[1, 0]).fit(left, right)
    assert linker.explain((0, 0)).parts.loc["phone", "log_odds"] == 0


def test_weights_scale_what_a_field_says():
    left, right, _ = messy(80)
    right["phone"] = left["phone"].to_numpy()
    parts = (Linker(["name", "phone"], weights=one).fit(left, right).explain((0, 0)).parts for one in ([9, 1], [1, 9]))
    slight, heavy = (one.loc["phone", "log_odds"] for one in parts)
    assert heavy > slight + 1


def test_an_explanation_has_a_step_for_each_field_the_rivals_and_the_table():
    why = Linker(ALL).fit(*messy()[:2]).explain((0, 0))
    assert why.parts.index.tolist() == [*ALL, "rivals", "this kind of table", "starting odds"]


def test_the_steps_of_many_fields_add_up():
    table = pd.concat([firms(30, seed)["name"].rename(seed) for seed in range(13)], axis=1)
    why = Linker(list(table)).fit(table, table.mask(np.eye(30, 13, dtype=bool), "Zinc")).explain((0, 0))
    assert 1 / (1 + np.exp(-why.parts["log_odds"].sum())) == pytest.approx(why.probability)
    assert why.parts["log_odds"][0] < why.parts["log_odds"][list(range(1, 13))].mean()


@pytest.mark.parametrize("players", [1, 2, 4])
def test_shapley_values_are_the_mean_gains_over_all_orders(players):
    coalitions = np.array(list(product([False, True], repeat=players)))
    worths = np.random.default_rng(0).normal(size=len(coalitions))
    worth = {frozenset(np.flatnonzero(members)): value for members, value in zip(coalitions, worths, strict=True)}
    gains = [
        [
            worth[frozenset(order[: order.index(one) + 1])] - worth[frozenset(order[: order.index(one)])]
            for one in range(players)
        ]
        for order in permutations(range(players))
    ]
    assert _shapley_values(coalitions, worths) == pytest.approx(np.mean(gains, axis=0))


@pytest.mark.parametrize(
    ("before", "after"),
    [([0.5, 0.3], [0.5, 0.3]), ([0.9, 0.6, 0.2], [0.9, 0.075, 0.025]), ([0.8, 0.8, 0.1], [0.5, 0.5, 0])],
)
def test_the_candidates_for_one_place_share_a_probability_of_one(before, after):
    assert _shared_out(np.zeros((1, len(before)), int), np.array(before))[0].tolist() == pytest.approx(after)


def test_rows_that_differ_only_in_the_order_of_words_are_a_link():
    left, right = frame("Oak Mill Bakery", *firms(200)["name"]), frame("Bakery Oak Mill", *firms(200, 1)["name"])
    links = left.softcard.match(right, on="name")
    assert pairs(links) == [(0, 0)]
    assert links["probability"].iloc[0] >= 0.9
