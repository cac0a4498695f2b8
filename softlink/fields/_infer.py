"""The field of a column that the user only named, from its cells. Its heading breaks ties. When in doubt, Text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple, TypeVar

from .._core.cells import Reader
from .._core.checks import warn
from .._core.spelling import Spelling, common_kind, is_date
from ..measures import Measure
from ..measures._baselines import as_measure, default_measure
from . import _company as company
from ._address import STREET_TYPES, Address
from ._code import Code
from ._company import LEGAL_WORDS, SURE_LEGAL_WORDS, Company, Payee
from ._date import Date
from ._email import ADDRESS, Email
from ._field import CODES, Field
from ._fitted import FittedField
from ._geo import Geo
from ._lists import word_set
from ._number import Number
from ._numerals import UNITS
from ._person import TITLES, Person, formal_names
from ._phone import Phone
from ._profile import ColumnProfile, label_words, mentions, names_a_part, real_spellings, unrounded, warn_of_rounded
from ._region import region_of
from ._text import SMALL_WORDS, Text
from ._url import Url
from ._words import has_digit, tokenize

_DOMAIN = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/:?]\S*)?", re.IGNORECASE)
_PLAINLY_URL = re.compile(r"(?i:https?://|www\.)\S.*|[\w.-]+\.(?:com|org|net|edu|gov|io|co\.\w\w)(?:/\S*)?")
_PHONE = re.compile(r"\+\d[-\d(). ]{8,}|\(\d{2,5}\) ?\d[-\d. ]{5,}|(?:1[-. ])?\d{3}[-./ ]\d{3}[-. ]\d{4}")
_DEBIT = re.compile(r"\([^\w\s]?[\d., ]+\)|[\d., ]+-")  # As accountants write it.
_YEAR = re.compile(r"\d{4}(?:\.0)?")
_RECENT_YEAR = re.compile(r"(?:1[789]\d\d|20[0-4]\d)(?:\.0)?")
_DIGITS = re.compile(r"\d+(?:\.0)?")
_POINT = re.compile(r"[(\[]?-?\d\d?\.\d+[,; ] ?-?\d{1,3}\.\d+[)\]]?|POINT ?\(.*\)")
_FRACTIONAL_ANGLE = r"\d{1,3}[.°º][\d.°º'′\"″ ]*"
_POINT_WITH_LETTERS = re.compile(rf"(?:(?:{_FRACTIONAL_ANGLE}[NSEW]|[NSEW] ?{_FRACTIONAL_ANGLE})[,; ]*){{2}}")
_CODE_PIECE = re.compile(r"[\w./#:-]+")
_QUANTITY_OR_ORDINAL = re.compile(rf"[\d.]+-?(?:st|nd|rd|th|{'|'.join(UNITS)})", re.IGNORECASE)
_LONG_WORD = re.compile(r"[^\W\d]{6}")
_NAME = re.compile(r"[^\W\d_]+(?:[-'’.,\s]+[^\W\d_]+){1,5}\.?")
_LONGEST_CODE, _MOST_NAMES = 40, 5
# Fewer numbers than this may all spell dates by chance.
_ENOUGH_VALUES = 10


class Unspecified(Field):
    """A bare column name, whose kind is still to be found."""


def _is_called(column: ColumnProfile, kind: str) -> bool:
    """Whether a column is called "company" or "company_name", say, and not "company_city"."""
    return mentions(column.label, kind) and label_words(column.label) <= word_set("headings", kind) | {"name", "legal"}


def _shows_email(column: ColumnProfile) -> bool:
    return column.mostly(lambda cell: "@" in cell and "." in cell and ADDRESS.search(cell) and cell.count(" ") < 4, 0.6)


def _shows_url(column: ColumnProfile) -> bool:
    is_marked = mentions(column.label, "urls") or column.mostly(_PLAINLY_URL.fullmatch, 0.5)
    return is_marked and column.mostly(_DOMAIN.fullmatch, 0.7)


def _shows_point(column: ColumnProfile) -> bool:
    is_marked = mentions(column.label, "places") or column.mostly(_POINT_WITH_LETTERS.fullmatch, 1)
    return is_marked and column.mostly(_is_point, 1)


def _is_point(cell: str) -> bool:
    is_written_so = _POINT.fullmatch(cell) or _POINT_WITH_LETTERS.fullmatch(cell)
    return bool(is_written_so) and not Geo(None, errors="coerce").read(cell).startswith("(")


def _shows_date(column: ColumnProfile) -> bool:
    is_called_so = mentions(column.label, "dates")
    if not column.mostly(Date._admits, 0.7) or (mentions(column.label, "codes") and not is_called_so):
        return False
    if is_called_so or _shows_years(column) or column.mostly(lambda cell: not _DIGITS.fullmatch(cell), 0.5):
        return True
    are_full_dates = column.mostly(lambda cell: Date._admits(cell) and not _YEAR.fullmatch(cell), 0.9)
    return are_full_dates and len(column.sample) >= _ENOUGH_VALUES


def _shows_years(column: ColumnProfile) -> bool:
    """Postcodes and other numbers of four digits hardly ever keep to the years of recent history."""
    if len(column.sample) < _ENOUGH_VALUES or not column.mostly(_RECENT_YEAR.fullmatch, 0.98):
        return False
    return not column.mostly(lambda cell: cell.startswith("20"), 1)  # These may be postcodes of one city.


def _admits_date(column: ColumnProfile) -> bool:
    only_years = bool(column.sample) and column.mostly(_YEAR.fullmatch, 0.5) and not _shows_years(column)
    return column.mostly(Date._admits, 0.5) and (mentions(column.label, "dates") or not only_years)


def _shows_phone(column: ColumnProfile) -> bool:
    test, share = (Phone._admits, 0.6) if mentions(column.label, "phones") else (_PHONE.fullmatch, 0.7)
    return column.mostly(test, share)


def _shows_number(column: ColumnProfile) -> bool:
    clues = column.clues
    if mentions(column.label, "codes") and not mentions(column.label, "amounts"):
        return False
    if mentions(column.label, "amounts") or clues["negative"] or 10 * clues["amount"] > clues["numeric"]:
        return True
    return any(map(_DEBIT.fullmatch, column.values))


def _is_code(cell: str) -> bool:
    """Whether a cell is a few short pieces, in which digits are not just a number beside words."""
    pieces = cell.split()
    if len(cell) > _LONGEST_CODE or not all(map(_CODE_PIECE.fullmatch, pieces)) or not has_digit(cell):
        return False
    words = [piece for piece in pieces if len(piece) > 3 and not has_digit(piece)]
    return 4 * len(words) < len(pieces) and not is_date(cell)


def _can_only_be_code(cell: str) -> bool:
    if not _is_code(cell) or _LONG_WORD.search(cell) or not all(map(has_digit, cell.split())):
        return False
    return not _QUANTITY_OR_ORDINAL.fullmatch(cell)


def _shows_code(column: ColumnProfile) -> bool:
    return column.mostly(_is_code, 0.7) if mentions(column.label, "codes") else column.mostly(_can_only_be_code, 0.8)


def _is_address(cell: str) -> bool:
    """Whether a cell starts with a post box, or with a house or a flat and soon names a kind of street."""
    if not has_digit(cell[:12]) and not cell.lower().startswith(("flat", "apt", "unit", "p.", "po")):
        return False
    if (words := Address("").read(cell).split())[:2] == ["po", "box"]:
        return True
    return bool(words) and bool(has_digit(words[0]) or words[0][0] == "#") and not STREET_TYPES.isdisjoint(words[1:7])


def _shows_address(column: ColumnProfile) -> bool:
    if mentions(column.label, "addresses"):
        return column.mostly(lambda cell: " " in cell or cell.isalpha(), 0.5)
    return column.mostly(_is_address, 0.6)


def _may_be_legal(cell: str) -> bool:
    last_words = tokenize(cell[-30:])[-3:]
    return not (
        cell.isascii() and LEGAL_WORDS.isdisjoint(last_words) and company.telltale_words().isdisjoint(last_words)
    )


def _legal_ending(cell: str) -> str:
    """Return the legal form with which a name ends or, as in Japanese and Russian, starts."""
    words = company.words_with_short_forms(cell)
    if len(words) < 2 or has_digit(words[-2]):  # As in "Rice 5 kg".
        return ""
    return words[-1] if words[-1] in LEGAL_WORDS else words[0] if words[0] in LEGAL_WORDS and not cell.isascii() else ""


def _shows_company(column: ColumnProfile) -> bool:
    if _is_called(column, "companies"):
        return True
    if column.mostly(lambda cell: not _may_be_legal(cell), 0.81):
        return False
    endings = [ending for ending in map(_legal_ending, column.values) if ending]
    # Two letters that end every name may be a state's.
    is_sure = not SURE_LEGAL_WORDS.isdisjoint(endings) or not {"lp", "kk", "bv", "ag"}.isdisjoint(endings)
    return is_sure and len(endings) >= 0.2 * len(column.sample)


def _starts_as_a_person(cell: str) -> bool:
    """Whether a name has two to four parts, and starts with a known given name, a title or an initial."""
    words = Person("").read(cell).split()
    if not 2 <= len(words) <= 4 or not _NOT_IN_NAMES.isdisjoint(words):
        return False
    return len(words[0]) == 1 or words[0] in TITLES or words[0] in formal_names()


_NOT_IN_NAMES = (SMALL_WORDS | SURE_LEGAL_WORDS | {"and"}) - {"de", "del", "der", "du"}


def _are_given_names(column: ColumnProfile) -> bool:
    return len(column.sample) > 2 and column.mostly(lambda cell: cell.isalpha() and cell.lower() in formal_names(), 0.6)


def _shows_person(column: ColumnProfile) -> bool:
    if names_a_part(column.label) or _are_given_names(column):
        return True
    if not column.mostly(_NAME.fullmatch, 0.8):
        return False
    if _is_called(column, "people"):
        return True
    share = 0.2 if _is_called(column, "people_or_companies") else 0.45 if len(column.sample) > 2 else 1
    return column.mostly(_starts_as_a_person, share)


def _admits_person(column: ColumnProfile) -> bool:
    return column.mostly(lambda cell: not has_digit(cell) and len(cell.split()) <= _MOST_NAMES, 0.8)


def _admits_words(column: ColumnProfile) -> bool:
    return column.mostly(lambda cell: any(map(str.isalpha, cell)), 0.5)


class _Test(NamedTuple):
    """Columns that are compared get a field if one of them shows its kind, and all admit it."""

    field: type[Field]
    shows: Callable[[ColumnProfile], bool]
    admits: Callable[[ColumnProfile], bool]


_TESTS = [
    _Test(Email, _shows_email, lambda column: column.mostly(Email._admits, 0.5)),
    _Test(Url, _shows_url, lambda column: column.mostly(_DOMAIN.fullmatch, 0.5)),
    _Test(Geo, _shows_point, lambda column: column.mostly(_is_point, 1)),
    _Test(Date, _shows_date, _admits_date),
    _Test(Phone, _shows_phone, lambda column: column.mostly(Phone._admits, 0.5)),
    _Test(Number, _shows_number, lambda column: column.mostly(Number._admits, 0.6)),
    _Test(Code, _shows_code, lambda column: column.mostly(_is_code, 0.6)),
    _Test(Address, _shows_address, _admits_words),
]
_TESTS_OF_NAMES = [_Test(Company, _shows_company, _admits_words), _Test(Person, _shows_person, _admits_person)]


def infer(columns: Sequence[ColumnProfile]) -> Field:
    """Return a field, as yet of no column, for a column, given its profile in each table."""
    filled = [column for column in columns if column.sample]
    if field := _first_to_pass(_TESTS, filled):
        return field
    if company.are_bank_lines(filled):
        return Payee(None)
    return region_of(filled) or _first_to_pass(_TESTS_OF_NAMES, filled) or Text(None)


def _first_to_pass(tests: list[_Test], columns: list[ColumnProfile]) -> Field | None:
    for test in tests:
        seen = [column.rewritten(partial(_one_value, test.field(None))) for column in columns]
        if any(map(test.shows, seen)) and all(map(test.admits, seen)):
            return test.field(None)
    return None


def _one_value(field: Field, cell: str) -> str:
    """Return a value of a cell as it was before it was listed with others, or rounded."""
    if field._may_be_several is not None and field._may_be_several.search(cell):
        cell = field.split(cell)[0]
    return unrounded(cell) if field.holds in CODES else cell


def are_coordinates(latitude: ColumnProfile, longitude: ColumnProfile) -> bool:
    """Whether two columns are a place's latitude and longitude, and hold hardly anything else."""
    if latitude.is_off_the_globe("latitudes") or longitude.is_off_the_globe("longitudes"):
        return False
    axes = word_set("headings", "latitudes"), word_set("headings", "longitudes")
    mine, theirs = label_words(latitude.label), label_words(longitude.label)
    if (mine | theirs) & (axes[0] | axes[1]):  # "pickup_lat" goes with "pickup_lon", and not with "dropoff_lon".
        return bool(mine & axes[0] and theirs & axes[1]) and mine - axes[0] == theirs - axes[1]
    return latitude.shows_degrees and longitude.shows_degrees


