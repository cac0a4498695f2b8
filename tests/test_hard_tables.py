"""One test for each kind of table in benchmarks/hard_tables.py. Costs are counted in bytes or pairs, never timed."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import softlink
from softlink._search import top_k
from softlink.measures import _soft

NAME = "Koninklijke Varnix Electronics Nederland"
COLOURS = np.array("red green blue amber black white brown pink grey teal".split())


def random_words(count, rng, length=7):
    return ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (count, length))]


def mistyped(text, rng):
    at = rng.integers(len(text))
    return text[:at] + random_words(1, rng, 1)[0] + text[at + 1 :]


def with_peak_megabytes(call, *tables):
    """Return what a call gives, and the most memory that it holds once its kernels are loaded."""
    call(*(table[:50] for table in tables))
    tracemalloc.start()
    try:
        return call(*tables), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.fixture
def _as_if_large(monkeypatch):
    """Leave each record the smallest budget, so that a few thousand rows make every single value too common."""
    monkeypatch.setattr(top_k, "_BUDGET", 0)
    monkeypatch.setattr(top_k, "_TOTAL_BUDGET", 0)


@pytest.mark.usefixtures("_as_if_large")
@pytest.mark.parametrize("in_one_column", [False, True])
def test_partners_are_found_where_no_single_value_is_rare(in_one_column):
    rng, rows = np.random.default_rng(0), 4000
    cells = rng.integers(10, size=(rows, 10))
    changed = cells.copy()
    changed[np.arange(rows), rng.integers(10, size=rows)] += rng.integers(1, 10, rows)
    words = np.array(random_words(100, rng)).reshape(10, 10) if in_one_column else np.tile(COLOURS, (10, 1))
    left, right = (pd.DataFrame(words[np.arange(10), table % 10]) for table in (cells, changed))
    if in_one_column:
        left, right = (table.agg(" ".join, axis=1).to_frame("text") for table in (left, right))
    pairs = left.softcard.compare(right, on=list(left)).index
    assert sum(i == j for i, j in pairs) >= 0.99 * rows


@pytest.mark.usefixtures("_as_if_large")
def test_the_search_says_when_it_gives_up():
    rng = np.random.default_rng(0)
    left, right = (pd.DataFrame(COLOURS[rng.integers(3, size=(3000, 16))]) for _ in range(2))
    with pytest.warns(UserWarning, match=r"The search gave up on [\d,]+ of 3,000 rows.*block_on"):
        left.softcard.compare(right, on=list(left))


@pytest.mark.filterwarnings("ignore:softlink is unsure")
def test_many_spellings_of_one_name_are_one_cluster():
    rng, rows = np.random.default_rng(0), 1000
    others = map(" ".join, zip(random_words(rows, rng), random_words(rows, rng), strict=True))
    table = pd.DataFrame({"name": [*(mistyped(mistyped(NAME, rng), rng) for _ in range(rows)), *others]})
    ids = table.softcard.dedupe(on="name")
    assert ids[:rows].value_counts().max() >= 0.99 * rows
    assert not ids[rows:].isin(ids[:rows]).any()


def test_copies_that_compete_one_to_one_are_not_all_paired():
    table = pd.DataFrame({"name": np.random.default_rng(0).choice([NAME, NAME + "s"], 6000)})
    links, megabytes = with_peak_megabytes(
        lambda rows: rows.softcard.match(rows[::-1], on="name", relationship="1:1", min_score=0.5), table
    )
    assert (links["name_left"] == links["name_right"]).sum() == len(table)
    assert megabytes < 30  # All pairs would take 36 for each byte of a pair.


def test_one_large_component_is_assigned_without_a_dense_matrix():
    rng, rows = np.random.default_rng(0), 6000
    words = random_words(rows + 2, rng)
    left = pd.DataFrame({"name": [" ".join(words[at : at + 3]) for at in range(rows)]})
    right = left.map(lambda name: mistyped(name, rng))
    links, megabytes = with_peak_megabytes(
        lambda a, b: a.softcard.match(b, on="name", relationship="1:1", min_score=0), left, right
    )
    assert sum(i == j for i, j in links.index) >= 0.999 * rows
    assert megabytes < 100  # The matrix would take 288.


def test_explaining_one_pair_of_copies_builds_no_other():
    table = pd.DataFrame({"name": [NAME] * 20_000})
    explanation, megabytes = with_peak_megabytes(lambda rows: rows.softcard.explain(on="name", pair=(1, 0)), table)
    assert explanation.linked
    assert megabytes < 30


def test_a_huge_word_takes_only_its_own_pair_the_slow_way(monkeypatch):
    rng, slow_pairs, table_of = np.random.default_rng(0), [], _soft.AffinityTable

    def counted(affinity, left, right, i, j, work):
        slow_pairs.append(len(i))
        return table_of(affinity, left, right, i, j, work)

    monkeypatch.setattr(_soft, "AffinityTable", counted)
    table = pd.DataFrame({"name": [*random_words(1, rng, 70_000), *random_words(200, rng)]})
    links = table.softcard.match(table[::-1], on="name")
    assert links.index.tolist() == [(row, row) for row in table.index]
    assert max(slow_pairs) == 1


def test_equal_rows_in_a_block_count_once():
    table = pd.DataFrame({"name": [NAME] * 11_000 + ["Oak Mill"], "town": "Leeds"})
    assert softlink.Linker("name", block_on="town").fit(table).dedupe().tolist() == [0] * 11_000 + [1]
