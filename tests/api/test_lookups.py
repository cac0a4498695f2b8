"""Calls of `Linker.match` with some rows, or with limits of their own."""

import pandas as pd
import pytest
from samples import firms, frame, messy, pairs

from softlink import Linker

LEFT, RIGHT, _ = messy(80)
# Near copies compete for one partner.
LEFT = pd.concat([LEFT, LEFT[:8].assign(name=LEFT["name"][:8] + "s")], ignore_index=True)


@pytest.mark.parametrize("relationship", ["auto", "1:1", "m:1", "1:m"])
@pytest.mark.parametrize("labels", [None, pd.Series({(3, 3): False, (4, 70): True})], ids=["plain", "labelled"])
def test_rows_of_the_fit_keep_their_links(relationship, labels):
    linker = Linker("name", relationship=relationship, labels=labels).fit(LEFT, RIGHT)
    whole = linker.match()
    for rows in (LEFT[:10], LEFT[80:], LEFT[::7]):
        pd.testing.assert_frame_equal(linker.match(rows), whole[whole.index.isin(rows.index, level=0)])


def test_they_keep_them_among_new_rows_and_under_other_labels():
    linker = Linker("name").fit(LEFT, RIGHT)
    links = linker.match(frame(RIGHT["name"][75], LEFT["name"][20]))
    assert pairs(links) == [(0, 75), (1, 20)]
    assert links["probability"].iloc[1] == linker.match().loc[(20, 20), "probability"]


def test_under_many_to_one_no_right_row_is_taken():
    left = frame("Oak Mill Bakery", "Oak Mil Bakerys", "Oakmill Bakery")
    linker = Linker("name", relationship="m:1").fit(left, frame("Oak Mill Bakery", "Zinc Quay"))
    assert pairs(linker.match()) == [(0, 0), (1, 0), (2, 0)]
    strict = Linker("name", relationship="m:1", min_probability=0.99999).fit(left, frame("Oak Mill Bakery"))
    assert strict.explain((1, 0)).lost_at == "probability"


@pytest.mark.parametrize("rows", [None, firms(5, seed=9)], ids=["fitted", "new"])
@pytest.mark.parametrize("top_k", [3, 14])
def test_limits_hold_for_one_call(rows, top_k):
    linker = Linker("name").fit(LEFT, RIGHT)
    before = linker.match(rows)
    links = linker.match(rows, top_k=top_k, min_probability=0)
    assert links.groupby(level=0).size().max() == top_k
    assert links.attrs["cutoff"] == 0
    pd.testing.assert_frame_equal(linker.match(rows), before)


def test_they_equal_those_of_the_fit():
    limits = {"top_k": 2, "min_probability": 0.01}
    expected = Linker("name", **limits).fit(LEFT, RIGHT).match()
    pd.testing.assert_frame_equal(Linker("name", top_k=1).fit(LEFT, RIGHT).match(**limits), expected)


@pytest.mark.parametrize("limit", [{"top_k": 0}, {"min_probability": 2}])
def test_bad_limits_are_refused(limit):
    with pytest.raises(ValueError, match=f"{next(iter(limit))}=. must be"):
        Linker("name").fit(frame("Oak")).match(**limit)
