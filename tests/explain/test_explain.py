import math
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker, SoftCardinality
from softlink.measures import QGrams

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize("labels", [None, pd.Series({(9, 9): True, (8, 7): False})])
@pytest.mark.parametrize("pair", [(0, 0), (1, 1), (3, 4), (50, 55)])
def test_the_parts_add_up(on, labels, pair):
    left, right, _ = messy()
    linker = Linker(on, labels=labels).fit(left, right)
    why = linker.explain(pair)
    assert why["share"].sum() == pytest.approx(why.score)
    assert 1 / (1 + math.exp(-why.parts["log_odds"].sum())) == pytest.approx(why.probability, abs=1e-4)
    assert why.linked == (pair in linker.match().index)
    if pair in linker.candidates_.index:
        assert [why.score, why.probability] == pytest.approx(linker.candidates_.loc[pair].tolist()[:2])


def test_tokens():
    why = frame("Oak Mill").softcard.explain(frame("Mills Oak Ltd"), on="name", pair=(0, 0), measure="sc2")
    assert isinstance(why, pd.DataFrame)
    assert type(why.head()) is pd.DataFrame
    left = why[why["side"] == "left"]
    assert left[["token", "met", "affinity", "weight"]].to_numpy().tolist() == [
        ["oak", "oak", 1, 1],
        ["mill", "mills", 4 / 6, 1],
    ]
    assert left["share"].tolist() == pytest.approx([0.5 / 6**0.5, 4 / 13 / 6**0.5])
    assert why.loc[why["left_over"], "token"].tolist() == ["ltd"]


@pytest.mark.parametrize(
    ("pair", "options", "stage"),
    [
        ((0, 0), {}, None),
        ((0, 0), {"block_on": "town"}, "blocking"),
        ((0, 0), {"candidates": pd.MultiIndex.from_tuples([(0, 1)])}, "blocking"),
        ((0, 2), {}, "search"),
        ((1, 3), {}, "probability"),
        ((0, 1), {}, "rival"),
        ((0, 1), {"min_score": 0.3, "top_k": 1}, "rival"),
        ((0, 0), {"labels": pd.Series({(0, 0): False})}, "label"),
        ((0, 4), {}, "missing"),
    ],
)
def test_the_stage_that_lost_a_pair(pair, options, stage):
    left = frame("Oak Mill Bakery", "The Kiln").assign(town="Leeds")
    right = frame("Oak Mill Bakery", "Oak Mill Bakery North", "Zinc Quay", "The Northern Rope Company", None)
    why = left.softcard.explain(right.assign(town="York"), on="name", pair=pair, **options)
    assert (why.lost_at, why.linked) == (stage, stage is None)
    assert repr(why).startswith("Not linked" if stage else "Linked")
    if stage == "rival":
        assert why.rivals.index[0] == (0, 0)


def test_within_one_table_either_order_and_copies():
    linker = Linker("name").fit(frame("Oak Mill Bakery", "Oak Mil Bakery", "OAK MILL BAKERY"))
    assert linker.explain((0, 1)).probability == linker.explain((1, 0)).probability > 0.5
    assert (linker.explain((0, 2)).probability, linker.explain((0, 2)).score) == (1, 1)


def test_users_text_stays_text():
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attrs):
            seen.update([tag, *dict(attrs)])

    seen, nasty = set(), '<script>x</script>" onclick="y'
    table = pd.DataFrame({nasty: [nasty, nasty + " z", nasty + "w"]}, index=[nasty, "<img>", "b"])
    for measure in ("sc3", "bigrams", SoftCardinality(tokenizer=str.split)):
        linker = Linker(nasty, measure=measure)
        Tags().feed(linker._repr_html_())
        Tags().feed(linker.fit(table)._repr_html_() + linker.explain((nasty, "<img>"))._repr_html_())
    assert "table" in seen
    assert not seen & {"script", "img", "onclick", "src", "href"}


@pytest.mark.parametrize(
    ("pair", "error"), [(0, TypeError), ((0, 9), KeyError), ((0, 0), ValueError), ((0, 1), ValueError)]
)
def test_bad_pairs(pair, error):
    with pytest.raises(error, match="pair"):
        frame("a", "b", "c").set_axis([0, 1, 1]).softcard.explain(on="name", pair=pair)


@pytest.mark.parametrize("relationship", ["auto", "m:1", "1:m", "1:1"])
def test_a_pair_has_one_probability_wherever_it_is_shown(relationship):
    left, right = frame("Oak Mill", "Oak Mills", "Oak Mills"), frame(*["Oak Mill"] * 4, "Oak Hill")
    linker = Linker("name", relationship=relationship).fit(left, right)
    probability = linker.candidates_["probability"]
    for pair in probability.index:
        why = linker.explain(pair)
        assert why.probability == probability[pair]
        assert 1 / (1 + math.exp(-why.parts["log_odds"].sum())) == pytest.approx(why.probability, abs=1e-4)
        for shown in (why.rivals, linker.review(), linker.match()):
            assert shown["probability"].tolist() == probability[shown.index].tolist()


def test_long_cells_are_explained_without_trying_every_pair_of_words(monkeypatch):
    def counting(self, left, right):
        def lookup(a, b):
            tried.append(len(a))
            return whole(a, b)

        whole = between(self, left, right)
        return lookup

    rng, tried, between = np.random.default_rng(0), [], QGrams.between
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrst"), (1500, 9))]
    slips = [word[: at % 9] + "z" + word[at % 9 + 1 :] for at, word in enumerate(words)]
    linker = Linker("name").fit(frame(" ".join(words)), frame(" ".join(reversed(slips))))
    monkeypatch.setattr(QGrams, "between", counting)
    why = linker.explain((0, 0))
    assert dict(zip(why["token"], why["met"], strict=True)) == dict(zip(words + slips, slips + words, strict=True))
    assert why["share"].sum() == pytest.approx(why.score)
    assert why.affinities["name"].shape == (40, 40)
    assert 0 < sum(tried) < 50 * len(why)
