import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker


@pytest.mark.parametrize("options", [{}, {"relationship": "1:1"}])
def test_unmatched_rows_and_labels_are_counted(options):
    left, right, _ = messy()
    left = pd.concat([left, left[:3]], ignore_index=True)
    linker = Linker("name", labels=pd.Series({(9, 9): False, (8, 8): True}), **options).fit(left, right)
    sides = linker.merge(how="outer", indicator=True)["_merge"].value_counts()
    counts = linker.summary()[["unmatched left rows", "unmatched right rows", "links", "labels"]]
    assert counts.tolist() == [sides["left_only"], sides["right_only"], sides["both"], 2]


def test_entities_are_counted():
    summary = Linker("name").fit(frame("Oak Mill", "OAK MILL", "Oak Mill.", "Zinc Quay", None)).summary()
    assert summary[["entities", "unmatched rows", "largest entity"]].tolist() == [3, 2, 3]
    assert summary["fields"].endswith("('name')")
    assert "no evidence from" not in summary


def test_a_column_that_gave_no_evidence_is_named():
    left, right, _ = messy()
    linker = Linker(["name", "fax", "phone"]).fit(left.assign(fax=None), right.assign(fax="0113 496 0000"))
    assert linker.summary()["no evidence from"] == "fax"
    assert "no evidence from" in linker._repr_html_()


def test_warnings_point_at_the_users_line():
    table = pd.DataFrame({"born": ["01/02/2024", "03/04/2024"]})
    with pytest.warns(UserWarning, match="ambiguous") as caught:
        table.pipe(Linker("born").fit)
    assert {warning.filename for warning in caught} == {__file__}
