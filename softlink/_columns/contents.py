"""A sample of the rows, and what each of its columns holds."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, intern, row_sums, starts_of
from .._core.cells import SEPARATOR, Column, Reader, read_cells
from .._core.checks import pick
from .._core.spelling import Spelling, repaired, survey
from .._core.tokens import Letters, interned_words, joined_tokens, text_hashes
from .._core.work import once
from ..fields import Field, Geo, Payee, Region, Text
from ..fields._infer import infer
from ..fields._profile import ColumnProfile, label_words, mentions, without_placeholders
from ..fields._scripts import romanised
from ..fields._words import tokenize

# A bounded sample of rows that depends on their contents alone. A sample of samples is the sample of the whole.

_COLUMNS_AT_ONCE = 8  # Further columns are read only for the rows that these leave tied.
_LAST = np.iinfo(np.uint64).max


def sample_rows(table: pd.DataFrame, size: int, key: Sequence[Hashable] = ()) -> pd.DataFrame:
    """Return the rows with the lowest hashes, in that order. Rows with equal words in `key` are drawn together."""
    rows, ranks = np.arange(len(table)), np.zeros(len(table), np.int64)
    for columns, by_words in _column_groups(table, key):
        some = table.iloc[:, columns].take(rows)
        hashes = _word_hashes(some) if by_words else _cell_hashes(some)
        order = np.lexsort((hashes, ranks))
        rows, hashes, ranks = rows[order], hashes[order], ranks[order]
        ranks = np.cumsum(np.append(False, (hashes[1:] != hashes[:-1]) | (ranks[1:] != ranks[:-1])))[: len(rows)]
        kept = ranks <= ranks[:size].max(initial=0)
        rows, ranks = rows[kept], ranks[kept]
        if ranks.max(initial=-1) + 1 == len(rows):
            break
    return table.take(rows[:size])


def _column_groups(table: pd.DataFrame, key: Sequence[Hashable]) -> Iterator[tuple[list[int], bool]]:
    labels = list(table.columns)
    if key:
        yield [labels.index(label) for label in key], True
    # By the hashes of their names, so that the first few are not all of one kind.
    order = np.argsort(text_hashes(list(map(str, labels))), kind="stable").tolist()
    for start in range(0, len(order), _COLUMNS_AT_ONCE):
        yield order[start : start + _COLUMNS_AT_ONCE], False


def _cell_hashes(table: pd.DataFrame) -> Array:
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        if column.dtype.kind in "biufmM":
            own = pd.util.hash_pandas_object(column, index=False).to_numpy()
        else:
            own = text_hashes(list(map(str, column.tolist()))) * column.notna().to_numpy(bool)
        hashes = pd.util.hash_array(hashes) ^ own
    return hashes


def _word_hashes(table: pd.DataFrame) -> Array:
    """Hash each row's set of words, whichever columns hold them. Rows with none come last."""
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        texts = joined_tokens(list(map(str, column.astype(object).where(column.notna(), ""))), tokenize)
        starts, ids, words = interned_words(texts)
        totals = np.append(np.uint64(0), np.cumsum(text_hashes(words)[ids]))
        hashes += totals[starts[1:]] - totals[starts[:-1]]
    return np.where(hashes == 0, _LAST, hashes)


# What a sampled column holds, in the forms in which columns are compared with each other.

_SLOTS = 2**18  # Tokens are hashed, so that any two columns share their numbering.
_LONGEST = 150  # Only so many characters of a cell are looked at.
_MOSTLY_NUMBERS = 0.9
_LIKELY_NAMESAKES = 0.05  # So many other things are expected to have the same words.


