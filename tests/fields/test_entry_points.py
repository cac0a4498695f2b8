"""Fields work wherever columns do, are found by the search, and refuse what does not fit them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from samples import firms

from softlink import Linker
from softlink.fields import Code, Company, Date, Email, Geo, Number, Person, Phone, Text, Url

STAFF = pd.DataFrame(
    {
        "first": ["Robert", "Mary", "Imogen"],
        "last": ["Pryde", "Pryde", "Thackray"],
        "lat": [51.5, 51.5, 48.85],
        "lon": [-0.12, -0.12, 2.35],
        "born": ["1971-06-24", "1973-02-01", "1984-03-17"],
    }
)
PAYROLL = pd.DataFrame(
    {
        "name": ["Thackray, Dr Imogen", "Pryde, Bob"],
        "place": ["48.85, 2.35", "51.5001, -0.12"],
        "born": ["17 March 1984", "24JUN1971"],
    }
)
ON = [
    Person("first", "last", right_on="name"),
    Geo("lat", "lon", within_km=5, name="home", right_on="place"),
    Date("born", within=pd.Timedelta(days=3)),
]
LINKS = [(0, 1), (2, 0)]


def test_the_accessor():
    assert STAFF.softcard.match(PAYROLL, on=ON).index.tolist() == LINKS
    assert STAFF.softcard.merge(PAYROLL, on=ON, how="outer")["name"].notna().sum() == 2
    assert list(STAFF.softcard.compare(PAYROLL, on=ON)) == ["first_last", "home", "born"]
    assert STAFF.softcard.explain(PAYROLL, pair=(0, 1), on=ON).linked


def test_a_field_on_one_side_serves_both():
    linker = Linker(left_on=[Person("first", "last"), "born"], right_on=["name", Date("born", within="3D")])
    assert linker.fit(STAFF, PAYROLL).fields_ == [ON[0], Date("born", within="3D")]


def test_saved_and_pickled(tmp_path):
    linker = Linker(ON).fit(STAFF, PAYROLL)
    linker.save(tmp_path / "staff.softlink")
    for again in (Linker.load(tmp_path / "staff.softlink"), pickle.loads(pickle.dumps(linker))):
        assert again.fields_ == ON
        pd.testing.assert_frame_equal(again.match(STAFF[::-1]), linker.match(STAFF[::-1]))


def test_labels_hold_when_inference_reorders_the_columns(tmp_path):
    labels = pd.Series([True], pd.MultiIndex.from_tuples([(2, 0)]))
    Linker(["lon", "last", "lat"]).fit(STAFF, labels=labels).save(tmp_path / "staff.softlink")
    assert (2, 0) in Linker.load(tmp_path / "staff.softlink").fit(STAFF).match().index


def test_dask():
    dd = pytest.importorskip("dask.dataframe")
    import softlink.dask  # noqa: F401

    table = firms(60, 0).assign(lon=np.arange(60) * 2.5, lat=np.arange(60) + 0.5)
    table.loc[::6, "phone"], table.loc[1::20, "town"] = 5558675309, "unknown"
    on = ["lon", "name", "town", "phone", "lat"]
    found = dd.from_pandas(table, npartitions=7).softcard.match(table, on=on, min_probability=0).compute()
    expected = table.softcard.match(table, on=on, min_probability=0)
    assert list(found)[-len(expected.columns) :] == list(expected)
    np.testing.assert_allclose(np.sort(found["score"]), np.sort(expected["score"]))


@pytest.mark.parametrize("corpus", [None, [STAFF, PAYROLL]], ids=["alone", "with a corpus"])
def test_recordlinkage(corpus):
    recordlinkage = pytest.importorskip("recordlinkage")
    from softlink.recordlinkage import SoftCompare, SoftIndex

    pairs = SoftIndex(ON, k=3).index(STAFF, PAYROLL)
    assert set(LINKS) <= set(pairs)
    features = [SoftCompare(field, field, corpus=corpus, label=field.name) for field in ON]
    found = recordlinkage.Compare(features).compute(pairs, STAFF, PAYROLL)
    expected = STAFF.softcard.compare(PAYROLL, on=ON, candidates=pairs)
    same = list(expected) if corpus else ["home", "born"]
    np.testing.assert_allclose(found[same], expected[same])
    assert found.loc[LINKS, "first_last"].min() > 0.85
    mixed = SoftCompare(Person("first", "last"), "name", corpus=corpus).compute(pairs, STAFF, PAYROLL)
    np.testing.assert_array_equal(mixed, found["first_last"])


def found_share(left, right, on):
    pairs = left.softcard.compare(right, on=on).index
    return np.mean([(row, row) in pairs for row in left.index])


def test_a_place_alone_finds_its_partner_across_longitude_180():
    rng = np.random.default_rng(0)
    left = pd.DataFrame({"lat": rng.uniform(-1, 1, 3000), "lon": rng.uniform(179, 181, 3000)})
    right = left + rng.normal(0, 0.002, left.shape)
    right["lon"] = (right["lon"] + 180) % 360 - 180
    assert found_share(left, right, Geo("lat", "lon")) >= 0.99


def test_a_date_or_an_amount_picks_among_equal_names():
    days = pd.Timestamp("2020-01-31") + pd.to_timedelta(np.arange(200) * 14, "D")
    left = pd.DataFrame({"payee": "Tindle Gym", "day": days, "sum": 1.1 ** np.arange(200)})
    right = left.assign(day=days + pd.Timedelta(days=2), sum=left["sum"] * 1.005)
    assert found_share(left, right, ["payee", Date("day")]) >= 0.99
    assert found_share(left, right, ["payee", Number("sum")]) >= 0.99


def test_acronyms_and_nicknames_are_found():
    others = firms(300, 0)["name"].tolist()
    long = pd.DataFrame({"x": ["Quarrow Institute of Dairy Works", "West Tolby Albion", *others]})
    short = pd.DataFrame({"x": ["QIDW Ltd", "WTA", *others]})
    assert {(0, 0), (1, 1)} <= set(short.softcard.compare(long, on=Company("x")).index)
    smiths = [f"{name.split()[0]} Smith" for name in others]
    left, right = (pd.DataFrame({"x": [name, *smiths]}) for name in ("Peggy Smith", "Margaret Smith"))
    assert (0, 0) in left.softcard.compare(right, on=Person("x")).index


ODD = pd.DataFrame(
    {"name": ["Oak Mill", "Elm Yard"], "lat": [10, 200], "lon": [400, 1], "ok": [1, 2], "paid": ["2020-01-05", "soon"]},
    index=["a", "b"],
)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        (Geo("lat", "ok"), "'lat' and 'ok': row 'b' holds '200', '2'.*latitude first"),
        (Geo("ok", "lon"), "'lon': row 'a' holds .*no longitude"),
        (Geo("name"), "'name': row 'a' .*Geo\\('lat', 'lon'\\)"),
        (Date("name", within="3D"), "'name': row 'a' holds 'Oak Mill'.*to_datetime"),
        (Date("paid", within="3D"), "'paid': row 'b' holds 'soon'.*to_datetime"),
        (Number("name"), "'name': row 'a' .*to_numeric"),
        *((kind("name"), "'name': row 'a' .*Text") for kind in (Phone, Email, Url)),
    ],
    ids=repr,
)
def test_a_field_that_does_not_fit_names_column_row_and_cure(field, message):
    for call in (ODD.softcard.dedupe, ODD.softcard.compare):
        with pytest.raises(ValueError, match=message):
            call(on=field)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Number("x", within="3D"), TypeError, "Number\\('x'\\): within='3D' must be a number"),
        (lambda: Number("x", within=-1), ValueError, "at least 0"),
        (lambda: Date("x", within=3), TypeError, "such as '3D'"),
        (lambda: Date("x", within="3"), ValueError, "with its unit"),
        (lambda: Date("x", within="-3D"), ValueError, "such as '3D'"),
        (lambda: Geo("y", "x", within_km="5km"), TypeError, "within_km"),
        (lambda: Geo("z", "y", "x"), TypeError, "up to 2 columns"),
        (lambda: Text("x", within="3D"), TypeError, "Text\\('x'\\) takes no within=.*Date"),
        (lambda: Text(), TypeError, "needs a column"),
        (lambda: Person(["first", "last"]), TypeError, "Person\\('a', 'b'\\)"),
        (lambda: Linker(left_on=Code("x"), right_on=Text("x")), TypeError, "one kind of field"),
        (lambda: Linker(left_on=Number("x", within=1), right_on=Number("x", within=2)), ValueError, "same keywords"),
    ],
)
def test_wrong_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()
