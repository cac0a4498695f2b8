"""`prefer=`: how far each row is trusted."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.select import column_names, pick
from .._core.spelling import read_column
from .._core.warn import warn
from .ballots import column_votes

Prefer: TypeAlias = Hashable | list[Hashable] | Mapping[Any, str | Sequence[Any]] | None
_EXAMPLE = "prefer={'source': ['crm', 'web']}"


def _orders_of(prefer: Prefer) -> Mapping[Any, object]:
    """Return the order of each column."""
    if prefer is None or isinstance(prefer, Mapping):
        return prefer or {}
    return dict.fromkeys(column_names("prefer", prefer), "max")


def trust(table: pd.DataFrame, prefer: Prefer) -> Array:
    """Return a rank for each row, the higher the better. Later columns break the ties of earlier ones."""
    ranks = np.zeros(len(table), np.int64)
    for name, order in _orders_of(prefer).items():
        if isinstance(prefer, list) and name not in table.columns:
            raise KeyError(f"prefer={name!r} is not a column. To rank the values of a column, write {_EXAMPLE}.")
        own = _ranks(pick(table, name, "prefer", "left"), order)
        ranks = np.unique(ranks * (own.max(initial=0) + 1) + own, return_inverse=True)[1]
    return ranks


def _ranks(series: pd.Series, order: object) -> Array:
    """Rank the rows by one column, from 1. Those with no value, or one that is not listed, get 0."""
    if isinstance(order, list | tuple | pd.Index | np.ndarray):
        return _listed_ranks(series, list(order))
    if not (isinstance(order, str) and order in ("max", "min")):
        raise ValueError(f"prefer has {order!r} for {series.name!r}. Use 'max', 'min' or a list, as in {_EXAMPLE}.")
    codes, values = pd.factorize(_ordered(series), sort=True)
    return np.where(codes < 0, 0, codes + 1 if order == "max" else len(values) - codes)


def _listed_ranks(series: pd.Series, best_first: list[object]) -> Array:
    codes, values = pd.factorize(series, use_na_sentinel=False)
    read = column_votes(pd.Series([*best_first, *values], dtype=object), "auto")
    hashes = np.where(read.value == 0, read.spelling, read.value).tolist()
    rank = {value: place for place, value in enumerate(reversed(hashes[: len(best_first)]), start=1)}
    ranks: Array = np.array([rank.get(value, 0) for value in hashes[len(best_first) :]], np.int64)[codes]
    if len(ranks) and not ranks.any():
        warn(f"prefer lists {best_first} for {series.name!r}, which holds none of them. It has {list(values[:5])}.")
    return ranks


def _ordered(series: pd.Series) -> pd.Series | Array:
    """Return a column as something that sorts by size or time, also where that is written as text."""
    if series.dtype.kind in "biufmM" or getattr(series.dtype, "ordered", False):
        return series
    if pd.api.types.infer_dtype(series) in ("boolean", "datetime", "period", "time", "timedelta"):
        return series
    column, _ = read_column(series)
    # A date reads as "19710624" or "19710624 101500".
    texts = pd.Series(column.values, dtype=object).str.strip()
    numbers = pd.to_numeric(texts.str.replace(r"^(\d{8}) (\d+)\.?", r"\1.\2", regex=True), errors="coerce")
    if len(unread := texts[numbers.isna() & (column_votes(texts, "auto").value != 0)]):
        raise ValueError(
            f"prefer={series.name!r} holds {unread.iloc[0]!r}, which is no number or clear date. Convert the column "
            f"with pandas.to_datetime, or list its values, the best first, as in {_EXAMPLE}."
        )
    return np.asarray(numbers.to_numpy(float)[column.codes])
