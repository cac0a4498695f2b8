"""Labels bound to their rows, so that they hold wherever those rows turn up again, and nowhere else."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column, read_cells
from .._core.checks import warn
from .._core.pairs import LabelledPairs, is_answer
from .._core.spelling import possible_readings
from .._core.tokens import Tokenizer
from .._records import ColumnSpec
from .keys import Key, contents, row_tags

_WORDS = Tokenizer()


class Row(NamedTuple):
    """What a row is known by: its index label, and the text of its compared cells."""

    label: Hashable
    cells: tuple[str, ...]

    @property
    def tag(self) -> int:
        """The row's part of a key."""
        first = np.zeros(1, np.int32)
        *_, content = contents(Column(first, [cell]) for cell in self.cells)
        return int(row_tags(content, pd.Index([self.label], tupleize_cols=False), first)[0])


class Label(NamedTuple):
    """Whether two rows match."""

    left: Row
    right: Row
    match: bool
    origin: str

    @property
    def key(self) -> Key:
        """What a sheet knows the pair by."""
        return Key(self.origin, self.left.tag, self.right.tag)


@dataclass(frozen=True)
class KnownLabels:
    """All the labels of a Linker, also those whose rows are not in the tables at hand."""

    labels: list[Label]
    one_table: bool  # Whether they were given within one table, where a pair has no order.

    @classmethod
    def bind(
        cls, labelled: LabelledPairs, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None
    ) -> "KnownLabels":
        """Bind labels to the rows at some positions."""
        tables = left, left if right is None else right
        rows = (_rows(tables[side], labelled.rows[side], side, spec) for side in (0, 1))
        return cls(list(map(Label, *rows, labelled.match.tolist(), labelled.origin.tolist())), right is None)

    def find(
        self, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None, expected: bool = False
    ) -> LabelledPairs:
        """Return the labelled pairs that these tables hold: the answers, sorted, and then those of actions.

        Warn of those that they lack, if all are `expected`.
        """
        as_given: dict[tuple[int, int], Label] = {}
        turned: dict[tuple[int, int], Label] = {}
        absent, actions = [], []
        for label, forth, back in self._placed(spec, left, right):
            if not is_answer(label.origin):
                pairs = forth + back * (right is not None and (self.one_table or not forth))
                actions += [(*pair, label.match, label.origin) for pair in pairs]
            else:
                as_given |= dict.fromkeys(forth, label)
                if self.one_table or not forth:  # Two tables may have changed sides.
                    turned |= dict.fromkeys(back, label)
            if not forth and not back:
                absent.append((label.left.label, label.right.label))
        if absent and expected:
            warn(
                f"{len(absent):,} of {len(self.labels):,} labels are not used, such as that of {absent[0]}: a row is "
                "not in these tables, or its index label or compared values have changed. "
                "Pass labels= to give them anew."
            )
        answers = turned | as_given
        if right is None:
            answers = {(max(pair), min(pair)): label for pair, label in answers.items() if pair[0] != pair[1]}
        found = [(*pair, answers[pair].match, answers[pair].origin) for pair in sorted(answers)]
        return LabelledPairs.of(found + list(dict.fromkeys(actions)))

    def absent(self, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None) -> list[Label]:
        """Return the labels whose rows these tables lack."""
        return [label for label, forth, back in self._placed(spec, left, right) if not forth and not back]

    def _placed(
        self, spec: ColumnSpec, left: pd.DataFrame, right: pd.DataFrame | None
    ) -> Iterator[tuple[Label, list[tuple[int, int]], list[tuple[int, int]]]]:
        """Yield each label with the pairs of positions at which it is found: as it was given, and turned round."""
        wanted = {row for label in self.labels for row in label[:2]}
        in_left = _places(wanted, left, 0, spec)
        in_right = in_left if right is None or not in_left else _places(wanted, right, 1, spec)
        for label in self.labels:
            forth = list(product(in_left.get(label.left, ()), in_right.get(label.right, ())))
            yield label, forth, list(product(in_left.get(label.right, ()), in_right.get(label.left, ())))


def _rows(table: pd.DataFrame, at: Array, side: int, spec: ColumnSpec) -> list[Row]:
    if not len(at):
        return []
    some = table.take(at)
    compared = chain(*spec.compared(some, side, as_named=True))
    columns = [read_cells(series, spec.reader).texts() for series in compared]
    return list(map(Row, map(_comparable, some.index), zip(*columns, strict=True)))


def _comparable(label: Hashable) -> Hashable:
    """Return an index label in a form that equals itself, as NaN does not."""
    if isinstance(label, tuple):
        return tuple(map(_comparable, label))
    return None if pd.isna(label) else label


def _places(wanted: Iterable[Row], table: pd.DataFrame, side: int, spec: ColumnSpec) -> dict[Row, list[int]]:
    """Return the positions of the wanted rows that a table holds."""
    by_label = defaultdict(list)
    for row in wanted:
        by_label[row.label].append(row)
    if not by_label:
        return {}
    index = table.index.to_flat_index()
    labels = map(_comparable, index) if index.hasnans or index.dtype == object else index
    at = np.flatnonzero([label in by_label for label in labels])
    places = defaultdict(list)
    for place, found in zip(at.tolist(), _rows(table, at, side, spec), strict=True):
        for row in by_label[found.label]:
            if _read_alike(row.cells, found.cells, spec):
                places[row].append(place)
    return places


def _read_alike(mine: tuple[str, ...], theirs: tuple[str, ...], spec: ColumnSpec) -> bool:
    def readings(cell: str) -> set[tuple[bool, str]]:
        texts = possible_readings(cell) if spec.reader == "auto" else [cell]
        return {(text.startswith("-"), " ".join(_WORDS(text))) for text in texts}

    return len(mine) == len(theirs) and all(
        a == b or readings(a) & readings(b) for a, b in zip(mine, theirs, strict=True)
    )
