"""The columns of `same_if`. A value that is wrongly taken for an id joins strangers, so they are read with care."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from .._core.cells import MAX_CELL_VALUES, SEPARATOR, Column, as_one
from .._core.normalize import normalize
from .._core.spelling import Spelling
from .._core.warn import warn
from ..fields import Field
from ..fields._fitted import FittedField
from ..fields._infer import infer
from ..fields._placeholders import blanked, without_placeholder_ids
from ..fields._profile import ColumnProfile
from ..fields._words import has_digit
from .sentinel_values import context_of, shared_by_unlike_rows, value_counts, value_tallies

_JOINER = re.compile(r"[;,|\n]| / ")
_COMPOSITE_SHARE = 0.9  # If more of a column's codes have several parts, each is one code, such as "2024|0017".
# As in "Gv7qJ", which nobody types: a capital after a small letter, and no word.
_is_scrambled = re.compile(r"(?!.*[a-z]{4})\S*[a-z]\S*[A-Z]\S*").fullmatch
_SCRAMBLED_SHARE = 0.25
# A shared value towers if it has this many rows, and so many times those of the next, among at least so many values.
_TOWERING_ROWS, _TOWERING_LEAD, _FEWEST_OTHERS = 20, 4, 5
_SHORTEST_FILLER = 5  # Characters. Shorter ones, such as 1111, may be running numbers.
# Words are out of place if at most this share of the values are words, and of those that only one row has.
_WORD_SHARE, _LONE_WORD_SHARE = 0.25, 0.05
_FEWEST_TO_JUDGE = 5  # Fewer rows may look alike by chance, so such a word in them is always a placeholder.
_VALUES_SHOWN = 3


@dataclass(frozen=True)
class Identifier:
    """How one column of `same_if` is read, alike in both tables and in any later rows."""

    kind: Field  # It knows how values are joined in one cell, and which are placeholders.
    splits: bool
    keeps_case: bool

    @classmethod
    def of(cls, name: Hashable, tables: list[Column]) -> "Identifier":
        """Settle that by the column's cells in each table."""
        profiles = [ColumnProfile.of(name, column, "auto") for column in tables]
        kind, values = (
            infer(profiles)._over(Field(name), Field(name)),
            [value for profile in profiles for value in profile.values],
        )
        joined = sum(bool(_JOINER.search(value)) for value in values)
        is_composite = kind.holds == "code" and joined > _COMPOSITE_SHARE * len(values)
        # The id in a web address is its last part.
        scrambled = sum(bool(_is_scrambled(value.rpartition("/")[2])) for value in values)
        keeps_case = scrambled > _SCRAMBLED_SHARE * len(values) and kind.holds != "email"
        return cls(kind, kind._may_be_several is not None and not is_composite, keeps_case)

    def read(self, cells: Column, clues: Counter[str]) -> Column:
        """Return each row's values, without those that are placeholders wherever they stand."""
        cells = cells.rewritten(self._split) if self.splits else cells
        spelling = replace(Spelling.of(clues, None), numeric=True)  # Numbers may have been hidden in joined cells.
        return cells.each_value(lambda single: self._read_single(single, spelling))

    def _split(self, cell: str) -> str:
        if not _JOINER.search(cell):
            return cell
        values = [value for part in cell.split(SEPARATOR) for value in self.kind.split(part)]
        return as_one(values) if len(values) <= MAX_CELL_VALUES else cell

    def _read_single(self, cells: Column, spelling: Spelling) -> Column:
        values = spelling.apply(without_placeholder_ids(cells)).rewritten(self._evened)
        if type(self.kind).is_placeholder is Field.is_placeholder:
            return values
        return values.rewritten(lambda value: "" if self.kind.is_placeholder(self.kind.read(value)) else value)

    def _evened(self, text: str) -> str:
        text = " ".join(normalize(text).split()) if any(map(str.isalnum, text)) else ""
        return text if self.keeps_case else text.casefold()


def without_common_placeholders(
    identifier: Identifier, tables: list[Column], fields: list[FittedField], values: list[list[Column]]
) -> list[Column]:
    """Make missing the values that many unlike rows share, given the column and the compared fields of each table."""
    counts = sum((value_counts(column.exploded()[1]) for column in tables), Counter[str]())
    words = _stray_words(counts)
    found = {word for word in words if counts[word] < _FEWEST_TO_JUDGE}
    if suspects := sorted((words | _towering(counts) | _fillers(identifier.kind, counts)) - found):
        found |= _of_unlike_rows(suspects, identifier, tables, fields, values)
    if not found:
        return tables
    listed = [f"{value!r} in {counts[value]:,} rows" for value in sorted(found, key=lambda one: (-counts[one], one))]
    warn(
        f"same_if={identifier.kind.columns[0]!r} joins no rows by values that look like placeholders "
        f"({', '.join(listed[:_VALUES_SHOWN])}). Make them missing or, if they are real ids, pass reader=None."
    )
    return [column.each_value(lambda single: blanked(single, found)) for column in tables]


def _of_unlike_rows(
    suspects: list[str],
    identifier: Identifier,
    tables: list[Column],
    fields: list[FittedField],
    values: list[list[Column]],
) -> frozenset[str]:
    """Judge rows only by the first field of words and by the most varied, for strangers may share a town."""
    worded = [at for at, one in enumerate(fields) if one.in_text and one.field.columns != identifier.kind.columns]
    if not worded:
        return frozenset()
    most_varied = max(worded, key=lambda at: sum(len(own[at].values) for own in values))
    unlike = frozenset(suspects)
    for at in {worded[0], most_varied}:
        sides = zip(values, tables, strict=True)
        unlike &= shared_by_unlike_rows([context_of(suspects, 1, [fields[at]], [own[at], ids]) for own, ids in sides])
    return unlike


def _stray_words(counts: Counter[str]) -> set[str]:
    """Return the words, such as "refused", that rows share in a column of numbers, codes or addresses."""
    words = {value for value in counts if not has_digit(value) and "@" not in value and "." not in value}
    shared = {value for value in words if counts[value] > 1}
    lone_values = sum(rows == 1 for rows in counts.values())
    is_stray = len(words) <= _WORD_SHARE * len(counts) and len(words - shared) <= _LONE_WORD_SHARE * lone_values + 1
    return shared if is_stray else set()


def _towering(counts: Counter[str]) -> set[str]:
    """Return the values that lie above a wide gap in the numbers of rows."""
    sizes = np.sort(np.fromiter(counts.values(), np.int64))[_FEWEST_OTHERS - 1 :]
    above_gaps = sizes[1:][sizes[1:] >= np.maximum(_TOWERING_LEAD * sizes[:-1], _TOWERING_ROWS)]
    return {value for value, rows in counts.items() if rows >= above_gaps[0]} if len(above_gaps) else set()


def _fillers(kind: Field, counts: Counter[str]) -> set[str]:
    """Return the values that would be too common in a compared column of this kind, as 1900-01-01 may be."""
    if type(kind)._may_be_sentinel is Field._may_be_sentinel:
        return set()
    tallies = value_tallies(counts).items()
    suspects = (value for value, tally in tallies if kind._may_be_sentinel(kind.read(value), tally))
    return {value for value in suspects if len(value) >= _SHORTEST_FILLER}
