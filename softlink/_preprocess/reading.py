"""Read the cells of a table, and settle how each column is spelled."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._api.options import Options
from .._core.arrays import Array, starts_of
from .._core.cells import Column, Reader, read_cells
from .._core.grams import text_hashes
from .._core.normalize import normalize
from .._core.runner import Runner
from .._core.spelling import Spelling, survey
from ..fields._placeholders import without_placeholders
from .previous import Previous

Clues: TypeAlias = list[Counter[str]]


@dataclass(frozen=True)
class Cells:
    """Some columns of a table as text."""

    parts: list[list[Column]]  # Of each partition.
    clues: Clues
    spellings: list[Spelling]


@dataclass(frozen=True)
class Reading:
    """A table once its cells are read."""

    row_starts: Array  # Of each partition, and then the number of rows.
    compared: Cells  # The columns of all fields, one after another.
    rule_clues: Clues
    row_blocks: Array  # A hash of each row's blocking values, or 0 if one is missing. Empty without blocks.
    row_values: list[Array]  # The same for each column of `must_agree`, and then for `one_per`.
    previous: Previous | None = None

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.row_starts[-1])

    @property
    def clues(self) -> tuple[Clues, Clues]:
        """What the compared columns, and those of the rules, show of their spelling."""
        return self.compared.clues, self.rule_clues


def read_table(
    partitions: list[pd.DataFrame], side: int, options: Options, runner: Runner, like: tuple[Clues, Clues] = ([], [])
) -> Reading:
    """Read a table. A few new rows may not show their date order or decimal mark; the table they are `like` does."""
    row_starts = starts_of(runner.fetch([runner.call(len, part) for part in partitions]))
    rule_clues: Clues = []
    hashes: list[Array] = []
    if options.ruled:
        parts = [runner.call(_ruled_cells, part, options, side) for part in partitions]
        cells = _surveyed(parts, [name for _, name in options.ruled], like[1], options.reader, runner)
        by_part = runner.fetch([runner.call(_exact_hashes, part, cells.spellings, options) for part in cells.parts])
        rule_clues, hashes = cells.clues, [np.concatenate(column) for column in zip(*by_part, strict=True)]
    row_blocks, row_values = _blocks(hashes[: len(options.blocks)]), hashes[len(options.blocks) :]
    parts = [runner.call(_compared_cells, part, options, side) for part in partitions]
    names = [name for field in options.fields[side] for name in field.columns]
    compared = _surveyed(parts, names, like[0], options.reader, runner)
    return Reading(row_starts, compared, rule_clues, row_blocks, row_values)


def distinct_rows(reading: Reading, runner: Runner) -> Array:
    """Return the first of each set of rows that are written alike in every column that was read."""
    written = np.concatenate(runner.fetch([runner.call(row_hashes, part) for part in reading.compared.parts]))
    blocks = [reading.row_blocks] if len(reading.row_blocks) else []
    return np.flatnonzero(~pd.Index(mixed_hashes([written, *blocks, *reading.row_values])).duplicated())


def _compared_cells(table: pd.DataFrame, options: Options, side: int) -> list[Column]:
    return [read_cells(series, options.reader) for series in chain(*options.compared(table, side))]


def _ruled_cells(table: pd.DataFrame, options: Options, side: int) -> list[Column]:
    return [read_cells(series, options.reader) for series in options.ruling(table, side)]


def _surveys(columns: list[Column], reader: Reader) -> Clues:
    return [survey(column, reader) for column in columns]


def _surveyed(
    parts: list[list[Column]], names: list[Hashable], earlier: Clues, reader: Reader, runner: Runner
) -> Cells:
    parts = runner.keep(parts)
    surveys = runner.fetch([runner.call(_surveys, part, reader) for part in parts])
    clues = [sum(column, Counter[str]()) for column in zip(*filter(None, [earlier, *surveys]), strict=True)]
    return Cells(parts, clues, [Spelling.infer(*column) for column in zip(clues, names, strict=True)])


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


def _exact_hashes(columns: list[Column], spellings: list[Spelling], options: Options) -> list[Array]:
    """Hash the values of the columns of the rules, in which rows are either equal or not."""
    hashes = []
    for (keyword, _), column, spelling in zip(options.ruled, columns, spellings, strict=True):
        if options.reader == "auto":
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
