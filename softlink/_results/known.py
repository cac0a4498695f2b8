"""Read `known`: values whose standard forms the user has settled."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from .._core.cells import read_cells
from .._core.checks import check_type
from .._core.files import FilePath
from .._labels.sheets import column_called

Known: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame | FilePath | None

VALUE, STANDARD = "value", "standard"
ALONE = ""  # The standard of a value that is to be left alone.
_MOST_NAMED = 5


def folded(text: str) -> str:
    """Even out case and spaces."""
    return " ".join(text.casefold().split())


class KnownValues:
    """The text of each known value, with the standard at the end of its chain. A standard is a known value too."""

    def __init__(self, known: Known) -> None:
        listed = _as_series(known)
        values, standards = (read_cells(cells.rename("known")).texts() for cells in (listed.index.to_series(), listed))
        self.cells = dict(zip(standards, listed.tolist(), strict=True))  # Each standard as it was given.
        steps: dict[str, str] = {}
        for value, standard in zip(values, standards, strict=True):
            standard = standard if standard.strip() else ALONE
            if value.strip() and steps.setdefault(value, standard) != standard:
                raise _contradiction((value, steps[value]), (value, standard))
        by_case = {folded(value): standard for value, standard in sorted(steps.items(), reverse=True)}
        self.standards = {text: _end_of_chain(text, steps, by_case) for text in [*steps, *filter(None, steps.values())]}
        self._spelled_as: dict[str, str] = {}
        for value, standard in sorted(self.standards.items()):
            first = self._spelled_as.setdefault(folded(value), value)
            if folded(self.standards[first] or first) != folded(standard or value):
                raise _contradiction((first, self.standards[first]), (value, standard))

    def find(self, text: str) -> str | None:
        """Return the known value that a text is, however it is cased or spaced."""
        return text if text in self.standards else self._spelled_as.get(folded(text))

    def check_reference(self, entries: Iterable[str]) -> None:
        """Refuse standards that the reference lacks, and other standards for its own entries."""
        listed = set(map(folded, entries))
        ends = {value: standard for value, standard in self.standards.items() if standard != ALONE}
        if lacking := sorted({standard for standard in ends.values() if folded(standard) not in listed}):
            raise ValueError(
                f"known has standards that are not in the reference: {_some(map(repr, lacking))}. "
                "Add them to the reference, or change them in known."
            )
        if moved := [f"{a!r} to {b!r}" for a, b in ends.items() if folded(a) in listed and folded(a) != folded(b)]:
            raise ValueError(
                f"known changes values that the reference has as right: {_some(moved)}. Drop them from one of the two."
            )


def _as_series(known: Known) -> pd.Series:
    if isinstance(known, str | os.PathLike):
        known = pd.read_csv(known, dtype=str, keep_default_na=False)
    if isinstance(known, pd.DataFrame):
        if (standards := column_called(STANDARD, known)) is None:
            raise ValueError(f"known needs a column {STANDARD!r}, as spellings gives it. It has {list(known)[:20]}.")
        if (values := column_called(VALUE, known)) is None and isinstance(known.index, pd.RangeIndex):
            raise ValueError(
                f"known needs its values in the index, or in a column {VALUE!r}. It has {list(known)[:20]}."
            )
        return standards if values is None else standards.set_axis(values)
    if isinstance(known, Mapping):
        return pd.Series(list(known.values()), pd.Index(list(known), object, tupleize_cols=False), object)
    check_type("known", known, pd.Series, "a dict or Series from value to standard, or a table from spellings")
    return known


def _end_of_chain(value: str, steps: dict[str, str], by_case: dict[str, str]) -> str:
    """Follow a value to its standard, to the standard of that, and so on."""
    chain = [value]
    while (step := steps.get(chain[-1], by_case.get(folded(chain[-1]), chain[-1]))) not in (chain[-1], ALONE):
        if step in chain:
            circle = " to ".join(map(repr, [*chain[chain.index(step) :], step]))
            raise ValueError(f"known goes in a circle, from {circle}. Let one of them be its own standard.")
        chain.append(step)
    return ALONE if step == ALONE and len(chain) == 1 else chain[-1]


def _contradiction(*lines: tuple[str, str]) -> ValueError:
    said = (f"{value!r} is {repr(standard) if standard else 'to be left alone'}" for value, standard in lines)
    return ValueError(f"known contradicts itself: {', but '.join(said)}. Give both one standard.")


def _some(texts: Iterable[str]) -> str:
    listed = list(texts)
    return ", ".join(listed[:_MOST_NAMED]) + f" and {len(listed) - _MOST_NAMED:,} more" * (len(listed) > _MOST_NAMED)
