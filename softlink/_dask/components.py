"""Components of limited size, by rounds in which each joins its nearest: affinity clustering (Bateni et al., 2017).

An edge leads from a `node` to an `other`. A component follows an edge only while it is small for that edge's strength,
so a giant one is in effect cut at a higher threshold. The steps run on Dask and, once few edges are left, on pandas.
"""

from collections.abc import Callable
from typing import TypeVar

import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._core.arrays import Array, ranks_within
from .partitions import by_key, later, numbers_frame, shuffle_method

Frame = TypeVar("Frame", pd.DataFrame, dd.DataFrame)

EDGES = {"node": np.int64, "other": np.int64, "strength": np.float32, "size": np.int32}
TIE = 4.0  # The strength of an edge that is followed at any size. Others have one from 0 to 1.
NODE_BITS = 53  # A float holds so many, as it must after a left merge.
# A component stops at this size times the growth to the power of the strength: 100 records at 0.3, and 2,500 at 1.
_STOPPING_SIZE, _GROWTH = 25, 100
_STRONG = 0.6  # Of the weaker edges, a component keeps only a few, that are nearly as strong as its best.
_MOST_WEAK, _NEARLY = 4, 0.4


def edges_of(nodes: Array, others: Array, strength: Array | float, size: int = 0) -> pd.DataFrame:
    """Return a frame of edges. One from a node to itself gives its `size`."""
    return pd.DataFrame({"node": nodes, "other": others, "strength": strength, "size": size}).astype(EDGES)


def pruned(edges: pd.DataFrame) -> pd.DataFrame:
    """Keep the edges that may still be followed, given all those of some nodes. Each node's best comes first."""
    node, other, strength, size = (edges[name].to_numpy() for name in EDGES)
    codes, nodes = pd.factorize(node)
    sizes = np.bincount(codes, size, len(nodes))
    is_open = (node != other) & ((strength == TIE) | (sizes[codes] < _STOPPING_SIZE * _GROWTH**strength))
    best = np.zeros(len(nodes), np.float32)
    np.maximum.at(best, codes, strength * is_open)
    at = np.flatnonzero(is_open & (strength >= np.minimum(_NEARLY * best[codes], _STRONG)))
    # Scrambled ties keep the chains of equal edges short.
    at = at[np.lexsort((pd.util.hash_array(node[at] + other[at]), -strength[at], codes[at]))]
    at = at[~pd.Index(pd.util.hash_array(node[at]).view(np.int64) ^ other[at]).duplicated()]
    at = at[(ranks_within(codes[at]) < _MOST_WEAK) | (strength[at] >= _STRONG)]
    # A small component with no way on needs no entry, which lets the graph shrink.
    counted = (sizes >= _STOPPING_SIZE) | (np.bincount(codes[at], minlength=len(nodes)) > 0)
    loops = edges_of(nodes[counted], nodes[counted], 0).assign(size=sizes[counted].astype(np.int32))
    return pd.concat([edges.take(at), loops], ignore_index=True)


def with_components(members: dd.DataFrame, edges: dd.DataFrame, few_edges: int) -> dd.DataFrame:
    """Replace each `node` of a frame by its component, given `pruned` edges. One task can take `few_edges`."""
    while len(edges) > few_edges:
        if not len(names := _new_names(edges).persist()):
            return members
        members, edges = _renamed(members, "node", names).persist(), _contracted(edges, names).persist()
    names = later(_components)(*edges.repartition(npartitions=1).to_delayed())
    return _renamed(members, "node", numbers_frame([names], old=np.int64, new=np.int64))


def _components(edges: pd.DataFrame) -> pd.DataFrame:
    nodes = pd.unique(np.concatenate([edges["node"], edges["other"]]))
    members = pd.DataFrame({"old": nodes, "new": nodes})
    while len(names := _new_names(edges)):
        members, edges = _renamed(members, "new", names), _contracted(edges, names)
    return members


def _new_names(edges: Frame) -> Frame:
    """Name each node after its nearest, or that one's nearest. Two that are nearest to each other get one name."""
    nearest = _by_partition(edges, _nearest)
    return _by_partition(_merged(nearest, "new", nearest), _lower_name)


def _nearest(edges: pd.DataFrame) -> pd.DataFrame:
    best = edges[edges["node"] != edges["other"]].drop_duplicates("node")
    return pd.DataFrame({"old": best["node"], "new": best["other"]})


def _lower_name(steps: pd.DataFrame) -> pd.DataFrame:
    return steps[["old"]].assign(new=np.fmin(steps["new"], steps["found"]).astype(np.int64))


def _contracted(edges: Frame, names: Frame) -> Frame:
    edges = _renamed(_renamed(edges, "other", names), "node", names)
    return _by_partition(edges if isinstance(edges, pd.DataFrame) else by_key(edges, "node"), pruned)


def _renamed(frame: Frame, column: str, names: Frame) -> Frame:
    """Give the nodes in a column their new names, if they have any."""

    def rename(merged: pd.DataFrame) -> pd.DataFrame:
        return merged.assign(**{column: merged["found"].fillna(merged[column]).astype(np.int64)}).drop(columns="found")

    return _by_partition(_merged(frame, column, names), rename)


def _merged(frame: Frame, column: str, names: Frame) -> Frame:
    how = {} if isinstance(frame, pd.DataFrame) else {"shuffle_method": shuffle_method()}
    return frame.merge(names.rename(columns={"old": column, "new": "found"}), "left", column, **how)


def _by_partition(frame: Frame, step: Callable[[pd.DataFrame], pd.DataFrame]) -> Frame:
    if isinstance(frame, pd.DataFrame):
        return step(frame)
    return frame.map_partitions(step, meta=step(frame._meta), enforce_metadata=False)
