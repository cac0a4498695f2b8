"""A user's own field can do what a built-in one does."""

import pandas as pd
import pytest

from softlink import Linker
from softlink.fields import Field

SHOPS = "Pellam Quarrow Ashgrove Lumley Yarrow Fenner Dovecote Birchall Marlpit Wexcombe".split()


def links(field, mine, theirs):
    return pd.DataFrame({"x": mine}).softcard.match(pd.DataFrame({"x": theirs}), on=field).index.tolist()


class Town(Field):
    holds = "name"

    def read(self, cell):
        return cell.lower()


class Plates(Field):
    holds = "code"

    def split(self, cell):
        return cell.split(" and ")

    def read(self, cell):
        return cell.replace(" ", "").replace("O", "0")

    def is_placeholder(self, value):
        return value == "TRADE"


def test_a_field_of_names_is_compared_across_scripts():
    assert links(Town("x"), ["Маринодольск"], ["Marinodolsk", *SHOPS]) == [(0, 0)]
    assert links(Field("x"), ["Маринодольск"], ["Marinodolsk", *SHOPS]) == []


def test_a_field_splits_its_cells_and_knows_its_placeholders():
    assert links(Plates("x"), ["AB 1O2 and XY 777", "TRADE"], ["TRADE", "XY777"]) == [(0, 1)]


def test_must_agree_reads_a_code_as_its_field_does():
    table = pd.DataFrame({"name": "Oak Mill", "x": ["AB 1O2", "AB102"]})
    assert table.softcard.dedupe(on=["name", Plates("x")], must_agree="x").tolist() == [0, 0]


def test_a_field_gives_the_search_its_own_keys():
    class Backwards(Field):
        def search_keys(self, value):
            return [min(value, value[::-1])]

    left, right = pd.DataFrame({"x": ["abcdefg"]}), pd.DataFrame({"x": ["gfedcba", *SHOPS]})
    assert (0, 0) in left.softcard.compare(right, on=Backwards("x")).index
    assert (0, 0) not in left.softcard.compare(right, on=Field("x")).index


def test_a_field_of_amounts_learns_a_steady_difference():
    class Booked(Field):
        holds, in_text = "amount", False

        def read(self, cell):
            return "-" * cell.endswith("DR") + cell[:-3]

    left, right = (
        pd.DataFrame({"name": SHOPS, "x": [f"{17 + 23 * at} {side}" for at in range(10)]}) for side in ("CR", "DR")
    )
    assert "opposite sign" in Linker(["name", Booked("x")]).fit(left, right).summary()["steady difference in x"]


def test_an_unknown_trait_is_refused():
    with pytest.raises(ValueError, match=r"Plate.holds='codes' .* 'code'"):
        type("Plate", (Field,), {"holds": "codes"})
