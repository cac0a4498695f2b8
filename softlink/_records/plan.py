"""How both tables are to be prepared: which field each column gets, and what counts as missing in it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from .._core.arrays import Array, group_by
from .._core.cells import MAX_CELL_VALUES, SEPARATOR, Column, Reader, as_one
from .._core.checks import warn
from .._core.spelling import Spelling
from .._core.tokens import normalize
from ..fields import Field, Role
from ..fields._field import NAMES, ValueTally
from ..fields._fitted import FittedField
from ..fields._infer import Request, as_spelled, infer, requests, settle, with_places_joined
from ..fields._profile import ColumnProfile, blanked, without_placeholder_ids
from ..fields._scripts import scripts_among
from ..fields._steady import Steady
from ..fields._words import Words, has_digit
from ..measures import Measure
from .reading import Cells, Reading, value_hashes
from .search_keys import LONGEST_GRAM
from .spec import ColumnSpec
from .values import Item, by_field

# Sentinel values stand in for missing ones, as the phone number does that a clerk types to get past a form.
# They are known by the many unlike rows that share them. Each step counts within one table, and the counts add up.

# Rows are alike if a word is in half of them, and in a share of all other rows that is this much smaller.
_LEAD = 0.4
_USUAL_QUANTILE = 0.75
_FEWEST_SENTINEL_ROWS = 3


def value_counts(column: Column) -> Counter[str]:
    """Count the rows with each value of one field."""
    counts = Counter(dict(zip(column.values, column.counts.tolist(), strict=True)))
    del counts[""]
    return counts


def suspect_values(fitted: FittedField, tables: list[Counter[str]]) -> tuple[dict[str, int], dict[str, int]]:
    """Return the values that nothing real has, and those that are too common for their field, with their rows."""
    counts = _added(tables)
    sure = {value: counts.pop(value) for value in sorted(filter(fitted.kind.is_placeholder, counts))}
    tallies = value_tallies(counts).items()
    return sure, {value: tally.rows for value, tally in tallies if fitted.kind._may_be_sentinel(value, tally)}


def value_tallies(counts: Counter[str]) -> dict[str, ValueTally]:
    """Set each value that several rows have beside the others of its column."""
    if len(counts) < 2:
        return {}
    sizes = np.sort(np.fromiter(counts.values(), np.int64))
    usual, filled = int(np.quantile(sizes, _USUAL_QUANTILE, method="lower")), int(sizes.sum())
    second, first = sizes[-2:].tolist()
    common = ((value, rows) for value, rows in counts.items() if rows >= _FEWEST_SENTINEL_ROWS)
    return {value: ValueTally(rows, usual, second if rows == first else first, filled) for value, rows in common}


def _added(parts: Iterable[Counter[str]]) -> Counter[str]:
    """Add up counts."""
    total = Counter[str]()
    for part in parts:
        total.update(part)
    return total


@dataclass(frozen=True)
class Context:
    """How many rows hold each word of the other fields. The key "" counts the rows that hold any."""

    everywhere: Counter[str]
    beside: dict[str, Counter[str]]  # Among the rows with each suspect value.


def context_of(suspected: list[str], at: int, fields: list[FittedField], values: list[Column]) -> Context:
    """Count the words that go with the suspect values of field `at`."""
    column, rows = values[at], len(values[at].codes)
    others = [n for n, other in enumerate(fields) if n != at and other.in_text]
    words = Words.side_by_side([fields[n].words(values[n].values).take(values[n].codes) for n in others], rows)
    bags = words.having(Role.WORD, Role.MARKER).bags()

    def counted(some: Array) -> Counter[str]:
        ids, counts = np.unique(bags.ids[bags.entries(some)], return_counts=True)
        held = {bags.tokens[word]: times for word, times in zip(ids.tolist(), counts.tolist(), strict=True)}
        return Counter(held | {"": int(np.count_nonzero(bags.lengths[some]))})

    starts, order = group_by(column.codes, len(column.values))
    beside = {value: Counter[str]() for value in suspected}
    for code, value in enumerate(column.values):
        if value in beside:
            beside[value] = counted(order[starts[code] : starts[code + 1]])
    return Context(counted(np.arange(rows)), beside)


def shared_by_unlike_rows(tables: list[Context]) -> frozenset[str]:
    """Return the suspect values whose rows have no word of their own in common."""
    everywhere = _added(table.everywhere for table in tables)
    beside = {value: _added(table.beside[value] for table in tables) for value in tables[0].beside}
    return frozenset(
        value for value, words in beside.items() if words[""] >= _FEWEST_SENTINEL_ROWS and not _alike(words, everywhere)
    )


def _alike(words: Counter[str], everywhere: Counter[str]) -> bool:
    rows, other_rows = words[""], max(everywhere[""] - words[""], 1)
    return any(
        2 * held >= rows and held / rows - (everywhere[word] - held) / other_rows >= _LEAD
        for word, held in words.items()
        if word
    )


# The columns of `same_if`. A value that is wrongly taken for an id joins strangers, so they are read with care.

_JOINER = re.compile(r"[;,|\n]| / ")
_COMPOSITE_SHARE = 0.9  # If more of a column's codes have several parts, each is one code, such as "2024|0017".
# As in "Gv7qJ", which nobody types: a capital after a small letter, and no word.
_is_scrambled = re.compile(r"(?!.*[a-z]{4})\S*[a-z]\S*[A-Z]\S*").fullmatch
_SCRAMBLED_SHARE = 0.25
# A shared value towers if it has this many rows, and so many times those of the next, among at least so many values.
_TOWERING_ROWS, _TOWERING_LEAD, _FEWEST_OTHERS = 20, 4, 5
_SHORTEST_FILLER = 5  # Characters. Shorter ones, such as 1111, may be running numbers.
# Words are out of place if at most this share of the values are words, and of those that only one row has.
_WORD_SHARE, _LONE_WORD_SHARE = 0.25, 0.05
_FEWEST_TO_JUDGE = 5  # Fewer rows may look alike by chance, so such a word in them is always a placeholder.
_VALUES_SHOWN = 3


@dataclass(frozen=True)
class Identifier:
    """How one column of `same_if` is read, alike in both tables and in any later rows."""

    kind: Field  # It knows how values are joined in one cell, and which are placeholders.
    splits: bool
    keeps_case: bool

    @classmethod
    def of(cls, name: Hashable, tables: list[Column]) -> "Identifier":
        """Settle that by the column's cells in each table."""
        profiles = [ColumnProfile.of(name, column, "auto") for column in tables]
        kind = infer(profiles)._over(Field(name), Field(name))
        values = [value for profile in profiles for value in profile.values]
        joined = sum(bool(_JOINER.search(value)) for value in values)
        is_composite = kind.holds == "code" and joined > _COMPOSITE_SHARE * len(values)
        # The id in a web address is its last part.
        scrambled = sum(bool(_is_scrambled(value.rpartition("/")[2])) for value in values)
        keeps_case = scrambled > _SCRAMBLED_SHARE * len(values) and kind.holds != "email"
        return cls(kind, kind._may_be_several is not None and not is_composite, keeps_case)

    def read(self, cells: Column, clues: Counter[str]) -> Column:
        """Return each row's values, without those that are placeholders wherever they stand."""
        cells = cells.rewritten(self._split) if self.splits else cells
        spelling = replace(Spelling.of(clues, None), numeric=True)  # Numbers may have been hidden in joined cells.
        return cells.each_value(lambda single: self._read_single(single, spelling))

    def _split(self, cell: str) -> str:
        if not _JOINER.search(cell):
            return cell
        values = [value for part in cell.split(SEPARATOR) for value in self.kind.split(part)]
        return as_one(values) if len(values) <= MAX_CELL_VALUES else cell

    def _read_single(self, cells: Column, spelling: Spelling) -> Column:
        values = spelling.apply(without_placeholder_ids(cells)).rewritten(self._evened)
        if type(self.kind).is_placeholder is Field.is_placeholder:
            return values
        return values.rewritten(lambda value: "" if self.kind.is_placeholder(self.kind.read(value)) else value)

    def _evened(self, text: str) -> str:
        text = " ".join(normalize(text).split()) if any(map(str.isalnum, text)) else ""
        return text if self.keeps_case else text.casefold()


