"""One spelling for each number, date and phone number, however it was typed."""

import datetime as dt
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import pandas as pd
from dateutil import parser

from .cells import Column, Reader, read_cells
from .checks import warn
from .tokens import ascii_digits, pattern
from .work import once

Kind: TypeAlias = Literal["text", "digits", "amount"]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"[12]\d{3}"
_OFFSET = r"(?P<east>[+-])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d)(?::\d\d)?)?"
# A name such as "CST" is of several zones, and is passed over.
_ZONE = rf"(?:(?P<zone> ?(?:Z|UTC|GMT)|(?: ?(?:UTC|GMT))? ?{_OFFSET})| (?-i:[A-Z]{{2,3}}T))"
_CLOCK = rf"(?:(?:,? |[T:])(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)(?P<fraction>\.\d+)?{_ZONE}?)?"
_MONEY = r"(?:[$€£¥₹]|usd|eur|gbp)"
_YEAR_FIRST = rf"(?P<year>{_YEAR})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"
_YEAR_LAST = rf"(?P<one>[0-3]?\d)[-/.](?P<two>[0-3]?\d)[-/.](?P<late_year>{_YEAR}|\d\d)"
_DAY_NAME = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
_WEEKDAY = rf"(?:{_DAY_NAME},? )?"
_DAY_AND_MONTH = rf"(?:{_DAY}(?:[-./ ]*| of ){_MONTH},?[-/ ]*|{_MONTH}[-/ ]+{_DAY},?[-/ ]+)"
_WORDED = rf"{_WEEKDAY}(?P<worded>{_DAY_AND_MONTH}{_YEAR}|{_YEAR}[- ]{_MONTH}[- ]{_DAY})"
_WORDED_SHORT = rf"(?P<worded_short>\d\d?-?{_MONTH}-?\d\d)"
_DATE = rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_WORDED}|{_WORDED_SHORT}){_CLOCK}"
_DATE_GROUPS = "year", "one", "worded", "worded_short"
_FIGURES = r"(?P<number>\d{1,3}(?:[,. '’]\d{3})+(?:[.,]\d+)?|\d*[.,]\d+|\d+)"
_NUMBER = rf"(?P<sign>[-−])?(?P<unit>{_MONEY} ?)?(?P<late_sign>-)?{_FIGURES}(?P<late_unit> ?{_MONEY})?"
_PHONE = r"(?P<phone>[-+(). /]*(?:\d[-(). /]*){7,20})"
_FORM = re.compile(f"{_DATE}|{_NUMBER}|{_PHONE}", re.IGNORECASE | re.ASCII)
_may_open_a_form = re.compile(rf"[^a-z]|..?[^\0-~]|{_MONTH}|{_MONEY}|{_DAY_NAME}", re.IGNORECASE | re.ASCII).match
_FIGURE = re.compile(rf"{_FIGURES}|\d\d?(?:,\d\d)+,\d{{3}}(?:\.\d+)?", re.ASCII)  # Or in lakhs.
_COMPACT_DATE = re.compile(rf"{_YEAR}[01]\d[0-3]\d$")
_LONGEST_FORM = 50
_is_plain_integer = re.compile(rf"[1-9][0-9]{{,{_LONGEST_FORM - 1}}}").fullmatch
_DIGITS, _MONTH_NAME = re.compile(r"\d+"), re.compile(_MONTH.removesuffix(r"\.?"), re.IGNORECASE)
_MONTH_NUMBER = parser.parserinfo().month
_DIGIT, _SEPARATORS, _LETTER = re.compile(r"\d"), re.compile(r"\D"), re.compile(r"[^\W_]")


def _form(text: str) -> re.Match[str] | None:
    if len(text := text.strip()) > _LONGEST_FORM or not _DIGIT.search(text):
        return None
    return _FORM.fullmatch(text if text.isascii() else ascii_digits(unicodedata.normalize("NFKC", text)))


@once
def _possible_forms(column: Column) -> list[int]:
    """Return the positions of the values that may have a form."""
    return [at for at, text in enumerate(column.values) if _DIGIT.search(text) and _may_open_a_form(text)]


def is_date(text: str) -> bool:
    """Whether a cell is written as a date, even one whose order or century is unclear."""
    form = _form(text)
    return form is not None and any(form.group(*_DATE_GROUPS))


def survey(column: Column, reader: Reader) -> Counter[str]:
    """Count the rows that show each clue to a column's spelling."""
    clues: Counter[str] = Counter()
    if reader != "auto":
        return clues
    _, column = column.exploded()
    counts, shown = column.counts.tolist(), Counter[tuple[str, ...]]()
    for at in _possible_forms(column):
        shown[_clues_of(column.values[at])] += counts[at]
    for found, rows in shown.items():
        clues.update(dict.fromkeys(found, rows))
    with_letters = sum(rows for text, rows in zip(column.values, counts, strict=True) if _LETTER.search(text))
    clues["text"] = with_letters - clues["numeric"]
    return clues


