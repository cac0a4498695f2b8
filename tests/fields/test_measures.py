"""What each field finds alike."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softlink
from softlink._core.cells import Column
from softlink._core.work import Work
from softlink._records import Comparison
from softlink.fields import Address, Code, Company, Date, Email, Geo, Number, Person, Phone, Url
from softlink.fields._person import GivenNames, other_names


def scores(field, one, *others):
    left, right = (pd.DataFrame({"x": pd.Series(cells, dtype=object)}) for cells in ([one], others))
    return left.softcard.compare(right, on=field, candidates="all")["x"].tolist()


def measured(field, name, one, *others):
    values = [[field.read(cell) for cell in cells] for cells in ([one], others)]
    columns = [Column(np.arange(len(side), dtype=np.int32), side) for side in values]
    return Comparison(columns, field.measures()[name], Work()).scores(np.zeros(len(others), int)).tolist()


def falling(values):
    return all(a > b for a, b in pairwise(values))


@pytest.mark.parametrize(
    ("field", "cells"),
    [
        (Person("x"), ["Robert Smith", "Smith, Robert", "Bob Smith", "Mary Smith", "Mary Jones"]),
        (Person("x"), ["Robert Smith", "Robert Smith", "R. Smith", "M. Smith"]),
        (Person("x"), ["Robert Smith", "Robert Smith", "Dr Robert Smith", "Robert Smith Jr"]),
        (Company("x"), ["Oak Fund II Ltd", "Oak Fund 2 Limited", "Oak Fund II", "Oak Fund III Ltd"]),
        (Number("x"), [120, "$120.00", 119.99, 119, 115, 100, 70, 5, -120]),
        (Date("x"), ["2020-01-31", "31JAN2020", "2020-02-01", "2020-02-08", "2020-03-14", "1987-06-12"]),
        (Date("x"), ["1971-06-04", 19710604, "June 1971", "1971-04-06", "1941-06-04", "1942-06-04", "1958-11-23"]),
        (Geo("x"), ["10, 179.9999", "10, -180.0001", "10, -179.9999", "10, -179.99", "10, 179.5", "10, 0"]),
        (Code("x"), ["INV-100234", "inv 100234", "INV-100243", "INV-100999", "QQ-7"]),
        (
            Phone("x"),
            ["+1 207 946 0018", "207-946-0018", "946 0018", "207 946 0019", "+44 20 7946 0018", "555 123 4567"],
        ),
        (Email("x"), ["ada.byron@oak.example", "ADA.BYRON@oak.example", "ada.byron@zinc.org", "tom.reed@oak.example"]),
        (
            Url("x"),
            ["oak.example/contact", "https://www.oak.example/contact/", "oak.example/shop", "zinc.example/contact"],
        ),
    ],
    ids=repr,
)
def test_from_the_same_to_the_least_alike(field, cells):
    found = scores(field, *cells)
    assert found[0] == 1
    assert falling(found)
    assert found[-1] >= 0


@pytest.mark.parametrize("field", [Person, Company, Address, Number, Date, Geo, Code, Phone, Email, Url])
def test_missing_values_give_no_score(field):
    assert np.isnan(scores(field("x"), None, None, "", "--", "N/A")).all()


@pytest.mark.parametrize("debit", [-1200.5, "(1,200.50)", "1200.50-", "-$1,200.50", "−1 200.5 EUR", "-1.2005e3"])
def test_the_ways_to_write_a_debit(debit):
    assert scores(Number("x"), debit, -1200.5, 1200.5) == [1, 0]


def test_two_numbers_are_compared_by_size():
    assert softlink.similarity(1.5, 5.1) == pytest.approx(1.5 / 5.1)
    assert softlink.similarity(-120, 120) == 0


def test_zones_count_if_both_sides_have_them():
    berlin = pd.Timestamp("2020-01-05 00:30", tz="Europe/Berlin")
    same_moment, same_clock = scores(Date("x"), berlin, "2020-01-04 23:30:00 UTC", "2020-01-05T00:30:00Z")
    assert same_moment == 1 > same_clock
    same_moment, same_clock = scores(Date("x"), berlin, "2020-01-04 23:30", "2020-01-05 00:30")
    assert same_clock == 1 > same_moment


def test_a_partial_date_agrees_with_what_it_covers():
    inside, month, outside = scores(Date("x"), "1971", "1971-12-31", "06/1971", "1985-02-03")
    assert inside == month == 0.9
    assert outside < 0.5


def test_a_household_shares_only_a_surname():
    others = "Dr Robert J Smith", "Smith, Bob", "R. Smith", "Mary Smith"
    *same, wife = measured(Person("x"), "weakest name", "Mr Robert Smith", *others)
    assert min(same) >= 0.85
    assert wife < 0.4


def test_numbers_tell_neighbours_apart():
    others = "9 Hollis Pl", "Flat 9, 2 Hollis Pl", "Flat 3, 9 Hollis Pl", "Hollis Place"
    found = measured(Address("x"), "numbers", "Flat 2, 9 Hollis Place", *others)
    np.testing.assert_array_equal(found, [1, 0, 0.5, np.nan])


@pytest.mark.parametrize(
    ("field", "one", "same", "other"),
    [
        (Email("x"), "ada.byron@oak.example", "adabyron@zinc.example", "tom.reed@oak.example"),
        (Email("x"), "info@oak.example", "sales@oak.example", "info@zinc-quay.example"),
        (Url("x"), "oak.example/contact", "oak.example", "zinc-quay.example/contact"),
        (Url("x"), "facebook.com/oakmill", "https://www.facebook.com/OakMill/", "facebook.com/zincquay"),
    ],
)
def test_which_part_identifies_the_owner(field, one, same, other):
    found = measured(field, "owner", one, same, other)
    assert found[0] == 1
    assert found[1] < 0.4


NAMES = st.lists(st.sampled_from("robert bob rob r b bill william w 2 x smith".split()), min_size=1, unique=True)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(left=NAMES, right=NAMES)
def test_nicknames_and_initials_against_a_plain_twin(left, right):
    def plain(a, b):
        is_initial = a[0] == b[0] and a[0].isalpha() and (len(a) == 1) != (len(b) == 1)
        return 0.95 if b in other_names().get(a, ()) else 0.85 if is_initial else 0

    a, b = np.indices((len(left), len(right))).reshape(2, -1)
    assert GivenNames().between(left, right)(a, b).tolist() == [plain(x, y) for x in left for y in right]


def test_nicknames_go_both_ways():
    names = other_names()
    assert all(name in names[other] for name, others in names.items() for other in others)
