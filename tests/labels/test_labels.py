import pandas as pd
import pytest
from samples import frame, messy, pairs

ALL = ["name", "town", "phone"]


def test_labels_teach_what_the_tables_cannot():
    left, right, truth = messy(150)
    right["town"] = right["town"].where(right.index % 2 == 0, "Elsewhere")  # Another branch is another thing.
    labels = pd.Series({pair: pair[0] % 2 == 0 for pair in truth[:60]})
    before, after = (left.softcard.match(right, on=ALL, labels=given) for given in (None, labels))
    assert pairs(before) == truth
    assert pairs(after) == truth[::2]


@pytest.mark.parametrize(
    "options",
    [{}, {"relationship": "1:1"}, {"min_score": 0.9}, {"top_k": 1}, {"block_on": "name"}, {"min_probability": 0}],
)
def test_a_known_pair_is_final(options):
    left, right = frame("Oak Mill", "Oak Mill", "IBM"), frame("Oak Mill", "Big Blue")
    links = left.softcard.match(right, on="name", labels=pd.Series({(0, 0): False, (2, 1): True}), **options)
    assert pairs(links) == [(1, 0), (2, 1)]
    assert links["probability"].iloc[-1] == 1
