"""Whole tables, in any number of partitions, as distinct records. Only numbers come back from the partitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

import numpy as np
import pandas as pd

from .._api.options import Options
from .._core.arrays import Array, joined
from .._core.cells import Column
from .._core.pairs import Pairs
from .._core.runner import Runner
from .blocking_keys import gram_length
from .idle import idle_fields
from .plan import Plan, make_plan, with_stand_ins
from .previous import Previous
from .reading import Clues, Reading, mixed_hashes
from .records import Counts, Records, Rows, Tokens
from .rulebook import record_rules
from .rules import Rule, Unique
from .values import field_values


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
    row_starts: Array  # Of each partition, and then the total.
    starts: Array  # The same for records.

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.record_of_row)

    @property
    def size(self) -> int:
        """The number of records."""
        return len(self.copies)

    @property
    def spans(self) -> list[slice]:
        """The records of each partition."""
        return [slice(*ends) for ends in pairwise(self.starts)]

    @property
    def sources(self) -> Array | None:
        """Each record's value in the `one_per` column as a hash, or 0 where it is missing."""
        return next((rule.codes for rule in self.rules if isinstance(rule, Unique)), None)


@dataclass(frozen=True)
class Table(Grouping):
    """A table's records, ready to be searched and compared."""

    parts: list[Records]
    clues: tuple[Clues, Clues]
    previous: Previous | None


@dataclass(frozen=True)
class Tables:
    """The records of both sides, weighted alike. With one table, `right` is `left`."""

    options: Options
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

    def records(self, rows: Pairs) -> Pairs:
        """Return the records of pairs of rows."""
        i, j = self.left.record_of_row[rows[0]], self.right.record_of_row[rows[1]]
        return (np.maximum(i, j), np.minimum(i, j)) if self.one_table else (i, j)


def prepare(
    readings: list[Reading],
    options: Options,
    apart: Pairs,
    mode: Mode,
    runner: Runner,
    plan: Plan | None = None,
    noisy: Sequence[int] = (),
) -> Tables:
    """Prepare one table or two, by a `plan` that is already made or else by a new one without the `noisy` fields.

    The rows in `apart`, which have labels, are not merged with their copies.
    """
    is_new = plan is None
    if plan is None:
        plan, readings = make_plan(options, readings, runner)
        plan = plan.with_idle([*idle_fields(plan.fields, readings, runner), *noisy])
    values = [read_values(reading, plan, side, runner) for side, reading in enumerate(readings)]
    if is_new:
        plan = with_stand_ins(plan, [part for table in values for part in table], runner)
    own_records = [np.concatenate(apart)] if len(readings) == 1 else apart
    rows = [_rows(values.pop(0), plan, runner) for _ in readings]
    groupings = [_grouping(*table, plan, options, runner) for table in zip(readings, rows, own_records, strict=True)]
    q = gram_length(sum(grouping.size for grouping in groupings))
    # Each stage is popped as it is used, which frees its memory.
    tokens = [_tokens(rows.pop(0), grouping, plan, q, runner) for grouping in groupings]
    [counts] = runner.keep([runner.call(Counts.total, *([runner.call(Tokens.counts, p) for p in t] for t in tokens))])
    others = [None] if len(readings) == 1 else [1, 0]
    tables = [
        _table(tokens.pop(0), grouping, reading, counts, other, plan, runner)
        for grouping, reading, other in zip(groupings, readings, others, strict=True)
    ]
    return Tables(plan.settled(options), mode, tables[0], tables[-1], plan, counts, q)


def prepare_lookup(fitted: Tables, reading: Reading, apart: Array, runner: Runner) -> Tables:
    """Put new rows on the left. They are weighted by the fitted counts."""
    rows = _rows(read_values(reading, fitted.plan, 0, runner), fitted.plan, runner)
    grouping = _grouping(reading, rows, apart, fitted.plan, fitted.options, runner)
    tokens = _tokens(rows, grouping, fitted.plan, fitted.gram_length, runner)
    table = _table(tokens, grouping, reading, fitted.counts, -1, fitted.plan, runner)
    return replace(fitted, mode=Mode.LOOKUP, left=table)


def without_spent_keys(tables: Tables, runner: Runner) -> Tables:
    """Free what the search needed. Only a reference is searched again, and its index is rebuilt for that."""

    def thinned(table: Table, thin: Callable[[Records], Records]) -> Table:
        return replace(table, parts=runner.keep([runner.call(thin, part) for part in table.parts]))

    right = thinned(tables.right, Records.without_index)
    return replace(tables, left=right if tables.one_table else thinned(tables.left, Records.without_keys), right=right)


def read_values(reading: Reading, plan: Plan, side: int, runner: Runner) -> list[list[Column]]:
    """Return each field's values in each partition."""
    cells = reading.compared
    return runner.keep([runner.call(field_values, part, cells.spellings, plan.fields, side) for part in cells.parts])


def _rows(values: list[list[Column]], plan: Plan, runner: Runner) -> list[Rows]:
    return runner.keep([runner.call(Rows.of, part, plan) for part in values])


def _grouping(
    reading: Reading, rows: list[Rows], apart: Array, plan: Plan, options: Options, runner: Runner
) -> Grouping:
    fingerprints = joined(runner.fetch([runner.call(Rows.fingerprints, part) for part in rows]), np.uint64)
    row_blocks = reading.row_blocks
    ruled = [*([row_blocks] if options.blocks else []), *reading.row_values]
    keys = mixed_hashes([fingerprints, *ruled]).copy()
    usable = (fingerprints != 0) & (row_blocks != 0) if options.blocks else fingerprints != 0
    fingerprints = np.where(usable, keys, np.uint64(0))
    keys[apart] = pd.util.hash_array(keys[apart]) ^ pd.util.hash_array(apart.astype(np.int64) + 1)
    record_of_row = pd.factorize(keys)[0].astype(np.int32)
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(record_of_row), prepend=-1))
    return Grouping(
        record_of_row=record_of_row,
        first_rows=first_rows,
        copies=np.bincount(record_of_row),
        fingerprints=fingerprints[first_rows],
        blocks=row_blocks[first_rows] if len(row_blocks) else row_blocks,
        rules=record_rules(reading, rows, first_rows, plan, options, runner),
        row_blocks=row_blocks,
        row_starts=reading.row_starts,
        starts=np.searchsorted(first_rows, reading.row_starts),
    )


def _tokens(rows: list[Rows], grouping: Grouping, plan: Plan, q: int, runner: Runner) -> list[Tokens]:
    tokens = []
    for part, span, start in zip(rows, grouping.spans, grouping.row_starts, strict=False):
        first_rows, copies = grouping.first_rows[span] - start, grouping.copies[span]
        rules = [rule.take(span) for rule in grouping.rules]
        tokens.append(runner.call(Tokens.of, part, first_rows, copies, rules, plan, q, runner.work))
    return runner.keep(tokens)


def _table(
    tokens: list[Tokens],
    grouping: Grouping,
    reading: Reading,
    counts: Counts,
    other: int | None,
    plan: Plan,
    runner: Runner,
) -> Table:
    parts = [
        runner.call(Records.of, part, counts, grouping.fingerprints[span], other, plan, runner.work)
        for part, span in zip(tokens, grouping.spans, strict=True)
    ]
    parts = runner.keep(parts)
    return Table(**vars(grouping), parts=parts, clues=reading.clues, previous=reading.previous)
