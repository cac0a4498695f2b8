"""Calls that name no columns, or those of only one table."""

import io

import numpy as np
import pandas as pd
import pytest

from softlink import Linker
from softlink._columns import sample_rows
from softlink.fields import Address, Geo, Person

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

GIVEN = "Anna Brian Carla David Emma Frank Grace Henry Irene James Karen Louis Maria Nathan Olivia Peter".split()


def invented(rows, random):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return ["".join(random.choice(syllables, 4)).title() for _ in range(rows)]


def people(rows=200):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "first": random.choice(GIVEN, rows),
            "last": invented(rows, random),
            "number": random.integers(1, 300, rows),
            "street": [f"{name} Road" for name in invented(rows, random)],
            "town": random.choice(invented(30, random), rows),
            "lat": random.uniform(40, 60, rows).round(4),
            "lon": random.uniform(-10, 20, rows).round(4),
        }
    )


def with_clutter(table, seed):
    random, rows = np.random.default_rng(seed), len(table)
    return table.sample(frac=1, random_state=seed).assign(
        id=range(1, rows + 1),
        key=[random.bytes(12).hex() for _ in range(rows)],
        created=pd.to_datetime(random.integers(1.6e9, 1.7e9, rows), unit="s"),
        source=random.choice(["till", "web"], rows),
        currency="EUR",
        blank=None,
        photo=[b"\xff\xd8"] * rows,
        extra=[{"a": 1}] * rows,
        spent=random.uniform(1, 500, rows).round(2),
        tier=random.choice(["gold", "silver", "bronze"], rows),
    )


def columns_of(linker):
    return {field.columns: field.right_columns for field in linker.fields_}


PEOPLE = people()
WHO = PEOPLE[["first", "last", "street", "town"]]
TWICE = with_clutter(pd.concat([WHO, WHO[:80].assign(last=WHO["last"].str[:-1])]), 0)
LEFT, RIGHT = with_clutter(WHO, 1), with_clutter(WHO, 2).rename(columns=dict(zip(WHO, "dcba", strict=True)))


@pytest.fixture(scope="module")
def fitted():
    with pytest.warns(UserWarning, match="left out 'tier', 'source', 'spent'"):
        return Linker().fit(TWICE)


def test_one_table_keeps_what_tells_who_a_row_is(fitted):
    assert set(columns_of(fitted)) == {(name,) for name in WHO}
    assert fitted.dedupe().tolist() == TWICE.softcard.dedupe(on=list(WHO)).tolist()
    reasons = fitted.dedupe().attrs["left_out"]
    assert set(reasons) == set(TWICE) - set(WHO)
    assert [reasons[name] for name in ("id", "currency", "blank", "photo")] == [
        "it numbers the rows", "it is constant", "it is empty", "it cannot be read as text",
    ]  # fmt: skip
    assert "extra, photo: it cannot be read as text" in fitted.summary()["left out"]


def test_two_tables_are_paired_by_their_contents():
    linker = Linker().fit(LEFT, RIGHT)
    assert columns_of(linker) == {("first",): ("d",), ("last",): ("c",), ("street",): ("b",), ("town",): ("a",)}
    assert sorted(linker.match().index) == [(row, row) for row in range(200)]
    assert linker.match().attrs["left_out"]["id (right)"] == "it numbers the rows"


@pytest.mark.filterwarnings("ignore:The rows do not say")
@pytest.mark.parametrize("tables", [(TWICE,), (LEFT, RIGHT)])
def test_the_choice_can_be_passed_back_and_is_saved(tables, tmp_path):
    linker = Linker().fit(*tables)
    pd.testing.assert_frame_equal(Linker(linker.fields_).fit(*tables).match(), linker.match())
    linker.save(tmp_path / "saved")
    loaded = Linker.load(tmp_path / "saved")
    pd.testing.assert_series_equal(loaded.summary(), linker.summary())
    assert loaded.match().attrs == linker.match().attrs


