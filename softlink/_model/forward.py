"""Run the network over all the candidates of a run."""

from functools import partial
from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np

from .._compare import Evidence, FeatureReader, rival_likeness, sampled
from .._core.arrays import Array, best_in_groups, group_by, run_heads, swap_where
from .._core.pairs import Exclusive, from_keys, pair_keys, unordered_keys
from ..measures._kernels import dot_products
from . import network
from .correction import shares_lost, term_count, terms_of
from .interface import Labels
from .network import FieldRows, Graph, NumpyBackend

# The candidates as the network sees them: a graph, in which the pairs of one record are each other's rivals.

NO_BOUND, _KNOWN_MATCH = -100, 10  # In log odds.
FAINT = 0.02  # A pair that is less likely makes no common neighbour.
_MOST_RECORDS = 20_000  # The network has seen no larger table, and is told of none.


def graph_of(evidence: Evidence, stated: Exclusive | None) -> Graph:
    """Return the graph of some candidates, given the relationship that the user asked for.

    Only pairs that go through the rounds need their `rival_likeness`, so that is left to `with_rival_likeness`.
    """
    tables, ends = evidence.tables, evidence.ends
    is_rival = evidence.listed()
    can_link = np.concatenate([table.fingerprints != 0 for table in (tables.left, tables.right)])[: evidence.records]
    return Graph(
        ends=ends,
        is_rival=is_rival & _leads_to_another_entity(evidence),
        sees_rivals=np.broadcast_to([[True], [not evidence.is_lookup]], ends.shape),
        rival_likeness=np.broadcast_to(np.float32(0), ends.shape),
        least_log_odds=np.full(len(is_rival), NO_BOUND, np.float32),
        sides=_sides(evidence),
        is_counted=(can_link & (not evidence.is_lookup)).astype(np.float32),
        settings=settings(evidence, stated),
        common_neighbours=partial(common_neighbours, ends, evidence.one_table and not evidence.has_two_sources),
    )


def with_rival_likeness(graph: Graph, evidence: Evidence, at: Array) -> Graph:
    """Keep some of the pairs, with that filled in."""
    return among(graph, at)._replace(rival_likeness=rival_likeness(evidence, at))


def with_labels(graph: Graph, evidence: Evidence, labels: Labels) -> Graph:
    """Make known matches hard to rival, and known non-matches nobody's rivals."""
    if not len(labels.at) and not len(evidence.same()):
        return graph
    is_rival, least = graph.is_rival.copy(), graph.least_log_odds.copy()
    least[evidence.same()] = least[labels.at[labels.match]] = _KNOWN_MATCH
    is_rival[labels.at] = labels.match
    return graph._replace(is_rival=is_rival, least_log_odds=least)


def among(graph: Graph, at: Array) -> Graph:
    """Keep some of the pairs, and only the records that they hold or that are counted."""
    is_used = graph.is_counted > 0
    is_used[ends := graph.ends.take(at, axis=1)] = True
    if not is_used.all():
        ends = (np.cumsum(is_used, dtype=np.int32) - 1).take(ends)
    return graph._replace(
        ends=ends,
        is_rival=graph.is_rival[at],
        sees_rivals=graph.sees_rivals.take(at, axis=1),
        rival_likeness=graph.rival_likeness.take(at, axis=1),
        least_log_odds=graph.least_log_odds[at],
        sides=graph.sides[is_used],
        is_counted=graph.is_counted[is_used],
        common_neighbours=partial(common_neighbours, ends, not graph.sides.any()),
    )


def between_clusters(found: Evidence, clusters: Array) -> tuple[Evidence, Graph, Array]:
    """Make a graph in which each cluster of one table is one record, given the cluster of each record.

    Of the pairs between two clusters, that of median likeness stands for all. Return those pairs, their graph, and the
    place among them of the one that stands for each pair `found`.
    """
    keys = unordered_keys(clusters[found.i], clusters[found.j])
    order = np.lexsort((found.likeness, keys))
    firsts = np.flatnonzero(run_heads(keys[order]))
    medians = order[firsts + np.diff(firsts, append=len(keys)) // 2]
    typical, ends = found.take(medians), np.array(from_keys(keys[medians]))
    graph = graph_of(typical, None)._replace(
        ends=ends,
        is_rival=np.ones(len(medians), bool),
        is_counted=np.isin(np.arange(found.records), ends).astype(np.float32),
        settings=settings(found, None, between_clusters=True),
        common_neighbours=partial(common_neighbours, ends, True),
    )
    return typical, graph, np.searchsorted(keys[medians], keys)


def settings(evidence: Evidence, stated: Exclusive | None, between_clusters: bool = False) -> Array:
    """Return a row for each side: what kind of task this is, what the user has stated, and the tables' sizes."""
    tables = evidence.tables
    if evidence.one_table:
        stated = None if tables.left.sources is None else (True, True)
    has_one = np.array(stated or (False, False))
    sizes = np.log(np.clip([tables.counts.records[0], tables.counts.records[-1]], 1, _MOST_RECORDS)) / 5 - 1
    is_one_table = evidence.one_table and not evidence.has_two_sources
    is_unseen = evidence.is_lookup and len(tables.counts.records) == 1  # The fit saw only the reference.
    has_several = ~has_one & (stated is not None)
    columns = is_one_table, is_unseen, has_one, has_several, sizes, sizes[::-1], between_clusters
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)


