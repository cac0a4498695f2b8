"""Entities that last from run to run: only a label or a hard rule merges or splits an earlier one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, run_heads
from .._preprocess import NEW, Near
from .average_linkage import ClusterGraph, agglomerate, components, summed_fingerprints


class Change(NamedTuple):
    """So many rows of an earlier entity were "merged" into, "split" off as, or only look "alike" to, another."""

    change: str
    previous: int
    cluster: int
    rows: int


def grow(graph: ClusterGraph, known: Array, earlier: Array, cutoff: float) -> Array:
    """Return a cluster for each node, given the groups that known matches form and each node's earlier entity."""
    old = np.flatnonzero(earlier != NEW)
    entities = pd.factorize(earlier[old])[0]
    firsts = old[np.unique(entities, return_index=True)[1]]
    families = components(len(known), (known[old], known[firsts[entities]]))[known]
    start = _split(graph, families, known, cutoff)

    # From here on it is one more rule: a cluster holds one earlier entity at most.
    has_history = np.isin(families, families[old])
    one_history = Near.equal("previous", np.where(has_history, start + 1, 0))
    return agglomerate(replace(graph, rules=[*graph.rules, one_history]), start, cutoff)


def _split(graph: ClusterGraph, families: Array, known: Array, cutoff: float) -> Array:
    """Cut the families that break a rule or a label into parts that do not, and cut no more than that."""
    broken = graph.broken(families)[families]
    if not broken.any():
        return families
    i, j = graph.pairs
    inner = broken[i] & (families[i] == families[j])
    inside = replace(graph, pairs=(i[inner], j[inner]), probability=graph.probability[inner])
    parts = agglomerate(inside, pd.factorize(np.where(broken, -1 - known, families))[0], cutoff)

    # Parts that look nothing alike were one entity all the same. The largest takes in each one that it may.
    waiting = np.unique(parts[broken])
    family = np.zeros(len(parts), np.int64)
    family[parts] = families
    sizes, fingerprints = np.bincount(parts), summed_fingerprints(parts, graph.fingerprints)
    waiting = waiting[np.lexsort((fingerprints[waiting], -sizes[waiting], family[waiting]))]
    nodes = np.flatnonzero(broken)
    few = graph.among(nodes)
    while len(waiting):
        heads = run_heads(family[waiting])
        guests, hosts = waiting[~heads], waiting[heads][np.cumsum(heads) - 1][~heads]
        welcome = np.flatnonzero(~few.separates(parts[nodes], guests, hosts))
        welcome = welcome[run_heads(hosts[welcome])]
        parent = np.arange(len(parts))
        parent[guests[welcome]] = hosts[welcome]
        parts[nodes] = parent[parts[nodes]]
        full = heads & ~np.isin(waiting, hosts[welcome])
        waiting = waiting[~full & (parent[waiting] == waiting)]
    return parts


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