@pytest.mark.filterwarnings("ignore:The rows do not say")
@pytest.mark.parametrize("tables", [(TWICE,), (LEFT, RIGHT)])
def test_the_order_of_rows_and_columns_changes_nothing(tables):
    shuffled = [table.sample(frac=1, random_state=3).sample(frac=1, axis=1, random_state=4) for table in tables]
    first, second = Linker().fit(*tables), Linker().fit(*shuffled)
    assert first.fields_ == second.fields_
    assert first.summary()["left out"] == second.summary()["left out"]


WHOLE = pd.DataFrame(
    {
        "who": PEOPLE["last"] + ", " + PEOPLE["first"],
        "where": PEOPLE["number"].astype(str) + " " + PEOPLE["street"] + ", " + PEOPLE["town"],
        "location": PEOPLE["lat"].astype(str) + ", " + PEOPLE["lon"].astype(str),
    }
)


def test_one_column_may_stand_against_several():
    parts = PEOPLE.set_axis(list("gfedcba"), axis=1)
    found = {type(field): (field.columns, field.right_columns) for field in Linker().fit(WHOLE, parts).fields_}
    assert found == {
        Person: (("who",), ("g", "f")), Address: (("where",), ("e", "d", "c")), Geo: (("location",), ("b", "a")),
    }  # fmt: skip
    assert columns_of(Linker().fit(parts, WHOLE)) == {theirs: mine for mine, theirs in found.values()}


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"left_on": "who"}, {("who",): ("first", "last")}),
        ({"right_on": Person("first", "last")}, {("who",): ("first", "last")}),
        ({"left_on": ["who", Geo("location")]}, {("who",): ("first", "last"), ("location",): ("lat", "lon")}),
        ({"right_on": ["last", Geo("lat", "lon")]}, {("who",): ("last",), ("location",): ("lat", "lon")}),
    ],
)
def test_the_other_sides_columns_are_found(keywords, expected):
    linker = Linker(**keywords).fit(WHOLE, PEOPLE)
    assert columns_of(linker) == expected
    assert sorted(linker.match().index) == [(row, row) for row in range(200)]


