import numpy as np
import pandas as pd
import pytest
from samples import firms, messy, pairs, typo

from softlink import Linker

ALL = ["name", "town", "phone"]


def test_column_weights_are_learned_or_given():
    left, right, _ = messy(200)
    learned = Linker(ALL).fit(left, right).weights_
    assert learned.sum() == pytest.approx(1)
    assert learned["town"] < learned[["name", "phone"]].min() / 1.5
    links = left.softcard.match(right, on=["name", "town"], weights={"name": 3, "town": 1})
    features = left.softcard.compare(right, on=["name", "town"], candidates=links.index)
    assert links["score"].tolist() == pytest.approx((features @ [0.75, 0.25]).tolist())


def test_a_rare_value_counts_for_more():
    left, right, _ = messy(200)
    left["town"] = right["town"] = ["Zennor", *(["London", "Leeds"] * 100)[1:]]
    linker = Linker(ALL).fit(left, right)
    rare, common = (linker.explain((row, row)).parts.loc["town", "log_odds"] for row in (0, 1))
    assert rare > 1.5 * common > 0


def test_values_in_the_wrong_column_still_count():
    people = firms(100)["name"].str.split(expand=True).set_axis(["first", "last", "trade"], axis=1)
    swapped = people.copy()
    swapped.loc[:4, ["first", "last"]] = people.loc[:4, ["last", "first"]].to_numpy()
    assert pairs(people.softcard.match(swapped, on=["first", "last"])) == [(row, row) for row in range(100)]


def test_relationship_is_inferred():
    rng, one = np.random.default_rng(0), firms(80)
    many = pd.concat([one] * 3, ignore_index=True).assign(name=lambda t: [typo(name, rng) for name in t["name"]])
    others = many[:160].assign(name=[typo(name, rng) for name in one["name"].tolist() * 2])
    for left, right, name, count in [
        (one, many[:80], "1:1", 80), (many, one, "m:1", 240), (one, many, "1:m", 240), (many, others, "m:m", 480),
    ]:  # fmt: skip
        links = left.softcard.match(right, on="name")
        assert links.attrs["relationship"] == name
        assert all(a % 80 == b % 80 for a, b in links.index)
        assert len(links) >= 0.97 * count
