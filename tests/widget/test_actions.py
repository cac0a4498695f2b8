"""The widget's side in the kernel, driven by the messages that a browser sends."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from samples import frame, messy, spellings

from softlink import Linker

pytest.importorskip("anywidget", reason="needs the widget extra")
pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, TRUTH = messy(60)
NAMES = [
    "Oak Mill Bakery",
    "Oak Mill Bakery Ltd",
    "Oak Mill Bakerry",
    "OAK MILL BAKERY",
    "Zinc Quay Marine",
    "ZQM Boats",
]
TABLE = pd.concat([frame(*NAMES), spellings(30)], ignore_index=True)


def do(widget, action, *details):
    widget._receive(widget, {"action": action, "with": list(details)}, [])
    return json.loads(json.dumps(widget.state, allow_nan=False))


def answers(linker):
    return linker.labels_["match"].to_dict()


def test_it_asks_and_learns_as_teach_does():
    taught = Linker("name").fit(LEFT, RIGHT).teach(lambda a, b: (a.name, b.name) in TRUTH, 8)
    linker = Linker("name").fit(LEFT, RIGHT)
    widget = linker.label()
    for _ in range(8):
        state = do(widget, "answer", tuple(widget.state["page"]["pair"]) in TRUTH)
    assert state["progress"]["answers"] == 8
    assert state["why"] is None
    pd.testing.assert_frame_equal(linker.labels_, taught.labels_)
    pd.testing.assert_frame_equal(linker.match(), taught.match())
    assert state["progress"]["total"] == pytest.approx(len(taught.match()), abs=3)


@pytest.mark.parametrize("match", [True, False, None])
@pytest.mark.parametrize("fits_between", [False, True])
def test_undo_asks_again(match, fits_between):
    linker = Linker("name").fit(LEFT, RIGHT)
    widget, before = linker.label(), linker.match()
    first = list(widget.state["page"]["pair"])
    assert do(widget, "answer", match)["page"]["pair"] != first
    if fits_between:
        linker.match()
    assert do(widget, "undo")["page"]["pair"] == first
    assert answers(linker) == {}
    pd.testing.assert_frame_equal(linker.match(), before)
    assert do(widget, "undo")["notes"] == ["There is nothing to undo."]


def test_corrections_to_clusters_hold_after_a_fit_from_the_file(tmp_path):
    linker = Linker("name").fit(TABLE)
    assert linker.dedupe()[:6].tolist() == [0, 0, 0, 0, 1, 2]
    widget = linker.label(tmp_path / "answers.csv")
    do(widget, "show", "entities", {})
    assert do(widget, "take out", [3])["progress"]["last"] == {"action": "Take out", "change": 1}
    do(widget, "join", 4, 5)
    do(widget, "confirm", 0)
    again = Linker("name", labels=tmp_path / "answers.csv").fit(TABLE)
    resumed = Linker("name").fit(TABLE.iloc[::-1])
    resumed.label(tmp_path / "answers.csv")
    for one in (linker, again, resumed):
        assert pd.factorize(one.dedupe().sort_index())[0][:6].tolist() == [0, 0, 0, 1, 2, 2]
    assert do(widget, "take out", [4, 5])["notes"] == ["Leave at least one row in the cluster."]


@pytest.mark.parametrize(("choice", "is_together"), [("new", False), ("earlier", True)])
def test_the_user_settles_a_contradiction(choice, is_together):
    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    do(widget, "confirm", 0)
    confirmed, shown = answers(linker), do(widget, "take out", [2])["contradiction"]["answers"]
    assert [(answer["same"], answer["new"]) for answer in shown][-2:] == [(True, False), (False, True)]
    assert answers(linker) == confirmed
    assert do(widget, "settle", choice)["contradiction"] is None
    assert (linker.dedupe()[2] == linker.dedupe()[0]) == is_together
    if choice == "new":
        do(widget, "undo")
    assert answers(linker) == confirmed


def test_a_file_that_contradicts_the_linker_is_not_written_until_that_is_settled(tmp_path):
    path = tmp_path / "answers.csv"
    do(Linker("name").fit(LEFT, RIGHT).label(path), "accept", 0, 0)
    linker, written = Linker("name", labels=pd.Series({(0, 0): False})).fit(LEFT, RIGHT), path.read_bytes()
    widget = linker.label(path)
    [own, _] = do(widget, "answer", True)["contradiction"]["answers"]
    assert path.read_bytes() == written
    do(widget, "settle", own["at"])
    assert answers(linker) == {(0, 0): True}


def test_notes_and_answers_on_absent_rows_stay_in_the_file(tmp_path):
    path = tmp_path / "answers.csv"
    widget = Linker("name").fit(LEFT, RIGHT).label(path)
    do(widget, "accept", 0, 0)
    do(widget, "reject", 1, 1)
    pd.read_csv(path).assign(note=["rang them", "007"]).to_csv(path, index=False)
    assert "changed by something else" in do(widget, "reject", 2, 2)["unsaved"]
    with pytest.warns(UserWarning, match="1 of the 2 answers in path are skipped"):
        widget = Linker("name").fit(LEFT[1:], RIGHT).label(path)
    do(widget, "reject", 5, 5)
    kept = pd.read_csv(path, keep_default_na=False).set_index("left").sort_index()
    assert kept["note"].to_dict() == {0: "rang them", 1: "007", 6: ""}


def test_a_failed_write_is_shown_and_tried_again(tmp_path):
    (tmp_path / "gone").mkdir()
    linker = Linker("name").fit(LEFT, RIGHT)
    widget = linker.label(tmp_path / "gone" / "answers.csv")
    (tmp_path / "gone").rename(tmp_path / "moved")
    assert "not in the file" in do(widget, "answer", True)["unsaved"]
    (tmp_path / "gone").mkdir()
    assert do(widget, "save")["unsaved"] == ""
    assert len(pd.read_csv(tmp_path / "gone" / "answers.csv")) == len(linker.labels_) == 1


def test_a_bad_path_is_refused_at_once(tmp_path):
    linker = Linker("name").fit(TABLE)
    TABLE.to_csv(tmp_path / "data.csv")
    with pytest.raises(TypeError, match="no column 'match'"):
        linker.label(tmp_path / "data.csv")
    assert len(pd.read_csv(tmp_path / "data.csv")) == len(TABLE)
    with pytest.raises(FileNotFoundError, match="folder that does not exist"):
        linker.label(tmp_path / "nowhere" / "answers.csv")


def test_an_action_on_a_stale_view_is_not_taken():
    linker = Linker("name").fit(LEFT, RIGHT)
    widget = linker.label()
    linker.fit(LEFT[::-1], RIGHT)
    assert "changed elsewhere" in do(widget, "answer", True)["notes"][0]
    assert answers(linker) == {}


def test_lists_are_sorted_searched_and_sent_a_page_at_a_time():
    linker = Linker("name").fit(LEFT, RIGHT.iloc[:50].set_axis([7] * 50))
    widget, links = linker.label(), linker.match()
    page = do(widget, "show", "links", {})["page"]
    assert (len(page["items"]), page["count"]) == (8, len(links))
    assert page["items"][0]["own"]["row"] == links["probability"].idxmin()[0]
    i, j = page["items"][0]["own"]["row"], page["items"][0]["others"][0]["row"]
    assert "Linked" in do(widget, "why", i, j)["why"]["html"]
    do(widget, "reject", i, j)
    [item] = do(widget, "show", "unlinked left", {"search": LEFT["name"][i].swapcase()})["page"]["items"]
    assert item["own"]["row"] == i
    assert j not in [other["row"] for other in item["others"]]
    assert j in [
        one["own"]["row"] for one in do(widget, "show", "unlinked right", {"search": RIGHT["name"][j]})["page"]["items"]
    ]


def test_a_huge_cluster_is_sent_a_page_at_a_time():
    widget = Linker("name").fit(frame(*["Oak Mill"] * 500, "Zinc Quay").assign(n=range(501), gap=None)).label()
    [cluster] = do(widget, "show", "entities", {"search": "oak", "opened": 0, "rows_page": 62})["page"]["clusters"]
    assert [row["cells"] for row in cluster["rows"]] == [["Oak Mill", str(n), None] for n in range(496, 500)]


@pytest.mark.parametrize("options", [{}, {"top_k": 1}, {"min_score": 0.9}])
@pytest.mark.parametrize("table", [frame(), frame("Oak Mill"), frame(None, "\ud800 Oak", "\ud800 Oak")])
def test_every_view_of_an_odd_table(table, options):
    widget = Linker("name", **options).fit(table).label()
    for view in widget.state["views"]:
        state = do(widget, "show", view, {"page": 9})
        assert (state["view"], state["notes"]) == (view, [])
        json.dumps(state, ensure_ascii=False).encode()


def test_without_the_extra_the_error_says_what_to_install():
    code = "import sys, pandas, softlink; sys.modules['anywidget'] = None; softlink.Linker('name').label()"
    assert (
        "pip install anywidget" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_taking_one_row_out_of_a_large_cluster_sways_no_other():
    endings = ["", " Ltd", " Inc", " Co", " LLC", " Limited", " Corp", " Company"]
    table = pd.concat([frame(*("Oak Mill Bakery" + ending for ending in endings)), spellings(30)], ignore_index=True)
    linker = Linker("name").fit(table)
    before, widget = linker.dedupe(), linker.label()
    do(widget, "confirm", 0)
    do(widget, "take out", [1])
    do(widget, "settle", "new")
    assert linker.dedupe().nunique() == before.nunique() + 1
    assert not linker._fitted.linkage.model.gain
