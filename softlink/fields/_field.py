"""What all kinds of column share."""

import copy
import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Never, Self, TypeAlias, get_args

import numpy as np

from .._core.arrays import Array, distinct, joined, owners
from .._core.cells import Column, combined
from .._core.checks import check_choice, check_number
from .._core.spelling import Spelling
from .._core.tokens import as_lines, ascii_words, interned_words, lines_with, not_ascii
from ..measures import Measure, SoftCardinality
from ._words import NO_KEYS, Keys, Role, Words, has_digit, tokenize

# Hard limits on how far apart two values may be.

# The lowest and the highest corner of the box that each value fills, as rows of coordinates. NaN if it is missing.
Boxes: TypeAlias = tuple[Array, Array]
# A float is this near to the decimal that it stands for, relative to its size.
_ROUNDING = 2 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Limit:
    """Two values pass if the straight distance between their boxes is at most `reach`, or if either is missing."""

    rule: str  # As the user wrote it.
    reach: float
    place: Callable[[list[str]], Boxes]
    shift: tuple[float, float] | None = None  # Added to the corners of each left box, if the limit has a direction.

    @classmethod
    def between(cls, rule: str, low: float | None, high: float | None, place: Callable[[list[str]], Boxes]) -> "Limit":
        """Limit right minus left. An end that is None is open."""
        if low is None or high is None:
            return cls(rule, 0.0, place, (-math.inf if low is None else low, math.inf if high is None else high))
        middle = (low + high) / 2
        return cls(rule, high - middle + _ROUNDING * max(abs(low), abs(high)), place, (middle, middle))

    def boxes(self, values: list[str], side: int) -> Boxes:
        """Return the boxes of one side's values, widened so that rounding never fails a pair right on the limit."""
        low, high = _widened(*self.place(values))
        return (low, high) if side or self.shift is None else _widened(low + self.shift[0], high + self.shift[1])


def _widened(low: Array, high: Array) -> Boxes:
    return low - _ROUNDING * np.abs(low), high + _ROUNDING * np.abs(high)


def checked_ends(
    argument: str, ends: Any, checked: Callable[[Any], Any], size: Callable[[Any], Any]
) -> tuple[Any, Any]:
    """Return `(low, high)`, each `checked` unless it is open, and refuse them if their `size`s are out of order."""
    if len(ends) != 2 or all(end is None for end in ends):
        raise ValueError(f"{argument}={ends!r} must be (low, high), of which one may be None.")
    low, high = (None if end is None else checked(end) for end in ends)
    if low is not None and high is not None and size(low) > size(high):
        raise ValueError(f"{argument}={ends!r} has its low end above its high one. They limit right minus left.")
    return low, high


# The name of the measure that gives a field's score.
SCORE = "similarity"

Holds: TypeAlias = Literal[
    "name", "person", "address", "code", "date", "amount", "place", "phone", "email", "url", "other"
]
NAMES = "name", "person", "address"  # Their words may be romanised.
CODES = "code", "phone"  # A number in them is worthless once it is rounded.
EXACT = "code", "date", "amount", "phone", "email", "url"  # Their fields know best when two cells are one value.


class ValueTally(NamedTuple):
    """The numbers of rows by which a common value is judged."""

    rows: int  # With the value.
    usual: int  # With a usual value of its column.
    runner_up: int  # With the most common of the other values.
    filled: int  # With any value.

    def exceeds(self, least: int, times: int) -> bool:
        """Whether the value has at `least` so many rows, and so many `times` those of a usual value."""
        return self.rows >= max(least, times * self.usual)


