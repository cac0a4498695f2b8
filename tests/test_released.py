"""A program written against release 0.1.0. It calls every public name and keyword, and must keep working as it is."""

import importlib
import inspect
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import softlink
from softlink import Explanation, Linker, SoftCardinality, evaluate, measures, metrics, similarity, soft_cardinality
from softlink.measures import (
    Aliases,
    Idf,
    QGrams,
    SoftTfIdf,
    TfIdf,
    Tokenizer,
    Tversky,
    Vectors,
    WholeString,
    normalize,
)

NAMES = ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books", "Birch Farm Dairy"]
LEFT = pd.DataFrame({"name": NAMES, "town": ["Leeds", "Hull", "Leeds", "York"]})
RIGHT = LEFT.assign(name=["Oak Mill Bakery", "Marine, Zinc Quay", "Elm Yard Boks", "Quarry Stone Tiles"], staff=7)
BOTH = pd.concat([LEFT, RIGHT[:3]], ignore_index=True)
TRUTH = pd.MultiIndex.from_tuples([(0, 0), (1, 1), (2, 2)])
EVERY_PAIR = pd.MultiIndex.from_product([range(4)] * 2)
LABELS = pd.Series(EVERY_PAIR.isin(TRUTH), EVERY_PAIR)
RUNNING = {"reader": "auto", "n_jobs": 1, "progress": False}
DEFAULTS = {
    **dict.fromkeys("on left_on right_on block_on candidates measure weights min_probability min_score".split()),
    **dict.fromkeys("top_k classifier labels n_jobs progress".split()),
    "relationship": "auto",
    "reader": "auto",
}
COMPARING = [
    {"on": None, "left_on": "name", "right_on": ["name"]},
    {"block_on": "town"},
    *({"candidates": candidates} for candidates in ("search", "all", EVERY_PAIR)),
    {"measure": "sc2"},
    {"measure": {"name": SoftCardinality()}},
    {"reader": None},
    {"reader": lambda column: column.str.upper()},
    {"n_jobs": -1, "progress": True},
]
LINKING = [
    DEFAULTS | {"on": "name"},
    {"on": ["name", "town"], "weights": [9, 1], "min_score": 0.6},
    {"on": ["name", "town"], "weights": {"name": 1, "town": 0}},
    {"min_probability": 0.5},
    {"top_k": 1},
    *({"relationship": name} for name in "1:1 m:1 1:m m:m one_to_one many_to_one one_to_many many_to_many".split()),
    {"labels": LABELS},
    {"labels": LABELS, "classifier": LogisticRegression()},
]


def are_true(links):
    return sorted(links.index) == TRUTH.tolist()


def test_the_version_and_the_signature_of_linker():
    assert isinstance(softlink.__version__, str)
    parameters = inspect.signature(Linker).parameters
    assert {name: parameters[name].default for name in DEFAULTS} == DEFAULTS


@pytest.mark.parametrize("keywords", COMPARING + LINKING, ids=lambda keywords: ",".join(keywords))
def test_each_keyword(keywords):
    keywords = {"on": "name", **keywords}
    assert are_true(LEFT.softcard.match(right=RIGHT, **keywords))
    assert are_true(Linker(**keywords).fit(left=LEFT, right=RIGHT).match())
    assert len(LEFT.softcard.merge(right=RIGHT, **keywords)) == 3
    assert LEFT.softcard.explain(right=RIGHT, pair=(0, 0), **keywords).linked


@pytest.mark.parametrize("keywords", COMPARING, ids=lambda keywords: ",".join(keywords))
def test_compare(keywords):
    assert LEFT.softcard.compare(right=RIGHT, missing_value=0, **{"on": "name", **keywords}).loc[(1, 1), "name"] == 1


def test_the_table_accessor():
    links = LEFT.softcard.match(RIGHT, "name")
    assert list(links) == ["score", "probability", "name_left", "name_right"]
    assert (links.index.names, links.attrs["relationship"]) == (["left", "right"], "1:1")
    assert 0 < links.attrs["cutoff"] < 1
    for how, rows in {"inner": 3, "left": 4, "right": 4, "outer": 5}.items():
        merged = LEFT.softcard.merge(RIGHT, how, "name", suffixes=("", "_r"))
        assert (len(merged), list(merged)) == (rows, ["name", "town", "name_r", "town_r", "staff", *list(links)[:2]])
    assert sorted(BOTH.softcard.match(on="name").index) == [(4, 0), (5, 1), (6, 2)]
    assert BOTH.softcard.dedupe("name", **RUNNING).tolist() == [0, 1, 2, 3, 0, 1, 2]
    for keep, kept in {"first": [0, 1, 2, 3], "last": [3, 4, 5, 6], "complete": [3, 4, 5, 6]}.items():
        assert BOTH.softcard.drop_duplicates("name", keep=keep).index.tolist() == kept
    assert BOTH.softcard.drop_duplicates(on="name", keep="central", ignore_index=True).index.tolist() == [0, 1, 2, 3]


