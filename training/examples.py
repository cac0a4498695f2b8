"""Turn tasks into examples: graphs of candidates, with their features and the truth."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array, csr_array

from softlink._cluster import crowding, large_clusters
from softlink._compare import FeatureReader, chance_agreement, rival_likeness
from softlink._driver import driver
from softlink._model.forward import among, between_clusters, emphasis_of, graph_of, settings
from softlink._search import pairs_beyond

from .versions import as_one_table

# A larger graph is cut into pieces of about so many pairs or fields of pairs, each made of neighbourhoods of records.
_PIECE_PAIRS, _PIECE_ROWS, _NEIGHBOURHOOD = 1800, 6000, 40
_FEW_EXCEPTIONS = 0.03  # A side has one partner if fewer of its links repeat a row.


@dataclass(repr=False)
class Example:
    """The candidates of a task, or a piece of them."""

    task: str
    family: str
    kind: str
    features: np.ndarray  # By pair, field and feature.
    ends: np.ndarray
    rival_likeness: np.ndarray
    triangles: np.ndarray  # Three rows: a pair, and the two steps of a path between its ends.
    sides: np.ndarray
    is_counted: np.ndarray
    settings: np.ndarray  # As they are if the user states no relationship, and if the user states the true one.
    is_lookup: bool
    truth: np.ndarray  # For each pair of records, the share of its pairs of rows that are true.
    weights: np.ndarray  # What each pair counts for in the loss.


def examples_of(task, kind, pieces, rng, may_change_mode=True):
    """Return up to so many pieces of a task. Two tables are sometimes linked as a lookup, or stacked with `one_per`."""
    if not len(task.left) or (task.right is not None and not len(task.right)):
        return []
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            task, evidence, chance = evidence_of(task, rng.random() if may_change_mode else 1)
    except ValueError:  # A few rows may not fit the field that was inferred from others.
        return []
    if not len(evidence.i):
        return []
    truth, graph = true_shares(task, evidence), graph_of(evidence, None)
    both_settings = np.array([graph.settings, settings(evidence, _true_relationship(task))])
    answers = truth, _weights(task, evidence, truth)
    found = _cut(task, kind, FeatureReader.of(evidence, chance), graph, both_settings, answers, pieces, rng)
    return found + (_between_clusters(task, evidence, chance, truth, rng) if evidence.one_table else [])


def _between_clusters(task, evidence, chance, truth, rng):
    """Return the example of a second search, beyond the large clusters that some of the true pairs make."""
    is_known = (truth > 0.5) & (
        evidence.likeness >= np.quantile(evidence.likeness[truth >= truth.max()], rng.choice([0, 0, 0.3, 0.6]))
    )
    clusters = large_clusters(evidence, is_known.astype(float), 0.5)
    if not len(records := np.flatnonzero(crowding(evidence, clusters))):
        return []
    if not len((found := evidence.on(pairs_beyond(evidence.tables, records, clusters, evidence.work))).i):
        return []
    typical, graph, _ = between_clusters(found, clusters)
    answers = true_shares(task, typical), np.bincount(clusters)[graph.ends].prod(axis=0) ** 0.4
    return _cut(
        task, "clusters", FeatureReader.of(typical, chance), graph, np.array([graph.settings] * 2), answers, 2, rng
    )


def _cut(task, kind, reader, graph, both_settings, answers, pieces, rng):
    """Return the examples of up to so many pieces of a graph, given the truth and the weight of each pair."""
    evidence, (truth, weights) = reader.evidence, answers
    is_read, graph = (
        emphasis_of(evidence) > 0,
        graph._replace(rival_likeness=rival_likeness(evidence, np.arange(len(truth)))),
    )
    found = []
    for is_counted in _pieces(evidence, graph, min(_PIECE_PAIRS, _PIECE_ROWS // is_read.sum()), pieces, rng):
        chosen = is_counted[graph.ends[:1] if evidence.is_lookup else graph.ends]
        at = np.flatnonzero(chosen.any(axis=0))
        piece = among(graph._replace(is_counted=graph.is_counted * is_counted), at)
        features = np.array(list(reader.read(at).values()), np.float16).T.reshape(len(at), len(is_read), -1)
        shape = piece.ends, piece.rival_likeness, triangles(piece), piece.sides, piece.is_counted, both_settings
        # Only a pair whose records have all their rivals in the piece is judged.
        judged = truth[at], weights[at] * chosen[:, at].all(axis=0)
        found.append(Example(task.name, task.family, kind, features[:, is_read], *shape, evidence.is_lookup, *judged))
    return found


def evidence_of(task, lot):
    """Return the task as it is posed, its evidence, and how alike its random pairs are."""
    keywords, sources = {"n_jobs": 1}, None
    if task.right is not None and lot < 0.14:
        options, inputs = replace(task, left=task.right, right=None, right_on=None).call(**keywords)
        fitted = driver.fitted_tables(options, inputs, options.work())
        return (
            task,
            driver.evidence_for_lookup(options, driver.Inputs(task.left), fitted),
            chance_agreement(fitted, options.work()),
        )
    if task.right is not None and lot < 0.24 and all(_true_relationship(task)):
        keywords["one_per"], sources = "_source", np.repeat([1, 2], [len(task.left), len(task.right)])
        task = as_one_table(task)
    elif task.right is None and lot < 0.05:
        keywords["one_per"] = "_source"
        sources = (task.left.groupby(task.truth).cumcount() + task.truth) % max(np.bincount(task.truth).max(), 3)
    options, inputs = task.call(**keywords)
    evidence = driver.evidence_for_fitting(options, inputs._replace(left=task.left.assign(_source=sources)))
    return task, evidence, chance_agreement(evidence.tables, evidence.work)


def true_shares(task, evidence):
    """Return, for each pair of records, the share of its pairs of rows that are true."""
    left, right, i, j = evidence.left, evidence.right, evidence.i.copy(), evidence.j.copy()
    if task.right is None:
        members = coo_array((np.ones(left.rows), (left.record_of_row, task.truth))).tocsr()
        hits = members[i].multiply(members[j]).sum(axis=1)
    else:
        pairs = left.record_of_row[task.truth[0]], right.record_of_row[task.truth[1]]
        hits = coo_array((np.ones(len(pairs[0])), pairs), (left.size, right.size)).tocsr()[i, j]
    return (hits / (left.copies[i] * right.copies[j])).astype(np.float32)


def triangles(graph):
    if graph.sides.any():
        return np.empty((3, 0), np.int32)
    (i, j), numbers, size = graph.ends.copy(), np.arange(1, graph.ends.shape[1] + 1), len(graph.sides)
    pairs = csr_array((np.tile(numbers, 2), (np.r_[i, j], np.r_[j, i])), (size, size))
    first, second = (pairs[a].multiply(pairs[b] > 0).tocsr().sorted_indices() for a, b in ((i, j), (j, i)))
    return np.array([np.repeat(numbers, np.diff(first.indptr)), first.data, second.data], np.int32) - 1


def _true_relationship(task):
    if task.right is None:
        return None
    left, right = (len(np.unique(side)) >= (1 - _FEW_EXCEPTIONS) * len(side) for side in task.truth)
    return left, right


def _weights(task, evidence, truth):
    """Let a candidate count for more if it stands for many pairs of rows, as in an entity too large for the search."""
    left, right = evidence.left, evidence.right
    if task.right is not None:
        return np.sqrt(left.copies[evidence.i] * right.copies[evidence.j], dtype=np.float32)
    entity, sizes = task.truth[left.first_rows], np.bincount(task.truth).astype(float)
    found = np.bincount(entity[evidence.i], truth, len(sizes))
    reach = np.maximum(sizes * (sizes - 1) / 2 / np.maximum(found, 1), 1) ** 0.3
    return (reach[entity[evidence.i]] * reach[entity[evidence.j]]).astype(np.float32)


def _pieces(evidence, graph, most_pairs, count, rng):
    """Yield masks of the records. Neighbourhoods are found without the truth, which they would otherwise betray."""
    records = len(graph.sides)
    if len(evidence.i) <= most_pairs or not count:
        yield np.ones(records, bool)
        return
    if evidence.is_lookup:
        groups = [[record] for record in range(evidence.left.size)]
    else:
        joined = DisjointSet(range(records))
        for a, b in graph.ends[:, np.argsort(-evidence.likeness)].T.tolist():
            if joined.subset_size(a) + joined.subset_size(b) <= _NEIGHBOURHOOD:
                joined.merge(a, b)
        groups = [sorted(group) for group in joined.subsets()]
    by_record = csr_array(
        (np.ones(graph.ends.size), (graph.ends.ravel(), np.tile(np.arange(len(evidence.i)), 2))),
        (records, len(evidence.i)),
    )
    chosen, pairs = [], set()
    for at in rng.permutation(len(groups)):
        chosen += groups[at]
        pairs.update(by_record[groups[at]].indices.tolist())
        if len(pairs) >= 0.9 * most_pairs:
            yield np.isin(np.arange(records), chosen)
            chosen, pairs, count = [], set(), count - 1
            if not count:
                return
