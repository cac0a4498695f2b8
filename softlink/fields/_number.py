"""Amounts."""

import math
import re
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from .._core.checks import check_number
from .._core.spelling import Spelling
from .._core.tokens import normalize
from ..measures import Measure
from ._field import Boxes, Canonical, Limit, checked_ends
from ._measures import WholeValue, nearness
from ._words import Keys, Words, grid_keys, text_keys

# The share of the larger amount by which two may differ at each step of nearness.
_STEPS = (1e-6, 0.001, 0.01, 0.05, 0.2, 0.5, 1)
_GRID_SIZES = (0.002, 0.02, 0.2)
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CANONICAL = re.compile(r"-?(?:[1-9][0-9]*|0(?=\.))(?:\.[0-9]*[1-9])?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?[eE][-+]?[0-9]{1,2}")
_PERCENT = re.compile(r" *([0-9]{1,2}(?:\.[0-9]*)?|\.[0-9]+) *% *")
_SIGN_GAP = 1000  # Beyond the logarithm of any float, so that amounts of two signs are never near.
_CURRENCY_CODE = "usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|brl|mxn|zar"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[$€£¥₹₩₽₺₪฿]|(?i:{_CURRENCY_CODE})|kr\.?|zl|Rs\.?|%)"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])? ?{_CURRENCY}? ?(?P<late_open>\()?(?P<late_sign>[-−])?"
    rf"(?P<figure>[.,]?[0-9](?:[,. '’]?[0-9])*)(?:[.,]-|\.)?(?P<last_sign>-)? ?{_CURRENCY}?\)?"
)


class Number(Canonical):
    """An amount or a measurement, compared by its sign and size.

    Parameters
    ----------
    *columns : label
        One column.
    within : float, str or (low, high), optional
        Rows whose amounts differ by more than this never link. A missing amount passes. "2%" is a share of the
        larger amount. (low, high) limits right minus left, between two tables; None leaves an end open.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"paid": ["$1,200.00", "(1,200.00)", "1199.00"]})
    >>> table.softcard.compare(on=Number("paid"), candidates="all")["paid"].round(2).tolist()
    [0.0, 0.87, 0.0]
    """

    holds = "amount"
    in_text = False  # The digits of a price say nothing about the words around them.
    _most_columns = 1
    _misfit = "is not a number. Convert the column with pandas.to_numeric(..., errors='coerce'), or use Text"

    def __init__(
        self,
        *columns: Hashable,
        within: Any = None,
        name: Hashable = None,
        right_on: Any = None,
        min_score: float | None = None,
    ) -> None:
        super().__init__(*columns, name=name, right_on=right_on, min_score=min_score)
        self.within = None if within is None else _checked_limit(f"Number({self.name!r}): within", within)

    def read(self, *cells: str) -> str:
        return " ".join(cells[0].casefold().split())

    def measure(self) -> Measure:
        return WholeValue(amounts, compare_amounts)

    @property
    def _limit(self) -> Limit | None:
        rule = f"within={self.within!r} on {self.name!r}"
        if isinstance(self.within, tuple):
            return Limit.between(rule, self.within[0], self.within[1], _boxes)
        if isinstance(self.within, str):
            return Limit(rule, -math.log1p(-float(self.within.replace("%", "")) / 100), _logarithms)
        return None if self.within is None else Limit(rule, self.within, _boxes)

    @staticmethod
    def _admits(cell: str) -> bool:
        return bool(plain_amount(cell, Spelling()))

    def _spelled(self, cells: Column, spelling: Spelling) -> Column:
        return cells.rewritten(
            lambda cell: plain_amount(cell, spelling) or (cell if any(map(str.isalnum, cell)) else "")
        )

    def _keys(self, values: list[str], words: Words) -> Keys:
        numbers = amounts(values)
        # A step along this scale is the same share of any amount but the smallest.
        near = grid_keys(np.arcsinh(100 * numbers)[:, None], _GRID_SIZES)
        # The other table may have another sign or unit.
        return Keys.total(
            [text_keys([value, "*" + significant_digits(value)] if value else [] for value in values), near]
        )


def _checked_limit(argument: str, within: Any) -> Any:
    def checked(end: Any, low: float = -math.inf) -> Any:
        end = float(end) if isinstance(end, Decimal) else end
        check_number(argument, end, low)
        return end

    if isinstance(within, tuple | list):
        return checked_ends(argument, within, checked, float)
    if not isinstance(within, str) or "%" not in within:
        return checked(within, low=0)
    if not _PERCENT.fullmatch(within):
        raise ValueError(f"{argument}={within!r} must be a share of at least 0% and under 100%, such as '2%'.")
    return within


def plain_amount(cell: str, spelling: Spelling) -> str:
    """Write an amount as "-1234.5", whatever its currency, grouping and way to show a debit; "" if it is none."""
    if _CANONICAL.fullmatch(cell) and not spelling.decimal_comma:
        return cell
    cell = normalize(cell).strip()
    if _SCIENTIFIC.fullmatch(cell):
        return format(Decimal(cell).normalize(), "f")
    found = _AMOUNT.fullmatch(cell)
    if found is None or not (figure := spelling.figure(found["figure"])):
        return ""
    is_debit = found["sign"] not in (None, "+") or any(found.group("open", "late_open", "late_sign", "last_sign"))
    return "-" + figure if is_debit and figure != "0" else figure


def significant_digits(value: str) -> str:
    """Return what stays of a canonical amount, whatever its sign and its unit."""
    return value.replace(".", "").strip("-0")


def amounts(values: list[str]) -> Array:
    """Return canonical values as floats; NaN for what is no number."""
    numbers = np.array([float(value) if _PLAIN.fullmatch(value) else math.nan for value in values])
    return np.where(np.isinf(numbers), np.nan, numbers)


def _boxes(values: list[str]) -> Boxes:
    points = amounts(values)[:, None]
    return points, points


def _logarithms(values: list[str]) -> Boxes:
    numbers = amounts(values)
    points = (np.sign(numbers) * (_SIGN_GAP + np.log(np.abs(np.where(numbers == 0, 1, numbers)))))[:, None]
    return points, points


def compare_amounts(mine: Array, theirs: Array) -> Array:
    """Return how near pairs of amounts are, as a share of the larger."""
    larger = np.maximum(np.abs(mine), np.abs(theirs))
    return nearness(np.abs(mine - theirs) / np.where(larger == 0, 1, larger), _STEPS)
