"""From what the user named, and what the columns show, to fitted fields."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple, TypeVar

from .._core.cells import Reader
from .._core.spelling import Spelling, common_kind
from .._core.warn import warn
from ..measures import Measure
from ..measures._named import as_measure, default_measure
from ._field import CODES, Field
from ._fitted import FittedField
from ._geo import Geo
from ._infer import Unspecified, are_coordinates, infer
from ._placeholders import real_spellings, warn_of_rounded
from ._profile import ColumnProfile
from ._text import Text

Item = TypeVar("Item")


class Request(NamedTuple):
    """What the user asked for one comparison."""

    field: Field  # `Unspecified` for a bare name.
    places: tuple[tuple[int, ...], tuple[int, ...]]  # Of its columns, among all compared columns of each side.
    measure: Measure | None
    weight: float | None

    @property
    def is_bare(self) -> bool:
        """Whether the user named no field."""
        return type(self.field) is Unspecified

    def pick(self, tables: Sequence[Sequence[Item]]) -> list[Item]:
        """Return what is listed for its own columns, given what is listed for those of the one or two tables."""
        return [table[at] for table, places in zip(tables, self.places, strict=False) for at in places]


def paired(left: Field, right: Field) -> Field:
    """Return the one field that compares the columns of `left` with those of `right`."""
    named = [field for field in (left, right) if type(field) is not Unspecified] or [left]
    if len({type(field) for field in named}) > 1:
        raise TypeError(f"left_on has {left!r} where right_on has {right!r}. Use one kind of field for both.")
    # A keyword such as `within` need be given on one side only.
    stated = [field for field in named if field._settings()] or named
    if stated[0]._settings() != stated[-1]._settings():
        raise ValueError(f"left_on has {left!r} where right_on has {right!r}. Give both the same keywords.")
    return stated[0]._over(left, right)


def requests(
    left: Sequence[Field], right: Sequence[Field], measures: Sequence[Measure | None], weights: Sequence[float] | None
) -> list[Request]:
    """Line up what the user named, and number the compared columns of each side."""
    listed, mine, theirs = [], range(0), range(0)
    for at, field in enumerate(map(paired, left, right)):
        mine = range(mine.stop, mine.stop + len(field.columns))
        theirs = range(theirs.stop, theirs.stop + len(field.right_columns))
        listed.append(Request(field, (tuple(mine), tuple(theirs)), measures[at], weights[at] if weights else None))
    return listed


def with_places_joined(asked: list[Request], tables: Sequence[Sequence[ColumnProfile]]) -> list[Request]:
    """Make one Geo of each bare latitude and longitude, unless the user gave either a measure or a weight."""
    joined: list[Request | None] = list(asked)
    free = [at for at, one in enumerate(asked) if one.is_bare and one.measure is None and one.weight is None]
    for a, b in permutations(free, 2):
        sides = zip(asked[a].pick(tables), asked[b].pick(tables), strict=True)
        if joined[a] is asked[a] and joined[b] is asked[b] and all(are_coordinates(*side) for side in sides):
            joined[min(a, b)], joined[max(a, b)] = _place(asked[a], asked[b], tables), None
    return [request for request in joined if request is not None]


def _place(latitude: Request, longitude: Request, tables: Sequence[Sequence[ColumnProfile]]) -> Request:
    axes = (latitude, "no latitudes"), (longitude, "no longitudes")
    strays = [(one.label, one.clues[clue]) for axis, clue in axes for one in axis.pick(tables) if one.clues[clue]]
    if strays:
        warn(
            f"Column {strays[0][0]!r} is read as degrees, but is off the globe in {strays[0][1]:,} "
            "of its rows. They count as missing, and a Linker's summary lists them."
        )
    field = Geo(
        *latitude.field.columns,
        *longitude.field.columns,
        errors="coerce" if strays else "raise",
        right_on=[*latitude.field.right_columns, *longitude.field.right_columns],
    )
    places = latitude.places[0] + longitude.places[0], latitude.places[1] + longitude.places[1]
    return Request(field, places, None, None)


def as_spelled(request: Request, spellings: list[Spelling]) -> FittedField:
    """Settle a bare name without inference: the cells are compared as read, by the measure for their spelling."""
    kind, field = common_kind(spellings), Field(None)._over(request.field, request.field)
    measure = as_measure(default_measure(kind)) if request.measure is None else request.measure
    return FittedField(field, field, measure, request.weight, in_text=kind != "amount")


def settle(request: Request, columns: list[ColumnProfile], spellings: list[Spelling], reader: Reader) -> FittedField:
    """Fill in what the user left open, given the field's columns in one or two tables."""
    field = request.field
    # The user's own reader or measure takes the place of inference, and of what Text knows.
    as_read = reader != "auto" or request.measure is not None
    if request.is_bare:
        field = (Text(None) if as_read else infer(columns))._over(field, field)
    kind = Field(None)._over(field, field) if as_read and type(field) is Text else field
    spelled_as = "text" if field.holds == "date" or len(field.columns) > 1 else common_kind(spellings)
    for column, spelling in zip(columns, spellings, strict=False):
        if spelling.kind == "text" and not kind.in_text:  # Many placeholders hid the doubts about its spelling.
            Spelling.infer(column.clues - Counter(text=column.placeholders.total()), column.label)

    holds_words = kind.in_text and not kind._misfit
    values = [value for column in columns for value in column.values]
    real = real_spellings(values, field.holds == "person") if holds_words else frozenset()
    found = sum((column.placeholders for column in columns), Counter[str]())
    for column in columns if kind.holds in CODES and reader == "auto" else []:
        warn_of_rounded(column.label, column.rounded)
        found += column.rounded
    return FittedField(
        field=field,
        kind=kind,
        chosen=request.measure,
        weight=request.weight,
        in_text=kind.in_text and request.weight != 0 and (kind is field or spelled_as != "amount"),
        in_utc=field.holds == "date" and all(column.clues["zone"] for column in columns),
        finds_placeholders=reader == "auto",
        real=real,
        placeholders=tuple(sorted((text, rows) for text, rows in found.items() if text not in real)),
    )
