"""`lookup`: one row for each left row."""

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy, reloaded

import softlink
from softlink import Linker

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, TRUTH = messy()
BOOKS = frame("The Iron Harbour", "The Iron Harbour", "Salt and Cedar", "Winter at Holloway", "Iron Gates").set_axis(
    [10, 11, 12, 13, 14]
)
TYPED = frame("iron harbour, the", "Salt & Ceder", "Quantum Pottery", None).set_axis(list("abcd"))


def test_each_row_gets_one_partner_at_most():
    found = TYPED.softcard.lookup(BOOKS, on="name")
    assert list(found) == ["right", "status", "probability", "score", "name_left", "name_right", "alternatives"]
    assert found.index.equals(TYPED.index)
    assert found["right"].tolist() == [10, 12, pd.NA, pd.NA]
    assert found["status"].tolist() == ["doubtful", "sure", "none", "none"]
    assert found["alternatives"]["a"][0] == 11
    assert found["name_left"].equals(TYPED["name"].rename("name_left"))
    assert found.loc[["c", "d"], ["probability", "score", "name_right"]].isna().all(axis=None)


def test_sure_rows_are_the_links_of_match():
    linker = Linker("name").fit(LEFT, RIGHT)
    found, links = linker.lookup(), linker.match()
    sure = found[found["status"] == "sure"].set_index("right", append=True)
    assert set(sure.index) <= set(TRUTH)
    assert len(sure) >= 0.9 * len(TRUTH)
    assert sure["probability"].tolist() == links["probability"][sure.index].tolist()
    pd.testing.assert_frame_equal(found, LEFT.softcard.lookup(RIGHT, on="name"))


@pytest.mark.parametrize("top_k", [None, 1, 5, 12])
def test_top_k_counts_the_alternatives(top_k):
    chain = frame(*(f"Oak Mill Bakery {town}" for town in LEFT["name"].str.split().str[0][:20]), "Oak Mill Bakery")
    [row] = frame("Oak Mill Bakery").softcard.lookup(chain, on="name", top_k=top_k).itertuples()
    assert row.right == 20
    assert len(set(row.alternatives) - {20}) == (top_k or 2)


def test_the_order_of_the_rows_plays_no_part():
    found = LEFT.softcard.lookup(RIGHT, on=["name", "town"])
    shuffled = LEFT.sample(frac=1, random_state=0).softcard.lookup(RIGHT[::-1], on=["name", "town"])
    pd.testing.assert_frame_equal(shuffled.sort_index(), found, check_index_type=False)


def test_a_row_is_looked_up_alone_as_in_a_batch(tmp_path):
    linker = reloaded(Linker("name").fit(RIGHT), tmp_path)
    batch = linker.lookup(LEFT)
    assert linker.lookup(LEFT[3:4]).iloc[0].tolist() == batch.loc[3].tolist()
    with pytest.raises(ValueError, match="Pass the rows to look up"):
        linker.lookup()


def test_rows_of_one_entity_are_no_rivals():
    found = TYPED.softcard.lookup(BOOKS.assign(work=[1, 1, 2, 3, 4]), on="name", same_if="work")
    assert found["status"]["a"] == "sure"
    assert {10, 11}.isdisjoint(found["alternatives"]["a"])


def test_a_stated_one_to_one_gives_no_right_row_twice():
    found = pd.concat([LEFT, LEFT]).softcard.lookup(RIGHT, on="name", relationship="1:1")
    assert found["right"].dropna().is_unique


def test_under_the_users_own_cut_off_nothing_is_guessed():
    found = LEFT.softcard.lookup(RIGHT, on="name", min_score=0.85)
    assert found["score"].min() >= 0.85
    assert (found["status"] == "none").equals(found["right"].isna())


def test_labels_of_any_kind_come_back_as_they_are():
    huge = BOOKS.set_axis(2**60 + np.arange(5))
    assert TYPED.softcard.lookup(huge, on="name")["right"]["b"] == 2**60 + 2
    nested = BOOKS.set_axis(pd.MultiIndex.from_arrays([list("vwxyz"), range(5)]))
    assert TYPED.softcard.lookup(nested, on="name")["right"]["b"] == ("x", 2)


@pytest.mark.parametrize(("left", "right"), [(TYPED[:0], BOOKS), (TYPED, BOOKS[:0])])
def test_an_empty_table_is_no_error(left, right):
    assert left.softcard.lookup(right, on="name")["status"].tolist() == ["none"] * len(left)


@pytest.mark.parametrize(("answer", "partner"), [("yes", 10), ("no", 11)])
def test_doubtful_rows_go_to_a_sheet_and_come_back(tmp_path, answer, partner):
    pytest.importorskip("openpyxl", reason="needs the sheets extra")
    found = TYPED.softcard.lookup(BOOKS, on="name")
    softlink.to_sheet(found[found["status"] == "doubtful"], tmp_path / "check.xlsx")
    answered = pd.read_excel(tmp_path / "check.xlsx").assign(match=answer)
    again = TYPED[::-1].softcard.lookup(BOOKS, on="name", labels=answered).loc["a"]
    assert (again["right"], again["status"]) == (partner, "sure")
    assert answer == "yes" or 10 not in again["alternatives"]
    with pytest.raises(ValueError, match="Row 'c' of the lookup has no partner"):
        softlink.to_sheet(found, tmp_path / "all.xlsx")


def test_answered_rows_of_a_lookup_are_labels():
    found = TYPED.softcard.lookup(BOOKS, on="name").assign(match=[None, False, None, None])
    assert TYPED.softcard.lookup(BOOKS, on="name", labels=found)["status"]["b"] == "none"


def test_doubtful_rows_are_settled_in_the_widget():
    pytest.importorskip("anywidget", reason="needs the widget extra")
    linker = Linker("name").fit(TYPED, BOOKS)
    widget = linker.label()
    widget._receive(widget, {"action": "show", "with": ["doubtful", {}]}, [])
    [item] = widget.state["page"]["items"]
    assert [other["row"] for other in item["others"]][:2] == [0, 1]
    widget._receive(widget, {"action": "accept", "with": [0, 1, True]}, [])
    assert widget.state["page"]["items"] == []
    assert linker.lookup().loc["a", ["right", "status"]].tolist() == [11, "sure"]
