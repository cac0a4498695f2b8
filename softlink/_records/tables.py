"""The whole stage: from the cells of one table or two to their distinct records, weighted alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column
from .._core.pairs import NO_PAIRS, Pairs, components, pairs_with_first
from .._core.work import Work
from ..fields._field import EXACT, NAMES, SCORE
from ..fields._scripts import LATIN, romanised, script_of
from ..fields._steady import Steady
from .plan import Plan, idle_fields, make_plan, with_identifiers_read, with_sentinel_values
from .previous import Previous
from .reading import Clues, Reading, blank, mixed_hashes, row_hashes, value_hashes
from .records import Counts, Records, Tokens
from .rules import Alike, Near, Rule, Unique, block_rule, limit_rule, permitted
from .search_keys import Searchable, gram_length
from .spec import ColumnSpec
from .values import by_field


class Mode(Enum):
    """How the tables at hand stand to those on which the model was fitted."""

    FITTED = "the fitted tables"
    LOOKUP = "new rows against the fitted reference"
    NEW_TABLES = "new tables on both sides"


@dataclass(frozen=True)
class Grouping:
    """Which rows are copies of each other. Each set of copies is a record, numbered in order of first appearance."""

    record_of_row: Array
    first_rows: Array  # This and the next four are by record.
    copies: Array
    fingerprints: Array  # A hash of the content; 0 for a record that can link to nothing.
    value_hashes: Array  # A column for each field that is not idle; 0 where it is missing.
    blocks: Array  # Empty without blocks.
    rules: list[Rule]  # By record.
    row_blocks: Array
    identifiers: list[Near]  # For each column of `same_if`, by record.
    identity: Array  # A hash of each record's cells in those columns.
    is_identified: Array  # Marks the records with a value in any of them.
    entities: Array | None  # A number for each record, which those share that `same_if` joins; None if it says nothing.

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.record_of_row)

    @property
    def size(self) -> int:
        """The number of records."""
        return len(self.copies)

    @property
    def contents(self) -> Array:
        """The fingerprint of each row."""
        return np.asarray(self.fingerprints[self.record_of_row])

    @property
    def sources(self) -> Array | None:
        """Each record's value in the `one_per` column as a hash, or 0 where it is missing."""
        return next((rule.codes for rule in self.rules if isinstance(rule, Unique)), None)

    @property
    def entity_of_row(self) -> Array:
        """A number for each row, which those share that `same_if` joins."""
        own = np.arange(self.size, self.size + self.rows)
        if self.entities is None:
            return own
        return np.where(self.is_identified[self.record_of_row], self.entities[self.record_of_row], own)

    @property
    def choices(self) -> Array:
        """How many different partners the copies of each record are."""
        return self.copies if self.entities is None else np.where(self.is_identified, 1, self.copies)


@dataclass(frozen=True)
class Table(Grouping, Records):
    """A table's records, ready to be searched and compared."""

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

    @classmethod
    def of(
        cls, spec: ColumnSpec, plan: Plan, parts: list["Part"], counts: Counts, work: Work, mode: Mode = Mode.FITTED
    ) -> "Tables":
        """Weigh one table or two by some counts: their own, or those of the larger tables that they are parts of."""
        others = [None] if len(parts) == 1 else [1, 0]
        tables = [part.weighted(counts, other, plan, work) for part, other in zip(parts, others, strict=True)]
        return cls(plan.settled(spec), mode, tables[0], tables[-1], plan, counts)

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
        shared = [
            ~np.isnan(mine.low[i, 0] + theirs.low[j, 0]) & ~mine.forbids(i, theirs, j)
            for mine, theirs in zip(left.identifiers, right.identifiers, strict=True)
        ]
        return np.asarray(np.any(shared, axis=0))

    def share_a_block(self, i: int, j: int) -> bool:
        """Whether `block_on`, if there is any, lets two rows be compared."""
        if not self.spec.blocks:
            return True
        a, b = self.left.record_of_row[[i]], self.right.record_of_row[[j]]
        return bool(self.left.row_blocks[i] and permitted(self.left.rules[:1], self.right.rules[:1], a, b)[0])

    def record_pairs(self, rows: Pairs) -> Pairs:
        """Return the records of pairs of rows."""
        i, j = self.left.record_of_row[rows[0]], self.right.record_of_row[rows[1]]
        return (np.maximum(i, j), np.minimum(i, j)) if self.one_table else (i, j)


@dataclass(frozen=True)
class OnTables:
    """The base of what later stages make of some `Tables`. It offers their parts."""

    tables: Tables

    @property
    def left(self) -> Table:
        """The left or only table."""
        return self.tables.left

    @property
    def right(self) -> Table:
        """The table with which it is compared."""
        return self.tables.right

    @property
    def one_table(self) -> bool:
        """Whether those are the same."""
        return self.tables.one_table

    @property
    def spec(self) -> ColumnSpec:
        """What was read."""
        return self.tables.spec

    @property
    def plan(self) -> Plan:
        """How it was read."""
        return self.tables.plan


