"""Undo the damage that text takes on its way: in web pages, between encodings, and on other keyboards."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress, count
from typing import Any

from .cells import Column
from .lines import not_ascii
from .normalize import pattern

_ENTITY = re.compile(r"&#?\w+;")
_BASIC_CLOCK = re.compile(r"T\d{4}")
_BASIC_MOMENT = re.compile(r"([12]\d{3})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)?((?:\.\d+)?(?:Z|[+-]\d{2,4})?)")
# Between digits, the mark of a long vowel and the lines for drawing boxes are dashes too.
_DASH = r"[\p{Dash}--\p{ASCII}]|(?<=\d ?)[ーｰ─━](?= ?\d)"
_ORNATE_DIGIT = r"[\p{Numeric_Type=Digit}&&\p{Block=Dingbats}]"
_HAN_DIGITS = "[〇零一二三四五六七八九十百千]+"
# Elsewhere they are often part of a name.
_HAN_NUMBER = re.compile(
    rf"(?<=第){_HAN_DIGITS}|^{_HAN_DIGITS}$|{_HAN_DIGITS}(?=丁目|番|号|號|期|巻|卷|章|季|集|年|月|階|楼|樓)"
)
_LOOK_ALIKE_SCRIPTS = ("CYRILLIC", "GREEK")
_LATIN = "LATIN"
_WORD = re.compile(r"[^\W\d_]+")
_has_look_alike_script = re.compile("[\u0370-\u052f]").search
_has_latin = re.compile("[A-Za-z]").search


def repaired(column: Column) -> Column:
    """Mend the cells of a column. One in clean ASCII is only scanned."""
    return replace(column.each_value(_repaired), source=column.source)


def _repaired(column: Column) -> Column:
    column = with_extended_moments(column)
    whole = "\n".join(column.values)
    has_entities = _ENTITY.search(whole)
    if whole.isascii() and not has_entities:
        return column
    values = list(column.values)
    with_entities = compress(count(), map(_ENTITY.search, values)) if has_entities else ()
    for at in {*with_entities, *not_ascii(values)}:
        values[at] = mended(values[at])
    return column.with_values(values)


def with_extended_moments(column: Column) -> Column:
    """Apply `extended_moment` to a column."""
    return column.rewritten(extended_moment) if _BASIC_CLOCK.search("\n".join(column.values)) else column


def extended_moment(text: str) -> str:
    """Write ISO 8601's basic form, 20240314T101500Z, with dashes and colons."""
    if (found := _BASIC_MOMENT.fullmatch(text.strip())) is None:
        return text
    return "{}-{}-{}T{}:{}:{}{}".format(*found.groups("00"))


def mended(text: str) -> str:
    """Return a text as its writer meant it."""
    if text.isascii() and "&" not in text:
        return text
    import ftfy

    # An entity may have been escaped twice, and may stand for a byte of a wrongly decoded letter.
    text = ftfy.fix_encoding(ftfy.fixes.unescape_html(ftfy.fixes.unescape_html(text)))
    if text.isascii():
        return text
    text = pattern(_ORNATE_DIGIT).sub(lambda found: str(unicodedata.digit(found[0])), pattern(_DASH).sub("-", text))
    text = _HAN_NUMBER.sub(_in_figures, text)
    return _in_one_script(text) if _has_look_alike_script(text) and _has_latin(text) else text


def _in_figures(found: re.Match[str]) -> str:
    values = [int(unicodedata.numeric(numeral)) for numeral in found[0]]
    if max(values) < 10:  # As in years.
        return "".join(map(str, values))
    total = digit = 0
    for value in values:
        total, digit = (total + (digit or 1) * value, 0) if value >= 10 else (total, value)
    return str(total + digit)


def as_latin(text: str) -> str:
    """Write as Latin letters all those that print so, as in a number plate."""
    return text if text.isascii() or not _has_look_alike_script(text) else text.translate(_look_alikes()[_LATIN])


@functools.cache
def _look_alikes() -> dict[str, dict[int, str]]:
    """Return a table for each script, which turns the letters that print as its own into those."""
    from confusable_homoglyphs.confusables import confusables_data

    tables: dict[str, dict[int, str]] = {script: {} for script in (_LATIN, *_LOOK_ALIKE_SCRIPTS)}
    for letter in filter(str.isalpha, map(chr, range(0x370, 0x530))):
        listed: list[Any] = confusables_data.get(letter, [])
        twin = next((one["c"] for one in listed if len(one["c"]) == 1 and _has_latin(one["c"])), None)
        if twin and _script(letter) in tables:
            twin = "I" if twin == "l" and letter.isupper() else twin
            tables[_LATIN][ord(letter)] = twin
            tables[_script(letter)].setdefault(ord(twin), letter)
    return tables


def _script(letter: str) -> str:
    return unicodedata.name(letter, " ").partition(" ")[0]


def _in_one_script(text: str) -> str:
    """Write each word in the script that its unmistakable letters show, or else those of the whole text."""
    of_text = _shown_scripts(text)

    def rewritten(found: re.Match[str]) -> str:
        word, is_mixed = found[0], len(set(map(_script, found[0]))) > 1
        scripts = _shown_scripts(word) or of_text or {_LATIN}
        # A lone Greek letter is a symbol, and a whole Latin word may well stand in a Russian text.
        if len(word) == 1 or len(scripts) > 1 or not (is_mixed or scripts == {_LATIN}):
            return word
        return word.translate(_look_alikes().get(min(scripts), {}))

    return _WORD.sub(rewritten, text)


def _shown_scripts(text: str) -> set[str]:
    """Return the scripts of the letters that print as none of the text's other scripts does."""
    letters, tables = set(filter(str.isalpha, text)), _look_alikes()

    def could_be(letter: str, scripts: Iterable[str]) -> bool:
        return any(ord(letter) in tables.get(script, ()) for script in scripts)

    present = {_LATIN, *map(_script, letters)}
    return {_script(letter) for letter in letters if not could_be(letter, present)}
