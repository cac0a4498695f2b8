"""A field once it is settled for the tables at hand."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from .._core.arrays import Array
from .._core.cells import MAX_CELL_VALUES, SEPARATOR, Column, as_one, combinations
from .._core.pairs import Pairs, distinct_pairs
from .._core.spelling import Spelling
from .._core.tokens import Tokenizer, joined_tokens
from ..measures import Measure
from ._field import CODES, SCORE, Canonical, Field, Limit
from ._profile import ColumnProfile, blanked, possible_placeholders, rounded_numbers
from ._scripts import sound_keys
from ._steady import Steady
from ._words import NO_KEYS, Keys, Words, text_keys, tokenize, word_keys

_LONGEST_QUOTED = 60
_ROUNDING = 1e-6  # Equal values may score this much under 1.
_ANY_TEXT = re.compile(".")


@dataclass(frozen=True)
class FittedField:
    """All that it takes to read a row as the fitted rows were read, whatever other rows come with it."""

    field: Field  # As it is shown to the user.
    kind: Field  # What reads and compares: the field itself, unless the user's reader or measure takes its place.
    chosen: Measure | None  # The user's measure.
    weight: float | None
    in_text: bool
    is_idle: bool = False  # Whether it is empty, constant, or a copy of another field.
    in_utc: bool = False
    finds_placeholders: bool = False
    real: frozenset[str] = frozenset()  # Texts such as "NA" that are values here.
    sentinel_values: frozenset[str] = frozenset()  # Values that count as missing.
    placeholders: tuple[tuple[str, int], ...] = ()  # What counted as missing in the fitted tables, with its rows.
    scripts: frozenset[str] = frozenset()  # In which its words are written.
    by_sound: bool = False  # Whether its values are romanised, and are also searched by how they sound.
    long_forms: Mapping[str, str] | None = None  # The values for which the tables say that their acronyms stand.
    steady: Steady | None = None  # How the right table's values differ from the left's.

    @property
    def romanises(self) -> bool:
        """Whether values may have to be compared across scripts."""
        return len(self.scripts) > 1

    def columns(self, side: int) -> tuple[Hashable, ...]:
        """Return its columns in the left (0) or the right (1) table."""
        return self.field.right_columns if side else self.field.columns

    @property
    def limit(self) -> Limit | None:
        """The hard limit that the user set."""
        return self.kind._limit

    @property
    def has_rule(self) -> bool:
        """Whether the user set a hard rule on it."""
        return self.limit is not None or bool(self.field.min_score)

    def are_too_unlike(self, scores: Array) -> Array:
        """Mark the scores that are below the field's `min_score`. A missing one is not."""
        return scores < self.field.min_score - _ROUNDING if self.field.min_score else np.zeros(len(scores), bool)

    @cached_property
    def all_measures(self) -> dict[str, Measure]:
        """The measures that the model weighs. That under `SCORE` gives the field's score."""
        if self.steady is not None:
            return {SCORE: self.steady.measure()}
        measures = self.kind.measures() if self.chosen is None else {SCORE: self.chosen}
        return measures if SCORE in measures else {SCORE: self.kind.measure(), **measures}

    @property
    def measure(self) -> Measure:
        """The measure that gives the field's score."""
        return self.all_measures[SCORE]

    def read(self, cells: Sequence[Column], spellings: Sequence[Spelling]) -> Column:
        """Return the value of each row, given the field's own columns. Sentinel values are still among the values."""
        cells = list(map(self._listed, cells))
        if not any(column.has_several for column in cells):
            return self._read_single(cells, spellings)
        rows, cells = combinations(cells)
        return self._read_single(cells, spellings).gathered(rows)

    def _listed(self, cells: Column) -> Column:
        """Cut the texts that list several values. A subclass's own `read` must see each cell whole."""
        splitter = self.kind._owner("split")
        if splitter is Field or not issubclass(splitter, self.kind._owner("read")):
            return cells
        sign = vars(splitter).get("_may_be_several", _ANY_TEXT)
        if not sign.search("\0".join(cells.values)):
            return cells

        def split(cell: str) -> str:
            if not sign.search(cell):
                return cell
            values = [value for part in cell.split(SEPARATOR) for value in self.kind.split(part)]
            return as_one(values) if len(values) <= MAX_CELL_VALUES else cell

        return replace(self._without_placeholders(cells).rewritten(split), source=cells.source)

    def _read_single(self, cells: Sequence[Column], spellings: Sequence[Spelling]) -> Column:
        spelled = [
            self.kind._spelled(self._without_placeholders(column), replace(spelling, in_utc=self.in_utc))
            for column, spelling in zip(cells, spellings, strict=True)
        ]
        try:
            values = self.kind._values(spelled)
        except ValueError:
            self._refuse_unreadable(cells, spelled)
            raise
        if self.long_forms:
            values = values.with_values(map(self.long_forms.get, values.values, values.values))
        if self.limit is not None and self.kind._misfit:
            self._refuse_unplaced(cells, values, self.limit)
        return values

    def _without_placeholders(self, cells: Column) -> Column:
        if not self.finds_placeholders:
            return cells
        rounded = rounded_numbers(cells) if self.kind.holds in CODES else ()
        return blanked(cells, (possible_placeholders(cells).keys() - self.real).union(rounded))

    def _refuse_unreadable(self, cells: Sequence[Column], spelled: list[Column]) -> None:
        for row, texts in enumerate(zip(*(column.texts() for column in spelled), strict=True)):
            try:
                self.kind.read(*texts)
            except ValueError as error:
                raise _misfit(self.field, cells, row, str(error)) from None

    def _refuse_unplaced(self, cells: Sequence[Column], values: Column, limit: Limit) -> None:
        """Refuse a value that would pass a limit only because it cannot be read."""
        values = self.without_sentinel_values(values)
        unplaced = np.isnan(limit.place(values.values)[0][:, 0]) & np.array(list(map(bool, values.values)), bool)
        if unplaced.any():
            raise _misfit(self.field, cells, int(unplaced[values.codes].argmax()), self.kind._misfit)

    def with_long_forms(self, cells: list[Column]) -> "FittedField":
        """Return the field in which an acronym is the name that these cells give for it."""
        if self.kind.holds != "name" or self.chosen is not None or {len(self.columns(side)) for side in (0, 1)} != {1}:
            return self
        return replace(self, long_forms=long_forms((column.exploded()[1] for column in cells), self.kind.read))

    def check_fit(self, profile: ColumnProfile, cells: Column) -> None:
        """Refuse a column of which most values are not of the field's kind, by its first such cell."""
        if not self.kind._misfit or profile.mostly(self.kind._admits, 0.5):
            return
        _, cells = cells.exploded()
        column = self._without_placeholders(cells)
        strange = [any(map(str.isalnum, cell)) and not self.kind._admits(cell.strip()) for cell in column.values]
        if any(strange):
            raise _misfit(self.field, [cells], int(np.array(strange)[column.codes].argmax()), self.kind._misfit)

    def _defines(self, hook: str) -> bool:
        return self.kind._owner(hook) is not Field

    @property
    def can_have_sentinel_values(self) -> bool:
        """Whether the field's values are worth counting."""
        return self.finds_placeholders and (self._defines("is_placeholder") or self._defines("_may_be_sentinel"))

    def with_sentinel_values(self, rows: Mapping[str, int]) -> "FittedField":
        """Return the field with these values, which so many rows hold, counted as missing."""
        return replace(self, sentinel_values=frozenset(rows), placeholders=(*self.placeholders, *rows.items()))

    def without_sentinel_values(self, values: Column) -> Column:
        """Make the sentinel values missing, and the values that nothing real has."""
        return values.each_value(self._without_sentinel_values)

    def _without_sentinel_values(self, values: Column) -> Column:
        impossible = filter(self.kind.is_placeholder, values.values) if self._defines("is_placeholder") else ()
        return blanked(values, self.sentinel_values.union(impossible))

    @cached_property
    def _tokenizer(self) -> Tokenizer | None:
        """What finds the words of a value, unless the field does."""
        return None if self._defines("words") else replace(self.measure.tokenizer, ngrams=1)

    def identities(self, values: Column) -> Column:
        """Return what must be equal for two rows to be copies; "" where a value is missing."""
        return values if self.kind._is_canonical else values.each_value(self._identities)

    def _identities(self, values: Column) -> Column:
        if self._tokenizer is not None:
            return values.with_values(joined_tokens(values.values, self._tokenizer))
        return values.rewritten(lambda value: " ".join(self.kind.words(value)))

    def words(self, values: list[str]) -> Words:
        """Split values into words, each with its role. A cell with several values has the words of all."""
        split = str.split if type(self.kind).words is Canonical.words else self._tokenizer or self.kind.words
        if SEPARATOR not in "".join(values):
            return Words.of(values, split, self.kind._roles)
        return Words.of(values, lambda cell: [*chain(*map(split, cell.split(SEPARATOR)))], self.kind._roles)

    def texts(self, values: list[str], words: Words) -> list[str]:
        """Return the words of each value, joined by spaces."""
        if type(self.kind).words is Canonical.words and SEPARATOR not in "".join(values):
            return values
        flat = [words.vocabulary[word] for word in words.ids.tolist()]
        return [" ".join(flat[start:end]) for start, end in pairwise(words.starts.tolist())]

    @property
    def has_keys(self) -> bool:
        """Whether the search can find a value by more than its spelling."""
        return self._defines("_keys") or self._defines("search_keys") or self.steady is not None

    def keys(self, values: list[str], words: Words) -> Keys:
        """Return the keys by which the search finds each value, besides its spelling."""
        if self.weight == 0:
            return NO_KEYS
        if (cells := Column(np.arange(len(values)), values)).has_several:
            owners, single = cells.exploded()
            each = self.keys(single.values, self.words(single.values)).spread(single.codes, len(single.values))
            return Keys(owners[each.owners], each.hashes)
        keys = [self.kind._keys(values, words) if self.steady is None else self.steady.keys(values)]
        if self._defines("search_keys"):
            keys.append(text_keys(self.kind.search_keys(value) if value else [] for value in values))
        if self.by_sound:
            keys.append(word_keys(words, (sound_keys(word) for word in words.vocabulary)))
        return Keys.total(keys)

    def aliased(self, vocabulary: list[str]) -> "Aliased":
        """Ask once for the aliases of each word."""
        notable = self.kind._notable(vocabulary) if self._defines("aliases") and self.in_text else ()
        listing: dict[str, list[int]] = {}
        for at in notable:
            for alias in self.kind.aliases(vocabulary[at]):
                listing.setdefault(alias, []).append(at)
        return Aliased({vocabulary[at]: at for at in notable}, listing)


