"""What all kinds of column share."""

import copy
from collections.abc import Hashable
from typing import ClassVar, Self

from .._columns import Column, combined
from ..measures import Measure, SoftCardinality


class Field:
    """The base of fields: one or more columns that are compared as one thing.

    A subclass may define `read`, `measure` and `in_text`.

    Parameters
    ----------
    *columns : label
        The columns.
    name : label, optional
        What results call the field. Default: its column, or its columns joined with "_".

    Attributes
    ----------
    in_text : bool
        Whether the field's words belong to the record's text, by which records are searched and
        compared as wholes.

    Examples
    --------
    >>> import pandas as pd
    >>> class Plate(Field):
    ...     def read(self, cell):
    ...         return cell.replace(" ", "").replace("O", "0")
    >>> pd.DataFrame({"plate": ["AB 1O2", "XY 777", "AB102"]}).softcard.dedupe(on=Plate("plate")).tolist()
    [0, 1, 0]
    """

    in_text: ClassVar[bool] = True

    def __init__(self, *columns: Hashable, name: Hashable = None) -> None:
        kind = type(self).__name__
        if not columns:
            raise TypeError(f"{kind}() needs a column, as in {kind}('name').")
        for label in (*columns, name):
            if not isinstance(label, Hashable):
                raise TypeError(f"{kind} takes column names, as in {kind}('a', 'b'), not a {type(label).__name__}.")
        self.columns = columns
        self._name = name

    @property
    def name(self) -> Hashable:
        """What results call the field."""
        if self._name is not None:
            return self._name
        return self.columns[0] if len(self.columns) == 1 else "_".join(map(str, self.columns))

    def read(self, *cells: str) -> str:
        """Return the value to compare, or "" if it is missing. It is called once for each distinct row.

        Parameters
        ----------
        *cells : str
            The text of each of the field's columns, as `reader` gives it; "" where it is missing.

        Returns
        -------
        str
        """
        return " ".join(filter(None, cells))

    def measure(self) -> Measure:
        """Return the measure between two values, for when `measure=` names none."""
        return SoftCardinality()

    def _values(self, cells: list[Column]) -> Column:
        """Apply `read` to whole columns."""
        if len(cells) > 1:
            return combined(cells, self.read)
        return cells[0] if type(self).read is Field.read else cells[0].rewritten(self.read)

    def _over(self, other: "Field") -> Self:
        """Return a field of this kind with the columns and the name of another."""
        field = copy.copy(self)
        field.columns, field._name = other.columns, other._name
        return field

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), self.columns))

    def __repr__(self) -> str:
        arguments = [*map(repr, self.columns), *([] if self._name is None else [f"name={self._name!r}"])]
        return f"{type(self).__name__}({', '.join(arguments)})"
