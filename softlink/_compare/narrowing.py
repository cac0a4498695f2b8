"""Narrow a record to the form in which it best meets another: one of a cell's values, in a script that both share.

A table's own records hold all their forms at once, which serves the search and the counts. A pair is compared as if
its two rows had held only these, so the model needs to know nothing of lists or scripts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column
from .._core.pairs import pair_keys
from .._core.work import Work
from .._preprocess import Records, Table, Tables, closest_forms
from .._preprocess.records import Rows, Tokens
from ..fields._field import SCORE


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
    forms = [(mine.take(i), theirs.take(j)) for mine, theirs in fields]
    for at in np.flatnonzero(has_forms):
        forms[at] = closest_forms(tables.plan.fields[at], tables.counts.fields[at][SCORE], *forms[at], work)
    a, i = _records(tables, tables.left, i, [mine for mine, _ in forms], work)
    b, j = _records(tables, tables.right, j, [theirs for _, theirs in forms], work)
    return Narrowed(a, b, i, j)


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
