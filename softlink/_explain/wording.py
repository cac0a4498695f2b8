"""Cells, labels and figures as a person would write them, and two values with their differences marked."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import chain, groupby
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.cells import SEVERAL
from .._core.pairs import SIDES
from .._core.tokens import normalize, pattern
from .._driver.fit import Fit
from ..fields import Field
from ..fields._field import CODES, NAMES

# Mark what two values share and where they differ, in their own spelling.

Mark: TypeAlias = Literal["shared", "differs"] | None

_NEAR = 0.6  # Words this alike are compared letter by letter.
_MOST_JOINED = 4  # So many neighbouring words may be written as one on the other side.
_SHORT_NUMBER = 4  # "12" and "16" are other numbers, not one number with a slip.


class Passage(NamedTuple):
    """A stretch of a value. Spaces and punctuation have no mark."""

    text: str
    mark: Mark


class _Value:
    """A text's words, each a list of its letters' positions, and the marks that they have earned so far."""

    def __init__(self, text: str) -> None:
        self.letters: list[str] = pattern(r"\X").findall(text)
        self.folded = [normalize(letter).casefold() for letter in self.letters]
        in_word = [letter[:1].isalnum() for letter in self.folded]
        self.marks: list[Mark] = ["differs" if inside else None for inside in in_word]
        self.unmet = [list(word) for inside, word in groupby(range(len(in_word)), in_word.__getitem__) if inside]
        self._words = list(self.unmet)

    def spelling(self, word: list[int]) -> str:
        return "".join(self.folded[at] for at in word)

    def runs(self) -> list[list[list[int]]]:
        """Return the runs of neighbouring words that have met nothing yet, longest first."""
        spans = (
            (start, start + size) for size in range(_MOST_JOINED, 0, -1) for start in range(len(self._words) - size + 1)
        )
        return [run for start, end in spans if self.is_free(run := self._words[start:end])]

    def is_free(self, words: list[list[int]]) -> bool:
        return all(word in self.unmet for word in words)

    def meet(self, words: list[list[int]], shared: list[int] | None = None) -> None:
        """Take words out of play, and mark these of their letters, or all, as shared."""
        for word in words:
            self.unmet.remove(word)
        for at in chain(*words) if shared is None else shared:
            self.marks[at] = "shared"

    def pass_over(self, words: list[list[int]]) -> None:
        """Take words out of play, and leave them unmarked."""
        self.meet(words)
        for at in chain(*words):
            self.marks[at] = None

    def pieces(self) -> list[Passage]:
        stretches = groupby(zip(self.letters, self.marks, strict=True), lambda letter: letter[1])
        return [Passage("".join(letter for letter, _ in letters), mark) for mark, letters in stretches]


def highlight(left: str, right: str, read: Callable[[str], str] = str) -> tuple[list[Passage], list[Passage]]:
    """Cut two short texts into marked pieces. Words and phrases are also shared if `read` gives them one spelling."""
    a, b = _Value(left), _Value(right)
    _meet_equal(a, b, "".join)
    for value in (a, b):  # Such as "and", whose absence is no difference.
        value.pass_over([word for word in value.unmet if not read(value.spelling(word))])
    _meet_equal(a, b, lambda words: read(" ".join(words)))
    _meet_near(a, b)
    return a.pieces(), b.pieces()


def highlight_code(left: str, right: str) -> tuple[list[Passage], list[Passage]]:
    """Mark two codes letter by letter, wherever they have spaces and punctuation."""
    a, b = _Value(left), _Value(right)
    a.unmet, b.unmet = [list(chain(*a.unmet))], [list(chain(*b.unmet))]
    _meet_near(a, b)
    return a.pieces(), b.pieces()


def _meet_equal(a: _Value, b: _Value, spell: Callable[[Iterable[str]], str]) -> None:
    theirs = defaultdict(list)
    for run in b.runs():
        theirs[spell(map(b.spelling, run))].append(run)
    for run in a.runs():
        partner = next(filter(b.is_free, theirs[spell(map(a.spelling, run))]), None)
        if partner and a.is_free(run):
            a.meet(run)
            b.meet(partner)


def _meet_near(a: _Value, b: _Value) -> None:
    from rapidfuzz.distance import Indel

    pairs = [(_likeness(a.spelling(mine), b.spelling(theirs)), mine, theirs) for mine in a.unmet for theirs in b.unmet]
    for likeness, mine, theirs in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _NEAR and a.is_free([mine]) and b.is_free([theirs]):
            blocks = Indel.editops([a.folded[at] for at in mine], [b.folded[at] for at in theirs]).as_matching_blocks()
            a.meet([mine], [at for block in blocks for at in mine[block.a : block.a + block.size]])
            b.meet([theirs], [at for block in blocks for at in theirs[block.b : block.b + block.size]])


def _likeness(mine: str, theirs: str) -> float:
    from rapidfuzz.distance import Indel

    short, long = sorted((mine, theirs), key=len)
    if short.isdigit() and len(short) <= _SHORT_NUMBER:
        return 0.0
    # An initial, or a word cut short, is near enough if nothing is nearer.
    return max(Indel.normalized_similarity(short, long), _NEAR * long.startswith(short))


_LONGEST = 80

_LONGEST_MARKED = 400
_LEAD = "oak "  # Any plain word.


def plain(value: object, longest: int = _LONGEST) -> str:
    """Write a cell, or the cells of a field, on one line. A missing one is empty."""
    if isinstance(value, tuple):
        text = ", ".join(filter(None, (plain(cell, longest) for cell in value)))
    elif isinstance(value, SEVERAL):
        values = [plain(one, longest) for one in value]
        text = "; ".join(filter(None, sorted(values) if isinstance(value, set | frozenset) else values))
    elif pd.isna(value) is True:
        text = ""
    elif isinstance(value, float | np.floating):
        text = np.format_float_positional(value, precision=12, trim="-")  # A postcode in a column with gaps.
    elif isinstance(value, pd.Timestamp):
        text = str(value).removesuffix(" 00:00:00")
    else:
        text = str(value)
    text = "".join(letter if letter.isprintable() else " " for letter in text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 1] + "…"


def label_text(label: Hashable) -> str:
    """Write an index label, or a pair of them."""
    if isinstance(label, tuple):
        return f"({', '.join(map(label_text, label))})"
    return repr(plain(label)) if isinstance(label, str) else plain(label) or str(label)


def percent(probability: float) -> str:
    """Write a probability, and never round it to a certainty."""
    if 0.999 < probability < 1:
        return "over 99.9%"
    return "under 0.1%" if 0 < probability < 0.001 else f"{probability:.1%}".replace(".0%", "%")


def row_name(fit: Fit, side: int, row: int) -> str:
    """Name a row by its label, and by its table if there are two."""
    table = fit.table(side)
    where = "row" if fit.tables.one_table else f"{SIDES[side]} row"
    return f"{where} {label_text(table.index[row])}"


def row_cells(fit: Fit, side: int, row: int) -> list[object]:
    """Return a row's value in each field; for a field of several columns, a tuple."""
    fields = fit.spec.compared(fit.table(side), side)
    cells = [tuple(series.iloc[[row]].tolist()[0] for series in columns) for columns in fields]
    return [values[0] if len(values) == 1 else values for values in cells]


