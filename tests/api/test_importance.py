"""`importance` orders the questions, and changes no probability."""

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy, reloaded

from softlink import Linker

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, TRUTH = messy()
PAYEES = ["Halden Press", "Halden Press Journals", "Brisk Media", "Brisk Media North", "Zinc Quay", "Zinc Quay Marine"]


def fees(*amounts):
    return frame(*PAYEES).assign(paid=amounts)


def first_question(table, right=None):
    return Linker("name", importance="paid").fit(table, right).review(1).iloc[0]


@pytest.mark.parametrize("rich", range(3))
def test_the_first_question_is_about_the_money(rich):
    question = first_question(fees(*np.where(np.arange(6) // 2 == rich, [9000, 7000] * 3, 1)))
    assert {question["name_left"], question["name_right"]} == set(PAYEES[2 * rich : 2 * rich + 2])
    assert question["at_stake"] == 7000


def test_copies_add_up_and_a_debit_counts_by_its_size():
    table = pd.concat([fees(900, 900, 0, 0, None, None), *[fees(0, 0, -100, -100, 0, 0)] * 20], ignore_index=True)
    stakes = Linker("name", importance="paid").fit(table).review(3).set_index("name_left")["at_stake"]
    assert stakes[["Halden Press Journals", "Brisk Media North"]].tolist() == [900, 2000]


def test_between_two_tables_the_left_rows_amount_is_at_stake():
    question = first_question(fees(1, 1, 1, 500, 1, 1)[1::2], frame(*PAYEES[::2]))
    assert question[["name_left", "at_stake"]].tolist() == ["Brisk Media North", 500]


def test_amounts_are_read_as_people_write_them():
    table = fees("£1.50", "N/A", "(2,000.00)", "£3,000.00", None, "-")
    assert first_question(table)["at_stake"] == 2000


@pytest.mark.parametrize(("paid", "message"), [("lots", "'lots' in row 5"), (np.inf, "'inf' in row 5")])
def test_what_is_no_amount_is_refused(paid, message):
    with pytest.raises(ValueError, match=f"importance='paid' holds {message}"):
        first_question(fees(1, 2, 3, 4, 5, paid))
    with pytest.raises(KeyError, match="importance='paid' is not a column of the left table"):
        first_question(frame(*PAYEES), fees(*range(6)))


@pytest.mark.parametrize("on", ["name", None])
def test_it_changes_no_probability(on):
    left = LEFT.assign(paid=np.random.default_rng(0).pareto(1, len(LEFT)))
    taught = Linker(on, importance="paid").fit(left, RIGHT).teach(lambda a, b: (a.name, b.name) in TRUTH, 10)
    plain = Linker(on).fit(left, RIGHT, labels=taught.labels_)
    pd.testing.assert_frame_equal(taught.candidates_, plain.candidates_)


def test_the_summary_says_how_much_is_in_doubt(tmp_path):
    left = LEFT.assign(paid=0.0)
    candidates = Linker("name").fit(left, RIGHT.assign(name=RIGHT["name"].str[:7])).candidates_["probability"]
    doubtful = candidates[candidates.between(0.1, 0.9)].index.unique("left")
    left.loc[[doubtful[0], left.index.difference(doubtful)[0]], "paid"] = 25, 75
    linker = reloaded(Linker("name", importance="paid").fit(left, RIGHT.assign(name=RIGHT["name"].str[:7])), tmp_path)
    assert linker.summary()["share of paid in doubt"] == pytest.approx(0.25)
    assert linker.teach(lambda a, b: (a.name, b.name) in TRUTH, 6).summary()["share of paid in doubt"] == 0


def test_with_nothing_at_stake_there_are_still_questions():
    linker = Linker("name", importance="paid").fit(fees(*[0] * 6))
    assert len(linker.review(3)) == 3
    assert linker.summary()["share of paid in doubt"] == 0


@pytest.mark.parametrize("rich", range(3))
def test_the_widgets_lists_go_by_it(rich):
    pytest.importorskip("anywidget", reason="needs the widget extra")

    def page(linker, view):
        widget = linker.label()
        widget._receive(widget, {"action": "show", "with": [view, {}]}, [])
        return widget.state["page"]

    table = fees(*np.where(np.arange(6) // 2 == rich, 1e6, 1))
    assert page(Linker("name", importance="paid").fit(table), "entities")["clusters"][0]["row"] // 2 == rich
    left = LEFT.assign(paid=np.where(LEFT.index == rich, 1e9, 1))
    assert page(Linker("name", importance="paid").fit(left, RIGHT), "links")["items"][0]["own"]["row"] == rich
