"""Links and clusters as the DataFrames that users get."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._columns import read_cells
from .._runtime.arrays import Array, run_heads
from .._runtime.checks import check_choice
from .labels import pair_index
from .options import Options
from .run import Links, Run


def links_frame(links: Links, left: pd.DataFrame, right: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Return score, probability, and the compared values side by side."""
    columns: dict[Hashable, Any] = {"score": links.score, "probability": links.probability}
    compared = zip(options.select(left, 0)[0], options.select(right, 1)[0], strict=True)
    for pair in compared:
        for side, series, rows in zip(("left", "right"), pair, links[:2], strict=True):
            name = unused(f"{series.name}_{side}", list(columns))
            columns[name] = series.take(rows).reset_index(drop=True)
    return pd.DataFrame(columns).set_axis(pair_index(left.index, right.index, links.i, links.j))


def unused(name: str, taken: Sequence[Hashable]) -> str:
    """Return `name`, with underscores added until it overwrites nothing."""
    while name in taken:
        name += "_"
    return name


def check_merge(how: object, suffixes: Any) -> None:
    """Refuse a bad `how` or `suffixes` before any work is done."""
    check_choice("how", how, ["inner", "left", "right", "outer"])
    if not isinstance(suffixes, list | tuple) or len(suffixes) != 2:
        raise TypeError(f"suffixes={suffixes!r} must be a pair of strings, such as ('_x', '_y').")


def merge_rows(links: Links, left: int, right: int, how: str) -> Links:
    """Add the unlinked rows that `how` keeps, with -1 for a partner, in the order of the leading table."""
    lonely_left = np.setdiff1d(np.arange(left * (how in ("left", "outer"))), links.i)
    lonely_right = np.setdiff1d(np.arange(right * (how in ("right", "outer"))), links.j)
    i = np.concatenate([links.i, lonely_left, np.full(len(lonely_right), -1)])
    j = np.concatenate([links.j, np.full(len(lonely_left), -1), lonely_right])
    gap = np.full(len(i) - len(links.i), np.nan)
    rows = Links(i, j, np.concatenate([links.score, gap]), np.concatenate([links.probability, gap]))
    return rows.take(np.lexsort((i, j) if how == "right" else (j, np.where(i < 0, left, i))))


def merged_frame(rows: Links, left: pd.DataFrame, right: pd.DataFrame, suffixes: Any) -> pd.DataFrame:
    """Put the rows side by side, with pandas' own suffixes and dtypes. A user's "score" keeps its name."""
    sides = (
        table.reset_index(drop=True).reindex(at).reset_index(drop=True)
        for table, at in zip((left, right), rows, strict=False)
    )
    merged = pd.merge(*sides, left_index=True, right_index=True, suffixes=suffixes)
    for name, values in (("score", rows.score), ("probability", rows.probability)):
        merged[unused(name, merged.columns)] = values
    return merged.reset_index(drop=True)


def by_keys(rows: Links, left: pd.DataFrame, right: pd.DataFrame, options: Options) -> Links:
    """Sort the rows of an outer merge by their keys, as pandas does; a left key goes before a right one."""
    at, ranks = np.where(rows.i < 0, rows.j + len(left), rows.i), []
    for pair in zip(options.select(left, 0)[0], options.select(right, 1)[0], strict=True):
        if all(series.dtype.kind in "iuf" for series in pair):
            keys = np.concatenate([series.to_numpy(float, na_value=np.nan) for series in pair])
        else:
            keys = np.array([text or None for s in pair for text in read_cells(s, options.reader).texts()], object)
        codes = pd.factorize(keys, sort=True)[0]
        ranks.append(np.where(codes < 0, len(keys), codes)[at])
    return rows.take(np.lexsort(ranks[::-1]))


def check_keep(keep: object) -> None:
    """Refuse a bad `keep` before any work is done."""
    check_choice("keep", keep, ["central", "first", "last", "complete"])


def survivors(run: Run, table: pd.DataFrame, keep: str) -> Array:
    """Return the row that stands for each cluster, in the table's order. Ties go to the first."""
    merit = np.arange(len(table)) * (keep == "last")
    if keep == "central":
        merit = run.centrality()
    elif keep == "complete":
        blank = table.map(lambda cell: isinstance(cell, str) and not cell.strip()).astype(bool)
        merit = (table.notna().to_numpy() & ~blank.to_numpy()).sum(axis=1)
    order = np.lexsort((-merit, run.clusters))
    return np.sort(order[run_heads(run.clusters[order])])
