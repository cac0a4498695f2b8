"""What the probabilities say of the result as a whole."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._options import EXCLUSIVE
from .rows import row_counts
from .scored import Links, ScoredPairs

# A side still counts as having one partner if at most this share of its linked rows has more.
_EXCEPTIONS = 0.05


class Estimates(NamedTuple):
    """The number of links, and the precision and recall that their probabilities imply."""

    links: int
    precision: float
    recall: float


def estimates(scored: ScoredPairs, links: Callable[[], Links]) -> Estimates:
    """Estimate precision and recall. The `links`, which may be too many, are asked for only if they are limited."""
    counts, probability = row_counts(scored), scored.pairs.probability
    if scored.options.limits_links:
        count, hits = len(links().i), links().probability.sum()
    else:
        accepted = scored.accepted()
        count, hits = counts[accepted].sum(), (counts * probability)[accepted].sum()
    expected = counts @ probability
    precision = float(hits / count) if count else np.nan
    return Estimates(int(count), precision, float(min(hits / expected, 1)) if expected else np.nan)


def observed_relationship(scored: ScoredPairs) -> str:
    """Return the relationship that was asked for, or else the one that nearly all links keep."""
    tables = scored.tables
    if scored.options.relationship != "auto":
        return scored.options.relationship
    if tables.one_table:
        return "m:m"
    pairs = scored.pairs.take(scored.accepted())
    partners = np.bincount(pairs.i, tables.right.copies[pairs.j]), np.bincount(pairs.j, tables.left.copies[pairs.i])
    single = tuple(bool((count > 1).sum() <= _EXCEPTIONS * (count > 0).sum()) for count in partners)
    return next(name for name, exclusive in EXCLUSIVE.items() if exclusive == single)