@dataclass(frozen=True, eq=False)
class Content:
    """One column of a sample, or several side by side, or one axis of a column of places."""

    labels: tuple[Hashable, ...]
    cells: Column  # As spelled in a standard way.
    profile: ColumnProfile
    kind: Field  # Of no column.
    axis: int | None = None  # 0 for a latitude, and 1 for a longitude.

    @classmethod
    def of(cls, series: pd.Series, reader: Reader) -> "Content":
        """Read a column. Raises TypeError or ValueError if it cannot be compared."""
        cells = without_placeholders(repaired(read_cells(series, reader)))
        clues = survey(cells, "auto")
        profile = ColumnProfile.of(series.name, cells, "auto", clues)
        kind = infer([profile])
        if kind.holds != "place" and series.dtype.kind not in "iuf":
            cells = Spelling.of(clues, None).apply(cells)
        if isinstance(kind, Payee | Region):  # Such cells are alike as they are read. The other table may have a code.
            cells = cells.rewritten(lambda cell: f"{cell * isinstance(kind, Region)} {kind.read(cell)}".strip())
        return cls((series.name,), cells, profile, kind)

    def among(self, sample: pd.DataFrame, reader: Reader) -> "Content":
        """Return the same column in another sample, or an empty one if it cannot be read there."""
        try:
            parts = [Content.of(pick(sample, label, "on", "left"), reader) for label in self.labels]
        except (TypeError, ValueError):
            return replace(self, cells=Column(np.zeros(len(sample), np.int32), [""]))
        whole = replace(reduce(Content.beside, parts), kind=self.kind)
        return whole.axes()[self.axis or 0]

    def beside(self, other: "Content") -> "Content":
        """Return the two as one text."""
        cells = Column(*intern(map(" ".join, zip(self.cells.texts(), other.cells.texts(), strict=True))))
        return replace(self, labels=self.labels + other.labels, cells=cells, kind=Text(None))

    def axes(self) -> list["Content"]:
        """Split a column of places into its latitudes and longitudes. Leave any other whole."""
        if self.kind.holds != "place":
            return [self]
        places = self.cells.rewritten(Geo(None, errors="coerce").read)
        return [
            replace(
                self, cells=places.with_values(place.partition(" ")[2 * axis] for place in places.values), axis=axis
            )
            for axis in (0, 1)
        ]

    @once
    def text(self) -> Column:
        """Return each row's words, in lower case and in Latin letters."""
        values = [value[:_LONGEST].replace(SEPARATOR, " ") for value in self.cells.values]
        return self.cells.with_values(map(romanised, joined_tokens(values, tokenize)))

    @once
    def filled(self) -> Array:
        """Mark the rows with a value."""
        return np.asarray(np.array(list(map(bool, self.text().values)), bool)[self.text().codes])

    @once
    def distinct(self) -> int:
        """Return the number of distinct values."""
        return len(np.unique(self.text().codes[self.filled()]))

    @once
    def numbers(self) -> Array | None:
        """Return each row's number, if the column is one of numbers."""
        if not self.profile.clues["numeric"] and self.axis is None:
            return None
        values = pd.to_numeric(pd.Series(self.cells.values, dtype=object), errors="coerce").to_numpy(float)
        numbers = np.where(np.isfinite(values), values, np.nan)[self.cells.codes]
        return numbers if np.isfinite(numbers).sum() >= _MOSTLY_NUMBERS * max(self.filled().sum(), 1) else None

    @once
    def vocabulary(self) -> tuple[Array, Array, list[str]]:
        """Return where each value's words start, their ids, and the distinct words."""
        return interned_words(self.text().values)

    @once
    def words(self) -> sparse.csr_array:
        """Return a row for each row, which marks its words."""
        starts, ids, words = self.vocabulary()
        return _marked(starts, text_hashes(words)[ids])[self.text().codes]

    @once
    def trigrams(self) -> sparse.csr_array:
        """Return the same for its trigrams."""
        lengths, hashes = Letters.of([f" {value} " if value else "" for value in self.text().values]).grams(3)
        # The first and the last trigram of a text are only padding and one letter.
        ends = starts_of(lengths)
        inner = np.ones(len(hashes), bool)
        inner[ends[:-1][lengths > 0]] = inner[ends[1:][lengths > 0] - 1] = False
        return _marked(starts_of(inner)[ends], pd.util.hash_array(hashes[inner]))[self.text().codes]

    @once
    def has_namesakes(self) -> bool:
        """Whether the values that repeat are mostly made of such common words that chance explains it."""
        starts, ids, _ = self.vocabulary()
        values, lengths = len(self.text().values), np.diff(starts)
        shares = np.maximum(np.bincount(ids)[ids] - 1, 1e-9) / values  # Of the other values that hold each word.
        expected = values * np.exp(row_sums(np.log(shares), lengths)) * (lengths > 1)
        return bool(
            2 * np.sum((expected >= _LIKELY_NAMESAKES) & (self.text().counts > 1)) > np.sum(self.text().counts > 1)
        )

    @once
    def surprisal(self) -> Array:
        """Return how unlikely it is, in nats, that another row has each row's value by chance.

        The words of a value are not independent, so they count for at most twice the value's own rarity.
        """
        rows = max(len(self.filled()), 1)
        holders = np.bincount(self.words().indices, minlength=_SLOTS)
        by_words = self.words() @ np.log(rows / np.maximum(holders, 1))
        return np.asarray(np.minimum(by_words, 2 * np.log(rows / self.text().counts[self.text().codes])))


