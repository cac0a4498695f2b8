"""Between the labels of rows and their positions."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.checks import warn_if_swapped
from .._core.pairs import Pairs


def pair_index(left: pd.Index, right: pd.Index, i: Array, j: Array) -> pd.MultiIndex:
    """Label pairs of positions. A table's own MultiIndex gives tuples as labels."""
    (a, a_level), (b, b_level) = _level(left, i), _level(right, j)
    return pd.MultiIndex(levels=[a_level, b_level], codes=[a, b], names=_names(left, right), verify_integrity=False)


def _names(left: pd.Index, right: pd.Index) -> list[Any]:
    names = [side if index.name is None else index.name for side, index in (("left", left), ("right", right))]
    return [f"{names[0]}_left", f"{names[1]}_right"] if names[0] == names[1] else names


def _level(index: pd.Index, rows: Array) -> tuple[Array, pd.Index]:
    flat = index.to_flat_index()
    if flat.is_unique and not flat.hasnans:
        return rows, flat
    codes, labels = flat.factorize()
    return codes[rows], labels


def positions(argument: str, pairs: Any, left: pd.Index, right: pd.Index) -> Pairs:
    """Find the rows of a MultiIndex of (left label, right label)."""
    if not isinstance(pairs, pd.MultiIndex) or pairs.nlevels != 2:
        raise TypeError(f"{argument} must be on a MultiIndex of two levels: (left label, right label).")
    warn_if_swapped(argument, list(pairs.names), _names(left, right))
    i, j = (_rows(argument, pairs, level, index) for level, index in enumerate((left, right)))
    return i, j


def _rows(argument: str, pairs: pd.MultiIndex, level: int, index: pd.Index) -> Array:
    side, flat, codes = ("left", "right")[level], index.to_flat_index(), pairs.codes[level]
    once = np.flatnonzero(~flat.duplicated(keep=False))
    found = np.append(once, -1)[flat[once].get_indexer(pairs.levels[level])]
    unlabelled = np.append(once[flat[once].isna()], -1)[0]  # A MultiIndex codes a NaN label as -1.
    rows: Array = np.append(found, unlabelled).astype(np.int32)[codes]
    if len(rows) and rows.min() < 0:
        label = pairs[[int(rows.argmin())]].get_level_values(level).tolist()[0]
        if label in flat:
            raise ValueError(
                f"{argument} names {label!r}, which labels several rows of the {side} table. "
                "Give the table a unique index, for example with .reset_index()."
            )
        raise KeyError(f"{argument} names {label!r}, which is not in the index of the {side} table.")
    return rows
