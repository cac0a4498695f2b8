import numpy as np
import pandas as pd
import pytest
from samples import frame, messy, pairs, reloaded

from softlink import Linker

ALL = ["name", "town", "phone"]


def test_labels_teach_what_the_tables_cannot():
    left, right, truth = messy(150)
    right["town"] = right["town"].where(right.index % 2 == 0, "Elsewhere")  # Another branch is another thing.
    labels = pd.Series({pair: pair[0] % 2 == 0 for pair in truth[:60]})
    before, after = (left.softcard.match(right, on=ALL, labels=given) for given in (None, labels))
    assert pairs(before) == truth
    assert pairs(after) == truth[::2]


@pytest.mark.parametrize(
    "options",
    [{}, {"relationship": "1:1"}, {"min_score": 0.9}, {"top_k": 1}, {"block_on": "name"}, {"min_probability": 0}],
)
@pytest.mark.filterwarnings("ignore:labels has .* which breaks block_on")
def test_a_known_pair_is_final(options):
    left, right = frame("Oak Mill", "Oak Mill", "IBM"), frame("Oak Mill", "Big Blue")
    links = left.softcard.match(right, on="name", labels=pd.Series({(0, 0): False, (2, 1): True}), **options)
    assert pairs(links) == [(1, 0), (2, 1)]
    assert links["probability"].iloc[-1] == 1


LEFT = pd.DataFrame(
    {
        "name": ["Oak Mill", "IBM", "Zinc Quay", "Elm Yard"],
        "since": ["01/02/2003", "24/06/1911", "30/01/1999", None],
        "staff": [12, np.nan, 7, 3],
    },
    index=[3, 2, 1, 0],
)
RIGHT = LEFT.assign(name=["Oak Mill", "Big Blue", "Zinc Quay", "Elm Yard"], staff=[12, 9000, 7, 3]).set_axis(
    list("abcd")
)
RIGHT.loc["b", "since"] = "17/09/1924"
LABELS = pd.Series({(3, "a"): False, (2, "b"): True})


def holds(links):
    return (3, "a") not in links.index and links.loc[(2, "b"), "probability"] == 1


@pytest.fixture(params=["constructor", "fit", "file"])
def linker(request, tmp_path):
    # With min_score, only a label parts equal rows or joins unlike ones: what the model learns plays no part.
    if request.param == "constructor":
        return Linker(list(LEFT), min_score=0.9, labels=LABELS).fit(LEFT, RIGHT)
    fitted = Linker(list(LEFT), min_score=0.9).fit(LEFT, RIGHT, labels=LABELS)
    return reloaded(fitted, tmp_path) if request.param == "file" else fitted


SAME_ROWS = {
    "fewer": lambda table: table[:-1],
    "more": lambda table: pd.concat([table, table[-1:].set_axis([99])]),
    "reversed": lambda table: table[::-1],
    "dtypes": lambda table: table.convert_dtypes(),
    "categories": lambda table: table.astype("category"),
    "capitals": lambda table: table.assign(name=table["name"].str.upper() + " "),
    "parsed dates": lambda table: table.assign(since=pd.to_datetime(table["since"], dayfirst=True)),
}


@pytest.mark.parametrize("change", SAME_ROWS.values(), ids=SAME_ROWS)
def test_a_label_holds_wherever_its_rows_turn_up(linker, change):
    assert not holds(LEFT.softcard.match(RIGHT, on=list(LEFT)))
    assert holds(linker.match(change(LEFT)))
    assert holds(linker.match(change(LEFT), change(RIGHT)))
    assert holds(linker.match(right=change(RIGHT)))
    assert linker.explain((3, "a"), change(LEFT)).lost_at == "label"
    assert holds(linker.fit(change(LEFT), change(RIGHT)).match())


def test_a_label_holds_for_one_row_and_for_tables_that_change_sides(linker):
    assert pairs(linker.match(LEFT.loc[2])) == [(2, "b")]
    assert holds(linker.fit(RIGHT, LEFT).match().swaplevel())


def test_a_label_does_not_pass_to_the_row_that_takes_over_its_index_label(linker):
    others = LEFT.set_axis([0, 1, 2, 3])
    expected = [(0, "a"), (2, "c"), (3, "d")]
    assert pairs(linker.match(others)) == expected
    with pytest.warns(UserWarning, match="2 of 2 labels are not used"):
        assert pairs(linker.fit(others, RIGHT).match()) == expected


def test_new_labels_replace_the_old(linker):
    assert (3, "a") in linker.fit(LEFT, RIGHT, labels=LABELS[1:]).match().index
    assert (2, "b") not in linker.fit(LEFT, RIGHT, labels=LABELS[:0]).match().index


@pytest.mark.parametrize(
    "index",
    [[0.5, np.nan, 2], pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]), pd.date_range("2020", periods=3)],
    ids=["gaps", "tuples", "dates"],
)
def test_labels_within_one_table_hold_in_a_lookup_both_ways_round(index, tmp_path):
    table = frame("IBM", "Big Blue", "Oak Mill").set_axis(index)
    flat = table.index.to_flat_index()
    labels = pd.Series(True, pd.MultiIndex.from_arrays([flat[:1], flat[1:2]]))
    linker = reloaded(Linker("name", labels=labels).fit(table), tmp_path)
    certain = linker.match(table).query("name_left != name_right")
    assert certain[["name_left", "probability"]].to_numpy().tolist() == [["IBM", 1], ["Big Blue", 1]]
    assert linker.fit(table[::-1]).dedupe().tolist() == [0, 1, 1]


def test_given_candidates_name_the_same_rows_after_loading(tmp_path):
    given = pd.MultiIndex.from_tuples([(3, "a"), (1, "c"), (0, "a")])
    loaded = reloaded(Linker("name", candidates=given).fit(LEFT, RIGHT), tmp_path)
    assert pairs(loaded.match()) == pairs(loaded.fit(LEFT, RIGHT).match()) == [(3, "a"), (1, "c")]
    assert pairs(loaded.fit(LEFT[::-1], RIGHT).match()) == [(1, "c"), (3, "a")]
