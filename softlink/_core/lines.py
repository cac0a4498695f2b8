"""Tokenise whole columns at once, as lines of bytes, so that the work is done outside Python's lock."""

import re
from itertools import compress, count
from operator import not_

import numpy as np

from .arrays import Array
from .kernel import kernel, u
from .tokenizer import Tokenizer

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
    return list(compress(count(), map(not_, map(str.isascii, texts))))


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