# From what the user named, and what the columns show, to fitted fields.

Item = TypeVar("Item")


class Request(NamedTuple):
    """What the user asked for one comparison."""

    field: Field  # `Unspecified` for a bare name.
    places: tuple[tuple[int, ...], tuple[int, ...]]  # Of its columns, among all compared columns of each side.
    measure: Measure | None
    weight: float | None

    @property
    def is_bare(self) -> bool:
        """Whether the user named no field."""
        return type(self.field) is Unspecified

    def pick(self, tables: Sequence[Sequence[Item]]) -> list[Item]:
        """Return what is listed for its own columns, given what is listed for those of the one or two tables."""
        return [table[at] for table, places in zip(tables, self.places, strict=False) for at in places]


def paired(left: Field, right: Field) -> Field:
    """Return the one field that compares the columns of `left` with those of `right`."""
    named = [field for field in (left, right) if type(field) is not Unspecified] or [left]
    if len({type(field) for field in named}) > 1:
        raise TypeError(f"left_on has {left!r} where right_on has {right!r}. Use one kind of field for both.")
    # A keyword such as `within` need be given on one side only.
    stated = [field for field in named if field._settings()] or named
    if stated[0]._settings() != stated[-1]._settings():
        raise ValueError(f"left_on has {left!r} where right_on has {right!r}. Give both the same keywords.")
    return stated[0]._over(left, right)


