"""How both tables are to be prepared: which field each column gets, and what counts as missing in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column, Reader
from ..fields._field import NAMES
from ..fields._fitted import FittedField
from ..fields._profile import ColumnProfile
from ..fields._scripts import scripts_among
from ..fields._settle import Request, as_spelled, requests, settle, with_places_joined
from ..fields._steady import Steady
from ..measures import Measure
from .identifiers import Identifier, without_common_placeholders
from .reading import Cells, Reading, value_hashes
from .sentinel_values import context_of, shared_by_unlike_rows, suspect_values, value_counts
from .spec import ColumnSpec
from .values import Item, by_field

# In fewer rows a column may be constant, or equal to another, by chance.
_FEWEST_ROWS = 8


@dataclass(frozen=True)
class Plan:
    """The fields, now each of a known kind. The compared columns of a table follow their order."""

    fields: list[FittedField]
    identifiers: Sequence[Identifier] = ()  # For each column of `same_if`, unless the user reads the cells.

    @property
    def measures(self) -> list[Measure]:
        """The measure that scores each field."""
        return [fitted.measure for fitted in self.fields]

    @property
    def in_text(self) -> list[bool]:
        """Mark the fields that make up a record's text. Where none holds words, the others' values stand in."""
        worded = [fitted.in_text for fitted in self.fields]
        return worded if any(worded) else [fitted.weight != 0 for fitted in self.fields]

    @property
    def romanises(self) -> bool:
        """Whether any field may have to be compared across scripts."""
        return any(fitted.romanises for fitted in self.fields)

    def with_idle(self, idle: Iterable[int]) -> "Plan":
        """Return the plan in which these fields are left out of the comparison."""
        fields = list(self.fields)
        for at in idle:
            fields[at] = replace(fields[at], is_idle=True, in_text=False)
        return replace(self, fields=fields)

    def with_steady(self, steady: Mapping[int, Steady]) -> "Plan":
        """Return the plan in which some fields allow for a steady difference."""
        fields = [replace(fitted, steady=steady.get(at)) for at, fitted in enumerate(self.fields)]
        return replace(self, fields=fields)

    def with_scripts(self, tables: list[list[Column]]) -> "Plan":
        """Add the scripts in which names are written, given each field's values in each table."""
        fields = list(self.fields)
        for at, fitted in enumerate(self.fields):
            if fitted.kind.holds in NAMES and fitted.in_text and fitted.chosen is None:
                found = (scripts_among(values[at].exploded()[1].values) for values in tables)
                if (scripts := fitted.scripts.union(*found)) != fitted.scripts:
                    fields[at] = replace(fitted, scripts=scripts)
        return replace(self, fields=fields)

    def settled(self, spec: ColumnSpec) -> ColumnSpec:
        """Return the spec with these fields in the place of those that the user named."""
        fields = [fitted.field for fitted in self.fields]
        sides = fields, [field._on_the_right() for field in fields]
        return replace(spec, fields=sides, measures=[fitted.chosen for fitted in self.fields])


def make_plan(spec: ColumnSpec, readings: list[Reading]) -> tuple[Plan, list[Reading]]:
    """Fill in what the user left open. Also return the readings, with their columns in the order of the fields."""
    weights = None if spec.field_weights is None else spec.field_weights.tolist()
    asked = requests(*spec.fields, spec.measures, weights)
    spellings = [reading.compared.spellings for reading in readings]
    is_profiled = spec.infers or not all(request.is_bare for request in asked)
    profiles = [_profiles(reading.compared, spec.reader) for reading in readings] if is_profiled else []
    if spec.infers and spec.reader == "auto":
        asked = with_places_joined(asked, profiles)
    fields = []
    for request in asked:
        if request.is_bare and not spec.infers:
            fields.append(as_spelled(request, request.pick(spellings)))
        else:
            fitted = settle(request, request.pick(profiles), request.pick(spellings), spec.reader)
            cells = request.pick([reading.compared.columns for reading in readings])
            fields.append(fitted.with_long_forms(cells) if spec.infers else fitted)
        if fields[-1].kind._misfit:
            _check_fit(request, fields[-1], readings, profiles)
    plan = Plan(fields, identifiers=_identifiers(spec, readings) if spec.reader == "auto" else ())
    return plan, [_reordered(reading, asked, side) for side, reading in enumerate(readings)]