class Part(NamedTuple):
    """A table's records, or those of some of its rows, before they are weighted."""

    grouping: Grouping
    tokens: Tokens
    clues: tuple[Clues, Clues]
    previous: Previous | None

    @classmethod
    def of(cls, reading: Reading, values: list[Column], grouping: Grouping, plan: Plan, work: Work) -> "Part":
        """Tokenise the first row of each record."""
        columns = [column.take(grouping.first_rows) for column in values]
        tokens = Tokens.of(columns, plan, work, grouping.value_hashes, grouping.rules)
        return cls(grouping, tokens, reading.clues, reading.previous)

    def counts(self, plan: Plan, work: Work) -> Counts:
        """Count the tokens. A word in another script also makes its romanised form commoner."""
        copies, fingerprints = self.grouping.copies, self.grouping.fingerprints
        counts = self.tokens.counts(plan, copies, fingerprints)
        if not plan.romanises:
            return counts
        fields = zip(self.tokens.fields, plan.fields, strict=True)
        forms = [_romanised_only(Column(field.codes, field.values), fitted.romanises) for field, fitted in fields]
        return counts.with_forms(Tokens.of(forms, plan, work).counts(plan, copies, fingerprints))

    def weighted(self, counts: Counts, other: int | None, plan: Plan, work: Work) -> Table:
        """Weigh the tokens. `other` is the counted table with which they will be compared, if not their own."""
        records = Records.of(self.tokens, counts, self.grouping.fingerprints, other, plan, work)
        fields, each = zip(plan.fields, records.fields, counts.fields, strict=True), np.arange(self.grouping.size)
        alike = [Alike(fitted, values, own[SCORE], each) for fitted, values, own in fields if fitted.field.min_score]
        grouping = replace(self.grouping, rules=[*self.grouping.rules, *alike])
        return Table(**vars(grouping), **vars(records), clues=self.clues, previous=self.previous)


def counts_of(parts: list[Part], plan: Plan, work: Work) -> Counts:
    """Count the tokens of one table or two."""
    return Counts.total([part.counts(plan, work) for part in parts])


def preprocess(
    readings: list[Reading],
    spec: ColumnSpec,
    work: Work,
    labelled: Pairs = NO_PAIRS,
    plan: Plan | None = None,
    steady: Mapping[int, Steady] | None = None,
    mode: Mode = Mode.FITTED,
) -> Tables:
    """Turn the cells of one table or two into distinct records, with their tokens, blocking keys and frequencies."""
    plan, parts = tokenise(readings, spec, work, labelled, plan, steady)
    return Tables.of(spec, plan, parts, counts_of(parts, plan, work), work, mode)


def tokenise(
    readings: list[Reading],
    spec: ColumnSpec,
    work: Work,
    labelled: Pairs = NO_PAIRS,
    plan: Plan | None = None,
    steady: Mapping[int, Steady] | None = None,
) -> tuple[Plan, list[Part]]:
    """Return the plan by which one table or two are read, and their records.

    Without a `plan` a new one is made, which allows for the `steady` differences in some fields. The rows of
    `labelled` pairs are not merged with their copies.
    """
    is_new = plan is None
    if plan is None:
        plan, readings = make_plan(spec, readings)
        plan = plan.with_steady(steady or {}).with_idle(idle_fields(plan.fields, readings))
    values = [read_values(reading, plan, side) for side, reading in enumerate(readings)]
    if is_new:
        plan = with_sentinel_values(plan, values)
    plan, readings = plan.with_scripts(values), with_identifiers_read(plan, readings, values)

    values = list(map(plan.compared_values, values))
    apart = [np.concatenate(labelled)] if len(readings) == 1 else labelled
    sides = [None] if len(readings) == 1 else [0, 1]
    groupings = [_grouping(*table, plan, spec) for table in zip(readings, values, apart, sides, strict=True)]
    plan = replace(plan, gram_length=gram_length(sum(grouping.size for grouping in groupings)))
    return plan, [Part.of(*table, plan, work) for table in zip(readings, values, groupings, strict=True)]


def tokenise_rows(
    reading: Reading, side: int, plan: Plan, spec: ColumnSpec, work: Work, apart: Array = NO_PAIRS[0]
) -> tuple[Plan, Part]:
    """Tokenise some rows by themselves, as a plan for others says. Also return that, with any new scripts."""
    values = read_values(reading, plan, side)
    plan, [reading] = plan.with_scripts([values]), with_identifiers_read(plan, [reading], None)
    values = plan.compared_values(values)
    return plan, Part.of(reading, values, _grouping(reading, values, apart, side, plan, spec), plan, work)


