import datetime as dt
import gzip
import io
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import firms, frame, labelled, messy, pairs
from sklearn.linear_model import LogisticRegression

import softlink
from softlink import Linker, SoftCardinality
from softlink._engine import records
from softlink.measures import Aliases, Idf, SoftTfIdf, TfIdf, Tokenizer, Tversky, Vectors

ALL = ["name", "town", "phone"]


def test_summary():
    left, right, truth = messy(150)
    linker = Linker(ALL).fit(left, right)
    summary, true = linker.summary(), softlink.evaluate(linker.match(), truth)
    assert summary[:5].tolist() == [150, 150, len(linker.candidates_), len(linker.match()), "1:1"]
    assert [linker.precision_, linker.recall_] == pytest.approx([true["precision"], true["recall"]], abs=0.05)
    for shown in (repr(linker), linker._repr_html_()):
        assert all(name in shown for name in ("weight of town", "cut-off", "estimated recall"))


def test_unfitted():
    assert repr(Linker("name", top_k=2)) == "Linker(on='name', top_k=2)"
    with pytest.raises(AttributeError, match="not fitted"):
        Linker("name").match()


def test_later_edits_to_the_tables_change_nothing():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    before = linker.match()
    right.loc[:, "name"] = "changed"
    pd.testing.assert_frame_equal(linker.match(), before)


@pytest.mark.parametrize("on", ["name", ALL])
@pytest.mark.parametrize("two_tables", [False, True])
def test_new_rows_do_not_index_the_reference_again(monkeypatch, on, two_tables):
    left, right, _ = messy(300)
    linker = Linker(on).fit(left[::2], right) if two_tables else Linker(on).fit(right)
    indexed, probe_sets = [], records.probe_sets
    monkeypatch.setattr(
        records, "probe_sets", lambda texts, *rest: indexed.append(len(texts)) or probe_sets(texts, *rest)
    )
    found = softlink.evaluate(linker.match(left[1::2]), [(row, row) for row in range(1, 200, 2)])
    assert found["f1"] > 0.97
    assert pairs(linker.match(left.loc[7])) == [(7, 7)]
    assert linker.match(left.loc[299].to_dict()).empty
    assert indexed == [150, 1, 1]


def test_new_tables_on_both_sides():
    linker, (left, right, truth) = Linker(ALL).fit(*messy()[:2]), messy(seed=5)
    assert pairs(linker.match(left, right)) == truth


def test_one_new_row_takes_the_fitted_date_order():
    linker = Linker("name").fit(frame("24/06/1971", "03/04/1999"), frame("1971-06-24", "2003-02-01", "2003-01-02"))
    assert linker.match({"name": "01/02/2003"})["name_right"].iloc[0] == "2003-02-01"


def test_review_goes_back_in_as_labels():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    asked = linker.review(6)
    assert (len(asked), asked["match"].isna().all()) == (6, True)
    assert (linker.candidates_["probability"] - linker.cutoff_).abs().idxmin() == asked.index[0]
    asked["match"] = ["yes", "N", 1, False, None, ""]
    through_a_file = pd.read_csv(io.StringIO(asked.to_csv()), index_col=[0, 1])
    linker.fit(left, right, labels=through_a_file)
    assert asked.index[:4].isin(linker.match().index).tolist() == [True, False, True, False]
    assert not asked.index[:4].isin(linker.review(50).index).any()


def reloaded(linker, folder):
    linker.save(folder / "saved")
    return Linker.load(folder / "saved")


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


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None], "Int64"),
        np.float32([0.1, np.nan]),
        pd.Categorical(["b", None], ["b", "a"], ordered=True),
        pd.array(["a", None], "string[pyarrow]"),
        pd.array(["a", None], pd.ArrowDtype(pa.string())),
        pd.to_datetime(["2020-03-01 10:00", None]).tz_localize("Europe/Paris"),
        pd.period_range("2020", periods=2, freq="M"),
        pd.cut([1, 5], 2),
        np.array([Decimal("1.5"), dt.date(2020, 1, 2)]),
    ],
    ids=lambda values: str(values.dtype),
)
def test_dtypes_and_labels_survive(tmp_path, values):
    table = pd.DataFrame({("x", 1): values, 5: ["Oak Mill", "Zinc Quay"]}).set_index(
        [pd.Index(["a", "b"]), pd.Index(values)]
    )
    loaded = reloaded(Linker([("x", 1), 5]).fit(table), tmp_path)
    pd.testing.assert_frame_equal(loaded.drop_duplicates(), table)


def test_a_version_1_file_still_opens():
    linker = Linker.load(Path(__file__).parent / "data" / "version-1.softlink")
    links = linker.match()
    assert pairs(links) == [(row, row) for row in range(1, 20)]
    assert links.loc[(1, 1), ["score", "probability"]].tolist() == pytest.approx([0.949614, 0.96759], abs=1e-5)
    assert pairs(linker.match(firms(40).loc[[5]])) == [(5, 5)]


def test_damaged_and_newer_files(tmp_path):
    path = tmp_path / "saved"
    Linker("name").fit(frame("Oak")).save(path)
    good = path.read_bytes()
    document = json.loads(gzip.decompress(good))
    flipped = good[:200] + bytes([good[200] ^ 1]) + good[201:]
    for content in (
        b"",
        b"text",
        good[:-20],
        flipped,
        gzip.compress(b"[]"),
        gzip.compress(json.dumps(document | {"left": 1}).encode()),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="is damaged"):
            Linker.load(path)
    path.write_bytes(gzip.compress(json.dumps(document | {"version": 99}).encode()))
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        Linker.load(path)


@pytest.mark.parametrize(
    "options",
    [
        {"measure": SoftCardinality(affinity=lambda a, b: 0.0)},
        {"measure": SoftCardinality(affinity=Vectors(lambda words: np.ones((len(words), 2))))},
        {"measure": SoftCardinality(tokenizer=str.split)},
        {"reader": lambda column: column},
        {"classifier": LogisticRegression()},
    ],
)
def test_users_code_cannot_be_saved_and_the_old_file_stays(tmp_path, options):
    left, right, truth = messy(12)
    (tmp_path / "saved").write_text("old")
    with pytest.raises(TypeError, match=f"Cannot save {next(iter(options))}="):
        Linker("name", **options).fit(left, right, labels=labelled(left, right, truth)).save(tmp_path / "saved")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left")

    (tmp_path / "saved").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        Linker("name").fit(frame("Oak")).save(tmp_path / "saved")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
