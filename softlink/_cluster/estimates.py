"""What the probabilities say of the result as a whole."""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, best_in_groups
from .._core.pairs import EXCLUSIVE, pair_keys
from .._preprocess import Table
from ..measures._coefficients import ratio
from .scored import Links, ScoredPairs, row_counts

# A side still counts as having one partner if at most this share of its linked rows has more.
_EXCEPTIONS = 0.05


class Estimates(NamedTuple):
    """The number of links, and the precision and recall that their probabilities imply."""

    links: int
    precision: float
    recall: float


def estimates(scored: ScoredPairs, links: Links | None) -> Estimates:
    """Estimate precision and recall, given the `links` if they are not simply the accepted candidates."""
    counts, probability = row_counts(scored), scored.pairs.probability
    if links is not None:
        count, hits = len(links.i), links.probability.sum()
    else:
        accepted = scored.accepted()
        count, hits = counts[accepted].sum(), (counts * probability)[accepted].sum()
    at = _best_for_entities(scored) if scored.links_entities else slice(None)
    expected = counts[at] @ probability[at]
    precision = float(hits / count) if count else np.nan
    return Estimates(int(count), precision, float(min(hits / expected, 1)) if expected else np.nan)


def _best_for_entities(scored: ScoredPairs) -> Array:
    """Return the places of each left record's best candidates, one for each entity of the right table."""
    pairs, entities = scored.pairs, scored.tables.right.entities
    return best_in_groups(pair_keys(pairs.i, pairs.j if entities is None else entities[pairs.j]), pairs.probability)


def of_clusters(of_links: Estimates, scored: ScoredPairs, cluster_of_row: Array) -> Estimates:
    """Estimate the precision and recall of all pairs of rows that share a cluster.

    Few of those were candidates, so the links within a cluster speak for all its pairs. And a candidate
    that two clusters keep apart stands for as many pairs as a candidate within them does.
    """
    table, pairs, counts = scored.tables.left, scored.pairs, row_counts(scored)
    sizes = np.bincount(cluster_of_row).astype(float)
    held = sizes * (sizes - 1) / 2
    a, b = (cluster_of_row[table.first_rows[records]] for records in pairs[:2])
    linked = (a == b) * scored.accepted() * counts
    weights = np.bincount(a, linked, len(sizes))
    hits = held @ np.where(weights > 0, ratio(np.bincount(a, linked * pairs.probability, len(sizes)), weights), 1)
    reach = np.sqrt(np.maximum(ratio(held, weights), 1))
    missed = ((a != b) * counts * pairs.probability) @ (reach[a] * reach[b])
    precision = float(hits / held.sum()) if held.any() else np.nan
    return Estimates(of_links.links, precision, float(hits / (hits + missed)) if hits + missed else np.nan)


def observed_relationship(scored: ScoredPairs) -> str:
    """Return the relationship that was asked for, or else the one that nearly all links keep."""
    tables = scored.tables
    if scored.limits.relationship != "auto":
        return scored.limits.relationship
    if tables.one_table:
        return "m:m"
    pairs = scored.pairs.take(scored.accepted())
    partners = _partners(pairs.i, pairs.j, tables.right), _partners(pairs.j, pairs.i, tables.left)
    single = tuple(bool((count > 1).sum() <= _EXCEPTIONS * (count > 0).sum()) for count in partners)
    return next(name for name, exclusive in EXCLUSIVE.items() if exclusive == single)


def _partners(own: Array, other: Array, table: Table) -> Array:
    """Count each record's partners in the `table` of the other ends. An entity of `same_if` is one."""
    at = slice(None) if table.entities is None else best_in_groups(pair_keys(own, table.entities[other]))
    return np.bincount(own[at], table.choices[other[at]])
