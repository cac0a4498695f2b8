"""Survivorship: which row gives an entity its value.

That is the most trusted, then the commonest value, then the most central.
"""

import re
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, run_heads
from .._core.cells import SEPARATOR, Reader, read_any_cells
from .._core.checks import pick
from .._core.pairs import pair_keys
from .._core.spelling import Spelling, survey
from .._records import Tables
from .._records.reading import mixed_hashes, plain, value_hashes
from ..fields import Field
from ..fields._profile import without_placeholders
from .average_linkage import summed_fingerprints

_NOT_TEXT = "biufcmM"  # Kinds of dtype.
# Marks that people add or drop at will. Those within numbers stay, and so do the likes of "A+" and "A-".
_loosened = partial(re.compile(r"[\s'\"()!?;]|(?<!\d)[.,:]|[.,:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])").sub, "")
_STRAY = re.compile(r"^[\s.,;:*#?!_\"'~-]|[\s.,;:*#?!_\"~-]$|\s\s|\s[,.;]|[.,;]{2}")
_DAMAGE = re.compile(r"&#?\w+;|[ÃÂ][\x80-\xbf]|â€.|\ufffd")
_MIXED_CASE, _STRAY_MARKS, _ACCENTS = 1.5, 3.25, 0.125  # In letters.


class Votes(NamedTuple):
    """What each row holds in one column, or in the columns of one field."""

    value: Array  # A hash of the value as read; 0 if it is missing.
    spelling: Array  # A hash of the cells as written.
    quality: Array  # Higher for a spelling that is complete and tidy.
    filled: Array  # How many of the cells hold something.
    fullness: Array  # A full name is fuller than initials, and a full date than a year.


class Voters(NamedTuple):
    """The rows that vote. Entities are numbered from 0, with no gaps."""

    entity: Array
    weight: Array  # How many rows each stands for.
    trust: Array  # Higher wins, whatever the votes.
    centrality: Array
    fingerprints: Array


def winners(votes: Votes, voters: Voters) -> Array:
    """Return the row that speaks for each entity. The order of the rows plays no part."""
    rows = group_by(voters.entity, 0)[1]
    for merit in (votes.value != 0, np.where(votes.value != 0, voters.trust, 0), votes.filled):
        rows = _best(rows, merit[rows], voters)

    # First the value, by the votes of the rows that are left, and then its spelling.
    rows = _best(rows, _support(rows, votes.value, voters), voters)
    leaders = _settled(
        rows, [voters.centrality, votes.fullness, votes.quality, voters.fingerprints, votes.value], voters
    )
    rows = rows[votes.value[rows] == votes.value[leaders][voters.entity[rows]]]
    rows = _best(rows, _support(rows, votes.spelling, voters), voters)
    return _settled(rows, [votes.quality, voters.centrality, voters.fingerprints, votes.spelling], voters)


def jointly(parts: list[Votes], entity: Array) -> Votes:
    """Return the votes of columns that must come from one row: the fullest, and then that with the commonest cells."""
    if len(parts) == 1:
        return parts[0]
    values = [part.value for part in parts]
    filled = np.sum([np.floor(part.filled) * (part.value != 0) for part in parts], axis=0)
    support = np.sum([_agreeing(entity, value) * (value != 0) for value in values], axis=0)
    return Votes(
        value=np.where(np.any(values, axis=0), mixed_hashes(values), np.uint64(0)),
        spelling=mixed_hashes([part.spelling for part in parts]),
        quality=np.sum([part.quality for part in parts], axis=0),
        filled=filled * (support.max(initial=0) + 1) + support,
        fullness=np.sum([part.fullness for part in parts], axis=0),
    )


def _agreeing(entity: Array, hashes: Array, weight: Array | None = None) -> Array:
    """Return for each row the number, or the weight, of the rows in its entity that have the same hash."""
    party = pd.factorize(pair_keys(entity, pd.factorize(hashes)[0]))[0]
    return np.asarray(np.bincount(party, weight)[party])


def _best(rows: Array, merit: Array, voters: Voters) -> Array:
    """Keep the rows with the highest merit in their entity. They are grouped by entity, and stay so."""
    entity = voters.entity[rows]
    kept: Array = rows[merit == np.maximum.reduceat(merit, np.flatnonzero(run_heads(entity)))[entity]]
    return kept


def _settled(rows: Array, merits: list[Array], voters: Voters) -> Array:
    """Return one row for each entity, by each merit in turn."""
    for merit in merits:
        rows = _best(rows, merit[rows], voters)
    return rows[run_heads(voters.entity[rows])]


def _support(rows: Array, hashes: Array, voters: Voters) -> Array:
    return _agreeing(voters.entity[rows], hashes[rows], voters.weight[rows])


def disputed(value: Array, entity: Array, leaders: Array) -> Array:
    """Mark the entities in which some row has another value than the winner's."""
    dissent = (value != 0) & (value != value[leaders][entity])
    return np.bincount(entity[dissent], minlength=len(leaders)) > 0


