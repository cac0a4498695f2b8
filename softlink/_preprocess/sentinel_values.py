"""Sentinel values stand in for missing ones, as the phone number does that a clerk types to get past a form.

They are known by the many unlike rows that share them. Each step counts within one table, and the counts add up.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from .._core.arrays import Array, group_by
from .._core.cells import Column
from ..fields import Role
from ..fields._field import ValueTally
from ..fields._fitted import FittedField
from ..fields._words import Words

# Rows are alike if a word is in half of them, and in a share of all other rows that is this much smaller.
_LEAD = 0.4
_USUAL_QUANTILE = 0.75
_FEWEST_ROWS = 3


def value_counts(column: Column) -> Counter[str]:
    """Count the rows with each value of one field."""
    counts = Counter(dict(zip(column.values, column.counts.tolist(), strict=True)))
    del counts[""]
    return counts


def suspect_values(fitted: FittedField, tables: list[Counter[str]]) -> tuple[dict[str, int], dict[str, int]]:
    """Return the values that nothing real has, and those that are too common for their field, with their rows."""
    counts = _added(tables)
    sure = {value: counts.pop(value) for value in sorted(filter(fitted.kind.is_placeholder, counts))}
    tallies = value_tallies(counts).items()
    return sure, {value: tally.rows for value, tally in tallies if fitted.kind._may_be_sentinel(value, tally)}


def value_tallies(counts: Counter[str]) -> dict[str, ValueTally]:
    """Set each value that several rows have beside the others of its column."""
    if len(counts) < 2:
        return {}
    sizes = np.sort(np.fromiter(counts.values(), np.int64))
    usual, filled = int(np.quantile(sizes, _USUAL_QUANTILE, method="lower")), int(sizes.sum())
    second, first = sizes[-2:].tolist()
    common = ((value, rows) for value, rows in counts.items() if rows >= _FEWEST_ROWS)
    return {value: ValueTally(rows, usual, second if rows == first else first, filled) for value, rows in common}


def _added(parts: Iterable[Counter[str]]) -> Counter[str]:
    """Add up counts."""
    total = Counter[str]()
    for part in parts:
        total.update(part)
    return total


@dataclass(frozen=True)
class Context:
    """How many rows hold each word of the other fields. The key "" counts the rows that hold any."""

    everywhere: Counter[str]
    beside: dict[str, Counter[str]]  # Among the rows with each suspect value.


def context_of(suspected: list[str], at: int, fields: list[FittedField], values: list[Column]) -> Context:
    """Count the words that go with the suspect values of field `at`."""
    column, rows = values[at], len(values[at].codes)
    others = [n for n, other in enumerate(fields) if n != at and other.in_text]
    words = Words.side_by_side([fields[n].words(values[n].values).take(values[n].codes) for n in others], rows)
    bags = words.having(Role.WORD, Role.MARKER).bags()

    def counted(some: Array) -> Counter[str]:
        ids, counts = np.unique(bags.ids[bags.entries(some)], return_counts=True)
        held = dict(zip(map(bags.tokens.__getitem__, ids.tolist()), counts.tolist(), strict=True))
        return Counter(held | {"": int(np.count_nonzero(bags.lengths[some]))})

    starts, order = group_by(column.codes, len(column.values))
    wanted, beside = set(suspected), {value: Counter[str]() for value in suspected}
    for code in compress(count(), map(wanted.__contains__, column.values)):
        beside[column.values[code]] = counted(order[starts[code] : starts[code + 1]])
    return Context(counted(np.arange(rows)), beside)


def shared_by_unlike_rows(tables: list[Context]) -> frozenset[str]:
    """Return the suspect values whose rows have no word of their own in common."""
    everywhere = _added(table.everywhere for table in tables)
    beside = {value: _added(table.beside[value] for table in tables) for value in tables[0].beside}
    return frozenset(
        value for value, words in beside.items() if words[""] >= _FEWEST_ROWS and not _alike(words, everywhere)
    )


def _alike(words: Counter[str], everywhere: Counter[str]) -> bool:
    rows, other_rows = words[""], max(everywhere[""] - words[""], 1)
    return any(
        2 * held >= rows and held / rows - (everywhere[word] - held) / other_rows >= _LEAD
        for word, held in words.items()
        if word
    )
