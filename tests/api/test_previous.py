import io

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, reloaded, typo

from softlink import Linker

OAK, ZINC, ELM = "Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books"


def changes(result):
    return [tuple(change.values()) for change in result.attrs["changes"]]


def test_old_rows_keep_their_ids_and_new_ones_join_or_count_on():
    table = frame(OAK, "Renamed Entirely", None, ZINC, "OAK MILL BAKERY", ELM, "Quay, Zinc Marine", None)
    previous = pd.Series({0: 7, 1: 7, 2: 7, 3: 2, "gone": 40})
    ids = table.softcard.dedupe(on="name", previous=previous)
    assert ids.tolist() == [7, 7, 7, 2, 7, 41, 2, 42]
    assert changes(ids) == []
    assert table.softcard.consolidate(on="name", previous=previous).index.tolist() == [2, 7, 41, 42]
    assert len(table.softcard.drop_duplicates(on="name", previous=previous)) == 4


@pytest.mark.parametrize("dtype", [None, str, "Int64", "category"])
def test_ids_as_a_file_gives_them(dtype):
    table = pd.read_csv(io.StringIO(f"name,id\n{OAK},12\n{ZINC},\n{OAK},\n"), dtype=dtype and {"id": dtype})
    ids = table.softcard.dedupe(on="name", previous="id")
    assert (ids.tolist(), ids.dtype) == ([12, 13, 12], np.int64)


@pytest.mark.parametrize("twin", [OAK, "Bakery, Oak Mill"])
def test_earlier_entities_that_look_alike_are_only_reported(twin):
    table = frame(OAK, OAK, twin, ZINC, OAK).assign(id=[5, 5, 3, 4, None])
    linker = Linker("name", previous="id").fit(table)
    assert linker.dedupe().tolist() == [5, 5, 3, 4, 5]
    [(change, *ids, _)] = linker.changes_.to_numpy().tolist()
    assert (change, sorted(ids)) == ("alike", [3, 5])
    assert linker.match({"name": ZINC}).index.tolist() == [(0, 3)]


def test_a_label_merges_and_the_larger_part_keeps_the_id():
    table = frame(OAK, OAK, ZINC, ZINC, ZINC).assign(id=[1, 1, 9, 9, 9])
    ids = table.softcard.dedupe(on="name", previous="id", labels=pd.Series({(0, 2): True}))
    assert (ids.tolist(), changes(ids)) == ([9] * 5, [("merged", 1, 9, 2)])


@pytest.mark.parametrize(
    "cause", [{"labels": pd.Series({(0, 2): False})}, {"must_agree": "town"}, {"block_on": "town"}]
)
def test_a_label_or_a_rule_splits_and_the_larger_part_keeps_the_id(cause):
    table = frame(OAK, OAK, ZINC, ZINC, ZINC).assign(id=3, town=["York"] * 2 + ["Leeds"] * 3)
    ids = table.softcard.dedupe(on="name", previous="id", **cause)
    assert (ids.tolist(), changes(ids)) == ([4, 4, 3, 3, 3], [("split", 3, 4, 2)])


@pytest.mark.filterwarnings("ignore:one_per=", "ignore:labels has")
@pytest.mark.parametrize("rule", [None, "must_agree", "one_per", "block_on"])
@pytest.mark.parametrize("seed", range(4))
def test_running_again_on_the_output_changes_nothing(seed, rule):
    rng = np.random.default_rng(seed)
    names = [typo(name, rng) if rng.random() < 0.6 else name for name in firms(20, seed)["name"].repeat(4)]
    table = frame(*names).assign(x=rng.integers(3, size=80), id=rng.integers(30, size=80))
    table = table.mask(rng.random(table.shape) < [0.05, 0.3, 0.6])
    labels = pd.Series({(0, 40): True, (1, 2): False, (7, 70): True})
    options = {"on": "name", "labels": labels, "previous": "id", **({rule: "x"} if rule else {})}
    first = table.softcard.dedupe(**options)
    again = table.assign(id=first).sample(frac=1, random_state=seed).softcard.dedupe(**options)
    assert again.sort_index().tolist() == first.tolist()
    assert {change for change, *_ in changes(again)} <= {"alike"}


