"""Run the network over all the candidates of a run, a chunk at a time."""

from typing import NamedTuple

import numpy as np

from .._compare import Evidence, FeatureReader, sampled
from .._core.arrays import Array
from . import network
from .backend import NumpyBackend
from .correction import differences
from .graph import among
from .network import FieldRows, Graph

_SAMPLED_ROWS = 100_000  # Columns are summarised from about so many fields of pairs, at most.


class EncodedPairs(NamedTuple):
    """A row for each pair, by itself."""

    states: Array
    differences: Array


def emphasis_of(evidence: Evidence) -> Array:
    """Return what scales each field's gate: the user's weight against an equal share, or 0 if the field is idle."""
    tables = evidence.tables
    chosen = tables.spec.field_weights
    if chosen is None:
        return np.array([not fitted.is_idle for fitted in tables.plan.fields], np.float32)
    return np.asarray(chosen / chosen[chosen > 0].mean(), np.float32)


def field_rows(features: dict[str, Array], emphasis: Array) -> FieldRows:
    """Lay out the features of some pairs, given the emphasis of each field, or of each field of each pair."""
    matrix, fields = np.array(list(features.values()), np.float32).T, emphasis.shape[-1]
    pairs, columns = np.divmod(np.arange(len(matrix), dtype=np.int32), fields)
    return FieldRows(matrix, pairs, columns, np.resize(emphasis, len(matrix)), len(matrix) // fields)


def column_summaries(net: NumpyBackend, reader: FeatureReader, graph: Graph) -> Array:
    """Summarise the columns from the shortlists of a sample of the records."""
    emphasis = emphasis_of(reader.evidence)
    pairs_of_record = 2 * graph.is_rival.sum() / max(graph.is_counted.sum(), 1)
    is_sampled = sampled(
        reader.evidence, graph.is_counted > 0, _SAMPLED_ROWS / 2 / len(emphasis) / max(pairs_of_record, 1)
    )
    at = np.flatnonzero(is_sampled[graph.ends].any(axis=0) & graph.is_rival)
    sample = among(graph._replace(is_counted=is_sampled.astype(np.float32)), at)
    rows = field_rows(reader.read(at), emphasis)
    return np.asarray(network.summarise_columns(net, rows, sample, np.zeros(len(emphasis), np.int32))[0])


def encoded(net: NumpyBackend, reader: FeatureReader, columns: Array) -> EncodedPairs:
    """Read the features of every pair, and keep only what is made of them."""
    size, emphasis = len(reader.evidence.i), emphasis_of(reader.evidence)
    found = EncodedPairs(np.empty((size, network.STATE_WIDTH), np.float32), np.empty((size, 3), np.float32))

    def encode(span: slice) -> None:
        features = reader.read(span)
        found.states[span] = network.encode_pairs(net, field_rows(features, emphasis), columns)
        found.differences[span] = differences(features, len(emphasis))

    net.work.map(encode, reader.chunks(), "comparing")
    return found


def in_context(net: NumpyBackend, states: Array, graph: Graph, sides: Array | None) -> tuple[Array, Array]:
    """Run all rounds, which overwrite the `states`. Also return each round's summary of the sides, given or made."""
    at = np.flatnonzero(np.maximum(states[:, 0], graph.least_log_odds) > network.HOPELESS)
    hopeful, graph, summaries = states[at], among(graph, at), []
    for turn in range(network.ROUNDS):
        hopeful, summary = network.add_context(net, hopeful, graph, turn, None if sides is None else sides[turn])
        summaries.append(summary)
    states[at] = hopeful
    return states, np.array(summaries)