class Aliased(NamedTuple):
    """The words of a vocabulary that may be another's alias, and those that list each alias, by position."""

    places: dict[str, int]
    listing: dict[str, list[int]]

    def pairs(self, other: "Aliased") -> Pairs:
        """Return the sorted pairs of positions in two vocabularies whose words may stand for each other."""
        a, b = np.hstack([self._listing(other), other._listing(self)[::-1]])
        return distinct_pairs(a, b, one_table=False)

    def _listing(self, other: "Aliased") -> Array:
        shared = self.listing.keys() & other.places.keys()
        return (
            np.array([(a, other.places[word]) for word in shared for a in self.listing[word]], np.int32)
            .reshape(-1, 2)
            .T
        )


def _misfit(field: Field, cells: Sequence[Column], row: int, reason: str) -> ValueError:
    """Return the error for a row that does not fit its field."""
    sources = [column.source for column in cells if column.source is not None]
    names = " and ".join(repr(source.name) for source in sources)
    texts = ", ".join(repr(column.values[column.codes[row]][:_LONGEST_QUOTED]) for column in cells)
    [label] = sources[0].labels[row : row + 1].tolist()
    return ValueError(
        f"{field!r} does not fit column {names}: row {label!r} holds {texts}, which {reason.rstrip('.')}."
    )


# Acronyms that a column spells out itself, as in "Norwick University Press (NUP)".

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