def without_common_placeholders(
    identifier: Identifier, tables: list[Column], fields: list[FittedField], values: list[list[Column]]
) -> list[Column]:
    """Make missing the values that many unlike rows share, given the column and the compared fields of each table."""
    counts = sum((value_counts(column.exploded()[1]) for column in tables), Counter[str]())
    words = _stray_words(counts)
    found = {word for word in words if counts[word] < _FEWEST_TO_JUDGE}
    if suspects := sorted((words | _towering(counts) | _fillers(identifier.kind, counts)) - found):
        found |= _of_unlike_rows(suspects, identifier, tables, fields, values)
    if not found:
        return tables
    listed = [f"{value!r} in {counts[value]:,} rows" for value in sorted(found, key=lambda one: (-counts[one], one))]
    warn(
        f"same_if={identifier.kind.columns[0]!r} joins no rows by values that look like placeholders "
        f"({', '.join(listed[:_VALUES_SHOWN])}). Make them missing or, if they are real ids, pass reader=None."
    )
    return [column.each_value(lambda single: blanked(single, found)) for column in tables]


def _of_unlike_rows(
    suspects: list[str],
    identifier: Identifier,
    tables: list[Column],
    fields: list[FittedField],
    values: list[list[Column]],
) -> frozenset[str]:
    """Judge rows only by the first field of words and by the most varied, for strangers may share a town."""
    worded = [at for at, one in enumerate(fields) if one.in_text and one.field.columns != identifier.kind.columns]
    if not worded:
        return frozenset()
    most_varied = max(worded, key=lambda at: sum(len(own[at].values) for own in values))
    unlike = frozenset(suspects)
    for at in {worded[0], most_varied}:
        sides = zip(values, tables, strict=True)
        unlike &= shared_by_unlike_rows([context_of(suspects, 1, [fields[at]], [own[at], ids]) for own, ids in sides])
    return unlike


