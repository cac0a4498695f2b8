import io

import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker


def test_review_goes_back_in_as_labels():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    asked = linker.review(6)
    assert (len(asked), asked["match"].isna().all()) == (6, True)
    assert (linker.candidates_["probability"] - linker.cutoff_).abs().idxmin() == asked.index[0]
    asked["match"] = ["yes", "N", 1, False, None, ""]
    through_a_file = pd.read_csv(io.StringIO(asked.to_csv()), index_col=[0, 1])
    linker.fit(left, right, labels=through_a_file)
    assert asked.index[:4].isin(linker.match().index).tolist() == [True, False, True, False]
    assert not asked.index[:4].isin(linker.review(50).index).any()


@pytest.mark.parametrize(("column", "limit"), [("probability", 0.95), ("probability", 0.05), ("score", 0.4)])
def test_review_asks_about_the_pairs_nearest_to_the_users_limit(column, limit):
    linker = Linker("name", **{f"min_{column}": limit}).fit(*messy()[:2])
    distance = (linker.candidates_[column] - limit).abs()
    assert distance[linker.review(1).index[0]] == distance.min()


@pytest.mark.parametrize("one_table", [False, True])
def test_review_and_rivals_show_only_candidates(one_table):
    table = frame("Oak Mill", "Oak Hill", "Oak Mill", "Oak Hill", "Oak Mills", "Oak Mills")
    given = pd.MultiIndex.from_tuples([(3, 2), (5, 2)])
    linker = Linker("name", candidates=given).fit(table, None if one_table else table)
    assert sorted(linker.review().index) == given.tolist()
    assert linker.explain((3, 2)).rivals.index.tolist() == [(5, 2)]
