import numpy as np
import pandas as pd
import pytest
from samples import firms, typo, word

from softlink import Linker
from softlink.fields import Geo

ON = ["name", "phone"]


def customers(seed):
    rng, base = np.random.default_rng(seed), firms(25, seed)
    table = base.loc[base.index.repeat(rng.integers(1, 6, len(base)))].reset_index(drop=True)
    rows = len(table)
    table["name"] = [typo(name, rng) if rng.random() < 0.5 else name for name in table["name"]]
    extras = {
        "town": pd.Categorical(rng.choice(["Leeds", "LEEDS", "York"], rows)),
        "staff": pd.array(rng.integers(3, size=rows), "Int16"),
        "note": pd.array(rng.choice(["a", "b", "--"], rows), "string"),
        "seen": pd.to_datetime(rng.integers(3, size=rows), unit="D", utc=True),
        "tags": pd.Series([[int(tag)] for tag in rng.integers(2, size=rows)]),
        "spent": rng.integers(100, size=rows) / 4,
    }
    gappy = pd.DataFrame(extras).mask(rng.random((rows, len(extras))) < 0.4)
    return table[ON].join(gappy).assign(visits=rng.integers(100, size=rows).astype(np.int8))


def one_firm(**columns):
    return pd.DataFrame({"name": "Oak Mill Bakery", **columns})


@pytest.mark.parametrize("seed", range(6))
def test_no_value_or_total_is_lost(seed):
    table = customers(seed)
    before, ids = table.copy(), table.softcard.dedupe(on=ON)
    golden = table.softcard.consolidate(on=ON)
    assert golden.index.tolist() == sorted(set(ids))
    pd.testing.assert_series_equal(golden.dtypes, table.dtypes)
    pd.testing.assert_frame_equal(golden.notna(), table.notna().groupby(ids).any())
    for entity, rows in table.groupby(ids):
        assert all(repr(golden.at[entity, name]) in map(repr, rows[name].array) for name in table)
    sums = table.softcard.consolidate(on=ON, agg={"spent": "sum", "visits": "sum"})
    assert sums[["spent", "visits"]].sum().tolist() == table[["spent", "visits"]].sum().tolist()
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("options", [{}, {"prefer": "seen"}, {"must_agree": "staff"}])
@pytest.mark.parametrize("seed", range(4))
def test_shuffling_changes_no_entity(seed, options):
    table = customers(seed)
    results = [
        rows.softcard.consolidate(on=ON, indicator=True, **options).astype(object).map(repr)
        for rows in (table, table.sample(frac=1, random_state=seed, ignore_index=True))
    ]
    assert sorted(map(tuple, results[0].to_numpy())) == sorted(map(tuple, results[1].to_numpy()))


def test_values_are_counted_as_read_and_shown_in_their_commonest_spelling():
    table = one_firm(
        town=["St. Ives", "ST IVES", "St. Ives", "York", "York", "N/A", "N/A", "N/A", "N/A"],
        since=["1971-06-24", "24 June 1971", "24/06/1971", "1980-01-01", "1980-01-01", None, "", " ", ""],
        grade=["A+", "A-", "B", "B", None, None, None, None, None],
    )
    [golden] = table.softcard.consolidate(on="name").to_dict("records")
    assert (golden["town"], golden["grade"]) == ("St. Ives", "B")
    assert "1971" in golden["since"]


def test_a_tie_goes_to_the_most_central_row():
    names = ["Oak Mill Bakerry", "Oak Mill Bakery", "Oak Mil Bakery", "Oakk Mill Bakery"]
    table = pd.DataFrame({"name": names, "owner": list("abcd")})
    assert table.softcard.consolidate(on="name", min_score=0.3).to_numpy().tolist() == [["Oak Mill Bakery", "b"]]


