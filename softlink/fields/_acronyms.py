"""Acronyms that a column spells out itself, as in "Norwick University Press (NUP)"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from rapidfuzz import fuzz

from .._core.cells import Column
from ._words import tokenize

_ACRONYM = r"(?P<short>(?:[A-Z]\.?){2,8})"
_DEFINITIONS = [re.compile(rf"(?P<long>[^()]+?) *\({_ACRONYM}\)"), re.compile(rf"{_ACRONYM} *\((?P<long>[^()]+)\)")]
_LONGEST_SKIPPED = 3  # An acronym may skip words such as "of" and "the".
_ONE_NAME = 80  # Two long forms are spellings of one name if they are so alike, in percent.


def long_forms(columns: Iterable[Column], read: Callable[[str], str]) -> dict[str, str]:
    """Return the value for which each such acronym stands, alone and beside that name. One of two names is left out."""
    defined: dict[str, Counter[tuple[str, str]]] = {}
    for column in columns:
        for cell, rows in zip(column.values, column.counts.tolist(), strict=True):
            found = "(" in cell and next(filter(None, (one.fullmatch(cell.strip()) for one in _DEFINITIONS)), None)
            if found and _are_initials(short := found["short"].replace(".", "").lower(), tokenize(found["long"])):
                defined.setdefault(short, Counter())[read(found["long"]), read(cell)] += rows
    forms: dict[str, str] = {}
    for short, spellings in defined.items():
        usual, _ = min(spellings, key=lambda one: (-spellings[one], one))
        if all(fuzz.ratio(long, usual) >= _ONE_NAME for long, _ in spellings):
            wholes = (whole for long, whole in spellings if long == usual)
            forms |= dict.fromkeys([read(short), read(".".join(short)), *wholes], usual)
    return forms


def _are_initials(letters: str, words: list[str]) -> bool:
    pattern = "".join(re.escape(word[0]) + "?" * (len(word) <= _LONGEST_SKIPPED) for word in words[: 2 * len(letters)])
    return len(words) <= 2 * len(letters) and re.fullmatch(pattern, letters) is not None
