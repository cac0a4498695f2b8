"""Files that earlier releases wrote open whole."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import firms, messy, pairs, reloaded

from softlink import Linker, SoftCardinality
from softlink._store.migrate import VERSION
from softlink.measures import Aliases

DATA = Path(__file__).parents[1] / "data"


def refitted(name):
    with pytest.warns(UserWarning, match="is retired") as caught:
        linker = Linker.load(DATA / f"{name}.softlink")
    assert sum("is retired" in str(warning.message) for warning in caught) == 1
    return linker


def test_there_is_a_file_of_each_version():
    assert all((DATA / f"version-{version}.softlink").exists() for version in range(1, VERSION + 1))


def test_version_1(tmp_path):
    linker = refitted("version-1")
    assert pairs(linker.match()) == [(row, row) for row in range(1, 20)]
    assert linker.explain((0, 0)).lost_at == "label"
    assert pairs(linker.match(firms(40).loc[[5]])) == [(5, 5)]
    pd.testing.assert_frame_equal(reloaded(linker, tmp_path).match(), linker.match())


@pytest.mark.filterwarnings("ignore:labels has .* which breaks block_on")
def test_version_1_keeps_every_row_option_and_label():
    loaded = refitted("version-1-options")
    left, right, _ = messy(12)
    left = left.set_axis(range(11, -1, -1))
    fresh = Linker(
        ["name", "phone"],
        block_on="town",
        candidates=pd.MultiIndex.from_product([range(12), range(10)]),
        measure={"name": SoftCardinality(1, ["trigrams", Aliases({"a": "b"})]).fit(["a b", "a"])},
        weights=np.array([3.0, 1.0]),
        relationship="one_to_one",
        min_probability=0.3,
        labels=pd.Series({(11, 0): False, (0, 9): True}),
    ).fit(left, right)
    assert repr(loaded) == repr(fresh)
    pd.testing.assert_frame_equal(loaded.merge(how="outer"), fresh.merge(how="outer"), check_dtype=False)
    assert pairs(loaded.fit(left, right).candidates_) == pairs(fresh.candidates_)


def test_version_1_times_keep_their_clock():
    table = refitted("version-1-zones").drop_duplicates()
    assert table.map(str).to_numpy().tolist() == [["2020-07-15 23:30:00+01:00"] * 2]


def test_version_2():
    linker = refitted("version-2")
    assert pairs(linker.match()) == [(2, "b"), (1, "c"), (0, "d")]
    assert (linker.explain((3, "a")).lost_at, linker.relationship_) == ("label", "1:1")
    assert [field.name for field in linker.fields_] == ["name", "address"]
    assert "block_on='town', measure={'name': SoftCardinality(p=1.0" in repr(linker)


@pytest.mark.filterwarnings("ignore:The model in .* is retired")
def test_version_3():
    linker = Linker.load(DATA / "version-3.softlink")
    assert pairs(linker.match()) == [(2, "b"), (1, "c"), (0, "d")]
    assert (linker.explain((3, "a")).lost_at, linker.relationship_) == ("label", "1:1")


def test_a_model_with_other_weights_is_retired(tmp_path, monkeypatch):
    linker = Linker("name").fit(*messy(20)[:2])
    linker.save(tmp_path / "saved")
    monkeypatch.setattr("softlink._model.model.shipped_weights", lambda: {"read": np.zeros(1)})
    with pytest.warns(UserWarning, match="is retired"):
        pd.testing.assert_frame_equal(Linker.load(tmp_path / "saved").match(), linker.match())
