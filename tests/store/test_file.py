import gzip
import json
import os
import stat
import tracemalloc

import pandas as pd
import pytest
from samples import frame, messy, reloaded

from softlink import Linker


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
        gzip.compress(b"[" * 100_000, 0),
        gzip.compress(json.dumps(document | {"candidates": {"left": [5], "right": [0]}}).encode()),
        gzip.compress(json.dumps(document | {"options": {"on": {"function": "eval"}}}).encode()),
        gzip.compress(json.dumps(document | {"left": 1}).encode()),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="is damaged"):
            Linker.load(path)
    path.write_bytes(gzip.compress(json.dumps(document | {"version": 99}).encode()))
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        Linker.load(path)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left")

    (tmp_path / "saved").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        Linker("name").fit(frame("Oak")).save(tmp_path / "saved")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_that_inflates_too_far_is_refused_without_holding_it(tmp_path):
    (tmp_path / "saved").write_bytes(gzip.compress(b" " * 10**7, 9) * 100)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="limit of 250 times"):
            Linker.load(tmp_path / "saved")
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_a_very_repetitive_table_is_within_the_limit(tmp_path):
    table = frame(*["a" * 90_000] * 200)
    assert reloaded(Linker("name").fit(table), tmp_path).dedupe().tolist() == [0] * 200


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o666])
def test_a_replaced_file_keeps_its_permissions(tmp_path, permissions):
    (tmp_path / "saved").touch()
    (tmp_path / "saved").chmod(permissions)
    assert reloaded(Linker("name").fit(frame("Oak")), tmp_path).dedupe().tolist() == [0]
    assert stat.S_IMODE((tmp_path / "saved").stat().st_mode) == permissions


def test_a_read_only_file_and_a_folder_are_not_replaced(tmp_path):
    linker, path = Linker("name").fit(frame("Oak")), tmp_path / "saved"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        linker.save(path)
    with pytest.raises(IsADirectoryError, match="Name a file"):
        linker.save(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_saved_clusters_need_no_new_run_and_all_else_gets_one(tmp_path, monkeypatch):
    table = pd.concat(messy(20)[:2], ignore_index=True)
    linker = Linker(previous=pd.Series(["C-1", "C-2"])).fit(table)
    linker.save(tmp_path / "saved")
    with monkeypatch.context() as patched:
        patched.delattr("softlink._driver.driver.evidence_for_fitting")
        loaded = Linker.load(tmp_path / "saved")
        ids = loaded.dedupe()
        ids.iloc[0] = "edited"
        pd.testing.assert_series_equal(loaded.dedupe(), linker.dedupe())
        assert loaded.dedupe().attrs == linker.dedupe().attrs
    pd.testing.assert_frame_equal(loaded.match(), linker.match())
