"""A heading may break a tie, but never drops a column or sets a rule. Where rows leave a choice, a warning says so."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from test_no_columns import LEFT, PEOPLE, RIGHT, TWICE, WHO, invented

import softlink
from softlink import Linker
from softlink.fields import Geo

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

HEADINGS = """user_name source agent id created_by notes total_spent amount status born lat phone description batch row
    url company first comment version""".split()


def renamed(table, seed):
    return table.set_axis(np.random.default_rng(seed).choice(HEADINGS, table.shape[1], replace=False), axis=1)


def suggested(warning, after=""):
    """Return the first `on` that a warning offers after some words."""
    return eval(re.search(rf"{after}.*?pass on=(.*?)\.(?: |$)", str(warning.message))[1])


@pytest.mark.filterwarnings("ignore:The rows do not say")
@pytest.mark.parametrize("seed", range(6))
def test_renaming_the_columns_changes_next_to_nothing(seed):
    assert softlink.evaluate(renamed(TWICE, seed).softcard.dedupe(), TWICE.softcard.dedupe())["f1"] > 0.98
    links = renamed(LEFT, seed).softcard.match(renamed(RIGHT, seed + 10))
    assert softlink.evaluate(links, LEFT.softcard.match(RIGHT).index)["f1"] > 0.98


def test_coordinates_are_known_by_their_cells():
    assert Geo("a", "b") in Linker(["last", "a", "b"]).fit(PEOPLE.rename(columns={"lat": "a", "lon": "b"})).fields_


@pytest.mark.parametrize("blank", [np.nan, None, pd.NA], ids=repr)
def test_a_blank_heading_is_a_heading(blank):
    table = WHO[:30].set_axis(pd.Index(["first", blank, "street", "town"], dtype=object), axis=1)
    assert table.softcard.dedupe().is_unique
    assert len(table.softcard.match(table)) == 30


@pytest.mark.filterwarnings("ignore:The rows do not say")
def test_sizes_and_colours_stay():
    shirts = [f"{name} Shirt" for name in invented(30, np.random.default_rng(0))]
    table = pd.DataFrame(product(shirts, ["S", "M", "L"], ["navy", "teal", "sand"]), columns=list("abc"))
    assert len(table.softcard.merge(table.assign(a=table["a"].str.upper()))) == len(table)
    assert table.softcard.dedupe().is_unique


def test_columns_are_not_paired_by_their_kind_or_heading_alone():
    names = WHO["last"][:5]
    left, right = (pd.DataFrame({"name": names, "n": n}) for n in ([100, 250, 75, 300, 50], [100, 50, 300, 10, 820]))
    assert left.softcard.match(right).attrs["fields"] == ["Text('name')"]


def test_a_few_given_names_join_their_surnames():
    left = pd.DataFrame({"a": ["Peggy", "Tom", "Ingrid", "Omar"], "b": ["Stroud", "Askew", "Hollis", "Farrant"]})
    right = pd.DataFrame({"c": ["Margaret Stroud", "Thomas Askew", "Hollis, Ingrid B.", "Leila Farrant"]})
    assert left.softcard.match(right).index.tolist() == [(0, 0), (1, 1), (2, 2)]


def payments(rows=300):
    random = np.random.default_rng(2)
    payees = [f"{name} Trading Ltd" for name in invented(40, random)]
    days = pd.to_datetime(random.integers(19000, 19365, rows), unit="D")
    return pd.DataFrame({"a": random.choice(payees, rows), "b": days, "c": random.uniform(1, 99, rows).round(2)})


def test_rows_are_payments_if_some_were_entered_twice():
    table = pd.concat([payments(), payments()[:12]], ignore_index=True)
    with pytest.warns(UserWarning, match="one thing, whatever else they say") as heard:
        assert table.softcard.dedupe().tolist() == [*range(300), *range(12)]
    assert table.softcard.dedupe(on=suggested(heard[0])).nunique() == 40


def test_otherwise_they_are_about_their_payees():
    with pytest.warns(UserWarning, match=r"compares on=\['a'\]. It left out") as heard:
        assert payments().softcard.dedupe().nunique() == 40
    assert sorted(suggested(heard[0])) == list("abc")


@pytest.mark.parametrize("rows", [12, 16, 24])
def test_a_few_payments_are_read_as_many_are(rows):
    table = payments(rows)
    with pytest.warns(UserWarning, match=r"compares on=\['a'\]. It left out"):
        assert table.softcard.dedupe().nunique() == table["a"].nunique() < rows


def test_a_few_namesakes_keep_their_dates_and_amounts():
    names = ["John Smith", "John Smith", "Mary Jones", "Mary Jones", "Omar Farrant"]
    born = ["1950-03-02", "1984-11-20", "1961-07-15", "1999-01-30", "1975-05-05"]
    assert pd.DataFrame({"a": names, "b": born, "c": [310.5, 42.25, 77.1, 950.0, 12.5]}).softcard.dedupe().is_unique


def test_papers_are_not_their_authors():
    random = np.random.default_rng(0)
    authors = (WHO["first"] + " " + WHO["last"])[:40]
    table = pd.DataFrame({"a": [" ".join(invented(6, random)) for _ in range(200)], "b": random.choice(authors, 200)})
    with pytest.warns(UserWarning, match="whatever else they say, pass on='a' or on='b'"):
        assert table.softcard.dedupe().is_unique


@pytest.mark.filterwarnings("ignore:The rows do not say")
def test_names_in_the_index_are_pointed_out():
    table = WHO[["last", "town"]].set_index("last")
    with pytest.warns(UserWarning, match="index of the left table seems to hold names") as heard:
        table.softcard.dedupe()
    assert table.softcard.dedupe(on=suggested(heard[0])).is_unique
    with pytest.warns(UserWarning, match=r"call \.reset_index\(\) first"):
        table.rename_axis(None).softcard.dedupe()


def test_a_figure_that_is_measured_anew_for_each_row_is_left_out():
    random = np.random.default_rng(0)
    people = WHO[["first", "last", "town"]].assign(votes=random.lognormal(9, 1.5, len(WHO)))
    table = pd.concat([people] * 3, ignore_index=True)
    table["votes"] = (table["votes"] * random.uniform(0.7, 1.3, len(table))).astype(int)
    with pytest.warns(UserWarning, match="left out 'votes'"):
        assert table.softcard.dedupe().nunique() == len(WHO)


@pytest.mark.filterwarnings("ignore:softlink left out")
def test_a_column_that_may_only_name_the_list_is_pointed_out():
    people = WHO[["first", "last", "town"]]
    table = pd.concat([people.assign(roll=roll) for roll in ("members", "donors")], ignore_index=True)
    with pytest.warns(UserWarning, match="If 'roll' only says where a row came from") as heard:
        table.softcard.dedupe()
    assert table.softcard.dedupe(on=suggested(heard[0], "came from")).nunique() == len(WHO)


def test_a_warning_gives_the_wider_reading_beside_the_narrower():
    table = payments().assign(d=lambda rows: rows["a"].str[:3].str.upper() + " Street")
    with pytest.warns(UserWarning, match=r"compares on=\['a', 'd'\]") as heard:
        table.softcard.dedupe()
    assert suggested(heard[0]) == "a"
    assert sorted(suggested(heard[0], "two payments")) == list("abcd")


@pytest.mark.parametrize(
    ("values", "kind"),
    [(range(1930, 2005), "Date"), (range(2000, 2040), "Code"), (range(1000, 9000, 97), "Code")],
    ids=["years", "postcodes of a city", "postcodes of a country"],
)
def test_years_are_known_by_their_cells(values, kind):
    table = WHO[["last"]].assign(a=np.resize(values, len(WHO)))
    assert type(Linker(on=["last", "a"]).fit(table).fields_[1]).__name__ == kind
