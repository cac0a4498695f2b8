"""Join two tables on their links, as `pandas.merge` joins on equal keys."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from .._columns import combined, read_cells
from .._options import Options
from .._pipeline import Result
from .._resolve import Links
from .._runtime.checks import check_choice
from .frames import unused

Suffixes: TypeAlias = tuple[str | None, str | None]


def merge(result: Result, how: str, suffixes: Suffixes) -> pd.DataFrame:
    """Return the joined table."""
    linkage, left, right = result
    rows = merge_rows(linkage.links, len(left), len(right), how)
    if how == "outer":
        rows = _by_keys(rows, left, right, linkage.scored.options)
    return merged_frame(rows, left, right, suffixes)


def check_merge(how: object, suffixes: object) -> None:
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


def merged_frame(rows: Links, left: pd.DataFrame, right: pd.DataFrame, suffixes: Suffixes) -> pd.DataFrame:
    """Put the rows side by side, with pandas' own suffixes and dtypes. A user's "score" keeps its name."""
    sides = (
        table.reset_index(drop=True).reindex(at).reset_index(drop=True)
        for table, at in zip((left, right), rows, strict=False)
    )
    merged = pd.merge(*sides, left_index=True, right_index=True, suffixes=suffixes)
    for name, values in (("score", rows.score), ("probability", rows.probability)):
        merged[unused(name, merged.columns)] = values
    return merged.reset_index(drop=True)


def _by_keys(rows: Links, left: pd.DataFrame, right: pd.DataFrame, options: Options) -> Links:
    """Sort the rows of an outer merge by their keys, as pandas does; a left key goes before a right one."""
    at, ranks = np.where(rows.i < 0, rows.j + len(left), rows.i), []
    for field in zip(options.compared(left, 0), options.compared(right, 1), strict=True):
        if all(len(columns) == 1 and columns[0].dtype.kind in "iuf" for columns in field):
            keys = np.concatenate([series.to_numpy(float, na_value=np.nan) for [series] in field])
        else:
            keys = np.array([text or None for columns in field for text in _texts(columns, options)], object)
        codes = pd.factorize(keys, sort=True)[0]
        ranks.append(np.where(codes < 0, len(keys), codes)[at])
    return rows.take(np.lexsort(ranks[::-1]))


def _texts(columns: list[pd.Series], options: Options) -> list[str]:
    cells = [read_cells(series, options.reader) for series in columns]
    return combined(cells, lambda *texts: " ".join(filter(None, texts))).texts()
