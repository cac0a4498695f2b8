"""The names of companies, also as the lines of a bank statement give them."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from .._core.tokens import normalize
from ..measures import Measure
from ._lists import word_set, word_table
from ._measures import Slips, WithSubstitutes, slips_in
from ._numerals import IN_FIGURES, NUMERALS, in_figures, is_numeral
from ._profile import ColumnProfile, mentions
from ._text import ALTERNATIVES, SMALL_WORDS, Name
from ._words import MARKS, has_digit, split_words

# The legal forms of companies, long, short, dotted or cut off.

_FORMS, _UNSPACED = word_table("legal_forms", "forms"), word_table("legal_forms", "unspaced")
LEGAL_WORDS = word_set("legal_forms", "short_only").union(*map(str.split, _FORMS))
# Two letters may as well be a state or a unit, and these are words too.
SURE_LEGAL_WORDS = frozenset(word for word in LEGAL_WORDS if len(word) > 2) - {"spa", "asa", "sas", "pao", "zao"}

_UNSPACED_FORM = re.compile("|".join(f"({forms})" for forms in _UNSPACED.values()))
_LONG_FORMS = [(" ".join(split_words(long)), short) for short, longs in _FORMS.items() for long in longs.split(",")]
_SHORTEST_CUT = 4


@cache
def _phrases() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their first word and longest first, the words of each form and its short form."""
    dotted = [(list(word), word) for word in sorted(LEGAL_WORDS)]  # As in "L.L.C."
    return _by_word(0, [(long.split(), short) for long, short in _LONG_FORMS] + dotted)


@cache
def _cut_off() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their last word and longest first, the ways in which a form can be cut off, and its short form."""
    cuts: dict[str, str] = {}
    for long, short in _LONG_FORMS:
        # The first word of a longer form, such as "public", may be just a word.
        for end in range(long.index(" ") + 3 if " " in long else _SHORTEST_CUT, len(long)):
            cuts.setdefault(long[:end].strip(), short)
    whole = LEGAL_WORDS.union(dict(_LONG_FORMS))
    return _by_word(-1, [(cut.split(), short) for cut, short in cuts.items() if cut not in whole])


def _by_word(place: int, forms: list[tuple[list[str], str]]) -> dict[str, list[tuple[list[str], str]]]:
    found: dict[str, list[tuple[list[str], str]]] = {}
    for words, short in sorted(forms, key=lambda form: -len(form[0])):
        found.setdefault(words[place], []).append((words, short))
    return found


@cache
def telltale_words() -> frozenset[str]:
    """Return the longest word of each long, dotted or cut-off form. A name with none of them needs no shortening."""
    listed = *_phrases().values(), *_cut_off().values()
    return frozenset(max(words, key=len) for forms in listed for words, _ in forms)


def words_with_short_forms(text: str) -> list[str]:
    """Return the words of a company's name, with each legal form as its short form."""
    if not text.isascii():
        text = _UNSPACED_FORM.sub(lambda found: f" {list(_UNSPACED)[(found.lastindex or 1) - 1]} ", normalize(text))
    words = split_words(text)
    if telltale_words().isdisjoint(words):
        return words
    for cut, short in _cut_off().get(words[-1], ()):
        if len(words) > len(cut) and words[-len(cut) :] == cut:
            words[-len(cut) :] = short.split()
            break
    return _shortened(words)


def _shortened(words: list[str]) -> list[str]:
    phrases = _phrases()
    for at, word in enumerate(words):  # The list changes as it is walked.
        # Letters at the start are initials: "A. G. Barr".
        if word in phrases and (at or len(word) > 1):
            for phrase, short in phrases[word]:
                if words[at : at + len(phrase)] == phrase:
                    words[at : at + len(phrase)] = short.split()
                    break
    return words


