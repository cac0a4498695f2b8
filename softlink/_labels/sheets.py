"""Read a table of answers as it comes back from a spreadsheet: sorted, filtered, partly answered, with notes."""

import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, read_cells
from .._core.checks import pick
from .._core.pairs import GIVEN, SIDES, Pairs
from .._core.work import once
from .._records import ColumnSpec
from .keys import Key, contents, find_rows, has_content, row_tags, tags_of_labels

ANSWER, KEY, KEY_COLUMNS = "match", "pair_key", "key_columns"
UNSURE = "unsure"

# A spreadsheet saves True and False in its own language: German, French, Spanish, Italian, Portuguese or Dutch.
_ANSWERS = {
    **dict.fromkeys("true 1 1.0 yes y wahr vrai verdadero vero verdadeiro waar".split(), True),
    **dict.fromkeys("false 0 0.0 no n falsch faux falso onwaar".split(), False),
    **dict.fromkeys(["", UNSURE], None),
}
_BETWEEN_NAMES = " + "  # In a cell of `KEY_COLUMNS`.
_LONGEST_TEXT = 32_767  # In a cell of a spreadsheet.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Side:
    """One of the two tables of a pair, and how its rows are known."""

    number: int  # 0 for the left one, 1 for the right.
    table: pd.DataFrame
    spec: ColumnSpec
    twin: "Side | None" = None  # The other side, if it is the same table.

    @once
    def content(self) -> Array:
        """Return a hash of each row's compared values."""
        if self.twin is not None:
            return self.twin.content()
        *_, content = contents(read_cells(series, self.spec.reader) for series in self.compared)
        return content

    @property
    def index(self) -> pd.Index:
        """The row labels."""
        return self.table.index

    @property
    def compared(self) -> list[pd.Series]:
        """The columns that keys are made of, in their order."""
        return list(chain(*self.spec.compared(self.table, self.number, as_named=True)))

    def heading(self, name: Hashable) -> str:
        """Return the heading under which a sheet shows a column."""
        return f"{name}_{SIDES[self.number]}"


class Sides(NamedTuple):
    """Both tables. With `one_table` they are the same."""

    left: Side
    right: Side
    one_table: bool

    @classmethod
    def of(cls, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None) -> "Sides":
        """Describe one table or two."""
        mine = Side(0, left, spec)
        return cls(mine, Side(1, left, spec, mine) if right is None else Side(1, right, spec), right is None)


def escaped(text: str) -> str:
    """Return text as an .xlsx file must hold it. A spreadsheet would show a bare "_x0020_" as a space."""
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def _spelled(value: object) -> str:
    return "" if pd.isna(value) is True else str(value).strip().casefold()


def printable(text: str) -> str:
    """Return text that a cell of a spreadsheet can hold."""
    text = _UNPRINTABLE.sub(" ", text)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def usual_spelling(value: object) -> str:
    """Return any way to write yes or no as "True" or "False", and other text without its case and margins."""
    text = _spelled(value)
    return text if _ANSWERS.get(text) is None else str(_ANSWERS[text])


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


def _as_retyped(heading: object) -> str:
    """Leave out of a heading what a person or a file may change."""
    return "_".join(printable(_spelled(heading)).lstrip("'").split())


def places_called(name: str, headings: Iterable[Hashable]) -> list[int]:
    """Return the place of each heading that is `name`, however it has been retyped."""
    wanted = _as_retyped(name)
    return [at for at, heading in enumerate(headings) if _as_retyped(heading) == wanted]


def column_called(name: str, table: pd.DataFrame) -> pd.Series | None:
    """Find a column whose heading may have been retyped, or that `index_col` has put in the index.

    Several such columns, as `pd.concat` makes of "match" and "Match", are read as one.
    """
    columns = [table.iloc[:, at] for at in places_called(name, table.columns)]
    if not columns:
        return pd.Series(table.index.get_level_values(name), table.index) if name in table.index.names else None
    if len(columns) == 1:
        return columns[0]
    merged = []
    for label, *cells in zip(table.index, *columns, strict=True):
        texts = set(map(usual_spelling, cells)) - {""}
        if len(texts) > 1:
            raise ValueError(
                f"Several columns are called {name!r}, and they differ in row {label}. Rename all but one."
            )
        merged.append(texts.pop() if texts else "")
    return pd.Series(merged, table.index, object)


def texts_called(name: str, table: pd.DataFrame) -> list[str]:
    """Return the cells of a column without their case and margins. They are empty if there is no such column."""
    column = column_called(name, table)
    return [""] * len(table) if column is None else list(map(_spelled, column.tolist()))


def labelled_columns(pairs: pd.DataFrame) -> list[tuple[str, list[Any]]]:
    """Return the headings and values of a table of pairs, its row labels first."""
    labels = [
        (f"{name}_" if places_called(str(name), pairs.columns) else str(name), pairs.index.get_level_values(level))
        for level, name in enumerate(pairs.index.names)
        if name is not None
    ]
    return [(str(name), values.tolist()) for name, values in [*labels, *pairs.items()]]