def _stray_words(counts: Counter[str]) -> set[str]:
    """Return the words, such as "refused", that rows share in a column of numbers, codes or addresses."""
    words = {value for value in counts if not has_digit(value) and "@" not in value and "." not in value}
    shared = {value for value in words if counts[value] > 1}
    lone_values = sum(rows == 1 for rows in counts.values())
    is_stray = len(words) <= _WORD_SHARE * len(counts) and len(words - shared) <= _LONE_WORD_SHARE * lone_values + 1
    return shared if is_stray else set()


def _towering(counts: Counter[str]) -> set[str]:
    """Return the values that lie above a wide gap in the numbers of rows."""
    sizes = np.sort(np.fromiter(counts.values(), np.int64))[_FEWEST_OTHERS - 1 :]
    above_gaps = sizes[1:][sizes[1:] >= np.maximum(_TOWERING_LEAD * sizes[:-1], _TOWERING_ROWS)]
    return {value for value, rows in counts.items() if rows >= above_gaps[0]} if len(above_gaps) else set()


def _fillers(kind: Field, counts: Counter[str]) -> set[str]:
    """Return the values that would be too common in a compared column of this kind, as 1900-01-01 may be."""
    if type(kind)._may_be_sentinel is Field._may_be_sentinel:
        return set()
    tallies = value_tallies(counts).items()
    suspects = (value for value, tally in tallies if kind._may_be_sentinel(kind.read(value), tally))
    return {value for value in suspects if len(value) >= _SHORTEST_FILLER}


# In fewer rows a column may be constant, or equal to another, by chance.
_FEWEST_ROWS = 8


