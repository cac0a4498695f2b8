"""Keys that know a pair of rows again after a spreadsheet, a shuffle or a change of dtypes.

A pair's key is its origin and the tags of its two rows, such as `R-6MZ3QHFK2A7XE-TB4WJ5NDLC2YG`. The origin is `R`
for a review, `T` for a question of `teach`, `A` and a stamp of the result for an audit, or that of an action in the
widget. A row's tag is 64 bits: a hash of its values, a bit that says whether it had copies, and a hash of its index
label. Users keep their answers for years, so none of this may change.
"""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Column
from .._core.checks import warn_if_swapped
from .._core.pairs import ACTION, GIVEN, Pairs
from .._core.tokens import normalize

AUDIT = "A"

_LABEL_BITS = 25
_HAD_COPIES = np.uint64(1 << _LABEL_BITS)
_CONTENT = ~np.uint64((2 << _LABEL_BITS) - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number.
_KEY = re.compile(rf"(R|T|A[A-Z2-7]{{4}}|{ACTION})-([A-Z2-7]{{13}})-([A-Z2-7]{{13}})")


class Key(NamedTuple):
    """Where a question came from, and the tags of its two rows."""

    origin: str
    left: int
    right: int

    def __str__(self) -> str:
        return f"{self.origin}-{_spelled(self.left)}-{_spelled(self.right)}"

    @property
    def label_origin(self) -> str:
        """The origin of the label that an answer makes. The user chose to take that of an audit for one."""
        return GIVEN if self.origin.startswith(AUDIT) else self.origin

    @property
    def tags(self) -> tuple[int, int]:
        """What all keys of the two rows share, wherever they came from and whether or not the rows had copies."""
        return self.left & ~int(_HAD_COPIES), self.right & ~int(_HAD_COPIES)

    @classmethod
    def parse(cls, text: str) -> "Key | None":
        """Read a key, or return None if the text is none."""
        found = _KEY.fullmatch(text.strip().upper())
        if found is None:
            return None
        left, right = (int.from_bytes(base64.b32decode(tag + "===")) for tag in found.groups()[1:])
        return cls(found[1], left, right)


def audit_origin(result: str) -> str:
    """Return the origin of an audit's keys, given a text that tells its result from others."""
    return AUDIT + _spelled(_hash(result))[:4]


def contents(columns: Iterable[Column]) -> Iterator[Array]:
    """Yield a hash of each row's values: in the first column, in the first two, and so on."""
    hashes = np.zeros(1, np.uint64)
    for column in columns:
        hashes = hashes * _MIXER + _hashes(map(_plain, column.values))[column.codes]
        yield hashes & _CONTENT


def row_tags(content: Array, index: pd.Index, rows: Array) -> Array:
    """Return the tags of some rows of a table."""
    return np.asarray(_tags_of_alike(content, index, content[rows])["tag"].loc[rows])


def tags_of_labels(content: Array, labels: pd.Index) -> Array:
    """Return the tags of some rows whose table is not at hand. They may have had copies."""
    return np.asarray(content | _HAD_COPIES | _hashes(map(str, labels.tolist())) % _HAD_COPIES)


def find_rows(content: Array, index: pd.Index, tags: Array) -> Array:
    """Return the row that each tag stands for, or -1.

    That is the row with the same values and label. Failing that it is the one row with the same values, unless the
    row had copies: then it may have been deleted, and one of those left behind.
    """
    alike = _tags_of_alike(content, index, tags & _CONTENT)
    same_label = _look_up(alike["tag"] & ~_HAD_COPIES, tags & ~_HAD_COPIES)
    moved = np.where(tags & _HAD_COPIES, -1, _look_up(alike["content"], tags & _CONTENT))
    return np.where(same_label >= 0, same_label, moved).astype(np.int32)


def has_content(content: Array, tags: Array) -> Array:
    """Mark the rows whose values are those of some tag."""
    return np.isin(content, tags & _CONTENT)


def _tags_of_alike(content: Array, index: pd.Index, wanted: Array) -> pd.DataFrame:
    """Return the `content` and `tag`, by position, of every row whose content is wanted."""
    rows = np.flatnonzero(np.isin(content, wanted))
    labels = _hashes(str(label) for label in index[rows].tolist())
    alike = pd.DataFrame({"content": content[rows], "label": labels}, rows)
    # Copies that even share a label are told apart by their order.
    order = alike.groupby(["content", "label"]).cumcount().to_numpy(np.uint64)
    had_copies = alike["content"].duplicated(keep=False).to_numpy() * _HAD_COPIES
    return alike.assign(tag=content[rows] | had_copies | (labels + order) % _HAD_COPIES)


def _look_up(values: pd.Series, wanted: Array) -> Array:
    """Return the index label of each wanted value that occurs once, or -1."""
    once = values.drop_duplicates(keep=False)
    return np.asarray(np.append(once.index, -1)[pd.Index(once).get_indexer(wanted)])


def _plain(text: str) -> str:
    """Leave out what a trip through a file may change."""
    return " ".join(normalize(text).casefold().split()).lstrip("0")


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _hashes(texts: Iterable[str]) -> Array:
    return np.fromiter(map(_hash, texts), np.uint64)


def _spelled(number: int) -> str:
    return base64.b32encode(number.to_bytes(8)).decode().rstrip("=")


# Between the labels of rows and their positions.


def pair_index(left: pd.Index, right: pd.Index, i: Array, j: Array) -> pd.MultiIndex:
    """Label pairs of positions. A table's own MultiIndex gives tuples as labels."""
    (a, a_level), (b, b_level) = _level(left, i), _level(right, j)
    return pd.MultiIndex(levels=[a_level, b_level], codes=[a, b], names=_names(left, right), verify_integrity=False)


def _names(left: pd.Index, right: pd.Index) -> list[Any]:
    names = [side if index.name is None else index.name for side, index in (("left", left), ("right", right))]
    return [f"{names[0]}_left", f"{names[1]}_right"] if names[0] == names[1] else names


def _level(index: pd.Index, rows: Array) -> tuple[Array, pd.Index]:
    flat = index.to_flat_index()
    if flat.is_unique and not flat.hasnans:
        return rows, flat
    codes, labels = flat.factorize()
    return codes[rows], labels


def positions(argument: str, pairs: Any, left: pd.Index, right: pd.Index) -> Pairs:
    """Find the rows of a MultiIndex of (left label, right label)."""
    if not isinstance(pairs, pd.MultiIndex) or pairs.nlevels != 2:
        raise TypeError(f"{argument} must be on a MultiIndex of two levels: (left label, right label).")
    warn_if_swapped(argument, list(pairs.names), _names(left, right))
    i, j = (_rows(argument, pairs, level, index) for level, index in enumerate((left, right)))
    return i, j


def _rows(argument: str, pairs: pd.MultiIndex, level: int, index: pd.Index) -> Array:
    side, flat, codes = ("left", "right")[level], index.to_flat_index(), pairs.codes[level]
    once = np.flatnonzero(~flat.duplicated(keep=False))
    found = np.append(once, -1)[flat[once].get_indexer(pairs.levels[level])]
    unlabelled = np.append(once[flat[once].isna()], -1)[0]  # A MultiIndex codes a NaN label as -1.
    rows: Array = np.append(found, unlabelled).astype(np.int32)[codes]
    if len(rows) and rows.min() < 0:
        label = pairs[[int(rows.argmin())]].get_level_values(level).tolist()[0]
        if label in flat:
            raise ValueError(
                f"{argument} names {label!r}, which labels several rows of the {side} table. "
                "Give the table a unique index, for example with .reset_index()."
            )
        raise KeyError(f"{argument} names {label!r}, which is not in the index of the {side} table.")
    return rows
