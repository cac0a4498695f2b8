"""Soft cardinality of any objects: equations 3 and 4 of the paper."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from .._core.checks import check_number, check_type


def soft_cardinality(
    elements: Iterable[Any],
    affinity: Callable[[Any, Any], float],
    p: float = 1,
    weights: Iterable[float] | Mapping[Any, float] | None = None,
) -> float:
    """Count elements, with similar ones counting for less than one each.

    Parameters
    ----------
    elements : iterable
        Any objects.
    affinity : callable
        ``affinity(a, b)`` from 0 to 1. An element's affinity with itself is 1 and is not asked for.
    p : float, default 1
        Affinities are raised to this power: the higher, the nearer to a crisp count.
    weights : sequence or mapping of float, optional
        The importance of each element, by position or by element. Default: 1.

    Returns
    -------
    float

    Examples
    --------
    >>> cats = {"tiger", "lion"}
    >>> round(soft_cardinality(["tiger", "lion", "eagle"], lambda a, b: 0.7 * ({a, b} == cats)), 2)
    2.18
    """
    check_type("elements", elements, Iterable, "an iterable")
    check_type("affinity", affinity, Callable, "a function of two elements")
    check_number("p", p)
    items = list(elements)
    total = 0.0
    for at, (item, weight) in enumerate(zip(items, _weights(items, weights), strict=True)):
        others = (checked_affinity(affinity, item, other) for other in items[:at] + items[at + 1 :])
        total += weight / (1 + sum(value**p for value in others if value > 0))
    return total


def checked_affinity(affinity: Callable[[Any, Any], float], a: Any, b: Any) -> float:
    """Call a user's affinity, and refuse a result outside [0, 1]."""
    value = affinity(a, b)
    try:
        if 0 <= value <= 1:
            return float(value)
    except TypeError:
        pass
    raise ValueError(f"affinity({a!r}, {b!r}) returned {value!r}; it must be a number from 0 to 1.")


def _weights(items: list[Any], weights: Any) -> list[float]:
    if weights is None:
        return [1.0] * len(items)
    check_type("weights", weights, Iterable, "a sequence or a mapping of numbers")
    if isinstance(weights, Mapping) or (isinstance(weights, pd.Series) and weights.index.dtype.kind != "i"):
        if absent := [item for item in items if item not in weights]:
            raise KeyError(f"weights has no entry for {absent[0]!r}.")
        weights = [weights[item] for item in items]
    checked = [check_number("weights", weight) for weight in weights]
    if len(checked) != len(items):
        raise ValueError(f"weights has {len(checked)} entries for {len(items)} elements; give one for each.")
    return checked
