"""The tables and keywords behind the `a82c9aa-*` files in tests/data, which are of format 2 with all its keys.

Commit a82c9aa wrote those files by running this module. They stay as they are, for every later release to open.
"""

import warnings

import pandas as pd
from released_files import DATA, FIRMS, ORDERS, SHOPS, SITES

from softlink import Linker, to_sheet
from softlink.fields import Company, Date, Number

VENDORS = pd.DataFrame(
    {
        "name": ["Oak Mill Bakery", "OMB Breads", "Zinc Quay Marine", "Zinc Quay Marine", "Elm Yard Books", "IBM"],
        "emails": [["jo@oak.example"], [], ["al@zinc.example", "bo@zinc.example"], ["bo@zinc.example"], None, None],
        "tax": pd.array([48213, 48213, None, None, 77305, None], "Int64"),
        "entity": pd.array([3, None, 5, 6, 8, None], "Int64"),
    }
)
# A spreadsheet or a CSV file may trip over each of these.
AWKWARD = pd.DataFrame(
    {
        "name": ["=1+1 Oak Mill", "=1+1 Oak Mill Ltd", 'Café "Müller", Köln', "Zinc\nQuay", "Elm\rYard", "Elm\rYard"],
        "town": ["Leeds", "Leeds", None, "Hull", "York", "York"],
    },
    index=pd.Index(range(101, 107), name="id"),
)

# Each file's keywords, and its tables.
SAVED = {
    "entities": (
        {"on": ["name", "emails"], "same_if": "tax", "previous": "entity", "merge_previous": True},
        (VENDORS,),
    ),
    "limits": (
        {"on": [Company("firm"), Date("opened", within=("0D", "3D")), Number("sales", within="2%")]},
        (SHOPS, SITES),
    ),
}
# The answers go against the spelling, so that one which is lost shows.
GIVEN = {(20, "d"): True, (10, "e"): False}
CORRECTED = {(102, 101): False, (104, 103): True, (106, 105): False}


def _write_taught():
    """Save a Linker that chose its columns, was taught, and holds a label whose row has since left the table."""
    linker = Linker().fit(ORDERS.assign(number=range(5)), FIRMS, labels=pd.Series(GIVEN))
    linker.teach(lambda a, b: False, n=1)
    to_sheet(linker.labels_, DATA / "a82c9aa-labels.xlsx")
    linker.fit(ORDERS.assign(number=range(5)).drop(10), FIRMS).save(DATA / "a82c9aa-taught.softlink")
    print("taught:", linker.labels_[["pair_key", "match"]], linker.fields_, linker.match().attrs)


def _write_answers():
    """Let the widget write an answers file for two tables, with an answer to a question, and one for one table."""
    linker = Linker(left_on="firm", right_on="name", labels=pd.Series(GIVEN)).fit(ORDERS, FIRMS)
    widget = linker.label(DATA / "a82c9aa-answers.csv")
    widget._receive(widget, {"action": "answer", "with": [False]}, [])
    Linker(["name", "town"], labels=pd.Series(CORRECTED)).fit(AWKWARD).label(DATA / "a82c9aa-awkward.csv")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, (keywords, tables) in SAVED.items():
        Linker(**keywords).fit(*tables).save(DATA / f"a82c9aa-{name}.softlink")
    _write_taught()
    _write_answers()
