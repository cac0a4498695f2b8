"""How both tables are to be prepared: which field each column gets, and what counts as missing in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from .._core.cells import Column, Reader
from ..fields._fitted import FittedField
from ..fields._profile import ColumnProfile
from ..fields._settle import Request, as_spelled, requests, settle, with_places_joined
from ..measures import Measure
from .reading import Cells, Reading
from .sentinel_values import context_of, shared_by_unlike_rows, suspect_values, value_counts
from .spec import ColumnSpec
from .values import Item


@dataclass(frozen=True)
class Plan:
    """The fields, now each of a known kind. The compared columns of a table follow their order."""

    fields: list[FittedField]

    @property
    def measures(self) -> list[Measure]:
        """The measure that scores each field."""
        return [fitted.measure for fitted in self.fields]

    @property
    def in_text(self) -> list[bool]:
        """Mark the fields that make up a record's text. Where none holds words, the others' values stand in."""
        worded = [fitted.in_text for fitted in self.fields]
        return worded if any(worded) else [fitted.weight != 0 for fitted in self.fields]

    def with_idle(self, idle: Iterable[int]) -> "Plan":
        """Return the plan in which these fields are left out of the comparison."""
        fields = list(self.fields)
        for at in idle:
            fields[at] = replace(fields[at], is_idle=True, in_text=False)
        return Plan(fields)

    def settled(self, spec: ColumnSpec) -> ColumnSpec:
        """Return the spec with these fields in the place of those that the user named."""
        fields = [fitted.field for fitted in self.fields]
        sides = fields, [field._on_the_right() for field in fields]
        return replace(spec, fields=sides, measures=[fitted.chosen for fitted in self.fields])


def make_plan(spec: ColumnSpec, readings: list[Reading], infers: bool = True) -> tuple[Plan, list[Reading]]:
    """Fill in what the user left open. Also return the readings, with their columns in the order of the fields."""
    weights = None if spec.field_weights is None else spec.field_weights.tolist()
    asked = requests(*spec.fields, spec.measures, weights)
    spellings = [reading.compared.spellings for reading in readings]
    is_profiled = infers or not all(request.is_bare for request in asked)
    profiles = [_profiles(reading.compared, spec.reader) for reading in readings] if is_profiled else []
    if infers and spec.reader == "auto":
        asked = with_places_joined(asked, profiles)
    fields = []
    for request in asked:
        if request.is_bare and not infers:
            fields.append(as_spelled(request, request.pick(spellings)))
        else:
            fields.append(settle(request, request.pick(profiles), request.pick(spellings), spec.reader))
        if fields[-1].kind._misfit:
            _check_fit(request, fields[-1], readings, profiles)
    return Plan(fields), [_reordered(reading, asked, side) for side, reading in enumerate(readings)]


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
        counts = [value_counts(values[at]) for values in tables]
        sure, suspected = suspect_values(fitted, counts)
        if suspected:
            contexts = [context_of(list(suspected), at, plan.fields, values) for values in tables]
            sure |= {value: suspected[value] for value in sorted(shared_by_unlike_rows(contexts))}
        fields[at] = fitted.with_sentinel_values(sure)
    return Plan(fields)
