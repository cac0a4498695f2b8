"""What to read of the tables."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from .._core.arrays import Array
from .._core.cells import Reader
from .._core.checks import check_table, has_column, pick
from .._core.pairs import SIDES
from ..fields import Field, Text
from ..fields._infer import Unspecified
from ..measures import Measure


@dataclass(frozen=True)
class ColumnSpec:
    """The columns to compare, and those of the rules. A `side` is 0 for the left table and 1 for the right."""

    fields: tuple[list[Field], list[Field]]  # Of each side. A bare column name is `Unspecified`.
    named: tuple[list[Field], list[Field]]  # The same, and still so once a `Plan` has settled `fields`.
    measures: list[Measure | None]  # Of each field; None leaves it to the field.
    field_weights: Array | None = None
    blocks: Sequence[Hashable] = ()
    must_agree: Sequence[Hashable] = ()
    one_per: Hashable = None  # None for no such rule.
    same_if: Sequence[Hashable] = ()  # Either table may lack any of these.
    previous: Hashable | pd.Series = None
    importance: Hashable = None  # A column of the left table, on which no link depends.
    reader: Reader = "auto"
    infers: bool = True  # Whether a bare name gets a field. Scores that decide nothing need none.
    # How messages name the fields of each side, and the rule of the blocks.
    arguments: tuple[str, str] = ("on", "on")
    block_rule: str = "block_on"

    @classmethod
    def of(cls, *fields: Field) -> "ColumnSpec":
        """Compare these fields, with no rules and every default."""
        sides = list(fields), [field._on_the_right() for field in fields]
        return cls(sides, sides, [None] * len(fields))

    @property
    def names(self) -> list[Hashable]:
        """What results call each field."""
        return [field.name for field in self.fields[0]]

    @property
    def ruled(self) -> list[tuple[str, Hashable]]:
        """The keyword and the column of each rule that asks whether values are equal."""
        one_per = [] if self.one_per is None else [self.one_per]
        named = {"block_on": self.blocks, "must_agree": self.must_agree, "one_per": one_per, "same_if": self.same_if}
        return [(keyword, column) for keyword, columns in named.items() for column in columns]

    @property
    def same_rule(self) -> str:
        """How messages name `same_if`."""
        return f"same_if={self.same_if[0] if len(self.same_if) == 1 else list(self.same_if)!r}"

    def ruled_in(self, side: int) -> list[tuple[str, Hashable]]:
        """The same for one table. To `must_agree`, either table's name for a compared column will do."""
        twins: dict[Hashable, Hashable] = {}
        for own, other in zip(self.named[side], self.named[1 - side], strict=True):
            if len(own.columns) == len(other.columns):
                twins.update(zip(other.columns, own.columns, strict=True))
        twins |= {column: column for field in self.named[side] for column in field.columns}
        return [(keyword, twins.get(name, name) if keyword == "must_agree" else name) for keyword, name in self.ruled]

    def repaired(self, side: int) -> list[bool]:
        """Mark the compared columns whose damaged text is mended: all but those that a measure gets as they are."""

        def has_field(field: Field, measure: Measure | None) -> bool:
            if type(field) is Unspecified and not self.infers:
                return False
            return measure is None or type(field) not in (Unspecified, Text)

        fields = zip(self.fields[side], self.measures, strict=True)
        return [self.reader == "auto" and has_field(field, measure) for field, measure in fields for _ in field.columns]

    def named_columns(self, side: int) -> list[Hashable]:
        """Return every column of a table that any keyword names."""
        compared = [column for field in self.fields[side] for column in field.columns]
        previous = [] if isinstance(self.previous, pd.Series | None) else [self.previous]
        importance = [] if side or self.importance is None else [self.importance]
        return list(dict.fromkeys([*compared, *(column for _, column in self.ruled_in(side)), *previous, *importance]))

    def linked_by(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return the columns on which links depend: those of the fields and of the rules."""
        return [*chain(*self.compared(table, side)), *self.ruling(table, side)]

    def compared(self, table: pd.DataFrame, side: int, as_named: bool = False) -> list[list[pd.Series]]:
        """Return the columns of each field; with `as_named`, in an order that no inference changes."""
        check_table(SIDES[side], table)
        fields = self.named if as_named else self.fields
        return [
            [pick(table, name, self.arguments[side], SIDES[side]) for name in field.columns] for field in fields[side]
        ]

    def ruling(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return the columns that `ruled` names. One of `same_if` that the table lacks has no values."""
        return [
            pd.Series(None, table.index, object, name)
            if keyword == "same_if" and not has_column(table, name)
            else pick(table, name, keyword, SIDES[side])
            for keyword, name in self.ruled_in(side)
        ]

    def check_tables(self, left: pd.DataFrame, right: pd.DataFrame | None) -> None:
        """Refuse tables that lack a column, before any work is done."""
        for side, table in enumerate([left] if right is None else [left, right]):
            self.compared(table, side)
            self.ruling(table, side)
        for name in self.same_if:
            if right is None or not has_column(right, name):
                pick(left, name, "same_if", "left" if right is None else "left or the right")
        for limit in (field._limit for field in chain(*self.fields) if right is None):
            if limit is not None and limit.shift is not None:
                raise ValueError(f"{limit.rule} limits right minus left, but there is one table. Give a single limit.")
        if right is None and any(mine.columns != theirs.columns for mine, theirs in zip(*self.fields, strict=True)):
            raise ValueError("left_on and right_on differ, but there is one table. Pass it again as right, or use on=.")
