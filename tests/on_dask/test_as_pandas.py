"""Dask gives pandas' dtypes and index, whatever the partitions. These tables are one group; test_groups has several."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, with_rule_columns

from softlink.fields import Company, Date, Geo

dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")

import dask  # noqa: E402

import softlink.dask  # noqa: E402, F401

COLUMNS = {
    "int": lambda n: n,
    "small int": lambda n: n.astype("int8"),
    "float": lambda n: (n + 0.5).where(n % 3 > 0),
    "bool": lambda n: n % 2 == 0,
    "bool with gaps": lambda n: (n % 2 == 0).astype(object).where(n % 3 > 0, None),
    "nullable int": lambda n: n.astype("Int64").where(n % 3 > 0),
    "nullable bool": lambda n: (n % 2 == 0).astype("boolean").where(n % 3 > 0),
    "category": lambda n: (n % 3).map({0: "c", 1: "a"}).astype(pd.CategoricalDtype(list("cba"), ordered=True)),
    "arrow text": lambda n: n.map("t{}".format).astype("string[pyarrow]"),
    "date": lambda n: n.map(lambda day: dt.date(2020, 1, 1) + dt.timedelta(day)),
    "decimal": lambda n: n.map(lambda cents: Decimal(cents) / 100),
    "zoned time": lambda n: pd.to_datetime(n, unit="D").dt.tz_localize("UTC"),
    "duration": lambda n: pd.to_timedelta(n, unit="h"),
    "mixed": lambda n: n.map(lambda value: value if value % 2 else f"{value}"),
}
INDEXES = [
    pd.RangeIndex,
    lambda rows: pd.Index(np.arange(rows) % 4),
    lambda rows: pd.Index([f"{row:03}" for row in range(rows, 0, -1)], name="id"),
    lambda rows: pd.date_range("2020", periods=rows),
    lambda rows: pd.Index([dt.date(2020, 1, 1) + dt.timedelta(row) for row in range(rows)]),
    lambda rows: pd.CategoricalIndex([f"k{row % 5}" for row in range(rows)]),
    lambda rows: pd.Index([row if row % 2 else f"{row}" for row in range(rows)]),
]


@pytest.fixture(autouse=True)
def _on_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


def from_parts(parts):
    """Return a Dask table whose meta, like that of several CSV files, is a guess from the first partition."""
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(list(map(dask.delayed, parts)), parts[0].iloc[:0], verify_meta=False)


def random_table(names, rng):
    """Return a pandas table and the same in random partitions, some of them empty."""
    numbers = pd.Series(rng.permutation(len(names)))
    carried = {name: COLUMNS[name](numbers) for name in rng.choice(list(COLUMNS), 6, replace=False).tolist()}
    table = names.assign(**carried).set_axis(INDEXES[rng.integers(len(INDEXES))](len(names)))
    cuts = [0, *np.sort(rng.choice([0, 1, 5, 5, 9, len(table)], rng.integers(4))), len(table)]
    return table, from_parts([table.iloc[start:stop] for start, stop in pairwise(cuts)])


def assert_same(result, expected):
    pd.testing.assert_frame_equal(result.compute(), expected, atol=1e-5, check_index_type=False)
    assert result.dtypes.tolist() == expected.dtypes.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_each_call_gives_pandas_answer(seed):
    rng, (left, right, _) = np.random.default_rng(seed), messy(12, seed)
    (left, lazy_left), (right, lazy_right) = (random_table(table[["name"]], rng) for table in (left, right))
    other = right if seed % 3 == 0 else lazy_right

    links, expected = lazy_left.softcard.match(other, on="name"), left.softcard.match(right, on="name")
    assert len(expected) > 4
    assert links.compute().index.tolist() == expected.index.tolist()
    assert_same(
        links.reset_index(drop=True).repartition(npartitions=1).reset_index(drop=True), expected.reset_index(drop=True)
    )
    for how in ("inner", "left", "right", "outer"):
        merged, expected = (
            a.softcard.merge(b, how, "name", indicator=True) for a, b in [(lazy_left, other), (left, right)]
        )
        if how == "outer":  # Dask does not sort it.
            order = merged.compute().set_index(["name_x", "name_y"]).index
            expected = expected.take(expected.set_index(["name_x", "name_y"]).index.get_indexer(order))
        assert_same(merged, expected.reset_index(drop=True))

    both, lazy_both = random_table(pd.concat([left, right], ignore_index=True)[["name"]], rng)
    assert_same(
        lazy_both.assign(id=lazy_both.softcard.dedupe("name")), both.assign(id=both.softcard.dedupe("name").array)
    )


@pytest.mark.parametrize("how", ["inner", "left"])
def test_partitions_whose_dtypes_differ_are_widened_and_not_cast_to_the_first(how):
    table = firms(4)[["name"]]
    parts = [
        table[:2].assign(size=[1, 2], open=[True, False], kind=pd.Categorical(["b", "b"])),
        table[2:].assign(size=[1.5, None], open=[None, False], kind=pd.Categorical(["a", "c"])),
    ]
    left = firms(5)[["name"]]
    expected = left.softcard.merge(pd.concat(parts).astype({"kind": pd.CategoricalDtype(list("bac"))}), how, "name")
    assert expected["size"][2] == 1.5
    assert_same(from_parts([left]).softcard.merge(from_parts(parts), how, "name"), expected)


@pytest.fixture
def files(tmp_path):
    """Return a table in four CSV files, two of them equal, with blank rows; and its rows with pandas' ids."""
    left, right, _ = messy(12)
    parts = [left, right, left, left[::-1]]
    for number, part in enumerate(parts):
        part.assign(name=part["name"].where(part.index % 5 > 0)).to_csv(tmp_path / f"{number}.csv", index=False)
    whole = pd.concat(map(pd.read_csv, sorted(tmp_path.iterdir())))
    return dd.read_csv(tmp_path / "*.csv", dtype={"phone": float}), whole.softcard.dedupe("name").tolist()