class Field:
    """The base of fields: one or more columns that are compared as one thing.

    A subclass may define any of the methods below, and either attribute.

    Parameters
    ----------
    *columns : label
        The columns.
    name : label, optional
        What results call the field. Default: its column, or its columns joined with "_".
    right_on : label or list of labels, optional
        The columns of the right table, if they differ.
    min_score : float, optional
        A hard rule: rows whose values are less alike never link, and never share a cluster. A missing value passes.

    Attributes
    ----------
    holds : str
        What the values are: "name" (of a thing), "person", "address", "code", "date", "amount", "place", "phone",
        "email", "url" or, by default, "other". The field is then treated as the built-in one for such values is.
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

    holds: ClassVar[Holds] = "other"
    in_text: ClassVar[bool] = True
    _most_columns: ClassVar[int | None] = None
    # Whether `read` leaves nothing for a tokenizer to even out, so that only equal values are copies.
    _is_canonical: ClassVar[bool] = False
    # Whether `read` gets the cells as they are written, and not with their dates and numbers in a standard spelling.
    _reads_as_written: ClassVar[bool] = False
    # Finds the cells that a built-in `split` must look at.
    _may_be_several: ClassVar[re.Pattern[str] | None] = None
    _misfit: ClassVar[str] = ""  # What is wrong with a cell that the field does not admit, and the cure.

    def __init_subclass__(cls) -> None:
        check_choice(f"{cls.__name__}.holds", cls.holds, get_args(Holds))

    def __init__(
        self,
        *columns: Hashable,
        name: Hashable = None,
        right_on: Any = None,
        min_score: float | None = None,
        **others: Never,
    ) -> None:
        for keyword in others:
            cure = " Limits belong to Number, Date and Geo." if keyword.startswith("within") else ""
            raise TypeError(f"{type(self).__name__}({', '.join(map(repr, columns))}) takes no {keyword}=.{cure}")
        if right_on is None:
            right_on = list(columns)
        self.columns = self._checked(columns)
        self.right_columns = self._checked(right_on if isinstance(right_on, list) else [right_on])
        self._name = self._checked([name])[0]
        argument = f"{type(self).__name__}({self.name!r}): min_score"
        self.min_score = None if min_score is None else check_number(argument, min_score, 0, 1)

    def _checked(self, labels: Iterable[Hashable]) -> tuple[Hashable, ...]:
        kind, labels = type(self).__name__, tuple(labels)
        if not labels:
            raise TypeError(f"{kind}() needs a column, as in {kind}('name').")
        for label in labels:
            if not isinstance(label, Hashable):
                raise TypeError(f"{kind} takes column names, as in {kind}('a', 'b'), not a {type(label).__name__}.")
        if self._most_columns is not None and len(labels) > self._most_columns:
            raise TypeError(
                f"{kind} takes {'one column' if self._most_columns == 1 else f'up to {self._most_columns} columns'}, "
                f"not {list(labels)}. Give each its own field, or join them first."
            )
        return labels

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
            The text of each of the field's columns; "" where it is missing or a placeholder.

        Returns
        -------
        str

        Raises
        ------
        ValueError
            If the cells do not fit the field. Say why, and the cure: the column and the row are added.
        """
        return " ".join(filter(None, cells))

    def split(self, cell: str) -> list[str]:
        """Return the values that a cell lists, or may stand for. `read` then gets each by itself."""
        return [cell]

    def is_placeholder(self, value: str) -> bool:
        """Whether nothing real has a value that `read` gave, so that it counts as missing."""
        return False

    def search_keys(self, value: str) -> list[str]:
        """Return texts by which the search finds a value, besides its spelling. Values that share one are compared."""
        return []

    def words(self, value: str) -> list[str]:
        """Return the words of a value that `read` gave, in order."""
        return tokenize(value)

    def role(self, word: str) -> Role:
        """Return what one of those words tells."""
        return Role.MARKER if has_digit(word) else Role.WORD

    def aliases(self, word: str) -> Iterable[str]:
        """Return other words that may stand for this one. It is enough that one of two words lists the other."""
        return ()

    def measure(self) -> Measure:
        """Return the measure that scores two values, for when `measure=` names none."""
        return SoftCardinality()

    def measures(self) -> dict[str, Measure]:
        """Return the measures that the model weighs, by name. Default: only `measure()`."""
        return {SCORE: self.measure()}

    def fullness(self, value: str) -> float:
        """Return how complete a value is. Of equally usual values, an entity keeps the fullest."""
        return 0

    @property
    def _limit(self) -> Limit | None:
        """The hard limit that the user set."""
        return None

    @property
    def _limit_if_alone(self) -> Limit | None:
        """The limit that holds where no other field is compared."""
        return None

    @staticmethod
    def _admits(cell: str) -> bool:
        """Whether a cell could be of this kind. A column is refused if most of its cells could not."""
        return True

    def _may_be_sentinel(self, value: str, tally: "ValueTally") -> bool:
        """Whether a value that is this common is a placeholder, should the rows that hold it be unlike."""
        return False

    def _spelled(self, cells: Column, spelling: Spelling) -> Column:
        """Return a column's cells as `read` gets them."""
        return cells if self._reads_as_written else spelling.apply(cells)

    def _values(self, cells: list[Column]) -> Column:
        """Apply `read` to whole columns."""
        if len(cells) > 1:
            return combined(cells, self.read)
        return cells[0] if type(self).read is Field.read else cells[0].rewritten(self.read)

    def _notable(self, words: list[str]) -> Sequence[int]:
        """Return the positions of the words that may have a role, have or be an alias, or need reading."""
        return range(len(words))

    def _roles(self, words: list[str]) -> Array:
        """Apply `role` to a whole vocabulary."""
        roles, notable = np.full(len(words), Role.WORD, np.int8), self._notable(words)
        roles[notable] = [self.role(words[at]) for at in notable]
        return roles

    def _keys(self, values: list[str], words: Words) -> Keys:
        """Return a built-in field's `search_keys` for many values at once."""
        return NO_KEYS

    @classmethod
    def _owner(cls, hook: str) -> type:
        """Return the class that gives this field a method."""
        return next(kind for kind in cls.__mro__ if hook in vars(kind))

    def _over(self, left: "Field", right: "Field") -> Self:
        """Return a field of this kind with the columns and name of `left`, and the right columns of `right`."""
        field = copy.copy(self)
        field.columns, field.right_columns = self._checked(left.columns), self._checked(right.right_columns)
        field._name = right._name if left._name is None else left._name
        return field

    def _on_the_right(self) -> Self:
        """Return this field as the right table has it."""
        field = copy.copy(self)
        field.columns = self.right_columns
        return field

    def _settings(self) -> dict[str, Any]:
        """Return the keywords that are set, besides `name` and `right_on`."""
        own = {key: value for key, value in vars(self).items() if key not in ("columns", "right_columns")}
        return {key: value for key, value in own.items() if value is not None and not key.startswith("_")}

    def _keywords(self) -> dict[str, Any]:
        """Return the keywords that would make this field again."""
        right_on = self.right_columns[0] if len(self.right_columns) == 1 else list(self.right_columns)
        keywords = {"name": self._name, "right_on": None if self.right_columns == self.columns else right_on}
        return self._settings() | {keyword: value for keyword, value in keywords.items() if value is not None}

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), self.columns))

    def __repr__(self) -> str:
        keywords = (f"{keyword}={value!r}" for keyword, value in self._keywords().items())
        return f"{type(self).__name__}({', '.join([*map(repr, self.columns), *keywords])})"


