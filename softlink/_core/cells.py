"""The one place that knows dtypes and missing values."""

import datetime as dt
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .arrays import Array, intern, owners, ranges, starts_of
from .tokens import text_hashes
from .work import once

MAX_CELL_CHARACTERS, MAX_CELL_VALUES = 100_000, 100
# Stands between the values of a cell that holds several. Unicode keeps this code point for a program's own use.
SEPARATOR = "\ufdd0"
SEVERAL = (list, tuple, set, frozenset, np.ndarray)
_SHORT_FLOAT = re.compile(r"-?\d+\.\d{1,12}")

Reader: TypeAlias = Literal["auto"] | Callable[[pd.Series], Any] | None


class Source(NamedTuple):
    """Where cells came from, for an error to name."""

    name: Hashable
    labels: pd.Index


@dataclass(frozen=True)
class Column:
    """Row `r` holds `values[codes[r]]`. A missing value is the empty string."""

    codes: Array
    values: list[str]
    source: Source | None = None  # Until the cells are rewritten.

    def rewritten(self, rewrite: Callable[[str], str]) -> "Column":
        """Apply `rewrite` once to each distinct value."""
        return self.with_values(map(rewrite, self.values))

    def with_values(self, new: Iterable[str]) -> "Column":
        """Put a new value in the place of each distinct one."""
        codes, values = intern(new)
        return Column(codes[self.codes], values)

    def take(self, rows: Array) -> "Column":
        """Keep these rows, and only the values that they hold."""
        codes, used = pd.factorize(self.codes[rows])
        return Column(codes.astype(np.int32), [self.values[code] for code in used.tolist()])

    @property
    def counts(self) -> Array:
        """The number of rows that hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def texts(self) -> list[str]:
        """Return the value of each row."""
        return [self.values[code] for code in self.codes.tolist()]

    @once
    def hashes(self) -> Array:
        """Return a hash of each distinct value."""
        return text_hashes(self.values)

    @cached_property
    def has_several(self) -> bool:
        """Whether any cell holds several values."""
        return SEPARATOR in "".join(self.values)

    def exploded(self) -> tuple[Array, "Column"]:
        """Return a column with a row for each value of each cell, and the row that each comes from."""
        if not self.has_several:
            return np.arange(len(self.codes)), self
        parts = [value.split(SEPARATOR) for value in self.values]
        numbers, values = intern(chain.from_iterable(parts))
        starts = starts_of(list(map(len, parts)))
        lengths = np.diff(starts)[self.codes]
        rows = owners(lengths)
        return rows, Column(numbers[ranges(starts[self.codes], lengths)], values, self._repeated(rows).source)

    def _repeated(self, rows: Array) -> "Column":
        source = self.source and Source(self.source.name, self.source.labels[rows])
        return Column(self.codes[rows], self.values, source)

    def gathered(self, rows: Array) -> "Column":
        """Undo `exploded`."""
        if not len(rows) or len(rows) == rows[-1] + 1:
            return self
        texts, starts = self.texts(), starts_of(np.bincount(rows)).tolist()
        return Column(*intern(as_one(texts[start:end]) for start, end in pairwise(starts)))

    def each_value(self, change: Callable[["Column"], "Column"]) -> "Column":
        """Apply a change that knows nothing of cells with several values."""
        if not self.has_several:
            return change(self)
        rows, values = self.exploded()
        return change(values).gathered(rows)


def as_one(values: Iterable[str]) -> str:
    """Write several values as one cell. Their order, repeats and blanks mean nothing."""
    return SEPARATOR.join(sorted(set(filter(None, values))))


def combinations(columns: Sequence[Column]) -> tuple[Array, list[Column]]:
    """Explode several columns together: each way to take one value from each cell of a row gets a row."""
    rows, done = np.arange(len(columns[0].codes)), list(columns)
    for at in [at for at, column in enumerate(columns) if column.has_several]:
        taken, values = done[at].exploded()
        rows, done = rows[taken], [column._repeated(taken) for column in done]
        done[at] = values
    return rows, done


def combined(columns: list[Column], combine: Callable[..., str]) -> Column:
    """Make one column of several, calling `combine` once with each distinct row of values."""
    codes, rows = intern(zip(*(column.texts() for column in columns), strict=True))
    numbers, values = intern(combine(*row) for row in rows)
    return Column(numbers[codes], values)


def check_reader(reader: object) -> None:
    """Refuse anything but "auto", None or a function."""
    if not (reader is None or callable(reader) or (isinstance(reader, str) and reader == "auto")):
        raise ValueError(f"reader={reader!r} must be 'auto', None, or a function from a Series to strings.")


def read_cells(series: pd.Series, reader: Reader = None) -> Column:
    """Write each cell as text, the same whatever the dtype."""
    if callable(reader):
        series = _through(reader, series)
    # Only the default reader can take a time zone off again.
    as_text = _as_zoned_text if reader == "auto" else _as_text
    try:
        codes, cells = _distinct_cells(_unpacked(series), as_text)
        column = Column(codes, cells)
        if set(map(type, cells)) != {str}:
            column = column.with_values(cell if type(cell) is str else _cell_text(cell, as_text) for cell in cells)
    except (TypeError, NotImplementedError):
        _refuse_non_text(series)
        raise
    if max(map(len, column.values), default=0) > MAX_CELL_CHARACTERS:
        _refuse_long(series, column)
    if column.has_several:
        _refuse_many(series, column)
    return Column(column.codes, column.values, Source(series.name, series.index))


def read_any_cells(series: pd.Series) -> Column:
    """Also read dicts, bytes and very long texts. They cannot be compared, but they can be counted."""
    try:
        return read_cells(series)
    except (TypeError, ValueError):
        return Column(*intern(map(_any_text, series.astype(object))))


def _any_text(cell: Any) -> str:
    try:
        return _cell_text(cell, _as_text)
    except TypeError:
        return repr(cell)


def _through(reader: Callable[[pd.Series], Any], series: pd.Series) -> pd.Series:
    cells = list(reader(series.copy()))
    if len(cells) != len(series):
        raise ValueError(f"reader returned {len(cells)} values for the {len(series)} rows of {series.name!r}.")
    return pd.Series(cells, index=series.index, name=series.name, dtype=object)


def _unpacked(series: pd.Series) -> pd.Series:
    """Return a sparse or dictionary-encoded column in the dtype of its values."""
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return series.sparse.to_dense() if dtype.kind == "f" else series.astype(object)
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind == "f":
        return series.astype(dtype.categories.dtype)
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return series.astype(pd.ArrowDtype(dtype.pyarrow_dtype.value_type))
    return series.astype(object) if isinstance(dtype, pd.ArrowDtype) and dtype.type is list else series


def _distinct_cells(series: pd.Series, as_text: Callable[[Any], str]) -> tuple[Array, list[Any]]:
    if series.dtype == object or getattr(series.dtype, "storage", None) == "python":
        with suppress(TypeError):  # A list has no hash.
            codes, cells = intern(series.to_numpy(object))
            # To a dict, True is 1, and a moment is the same in every zone.
            if {bool, int, dt.datetime, pd.Timestamp, tuple, frozenset}.isdisjoint(map(type, cells)):
                return codes, cells
        return intern(_cell_text(cell, as_text) for cell in series.to_numpy(object))
    codes, cells = pd.factorize(series, use_na_sentinel=False)
    # A float32 keeps its short spelling only as a NumPy scalar.
    narrow = cells.dtype.kind == "f" and cells.dtype.itemsize < 8
    return codes.astype(np.int32), list(cells.to_numpy(np.float32, na_value=np.nan)) if narrow else cells.tolist()


def _cell_text(cell: Any, as_text: Callable[[Any], str]) -> str:
    return as_one(map(as_text, cell)) if isinstance(cell, SEVERAL) else as_text(cell)


def _as_zoned_text(cell: Any) -> str:
    return str(cell) if isinstance(cell, dt.datetime) and cell.tzinfo is not None else _as_text(cell)


def _as_text(cell: Any) -> str:
    if type(cell) is int:
        return str(cell)
    if type(cell) is float and _SHORT_FLOAT.fullmatch(short := repr(cell)):  # As below, several times faster.
        return short.removesuffix(".0")
    if isinstance(cell, Enum) and isinstance(cell, str | int):  # It equals its value, but prints as its name.
        return _as_text(cell.value)
    if isinstance(cell, str):
        return str(cell)
    if not _is_single(cell):
        raise TypeError(type(cell).__name__)
    if pd.isna(cell):
        return ""
    if isinstance(cell, float | np.floating):
        # Ids become floats in a column with gaps: 60302.0 is 60302.
        return np.format_float_positional(cell, precision=None if cell % 1 == 0 else 12, trim="-")
    if isinstance(cell, Decimal):
        return format(cell.normalize(), "f")
    if isinstance(cell, dt.datetime | np.datetime64):
        return str(pd.Timestamp(cell).tz_localize(None)).removesuffix(" 00:00:00")
    return str(cell)


def _is_single(cell: Any) -> bool:
    if isinstance(cell, bytes | bytearray | memoryview):
        return False
    return isinstance(cell, Hashable) and not pd.api.types.is_list_like(cell)


def _refuse_non_text(series: pd.Series) -> None:
    for label, cell in series.items():
        for value in cell if isinstance(cell, SEVERAL) and getattr(cell, "shape", None) != () else [cell]:
            if not _is_single(value):
                cure = "Decode it with .str.decode()" if isinstance(value, bytes) else "Flatten it"
                held = type(cell).__name__ + ("" if value is cell else f" with a {type(value).__name__} in it")
                raise TypeError(
                    f"Column {series.name!r} holds a {held} in row {label!r}; "
                    f"only text, numbers, dates and lists of those can be compared. {cure} first."
                ) from None


def _refuse_many(series: pd.Series, column: Column) -> None:
    counts = np.array([value.count(SEPARATOR) + 1 for value in column.values])[column.codes]
    if counts[row := int(counts.argmax())] > MAX_CELL_VALUES:
        raise ValueError(
            f"Column {series.name!r} holds {counts[row]:,} values in row {series.index.tolist()[row]!r}; "
            f"the limit is {MAX_CELL_VALUES}. Keep fewer, or make one text of them with .str.join(' ')."
        )


def _refuse_long(series: pd.Series, column: Column) -> None:
    lengths = np.array(list(map(len, column.values)))[column.codes]
    row = int(lengths.argmax())
    raise ValueError(
        f"Column {series.name!r} holds {lengths[row]:,} characters in row {series.index.tolist()[row]!r}; "
        f"the limit is {MAX_CELL_CHARACTERS:,}. Shorten it with .str.slice(0, {MAX_CELL_CHARACTERS}) first."
    )
