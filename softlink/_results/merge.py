"""Join two tables on their links, as `pandas.merge` joins on equal keys."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Links
from .._core.arrays import Array
from .._core.cells import combined, read_cells
from .._core.checks import check_choice, check_flag, check_type
from .._core.pairs import EXCLUSIVE, SIDES, Exclusive
from .._driver.fit import Fit
from .._driver.frames import unused
from .._records import ColumnSpec

Suffixes: TypeAlias = tuple[str | None, str | None]

_VALIDATE = {
    **EXCLUSIVE,
    "one_to_one": EXCLUSIVE["1:1"],
    "many_to_one": EXCLUSIVE["m:1"],
    "one_to_many": EXCLUSIVE["1:m"],
    "many_to_many": EXCLUSIVE["m:m"],
}


@dataclass(frozen=True)
class Join:
    """The keywords that `merge` shares with pandas, checked before any work is done."""

    how: str
    suffixes: Suffixes
    sort: bool = False
    indicator: bool | str = False
    validate: str | None = None

    def __post_init__(self) -> None:
        check_choice("how", self.how, ["inner", "left", "right", "outer"])
        if not isinstance(self.suffixes, list | tuple) or len(self.suffixes) != 2:
            raise TypeError(f"suffixes={self.suffixes!r} must be a pair of strings, such as ('_x', '_y').")
        check_flag("sort", self.sort)
        check_type("indicator", self.indicator, bool | np.bool_ | str, "True, False or a column name")
        if self.validate is not None:
            check_choice("validate", self.validate, _VALIDATE)

    @property
    def exclusive(self) -> Exclusive:
        """Whether a left row, and whether a right row, with several partners is an error."""
        return _VALIDATE[self.validate or "m:m"]


def merge(fit: Fit, join: Join) -> pd.DataFrame:
    """Return the joined table."""
    linkage, left, right = fit.linkage, fit.left, fit.reference
    _validate(linkage.links(), join)
    rows = merge_rows(linkage.links(), len(left), len(right), join.how)
    if join.sort or join.how == "outer":
        from_right = (rows.i < 0) | (join.how == "right")
        keyed_rows = np.where(from_right, rows.j + len(left), rows.i)
        ranks = [rank[keyed_rows] for rank in _key_ranks(left, right, linkage.spec)]
        rows = rows.take(np.lexsort(ranks[::-1]))
    return merged_frame(rows, left, right, join)


def _validate(links: Links, join: Join) -> None:
    for side in np.flatnonzero(join.exclusive):
        if len(crowded := np.flatnonzero(np.bincount(links[side]) > 1)):
            raise too_many_partners(join, int(side), len(crowded), crowded[0])


def too_many_partners(join: Join, side: int, count: int, first: int) -> Exception:
    """Return the error for so many rows that have more partners than `validate` allows."""
    error: Exception = pd.errors.MergeError(
        f"validate={join.validate!r} fails: {count:,} of the {SIDES[side]} rows have several partners, first "
        f"the one at position {first}. To keep only the best partner, pass relationship= instead."
    )
    return error


def merge_rows(links: Links, left_rows: int, right_rows: int, how: str) -> Links:
    """Add the unlinked rows that `how` keeps, with -1 for a partner, in the order of the leading table."""
    lonely_left = np.setdiff1d(np.arange(left_rows if how in ("left", "outer") else 0), links.i)
    lonely_right = np.setdiff1d(np.arange(right_rows if how in ("right", "outer") else 0), links.j)
    i = np.concatenate([links.i, lonely_left, np.full(len(lonely_right), -1)])
    j = np.concatenate([links.j, np.full(len(lonely_left), -1), lonely_right])
    gap = np.full(len(i) - len(links.i), np.nan)
    rows = Links(i, j, np.concatenate([links.score, gap]), np.concatenate([links.probability, gap]))
    return rows.take(np.lexsort((i, j) if how == "right" else (j, np.where(i < 0, left_rows, i))))


def merged_frame(rows: Links, left: pd.DataFrame, right: pd.DataFrame, join: Join) -> pd.DataFrame:
    """Put the rows side by side, with pandas' own suffixes and dtypes. A user's "score" keeps its name."""
    sides = _taken(left, rows.i), _taken(right, rows.j)
    merged = pd.merge(*sides, left_index=True, right_index=True, suffixes=join.suffixes)
    for name, values in (("score", rows.score), ("probability", rows.probability)):
        merged[_padded(unused(name, merged.columns), merged.columns)] = values
    if join.indicator:
        name = join.indicator if isinstance(join.indicator, str) else "_merge"
        if name in merged.columns:
            raise ValueError(f"indicator would overwrite the column {name!r}. Name another, as in indicator='found'.")
        codes = np.select([rows.j < 0, rows.i < 0], [0, 1], 2)
        merged[_padded(name, merged.columns)] = pd.Categorical.from_codes(codes, ["left_only", "right_only", "both"])
    return merged.reset_index(drop=True)


def _padded(name: str, columns: pd.Index) -> str | tuple[str, ...]:
    """Give a name as many levels as the columns have."""
    return name if columns.nlevels == 1 else (name, *[""] * (columns.nlevels - 1))


def _taken(table: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """Return the rows at these positions, with an empty one for -1."""
    numbered = table.reset_index(drop=True).set_flags(allows_duplicate_labels=True)
    return numbered.reindex(rows).reset_index(drop=True)


def _key_ranks(left: pd.DataFrame, right: pd.DataFrame, spec: ColumnSpec) -> list[Array]:
    """Rank the left rows and then the right ones by each field, as pandas sorts keys. Missing ones come last."""
    ranks = []
    for mine, theirs in zip(spec.compared(left, 0), spec.compared(right, 1), strict=True):
        if len(mine) == len(theirs) == 1 and _sort_as_they_are(mine[0], theirs[0]):
            keys = pd.concat([series for series in (mine[0], theirs[0]) if len(series)] or mine)
        else:
            keys = np.array([text or None for columns in (mine, theirs) for text in _texts(columns, spec)], object)
        codes = pd.factorize(keys, sort=True)[0]
        ranks.append(np.where(codes < 0, len(keys), codes))
    return ranks


def _sort_as_they_are(mine: pd.Series, theirs: pd.Series) -> bool:
    """Whether two columns share an order that is not that of their text."""
    kinds = {mine.dtype.kind, theirs.dtype.kind}
    if mine.dtype == theirs.dtype and (isinstance(mine.dtype, pd.CategoricalDtype) or kinds == {"M"}):
        return True
    return kinds <= set("iuf") or kinds == {"m"}


def _texts(columns: list[pd.Series], spec: ColumnSpec) -> list[str]:
    cells = [read_cells(series, spec.reader) for series in columns]
    return combined(cells, lambda *texts: " ".join(filter(None, texts))).texts()
