import io
from contextlib import redirect_stderr
from itertools import product

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, reloaded, typo, word

from softlink import Linker, evaluate

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, TRUTH = messy(150)


def by_truth(a, b):
    return (a.name, b.name) in TRUTH


def offers(products=60):
    """Products in two sizes and two spellings. Only the user knows whether the size makes another thing."""
    rng, rows = np.random.default_rng(0), []
    for (number, name), size in product(enumerate(firms(products, 1)["name"]), (32, 64)):
        rows += [(f"{text} card {size} GB", number, f"{number}/{size}") for text in (name, typo(name, rng))]
    return pd.DataFrame(rows, columns=["name", "model", "item"])


def words(count):
    rng = np.random.default_rng(3)
    return [word(rng) for _ in range(count)]


def by_column(column):
    return lambda a, b: a[column] == b[column]


@pytest.mark.parametrize("thing", ["model", "item"])
def test_twenty_answers_settle_what_the_rows_cannot(thing):
    table = offers()
    linker = Linker("name").fit(table)
    assert linker.teach(by_column(thing)) is linker
    found = evaluate(linker.dedupe(), table[thing])
    assert found["f1"] > 0.95
    assert [linker.precision_, linker.recall_] == pytest.approx(found[["precision", "recall"]].tolist(), abs=0.15)
    assert (len(linker.labels_), "doubt" in linker.summary()) == (20, False)


def test_the_same_answers_picked_by_the_user_teach_nothing():
    table = offers()
    linker = Linker("name").fit(table)
    before = linker.dedupe().nunique()
    picked = pd.Series(True, pd.MultiIndex.from_arrays([np.arange(2, 80, 4), np.arange(0, 80, 4)]))
    assert before - linker.fit(table, labels=picked).dedupe().nunique() <= 20
    assert "more answers" not in linker.summary()


@pytest.mark.parametrize("one_table", [True, False])
def test_the_labels_give_the_same_result_again(one_table, tmp_path):
    tables, judge = ([offers()], by_column("model")) if one_table else ([LEFT, RIGHT], by_truth)
    linker = Linker("name").fit(*tables).teach(judge, 8).teach(judge, 7)
    linker.labels_.to_csv(tmp_path / "answers.csv")
    from_file = Linker("name", labels=pd.read_csv(tmp_path / "answers.csv")).fit(*tables)
    assert len(linker.labels_) == 15
    for other in (from_file, reloaded(linker, tmp_path), reloaded(linker, tmp_path).fit(*tables)):
        pd.testing.assert_frame_equal(other.match(), linker.match())
        pd.testing.assert_frame_equal(other.labels_, linker.labels_)


def test_it_adds_to_earlier_labels_also_after_loading(tmp_path):
    linker = reloaded(Linker("name", labels=pd.Series({(0, 0): True, (1, 2): False})).fit(LEFT, RIGHT), tmp_path)
    labels = linker.teach(by_truth, 5).labels_["match"]
    assert (len(labels), labels[0, 0], labels[1, 2]) == (7, True, False)
    assert labels.tolist() == labels.index.isin(TRUTH).tolist() == labels.index.isin(linker.match().index).tolist()


def test_labels_whose_rows_are_away_are_listed_and_come_back():
    linker = Linker("name").fit(LEFT, RIGHT).teach(by_truth, 6)
    labels = linker.labels_
    with pytest.warns(UserWarning, match="labels are not used"):
        linker.fit(LEFT.drop(labels.index.get_level_values(0)[:2]), RIGHT)
    assert sorted(linker.labels_["pair_key"]) == sorted(labels["pair_key"])
    pd.testing.assert_frame_equal(Linker("name", labels=linker.labels_).fit(LEFT, RIGHT).labels_, labels)


@pytest.mark.parametrize("error", [KeyboardInterrupt, StopIteration, RuntimeError])
def test_the_answers_outlive_an_error(error):
    linker, seen = Linker("name").fit(LEFT, RIGHT), []

    def judge(a, b):
        if len(seen) == 4:
            raise error
        seen.append((a.name, b.name))
        return len(linker.match()) > 0 and by_truth(a, b)

    with pytest.raises(error):
        linker.teach(judge)
    assert sorted(linker.labels_.index) == sorted(seen)
    assert linker.summary()["labels"] == 4


def test_the_judge_gets_whole_rows_and_cannot_change_them():
    table = pd.DataFrame({"code": [70001, 70002], "price": [1.5, 2.5]}, index=["x", "y"])
    seen = []

    def judge(a, b):
        seen.append((a.name, b.name, a.to_dict(), type(a["code"])))
        a["code"] = 0
        return "no"

    linker = Linker("code", candidates="all").fit(table).teach(judge)
    assert seen == [("y", "x", {"code": 70002, "price": 2.5}, int)]
    assert linker.labels_[["code_left", "match"]].to_numpy().tolist() == [[70002, False]]