def _clues_of(text: str) -> tuple[str, ...]:
    if _is_plain_integer(text):
        return ("numeric", "no mark") if _COMPACT_DATE.match(text) else ("numeric", "no mark", "no date")
    form = _form(text)
    return () if form is None else ("numeric", *_clues(form))


def _clues(form: re.Match[str]) -> Iterable[str]:
    if any(form.group(*_DATE_GROUPS)):
        yield "date"
    if form["worded_short"]:
        yield "short year"
    if form["zone"]:
        yield "zone"
    if form["one"]:
        one, two = int(form["one"]), int(form["two"])
        if one != two:
            yield "day first" if one > 12 >= two else "month first" if two > 12 >= one else "either order"
        if len(form["late_year"]) == 2:
            yield "short year"
    elif number := form["number"]:
        mark = _decimal_mark(number)
        yield {",": "decimal comma", ".": "decimal point", "": "no mark", "?": "either mark"}[mark]
        if not _COMPACT_DATE.match(number):
            yield "no date"
        if form["sign"] or form["late_sign"]:
            yield "negative"
        if mark == "?" and "," in number:
            yield "unclear comma"
        decimals = number.rpartition(mark.replace("?", "."))[2] if mark else ""
        if (decimals != number and decimals.strip("0")) or form["unit"] or form["late_unit"] or form["sign"]:
            yield "amount"


def _decimal_mark(number: str) -> str:
    """Return the decimal mark that this number implies, "" for none, or "?" for the likes of 1,234."""
    marks = _SEPARATORS.findall(number)
    if not marks or marks[-1] not in ",." or marks.count(marks[-1]) > 1:
        return ""
    whole, _, decimals = number.rpartition(marks[-1])
    grouped = len(marks) == 1 and len(decimals) == 3 and 1 <= len(whole) <= 3 and whole[0] != "0"
    return "?" if grouped else str(marks[-1])


@dataclass(frozen=True)
class Spelling:
    """How one column writes its values."""

    kind: Kind | None = "text"  # None for a column with no values.
    day_first: bool | None = None
    decimal_comma: bool = False
    numeric: bool = False  # Whether any cell has to be rewritten.
    mostly: str | None = None  # "date" or "no date", where most cells are dates, or numbers that spell none.
    name: Hashable = None
    in_utc: bool = False  # Whether a time with a zone is moved to UTC, or left as the clock showed it.

    @classmethod
    def infer(cls, clues: Counter[str], name: Hashable) -> "Spelling":
        """Settle what the survey shows, and warn of what it leaves open."""
        spelling = cls.of(clues, name)
        if spelling.kind != "text":
            for doubt in spelling._doubts(clues):
                warn(f"Column {name!r} {doubt}")
        return spelling

    @classmethod
    def of(cls, clues: Counter[str], name: Hashable) -> "Spelling":
        """Settle what the survey shows."""
        kind: Kind | None = "text" if clues["text"] else None
        # A few words such as "unknown" do not make a numeric column text.
        if clues["numeric"] > 3 * clues["text"]:
            kind = "amount" if 10 * clues["amount"] > clues["numeric"] else "digits"
        days, months = clues["day first"], clues["month first"]
        day_first = True if days > 9 * months else False if months > 9 * days else None
        decimal_comma = clues["decimal comma"] > clues["decimal point"]
        half = (clues["numeric"] + clues["text"]) / 2
        mostly = next((clue for clue in ("date", "no date") if clues[clue] > half), None)
        return cls(kind, day_first, decimal_comma, clues["numeric"] > 0, mostly, name)

    def _doubts(self, clues: Counter[str]) -> Iterable[str]:
        cure = "They are compared as written; convert them with pandas.to_datetime(..., format=...) first."
        if self.day_first is None and clues["either order"]:
            yield f"has ambiguous dates such as 01/02/2024, where day or month could come first. {cure}"
        elif 2 * clues["short year"] > clues["numeric"]:
            yield f"has dates with two-digit years, whose century is ambiguous. {cure}"
        if clues["unclear comma"] and not (clues["decimal comma"] or clues["decimal point"]):
            yield (
                "has ambiguous numbers such as 1,234, which are read as thousands. "
                "Settle it with thousands= or decimal= in pandas.read_csv."
            )

    def apply(self, column: Column) -> Column:
        """Standardise a column that is spelled this way."""
        return column.each_value(self._apply) if self.numeric else column

    def _apply(self, column: Column) -> Column:
        values = list(column.values)
        for at in _possible_forms(column):
            values[at] = self._rewrite(values[at])
        return column if values == column.values else column.with_values(values)

    def _rewrite(self, text: str) -> str:
        """Return a number as 1234.5, a date as 19710624 and a phone number as its digits."""
        form = None if _is_plain_integer(text) else _form(text)
        if form is None:
            return text
        if form["phone"]:
            return _SEPARATORS.sub("", form["phone"]).lstrip("0") or "0"
        if form["number"]:
            return ("-" if form["sign"] or form["late_sign"] else "") + self._number(form["number"])
        try:
            date = self._date(form)
            return _with_clock(date, form, self.in_utc) if date else text
        except (ValueError, OverflowError):  # Such as "31 June 1971".
            return text

    def figure(self, text: str) -> str:
        """Return digits with any grouping and decimal mark as 1234.5; "" if they spell no number."""
        return self._number(text) if _FIGURE.fullmatch(text) else ""

    def _number(self, number: str) -> str:
        mark = _decimal_mark(number)
        if mark == "?":
            mark = "," if self.decimal_comma else "."
        whole, _, decimals = number.partition(mark or "none")
        return f"{_SEPARATORS.sub('', whole).lstrip('0') or 0}.{decimals}".rstrip("0").rstrip(".")

    def _date(self, form: re.Match[str]) -> str | None:
        if form["year"]:
            return f"{form['year']}{form['month']:0>2}{form['day']:0>2}"
        if form["worded"]:
            return _worded_date(form["worded"])
        if form["worded_short"]:
            return None
        one, two = int(form["one"]), int(form["two"])
        day_first = one > two if max(one, two) > 12 or one == two else self.day_first
        if day_first is None or len(form["late_year"]) == 2:
            return None
        day, month = (one, two) if day_first else (two, one)
        return f"{form['late_year']}{month:02}{day:02}"


