"""Which tokens of a pair met, and what each adds to its score."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.pairs import Pairs
from .._core.work import Work
from .._preprocess import Tables
from ..measures import SoftCardinality
from ..measures._soft import SoftSets

_LEFT_OVER = 0.5  # A token with no affinity this high has not really met another.
_PLOTTED_TOKENS = 40
_TOKEN_COLUMNS = ["column", "side", "token", "met", "affinity", "weight", "share", "left_over"]


def token_tables(
    tables: Tables, records: Pairs, fields: pd.DataFrame
) -> tuple[pd.DataFrame, dict[Hashable, pd.DataFrame]]:
    """Return a row for each token, and each field's affinities, given the `parts` of an account for its fields."""
    left, right = tables.left.records, tables.right.records
    tokens, affinities = [], {}
    for at, (name, mine, theirs, similarity, weight, _) in enumerate(fields.itertuples()):
        measure, share = tables.plan.measures[at], weight * similarity
        if np.isnan(similarity):
            continue
        (a, i), (b, j) = left.field(at, records[0]), right.field(at, records[1])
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
    shown = []
    for end, side in enumerate((left, right)):
        lookup, others = measure.affinity.between(words[end], words[1 - end]), np.arange(len(words[1 - end]))
        for at, (token, entry) in enumerate(zip(words[end], entries[end], strict=True)):
            values = lookup(np.full(len(others), at), others)
            best = float(values.max())
            met = words[1 - end][int(values.argmax())] if best else None
            weight = side.weights[entry] * side.own[entry]
            rows.append((("left", "right")[end], token, met, best, weight, masses[end][at] * scale, best < _LEFT_OVER))
            if end == 0 and at < _PLOTTED_TOKENS:
                shown.append(values[:_PLOTTED_TOKENS])
    return rows, pd.DataFrame(shown, words[0][:_PLOTTED_TOKENS], words[1][:_PLOTTED_TOKENS])
