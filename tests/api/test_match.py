import itertools

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, labelled, messy, pairs, typo
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import LinearSVC

import softlink
from softlink import Linker
from softlink._decide.links import choose
from softlink._runtime.work import Work

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize(
    "options", [{}, {"candidates": "all"}, {"block_on": "town"}, {"block_on": "town", "candidates": "search"}]
)
def test_finds_the_true_pairs(on, options):
    left, right, truth = messy(150)
    links = left.softcard.match(right, on=on, **options)
    assert set(truth) <= set(pairs(links))
    assert len(links) <= len(truth) + 1
    assert links["probability"].median() > 0.9


def test_shape_of_the_result():
    left, right = frame("Oak Mill").rename_axis("id"), pd.DataFrame({"firm": ["OAK MILL"]}).rename_axis("id")
    links = left.softcard.match(right, left_on="name", right_on="firm")
    assert type(links) is pd.DataFrame
    assert links.index.names == ["id_left", "id_right"]
    assert links.drop(columns="probability").iloc[0].to_dict() == {
        "score": 1,
        "name_left": "Oak Mill",
        "firm_right": "OAK MILL",
    }


def test_given_pairs_are_the_only_ones():
    left, right = frame("Oak Mill", "Oak Mill", "Zinc Quay"), frame("Oak Mill", "Zinc Quay")
    given = pd.MultiIndex.from_tuples([(2, 0), (1, 0), (1, 0)])
    assert pairs(left.softcard.match(right, on="name", candidates=given)) == [(1, 0)]
    assert pairs(left.softcard.compare(right, on="name", candidates=given)) == given.tolist()
    table = frame("Oak", "Oak", "Oak")
    assert table.softcard.dedupe(on="name", candidates=pd.MultiIndex.from_tuples([(0, 2), (1, 1)])).tolist() == [
        0,
        1,
        0,
    ]


def test_a_missing_block_value_is_no_block():
    table = frame(*["Oak Mill"] * 4).assign(town=[None, "Leeds", None, " leeds"])
    assert table.softcard.dedupe(on="name", block_on="town").tolist() == [0, 1, 2, 1]
    for candidates in (None, "search", "all", pd.MultiIndex.from_tuples([(2, 0), (3, 1), (1, 0)])):
        assert pairs(table.softcard.compare(on="name", block_on="town", candidates=candidates)) == [(3, 1)]


def test_search_within_blocks_looks_past_other_blocks():
    right = frame(*(f"Oak Mill {n}" for n in range(60)), "Oak Hill").assign(town=["A"] * 60 + ["B"])
    found = frame("Oak Mill").assign(town="B").softcard.compare(right, on="name", block_on="town", candidates="search")
    assert pairs(found) == [(0, 60)]


def test_overrides():
    left, right, _ = messy()
    every = Linker("name").fit(left, right).candidates_
    for column in ("score", "probability"):
        links = left.softcard.match(right, on="name", **{f"min_{column}": 0.2})
        assert set(pairs(links)) == set(pairs(every[every[column] >= 0.2]))
    assert left.softcard.match(right, on="name", min_probability=0, top_k=2).groupby(level=0).size().eq(2).all()


def test_column_weights_are_learned_or_given():
    left, right, _ = messy(200)
    learned = Linker(ALL).fit(left, right).weights_
    assert learned.sum() == pytest.approx(1)
    assert learned["town"] < learned[["name", "phone"]].min() / 1.5
    links = left.softcard.match(right, on=["name", "town"], weights={"name": 3, "town": 1})
    features = left.softcard.compare(right, on=["name", "town"], candidates=links.index)
    assert links["score"].tolist() == pytest.approx((features @ [0.75, 0.25]).tolist())


def test_a_rare_value_counts_for_more():
    left, right, _ = messy(200)
    left["town"] = right["town"] = ["Zennor", *(["London", "Leeds"] * 100)[1:]]
    linker = Linker(ALL).fit(left, right)
    rare, common = (linker.explain((row, row)).parts.loc["town", "log_odds"] for row in (0, 1))
    assert rare > 1.5 * common > 0


def test_values_in_the_wrong_column_still_count():
    people = firms(100)["name"].str.split(expand=True).set_axis(["first", "last", "trade"], axis=1)
    swapped = people.copy()
    swapped.loc[:4, ["first", "last"]] = people.loc[:4, ["last", "first"]].to_numpy()
    assert pairs(people.softcard.match(swapped, on=["first", "last"])) == [(row, row) for row in range(100)]


def test_relationship_is_inferred():
    rng, one = np.random.default_rng(0), firms(80)
    many = pd.concat([one] * 3, ignore_index=True).assign(name=lambda t: [typo(name, rng) for name in t["name"]])
    others = many[:160].assign(name=[typo(name, rng) for name in one["name"].tolist() * 2])
    for left, right, name, count in [
        (one, many[:80], "1:1", 80), (many, one, "m:1", 240), (one, many, "1:m", 240), (many, others, "m:m", 480),
    ]:  # fmt: skip
        links = left.softcard.match(right, on="name")
        assert links.attrs["relationship"] == name
        assert all(a % 80 == b % 80 for a, b in links.index)
        # With typos on both sides, a closer copy sometimes crowds a true partner out.
        assert len(links) >= (0.9 if name == "m:m" else 0.97) * count