@pytest.mark.parametrize(
    ("previous", "error", "message"),
    [
        (pd.Series([1, 2], [0, 0]), ValueError, "row label 0 more than once"),
        (pd.Series([1, 2.5]), ValueError, "holds '2.5' in row 1"),
        (pd.Series([-1, 2]), ValueError, "leave them missing for new rows"),
        ("name", ValueError, "Ids are whole numbers"),
        ("entity", KeyError, "previous='entity' is not a column"),
        ([1, 2], TypeError, "a column name, or a Series"),
    ],
)
def test_misuse_is_refused(previous, error, message):
    with pytest.raises(error, match=message):
        frame(OAK, ZINC).softcard.dedupe(on="name", previous=previous)


def test_row_labels_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match="labels several rows of the table"):
        frame(OAK, ZINC).set_axis([0, 0]).softcard.dedupe(on="name", previous=pd.Series([5]))
    with pytest.warns(UserWarning, match="none of the table's row labels"):
        frame(OAK, ZINC).softcard.dedupe(on="name", previous=pd.Series({"0": 5}))


def test_merge_previous_lets_the_larger_entity_keep_its_id(tmp_path):
    table = frame(OAK, OAK, "Bakery, Oak Mill", ZINC, ELM).assign(id=[5, 5, 3, 4, 4])
    linker = reloaded(Linker("name", previous="id", merge_previous=True).fit(table), tmp_path)
    assert linker.dedupe().tolist() == [5, 5, 5, 4, 4]
    assert linker.changes_.to_numpy().tolist() == [["merged", 3, 5, 1]]


def test_merge_previous_is_a_flag():
    with pytest.raises(TypeError, match="merge_previous='yes' must be True or False"):
        Linker("name", merge_previous="yes")


def test_an_entity_of_unlike_rows_is_cut_only_where_a_rule_breaks_it():
    table = firms(3000)[["name"]].assign(id=0, born=[1970, 1971, *[None] * 2998])
    assert sorted(table.softcard.dedupe(on="name", previous="id", must_agree="born").value_counts()) == [1, 2999]


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        (["C-17", "C-9"], "C-18"),
        (["C-0017", "C-0099"], "C-0100"),
        (["007", "012"], "013"),
        (["9f1c-aa", "07be-4d"], "new-1"),
        (["9f1c-aa", "NEW-4"], "new-5"),
        (["oak", "zinc"], "new-1"),
    ],
)
def test_new_text_ids_carry_on_the_pattern(earlier, new):
    ids = frame(OAK, ZINC, "Elm Yard Books", OAK.upper()).softcard.dedupe(on="name", previous=pd.Series(earlier))
    assert ids.tolist() == [*earlier, new, earlier[0]]


def test_the_text_id_of_a_row_that_left_is_not_given_out_again():
    previous = pd.Series({0: "C-1", 9: "C-2"})
    assert frame(OAK, ZINC).softcard.dedupe(on="name", previous=previous).tolist() == ["C-1", "C-3"]


@pytest.mark.parametrize("gap", [None, "", " ", "N/A", "-", "nan"])
def test_a_placeholder_is_no_id(gap):
    table = frame(OAK, ZINC, "Elm Yard Books").assign(id=[" C-1", gap, gap])
    assert table.softcard.dedupe(on="name", previous="id").tolist() == ["C-1", "C-2", "C-3"]


@pytest.mark.parametrize("ids", [["C-1", "C-2", "new", "new"], [1, 2, "new", "new"]])
def test_a_word_among_serial_ids_is_refused(ids):
    with pytest.raises(ValueError, match="holds 'new' in row 2"):
        frame(OAK, ZINC, "Elm Yard", "Fir Lane").assign(id=ids).softcard.dedupe(on="name", previous="id")


def test_every_result_shows_text_ids(tmp_path):
    table = frame(OAK, OAK, "Oak Hill Bakery", ZINC).assign(town=["Leeds", "York", None, None])
    previous = pd.Series(["C-9", "C-9", "C-10", "C-10"])
    linker = reloaded(Linker("name", must_agree="town", previous=previous).fit(table), tmp_path)
    ids = linker.dedupe()
    assert sorted(ids) == ["C-10", "C-10", "C-11", "C-9"]
    assert linker.consolidate().index.tolist() == ["C-9", "C-10", "C-11"]
    assert ids.attrs["changes"][0] == {"change": "split", "previous": "C-9", "cluster": "C-11", "rows": 1}
    assert linker.clusters()["rival"].dropna().isin(ids).tolist() == [True] * 3
    assert "both had the id 'C-10'" in linker.explain((3, 2)).verdict
    assert table.softcard.dedupe("name", must_agree="town", previous=ids).tolist() == ids.tolist()
