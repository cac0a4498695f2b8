import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker

MILLS = frame("Oak Mill Bakery", "Oak Mil Bakery", "Oak Mill Bakers", "Oak Hill Bakery", "OAK HILL BAKERY")


@pytest.mark.parametrize("options", [{}, {"relationship": "1:1"}, {"min_score": 0.3}])
def test_the_decision_and_the_best_rival(options):
    left, right, _ = messy()
    linker = Linker("name", **options).fit(left, right)
    pairs, candidates = linker.review(1000), linker.candidates_["probability"]
    assert pairs["linked"].tolist() == pairs.index.isin(linker.match().index).tolist()
    for (i, j), row in pairs[:25].iterrows():
        rivals = {(a, b): p for (a, b), p in candidates.items() if (a == i) != (b == j)}
        assert row["rival_probability"] == max(rivals.values())
        named = {
            f"right row {b} ({right['name'][b]})" if a == i else f"left row {a} ({left['name'][a]})": probability
            for (a, b), probability in rivals.items()
        }
        assert named[row["rival"]] == row["rival_probability"]


def test_other_columns_come_from_whichever_table_has_them():
    linker = Linker("name").fit(frame("Oak Mill").assign(town="Leeds", staff=7), frame("Oak Mills").assign(town="York"))
    for pairs in (linker.review(columns=["town", "staff", "name"]), linker.audit(columns=["town", "staff", "name"])):
        shown = pairs.filter(regex="_(left|right)").iloc[0].tolist()
        assert shown == ["Oak Mill", "Oak Mills", "Leeds", "York", 7]
    assert linker.review()["rival"].isna().all()
    with pytest.raises(KeyError, match=r"columns='twon'.*Did you mean 'town'"):
        linker.review(columns="twon")


def test_what_answers_settle_in_one_table_is_not_asked():
    def asked(labels):
        return set(Linker("name", candidates="all").fit(MILLS, labels=pd.Series(labels)).review(99).index)

    assert asked({(1, 0): True, (2, 1): True}) == {(3, 0), (3, 1), (3, 2)}
    assert asked({(1, 0): True, (2, 1): True, (3, 2): False}) == set()


@pytest.mark.parametrize(("relationship", "open_pairs"), [("1:1", {(1, 1)}), ("m:1", {(1, 0), (1, 1)})])
def test_a_row_that_has_its_one_partner_is_not_asked_about(relationship, open_pairs):
    linker = Linker("name", relationship=relationship, candidates="all", labels=pd.Series({(0, 0): True}))
    assert set(linker.fit(MILLS[:2], MILLS[2:4].reset_index(drop=True)).review(99).index) == open_pairs


def test_given_candidates_may_share_their_best_rival():
    linker = Linker("name", candidates=pd.MultiIndex.from_product([[0], [1, 2, 3]])).fit(MILLS, MILLS)
    assert linker.review()["rival"].value_counts().tolist() == [2, 1]