class Canonical(Field):
    """A field whose `read` gives one spelling to everything that means the same, with spaces between its words."""

    _is_canonical = True

    def words(self, value: str) -> list[str]:
        return value.split()


class Worded(Canonical):
    """A field of words, most of whose cells need nothing but tokenising. Those are read in bulk, without `read`."""

    # Finds the punctuation that means something to `read`.
    _marks: ClassVar[re.Pattern[bytes]]

    def _is_ordinary(self, word: str) -> bool:
        """Whether `read` leaves a word as it is, and changes no other because of it."""
        raise NotImplementedError

    @staticmethod
    def _listed_words() -> frozenset[str]:
        """Return the words of letters alone that are not ordinary, have a role, or have or are an alias."""
        raise NotImplementedError

    def _notable(self, words: list[str]) -> Sequence[int]:
        if "_listed_words" not in vars(type(self)):  # A subclass may know more words.
            return super()._notable(words)
        listed = self._listed_words()
        return [at for at, word in enumerate(words) if word in listed or not word.isalpha()]

    def _values(self, cells: list[Column]) -> Column:
        if len(cells) > 1 or "_marks" not in vars(self._owner("read")):  # A subclass's own `read` must see every cell.
            return super()._values(cells)
        [column] = cells
        lines = as_lines(column.values)
        values = ascii_words(lines)
        starts, ids, words = interned_words(values)
        ordinary, notable = np.ones(len(words), bool), self._notable(words)
        ordinary[notable] = [self._is_ordinary(words[at]) for at in notable]
        special = owners(np.diff(starts))[~ordinary[ids]], lines_with(self._marks, lines), not_ascii(column.values)
        for at in distinct(joined(special, np.int64)).tolist():
            values[at] = self.read(column.values[at])
        return column.with_values(values)