def requests(
    left: Sequence[Field], right: Sequence[Field], measures: Sequence[Measure | None], weights: Sequence[float] | None
) -> list[Request]:
    """Line up what the user named, and number the compared columns of each side."""
    listed, mine, theirs = [], range(0), range(0)
    for at, field in enumerate(map(paired, left, right)):
        mine = range(mine.stop, mine.stop + len(field.columns))
        theirs = range(theirs.stop, theirs.stop + len(field.right_columns))
        listed.append(Request(field, (tuple(mine), tuple(theirs)), measures[at], weights[at] if weights else None))
    return listed


def with_places_joined(asked: list[Request], tables: Sequence[Sequence[ColumnProfile]]) -> list[Request]:
    """Make one Geo of each bare latitude and longitude, unless the user gave either a measure or a weight."""
    joined: list[Request | None] = list(asked)
    free = [at for at, one in enumerate(asked) if one.is_bare and one.measure is None and one.weight is None]
    for a, b in permutations(free, 2):
        sides = zip(asked[a].pick(tables), asked[b].pick(tables), strict=True)
        if joined[a] is asked[a] and joined[b] is asked[b] and all(are_coordinates(*side) for side in sides):
            joined[min(a, b)], joined[max(a, b)] = _place(asked[a], asked[b], tables), None
    return [request for request in joined if request is not None]


