"""What each row holds in a column or a field, as the hashes on which an entity's rows vote."""

import re
from collections.abc import Hashable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Votes
from .._core.cells import Column, Reader, read_cells
from .._core.select import pick
from .._core.spelling import Spelling, survey
from .._preprocess import Tables
from .._preprocess.reading import mixed_hashes, plain, value_hashes
from ..fields._placeholders import without_placeholders

FieldVotes: TypeAlias = list[tuple[tuple[Hashable, ...], Votes]]

_NOT_TEXT = "biufcmM"  # Kinds of dtype.
# Marks that people add or drop at will. Those within numbers stay, and so do the likes of "A+" and "A-".
_loosened = partial(re.compile(r"[\s'\"()!?;]|(?<!\d)[.,:]|[.,:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])").sub, "")


def column_votes(series: pd.Series, reader: Reader) -> Votes:
    """Return the votes of a column that may hold anything."""
    present = series.notna().to_numpy()
    if series.dtype.kind in _NOT_TEXT:
        value = spelling = np.where(present, pd.util.hash_pandas_object(series, index=False) | 1, np.uint64(0))
    else:
        cells = _cells(series)
        value = value_hashes(cells)
        tidiness = np.array(list(map(tidiness_of, cells.values)), np.uint64)[cells.codes]
        spelling = tidiness << np.uint64(62) | value >> np.uint64(2)
        if reader is not None:
            read = Spelling.of(survey(cells, "auto"), series.name).apply(without_placeholders(cells))
            value = value_hashes(read.rewritten(lambda text: _loosened(plain(text))))
    # Where nothing reads as a value, a mark such as "--" is still more than no cell at all.
    return Votes(value, spelling, (value != 0) + present / 2**10, np.zeros(len(series)))


def tidiness_of(text: str) -> int:
    """Rate a spelling from 0 to 3, to break ties: mixed case is best, and stray marks at the ends are worst."""
    return 2 * (text == text.strip(" \t\r\n.,;")) + (not (text.isupper() or text.islower()))


def _cells(series: pd.Series) -> Column:
    try:
        return read_cells(series)
    except (TypeError, ValueError):  # Lists, bytes and very long texts cannot be compared, but they can be counted.
        codes, texts = pd.factorize(series.astype(object).map(repr).where(series.notna(), ""))
        return Column(codes, texts.tolist())


def field_votes(tables: Tables, table: pd.DataFrame) -> FieldVotes:
    """Return the columns and the votes of each field, given the one table and its records."""
    votes_by_field = []
    for fitted, read in zip(tables.plan.fields, tables.left.records.fields, strict=True):
        names, codes = fitted.columns(0), read.codes[tables.left.record_of_row]
        value = value_hashes(fitted.identities(Column(read.codes, read.values)))[tables.left.record_of_row]
        fullness = np.array(list(map(fitted.kind.fullness, read.values)), float)[codes]
        reader = tables.spec.reader if len(names) > 1 else None
        parts = [column_votes(pick(table, name, "on", "left"), reader) for name in names]
        spelling, filled = mixed_hashes([part.spelling for part in parts]), np.sum([part.filled for part in parts], 0)
        votes_by_field.append((names, Votes(value, spelling, filled, fullness)))
    return votes_by_field
