"""What a column shows of its kind: by its heading, its placeholders and a sample of its values."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from .._core.cells import Column, Reader
from .._core.checks import warn
from .._core.work import once
from ._geo import MOST_LATITUDE, MOST_LONGITUDE, degrees
from ._lists import lists_in, word_set
from ._words import tokenize

# The ordinary words in a column's heading.

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def label_words(label: Hashable) -> set[str]:
    """Return the words of "first_name", "firstName" or "Address2"."""
    return set(tokenize(_WORD_BREAK.sub(" ", str(label))))


def mentions(label: Hashable, kind: str) -> bool:
    """Whether a column's heading has a word by which people name columns of some kind, such as "dates"."""
    return not word_set("headings", kind).isdisjoint(label_words(label))


def names_a_part(label: Hashable) -> bool:
    """Whether a column's heading says that it holds first, middle or last names."""
    words = label_words(label)
    # "first" alone is a name, and so is "buyer_first_name", but "last_seen" is not.
    is_of_a_name = words <= word_set("headings", "name_parts") or bool(words & {"name", "names"})
    return mentions(label, "whole_name_parts") or (mentions(label, "name_parts") and is_of_a_name)


# Words that people and programs put where they have no value.

_SURE, _DOUBTFUL, _NO_ID = ("|".join(lists_in("placeholders")[name]) for name in ("sure", "doubtful", "no_id"))
_EDGE = r"[-\s#(<\[*?._)>\]]{0,6}"
_is_sure = re.compile(rf"{_EDGE}(?:{_SURE}){_EDGE}", re.IGNORECASE).fullmatch
_is_possible = re.compile(rf"{_EDGE}(?:{_SURE}|{_DOUBTFUL}){_EDGE}", re.IGNORECASE).fullmatch
_is_no_id = re.compile(_NO_ID, re.IGNORECASE).fullmatch
_is_filler = re.compile(r"(?:0[-./ ]?){4,}|(?:9[-./ ]?){4,}|(?:[xX][-./ ]?){3,}|-1").fullmatch
_MOST = 0.7
# A spreadsheet keeps six digits of a long number. pandas then reads that as a float, whose other digits are zeros.
_ROUNDED = re.compile(r"[1-9](?:[.,][0-9]{1,6})?[eE]\+(?:0[89]|1[0-9]|2[0-2])|[1-9][0-9]{5}0{6,}")
_LONG_ID = 4  # Characters. Beside shorter ids, 0 is just the first of the running numbers.


@once
def possible_placeholders(column: Column) -> Counter[str]:
    """Count the rows that hold each text which is a placeholder in any column, as "N/A" is, or in some, as "NA" is."""
    found = [at for at, value in enumerate(column.values) if _is_possible(value)]
    tally = Counter[str]()
    for at, rows in zip(found, column.counts[found].tolist() if found else [], strict=True):
        tally[column.values[at].strip()] += rows
    return tally


def rounded_numbers(column: Column) -> Counter[str]:
    """Count the rows with each long number that a spreadsheet has rounded, such as 4.47912E+11."""
    whole = "".join(column.values)
    if not any(sign in whole for sign in ("E+", "e+", "000000")):
        return Counter()
    counted = zip(map(str.strip, column.values), column.counts.tolist(), strict=True)
    return Counter({text: rows for text, rows in counted if _ROUNDED.fullmatch(text)})


def unrounded(text: str) -> str:
    """Write a number that a spreadsheet has rounded with as many digits as it had."""
    return f"{float(text.replace(',', '.')):.0f}" if _ROUNDED.fullmatch(text.strip()) else text


def warn_of_rounded(label: Hashable, rounded: Counter[str]) -> None:
    """Say that some codes are lost, and how to get them back."""
    if rounded:
        warn(
            f"Column {label!r} has {rounded.total():,} numbers such as {min(rounded)}, which a spreadsheet has "
            "rounded. They count as missing. To keep their digits, export the column again as text."
        )


def blanked(column: Column, texts: Collection[str]) -> Column:
    """Make these texts missing."""
    return column.rewritten(lambda value: "" if value.strip() in texts else value) if texts else column


def without_placeholders(column: Column) -> Column:
    """Make missing what is a placeholder in any column."""
    return blanked(column, set(filter(_is_sure, possible_placeholders(column))))