def test_the_series_accessor():
    scores = LEFT["name"].softcard.similarity(other=RIGHT["name"][:2], measure="sc2", missing_value=-1, **RUNNING)
    assert scores.tolist() == [1, 1, -1, -1]
    assert LEFT["name"].softcard.search(query="quay", top_k=1, measure="tfidf", **RUNNING).index.tolist() == [1]


def test_a_linker_of_two_tables(tmp_path):
    linker = Linker("name").fit(LEFT, RIGHT)
    assert are_true(linker.match(left=LEFT[:3], right=RIGHT[:3]))
    assert linker.match(LEFT.loc[1]).index.tolist() == [(1, 1)]
    assert linker.match({"name": NAMES[1]}).index.tolist() == [(0, 1)]
    assert len(linker.merge(left=LEFT, right=RIGHT, how="left", suffixes=("_a", "_b"))["name_b"]) == 4
    assert TRUTH.isin(linker.candidates_.index).all()
    assert (linker.relationship_, linker.weights_.to_dict()) == ("1:1", {"name": 1})
    assert all(0 < figure <= 1 for figure in (linker.cutoff_, linker.precision_, linker.recall_))
    summary = linker.summary()
    assert summary[["left rows", "right rows", "links", "relationship", "weight of name"]].tolist() == [
        4,
        4,
        3,
        "1:1",
        1,
    ]
    assert {"candidates", "cut-off", "estimated precision", "estimated recall"} <= set(summary.index)

    asked = linker.review(n=2)
    assert {"score", "probability", "name_left", "name_right", "match"} <= set(asked)
    asked["match"] = asked.index.isin(TRUTH)
    linker.fit(LEFT, RIGHT, labels=asked).save(path=tmp_path / "saved")
    assert are_true(Linker.load(path=str(tmp_path / "saved")).match())


def test_a_linker_of_one_table():
    linker = Linker("name").fit(BOTH)
    assert (linker.dedupe().name, linker.dedupe().nunique(), linker.summary()["rows"]) == ("cluster", 4, 7)
    assert linker.drop_duplicates(keep="first", ignore_index=True)["name"].tolist() == NAMES


def test_an_explanation():
    why = Linker("name").fit(LEFT, RIGHT).explain(pair=(2, 2), left=LEFT, right=RIGHT)
    assert isinstance(why, Explanation)
    assert isinstance(why, pd.DataFrame)
    assert {"column", "side", "token", "met", "affinity", "weight", "share", "left_over"} <= set(why)
    assert (why.pair, why.linked, why.lost_at) == ((2, 2), True, None)
    assert why["share"].sum() == pytest.approx(why.score)
    assert why.probability >= why.cutoff
    assert why.parts.loc["name", ["left", "right", "weight"]].tolist() == ["Elm Yard Books", "Elm Yard Boks", 1]
    assert {"similarity", "log_odds"} <= set(why.parts)
    assert {"score", "probability"} <= set(why.rivals)
    assert why.affinities["name"].loc["elm", "elm"] == 1


SCORES = {
    "sc1": 0.794068923,
    "sc2": 0.752226534,
    "sc3": 0.688335659,
    "bigrams": 0.6,
    "cosine": 0.577350269,
    "tfidf": 0.355256088,
    "soft_tfidf": 0.783627766,
    "levenshtein": 0.263157895,
    "jaro_winkler": 0.603967305,
    "digits": 0.263157895,
    "amount": 0.8,
}


@pytest.mark.parametrize("name", SCORES)
def test_a_named_measure_keeps_its_exact_score(name):
    a, b = ("80", "100") if name == "amount" else ("Oak Mills Bakery", "Bakery, Oak Mill Ltd")
    assert similarity(a=a, b=b, measure=name, reader="auto") == pytest.approx(SCORES[name], abs=1e-9)