def test_ids_land_on_their_rows_though_the_index_repeats(files):
    table, expected = files
    assert table.assign(id=table.softcard.dedupe("name"))["id"].compute().tolist() == expected
    with_ids = table.assign(id=table[["name"]].softcard.dedupe("name"))
    assert with_ids.compute()["id"].tolist() == expected
    assert with_ids.partitions[3].compute()["id"].tolist() == expected[36:]


def test_ids_fit_parquet_files_that_dask_reads_together(tmp_path):
    table = pd.concat([firms(10)] * 4, ignore_index=True).assign(padding="x" * 100, more=1.5)
    dd.from_pandas(table, 8).to_parquet(tmp_path, write_index=False)
    lazy = dd.read_parquet(tmp_path)
    assert lazy.assign(id=lazy[["name"]].softcard.dedupe("name")).compute()["id"].tolist() == list(range(10)) * 4


def test_a_table_that_changes_after_dedupe_is_refused(files, tmp_path):
    ids = files[0].softcard.dedupe("name")
    (tmp_path / "1.csv").write_text(
        (tmp_path / "1.csv")
        .read_text()
        .replace("Bakery", "Bakers")
        .replace("o", "u")
        .replace("tuwn,phune", "town,phone")
    )
    with pytest.raises(ValueError, match="changed since dedupe"):
        ids.compute()


def test_a_table_with_no_rows():
    empty, right = from_parts([frame(), frame()]), frame("Oak Mill")
    assert empty.softcard.dedupe("name").compute().tolist() == []
    assert_same(empty.softcard.consolidate("name"), frame().softcard.consolidate("name"))
    assert empty.softcard.match(right, on="name").compute().empty
    assert_same(empty.softcard.merge(right, "outer", "name"), frame().softcard.merge(right, "outer", "name"))


