"""A bounded sample of rows that depends on their contents alone. A sample of samples is the sample of the whole."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.grams import text_hashes
from .._core.lines import interned_words, joined_tokens
from ..fields._words import tokenize

_COLUMNS_AT_ONCE = 8  # Further columns are read only for the rows that these leave tied.
_LAST = np.iinfo(np.uint64).max


def sample_rows(table: pd.DataFrame, size: int, key: Sequence[Hashable] = ()) -> pd.DataFrame:
    """Return the rows with the lowest hashes, in that order. Rows with equal words in `key` are drawn together."""
    rows, ranks = np.arange(len(table)), np.zeros(len(table), np.int64)
    for columns, by_words in _column_groups(table, key):
        some = table.iloc[:, columns].take(rows)
        hashes = _word_hashes(some) if by_words else _cell_hashes(some)
        order = np.lexsort((hashes, ranks))
        rows, hashes, ranks = rows[order], hashes[order], ranks[order]
        ranks = np.cumsum(np.append(False, (hashes[1:] != hashes[:-1]) | (ranks[1:] != ranks[:-1])))[: len(rows)]
        kept = ranks <= ranks[:size].max(initial=0)
        rows, ranks = rows[kept], ranks[kept]
        if ranks.max(initial=-1) + 1 == len(rows):
            break
    return table.take(rows[:size])


def _column_groups(table: pd.DataFrame, key: Sequence[Hashable]) -> Iterator[tuple[list[int], bool]]:
    labels = list(table.columns)
    if key:
        yield [labels.index(label) for label in key], True
    # By the hashes of their names, so that the first few are not all of one kind.
    order = np.argsort(text_hashes(list(map(str, labels))), kind="stable").tolist()
    for start in range(0, len(order), _COLUMNS_AT_ONCE):
        yield order[start : start + _COLUMNS_AT_ONCE], False


def _cell_hashes(table: pd.DataFrame) -> Array:
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        if column.dtype.kind in "biufmM":
            own = pd.util.hash_pandas_object(column, index=False).to_numpy()
        else:
            own = text_hashes(list(map(str, column.tolist()))) * column.notna().to_numpy(bool)
        hashes = pd.util.hash_array(hashes) ^ own
    return hashes


def _word_hashes(table: pd.DataFrame) -> Array:
    """Hash each row's set of words, whichever columns hold them. Rows with none come last."""
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        texts = joined_tokens(list(map(str, column.astype(object).where(column.notna(), ""))), tokenize)
        starts, ids, words = interned_words(texts)
        totals = np.append(np.uint64(0), np.cumsum(text_hashes(words)[ids]))
        hashes += totals[starts[1:]] - totals[starts[:-1]]
    return np.where(hashes == 0, _LAST, hashes)
