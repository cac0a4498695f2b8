"""The promises, on seeded random input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import frame, messy, pairs

import softlink
from softlink.measures._baselines import NAMED

pytestmark = pytest.mark.filterwarnings("ignore:Column .* has .*ambiguous")

any_text = st.text(st.characters(), max_size=12) | st.text("0123456789-/.,: $eTjan\0\ud800é", max_size=12)
names = st.lists(st.sampled_from(["oak", "oaks", "mill", "mil", "quay", "12", "zinc"]), max_size=3).map(" ".join)
tables = st.lists(st.none() | names, max_size=8).map(lambda rows: frame(*rows))


@given(any_text | names, any_text | names, st.sampled_from(list(NAMED)))
def test_scores_are_symmetric_bounded_and_1_for_equal_text(a, b, measure):
    score, own = softlink.similarity(a, b, measure), softlink.similarity(a, a, measure)
    assert score == pytest.approx(softlink.similarity(b, a, measure), nan_ok=True)
    assert np.isnan(score) or 0 <= score <= 1
    assert own == 1 or (np.isnan(own) and np.isnan(score))


@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=5))
def test_arbitrary_unicode(rows):
    table = pd.DataFrame(rows, columns=["a", "b"], dtype=object)
    before = table.copy()
    linker = softlink.Linker(["a", "b"]).fit(table, table)
    assert linker.match()["probability"].between(0, 1).all()
    assert len(linker.merge(how="outer")) >= len(table)
    assert "Pair (0, 0)" in linker.explain((0, 0))._repr_html_()
    assert len(table.softcard.dedupe(on="a", block_on="b")) == len(table)
    pd.testing.assert_frame_equal(table, before)


@given(
    tables,
    tables,
    st.sampled_from(["1:1", "m:1", "1:m", "m:m", "auto"]),
    st.sampled_from([None, 0.3]),
    st.sampled_from([None, 1, 2]),
)
def test_the_relationship_holds_and_merge_agrees(left, right, relationship, min_score, top_k):
    options = {"on": "name", "relationship": relationship, "min_score": min_score, "top_k": top_k}
    links = left.softcard.match(right, **options)
    i, j = (links.index.get_level_values(level) for level in (0, 1))
    assert links.index.is_unique
    assert i.is_monotonic_increasing
    assert i.is_unique or not relationship.endswith("1")
    assert j.is_unique or not relationship.startswith("1")
    assert not top_k or (i.value_counts() <= top_k).all()
    assert links["name_left"].str.len().gt(0).all()
    merged = left.assign(i=left.index).softcard.merge(right.assign(j=right.index), how="outer", **options)
    assert set(merged.dropna(subset="score")[["i", "j"]].itertuples(index=False)) == set(pairs(links))
    assert (set(merged["i"].dropna()), set(merged["j"].dropna())) == (set(left.index), set(right.index))


@given(tables)
def test_clusters_partition_the_rows(table):
    clusters = table.softcard.dedupe(on="name")
    assert clusters.unique().tolist() == list(range(clusters.nunique()))
    assert clusters.groupby(table["name"].mask(table["name"] == "")).nunique().eq(1).all()
    assert sorted(clusters[table.softcard.drop_duplicates(on="name").index]) == sorted(set(clusters))
    assert all(i > j for i, j in pairs(table.softcard.match(on="name")))


@pytest.mark.parametrize("on", ["name", ["name", "town", "phone"]])
@pytest.mark.parametrize(("rows", "seed"), [(200, 0), (200, 1), (200, 2), (4000, 3)])
def test_links_do_not_depend_on_threads_chunks_or_row_order(on, rows, seed):
    """The largest tables fill several chunks, and a shuffle moves their pairs from one to another."""
    left, right, _ = messy(rows, seed)
    both = pd.concat([left, right], ignore_index=True)

    def results(shuffle=lambda table: table, **options):
        every = softlink.Linker(on, **options).fit(shuffle(left), shuffle(right)).candidates_
        return every.iloc[:, :2].sort_index(), shuffle(both).softcard.dedupe(on=on, **options).sort_index()

    usual = results(n_jobs=1)
    shuffled = results(lambda table: table.sample(frac=1, random_state=seed))
    pd.testing.assert_frame_equal(shuffled[0], usual[0], atol=1e-5)
    assert softlink.evaluate(shuffled[1], usual[1])["f1"] == 1
    chunked = results(n_jobs=3)
    pd.testing.assert_frame_equal(chunked[0], usual[0], check_exact=True)
    pd.testing.assert_series_equal(chunked[1], usual[1])


def test_scores_do_not_depend_on_the_order_of_pairs():
    left, right, _ = messy()
    every = left.softcard.compare(right, on="name", candidates="all")
    shuffled = every.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(
        left.softcard.compare(right, on="name", candidates=shuffled.index), shuffled, check_exact=True
    )
