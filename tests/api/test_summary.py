import pytest
from samples import messy

import softlink
from softlink import Linker

ALL = ["name", "town", "phone"]


def test_summary():
    left, right, truth = messy(150)
    linker = Linker(ALL).fit(left, right)
    summary, true = linker.summary(), softlink.evaluate(linker.match(), truth)
    assert summary[:5].tolist() == [150, 150, len(linker.candidates_), len(linker.match()), "1:1"]
    assert [linker.precision_, linker.recall_] == pytest.approx([true["precision"], true["recall"]], abs=0.05)
    for shown in (repr(linker), linker._repr_html_()):
        assert all(name in shown for name in ("weight of town", "cut-off", "estimated recall"))


def test_unfitted():
    assert repr(Linker("name", top_k=2)) == "Linker(on='name', top_k=2)"
    with pytest.raises(AttributeError, match="not fitted"):
        Linker("name").match()
