"""The words of canonical values, and the part that each word plays."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, intern, joined, owners, ranges, ranks_within, starts_of
from .._core.tokens import Bags, Tokenizer, interned_tokens, normalize, text_hashes
from ._numerals import UNITS


class Role(IntEnum):
    """What a word tells of the thing that it names.

    Attributes
    ----------
    WORD
        An ordinary word, which may be mistyped or cut short.
    MARKER
        It tells siblings apart, so that a near miss is another thing: a number, a code, "Jr", "North".
    FILLER
        It weighs little and is often left out: a legal form, a title, "the".

    Examples
    --------
    >>> from softlink.fields import Company
    >>> [Company("name").role(word).name for word in ("oak", "2", "llc")]
    ['WORD', 'MARKER', 'FILLER']
    """

    WORD = 0
    MARKER = 1
    FILLER = 2


Roles: TypeAlias = Callable[[list[str]], Array]  # Gives the role of each word of a vocabulary.


@dataclass(frozen=True)
class Words:
    """The words of each value, in order: those of value `v` are at `ids[starts[v]:starts[v + 1]]` in `vocabulary`."""

    starts: Array
    ids: Array
    vocabulary: list[str]
    roles: Array  # Of each word of the vocabulary.

    @classmethod
    def of(cls, values: Iterable[str], split: Callable[[str], list[str]], roles: Roles) -> "Words":
        """Split values into words, and ask once for the roles of all."""
        starts, ids, vocabulary = interned_tokens(values, split)
        return cls(starts, ids, vocabulary, roles(vocabulary))

    @classmethod
    def side_by_side(cls, parts: list["Words"], rows: int) -> "Words":
        """Join the words of each row of several parts. A word keeps the role that the last of them gives it."""
        if len(parts) == 1:
            return parts[0]
        numbers, vocabulary = intern(chain.from_iterable(part.vocabulary for part in parts))
        roles = np.empty(len(vocabulary), np.int8)
        roles[numbers] = joined((part.roles for part in parts), np.int8)
        offsets = starts_of([len(part.vocabulary) for part in parts])
        ids = joined((numbers[part.ids + offset] for part, offset in zip(parts, offsets, strict=False)), np.int32)
        starts, order = group_by(joined((owners(part.lengths) for part in parts), np.int32), rows)
        return cls(starts, ids[order], vocabulary, roles)

    def take(self, rows: Array) -> "Words":
        """Return the words of these values."""
        lengths = self.lengths[rows]
        return Words(starts_of(lengths), self.ids[ranges(self.starts[rows], lengths)], self.vocabulary, self.roles)

    def having(self, *roles: Role) -> "Words":
        """Return only the words with these roles."""
        kept = np.isin(self.roles, roles)[self.ids]
        return Words(starts_of(kept)[self.starts], self.ids[kept], self.vocabulary, self.roles)

    def bags(self) -> Bags:
        """Return the distinct words of each value."""
        return Bags.of_ids(self.starts, self.ids, self.vocabulary)

    @property
    def lengths(self) -> Array:
        """The number of words in each value."""
        return np.diff(self.starts)


tokenize = Tokenizer()
has_digit = re.compile(r"\d").search

APOSTROPHE = re.compile(r"['’`´ʼ](?<=\w.)(?=\w)")
_POSSESSIVE = re.compile(r"['’`´](?<=[^\W\d].)s\b")
_INCH_MARK = re.compile(r"[\"”](?<=\d.)|['′]{2}(?<=\d..)")
_OPENING_QUOTE = re.compile(r"(?<!\d)(?:\"|'')|“")
_TIMES = re.compile(r"(\d(?<!\w.)\d*(?:\.\d+)?) ?[x×] ?(?=\d)")
_UNIT_FOLLOWS = rf"(?=[ -]?(?:{'|'.join(UNITS)}|fl)\b)"
_FIGURE = re.compile(
    r"(?=[0-9.])(?<![\w./])(?<!\d,)("
    r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]*\.[0-9]+"
    rf"|(?:[0-9]+,[0-9]+|(?:[0-9]{{1,2}}[ -])?[1-9][0-9]?[/⁄][1-9][0-9]?){_UNIT_FOLLOWS}"
    r")(?![.,/]?\d)"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_FRACTION = re.compile(r"(?:(\d+)[ -])?(\d+)[/⁄](\d+)")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_needs_care = re.compile(r"['’`´\"”″¼-¾⅐-⅞]|[.,]\d|/[1-9]\d?(?!\d)|\d ?[xX×] ?\d").search
# Finds at least the part of that which plain ASCII can hold. It is fast because each choice opens with one letter.
MARKS = re.compile(rb"'|`|\"|\.[0-9]|,[0-9]|/[1-9][0-9]?(?![0-9])|x ?[0-9]|X ?[0-9]")


def split_words(text: str) -> list[str]:
    """Tokenise, but keep "2.5" and "Mary's" whole, and leave out "and", as its other spelling "&" is."""
    words = _careful_words(text) if _needs_care(text) else tokenize(text)
    return ([word for word in words if word != "and"] or words) if "and" in words else words


def _careful_words(text: str) -> list[str]:
    text = _POSSESSIVE.sub("s", text.lower())
    if not text.isascii():
        text = normalize(_VULGAR_FRACTION.sub(" ", text))
    if not has_digit(text):
        return tokenize(text)
    if _INCH_MARK.search(text) and not _OPENING_QUOTE.search(text):
        text = _INCH_MARK.sub(" inch ", text)
    words = []
    for at, piece in enumerate(_FIGURE.split(_TIMES.sub(r"\1 x ", text))):
        words += [_plain_figure(piece)] if at % 2 else tokenize(piece)
    return words


def _plain_figure(figure: str) -> str:
    """Write "1,000", "0,5", ".50" or "1 1/2" with no grouping, and with a decimal point if it needs one."""
    if fraction := _FRACTION.fullmatch(figure):
        whole, above, below = (int(part or 0) for part in fraction.groups())
        figure = f"{whole + above / below:.6f}"
    figure = figure.replace(",", "" if _THOUSANDS.fullmatch(figure) else ".")
    units, _, decimals = figure.partition(".")
    return f"{units or 0}.{decimals.rstrip('0')}".rstrip(".")


# Search keys that find the partners which spelling alone would miss.

_ACRONYM_LETTERS = range(2, 7)
_LETTER_BITS = 8
# Any irrational step would do: it keeps the borders of each grid away from those of the others.
_GRID_SHIFT = 0.6180339887


class Keys(NamedTuple):
    """Hashes, and the position of the value or record that each belongs to."""

    owners: Array
    hashes: Array

    @classmethod
    def total(cls, parts: Iterable["Keys"]) -> "Keys":
        """Put keys together."""
        parts = list(parts)
        return cls(joined((part.owners for part in parts), np.int32), joined((p.hashes for p in parts), np.uint64))

    def spread(self, codes: Array, size: int) -> "Keys":
        """Give each position `p` the keys of owner `codes[p]`, of which there are `size`."""
        counts = np.bincount(self.owners, minlength=size)
        places = ranges(starts_of(counts)[codes], counts[codes])
        return Keys(owners(counts[codes]), self.sorted().hashes[places])

    def sorted(self) -> "Keys":
        """Return the keys in the order of their owners."""
        _, order = group_by(self.owners, int(self.owners.max(initial=0)) + 1)
        return Keys(self.owners[order], self.hashes[order])

    def within(self, span: slice) -> "Keys":
        """Return those of these sorted keys whose owners are in a `span`, counted from its start."""
        mine = slice(*np.searchsorted(self.owners, np.array([span.start, span.stop], self.owners.dtype)))
        return Keys(self.owners[mine] - span.start, self.hashes[mine])

    def salted(self, salt: int) -> "Keys":
        """Return keys that equal none with another salt."""
        return Keys(self.owners, pd.util.hash_array(self.hashes + np.uint64(salt)))


NO_KEYS = Keys.total([])


def text_keys(texts: Iterable[Sequence[str]]) -> Keys:
    """Make a key of each string that is listed for each owner."""
    rows = list(texts)
    return Keys(owners(np.array(list(map(len, rows)), np.int64)), text_hashes([text for row in rows for text in row]))


def word_keys(words: Words, texts: Iterable[Sequence[str]]) -> Keys:
    """Give each value the keys that are listed for each word of the vocabulary."""
    by_entry = text_keys(texts).spread(words.ids, len(words.vocabulary))
    return Keys(owners(words.lengths)[by_entry.owners], by_entry.hashes)


def grid_keys(points: Array, sizes: Iterable[float]) -> Keys:
    """Key each point by its cell in a grid of each size. The nearer two points, the more keys they share."""
    known = np.flatnonzero(np.isfinite(points).all(axis=1))
    parts = []
    for level, size in enumerate(sizes):
        hashes = np.full(len(known), level, np.uint64)
        for axis in np.floor(points[known] / size + (level + 1) * _GRID_SHIFT).astype(np.int64).T:
            hashes = pd.util.hash_array(hashes) ^ axis.view(np.uint64)
        parts.append(Keys(known, hashes))
    return Keys.total(parts)


def acronym_keys(words: Words) -> Keys:
    """Key a name of a few words by their initials, and a name of one short word by its letters."""
    is_spelled = np.fromiter(map(str.isalpha, words.vocabulary), bool, len(words.vocabulary))
    counted = ((words.roles == Role.WORD) | (is_spelled & (words.roles == Role.MARKER)))[words.ids]
    ids, values = words.ids[counted], owners(words.lengths)[counted]
    counts = np.bincount(values, minlength=len(words.lengths))

    initials = np.array([ord(word[0]) % 2**_LETTER_BITS for word in words.vocabulary], np.uint64)
    places = np.minimum(ranks_within(values), max(_ACRONYM_LETTERS)).astype(np.uint64)
    hashes = np.zeros(len(counts), np.uint64)
    np.add.at(hashes, values, initials[ids] << places * np.uint64(_LETTER_BITS))
    hashes[counts > max(_ACRONYM_LETTERS)] = 0

    alone = counts[values] == 1
    hashes[values[alone]] = [_letters(words.vocabulary[word]) for word in ids[alone].tolist()]
    keyed = np.flatnonzero(hashes)
    return Keys(keyed, hashes[keyed])


def _letters(word: str) -> int:
    return int.from_bytes(word.encode(), "little") if len(word) in _ACRONYM_LETTERS and word.isascii() else 0
