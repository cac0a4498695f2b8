"""One spelling for a quantity, whatever its unit: "0.5L" and "50 cl" are both "500ml"."""

import math
import re

from ._lists import word_tables

_SIZES = {base: {float(size): names for size, names in own.items()} for base, own in word_tables("units").items()}
_SINGULAR = {name: (base, size) for base in _SIZES for size, names in _SIZES[base].items() for name in names.split()}
UNITS = {name + "s": unit for name, unit in _SINGULAR.items() if len(name) > 1} | _SINGULAR
# After a space these may be words or initials, as in "Top 10 in Town" and "25 W Oak St".
_DOUBTFUL = {"in", "ins", "w", "v", "ah"}
_FLUID = {"fl", "fluid"}
_UNIT_STARTS = frozenset(UNITS) | _FLUID
_QUANTITY = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([a-zμ]*)")
_SIGNIFICANT_DIGITS = 3


def has_unit(word: str) -> bool:
    """Whether `in_base_units` may change anything because of a word."""
    return word.lstrip("0123456789") in UNITS


def in_base_units(words: list[str]) -> list[str]:
    """Make one word of each figure and its unit."""
    written = list(words)
    for at in [at for at, word in enumerate(words) if word[0].isdigit()]:
        is_bare = words[at].isdigit() and _UNIT_STARTS.isdisjoint(words[at + 1 : at + 2])
        if not is_bare and (found := _QUANTITY.fullmatch(words[at])):
            (figure, unit), taken = found.groups(), 0
            if not unit or unit in _FLUID:
                unit, length = _unit_at_start([*unit.split(), *words[at + 1 : at + 3]], "." in figure)
                taken = length - 1 if length and found[2] else length
            if unit in UNITS:
                base, size = UNITS[unit]
                written[at : at + 1 + taken] = [_rounded(float(figure) * size) + base] + [""] * taken
    return list(filter(None, written))


def _unit_at_start(words: list[str], after_decimal: bool) -> tuple[str, int]:
    """Return the unit with which these words start, if any, and the number of words that it takes."""
    first, second, *_ = *words, "", ""
    if first in _FLUID and UNITS.get(second) == UNITS["oz"]:
        return "floz", 2
    is_sure = first not in _DOUBTFUL or after_decimal or second in ("", "x")
    return (first, 1) if first in UNITS and is_sure else ("", 0)


def _rounded(amount: float) -> str:
    """Keep a whole amount, and round any other as labels do: a pound is 454g."""
    if math.isclose(amount, round(amount)):
        return str(round(amount))
    decimals = _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(amount))
    return f"{round(amount, decimals):.{max(decimals, 1)}f}".rstrip("0").rstrip(".")


def bare_figures(word: str) -> tuple[str, ...]:
    """Return the figures by which a quantity may go without its unit: a "686mm" screen is a "27"."""
    found = _QUANTITY.fullmatch(word)
    if not found or found[2] not in _SIZES:
        return ()
    figure, base = found.groups()
    sizes = _SIZES[base]
    short = {size: round(float(figure) / size, 1) for size in sizes}
    return tuple(
        f"{short[size]:g}" for size in sizes if 0 < short[size] < 1e4 and _rounded(short[size] * size) == figure
    )
