"""Which pairs of rows are links."""

import numpy as np

from .._runtime.arrays import ranks_within
from .._runtime.work import Work
from .assignment import choose
from .rows import to_rows
from .scored import Links, ScoredPairs


def links(scored: ScoredPairs, work: Work) -> Links:
    """Return the linked rows, in the order of the left table, best link first."""
    options = scored.options
    rows, source = to_rows(scored, np.flatnonzero(scored.accepted()), needed_only=True)
    labelled = np.isin(source, scored.labels.at)
    merit = rows.probability if options.min_score is None else rows.score

    # Known matches stay whatever the relationship, and use up their rows.
    free = ~labelled & (rows.probability >= (options.min_probability or 0))
    for ends, exclusive in zip(rows[:2], options.exclusive, strict=True):
        if exclusive:
            free &= ~np.isin(ends, ends[labelled])
    at = np.flatnonzero(free)
    at = at[choose(rows.i[at], rows.j[at], merit[at], options.exclusive, work)]
    at = np.concatenate([np.flatnonzero(labelled), at])

    at = at[np.lexsort((rows.j[at], -rows.score[at], -merit[at], ~labelled[at], rows.i[at]))]
    if options.top_k is not None:
        at = at[(ranks_within(rows.i[at]) < options.top_k) | labelled[at]]
    return rows.take(at)