def preprocess_lookup(reading: Reading, fitted: Tables, work: Work, labelled: Pairs = NO_PAIRS) -> Tables:
    """Return the fitted tables with new rows on the left, which are weighted by the fitted counts."""
    plan, part = tokenise_rows(reading, 0, fitted.plan, fitted.spec, work, labelled[0])
    table = part.weighted(fitted.counts, -1, plan, work)
    return replace(fitted, mode=Mode.LOOKUP, left=table, right=_as_reference(fitted), plan=plan)


def _romanised_only(column: Column, is_wanted: bool) -> Column:
    """Romanise the values in other scripts, and make the rest missing."""

    def rewrite(value: str) -> str:
        return romanised(value) if is_wanted and script_of(value) != LATIN else ""

    return column.each_value(lambda single: single.rewritten(rewrite))


def _as_reference(fitted: Tables) -> Table:
    """Return the right table for new rows. Its qualifiers count now, even if it was fitted by itself."""
    if not fitted.one_table or not len(fitted.counts.qualifiers):
        return fitted.right
    return replace(fitted.right, text=fitted.right.text.with_qualifiers(fitted.counts.qualifiers))


def without_spent_keys(tables: Tables) -> Tables:
    """Free what the search needed. Only a reference is searched again, and its index is rebuilt for that."""
    right = tables.right.without_index()
    return replace(tables, left=right if tables.one_table else tables.left.without_keys(), right=right)


def read_values(reading: Reading, plan: Plan, side: int) -> list[Column]:
    """Return the value of each row in each field. Sentinel values are still among them."""
    cells, widths = reading.compared, [len(fitted.columns(side)) for fitted in plan.fields]
    columns = zip(plan.fields, by_field(widths, cells.columns), by_field(widths, cells.spellings), strict=True)
    return [fitted.read(own, spelled) for fitted, own, spelled in columns]


def _grouping(
    reading: Reading, values: list[Column], apart: Array, side: int | None, plan: Plan, spec: ColumnSpec
) -> Grouping:
    words = [fitted.identities(own) for fitted, own in zip(plan.fields, values, strict=True) if not fitted.is_idle]
    is_empty = np.all([blank(column) for column in words], axis=0)
    fingerprints = np.where(is_empty, np.uint64(0), row_hashes(words))
    row_blocks, parting = reading.row_blocks, _parting(spec)
    content = mixed_hashes([fingerprints, *([row_blocks] if spec.blocks else []), *reading.row_values[:parting]])
    is_in_block = row_blocks != 0 if spec.blocks else True
    fingerprints = np.where((fingerprints != 0) & is_in_block, content, np.uint64(0))
    ruled_values = _ruled_values(reading, values, plan, spec)
    identifiers = [_kept(column, is_in_block) for column in ruled_values[parting:]]
    identity = mixed_hashes([np.zeros_like(content), *map(value_hashes, identifiers)])
    keys = mixed_hashes([content, identity])
    keys[apart] = pd.util.hash_array(keys[apart]) ^ pd.util.hash_array(apart.astype(np.int64) + 1)
    record_of_row = pd.factorize(keys)[0].astype(np.int32)
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(record_of_row), prepend=-1))
    by_record = [Near.sharing(spec.same_rule, column).take(first_rows) for column in identifiers]
    is_identified = np.any([np.zeros(len(first_rows), bool), *(~np.isnan(one.low[:, 0]) for one in by_record)], axis=0)
    return Grouping(
        record_of_row=record_of_row,
        first_rows=first_rows,
        copies=np.bincount(record_of_row),
        fingerprints=fingerprints[first_rows],
        value_hashes=np.column_stack([value_hashes(column)[first_rows] for column in words]),
        blocks=row_blocks[first_rows] if len(row_blocks) else row_blocks,
        rules=[rule.take(first_rows) for rule in _rules(reading, ruled_values[:parting], values, side, plan, spec)],
        row_blocks=row_blocks,
        identifiers=by_record,
        identity=identity[first_rows],
        is_identified=is_identified,
        entities=_entities(by_record, len(first_rows)) if is_identified.any() else None,
    )


def _entities(identifiers: list[Near], records: int) -> Array:
    """Number the groups of records that are joined by a shared value in any column of `same_if`."""
    listed = (column.codes() for column in identifiers)
    i, j = np.hstack([holders[np.array(pairs_with_first(codes, codes != 0))] for holders, codes in listed])
    return components(records, (i, j))


def _kept(column: Column, is_kept: Array | bool) -> Column:
    """Make the other rows of a column missing."""
    return Column(np.where(is_kept, column.codes, len(column.values)), [*column.values, ""])