def common_neighbours(ends: Array, has_triangles: bool, weights: Array) -> Array:
    """Sum, for each pair, the products of the weights on the paths of two steps between its records."""
    if not has_triangles:
        return np.zeros_like(weights)
    used, records = np.flatnonzero(weights > FAINT), int(ends.max(initial=0)) + 1
    steps = ends.take(used, axis=1)
    starts, order = group_by(steps.ravel(), records)
    rows = starts, steps[::-1].ravel()[order], np.tile(weights[used], 2).astype(float)[order]
    # A pair takes time for each neighbour of its second record, so the one with more must come first.
    degrees = np.diff(starts).take(ends)
    at = np.flatnonzero(degrees.all(axis=0))
    busier, other = ends.take(at, axis=1)
    swap_where(degrees[0, at] < degrees[1, at], busier, other)
    order, shared = group_by(busier, records)[1], np.zeros(len(weights), np.float32)
    shared[at[order]] = dot_products(rows, rows, records, busier[order], other[order])
    return shared


def _sides(evidence: Evidence) -> Array:
    left = evidence.left
    if left.sources is not None and evidence.has_two_sources:
        return np.asarray(left.sources != left.sources.min(), np.int8)
    return (np.arange(evidence.records) >= left.size).astype(np.int8)


def _leads_to_another_entity(evidence: Evidence) -> Array:
    """Of the pairs between two entities of `same_if`, mark only the nearest. Mark none within an entity."""
    marks = np.zeros(len(evidence.i), bool)
    marks[nearest_between_entities(evidence)] = True
    marks[evidence.same()] &= not evidence.one_table
    return marks


def nearest_between_entities(evidence: Evidence) -> Array | slice:
    """Return, for each pair, the place of the nearest one between the same two entities of `same_if`."""
    left, right = evidence.left, evidence.right
    if left.entities is None and right.entities is None:
        return slice(None)
    mine = evidence.i if left.entities is None or evidence.is_lookup else left.entities[evidence.i]
    theirs = evidence.j if right.entities is None else right.entities[evidence.j]
    keys = unordered_keys(mine, theirs) if evidence.one_table else pair_keys(mine, theirs)
    nearest = best_in_groups(keys, evidence.likeness)
    return np.asarray(nearest[np.searchsorted(keys[nearest], keys)])


# Run the network over all the candidates of a run, a chunk at a time.

_SAMPLED_ROWS = 100_000  # Columns are summarised from about so many fields of pairs, at most.


class EncodedPairs(NamedTuple):
    """What is made of each pair by itself. Whole states are kept only for the pairs that may go through the rounds."""

    log_odds: Array
    lesser_loss: Array
    terms: Array | None
    hopeful: Array  # The places of those pairs.
    states: Array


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
    pairs, columns = np.indices((size := len(matrix) // fields, fields), np.int32).reshape(2, -1)
    return FieldRows(matrix, pairs, columns, np.broadcast_to(emphasis, (size, fields)).ravel(), size)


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


def encoded(
    net: NumpyBackend, reader: FeatureReader, columns: Array, least_log_odds: Array, with_terms: bool = False
) -> EncodedPairs:
    """Read the features of every pair, and keep only what is made of them."""
    size, emphasis = len(reader.evidence.i), emphasis_of(reader.evidence)
    log_odds, lesser_loss = np.empty(size, np.float32), np.empty(size, np.float16)
    terms = np.empty((size, term_count(len(emphasis))), np.float16) if with_terms else None

    def encode(span: slice) -> Array:
        features = reader.read(span)
        states = network.encode_pairs(net, field_rows(features, emphasis), columns)
        log_odds[span], lesser_loss[span] = states[:, 0], np.minimum(*shares_lost(features, len(emphasis)))
        if terms is not None:
            terms[span] = terms_of(states, features, reader.similarities[:, span])
        return np.asarray(states.compress(_are_hopeful(states[:, 0], least_log_odds[span]), axis=0))

    kept = bytearray()  # It grows in place, where a list of parts would have to be copied.
    for part in net.work.each(encode, reader.chunks(), "comparing"):
        kept += part.data
    states = np.frombuffer(kept, np.float32).reshape(-1, network.STATE_WIDTH)
    return EncodedPairs(log_odds, lesser_loss, terms, np.flatnonzero(_are_hopeful(log_odds, least_log_odds)), states)


def _are_hopeful(log_odds: Array, least: Array) -> Array:
    return np.asarray(np.maximum(log_odds, least) > network.HOPELESS)


def in_context(net: NumpyBackend, states: Array, graph: Graph, sides: Array | None) -> tuple[Array, Array]:
    """Run all rounds, which overwrite the `states`. Also return each round's summary of the sides, given or made."""
    at, hopeful, summaries = np.arange(len(states)), states, []
    for turn in range(network.ROUNDS):
        if not (goes_on := _are_hopeful(hopeful[:, 0], graph.least_log_odds)).all():
            kept = np.flatnonzero(goes_on)
            at, hopeful, graph = at[kept], hopeful.take(kept, axis=0), among(graph, kept)
        hopeful, summary = network.add_context(net, hopeful, graph, turn, None if sides is None else sides[turn])
        summaries.append(summary)
        if hopeful is not states:
            states[at] = hopeful
    return states, np.array(summaries)


# Split one pair's log odds into the parts that a person would ask about.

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
