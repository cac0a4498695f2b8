import datetime as dt
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape
from samples import frame, messy

from softlink import Linker, to_sheet

LEFT, RIGHT, _ = messy(30)
INDEXES = {
    "numbers": pd.RangeIndex(30),
    "zeros": pd.Index([f"{n:03}" for n in range(30)]),
    "dates": pd.date_range("2024-01-01", periods=30, tz="Europe/Paris", name="day"),
    "tuples": pd.MultiIndex.from_product([list("abc"), range(10)]),
    "repeats": pd.Index([7] * 30, name="match"),
}


def contrary(linker, n=6):
    """Answer against the model, so that an answer that is lost shows."""
    pairs = linker.review(n)
    return pairs.assign(match=~pairs["linked"])


def named(table):
    return set(zip(table["name_left"], table["name_right"], strict=True))


def assert_obeyed(linker, answers):
    assert len(answers)
    assert named(linker.match()) & named(answers) == named(answers[answers["match"]])
    assert linker.summary()["labels"] == len(answers)


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
@pytest.mark.parametrize("index_col", [None, 0, [0, 1]])
def test_the_round_trip(index, index_col, tmp_path):
    left, right = LEFT.set_axis(index), RIGHT.set_axis(index)
    answers = contrary(Linker("name").fit(left, right))
    to_sheet(answers, tmp_path / "review.xlsx")
    pd.read_excel(tmp_path / "review.xlsx").to_csv(tmp_path / "review.csv", index=False)
    for sheet in (
        pd.read_excel(tmp_path / "review.xlsx", index_col=index_col),
        pd.read_csv(tmp_path / "review.csv", index_col=index_col),
    ):
        assert_obeyed(Linker("name").fit(left, right, labels=sheet), answers)


def test_sorted_filtered_partly_answered_and_with_notes(tmp_path):
    answers = contrary(Linker("name").fit(LEFT, RIGHT))
    answers.to_csv(tmp_path / "review.csv")
    sheet = pd.read_csv(tmp_path / "review.csv").iloc[:5].assign(note="asked Sales")
    sheet["match"] = [" Yes" if yes else "N" for yes in sheet["match"][:4]] + [None]
    sheet = pd.concat([sheet.sort_values("name_right"), pd.DataFrame({"note": ["done on Monday"]})])
    assert_obeyed(Linker("name").fit(LEFT, RIGHT, labels=sheet.rename(columns={"match": "Match "})), answers[:4])


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.sample(frac=1, random_state=1).reset_index(drop=True),
        lambda table: table.convert_dtypes().set_axis(table.index.astype(str)),
        lambda table: pd.concat([table[:1].assign(name="Elm Yard"), table], ignore_index=True),
    ],
)
@pytest.mark.parametrize("on", [["name", "phone"], ["town", "phone", "name"], "name"])
def test_answers_follow_their_rows_into_other_tables_and_other_columns(change, on):
    answers = contrary(Linker(["name", "phone"]).fit(LEFT, RIGHT))
    assert_obeyed(Linker(on).fit(change(LEFT), change(RIGHT), labels=answers), answers)


@pytest.mark.parametrize("form", [lambda answers: answers, lambda answers: answers["match"]])
def test_an_answer_about_a_deleted_row_is_skipped(form):
    answers = contrary(Linker("name").fit(LEFT, RIGHT))
    gone = answers.index[0][0]
    with pytest.warns(UserWarning, match="of the 6 answers in labels are skipped") as caught:
        linker = Linker("name").fit(LEFT.drop(gone), RIGHT, labels=form(answers))
    assert caught[0].filename == __file__
    assert_obeyed(linker, answers.drop(gone, level=0))


def test_an_answer_does_not_pass_to_a_copy_of_a_deleted_row():
    left, right = frame("Oak Mill", "Oak Mill"), frame("Oak Mills")
    answers = Linker("name").fit(left, right).review(1).assign(match=False)
    assert Linker("name", min_score=0).fit(left, right, labels=answers).match().index.tolist() == [(1, 0)]
    with pytest.warns(UserWarning, match="skipped"):
        assert len(Linker("name", min_score=0).fit(left[1:], right, labels=answers).match()) == 1


