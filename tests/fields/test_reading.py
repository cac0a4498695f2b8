"""Each field gives one value to the spellings of one thing, and another to its sibling."""

import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softlink.fields
from softlink._core.cells import read_cells
from softlink.fields import Address, Code, Company, Email, Geo, Person, Phone, Role, Text, Url
from softlink.fields._person import other_names

# The field, the value, the ways to write it, and something else.
SPELLINGS = [
    (
        Text,
        "iron harbour 2",
        ["Iron Harbour II", "Iron Harbour Two", "iron harbour, 2nd", "Iron Harbour ٢"],
        "Iron Harbour III",
    ),
    (Text, "rocky 5", ["Rocky V", "Rocky 05", "Rocky Fifth"], "Rocky X"),
    (Text, "21 century", ["Twenty-First Century", "21st Century", "XXI century"], "Twenty Century"),
    (Text, "2105 nights", ["Two Thousand One Hundred and Five Nights", "2,105 Nights"], "Two One Five Nights"),
    (Text, "water 500ml", ["Water 0.5L", "Water 50 cl", "Water 0,5 l", "Water ½ Litre", "WATER 500ML."], "Water 5L"),
    (Text, "rice 1000g", ["Rice 1kg", "Rice 1000 gm", "Rice, 1,000 grams", "Rice one kilo"], "Rice 1000ml"),
    (Text, "oats 454g", ["Oats 1 lb", "Oats 16oz", "Oats 454 g"], "Oats 16 fl oz"),
    (Text, "6 x 355ml", ["6x12 fl. oz", "6 × 355ml", "6 x 12fl oz"], "6x330ml"),
    (Text, "686mm screen", ['27" screen', "27-inch screen", "27in screen", "68.6 cm screen"], "24 inch screen"),
    (Text, "disk 1500gb", ["Disk 1.5TB", "Disk 1500 GB"], "Disk 5.1TB"),
    (Text, "2 in 1", ["2 in 1", "Two-in-One"], "2in 1"),
    (Text, "tindle roes", ["Tindle & Roe's", "Tindle and Roes"], "Tindle Roe"),
    (Text, "-120", ["-120"], "120"),
    (Text, "v smith", ["V. Smith"], "5 Smith"),
    (
        Company,
        "veltrona llc",
        ["VELTRONA LIMITED LIABILITY COMP", "Veltrona, L.L.C.", "Veltrona Limited Liab"],
        "Veltrona LLP",
    ),
    (Company, "korvath plc", ["Korvath Public Limited Company", "Korvath p.l.c."], "Korvath Public"),
    (
        Company,
        "brenzler gmbh",
        ["Brenzler Gesellschaft mit beschränkter Haftung", "Brenzler G.m.b.H.", "Brenzler Gesellschaft mit beschr"],
        "Brenzler AG",
    ),
    (Company, "ostrel corp", ["Ostrel Corporation", "Ostrel Corp.", "OSTREL CORPORAT"], "Ostrel Corporate"),
    (Company, "lumen sarl", ["Lumen Société à responsabilité limitée", "Lumen S.à r.l."], "Lumen Société Anonyme"),
    (Company, "fund 1 lp", ["Fund I, L.P.", "Fund One Limited Partnership"], "Fund V LP"),
    (Company, "ooo ромашка", ["ООО «Ромашка»", "Общество с ограниченной ответственностью Ромашка"], "ЗАО Ромашка"),
    (Company, "青山 kk", ["青山株式会社", "青山㈱"], "青山有限会社"),
    (Company, "a g barr", ["A. G. Barr"], "Barr AG"),
    (
        Person,
        "desmond harkaway jr",
        ["Desmond Harkaway, Jr.", "Harkaway, Desmond Junior", "Harkaway Jr, Desmond", "Harkaway, Jr., Desmond"],
        "Desmond Harkaway Sr",
    ),
    (Person, "raul ibarrola 3", ["Raul Ibarrola III", "IBARROLA, RAUL, 3rd"], "Raul Ibarrola II"),
    (Person, "dr ann obrien phd", ["Doctor Ann O'Brien, Ph.D.", "Dr. Ann O’Brien PhD"], "Dr Ann Brien PhD"),
    (Person, "junior santos", ["Junior Santos"], "Santos Junior"),
    (
        Address,
        "12 n oak st #4b",
        ["12 North Oak Street, Apt. 4-B", "12 N Oak St #4B", "12 N. Oak St 4b", "12 N Oak St Unit No. 4 B"],
        "12 S Oak St #4B",
    ),
    (
        Address,
        "#2 9 hollis pl",
        ["Flat 2, 9 Hollis Place", "2/9 Hollis Pl", "Flat Two 9 Hollis Place"],
        "Flat 9, 2 Hollis Place",
    ),
    (Address, "5 w 42nd st", ["5 West Forty-Second Street", "5 W 42 St"], "42 W 5th St"),
    (Address, "12a oak rd tn317sq", ["12 A Oak Road, TN31 7SQ", "12-A Oak Rd tn317sq"], "12 Oak Rd TN31 7SQ"),
    (Address, "haupt str 5", ["Hauptstraße 5", "Hauptstr. 5", "Haupt Strasse 5"], "Hauptstr. 5a"),
    (Address, "po box 7 ne", ["P.O. Box 7, North East", "Post Office Box 7 Northeast"], "PO Box 7 NW"),
    (Code, "ab12c", ["AB-12 c", "ab.12/C", "ＡＢ１２Ｃ"], "AB-21 C"),
    (Code, "2134", ["02134", "2134.0", "21-34", "٢١٣٤"], "-2134"),
    (
        Phone,
        "3102461501",
        ["310/246-1501", "(310) 246 1501 ext. 12", "3102461501.0", "tel: 310.246.1501"],
        "310 246 1510",
    ),
    (Phone, "+44 2079460018", ["+44 (0)20 7946 0018", "0044 20 7946 0018"], "+1 207 946 0018"),
    (Phone, "2079460018", ["020 7946 0018", "020 7946 0018 / 020 7946 0019"], "020 7946 0019"),
    (
        Email,
        "ada.b@x.example",
        ["Ada <Ada.B+news@X.example>", "mailto:ada.b@x.example", " ada.b @ x.example."],
        "adab@x.example",
    ),
    (Email, "adab@gmail.com", ["Ada.B@googlemail.com", "adab@gmail.com"], "adab@gmail.example"),
    (
        Url,
        "x.example/a?a=1&b=2",
        ["HTTP://WWW.x.example:80/a/index.html?b=2&a=1&utm_source=m#top", "x.example/a/?a=1&b=2"],
        "x.example/a?a=2&b=1",
    ),
    (
        Geo,
        "51.5 -0.125",
        ["51.5, -0.125", "(51.5,359.875)", "POINT (-0.125 51.5)", "51°30'N 0°7'30\"W", "51,5; -0,125"],
        "51.5, 0.125",
    ),
]


