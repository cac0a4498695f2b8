"""The yes-or-no decisions of which a result is made, as they stand before any label.

Between two tables each candidate is one. In one table each is a merge of two clusters, in a tree that is grown far
past the cut-off. It bears on all the pairs between the two, and one typical candidate stands for it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, best_in_groups, joined
from .._core.pairs import NO_PAIRS
from .average_linkage import ClusterGraph, Round, rounds
from .scored import ScoredPairs, row_counts

NO_DECISION = -1
_LEAST_MERGE = 0.002  # The merge tree stops at this probability.


class Decisions(NamedTuple):
    """The first two have a value for each decision, and the next two for each candidate."""

    typical: Array  # The candidate that stands for it.
    pairs: Array  # How many pairs of rows it joins.
    deciding: Array  # The decision that would join the candidate's records, or `NO_DECISION`.
    probability: Array  # Of that decision; failing one, the candidate's own.
    merges: list[Round] | None = None  # In one table, the decisions themselves, round by round.

    def stakes(self, scored: ScoredPairs, importance: Array) -> Array:
        """Return how much of the left rows' `importance` each decision could put in the wrong place.

        That is all of a left record's copies or, in a merge, the lesser of the two clusters.
        """
        table = scored.left
        of_record = np.bincount(table.record_of_row, importance, table.size)
        if self.merges is None:
            return np.asarray(of_record[scored.pairs.i[self.typical]])
        totals = ((np.bincount(one.of_node, of_record, table.size), one) for one in self.merges)
        return joined((np.minimum(total[one.small], total[one.large]) for total, one in totals), np.float64)


def decisions(scored: ScoredPairs, probability: Array) -> Decisions:
    """Return the decisions of a run, given the probability before any label of each pair that the model judged."""
    if scored.gives_clusters:
        return _merges(scored, probability)
    each = np.arange(len(probability))
    return Decisions(each, row_counts(scored)[each].astype(float), each, probability)


def _merges(scored: ScoredPairs, probability: Array) -> Decisions:
    (i, j), table = scored.pairs.take(slice(len(probability)))[:2], scored.left
    fingerprints = pd.util.hash_array(table.fingerprints)
    graph = ClusterGraph(fingerprints, (i, j), probability, table.rules, NO_PAIRS)
    apart = np.arange(len(i))
    deciding, sureness = np.full(len(i), NO_DECISION), probability.copy()
    support = table.copies.astype(float)  # The rows of its cluster so far that a record is expected to match.
    typical, pairs, made, count = [], [], [], 0
    for merges in rounds(graph, _LEAST_MERGE):
        merge, is_direct = _joining(merges, i[apart], j[apart])
        is_joined = merge != NO_DECISION
        at, merge, is_direct, apart = apart[is_joined], merge[is_joined], is_direct[is_joined], apart[~is_joined]
        centrality, contents = (support[i[at]] * support[j[at]]).round(6), fingerprints[i[at]] + fingerprints[j[at]]
        best = best_in_groups(merge, is_direct, centrality, contents)
        rows = np.bincount(merges.of_node, table.copies)
        typical.append(at[best])
        pairs.append((rows[merges.small] * rows[merges.large])[merge[best]])
        made.append(Round(merges.of_node, *(values[merge[best]] for values in merges[1:])))
        deciding[at], sureness[at] = count + np.searchsorted(merge[best], merge), merges.sureness[merge]
        count += len(best)
        for own, other in ((i[at], j[at]), (j[at], i[at])):
            np.add.at(support, own, probability[at] * table.copies[other])
    # The order of a sum must not show. Decimals would let it: a mean of rounded values often lies halfway between two.
    sureness = sureness.astype(np.float32).astype(float)
    return Decisions(joined(typical, np.int64), joined(pairs, np.float64), deciding, sureness, made)


def _joining(merges: Round, i: Array, j: Array) -> tuple[Array, Array]:
    """Return the merge that joins each pair of nodes, and whether the pair lies between its very two clusters.

    Two small clusters may join one large one at once. Then the later merge counts, which is the less sure.
    """
    parent, merge = np.arange(len(merges.of_node)), np.full(len(merges.of_node), NO_DECISION)
    parent[merges.small], merge[merges.small] = merges.large, np.arange(len(merges.small))
    a, b = merges.of_node[i], merges.of_node[j]
    joining = np.where(parent[a] == parent[b], np.maximum(merge[a], merge[b]), NO_DECISION)
    return joining, np.minimum(merge[a], merge[b]) == NO_DECISION
