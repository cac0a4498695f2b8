import pandas as pd
import pytest
from samples import frame, messy, pairs

from softlink import Linker

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize(
    "options", [{}, {"candidates": "all"}, {"block_on": "town"}, {"block_on": "town", "candidates": "search"}]
)
def test_finds_the_true_pairs(on, options):
    left, right, truth = messy(150)
    links = left.softcard.match(right, on=on, **options)
    assert set(truth) <= set(pairs(links))
    assert len(links) <= len(truth) + 1
    assert links["probability"].median() > 0.9


def test_shape_of_the_result():
    left, right = frame("Oak Mill").rename_axis("id"), pd.DataFrame({"firm": ["OAK MILL"]}).rename_axis("id")
    links = left.softcard.match(right, left_on="name", right_on="firm")
    assert type(links) is pd.DataFrame
    assert links.index.names == ["id_left", "id_right"]
    assert links.drop(columns="probability").iloc[0].to_dict() == {
        "score": 1,
        "name_left": "Oak Mill",
        "firm_right": "OAK MILL",
    }


def test_given_pairs_are_the_only_ones():
    left, right = frame("Oak Mill", "Oak Mill", "Zinc Quay"), frame("Oak Mill", "Zinc Quay")
    given = pd.MultiIndex.from_tuples([(2, 0), (1, 0), (1, 0)])
    assert pairs(left.softcard.match(right, on="name", candidates=given)) == [(1, 0)]
    assert pairs(left.softcard.compare(right, on="name", candidates=given)) == given.tolist()
    table = frame("Oak", "Oak", "Oak")
    assert table.softcard.dedupe(on="name", candidates=pd.MultiIndex.from_tuples([(0, 2), (1, 1)])).tolist() == [
        0,
        1,
        0,
    ]


def test_a_missing_block_value_is_no_block():
    table = frame(*["Oak Mill"] * 4).assign(town=[None, "Leeds", None, " leeds"])
    assert table.softcard.dedupe(on="name", block_on="town").tolist() == [0, 1, 2, 1]
    for candidates in (None, "search", "all", pd.MultiIndex.from_tuples([(2, 0), (3, 1), (1, 0)])):
        assert pairs(table.softcard.compare(on="name", block_on="town", candidates=candidates)) == [(3, 1)]


def test_search_within_blocks_looks_past_other_blocks():
    right = frame(*(f"Oak Mill {n}" for n in range(60)), "Oak Hill").assign(town=["A"] * 60 + ["B"])
    found = frame("Oak Mill").assign(town="B").softcard.compare(right, on="name", block_on="town", candidates="search")
    assert pairs(found) == [(0, 60)]


def test_overrides():
    left, right, _ = messy()
    every = Linker("name").fit(left, right).candidates_
    for column in ("score", "probability"):
        links = left.softcard.match(right, on="name", **{f"min_{column}": 0.2})
        assert set(pairs(links)) == set(pairs(every[every[column] >= 0.2]))
    assert left.softcard.match(right, on="name", min_probability=0, top_k=2).groupby(level=0).size().eq(2).all()
