"""Find fields that can tell no rows apart: empty ones, constant ones and copies of others."""

from itertools import combinations

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from ..fields._fitted import FittedField
from .reading import Reading, value_hashes
from .values import by_field

# In fewer rows a column may be constant, or equal to another, by chance.
_FEWEST_ROWS = 8


def idle_fields(fields: list[FittedField], readings: list[Reading]) -> list[int]:
    """Return the fields that can tell no rows apart: empty ones, constant ones and copies of others.

    That is never all of them, nor one that the user gave a weight or a limit.
    """
    if len(fields) < 2 or fields[0].weight is not None:
        return []
    tables = [
        list(map(_field_hashes, by_field((len(fitted.columns(side)) for fitted in fields), reading.compared.columns)))
        for side, reading in enumerate(readings)
    ]
    idle = {at for table in tables for at, hashes in enumerate(table) if not hashes.any()}
    if sum(reading.rows for reading in readings) >= _FEWEST_ROWS:
        both = [np.concatenate(hashes) for hashes in zip(*tables, strict=True)]
        idle |= {at for at, hashes in enumerate(both) if ((hashes == 0) | (hashes == hashes.max())).all()}
        idle |= {b for a, b in combinations(range(len(fields)), 2) if np.array_equal(both[a], both[b])}
    idle = {at for at in idle if fields[at].limit is None}
    return sorted(idle - {0} if len(idle) == len(fields) else idle)


def _field_hashes(columns: list[Column]) -> Array:
    """Return a hash of each row's cells in the columns of one field, or 0 if all are missing."""
    return np.asarray(
        np.sum([value_hashes(column) * np.uint64(2 * at + 1) for at, column in enumerate(columns)], axis=0)
    )
