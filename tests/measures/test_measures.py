import math

import numpy as np
import pandas as pd
import plain
import pytest
from samples import frame, messy, pairs

import softlink
from softlink import similarity, soft_cardinality
from softlink.measures import Aliases, Idf, SoftCardinality, SoftTfIdf, TfIdf, Tokenizer, Tversky, Vectors
from softlink.measures._baselines import NAMED

LECTURE = pd.Series(
    {
        "D1": "Shipment of gold damaged in a fire",
        "D2": "Delivery of silver arrived in a silver truck",
        "D3": "Shipment of gold arrived in a truck",
    }
)
PLAIN_IDF = Idf(smooth=False, base=10)


def cats(a, b):
    return 0.7 if {a, b} == {"tiger", "lion"} else 0


def test_the_papers_example():
    assert round(soft_cardinality(["tiger", "lion", "eagle"], cats), 2) == 2.18


@pytest.mark.parametrize("p", [0, 1, 2.5])
def test_identity_gives_n_and_all_ones_gives_1(p):
    things = [object(), [1], {"a": 2}, 4]
    assert soft_cardinality(things, lambda a, b: a is b, p) == 4
    assert soft_cardinality(things, lambda a, b: 1, p) == 1


def test_weights_by_position_or_by_element():
    weights = {"tiger": 1, "lion": 2, "eagle": 5}
    for given in (weights, pd.Series(weights), [1, 2, 5], np.array([1, 2, 5])):
        assert soft_cardinality(list(weights), cats, 2, given) == pytest.approx(3 / 1.49 + 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"affinity": lambda a, b: 1.5}, "affinity.*1.5"),
        ({"affinity": lambda a, b: -0.1}, "from 0 to 1"),
        ({"affinity": lambda a, b: math.nan}, "nan"),
        ({"affinity": lambda a, b: None}, "None"),
        ({"p": -1}, "p=-1"),
        ({"weights": [1, -2]}, "weights=-2"),
        ({"weights": [1]}, "1 entries for 2"),
    ],
)
def test_bad_formula_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        soft_cardinality(["a", "b"], **{"affinity": cats, **arguments})


@pytest.mark.parametrize(
    ("coefficient", "expected"),
    [
        ("cosine", 2 / math.sqrt(12)),
        ("jaccard", 2 / 5),
        ("dice", 4 / 7),
        ("overlap", 2 / 3),
        ("containment", 2 / 3),
        (Tversky(1, 0.25), 2 / 3.5),
    ],
)
def test_coefficients(coefficient, expected):
    measure = SoftCardinality(affinity="exact", weights=None, coefficient=coefficient)
    assert similarity("a b c", "b c d e", measure) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("affinity", "alpha"),
    [
        ("bigrams", 4 / 7),
        ("trigrams", 2 / 6),
        ("jaro_winkler", 0.961111),
        ("levenshtein", 4 / 6),
        ("osa", 5 / 6),
        ("exact", 0),
    ],
)
def test_named_affinities(affinity, alpha):
    measure = SoftCardinality(p=1, affinity=affinity)
    assert similarity("martha", "marhta", measure) == pytest.approx(2 * alpha / (1 + alpha), abs=1e-6)


def test_baselines():
    assert similarity("oak mill", "mill oak", "bigrams") == pytest.approx(plain.affinity("oak mill", "mill oak"))
    assert similarity("a a b", "b c d", "cosine") == pytest.approx(1 / math.sqrt(6))
    assert similarity("kitten", "sitting", "levenshtein") == pytest.approx(4 / 7)
    assert similarity("martha x", "marhta y", SoftTfIdf(weights=None)) == pytest.approx(0.961111 / 2)
    assert similarity("martha x", "marhta y", SoftTfIdf(weights=None, threshold=0.97)) == 0


def test_aliases_combine_with_bigrams_and_reach_the_search():
    measure = SoftCardinality(affinity=["bigrams", Aliases({"Bob": "Robert", "St.": "Street"})], weights=None)
    assert similarity("Bob Smyth, High St", "Robert Smith, High Street", measure) > 0.85
    assert similarity("Bob Smyth, High St", "Robert Smith, High Street") < 0.55
    assert pairs(frame("Bob").softcard.match(frame("Alice", "Robert"), on="name", measure=measure)) == [(0, 1)]


