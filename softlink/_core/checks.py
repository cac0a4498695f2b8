"""Checks on options, with errors in the caller's own argument names."""

import difflib
import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from .warn import warn


def suggestion(wanted: object, known: Iterable[object]) -> str:
    """Return " Did you mean ...?" if something known is spelled nearly as `wanted`."""
    names = {str(name).casefold(): name for name in known}
    close = difflib.get_close_matches(str(wanted).casefold(), names, n=1)
    return f" Did you mean {names[close[0]]!r}?" if close else ""


def check_choice(argument: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of the named choices."""
    if isinstance(value, str) and value in choices:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    listed = ", ".join(map(repr, choices))
    raise error(f"{argument}={value!r} is not one of {listed}.{suggestion(value, choices)}")


def check_number(argument: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """Return `value` as a float if it is finite and from `low` to `high`."""
    wanted = f"a number of at least {low}" if high == math.inf else f"a number from {low} to {high}"
    wanted = "a finite number" if low == -math.inf else wanted
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{argument}={value!r} must be {wanted}, not {type(value).__name__}.")
    if not (low <= float(value) <= high and math.isfinite(value)):
        raise ValueError(f"{argument}={value!r} must be {wanted}.")
    return float(value)


def check_integer(argument: str, value: Any, hint: str = "") -> int:
    """Return `value` if it is a whole number of at least 1."""
    message = f"{argument}={value!r} must be a whole number of at least 1{hint and '; '}{hint}."
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(message)
    if int(value) < 1:
        raise ValueError(message)
    return int(value)


def check_flag(argument: str, value: object) -> None:
    """Refuse anything but True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{argument}={value!r} must be True or False.")


def check_type(argument: str, value: object, kind: Any, wanted: str) -> None:
    """Refuse a value that is not an instance of `kind`."""
    if not isinstance(value, kind):
        raise TypeError(f"{argument} must be {wanted}, not {type(value).__name__}.")


def check_missing_value(value: Any) -> float:
    """Return the score for missing values, which may itself be NaN."""
    check_type("missing_value", value, Real, "a number or NaN")
    return float(value)


def warn_if_swapped(argument: str, names: list[Any], expected: list[Any]) -> None:
    """Warn of pairs whose two levels are named in the other order."""
    if names == expected[::-1] != expected and None not in names:
        warn(
            f"The levels of {argument} are named {names}, but are read in the order {expected}. "
            "Use .swaplevel() if they are swapped, or rename them if not."
        )