def write_keys(origins: list[str], rows: Pairs, sides: Sides) -> list[str]:
    """Return the key of each pair of rows."""
    left = row_tags(sides.left.content(), sides.left.index, rows[0])
    right = row_tags(sides.right.content(), sides.right.index, rows[1])
    return list(map(str, map(Key, origins, left.tolist(), right.tolist())))


def as_questions(table: pd.DataFrame, answered_only: bool = False) -> pd.DataFrame:
    """Turn the rows of a lookup into pairs with keys, each with its partner. Any other table stays as it is."""
    if KEY in table.columns or not {"right", "status"} <= set(table.columns):
        return table
    if answered_only:
        table = table[read_answers("labels", column_called(ANSWER, table)).notna().to_numpy()]
    if table["right"].isna().any():
        raise ValueError(
            f"Row {table.index[table['right'].isna()].tolist()[0]!r} of the lookup has no partner to ask about. "
            "Pass only rows that have one, such as found[found['status'] == 'doubtful']."
        )
    indexes, tags = [table.index.to_flat_index(), pd.Index(table["right"], tupleize_cols=False)], []
    for side, index in zip(SIDES, indexes, strict=True):
        if not (shown := [series for name, series in table.items() if re.search(f"_{side}_*$", str(name))]):
            raise ValueError(
                f"The lookup has lost its columns that end in '_{side}', by which rows are known. Keep them."
            )
        *_, content = contents(read_cells(series, "auto") for series in shown)
        tags.append(tags_of_labels(content, index).tolist())
    questions = table.drop(columns="right").assign(
        **{KEY: [str(Key(GIVEN, *pair)) for pair in zip(*tags, strict=True)]}
    )
    if column_called(ANSWER, table) is None:
        questions[ANSWER] = None
    return questions.set_axis(pd.MultiIndex.from_arrays(indexes, names=[table.index.name or "left", "right"]))


def read_keys(argument: str, sheet: pd.DataFrame) -> list[Key | None]:
    """Return the key of each row, or None where it has none. Refuse a key that has been typed over."""
    texts = texts_called(KEY, sheet)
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
    ways = [side.content(), *_earlier_contents(sheet, side)]
    return np.asarray(np.any([has_content(content, tags) for content in ways], axis=0))


def _rows_of_tags(tags: Array, sheet: pd.DataFrame, side: Side) -> Array:
    rows = find_rows(side.content(), side.index, tags)
    earlier = _earlier_contents(sheet, side)
    while (rows < 0).any() and (content := next(earlier, None)) is not None:
        rows[rows < 0] = find_rows(content, side.index, tags[rows < 0])
    return rows


def key_columns(headings: list[str], sides: Sides) -> str:
    """Name the columns that new keys are made of, unless a sheet with these headings shows them first."""
    compared = [(side, [series.name for series in side.compared]) for side in (sides.left, sides.right)]
    if all(any(order[: len(names)] == names for order in _shown_orders(headings, side)) for side, names in compared):
        return ""
    return _BETWEEN_NAMES.join(side.heading(name) for side, names in compared for name in names)


def _earlier_contents(sheet: pd.DataFrame, side: Side) -> Iterator[Array]:
    """Yield the rows' contents for each set of columns that may have been compared when a sheet was made.

    Those are the first columns that it shows, or those that it names in `KEY_COLUMNS`.
    """
    named = column_called(KEY_COLUMNS, sheet)
    lists = [] if named is None else [str(names).split(_BETWEEN_NAMES) for names in named.dropna().unique()]
    for headings in [list(sheet.columns), *lists]:
        for names in _shown_orders(headings, side):
            yield from contents(_read_columns(names, side))


def _shown_orders(headings: Iterable[Hashable], side: Side) -> list[list[Hashable]]:
    """Return the table's columns as some headings show them, and again without the one that may be the row label."""
    names: dict[Hashable, Hashable] = {}
    for name in [*(name for name in side.index.names if name is not None), *side.table.columns]:
        heading = side.heading(name)
        # pandas numbers a repeated heading, and shows the escapes of a workbook that no spreadsheet has saved.
        for spelling in (_as_retyped(heading), f"{heading}.1", escaped(heading)):
            names.setdefault(spelling, name)
        names[heading] = name
    spellings = (heading if heading in names else _as_retyped(heading) for heading in headings)
    shown = [names[heading] for heading in spellings if heading in names]
    if side.index.name not in shown:
        return [shown]
    label = shown.index(side.index.name)
    return [shown[:label] + shown[label + 1 :], shown]


def _read_columns(names: list[Hashable], side: Side) -> Iterator[Column]:
    with suppress(TypeError, ValueError):  # A column that cannot be read was shown on request, and is in no key.
        for name in names:
            yield read_cells(pick(side.table, name, "labels", SIDES[side.number]), side.spec.reader)
