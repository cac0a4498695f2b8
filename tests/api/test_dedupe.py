import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, typo

import softlink


def with_copies(sizes):
    rng, base = np.random.default_rng(0), firms(len(sizes))
    table = base.loc[base.index.repeat(sizes)].sample(frac=1, random_state=0)
    table["name"] = [typo(name, rng) for name in table["name"]]
    return table.reset_index(drop=True), pd.Series(table.index)


@pytest.mark.parametrize("on", ["name", ["name", "town", "phone"]])
@pytest.mark.parametrize(
    "sizes", [[150, 40] + [1, 2, 3] * 30, [1] * 300 + [2] * 10], ids=["large clusters", "few copies"]
)
def test_finds_the_clusters(on, sizes):
    table, truth = with_copies(sizes)
    assert softlink.evaluate(table.softcard.dedupe(on=on), truth)["f1"] > 0.94


@pytest.mark.parametrize("names", [["Oak Mill"] * 3, ["Oak Mill Bakery", "Oak Mill Bakery Ltd", "Oak Mill Bakerys"]])
def test_a_known_non_match_is_not_clustered_through_a_third_row(names):
    assert frame(*names).softcard.dedupe(on="name").nunique() == 1
    clusters = frame(*names).softcard.dedupe(on="name", labels=pd.Series({(0, 2): False}))
    assert clusters[0] != clusters[2]
    assert clusters.nunique() == 2


def test_known_matches_are_clustered_and_contradictions_refused():
    table = frame("IBM", "Big Blue", None, "Oak")
    labels = pd.Series({(0, 1): True, (2, 1): True})
    assert table.softcard.dedupe(on="name", labels=labels).tolist() == [0, 0, 0, 1]
    with pytest.raises(ValueError, match="labels contradict"):
        table.softcard.dedupe(on="name", labels=pd.concat([labels, pd.Series({(0, 2): False})]))


@pytest.mark.parametrize(("keep", "kept"), [("first", "ae"), ("central", "be"), ("complete", "ce"), ("last", "de")])
def test_drop_duplicates(keep, kept):
    names = ["Oak Mill Bakerry", "Oak Mill Bakery", "Oak Mil Bakery", "Oakk Mill Bakery", "Zinc Quay"]
    table = pd.DataFrame({"name": names, "phone": [None, " ", "1", None, None]}, index=list("abcde"))
    pd.testing.assert_frame_equal(table.softcard.drop_duplicates(on="name", keep=keep), table.loc[list(kept)])


def test_min_score_replaces_the_decision():
    table = frame("Oak Mill", "Oak Mills", "Mill, Oak")
    assert table.softcard.dedupe(on="name", min_score=1).tolist() == [0, 1, 0]
    assert table.softcard.dedupe(on="name", min_score=0.5).tolist() == [0, 0, 0]


def test_options_with_no_meaning_are_refused():
    with pytest.raises(ValueError, match="top_k and relationship"):
        frame("a").softcard.dedupe(on="name", top_k=1)
    with pytest.raises(ValueError, match="keep='best'"):
        frame("a").softcard.drop_duplicates(on="name", keep="best")
