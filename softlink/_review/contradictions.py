"""Find answers and corrections that cannot all be right."""

import numpy as np
import pandas as pd

from .._cluster import contradiction, statements
from .._core.arrays import Array
from .._core.labels import EXAMPLE, LabelledPairs
from .._core.pairs import Exclusive, pair_keys


def contradicting(labelled: LabelledPairs, rows: int | None, exclusive: Exclusive) -> list[Array]:
    """Return the places of the labels of a few actions that contradict each other, or none.

    `rows` are those of the one table, or None if there are two.
    """
    binding = np.flatnonzero(~labelled.are_of(EXAMPLE))
    labelled = labelled.take(binding)
    if rows is not None:
        return [binding[one.lines] for one in contradiction(statements(labelled, rows))]
    clashing = set(_clashing_links(labelled, exclusive).tolist())
    return [binding[lines] for lines in labelled.actions() if not clashing.isdisjoint(lines)] if clashing else []


def _clashing_links(labelled: LabelledPairs, exclusive: Exclusive) -> Array:
    keys, match = pair_keys(*labelled.rows), labelled.match
    if len(both := np.intersect1d(keys[match], keys[~match])):
        return np.flatnonzero(keys == both[0])
    matches = np.flatnonzero(match)
    matches = matches[~pd.Index(keys[matches]).duplicated()]
    for rows in (labelled.rows[side][matches] for side in np.flatnonzero(exclusive)):
        if len(crowded := rows[pd.Index(rows).duplicated()]):
            return np.asarray(matches[rows == crowded[0]])
    return np.empty(0, int)
