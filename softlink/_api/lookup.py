"""One row for each row that is looked up."""

from itertools import pairwise

import numpy as np
import pandas as pd

from .._cluster import STATUSES, partners
from .._core.arrays import starts_of
from .._review.result import Result
from .frames import compared_columns, with_gaps

ALTERNATIVES = 2


def lookup(result: Result, alternatives: int) -> pd.DataFrame:
    """Return each left row's partner, its status and the next best."""
    if result.linkage.scored.tables.one_table:
        raise ValueError("This Linker was fitted on one table, which is the reference. Pass the rows to look up.")
    best, status, others = partners(result.linkage, alternatives)
    labels = result.right.index.to_flat_index()
    listed, starts = labels[others.j].tolist(), starts_of(np.bincount(others.i, minlength=len(status))).tolist()
    columns = {
        "right": with_gaps(labels.to_series(), best.j),
        "status": pd.Series(np.array(STATUSES, object)[status]),
        "probability": best.probability,
        "score": best.score,
        **compared_columns(best, result.left, result.right, result.linkage.scored.tables.spec),
        "alternatives": pd.Series([listed[start:end] for start, end in pairwise(starts)], dtype=object),
    }
    return pd.DataFrame(columns).set_axis(result.left.index.copy())
