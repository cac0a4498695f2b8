"""Find rows by what they hold, in any case, with or without accents and in any order of words, or by their labels."""

from functools import cached_property

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import read_any_cells
from .._core.normalize import normalize

NOT_FOUND, BY_WORDS, BY_LABEL = range(3)


class RowSearch:
    """The search in one table."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    @cached_property
    def _columns(self) -> list[tuple[Array, list[str]]]:
        """The row labels and then each column, as the place of each row's value among the distinct ones."""
        labels = pd.Series(list(map(str, self._table.index)), dtype=object)
        read = map(read_any_cells, [labels, *(column for _, column in self._table.items())])
        return [(column.codes, list(map(_folded, column.values))) for column in read]

    def find(self, text: str) -> Array:
        """Return, for each row, how well it answers a search."""
        words = _folded(text).split()
        found = np.full(len(self._table), BY_WORDS)
        for word in words:
            found *= np.any(
                [np.array([word in one for one in values], bool)[codes] for codes, values in self._columns], axis=0
            )
        if words:
            (codes, labels), wanted = self._columns[0], " ".join(words)
            spellings = wanted, wanted.rpartition("row ")[2].strip("'")
            found[np.array([label in spellings for label in labels], bool)[codes]] = BY_LABEL
        return found


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else normalize(text).casefold()
