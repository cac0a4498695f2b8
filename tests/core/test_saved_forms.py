"""One table, saved as people save it and read back with pandas, gives the same links."""

import io
import unicodedata

import pandas as pd
import pytest
from samples import messy

LEFT, RIGHT, TRUTH = messy(30)
for table in (LEFT, RIGHT):
    table["name"] = "Café " + table["name"]
    table["opened"] = pd.Timestamp("1990-01-03") + pd.to_timedelta(LEFT["phone"] % 9000, unit="D")
    table["rent"] = LEFT["phone"] % 900_000 / 100
RIGHT.loc[20:, "opened"] += pd.Timedelta(days=400)


def through_csv(table, **dialect):
    return pd.read_csv(io.StringIO(table.to_csv(index=False, **dialect)), sep=dialect.get("sep", ","))


def through_xlsx(table):
    file = io.BytesIO()
    table.to_excel(file, index=False)
    return pd.read_excel(file)


def retyped(column, change):
    return lambda table: through_csv(table.assign(**{column: table[column].map(change, na_action="ignore")}))


FORMS = {
    "csv": through_csv,
    "xlsx": through_xlsx,
    "capitals": retyped("name", str.upper),
    "spaces": retyped("name", lambda name: f" {name.replace(' ', chr(160) + ' ')}\t"),
    "decomposed accents": retyped("name", lambda name: unicodedata.normalize("NFD", name)),
    "no accents": retyped("name", lambda name: name.replace("é", "e")),
    "day first": lambda table: through_csv(table, date_format="%d.%m.%Y"),
    "month first": lambda table: through_csv(table, date_format="%m/%d/%Y %I:%M %p"),
    "month names": lambda table: through_csv(table, date_format="%d-%b-%Y"),
    "weekday names": lambda table: through_csv(table, date_format="%A, %B %d, %Y"),
    "decimal comma": lambda table: through_csv(table, sep=";", decimal=","),
    "money": retyped("rent", "${:,.2f}".format),
    "phones": retyped("phone", lambda phone: "(0{}{}{}) {}{}{}-{}{}{}".format(*f"{phone:.0f}")),
    "empty rows": lambda table: through_csv(table.reindex(range(40))),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_links_are_the_same(form):
    clean, saved = (LEFT.softcard.match(right, on=list(LEFT)) for right in (RIGHT, FORMS[form](RIGHT)))
    assert clean.index.tolist() == saved.index.tolist() == TRUTH
    pd.testing.assert_frame_equal(saved.iloc[:, :2], clean.iloc[:, :2], check_index_type=False)
