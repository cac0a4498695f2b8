"""One spelling for a number, whether it is typed in digits, in words, as an ordinal or as a Roman numeral."""

import re

from ._lists import word_list, word_set

_CARDINALS, _ORDINALS = word_list("text", "cardinals"), word_list("text", "ordinals")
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


def other_readings(word: str) -> tuple[str, ...]:
    """Return the number that a lone I, V or X would be, had it been read as a numeral."""
    return (ROMAN[word],) if word in ROMAN else ()