def without_placeholder_ids(column: Column) -> Column:
    """Make missing all that may be a placeholder, "000-00-0000" too: one that is believed joins many strangers."""
    values = {value.strip() for value in column.values} - {""}
    doubtful = {text for text in values if _is_possible(text) or _is_no_id(text)}
    # 9999 is a running number if 9998 is there too.
    fillers = {text for text in filter(_is_filler, values) if text[:-1] + "8" not in values}
    if min(map(len, values - doubtful - fillers - {"0"}), default=0) >= _LONG_ID:
        fillers.add("0")
    return blanked(column, doubtful | fillers)


def real_spellings(values: list[str], are_names: bool) -> frozenset[str]:
    """Return the doubtful placeholders that are values, in a column of words whose other values are like these."""
    doubtful = _DOUBTFUL.split("|")
    # No program writes them as a name is written.
    real = {word.title() for word in doubtful}
    for case in (str.upper, str.lower):
        alike = [value for value in values if value == case(value)]
        codes = [value for value in alike if value.isalpha() and 2 <= len(value) <= (5 if value.isupper() else 2)]
        if len(codes) >= _MOST * len(values):
            real.add(case("na"))
        if are_names and len(alike) >= _MOST * len(values):
            real.update(case(word) for word in doubtful if case(word) != "nan")  # That one comes from astype(str).
    return frozenset(real)


# What a column shows of its kind.

_SAMPLE_SIZE = 100
_LONGEST_SAMPLED = 120
_DEGREES = re.compile(r"-?\d{1,3}\.\d{3,8}")
_MOST_DEGREES, _STRAY_SHARE = {"latitudes": MOST_LATITUDE, "longitudes": MOST_LONGITUDE}, 0.05


@dataclass(frozen=True)
class ColumnProfile:
    """One column of one table. Nothing here depends on the order of the rows."""

    label: Hashable
    clues: Counter[str]  # To its spelling, and to whether it holds angles.
    placeholders: Counter[str]  # Rows with each text that is, or may be, one.
    sample: dict[int, str]  # The distinct values with the lowest hashes.
    rounded: Counter[str]  # Rows with each number that a spreadsheet has rounded.

    @classmethod
    def of(
        cls, label: Hashable, column: Column, reader: Reader, spelling_clues: Counter[str] | None = None
    ) -> "ColumnProfile":
        """Profile a column, given what `survey` found of its spelling."""
        _, column = column.exploded()
        placeholders = possible_placeholders(column) if reader == "auto" else Counter[str]()
        column = blanked(column, placeholders)
        hashes = column.hashes()
        filled = (at for at in np.argsort(hashes) if any(map(str.isalnum, column.values[at])))
        sample = {int(hashes[at]): column.values[at][:_LONGEST_SAMPLED] for at in islice(filled, _SAMPLE_SIZE)}
        profile = cls(label, spelling_clues or Counter(), +placeholders, sample, rounded_numbers(column))
        if profile.shows_degrees or any(mentions(label, axis) for axis in _MOST_DEGREES):
            return replace(profile, clues=profile.clues + _angle_clues(column))
        return profile

    @property
    def shows_degrees(self) -> bool:
        """Whether the values have more decimals than amounts do, and are not all tiny, as shares are."""
        return self.mostly(_DEGREES.fullmatch, 0.7) and not self.mostly(lambda value: abs(degrees(value)) < 1, 1)

    def is_off_the_globe(self, axis: str) -> bool:
        """Whether more than a few rows could be no "latitudes", or no "longitudes"."""
        return self.clues[f"no {axis}"] > _STRAY_SHARE * self.clues["angles"]

    def rewritten(self, rewrite: Callable[[str], str]) -> "ColumnProfile":
        """Return the profile with other sampled values."""
        return replace(self, sample={key: rewrite(value) for key, value in self.sample.items()})

    @property
    def values(self) -> list[str]:
        """The sampled values."""
        return [value.strip() for value in self.sample.values()]

    def mostly(self, test: Callable[[str], object], share: float) -> bool:
        """Whether at least this share of the sampled values pass a test. So they do if there are none."""
        failures_left = (1 - share) * len(self.sample) + 1e-9
        for value in self.sample.values():
            failures_left -= not test(value.strip())
            if failures_left < 0:
                return False
        return True


def _angle_clues(column: Column) -> Counter[str]:
    """Count the rows with a value, and those that could be no latitude and no longitude."""
    filled = np.array([any(map(str.isalnum, value)) for value in column.values], bool)
    angles, counts = np.abs(list(map(degrees, column.values))), column.counts * filled
    strays = {axis: int(counts[~(angles <= most)].sum()) for axis, most in _MOST_DEGREES.items()}
    return Counter({"angles": int(counts.sum()), **{f"no {axis}": count for axis, count in strays.items()}})
