import pandas as pd
import pytest


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_merge_is_pandas_merge_where_keys_are_equal(how):
    left = pd.DataFrame(
        {
            "a": ["zinc quay", "oak mill", "elm yard", "oak mill"],
            "n": [1, 2, 3, 4],
            "flag": True,
            "kind": pd.Categorical(list("wxyz")),
        },
        index=[9, 9, 3, 1],
    )
    right = pd.DataFrame(
        {"b": ["oak mill", "birch farm", "zinc quay"], "n": pd.array([5, 6, 7], "Int64"), "day": pd.Timestamp("2020")}
    )
    options = {"left_on": "a", "right_on": "b", "how": how, "suffixes": ("", "_r")}
    merged = left.softcard.merge(right, **options)
    pd.testing.assert_frame_equal(merged.iloc[:, :-2], left.merge(right, **options))
    assert merged["score"].notna().tolist() == (merged["a"] == merged["b"]).tolist()