def test_what_the_judge_cannot_tell_is_no_label_and_is_not_asked_again():
    linker, seen = Linker("name").fit(LEFT, RIGHT), []
    for _ in range(2):
        linker.teach(lambda a, b: seen.append((a.name, b.name)), 5)
    assert (len(set(seen)), len(linker.labels_)) == (10, 0)


def test_no_question_follows_from_earlier_answers():
    mills, seen = frame("Oak Mill Bakery", "Oak Mil Bakery", "Oak Mill Bakers", "Oak Hill Bakery"), []
    Linker("name", candidates="all").fit(mills).teach(lambda a, b: seen.append(a) or True, 99)
    assert len(seen) == 3


def test_the_tables_are_not_read_for_each_answer():
    def cells_read(n):
        lengths = []
        linker = Linker("name", reader=lambda cells: lengths.append(len(cells)) or cells).fit(LEFT, RIGHT)
        linker.teach(by_truth, n)
        return len(lengths)

    assert cells_read(5) == cells_read(25)


def test_the_questions_do_not_depend_on_the_order_of_rows():
    def questions(table):
        labels = Linker("name").fit(table).teach(by_column("model"), 10).labels_
        return set(map(frozenset, labels[["name_left", "name_right"]].to_numpy()))

    assert questions(offers()) == questions(offers().sample(frac=1, random_state=0))


def test_a_batch_asks_once_about_each_merge():
    linker = Linker("name").fit(offers())
    batch, clusters = linker.review(20), linker.dedupe()
    across = [frozenset(clusters[list(pair)]) for pair in batch.index[~batch["linked"]]]
    assert len(across) == len(set(across)) > 0


@pytest.mark.parametrize("options", [{}, {"same_if": "code"}, {"previous": "id"}])
def test_an_answer_bears_on_the_whole_merge(options):
    spellings = "International Business Machines", "Armonk Mainframe Computing"
    names = [name[:at] + name[at + 1 :] for name in spellings for at in (1, 2, 3, 4, 5, -2, -3, -4)]
    table = frame(*names, *firms(30, 0)["name"]).assign(code=[*[None] * 44, "K7", "K7"], id=np.nan)
    linker = Linker("name", **options)
    assert linker.fit(table).dedupe()[:16].nunique() == 2
    assert linker.fit(table, labels=pd.Series({(12, 3): True})).dedupe()[:16].nunique() == 1


def test_the_summary_says_when_more_answers_are_unlikely_to_help():
    linker = Linker("name").fit(offers())
    assert "more answers" not in linker.summary()
    assert linker.teach(by_column("model"), 3).summary()["more answers"] == "may still help"
    assert linker.teach(by_column("model"), 100).summary()["more answers"] == "unlikely to help"


def test_the_explanation_shows_what_was_taught():
    linker = Linker("name").fit(offers()).teach(by_column("model"))
    pair = next(pair for pair in ((row + 2, row) for row in range(0, 240, 4)) if pair not in linker.labels_.index)
    assert "what your answers taught" in repr(linker.explain(pair))


def test_answers_that_fill_the_lists_of_neighbours_widen_the_search(tmp_path):
    towns = words(25)
    branches = [(f"{name} {town}", name) for name, town in product(firms(8, 2)["name"], towns)]
    left = pd.DataFrame(branches, columns=["name", "chain"])
    right = left.assign(name=left["name"] + " branch")
    linker = Linker("name", relationship="m:m").fit(left, right)
    before = len(linker.candidates_)
    links = linker.teach(by_column("chain"), 30).match()
    assert len(links) > max(before, 0.9 * 8 * 25**2)
    pd.testing.assert_frame_equal(reloaded(linker, tmp_path).match(), links)


def test_known_matches_that_the_search_missed_widen_it():
    towns = words(30)
    table = frame(*(f"{name} {town}" for name, town in product(firms(4, 2)["name"], towns)))
    found = Linker("name").fit(table, table).candidates_.index
    missed = [pair for pair in product(range(30), repeat=2) if pair not in found][::40]
    wider = Linker("name").fit(table, table, labels=pd.Series(dict.fromkeys(missed, True))).candidates_
    assert len(wider) > 2 * len(found)


def test_progress_counts_the_answers():
    linker = Linker("name", progress=True)
    with redirect_stderr(io.StringIO()) as shown:
        linker.fit(LEFT, RIGHT).teach(by_truth, 7)
    assert "teaching" in shown.getvalue()
    assert "0/7" in shown.getvalue()


def test_bad_input():
    linker = Linker("name").fit(LEFT, RIGHT)
    for judge, n, message in [
        ("yes", 1, "judge must be a function"),
        (by_truth, 0, "n=0 must be a whole number"),
        (lambda a, b: 0.7, 1, "judge returned 0.7. It must return True, False, or None"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            linker.teach(judge, n)
    with pytest.raises(AttributeError, match="not fitted"):
        Linker("name").teach(by_truth)
    with pytest.raises(ValueError, match="not random"):
        linker.accuracy(linker.teach(by_truth, 3).labels_)
