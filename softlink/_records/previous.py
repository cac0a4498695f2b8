"""Read the ids of an earlier run. The stages know ids as whole numbers, and results show them as written."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, read_cells
from .._core.checks import pick, warn
from ..fields._profile import blanked, possible_placeholders
from ..fields._words import has_digit

NEW = -1  # In place of the id of a row that had none.
_HIGHEST_ID, _HIGHEST_EXACT_FLOAT = 2**62, 2**53
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")  # "007" is text.
_SERIAL = re.compile(r"(?P<prefix>.*?)(?P<number>[0-9]{1,18})", re.DOTALL)
_NEW_PREFIX = "new-"  # Where the earlier ids follow no pattern.


class TextIds(NamedTuple):
    """The text of each id: first the `earlier` ones, and then a prefix with a running number."""

    earlier: list[str]
    prefix: str
    first_number: int
    width: int

    @classmethod
    def of(cls, texts: list[str]) -> "TextIds":
        """Find the pattern that most of some distinct ids follow, and carry it on past them all."""
        serials = [found for found in map(_SERIAL.fullmatch, texts) if found]
        prefixes = Counter(found["prefix"] for found in serials)
        prefix = next((prefix for prefix, count in prefixes.items() if 2 * count > len(texts)), _NEW_PREFIX)
        numbers = [found["number"] for found in serials if found["prefix"].casefold() == prefix.casefold()]
        width = max((len(number) for number in numbers if number.startswith("0")), default=1)
        return cls(sorted(texts, key=_natural_order), prefix, max(map(int, numbers), default=0) + 1, width)

    def text(self, number: int) -> str:
        """Return the text of one id."""
        if number < len(self.earlier):
            return self.earlier[number]
        return f"{self.prefix}{self.first_number + number - len(self.earlier):0{self.width}}"


def _natural_order(text: str) -> tuple[str, int, str]:
    """Put "C-9" before "C-10"."""
    found = _SERIAL.fullmatch(text)
    return (found["prefix"], int(found["number"]), text) if found else (text, -1, text)


def as_written(ids: Array, texts: TextIds | None) -> Array:
    """Return ids as the user knows them. Among texts, `NEW` is None."""
    if texts is None:
        return ids
    distinct, at = np.unique(ids, return_inverse=True)
    return np.array([None if one == NEW else texts.text(one) for one in distinct.tolist()], object)[at]


class Previous(NamedTuple):
    """Each row's earlier id, and the first id that was never used."""

    ids: Array
    first_free: int
    texts: TextIds | None = None


def read_previous(table: pd.DataFrame, previous: Hashable | pd.Series) -> Previous | None:
    """Read the ids from a column, or from a Series that may also list rows that have since left."""
    if previous is None:
        return None
    if not isinstance(previous, pd.Series):
        return _read_ids(pick(table, previous, "previous", "left"), is_column=True)
    listed = _read_ids(previous, is_column=False)
    at = _places(previous.index.to_flat_index(), table.index.to_flat_index())
    return listed._replace(ids=np.append(listed.ids, NEW)[at])


def _places(listed: pd.Index, labels: pd.Index) -> Array:
    at: Array = listed.get_indexer(labels)
    if (repeated := labels.duplicated() & (at >= 0)).any():
        raise ValueError(
            f"previous names {labels[repeated].tolist()[0]!r}, which labels several rows of the table. "
            "Give the rows a unique index, or put the ids in a column and pass its name."
        )
    if len(listed) and len(labels) and (at < 0).all():
        warn(
            f"previous has none of the table's row labels (it has {listed[:1].tolist()[0]!r}, the table "
            f"{labels[:1].tolist()[0]!r}), so every row gets a new id. Index both by the same key."
        )
    return at


def _read_ids(series: pd.Series, is_column: bool) -> Previous:
    cells = read_cells(series).rewritten(lambda text: text.strip() if any(map(str.isalnum, text)) else "")
    cells = blanked(cells, possible_placeholders(cells))
    written = list(filter(None, cells.values))
    if all(map(_NUMBER.fullmatch, written)):
        ids = _whole_numbers(series, cells)
        return Previous(ids, int(ids.max(initial=NEW)) + 1)

    # A word such as "new" among serial numbers would join strangers, and so would a column that holds no ids.
    words, texts = [text for text in written if not has_digit(text)], TextIds.of(written)
    if words and (texts.prefix != _NEW_PREFIX or (is_column and len(words) == len(written))):
        _refuse(series, cells, words[0])
    numbers = {"": NEW} | {text: at for at, text in enumerate(texts.earlier)}
    return Previous(np.array([numbers[text] for text in cells.values], np.int64)[cells.codes], len(written), texts)


def _whole_numbers(series: pd.Series, cells: Column) -> Array:
    highest, numbers = _HIGHEST_EXACT_FLOAT if series.dtype.kind == "f" else _HIGHEST_ID, []
    for text in cells.values:
        digits = text.removesuffix(".0")
        if text and not (digits.isdecimal() and len(digits) < 20 and int(digits) <= highest):
            _refuse(series, cells, text, highest)
        numbers.append(int(digits) if text else NEW)
    return np.asarray(np.array(numbers, np.int64)[cells.codes])


def _refuse(series: pd.Series, cells: Column, text: str, highest: int = _HIGHEST_ID) -> NoReturn:
    [label] = series.index[[np.argmax(cells.codes == cells.values.index(text))]].tolist()
    raise ValueError(
        f"previous holds {text!r} in row {label!r}. Ids are whole numbers from 0 to {highest:,}, or text with a number "
        "in it, such as 'C-17'; leave them missing for new rows."
    )
