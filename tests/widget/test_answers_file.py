"""The answers file loses nothing: no answer, and nothing else that its user has put there."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import frame, messy, reloaded

from softlink import Linker, to_sheet

pytest.importorskip("anywidget", reason="needs the widget extra")
pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, _ = messy(20)
THREE = {(0, 0): True, (1, 1): False, (2, 2): True}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.csv"


def do(widget, action, *details):
    widget._receive(widget, {"action": action, "with": list(details)}, [])
    return widget.state


def answers(linker):
    return linker.labels_["match"].to_dict()


def fitted(labels=None, on="name", left=LEFT):
    return Linker(on, labels=pd.Series(labels) if isinstance(labels, dict) else labels).fit(left, RIGHT)


def rows_of(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def save(path, rows, separator=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def delete(path, left_label):
    save(path, [row for row in rows_of(path) if row[0] != str(left_label)])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_every_cell_of_the_users_stays_where_it_is(path, separator):
    fitted(THREE).label(path)
    _, first, second, third = rows_of(path)
    own = [
        ["Checked by Sales, in May"],
        ["left", "right", "Name_Left", "name_right", "Pair Key", " MATCH", "note", "note", ""],
        [*third[:5], "Yes", "007", "=A1", "", "under no heading"],
        [],
        ["to do: the rest"],
        [*first[:2], "retyped; by me", *first[3:]],
        [*second[:5], "", "two\r\nlines", "N/A"],
        [*third[:5], "y", "a second opinion"],
    ]
    save(path, own, separator)
    linker = fitted(on=["name", "town"])
    widget = linker.label(path)
    do(widget, "reject", 7, 7)
    now = rows_of(path, separator)
    assert [row[: len(mine)] for row, mine in zip(now, own, strict=False)] == own
    assert (now[1][9:], len(now)) == (["", "town_left", "town_right"], len(own) + 1)
    assert answers(linker) == answers(fitted(path)) == {(0, 0): True, (2, 2): True, (7, 7): False}


def test_a_file_with_nothing_to_add_keeps_its_bytes(path):
    path.write_text('"firm","match"\n"Oak Mill",""\n')
    fitted().label(path)
    assert path.read_text() == '"firm","match"\n"Oak Mill",""\n'


def test_an_answer_goes_into_its_open_row_and_undo_leaves_the_row(path):
    pairs = fitted().review(3).assign(note="ask Tom")
    pairs.to_csv(path)
    before, widget = rows_of(path), fitted().label(path)
    do(widget, "answer", True)
    assert pd.read_csv(path, dtype=str)["match"].fillna("").tolist() == ["True", "", ""]
    do(widget, "undo")
    assert rows_of(path) == before


def test_no_cell_or_heading_is_a_formula_and_excel_knows_the_encoding(path):
    cells = ["=SUM(A1) Köln", "+44 Oak", "-Oak", "@Oak", "\t=Oak"]
    table = pd.DataFrame({"=name": cells, "sum": -5}, pd.Index(cells, name="@id"))
    labels = pd.Series({(cell, cells[0]): False for cell in cells[1:]})
    Linker(["=name", "sum"], labels=labels).fit(table).label(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert {cell for row in rows_of(path) for cell in row if cell.strip()[0] in "=+-@"} == {"-5"}
    assert answers(Linker("=name", labels=path).fit(table)) == labels.to_dict()


@pytest.mark.parametrize("index", [None, "id", "name", "match"])
def test_answers_follow_their_rows_through_any_changes_of_on(path, index):
    left = LEFT.rename_axis(index)
    choices = [["name", "town"], ["phone", "name"], ["town", "name"], "name", ["phone", "town"]]
    for row, on in enumerate(choices):
        linker = fitted(on=on, left=left)
        do(linker.label(path), "reject", row, row)
        assert answers(linker) == {(one, one): False for one in range(row + 1)}


@pytest.mark.parametrize("choice", ["new", "earlier"])
def test_undo_does_not_reach_back_past_the_files_answers(path, choice):
    fitted(THREE).label(path)
    linker = fitted({(0, 0): False})
    widget = linker.label(path)
    do(widget, "settle", choice)
    do(widget, "reject", 5, 5)
    do(widget, "undo")
    assert do(widget, "undo")["notes"] == ["There is nothing to undo."]
    assert answers(linker) == answers(fitted(path)) == THREE | {(0, 0): choice == "new"}


@pytest.mark.parametrize("came_by", ["label", "labels", "a new fit"])
def test_an_answer_that_is_deleted_or_changed_in_the_file_stays_so(path, came_by):
    linker = fitted(THREE)
    linker.label(path)
    if came_by == "labels":
        linker = fitted(path)
    headings, _, second, third = rows_of(path)
    save(path, [headings, [*second[:-1], "yes"], [*third[:-1], ""]])
    if came_by == "a new fit":
        linker.fit(LEFT[::-1], RIGHT)
    widget = linker.label(path)
    assert (widget.state["contradiction"], len(widget.state["notes"])) == (None, 1)
    assert answers(linker) == answers(fitted(path)) == {(1, 1): True}
    do(widget, "undo")
    assert answers(linker) == answers(fitted(path)) == THREE | {(1, 1): True}


@pytest.mark.filterwarnings("ignore:1 of .* (not used|skipped)")
def test_a_deleted_answer_on_an_absent_row_stays_deleted(path):
    linker = fitted(THREE).fit(LEFT[1:], RIGHT)
    linker.label(path)
    assert answers(fitted(path)) == THREE
    delete(path, 0)
    do(linker.label(path), "accept", 4, 5)
    assert answers(linker) == answers(fitted(path)) == {(1, 1): False, (2, 2): True, (5, 5): True}


def test_undo_restores_what_an_old_copy_of_the_file_lacks(path):
    linker = fitted(THREE)
    widget, old = linker.label(path), path.read_bytes()
    do(widget, "reject", 5, 5)
    path.write_bytes(old)
    widget = linker.label(path)
    assert "Undo brings back" in widget.state["notes"][0]
    assert do(widget, "undo")["notes"] == []
    assert answers(linker) == answers(fitted(path)) == THREE | {(5, 5): False}


def test_no_answer_is_written_back_without_a_word(path, tmp_path):
    linker = fitted(THREE)
    linker.label(path)
    delete(path, 0)
    with pytest.warns(UserWarning, match="lacks 1 of the Linker's answers"):
        reloaded(linker, tmp_path).label(path)
    path.unlink()
    with pytest.warns(UserWarning, match="was gone or empty"):
        linker.label(path)
    assert answers(linker) == answers(fitted(path)) == THREE


def test_actions_that_could_not_be_saved_meet_the_users_edits(path):
    linker = fitted(THREE)
    widget = linker.label(path)
    do(widget, "accept", 5, 5)
    delete(path, 0)
    do(widget, "undo")
    assert do(widget, "reject", 6, 6)["unsaved"]
    linker.label(path)
    assert answers(linker) == answers(fitted(path)) == {(1, 1): False, (2, 2): True, (6, 6): False}


def test_a_fit_with_other_labels_takes_no_answer_from_an_open_file(path):
    linker = fitted(THREE)
    widget = linker.label(path)
    linker.fit(LEFT[::-1], RIGHT, labels=pd.Series({(5, 5): True}))
    do(widget, "show", "questions", {})
    assert answers(linker) == answers(fitted(path)) == THREE | {(5, 5): True}


def test_unsure_is_saved_and_not_asked_again(path):
    widget = fitted().label(path)
    unsure = widget.state["page"]["pair"]
    do(widget, "answer", None)
    assert pd.read_csv(path)["match"].tolist() == ["unsure"]
    assert answers(fitted(path)) == {}
    resumed = fitted().label(path)
    assert resumed.state["page"]["pair"] != unsure
    do(resumed, "accept", *unsure)
    assert pd.read_csv(path)["match"].dropna().tolist() == [True]


def test_a_workbook_is_not_written_over(tmp_path):
    to_sheet(fitted(THREE).labels_, tmp_path / "answers.xlsx")
    before = (tmp_path / "answers.xlsx").read_bytes()
    for name in ("answers.xlsx", "new.xlsx"):
        with pytest.raises(ValueError, match="pass it to fit as labels="):
            fitted().label(tmp_path / name)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.filterwarnings("ignore::UserWarning")  # Random corrections give cause for many.
@pytest.mark.parametrize("seed", range(3))
def test_random_corrections_to_clusters_come_back_in_any_order_of_rows(path, seed):
    rng = np.random.default_rng(seed)
    table = frame("Oak Mill", "Oak Mill", "OAK MILL", "Oak Mil", "Zinc Quay", "Zinc Key", "Elm Yard", None)
    linker = Linker("name").fit(table)
    widget = linker.label(path)
    for _ in range(12):
        row, other = rng.choice(len(table), 2, replace=False).tolist()
        actions = [("join", row, other), ("keep apart", row, other), ("take out", [row]), ("confirm", row)]
        actions += [("answer", True), ("answer", False), ("answer", None), ("undo",)]
        if do(widget, *actions[rng.integers(len(actions))])["contradiction"]:
            do(widget, "settle", "earlier")
        written, resumed = path.read_bytes(), Linker("name").fit(table.sample(frac=1, random_state=rng))
        resumed.label(path)
        assert path.read_bytes() == written
        mine, theirs = ({frozenset(key.split("-")) for key in one.labels_["pair_key"]} for one in (resumed, linker))
        assert mine == theirs


CELLS = st.text(st.sampled_from(list("\r\n\t,;\"'=+-@ 0é\x00\ud800\u2028\ufeff")) | st.characters(), max_size=6)
ROWS = st.integers(0, 3)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["accept", "reject"]), ROWS, ROWS),
    st.tuples(st.just("answer"), st.sampled_from([True, False, None])),
    st.tuples(st.sampled_from(["undo", "restart"])),
    st.tuples(st.just("delete"), st.integers(0, 9)),
    st.tuples(st.just("note"), CELLS),
)


class Analyst:
    """Uses the widget and a spreadsheet, and keeps a plain account of what was said."""

    def __init__(self, left, right, path):
        self.tables, self.path = (left, right), path
        self.said, self.history, self.notes = {}, [], []
        self.restart()

    def fitted(self, labels=None):
        return Linker("name", relationship="m:m", candidates="all", labels=labels).fit(*self.tables)

    def restart(self):
        self.linker = self.fitted()
        self.reopen()

    def reopen(self):
        self.widget, self.history = self.linker.label(self.path), []

    def say(self, pair, match, *action):
        self.history.append(self.said)
        self.said = self.said | {tuple(pair): match}
        if do(self.widget, *action)["contradiction"]:
            do(self.widget, "settle", "new")

    def accept(self, *pair):
        self.say(pair, True, "accept", *pair)

    def reject(self, *pair):
        self.say(pair, False, "reject", *pair)

    def answer(self, match):
        if page := self.widget.state["page"]:
            assert tuple(page["pair"]) not in self.said
            self.say(page["pair"], match, "answer", match)

    def undo(self):
        do(self.widget, "undo")
        self.said = self.history.pop() if self.history else self.said

    def delete(self, number):
        rows = rows_of(self.path)
        answered = [row for row in rows[1:] if row[5:6] not in ([], [""])]
        if answered:
            row = answered[number % len(answered)]
            save(self.path, [other for other in rows if other != row])
            before, pair = self.said, (int(row[0]), int(row[1]))
            self.said = {other: match for other, match in before.items() if other != pair}
            self.reopen()
            self.history = [] if before[pair] is None else [before]

    def note(self, text):
        self.notes.append(["note", text.encode(errors="replace").decode()])
        save(self.path, [*rows_of(self.path), self.notes[-1]])
        self.reopen()

    def check(self):
        rows, spelled = rows_of(self.path)[1:], {True: "True", False: "False", None: "unsure"}
        in_file = [((int(row[0]), int(row[1])), row[5]) for row in rows if row[0] != "note" and row[5]]
        assert sorted(in_file) == sorted((pair, spelled[match]) for pair, match in self.said.items())
        assert [row for row in rows if row[0] == "note"] == self.notes
        labels = {pair: match for pair, match in self.said.items() if match is not None}
        assert answers(self.linker) == answers(self.fitted(self.path)) == labels


@pytest.mark.filterwarnings("ignore::UserWarning")  # Random cells give cause for many.
@settings(max_examples=30)
@given(st.lists(CELLS, min_size=8, max_size=8), st.lists(STEPS, min_size=6, max_size=15))
def test_what_is_read_back_is_what_was_answered(cells, steps):
    names = [cell if at % 4 == 0 else f"{cell}Oak Mill{cell}" for at, cell in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder:
        analyst = Analyst(frame(*names[:4]), frame(*names[4:]), Path(folder, "answers.csv"))
        for action, *details in steps:
            getattr(analyst, action)(*details)
            analyst.check()
