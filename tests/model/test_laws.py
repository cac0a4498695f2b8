"""Changes that must not hurt, on generated tables."""

import warnings

import numpy as np
import pandas as pd
import pytest
from samples import firms, messy, pairs, typo

import softlink
from softlink import Linker

JUNK = {
    "empty": lambda table, rng: None,
    "constant": lambda table, rng: "active",
    "copied": lambda table, rng: table["name"],
    "id": lambda table, rng: rng.integers(10**6, 10**7, len(table)),
    "date": lambda table, rng: pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 3000, len(table)), "D"),
}


def hard(rows=240, seed=0):
    """Return tables with three typos in each right name, in which row n is the same firm for two thirds."""
    (left, right, truth), rng = messy(rows, seed), np.random.default_rng(seed)
    return left, right.assign(name=[typo(typo(name, rng), rng) for name in right["name"]]), truth


def to_fit(left, right, truth, one_table):
    """Return the tables, stacked as one if asked, and their true pairs."""
    right = right.set_axis(right.index + 1000)
    truth = [(i + 1000, i) if one_table else (i, i + 1000) for i, _ in truth]
    return ([pd.concat([left, right])] if one_table else [left, right]), truth


def f1(left, right, truth, on, **options):
    """Return the F1 of linking two tables, and that of deduplicating them as one."""
    entities = pd.Series(np.r_[: len(left), : len(truth), len(left) : len(left) + len(right) - len(truth)])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "softlink left out 'junk'")
        links = left.softcard.match(right, on=on, **options)
        ids = pd.concat([left, right], ignore_index=True).softcard.dedupe(on=on)
    return np.array([softlink.evaluate(links, truth)["f1"], softlink.evaluate(ids, entities)["f1"]])


@pytest.mark.parametrize("junk", JUNK)
def test_a_junk_column_does_no_harm(junk):
    (left, right, truth), rng = hard(), np.random.default_rng(1)
    plain = f1(left, right, truth, "name")
    left, right = (table.assign(junk=JUNK[junk](table, rng)) for table in (left, right))
    assert plain.min() > 0.9
    assert (f1(left, right, truth, ["name", "junk"]) >= plain - 0.03).all()


def test_all_columns_do_as_well_as_the_first():
    assert (f1(*hard(), ["name", "town", "phone"]) >= f1(*hard(), "name") - 0.01).all()


def test_stating_the_true_relationship_does_no_harm():
    assert f1(*hard(), "name", relationship="1:1")[0] >= f1(*hard(), "name")[0] - 0.01


@pytest.mark.parametrize("one_table", [False, True])
def test_true_answers_do_no_harm(one_table):
    tables, truth = to_fit(*hard(), one_table)
    before = Linker("name").fit(*tables)
    asked = before.review(20).index
    after = Linker("name", labels=pd.Series(asked.isin(truth), asked)).fit(*tables)
    without, with_answers = (softlink.evaluate(linker.match(), truth)["f1"] for linker in (before, after))
    assert with_answers >= without - 0.01


PICKED_BY_ANSWER = {
    "known matches": lambda match, linked: match & (np.arange(len(match)) % 2 == 0),
    "missed matches": lambda match, linked: match & ~linked,
    "mistakes": lambda match, linked: match != linked,
    "matches and wrong links": lambda match, linked: match | linked,
}


@pytest.mark.parametrize("picked", PICKED_BY_ANSWER)
@pytest.mark.parametrize("one_table", [False, True])
def test_labels_that_were_picked_by_their_answers_do_no_harm(picked, one_table):
    left, right, truth = hard(600)
    # No matcher could get these right: partners that kept one word of their name, and namesakes.
    right.loc[:99, "name"] = right["name"][:100].str.split().str[0] + " Holdings"
    tables, truth = to_fit(left, right, truth[:-20], one_table)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "softlink is unsure")
        before = Linker("name").fit(*tables)
        found = before.candidates_.index
        match = pd.Series(found.isin(truth), found)
        labels = match[PICKED_BY_ANSWER[picked](match, found.isin(before.match().index))]
        after = Linker("name", labels=labels).fit(*tables)
    without, with_labels = (softlink.evaluate(linker.match(), truth)["f1"] for linker in (before, after))
    assert len(labels) >= 5
    assert with_labels >= without


@pytest.mark.parametrize("on", ["name", ["name", "town", "phone"]])
@pytest.mark.parametrize("fitted_on_both", [False, True])
def test_a_row_is_looked_up_the_same_alone_as_in_a_batch(on, fitted_on_both):
    left, right, _ = hard(90)
    linker = Linker(on).fit(*([left[30:], right] if fitted_on_both else [right]))
    rows = pd.concat([left[:8], left[:2], left[-2:]], ignore_index=True)
    alone = pd.concat([linker.match(rows[at : at + 1]) for at in range(len(rows))])
    batch = linker.match(rows)
    assert len(batch) >= 8
    assert pairs(alone) == pairs(batch)
    assert alone["probability"].tolist() == pytest.approx(batch["probability"].tolist(), abs=1e-5)


def test_a_batch_larger_than_the_reference_changes_no_probability():
    left, right, _ = hard(400)
    linker = Linker(["name", "town", "phone"]).fit(right[:20])
    few, batch = linker.match(left[:10]), linker.match(left)
    assert len(few) >= 8
    pd.testing.assert_frame_equal(few, batch.loc[:9], atol=1e-6, rtol=0)


def test_equal_rows_link_however_few_have_a_partner():
    names = firms(2003)[["name"]]
    left, right = names[:1003], names[1000:]
    assert pairs(left.softcard.match(right, on="name")) == [(row, row) for row in (1000, 1001, 1002)]