def test_costly_affinities_see_each_pair_or_token_once():
    asked, encoded = [], []

    def function(a, b):
        asked.append(frozenset((a, b)))
        return 0.0

    def encode(tokens):
        encoded.append(tokens)
        return [[token in ("car", "auto"), token == "red", token == "old"] for token in tokens]

    left, right = frame(*["red car", "old car"] * 50), frame("red auto", "old red auto", None)
    measure = SoftCardinality(affinity=[function, Vectors(encode)])
    scores = left.softcard.compare(right, on="name", candidates="all", measure=measure, n_jobs=1)["name"]
    assert scores.notna().sum() == 200
    assert len(asked) == len(set(asked)) == 6
    assert encoded == [["red", "car", "old"], ["auto"]]
    assert similarity("red car", "auto red", SoftCardinality(affinity=Vectors(encode), weights=None)) == 1


def test_the_lectures_numbers():
    assert similarity(LECTURE["D1"], LECTURE["D3"], TfIdf("binary", None, "dot")) == 5
    measure = TfIdf(weights=PLAIN_IDF, coefficient="dot").fit(LECTURE)
    assert measure.vocabulary_.loc[["gold", "a", "silver"], "weight"].round(3).tolist() == [0.176, 0, 0.477]
    assert measure.vocabulary_.loc["gold", "df"] == 2
    vectors = measure.transform(LECTURE).sparse.to_dense()
    assert (round(vectors.iloc[1, 9], 3), round(vectors.iloc[0, 2], 3), vectors.columns[9]) == (0.954, 0.477, "silver")
    ranked = LECTURE.softcard.search("gold silver truck", measure=TfIdf(weights=PLAIN_IDF, coefficient="dot"))
    assert list(ranked.round(3).items()) == [("D2", 0.486), ("D3", 0.062), ("D1", 0.031)]


def test_sublinear_tf_word_order_and_case():
    assert similarity("a a a", "a", TfIdf("sublinear", None, "dot")) == pytest.approx(1 + math.log(3))
    ordered = TfIdf(weights=None, tokenizer=Tokenizer(ngrams=2))
    assert similarity("dog bites man", "man bites dog", ordered) == pytest.approx(3 / 5)
    assert similarity("US", "us", TfIdf(tokenizer=Tokenizer(lowercase=False))) == 0


def test_normaliser_and_tokenizer_can_be_replaced():
    assert similarity("Café", "Cafe", TfIdf(tokenizer=Tokenizer(normalizer=None))) == 0
    assert similarity("A&B", "A and B", TfIdf(tokenizer=Tokenizer(normalizer=lambda t: t.replace("&", " and ")))) == 1
    assert similarity("C++", "C#", TfIdf(tokenizer=str.split)) == 0


def test_a_fitted_measure_keeps_its_weights_and_new_tokens_are_rare():
    corpus = ["oak ltd", "elm ltd", "fir ltd"]
    expected = plain.cosine("yew ltd", "oak ltd", weight=plain.idf(corpus))
    assert similarity("yew ltd", "oak ltd", SoftCardinality().fit(corpus)) == pytest.approx(expected)


@pytest.mark.parametrize("measure", [name for name in NAMED if name != "amount"])
def test_every_measure_serves_every_entry_point(measure):
    left, right, truth = messy(30)
    links = left.softcard.match(right, on="name", measure=measure)
    assert softlink.evaluate(links, truth)["f1"] > 0.9
    features = left.softcard.compare(right, on="name", measure=measure, candidates=links.index)
    assert features["name"].tolist() == pytest.approx(links["score"].tolist())
    rowwise = left["name"].softcard.similarity(right["name"], measure)
    assert rowwise[0] == pytest.approx(links.loc[(0, 0), "score"])
    assert right["name"].softcard.search(left["name"][3], 1, measure).index.tolist() == [3]
    why = left.softcard.explain(right, on="name", measure=measure, pair=(0, 0))
    assert why["share"].sum() == pytest.approx(rowwise[0])


def test_a_measure_for_each_column():
    left, right = (
        pd.DataFrame({"a": ["oak mill"], "b": ["oak mill"]}),
        pd.DataFrame({"a": ["mill oak"], "b": ["mill oak"]}),
    )
    scores = left.softcard.compare(right, on=["a", "b"], measure={"b": "levenshtein"})
    assert scores.iloc[0].tolist() == [1, 0]


def test_similarity_aligns_on_the_index_and_search_skips_missing():
    scores = pd.Series({"a": "oak", "b": "elm"}).softcard.similarity(pd.Series({"b": "elm", "c": "fir"}))
    pd.testing.assert_series_equal(scores, pd.Series({"a": np.nan, "b": 1, "c": np.nan}, name="score"))
    assert pd.Series([None, "fir", "oak"]).softcard.search("oak").index.tolist() == [2, 1]
