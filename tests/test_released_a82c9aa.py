"""A program written against release a82c9aa, and the files that it wrote. See also test_released.py."""

import inspect
import shutil

import pandas as pd
import pytest
import released_files_a82c9aa as files
from released_files import DATA, FIRMS, ORDERS, SHOPS, SITES
from samples import released

from softlink import Linker
from softlink.fields import Company, Date, Number

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

NAMES = ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books", "Birch Farm Dairy"]
LEFT = pd.DataFrame({"name": NAMES})
RIGHT = pd.DataFrame({"firm": [*map(str.upper, NAMES[:3]), "Quarry Stone Tiles"]})
BOTH = pd.DataFrame({"name": NAMES + NAMES[:2]})
TRUTH = [(0, 0), (1, 1), (2, 2)]


def answers(linker):
    return linker.labels_["match"].to_dict()


@pytest.mark.parametrize(
    ("function", "defaults"),
    [
        (Linker, {"same_if": None, "merge_previous": False}),
        (Linker.match, {"top_k": None, "min_probability": None}),
        (Linker.teach, {"judge": inspect.Parameter.empty, "n": 20}),
        (Linker.label, {"path": None}),
    ],
)
def test_the_new_parameters_keep_their_defaults(function, defaults):
    parameters = inspect.signature(function).parameters
    assert {name: parameters[name].default for name in defaults} == defaults


def test_columns_need_no_naming():
    links = LEFT.assign(id=range(4)).softcard.match(RIGHT)
    assert links.index.tolist() == LEFT.softcard.match(RIGHT, left_on="name").index.tolist() == TRUTH
    assert (len(links.attrs["fields"]), list(links.attrs["left_out"])) == (1, ["id (left)"])
    assert len(LEFT.softcard.merge(RIGHT)) == 3
    assert BOTH.softcard.dedupe().tolist() == [0, 1, 2, 3, 0, 1]
    assert len(BOTH.softcard.drop_duplicates()) == len(BOTH.softcard.consolidate()) == 4
    assert Linker(Linker().fit(LEFT, RIGHT).fields_).fit(LEFT, RIGHT).match().index.tolist() == TRUTH


def test_clusters_and_the_limits_of_one_call():
    linker = Linker("name").fit(BOTH)
    assert list(linker.clusters()) == ["cluster", "probability", "rival", "rival_probability"]
    assert linker.clusters()["cluster"].tolist() == linker.dedupe().tolist()
    assert linker.match({"name": NAMES[0]}, top_k=1, min_probability=0.1)["name_right"].tolist() == NAMES[:1]


def test_teach_and_its_labels(tmp_path):
    table = pd.DataFrame({"name": ["Flash Card 32 GB", "Flash Card 64 GB"]})
    for verdict, ids in [(True, [0, 0]), ("no", [0, 1])]:
        linker = Linker("name").fit(table).teach(judge=lambda a, b, verdict=verdict: verdict, n=1)
        assert list(linker.labels_) == ["name_left", "name_right", "pair_key", "match"]
        linker.labels_.to_csv(tmp_path / "labels.csv")
        for labels in (linker.labels_, tmp_path / "labels.csv", str(tmp_path / "labels.csv")):
            assert Linker("name", labels=labels).fit(table).dedupe().tolist() == linker.dedupe().tolist() == ids
    assert answers(Linker("name").fit(table).teach(lambda a, b: None)) == {}


def test_several_values_in_a_cell():
    left = pd.DataFrame({"name": [["OMB Breads", NAMES[0]], (NAMES[1],), {NAMES[2]}]})
    assert left.softcard.match(RIGHT, on=Company("name", right_on="firm")).index.tolist() == TRUTH


def test_limits_on_one_side_and_as_a_share():
    linker = Linker([Company("firm"), Date("opened", within=(None, "3D")), Number("sales", within=(-1, None))])
    assert linker.fit(SHOPS, SITES).explain((1, 1)).lost_at == "rule"


def opened(name):
    return released(DATA / f"a82c9aa-{name}.softlink")


@pytest.mark.parametrize("name", files.SAVED)
def test_a_saved_file_holds_every_option(name):
    loaded, (keywords, tables) = opened(name), files.SAVED[name]
    fresh = Linker(**keywords).fit(*tables)
    assert repr(loaded).splitlines()[0] == repr(fresh).splitlines()[0]
    assert loaded.fields_ == fresh.fields_


def test_saved_entities_and_lists_hold():
    linker = opened("entities")
    assert linker.dedupe().tolist() == [3, 3, 5, 5, 8, 9]
    assert linker.changes_.to_dict("records") == [{"change": "merged", "previous": 6, "cluster": 5, "rows": 1}]
    rows = linker.merge(how="left", suffixes=("", "_other"))[files.VENDORS.columns]
    assert set(map(str, rows.to_dict("records"))) == set(map(str, files.VENDORS.to_dict("records")))


def test_saved_limits_hold():
    linker = opened("limits")
    assert [linker.explain((row, row)).lost_at for row in range(3)] == [None, "rule", "rule"]


def test_a_saved_choice_of_columns_and_saved_answers_hold():
    linker, expected = opened("taught"), files.GIVEN | {(50, "a"): False}
    assert [field.name for field in linker.fields_] == ["firm", "town", "country"]
    assert linker.summary()[["left rows", "right rows"]].tolist() == [4, 5]
    assert "number" in linker.summary()["left out"]
    assert answers(linker) == expected
    assert linker.labels_.loc[(50, "a"), "pair_key"] == "T-VM7EXZHIW3KK2-VM7EXZHJMZBC6"
    linker.fit(ORDERS, FIRMS)  # The row of one label is back.
    assert [linker.explain(pair).lost_at for pair in expected] == [None, "label", "label"]


def test_a_sheet_of_labels_still_finds_its_rows():
    sheet = pd.read_excel(DATA / "a82c9aa-labels.xlsx")
    linker = Linker(left_on="firm", right_on="name", labels=sheet).fit(ORDERS, FIRMS)
    assert answers(linker) == files.GIVEN | {(50, "a"): False}


ANSWER_FILES = [
    ("answers", {"left_on": "firm", "right_on": "name"}, (ORDERS, FIRMS), files.GIVEN | {(40, "b"): False}),
    ("awkward", {"on": ["name", "town"]}, (files.AWKWARD,), files.CORRECTED),
    ("awkward", {"on": "name"}, (files.AWKWARD,), files.CORRECTED),
]


@pytest.mark.parametrize(("name", "keywords", "tables", "expected"), ANSWER_FILES)
def test_an_answers_file_opens_whole(name, keywords, tables, expected, tmp_path):
    path = shutil.copy(DATA / f"a82c9aa-{name}.csv", tmp_path)
    assert answers(Linker(**keywords, labels=path).fit(*tables)) == expected
    pytest.importorskip("anywidget", reason="needs the widget extra")
    linker = Linker(**keywords).fit(*tables)
    linker.label(path=path)
    assert answers(linker) == answers(Linker(**keywords).fit(*tables, labels=path)) == expected
