"""The whole stage: from the cells of one table or two to their distinct records, weighted alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column
from .._core.pairs import NO_PAIRS, Pairs, components, pairs_with_first
from .._core.work import Work
from ..fields import Code, Date, Email, Number, Phone, Url
from .blocking_keys import gram_length
from .plan import Plan, idle_fields, make_plan, with_sentinel_values
from .reading import Clues, Previous, Reading, mixed_hashes, value_hashes
from .records import Counts, Records, Rows, Tokens
from .rules import Near, Rule, Unique, limit_rule
from .spec import ColumnSpec
from .values import by_field

# These know best when two cells are one value. The others drop what may tell values apart, as in "A+" and "A-".
_EXACT_FIELDS = (Code, Date, Email, Number, Phone, Url)


class Mode(Enum):
    """How the tables at hand stand to those on which the model was fitted."""

    FITTED = "the fitted tables"
    LOOKUP = "new rows against the fitted reference"
    NEW_TABLES = "new tables on both sides"


@dataclass(frozen=True)
class Grouping:
    """Which rows are copies of each other. Each set of copies is a record, numbered in order of first appearance."""

    record_of_row: Array
    first_rows: Array  # This and the next three are by record.
    copies: Array
    fingerprints: Array  # A hash of the content; 0 for a record that can link to nothing.
    blocks: Array  # Empty without blocks.
    rules: list[Rule]  # By record.
    row_blocks: Array
    identifiers: Array  # A row for each column of `same_if`: a hash of each record's value, or 0 if it has none.

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.record_of_row)

    @property
    def size(self) -> int:
        """The number of records."""
        return len(self.copies)

    @property
    def sources(self) -> Array | None:
        """Each record's value in the `one_per` column as a hash, or 0 where it is missing."""
        return next((rule.codes for rule in self.rules if isinstance(rule, Unique)), None)

    @cached_property
    def is_identified(self) -> Array:
        """Mark the records with a value of `same_if`."""
        return np.asarray(self.identifiers.any(axis=0))

    @cached_property
    def entities(self) -> Array | None:
        """A number for each record, which those share that `same_if` joins. None if it says nothing."""
        if not self.is_identified.any():
            return None
        i, j = np.hstack([pairs_with_first(values, values != 0) for values in self.identifiers])
        return components(self.size, (i, j))

    @property
    def entity_of_row(self) -> Array:
        """A number for each row, which those share that `same_if` joins."""
        own = np.arange(self.size, self.size + self.rows)
        if self.entities is None:
            return own
        return np.where(self.is_identified[self.record_of_row], self.entities[self.record_of_row], own)

    @cached_property
    def choices(self) -> Array:
        """How many different partners the copies of each record are."""
        return self.copies if self.entities is None else np.where(self.is_identified, 1, self.copies)


@dataclass(frozen=True)
class Table(Grouping):
    """A table's records, ready to be searched and compared."""

    records: Records
    clues: tuple[Clues, Clues]
    previous: Previous | None


@dataclass(frozen=True)
class Tables:
    """The records of both sides, weighted alike. With one table, `right` is `left`."""

    spec: ColumnSpec  # With the fields that the plan has settled.
    mode: Mode
    left: Table
    right: Table
    plan: Plan
    counts: Counts
    gram_length: int

    @property
    def one_table(self) -> bool:
        """Whether a table is compared with itself."""
        return self.right is self.left

    def are_same(self, i: Array, j: Array) -> Array:
        """Mark the pairs of records that `same_if` makes one entity, whatever the rules say."""
        left, right = self.left, self.right
        if left.entities is None:
            return np.zeros(len(i), bool)
        if self.one_table:
            return np.asarray((left.entities[i] == left.entities[j]) & left.is_identified[i])
        mine = left.identifiers[:, i]
        return np.asarray(((mine == right.identifiers[:, j]) & (mine != 0)).any(axis=0))

    def record_pairs(self, rows: Pairs) -> Pairs:
        """Return the records of pairs of rows."""
        i, j = self.left.record_of_row[rows[0]], self.right.record_of_row[rows[1]]
        return (np.maximum(i, j), np.minimum(i, j)) if self.one_table else (i, j)


