"""Split one pair's log odds into the parts that a person would ask about."""

from itertools import product
from math import comb

import numpy as np

from .._compare import Evidence, FeatureReader
from .._core.arrays import Array
from . import network
from .backend import NumpyBackend
from .forward import emphasis_of, field_rows
from .network import Graph

_MOST_EXACT = 10  # With more fields, each is only added first and added last.


def own_log_odds(net: NumpyBackend, pair: Evidence, chance: Array, columns: Array) -> tuple[float, Array]:
    """Return the log odds of one pair before any field is read, and what each field adds: its Shapley value."""
    reader, emphasis = FeatureReader.of(pair, chance), emphasis_of(pair)
    # A field with a missing value says nothing of its own, so it is part of the start.
    players = np.flatnonzero((emphasis > 0) & ~np.isnan(reader.similarities[:, 0]))
    count, added = len(players), np.zeros(len(emphasis))
    if count <= _MOST_EXACT:
        coalitions = np.array(list(product([False, True], repeat=count)), bool)
    else:
        coalitions = np.vstack([np.zeros(count), np.eye(count), 1 - np.eye(count), np.ones(count)]).astype(bool)
    emphases = np.tile(emphasis, (len(coalitions), 1))
    emphases[:, players] *= coalitions
    features = {name: np.tile(values, len(coalitions)) for name, values in reader.read(slice(None)).items()}
    worths = network.encode_pairs(net, field_rows(features, emphases), columns)[:, 0].astype(float)
    if count:
        added[players] = _shapley_values(coalitions, worths)
    return float(worths[0]), added


def _shapley_values(coalitions: Array, worths: Array) -> Array:
    """Solve for them as a weighted regression (Charnes et al., 1988). The first coalition is empty, the last whole."""
    count, sizes, whole = coalitions.shape[1], coalitions[1:-1].sum(axis=1), worths[-1] - worths[0]
    roots = np.array([comb(count, size) * size * (count - size) for size in sizes.tolist()], float) ** -0.5
    shares = sizes / count
    design, gains = coalitions[1:-1] - shares[:, None], worths[1:-1] - worths[0] - shares * whole
    return np.asarray(whole / count + np.linalg.lstsq(design * roots[:, None], gains * roots, rcond=1e-9)[0])


def surroundings(graph: Graph, at: int) -> Array:
    """Return the places of the pairs that bear on one pair, which is among them."""
    is_near = np.arange(len(graph.is_rival)) == at
    for _ in range(network.ROUNDS):
        is_reached = np.zeros(len(graph.sides), bool)
        is_reached[graph.ends[:, is_near][graph.sees_rivals[:, is_near]]] = True
        is_near |= is_reached[graph.ends].any(axis=0) & graph.is_rival
    return np.flatnonzero(is_near)
