import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, typo

from softlink import Linker


@pytest.fixture(scope="module")
def linker():
    rng, names = np.random.default_rng(0), firms(40)["name"].tolist()
    rows = [*names, *(typo(name, rng) for name in names[:10]), "Oak Mill Fund II", "Oak Mill Fund III", None]
    return Linker("name").fit(frame(*rows).rename(lambda row: f"r{row}"))


def test_it_is_indexed_like_the_table(linker):
    clusters = linker.clusters()
    assert clusters.columns.tolist() == ["cluster", "probability", "rival", "rival_probability"]
    pd.testing.assert_series_equal(clusters["cluster"], linker.dedupe())
    assert clusters["rival"].isna().equals(clusters["rival_probability"].isna())
    assert not (clusters["rival"] == clusters["cluster"]).any()


def test_a_row_belongs_as_surely_as_it_links(linker):
    assert linker.clusters().loc["r41", "probability"] == linker.match().loc[("r41", "r1"), "probability"]


def test_a_lone_row_has_the_probability_of_having_no_duplicate(linker):
    clusters, chance = linker.clusters(), linker.candidates_.loc[("r51", "r50"), "probability"]
    assert clusters.loc["r50", ["rival", "rival_probability"]].tolist() == [clusters.loc["r51", "cluster"], chance]
    assert clusters.loc["r50", "probability"] == pytest.approx(1 - chance, abs=0.02)
    assert clusters.loc["r52", "probability"] == 1


def test_what_the_user_states_is_sure():
    table = frame("IBM", "Big Blue", "Oak", "Elm", "Oak Mill", "Oak Mill.").assign(tax=[1, 2, 3, 3, 4, 5])
    labels = pd.Series({(0, 1): True, (4, 5): False})
    clusters = Linker("name", same_if="tax", labels=labels).fit(table).clusters()
    assert clusters["probability"][:4].tolist() == [1, 1, 1, 1]
    assert clusters["rival"].fillna(-1)[4] != clusters["cluster"][5]


def test_rivals_have_the_lasting_ids():
    table = frame("Oak Mill Bakery", "Oak Mil Bakery", "Zinc Quay").assign(id=[70, 30, 50])
    assert Linker("name", previous="id").fit(table).clusters()["rival"][:2].tolist() == [30, 70]


def test_an_empty_table_has_none():
    assert Linker("name").fit(frame()).clusters().shape == (0, 4)


def test_two_tables_are_refused():
    with pytest.raises(ValueError, match="fit it on one"):
        Linker("name").fit(frame("Oak"), frame("Oak")).clusters()
