"""A program written against release 0.1.0. It calls every public name and keyword, and must keep working as it is."""

import importlib
import inspect
import pkgutil
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import released_files as files
from samples import released
from sklearn.linear_model import LogisticRegression

import softlink
from softlink import (
    Explanation,
    Linker,
    SoftCardinality,
    evaluate,
    fields,
    measures,
    metrics,
    similarity,
    soft_cardinality,
)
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
    """With the upgrade step of docs/changelog.md: `_between` is now `between`."""
    from softlink.measures import Affinity

    @dataclass(frozen=True)
    class SameInitial(Affinity):
        def between(self, left, right):
            mine, theirs = (np.array([token[0] for token in side]) for side in (left, right))
            return lambda a, b: 1.0 * (mine[a] == theirs[b])

    class Halved(QGrams):
        def between(self, left, right):
            whole = super().between(left, right)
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


# What follows was released with format 2.

# The parameters of every public name. A later release may add optional ones after the `*`, or at the end.
RUNNING_AS_RELEASED = "reader='auto', n_jobs=None, progress=None"
JOINING = "suffixes=('_x', '_y'), indicator=False, validate=None"
SIGNATURES = {
    "softlink:Linker": "on=None, *, must_agree=None, one_per=None, previous=None",
    "softlink:Linker.accuracy": "answers",
    "softlink:Linker.audit": "n=100, *, seed=None, columns=None",
    "softlink:Linker.consolidate": "*, agg=None, prefer=None, indicator=False",
    "softlink:Linker.dedupe": "",
    "softlink:Linker.drop_duplicates": "*, keep='central', ignore_index=False",
    "softlink:Linker.explain": "pair, left=None, right=None",
    "softlink:Linker.fit": "left, right=None, *, labels=None",
    "softlink:Linker.load": "path",
    "softlink:Linker.match": "left=None, right=None",
    "softlink:Linker.merge": f"left=None, right=None, *, how='inner', sort=False, {JOINING}",
    "softlink:Linker.review": "n=20, *, columns=None",
    "softlink:Linker.save": "path",
    "softlink:Linker.summary": "",
    "softlink:evaluate": "links, truth, *, unordered=False",
    "softlink:similarity": "a, b, measure='auto', *, reader='auto'",
    "softlink:soft_cardinality": "elements, affinity, p=1, weights=None",
    "softlink:to_sheet": "pairs, path",
    "table.compare": "right=None, on=None, *, missing_value=nan",
    "table.consolidate": "on=None, *, agg=None, prefer=None, indicator=False",
    "table.dedupe": "on=None",
    "table.drop_duplicates": "on=None, *, subset=None, keep='central', ignore_index=False",
    "table.explain": "right=None, on=None, *, pair",
    "table.match": "right=None, on=None",
    "table.merge": f"right, how='inner', on=None, *, sort=False, {JOINING}",
    "series.search": f"query, top_k=None, measure=None, *, {RUNNING_AS_RELEASED}",
    "series.similarity": f"other, measure=None, *, missing_value=nan, {RUNNING_AS_RELEASED}",
    "series.standardize": (
        f"reference=None, *, field=None, measure=None, min_probability=None, min_score=None, {RUNNING_AS_RELEASED}"
    ),
    **{
        f"softlink.fields:{name}": "*, name=None, right_on=None"
        for name in "Address Code Company Email Field Person Phone Text Url".split()
    },
    "softlink.fields:Date": "*, within=None, name=None, right_on=None",
    "softlink.fields:Number": "*, within=None, name=None, right_on=None",
    "softlink.fields:Geo": "*, within_km=None, errors='raise', name=None, right_on=None",
    "softlink.measures:Affinity.between": "left, right",
    "softlink.measures:Aliases": "table, value=1",
    "softlink.measures:Idf": "smooth=True, base=2.718281828459045",
    "softlink.measures:Measure.between": "left, right",
    "softlink.measures:QGrams": "q=2",
    "softlink.measures:SoftCardinality": "p=2, affinity='bigrams', weights='idf', coefficient='cosine', tokenizer=None",
    "softlink.measures:SoftTfIdf": "affinity='jaro_winkler', threshold=0.9, weights='idf', tokenizer=None",
    "softlink.measures:TfIdf": "tf='count', weights='idf', coefficient='cosine', tokenizer=None",
    "softlink.measures:Tokenizer": "lowercase=True, ngrams=1, normalizer=normalize, split=None",
    "softlink.measures:Tversky": "alpha=0.5, beta=0.5",
    "softlink.measures:Vectors": "encode, floor=0",
    "softlink.measures:WholeString": "affinity='bigrams', tokenizer=None",
    "softlink.measures:normalize": "text",
    "softlink.metrics:best_f1": "scores, truth",
    "softlink.metrics:evaluate": "links, truth, *, unordered=False",
    "softlink.metrics:interpolated_average_precision": "scores, truth",
    "softlink.metrics:precision_recall": "scores, truth",
    "softlink.plot:affinities": "explanation, column=None, ax=None",
    "softlink.plot:cluster_sizes": "clusters, ax=None",
    "softlink.plot:precision_recall": "linker, truth=None, ax=None",
    "softlink.plot:probabilities": "linker, ax=None",
    "softlink.recordlinkage:SoftCompare": (
        "left_on, right_on, *, corpus=None, measure=None, threshold=None, missing_value=0.0, outputs=None, "
        "label=None, reader='auto'"
    ),
    "softlink.recordlinkage:SoftCompare.compute": "pairs, x, x_link=None",
    "softlink.recordlinkage:SoftIndex": f"left_on, right_on=None, k=10, *, {RUNNING_AS_RELEASED}",
    "softlink.dask:DaskAccessor.consolidate": "on=None, *, agg=None, prefer=None, indicator=False",
    "softlink.dask:DaskAccessor.dedupe": "on=None",
    "softlink.dask:DaskAccessor.match": "right=None, on=None",
    "softlink.dask:DaskAccessor.merge": f"right, how='inner', on=None, *, {JOINING}",
}
EXTRAS = {"softlink.plot": "matplotlib", "softlink.recordlinkage": "recordlinkage", "softlink.dask": "dask"}


