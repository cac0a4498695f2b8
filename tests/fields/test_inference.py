"""Which field a bare column name gets, and what wins over inference."""

import subprocess
import sys

import pandas as pd
import pytest
from samples import messy

from softlink import Linker
from softlink.fields import Address, Code, Company, Date, Email, Geo, Number, Person, Phone, Text, Url


def fields(table, right=None, **options):
    return Linker(list(table), **options).fit(pd.DataFrame(table), right).fields_


@pytest.mark.parametrize(
    ("kind", "label", "values"),
    [
        (Person, "firstName", ["Imogen", "Priya"]),
        (Person, "last", ["Thackray", "Oyelaran"]),
        (Person, "x", ["John Thackray", "Wrenfield, Mary", "P. Raghunath", "Dr Noor Haddadi"]),
        (Company, "x", ["Pellam Timber Ltd", "Quarrow Dairy", "Ashgrove Optics"]),
        (Company, "vendor", ["Pellam Timber", "Quarrow Dairy"]),
        (Address, "x", ["14 Larch Close", "Flat B, 220 Canal Street, Norbury"]),
        (Address, "street", ["Larch Close", "Canal Street"]),
        (Geo, "location", ["51.5, -0.12", "48.85, 2.35"]),
        (Date, "x", ["24 June 1971", "1984-03-17", "unknown"]),
        (Date, "x", pd.to_datetime(["1971-06-24 10:00", "1984-03-17 00:00"], utc=True)),
        (Date, "birth_year", [1971, 1984, None]),
        (Date, "dob", [19710624, 19840317]),
        (Number, "x", [1.5, 120]),
        (Number, "x", [*range(100, 130), -120]),
        (Number, "amount", [120, 80]),
        (Number, "amount", ["about 12", "-80", "75"]),
        (Number, "x", ["120", "120-", "(80)"]),
        (Phone, "x", ["(310) 246-1501", "+44 20 7946 0018"]),
        (Phone, "mobile", [3102461501, 2125550188]),
        (Email, "email_address", ["ada@x.example", "tom@y.example"]),
        (Url, "x", ["https://x.example/a", "www.y.example"]),
        (Url, "website", ["x.example", "y.example"]),
        (Code, "x", ["INV-1002", "INV-1003"]),
        (Code, "x", [60302, 2134]),
        (Code, "postcode", ["TN31 7SQ", "N1 2AB"]),
        (Code, "order_no", [20200101, 20200102]),
        (Code, "sku", ["5G", "10L", "AB-1"]),
        (Code, "iban", ["GB29 NWBK 6016 1331 9268 19"]),
        (Person, "full_name", ["Priya Raghunath", "Yuki Tanabe"]),
        (Person, "x", ["Bob Smith"]),
        # When in doubt.
        (Text, "company_city", ["Paris", "Rome"]),
        (Text, "customer", ["Oak Mill", "Zinc Quay"]),
        (Text, "x", ["1st", "2nd"]),
        (Text, "x", ["Oak Mill", "Zinc Quay", "Elm Yard"]),
        (Text, "x", ["Hex Bolt 12", "Hex Bolt 16"]),
        (Text, "x", ["Denver, CO", "Reno, NV", "Boulder, CO"]),
        (Text, "size", ["500ml", "1.5L", "2kg"]),
        (Text, "last_seen", ["Paris", "Rome"]),
        (Text, "phone", ["iPhone 12", "Pixel 7"]),
        (Text, "date", ["Medjool", "Deglet Noor"]),
        (Text, "x", ["Mary of the Isles", "John the Bold", "Henry of Navarre"]),
        (Text, "x", [True, False]),
        (Text, "x", [None, None]),
    ],
)
def test_a_column_gets_its_field(kind, label, values):
    assert fields({label: values}) == [kind(label)]


def test_both_tables_must_admit_the_field():
    phones = {"x": ["(310) 246-1501", "(212) 555-0188"]}
    assert fields(phones, pd.DataFrame({"x": [3102461501]})) == [Phone("x")]
    assert fields(phones, pd.DataFrame({"x": ["Oak Mill"]})) == [Text("x")]


TOWNS = pd.DataFrame({"lon": [-72.6, -85.1, -89.5], "name": ["Harlow", "Pickett", "Ashby"], "lat": [44.3, 36.6, 34.5]})


