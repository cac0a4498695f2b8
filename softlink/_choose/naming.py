"""What a column says of itself, by its name and its kind, before it is set against any other."""

import re

import numpy as np

from ..fields import Address, Code, Company, Date, Email, Field, Geo, Number, Person, Phone, Text, Url
from ..fields._labels import label_words, mentions
from .contents import Content


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NAMES = _words("name names nm title surname nom nombre naam titel titre")
_NUMBERINGS = _words("id index idx row rownum rowid unnamed no nr num number seq line key pk")
_OF_THE_ENTRY = _words(
    "created updated modified edited entered inserted imported loaded ingested scraped fetched exported "
    "source src batch"
)
_OF_THE_ROW = _OF_THE_ENTRY | _words(
    "added timestamp ts origin file filename status note notes comment comments remark remarks memo "
    "user operator clerk agent uuid guid hash checksum version revision"
)
_OF_THE_THING = _words(
    "dob born birth birthday birthdate sex gender city town state country zip zipcode postcode postal "
    "lat latitude lon lng longitude"
)
_WHO_OR_WHERE = (Person, Company, Address, Email, Phone, Geo)
# How well a column of each kind names a thing by itself.
_NAMING: dict[type[Field], float] = {
    Text: 1, Person: 1, Company: 1, Address: 0.7, Email: 0.6, Url: 0.5, Phone: 0.4, Code: 0.3, Geo: 0.3, Date: 0.1,
    Number: 0.1,
}  # fmt: skip
_CALLED_A_NAME, _CALLED_OF_THE_ROW = 3, 0.3
_WORDS_IN_A_NAME = 8
_LONG_TEXT, _WORDY = 120, 4  # Characters and words, on average.
_SERIAL = re.compile(r"(\D*)(\d{1,15})")
_WITH_SECONDS = re.compile(r"\d{8} \d{4}(?!00$)\d\d.*")
_FEW_ROWS = 20  # So few numbers may run on, or all differ, by chance.
_WIDEST_GAPS = 3  # A table may have been filtered down to this fraction of its numbered rows.


def is_running_number(column: Content, rows: int) -> bool:
    """Whether the column numbers the `rows` of its table, as in 1, 2, 3 or A-001, A-002."""
    values = column.cells.values
    if len(values) < max(len(column.filled), 2) or not all(found := list(map(_SERIAL.fullmatch, values))):
        return False
    numbers = [int(match[2]) for match in found if match]
    if len({match[1] for match in found if match}) > 1 or max(numbers) - min(numbers) >= _WIDEST_GAPS * rows:
        return False
    return rows >= _FEW_ROWS or min(numbers) <= 1 or mentions(column.profile.label, _NUMBERINGS)


def is_of_the_entry(column: Content) -> bool:
    """Whether the column's name says that it tells when or from where a row was entered."""
    return mentions(column.profile.label, _OF_THE_ENTRY)


def is_of_the_row(column: Content) -> bool:
    """Whether the column looks like that, or like a remark on the row."""
    stamped = sum(map(bool, map(_WITH_SECONDS.fullmatch, column.cells.values)))
    return mentions(column.profile.label, _OF_THE_ROW) or 2 * stamped > len(column.cells.values)


def is_own_id(column: Content) -> bool:
    """Whether the column looks like an id that each row has to itself."""
    is_unique = column.distinct == len(column.filled)
    is_called_id = _NUMBERINGS.issuperset(label_words(column.profile.label))
    return column.kind is Code and is_unique and (is_called_id or column.distinct >= _FEW_ROWS)


def are_of_the_thing(*columns: Content) -> bool:
    """Whether a pair of columns looks like one that tells namesakes apart."""
    is_varied = all(column.distinct**2 > column.filled.sum() for column in columns)
    is_who_or_where = is_varied and any(column.kind in _WHO_OR_WHERE for column in columns)
    is_called_so = any(mentions(column.profile.label, _OF_THE_THING) for column in columns)
    return (is_who_or_where or is_called_so) and not any(map(is_of_the_row, columns))


def is_long(column: Content) -> bool:
    """Whether the column holds running text, or long lists."""
    return bool(column.cells.counts @ list(map(len, column.cells.values)) > _LONG_TEXT * column.filled.sum())


def is_wordy(column: Content) -> bool:
    """Whether the column's values have more words than most names."""
    return bool(column.words.nnz > _WORDY * column.filled.sum())


def naming_power(column: Content) -> float:
    """Rate a column as the name of a thing: well filled, with many values and many words, and not long."""
    starts, _, words = column.vocabulary
    rows, spelled = np.log1p(len(column.filled)), sum(map(str.isalpha, words))
    variety = np.log1p(column.distinct) / rows
    wording = min(np.log1p(spelled + 1) / rows, 1) if _NAMING[column.kind] > _NAMING[Phone] else 1
    brevity = min(_WORDS_IN_A_NAME * len(column.text.values) / max(starts[-1], 1), 1)
    is_called_a_name = mentions(column.profile.label, _NAMES) and not mentions(column.profile.label, _OF_THE_THING)
    hint = _CALLED_OF_THE_ROW if is_of_the_row(column) else _CALLED_A_NAME if is_called_a_name else 1
    return float(_NAMING[column.kind] * column.filled.mean() * variety * wording * np.sqrt(brevity) * hint)


def name_similarity(mine: Content, theirs: Content) -> float:
    """Return the share of words that the names of two columns have in common."""
    a, b = set(label_words(mine.profile.label)), set(label_words(theirs.profile.label))
    return len(a & b) / max(len(a | b), 1)
