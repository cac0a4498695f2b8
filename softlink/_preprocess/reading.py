"""Read the cells of a table, and settle how each column is spelled."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, Reader, read_cells
from .._core.grams import text_hashes
from .._core.normalize import normalize
from .._core.spelling import Spelling, survey
from ..fields._placeholders import without_placeholders
from .previous import Previous, read_previous
from .spec import ColumnSpec

Clues: TypeAlias = list[Counter[str]]


@dataclass(frozen=True)
class Cells:
    """Some columns of a table as text."""

    columns: list[Column]
    clues: Clues
    spellings: list[Spelling]


@dataclass(frozen=True)
class Reading:
    """A table once its cells are read."""

    compared: Cells  # The columns of all fields, one after another.
    rule_clues: Clues
    row_blocks: Array  # A hash of each row's blocking values, or 0 if one is missing. Empty without blocks.
    row_values: list[Array]  # The same for each column of `must_agree`, and then for `one_per`.
    previous: Previous | None = None

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.compared.columns[0].codes)

    @property
    def clues(self) -> tuple[Clues, Clues]:
        """What the compared columns, and those of the rules, show of their spelling."""
        return self.compared.clues, self.rule_clues


def read_tables(left: pd.DataFrame, right: pd.DataFrame | None, spec: ColumnSpec) -> list[Reading]:
    """Read the columns that the `spec` names, of two tables or of one. Only one table has earlier ids."""
    if right is None:
        return [replace(read_table(left, 0, spec), previous=read_previous(left, spec.previous))]
    return [read_table(left, 0, spec), read_table(right, 1, spec)]


def read_table(table: pd.DataFrame, side: int, spec: ColumnSpec, like: tuple[Clues, Clues] = ([], [])) -> Reading:
    """Read a table. A few new rows may not show their date order or decimal mark; the table they are `like` does."""
    ruled = _cells(spec.ruling(table, side), [name for _, name in spec.ruled], like[1], spec.reader)
    hashes, blocks = _exact_hashes(ruled.columns, ruled.spellings, spec), len(spec.blocks)
    names = [name for field in spec.fields[side] for name in field.columns]
    compared = _cells(chain(*spec.compared(table, side)), names, like[0], spec.reader)
    return Reading(compared, ruled.clues, _blocks(hashes[:blocks]), hashes[blocks:])


def distinct_rows(reading: Reading) -> Array:
    """Return the first of each set of rows that are written alike in every column that was read."""
    written = row_hashes(reading.compared.columns)
    blocks = [reading.row_blocks] if len(reading.row_blocks) else []
    return np.flatnonzero(~pd.Index(mixed_hashes([written, *blocks, *reading.row_values])).duplicated())


def _cells(columns: Iterable[pd.Series], names: list[Hashable], earlier: Clues, reader: Reader) -> Cells:
    """Read some columns, and infer their spellings from their own clues and any `earlier` ones."""
    texts = [read_cells(series, reader) for series in columns]
    before = earlier or [Counter[str]() for _ in texts]
    clues = [known + survey(column, reader) for known, column in zip(before, texts, strict=True)]
    return Cells(texts, clues, [Spelling.infer(*column) for column in zip(clues, names, strict=True)])


def row_hashes(columns: list[Column]) -> Array:
    """Return a hash of each row's values."""
    hashes = np.zeros(len(columns[0].codes), np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes) ^ text_hashes(column.values)[column.codes]
    return hashes


def blank(column: Column) -> Array:
    """Mark the rows with no value."""
    return np.array([not value for value in column.values], bool)[column.codes]


def value_hashes(column: Column) -> Array:
    """Return a hash of each row's value, or 0 if it has none."""
    present = np.array(list(map(bool, column.values)), bool)
    return np.where(present, text_hashes(column.values), np.uint64(0))[column.codes]


def _exact_hashes(columns: list[Column], spellings: list[Spelling], spec: ColumnSpec) -> list[Array]:
    """Hash the values of the columns of the rules, in which rows are either equal or not."""
    hashes = []
    for (keyword, _), column, spelling in zip(spec.ruled, columns, spellings, strict=True):
        if spec.reader == "auto":
            # To `block_on` a missing value means no links at all, which is too much to infer from "unknown".
            column = spelling.apply(column if keyword == "block_on" else without_placeholders(column)).rewritten(plain)
        hashes.append(value_hashes(column))
    return hashes


def plain(text: str) -> str:
    """Even out case, accents and spaces. A text with no letter or digit is missing."""
    # Punctuation stays: "A+" and "A-" are different values.
    return " ".join(normalize(text).casefold().split()) if any(map(str.isalnum, text)) else ""


def mixed_hashes(columns: list[Array]) -> Array:
    """Return one hash for each row of several columns of hashes."""
    return reduce(lambda hashes, column: pd.util.hash_array(hashes) ^ column, columns)


def _blocks(columns: list[Array]) -> Array:
    return np.where(np.all(columns, axis=0), mixed_hashes(columns), np.uint64(0)) if columns else np.empty(0, np.uint64)
