"""On a real cluster: two worker processes on loopback."""

import contextlib
import os
import signal
from pathlib import Path

import pandas as pd
import pytest
from samples import frame, messy, with_rule_columns

distributed = pytest.importorskip("distributed", reason="needs the dask extra")

import dask  # noqa: E402
import dask.dataframe as dd  # noqa: E402

import softlink.dask  # noqa: E402
from softlink.fields import Company, Date  # noqa: E402
from softlink.measures import WholeString  # noqa: E402

ALL = ["name", "town", "phone"]
DATA = Path(__file__).parents[3] / "shared" / "data"
LEFT, RIGHT, TRUTH = messy(120)
LEFT = pd.concat([LEFT, LEFT[:3]], ignore_index=True)  # Copies in different partitions.


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    # Dask retires a worker for good if it is down 15 seconds after a death, as one that is killed twice may be.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def assert_same(result, expected):
    # Dask stores text as Arrow strings.
    plain = (table.astype(object).where(table.notna(), None) for table in (result.compute(), expected))
    pd.testing.assert_frame_equal(*plain, check_index_type=False, atol=1e-5)


@pytest.mark.parametrize("partitions", [1, 3, 8])
@pytest.mark.parametrize("name", ["febrl4", "dblp_acm"])
def test_benchmarks_link_as_in_pandas(client, name, partitions):
    if not (DATA / name).is_dir():
        pytest.skip("the benchmark data is not beside this checkout")
    left, right = (pd.read_csv(DATA / name / f"{side}.csv", index_col="id") for side in ("left", "right"))
    on = [column for column in left if column != "soc_sec_id"]
    tables = (dd.from_pandas(table, partitions, sort=False) for table in (left, right))
    found = next(tables).softcard.match(next(tables), on=on).compute()
    assert set(found.index) == set(left.softcard.match(right, on=on).index)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"block_on": "town", "relationship": "1:1"},
        {"labels": pd.Series({(0, 0): False, (5, 90): True}), "top_k": 1},
        {"candidates": pd.MultiIndex.from_tuples(TRUTH[::2]), "measure": "tfidf"},
    ],
)
@pytest.mark.parametrize("right_partitions", [None, 2])
def test_match(client, options, right_partitions):
    right = dd.from_pandas(RIGHT, right_partitions) if right_partitions else RIGHT
    found = dd.from_pandas(LEFT, 3).softcard.match(right, on=ALL, **options)
    assert_same(found, LEFT.softcard.match(RIGHT, on=ALL, **options))


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_merge_to_parquet(client, tmp_path, how):
    dd.from_pandas(LEFT, 3).softcard.merge(dd.from_pandas(RIGHT, 2), on=ALL, how=how).to_parquet(tmp_path)
    found, expected = pd.read_parquet(tmp_path), LEFT.softcard.merge(RIGHT, on=ALL, how=how)
    if how == "outer":
        found, expected = (table.sort_values(["name_x", "name_y"]) for table in (found, expected))
    assert_same(dd.from_pandas(found.reset_index(drop=True), 1), expected.reset_index(drop=True))


def test_dedupe_and_empty_partitions(client):
    def without_the_middle(table):
        return table[(table.index < 30) | (table.index > 100)]

    both = pd.concat([LEFT, RIGHT], ignore_index=True)
    table = dd.from_pandas(both, 6)
    table, both = table.map_partitions(without_the_middle), without_the_middle(both)
    assert 0 in table.map_partitions(len).compute().tolist()
    pd.testing.assert_series_equal(table.softcard.dedupe(on=ALL).compute(), both.softcard.dedupe(on=ALL))
    assert_same(table.softcard.match(on="name"), both.softcard.match(on="name"))
    assert table.partitions[1].softcard.match(table, on="name").compute().empty


def test_a_partition_need_not_show_the_date_order(client):
    left = dd.from_pandas(frame("24/06/1971", "01/02/2003"), 2)
    assert left.softcard.match(frame("1971-06-24", "2003-02-01"), on="name").compute()["score"].tolist() == [1, 1]


@pytest.mark.parametrize("group_rows", [60, 1000])
def test_killing_a_worker_loses_nothing(client, tmp_path, monkeypatch, group_rows):
    monkeypatch.setattr("softlink._dask.groups.FEWEST_GROUP_ROWS", group_rows)
    monkeypatch.setattr("softlink._dask.driver.CHUNK_ROWS", group_rows)
    client.wait_for_workers(2, timeout=120)
    test_process, token = os.getpid(), tmp_path / "token"

    def same_or_die(a, b):
        """Kill the first worker that compares two values."""
        if os.getpid() != test_process:
            with contextlib.suppress(FileNotFoundError):
                token.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
        return 0.0

    token.touch()
    options, before = {"on": ALL, "measure": {"town": WholeString(same_or_die)}}, client.run(os.getpid)
    found = dd.from_pandas(LEFT, 4).softcard.match(RIGHT, **options)
    with dask.config.set({"scheduler": "sync", "dataframe.shuffle.method": "tasks"}):
        undisturbed = dd.from_pandas(LEFT, 4).softcard.match(RIGHT, **options).compute()
    assert_same(found, undisturbed if group_rows < len(LEFT) else LEFT.softcard.match(RIGHT, **options))
    assert len(set(before.values()) - set(client.run(os.getpid).values())) == 1


def test_a_result_is_made_again_if_its_worker_dies(client):
    table = with_rule_columns()
    options = {"on": [Company("name"), Date("day", within="3D")], "must_agree": "town", "one_per": "source"}
    client.wait_for_workers(2, timeout=120)
    golden = dd.from_pandas(table, 3).softcard.consolidate(**options)
    held = client.has_what()
    fullest = max(held, key=lambda worker: len(held[worker]))
    assert held[fullest]
    os.kill(client.run(os.getpid)[fullest], signal.SIGKILL)
    assert_same(golden, table.softcard.consolidate(**options))


def test_a_workers_warnings_and_errors_reach_the_client(client):
    table = dd.from_pandas(frame("Oak Mill", "oak mill", "Zinc Quay").assign(source="crm"), 2)
    with pytest.warns(UserWarning, match="duplicates of its own") as caught:
        table.softcard.dedupe("name", one_per="source")
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="previous holds 'crm'"):
        table.softcard.dedupe("name", previous="source")


def test_errors_come_before_any_work():
    with pytest.raises(KeyError, match="on='nmae'"):
        softlink.dask.DaskAccessor(dd.from_pandas(LEFT, 2)).match(RIGHT, on="nmae")
    with pytest.raises(TypeError, match=r"not dask\.DataFrame"):
        LEFT.softcard.match(dd.from_pandas(RIGHT, 2), on="name")


def test_a_review_table_as_labels():
    left, right, _ = messy()
    answers = softlink.Linker("name").fit(left, right).review(4).assign(match=True)
    links = dd.from_pandas(left, npartitions=3).softcard.match(right, on="name", labels=answers.reset_index())
    expected = left.softcard.match(right, on="name", labels=answers)
    assert answers.index.isin(expected.index).all()
    assert links.compute()["probability"].tolist() == pytest.approx(expected["probability"].tolist())
