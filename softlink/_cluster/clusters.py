"""Which rows of one table are the same thing, and their ids."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, locate, owners, ranges, ranks_within, starts_of
from .._core.pairs import LabelledPairs, Pairs, components, concatenated, pair_keys, pairs_with_first
from .._records import NEW, Near, Previous, Rule, Table
from .average_linkage import ClusterGraph, agglomerate, lookalikes, split, summed_fingerprints
from .corrections import corrected_clusters
from .scored import ScoredPairs, candidate_rows

# The graph that is clustered. Its nodes are records, but for copies that may have to part, which get a node each.

# Where a record's nodes outnumber those of its partner, so many spare ones claim it too, a little less strongly.
_SPARE_CLAIMS, _SPARE_STRENGTH = 8, 1 - 1e-6


class Nodes(NamedTuple):
    """The node of each row, and the record and earlier id of each node."""

    of_row: Array
    record: Array  # Sorted.
    earlier: Array


def nodes_of(table: Table, by_row: Array | bool) -> Nodes:
    """Copies are one node, unless they are blank, have a source or different earlier ids, or are to go `by_row`."""
    records = table.record_of_row
    single = (table.fingerprints == 0) | by_row
    if table.sources is not None:
        single |= table.sources != 0
    if table.previous is None and not (single & (table.copies > 1)).any():
        return Nodes(records, np.arange(table.size), np.full(table.size, NEW))

    earlier = np.full(table.rows, NEW) if table.previous is None else table.previous.ids
    earlier = np.where((earlier == NEW) & ~single[records], _usual_id(records, earlier)[records], earlier)
    order = np.lexsort((earlier, earlier == NEW, records))
    heads = (
        single[records[order]] | (np.diff(records[order], prepend=-1) != 0) | (np.diff(earlier[order], prepend=0) != 0)
    )
    of_row = np.empty(table.rows, np.int32)
    of_row[order] = np.cumsum(heads) - 1
    return Nodes(of_row, records[order[heads]], earlier[order[heads]])


def _usual_id(records: Array, earlier: Array) -> Array:
    """Return the earlier id that most copies of each record had, which its new copies take too."""
    old = pd.DataFrame({"record": records, "id": earlier})[earlier != NEW]
    usual = old.groupby(["record", "id"]).size().sort_values(ascending=False, kind="stable").reset_index()
    usual = usual.drop_duplicates("record")
    ids = np.full(len(records), NEW)
    ids[usual["record"]] = usual["id"]
    return ids


def graph_of(scored: ScoredPairs, nodes: Nodes) -> tuple[ClusterGraph, float]:
    """Return the graph of the nodes, and the cut-off for its probabilities."""
    table, labelled = scored.left, scored.labelled
    probability, cutoff = scored.pairs.probability, max(scored.cutoff, 1e-9)
    if scored.limits.min_score is not None:
        probability, cutoff = scored.accepted().astype(float), 0.5
    if scored.given is None:
        pairs, probability = _node_pairs(scored.pairs[:2], probability, np.bincount(nodes.record))
    else:
        rows, source = candidate_rows(scored)
        pairs, probability = (nodes.of_row[rows.i], nodes.of_row[rows.j]), probability[source]
    fingerprints = pd.util.hash_array(table.fingerprints[nodes.record] + ranks_within(nodes.record).astype(np.uint64))
    i, j = (nodes.of_row[rows[~labelled.match]] for rows in labelled.rows)
    # The first rule is block_on. No pair leaves its block, and a known match that does brings both clusters along.
    rules = [rule.take(nodes.record) for rule in table.rules[bool(scored.spec.blocks) :]]
    return ClusterGraph(fingerprints, pairs, probability, rules, (i, j)), cutoff


def _node_pairs(records: Pairs, probability: Array, counts: Array) -> tuple[Pairs, Array]:
    """Pair the nodes of two records one by one, given how many each has. A record's own nodes form a chain."""
    (i, j), firsts = records, starts_of(counts)
    if (counts == 1).all():
        return (i[i != j], j[i != j]), probability[i != j]
    fewer, more = np.sort([counts[i], counts[j]], axis=0)
    pair = owners(np.minimum(more, fewer + _SPARE_CLAIMS) - (i == j))
    i, j, nth = i[pair], j[pair], ranks_within(pair)
    a, b = firsts[i] + np.minimum(nth + (i == j), counts[i] - 1), firsts[j] + np.minimum(nth, counts[j] - 1)
    return (a, b), probability[pair] * np.where(nth < np.minimum(counts[i], counts[j]), 1, _SPARE_STRENGTH)


# Entities that last from run to run: unless asked, the model neither merges nor splits an earlier one.


class Change(NamedTuple):
    """So many rows of an earlier entity were "merged" into, "split" off as, or only look "alike" to, another."""

    change: str
    previous: int
    cluster: int
    rows: int


