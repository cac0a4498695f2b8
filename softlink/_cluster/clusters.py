"""Which rows of one table are the same thing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, locate, owners, ranges, ranks_within, starts_of
from .._core.pairs import Pairs, pair_keys
from .._preprocess import NEW, Near, Rule, Table
from .average_linkage import ClusterGraph, agglomerate, components, lookalikes
from .lasting import Change, grow, lasting_ids, moves
from .scored import ScoredPairs, candidate_rows

# Where a record's nodes outnumber those of its partner, the spare ones claim it a little less strongly.
_SPARE_CLAIM = 1 - 1e-6


class Entities(NamedTuple):
    """The clusters of one table."""

    clusters: Array  # Of each row, numbered in order of first appearance.
    ids: Array  # The same, unless `previous` gave them other numbers.
    changes: list[Change]


class _Nodes(NamedTuple):
    """What is clustered: records, but for copies that may have to part, which get a node each."""

    of_row: Array
    record: Array  # Sorted.
    earlier: Array


def entities(scored: ScoredPairs) -> Entities:
    """Cluster the rows. Known matches always share a cluster, and known non-matches never do."""
    table, labelled = scored.tables.left, scored.labelled
    nodes = _nodes(table, by_row=scored.given is not None)
    graph, cutoff = _graph(scored, nodes)
    i, j = (nodes.of_row[rows[labelled.match]] for rows in labelled.rows)
    known = components(len(nodes.record), (i, j))
    if (known[graph.apart[0]] == known[graph.apart[1]]).any():
        raise ValueError("labels contradict each other: known matches join two rows that are a known non-match.")
    if table.previous is None:
        clusters = pd.factorize(agglomerate(graph, known, cutoff)[nodes.of_row])[0].astype(np.int64)
        return Entities(clusters, clusters, [])

    if scored.tables.spec.blocks:
        graph = replace(graph, rules=[*graph.rules, _same_block(table.blocks[nodes.record], (i, j))])
    of_node = grow(graph, known, nodes.earlier, cutoff)
    clusters, earlier = pd.factorize(of_node[nodes.of_row])[0].astype(np.int64), table.previous.ids
    ids = lasting_ids(clusters, earlier, graph.fingerprints[nodes.of_row], table.previous.first_free)
    alike = _alike(lookalikes(graph, of_node, cutoff), of_node[nodes.of_row], ids)
    return Entities(clusters, ids, [*moves(ids, earlier), *alike])


def _nodes(table: Table, by_row: bool) -> _Nodes:
    """Copies are one node, unless they are blank, or have a source, different earlier ids or pairs of their own."""
    records = table.record_of_row
    single = (table.fingerprints == 0) | by_row
    if table.sources is not None:
        single |= table.sources != 0
    if table.previous is None and not (single & (table.copies > 1)).any():
        return _Nodes(records, np.arange(table.size), np.full(table.size, NEW))

    earlier = np.full(table.rows, NEW) if table.previous is None else table.previous.ids
    earlier = np.where((earlier == NEW) & ~single[records], _usual_id(records, earlier)[records], earlier)
    order = np.lexsort((earlier, earlier == NEW, records))
    heads = (
        single[records[order]] | (np.diff(records[order], prepend=-1) != 0) | (np.diff(earlier[order], prepend=0) != 0)
    )
    of_row = np.empty(table.rows, np.int32)
    of_row[order] = np.cumsum(heads) - 1
    return _Nodes(of_row, records[order[heads]], earlier[order[heads]])


def _usual_id(records: Array, earlier: Array) -> Array:
    """Return the earlier id that most copies of each record had, which its new copies take too."""
    old = pd.DataFrame({"record": records, "id": earlier})[earlier != NEW]
    usual = old.groupby(["record", "id"]).size().sort_values(ascending=False, kind="stable").reset_index()
    usual = usual.drop_duplicates("record")
    ids = np.full(len(records), NEW)
    ids[usual["record"]] = usual["id"]
    return ids


def _graph(scored: ScoredPairs, nodes: _Nodes) -> tuple[ClusterGraph, float]:
    """Return the graph of the nodes, and the cut-off for its probabilities."""
    table, labelled = scored.tables.left, scored.labelled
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
    rules = [rule.take(nodes.record) for rule in table.rules[bool(scored.tables.spec.blocks) :]]
    return ClusterGraph(fingerprints, pairs, probability, rules, (i, j)), cutoff


def _node_pairs(records: Pairs, probability: Array, counts: Array) -> tuple[Pairs, Array]:
    """Pair the nodes of two records one by one, given how many each has. A record's own nodes form a chain."""
    (i, j), firsts = records, starts_of(counts)
    if (counts == 1).all():
        return (i[i != j], j[i != j]), probability[i != j]
    pair = owners(np.maximum(counts[i], counts[j]) - (i == j))
    i, j, nth = i[pair], j[pair], ranks_within(pair)
    a, b = firsts[i] + np.minimum(nth + (i == j), counts[i] - 1), firsts[j] + np.minimum(nth, counts[j] - 1)
    return (a, b), probability[pair] * np.where(nth < np.minimum(counts[i], counts[j]), 1, _SPARE_CLAIM)


def _same_block(blocks: Array, matches: Pairs) -> Rule:
    """Return the rule that splits an earlier entity between blocks, unless known matches join those."""
    codes = pd.factorize(blocks)[0]
    return Near.equal("block_on", components(len(codes), (codes[matches[0]], codes[matches[1]]))[codes] + 1)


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
