"""`labels=` reads a file of answers as spreadsheets and people save it, or says why it cannot."""

import pandas as pd
import pytest
from samples import messy

from softlink import Linker, to_sheet

LEFT, RIGHT, _ = messy(10)
LEFT = LEFT.assign(name=LEFT["name"] + " Café").rename(columns={"name": "name, in full"})
ON = {"left_on": "name, in full", "right_on": "name"}
ANSWERS = {(0, 0): False, (1, 1): True, (2, 3): True}

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")


def read(labels):
    return Linker(**ON, labels=labels).fit(LEFT, RIGHT).labels_["match"].to_dict()


@pytest.fixture(scope="module")
def sheet():
    return Linker(**ON, labels=pd.Series(ANSWERS)).fit(LEFT, RIGHT).labels_.reset_index()


FORMS = {
    "semicolons": lambda sheet: sheet.to_csv(sep=";"),
    "tabs": lambda sheet: sheet.to_csv(sep="\t"),
    "answers first": lambda sheet: sheet[["match", "pair_key"]].to_csv(sep=";", index=False),
    "all quoted": lambda sheet: sheet.to_csv(sep=";", quoting=1),
    "old Mac lines": lambda sheet: sheet.to_csv(lineterminator="\r"),
    "a title": lambda sheet: "\ufeffAnswers, so far\n\n" + sheet.to_csv(sep=";"),
    "German": lambda sheet: sheet.assign(match=["FALSCH", "WAHR", "WAHR"]).to_csv(sep=";"),
    "retyped": lambda sheet: sheet.rename(columns={"match": "Match ", "pair_key": "Pair Key"}).to_csv(),
    "two rounds": lambda sheet: pd.concat([sheet[:1], sheet[1:].rename(columns=str.title)]).to_csv(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_forms_of_csv(sheet, form, tmp_path):
    (tmp_path / "answers.csv").write_bytes(form(sheet).encode())
    assert read(tmp_path / "answers.csv") == ANSWERS


def test_workbooks(sheet, tmp_path):
    path = tmp_path / "answers.xlsx"
    to_sheet(sheet, path)
    assert read(path) == ANSWERS
    with pd.ExcelWriter(path) as book:
        LEFT.to_excel(book, sheet_name="Firms")
        sheet.to_excel(book, sheet_name="May", startrow=2)
    assert read(path) == ANSWERS
    with pd.ExcelWriter(path, mode="a") as book:
        sheet.to_excel(book, sheet_name="June")
    with pytest.raises(ValueError, match=r"several sheets: \['May', 'June'\]"):
        read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda sheet: b"", "is empty"),
        (lambda sheet: b"\xef\xbb\xbf\r\n,,\r\n", "is empty"),
        (lambda sheet: sheet.to_csv().encode("latin-1"), "not in UTF-8"),
        (lambda sheet: sheet.to_csv().encode("utf-16"), "not in UTF-8"),
        (lambda sheet: b"PK\x03\x04 cut short", "is damaged"),
        (lambda sheet: sheet.to_csv().replace("\n1,", '\n"1,').encode(), "stray quotation mark"),
        (lambda sheet: sheet.to_csv().replace("\n1,", "\n,,1,").encode(), "Row 3 of .* not headed 'pair_key'"),
        (lambda sheet: sheet.assign(match=["no", "yse", ""]).to_csv().encode(), "'yse' in row 3"),
        (lambda sheet: sheet.assign(Match="no").to_csv().encode(), "differ in row 3"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_cause(sheet, content, message, tmp_path):
    (tmp_path / "answers.csv").write_bytes(content(sheet))
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "answers.csv")


@pytest.mark.parametrize("first", [["name", "town"], ["id", "name"], ["name", "id"]])
def test_a_sheet_outlasts_a_change_of_on_under_a_named_index(first, tmp_path):
    table = RIGHT.rename_axis("id")
    labels = Linker(first, labels=pd.Series({(1, 0): True})).fit(table).labels_
    labels.to_csv(tmp_path / "a.csv")
    to_sheet(labels, tmp_path / "a.xlsx")
    for given in (labels, tmp_path / "a.csv", pd.read_csv(tmp_path / "a.csv"), tmp_path / "a.xlsx"):
        assert Linker("phone", labels=given).fit(table).labels_["match"].to_dict() == {(1, 0): True}
