"""Find the rows that answers are about: by their keys if they have any, or else by their index labels."""

import os
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import contradiction, statements
from .._core.arrays import Array
from .._core.checks import warn
from .._core.pairs import ASKED, EXAMPLE, GIVEN, NO_LABELS, Exclusive, LabelledPairs, Pairs, pair_keys
from .files import read_sheet_file
from .keys import Key, positions
from .sheets import (
    ANSWER,
    KEY,
    Side,
    Sides,
    as_questions,
    column_called,
    read_answers,
    read_keys,
    rows_like,
    rows_of_keys,
)


class Answers(NamedTuple):
    """Pairs of rows with their answers, and the origins of their keys."""

    labelled: LabelledPairs
    origins: frozenset[str | None] = frozenset()  # None stands for answers that have no key.


def known_pairs(argument: str, given: object, sides: Sides) -> Answers:
    """Read answers as sorted, distinct pairs. A blank is no answer, and one whose row is gone is skipped."""
    if given is None:
        return Answers(NO_LABELS)
    labelled, origins = listed_answers(argument, as_sheet(argument, given), sides)
    return Answers(distinct_labels(argument, labelled, sides), origins)


def listed_answers(argument: str, sheet: pd.DataFrame, sides: Sides) -> Answers:
    """Return the answers as a sheet has them, repeats and all."""
    answers = read_answers(argument, column_called(ANSWER, sheet))
    places = np.flatnonzero(answers.notna())
    sheet, match = sheet.take(places), answers.dropna().to_numpy(bool)

    keys = read_keys(argument, sheet)
    i, j = _rows(argument, sheet, keys, sides)
    found = (i >= 0) & (j >= 0)
    if not found.all():
        warn(
            f"{(~found).sum():,} of the {len(found):,} answers in {argument} are skipped, because a row has been "
            f"deleted or changed since it was asked about. The first is at {sheet.index[~found].tolist()[0]!r}."
        )
    origins = [None if key is None else key.origin for key in keys]
    labelled = LabelledPairs((i, j), match, np.array([key.label_origin if key else GIVEN for key in keys], str))
    return Answers(labelled.take(found), frozenset(origins))


def may_be_answered(argument: str, given: object, side: Side) -> Array:
    """Mark the rows that some answer may be about. `known_pairs` finds among these what it finds in the whole table."""
    sheet = as_sheet(argument, given)
    keys = read_keys(argument, sheet[read_answers(argument, column_called(ANSWER, sheet)).notna().to_numpy()])
    tags = np.array([key[1 + side.number] for key in keys if key is not None], np.uint64)
    is_meant = rows_like(tags, sheet, side) if len(tags) else np.zeros(len(side.table), bool)
    if sheet.index.nlevels == 2 and None in keys:
        is_meant |= side.index.to_flat_index().isin(sheet.index.get_level_values(side.number))
    return is_meant


def as_sheet(argument: str, given: object) -> pd.DataFrame:
    """Return answers as a table, given that, a Series, or the path of a CSV file or a workbook."""
    if isinstance(given, str | os.PathLike):
        return read_sheet_file(argument, given).table()
    if isinstance(given, pd.Series):
        return given.to_frame(ANSWER)
    if isinstance(given, pd.DataFrame) and column_called(ANSWER, given) is not None:
        return as_questions(given, answered_only=True)
    found = type(given).__name__
    if isinstance(given, pd.DataFrame):
        found = f"a table with no column {ANSWER!r}: its columns are {given.columns[:20].tolist()}"
    raise TypeError(
        f"{argument} must be a Series of True and False on a MultiIndex of pairs, "
        f"or a filled-in table from Linker.review or Linker.audit, not {found}."
    )


def _rows(argument: str, sheet: pd.DataFrame, keys: list[Key | None], sides: Sides) -> Pairs:
    """Return the two rows of each answer, with -1 for one that is gone."""
    rows, keyed = np.full((2, len(sheet)), -1, np.int32), np.array([key is not None for key in keys], bool)
    if keyed.any():
        rows[:, keyed] = rows_of_keys([key for key in keys if key is not None], sheet, sides)
    if not keyed.all():
        rows[:, ~keyed] = _rows_of_labels(argument, sheet.index[~keyed], sides)
    return rows[0], rows[1]


def _rows_of_labels(argument: str, pairs: pd.Index, sides: Sides) -> Array:
    if pairs.nlevels != 2:
        raise TypeError(
            f"{argument} must be on a MultiIndex of two levels, (left label, right label), as it has answers "
            f"with no {KEY}, the first in row {pairs[0]}. Give those their keys, or read a file of them with "
            "index_col=[0, 1] and pass that table as labels=."
        )
    indexes = sides.left.index, sides.right.index
    present = np.ones(len(pairs), bool)
    for level, index in enumerate(indexes):
        present &= index.to_flat_index().unique().get_indexer(pairs.get_level_values(level)) >= 0
    if not present.any():  # These are not deleted rows but other tables, and `positions` says so.
        present[:] = True
    rows = np.full((2, len(pairs)), -1, np.int32)
    rows[:, present] = positions(argument, pairs[present], *indexes)
    return rows


def distinct_labels(argument: str, labelled: LabelledPairs, sides: Sides) -> LabelledPairs:
    """Sort the answers, keep each once, and refuse those that contradict each other. The labels of actions follow."""
    actions = list(dict.fromkeys(labelled.take(~labelled.are_of(GIVEN + ASKED)).lines()))
    (i, j), match, origin = labelled.answers
    if sides.one_table:
        if ((i == j) & ~match).any():
            raise ValueError(f"{argument} says that a row is not a match for itself. Remove that pair.")
        (i, j), match, origin = LabelledPairs((np.maximum(i, j), np.minimum(i, j)), match, origin).take(i != j)
    keys = pair_keys(i, j)
    both = np.isin(keys, keys[~match]) & match
    if both.any():
        pair = sides.left.index[i[both]].tolist()[0], sides.right.index[j[both]].tolist()[0]
        raise ValueError(f"{argument} has the pair {pair} as both True and False. Keep one.")
    _, first = np.unique(keys, return_index=True)
    return LabelledPairs((i, j), match, origin).take(first).followed_by(LabelledPairs.of(actions))


# Find answers and corrections that cannot all be right.


def contradicting(labelled: LabelledPairs, rows: int | None, exclusive: Exclusive) -> list[Array]:
    """Return the places of the labels of a few actions that contradict each other, or none.

    `rows` are those of the one table, or None if there are two.
    """
    binding = np.flatnonzero(~labelled.are_of(EXAMPLE))
    labelled = labelled.take(binding)
    if rows is not None:
        return [binding[one.lines] for one in contradiction(statements(labelled, rows))]
    clashing = set(_clashing_links(labelled, exclusive).tolist())
    return [binding[lines] for lines in labelled.actions() if not clashing.isdisjoint(lines)] if clashing else []


def _clashing_links(labelled: LabelledPairs, exclusive: Exclusive) -> Array:
    keys, match = pair_keys(*labelled.rows), labelled.match
    if len(both := np.intersect1d(keys[match], keys[~match])):
        return np.flatnonzero(keys == both[0])
    matches = np.flatnonzero(match)
    matches = matches[~pd.Index(keys[matches]).duplicated()]
    for rows in (labelled.rows[side][matches] for side in np.flatnonzero(exclusive)):
        if len(crowded := rows[pd.Index(rows).duplicated()]):
            return np.asarray(matches[rows == crowded[0]])
    return np.empty(0, int)
