import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker, evaluate, to_sheet

LEFT, RIGHT, TRUTH = messy()


def answered(pairs):
    return pairs.assign(match=pairs.index.isin(TRUTH))


def test_the_sample_is_seeded_and_shows_no_opinion():
    linker = Linker("name").fit(LEFT, RIGHT)
    sample = linker.audit(50, seed=1)
    pd.testing.assert_frame_equal(sample, linker.audit(50, seed=1))
    assert set(sample.index) != set(linker.audit(50, seed=2).index)
    assert (len(set(sample.index)), sample.attrs) == (50, {})
    assert sample.columns.tolist() == ["name_left", "name_right", "pair_key", "match"]
    linked = sample.index.isin(linker.match().index)
    assert (linked[1:] != linked[:-1]).sum() > 10


@pytest.mark.parametrize(
    "options",
    [
        {"min_score": 0.2},
        {"relationship": "1:1"},
        {"top_k": 1, "min_probability": 0},
        {"candidates": pd.MultiIndex.from_product([range(0, 65, 2), range(20)])},
    ],
)
def test_a_full_audit_of_links_is_exact(options):
    left = pd.concat([LEFT, LEFT[:5]], ignore_index=True)
    linker = Linker("name", **options).fit(left, RIGHT)
    sample, candidates = linker.audit(10_000), linker.candidates_.index
    assert sorted(sample.index) == sorted(candidates)
    true = evaluate(linker.match(), candidates[candidates.isin(TRUTH)])
    for _, figures in linker.accuracy(answered(sample)).items():
        assert figures.tolist() == pytest.approx(true[["precision", "recall"]].tolist())


def test_one_table_is_audited_by_its_clusters():
    table = frame("Oak Mill", "Oak Mil", "Oak Mills", "Elm Yard")
    linker = Linker("name", candidates=pd.MultiIndex.from_tuples([(3, 0)]), min_score=0.9)
    sample = linker.fit(table, labels=pd.Series({(1, 0): True, (2, 1): True})).audit()
    assert sorted(sample.index) == [(1, 0), (2, 0), (2, 1), (3, 0)]
    accuracy = linker.accuracy(sample.assign(match=sample.index.isin([(1, 0), (3, 0)])))
    assert accuracy["estimate"].tolist() == pytest.approx([1 / 3, 1 / 2])


def test_a_huge_cluster_is_never_listed():
    linker = Linker("name").fit(frame(*["Oak Mill"] * 30_000, "Zinc Quay"))
    accuracy = linker.accuracy(linker.audit(50, seed=0).assign(match=True))
    assert "50 of the 449,985,000 pairs within clusters" in accuracy.attrs["note"]
    assert accuracy.loc["precision"].tolist() == pytest.approx([1, 0.025 ** (1 / 50), 1], abs=0.005)


@pytest.mark.parametrize(
    ("options", "links"),
    [
        *(({"relationship": relationship}, 10_000) for relationship in ("m:1", "1:m", "1:1")),
        ({"top_k": 2}, 20_000),
        ({}, 10_000**2),
    ],
)
def test_the_pairs_of_copies_in_two_tables_are_never_listed(options, links):
    table = frame(*["Oak Mill"] * 10_000)
    linker = Linker("name", **options).fit(table, table)
    note = linker.accuracy(linker.audit(50, seed=0).assign(match=True)).attrs["note"]
    assert f"of the {links:,} links" in note
    assert f"of the {10_000**2 - links:,} other candidates" in note


def test_answers_come_back_through_a_sheet_to_a_saved_linker(tmp_path):
    linker = Linker("name").fit(LEFT, RIGHT)
    answers = answered(linker.audit(40, seed=0))
    to_sheet(answers, tmp_path / "audit.xlsx")
    linker.save(tmp_path / "saved")
    sheet = pd.read_excel(tmp_path / "audit.xlsx").sort_values("name_left")
    accuracy = Linker.load(tmp_path / "saved").accuracy(sheet)
    pd.testing.assert_frame_equal(accuracy, linker.accuracy(answers))
    assert (accuracy.index.tolist(), accuracy.columns.tolist()) == (
        ["precision", "recall"],
        ["estimate", "low", "high"],
    )
    assert all("never" in shown for shown in (repr(accuracy), accuracy._repr_html_()))
    assert linker.accuracy(sheet[:10]).loc["precision", "low"] < accuracy.loc["precision", "low"]


def test_what_is_no_answered_random_sample_is_refused():
    linker = Linker("name").fit(LEFT, RIGHT)
    sample, review = answered(linker.audit(20, seed=0)), answered(linker.review(5))
    for answers, message in [
        (review, "not random"),
        (pd.concat([sample.reset_index(), review.reset_index()[["pair_key", "match"]]]), "not random"),
        (sample.drop(columns="pair_key"), "no pair_key"),
        (linker.audit(20), "no answer"),
        (sample["match"], "whole table"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            linker.accuracy(answers)


def test_answers_that_were_labels_or_are_about_another_result():
    answers = answered(Linker("name").fit(LEFT, RIGHT).audit(20, seed=0))
    taught = Linker("name").fit(LEFT, RIGHT, labels=answers)
    with pytest.warns(UserWarning, match="20 of these answers were also used as labels"):
        taught.accuracy(answers)
    with pytest.warns(UserWarning, match="another result"):
        Linker("name", min_score=0.1).fit(LEFT, RIGHT).accuracy(answers)
    # A fresh sample is fair, even where it happens on a labelled pair.
    assert taught.accuracy(answered(taught.audit(10_000))).loc["precision", "low"] > 0.9


@pytest.mark.parametrize("right", [None, frame()])
def test_nothing_to_audit(right, tmp_path):
    linker = Linker("name").fit(frame("Oak Mill"), right)
    for pairs in (linker.audit(), linker.review()):
        to_sheet(pairs, tmp_path / "empty.xlsx")
        assert pd.read_excel(tmp_path / "empty.xlsx").empty