def preprocess(
    readings: list[Reading],
    spec: ColumnSpec,
    work: Work,
    labelled: Pairs = NO_PAIRS,
    plan: Plan | None = None,
    noisy: Sequence[int] = (),
    mode: Mode = Mode.FITTED,
) -> Tables:
    """Turn the cells of one table or two into distinct records, with their tokens, blocking keys and frequencies.

    Without a `plan` a new one is made, which leaves out the `noisy` fields. The rows of `labelled` pairs are not
    merged with their copies.
    """
    is_new = plan is None
    if plan is None:
        plan, readings = make_plan(spec, readings)
        plan = plan.with_idle([*idle_fields(plan.fields, readings), *noisy])
    values = [read_values(reading, plan, side) for side, reading in enumerate(readings)]
    if is_new:
        plan = with_sentinel_values(plan, values)

    # Each list is popped as it is used, which frees its memory.
    rows = [Rows.of(values.pop(0), plan) for _ in readings]
    apart = [np.concatenate(labelled)] if len(readings) == 1 else labelled
    groupings = [_grouping(*table, plan, spec) for table in zip(readings, rows, apart, strict=True)]
    q = gram_length(sum(grouping.size for grouping in groupings))
    tokens = [_tokens(rows.pop(0), grouping, plan, q, work) for grouping in groupings]
    counts = Counts.total([table.counts() for table in tokens])
    others = [None] if len(readings) == 1 else [1, 0]
    tables = [
        _table(tokens.pop(0), grouping, reading, counts, other, plan, work)
        for grouping, reading, other in zip(groupings, readings, others, strict=True)
    ]
    return Tables(plan.settled(spec), mode, tables[0], tables[-1], plan, counts, q)


def preprocess_lookup(reading: Reading, fitted: Tables, work: Work, labelled: Pairs = NO_PAIRS) -> Tables:
    """Return the fitted tables with new rows on the left, which are weighted by the fitted counts."""
    rows = Rows.of(read_values(reading, fitted.plan, 0), fitted.plan)
    grouping = _grouping(reading, rows, labelled[0], fitted.plan, fitted.spec)
    tokens = _tokens(rows, grouping, fitted.plan, fitted.gram_length, work)
    table = _table(tokens, grouping, reading, fitted.counts, -1, fitted.plan, work)
    return replace(fitted, mode=Mode.LOOKUP, left=table)


def without_spent_keys(tables: Tables) -> Tables:
    """Free what the search needed. Only a reference is searched again, and its index is rebuilt for that."""
    right = replace(tables.right, records=tables.right.records.without_index())
    left = right if tables.one_table else replace(tables.left, records=tables.left.records.without_keys())
    return replace(tables, left=left, right=right)


def read_values(reading: Reading, plan: Plan, side: int) -> list[Column]:
    """Return the value of each row in each field. Sentinel values are still among them."""
    cells, widths = reading.compared, [len(fitted.columns(side)) for fitted in plan.fields]
    columns = zip(plan.fields, by_field(widths, cells.columns), by_field(widths, cells.spellings), strict=True)
    return [fitted.read(own, spelled) for fitted, own, spelled in columns]


