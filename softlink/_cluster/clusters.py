"""Which rows of one table are the same thing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, locate, owners, ranges, starts_of
from .._core.labels import LabelledPairs
from .._core.pairs import Pairs, components, concatenated, pair_keys, pairs_with_first
from .._preprocess import NEW, Near, Previous, Rule
from .average_linkage import ClusterGraph, agglomerate, lookalikes
from .corrections import corrected_clusters
from .lasting import Change, grow, lasting_ids, moves
from .nodes import Nodes, graph_of, nodes_of
from .scored import ScoredPairs
from .splitting import split


class Entities(NamedTuple):
    """The clusters of one table."""

    clusters: Array  # Of each row, numbered in order of first appearance.
    ids: Array  # The same, unless `previous` gave them other numbers.
    changes: list[Change]


def entities(scored: ScoredPairs) -> Entities:
    """Cluster the rows. Known matches always share a cluster, and known non-matches never do."""
    table, labelled = scored.tables.left, scored.labelled
    nodes = nodes_of(table, by_row=scored.given is not None)
    graph, cutoff = graph_of(scored, nodes)
    matches = nodes.of_row[labelled.rows[0][labelled.match]], nodes.of_row[labelled.rows[1][labelled.match]]
    known = components(len(nodes.record), matches)
    if (known[graph.apart[0]] == known[graph.apart[1]]).any():
        raise ValueError("labels contradict each other: known matches join two rows that are a known non-match.")
    if scored.tables.spec.blocks and (table.previous is not None or table.entities is not None):
        graph = replace(graph, rules=[*graph.rules, _same_block(table.rules[0].take(nodes.record), matches)])

    start = np.arange(len(known))
    if table.entities is not None:
        start = _with_same_if(scored, nodes, graph, start, cutoff)
        known = _with_same_if(scored, nodes, graph, known, cutoff) if len(matches[0]) else start
        graph = graph.as_units(start)
    if table.previous is None:
        of_node = agglomerate(graph, start, cutoff)
    else:
        of_node = grow(graph, start, nodes.earlier, cutoff, scored.limits.merge_previous)
    if len(matches[0]):  # A known match merges the whole clusters of its rows, as far as rules and labels allow.
        of_node = split(graph, _united(of_node, known), known, cutoff)

    clusters = pd.factorize(of_node[nodes.of_row])[0].astype(np.int64)
    if table.previous is None:
        return Entities(clusters, clusters, [])
    earlier = table.previous.ids
    ids = lasting_ids(clusters, earlier, graph.fingerprints[nodes.of_row], table.previous.first_free)
    alike = _alike(lookalikes(graph, of_node, cutoff), of_node[nodes.of_row], ids)
    return Entities(clusters, ids, [*moves(ids, earlier), *alike])


def anchored_clusters(scored: ScoredPairs, anchors: Array) -> Array:
    """Cluster the rows around those that have an anchor, not `NEW`. Two anchors never share a cluster.

    The rows of one anchor count as one, which is as near to another row as the nearest of them.
    """
    nodes = nodes_of(replace(scored.tables.left, previous=Previous(anchors, len(anchors))), by_row=False)
    graph, cutoff = graph_of(scored, nodes)
    start = components(len(nodes.record), pairs_with_first(nodes.earlier, nodes.earlier != NEW))
    return np.asarray(pd.factorize(grow(graph.as_units(start), start, nodes.earlier, cutoff)[nodes.of_row])[0])


def corrected_entities(found: Entities, said: LabelledPairs, scored: ScoredPairs) -> Entities:
    """Lay the corrections over what the model has `found`."""
    clusters, table = corrected_clusters(found.clusters, said, scored), scored.tables.left
    if table.previous is None:
        return Entities(clusters, clusters, [])
    contents = pd.util.hash_array(table.contents)
    ids = lasting_ids(clusters, table.previous.ids, contents, table.previous.first_free)
    is_as_found = {*ids.tolist()} - {*ids[ids != found.ids].tolist(), *found.ids[ids != found.ids].tolist()}
    alike = [one for one in found.changes if one.change == "alike" and {one.previous, one.cluster} <= is_as_found]
    return Entities(clusters, ids, [*moves(ids, table.previous.ids), *alike])


def _with_same_if(scored: ScoredPairs, nodes: Nodes, graph: ClusterGraph, known: Array, cutoff: float) -> Array:
    """Join the `known` groups of nodes as `same_if` says, unless a rule or a label forbids it."""
    table = scored.tables.left
    assert table.entities is not None
    old, first = pairs_with_first(table.entities[nodes.record], table.is_identified[nodes.record])
    groups = components(len(known), (known[old], known[first]))[known]
    if not graph.broken(groups).any():
        return groups
    # Its pairs are all sure, so the most alike stay together.
    by_score = replace(scored, pairs=scored.pairs._replace(probability=(1 + scored.pairs.score) / 2))
    return split(replace(graph_of(by_score, nodes)[0], rules=graph.rules), groups, known, cutoff)


def _united(groups: Array, others: Array) -> Array:
    """Return the groups of nodes that two groupings make together."""
    old, first = pairs_with_first(others, np.ones(len(others), bool))
    return np.asarray(components(len(groups), (groups[old], groups[first]))[groups])


def _same_block(blocks: Rule, matches: Pairs) -> Rule:
    """Return the rule that splits a known entity between blocks, unless known matches or a row in both join those."""
    assert isinstance(blocks, Near)
    nodes, codes = blocks.codes()
    same = nodes[np.array(pairs_with_first(codes, codes != 0))]
    return Near.equal("block_on", components(len(blocks.low), concatenated((same[0], same[1]), matches)) + 1)


def _alike(pairs: Pairs, group_of_row: Array, ids: Array) -> list[Change]:
    """Report the pairs of entities that would merge, were they not both earlier ones."""
    id_of_group = np.zeros(len(ids), np.int64)
    id_of_group[group_of_row] = ids
    small, large = pairs
    facts = np.column_stack([id_of_group[small], id_of_group[large], np.bincount(group_of_row)[small]])
    return [Change("alike", *row) for row in facts.tolist()]


def centrality(scored: ScoredPairs, cluster_of_row: Array) -> Array:
    """Return each row's summed score with the rest of its cluster."""
    table, pairs = scored.tables.left, scored.pairs
    # A share is the copies of one record in one cluster. Nearly always that is all of them.
    share_of_row, shares = pd.factorize(pair_keys(table.record_of_row, cluster_of_row), sort=True)
    copies, counts = np.bincount(share_of_row), np.bincount(shares >> 32, minlength=table.size)
    sums = copies - 1.0
    pairs = pairs.take(pairs.i != pairs.j)
    for own, other in ((pairs.i, pairs.j), (pairs.j, pairs.i)):
        pair, mine = owners(counts[own]), ranges(starts_of(counts)[own], counts[own])
        theirs = locate(shares, pair_keys(other[pair], shares[mine].astype(np.int32)))
        sums += np.bincount(mine, pairs.score[pair] * np.append(copies, 0)[theirs], len(shares))
    return np.asarray(sums.round(9)[share_of_row])
