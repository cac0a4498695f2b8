import datetime as dt
import gzip
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import firms, frame, labelled, messy, pairs
from sklearn.linear_model import LogisticRegression

from softlink import Linker, SoftCardinality
from softlink.measures import Aliases, Idf, SoftTfIdf, TfIdf, Tokenizer, Tversky, Vectors

ALL = ["name", "town", "phone"]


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
    with pytest.warns(UserWarning, match="retired"):
        linker = Linker.load(Path(__file__).parents[1] / "data" / "version-1.softlink")
    links = linker.match()
    assert pairs(links) == [(row, row) for row in range(1, 20)]
    assert linker.explain((0, 0)).lost_at == "label"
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
