"""How both tables are to be prepared: which field each column gets, and what counts as missing in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from .._api.options import Options
from .._core.cells import Column, Reader
from .._core.runner import Runner
from .._core.spelling import Spelling
from ..fields._fitted import FittedField
from ..fields._profile import Profile
from ..fields._settle import Request, as_spelled, requests, settle, with_places_joined
from ..measures import Measure
from . import sentinel_values as stand_ins
from .reading import Cells, Reading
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

    def settled(self, options: Options) -> Options:
        """Return the options with these fields in the place of those that the user named."""
        fields = [fitted.field for fitted in self.fields]
        sides = fields, [field._on_the_right() for field in fields]
        return replace(options, fields=sides, measures=[fitted.chosen for fitted in self.fields])


def make_plan(
    options: Options, readings: list[Reading], runner: Runner, infers: bool = True
) -> tuple[Plan, list[Reading]]:
    """Fill in what the user left open. Also return the readings, with their columns in the order of the fields."""
    weights = None if options.field_weights is None else options.field_weights.tolist()
    asked = requests(*options.fields, options.measures, weights)
    spellings = [reading.compared.spellings for reading in readings]
    is_profiled = infers or not all(request.is_bare for request in asked)
    profiles = [_profiles(reading.compared, options.reader, runner) for reading in readings] if is_profiled else []
    if infers and options.reader == "auto":
        asked = with_places_joined(asked, profiles)
    fields = []
    for request in asked:
        if request.is_bare and not infers:
            fields.append(as_spelled(request, request.pick(spellings)))
        else:
            fields.append(settle(request, request.pick(profiles), request.pick(spellings), options.reader))
        if fields[-1].kind._misfit:
            _check_fit(request, fields[-1], readings, profiles, runner)
    return Plan(fields), [_reordered(reading, asked, side, runner) for side, reading in enumerate(readings)]


def _profiles(cells: Cells, reader: Reader, runner: Runner) -> list[Profile]:
    parts = runner.fetch([runner.call(_profile_part, part, cells.spellings, reader) for part in cells.parts])
    return [Profile.total(column, clues) for column, clues in zip(zip(*parts, strict=True), cells.clues, strict=True)]


def _profile_part(columns: list[Column], spellings: list[Spelling], reader: Reader) -> list[Profile]:
    return [Profile.of(spelling.name, column, reader) for column, spelling in zip(columns, spellings, strict=True)]


def _check_fit(
    request: Request, fitted: FittedField, readings: list[Reading], profiles: list[list[Profile]], runner: Runner
) -> None:
    """Refuse a column of which most values are not of its field's kind."""
    for reading, table, [at] in zip(readings, profiles, request.places, strict=False):
        if not fitted.fits(table[at]):
            runner.fetch([runner.call(_refuse, part, at, fitted) for part in reading.compared.parts])


def _refuse(columns: list[Column], at: int, fitted: FittedField) -> None:
    fitted.refuse_strangers(columns[at])


def _reordered(reading: Reading, asked: list[Request], side: int, runner: Runner) -> Reading:
    order, cells = [at for request in asked for at in request.places[side]], reading.compared
    if order == sorted(order):
        return reading
    parts = runner.keep([runner.call(_taken, part, order) for part in cells.parts])
    return replace(reading, compared=Cells(parts, _taken(cells.clues, order), _taken(cells.spellings, order)))


def _taken(items: list[Item], order: list[int]) -> list[Item]:
    return [items[at] for at in order]


def with_stand_ins(plan: Plan, parts: list[list[Column]], runner: Runner) -> Plan:
    """Find the values that stand in for missing ones, given each field's values in every partition of both tables."""
    fields = list(plan.fields)
    for at, fitted in enumerate(plan.fields):
        if not fitted.can_have_stand_ins:
            continue
        counts = [runner.call(stand_ins.value_counts, part, at) for part in parts]
        [(sure, suspected)] = runner.fetch([runner.call(stand_ins.suspects, fitted, counts)])
        if suspected:
            contexts = [runner.call(stand_ins.context_of, list(suspected), at, plan.fields, part) for part in parts]
            [unlike] = runner.fetch([runner.call(stand_ins.shared_by_unlike_rows, contexts)])
            sure |= {value: suspected[value] for value in sorted(unlike)}
        fields[at] = fitted.with_stand_ins(sure)
    return Plan(fields)
