"""The keywords once they are parsed."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Literal, TypeAlias

import pandas as pd

from .._core.arrays import Array
from .._core.cells import Reader
from .._core.select import check_table, pick
from .._core.work import Work
from ..fields import Field
from ..measures import Measure
from .keywords import Indexer

SIDES = ("left", "right")

Source: TypeAlias = Literal["search", "all", "blocks", "given"]
# Whether a left row, and whether a right row, has at most one partner.
Exclusive: TypeAlias = tuple[bool, bool]

EXCLUSIVE: dict[str, Exclusive] = {
    "1:1": (True, True),
    "m:1": (True, False),
    "1:m": (False, True),
    "m:m": (False, False),
}


@dataclass(frozen=True)
class Options:
    """What the user asked for. A `side` is 0 for the left table and 1 for the right."""

    keywords: Mapping[str, object]  # As they were given, to be shown and saved.
    fields: tuple[list[Field], list[Field]]  # Of each side. A bare column name is `Unspecified`.
    named: tuple[list[Field], list[Field]]  # The same, and still so once a fit has settled `fields`.
    measures: list[Measure | None]  # Of each field; None leaves it to the field.
    field_weights: Array | None
    blocks: list[Hashable]
    must_agree: list[Hashable]
    one_per: Hashable  # None for no such rule.
    previous: Hashable | pd.Series
    source: Source  # Of the candidates.
    given: pd.MultiIndex | Indexer | None
    relationship: str  # "auto", or a key of `EXCLUSIVE`.
    min_probability: float | None
    min_score: float | None
    top_k: int | None
    classifier: object
    reader: Reader
    n_jobs: int | None
    progress: bool | None

    @property
    def names(self) -> list[Hashable]:
        """What results call each field."""
        return [field.name for field in self.fields[0]]

    @property
    def exclusive(self) -> Exclusive:
        """The limits that a stated relationship puts on links."""
        return EXCLUSIVE.get(self.relationship, (False, False))

    @property
    def ruled(self) -> list[tuple[str, Hashable]]:
        """The keyword and the column of each rule that asks whether values are equal."""
        one_per = [] if self.one_per is None else [self.one_per]
        named = {"block_on": self.blocks, "must_agree": self.must_agree, "one_per": one_per}
        return [(keyword, column) for keyword, columns in named.items() for column in columns]

    def ruled_in(self, side: int) -> list[tuple[str, Hashable]]:
        """The same for one table. To `must_agree`, either table's name for a compared column will do."""
        twins: dict[Hashable, Hashable] = {}
        for own, other in zip(self.named[side], self.named[1 - side], strict=True):
            if len(own.columns) == len(other.columns):
                twins.update(zip(other.columns, own.columns, strict=True))
        twins |= {column: column for field in self.named[side] for column in field.columns}
        return [(keyword, twins.get(name, name) if keyword == "must_agree" else name) for keyword, name in self.ruled]

    @property
    def limits_links(self) -> bool:
        """Whether a pair that is good enough can still lose its place to another."""
        return any(self.exclusive) or self.top_k is not None or self.one_per is not None

    def work(self) -> Work:
        """Return the threads and progress bar for one call."""
        return Work(self.n_jobs, self.progress)

    def named_columns(self, side: int) -> list[Hashable]:
        """Return every column of a table that any keyword names."""
        compared = [column for field in self.fields[side] for column in field.columns]
        previous = [] if isinstance(self.previous, pd.Series | None) else [self.previous]
        return list(dict.fromkeys([*compared, *(column for _, column in self.ruled_in(side)), *previous]))

    def linked_by(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return the columns on which links depend: those of the fields and of the rules."""
        return [*chain(*self.compared(table, side)), *self.ruling(table, side)]

    def compared(self, table: pd.DataFrame, side: int, as_named: bool = False) -> list[list[pd.Series]]:
        """Return the columns of each field; with `as_named`, in an order that no inference changes."""
        check_table(SIDES[side], table)
        argument = "on" if "on" in self.keywords else f"{SIDES[side]}_on"
        fields = self.named if as_named else self.fields
        return [[pick(table, name, argument, SIDES[side]) for name in field.columns] for field in fields[side]]

    def ruling(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return the columns that `ruled` names."""
        return [pick(table, name, keyword, SIDES[side]) for keyword, name in self.ruled_in(side)]

    def check_tables(self, left: pd.DataFrame, right: pd.DataFrame | None) -> None:
        """Refuse tables that lack a column, before any work is done."""
        for side, table in enumerate([left] if right is None else [left, right]):
            self.compared(table, side)
            self.ruling(table, side)
        if right is None and any(mine.columns != theirs.columns for mine, theirs in zip(*self.fields, strict=True)):
            raise ValueError("left_on and right_on differ, but there is one table. Pass it again as right, or use on=.")

    def check_two_tables(self) -> None:
        """Refuse the options that have a meaning only for the clusters of one table."""
        if self.one_per is not None:
            raise ValueError("one_per is for sources in one table. For two tables, use relationship='1:1'.")
        if self.previous is not None:
            raise ValueError("previous is for the clusters of one table. Leave it out, or join the tables with concat.")

    def check_clustering(self) -> None:
        """Refuse the options that have no meaning for clusters."""
        if self.top_k is not None or any(self.exclusive):
            raise ValueError("top_k and relationship limit links, not clusters. Leave them out, or use match.")