def grow(graph: ClusterGraph, known: Array, earlier: Array, cutoff: float, may_merge: bool = False) -> Array:
    """Return a cluster for each node, given the groups that are known to be one and each node's earlier entity."""
    old, first = pairs_with_first(earlier, earlier != NEW)
    families = components(len(known), (known[old], known[first]))[known]
    start = split(graph, families, known, cutoff)
    if may_merge:
        return agglomerate(graph, start, cutoff)

    # From here on it is one more rule: a cluster holds one earlier entity at most.
    has_history = np.isin(families, families[old])
    one_history = Near.equal("previous", np.where(has_history, start + 1, 0))
    return agglomerate(replace(graph, rules=[*graph.rules, one_history]), start, cutoff)


def lasting_ids(clusters: Array, earlier: Array, fingerprints: Array, first_free: int) -> Array:
    """Return an id for each row. An earlier id goes to the cluster with most of its rows; others count on."""
    sums = summed_fingerprints(clusters, fingerprints)
    claims = _claims(clusters, earlier)
    claims = claims.iloc[np.lexsort((sums[claims["cluster"]], claims["previous"], -claims["rows"]))]
    ids = np.full(len(clusters), NEW, np.int64)
    while len(claims):
        won = claims[~claims["previous"].duplicated() & ~claims["cluster"].duplicated()]
        ids[won["cluster"]] = won["previous"]
        claims = claims[~claims["previous"].isin(won["previous"]) & ~claims["cluster"].isin(won["cluster"])]
    fresh = pd.unique(clusters[ids[clusters] == NEW])
    ids[fresh] = first_free + np.arange(len(fresh))
    return ids[clusters]


def _claims(clusters: Array, earlier: Array) -> pd.DataFrame:
    """Count the rows that each earlier entity has in each cluster."""
    old = earlier != NEW
    rows = pd.DataFrame({"previous": earlier[old], "cluster": clusters[old]})
    return rows.groupby(["previous", "cluster"]).size().reset_index(name="rows")


def moves(ids: Array, earlier: Array) -> list[Change]:
    """List the rows that did not keep their id."""
    claims = _claims(ids, earlier)
    moved = claims[claims["previous"] != claims["cluster"]]
    kinds = np.where(moved["cluster"].isin(claims["previous"]), "merged", "split").tolist()
    return [Change(kind, *move) for kind, move in zip(kinds, moved.to_numpy().tolist(), strict=True)]


# Which rows of one table are the same thing.


class Entities(NamedTuple):
    """The clusters of one table."""

    clusters: Array  # Of each row, numbered in order of first appearance.
    ids: Array  # The same, unless `previous` gave them other numbers.
    changes: list[Change]


def entities(scored: ScoredPairs) -> Entities:
    """Cluster the rows. Known matches always share a cluster, and known non-matches never do."""
    table, labelled = scored.left, scored.labelled
    nodes = nodes_of(table, by_row=scored.given is not None)
    graph, cutoff = graph_of(scored, nodes)
    matches = nodes.of_row[labelled.rows[0][labelled.match]], nodes.of_row[labelled.rows[1][labelled.match]]
    known = components(len(nodes.record), matches)
    if (known[graph.apart[0]] == known[graph.apart[1]]).any():
        raise ValueError("labels contradict each other: known matches join two rows that are a known non-match.")
    if scored.spec.blocks and (table.previous is not None or table.entities is not None):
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
    nodes = nodes_of(replace(scored.left, previous=Previous(anchors, len(anchors))), by_row=False)
    graph, cutoff = graph_of(scored, nodes)
    start = components(len(nodes.record), pairs_with_first(nodes.earlier, nodes.earlier != NEW))
    return np.asarray(pd.factorize(grow(graph.as_units(start), start, nodes.earlier, cutoff)[nodes.of_row])[0])


def corrected_entities(found: Entities, said: LabelledPairs, scored: ScoredPairs) -> Entities:
    """Lay the corrections over what the model has `found`."""
    clusters, table = corrected_clusters(found.clusters, said, scored), scored.left
    if table.previous is None:
        return Entities(clusters, clusters, [])
    contents = pd.util.hash_array(table.contents)
    ids = lasting_ids(clusters, table.previous.ids, contents, table.previous.first_free)
    is_as_found = {*ids.tolist()} - {*ids[ids != found.ids].tolist(), *found.ids[ids != found.ids].tolist()}
    alike = [one for one in found.changes if one.change == "alike" and {one.previous, one.cluster} <= is_as_found]
    return Entities(clusters, ids, [*moves(ids, table.previous.ids), *alike])


def _with_same_if(scored: ScoredPairs, nodes: Nodes, graph: ClusterGraph, known: Array, cutoff: float) -> Array:
    """Join the `known` groups of nodes as `same_if` says, unless a rule or a label forbids it."""
    table = scored.left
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
    table, pairs = scored.left, scored.pairs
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
