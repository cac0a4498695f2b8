"""Read the cells of a table, and settle how each column is spelled."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, Reader, combinations, combined, read_cells
from .._core.checks import pick
from .._core.spelling import Spelling, repaired, survey
from .._core.tokens import normalize
from ..fields._number import amounts, plain_amount
from ..fields._profile import blanked, possible_placeholders, rounded_numbers, warn_of_rounded, without_placeholders
from .previous import Previous, read_previous
from .spec import ColumnSpec

Clues: TypeAlias = list[Counter[str]]

_NO_CLUES: tuple[Clues, Clues] = [], []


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
    ruled: list[Column]  # The values of each column of `must_agree`, then of `one_per`; the cells of `same_if`.
    block_values: Column | None  # The blocks of each row, if there are any. A row may be in several.
    previous: Previous | None = None

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.compared.columns[0].codes)

    @property
    def row_values(self) -> list[Array]:
        """A hash of each row's cell in each `ruled` column, or 0 if it is missing."""
        return list(map(value_hashes, self.ruled))

    @property
    def clues(self) -> tuple[Clues, Clues]:
        """What the compared columns, and those of the rules, show of their spelling."""
        return self.compared.clues, self.rule_clues


def read_tables(
    left: pd.DataFrame,
    right: pd.DataFrame | None,
    spec: ColumnSpec,
    like: Sequence[tuple[Clues, Clues]] = (_NO_CLUES, _NO_CLUES),
) -> list[Reading]:
    """Read the columns that the `spec` names, of two tables or of one. Only one table has earlier ids."""
    if right is None:
        return [replace(read_table(left, 0, spec, like[0]), previous=read_previous(left, spec.previous))]
    return [read_table(left, 0, spec, like[0]), read_table(right, 1, spec, like[1])]


def read_table(table: pd.DataFrame, side: int, spec: ColumnSpec, like: tuple[Clues, Clues] = _NO_CLUES) -> Reading:
    """Read a table. A few new rows may not show their date order or decimal mark; the table they are `like` does."""
    names = [name for _, name in spec.ruled]
    ruled = _cells(spec.ruling(table, side), names, like[1], spec.reader, [spec.reader == "auto"] * len(names))
    exact, blocks = _exact_values(ruled, spec), len(spec.blocks)
    names = [name for field in spec.fields[side] for name in field.columns]
    compared = _cells(chain(*spec.compared(table, side)), names, like[0], spec.reader, spec.repaired(side))
    row_blocks = _blocks(list(map(value_hashes, exact[:blocks])))
    return Reading(compared, ruled.clues, row_blocks, exact[blocks:], _block_values(exact[:blocks]))


def distinct_rows(reading: Reading) -> Array:
    """Return the first of each set of rows that are written alike in every column that was read."""
    written = row_hashes(reading.compared.columns)
    blocks = [reading.row_blocks] if len(reading.row_blocks) else []
    return np.flatnonzero(~pd.Index(mixed_hashes([written, *blocks, *reading.row_values])).duplicated())


def _cells(
    columns: Iterable[pd.Series], names: list[Hashable], earlier: Clues, reader: Reader, repairs: list[bool]
) -> Cells:
    """Read some columns, and infer their spellings from their own clues and any `earlier` ones."""
    texts = [read_cells(series, reader) for series in columns]
    texts = [repaired(column) if repair else column for column, repair in zip(texts, repairs, strict=True)]
    before = earlier or [Counter[str]() for _ in texts]
    clues = [known + survey(column, reader) for known, column in zip(before, texts, strict=True)]
    return Cells(texts, clues, [Spelling.infer(*column) for column in zip(clues, names, strict=True)])


def row_hashes(columns: list[Column]) -> Array:
    """Return a hash of each row's values."""
    hashes = np.zeros(len(columns[0].codes), np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes) ^ column.hashes()[column.codes]
    return hashes


def label_hashes(index: pd.Index) -> Array:
    """Return a hash of each row's label."""
    labels = index.to_flat_index().to_series()
    # Labels may be tuples or bytes, which cells may not.
    return row_hashes([read_cells(labels.map(str) if labels.dtype == object else labels)])


def blank(column: Column) -> Array:
    """Mark the rows with no value."""
    return np.array([not value for value in column.values], bool)[column.codes]


def value_hashes(column: Column) -> Array:
    """Return a hash of each row's value, or 0 if it has none."""
    present = np.array(list(map(bool, column.values)), bool)
    return np.where(present, column.hashes(), np.uint64(0))[column.codes]


def _exact_values(ruled: Cells, spec: ColumnSpec) -> list[Column]:
    """Return the values of the columns of the rules, in which rows are either equal or not."""
    columns = []
    for (keyword, name), column, spelling in zip(spec.ruled, ruled.columns, ruled.spellings, strict=True):
        if keyword == "one_per" and column.has_several:
            raise ValueError(f"one_per={name!r} holds several values in a cell, but a row has one source. Keep one.")
        columns.append(column.each_value(partial(_evened, keyword, spelling)) if spec.reader == "auto" else column)
    return columns


def _evened(keyword: str, spelling: Spelling, column: Column) -> Column:
    if keyword in ("same_if", "must_agree"):
        warn_of_rounded(spelling.name, rounded := rounded_numbers(column))
        column = blanked(column, rounded)
    if keyword == "same_if":  # The plan says how its cells are read.
        return column
    # To `block_on` a missing value means no links at all, which is too much to infer from "unknown".
    return spelling.apply(column if keyword == "block_on" else without_placeholders(column)).rewritten(plain)


def _block_values(columns: list[Column]) -> Column | None:
    if len(columns) < 2:
        return columns[0] if columns else None
    rows, single = combinations(columns)
    return combined(single, lambda *values: "\n".join(values) * all(values)).gathered(rows)


def plain(text: str) -> str:
    """Even out case, accents and spaces. A text with no letter or digit is missing."""
    # Punctuation stays: "A+" and "A-" are different values.
    return " ".join(normalize(text).casefold().split()) if any(map(str.isalnum, text)) else ""


def mixed_hashes(columns: list[Array]) -> Array:
    """Return one hash for each row of several columns of hashes."""
    return reduce(lambda hashes, column: pd.util.hash_array(hashes) ^ column, columns)


def _blocks(columns: list[Array]) -> Array:
    return np.where(np.all(columns, axis=0), mixed_hashes(columns), np.uint64(0)) if columns else np.empty(0, np.uint64)


def read_importance(table: pd.DataFrame, column: Hashable) -> Array | None:
    """Return the size of each row's amount, or 0 where it has none."""
    if column is None:
        return None
    series = pick(table, column, "importance", "left")
    sizes = np.abs(series.to_numpy(float, na_value=0) if series.dtype.kind in "biuf" else _amounts_in(series))
    if not (is_finite := np.isfinite(sizes)).all():
        [(label, cell)] = series.iloc[[is_finite.argmin()]].items()
        raise ValueError(
            f"importance={column!r} holds {str(cell)!r} in row {label!r}, which is no amount. "
            "Convert the column with pandas.to_numeric(..., errors='coerce')."
        )
    return np.asarray(sizes)


def _amounts_in(series: pd.Series) -> Array:
    cells = read_cells(series, "auto")
    cells = blanked(cells, possible_placeholders(cells))
    spelling = Spelling.infer(survey(cells, "auto"), series.name)
    texts = [plain_amount(cell, spelling) if any(map(str.isalnum, cell)) else "0" for cell in cells.values]
    return np.asarray(amounts(texts)[cells.codes])
