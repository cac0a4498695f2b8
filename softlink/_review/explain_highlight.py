"""Mark what two values share and where they differ, in their own spelling."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from typing import Literal, NamedTuple, TypeAlias

from .._core.normalize import normalize, pattern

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