def test_a_broken_pyarrow_is_not_taken_for_a_missing_dask():
    code = "import sys; sys.modules['pyarrow'] = None; import softlink.dask"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "pyarrow" in error
    assert "needs the dask extra" not in error


@pytest.mark.parametrize(
    "options",
    [
        {"must_agree": "town", "one_per": "source", "previous": "entity"},
        {"previous": pd.Series([7, 7, 9], [0, 20, 3])},
        {"on": [Company("name"), Date("day", within="3D"), "lat", "lon"]},
        {"labels": pd.Series({(20, 0): False, (39, 18): True})},
    ],
)
def test_fields_rules_and_labels(options):
    table, options = with_rule_columns(), {"on": "name", **options}
    lazy = from_parts([table[:7], table[7:7], table[7:25], table[25:]])
    pd.testing.assert_series_equal(lazy.softcard.dedupe(**options).compute(), table.softcard.dedupe(**options))
    pd.testing.assert_frame_equal(lazy.softcard.match(**options).compute(), table.softcard.match(**options), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"indicator": True},
        {"agg": {"lat": "mean", "source": "first", "town": set}, "prefer": {"source": ["web"], "day": "min"}},
        {"on": [Company("name"), Geo("lat", "lon")], "one_per": "source", "previous": "entity", "prefer": "paid"},
    ],
)
def test_consolidate(options):
    table, options = with_rule_columns(), {"on": "name", **options}
    table = pd.concat([table, table[:4].assign(source="shop")], ignore_index=True)  # Copies in another partition.
    # Only one row shows that the day comes first.
    table["paid"] = ["2020-02-01"] * 20 + ["01/02/2020"] * 19 + ["25/01/2020"] + [None] * 4
    golden = from_parts([table[:7], table[7:7], table[7:25], table[25:]]).softcard.consolidate(**options)
    assert_same(golden, table.softcard.consolidate(**options))


def test_consolidate_with_fewer_entities_than_partitions_warns_and_fails_at_once():
    table = frame("Oak Mill", "oak mill", "Oak Mill").assign(source="crm").set_index("name")
    lazy = from_parts([table[:1], table[1:2], table[2:]])
    with pytest.warns(UserWarning, match="holds none of them"):
        golden = lazy.softcard.consolidate("name", prefer={"source": ["web"]})
    assert_same(golden, table.softcard.consolidate("name"))
    with pytest.raises(ValueError, match="no number or clear date"):
        lazy.softcard.consolidate("name", prefer="source")


def test_merge_validates_and_names_its_indicator():
    left, right = firms(9)[["name"]], firms(12)[["name"]].take([11, 7, 2, 7, 2, 0]).reset_index(drop=True)
    lazy = from_parts([left[:4], left[4:]]), from_parts([right[:2], right[2:4], right[4:]])
    options = {"how": "left", "on": "name", "indicator": "found"}
    expected = left.softcard.merge(right, validate="1:m", **options)
    assert expected["found"].value_counts()[["both", "left_only"]].tolist() == [5, 6]
    assert_same(lazy[0].softcard.merge(lazy[1], validate="1:m", **options), expected)
    for a, b in [lazy, (left, right)]:
        with pytest.raises(pd.errors.MergeError, match=r"2 of the left rows .* position 2\."):
            a.softcard.merge(b, validate="m:1", **options)


def test_results_are_partitioned_as_their_leading_table_is():
    left, right = firms(6)[["name"]], firms(7)[["name"]]
    lazy, lazy_right = from_parts([left[:1], left[1:1], left[1:]]), from_parts([right[:4], right[4:]])

    def lengths(result):
        return result.map_partitions(len).compute().tolist()

    assert lengths(lazy.softcard.match(lazy_right, on="name")) == [1, 0, 5]
    assert lengths(lazy.softcard.merge(lazy_right, "outer", "name")) == [1, 0, 6]
    assert lengths(lazy.softcard.merge(lazy_right, "right", "name")) == [4, 3]
    assert lengths(lazy.softcard.consolidate("name")) == [2, 2, 2]