@dataclass(frozen=True)
class Plan:
    """The fields, now each of a known kind. The compared columns of a table follow their order."""

    fields: list[FittedField]
    identifiers: Sequence[Identifier] = ()  # For each column of `same_if`, unless the user reads the cells.
    gram_length: int = LONGEST_GRAM  # By which records are searched. It depends on their number.

    @property
    def measures(self) -> list[Measure]:
        """The measure that scores each field."""
        return [fitted.measure for fitted in self.fields]

    @property
    def in_text(self) -> list[bool]:
        """Mark the fields that make up a record's text. Where none holds words, the others' values stand in."""
        worded = [fitted.in_text for fitted in self.fields]
        return worded if any(worded) else [fitted.weight != 0 for fitted in self.fields]

    @property
    def romanises(self) -> bool:
        """Whether any field may have to be compared across scripts."""
        return any(fitted.romanises for fitted in self.fields)

    def with_idle(self, idle: Iterable[int]) -> "Plan":
        """Return the plan in which these fields are left out of the comparison."""
        fields = list(self.fields)
        for at in idle:
            fields[at] = replace(fields[at], is_idle=True, in_text=False)
        return replace(self, fields=fields)

    def with_steady(self, steady: Mapping[int, Steady]) -> "Plan":
        """Return the plan in which some fields allow for a steady difference."""
        fields = [replace(fitted, steady=steady.get(at)) for at, fitted in enumerate(self.fields)]
        return replace(self, fields=fields)

    def with_scripts(self, tables: list[list[Column]]) -> "Plan":
        """Add the scripts in which names are written, given each field's values in each table."""
        fields = list(self.fields)
        for at, fitted in enumerate(self.fields):
            if fitted.kind.holds in NAMES and fitted.in_text and fitted.chosen is None:
                found = (scripts_among(values[at].exploded()[1].values) for values in tables)
                if (scripts := fitted.scripts.union(*found)) != fitted.scripts:
                    fields[at] = replace(fitted, scripts=scripts)
        return replace(self, fields=fields)

    def compared_values(self, values: list[Column]) -> list[Column]:
        """Make the sentinel values of each field missing, and all values of one that is idle."""
        return [
            Column(np.zeros_like(column.codes), [""]) if fitted.is_idle else fitted.without_sentinel_values(column)
            for fitted, column in zip(self.fields, values, strict=True)
        ]

    def settled(self, spec: ColumnSpec) -> ColumnSpec:
        """Return the spec with these fields in the place of those that the user named."""
        fields = [fitted.field for fitted in self.fields]
        sides = fields, [field._on_the_right() for field in fields]
        return replace(spec, fields=sides, measures=[fitted.chosen for fitted in self.fields])


def make_plan(spec: ColumnSpec, readings: list[Reading]) -> tuple[Plan, list[Reading]]:
    """Fill in what the user left open. Also return the readings, with their columns in the order of the fields."""
    weights = None if spec.field_weights is None else spec.field_weights.tolist()
    asked = requests(*spec.fields, spec.measures, weights)
    spellings = [reading.compared.spellings for reading in readings]
    is_profiled = spec.infers or not all(request.is_bare for request in asked)
    profiles = [_profiles(reading.compared, spec.reader) for reading in readings] if is_profiled else []
    if spec.infers and spec.reader == "auto":
        asked = with_places_joined(asked, profiles)
    fields = []
    for request in asked:
        if request.is_bare and not spec.infers:
            fields.append(as_spelled(request, request.pick(spellings)))
        else:
            fitted = settle(request, request.pick(profiles), request.pick(spellings), spec.reader)
            cells = request.pick([reading.compared.columns for reading in readings])
            for profile, column in zip(request.pick(profiles), cells, strict=True):
                fitted.check_fit(profile, column)
            fields.append(fitted.with_long_forms(cells) if spec.infers else fitted)
    plan = Plan(fields, identifiers=_identifiers(spec, readings) if spec.reader == "auto" else ())
    return plan, [_reordered(reading, asked, side) for side, reading in enumerate(readings)]


