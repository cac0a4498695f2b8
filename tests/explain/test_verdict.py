import pickle
import re

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker

LEFT = frame("Oak Mill Bakery", "The Kiln").assign(town="Leeds")
RIGHT = frame("Oak Mill Bakery", "Oak Mill Bakery North", "Zinc Quay", "The Northern Rope Company", None).assign(
    town="York"
)
CHAIN = frame("Oak Mill", "Oak Mill Bakery", "Mill Bakery")


def labels(answers):
    return {"labels": pd.Series(answers)}


@pytest.mark.parametrize(
    ("pair", "options", "verdict"),
    [
        ((0, 0), {}, r"Linked: the probability is .*%, mainly because of .*"),
        ((0, 1), {"min_score": 0.3}, r"Linked: the score, 0\.\d+, reaches min_score=0\.3"),
        ((1, 3), {"min_probability": 0}, r"Linked: the probability is only .*, but that reaches min_probability=0"),
        ((1, 2), labels({(1, 2): True}), "Linked: you labelled this pair a match"),
        ((0, 0), labels({(0, 0): False}), "Not linked: you labelled this pair as no match"),
        ((0, 0), {"must_agree": "town"}, "Not linked: the rows break the rule must_agree='town'"),
        ((0, 0), {"block_on": "town"}, "Not linked: block_on='town' asks for equal values, .*"),
        ((0, 0), {"candidates": pd.MultiIndex.from_tuples([(0, 1)])}, "Not linked: .* candidates that you gave"),
        ((0, 2), {}, "Not linked: the search did not find this pair, .*"),
        ((0, 4), {}, "Not linked: no compared column has a value in both rows"),
        ((1, 3), {}, "Not linked: the probability, .*, is below the cut-off of .*, (mainly )?because .*"),
        ((0, 1), {"min_score": 0.99}, r"Not linked: the score, 0\.\d+, is below min_score=0\.99"),
        (
            (0, 1),
            {"min_score": 0.3, "top_k": 1},
            r"Not linked: left row 0 is linked to right row 0 \(Oak Mill Bakery\) instead, .*, under top_k=1",
        ),
        (
            (0, 0),
            {"min_score": 0.3, "relationship": "m:1", **labels({(0, 2): True})},
            r"Not linked: you labelled left row 0 a match for right row 2 \(Zinc Quay\)",
        ),
    ],
)
def test_the_verdict_names_what_decided(pair, options, verdict):
    assert re.fullmatch(verdict + r"\.", LEFT.softcard.explain(RIGHT, on="name", pair=pair, **options).verdict)


def test_a_label_that_overrides_a_rule():
    with pytest.warns(UserWarning, match="must_agree"):
        why = LEFT.softcard.explain(RIGHT, on="name", pair=(0, 0), must_agree="town", **labels({(0, 0): True}))
    assert why.verdict.endswith("a label overrides must_agree='town'.")


@pytest.mark.parametrize(
    ("pair", "options", "verdict"),
    [
        ((0, 2), labels({(1, 0): True, (2, 1): True}), r"same cluster through row 1 \(Oak Mill Bakery\)"),
        ((0, 2), {"previous": pd.Series([7, 8, 7])}, "same cluster because both had the id 7 in previous"),
        ((0, 1), {"previous": pd.Series([7, 8, 9])}, "different clusters, because previous made them two entities"),
        ((0, 1), labels({(2, 1): True, (2, 0): False}), "different clusters, because you labelled row 2 and row 0"),
        ((0, 1), {"must_agree": "born", **labels({(2, 1): True})}, "different clusters, .* rule must_agree='born'"),
    ],
)
def test_where_the_cluster_tells_another_story(pair, options, verdict):
    linker = Linker("name", measure="cosine", min_score=0.6, **options).fit(CHAIN.assign(born=[1971, None, 1984]))
    why, clusters = linker.explain(pair), linker.dedupe()
    assert re.search(verdict, why.verdict)
    assert why.same_cluster == (clusters[pair[0]] == clusters[pair[1]]) != why.linked


@pytest.mark.parametrize("options", [{}, {"relationship": "1:1"}, {"relationship": "1:m", "min_probability": 0.01}])
def test_the_explanation_agrees_with_the_result(options):
    left, right, _ = messy(24)
    left = pd.concat([left, left[:2], left[2:4].assign(town="Leeds")], ignore_index=True)
    linker = Linker(["name", "town"], **options).fit(left, right)
    links = linker.match().index
    for pair in linker.candidates_["probability"].nlargest(30).index:
        why = linker.explain(pair)
        assert why.verdict.startswith("Linked") == (pair in links)
        if won := re.search(r"(left|right) row (\d+) is linked to \w+ row (\d+)", why.verdict):
            assert (int(won[2]), int(won[3]))[:: 1 if won[1] == "left" else -1] in links


def test_the_views_are_in_plain_words_and_the_original_spelling():
    left, right, _ = messy()
    left.loc[0, "name"], right.loc[0, "name"] = "Harbor Tyres, Ltd", "HARBOUR Tyres"
    why = Linker(["name", "town", "phone"]).fit(left, right).explain((np.int64(0), np.int64(0)))
    assert "Harbor Tyres, [Ltd]" in repr(why)
    assert "HARBO[U]R Tyres" in repr(why)
    for view in (repr(why), why._repr_html_(), repr(why.pair)):
        assert not re.search(r"all text|these tables|np\.|weight|\bnan\b", view)
    assert repr(pickle.loads(pickle.dumps(why))) == repr(why)


def test_the_waterfall_ends_at_the_probability():
    linker = Linker(["name", "town"]).fit(*messy()[:2])
    why = linker.explain(linker.review(1).index[0])
    [waterfall] = [section for section in repr(why).split("\n\n") if section.startswith("Evidence")]
    assert "starting odds" in waterfall.splitlines()[1]
    assert float(re.findall(r"([\d.]+)%", waterfall)[-1]) == pytest.approx(100 * why.probability, abs=0.06)


def test_a_lead_over_rivals_is_worded_as_one():
    verdict = LEFT.softcard.explain(frame("Oakmill Bkrs", "Zinc Quay"), on="name", pair=(0, 0)).verdict
    assert verdict.endswith("mainly because of the likeness in name and the lack of a close rival.")
