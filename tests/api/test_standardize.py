import numpy as np
import pandas as pd
import pytest
from samples import firms, typo

from softlink.fields import Company, Date

VENDORS = ["OAK MILL.", "Oak Mill", None, "Zinc Quay", "Oak Mill", "zinc quay", "zinc quay", "--"]


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", "category"])
def test_the_usual_spelling_keeps_index_name_dtype_and_gaps(dtype):
    series = pd.Series(VENDORS, list("aabbccdd"), dtype, "vendor")
    usual = ["Oak Mill", "Oak Mill", None, "zinc quay", "Oak Mill", "zinc quay", "zinc quay", "--"]
    pd.testing.assert_series_equal(
        series.softcard.standardize(), pd.Series(usual, series.index, series.dtype, "vendor")
    )


@pytest.mark.parametrize("seed", range(3))
def test_typos_get_the_right_spelling_in_any_order(seed):
    rng, right = np.random.default_rng(seed), firms(40, seed)["name"]
    truth = right.repeat(5).reset_index(drop=True)
    series = truth.where(truth.index % 5 < 3, [typo(name, rng) for name in truth])
    for reference in (None, right):
        result = series.softcard.standardize(reference)
        assert (result == truth).mean() > 0.98
        assert series.sample(frac=1, random_state=seed).softcard.standardize(reference).sort_index().equals(result)


def test_missing_where_none_fits_or_two_fit_equally():
    reference = ["Oak Mill East", "Oak Mill West", "Zinc Quay", "Zinc Quay", "ZINC QUAY ", "C++", "C#", None]
    series = pd.Series(["Oak Mill", "Quay, Zinc", "Elm Yard", "C#", "c", None])
    result = series.softcard.standardize(reference)
    assert result.fillna("").tolist() == ["", "Zinc Quay", "", "C#", "", ""]


def test_whole_numbers_stay_whole():
    result = pd.Series(["02134", "99"]).softcard.standardize(pd.Series([2134, 60302]))
    pd.testing.assert_series_equal(result, pd.Series([2134, None], dtype="Int64"))


def test_a_field_says_what_the_values_are():
    series = pd.Series(["Veltrona LLC", "Veltrona Limited Liability Company", "Veltrona LLC"])
    assert set(series.softcard.standardize(field=Company, min_score=1)) == {"Veltrona LLC"}


@pytest.mark.parametrize("values", [[], [None, None]])
@pytest.mark.parametrize("reference", [None, [], ["Oak Mill"]])
def test_nothing_to_standardize(values, reference):
    assert pd.Series(values, dtype=object).softcard.standardize(reference).isna().tolist() == [True] * len(values)


def test_misuse_is_refused():
    with pytest.raises(TypeError, match="holds a list in row 'b'"):
        pd.Series({"a": "x", "b": ["y"]}).softcard.standardize()
    with pytest.raises(TypeError, match="reference must be a Series or a list"):
        pd.Series(["x"]).softcard.standardize(firms(2))
    with pytest.raises(TypeError, match="field=Company"):
        pd.Series(["x"]).softcard.standardize(field="company")


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize(
    ("index", "row"),
    [
        (pd.RangeIndex(5), "3"),
        (pd.Index(list("aabcc"), name="day"), "'c'"),
        (pd.MultiIndex.from_product([["a"], range(5)]), r"\('a', 3\)"),
    ],
)
@pytest.mark.parametrize(("cell", "field"), [pytest.param("x" * 100_001, None, id="long"), ("soon", Date)])
def test_an_error_names_the_users_row(dtype, index, row, cell, field):
    bad, good = pd.Series([None, None, None, cell, cell], index, dtype, "day"), pd.Series(["2024-01-09"], name="day")
    for series, reference in [(bad, None), (bad, good), (good, bad)]:
        with pytest.raises(ValueError, match=f"row {row}[ ;]"):
            series.softcard.standardize(reference, field=field)


def test_a_placeholder_gets_one_spelling_however_it_is_cased():
    series = pd.Series(["Oak Mill", "n/a", "N/A", "N/A", "Not known", "NOT KNOWN", "Not known"])
    assert series.softcard.standardize().tolist() == ["Oak Mill", *["N/A"] * 3, *["Not known"] * 3]
    listed = series.softcard.standardize(["Oak Mill", "N/A"])
    assert listed.fillna("").tolist() == ["Oak Mill", *["N/A"] * 3, *[""] * 3]
