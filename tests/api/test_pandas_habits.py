import pandas as pd
import pytest
from samples import frame

from softlink import Linker

LEFT = frame("Zinc Quay Marine", "Oak Mill Bakery", "Fir Lane Dental", "Zinc Quay Marine").assign(a=range(4))
RIGHT = frame("Elm Yard Books", "Zinc Quay Marine", "Oak Mill Bakery").assign(b=range(3))
EXACT = {"min_score": 1}


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
@pytest.mark.parametrize("indicator", [True, "found"])
def test_indicator_and_sort_are_those_of_pandas(how, indicator):
    keywords = {"how": how, "on": "name", "sort": True, "indicator": indicator}
    expected = LEFT.merge(RIGHT, **keywords).drop(columns="name")
    pd.testing.assert_frame_equal(LEFT.softcard.merge(RIGHT, **keywords, **EXACT)[expected.columns], expected)


@pytest.mark.parametrize(
    "keys",
    [
        pd.Categorical(["low", "medium", "high", "extreme"], ["low", "medium", "high", "extreme"], ordered=True),
        pd.Categorical(["low", "medium", "high", "extreme"], ["medium", "low", "high", "extreme"]),
        pd.to_timedelta(["2D", "10D", "-3D", "100D"]),
    ],
)
def test_an_outer_merge_orders_keys_as_pandas_does(keys):
    left, right = pd.DataFrame({"k": keys[[3, 1, 0]], "a": range(3)}), pd.DataFrame({"k": keys[[2, 1]], "b": range(2)})
    merged = left.softcard.merge(right, "outer", "k", **EXACT)
    pd.testing.assert_frame_equal(merged[["a", "b"]], left.merge(right, "outer", "k")[["a", "b"]])


def test_validate_checks_the_links_and_drops_none():
    linker = Linker("name", **EXACT).fit(LEFT, RIGHT)
    assert len(linker.merge(validate="many_to_one")) == len(linker.merge(validate="m:m")) == 3
    for validate in ("1:1", "one_to_many"):
        with pytest.raises(pd.errors.MergeError, match="1 of the right rows have several partners"):
            linker.merge(validate=validate)


@pytest.mark.parametrize("keyword", [{"validate": "2:1"}, {"sort": "yes"}, {"indicator": 1}, {"indicator": "a"}])
def test_bad_merge_keywords(keyword):
    with pytest.raises((TypeError, ValueError), match=next(iter(keyword))):
        LEFT.softcard.merge(RIGHT, on="name", **keyword)


@pytest.mark.parametrize("keep", ["first", "last", False])
def test_subset_and_keep_are_those_of_pandas(keep):
    kept = LEFT.softcard.drop_duplicates(subset=["name"], keep=keep)
    pd.testing.assert_frame_equal(kept, LEFT.drop_duplicates(subset=["name"], keep=keep))
    with pytest.raises(TypeError, match="only one"):
        LEFT.softcard.drop_duplicates("name", subset="name")


def two_levels(table):
    return pd.concat({"firm": table}, axis=1)


FORMS = {
    "index": (lambda table: table.set_index("name"), "name"),
    "index level": (lambda table: table.set_index("name", append=True), "name"),
    "MultiIndex columns": (two_levels, ("firm", "name")),
    "no duplicate labels": (lambda table: table.set_flags(allows_duplicate_labels=False), "name"),
}


@pytest.mark.parametrize(("form", "on"), FORMS.values(), ids=FORMS)
def test_other_forms_of_a_table_give_the_same_results(form, on, tmp_path):
    left, right = form(LEFT), form(RIGHT)
    plain, linker = Linker("name").fit(LEFT, RIGHT), Linker(on).fit(left, right)
    linker.save(tmp_path / "saved")
    for other in (linker, Linker.load(tmp_path / "saved")):
        assert other.match().to_numpy().tolist() == plain.match().to_numpy().tolist()
    found = (one.merge(how="outer", indicator=True)["_merge"].tolist() for one in (linker, plain))
    assert next(found) == next(found) == ["right_only", "left_only", "both", "both", "both"]
    assert "Oak Mill Bakery" in repr(linker.explain((left.index[1], right.index[2])))
    assert left.softcard.dedupe(on=on).tolist() == [0, 1, 2, 0]
    assert len(left.softcard.drop_duplicates(on=on, keep="complete")) == 3
    assert len(left.softcard.compare(right, on=on, candidates="all")) == 12


def test_a_series_that_allows_no_duplicate_labels():
    names = LEFT["name"].set_flags(allows_duplicate_labels=False)
    assert names.softcard.similarity(names).tolist() == [1] * 4
    assert names.softcard.search("zinc", top_k=2).index.tolist() == [0, 3]