@pytest.mark.parametrize("seed", range(10))
def test_one_to_one_is_an_optimal_assignment(seed):
    rng = np.random.default_rng(seed)
    merits = rng.random((5, 5)).round(2) * (rng.random((5, 5)) < 0.5)
    i, j = np.nonzero(merits)
    kept = choose(i, j, merits[i, j], (True, True), Work())
    assert len(set(i[kept])) == len(set(j[kept])) == len(kept)
    best = max(merits[range(5), order].sum() for order in itertools.permutations(range(5)))
    assert merits[i, j][kept].sum() == pytest.approx(best)


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_merge_is_pandas_merge_where_keys_are_equal(how):
    left = pd.DataFrame(
        {
            "a": ["zinc quay", "oak mill", "elm yard", "oak mill"],
            "n": [1, 2, 3, 4],
            "flag": True,
            "kind": pd.Categorical(list("wxyz")),
        },
        index=[9, 9, 3, 1],
    )
    right = pd.DataFrame(
        {"b": ["oak mill", "birch farm", "zinc quay"], "n": pd.array([5, 6, 7], "Int64"), "day": pd.Timestamp("2020")}
    )
    options = {"left_on": "a", "right_on": "b", "how": how, "suffixes": ("", "_r")}
    merged = left.softcard.merge(right, **options)
    pd.testing.assert_frame_equal(merged.iloc[:, :-2], left.merge(right, **options))
    assert merged["score"].notna().tolist() == (merged["a"] == merged["b"]).tolist()


@pytest.mark.parametrize(
    "classifier",
    [None, LogisticRegression(), RandomForestClassifier(20, random_state=0), LinearSVC(C=100), BernoulliNB()],
    ids=repr,
)
def test_classifiers_learn_from_labels(classifier):
    left, right, truth = messy(120)
    links = left.softcard.match(right, on=ALL, classifier=classifier, labels=labelled(left, right, truth))
    assert softlink.evaluate(links, truth)["f1"] > 0.95
    assert not hasattr(classifier, "classes_")


def test_labels_teach_what_the_tables_cannot():
    left, right, truth = messy(150)
    right["town"] = right["town"].where(right.index % 2 == 0, "Elsewhere")  # Another branch is another thing.
    labels = pd.Series({pair: pair[0] % 2 == 0 for pair in truth[:60]})
    before, after = (left.softcard.match(right, on=ALL, labels=given) for given in (None, labels))
    assert pairs(before) == truth
    assert pairs(after) == truth[::2]


@pytest.mark.parametrize(
    "options",
    [{}, {"relationship": "1:1"}, {"min_score": 0.9}, {"top_k": 1}, {"block_on": "name"}, {"min_probability": 0}],
)
def test_a_known_pair_is_final(options):
    left, right = frame("Oak Mill", "Oak Mill", "IBM"), frame("Oak Mill", "Big Blue")
    links = left.softcard.match(right, on="name", labels=pd.Series({(0, 0): False, (2, 1): True}), **options)
    assert pairs(links) == [(1, 0), (2, 1)]
    assert links["probability"].iloc[-1] == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"on": None}, ValueError, "pass on="),
        ({"on": []}, ValueError, "on is empty"),
        ({"on": {"name"}}, TypeError, "on takes"),
        ({"left_on": "name"}, ValueError, "not both"),
        ({"on": None, "left_on": ["name"] * 2, "right_on": "name"}, ValueError, "left_on has 2"),
        ({"block_on": "twn"}, KeyError, "block_on='twn'"),
        ({"right": [1]}, TypeError, "right must be a pandas DataFrame, not list"),
        ({"right": pd.Series(["a"])}, TypeError, "to_frame"),
        ({"measure": "sc4"}, ValueError, "measure='sc4'"),
        ({"measure": {"nam": "sc1"}}, KeyError, "measure names 'nam'"),
        ({"measure": len}, TypeError, "measure="),
        ({"weights": [1, 2]}, ValueError, "weights must give one number"),
        ({"weights": [-1]}, ValueError, "weights=-1"),
        ({"weights": "idf"}, TypeError, "weights must be"),
        ({"candidates": "every"}, ValueError, "candidates='every'"),
        ({"candidates": [(0, 0)]}, TypeError, "candidates must be"),
        ({"candidates": pd.MultiIndex.from_tuples([(0, 5)])}, KeyError, "candidates names 5.*right table"),
        ({"min_score": 80}, ValueError, "min_score=80.*0 to 1"),
        ({"min_probability": "high"}, TypeError, "min_probability='high'"),
        ({"relationship": "1:n"}, ValueError, "relationship='1:n'"),
        ({"top_k": 0}, ValueError, "top_k=0"),
        ({"top_k": 1.5}, TypeError, "top_k=1.5"),
        ({"n_jobs": 0}, ValueError, "n_jobs=0"),
        ({"progress": "yes"}, TypeError, "progress='yes'"),
        ({"reader": "raw"}, ValueError, "reader='raw'"),
        ({"classifier": LogisticRegression}, TypeError, "classifier=.*instance"),
        ({"classifier": LogisticRegression()}, ValueError, "pass labels="),
        ({"labels": [True]}, TypeError, "labels must be"),
        ({"labels": pd.Series([True])}, TypeError, "labels must be on a MultiIndex"),
        ({"labels": pd.Series({(0, 0): "maybe"})}, ValueError, "labels has 'maybe'"),
        (
            {"labels": pd.Series([True, False], pd.MultiIndex.from_tuples([(0, 0)] * 2))},
            ValueError,
            "both True and False",
        ),
        ({"min_scor": 0.5}, TypeError, "Did you mean 'min_score'"),
    ],
)
def test_errors_name_the_argument(options, error, message):
    with pytest.raises(error, match=message):
        frame("Oak").softcard.match(**{"right": frame("Oak"), "on": "name", **options})
