from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import hypergeom

from softlink._audit.sample import Blocks, Strata, Tally, cluster_population, link_population, precision_and_recall


def listed(blocks):
    return sorted(zip(*(rows.tolist() for rows in blocks.pairs_at(np.arange(blocks.sizes().sum()))), strict=True))


def groups(rng, rows, count):
    return rng.permutation(np.arange(rows) % count)


def some_blocks(rng, left, right):
    count = left.max() + 1
    pairs = [(i, j) for i, j in product(range(count), repeat=2) if (right is not None or i >= j) and rng.random() < 0.6]
    blocks = Blocks(left, right, *np.array(pairs).T, rng.random(len(pairs)))
    if right is None:
        rows = [(b, a) for a, b in combinations(range(len(left)), 2) if tuple(sorted(left[[a, b]])[::-1]) in pairs]
    else:
        rows = [(a, b) for a, b in product(range(len(left)), range(len(right))) if (left[a], right[b]) in pairs]
    return blocks, sorted(rows)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("one_table", [True, False])
def test_links_and_the_rest_are_the_candidates(seed, one_table):
    rng = np.random.default_rng(seed)
    blocks, rows = some_blocks(rng, groups(rng, 14, 5), None if one_table else groups(rng, 9, 5))
    links = [pair for pair in rows if rng.random() < 0.3]
    population = link_population(blocks, tuple(np.array(links).T))
    assert listed(blocks) == rows
    assert listed(population.joined) == links
    assert sorted(pair for rest in population.apart for pair in listed(rest)) == sorted(set(rows) - set(links))


@pytest.mark.parametrize("seed", range(5))
def test_clusters_count_all_their_pairs_even_where_they_part_copies(seed):
    rng = np.random.default_rng(seed)
    (blocks, rows), clusters = some_blocks(rng, groups(rng, 14, 6), None), groups(rng, 14, 4)
    population = cluster_population(blocks, clusters)
    assert listed(population.joined) == sorted(
        (b, a) for a, b in combinations(range(14), 2) if clusters[a] == clusters[b]
    )
    bordering = {frozenset(clusters[[a, b]]) for a, b in rows if clusters[a] != clusters[b]}
    merged = sorted((b, a) for a, b in combinations(range(14), 2) if frozenset(clusters[[a, b]]) in bordering)
    assert [listed(rest) for rest in population.apart] == [merged, []]
    hopeless = cluster_population(replace(blocks, probability=blocks.probability / 1000), clusters)
    assert [listed(rest) for rest in hopeless.apart] == [[], [(a, b) for a, b in rows if clusters[a] != clusters[b]]]


def test_a_cluster_of_billions_of_pairs_is_sampled_evenly():
    rows, none = np.zeros(200_000, np.int32), np.zeros(1, np.int32)
    strata = Strata(cluster_population(Blocks(rows, None, none, none, np.ones(1)), rows))
    i, j = strata.draw(2000, np.random.default_rng(0))
    assert strata.sizes.tolist() == [200_000 * 199_999 // 2]
    assert (i > j).all()
    assert [i.mean(), j.mean()] == pytest.approx([200_000 * 2 / 3, 200_000 / 3], rel=0.05)


def tally(*strata):
    return Tally(*np.array(strata, np.int64).reshape(-1, 3).T, np.full(len(strata), 0.5))


@pytest.mark.parametrize("matches", [0, 7, 40])
def test_one_stratum_gives_the_exact_interval(matches):
    precision, _ = precision_and_recall(tally((500, 40, matches)), tally())
    law = hypergeom(500, np.arange(501), 40)
    possible = np.flatnonzero((law.cdf(matches) > 0.025) & (law.sf(matches - 1) > 0.025)) / 500
    assert precision == pytest.approx((matches / 40, possible[0], possible[-1]), abs=0.005)


def test_all_answered_leaves_no_doubt_and_none_answered_leaves_all():
    assert precision_and_recall(tally((10, 10, 8)), tally((30, 30, 8))) == ((0.8,) * 3, (0.5,) * 3)
    for figure in precision_and_recall(tally((10, 0, 0)), tally((30, 0, 0))):
        assert figure == pytest.approx((np.nan, 0, 1), nan_ok=True)


TRUTHS = {
    "calibrated": lambda p: p,
    "reversed": lambda p: 0.6 * (1 - p),
    "unrelated": lambda p: np.full(len(p), 0.02),
    "blind to some": lambda p: np.where(p > 0.5, 0.97, 0.01 * (p < 1e-4)),
}


@pytest.mark.parametrize("truth", TRUTHS.values(), ids=TRUTHS)
def test_intervals_hold_where_the_model_is_wrong(truth):
    rng, rows = np.random.default_rng(0), np.arange(12_000)
    probability = rng.beta(0.05, 0.5, len(rows))
    linked, match = probability > 0.5, rng.random(len(rows)) < truth(probability)
    strata = Strata(link_population(Blocks(rows, rows, rows, rows, probability), (rows[linked], rows[linked])))
    true, held = (match[linked].mean(), linked[match].mean()), []
    for _ in range(40):
        sample = strata.draw(200, rng)
        figures = precision_and_recall(*strata.tally(sample, match[sample[0]]))
        held.append([figure.low <= value <= figure.high for figure, value in zip(figures, true, strict=True)])
    assert np.mean(held, axis=0).min() >= 0.9


def test_a_multitude_of_hopeless_pairs_widens_recall_only_if_the_answers_find_a_match_there():
    def lowest_recall(matches, **keywords):
        apart = Tally(*np.array([[500, 100_000], [50, 50], [5, matches]]), np.array([0.1, 0.0001]))
        return precision_and_recall(tally((1000, 100, 95)), apart, **keywords)[1].low

    assert lowest_recall(0) > 0.75
    assert max(lowest_recall(1), lowest_recall(0, trusts_model=False)) < 0.2


@pytest.mark.parametrize("one_table", [True, False])
def test_a_link_is_not_held_among_the_rest(one_table):
    rng = np.random.default_rng(0)
    blocks, rows = some_blocks(rng, groups(rng, 14, 3), None if one_table else groups(rng, 9, 3))
    rows, linked = np.array(rows).T, rng.random(len(rows)) < 0.3
    strata = Strata(link_population(blocks, tuple(rows[:, linked])))
    joined, apart = strata.tally(tuple(rows), linked)
    assert (joined.matches.sum(), apart.matches.sum()) == (linked.sum(), 0)
    assert [*joined.answers, *apart.answers] == strata.sizes.tolist()
    assert sorted(zip(*strata.draw(1000, rng), strict=True)) == sorted(zip(*rows, strict=True))