def _grouping(reading: Reading, rows: Rows, apart: Array, plan: Plan, spec: ColumnSpec) -> Grouping:
    fingerprints, row_blocks, parting = rows.fingerprints(), reading.row_blocks, _parting(spec)
    content = mixed_hashes([fingerprints, *([row_blocks] if spec.blocks else []), *reading.row_values[:parting]])
    is_in_block = row_blocks != 0 if spec.blocks else True
    fingerprints = np.where((fingerprints != 0) & is_in_block, content, np.uint64(0))
    ruled_values = _ruled_values(reading, rows, plan, spec)
    identifiers = np.array(ruled_values[parting:], np.uint64).reshape(len(spec.same_if), len(content)) * is_in_block
    keys = mixed_hashes([content, *identifiers]).copy()
    keys[apart] = pd.util.hash_array(keys[apart]) ^ pd.util.hash_array(apart.astype(np.int64) + 1)
    record_of_row = pd.factorize(keys)[0].astype(np.int32)
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(record_of_row), prepend=-1))
    return Grouping(
        record_of_row=record_of_row,
        first_rows=first_rows,
        copies=np.bincount(record_of_row),
        fingerprints=fingerprints[first_rows],
        blocks=row_blocks[first_rows] if len(row_blocks) else row_blocks,
        rules=_record_rules(row_blocks, ruled_values[:parting], rows, first_rows, plan, spec),
        row_blocks=row_blocks,
        identifiers=identifiers[:, first_rows],
    )


def _parting(spec: ColumnSpec) -> int:
    """Return how many of a reading's `row_values` belong to rules that part rows. Those of `same_if` follow."""
    return len(spec.ruled) - len(spec.blocks) - len(spec.same_if)


def _tokens(rows: Rows, grouping: Grouping, plan: Plan, q: int, work: Work) -> Tokens:
    return Tokens.of(rows, grouping.first_rows, grouping.copies, grouping.rules, plan, q, work)


def _table(
    tokens: Tokens, grouping: Grouping, reading: Reading, counts: Counts, other: int | None, plan: Plan, work: Work
) -> Table:
    records = Records.of(tokens, counts, grouping.fingerprints, other, plan, work)
    return Table(**vars(grouping), records=records, clues=reading.clues, previous=reading.previous)


def _ruled_values(reading: Reading, rows: Rows, plan: Plan, spec: ColumnSpec) -> list[Array]:
    """Return a reading's `row_values`. A column that an exact field compares is read as that field reads it."""
    exact = {
        fitted.columns(side): at
        for at, fitted in enumerate(plan.fields)
        for side in (0, 1)
        if isinstance(fitted.kind, _EXACT_FIELDS)
    }
    values = []
    for (keyword, column), codes in zip(spec.ruled[len(spec.blocks) :], reading.row_values, strict=True):
        if keyword == "must_agree" and (column,) in exact:
            codes = _exact_values(rows, exact[column,], plan)
        elif keyword == "same_if" and (column,) in exact and not plan.fields[exact[column,]].is_idle:
            codes = _exact_values(rows, exact[column,], plan) * (codes != 0)
        values.append(codes)
    return values


def _record_rules(
    row_blocks: Array, values: list[Array], rows: Rows, first_rows: Array, plan: Plan, spec: ColumnSpec
) -> list[Rule]:
    """Return the rules for the records of one table, `block_on` first."""
    rules: list[Rule] = []
    if spec.blocks:  # A missing value does not pass here, so no code is 0.
        rules.append(Near.equal(spec.block_rule, row_blocks[first_rows] | np.uint64(1)))
    for (keyword, column), codes in zip(spec.ruled[len(spec.blocks) :], values, strict=False):
        rules.append((Unique if keyword == "one_per" else Near.equal)(f"{keyword}={column!r}", codes[first_rows]))
    for at, fitted in enumerate(plan.fields):
        if fitted.limit is not None:
            rules.append(limit_rule(rows.columns[at], fitted.limit).take(first_rows))
    return rules


def _exact_values(rows: Rows, at: int, plan: Plan) -> Array:
    """Return a hash of each row's value as a field reads it, or 0 if it has none."""
    values, kind = rows.columns[at], plan.fields[at].kind
    if isinstance(kind, Phone):  # A number is the same with its country code and without.
        values = values.rewritten(lambda value: " ".join(kind.words(value)))
    return value_hashes(values)