def _place(latitude: Request, longitude: Request, tables: Sequence[Sequence[ColumnProfile]]) -> Request:
    axes = (latitude, "no latitudes"), (longitude, "no longitudes")
    strays = [(one.label, one.clues[clue]) for axis, clue in axes for one in axis.pick(tables) if one.clues[clue]]
    if strays:
        warn(
            f"Column {strays[0][0]!r} is read as degrees, but is off the globe in {strays[0][1]:,} "
            "of its rows. They count as missing, and a Linker's summary lists them."
        )
    field = Geo(
        *latitude.field.columns,
        *longitude.field.columns,
        errors="coerce" if strays else "raise",
        right_on=[*latitude.field.right_columns, *longitude.field.right_columns],
    )
    places = latitude.places[0] + longitude.places[0], latitude.places[1] + longitude.places[1]
    return Request(field, places, None, None)


def as_spelled(request: Request, spellings: list[Spelling]) -> FittedField:
    """Settle a bare name without inference: the cells are compared as read, by the measure for their spelling."""
    kind, field = common_kind(spellings), Field(None)._over(request.field, request.field)
    measure = as_measure(default_measure(kind)) if request.measure is None else request.measure
    return FittedField(field, field, measure, request.weight, in_text=kind != "amount")


def settle(request: Request, columns: list[ColumnProfile], spellings: list[Spelling], reader: Reader) -> FittedField:
    """Fill in what the user left open, given the field's columns in one or two tables."""
    field = request.field
    # The user's own reader or measure takes the place of inference, and of what Text knows.
    as_read = reader != "auto" or request.measure is not None
    if request.is_bare:
        field = (Text(None) if as_read else infer(columns))._over(field, field)
    kind = Field(None)._over(field, field) if as_read and type(field) is Text else field
    spelled_as = "text" if field.holds == "date" or len(field.columns) > 1 else common_kind(spellings)
    for column, spelling in zip(columns, spellings, strict=False):
        if spelling.kind == "text" and not kind.in_text:  # Many placeholders hid the doubts about its spelling.
            Spelling.infer(column.clues - Counter(text=column.placeholders.total()), column.label)

    holds_words = kind.in_text and not kind._misfit
    values = [value for column in columns for value in column.values]
    real = real_spellings(values, field.holds == "person") if holds_words else frozenset()
    found = sum((column.placeholders for column in columns), Counter[str]())
    for column in columns if kind.holds in CODES and reader == "auto" else []:
        warn_of_rounded(column.label, column.rounded)
        found += column.rounded
    return FittedField(
        field=field,
        kind=kind,
        chosen=request.measure,
        weight=request.weight,
        in_text=kind.in_text and request.weight != 0 and (kind is field or spelled_as != "amount"),
        in_utc=field.holds == "date" and all(column.clues["zone"] for column in columns),
        finds_placeholders=reader == "auto",
        real=real,
        placeholders=tuple(sorted((text, rows) for text, rows in found.items() if text not in real)),
    )
