"""What an analyst does next with a result: assign it, write it, or pass it to next month's run."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from samples import firms

dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")

import dask  # noqa: E402

import softlink.dask  # noqa: E402, F401
from softlink._dask import driver, groups  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

FIRMS = firms(60).assign(firm=range(60))
BLANKS = pd.DataFrame({"name": None, "town": FIRMS["town"][0], "phone": 1, "firm": range(60, 66)})
TABLE = pd.concat([FIRMS, FIRMS[:30], BLANKS]).sample(frac=1, random_state=0, ignore_index=True)
TOWNS = pd.DataFrame({"town": FIRMS["town"].unique(), "size": 5})
SHUFFLES = {
    "set_index": lambda table: table.set_index("town"),
    "set_index, then reset": lambda table: table.set_index("town").reset_index(),
    "sort_values": lambda table: table.sort_values("town"),
    "shuffle": lambda table: table.shuffle("town", ignore_index=True),
    "merge": lambda table: table.merge(dd.from_pandas(TOWNS, 3), on="town", broadcast=False),
}


@pytest.fixture
def _in_groups(monkeypatch):
    monkeypatch.setattr(groups, "FEWEST_GROUP_ROWS", 100)
    monkeypatch.setattr(driver, "CHUNK_ROWS", 150)


def in_files(*parts):
    """Return a table whose labels start again in each partition."""
    return dd.concat([dd.from_pandas(part.reset_index(drop=True), 1).clear_divisions() for part in parts])


def firm_of_id(table):
    found = table[["id", "firm"]].drop_duplicates()
    assert found["id"].is_unique
    assert found["firm"].is_unique
    return found.set_index("id")["firm"].to_dict()


@pytest.mark.parametrize("shuffle", SHUFFLES.values(), ids=SHUFFLES)
def test_every_call_gives_a_shuffled_row_the_same_id(shuffle):
    table = shuffle(dd.from_pandas(TABLE, 6))
    with_ids = table.assign(id=table.softcard.dedupe("name").persist())
    expected = table.softcard.consolidate("name")["firm"].compute().to_dict()
    assert firm_of_id(with_ids.compute()) == expected
    assert firm_of_id(with_ids[["id", "firm"]].compute()) == expected
    assert firm_of_id(with_ids[with_ids["firm"] > 9].compute()).items() <= expected.items()
    assert firm_of_id(with_ids[with_ids["id"] > 9][["firm", "id"]].compute()).items() <= expected.items()
    assert with_ids.groupby("id")["firm"].max().compute().to_dict() == expected
    for rows in (with_ids.head(12), with_ids.partitions[0].compute()):
        assert firm_of_id(rows).items() <= expected.items()
    named = table.assign(id=table[["name"]].softcard.dedupe("name"))[["id", "firm"]].compute()
    assert firm_of_id(named[named["firm"] < 60]).items() <= expected.items()


def test_ids_follow_rows_that_a_source_gives_in_another_order_each_time():
    rng = np.random.default_rng(0)
    table = dd.from_pandas(TABLE.dropna().set_index("town"), 3)
    table = table.map_partitions(lambda part: part.iloc[np.lexsort((rng.random(len(part)), part.index))], meta=table)
    assert len(firm_of_id(table.assign(id=table.softcard.dedupe("name")).compute())) == 60


def test_every_result_goes_to_parquet_and_back(tmp_path):
    extras = {
        "open": True,
        "since": dt.date(2020, 1, 2),
        "price": [Decimal(10) ** (at - 4) for at in range(8)],
        "tags": [[]] * 7 + [["a", "b"]],
    }
    left, right = FIRMS[:12], FIRMS[4:12][["name"]].assign(**extras).rename_axis("id")
    with dask.config.set({"dataframe.convert-string": False}):
        lazy_left, lazy_right = dd.from_pandas(left, 3), dd.from_pandas(right, 2)
    results = [
        lazy_left.softcard.match(lazy_right, on="name"),
        lazy_left.softcard.merge(lazy_right, "left", "name", indicator=True),
        lazy_right.softcard.merge(left, "outer", "name").drop(columns="score").assign(run=1),
        lazy_right.softcard.consolidate("name", indicator=True),
        dd.from_pandas(TABLE, 3).softcard.consolidate("town", agg={"firm": list}, indicator=True).reset_index(),
        lazy_left.softcard.dedupe("name").to_frame(),
    ]
    for at, result in enumerate(results):
        result.to_parquet(tmp_path / f"{at}")
        result.compute().to_parquet(tmp_path / f"{at}.parquet")
        found, expected = pd.read_parquet(tmp_path / f"{at}"), pd.read_parquet(tmp_path / f"{at}.parquet")
        pd.testing.assert_frame_equal(found, expected, check_names=False, check_dtype=False, check_index_type=False)
        assert type(result.compute()) is pd.DataFrame
    assert pd.read_parquet(tmp_path / "0").index.names == ["left", "id"]


@pytest.mark.parametrize("kind", ["unique labels", "files", "set_index"])
def test_its_own_ids_work_as_previous(kind):
    def lazy(*parts):
        if kind == "files":
            return in_files(*parts)
        table = dd.from_pandas(pd.concat(parts), 3)
        return table.set_index("town") if kind == "set_index" else table

    earlier, later = lazy(FIRMS[:20], FIRMS[20:40]), lazy(FIRMS[40:], FIRMS[:20], FIRMS[20:39])
    ids = earlier.softcard.dedupe("name")
    before = firm_of_id(earlier.assign(id=ids).compute())
    after = firm_of_id(later.assign(id=later.softcard.dedupe("name", previous=ids)).compute())
    assert {id: firm for id, firm in after.items() if id < 40} == {id: n for id, n in before.items() if n != 39}
    golden = later.softcard.consolidate("name", previous=ids).compute()
    assert (golden["firm"].to_dict(), list(golden)) == (after, list(later))


def test_a_new_blank_row_does_not_take_the_id_of_an_earlier_one():
    old, new = pd.concat([FIRMS[:3], BLANKS[:1]]), pd.concat([FIRMS[2:5], BLANKS[1:3]])
    ids = in_files(old, new).softcard.dedupe("name", previous=in_files(old).softcard.dedupe("name"))
    assert ids.compute().tolist() == [0, 1, 2, 3, 2, 4, 5, 6, 7]


def test_other_ids_with_labels_that_repeat_are_refused():
    table = in_files(FIRMS[:5], FIRMS[5:9])
    with pytest.raises(ValueError, match="previous has the row label 0 more than once"):
        table.softcard.dedupe("name", previous=table["firm"])
    with pytest.raises(TypeError, match=r"previous is a Dask collection.*compute"):
        FIRMS.softcard.dedupe("name", previous=table["firm"])


@pytest.mark.usefixtures("_in_groups")
def test_what_one_row_settles_is_not_warned_of():
    table = firms(400).assign(
        source=["crm"] + ["web"] * 399, day=["25/01/2020"] + ["01/02/2020", "03/04/2020", None] * 133
    )
    options = {"previous": pd.Series({7: 3}), "prefer": {"source": ["crm"], "day": "max"}, "must_agree": "day"}
    assert len(dd.from_pandas(table, 2).softcard.consolidate("name", **options)) == 400


@pytest.mark.usefixtures("_in_groups")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"previous": pd.Series({"7": 3})}, "none of the table's row labels"),
        ({"prefer": {"town": ["Hull"]}}, "holds none of them"),
        ({"must_agree": "day"}, "ambiguous dates"),
    ],
)
def test_what_is_true_of_the_whole_table_is_warned_of_once(options, message):
    with pytest.warns(UserWarning, match=message) as caught:
        dd.from_pandas(firms(400).assign(day="01/02/2020"), 2).softcard.consolidate("name", **options)
    assert sum(issubclass(one.category, UserWarning) for one in caught) == 1


@pytest.mark.usefixtures("_in_groups")
def test_no_group_joins_strangers_by_a_placeholder():
    table = firms(400).assign(tax=["ask Sue"] * 40 + [f"GB{1000 + row // 2}" for row in range(360)])
    with pytest.warns(UserWarning, match="'ask sue' in 40 rows") as caught:
        ids = dd.from_pandas(table, 3).softcard.dedupe("name", same_if="tax").compute()
    assert (ids.nunique(), len(caught)) == (40 + 180, 1)


@pytest.mark.usefixtures("_in_groups")
def test_every_group_takes_a_town_and_its_region_from_one_row():
    rng = np.random.default_rng(0)
    towns = rng.integers(8, size=600)
    table = firms(150)[["name"]].loc[np.arange(600) // 4].assign(a=towns, b=towns % 3).reset_index(drop=True)
    golden = dd.from_pandas(table, 3).softcard.consolidate("name").compute()
    assert (golden["b"] == golden["a"] % 3).all()
