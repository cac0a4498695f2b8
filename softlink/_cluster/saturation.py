"""Find the clusters that are so large that they fill lists of neighbours, and hide what lies beyond them."""

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, distinct
from .._core.pairs import NO_PAIRS, components, from_keys, pair_keys
from .average_linkage import ClusterGraph, agglomerate

_LARGE_CLUSTER = 15  # The records of such a cluster take nearly all the places in a list of neighbours.
_CROWDED = 12  # A record is searched again if one large cluster has so many of its candidates.


def large_clusters(evidence: Evidence, probability: Array, cutoff: float) -> Array:
    """Return a number for each record of one table, which those share that are in one large cluster."""
    table, is_link = evidence.tables.left, probability >= cutoff
    links = np.array([evidence.i[is_link], evidence.j[is_link]])
    own = np.arange(table.size, dtype=np.int32)
    is_busy = np.bincount(links.ravel(), minlength=table.size) >= _CROWDED
    if not is_busy.any():
        return own
    near, clusters = distinct(links[:, is_busy[links].any(axis=0)].ravel()), own.copy()
    fingerprints = pd.util.hash_array(table.fingerprints)
    graph = ClusterGraph(fingerprints, (evidence.i, evidence.j), probability, table.rules, NO_PAIRS).among(near)
    clusters[near] = near[agglomerate(graph, np.arange(len(near)), cutoff)]
    clusters = np.where(np.bincount(clusters)[clusters] >= _LARGE_CLUSTER, clusters, own)
    return clusters if table.entities is None else _with_entities(clusters, table.entities)


def _with_entities(clusters: Array, entities: Array) -> Array:
    return components(2 * len(clusters), (clusters, entities + len(clusters)))[clusters]


def crowding(evidence: Evidence, clusters: Array) -> Array:
    """Return for each record the size of the largest cluster that crowds its candidates, or 0."""
    sizes, largest = np.bincount(clusters)[clusters], np.zeros(len(clusters), np.int64)
    is_large = sizes >= _LARGE_CLUSTER
    if not is_large.any():
        return largest
    ends = (evidence.i, evidence.j), (evidence.j, evidence.i)
    keys = np.concatenate([pair_keys(own[is_large[other]], clusters[other[is_large[other]]]) for own, other in ends])
    keys, counts = np.unique(keys, return_counts=True)
    records, crowds = from_keys(keys[counts >= _CROWDED])
    np.maximum.at(largest, records, np.bincount(clusters)[crowds])
    return largest
