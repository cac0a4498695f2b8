"""`spellings` and `known`."""

import numpy as np
import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

OXBOW, BRISK = "Oxbow University Press", "Brisk Media"
PAYEES = pd.Series(
    [BRISK, OXBOW, "OUP", None, "Oxbow Universty Press", OXBOW, "BRISK MEDIA", BRISK, OXBOW], dtype=object
)
NAMES = pd.concat([table["name"] for table in messy()[:2]], ignore_index=True)


def standardized(values, *reference, **options):
    return pd.Series(values, dtype=object).softcard.standardize(*reference, **options).tolist()


def test_it_lists_what_standardize_does_the_largest_entity_first():
    table = PAYEES.softcard.spellings(known={"OUP": OXBOW})
    assert list(table) == ["standard", "rows", "probability"]
    assert table.index.tolist() == [OXBOW, "OUP", "Oxbow Universty Press", BRISK, "BRISK MEDIA"]
    assert table["standard"].tolist() == [OXBOW] * 3 + [BRISK] * 2
    assert table["rows"].tolist() == [3, 1, 1, 2, 1]
    assert table["probability"].iloc[:2].tolist() == [1, 1]


@pytest.mark.parametrize("reference", [None, NAMES[:30]])
def test_the_table_and_standardize_agree_in_any_order(reference):
    table = NAMES.softcard.spellings(reference)
    pd.testing.assert_series_equal(NAMES.map(table["standard"]), NAMES.softcard.standardize(reference))
    pd.testing.assert_frame_equal(NAMES[::-1].softcard.spellings(reference), table)


@pytest.mark.parametrize("read", [str, pd.read_csv, lambda path: pd.read_csv(path, index_col=0)])
def test_an_edited_table_comes_back_through_csv(tmp_path, read):
    table = PAYEES.softcard.spellings()
    table.loc["OUP", "standard"], table.loc[OXBOW, "standard"] = OXBOW, "Oxbow"
    table.to_csv(tmp_path / "payees.csv")
    found = standardized(
        [" oup", "Oxbow University Pres", "Zinc Quay", "Brisk Media."], known=read(tmp_path / "payees.csv")
    )
    assert found == ["Oxbow", "Oxbow", "Zinc Quay", BRISK]


def test_its_own_table_changes_nothing():
    values = pd.concat([NAMES, NAMES[:20].str.upper(), pd.Series(["unknown", "Unknown", "", "NA"])])
    expected = values.softcard.standardize()
    pd.testing.assert_series_equal(values.softcard.standardize(known=values.softcard.spellings()), expected)


def test_a_known_value_draws_its_new_spellings_though_it_is_absent():
    known = {"Halden Science Journals": "Elsinore", "Wintergreen Holloway": "Elsinore", "ELS": "Elsinore"}
    found = standardized(["Halden Science Journls", "Wintergreen Hollowey", "Zinc Quay"], known=known)
    assert found == ["Elsinore", "Elsinore", "Zinc Quay"]


def test_known_values_stay_apart_however_alike():
    values = ["Oak Mill Bakery", "Oak-Mill Bakery", "Oak Mill Bakerry"]
    assert standardized(values, known=dict(zip(values, "ABC", strict=True))) == ["A", "B", "C"]


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, ""])
@pytest.mark.parametrize("reference", [None, [BRISK]])
def test_a_missing_standard_leaves_a_value_alone(missing, reference):
    values = [BRISK, BRISK, "Brisk Medai", "BRISK MEDAI"]
    assert standardized(values, reference, known={"Brisk Medai": missing, BRISK: BRISK}) == values


def test_chains_are_followed():
    assert standardized(["a1", "b2", "c3"], known=pd.Series({"a1": "B2", "b2": "c3", "c3": "d4"})) == ["d4"] * 3


@pytest.mark.parametrize(
    ("known", "reference", "error", "message"),
    [
        ({"OUP": OXBOW, "oup ": BRISK}, None, ValueError, "'OUP' is 'Oxbow University Press', but 'oup ' is 'Brisk"),
        (pd.Series([OXBOW, None], ["OUP", "OUP"]), None, ValueError, "but 'OUP' is to be left alone"),
        ({"a": "b", "b": "c", "c": "b"}, None, ValueError, "circle, from 'b' to 'c' to 'b'"),
        ({"OUP": "Oxbow"}, [OXBOW], ValueError, "not in the reference: 'Oxbow'"),
        ({BRISK: OXBOW}, [OXBOW, BRISK], ValueError, "has as right: 'Brisk Media' to 'Oxbow University Press'"),
        (frame("OUP"), None, ValueError, "needs a column 'standard'"),
        (frame("OUP").assign(standard=OXBOW), None, ValueError, "or in a column 'value'"),
        (["OUP"], None, TypeError, "a dict or Series from value to standard"),
    ],
)
def test_what_cannot_hold_is_refused(known, reference, error, message):
    with pytest.raises(error, match=message):
        PAYEES.softcard.standardize(reference, known=known)


def test_with_a_reference_the_nearer_of_the_two_decides():
    known, values = {"Halden Science Journals": OXBOW.lower()}, ["Halden Science Journls", "Brisk Medai", "Fir Lane"]
    assert standardized(values, [OXBOW, BRISK], known=known) == [OXBOW, BRISK, np.nan]
    rival = "Halden Science Journls Ltd"
    assert standardized([rival.upper()], [OXBOW, rival], known=known) == [rival]


@pytest.mark.parametrize("dtype", ["string", "category", object])
def test_the_dtype_stays(dtype):
    found = PAYEES.astype(dtype).softcard.standardize(known={"OUP": "Oxbow"})
    assert (str(found.dtype), found[2]) == (str(PAYEES.astype(dtype).dtype), "Oxbow")


def test_numbers_are_known_by_their_text():
    assert pd.Series([17, 4711]).softcard.standardize(known={"17": 18}).tolist() == [18, 4711]


def test_a_linkers_corrections_can_be_known():
    labels = pd.Series({(2, 1): True, (4, 1): False, (5, 4): False, (8, 4): False})
    table = Linker("name", labels=labels).fit(PAYEES.to_frame("name")).spellings()
    assert standardized(["OUP", "Oxbow Universty Press"], known=table) == [OXBOW, "Oxbow Universty Press"]
    assert table["rows"].sum() == PAYEES.count()


def test_a_linker_of_two_tables_gives_the_partners_spelling():
    table = Linker("name").fit(frame(BRISK.upper(), "Fir Lane", BRISK.upper()), frame(OXBOW, BRISK)).spellings()
    assert table["standard"].fillna("-").to_dict() == {"BRISK MEDIA": BRISK, "Fir Lane": "-"}


@pytest.mark.parametrize("values", [[], [None]])
def test_no_values_give_an_empty_table(values):
    assert pd.Series(values, dtype=object).softcard.spellings(known={"a": "b"}).shape == (0, 3)
    assert Linker("name").fit(frame(*values)).spellings().shape == (0, 3)
