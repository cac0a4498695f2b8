"""What each row holds in a column or a field, as the hashes on which an entity's rows vote."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Ballot
from .._core.arrays import Array
from .._core.cells import Column, Reader, read_cells
from .._core.select import pick
from .._core.spelling import Spelling, survey
from .._preprocess import Plan, Records
from .._preprocess.reading import mixed_hashes, plain, value_hashes
from ..fields._placeholders import without_placeholders
from .driver import Linkage

FieldBallots: TypeAlias = list[tuple[tuple[Hashable, ...], Ballot]]
Clues: TypeAlias = Mapping[Hashable, Counter[str]]  # By column.

_NOT_TEXT = "biufcmM"  # Kinds of dtype.
# Marks that people add or drop at will. Those within numbers stay, and so do the likes of "A+" and "A-".
_loosened = partial(re.compile(r"[\s'\"()!?;]|(?<!\d)[.,:]|[.,:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])").sub, "")


def column_clues(series: pd.Series) -> Counter[str]:
    """Count what a column shows of its date order and decimal mark. Counts of partitions add up."""
    return Counter() if series.dtype.kind in _NOT_TEXT else survey(_cells(series), "auto")


def column_ballot(series: pd.Series, reader: Reader, clues: Counter[str] | None = None) -> Ballot:
    """Return the ballot of a column that may hold anything. A partition is read by the `clues` of the whole."""
    present = series.notna().to_numpy()
    if series.dtype.kind in _NOT_TEXT:
        value = spelling = np.where(present, pd.util.hash_pandas_object(series, index=False) | 1, np.uint64(0))
    else:
        cells = _cells(series)
        value = value_hashes(cells)
        tidiness = np.array(list(map(tidiness_of, cells.values)), np.uint64)[cells.codes]
        spelling = tidiness << np.uint64(62) | value >> np.uint64(2)
        if reader is not None:
            read = Spelling.of(clues or survey(cells, "auto"), series.name).apply(without_placeholders(cells))
            value = value_hashes(read.rewritten(lambda text: _loosened(plain(text))))
    # Where nothing reads as a value, a mark such as "--" is still more than no cell at all.
    return Ballot(value, spelling, (value != 0) + present / 2**10, np.zeros(len(series)))


def tidiness_of(text: str) -> int:
    """Rate a spelling from 0 to 3, to break ties: mixed case is best, and stray marks at the ends are worst."""
    return 2 * (text == text.strip(" \t\r\n.,;")) + (not (text.isupper() or text.islower()))


def _cells(series: pd.Series) -> Column:
    try:
        return read_cells(series)
    except (TypeError, ValueError):  # Lists, bytes and very long texts cannot be compared, but they can be counted.
        codes, texts = pd.factorize(series.astype(object).map(repr).where(series.notna(), ""))
        return Column(codes, texts.tolist())


def record_values(records: Records, plan: Plan) -> Array:
    """Return, by record and field, the `value` and the `fullness` that a ballot takes from the values as read."""
    facts = np.empty((len(records.fields[0].codes), len(plan.fields)), [("value", np.uint64), ("fullness", float)])
    for at, (fitted, read) in enumerate(zip(plan.fields, records.fields, strict=True)):
        facts["value"][:, at] = value_hashes(fitted.identities(Column(read.codes, read.values)))
        facts["fullness"][:, at] = np.array(list(map(fitted.kind.fullness, read.values)), float)[read.codes]
    return facts


def field_ballots(linkage: Linkage, table: pd.DataFrame) -> FieldBallots:
    """Return the columns and the ballot of each field of the one fitted table."""
    tables = linkage.scored.tables
    [records] = tables.left.parts
    values = record_values(records, tables.plan)[tables.left.record_of_row]
    return ballots_from(table, values, tables.plan, tables.options.reader, {})


def ballots_from(table: pd.DataFrame, values: Array, plan: Plan, reader: Reader, clues: Clues) -> FieldBallots:
    """Return the columns and the ballot of each field, given the `record_values` of each row."""
    ballots = []
    for fitted, read in zip(plan.fields, values.T, strict=True):
        names = fitted.columns(0)
        parts = [
            column_ballot(pick(table, name, "on", "left"), reader if len(names) > 1 else None, clues.get(name))
            for name in names
        ]
        spelling, filled = mixed_hashes([part.spelling for part in parts]), np.sum([part.filled for part in parts], 0)
        ballots.append((names, Ballot(read["value"], spelling, filled, read["fullness"])))
    return ballots
