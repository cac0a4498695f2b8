"""The words of canonical values, and the part that each word plays."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import TypeAlias

import numpy as np

from .._core.arrays import Array, group_by, intern, joined, owners, ranges, starts_of
from .._core.bags import Bags, interned_tokens
from .._core.normalize import normalize
from .._core.tokenizer import Tokenizer
from ._quantities import UNITS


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