def row_described(fit: Fit, side: int, row: int) -> str:
    """Name a row, with its compared values."""
    return f"{row_name(fit, side, row)} ({plain(tuple(row_cells(fit, side, row)))})"


def marked(
    kind: Field, left: object, right: object, similarity: float, are_several: bool = False
) -> tuple[list[Passage], list[Passage]]:
    """Cut two values into marked pieces. Those that read the same share everything, however they are spelled."""
    mine, theirs = plain(left, _LONGEST_MARKED), plain(right, _LONGEST_MARKED)

    def wholly(mark: Mark) -> tuple[list[Passage], list[Passage]]:
        return [Passage(mine, mark)], [Passage(theirs, mark)]

    if np.isnan(similarity):
        return wholly(None)
    if are_several:
        return highlight(mine, theirs)
    if similarity == 1:
        return wholly("shared")
    if kind.holds in ("amount", "place"):  # Digits that happen to agree say nothing of how near two amounts are.
        return wholly("differs")
    if kind.holds in CODES:
        return highlight_code(mine, theirs)
    pieces = highlight(mine, theirs, partial(_read_within, kind) if kind.holds in NAMES else str)
    day_and_month_swapped = kind.holds == "date" and all(piece.mark != "differs" for piece in pieces[0] + pieces[1])
    return wholly("differs") if day_and_month_swapped else pieces


def _read_within(kind: Field, words: str) -> str:
    """Read words as they would be read inside a value: alone, "Junior" is a name and not a suffix."""
    try:
        return f"{kind.read(_LEAD + words)} ".removeprefix(_LEAD).strip()
    except Exception:  # A user's own field may be unable to read a few words alone.
        return words
