"""How surely each row of one table belongs to its cluster, and where else it might belong."""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, best_in_groups
from .._core.pairs import EXAMPLE, from_keys, pair_keys
from ..measures._measure import ratio
from .average_linkage import summed_fingerprints
from .clusters import graph_of, nodes_of
from .linkage import Linkage

NO_RIVAL = -1


class Membership(NamedTuple):
    """A value for each row."""

    probability: Array  # That it belongs with the rest of its cluster, or, if alone, that it has no duplicate.
    rival: Array  # The id of the likeliest other cluster, or `NO_RIVAL`.
    rival_probability: Array


def membership(linkage: Linkage, ids: Array) -> Membership:
    """Judge each row, given its cluster's id, by its mean probability with the compared rows of each cluster."""
    scored, labelled = linkage.scored, linkage.said.take(~linkage.said.are_of(EXAMPLE))
    table = scored.left
    are_parted = np.bincount(table.record_of_row, ids != ids[table.first_rows][table.record_of_row], table.size) > 0
    nodes = nodes_of(table, by_row=are_parted | (scored.given is not None))
    graph, _ = graph_of(scored, nodes)
    names, clusters = np.unique(ids, return_inverse=True)
    copies, home = np.bincount(nodes.of_row), np.zeros(len(nodes.record), np.int32)
    home[nodes.of_row] = clusters

    # Each pair counts at both ends, once for each row at the other end. A node's own copies are sure.
    each = np.arange(len(home))
    own, other = np.concatenate([*graph.pairs, each]), np.concatenate([*graph.pairs[::-1], each])
    rows, chances = copies[other] - (own == other), np.concatenate([np.tile(graph.probability, 2), np.ones(len(each))])
    keys, group = np.unique(pair_keys(own, home[other]), return_inverse=True)
    node, cluster = from_keys(keys)
    mean = ratio(np.bincount(group, rows * chances), np.bincount(group, rows))

    is_home = cluster == home[node]
    away = np.flatnonzero(~is_home & (mean > 0))
    away = away[~graph.separates(home, home[node[away]], cluster[away])]
    if linkage.has_corrections:  # Corrections name whole clusters, so one row stands for each.
        firsts = np.unique(clusters, return_index=True)[1]
        away = away[linkage.verdicts((firsts[home[node[away]]], firsts[cluster[away]])) != 0]
    has_none = np.ones(len(home))
    np.multiply.at(has_none, node[away], 1 - mean[away])
    probability = np.where(np.bincount(clusters)[home] > 1, mean[is_home], has_none)[nodes.of_row]
    probability[np.concatenate(labelled.rows)[np.tile(labelled.match, 2)]] = 1
    probability[_have_company(table.entity_of_row, clusters)] = 1
    probability[are_parted[table.record_of_row] & _have_company(table.record_of_row, clusters)] = 1

    contents = summed_fingerprints(home, graph.fingerprints)
    best = away[best_in_groups(node[away], mean[away].round(9), contents[cluster[away]])]
    rival, rival_probability = np.full(len(home), NO_RIVAL), np.full(len(home), np.nan)
    rival[node[best]], rival_probability[node[best]] = names[cluster[best]], mean[best]
    return Membership(probability.round(6), rival[nodes.of_row], rival_probability[nodes.of_row].round(6))


def _have_company(groups: Array, clusters: Array) -> Array:
    """Mark the rows that share their cluster with another row of their group."""
    _, part, sizes = np.unique(pair_keys(groups, clusters), return_inverse=True, return_counts=True)
    return np.asarray(sizes[part] > 1)
