"""Postal addresses."""

import re

from ..measures import Measure
from ..measures._affinities import Exact
from ._field import Canonical
from ._measures import CanonicalWords, WeakestWord
from ._numerals import NUMERALS, in_figures, ordinal
from ._text import SMALL_WORDS
from ._words import Role, has_digit, tokenize

# Each short form, and what else is written for it.
_STREETS = {
    "st": "street saint", "rd": "road", "ave": "avenue av aven avenida avda", "blvd": "boulevard boul bd bvd",
    "dr": "drive drv", "ln": "lane", "ct": "court crt", "pl": "place", "sq": "square", "ter": "terrace terr tce",
    "cl": "close", "cres": "crescent", "cir": "circle", "cct": "circuit", "gdns": "gardens", "grv": "grove",
    "hwy": "highway", "pkwy": "parkway pky", "expy": "expressway", "fwy": "freeway", "tpke": "turnpike",
    "pde": "parade", "trl": "trail", "aly": "alley", "plz": "plaza", "rte": "route", "way": "wy", "walk": "wlk",
    "row": "", "mews": "", "str": "strasse", "rue": "", "calle": "",
}  # fmt: skip
_PLACES = {
    "mt": "mount", "ft": "fort", "hts": "heights", "ctr": "center centre", "bldg": "building", "pk": "park",
    "hse": "house", "jct": "junction", "xing": "crossing", "upr": "upper", "lwr": "lower", "fl": "floor flr",
}  # fmt: skip
_DIRECTIONS = {
    "n": "north nth", "s": "south sth", "e": "east", "w": "west",
    "ne": "northeast", "nw": "northwest", "se": "southeast", "sw": "southwest",
}  # fmt: skip
_SHORT = {long: short for short, longs in (_STREETS | _PLACES | _DIRECTIONS).items() for long in longs.split()}
STREET_TYPES = frozenset(_STREETS)
# What follows these is the road's own number.
_NUMBERED_ROADS = frozenset({"hwy", "rte", "str", "rue", "calle"})

_FLAT = re.compile(
    r"(?:\b(?:flat|flt|apartment|apt|appt|unit|suite|ste|room|rm)\b[. ]*(?:#|no\b\.?)?|(?<=.)#) ?"
    r"(?:(\d+)(?:-?([a-z])\b| ([a-dfg])\b)?|([a-z])(?:-?(\d+))?)\b"
)
_FLAT_BEFORE_SLASH = re.compile(r"^ *(\d+[a-z]?) ?/ ?(?=\d\d|[13-9])")
_SPELLED_FLAT = re.compile(r"\b(flat|apartment|apt|unit|suite) ([a-z]{2,})\b")
_SPLIT_POSTCODE = re.compile(r"\b([a-z]{1,2}\d[a-z\d]?) (\d[a-z]{2}|\d[a-z]\d)\b")
_HOUSE_LETTER = re.compile(r"^(\d+)[ -]([a-d])\b(?! (?:st|street|ave|avenue)\b)")
_POST_BOX = re.compile(r"\b(?:p\.? ?o\.?|post office) ?box\b")
_JOINED_STREET = re.compile(r"(?<=\w{3})(?:stra(?:ss|ß)e|str)\b")
_APOSTROPHE = re.compile(r"(?<=\w)['’`´](?=\w)")
_BARE_FLAT = re.compile(r"\d{1,3}[a-z]?")
# Stands in for "#" while the text is tokenised.
_FLAT_SIGN = "qqflat"


class Address(Canonical):
    """A postal address, or a part of one, in one column or several.

    The usual short forms equal the long ones. House, flat, direction and postcode tell neighbours apart.

    Parameters
    ----------
    *columns, name, right_on
        As for `Field`.

    Examples
    --------
    >>> Address("address").read("Flat 2, 9 North Fifth Avenue")
    '#2 9 n 5th ave'
    """

    def read(self, *cells: str) -> str:
        words = tokenize(_evened_out(", ".join(filter(None, cells)).lower()))
        words = [_SHORT.get(word, word).replace(_FLAT_SIGN, "#") for word in words if word != "and"]
        if not NUMERALS.isdisjoint(words) or any(map(has_digit, words)):
            words = _with_flats_and_streets_marked(in_figures(words, keep_ordinals=True))
        return re.sub(r"\b([ns]) ([ew])\b", r"\1\2", " ".join(words))

    def role(self, word: str) -> Role:
        return Role.MARKER if _is_marker(word) else Role.FILLER if word in SMALL_WORDS else Role.WORD

    def measure(self) -> Measure:
        return CanonicalWords(self.role)

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"numbers": WeakestWord(_is_marker, Exact())}

    def fullness(self, value: str) -> float:
        return len(value.split())


def _is_marker(word: str) -> bool:
    return len(word) == 1 or word in _DIRECTIONS or word[0] == "#" or bool(has_digit(word))


def _evened_out(text: str) -> str:
    """Make one word of each flat, postcode and house number, however it was spaced."""
    text = _SPELLED_FLAT.sub(lambda found: f"{found[1]} {in_figures([found[2]])[0]}", text)
    text = _FLAT.sub(lambda found: f" {_FLAT_SIGN}{''.join(filter(None, found.groups())).lstrip('0') or 0} ", text)
    text = _FLAT_BEFORE_SLASH.sub(rf"{_FLAT_SIGN}\1 ", text)
    text = _HOUSE_LETTER.sub(r"\1\2", _SPLIT_POSTCODE.sub(r"\1\2", text))
    return _APOSTROPHE.sub("", _JOINED_STREET.sub(" str", _POST_BOX.sub("po box", text)))


def _with_flats_and_streets_marked(words: list[str]) -> list[str]:
    """After a house number, read a bare number before "St" as the street's, and one after it as a flat's."""
    marked, has_house = list(words), False
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
        if word.isdigit() and after in ("st", "ave") and (has_house or before in _DIRECTIONS):
            # Not so in "Flat 2, 9 St Mary Road", where no house number came before.
            marked[at] = ordinal(word)
        elif has_house and before in STREET_TYPES - _NUMBERED_ROADS and _BARE_FLAT.fullmatch(word):
            marked[at] = "#" + word
        has_house = has_house or word[0].isdigit()
    return marked
