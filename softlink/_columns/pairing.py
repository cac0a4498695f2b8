"""Which columns of two tables stand against each other."""

from collections.abc import Hashable
from functools import reduce
from itertools import permutations
from operator import add
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from .._core.arrays import Array
from .._core.pairs import SIDES, Pairs
from ..fields import Field, Geo, Text
from ..fields._field import NAMES
from ..fields._infer import Unspecified, are_coordinates
from ..fields._profile import mentions
from .contents import Content, content_similarities, cosines, heading_similarity
from .partners import FEWEST, ColumnPair, Partners

LEAST_RESEMBLANCE = 0.2
_BY_HEADING, _BY_KIND = 0.15, 0.1  # What an equal heading, and an equal kind, add to the similarity of two contents.
_SHORTLIST = 4  # Each column is tried against so many.
_LEAST_JOINING_GAIN, _LEAST_JOINED_SIMILARITY = 0.04, 0.6
_MOST_PARTS, _LEAST_FOUND = 6, 0.2


def resemblances(left: list[Content], right: list[Content]) -> Array:
    """Rate each two columns by their contents, with their headings and kinds as hints."""
    hints = [[_BY_HEADING * heading_similarity(a, b) + _BY_KIND * (a.kind == b.kind) for b in right] for a in left]
    return np.asarray(content_similarities(left, right) + hints).round(6)


def assigned(left: list[Content], right: list[Content], merits: Array, least: float) -> dict[ColumnPair, float]:
    """Give each column at most one partner, for the highest sum of merits. Squares favour one good pair over two."""
    merits = np.where(merits >= least, merits, 0)
    best = zip(*linear_sum_assignment(merits**2, maximize=True), strict=True)
    return {ColumnPair(left[a], right[b]): float(merits[a, b]) for a, b in best if merits[a, b] > 0}


def paired_by_partners(left: list[Content], right: list[Content], partners: Partners) -> list[ColumnPair]:
    """Pair the columns on which partners agree. Those on which they show nothing are paired by their resemblance."""
    if not left or not right:
        return []
    alike = resemblances(left, right)
    ranks = [np.argsort(np.argsort(-alike, axis, kind="stable"), axis, kind="stable") for axis in (0, 1)]
    merits = alike * (alike >= LEAST_RESEMBLANCE) / 100
    for a, b in np.argwhere(np.minimum(*ranks) < _SHORTLIST):
        agreement = partners.agreement(ColumnPair(left[a], right[b]))
        if agreement.pairs >= FEWEST:
            merits[a, b] += max(agreement.gain, 0) * (agreement.errors > 2)
    return list(assigned(left, right, merits, 0))


def with_parts(pair: ColumnPair, side: int, spare: list[Content], rows: Pairs) -> ColumnPair:
    """Add spare columns to one side of a pair, for as long as that makes partners more alike in it."""
    whole, parts = pair[1 - side], [pair[side]]
    if whole.kind.holds not in NAMES or len(whole.labels) > 1 or len(pair[side].labels) > 1:
        return pair
    own, other = (rows[at][pair.mine.filled()[rows[0]] & pair.theirs.filled()[rows[1]]] for at in (side, 1 - side))
    if not len(own):
        return pair
    wanted = whole.trigrams()[other]

    def similarity(columns: list[Content]) -> float:
        held = reduce(add, (column.trigrams()[own] for column in columns)).sign()
        sizes = np.diff(held.indptr) * np.diff(wanted.indptr)
        return float(np.mean(held.multiply(wanted).sum(axis=1).ravel() / np.sqrt(np.maximum(sizes, 1))))

    def is_wanted(column: Content) -> bool:
        """A few rows may show no gain, as when given names are nicknames. It is enough that words turn up."""
        if similarity([*parts, column]) >= similarity(parts) + _LEAST_JOINING_GAIN:
            return True
        lacking = whole.words()[other] > reduce(add, (part.words()[own] for part in parts))
        return len(own) < FEWEST and np.mean(lacking.multiply(column.words()[own]).sum(axis=1) > 0) >= _LEAST_FOUND

    spare = [column for column in spare if column.axis is None and cosines(column, whole, own, other).mean() > 0]
    while spare and len(parts) < _MOST_PARTS:
        best = max(spare, key=lambda column: similarity([*parts, column]))
        if not is_wanted(best):
            break
        parts.append(spare.pop(spare.index(best)))
    if len(own) >= FEWEST and similarity(parts) < _LEAST_JOINED_SIMILARITY:
        return pair
    joined, *rest = _in_reading_order(parts, whole, own, other)
    for part in rest:
        joined = joined.beside(part)
    return ColumnPair(whole, joined) if side else ColumnPair(joined, whole)


def _in_reading_order(parts: list[Content], whole: Content, own: Array, other: Array) -> list[Content]:
    """Order the parts as the whole has them. A name is read with its given name first."""
    read = whole.kind.read if whole.kind.holds == "person" else str.lower
    texts = list(map(read, whole.cells.take(other).texts()))

    def place(part: Content) -> float:
        found = [text.find(value) for text, value in zip(texts, part.text().take(own).texts(), strict=True) if value]
        return float(np.mean([at for at in found if at >= 0] or [max(map(len, texts))]))

    return sorted(parts, key=place)


def places_among(pairs: list[ColumnPair]) -> list[tuple[ColumnPair, ColumnPair]]:
    """Return each two pairs of columns that are a latitude and a longitude in either table."""
    found: list[tuple[ColumnPair, ColumnPair]] = []
    # A column of places, or a heading, knows which of the two is the latitude.
    for first, second in sorted(permutations(pairs, 2), key=lambda both: not any(map(_says_latitude, both[0]))):
        is_free = not any(first in place or second in place for place in found)
        if is_free and any(map(_are_axes, first, second)) and all(one.numbers() is not None for one in first + second):
            found.append((first, second))
    return found


def _says_latitude(column: Content) -> bool:
    return column.axis == 0 or mentions(column.profile.label, "latitudes")


def _are_axes(first: Content, second: Content) -> bool:
    if first.axis is not None:
        return (first.axis, second.axis) == (0, 1) and first.labels == second.labels
    return are_coordinates(first.profile, second.profile)


# Chosen columns, in the form that `left_on` and `right_on` take.

Item: TypeAlias = Hashable | Field


def as_arguments(pairs: list[ColumnPair], named: list[list[Field] | None]) -> tuple[list[Item], list[Item]]:
    """Write pairs of columns as a user would. A bare name leaves its field to be inferred from the whole table."""
    places = dict(places_among(pairs))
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