def _identifiers(spec: ColumnSpec, readings: list[Reading]) -> list[Identifier]:
    named = enumerate(spec.same_if, start=-len(spec.same_if))  # They are the last of the ruled columns.
    return [Identifier.of(name, [reading.ruled[at] for reading in readings]) for at, name in named]


def with_identifiers_read(plan: Plan, readings: list[Reading], values: list[list[Column]] | None) -> list[Reading]:
    """Read the cells of `same_if`. With each field's `values` in each whole table, also look for placeholders."""
    ruled = [list(reading.ruled) for reading in readings]
    for at, identifier in enumerate(plan.identifiers, start=-len(plan.identifiers)):
        columns = [identifier.read(reading.ruled[at], reading.rule_clues[at]) for reading in readings]
        if values is not None:
            columns = without_common_placeholders(identifier, columns, plan.fields, values)
        for own, column in zip(ruled, columns, strict=True):
            own[at] = column
    return [replace(reading, ruled=own) for reading, own in zip(readings, ruled, strict=True)]


def _profiles(cells: Cells, reader: Reader) -> list[ColumnProfile]:
    columns = zip(cells.columns, cells.spellings, cells.clues, strict=True)
    return [ColumnProfile.of(spelling.name, column, reader, clues) for column, spelling, clues in columns]


def _check_fit(
    request: Request, fitted: FittedField, readings: list[Reading], profiles: list[list[ColumnProfile]]
) -> None:
    """Refuse a column of which most values are not of its field's kind."""
    for reading, table, [at] in zip(readings, profiles, request.places, strict=False):
        if not fitted.fits(table[at]):
            fitted.refuse_strangers(reading.compared.columns[at])


def _reordered(reading: Reading, asked: list[Request], side: int) -> Reading:
    order, cells = [at for request in asked for at in request.places[side]], reading.compared
    if order == sorted(order):
        return reading
    return replace(
        reading,
        compared=Cells(_taken(cells.columns, order), _taken(cells.clues, order), _taken(cells.spellings, order)),
    )


def _taken(items: list[Item], order: list[int]) -> list[Item]:
    return [items[at] for at in order]


def with_sentinel_values(plan: Plan, tables: list[list[Column]]) -> Plan:
    """Find the values that stand in for missing ones, given each field's values in each table."""
    fields = list(plan.fields)
    for at, fitted in enumerate(plan.fields):
        if not fitted.can_have_sentinel_values:
            continue
        counts = [value_counts(values[at].exploded()[1]) for values in tables]
        sure, suspected = suspect_values(fitted, counts)
        if suspected:
            contexts = [context_of(list(suspected), at, plan.fields, values) for values in tables]
            sure |= {value: suspected[value] for value in sorted(shared_by_unlike_rows(contexts))}
        fields[at] = fitted.with_sentinel_values(sure)
    return replace(plan, fields=fields)


def idle_fields(fields: list[FittedField], readings: list[Reading]) -> list[int]:
    """Return the fields that can tell no rows apart: empty ones, constant ones and copies of others.

    That is never all of them, nor one that the user gave a weight or a rule.
    """
    if len(fields) < 2 or fields[0].weight is not None:
        return []
    tables = [
        list(map(_field_hashes, by_field((len(fitted.columns(side)) for fitted in fields), reading.compared.columns)))
        for side, reading in enumerate(readings)
    ]
    idle = {at for table in tables for at, hashes in enumerate(table) if not hashes.any()}
    if sum(reading.rows for reading in readings) >= _FEWEST_ROWS:
        both = [np.concatenate(hashes) for hashes in zip(*tables, strict=True)]
        idle |= {at for at, hashes in enumerate(both) if ((hashes == 0) | (hashes == hashes.max())).all()}
        idle |= {b for a, b in combinations(range(len(fields)), 2) if np.array_equal(both[a], both[b])}
    idle = {at for at in idle if not fields[at].has_rule}
    return sorted(idle - {0} if len(idle) == len(fields) else idle)


def _field_hashes(columns: list[Column]) -> Array:
    """Return a hash of each row's cells in the columns of one field, or 0 if all are missing."""
    return np.asarray(
        np.sum([value_hashes(column) * np.uint64(2 * at + 1) for at, column in enumerate(columns)], axis=0)
    )
