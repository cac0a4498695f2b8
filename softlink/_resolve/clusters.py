"""Which rows of one table are the same thing."""

import numpy as np
import pandas as pd

from .._runtime.arrays import Array
from .average_linkage import cluster
from .rows import candidate_rows
from .scored import ScoredPairs


def clusters(scored: ScoredPairs) -> Array:
    """Return the cluster of each row, numbered in order of first appearance."""
    table, hints = scored.tables.left, scored.hints
    probability, cutoff = scored.pairs.probability, max(scored.cutoff, 1e-9)
    if scored.options.min_score is not None:
        probability, cutoff = scored.accepted().astype(float), 0.5
    # The nodes are records, unless the user's pairs set copies apart.
    nodes, ends = table.record_of_row, scored.pairs[:2]
    if hints.given is not None:
        rows, source = candidate_rows(scored)
        nodes, ends, probability = np.arange(table.rows, dtype=np.int32), rows[:2], probability[source]
    i, j = (nodes[rows] for rows in hints.labelled)
    together, apart = (i[hints.match], j[hints.match]), (i[~hints.match], j[~hints.match])
    ids = cluster(int(nodes.max(initial=-1)) + 1, ends, probability, cutoff, together, apart)[nodes]
    blank = ((table.fingerprints == 0) & (table.copies > 1))[table.record_of_row]
    return np.asarray(pd.factorize(np.where(blank, -1 - np.arange(table.rows), ids))[0], np.int64)


def centrality(scored: ScoredPairs, cluster_of_row: Array) -> Array:
    """Return each row's summed score with the rest of its cluster."""
    table, pairs = scored.tables.left, scored.pairs
    of_record = cluster_of_row[table.first_rows]
    scores = pairs.score * ((of_record[pairs.i] == of_record[pairs.j]) & (pairs.i != pairs.j))
    sums = table.copies - 1.0
    for own, other in ((pairs.i, pairs.j), (pairs.j, pairs.i)):
        sums += np.bincount(own, scores * table.copies[other], table.size)
    return np.asarray(sums.round(9)[table.record_of_row])
