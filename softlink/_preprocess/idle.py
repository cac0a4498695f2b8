"""Find fields that can tell no rows apart: empty ones, constant ones and copies of others."""

from itertools import combinations

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from .._core.runner import Runner
from ..fields._fitted import FittedField
from .reading import Reading, value_hashes
from .values import by_field

# In fewer rows a column may be constant, or equal to another, by chance.
_FEWEST_ROWS = 8


def idle_fields(fields: list[FittedField], readings: list[Reading], runner: Runner) -> list[int]:
    """Return the fields to leave out, but never all. One that the user gave a weight or a limit stays."""
    if len(fields) < 2 or fields[0].weight is not None:
        return []
    surveys = [
        runner.fetch([runner.call(_survey, part, _widths(fields, side)) for part in reading.compared.parts])
        for side, reading in enumerate(readings)
    ]
    values = [[set().union(*field) for field in zip(*(part[0] for part in table), strict=True)] for table in surveys]
    idle = {at for table in values for at, field in enumerate(table) if not field}
    if sum(reading.rows for reading in readings) >= _FEWEST_ROWS:
        idle |= {at for at, field in enumerate(zip(*values, strict=True)) if len(set().union(*field)) == 1}
        idle |= {later for _, later in set.intersection(*(part[1] for table in surveys for part in table))}
    idle = {at for at in idle if fields[at].limit is None}
    return sorted(idle - {0} if len(idle) == len(fields) else idle)


def _widths(fields: list[FittedField], side: int) -> list[int]:
    return [len(fitted.columns(side)) for fitted in fields]


def _survey(cells: list[Column], widths: list[int]) -> tuple[list[set[int]], set[tuple[int, int]]]:
    """Return up to two of each field's values, as hashes, and the pairs of fields that are equal in every row."""
    hashes = [_hashes(columns) for columns in by_field(widths, cells)]
    filled = [field[field != 0] for field in hashes]
    values = [{int(field.min()), int(field.max())} if len(field) else set() for field in filled]
    return values, {(a, b) for a, b in combinations(range(len(hashes)), 2) if np.array_equal(hashes[a], hashes[b])}


def _hashes(columns: list[Column]) -> Array:
    return np.asarray(
        np.sum([value_hashes(column) * np.uint64(2 * at + 1) for at, column in enumerate(columns)], axis=0)
    )