def column_votes(series: pd.Series, reader: Reader) -> Votes:
    """Return the votes of a column that may hold anything."""
    present, quality = series.notna().to_numpy(), np.zeros(len(series))
    if series.dtype.kind in _NOT_TEXT:
        value = spelling = np.where(present, pd.util.hash_pandas_object(series, index=False) | 1, np.uint64(0))
    else:
        cells = read_any_cells(series)
        value = spelling = value_hashes(cells)
        quality = np.array(list(map(quality_of, cells.values)), float)[cells.codes]
        if reader is not None:
            read = Spelling.of(survey(cells, "auto"), series.name).apply(without_placeholders(cells))
            value = value_hashes(read.rewritten(lambda text: _loosened(plain(text))))
    # Where nothing reads as a value, a mark such as "--" is still more than no cell at all.
    return Votes(value, spelling, quality, (value != 0) + present / 2**10, np.zeros(len(series)))


def quality_of(text: str) -> float:
    """Rate a spelling by its letters, so that a complete one wins. Tidiness outweighs the letter that a typo adds."""
    undamaged, damages = _DAMAGE.subn("", text)
    letters = "".join(filter(str.isalnum, undamaged))
    is_mixed = not (text.isupper() or text.islower())
    has_marks = bool(damages or _STRAY.search(text))
    return len(letters) + _MIXED_CASE * is_mixed + _ACCENTS * (not letters.isascii()) - _STRAY_MARKS * has_marks


def _fullness(kind: Field, cell: str) -> float:
    """Several values are fuller than one."""
    return sum(1 + kind.fullness(value) for value in cell.split(SEPARATOR))


def field_votes(tables: Tables, table: pd.DataFrame, at: int) -> Votes:
    """Return the votes of one field, given the one table and its records."""
    fitted, column, records = tables.plan.fields[at], tables.left.fields[at].column, tables.left.record_of_row
    fullness = np.array([_fullness(fitted.kind, cell) for cell in column.values], float)[column.codes[records]]
    reader = tables.spec.reader if len(fitted.columns(0)) > 1 else None
    parts = [column_votes(pick(table, name, "on", "left"), reader) for name in fitted.columns(0)]
    return Votes(
        value=value_hashes(fitted.identities(column))[records],
        spelling=mixed_hashes([part.spelling for part in parts]),
        quality=np.sum([part.quality for part in parts], 0),
        filled=np.sum([part.filled for part in parts], 0),
        fullness=fullness,
    )


# Which columns belong together, because one all but determines another: approximate functional dependencies.
# A column determines another if rows that agree in the first hardly ever differ in the second, though others often do.
# That shows among entities, as a town determines its region, or within them, as a street changes whenever the town
# does.

_MOST_ROWS = 20_000
# Rows that agree in the first column may differ in the second this share as often as chance would have it.
_SLIPS_AMONG, _SLIPS_WITHIN = 0.2, 0.1
_FEWEST_EXPECTED = 3  # Differences that chance would give. With fewer, their absence says nothing.
# If fewer entities share a value than this, they may just be duplicates that were missed.
_SHARED_SHARE = 0.2


def dependent_columns(columns: list[Array], entity: Array) -> list[tuple[int, int]]:
    """Return the pairs of columns in which the first determines the second, given hashes that are 0 where missing."""
    if len(columns) < 2:
        return []
    values, entity = _sample(np.array(columns), entity)
    return [
        pair for pair in permutations(range(len(values)), 2) if _determines(values[pair[0]], values[pair[1]], entity)
    ]


def _sample(values: Array, entity: Array) -> tuple[Array, Array]:
    """Return the distinct rows of some entities, in an order that only their content decides."""
    rows = pd.util.hash_array(mixed_hashes(list(values)))
    entity = summed_fingerprints(entity, rows)[entity]
    distinct = pd.DataFrame({"entity": entity, "row": rows}).drop_duplicates()
    order = distinct.sort_values(["entity", "row"]).index[:_MOST_ROWS]
    return values[:, order], entity[order]


def _determines(first: Array, second: Array, entity: Array) -> bool:
    is_filled = (first != 0) & (second != 0)
    first, second, entity = first[is_filled], second[is_filled], entity[is_filled]
    return _within_entities(first, second, entity) or _among_entities(first, second, entity)


def _within_entities(first: Array, second: Array, entity: Array) -> bool:
    """Compare each row with the next of its entity."""
    are_mates = entity[1:] == entity[:-1]
    agree, differ = (first[1:] == first[:-1])[are_mates], (second[1:] != second[:-1])[are_mates]
    return bool(len(differ)) and _are_rare(differ[agree], differ.mean(), _SLIPS_WITHIN)


def _among_entities(first: Array, second: Array, entity: Array) -> bool:
    """Compare one row of each entity with that of the next entity that has its value."""
    _, one_of_each = np.unique(entity, return_index=True)
    order = one_of_each[np.argsort(first[one_of_each], kind="stable")]
    agree, differ = first[order][1:] == first[order][:-1], second[order][1:] != second[order][:-1]
    if not len(agree) or agree.mean() < _SHARED_SHARE:
        return False
    by_chance = 1 - np.sum((np.unique(second[order], return_counts=True)[1] / len(order)) ** 2)
    return _are_rare(differ[agree], by_chance, _SLIPS_AMONG)


def _are_rare(differences: Array, by_chance: float, share: float) -> bool:
    expected = by_chance * len(differences)
    return bool(expected >= _FEWEST_EXPECTED and differences.sum() <= share * expected)
