import copy
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy, pairs, with_rule_columns

import softlink
from softlink import Linker, SoftCardinality

ALL = ["name", "town", "phone"]


def test_later_edits_to_the_tables_change_nothing():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    before = linker.match()
    right.loc[:, "name"] = "changed"
    pd.testing.assert_frame_equal(linker.match(), before)


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize("two_tables", [False, True])
def test_new_rows_do_not_read_the_reference_again(on, two_tables):
    def reader(column):
        read.append(len(column))
        return column

    read, (left, right, _) = [], messy(300)
    linker = Linker(on, reader=reader).fit(*([left[::2], right] if two_tables else [right]))
    read.clear()
    found = softlink.evaluate(linker.match(left[1::2]), [(row, row) for row in range(1, 200, 2)])
    assert found["f1"] > 0.97
    assert pairs(linker.match(left.loc[7])) == [(7, 7)]
    assert linker.match(left.loc[299].to_dict()).empty
    assert set(read) == {150, 1}


def test_new_tables_on_both_sides():
    linker, (left, right, truth) = Linker(ALL).fit(*messy()[:2]), messy(seed=5)
    assert pairs(linker.match(left, right)) == truth


def test_one_new_row_takes_the_fitted_date_order():
    linker = Linker("name").fit(frame("24/06/1971", "03/04/1999"), frame("1971-06-24", "2003-02-01", "2003-01-02"))
    assert linker.match({"name": "01/02/2003"})["name_right"].iloc[0] == "2003-02-01"


def test_the_fitted_table_passed_in_again_is_looked_up():
    table = messy()[0]
    linker = Linker("name").fit(table)
    for rows in (table, table.copy()):
        assert pairs(linker.match(rows)) == [(row, row) for row in table.index]
    assert linker.match().empty


@pytest.mark.parametrize("on", ["name", ALL])
def test_a_measure_by_name_is_the_equal_object(on):
    left, right, _ = messy()
    sc1 = SoftCardinality(p=1, weights=None)
    by_column = dict.fromkeys([on] if on == "name" else on, "sc1")
    named, *others = (Linker(on, measure=measure).fit(left, right).candidates_ for measure in ("sc1", sc1, by_column))
    for other in others:
        pd.testing.assert_frame_equal(other, named, check_exact=True)


def test_later_edits_to_the_options_change_nothing():
    left, right, _ = messy()
    measure, on, weights = SoftCardinality(weights={"bakery": 0.1}), ["name", "town"], {"name": 3, "town": 1}
    linker = Linker(on, measure={"name": measure}, weights=weights).fit(left, right)
    before, shown = linker.match(left[:30]), repr(linker)
    measure.p, measure.weights["bakery"], weights["town"] = 1, 9, 50
    on.pop()
    pd.testing.assert_frame_equal(linker.match(left[:30]), before)
    assert repr(linker) == shown


def spoil(result):
    """Change in place all that can be changed."""
    if isinstance(result, list):
        for field in result:
            field.columns = ("spoiled",)
        result.clear()
    elif isinstance(result, pd.Series | pd.DataFrame):
        for column in [result] if result.ndim == 1 else [column for _, column in result.items()]:
            with suppress(ValueError):  # pandas 3 hands out read-only arrays.
                values = np.asarray(column)
                values[:] = values[::-1].copy()
        result.iloc[0] = result.iloc[-1]
        for axis in result.axes:
            axis.names = [f"spoiled {level}" for level in range(axis.nlevels)]
        for value in result.attrs.values():
            if isinstance(value, list):
                value.clear()


def test_edits_to_an_attribute_or_a_result_change_nothing():
    def everything():
        attributes = [name for name in dir(Linker) if name.endswith("_") and not name.startswith("_")]
        calls = ["match", "merge", "dedupe", "drop_duplicates", "consolidate", "review", "summary"]
        return [*(getattr(linker, name) for name in attributes), *(getattr(linker, name)() for name in calls)]

    table = with_rule_columns().assign(entity=[100, 100, *[None] * 38])
    linker = Linker(["name", "town"], must_agree="phone", previous="entity").fit(
        table, labels=pd.Series({(5, 4): False})
    )
    before = copy.deepcopy(everything())
    for result in everything():
        spoil(result)
    for now, then in zip(everything(), before, strict=True):
        if isinstance(now, pd.Series | pd.DataFrame):
            pd.testing.assert_frame_equal(pd.DataFrame(now), pd.DataFrame(then))
            assert now.attrs == then.attrs
        else:
            assert now == then
