import pandas as pd
import pytest
from samples import frame
from sklearn.linear_model import LogisticRegression


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"on": None, "weights": [1]}, ValueError, "weights needs to know the columns"),
        ({"on": []}, ValueError, "on is empty"),
        ({"on": {"name"}}, TypeError, "on takes"),
        ({"left_on": "name"}, ValueError, "not both"),
        ({"on": None, "left_on": ["name"] * 2, "right_on": "name"}, ValueError, "left_on has 2"),
        ({"block_on": "twn"}, KeyError, "block_on='twn'"),
        ({"right": [1]}, TypeError, "right must be a pandas DataFrame, not list"),
        ({"right": pd.Series(["a"])}, TypeError, "to_frame"),
        ({"measure": "sc4"}, ValueError, "measure='sc4'"),
        ({"measure": {"nam": "sc1"}}, KeyError, "measure names 'nam'"),
        ({"measure": len}, TypeError, "measure="),
        ({"weights": [1, 2]}, ValueError, "weights must give one number"),
        ({"weights": [-1]}, ValueError, "weights=-1"),
        ({"weights": "idf"}, TypeError, "weights must be"),
        ({"candidates": "every"}, ValueError, "candidates='every'"),
        ({"candidates": [(0, 0)]}, TypeError, "candidates must be"),
        ({"candidates": pd.MultiIndex.from_tuples([(0, 5)])}, KeyError, "candidates names 5.*right table"),
        ({"min_score": 80}, ValueError, "min_score=80.*0 to 1"),
        ({"min_probability": "high"}, TypeError, "min_probability='high'"),
        ({"relationship": "1:n"}, ValueError, "relationship='1:n'"),
        ({"top_k": 0}, ValueError, "top_k=0"),
        ({"top_k": 1.5}, TypeError, "top_k=1.5"),
        ({"n_jobs": 0}, ValueError, "n_jobs=0"),
        ({"progress": "yes"}, TypeError, "progress='yes'"),
        ({"reader": "raw"}, ValueError, "reader='raw'"),
        ({"classifier": LogisticRegression}, TypeError, "classifier=.*instance"),
        ({"classifier": LogisticRegression()}, ValueError, "pass labels="),
        ({"labels": [True]}, TypeError, "labels must be"),
        ({"labels": pd.Series([True])}, TypeError, "labels must be on a MultiIndex"),
        ({"labels": pd.Series({(0, 0): "maybe"})}, ValueError, "labels has 'maybe'"),
        (
            {"labels": pd.Series([True, False], pd.MultiIndex.from_tuples([(0, 0)] * 2))},
            ValueError,
            "both True and False",
        ),
        ({"min_scor": 0.5}, TypeError, "Did you mean 'min_score'"),
    ],
)
def test_errors_name_the_argument(options, error, message):
    with pytest.raises(error, match=message):
        frame("Oak").softcard.match(**{"right": frame("Oak"), "on": "name", **options})