def test_measures_and_their_parts():
    tokenizer = Tokenizer(lowercase=True, ngrams=1, normalizer=normalize, split=str.split)
    affinities = [
        *"bigrams trigrams jaro_winkler levenshtein osa exact".split(),
        QGrams(q=3),
        Aliases(table={"Bob": "Robert"}, value=0.9),
        Vectors(encode=lambda words: [[len(word), 1] for word in words], floor=0.1),
        {"Bob": "Robert"},
        lambda a, b: 0.0,
        ["exact", "bigrams"],
    ]
    built = [
        *(SoftCardinality(affinity=affinity) for affinity in affinities),
        *(SoftCardinality(weights=weights) for weights in ("idf", Idf(smooth=True, base=2), {"oak": 2}, None)),
        *(SoftCardinality(coefficient=name) for name in "cosine jaccard dice overlap containment".split()),
        SoftCardinality(p=1, coefficient=Tversky(alpha=1, beta=0), tokenizer=str.split),
        *(
            TfIdf(tf=tf, weights=None, coefficient="cosine", tokenizer=tokenizer)
            for tf in ("count", "binary", "sublinear")
        ),
        SoftTfIdf(affinity="osa", threshold=0.8, weights="idf", tokenizer=tokenizer),
        WholeString(affinity="levenshtein", tokenizer=tokenizer),
    ]
    assert [similarity("Oak Mill", "OAK MILL", measure) for measure in built] == [1] * len(built)
    assert all(list(measure.fit(NAMES, RIGHT["name"]).vocabulary_) == ["df", "weight"] for measure in built)
    assert TfIdf(weights=None, coefficient="dot").fit(["a b"]).transform(texts=["a a"]).loc[0, "a"] == 2
    assert (normalize(text="Café"), tokenizer("A b"), QGrams(2)("mill", "mill")) == ("Cafe", ["a", "b"], 1)
    assert soft_cardinality(elements=["a", "b"], affinity=lambda a, b: 1 if a == b else 0.5, p=1, weights=None) == 4 / 3
    assert (measures.soft_cardinality, measures.SoftCardinality) == (soft_cardinality, SoftCardinality)


def test_the_affinity_that_the_docs_showed():
    from softlink.measures import Affinity

    @dataclass(frozen=True)
    class SameInitial(Affinity):
        def _between(self, left, right):
            mine, theirs = (np.array([token[0] for token in side]) for side in (left, right))
            return lambda a, b: 1.0 * (mine[a] == theirs[b])

    class Halved(QGrams):
        def _between(self, left, right):
            whole = super()._between(left, right)
            return lambda a, b: whole(a, b) / 2

    measure = SoftCardinality(affinity=SameInitial(), weights=None)
    assert similarity("J Smith", "John Smith", measure) == 1
    assert LEFT.softcard.explain(RIGHT, on="name", measure=measure, pair=(2, 2)).score == 1
    assert Halved()("mill", "mills") == pytest.approx(1 / 3)


def test_metrics():
    scores = pd.Series(LABELS.to_numpy(float), EVERY_PAIR)
    assert evaluate(links=TRUTH[:1], truth=TRUTH, unordered=False)[["precision", "f1"]].tolist() == [1, 0.5]
    assert metrics.evaluate(pd.Series([0, 0, 1]), pd.Series([5, 5, 6]))["recall"] == 1
    assert {"precision", "recall"} <= set(metrics.precision_recall(scores=scores, truth=TRUTH))
    assert metrics.interpolated_average_precision(scores=scores, truth=TRUTH) == 1
    assert np.max(metrics.best_f1(scores=scores, truth=TRUTH)) == 1


def test_plots():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    plot, linker = importlib.import_module("softlink.plot"), Linker("name").fit(LEFT, RIGHT)
    axes = list(pyplot.subplots(4)[1])
    assert axes == [
        plot.probabilities(linker=linker, ax=axes[0]),
        plot.precision_recall(linker=linker, truth=TRUTH, ax=axes[1]),
        plot.affinities(explanation=linker.explain((2, 2)), column="name", ax=axes[2]),
        plot.cluster_sizes(clusters=BOTH.softcard.dedupe("name"), ax=axes[3]),
    ]


def test_recordlinkage():
    recordlinkage = pytest.importorskip("recordlinkage")
    from softlink.recordlinkage import SoftCompare, SoftIndex

    indexer = SoftIndex(left_on="name", right_on="name", k=2, verify_integrity=True, suffixes=("_1", "_2"), **RUNNING)
    assert TRUTH.isin(indexer.index(LEFT, RIGHT)).all()
    assert are_true(LEFT.softcard.match(RIGHT, on="name", candidates=recordlinkage.index.Block("town")))
    outputs = "score left_size right_size intersection cosine jaccard dice overlap".split()
    settings = {"corpus": [LEFT, RIGHT], "measure": "sc3", "threshold": 0.9, "missing_value": 0, "reader": "auto"}
    feature = SoftCompare(left_on="name", right_on="name", outputs=outputs, label="n", **settings)
    assert list(recordlinkage.Compare([feature]).compute(TRUTH, LEFT, RIGHT)) == [f"n_{name}" for name in outputs]
    assert SoftCompare("name", "name").compute(pairs=TRUTH[:2], x=LEFT, x_link=RIGHT).tolist() == [1, 1]


def test_dask():
    dd = pytest.importorskip("dask.dataframe")
    from softlink.dask import DaskAccessor

    table = dd.from_pandas(LEFT, 2)
    assert are_true(DaskAccessor(table).match(right=RIGHT, on="name", **RUNNING).compute())
    assert len(table.softcard.merge(right=RIGHT, how="left", on="name", suffixes=("", "_r")).compute()["name_r"]) == 4
    assert dd.from_pandas(BOTH, 2).softcard.dedupe(on="name").compute().tolist() == [0, 1, 2, 3, 0, 1, 2]