def test_the_columns_of_a_field_come_from_one_row():
    places = [(51.5001, -0.1201), (51.5001, -0.1202), (51.5001, -0.1203), (51.5002, -0.1204), (51.5003, -0.1204)]
    table = one_firm(lat=[lat for lat, _ in places] + [51.5] * 2, lon=[lon for _, lon in places] + [None] * 2)
    golden = table.softcard.consolidate(on=["name", Geo("lat", "lon")], min_score=0.5)
    [place] = golden[["lat", "lon"]].itertuples(index=False, name=None)
    assert place in places


@pytest.mark.parametrize(
    ("prefer", "owner"),
    [
        (None, "Ada"),
        ("updated", "Cy"),
        ("written", "Cy"),
        ({"updated": "min"}, "Bo"),
        ({"source": ["ERP", "crm"]}, "Bo"),
        ({"source": ["web"], "updated": "max"}, "Cy"),
    ],
)
def test_prefer_takes_the_most_trusted_row_that_has_a_value(prefer, owner):
    updated = pd.to_datetime([None, "2021-01-30", "2020-12-31", "2022-02-13", "2023-01-20"])
    table = one_firm(
        owner=["Ada", "Ada", "Bo", "Cy", None],
        updated=updated,
        written=updated.strftime("%d/%m/%Y"),
        source=["web", "web", "crm", "web", "erp"],
    )
    assert table.softcard.consolidate(on="name", prefer=prefer)["owner"].tolist() == [owner]


def test_agg_takes_what_groupby_takes():
    table = one_firm(a=[1, 2], b=[1, 2], c=["x", "y"], d=[None, 1])
    golden = Linker("name").fit(table).consolidate(agg={"a": "mean", "b": list, "c": "+".join, "d": "size"})
    assert golden.to_numpy().tolist() == [["Oak Mill Bakery", 1.5, [1, 2], "x+y", 2]]


def test_the_indicator_counts_rows_and_names_conflicts():
    table = one_firm(town=["Leeds", "LEEDS", None], rows=[1, 2, 2])
    table.loc[3] = ["Zinc Quay", "York", 5]
    golden = table.softcard.consolidate(on="name", indicator=True)
    assert golden[["rows", "rows_", "conflicts"]].to_numpy().tolist() == [[2, 3, ("rows",)], [5, 1, ()]]


def test_of_spellings_that_tie_the_tidiest_is_shown():
    table = pd.DataFrame({"name": ["OAK MILL", "Oak Mill.", "Oak Mill", "oak mill", " Oak Mill"]})
    assert table.softcard.consolidate(on="name")["name"].tolist() == ["Oak Mill"]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Oak Mill Bakery Limited", "Oak Mill Bakery Ltd"],
        ["Oak Mill Bakery", "OAK MILL BAKERY", "*Oak Mill Bakery", "Oak  Mill Bakery,"],
        ["Café Müller", "Cafe Muller", "CafÃ© MÃ¼ller"],
    ],
)
def test_of_spellings_that_tie_the_complete_and_undamaged_one_is_shown(spellings):
    for order in (spellings, spellings[::-1]):
        assert pd.DataFrame({"name": order}).softcard.consolidate(on="name")["name"].tolist() == spellings[:1]


def test_a_compared_index_level_becomes_a_column():
    table = one_firm(staff=[None, 3]).set_index("name")
    assert table.softcard.consolidate(on="name").to_numpy().tolist() == [["Oak Mill Bakery", 3]]


def test_an_empty_table_keeps_its_dtypes():
    table = customers(0)[:0]
    pd.testing.assert_series_equal(table.softcard.consolidate(on=ON, agg={"spent": "sum"}).dtypes, table.dtypes)


