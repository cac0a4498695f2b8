"""Read a table of answers as it comes back from a spreadsheet: sorted, filtered, partly answered, with notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, read_cells
from .._core.pairs import SIDES, Pairs
from .._preprocess import ColumnSpec
from .label_keys import Key, contents, find_rows, has_content, row_tags

ANSWER, KEY = "match", "pair_key"

_ANSWERS = {
    **dict.fromkeys(["true", "1", "1.0", "yes", "y"], True),
    **dict.fromkeys(["false", "0", "0.0", "no", "n"], False),
    "": None,
}


@dataclass(frozen=True)
class Side:
    """One of the two tables of a pair, and how its rows are known."""

    number: int  # 0 for the left one, 1 for the right.
    table: pd.DataFrame
    spec: ColumnSpec

    @cached_property
    def content(self) -> Array:
        """A hash of each row's compared values."""
        compared = chain(*self.spec.compared(self.table, self.number, as_named=True))
        *_, content = contents(read_cells(series, self.spec.reader) for series in compared)
        return content


class Sides(NamedTuple):
    """Both tables. With `one_table` they are the same."""

    left: Side
    right: Side
    one_table: bool

    @classmethod
    def of(cls, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None) -> "Sides":
        """Describe one table or two."""
        return cls(Side(0, left, spec), Side(1, left if right is None else right, spec), right is None)


def escaped(text: str) -> str:
    """Return text as an .xlsx file must hold it. A spreadsheet would show a bare "_x0020_" as a space."""
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def _spelled(value: object) -> str:
    return "" if pd.isna(value) is True else str(value).strip().casefold()


def are_answers(values: pd.Series) -> bool:
    """Whether every value is a yes, a no or a blank."""
    return all(_spelled(value) in _ANSWERS for value in values.unique())


def read_verdict(value: object) -> bool | None:
    """Return what a judge has answered, which it may spell as in a sheet."""
    if (text := _spelled(value)) not in _ANSWERS:
        raise ValueError(f"judge returned {value!r}. It must return True, False, or None if it cannot tell.")
    return _ANSWERS[text]


def read_answers(argument: str, values: pd.Series) -> pd.Series:
    """Return True, False or NA for each way to write yes, no or nothing."""
    texts = [_spelled(value) for value in values.tolist()]
    if (odd := next((at for at, text in enumerate(texts) if text not in _ANSWERS), None)) is not None:
        [(label, value)] = zip(values.index[[odd]].tolist(), values.iloc[[odd]].tolist(), strict=True)
        place = "for the pair" if values.index.nlevels == 2 else "in row"
        raise ValueError(f"{argument} has {value!r} {place} {label}; use True, False, yes, no, or leave it empty.")
    return pd.Series([_ANSWERS[text] for text in texts], values.index, "boolean")


def column_called(name: str, table: pd.DataFrame) -> pd.Series | None:
    """Find a column whose heading may have been retyped, or that `index_col` has put in the index."""
    for at, heading in enumerate(table.columns):
        if _spelled(heading) == name:
            return table.iloc[:, at]
    if name in table.index.names:
        return pd.Series(table.index.get_level_values(name), table.index)
    return None


def write_keys(origins: list[str], rows: Pairs, sides: Sides) -> list[str]:
    """Return the key of each pair of rows."""
    left = row_tags(sides.left.content, sides.left.table.index, rows[0])
    right = row_tags(sides.right.content, sides.right.table.index, rows[1])
    return list(map(str, map(Key, origins, left.tolist(), right.tolist())))


def read_keys(argument: str, sheet: pd.DataFrame) -> list[Key | None]:
    """Return the key of each row, or None where it has none. Refuse a key that has been typed over."""
    column = column_called(KEY, sheet)
    texts = [""] * len(sheet) if column is None else list(map(_spelled, column.tolist()))
    keys = list(map(Key.parse, texts))
    if spoiled := next((text for text, key in zip(texts, keys, strict=True) if text and key is None), None):
        raise ValueError(
            f"{argument} has an answer whose {KEY} is {spoiled!r}, which is no key. "
            "Copy the key from the original table, or delete that row."
        )
    return keys


def rows_of_keys(keys: list[Key], sheet: pd.DataFrame, sides: Sides) -> Pairs:
    """Return the rows that each key stands for, with -1 for one that is gone."""
    left = _rows_of_tags(np.array([key.left for key in keys], np.uint64), sheet, sides.left)
    right = _rows_of_tags(np.array([key.right for key in keys], np.uint64), sheet, sides.right)
    return left, right


def rows_like(tags: Array, sheet: pd.DataFrame, side: Side) -> Array:
    """Mark the rows that have the values of one that some tag stands for."""
    ways = [side.content, *contents(_shown_columns(sheet, side))]
    return np.asarray(np.any([has_content(content, tags) for content in ways], axis=0))


def _rows_of_tags(tags: Array, sheet: pd.DataFrame, side: Side) -> Array:
    rows = find_rows(side.content, side.table.index, tags)
    if (rows < 0).any():
        # The questions may date from a fit on other columns. Those are the first that the sheet shows.
        for content in contents(_shown_columns(sheet, side)):
            rows[rows < 0] = find_rows(content, side.table.index, tags[rows < 0])
    return rows


def _shown_columns(sheet: pd.DataFrame, side: Side) -> Iterator[Column]:
    levels = [(name, side.table.index.get_level_values(name)) for name in side.table.index.names if name is not None]
    columns = {f"{name}_{SIDES[side.number]}": values for name, values in [*levels, *side.table.items()]}
    # Until a spreadsheet has saved the file, pandas reads its headings with their escapes.
    columns |= {escaped(heading): values for heading, values in columns.items()}
    with suppress(TypeError, ValueError):  # A column that cannot be read was shown on request, and is in no key.
        for heading in filter(columns.__contains__, sheet.columns):
            yield read_cells(pd.Series(columns[heading]), side.spec.reader)
