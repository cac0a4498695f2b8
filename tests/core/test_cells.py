"""Cells that look unlike what they mean."""

import enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest


class Town(str, enum.Enum):  # noqa: UP042
    OAK = "Oak Mill"


MOMENT = pd.to_datetime(["2020-01-05 10:00"])


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        (["٦٠٣٠٢", "६०३०२", "๖๐๓๐๒"], [60302] * 3),
        (["١٢٫٥"], [12.5]),
        (["Flat ١٢"], ["Flat 12"]),
        (["2020-01-05 10:00:00+01"], MOMENT),
        (["2020-01-05 10:00:00 UTC"], MOMENT),
        (["05JAN2020:10:00:00"], MOMENT),
        (["2020-01-05 10:00 EST"], MOMENT),
        (["05JAN2020", "5th of January 2020", "2020-Jan-05", "2020年1月5日"], ["2020-01-05"] * 4),
        (MOMENT.tz_localize("Asia/Kolkata"), MOMENT),
        (pd.arrays.ArrowExtensionArray(pa.array(["Oak", None]).dictionary_encode()), ["Oak", None]),
        (pd.arrays.SparseArray([0, 60302, 0]), [0, 60302, 0]),
        (pd.arrays.SparseArray(np.float32([0.1, np.nan])), ["0.1", None]),
        (pd.arrays.SparseArray(["Oak", None]), ["Oak", None]),
        (pd.Categorical(np.float32([0.1, np.nan])), ["0.1", None]),
        (np.array([Town.OAK], object), ["Oak Mill"]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_they_equal_their_plain_spelling(odd, plain):
    left, right = pd.DataFrame({"x": odd}), pd.DataFrame({"x": plain})
    expected = np.where(right["x"].isna(), np.nan, 1)
    np.testing.assert_array_equal(left["x"].softcard.similarity(right["x"], measure="levenshtein"), expected)
    assert left.softcard.match(right, on="x", relationship="m:m")["score"].unique().tolist() == [1]


def test_a_spreadsheets_short_year_is_named():
    with pytest.warns(UserWarning, match="two-digit years"):
        assert pd.DataFrame({"x": ["5-Jan-20", "5-JAN-20"]}).softcard.dedupe(on="x").tolist() == [0, 0]
