"""From texts to tokens and character grams, and how many rows hold each."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anyascii import anyascii

from .arrays import Array, intern, ranges, starts_of
from .checks import check_flag, check_integer
from .kernel import kernel, prefetch, u

# Make text that looks the same be the same, without harming any script.

_FOREIGN = re.compile(r"[^\D0-9]|[٫٬]")
_ARABIC_MARKS = {"٫": ".", "٬": ","}


@functools.cache
def pattern(source: str) -> Any:
    """Compile a pattern with Unicode properties; tables in plain ASCII never pay for the import."""
    import regex

    return regex.compile(source, regex.VERSION1)


def normalize(text: str) -> str:
    """Fold compatibility forms, Latin accents, digits and invisible characters. Case is kept.

    Parameters
    ----------
    text : str
        Any text.

    Returns
    -------
    str

    Examples
    --------
    >>> normalize("Ｃafé Łódź, Северный")
    'Cafe Lodz, Северный'
    """
    if text.isascii():
        return text
    # NFKC would spell ™ as letters and glue them to the word before.
    text = pattern(r"[\p{Default_Ignorable_Code_Point}™℠]").sub("", text)
    text = ascii_digits(unicodedata.normalize("NFKC", text))
    return str(pattern(r"[\p{Latin}&&\p{L}]\p{M}+|[\p{Latin}&&\p{L}--\p{ASCII}]").sub(_plain_letter, text))


def _plain_letter(found: Any) -> str:
    letter = found[0][0]
    return str(anyascii(letter) or letter)


def ascii_digits(text: str) -> str:
    """Write Arabic, Devanagari, Thai and other decimal digits as 0 to 9."""
    return _FOREIGN.sub(lambda found: _ARABIC_MARKS.get(found[0]) or str(unicodedata.decimal(found[0])), text)


# Split text into tokens.

_ASCII_GAPS = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_WORD = rf"({_UNSPACED}+)|([[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]*)"


def _words(text: str) -> list[str]:
    words = []
    for unspaced, word in pattern(_WORD).findall(text):
        # With no spaces to go by, overlapping pairs of characters stand in for words.
        pairs = [a + b for a, b in pairwise(pattern(r"\X").findall(unspaced))] if unspaced else []
        words += pairs or [unspaced or word]
    return words


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens: by default, its case-folded runs of letters and digits.

    Parameters
    ----------
    lowercase : bool, default True
        Fold case. False keeps it.
    ngrams : int, default 1
        Also make a token of each run of up to this many words, so that word order counts.
    normalizer : callable or None, default `normalize`
        Applied to the text first. None switches it off.
    split : callable, optional
        Your own way to cut the normalised text into words.

    Examples
    --------
    >>> Tokenizer()("Café Müller, 青山茶館")
    ['cafe', 'muller', '青山', '山茶', '茶館']
    >>> Tokenizer(lowercase=False, ngrams=2)("Oak Mill")
    ['Oak', 'Mill', 'Oak Mill']
    """

    lowercase: bool = True
    ngrams: int = 1
    normalizer: Callable[[str], str] | None = normalize
    split: Callable[[str], Iterable[str]] | None = None

    def __post_init__(self) -> None:
        check_flag("lowercase", self.lowercase)
        check_integer("ngrams", self.ngrams)
        for argument, value in (("normalizer", self.normalizer), ("split", self.split)):
            if value is not None and not callable(value):
                raise TypeError(f"{argument}={value!r} must be a function of one string, or None.")

    @cached_property
    def _is_usual(self) -> bool:
        return self == Tokenizer()

    def __call__(self, text: str) -> list[str]:
        if self._is_usual and text.isascii():  # The same as below, in a third of the time.
            return text.lower().encode().translate(_ASCII_GAPS).decode().split()
        if not text:
            return []
        if self.normalizer:
            text = self.normalizer(text)
        if self.lowercase:
            text = text.casefold()
        words = [word for word in self.split(text) if word.strip()] if self.split else _words(text)
        if self.ngrams == 1:
            return words
        runs = range(1, self.ngrams + 1)
        return [" ".join(words[at : at + n]) for n in runs for at in range(len(words) - n + 1)]


# Tokenise whole columns at once, as lines of bytes, so that the work is done outside Python's lock.

