"""Which tokens of a pair met, and what each adds to its score."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._compare import narrowed
from .._core.arrays import Array, joined
from .._core.pairs import Pairs
from .._core.work import Work
from .._preprocess import Tables
from ..measures import Affinity, SoftCardinality
from ..measures._soft import SoftSets

_LEFT_OVER = 0.5  # A token with no affinity this high has not really met another.
_PLOTTED_TOKENS = 40
# Past so many pairs of tokens, each token is tried only against a window of others on either side.
_MOST_TOKEN_PAIRS, _WINDOW = 250_000, 8
_BATCH = 10_000  # Word vectors take kilobytes for each pair.
_TOKEN_COLUMNS = ["column", "side", "token", "met", "affinity", "weight", "share", "left_over"]


def token_tables(
    tables: Tables, records: Pairs, fields: pd.DataFrame
) -> tuple[pd.DataFrame, dict[Hashable, pd.DataFrame]]:
    """Return a row for each token, and each field's affinities, given the `parts` of an account for its fields."""
    left, right, first, second = narrowed(tables, *records, Work())
    tokens, affinities = [], {}
    for at, (name, mine, theirs, similarity, weight, _) in enumerate(fields.itertuples()):
        measure, share = tables.plan.measures[at], weight * similarity
        if np.isnan(similarity):
            continue
        (a, i), (b, j) = left.field(at, first), right.field(at, second)
        if isinstance(measure, SoftCardinality) and isinstance(a, SoftSets) and isinstance(b, SoftSets):
            rows, affinities[name] = _meetings(measure, a, i, b, j, share)
            tokens += [(name, *row) for row in rows]
        else:
            tokens.append((name, "both", str(mine), str(theirs), similarity, 1.0, share, similarity < _LEFT_OVER))
    return pd.DataFrame(tokens, columns=_TOKEN_COLUMNS), affinities


def _meetings(
    measure: SoftCardinality, left: SoftSets, i: Array, right: SoftSets, j: Array, total: float
) -> tuple[list[tuple[object, ...]], pd.DataFrame]:
    """Return a row for each token, with shares that add up to `total`, and the table of affinities."""
    cross = measure._crossing(left, right, i, j, Work())(i, j)
    entries = left.bags.entries(i), right.bags.entries(j)
    words = [[side.bags.tokens[t] for t in side.bags.ids[at]] for side, at in zip((left, right), entries, strict=True)]
    masses = [s.weights[at] * c / (s.own[at] + c) for s, at, c in zip((left, right), entries, cross, strict=True)]
    scale = total / (sum(mass.sum() for mass in masses) or 1)

    rows: list[tuple[object, ...]] = []
    for end, side in enumerate((left, right)):
        partners, affinities = _best_partners(measure.affinity, words[end], words[1 - end])
        weights = side.weights[entries[end]] * side.own[entries[end]]
        for token, partner, best, weight, mass in zip(
            words[end], partners, affinities, weights, masses[end], strict=True
        ):
            met = words[1 - end][partner] if best else None
            rows.append((("left", "right")[end], token, met, best, weight, mass * scale, best < _LEFT_OVER))
    mine, theirs = (side[:_PLOTTED_TOKENS] for side in words)
    return rows, pd.DataFrame(_affinities(measure.affinity, mine, theirs, _everyone(mine, theirs)), mine, theirs)


def _best_partners(affinity: Affinity, mine: list[str], theirs: list[str]) -> tuple[Array, Array]:
    """Return for each of my tokens the position of the most alike of theirs, and their affinity."""
    tried = _everyone(mine, theirs) if len(mine) * len(theirs) <= _MOST_TOKEN_PAIRS else _neighbours(mine, theirs)
    values = _affinities(affinity, mine, theirs, tried)
    return tried[np.arange(len(mine)), values.argmax(axis=1)], values.max(axis=1)


def _everyone(mine: list[str], theirs: list[str]) -> Array:
    return np.tile(np.arange(len(theirs)), (len(mine), 1))


def _neighbours(mine: list[str], theirs: list[str]) -> Array:
    """Return a row for each of my tokens: those of theirs that sort next to it, spelled forwards or backwards.

    This is the sorted neighbourhood method. It finds an equal token, and nearly always one with a slip in it.
    """
    found = []
    for step in (1, -1):
        own, other = (np.array([token[::step] for token in side], object) for side in (mine, theirs))
        order = np.argsort(other)
        places = np.searchsorted(other[order], own)[:, None] + np.arange(-_WINDOW, _WINDOW)
        found.append(order[places.clip(0, len(other) - 1)])
    return np.sort(np.hstack(found), axis=1)


def _affinities(affinity: Affinity, mine: list[str], theirs: list[str], tried: Array) -> Array:
    """Return the affinity of my token `a` with each of theirs in the row `tried[a]`."""
    lookup = affinity.between(mine, theirs)
    a, b = np.repeat(np.arange(len(mine)), tried.shape[1]), tried.ravel()
    batches = (lookup(a[at : at + _BATCH], b[at : at + _BATCH]) for at in range(0, len(a), _BATCH))
    return joined(batches, np.float64).reshape(tried.shape)