def _marked(starts: Array, hashes: Array) -> sparse.csr_array:
    slots = (hashes % np.uint64(_SLOTS)).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(slots), np.float32), slots, starts.copy()), (len(starts) - 1, _SLOTS))
    matrix.sum_duplicates()
    return matrix.sign()


def cosines(mine: Content, theirs: Content, i: Array, j: Array) -> Array:
    """Return how alike the texts of some pairs of rows are, by their trigrams."""
    a, b = mine.trigrams()[i], theirs.trigrams()[j]
    sizes = np.diff(a.indptr) * np.diff(b.indptr)
    return np.asarray(a.multiply(b).sum(axis=1) / np.sqrt(np.maximum(sizes, 1))).ravel()


def content_similarities(left: list[Content], right: list[Content]) -> Array:
    """Return how alike each two whole columns are, from 0 to 1: the Bhattacharyya coefficient of their trigrams."""

    def shares(content: Content) -> sparse.csr_array:
        slots, counts = np.unique(content.trigrams().indices, return_counts=True)
        return sparse.csr_array((np.sqrt(counts / max(counts.sum(), 1)), slots, [0, len(slots)]), (1, _SLOTS))

    a, b = (sparse.vstack(list(map(shares, side))) for side in (left, right))
    return np.asarray((a @ b.T).toarray())


# How well a column names a thing, before it is set against any other.

# By what a column holds.
_POWERS = {"name": 1, "person": 1, "address": 0.7, "email": 0.6, "url": 0.5, "phone": 0.4, "code": 0.3, "place": 0.3}
_LEAST_POWER, _WORDED_POWER = 0.1, 0.5
_CALLED_A_NAME = 1.5  # That settles it between two columns that are about as good.
_WORDS_IN_A_NAME = 4


def naming_power(column: Content) -> float:
    """Rate a column as the name of a thing: well filled, with many values and many words, and not long."""
    starts, _, words = column.vocabulary()
    rows, spelled = np.log1p(len(column.filled())), sum(map(str.isalpha, words))
    power, variety = _POWERS.get(column.kind.holds, _LEAST_POWER), np.log1p(column.distinct()) / rows
    wording = min(np.log1p(spelled + 1) / rows, 1) if power >= _WORDED_POWER else 1
    brevity = min(_WORDS_IN_A_NAME * len(column.text().values) / max(starts[-1], 1), 1)
    hint = _CALLED_A_NAME if mentions(column.profile.label, "names") else 1
    return float(power * column.filled().mean() * np.sqrt(variety * wording) * np.cbrt(brevity) * hint)


def heading_similarity(mine: Content, theirs: Content) -> float:
    """Return the share of words that the headings of two columns have in common."""
    a, b = label_words(mine.profile.label), label_words(theirs.profile.label)
    return len(a & b) / max(len(a | b), 1)
