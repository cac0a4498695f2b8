"""Entities that last from run to run: unless asked, the model neither merges nor splits an earlier one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.pairs import components, pairs_with_first
from .._preprocess import NEW, Near
from .average_linkage import ClusterGraph, agglomerate, summed_fingerprints
from .splitting import split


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
