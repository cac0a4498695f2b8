"""What counts as missing, and what only looks so."""

import pandas as pd
import pytest
from samples import firms

from softlink import Linker
from softlink.fields import Date, Geo, Person

NAMES = firms(40, 0)["name"].tolist()
PHONES = [f"(310) 246-{1000 + 37 * n}" for n in range(40)]
DATES = [f"{1950 + n}-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(40)]


def placeholders(table, on=None, **options):
    table = pd.DataFrame(table)
    lines = Linker(on or list(table), **options).fit(table).summary().filter(like="placeholders")
    return " ".join(lines)


@pytest.mark.parametrize(
    "text", ["N/A", "n.a.", "#N/A", " Unknown ", "(blank)", "None", "NULL", "nan", "NA", "TBD", "<NA>"]
)
def test_rows_do_not_link_by_a_placeholder(text):
    table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", text, text]})
    assert table.softcard.dedupe(on="name").tolist() == [0, 1, 2, 3]
    assert placeholders(table) == f"{text.strip()!r} (2 rows)"


@pytest.mark.parametrize(
    "table",
    [
        {"country": ["NA", "US", "DE", "NA"]},
        {"region": ["NA", "EMEA", "APAC", "NA"]},
        {"x": ["Null", "Thackray", "Pryde", "Null"]},
        {"last": ["Blank", "Thackray", "Pryde", "Blank"]},
        {"surname": ["NULL", "THACKRAY", "PRYDE", "NULL"]},
        {"first": ["Nan", "Imogen", "Na", "Nan"]},
    ],
    ids=repr,
)
def test_look_alikes_stay_values(table):
    assert pd.DataFrame(table).softcard.dedupe(on=list(table)).tolist() == [0, 1, 2, 0]
    assert not placeholders(table)


def test_a_reader_switches_placeholders_off():
    assert pd.DataFrame({"name": ["Unknown"] * 2}).softcard.dedupe(on="name", reader=None).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("label", "values", "stand_in", "rows", "shown"),
    [
        ("phone", PHONES, "555-867-5309", 8, "5558675309"),
        ("phone", PHONES, "000-000-0000", 1, "0"),
        ("born", DATES, "1900-01-01", 3, "1900-01-01"),
        ("born", DATES, "1980-02-02", 8, "1980-02-02"),
        ("born", DATES, "9999-12-31", 1, "9999-12-31"),
        ("email", [f"a{n}@x.example" for n in range(40)], "front.desk@x.example", 6, "front.desk@x.example"),
        ("zip", list(range(60300, 60340)), 99999, 4, "99999"),
    ],
)
def test_what_many_unlike_rows_share_is_a_stand_in(label, values, stand_in, rows, shown):
    found = placeholders({"name": NAMES, label: [stand_in] * rows + values[rows:]})
    assert found.startswith(f"{shown!r} ({rows} row")


def test_what_like_rows_share_is_a_value():
    names = [f"Varnix Electronics {branch}" for branch in NAMES[:8]] + NAMES[8:]
    assert not placeholders({"name": names, "phone": PHONES[:1] * 8 + PHONES[8:]})


def test_common_values_that_are_no_stand_ins():
    assert not placeholders({"name": NAMES, "zip": [60302] * 20 + list(range(60310, 60330))})
    assert not placeholders({"name": NAMES, "children": [0] * 30 + [1] * 10})
    busy_day = {"name": NAMES, "paid": DATES[:1] * 8 + DATES[8:]}
    assert not placeholders(busy_day, ["name", Date("paid", within="3D")])


def test_null_island():
    table = pd.DataFrame({"lat": [0, 0, 0, 0], "lon": [0, 0, 10, 10]})
    assert table.softcard.dedupe(on=Geo("lat", "lon")).tolist() == [0, 1, 2, 2]


def test_new_rows_are_read_with_the_fitted_placeholders():
    table = pd.DataFrame({"name": NAMES, "phone": ["555-867-5309"] * 8 + PHONES[8:]})
    linker = Linker(["name", "phone"]).fit(table)
    new = pd.DataFrame({"name": NAMES[:2] + NAMES[10:20], "phone": ["555-867-5309"] * 2 + PHONES[10:11] * 10})
    batch = linker.match(new)["score"]
    assert batch.loc[0].tolist() == linker.match(new[:1].assign(phone=None))["score"].tolist()
    # In the batch, many unlike rows share this phone; in the fitted table, one has it.
    assert batch.loc[2].tolist() == linker.match(new[2:3])["score"].tolist() == [1]


def test_a_part_of_a_name_can_be_a_placeholder():
    table = pd.DataFrame({"first": ["Unknown", None], "last": ["Pryde"] * 2})
    assert table.softcard.compare(on=Person("first", "last"), candidates="all")["first_last"].tolist() == [1]


def test_placeholders_do_not_hide_ambiguous_dates():
    with pytest.warns(UserWarning, match="ambiguous dates"):
        Linker("born").fit(pd.DataFrame({"born": ["01/02/2024", "N/A", "N/A"]}))
