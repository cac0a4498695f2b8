"""Columns whose names say that they are parts of one thing: of a place, or of a person's name."""

from collections.abc import Hashable
from typing import TypeAlias

import pandas as pd

from .._core.cells import read_any_cells
from ._infer import infer
from ._labels import headings, label_words, names_a_part
from ._profile import ColumnProfile

Whole: TypeAlias = tuple[str, frozenset[str]]
_THE_ADDRESS: Whole = "address", frozenset()


def wholes_of(columns: list[pd.Series]) -> list[Whole | None]:
    """Return what each column is a part of. A table's only column of streets goes with its town, whatever its name."""
    wholes = [_whole_of(column.name) for column in columns]
    streets = [at for at, column in enumerate(columns) if _THE_ADDRESS in wholes and _holds_streets(column)]
    if len(streets) == 1 and (wholes[streets[0]] is None or wholes.count(wholes[streets[0]]) == 1):
        wholes[streets[0]] = _THE_ADDRESS
    return wholes


def _holds_streets(column: pd.Series) -> bool:
    if column.dtype.kind not in "OU":
        return False
    return infer([ColumnProfile.of(column.name, read_any_cells(column), "auto")]).holds == "address"


def _whole_of(label: Hashable) -> Whole | None:
    """Return what a column is a part of, with the words that say whose: "billing_city" goes with "billing_zip"."""
    words = {word for word in label_words(label) if not word.isdigit()}
    if "postcode" not in words and {"post", "code"} <= words:
        words.add("postcode")
    if names_a_part(label):
        return "name", frozenset(
            word for word in words - headings("name_parts") - headings("forms") if not names_a_part(word)
        )
    parts = headings("address_parts") | headings("latitudes") | headings("longitudes")
    return ("address", frozenset(words - parts - headings("forms"))) if words & parts else None
