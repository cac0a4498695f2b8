"""Between the labels of rows and their positions."""

from typing import Any

import numpy as np
import pandas as pd

from .._candidates import Pairs, pair_keys
from .._runtime.arrays import Array
from .._runtime.checks import warn_if_swapped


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


_ANSWERS = {
    **dict.fromkeys(["true", "1", "1.0", "yes", "y"], 1),
    **dict.fromkeys(["false", "0", "0.0", "no", "n"], 0),
    "": -1,
}


def known_pairs(labels: Any, left: pd.Index, right: pd.Index | None) -> tuple[Array, Array, Array]:
    """Return the rows of the labelled pairs, sorted, and whether each is a match. Blanks are not labels."""
    if labels is None:
        return np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, bool)
    if isinstance(labels, pd.DataFrame) and "match" in labels:
        labels = labels["match"]
    if not isinstance(labels, pd.Series):
        raise TypeError(
            "labels must be a Series of True and False on a MultiIndex of pairs, "
            f"or a filled-in table from Linker.review, not {type(labels).__name__}."
        )
    i, j = positions("labels", labels.index, left, left if right is None else right)
    answers = np.array([_answer(pair, value) for pair, value in labels.items()], np.int8)
    if right is None:
        if ((i == j) & (answers == 0)).any():
            raise ValueError("labels says that a row is not a match for itself. Remove that pair.")
        i, j, answers = np.maximum(i, j), np.minimum(i, j), np.where(i == j, -1, answers)
    keys = pair_keys(i, j)
    both = np.isin(keys, keys[answers == 0]) & (answers == 1)
    if both.any():
        raise ValueError(f"labels has the pair {labels.index[both].tolist()[0]} as both True and False. Keep one.")
    given = np.flatnonzero(answers >= 0)
    given = given[np.unique(keys[given], return_index=True)[1]]
    return i[given], j[given], answers[given] == 1


def _answer(pair: Any, value: Any) -> int:
    text = "" if pd.isna(value) else str(value).strip().casefold()
    if text not in _ANSWERS:
        raise ValueError(f"labels has {value!r} for the pair {pair}; use True, False, or leave it empty.")
    return _ANSWERS[text]
