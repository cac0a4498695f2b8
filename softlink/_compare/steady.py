"""Find how two tables steadily differ in an amount or a date, from the pairs that their other fields single out."""

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from .._records.reading import value_hashes
from ..fields._number import significant_digits
from ..fields._steady import Steady, steady_difference
from .evidence import Evidence, highest, sampled

_ALIKE, _AHEAD = 0.3, 0.1  # A pair is sure if it is this alike, and so far ahead of the next at both ends.


def steady_differences(evidence: Evidence) -> dict[int, Steady]:
    """Return each difference, by the place of its field."""
    tables = evidence.tables
    active = [at for at, fitted in enumerate(tables.plan.fields) if not fitted.is_idle and fitted.weight != 0]
    figures = [at for at in active if tables.plan.fields[at].kind.holds in ("date", "amount")]
    if evidence.one_table or not figures or len(active) < 2:
        return {}
    sample, found = evidence.take(np.flatnonzero(sampled(evidence)[evidence.ends].any(axis=0))), {}
    similarities, holds = np.nan_to_num(sample.similarities()).round(6), [one.kind.holds for one in tables.plan.fields]
    values = {
        at: (
            tables.left.fields[at].column.take(sample.i),
            tables.right.fields[at].column.take(sample.j),
        )
        for at in figures
    }
    amounts = [at for at in figures if holds[at] == "amount"]
    for at in amounts:  # Their digits single out a pair whatever the factor, so that no difference hides another.
        similarities[at] = np.maximum(similarities[at], _have_equal_digits(*values[at]))
    words = [at for at in active if at not in figures]
    for at in [at for at in figures if tables.plan.fields[at].chosen is None]:
        # Figures may be what differs, so words get the first try.
        for others in (words, words + amounts, [one for one in active if one != at]):
            sure = _singled_out(sample, similarities[others].sum(axis=0) / max(len(others), 1))
            if steady := steady_difference(holds[at], *(column.take(sure).texts() for column in values[at])):
                found[at] = steady
                break
    return found


def _have_equal_digits(mine: Column, theirs: Column) -> Array:
    a, b = (value_hashes(column.rewritten(significant_digits)) for column in (mine, theirs))
    return np.asarray((a == b) & (a != 0))


def _singled_out(sample: Evidence, likeness: Array) -> Array:
    runners_up = highest(sample.ends, likeness, sample.records, 2)[sample.ends, 1]
    return np.asarray((likeness >= _ALIKE) & (likeness - runners_up.max(axis=0) >= _AHEAD))
