"""Notice that the ids in `previous` would go to other rows than had them, as when a file is read in another order.

The ids from `dedupe` remember a few rows. Other ids are judged by whether the rows of each are alike.
"""

import json
import zlib
from collections.abc import Callable, Hashable, Sequence
from itertools import permutations
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, read_any_cells
from .._core.checks import pick
from .._records import NEW, ColumnSpec
from .._records.reading import blank, label_hashes, plain, row_hashes, value_hashes
from ..fields._profile import without_placeholders

MEMORY = "remembered_rows"  # The key in the `attrs` of the ids.
_SAMPLED = 50  # So many rows are remembered, and so many entities are looked at.
_FEWEST_MISFITS = 2  # One row may just have been edited.
# It takes so many entities to judge by. Ids in a column move with their rows, so they are harder to doubt.
_FEWEST_ENTITIES, _FEWEST_IN_A_COLUMN = 3, 20
_UNLIKE_SHARE = 0.6  # Of the entities.


class AnyTable(NamedTuple):
    """A table on pandas or on Dask, as far as it is read here."""

    size: int
    headings: list[Hashable]  # Of its columns and of the levels of its index.
    take: Callable[[Array], pd.DataFrame]  # The rows at some sorted positions.
    by_row: Callable[[Callable[[pd.DataFrame], Array]], Array]  # A number for each row, by a function of any rows.

    @classmethod
    def of(cls, table: pd.DataFrame) -> "AnyTable":
        """Offer the rows of a pandas table."""
        return cls(len(table), [*table.columns, *table.index.names], table.take, lambda function: function(table))


class _Remembered(NamedTuple):
    """One row of an earlier run."""

    position: int
    id: int | str
    label: int  # This and the next are hashes.
    content: int
    sketch: int


_Placed: TypeAlias = dict[int, _Remembered]  # By the row that now has its label.


def memory_of(table: AnyTable, ids: AnyTable, spec: ColumnSpec) -> str:
    """Describe rows from all over a table in one text, which pandas can copy quickly and Parquet can store.

    The `ids` are a table with the column "cluster".
    """
    positions = np.linspace(0, table.size - 1, min(table.size, _SAMPLED)).round().astype(np.int64)
    rows, columns = table.take(positions), _compared(spec)
    hashes = label_hashes(rows.index).tolist(), _content_hashes(rows, columns).tolist()
    listed = map(
        _Remembered, positions.tolist(), ids.take(positions)["cluster"].tolist(), *hashes, _sketches(rows, columns)
    )
    return json.dumps({"columns": list(map(str, columns)), "rows": [row for row in listed if row.sketch]})


def check_previous(table: AnyTable, ids: Array, spec: ColumnSpec) -> None:
    """Refuse earlier ids that plainly belong to other rows, given the id that `previous` gives each row."""
    previous = spec.previous
    if not isinstance(previous, pd.Series):
        if previous not in spec.same_if:
            _check_entities(table, ids, spec, _FEWEST_IN_A_COLUMN)
    elif not (MEMORY in previous.attrs and _checked_by_memory(table, ids, previous, spec)):
        _check_entities(table, ids, spec, _FEWEST_ENTITIES)


def _checked_by_memory(table: AnyTable, ids: Array, previous: pd.Series, spec: ColumnSpec) -> bool:
    """Compare the remembered rows with those that have their labels now. Say whether any could be compared."""
    memory = json.loads(previous.attrs[MEMORY])
    by_text = {str(heading): heading for heading in table.headings}
    columns = [by_text[name] for name in memory["columns"] if name in by_text] or _compared(spec)
    placed = _placed(table, previous, [_Remembered(*row) for row in memory["rows"]])
    rows = table.take(np.array(list(placed), np.int64))

    sketches = {at: now for at, now in zip(placed, _sketches(rows, columns), strict=True) if now}
    fits = are_alike([(placed[at].sketch, now) for at, now in sketches.items()])
    unlike = {at for at, fit in zip(sketches, fits, strict=True) if not fit}
    # Fewer than most are enough if they have turned up elsewhere, as after an insertion.
    contents = zip(placed.items(), _content_hashes(rows, columns).tolist(), strict=True)
    moved = _moved(table, ids, columns, {at: row for (at, row), now in contents if now != row.content})
    misfits = unlike | moved
    if len(misfits) >= _FEWEST_MISFITS and (len(moved) >= _FEWEST_MISFITS or 2 * len(misfits) > len(sketches)):
        [label] = table.take(np.array([min(misfits)])).index.tolist()
        raise ValueError(
            f"previous goes by row label, but the table seems renumbered: {len(misfits)} of the {len(placed)} labels "
            f"that its ids remember, such as {label!r}, now have another row. Index the tables of both runs by a "
            "lasting key. Or put the ids in a column of the old table, add the new rows, and pass that column's "
            "name, which is also the way if the rows were only rewritten."
        )
    return bool(sketches)


def _placed(table: AnyTable, previous: pd.Series, remembered: list[_Remembered]) -> _Placed:
    """Find the remembered labels in the table. `attrs` outlast a new index, under which they would mean other rows."""
    listed = label_hashes(previous.index)
    places = _first_places(listed, [row.label for row in remembered])
    kept = {
        row.label: row
        for row in remembered
        if (at := places.get(row.label)) is not None
        and (at == row.position or previous.iloc[[at]].isin([row.id]).any())
    }
    found = _first_places(table.by_row(lambda rows: label_hashes(rows.index)), list(kept))
    return {at: kept[label] for label, at in found.items()}