def public(name):
    if name.startswith(("table.", "series.")):
        kind, method = name.split(".")
        return getattr((LEFT if kind == "table" else LEFT["name"]).softcard, method)
    pytest.importorskip(EXTRAS.get(name.partition(":")[0], "softlink"))
    return pkgutil.resolve_name(name)


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_name_keeps_its_import_path_its_parameters_and_their_defaults(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None", {"nan": np.nan, "normalize": normalize}))
    now = {key: value for key, value in inspect.signature(public(name)).parameters.items() if key != "self"}
    for at, old in enumerate(released.parameters.values()):
        assert repr(now[old.name].default) == repr(old.default) or old.default is old.empty
        assert old.kind is old.KEYWORD_ONLY or (list(now)[at], now[old.name].kind) == (old.name, old.kind)


def test_rules_and_lasting_ids():
    rules = {"must_agree": "born", "one_per": "source", "previous": "entity"}
    assert files.PEOPLE.softcard.dedupe("name", **rules).tolist() == [7, 7, 13, 9, 14, 12, 15]
    linker = Linker("name", must_agree="born", previous=pd.Series({"p": 7, "q": 7, "r": 7})).fit(files.PEOPLE)
    changes = [{"change": "split", "previous": 7, "cluster": 8, "rows": 1}]
    assert linker.changes_.to_dict("records") == linker.dedupe().attrs["changes"] == changes
    why = linker.explain(("r", "p"))
    assert (why.lost_at, why.same_cluster, "must_agree" in why.verdict) == ("rule", False, True)


def test_golden_records_and_standard_spellings():
    table = BOTH.assign(sales=range(7))
    choices = {"agg": {"sales": "sum"}, "prefer": {"sales": "min"}, "indicator": True}
    for golden in (table.softcard.consolidate("name", **choices), Linker("name").fit(table).consolidate(**choices)):
        assert golden[["name", "sales", "rows"]].to_dict("list") == {
            "name": NAMES,
            "sales": [4, 6, 8, 3],
            "rows": [2, 2, 2, 1],
        }
        assert golden["conflicts"].tolist() == [(), ("name",), ("name",), ()]
    assert BOTH.softcard.drop_duplicates(subset="name", keep=False).index.tolist() == [3]
    deciding = {"field": fields.Company, "measure": "sc2", "min_probability": 0, "min_score": 0.6, **RUNNING}
    assert RIGHT["name"].softcard.standardize(reference=NAMES, **deciding).dropna().tolist() == NAMES[:3]


def test_the_keywords_of_pandas_merge():
    joining = {"how": "outer", "sort": True, "indicator": "side", "validate": "1:1"}
    for merged in (LEFT.softcard.merge(RIGHT, on="name", **joining), Linker("name").fit(LEFT, RIGHT).merge(**joining)):
        assert merged["side"].value_counts().to_dict() == {"both": 3, "left_only": 1, "right_only": 1}


def test_questions_and_their_answers(tmp_path):
    linker = Linker("name", candidates="all").fit(LEFT, RIGHT)
    asked = linker.review(n=2, columns="staff")
    assert {"linked", "rival", "rival_probability", "staff_right", "pair_key"} <= set(asked)
    sample = linker.audit(n=100, seed=0, columns=["town"])
    softlink.to_sheet(pairs=sample.assign(match=sample.index.isin(TRUTH)), path=tmp_path / "audit.xlsx")
    accuracy = linker.accuracy(answers=pd.read_excel(tmp_path / "audit.xlsx"))
    assert accuracy.loc[["precision", "recall"], ["estimate", "low", "high"]].to_numpy().tolist() == [[1, 1, 1]] * 2
    assert "95%" in accuracy.attrs["note"]
    assert {"fields", "labels", "unmatched left rows", "unmatched right rows"} <= set(linker.summary().index)
    assert Linker("name").fit(BOTH).summary()[["entities", "unmatched rows", "largest entity"]].tolist() == [4, 1, 2]


def test_a_field_a_measure_and_an_affinity_of_ones_own():
    class Plate(fields.Field):
        in_text = True

        def read(self, cell):
            return cell.replace("O", "0").lower()

        def words(self, value):
            return value.split()

        def role(self, word):
            return {"uk": fields.Role.FILLER, "102": fields.Role.MARKER}.get(word, fields.Role.WORD)

        def aliases(self, word):
            return ["gb"] if word == "uk" else []

        def measure(self):
            return SoftCardinality(affinity=Equal())

        def measures(self):
            return {**super().measures(), "length": SameLength()}

        def fullness(self, value):
            return len(value)

    class Equal(measures.Affinity):
        def between(self, left, right):
            return lambda a, b: 1.0 * (np.array(left)[a] == np.array(right)[b])

        def synonyms(self):
            return {}

    class SameLength(measures.Measure):
        def between(self, left, right):
            return lambda a, b: 1.0 * (np.char.str_len(left)[a] == np.char.str_len(right)[b])

    plate = Plate("plate", name="car")
    linker = Linker(plate).fit(pd.DataFrame({"plate": ["AB 1O2 UK", "XY 777", "AB 102 UK"]}))
    assert (linker.dedupe().tolist(), len(linker.consolidate())) == ([0, 1, 0], 2)
    assert (linker.fields_, plate.name, plate.columns) == ([plate], "car", ("plate",))
    assert similarity("Oak Mill", "Elm Yard", SameLength()) == 1


def test_consolidate_and_the_keywords_of_merge_on_dask():
    dd = pytest.importorskip("dask.dataframe")
    importlib.import_module("softlink.dask")
    table = dd.from_pandas(BOTH.assign(sales=range(7)), 2)
    golden = table.softcard.consolidate(on="name", agg={"sales": "sum"}, prefer={"sales": "min"}, indicator=True)
    assert golden.compute().sort_index()[["name", "sales"]].to_dict("list") == {"name": NAMES, "sales": [4, 6, 8, 3]}
    merged = dd.from_pandas(LEFT, 2).softcard.merge(RIGHT, "left", "name", indicator=True, validate="1:1")
    assert merged.compute()["_merge"].tolist() == ["both", "both", "both", "left_only"]


def opened(name):
    return released(files.DATA / f"version-2-{name}.softlink")


@pytest.mark.parametrize("name", files.SAVED)
def test_a_file_of_format_2_holds_every_row_and_option(name):
    loaded, (keywords, tables) = opened(name), files.SAVED[name]
    fresh = Linker(**keywords).fit(*tables)
    assert repr(loaded).splitlines()[0] == repr(fresh).splitlines()[0]
    assert loaded.fields_ == fresh.fields_
    assert loaded.summary()["labels"] == len(keywords.get("labels", []))
    for table, how, suffixes in zip(tables, ["left", "right"], [("", "_other"), ("_other", "")], strict=False):
        rows = loaded.merge(how=how, suffixes=suffixes)[table.columns].drop_duplicates(ignore_index=True)
        # pandas 2 and 3 differ in their default dtype for text, and in their default unit of time.
        pd.testing.assert_frame_equal(rows.astype(object), table.reset_index(drop=True).astype(object))
        assert [dtype.kind for dtype in rows.dtypes] == [dtype.kind for dtype in table.dtypes]


def test_the_labels_of_format_2_hold_and_outlast_a_new_fit():
    linker = opened("labels")
    links = [(40, "b"), (30, "c"), (20, "d"), (10, "e")]
    assert linker.match().index.tolist() == links
    assert (linker.explain((50, "a")).lost_at, linker.explain((30, "a")).lost_at) == ("label", "blocking")
    assert (linker.weights_.tolist(), linker.cutoff_, linker.relationship_) == ([0.75, 0.25], 0.3, "1:1")
    assert linker.fit(files.ORDERS[::-1], files.FIRMS).match().index.tolist() == links[::-1]


def test_the_rules_and_earlier_ids_of_format_2_hold():
    linker = opened("rules")
    assert linker.dedupe().to_dict() == {"p": 7, "q": 7, "r": 13, "s": 9, "t": 14, "u": 12, "v": 12}
    assert "must_agree" in linker.explain(("r", "p")).verdict
    assert "one_per" in linker.explain(("t", "s")).verdict


def test_the_limits_of_the_fields_of_format_2_hold():
    linker = opened("fields")
    assert [linker.explain((row, row)).lost_at for row in range(3)] == [None, "rule", "rule"]


@pytest.mark.parametrize(
    ("name", "keywords", "tables", "answers"),
    [
        ("review", {"left_on": "firm", "right_on": "name"}, (files.ORDERS, files.FIRMS), files.REVIEWED),
        ("audit", {"on": ["name", "born"]}, (files.PEOPLE,), files.AUDITED),
    ],
)
def test_an_answered_sheet_still_finds_its_rows(name, keywords, tables, answers):
    sheet = pd.read_excel(files.DATA / f"version-2-{name}.xlsx", usecols=["match", "pair_key"])
    linker = Linker(**keywords).fit(*tables, labels=sheet)
    assert linker.summary()["labels"] == len(answers)
    assert {pair: linker.explain(pair).lost_at for pair in answers} == {
        pair: None if match else "label" for pair, match in answers.items()
    }
