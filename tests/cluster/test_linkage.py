from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from softlink._cluster.average_linkage import ClusterGraph, agglomerate
from softlink._cluster.clusters import grow, lasting_ids
from softlink._core.pairs import NO_PAIRS, components
from softlink._records import NEW, Near, Unique


def graph_of(size, pairs, probability, rules=(), apart=NO_PAIRS):
    i, j = np.array(pairs, np.int32).reshape(-1, 2).T
    probability = np.broadcast_to(probability, len(i)).astype(float)
    return ClusterGraph(pd.util.hash_array(np.arange(size)), (i, j), probability, list(rules), apart)


def clusters(graph):
    return pd.factorize(agglomerate(graph, np.arange(len(graph.fingerprints)), 0.5))[0]


def random_graph(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 60))
    pairs = [pair for pair in combinations(range(size), 2) if rng.random() < rng.choice([0.05, 0.6])]
    present = rng.random((3, size)) < rng.uniform(0, 0.6, (3, 1))
    places = np.where(present[0, :, None], rng.random((size, 3)), np.nan)
    rules = [
        Near("within", places, places, 0.7),
        Near.equal("must_agree", rng.integers(1, 4, size) * present[1]),
        Unique("one_per", rng.integers(1, 9, size) * present[2]),
    ]
    apart = rng.choice(size, 2, replace=False)
    return graph_of(size, pairs, rng.choice([0.1, 0.9, 0.9, 1, 1], len(pairs)), rules, (apart[:1], apart[1:]))


def forbidden(graph):
    i, j = np.triu_indices(len(graph.fingerprints), 1)
    broken = np.any([rule.forbids(i, rule, j) for rule in graph.rules], axis=0)
    return np.append(i[broken], graph.apart[0]), np.append(j[broken], graph.apart[1])


def cliques(offset, count, seed):
    """A node for each two of `count` typos, paired with all that share one: cliques that overlap in one node."""
    rng = np.random.default_rng(seed)
    typos = [rng.choice(count, 2, replace=False) for _ in range(8 * count)]
    holders = [[offset + node for node, own in enumerate(typos) if typo in own] for typo in range(count)]
    return sorted({pair for nodes in holders for pair in combinations(nodes, 2)})


def test_one_good_pair_does_not_join_two_clusters():
    graph = graph_of(6, [(1, 0), (2, 0), (2, 1), (4, 3), (5, 3), (5, 4), (3, 2)], [0.99] * 6 + [0.9])
    assert clusters(graph).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("seed", range(6))
def test_huge_entities_hold_together_and_stray_pairs_do_not_join_them(seed):
    strays = np.random.default_rng(seed).integers(800, size=(8, 2)) + np.array([0, 800])
    pairs = [*cliques(0, 100, seed), *cliques(800, 100, seed + 9), *strays]
    assert clusters(graph_of(1600, pairs, 0.95)).tolist() == [0] * 800 + [1] * 800


@pytest.mark.parametrize("seed", range(25))
def test_rules_on_groups_equal_the_rules_on_all_their_pairs(seed):
    graph = random_graph(seed)
    groups = np.random.default_rng(seed).integers(len(graph.fingerprints), size=len(graph.fingerprints)) // 3
    clashes = {frozenset(pair) for pair in groups[np.array(forbidden(graph))].T}
    a, b = np.triu_indices(groups.max() + 1, 1)
    assert graph.separates(groups, a, b).tolist() == [{*pair} in clashes for pair in zip(a, b, strict=True)]
    assert graph.broken(groups).tolist() == [{group} in clashes for group in range(groups.max() + 1)]


@pytest.mark.parametrize("seed", range(25))
def test_no_cluster_breaks_a_rule_or_depends_on_order_or_company(seed):
    graph = random_graph(seed)
    found, (i, j) = clusters(graph), forbidden(graph)
    assert (found[i] != found[j]).all()
    component = components(len(found), graph.pairs)
    nodes = np.random.default_rng(seed).permutation(np.flatnonzero(component == component[0]))
    assert clusters(graph.among(nodes)).tolist() == pd.factorize(found[nodes])[0].tolist()


@pytest.mark.parametrize("seed", range(25))
def test_earlier_entities_are_split_only_where_they_must_be(seed):
    graph, rng = random_graph(seed), np.random.default_rng(seed)
    size = len(graph.fingerprints)
    earlier = rng.integers(NEW, 6, size)
    ids = lasting_ids(grow(graph, np.arange(size), earlier, 0.5), earlier, graph.fingerprints, 10)
    i, j = forbidden(graph)
    assert (ids[i] != ids[j]).all()
    old = pd.DataFrame({"earlier": earlier, "id": ids})[earlier != NEW]
    assert (old.groupby("id")["earlier"].nunique() == 1).all()
    for entity, parts in old.groupby("earlier")["id"]:
        assert parts.value_counts()[entity] == parts.value_counts().max()
        clashes = {frozenset(pair) for pair in zip(ids[i], ids[j], strict=True)}
        assert all({*pair} in clashes for pair in combinations(parts.unique(), 2))
    assert lasting_ids(grow(graph, np.arange(size), ids, 0.5), ids, graph.fingerprints, 99).tolist() == ids.tolist()