def _parting(spec: ColumnSpec) -> int:
    """Return how many of a reading's `ruled` columns belong to rules that part rows. Those of `same_if` follow."""
    return len(spec.ruled) - len(spec.blocks) - len(spec.same_if)


def _ruled_values(reading: Reading, values: list[Column], plan: Plan, spec: ColumnSpec) -> list[Column]:
    """Return a reading's `ruled` columns. One that an exact field compares is read as that field reads it.

    Other fields drop what may tell values apart, as in "A+" and "A-".
    """
    exact = {
        fitted.columns(side): at
        for at, fitted in enumerate(plan.fields)
        for side in (0, 1)
        if fitted.kind.holds in EXACT
    }
    # A field would even out the case.
    cased = [identifier.kind.columns[0] for identifier in plan.identifiers if identifier.keeps_case]
    ruled = []
    for (keyword, name), column in zip(spec.ruled[len(spec.blocks) :], reading.ruled, strict=True):
        if keyword == "must_agree" and (name,) in exact:
            column = _exact_values(values, exact[name,], plan)
        elif keyword == "same_if" and (name,) in exact and name not in cased and not plan.fields[exact[name,]].is_idle:
            column = _kept(_exact_values(values, exact[name,], plan), ~blank(column))
        ruled.append(column)
    return ruled


def _rules(
    reading: Reading, ruled: list[Column], values: list[Column], side: int | None, plan: Plan, spec: ColumnSpec
) -> list[Rule]:
    """Return the rules for a table's rows, `block_on` first. Its `side` is None if it is compared with itself."""
    rules: list[Rule] = [block_rule(reading, spec.block_rule)] if spec.blocks else []
    for (keyword, name), column in zip(spec.ruled[len(spec.blocks) :], ruled, strict=False):
        rule = f"{keyword}={name!r}"
        rules.append(Unique(rule, value_hashes(column)) if keyword == "one_per" else Near.sharing(rule, column))
    is_alone = spec.infers and sum(not fitted.is_idle for fitted in plan.fields) == 1
    for at, fitted in enumerate(plan.fields):
        if limit := fitted.limit or (fitted.kind._limit_if_alone if is_alone else None):
            rules.append(limit_rule(values[at], limit, side or 0))
    return rules


def _exact_values(fields: list[Column], at: int, plan: Plan) -> Column:
    """Return each row's value as a field reads it."""
    values, kind = fields[at], plan.fields[at].kind
    if kind.holds == "phone":  # A number is the same with its country code and without.
        return values.each_value(lambda single: single.rewritten(lambda value: " ".join(kind.words(value))))
    return values


# Tables in Latin letters, for the search across scripts. The ordinary search is left as it is.


class Romanised(NamedTuple):
    """A table's records in Latin letters, and the script in which each was written."""

    search: Searchable
    scripts: Array


def romanised_tables(tables: Tables, work: Work) -> tuple[Romanised, Romanised]:
    """Return the left and the right table, ready to search each other."""
    plan, sides = tables.plan, [tables.left] if tables.one_table else [tables.left, tables.right]
    tokens = [romanised_tokens([field.column for field in table.fields], table, plan, work) for table in sides]
    counts = [own.counts(plan, table.copies, table.fingerprints) for own, table in zip(tokens, sides, strict=True)]
    # New rows must not sway each other's results.
    trigrams = [table.trigrams[0] for table in (counts[1:] if tables.mode is Mode.LOOKUP else counts)]
    found = [
        Romanised(
            Searchable.of(
                own.trigrams, own.blocking_keys, (trigrams, other.blocking_keys[0]), table.fingerprints, table.rules
            ),
            _scripts(table, plan),
        )
        for table, own, other in zip(sides, tokens, reversed(counts), strict=True)
    ]
    return found[0], found[-1]


def romanised_tokens(columns: list[Column], table: Grouping, plan: Plan, work: Work) -> Tokens:
    """Tokenise a table's records in Latin letters, given their values in each field."""

    def in_latin(column: Column) -> Column:
        return column.each_value(lambda single: single.rewritten(romanised))

    plan = replace(plan, fields=[replace(fitted, by_sound=fitted.kind.holds in NAMES) for fitted in plan.fields])
    columns = [in_latin(one) if fitted.romanises else one for one, fitted in zip(columns, plan.fields, strict=True)]
    return Tokens.of(columns, plan, work, np.column_stack(list(map(value_hashes, columns))), table.rules)


def _scripts(table: Table, plan: Plan) -> Array:
    """Name each record's script: the first in any of its fields that is not Latin."""
    scripts = np.full(table.size, LATIN, object)
    for field, fitted in zip(table.fields, plan.fields, strict=True):
        if fitted.romanises:
            own = np.array(list(map(script_of, field.column.values)), object)[field.column.codes]
            scripts = np.where(scripts == LATIN, own, scripts)
    return scripts
