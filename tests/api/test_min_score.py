"""A field's min_score is a hard rule."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, pairs, reloaded, typo, word

from softlink import Linker, fields
from softlink.fields import Text

LEFT, RIGHT, TRUTH = messy()


def similarities(linker, links):
    return np.array([linker.explain(pair).parts["similarity"].iloc[0] for pair in links])


def test_links_are_as_alike_as_asked_and_no_others_are_lost():
    free = Linker([Text("name"), "town", "phone"]).fit(LEFT, RIGHT)
    scores = similarities(free, pairs(free.match()))
    least = float(np.median(scores))
    ruled = LEFT.softcard.match(RIGHT, on=[Text("name", min_score=least), "town", "phone"])
    assert pairs(ruled) == pairs(free.match()[scores >= least])
    assert 0 < len(ruled) < len(scores)


def test_a_missing_value_passes():
    links = LEFT.assign(name=LEFT["name"].where(LEFT.index != 1)).softcard.match(
        RIGHT.assign(phone=LEFT["phone"]), on=[Text("name", min_score=1), "town", "phone"]
    )
    assert (1, 1) in pairs(links)


def test_it_holds_for_every_pair_in_a_cluster():
    rng, names = np.random.default_rng(0), ["Wintergreen Holloway Marine"]
    for _ in range(12):
        names.append(typo(names[-1], rng))
    table = frame(*names, *firms(30)["name"])
    scores = table.softcard.compare(on=Text("name"), candidates="all")["name"]

    def least_within(ids):
        return min(scores[b, a] for a, b in combinations(table.index, 2) if ids[a] == ids[b])

    assert least_within(table.softcard.dedupe(on=Text("name"))) < 0.7
    assert least_within(table.softcard.dedupe(on=Text("name", min_score=0.7))) >= 0.7


def test_forbidden_rows_do_not_crowd_out_the_partner():
    rng = np.random.default_rng(0)
    blurb = " ".join(word(rng) for _ in range(12))
    right = pd.DataFrame({"title": [f"{word(rng)} {word(rng)}" for _ in range(25)], "blurb": blurb})
    right = pd.concat([right, firms(200).set_axis(["title", "blurb", "phone"], axis=1)], ignore_index=True)
    left = pd.DataFrame({"title": [right["title"][100]], "blurb": blurb})
    linker = Linker([Text("title", min_score=0.9), Text("blurb")]).fit(right)
    assert pairs(linker.match(left, min_probability=0)) == [(0, 100)]


def test_explain_names_the_rule_and_a_label_wins():
    left, right, on = frame("Oak Mill Bakery"), frame("Oak Mil Bakery", "Zinc Quay"), Text("name", min_score=0.99)
    why = left.softcard.explain(right, on=on, pair=(0, 0))
    assert (why.lost_at, why.verdict) == ("rule", "Not linked: the rows break the rule min_score=0.99 on 'name'.")
    with pytest.warns(UserWarning, match="breaks min_score=0.99 on 'name'"):
        assert pairs(left.softcard.match(right, on=on, labels=pd.Series({(0, 0): True}))) == [(0, 0)]


@pytest.mark.parametrize("cell", [["Zinc Quay", "Moskva Marine"], "Москва Марине"])
def test_the_closest_form_of_a_cell_counts(cell):
    left, right = frame(cell), frame("Moskva Marine", "Moskva Marine Holdings North")
    links = left.softcard.match(right, on=Text("name", min_score=0.9), min_probability=0)
    assert pairs(links) == [(0, 0)]


def test_compare_leaves_out_the_pairs_that_break_it():
    every = LEFT.softcard.compare(RIGHT, on=[Text("name"), "town"], candidates="all")
    ruled = LEFT.softcard.compare(RIGHT, on=[Text("name", min_score=0.5), "town"], candidates="all")
    pd.testing.assert_frame_equal(ruled, every[every["name"] >= 0.5])


def test_it_is_saved_and_holds_in_lookups(tmp_path):
    linker = reloaded(Linker(Text("name", min_score=0.99)).fit(LEFT), tmp_path)
    assert linker.fields_ == [Text("name", min_score=0.99)]
    assert set(linker.match(RIGHT)["name_left"]) == set(LEFT["name"]) & set(RIGHT["name"])


def test_it_holds_under_another_measure():
    right = pd.concat([LEFT[:5], RIGHT[5:]])
    links = LEFT.softcard.match(right, on=Text("name", min_score=1), measure="levenshtein")
    assert pairs(links) == [(row, row) for row in range(5)]


@pytest.mark.parametrize("kind", [getattr(fields, name) for name in fields.__all__ if name != "Role"])
def test_every_field_takes_it_and_checks_it(kind):
    assert "min_score=0.5" in repr(kind("x", min_score=0.5))
    with pytest.raises(ValueError, match=r"min_score=60"):
        kind("x", min_score=60)