class Company(Name):
    """The name of a company or another organisation.

    A legal form is the same long, short or cut off, and weighs little. A series number tells siblings apart.

    Examples
    --------
    >>> Company("name").read("VELTRONA FUND II LIMITED LIABILITY COMP")
    'veltrona fund 2 llc'
    """

    _marks = MARKS
    _fillers = LEGAL_WORDS | SMALL_WORDS

    def read(self, *cells: str) -> str:
        return " ".join(in_figures(words_with_short_forms(" ".join(cells))))

    def measure(self) -> Measure:
        return WithSubstitutes(Slips(self._slips), self._roles)

    def _is_ordinary(self, word: str) -> bool:
        return not (word == "and" or is_numeral(word) or word in telltale_words())

    @staticmethod
    @cache
    def _slips() -> dict[str, str]:
        forms = {long: short for long, short in _LONG_FORMS if " " not in long and len(long) > _SHORTEST_CUT}
        return slips_in(IN_FIGURES | forms, Company._fillers.union(ALTERNATIVES, NUMERALS, forms))

    @staticmethod
    @cache
    def _listed_words() -> frozenset[str]:
        return Company._fillers.union(ALTERNATIVES, NUMERALS, telltale_words(), ["and"], Company._slips())


# The lines of a bank statement, which name a payee among details that change from line to line.

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"[0-3]\d"
_DATE = (
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|{_DAY}/{_DAY}|\d\d?[- ]?{_MONTH}(?:[- ]?(?:20)?\d\d)?|{_MONTH} \d\d?)\b"
)
_CARD = r"(?:\b\d*[*x]{2,}|\*)[ *x]*\d{3,}\b|\bcard(?: no| ending)?[ .:#]*\d{4}\b"
_REFERENCE = r"\bref\b[ .:#]*\w*\d[-\w]*|\*[a-z]*\d\w{3,}"
_NUMBER = r"(?:\b(?:store|shop|branch)[ #]*|# ?)\d{2,}\b|\b0\d{3,}\b|\b[a-z]{0,3}\d{5,}\b"
_DETAILS = re.compile(
    rf"{_CARD}|{_REFERENCE}|(?:\bon )?{_DATE}|\b\d\d?:\d\d(?::\d\d)?\b|{_NUMBER}|(?<=.[ -])\b[a-z]{{0,3}}\d{{3}}\w*",
    re.IGNORECASE,
)
_has_card_or_reference, _has_detail = (
    re.compile(pattern, re.IGNORECASE).search for pattern in (f"{_CARD}|{_REFERENCE}", f"{_DATE}|{_NUMBER}")
)
_FEWEST, _SOME, _MOST = 3, 0.2, 0.5  # Lines and payees; and shares of the lines.
_NEXT_IN_SERIES = 2


class Payee(Company):
    """The shop or firm that a line of a bank statement names.

    Dates, card numbers, references and numbers of three digits or more are left out. Short numbers still tell
    siblings apart.

    Examples
    --------
    >>> Payee("line").read("TAMBER DELI #0442 4417**902 12 MAR")
    'tamber deli'
    """

    def read(self, *cells: str) -> str:
        line = " ".join(cells)
        return super().read(_DETAILS.sub(" ", line)) or super().read(line)


def are_bank_lines(columns: Sequence[ColumnProfile]) -> bool:
    """Whether a column holds such lines in one table. If it does in two, their details may be what links the rows."""
    numbered = [column for column in columns if not column.mostly(lambda cell: not has_digit(cell), 1 - _SOME)]
    if len(numbered) != 1:
        return False
    [column], payee = numbered, Payee(None)
    lines = [cell for cell in column.values if _has_card_or_reference(cell) or _has_detail(cell)]
    details: dict[str, list[int]] = {}
    for line in lines:
        details.setdefault(payee.read(line), []).append(int("0" + "".join(re.findall("[0-9]", line))))
    if len(lines) < _SOME * len(column.values) or len(details) < _FEWEST or _run_in_series(details):
        return False
    if 2 * sum(1 for line in lines if _has_card_or_reference(line)) > len(lines):
        return True
    # Products and meetings have numbers and dates too. But banks write in capitals, and a payee also goes without.
    bare = {payee.read(cell) for one in columns for cell in one.values if not has_digit(cell)}
    is_as_banks_write = len(lines) >= _MOST * len(column.values) and all(map(str.isupper, lines))
    return is_as_banks_write or len(bare & details.keys()) >= _MOST * len(details) or mentions(column.label, "payees")


def _run_in_series(details: dict[str, list[int]]) -> bool:
    """Whether the numbers of one name mostly follow each other, as those of a magazine's issues do."""
    gaps = [b - a for numbers in details.values() for a, b in pairwise(sorted(numbers))]
    return 2 * sum(gap <= _NEXT_IN_SERIES for gap in gaps) > len(gaps)
