"""One spelling for a number, whether it is typed in digits, in words, as an ordinal or as a Roman numeral."""

import math
import re

from ._lists import lists_in, word_set

_CARDINALS, _ORDINALS = (lists_in("text")[name].split() for name in ("cardinals", "ordinals"))
_VALUES = [*range(20), *range(20, 101, 10), 1000, 1_000_000]
_SPELLED = dict(zip(_CARDINALS + _ORDINALS, _VALUES * 2, strict=True))

_ROMAN_TENS = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx"]
_ROMAN_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
# These are far more often a size, a model or a name. So is nearly every numeral with C, D or M.
_NOT_ROMAN = {"", "l", "xl", "li", "lv", "lx", "liv"}
ROMAN = {
    tens + ones: str(10 * ten + one)
    for ten, tens in enumerate(_ROMAN_TENS)
    for one, ones in enumerate(_ROMAN_ONES)
    if tens + ones not in _NOT_ROMAN
}
IN_FIGURES = {word: str(value) for word, value in _SPELLED.items()}
NUMERALS = frozenset(_SPELLED) | frozenset(ROMAN)

_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
# Zeros before a longer figure, such as part of a phone number, are not padding.
_LONGEST_PADDED = 3
_GLUED_PADDING = re.compile(rf"(?<=[a-z])(?=[0-9]{{2,{_LONGEST_PADDED}}}(?![0-9]))0+(?=[0-9])")
# What numbers a work's parts. Two in a row are often cut to their initials, as in "S2E1".
PARTS = word_set("text", "parts")
_TWO_PARTS = re.compile(r"\b({0}) ?([0-9]+) ?({0}) ?([0-9]+)\b".format("|".join(sorted(PARTS))))


def is_padded(word: str) -> bool:
    """Whether a word has a number with zeros before it, glued to letters."""
    return "0" in word and _GLUED_PADDING.search(word) is not None


def with_parts_glued(text: str) -> str:
    """Write "s02e01" and "season 2 episode 1" alike, so that it is plain which number is which."""
    text = _GLUED_PADDING.sub("", text) if "0" in text else text
    return _TWO_PARTS.sub(lambda found: f"{found[1][0]}{found[2]}{found[3][0]}{found[4]}", text)


def ordinal(figure: str) -> str:
    """Write a whole number as in "42nd"."""
    ending = {"1": "st", "2": "nd", "3": "rd"}.get(figure[-1], "th")
    return figure + ("th" if figure[-2:-1] == "1" else ending)


def is_numeral(word: str) -> bool:
    """Whether `in_figures` may change a word."""
    if not word[0].isdigit():
        return word in NUMERALS
    return word.endswith(_ORDINAL_ENDINGS) or (word[0] == "0" and len(word) <= _LONGEST_PADDED)


def in_figures(words: list[str], keep_ordinals: bool = False) -> list[str]:
    """Write each number among lower-case words in digits; with `keep_ordinals`, "fifth" as "5th" and not "5"."""
    written, end = list(words), 0
    for at in [at for at, word in enumerate(words) if word in NUMERALS or word[0].isdigit()]:
        if at < end:  # Part of a number that is spelled in several words.
            written[at] = ""
            continue
        word, is_ordinal = words[at], False
        if word in _SPELLED:
            word, end = _spelled_number(words, at)
            is_ordinal = words[end - 1] in _ORDINALS
        elif word in ROMAN:
            word = word if _is_letter(words, at) else ROMAN[word]
        elif word.isdigit():
            word = (word.lstrip("0") or "0") if len(word) <= _LONGEST_PADDED else word
        elif word.endswith(_ORDINAL_ENDINGS) and word[:-2].isdigit():
            word, is_ordinal = word[:-2].lstrip("0") or "0", True
        written[at] = ordinal(word) if is_ordinal and keep_ordinals else word
    return list(filter(None, written)) if end else written


def _spelled_number(words: list[str], start: int) -> tuple[str, int]:
    """Return the longest number that is spelled out from `start` on, and where it ends."""
    thousands, rest, room = 0, 0, 100  # A word adds to the number only if it is below `room`.
    for at in range(start, len(words)):
        value = _SPELLED.get(words[at], -1)
        if value == 100 and rest < 100:
            rest, room = (rest or 1) * value, 100
        elif value > 100 and (rest or at == start):
            thousands, rest, room = thousands + (rest or 1) * value, 0, 100
        elif 0 < value < room or at == start:
            rest, room = rest + value, 10 if value >= 20 else 0
        else:
            return str(thousands + rest), at
        if words[at] in _ORDINALS:
            return str(thousands + rest), at + 1
    return str(thousands + rest), len(words)


def _is_letter(words: list[str], at: int) -> bool:
    """Whether an I, V or X is an initial, part of a dotted acronym or the sign in "2 x 4", rather than a numeral."""
    if len(words[at]) > 1 or len(words) == 1:
        return False
    beside = words[at - 1], *words[at + 1 : at + 2]
    is_times = words[at] == "x" and beside[-1][0].isdigit() and beside[0][0].isdigit()
    return at == 0 or is_times or any(len(word) == 1 and word.isalpha() for word in beside)


# One spelling for a quantity, whatever its unit: "0.5L" and "50 cl" are both "500ml".

_SIZES = {base: {float(size): names for size, names in own.items()} for base, own in lists_in("units").items()}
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
