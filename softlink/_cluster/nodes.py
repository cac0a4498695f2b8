"""The graph that is clustered. Its nodes are records, but for copies that may have to part, which get a node each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, owners, ranks_within, starts_of
from .._core.pairs import Pairs
from .._preprocess import NEW, Table
from .average_linkage import ClusterGraph
from .scored import ScoredPairs, candidate_rows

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
    fewer, more = np.sort([counts[i], counts[j]], axis=0)
    pair = owners(np.minimum(more, fewer + _SPARE_CLAIMS) - (i == j))
    i, j, nth = i[pair], j[pair], ranks_within(pair)
    a, b = firsts[i] + np.minimum(nth + (i == j), counts[i] - 1), firsts[j] + np.minimum(nth, counts[j] - 1)
    return (a, b), probability[pair] * np.where(nth < np.minimum(counts[i], counts[j]), 1, _SPARE_STRENGTH)