def _worded_date(text: str) -> str:
    """Read a day, the name of a month and a year, in any order. `dateutil.parser.parse` takes ten times as long."""
    day, year = sorted(_DIGITS.findall(text), key=len)
    month = next(filter(None, map(_MONTH_NUMBER, _MONTH_NAME.findall(text))), 0)
    return dt.date(int(year), month, int(day)).isoformat().replace("-", "")


def _with_clock(date: str, form: re.Match[str], in_utc: bool) -> str:
    if not form["clock"]:
        return date
    is_plain = len(form["clock"]) == len("10:30:00") and form["clock"][-1].isdigit()
    clock = form["clock"].replace(":", "") if is_plain else f"{parser.parse(form['clock']):%H%M%S}"
    moment = f"{date} {clock}"
    if in_utc and form["east"]:
        offset = dt.timedelta(hours=int(form["zone_hours"]), minutes=int(form["zone_minutes"] or 0))
        moment = f"{dt.datetime.fromisoformat(moment) - (offset if form['east'] == '+' else -offset):%Y%m%d %H%M%S}"
    return (moment + (form["fraction"] or "").rstrip("0").rstrip(".")).removesuffix(" 000000")


def common_kind(spellings: Sequence[Spelling]) -> Kind:
    """Return the kind in which two paired columns can both be read, and warn if dates meet numbers."""
    names = {spelling.mostly: spelling.name for spelling in spellings}
    if "date" in names and "no date" in names:
        warn(
            f"Column {names['no date']!r} has numbers in one table and is compared with dates in the other. If they "
            "count days or seconds, convert them with pandas.to_datetime(..., unit=..., origin=...) first; "
            "a spreadsheet has unit='D' and origin='1899-12-30'."
        )
    kinds = {spelling.kind for spelling in spellings}
    return "text" if "text" in kinds else "amount" if "amount" in kinds else "digits" if any(kinds) else "text"


def read_column(series: pd.Series, reader: Reader = "auto") -> tuple[Column, Spelling]:
    """Read a whole column and, with the default reader, standardise its spelling."""
    column = read_cells(series, reader)
    spelling = Spelling.infer(survey(column, reader), series.name)
    return spelling.apply(column), spelling


def possible_readings(text: str) -> set[str]:
    """Return the standard spelling of one cell, under each date order and decimal mark that its column might have."""
    return {Spelling(day_first=either, decimal_comma=either)._rewrite(text) for either in (False, True)}


# Undo the damage that text takes on its way: in web pages, between encodings, and on other keyboards.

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
    values = list(map(mended, column.values))
    return column if values == column.values else column.with_values(values)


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
    if text.isascii() and not ("&" in text and _ENTITY.search(text)):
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