def _first_places(hashes: Array, wanted: list[int]) -> dict[int, int]:
    """Return where each wanted hash stands, in the order of those places."""
    places = np.flatnonzero(np.isin(hashes, np.array(wanted, np.uint64)))
    return dict(zip(hashes[places].tolist(), places.tolist(), strict=True))


def _moved(table: AnyTable, ids: Array, columns: list[Hashable], changed: _Placed) -> set[int]:
    """Return the changed rows whose former cells are now only in rows that get another id."""
    if not changed:
        return set()
    contents = table.by_row(lambda rows: _content_hashes(rows, columns))
    holders = {at: ids[contents == np.uint64(row.content)] for at, row in changed.items()}
    return {at for at, their_ids in holders.items() if (their_ids != NEW).any() and ids[at] not in their_ids}


def _check_entities(table: AnyTable, ids: Array, spec: ColumnSpec, fewest: int) -> None:
    """Look at two rows of some entities. They are chosen by hashes, so the order of the rows plays no part."""
    entities, sizes = np.unique(ids[ids != NEW], return_counts=True)
    if len(entities := entities[sizes > 1]) < fewest:
        return
    at = np.flatnonzero(np.isin(ids, entities[np.argsort(pd.util.hash_array(entities))[:_SAMPLED]]))
    rows, columns = table.take(at), _compared(spec)
    members = pd.DataFrame({"entity": ids[at], "content": _content_hashes(rows, columns)})
    members = members.sort_values(["entity", "content"]).groupby("entity").head(2)
    rows = rows.take(members.index)

    sketches = _sketches(rows, columns)
    pairs = {row: (sketches[row], sketches[row + 1]) for row in range(0, len(rows), 2) if all(sketches[row : row + 2])}
    are_joined = _share_a_value(rows, spec.same_if)
    unlike = [row for row, fit in zip(pairs, are_alike(list(pairs.values())), strict=True) if not fit]
    unlike = [row for row in unlike if not are_joined[row]]
    if len(pairs) >= fewest and len(unlike) > _UNLIKE_SHARE * len(pairs):
        a, b = rows.index[unlike[0] : unlike[0] + 2].tolist()
        raise ValueError(
            f"previous seems to belong to other rows: in {len(unlike)} of {len(pairs)} earlier entities that were "
            f"looked at, the rows are plainly unlike, such as rows {a!r} and {b!r}. If the table was renumbered, index "
            "it and the ids by a lasting key. If those rows do belong together, put the ids in a column, and name it "
            "in both previous and same_if."
        )


def _share_a_value(rows: pd.DataFrame, columns: Sequence[Hashable]) -> Array:
    """Mark the rows that have a value in common with the next."""
    shared = np.zeros(len(rows), bool)
    for values in map(value_hashes, _cells(rows, list(columns))):
        shared |= (values != 0) & (values == np.roll(values, -1))
    return shared


def are_blank(rows: pd.DataFrame, spec: ColumnSpec) -> Array:
    """Mark the rows that have nothing to compare."""
    return np.asarray(np.all(list(map(blank, _cells(rows, _compared(spec)))), axis=0))


def _compared(spec: ColumnSpec) -> list[Hashable]:
    return [column for field in spec.named[0] for column in field.columns]


def _cells(rows: pd.DataFrame, columns: list[Hashable]) -> list[Column]:
    cells = [read_any_cells(pick(rows, name, "on", "left")) for name in columns]
    return [without_placeholders(column).rewritten(plain) for column in cells]


def _content_hashes(rows: pd.DataFrame, columns: list[Hashable]) -> Array:
    return row_hashes(_cells(rows, columns))


def _sketches(rows: pd.DataFrame, columns: list[Hashable]) -> list[int]:
    return [sketch(list(row)) for row in zip(*(column.texts() for column in _cells(rows, columns)), strict=True)]


# A rough likeness of whole rows that needs no model: how many of their trigrams they share.

_BITS, _LONGEST_CELL = 1024, 120
# Two rows are alike if they beat this share of the pairs of strangers. That bar is kept within these likenesses.
_STRANGERS_BEATEN, _LOWEST_BAR, _HIGHEST_BAR = 0.9, 0.25, 0.75


def sketch(cells: list[str]) -> int:
    """Return a bit set with a bit for each trigram of a row's cells. It holds no text that could be read."""
    words = [f" {word} " for cell in cells for word in cell[:_LONGEST_CELL].split()]
    trigrams = {word[at : at + 3] for word in words for at in range(len(word) - 2)}
    return sum({1 << zlib.crc32(trigram.encode(errors="replace")) % _BITS for trigram in trigrams})


def are_alike(pairs: list[tuple[int, int]]) -> list[bool]:
    """Mark the pairs of sketches that are more alike than strangers, which are the rows of different pairs."""
    strangers = [_overlap(mine[0], theirs[1]) for mine, theirs in permutations(pairs, 2)]
    usual = np.quantile(strangers, _STRANGERS_BEATEN, method="lower") if strangers else 0
    bar = float(np.clip(usual, _LOWEST_BAR, _HIGHEST_BAR))
    return [_overlap(*pair) > bar for pair in pairs]


def _overlap(a: int, b: int) -> float:
    """The overlap coefficient, so a row is like itself with a cell left out."""
    return (a & b).bit_count() / max(min(a.bit_count(), b.bit_count()), 1)
