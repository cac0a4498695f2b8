import pandas as pd
import pytest
from samples import frame, messy, pairs

import softlink
from softlink import Linker
from softlink._prepare import records

ALL = ["name", "town", "phone"]


def test_later_edits_to_the_tables_change_nothing():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    before = linker.match()
    right.loc[:, "name"] = "changed"
    pd.testing.assert_frame_equal(linker.match(), before)


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize("two_tables", [False, True])
def test_new_rows_do_not_index_the_reference_again(monkeypatch, on, two_tables):
    left, right, _ = messy(300)
    linker = Linker(on).fit(left[::2], right) if two_tables else Linker(on).fit(right)
    indexed, probe_sets = [], records.probe_sets
    monkeypatch.setattr(
        records, "probe_sets", lambda texts, *rest: indexed.append(len(texts)) or probe_sets(texts, *rest)
    )
    found = softlink.evaluate(linker.match(left[1::2]), [(row, row) for row in range(1, 200, 2)])
    assert found["f1"] > 0.97
    assert pairs(linker.match(left.loc[7])) == [(7, 7)]
    assert linker.match(left.loc[299].to_dict()).empty
    assert indexed == [150, 1, 1]


def test_new_tables_on_both_sides():
    linker, (left, right, truth) = Linker(ALL).fit(*messy()[:2]), messy(seed=5)
    assert pairs(linker.match(left, right)) == truth


def test_one_new_row_takes_the_fitted_date_order():
    linker = Linker("name").fit(frame("24/06/1971", "03/04/1999"), frame("1971-06-24", "2003-02-01", "2003-01-02"))
    assert linker.match({"name": "01/02/2003"})["name_right"].iloc[0] == "2003-02-01"