def test_a_few_rows_are_enough():
    left = pd.DataFrame({"id": [1, 2, 3], "name": ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books"]})
    right = pd.DataFrame({"id": [1, 2], "PAYEE_NM": ["ELM YARD BOOKS LTD", "OAK MILL BAKERY"], "paid": [3.5, 7.25]})
    merged = left.softcard.merge(right)
    assert merged["paid"].tolist() == [7.25, 3.5]
    assert merged.attrs["fields"] == ["Company('name', right_on='PAYEE_NM')"]
    assert "fields" not in left.softcard.merge(right, left_on="name", right_on="PAYEE_NM").attrs
    pytest.importorskip("pyarrow")
    merged.to_parquet(io.BytesIO())


def test_a_list_that_only_overlaps_describes_the_row():
    random = np.random.default_rng(3)
    firms = [(f"{name} Works Ltd", invented(30, random)) for name in invented(40, random)]
    rows = [(name, " ".join(random.choice(topics, 5))) for name, topics in firms for _ in range(8)]
    with pytest.warns(UserWarning, match="left out 'topics'"):
        assert pd.DataFrame(rows, columns=["name", "topics"]).softcard.dedupe().nunique() == 40


def test_a_few_clerks_tell_nothing_of_a_short_reference():
    random, clerks = np.random.default_rng(4), ["Ann Reed", "Tom Vale", "Mia Stone", "Raj Patel", "Eva Lind"]
    towns = pd.DataFrame({"town": invented(20, random), "handler": random.choice(clerks, 20)})
    typed = pd.DataFrame({"a": np.repeat(towns["town"].str[:-1], 20), "b": random.choice(clerks, 400)})
    assert columns_of(Linker().fit(typed, towns)) == {("a",): ("town",)}


def test_an_empty_table_has_no_links():
    assert WHO[:0].softcard.dedupe().empty
    assert WHO.softcard.match(WHO[:0]).empty


def test_namesakes_keep_the_column_that_parts_them():
    random = np.random.default_rng(1)
    names = [
        f"{given} {last}"
        for given, last in zip(random.choice(GIVEN, 600), random.choice(invented(40, random), 600), strict=True)
    ]
    table = pd.DataFrame({"name": names, "born": pd.to_datetime(random.integers(0, 20000, 600), unit="D")})
    with pytest.warns(UserWarning, match="hardly ever agree on 'born'"):
        assert list(columns_of(Linker().fit(table))) == [("name",), ("born",)]


def test_payments_are_not_merged_without_a_word():
    random = np.random.default_rng(2)
    payees = [f"{name} Trading Ltd" for name in invented(60, random)]
    days = pd.to_datetime(random.integers(19000, 19365, 300), unit="D")
    table = pd.DataFrame({"payee": random.choice(payees, 300), "date": days, "amount": random.uniform(1, 99, 300)})
    with pytest.warns(UserWarning, match="as two payments to one payee are"):
        assert table.softcard.dedupe().nunique() == table["payee"].nunique()


def test_columns_of_rules_are_not_compared():
    table = pd.DataFrame({"name": ["Oak Mill", "Oak Mill.", "Zinc Quay"], "shop": list("abb"), "old": [5, None, 9]})
    ids = table.softcard.dedupe(one_per="shop", previous="old")
    assert ids.tolist() == [5, 5, 9]
    assert ids.attrs["left_out"] == {"old": "a rule uses it", "shop": "a rule uses it"}


def test_labels_keep_the_choice_for_a_later_fit():
    table = pd.DataFrame({"name": ["Flash Card 32 GB", "Flash Card 64 GB"]})
    linker = Linker().fit(table).teach(lambda a, b: True)
    assert linker.fit(table.assign(maker=["Acme", "Acme Ltd"])).dedupe().tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WHO[["last"]].softcard.match(PEOPLE[["lat"]]), "nearest pairs are: 'last' with 'lat'"),
        (lambda: TWICE[["id", "photo"]].softcard.dedupe(), "no column to compare .*'id': it numbers the rows"),
        (lambda: PEOPLE.softcard.match(WHO, left_on=["last", "lat"]), "no column of the right table .* like 'lat'"),
        (lambda: Linker(weights=[1, 2]), "weights needs to know the columns"),
        (lambda: WHO.softcard.compare(), "Name the columns"),
    ],
)
def test_errors_say_what_to_name(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("key", [(), ("town",)])
def test_a_sample_of_samples_is_the_sample_of_the_whole(key):
    table = TWICE.reset_index(drop=True)
    parts = [sample_rows(table[start::3], 50, key) for start in range(3)]
    assert sample_rows(pd.concat(parts), 50, key).index.tolist() == sample_rows(table, 50, key).index.tolist()


@pytest.mark.filterwarnings("ignore:The rows do not say")
def test_a_small_sample_of_a_large_table_holds_partners(monkeypatch):
    monkeypatch.setattr("softlink._columns.choice._FIRST_ROWS", 150)
    monkeypatch.setattr("softlink._columns.choice._MOST_ROWS", 150)
    who = people(3000)[list(WHO)]
    assert set(columns_of(Linker().fit(with_clutter(who, 0), with_clutter(who, 1)))) == {(name,) for name in WHO}


@pytest.mark.filterwarnings("ignore:The rows do not say")
def test_dask_chooses_as_pandas_does():
    dd = pytest.importorskip("dask.dataframe")
    import softlink.dask  # noqa: F401

    table, left, right = (one.drop(columns=["photo", "extra"]).reset_index(drop=True) for one in (TWICE, LEFT, RIGHT))
    assert dd.from_pandas(table, 10).softcard.dedupe().compute().tolist() == table.softcard.dedupe().tolist()
    links = dd.from_pandas(left, 3).softcard.match(right).compute()
    assert links.index.tolist() == left.softcard.match(right).index.tolist()
    assert links.columns.tolist() == left.softcard.match(right).columns.tolist()