_SPACE, _BREAK = ord(" "), ord("\n")
_FOLDED = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else _SPACE for code in range(256))
_FOLDED_LINES = _FOLDED[:_BREAK] + b"\n" + _FOLDED[_BREAK + 1 :]
_FNV_PRIME = np.uint64(0x100000001B3)


def as_lines(texts: list[str]) -> bytes:
    """Return the texts in UTF-8, each with a line break before it and one after the last."""
    lines = "\n".join(["", *texts, ""])
    if lines.count("\n") > len(texts) + 1:
        lines = "\n".join(["", *(text.replace("\n", " ") for text in texts), ""])
    return lines.encode(errors="surrogatepass")


def lines_with(pattern: re.Pattern[bytes], lines: bytes) -> Array:
    """Return the number of the line in which each match of a pattern starts. A line starts at the break before it."""
    found = np.fromiter((match.start() for match in pattern.finditer(lines)), np.int64)
    return np.searchsorted(np.flatnonzero(np.frombuffer(lines, np.uint8) == _BREAK), found, "right") - 1


def not_ascii(texts: list[str]) -> list[int]:
    """Return the positions of the texts with other characters."""
    return [at for at, text in enumerate(texts) if not text.isascii()]


def ascii_words(lines: bytes) -> list[str]:
    """Return the runs of ASCII letters and digits in each line, in lower case and joined by single spaces."""
    folded = np.frombuffer(lines.translate(_FOLDED_LINES), np.uint8)
    # Of a run of spaces only the last stays, and only if a word follows it and one came before.
    folded = folded[np.append((folded[:-1] != _SPACE) | (folded[1:] > _SPACE), True)]
    folded = folded[np.append(True, (folded[1:] != _SPACE) | (folded[:-1] != _BREAK))]
    return bytes(folded).decode().split("\n")[1:-1]


def joined_tokens(texts: list[str], tokenizer: Tokenizer) -> list[str]:
    """Return the tokens of each text, joined by spaces."""
    if not tokenizer._is_usual:
        return [" ".join(tokenizer(text)) for text in texts]
    joined = ascii_words(as_lines(texts))
    for at in not_ascii(texts):
        joined[at] = " ".join(tokenizer(texts[at]))
    return joined


