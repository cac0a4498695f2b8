"""Narrow a record to the form in which it best meets another: one of a cell's values, in a script that both share.

A table's own records hold all their forms at once, which serves the search and the counts. A pair is compared as if
its two rows had held only these, so the model needs to know nothing of lists or scripts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, intern
from .._core.cells import Column
from .._core.hashes import numbered
from .._core.pairs import from_keys, pair_keys
from .._core.work import Work
from .._preprocess import Records, Table, Tables
from .._preprocess.records import Rows, Tokens
from ..fields._field import SCORE
from ..fields._scripts import in_common_script, romanised, script_of
from .columns import Comparison


class Narrowed(NamedTuple):
    """Pairs of records, none of which has several values in a field."""

    left: Records
    right: Records
    i: Array
    j: Array


def narrowed(tables: Tables, i: Array, j: Array, work: Work) -> Narrowed:
    """Return the records by which some pairs are compared. In most tables those are their own."""
    left, right = tables.left.records, tables.right.records
    fields = [(mine.column, theirs.column) for mine, theirs in zip(left.fields, right.fields, strict=True)]
    has_forms = [
        fitted.romanises or mine.has_several or theirs.has_several
        for fitted, (mine, theirs) in zip(tables.plan.fields, fields, strict=True)
    ]
    if not any(has_forms) or not len(i):
        return Narrowed(left, right, i, j)
    forms = [
        _closest(tables, at, mine.take(i), theirs.take(j), work) if has_forms[at] else (mine.take(i), theirs.take(j))
        for at, (mine, theirs) in enumerate(fields)
    ]
    a, i = _records(tables, tables.left, i, [mine for mine, _ in forms], work)
    b, j = _records(tables, tables.right, j, [theirs for _, theirs in forms], work)
    return Narrowed(a, b, i, j)


def _closest(tables: Tables, at: int, mine: Column, theirs: Column, work: Work) -> tuple[Column, Column]:
    """Return the two forms by which each pair is compared in one field, given its two cells."""
    fitted = tables.plan.fields[at]
    back, keys = numbered(pair_keys(mine.codes, theirs.codes))
    a, b = (Column(codes, column.values) for codes, column in zip(from_keys(keys), (mine, theirs), strict=True))
    if a.has_several or b.has_several:
        rewrite, frequencies = romanised if fitted.romanises else None, tables.counts.fields[at][SCORE]
        a, b = Comparison([a, b], fitted.measure, work.quiet(), frequencies=frequencies, rewrite=rewrite).closest()
    if fitted.romanises:
        a, b = _in_common_scripts(a, b)
    return Column(a.codes[back], a.values), Column(b.codes[back], b.values)


def _in_common_scripts(mine: Column, theirs: Column) -> tuple[Column, Column]:
    scripts = intern(map(script_of, [*mine.values, *theirs.values]))[0]
    at = np.flatnonzero(scripts[mine.codes] != scripts[len(mine.values) + theirs.codes])
    forms = list(map(in_common_script, mine.take(at).texts(), theirs.take(at).texts()))

    def with_forms(column: Column, side: int) -> Column:
        numbers, values = intern([*column.values, *(pair[side] for pair in forms)])
        codes = numbers[column.codes]
        codes[at] = numbers[len(column.values) :]
        return Column(codes, values)

    return with_forms(mine, 0), with_forms(theirs, 1)


def _records(tables: Tables, table: Table, records: Array, forms: list[Column], work: Work) -> tuple[Records, Array]:
    """Make records of the distinct forms that some of a table's take, and return the place of each."""
    places = records
    for column in forms:
        places = pd.factorize(pair_keys(places, column.codes))[0].astype(np.int32)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1))
    plan = tables.plan
    tokens = Tokens.of(Rows(forms, forms), firsts, np.ones(len(firsts)), [], plan, None, work.quiet())
    fingerprints = table.fingerprints[records[firsts]]
    found = Records.of(tokens, tables.counts, fingerprints, table.records.other, plan, work.quiet())
    return replace(
        found, text=found.text.with_qualifiers(table.records.text.keys[table.records.text.qualifies])
    ), places
