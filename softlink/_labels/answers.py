"""Read the `labels` argument."""

from typing import Any

import numpy as np
import pandas as pd

from .._runtime.arrays import Array
from .._runtime.pairs import pair_keys
from .positions import positions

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