def interned_words(texts: list[str]) -> tuple[Array, Array, list[str]]:
    """Split at spaces. Return where each text's words start, the id of each word, and the distinct words."""
    lines = as_lines(texts)
    most = lines.count(b" ") + len(texts)
    starts, ids = np.zeros(len(texts) + 1, np.int64), np.empty(most, np.int32)
    spelled = np.empty(len(lines), np.uint8)
    end = _intern_words(
        np.frombuffer(lines, np.uint8),
        slots=np.zeros(1 << (most + most // 2).bit_length(), np.int32),
        offsets=np.zeros(most + 1, np.int64),
        spelled=spelled,
        starts=starts,
        ids=ids,
    )
    return starts, ids[: starts[-1]], spelled[:end].tobytes().decode(errors="surrogatepass").split(" ")[:-1]


@kernel
def _intern_words(lines: Array, slots: Array, offsets: Array, spelled: Array, starts: Array, ids: Array) -> int:
    """Number words through a hash table of `slots`, which hold ids from 1. Word `n` is spelled from `offsets[n]` on."""
    line = entries = known = 0
    first, code = 1, np.uint64(0)
    for at in range(1, len(lines)):
        byte = lines[u(at)]
        if byte != _SPACE and byte != _BREAK:
            code = (code ^ np.uint64(byte)) * _FNV_PRIME
            continue
        if at > first:
            slot = u(int((code ^ code >> np.uint64(29)) & np.uint64(len(slots) - 1)))
            while slots[slot]:
                begin = offsets[slots[slot] - 1]
                same = 0
                if offsets[slots[slot]] - begin == at - first + 1:
                    while same < at - first and spelled[u(begin + same)] == lines[u(first + same)]:
                        same += 1
                if same == at - first:
                    break
                slot = (slot + u(1)) & u(len(slots) - 1)
            if not slots[slot]:
                for step in range(at - first):
                    spelled[u(offsets[known] + step)] = lines[u(first + step)]
                offsets[known + 1] = offsets[known] + at - first + 1
                spelled[offsets[known + 1] - 1] = _SPACE
                known += 1
                slots[slot] = known
            ids[entries] = slots[slot] - 1
            entries += 1
        if byte == _BREAK:
            line += 1
            starts[line] = entries
        first, code = at + 1, np.uint64(0)
    return offsets[known]  # type: ignore[no-any-return]


# Texts as rows of interned tokens, and how many rows hold each token.


@dataclass(frozen=True)
class Sets:
    """Rows of distinct ids. An id is a position in `keys`, which are sorted 64-bit hashes."""

    starts: Array
    ids: Array
    keys: Array

    def holders(self) -> Array:
        """Count the rows that hold each key."""
        holders = np.zeros(len(self.keys), np.int32)
        _tally(self.ids, counts=holders)
        return holders

    def take(self, rows: Array) -> "Sets":
        """Keep some of the rows, and all the keys."""
        lengths = np.diff(self.starts)[rows]
        return Sets(starts_of(lengths), self.ids[ranges(self.starts[rows], lengths)], self.keys)


@kernel
def _tally(ids: Array, counts: Array) -> None:
    """Count as bincount does, which would first copy the ids to 64 bits."""
    for at in range(len(ids)):
        prefetch(counts, ids[min(at + 32, len(ids) - 1)])
        counts[ids[at]] += 1


@dataclass(frozen=True)
class Bags:
    """Rows of distinct tokens, in the order in which each text first has them.

    Ids are positions in this table's own `tokens`. No two tables share a numbering, so a table
    is prepared once and can then meet any other.
    """

    starts: Array
    ids: Array
    counts: Array
    tokens: list[str]

    @classmethod
    def of(cls, texts: Iterable[str], tokenize: Callable[[str], list[str]]) -> "Bags":
        """Tokenise and intern."""
        return cls.of_ids(*interned_tokens(texts, tokenize))

    @classmethod
    def of_ids(cls, starts: Array, ids: Array, tokens: list[str]) -> "Bags":
        """Count the repeats in rows of interned tokens."""
        counts, _ = count_repeats(starts, ids, len(tokens))
        first = counts > 0
        return cls(starts_of(first)[starts], ids[first], counts[first], tokens)

    @cached_property
    def lengths(self) -> Array:
        """The number of distinct tokens in each row."""
        return np.diff(self.starts).astype(np.int32)

    @cached_property
    def places(self) -> dict[str, int]:
        """The id of each token."""
        return {token: number for number, token in enumerate(self.tokens)}

    def ids_in(self, other: "Bags") -> Array:
        """Return the id that `other` has for each of these tokens, or -1."""
        return np.fromiter(map(other.places.get, self.tokens, repeat(-1)), np.int32, len(self.tokens))

    def entries(self, rows: Array) -> Array:
        """Return the flat positions of the tokens of these rows."""
        return ranges(self.starts[rows], self.lengths[rows])


def interned_tokens(texts: Iterable[str], tokenize: Callable[[str], list[str]]) -> tuple[Array, Array, list[str]]:
    """Return where each text's tokens start, the id of each token, and the distinct tokens."""
    if isinstance(tokenize, Tokenizer) and tokenize._is_usual:
        return interned_words(joined_tokens(list(texts), tokenize))
    if tokenize is str.split:  # Of texts that are tokens joined by spaces.
        return interned_words(list(texts))
    lengths = []

    def measured(text: str) -> list[str]:
        tokens = tokenize(text)
        lengths.append(len(tokens))
        return tokens

    ids, tokens = intern(chain.from_iterable(map(measured, texts)))
    return starts_of(lengths), ids, tokens


def count_repeats(starts: Array, ids: Array, size: int) -> tuple[Array, Array]:
    """Return each id's count in its row (at its first entry, else 0), and which repeat each entry is."""
    counts, nth = np.zeros(len(ids), np.int32), np.empty(len(ids), np.int32)
    _count_repeats(starts, ids, first=np.full(size, -1, np.int64), counts=counts, nth=nth)
    return counts, nth


@kernel
def _count_repeats(starts: Array, ids: Array, first: Array, counts: Array, nth: Array) -> None:
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            if first[ids[at]] < starts[row]:
                first[ids[at]] = at
            nth[at] = counts[first[ids[at]]]
            counts[first[ids[at]]] += 1


@dataclass(frozen=True)
class Frequencies:
    """Of `rows` rows with any token, the number that hold each one. Tables' frequencies add up."""

    rows: int = 0
    counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, bags: Bags, copies: Array) -> "Frequencies":
        """Count tokens, where bag `b` stands for `copies[b]` rows."""
        counts = np.bincount(bags.ids, np.repeat(copies, bags.lengths), len(bags.tokens)).astype(np.int64)
        return cls(int(copies[bags.lengths > 0].sum()), dict(zip(bags.tokens, counts.tolist(), strict=True)))

    @classmethod
    def total(cls, parts: Iterable["Frequencies"]) -> "Frequencies":
        """Add up the frequencies of several tables."""
        rows, counts = 0, Counter[str]()
        for part in parts:
            rows += part.rows
            counts.update(part.counts)
        return cls(rows, counts)

    def lookup(self, tokens: list[str]) -> Array:
        """Return each token's row count. One that was never seen is as rare as can be."""
        counts: Array = np.fromiter(map(self.counts.get, tokens, repeat(1)), np.float64, len(tokens))
        return np.maximum(counts, 1)


# Character q-grams as 64-bit hashes, which need no shared dictionary.

# Above every code point, so grams of up to three characters cannot collide.
_BASE = np.uint64(0x1FFFFB)
_PAD = 0x110000
_REPEAT = np.uint64(0x9E3779B97F4A7C15)


class Letters(NamedTuple):
    """Texts as a ragged array of code points."""

    starts: Array
    points: Array

    @classmethod
    def of(cls, texts: list[str]) -> "Letters":
        """Encode the texts."""
        points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        return cls(starts_of(np.fromiter(map(len, texts), np.int64, len(texts))), points)

    def take(self, span: slice) -> "Letters":
        """Return a run of the texts."""
        starts = self.starts[span.start : span.stop + 1]
        return Letters(starts - starts[0], self.points[starts[0] : starts[-1]])

    def grams(self, q: int, skips_spaces: bool = False) -> tuple[Array, Array]:
        """Return the number of q-grams in each text, padded once at each end, and their hashes."""
        lengths = np.zeros(len(self.starts) - 1, np.int64)
        hashes = np.empty(len(self.points) + len(lengths), np.uint64)
        padded = np.empty(np.diff(self.starts).max(initial=0) + q + 2, np.uint64)
        count = _hash_grams(*self, q, skips_spaces, padded=padded, lengths=lengths, hashes=hashes)
        return lengths, hashes[:count]


@kernel
def _hash_grams(
    starts: Array, points: Array, q: int, skips_spaces: bool, padded: Array, lengths: Array, hashes: Array
) -> int:
    count, pad = 0, int(q > 1)
    for text in range(len(lengths)):
        padded[0], end = _PAD, pad
        for at in range(starts[text], starts[text + 1]):
            padded[u(end)] = points[u(at)]
            end += (points[u(at)] != _SPACE) | (not skips_spaces)
        if end == pad:
            continue
        for at in range(q):
            padded[end + at] = _PAD
        lengths[text] = max(end + pad - q, 0) + 1  # A text shorter than a gram still gets one.
        for first in range(lengths[text]):
            gram = np.uint64(0)
            for at in range(first, first + q):
                gram = gram * _BASE + padded[u(at)]
            hashes[u(count + first)] = gram
        count += lengths[text]
    return count


def gram_sets(texts: list[str], q: int) -> Sets:
    """Return each text's q-grams, with the second "an" of "banana" a gram of its own."""
    lengths, hashes = Letters.of(texts).grams(q)
    starts = starts_of(lengths)
    ids, keys = pd.factorize(hashes)
    _, nth = count_repeats(starts, ids.astype(np.int32), len(keys))
    ids, keys = pd.factorize(hashes + nth.astype(np.uint64) * _REPEAT, sort=True)
    return Sets(starts, ids.astype(np.int32), keys)


def text_hashes(texts: list[str]) -> Array:
    """Return a 64-bit hash of each text that is the same in every process."""
    # pandas' own encoding gives the same bytes, but fails on lone surrogates.
    is_plain = all(map(str.isascii, texts))
    encoded = np.array(texts if is_plain else [text.encode(errors="surrogatepass") for text in texts], dtype=object)
    return np.asarray(pd.util.hash_array(encoded, categorize=False))
