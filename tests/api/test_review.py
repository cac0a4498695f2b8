import io

import pandas as pd
from samples import messy

from softlink import Linker


def test_review_goes_back_in_as_labels():
    left, right, _ = messy()
    linker = Linker("name").fit(left, right)
    asked = linker.review(6)
    assert (len(asked), asked["match"].isna().all()) == (6, True)
    assert (linker.candidates_["probability"] - linker.cutoff_).abs().idxmin() == asked.index[0]
    asked["match"] = ["yes", "N", 1, False, None, ""]
    through_a_file = pd.read_csv(io.StringIO(asked.to_csv()), index_col=[0, 1])
    linker.fit(left, right, labels=through_a_file)
    assert asked.index[:4].isin(linker.match().index).tolist() == [True, False, True, False]
    assert not asked.index[:4].isin(linker.review(50).index).any()