def test_repeated_labels_and_names_are_kept_by_position():
    table = pd.DataFrame([["Q7", None, 1], ["K2", 5, 6], ["q7", 2, None]], index=[0, 0, 0], columns=["code", 1, 1])
    assert table.softcard.consolidate(on="code").iloc[:, 1:].to_numpy().tolist() == [[2, 1], [5, 6]]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"agg": "sum"}, TypeError, "agg must be a dict"),
        ({"agg": {"spend": "sum"}}, KeyError, "Did you mean 'spent'"),
        ({"agg": {"spent": ["min", "max"]}}, TypeError, "one function or its name"),
        ({"agg": {"spent": "cumsum"}}, ValueError, "one value for each entity"),
        ({"prefer": "note"}, ValueError, "no number or clear date"),
        ({"prefer": ["crm", "web"]}, KeyError, "To rank the values of a column"),
        ({"prefer": {"seen": "latest"}}, ValueError, "Use 'max', 'min' or a list"),
    ],
)
def test_misuse_is_refused(keywords, error, message):
    with pytest.raises(error, match=message):
        customers(0).softcard.consolidate(on=ON, **keywords)


def firms_that_moved(seed):
    """Return firms with two addresses each, and gaps. The headings say nothing."""
    rng, rows = np.random.default_rng(seed), []
    for name in firms(80, seed)["name"]:
        places = [(f"{word(rng)} {rng.integers(99)}", town, *rng.random(2)) for town in rng.integers(12, size=2)]
        email = f"{word(rng)}@oak.example"
        for street, town, x, y in (places[at] for at in rng.integers(2, size=4)):
            rows.append((name, street, f"Town {town}", f"Region {town % 5}", x, y, email, rng.choice(list("xyz"))))
    table = pd.DataFrame(rows, columns=["name", *"abcdefg"])
    return table.mask(rng.random(table.shape) < [0] + [0.25] * 7)


def cells(table, columns):
    return set(map(tuple, table[list(columns)].astype(object).map(str).to_numpy()))


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_determine_each_other_come_from_one_row_and_others_fill_their_gaps(seed):
    table = firms_that_moved(seed)
    golden = table.softcard.consolidate(on="name")
    assert cells(golden, ["name", *"abcde"]) <= cells(table, ["name", *"abcde"])
    assert golden[["f", "g"]].count().tolist() == table.groupby("name")[["f", "g"]].first().count().tolist()
    shuffled = table.sample(frac=1, random_state=seed).softcard.consolidate(on="name")
    assert cells(shuffled, table) == cells(golden, table)


@pytest.mark.parametrize(
    "headings",
    [
        ("Town", "County"),
        ("billingCity", "billing_post_code"),
        ("first", "Surname"),
        ("city", "Latitude"),
        ("pickup_lat", "pickup_lng"),
    ],
)
def test_in_a_few_rows_the_headings_say_what_belongs_together(headings):
    table = one_firm(**dict(zip(headings, (["11", "11", "22", "33"], ["44", None, "55", "55"]), strict=True)))
    assert cells(table.softcard.consolidate(on="name"), headings) <= cells(table.dropna(), headings)


def test_two_addresses_are_chosen_each_by_itself_and_streets_are_known_by_their_cells():
    table = one_firm(
        premises=["4 Elm Road", "9 Mill Lane", None, None],
        town=[None, "York", "Leeds", "Leeds"],
        shipping_town=["Hull", None, None, None],
        email_address=[None, None, None, "ann@oak.example"],
    )
    assert table.softcard.consolidate(on="name").iloc[0, 1:].tolist() == [
        "9 Mill Lane",
        "York",
        "Hull",
        "ann@oak.example",
    ]


def test_of_full_addresses_the_most_trusted_or_that_with_the_commonest_cells_wins():
    table = one_firm(street=["4 Elm Rd", "9 Mill Lane", "9 Mill La"], town=["Hull", "York", "York"], seen=[3, 2, 1])
    assert table.softcard.consolidate(on="name")["town"].tolist() == ["York"]
    assert cells(table.softcard.consolidate(on="name", prefer="seen"), ["street", "town"]) == {("4 Elm Rd", "Hull")}
