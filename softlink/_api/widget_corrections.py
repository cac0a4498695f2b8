"""Corrections to clusters, as ordinary labels that hold whatever a later fit finds."""

from itertools import product

import numpy as np

from .._cluster import centrality
from .._core.arrays import Array
from .._core.pairs import LabelledPairs
from .fit import Fit
from .teach import Pair, labels_of

_MOST_LABELS = 5000  # For one action.


def members(fit: Fit, row: int) -> Array:
    """Return the rows of a row's cluster, the most central first."""
    clusters = fit.linkage.clusters
    rows = np.flatnonzero(clusters == clusters[row])
    return np.asarray(rows[np.argsort(-centrality(fit.linkage.scored, clusters)[rows], kind="stable")])


def confirmed(fit: Fit, row: int) -> LabelledPairs:
    """Label the rows of a cluster as matches of its most central one."""
    first, *rest = members(fit, row).tolist()
    return _labels([(first, other) for other in _distinct(fit, rest)], True)


def taken_out(fit: Fit, rows: list[int]) -> LabelledPairs:
    """Label some rows of a cluster as no match for any of the others."""
    rest = [row for row in members(fit, rows[0]).tolist() if row not in rows]
    if not rest:
        raise ValueError("Leave at least one row in the cluster.")
    return _labels(list(product(rows, _distinct(fit, rest))), False)


def joined(fit: Fit, row: int, other: int) -> LabelledPairs:
    """Label the central rows of two clusters as a match, and so too any of their pairs that a label keeps apart."""
    mine, theirs, labelled = members(fit, row), members(fit, other), fit.linkage.scored.labelled
    i, j = labelled.take(~labelled.match).rows
    between = (np.isin(i, mine) & np.isin(j, theirs)) | (np.isin(j, mine) & np.isin(i, theirs))
    return _labels([(mine[0], theirs[0]), *zip(i[between], j[between], strict=True)], True)


def kept_apart(fit: Fit, row: int, other: int) -> LabelledPairs:
    """Label the central rows of two clusters as no match."""
    return _labels([(members(fit, row)[0], members(fit, other)[0])], False)


def _distinct(fit: Fit, rows: list[int]) -> list[int]:
    """Keep one of each set of copies, which the others follow."""
    records = fit.linkage.scored.tables.left.record_of_row[rows]
    return [rows[at] for at in np.sort(np.unique(records, return_index=True)[1])]


def _labels(pairs: list[Pair], match: bool) -> LabelledPairs:
    if len(pairs) > _MOST_LABELS:
        raise ValueError(f"That would take {len(pairs):,} labels; the limit is {_MOST_LABELS:,}. Use a rule instead.")
    return labels_of(list(dict.fromkeys((max(pair), min(pair)) for pair in pairs if pair[0] != pair[1])), match)