def test_latitude_and_longitude_become_one_field():
    linker = Linker(list(TOWNS)).fit(TOWNS, TOWNS)
    assert linker.fields_ == [Geo("lat", "lon"), Text("name")]
    assert linker.weights_.index.tolist() == ["lat_lon", "name"]
    assert linker.match(TOWNS[1:2]).index.tolist() == [(1, 1)]
    assert linker.match(TOWNS[1:], TOWNS[:2]).index.tolist() == [(1, 1)]


def test_coordinates_pair_up_by_their_names():
    trips = {"from_lat": [1.5], "to_lat": [2.5], "to_lng": [3.5], "from_lng": [4.5]}
    assert fields(trips) == [Geo("from_lat", "from_lng"), Geo("to_lat", "to_lng")]
    assert fields({"lat": [5400.5, 6100.5], "lon": [1.5, 2.5]}) == [Number("lat"), Number("lon")]


def test_a_stray_coordinate_is_reported():
    places = pd.DataFrame({"lat": [*range(1, 41), 999], "lon": range(41)})
    with pytest.warns(UserWarning, match="'lat' .* off the globe in 1 of its rows"):
        linker = Linker(["lat", "lon"]).fit(places)
    assert linker.fields_ == [Geo("lat", "lon", errors="coerce")]
    assert "(999, 40)" in repr(linker)


def test_what_the_user_named_wins():
    table = {"born": ["1971-06-24", "1984-03-17"], "lat": [1.5, 2.5], "lon": [1.5, 2.5]}
    assert Linker(Text("born")).fit(pd.DataFrame(table)).fields_ == [Text("born")]
    assert fields(table, reader=None) == [Text("born"), Text("lat"), Text("lon")]
    assert fields(table, measure={"born": "levenshtein"}) == [Text("born"), Geo("lat", "lon")]
    assert fields(table, weights=[1, 2, 3]) == [Date("born"), Number("lat"), Number("lon")]


def test_a_named_measure_sees_the_cells_as_read():
    left, right = pd.DataFrame({"x": ["Rocky II"]}), pd.DataFrame({"x": ["Rocky 2"]})
    options = {"on": "x", "min_probability": 0}
    assert left.softcard.match(right, **options)["score"].tolist() == [1]
    assert left.softcard.match(right, measure="levenshtein", **options)["score"].tolist() == [0.75]


def test_compare_infers_nothing():
    table = pd.DataFrame({"vendor": ["Oak II Limited", "Oak 2 Ltd", "unknown", "unknown"]})
    pairs = pd.MultiIndex.from_tuples([(1, 0), (3, 2)])
    bare, named = (table.softcard.compare(on=on, candidates=pairs)["vendor"] for on in ("vendor", Company("vendor")))
    assert bare.iloc[0] < 0.5
    assert (bare.iloc[1], named.iloc[0], named.isna().iloc[1]) == (1, 1, True)


@pytest.mark.parametrize("options", [{}, {"measure": {"firm": "tfidf"}}, {"reader": None}], ids=repr)
def test_the_fields_can_be_passed_back(options):
    left, right, _ = messy(30)
    left, right = (table.assign(lat=table.index % 80 + 0.5, lon=table.index * 1.5) for table in (left, right))
    left = left.rename(columns={"name": "firm", "lat": "latitude"})
    columns = {"left_on": ["lon", "firm", "phone", "latitude"], "right_on": ["lon", "name", "phone", "lat"]}
    first = Linker(**columns, **options).fit(left, right)
    second = Linker(first.fields_, **options).fit(left, right)
    assert second.fields_ == first.fields_ == eval(repr(first.fields_))
    pd.testing.assert_frame_equal(second.candidates_, first.candidates_)


def test_the_order_of_rows_does_not_matter():
    # Just at the share of legal forms from which on a column holds companies.
    names = pd.Series(
        [f"oak{'x' * (n % 30)} {'abcdefghijklmnopq'[n // 30]}z{' Ltd' * (n % 5 == 0)}" for n in range(500)]
    )
    found = [fields({"x": names.sample(frac=1, random_state=seed)}) for seed in range(4)]
    assert found == found[:1] * 4


def test_libraries_are_imported_on_first_use():
    libraries = {"nicknames", "phonenumbers", "ftfy", "confusable_homoglyphs"}
    code = f"import softlink.fields, sys; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