def _identifiers(spec: ColumnSpec, readings: list[Reading]) -> list[Identifier]:
    named = enumerate(spec.same_if, start=-len(spec.same_if))  # They are the last of the ruled columns.
    return [Identifier.of(name, [reading.ruled[at] for reading in readings]) for at, name in named]


def with_identifiers_read(plan: Plan, readings: list[Reading], values: list[list[Column]] | None) -> list[Reading]:
    """Read the cells of `same_if`. With each field's `values` in each whole table, also look for placeholders."""
    ruled = [list(reading.ruled) for reading in readings]
    for at, identifier in enumerate(plan.identifiers, start=-len(plan.identifiers)):
        columns = [identifier.read(reading.ruled[at], reading.rule_clues[at]) for reading in readings]
        if values is not None:
            columns = without_common_placeholders(identifier, columns, plan.fields, values)
        for own, column in zip(ruled, columns, strict=True):
            own[at] = column
    return [replace(reading, ruled=own) for reading, own in zip(readings, ruled, strict=True)]


def _profiles(cells: Cells, reader: Reader) -> list[ColumnProfile]:
    columns = zip(cells.columns, cells.spellings, cells.clues, strict=True)
    return [ColumnProfile.of(spelling.name, column, reader, clues) for column, spelling, clues in columns]


def _reordered(reading: Reading, asked: list[Request], side: int) -> Reading:
    order, cells = [at for request in asked for at in request.places[side]], reading.compared
    if order == sorted(order):
        return reading
    return replace(
        reading,
        compared=Cells(_taken(cells.columns, order), _taken(cells.clues, order), _taken(cells.spellings, order)),
    )


def _taken(items: list[Item], order: list[int]) -> list[Item]:
    return [items[at] for at in order]


def with_sentinel_values(plan: Plan, tables: list[list[Column]]) -> Plan:
    """Find the values that stand in for missing ones, given each field's values in each table."""
    fields = list(plan.fields)
    for at, fitted in enumerate(plan.fields):
        if not fitted.can_have_sentinel_values:
            continue
        counts = [value_counts(values[at].exploded()[1]) for values in tables]
        sure, suspected = suspect_values(fitted, counts)
        if suspected:
            contexts = [context_of(list(suspected), at, plan.fields, values) for values in tables]
            sure |= {value: suspected[value] for value in sorted(shared_by_unlike_rows(contexts))}
        fields[at] = fitted.with_sentinel_values(sure)
    return replace(plan, fields=fields)


def idle_fields(fields: list[FittedField], readings: list[Reading]) -> list[int]:
    """Return the fields that can tell no rows apart: empty ones, constant ones and copies of others.

    That is never all of them, nor one that the user gave a weight or a rule.
    """
    if len(fields) < 2 or fields[0].weight is not None:
        return []
    tables = [
        list(map(_field_hashes, by_field((len(fitted.columns(side)) for fitted in fields), reading.compared.columns)))
        for side, reading in enumerate(readings)
    ]
    idle = {at for table in tables for at, hashes in enumerate(table) if not hashes.any()}
    if sum(reading.rows for reading in readings) >= _FEWEST_ROWS:
        both = [np.concatenate(hashes) for hashes in zip(*tables, strict=True)]
        idle |= {at for at, hashes in enumerate(both) if ((hashes == 0) | (hashes == hashes.max())).all()}
        idle |= {b for a, b in combinations(range(len(fields)), 2) if np.array_equal(both[a], both[b])}
    idle = {at for at in idle if not fields[at].has_rule}
    return sorted(idle - {0} if len(idle) == len(fields) else idle)


def _field_hashes(columns: list[Column]) -> Array:
    """Return a hash of each row's cells in the columns of one field, or 0 if all are missing."""
    return np.asarray(
        np.sum([value_hashes(column) * np.uint64(2 * at + 1) for at, column in enumerate(columns)], axis=0)
    )
