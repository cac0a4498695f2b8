"""Pairs of rows as the DataFrames that users get."""

from collections.abc import Hashable, Sequence
from itertools import pairwise, zip_longest

import numpy as np
import pandas as pd

from .._cluster import STATUSES, Links, candidate_rows, observed_relationship, partners
from .._core.arrays import Array, starts_of
from .._core.pairs import SIDES
from .._labels.keys import pair_index
from .._records import ColumnSpec
from .fit import Fit


def links_frame(links: Links, left: pd.DataFrame, right: pd.DataFrame, spec: ColumnSpec) -> pd.DataFrame:
    """Return score, probability, and the compared values side by side."""
    columns = {"score": links.score, "probability": links.probability, **compared_columns(links, left, right, spec)}
    return pd.DataFrame(columns).set_axis(pair_index(left.index, right.index, links.i, links.j))


def compared_columns(links: Links, left: pd.DataFrame, right: pd.DataFrame, spec: ColumnSpec) -> dict[str, pd.Series]:
    """Return the compared values of some pairs of rows, side by side."""
    columns: dict[str, pd.Series] = {}
    for field in zip(spec.compared(left, 0), spec.compared(right, 1), strict=True):
        for beside in zip_longest(*field):
            for side, series, rows in zip(SIDES, beside, links[:2], strict=True):
                if series is not None:
                    columns[unused(f"{series.name}_{side}", list(columns))] = with_gaps(series, rows)
    return columns


def with_gaps(series: pd.Series, rows: Array) -> pd.Series:
    """Take some rows, numbered afresh. Row -1 is missing, and does not turn whole numbers into floats."""
    if rows.min(initial=0) >= 0:
        return series.take(rows).reset_index(drop=True)
    series = series.convert_dtypes() if series.dtype.kind in "biu" else series
    return pd.Series(series.array.take(rows, allow_fill=True), dtype=series.dtype, name=series.name)


def pairs_frame(fit: Fit, rows: Links) -> pd.DataFrame:
    """Return some pairs of a result's rows in the form of `match`."""
    return links_frame(rows, fit.left, fit.reference, fit.spec)


def match_frame(fit: Fit) -> pd.DataFrame:
    """Return the links."""
    links, scored = pairs_frame(fit, fit.linkage.links()), fit.scored
    links.attrs.update(relationship=observed_relationship(scored), cutoff=scored.cutoff)
    return links


def candidates_frame(fit: Fit) -> pd.DataFrame:
    """Return every compared pair."""
    rows, _ = candidate_rows(fit.scored)
    return pairs_frame(fit, rows.take(np.lexsort((rows.j, -rows.probability, rows.i))))


def unused(name: str, taken: Sequence[Hashable]) -> str:
    """Return `name`, with underscores added until it overwrites nothing."""
    while name in taken:
        name += "_"
    return name


# One row for each row that is looked up.

ALTERNATIVES = 2


def lookup(fit: Fit, alternatives: int) -> pd.DataFrame:
    """Return each left row's partner, its status and the next best."""
    if fit.tables.one_table:
        raise ValueError("This Linker was fitted on one table, which is the reference. Pass the rows to look up.")
    best, status, others = partners(fit.linkage, alternatives)
    labels = fit.reference.index.to_flat_index()
    listed, starts = labels[others.j].tolist(), starts_of(np.bincount(others.i, minlength=len(status))).tolist()
    columns = {
        "right": with_gaps(labels.to_series(), best.j),
        "status": pd.Series(np.array(STATUSES, object)[status]),
        "probability": best.probability,
        "score": best.score,
        **compared_columns(best, fit.left, fit.reference, fit.spec),
        "alternatives": pd.Series([listed[start:end] for start, end in pairwise(starts)], dtype=object),
    }
    return pd.DataFrame(columns).set_axis(fit.left.index.copy())
