"""Shards and buckets give the result of the whole. The tasks run at once, so this needs no Dask and is quick."""

import pickle
import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from samples import firms, messy, typo

from softlink._api.driver import examine, link
from softlink._api.parse import parse
from softlink._api.spread import link_spread
from softlink._cluster import Links, centrality
from softlink._compare import evidence
from softlink._core.peers import in_step, stacked
from softlink._core.runner import Runner
from softlink._core.work import Work
from softlink._review.hints import gather_hints
from softlink.fields import Number


class SpreadRunner(Runner):
    is_local, fetched = False, 0

    def fetch(self, results):
        self.fetched += len(pickle.dumps(results))
        return results


def crowded(seed):
    """Return firms in one to six spellings, with copies, blank rows and a column for each kind of rule."""
    rng, base = np.random.default_rng(seed), firms(40, seed)
    table = base.loc[base.index.repeat(rng.integers(1, 7, len(base)))].sample(frac=1, random_state=seed)
    rows, firm = len(table), table.index.to_numpy()
    return pd.DataFrame(
        {
            "name": [
                rng.choice([name, typo(name, rng), typo(name, rng), ""], p=[0.3, 0.3, 0.35, 0.05])
                for name in table["name"]
            ],
            "town": table["town"].where(rng.random(rows) > 0.1).to_numpy(),
            "source": rng.choice(["crm", "web", "shop", None], rows),
            "size": firm + rng.integers(3, size=rows),
            "entity": pd.Series(firm // 2 + 5, dtype="Int64").where(rng.random(rows) > 0.6),
        }
    )


def both_ways(tables, options, seed):
    """Return the linkage of whole tables and that of random partitions, and check that both warn alike."""
    rng, options = np.random.default_rng(seed), {"on": "name", **options}
    parsed = parse(options.pop("on"), options)
    hints = gather_hints(parsed, tables[0], tables[1] if len(tables) > 1 else None, options.get("labels"))
    cuts = [[0, *np.sort(rng.integers(len(table), size=3)), len(table)] for table in tables]
    parts = [[table[a:b] for a, b in pairwise(own)] for table, own in zip(tables, cuts, strict=True)]
    results, messages = [], []
    for partitions, finish, runner in [
        ([[table] for table in tables], link, Runner(Work())),
        (parts, link_spread, SpreadRunner(Work())),
    ]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            results.append(finish(examine(partitions, parsed, hints, runner), runner))
        messages.append([str(warning.message) for warning in caught])
    assert messages[0] == messages[1]
    assert len(results[1].buckets) == (1 if "classifier" in options else 4)
    return *results, messages[0]


def assert_same_links(whole, spread):
    links = Links(*stacked(spread.links))
    links = links.take(np.argsort(links.i, kind="stable"))
    assert len(links.i) > 10
    np.testing.assert_allclose(np.array(links), np.array(whole.links), atol=1e-5)


def some_pairs(rows, others, count, seed=0):
    rng = np.random.default_rng(seed)
    return pd.MultiIndex.from_arrays([rng.integers(others, rows, count), rng.integers(others, size=count)]).unique()


@pytest.fixture(params=[0, 1])
def seed(request, monkeypatch):
    """One of the seeds also has a sample that is smaller than the tables."""
    if request.param:
        monkeypatch.setattr(evidence, "SAMPLED_RECORDS", 25)
    return request.param


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"relationship": "1:1"},
        {"relationship": "m:1", "must_agree": "town"},
        {"relationship": "1:m", "min_score": 0.5},
        {"top_k": 2, "min_probability": 0.01},
        {"block_on": "town", "on": ["name", Number("size", within=1)]},
        {"candidates": "all", "relationship": "1:1", "labels": pd.Series({(0, 0): True, (9, 3): False, (50, 4): True})},
        {"candidates": pd.MultiIndex.from_product([range(60), range(0, 60, 2)])},
    ],
)
def test_links_between_two_tables(options, seed):
    table = crowded(seed)
    whole, spread, _ = both_ways([table[:60], table[60:].reset_index(drop=True)], options, seed)
    assert_same_links(whole, spread)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"one_per": "source"},
        {"must_agree": "town", "on": ["name", Number("size", within=1)]},
        {"previous": "entity", "one_per": "source"},
        {"previous": "entity", "block_on": "town", "labels": pd.Series({(70, 1): True, (90, 2): True, (3, 2): False})},
        {"min_score": 0.6},
        {"min_probability": 0.02},
        {"candidates": some_pairs(100, 50, 2000)},
    ],
)
def test_clusters(options, seed):
    whole, spread, _ = both_ways([crowded(seed)], options, seed)
    assert spread.ids.tolist() == whole.entities.ids.tolist()
    np.testing.assert_allclose(spread.centrality, centrality(whole.scored, whole.clusters), atol=1e-6)
    assert_same_links(whole, spread)


@pytest.mark.parametrize("options", [{"relationship": "1:1"}, {"relationship": "m:1"}, {"top_k": 1}])
def test_limited_links_within_one_table(options, seed):
    assert_same_links(*both_ways([crowded(seed)], options, seed)[:2])


def test_a_source_with_duplicates_of_its_own_is_named():
    *_, messages = both_ways([crowded(0)], {"one_per": "source"}, 0)
    assert any("duplicates of its own" in message for message in messages)


def test_a_classifier_sees_all_pairs():
    linear = pytest.importorskip("sklearn.linear_model")
    labels = pd.Series({(row, other): row == other for row in range(12) for other in (row, row + 1)})
    options = {"classifier": linear.LogisticRegression(C=100), "labels": labels}
    assert_same_links(*both_ways(messy()[:2], options, 0)[:2])


def test_no_pairs_but_the_samples_come_to_the_client(monkeypatch):
    def fetched(rows):
        runner, options, (left, right, _) = SpreadRunner(Work()), parse("name", {}), messy(rows)
        parts = [[table[: rows // 2], table[rows // 2 :]] for table in (left, right)]
        candidates = examine(parts, options, gather_hints(options, left, right), runner)
        assert len(stacked(link_spread(candidates, runner).links)[0]) > rows / 2
        return runner.fetched

    monkeypatch.setattr(evidence, "SAMPLED_RECORDS", 50)
    assert (fetched(2000) - fetched(1000)) / 2000 < 30  # Each row's candidates alone would take 60 bytes.


def test_peers_answer_as_if_all_were_one():
    rng = np.random.default_rng(0)
    shards = [(rng.integers(20, size=size), rng.random(size)) for size in (30, 0, 7)]

    def ask(peers, keys, values):
        return peers.totals(keys, values), peers.summed_up(len(keys), sum), peers.regrouped(keys, values)

    totals, counts, groups = zip(*in_step(Runner(Work()), ask, shards, {}), strict=True)
    keys, values = stacked(shards)
    np.testing.assert_allclose(np.concatenate(totals), np.bincount(keys, values)[keys])
    assert counts == (37, 37, 37)
    assert sorted(zip(*stacked(groups), strict=True)) == sorted(zip(keys, values, strict=True))
    assert sum(len(set(own)) for own, _ in groups) == len(set(keys))


def test_a_step_that_runs_once_is_not_run_again():
    ends = []

    def inner(peers, value):
        total = peers.summed_up(value, sum)
        ends.append(total)
        return total

    def outer(peers, value):
        return peers.summed_up(peers.once(inner, peers, value) * value, max)

    def ask(peers, value):
        return peers.once(outer, peers, value), peers.summed_up(value, min)

    assert in_step(Runner(Work()), ask, [(1,), (2,)], {}) == [(6, 1), (6, 1)]
    assert ends == [3, 3]