def test_keys_never_change():
    table = pd.DataFrame({"name": ["Café Müller", "Cafe Miller"], "zip": [2134.0, None]}, ["a", "b"])
    assert Linker(["name", "zip"]).fit(table).review(1)["pair_key"].tolist() == ["R-RG4CWNZ5QVHXK-DMQWJOKNMZBC6"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sheet: sheet.assign(match="maybe"), "'maybe' in row 0"),
        (lambda sheet: sheet.assign(pair_key="R-12"), "which is no key"),
        (lambda sheet: sheet.drop(columns="pair_key"), r"index_col=\[0, 1\]"),
        (lambda sheet: sheet.drop(columns="match"), "no column 'match'"),
        (lambda sheet: pd.concat([sheet, sheet.assign(match=~sheet["match"])]), "both True and False"),
    ],
)
def test_a_spoiled_sheet_is_refused(spoil, message):
    sheet = contrary(Linker("name").fit(LEFT, RIGHT)).reset_index()
    with pytest.raises((TypeError, ValueError), match=message):
        Linker("name").fit(LEFT, RIGHT, labels=spoil(sheet))


def test_the_sheet_keeps_text_as_text_and_asks_yes_or_no(tmp_path):
    cells = ["=1+1", "007", "#N/A", "bell\x07", 10**17 + 1, np.inf, pd.Timestamp("2024-03-01"), 2.5, None, ["a"]]
    shown = ["=1+1", "007", "#N/A", "bell ", "100000000000000001", "inf", dt.datetime(2024, 3, 1), 2.5, None, "['a']"]
    pairs = Linker("name").fit(LEFT, RIGHT).audit(len(cells), seed=0)
    to_sheet(pairs.assign(**{"=odd": pd.Series(cells, pairs.index, object)}), tmp_path / "audit.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "audit.xlsx").active
    assert [cell.value for cell in sheet[1]] == [
        "left",
        "right",
        "match",
        "name_left",
        "name_right",
        "=odd",
        "pair_key",
    ]
    assert [cell.value for cell in sheet["F"][1:]] == shown
    assert not {cell.data_type for row in sheet for cell in row} & {"f", "e"}
    [choices] = sheet.data_validations.dataValidation
    assert (sheet.freeze_panes, choices.formula1, str(choices.sqref)) == ("A2", '"yes,no"', "C2:C11")


def test_what_cannot_be_a_sheet(tmp_path):
    linker = Linker("name").fit(LEFT, RIGHT)
    with pytest.raises(ValueError, match=r"from Linker\.review"):
        to_sheet(linker.match(), tmp_path / "links.xlsx")
    with pytest.raises(ValueError, match=r"must end in \.xlsx"):
        to_sheet(linker.review(), tmp_path / "review.csv")
    assert not list(tmp_path.iterdir())


def test_keys_do_not_depend_on_the_fields_that_are_inferred():
    places = {"lat": np.linspace(50.1, 53.9, 30), "lon": np.linspace(-3.1, 0.9, 30)}
    left, right, on = LEFT.assign(**places), RIGHT.assign(**places), ["lon", "name", "lat"]
    answers = contrary(Linker(on).fit(left, right))
    assert_obeyed(Linker(on).fit(left, right, labels=answers[["pair_key", "match"]]), answers)


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [(1_048_576, 0, "1,048,576 rows; a sheet holds 1,048,575"), (1, 16_382, "16,385 columns.*a sheet holds 16,384")],
)
def test_a_table_that_no_sheet_can_hold(rows, columns, message, tmp_path):
    pairs = pd.DataFrame(np.zeros((rows, columns + 2)), columns=["match", "pair_key", *range(columns)])
    with pytest.raises(ValueError, match=message):
        to_sheet(pairs.rename_axis("left"), tmp_path / "large.xlsx")
    assert not list(tmp_path.iterdir())


def test_text_that_looks_like_an_escape_is_escaped(tmp_path):
    cells = ["Oak_x0020_Mill", "_x000d__x000A_", "_x0041_x0042_", "_x005F_", "_x20_ and x0020_"]
    pairs = pd.DataFrame({"match": None, "First_x0020_Name": cells, "pair_key": None})
    to_sheet(pairs, tmp_path / "review.xlsx")
    with zipfile.ZipFile(tmp_path / "review.xlsx") as file:
        stored = re.findall("<t(?: [^>]*)?>(.*?)</t>", "".join(file.read(name).decode() for name in file.namelist()))
    assert "Oak_x005F_x0020_Mill" in stored
    assert list(map(unescape, stored)) == [*pairs.columns, *cells]


def test_answers_follow_a_column_whose_heading_was_escaped(tmp_path):
    left, right = (table.assign(firm_x0020_name=table["name"]) for table in (LEFT, RIGHT))
    to_sheet(contrary(Linker("firm_x0020_name").fit(left, right)), tmp_path / "review.xlsx")
    linker = Linker(["name", "phone"]).fit(left, right, labels=pd.read_excel(tmp_path / "review.xlsx"))
    assert linker.summary()["labels"] == 6
