"""Which columns belong together, because one all but determines another: approximate functional dependencies.

A column determines another if rows that agree in the first hardly ever differ in the second, though others often do.
That shows among entities, as a town determines its region, or within them, as a street changes whenever the town does.
"""

from itertools import permutations

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._preprocess import mixed_hashes
from .average_linkage import summed_fingerprints

_MOST_ROWS = 20_000
# Rows that agree in the first column may differ in the second this share as often as chance would have it.
_SLIPS_AMONG, _SLIPS_WITHIN = 0.2, 0.1
_FEWEST_EXPECTED = 3  # Differences that chance would give. With fewer, their absence says nothing.
# If fewer entities share a value than this, they may just be duplicates that were missed.
_SHARED_SHARE = 0.2


def dependent_columns(columns: list[Array], entity: Array) -> list[tuple[int, int]]:
    """Return the pairs of columns in which the first determines the second, given hashes that are 0 where missing."""
    if len(columns) < 2:
        return []
    values, entity = _sample(np.array(columns), entity)
    return [
        pair for pair in permutations(range(len(values)), 2) if _determines(values[pair[0]], values[pair[1]], entity)
    ]


def _sample(values: Array, entity: Array) -> tuple[Array, Array]:
    """Return the distinct rows of some entities, in an order that only their content decides."""
    rows = pd.util.hash_array(mixed_hashes(list(values)))
    entity = summed_fingerprints(entity, rows)[entity]
    distinct = pd.DataFrame({"entity": entity, "row": rows}).drop_duplicates()
    order = distinct.sort_values(["entity", "row"]).index[:_MOST_ROWS]
    return values[:, order], entity[order]


def _determines(first: Array, second: Array, entity: Array) -> bool:
    is_filled = (first != 0) & (second != 0)
    first, second, entity = first[is_filled], second[is_filled], entity[is_filled]
    return _within_entities(first, second, entity) or _among_entities(first, second, entity)


def _within_entities(first: Array, second: Array, entity: Array) -> bool:
    """Compare each row with the next of its entity."""
    are_mates = entity[1:] == entity[:-1]
    agree, differ = (first[1:] == first[:-1])[are_mates], (second[1:] != second[:-1])[are_mates]
    return bool(len(differ)) and _are_rare(differ[agree], differ.mean(), _SLIPS_WITHIN)


def _among_entities(first: Array, second: Array, entity: Array) -> bool:
    """Compare one row of each entity with that of the next entity that has its value."""
    _, one_of_each = np.unique(entity, return_index=True)
    order = one_of_each[np.argsort(first[one_of_each], kind="stable")]
    agree, differ = first[order][1:] == first[order][:-1], second[order][1:] != second[order][:-1]
    if not len(agree) or agree.mean() < _SHARED_SHARE:
        return False
    by_chance = 1 - np.sum((np.unique(second[order], return_counts=True)[1] / len(order)) ** 2)
    return _are_rare(differ[agree], by_chance, _SLIPS_AMONG)


def _are_rare(differences: Array, by_chance: float, share: float) -> bool:
    expected = by_chance * len(differences)
    return bool(expected >= _FEWEST_EXPECTED and differences.sum() <= share * expected)
