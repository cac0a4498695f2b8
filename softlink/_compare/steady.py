"""Find how two tables steadily differ in an amount or a date, from the pairs that their other fields single out."""

import numpy as np

from .._core.arrays import Array
from ..fields._steady import Steady, steady_difference
from .evidence import Evidence
from .shortlist import highest, sampled

_ALIKE, _AHEAD = 0.3, 0.1  # A pair is sure if it is this alike, and so far ahead of the next at both ends.


def steady_differences(evidence: Evidence) -> dict[int, Steady]:
    """Return each difference, by the place of its field."""
    tables = evidence.tables
    active = [at for at, fitted in enumerate(tables.plan.fields) if not fitted.is_idle and fitted.weight != 0]
    figures = [at for at in active if tables.plan.fields[at].kind.holds in ("date", "amount")]
    if evidence.one_table or not figures or len(active) < 2:
        return {}
    sample, found = evidence.take(np.flatnonzero(sampled(evidence)[evidence.ends].any(axis=0))), {}
    similarities = np.nan_to_num(sample.similarities()).round(6)
    # Figures may be what differs, so words alone get the first try.
    for at in [at for at in figures if tables.plan.fields[at].chosen is None]:
        for others in ([one for one in active if one not in figures], [one for one in active if one != at]):
            sure = _singled_out(sample, similarities[others].sum(axis=0) / max(len(others), 1))
            mine = tables.left.records.fields[at].column.take(sample.i[sure]).texts()
            theirs = tables.right.records.fields[at].column.take(sample.j[sure]).texts()
            if steady := steady_difference(tables.plan.fields[at].kind.holds, mine, theirs):
                found[at] = steady
                break
    return found


def _singled_out(sample: Evidence, likeness: Array) -> Array:
    runners_up = highest(sample.ends, likeness, sample.records, 2)[sample.ends, 1]
    return np.asarray((likeness >= _ALIKE) & (likeness - runners_up.max(axis=0) >= _AHEAD))
