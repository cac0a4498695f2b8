"""The keywords once they are parsed."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pandas as pd

from .._columns import Reader, check_table, pick
from .._runtime.arrays import Array
from .._runtime.work import Work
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
    measures: list[Measure | None]  # Of each field; None leaves it to the field.
    field_weights: Array | None
    blocks: list[Hashable]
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

    def work(self) -> Work:
        """Return the threads and progress bar for one call."""
        return Work(self.n_jobs, self.progress)

    def named_columns(self, side: int) -> list[Hashable]:
        """Return every column of a table that any keyword names."""
        compared = [column for field in self.fields[side] for column in field.columns]
        return list(dict.fromkeys([*compared, *self.blocks]))

    def named(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return those columns of a table that has passed `check_tables`."""
        return [pick(table, name, "on", SIDES[side]) for name in self.named_columns(side)]

    def compared(self, table: pd.DataFrame, side: int) -> list[list[pd.Series]]:
        """Return the columns of each field."""
        check_table(SIDES[side], table)
        argument = "on" if "on" in self.keywords else f"{SIDES[side]}_on"
        return [[pick(table, name, argument, SIDES[side]) for name in field.columns] for field in self.fields[side]]

    def blocking(self, table: pd.DataFrame, side: int) -> list[pd.Series]:
        """Return the columns that must be equal."""
        return [pick(table, name, "block_on", SIDES[side]) for name in self.blocks]

    def check_tables(self, left: pd.DataFrame, right: pd.DataFrame | None) -> None:
        """Refuse tables that lack a column, before any work is done."""
        for side, table in enumerate([left] if right is None else [left, right]):
            self.compared(table, side)
            self.blocking(table, side)
        if right is None and any(mine.columns != theirs.columns for mine, theirs in zip(*self.fields, strict=True)):
            raise ValueError("left_on and right_on differ, but there is one table. Pass it again as right, or use on=.")

    def check_clustering(self) -> None:
        """Refuse the options that have no meaning for clusters."""
        if self.top_k is not None or any(self.exclusive):
            raise ValueError("top_k and relationship limit links, not clusters. Leave them out, or use match.")