@pytest.mark.parametrize(("kind", "value", "spellings", "sibling"), SPELLINGS, ids=[row[1] for row in SPELLINGS])
def test_one_value_for_each_thing(kind, value, spellings, sibling):
    field = kind("x")
    assert [field.read(cell) for cell in spellings] == [value] * len(spellings)
    assert field.read(sibling) != value


@pytest.mark.parametrize(
    ("kind", "cell", "roles"),
    [
        (Text, "The Oak II 1kg", "FWMM"),
        (Company, "Oak Fund III Limited", "WWMF"),
        (Person, "Mrs J van Dyke Jr", "FWFWM"),
        (Address, "Flat B, 12 West Oak Road", "MMMWW"),
        (Code, "ABC", "M"),
        (Phone, "+1 310 246 1501", "M"),
        (Email, "ada.byron@x.example", "WWF"),
    ],
)
def test_roles(kind, cell, roles):
    field = kind("x")
    assert "".join(Role(field.role(word)).name[0] for word in field.words(field.read(cell))) == roles


def test_aliases():
    assert "27" in Text("x").aliases("686mm")
    assert "5" in Text("x").aliases("v")
    assert {"robert", "bobby"} <= set(Person("x").aliases("bob"))
    assert "mary" not in Person("x").aliases("bob")


PIECES = (
    "oak Mill and & I v X II two hundred first 2nd 007 0 12 1,000 0.5 .5 1/2 x 6x330ml "
    "l kg in fl oz inch \" ''s , . / - -12 "
    "Ltd Limited liability comp L. P. co S.A. de C.V. Jr Sr Dr Doctor Ph.D. M.D. é ½ 青山 \n \t # flat St"
).split(" ")
CELLS = st.lists(st.sampled_from([*PIECES, *[" "] * 30]), max_size=9).map("".join)
SPACED = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join)


@pytest.mark.parametrize("kind", [Text, Company, Person])
@settings(max_examples=150, deadline=None, derandomize=True)
@given(cells=st.lists(CELLS | SPACED, max_size=12))
def test_a_column_reads_as_its_cells_do(kind, cells):
    field = kind("x")
    assert field._values([read_cells(pd.Series(cells, dtype=object))]).texts() == list(map(field.read, cells))


@pytest.mark.parametrize("kind", [Text, Company, Person])
def test_only_notable_words_have_a_role_or_an_alias_or_need_reading(kind):
    field = kind("x")
    sources = (path.read_text("utf-8").lower() for path in Path(softlink.fields.__file__).parent.glob("*.py"))
    words = sorted({*re.findall(r"[^\W_]+", " ".join(sources)), *other_names()})
    plain = set(words) - {words[at] for at in field._notable(words)}
    assert len(plain) > 1000
    assert plain.isdisjoint(alias for word in words for alias in field.aliases(word))
    assert [word for word in plain if field.role(word) or field.aliases(word) or not field._is_ordinary(word)] == []


def test_a_subclass_is_asked_about_every_word():
    class Shop(Company):
        def role(self, word):
            return Role.FILLER if word == "shop" else super().role(word)

    assert Shop("x")._roles(["oak", "shop", "2"]).tolist() == [Role.WORD, Role.FILLER, Role.MARKER]


@pytest.mark.parametrize("kind", [Text, Company, Person, Address, Code, Phone, Email, Url])
@settings(max_examples=150, deadline=None, derandomize=True)
@given(cell=CELLS | SPACED | st.text(max_size=20))
def test_any_cell_is_read_and_is_missing_only_without_words(kind, cell):
    field = kind("x")
    value = field.read(cell)
    assert bool(value) == bool(field.words(value))
    assert all(field.role(word) in list(Role) and word not in field.aliases(word) for word in field.words(value))


def test_a_subclass_sees_every_cell():
    class Shouted(Text):
        def read(self, *cells):
            return super().read(*cells).replace("oak", "elm")

    assert pd.DataFrame({"x": ["Oak", "Elm", "Zinc Quay"]}).softcard.dedupe(on=Shouted("x")).tolist() == [0, 0, 1]
