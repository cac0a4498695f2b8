import datetime as dt

import pandas as pd
import pytest
from samples import frame, labelled, messy, reloaded, with_rule_columns
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from softlink import Linker, SoftCardinality
from softlink.fields import Code, Date, Field, Geo, Number, Text
from softlink.measures import Aliases, Idf, SoftTfIdf, TfIdf, Tokenizer, Tversky, Vectors

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"block_on": "town", "weights": {"name": 2, "town": 0, "phone": 1}, "relationship": "1:1", "reader": None},
        {
            "measure": {
                "name": SoftTfIdf(),
                "town": TfIdf("sublinear", Idf(False, 2)).fit(["a b", "a"]),
                "phone": "amount",
            }
        },
        {
            "measure": SoftCardinality(
                1, ["trigrams", Aliases({"a": "b"})], {"a": 2}, Tversky(1, 0), Tokenizer(ngrams=2)
            )
        },
        {"labels": pd.Series({(0, 0): False, (1, 1): True}), "min_probability": 0.1, "top_k": 2},
    ],
)
def test_a_loaded_linker_gives_equal_results(tmp_path, options):
    left, right, _ = messy()
    linker = Linker(ALL, **options).fit(left, right)
    loaded = reloaded(reloaded(linker, tmp_path), tmp_path)
    for result in (Linker.match, lambda one: one.match(left[5:20]), lambda one: one.merge(left, right), Linker.review):
        pd.testing.assert_frame_equal(result(loaded), result(linker), check_exact=True)
    pd.testing.assert_frame_equal(loaded.merge(), linker.merge())
    assert repr(loaded) == repr(linker)


def test_given_pairs_and_clusters_survive(tmp_path):
    table = frame("Oak Mill", "Oak Mill", "Oak Mill").set_axis(list("abc"))
    linker = Linker("name", candidates=pd.MultiIndex.from_tuples([("a", "c")])).fit(table)
    assert reloaded(linker, tmp_path).dedupe().to_dict() == {"a": 0, "b": 1, "c": 0}


def test_fields_survive(tmp_path):
    left, right, _ = messy()
    linker = Linker([Text("name", "town"), Code("phone", name="tel")], weights=pd.Series({"name_town": 2, "tel": 1}))
    loaded = reloaded(linker.fit(left, right), tmp_path)
    pd.testing.assert_frame_equal(loaded.match(), linker.match())
    assert (loaded.fields_, repr(loaded)) == (linker.fields_, repr(linker))


def test_the_most_complete_row_is_the_same_after_loading(tmp_path):
    table = frame("Oak Mill", "Oak Mill", "Oak Mill").assign(phone=[None, " ", "1"])
    loaded = reloaded(reloaded(Linker("name").fit(table), tmp_path), tmp_path)
    assert loaded.drop_duplicates(keep="complete").index.tolist() == [2]


def test_labels_whose_rows_are_absent_are_saved_too(tmp_path):
    left, right = frame("Oak Mill", "IBM"), frame("Oak Mill", "Big Blue")
    linker = Linker("name").fit(left, right, labels=pd.Series({(1, 1): True}))
    with pytest.warns(UserWarning, match="1 of 1 labels are not used"):
        linker.fit(left[:1], right)
    assert (1, 1) in reloaded(linker, tmp_path).match(left).index


class Backwards(Field):
    def read(self, cell):
        return cell[::-1]


@pytest.mark.parametrize(
    "code",
    [
        {"measure": SoftCardinality(affinity=lambda a, b: 0.0)},
        {"measure": SoftCardinality(affinity=Vectors(lambda words: [[len(word), 1] for word in words]))},
        {"measure": {"name": SoftCardinality(tokenizer=str.split)}, "reader": lambda column: column.str.upper()},
        {"classifier": LogisticRegression()},
        {"classifier": RandomForestClassifier(5)},
        {"on": Backwards("name")},
    ],
)
def test_the_users_code_is_left_out_and_asked_for(tmp_path, code):
    left, right, truth = messy(30)
    linker = Linker(**{"on": "name", **code}).fit(left, right, labels=labelled(left, right, truth))
    loaded = reloaded(reloaded(linker, tmp_path, **code), tmp_path, **code)
    pd.testing.assert_frame_equal(loaded.candidates_, linker.candidates_)
    pd.testing.assert_frame_equal(loaded.match(left[3:9]), linker.match(left[3:9]))
    with pytest.raises(TypeError, match=rf"Linker.load\(path, {next(iter(code))}=\.\.\."):
        Linker.load(tmp_path / "saved")


def test_other_code_than_was_saved_is_noticed(tmp_path):
    linker = Linker("name", reader=lambda column: column).fit(*messy()[:2])
    with pytest.warns(UserWarning, match="reader= is not as it was saved"):
        reloaded(linker, tmp_path, reader=lambda column: column.str[:5])
    with pytest.raises(TypeError, match="top_k= is not needed"):
        reloaded(linker, tmp_path, reader=lambda column: column, top_k=1)


def test_recordlinkages_ecm_and_indexers_need_no_code(tmp_path):
    recordlinkage = pytest.importorskip("recordlinkage")
    left, right, _ = messy()
    code = {"classifier": recordlinkage.ECMClassifier(), "candidates": recordlinkage.index.Block("town")}
    linker = Linker(ALL, **code).fit(left, right)
    pd.testing.assert_frame_equal(reloaded(linker, tmp_path).candidates_, linker.candidates_)
    pd.testing.assert_frame_equal(reloaded(linker, tmp_path, **code).match(left[:9]), linker.match(left[:9]))


@pytest.mark.parametrize(
    "options",
    [
        {"must_agree": "town", "one_per": "source", "previous": "entity"},
        {"previous": pd.Series([7, 7, 9], [0, 20, 3], "Int64")},
        {"on": ["name", Date("day", within=pd.Timedelta("3D")), Number("entity", within=2), "lat", "lon"]},
        {"on": ["name", Date("day", within=dt.timedelta(3)), Geo("lat", "lon", within_km=5, name="place")]},
    ],
)
def test_rules_and_their_columns_survive(tmp_path, options):
    table = with_rule_columns()
    linker = Linker(**{"on": "name", **options}).fit(table)
    loaded = reloaded(linker, tmp_path)
    pd.testing.assert_series_equal(loaded.dedupe(), linker.dedupe())
    pd.testing.assert_frame_equal(loaded.candidates_, linker.candidates_)
    assert (loaded.fields_, repr(loaded)) == (linker.fields_, repr(linker))
