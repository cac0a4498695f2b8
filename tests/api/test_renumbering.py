"""`previous` refuses ids that belong to other rows, and takes those that do not."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, reloaded, typo

from softlink import Linker

ON = ["name", "town"]
FIRMS = firms(120)[ON]
TWICE = pd.concat([FIRMS, FIRMS[:60].assign(name=FIRMS["name"].str.upper() + " Ltd")], ignore_index=True)
RENUMBERINGS = {
    "shuffled": lambda table: table.sample(frac=1, random_state=0),
    "sorted": lambda table: table.sort_values("name"),
    "a row put first": lambda table: pd.concat([firms(1, 5)[ON], table]),
    "a late row dropped": lambda table: table.drop(100),
    "other firms": lambda table: firms(len(table), 5)[ON],
    "shuffled and renamed": lambda table: table.sample(frac=1, random_state=0).add_prefix("new "),
}


@pytest.fixture(params=["pandas", "dask"])
def dedupe(request):
    if request.param == "pandas":
        return lambda table, **keywords: table.softcard.dedupe(list(table)[:2], **keywords)
    dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")
    pytest.importorskip("softlink.dask")
    return lambda table, **keywords: dd.from_pandas(table, 3).softcard.dedupe(list(table)[:2], **keywords)


def in_memory(ids):
    return ids if isinstance(ids, pd.Series) else ids.compute()


@pytest.mark.parametrize("renumber", RENUMBERINGS.values(), ids=RENUMBERINGS)
def test_a_renumbered_table_is_refused(dedupe, renumber):
    ids, table = dedupe(FIRMS), renumber(FIRMS).reset_index(drop=True)
    for previous in (ids, in_memory(ids), in_memory(ids) + 100, in_memory(ids)[::-1]):
        with pytest.raises(ValueError, match=r"previous .* renumbered.*lasting key"):
            dedupe(table, previous=previous)


def test_neighbours_in_a_sorted_table_are_not_taken_for_each_other(dedupe):
    table = pd.DataFrame({"name": [f"Oak Mill Bakery {number}" for number in range(100, 160)], "town": "Leeds"})
    with pytest.raises(ValueError, match="renumbered"):
        dedupe(table[1:].reset_index(drop=True), previous=dedupe(table, previous=pd.Series(range(60))))


def test_ids_remember_through_parquet_and_hold_no_text(tmp_path):
    pytest.importorskip("pyarrow")
    Linker(ON).fit(FIRMS).clusters().to_parquet(tmp_path / "ids")
    ids = pd.read_parquet(tmp_path / "ids")["cluster"]
    assert FIRMS["town"][0].lower() not in str(ids.attrs).lower()
    with pytest.raises(ValueError, match="renumbered"):
        FIRMS[::-1].reset_index(drop=True).softcard.dedupe(ON, previous=ids)


def test_edits_and_another_order_under_the_same_labels_are_fine(dedupe):
    rng, ids = np.random.default_rng(0), dedupe(TWICE)
    tables = [
        TWICE.sample(frac=0.7, random_state=0),
        TWICE.assign(name=[typo(name, rng).upper() for name in TWICE["name"]]),
        TWICE.assign(town=None),
        TWICE.assign(town=TWICE["town"].to_numpy()[::-1]),
        TWICE.assign(name=TWICE["name"].where(TWICE.index % 4 > 0, firms(180, 5)["name"])),
        TWICE.add_prefix("new "),
    ]
    for table in tables:
        assert in_memory(dedupe(table, previous=ids)).to_dict() == in_memory(ids)[table.index].to_dict()


@pytest.mark.parametrize("keys", [np.arange(1, 181), np.random.default_rng(0).permutation(180)])
def test_ids_that_were_given_a_key_along_with_their_table_are_fine(keys):
    ids = TWICE.softcard.dedupe(ON).set_axis(keys)
    assert TWICE.set_axis(keys).softcard.dedupe(ON, previous=ids).equals(ids)


def test_ids_from_elsewhere_are_judged_by_their_entities(dedupe):
    ids, shuffled = pd.Series([*range(120), *range(60)]), TWICE.sample(frac=1, random_state=0, ignore_index=True)
    assert in_memory(dedupe(TWICE, previous=ids)).tolist() == ids.tolist()
    for previous in (ids, ids.to_dict(), "id"):
        with pytest.raises(ValueError, match=r"previous seems to belong to other rows.*same_if"):
            dedupe(shuffled.assign(id=ids), previous=previous)


def test_unlike_rows_that_belong_together_are_kept(dedupe):
    brands = FIRMS.assign(id=FIRMS.index // 2)
    assert in_memory(dedupe(brands, previous="id", same_if="id")).tolist() == brands["id"].tolist()
    assert in_memory(dedupe(brands, previous=brands["id"], same_if="id")).tolist() == brands["id"].tolist()
    assert in_memory(dedupe(FIRMS, previous=dedupe(brands, same_if="id"))).tolist() == brands["id"].tolist()


def test_a_saved_linker_is_not_judged_again(tmp_path):
    ids = FIRMS.assign(id=FIRMS.index // 2).softcard.dedupe(ON, same_if="id")
    assert reloaded(Linker(ON, previous=ids).fit(FIRMS), tmp_path).dedupe().equals(ids)
