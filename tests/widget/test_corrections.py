"""An action is a statement about the rows in view. It holds exactly, and changes nothing else."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, reloaded, spellings

from softlink import Linker
from softlink._driver import driver

pytest.importorskip("anywidget", reason="needs the widget extra")
pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

BAKERIES = frame(*["Oak Mill Bakery"] * 3, "Oak Mill Bakery Ltd", "Zinc Quay Marine", "ZQM Boats", None, None)
TABLE = pd.concat([BAKERIES, spellings(8)], ignore_index=True)
TABLE["town"] = ["York", "Leeds", "Leeds", *np.resize([None, None, None, "Hull", "York"], len(TABLE) - 3)]


def do(widget, action, *details, **message):
    widget._receive(widget, {"action": action, "with": list(details), **message}, [])
    return widget.state


def entities(linker):
    ids = linker.dedupe()
    return {frozenset(rows) for rows in ids.groupby(ids).groups.values()}


class Said:
    """A plain account of the corrections: the pairs that are one, those that are not, and the confirmed entities."""

    def __init__(self, together=(), apart=(), confirmed=()):
        self.together, self.apart, self.confirmed = set(together), set(apart), set(confirmed)

    def after(self, action, own, other):
        together, apart, confirmed = set(self.together), set(self.apart), set(self.confirmed)
        across = set(map(frozenset, product(own, other)))
        if action == "join":
            together |= set(map(frozenset, combinations(own | other, 2)))
        elif action == "confirm":
            confirmed.add(own)
        else:
            together, apart = together - across, apart | across
        return Said(together, apart, confirmed)

    def check(self, found):
        entity_of = {row: entity for entity in found for row in entity}
        assert all(entity_of[a] == entity_of[b] for a, b in self.together)
        assert all(entity_of[a] != entity_of[b] for a, b in self.apart)
        assert self.confirmed <= found


@pytest.mark.filterwarnings("ignore:labels has .* which breaks")
@pytest.mark.parametrize("options", [{}, {"must_agree": "town"}], ids=repr)
@pytest.mark.parametrize("seed", range(3))
def test_random_actions_hold_and_change_nothing_else(seed, options, tmp_path):
    rng, path, linker = np.random.default_rng(seed), tmp_path / "answers.csv", Linker("name", **options).fit(TABLE)
    widget, said, history = linker.label(path), Said(), []
    for _ in range(25):
        before = entities(linker)
        own, other = (sorted(before, key=min)[at] for at in rng.choice(len(before), 2, replace=False))
        action = rng.choice(
            ["join", "join", "keep apart", "take out", "take out", "confirm", "answer", "teach", "undo"]
        )
        arguments, expected = [min(own), min(other)], before
        if action == "join":
            expected = before - {own, other} | {own | other}
        elif action == "take out" and len(own) > 1:
            ticked = frozenset(rng.choice(sorted(own), rng.integers(1, len(own)), replace=False).tolist())
            arguments, expected = [sorted(ticked)], before - {own} | {ticked, own - ticked}
            own, other = ticked, own - ticked
        elif action == "confirm":
            arguments = [min(own)]
        elif action == "answer" and do(widget, "show", "questions", {})["page"]:
            arguments, expected = [bool(rng.integers(2))], None
        elif action == "teach" and do(widget, "preview")["preview"]:
            arguments, expected = [True], None
        elif action == "undo" and history:
            arguments = []
        elif action != "keep apart":
            continue

        state = do(widget, action, *arguments)
        if state["contradiction"]:
            do(widget, "settle", "earlier")
            expected = before
        elif action == "undo":
            said, expected = history.pop()
        else:
            history.append((said, before))
            said = said if expected is None else said.after(action, own, other)
        said.check(found := entities(linker))
        assert expected in (None, found)
        assert entities(Linker("name", labels=path, **options).fit(TABLE.sample(frac=1, random_state=seed))) == found
    assert entities(reloaded(linker, tmp_path)) == entities(linker)
    assert len(linker.consolidate()) == len(linker.drop_duplicates()) == len(entities(linker))


def test_keeping_a_row_from_one_entity_does_not_let_it_break_a_rule_in_another():
    table = frame("Oak Mill Bakery", "Zinc Quay Marine", "Harbour Books", "Oak Mill Bakery")
    table["town"] = [None, "York", None, "Hull"]
    linker = Linker("name", must_agree="town").fit(table[:3])
    do(linker.label(), "join", 0, 1)
    assert linker.fit(table).dedupe().tolist() == [0, 0, 1, 2]
    do(linker.label(), "keep apart", 3, 2)
    assert linker.dedupe().tolist() == [0, 0, 1, 2]


def test_the_ticked_one_of_equal_rows_leaves():
    linker = Linker("name").fit(TABLE)
    assert do(linker.label(), "take out", [0])["moved"] == "row 0 went to entity 0, which is new"
    assert linker.dedupe()[:4].tolist() == [0, 1, 1, 1]
    assert linker.consolidate()["town"][:2].tolist() == ["York", "Leeds"]
    assert linker.explain((1, 0)).verdict == "Not linked: your correction says so."
    assert linker.clusters()["rival"].fillna(-1)[0] != 1
    assert (1, 0) not in linker.match().index


def test_only_new_rows_join_a_confirmed_entity():
    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    do(widget, "take out", [0, 1, 2])
    do(widget, "confirm", 0)
    do(widget, "remove", 0)
    [entity] = do(widget, "show", "entities", {"search": "leeds oak"})["page"]["clusters"]
    assert (entity["isConfirmed"], entity["count"]) == (True, 3)
    ids = linker.fit(pd.concat([TABLE, frame("OAK MILL BAKERY")], ignore_index=True)).dedupe()
    assert ids.index[ids == 0].tolist() == [0, 1, 2, len(TABLE)]


@pytest.mark.filterwarnings("ignore:2 of .* labels are not used")
def test_a_join_outlasts_any_one_of_its_rows():
    linker = Linker("name").fit(TABLE)
    do(linker.label(), "join", 0, 5)
    for row in range(4):
        assert linker.fit(TABLE.drop(row)).dedupe()[[(row + 1) % 4, 5]].nunique() == 1


def test_a_dropped_action_goes_whole():
    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    do(widget, "confirm", 4)
    before, [_, _] = linker.labels_, do(widget, "join", 0, 4)["contradiction"]["answers"]
    [new] = [one for one in widget.state["contradiction"]["answers"] if one["new"]]
    assert do(widget, "settle", new["at"])["contradiction"] is None
    pd.testing.assert_frame_equal(linker.labels_, before)


def test_corrections_teach_only_when_asked_to():
    cards = frame(*(f"{name} Card {size} GB" for name in firms(30)["name"] for size in (32, 64)))
    linker = Linker("name").fit(cards)
    widget, untaught = linker.label(), len(entities(linker))
    for row in range(0, 16, 2):
        do(widget, "join", row, row + 1)
    corrected = entities(linker)
    assert len(corrected) == untaught - 8
    preview = do(widget, "preview")["preview"]
    assert entities(linker) == corrected
    do(widget, "teach", True)
    assert len(corrected - entities(linker)) == preview["changed"] > 10
    do(widget, "undo")
    assert entities(linker) == corrected


@pytest.mark.parametrize("relationship", ["auto", "1:1"])
def test_accept_shows_the_links_that_it_replaces_and_changes_no_other(relationship, tmp_path):
    left, right, _ = messy(40)
    linker = Linker("name", relationship=relationship).fit(left, right)
    widget, before = linker.label(tmp_path / "answers.csv"), set(linker.match().index)
    query = {"search": "row 0", "seeker": [0, 0], "sought": right["name"][1]}
    [offer] = do(widget, "show", "links", query)["page"]["items"][0]["sought"]["rows"]
    assert [text[:10] for text in offer["replaces"]] == ["left row 0", "left row 1"]
    do(widget, "accept", 0, 1)
    do(widget, "reject", 2, 2)
    again = Linker("name", relationship=relationship, labels=tmp_path / "answers.csv").fit(left, right)
    for one in (linker, again, reloaded(linker, tmp_path)):
        assert set(one.match().index) == before - {(0, 0), (1, 1), (2, 2)} | {(0, 1)}
        assert one.merge()["name_y"][0] == right["name"][1]
        assert one.summary()["links"] == len(before) - 2
    assert linker.match(left[:3]).index.tolist() == [(0, 1)]
    assert len(linker.audit(10)) == 10


def test_each_answer_is_found_changed_or_removed_after_a_restart(tmp_path):
    first = Linker("name").fit(TABLE).label(tmp_path / "answers.csv")
    do(first, "answer", False)
    do(first, "answer", None)
    do(first, "keep apart", 4, 5)
    linker = Linker("name").fit(TABLE)
    widget = linker.label(tmp_path / "answers.csv")
    entries = do(widget, "show", "answers", {})["page"]["entries"]
    assert [entry["kind"] for entry in entries] == ["Kept apart", "Different", "Unsure"]
    do(widget, "change", do(widget, "show", "answers", {"search": "boats"})["page"]["entries"][0]["at"])
    assert linker.dedupe()[4] == linker.dedupe()[5]
    for _ in range(3):
        do(widget, "remove", 0)
    assert linker.labels_.empty
    assert pd.read_csv(tmp_path / "answers.csv")["match"].isna().all()


def test_an_action_on_a_view_that_is_gone_is_passed_over():
    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    for _ in range(2):
        do(widget, "answer", True, turn=0)
    assert len(linker.labels_) == 1


def test_an_interrupt_gets_a_reply(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    with monkeypatch.context() as patched:
        patched.setattr(driver, "refit", interrupted)
        assert "interrupted" in do(widget, "join", 4, 5)["notes"][0]
    assert do(widget, "show", "entities", {})["progress"]["corrections"] == 1


def test_answers_and_corrections_read_no_table_again(monkeypatch):
    linker = Linker("name").fit(TABLE)
    monkeypatch.delattr(driver, "evidence_for_fitting")
    assert len(linker.teach(lambda a, b: True, 4).labels_) == 4
    assert do(linker.label(), "join", 4, 5)["notes"] == []


def test_dask_follows_the_corrections():
    dd = pytest.importorskip("dask.dataframe")
    import softlink.dask  # noqa: F401

    linker = Linker("name").fit(TABLE)
    widget = linker.label()
    do(widget, "take out", [0])
    do(widget, "join", 4, 5)
    assert (
        dd.from_pandas(TABLE, 3).softcard.dedupe(on="name", labels=linker.labels_).compute().tolist()
        == linker.dedupe().tolist()
    )
