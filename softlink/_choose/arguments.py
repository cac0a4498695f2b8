"""Chosen columns, in the form that `left_on` and `right_on` take."""

from collections.abc import Hashable
from typing import TypeAlias

from .._core.pairs import SIDES
from ..fields import Field, Geo, Text
from ..fields._field import NAMES
from ..fields._infer import Unspecified
from . import pairing
from .partners import ColumnPair

Item: TypeAlias = Hashable | Field


def as_arguments(pairs: list[ColumnPair], named: list[list[Field] | None]) -> tuple[list[Item], list[Item]]:
    """Write pairs of columns as a user would. A bare name leaves its field to be inferred from the whole table."""
    places = dict(pairing.places_among(pairs))
    items: list[tuple[Item, Item]] = []
    for pair in pairs:
        mine, theirs = (column.labels for column in pair)
        if pair in places:
            mine, theirs = (tuple(dict.fromkeys(a.labels + b.labels)) for a, b in zip(pair, places[pair], strict=True))
            items.append((Geo(*mine, errors="coerce"), Geo(*theirs, errors="coerce")))
        elif pair in places.values() or any(column.axis is not None for column in pair):
            continue
        elif len(mine) == len(theirs) == 1:
            items.append((mine[0], theirs[0]))
        else:
            kind = next((type(one.kind) for one in pair if len(one.labels) == 1 and one.kind.holds in NAMES), Text)
            items.append((kind(*mine), kind(*theirs)))
    for side, fields in enumerate(named):
        if fields is not None:
            items = [_for_named(field, side, items) for field in fields]
    return [mine for mine, _ in items], [theirs for _, theirs in items]


def _for_named(field: Field, side: int, items: list[tuple[Item, Item]]) -> tuple[Item, Item]:
    """Return the user's own field, with the columns that were found for it."""
    for pair in items:
        own, other = (item.columns if isinstance(item, Field) else (item,) for item in (pair[side], pair[1 - side]))
        if field.columns[0] in own:
            named: Item = field.columns[0] if type(field) is Unspecified else field
            found = (
                other[0] if len(other) == 1 else field._over(*[Text(*other)] * 2) if named is field else pair[1 - side]
            )
            return (found, named) if side else (named, found)
    raise ValueError(
        f"softlink found no column of the {SIDES[1 - side]} table that is like {field.name!r}. "
        f"Name its columns with {SIDES[1 - side]}_on=."
    )
