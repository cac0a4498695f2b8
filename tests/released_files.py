"""The tables and keywords behind the `version-2-*` files in tests/data.

Commit 39d0cc8 wrote those files by running this module. They stay as they are, for every later release to open.
"""

from pathlib import Path

import pandas as pd

from softlink import Linker, SoftCardinality, to_sheet
from softlink.fields import Address, Code, Company, Date, Email, Geo, Number, Person, Phone, Text, Url

DATA = Path(__file__).with_name("data")

ORDERS = pd.DataFrame(
    {
        "firm": ["Oak Mill Bakery", "Zinc Quay Marine", "Café Müller", "IBM", "Elm Yard Books"],
        "town": ["Leeds", "Hull", "Köln", "York", "Leeds"],
        "country": ["UK", "UK", "DE", "UK", "UK"],
    },
    index=[50, 40, 30, 20, 10],
)
FIRMS = pd.DataFrame(
    {
        "name": ["Oak Mill Bakery", "Zink Quay Marine", "CAFE MULLER", "Big Blue", "Elm Yard Boks"],
        "town": ["Leeds", "Hull", "Koln", "York", "Leeds"],
        "country": ["UK", "UK", "DE", "UK", "UK"],
    },
    index=list("abcde"),
)
PEOPLE = pd.DataFrame(
    {
        "name": ["Ann Pryde", "Pryde, Ann", "Ann Pryde", "Imogen Thackray", "Imo Thackray", "Tom Vale", "I. Marsh"],
        "born": pd.array([1970, 1970, 1994, 1981, 1981, None, None], "Int64"),
        "source": ["crm", "web", "shop", "crm", "crm", "crm", "web"],
        "entity": pd.array([7, 7, None, 9, None, 12, None], "Int64"),
    },
    index=list("pqrstuv"),
)
SHOPS = pd.DataFrame(
    {
        "first": ["Robert", "Imogen", "Tom"],
        "last": ["Pryde", "Thackray", "Vale"],
        "firm": ["Ashby Fund II Limited", "Pickett Dairy, L.L.C.", "Norrell Seeds"],
        "street": ["12 North Fifth Avenue", "7 Mill Street", "301 Quay Road"],
        "note": ["0.5L bottles", "fresh milk", "seeds and bulbs"],
        "phone": ["+1 310 246 1501", "(212) 555 0188", "415 555 0123"],
        "email": ["bob@ashby.example", "imogen@pickett.example", "tom@norrell.example"],
        "site": ["https://ashby.example", "https://pickett.example", "https://norrell.example"],
        "code": ["A-001", "B-002", "C-003"],
        "opened": pd.to_datetime(["2020-07-15 23:30", "2021-01-02 08:00", "2022-03-04 12:00"]).tz_localize(
            "Europe/London"
        ),
        "sales": [1200.5, 80.25, 45.0],
        "lat": [34.512, 36.557, 33.274],
        "lon": [-89.504, -85.072, -92.415],
    }
)
# The same shops; but the second opened too late to be the same, and the third has sold too much.
SITES = SHOPS.assign(opened=SHOPS["opened"] + pd.to_timedelta([1, 9, 0], "D"), sales=[1200.0, 80.25, 99.0])
SITES = SITES.rename(columns={"code": "ref"})

# Each file's keywords, and its tables.
SAVED = {
    "labels": (
        {
            "left_on": ["firm", "town"],
            "right_on": ["name", "town"],
            "block_on": "country",
            "measure": {"firm": SoftCardinality(p=1)},
            "weights": [3, 1],
            "relationship": "1:1",
            "min_probability": 0.3,
            "labels": pd.Series({(50, "a"): False, (20, "d"): True}),
        },
        (ORDERS, FIRMS),
    ),
    "rules": (
        {
            "on": "name",
            "must_agree": "born",
            "one_per": "source",
            "previous": "entity",
            "labels": pd.Series({("v", "u"): True}),
        },
        (PEOPLE,),
    ),
    "fields": (
        {
            "on": [
                Person("first", "last", name="owner"),
                Company("firm"),
                Address("street"),
                Text("note"),
                Phone("phone"),
                Email("email"),
                Url("site"),
                Code("code", right_on="ref"),
                Date("opened", within="3D"),
                Number("sales", within=1),
                Geo("lat", "lon", within_km=5, name="place"),
            ],
            "candidates": "all",
            "top_k": 1,
        },
        (SHOPS, SITES),
    ),
}
# The answers in the two sheets. Some go against the spelling, so that one which is lost shows.
REVIEWED = {(40, "b"): False, (10, "e"): True, (50, "e"): False}
AUDITED = {("q", "p"): False, ("r", "p"): True}

if __name__ == "__main__":
    for name, (keywords, tables) in SAVED.items():
        Linker(**keywords).fit(*tables).save(DATA / f"version-2-{name}.softlink")
    review = Linker(left_on="firm", right_on="name", candidates="all").fit(ORDERS, FIRMS).review(25, columns="town")
    to_sheet(review.assign(match=review.index.map(REVIEWED.get)), DATA / "version-2-review.xlsx")
    audit = Linker(["name", "born"], candidates="all").fit(PEOPLE).audit(seed=0)
    to_sheet(audit.assign(match=audit.index.map(AUDITED.get)), DATA / "version-2-audit.xlsx")
