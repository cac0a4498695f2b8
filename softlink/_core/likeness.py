"""A rough likeness of whole rows that needs no model: how many of their trigrams they share."""

import zlib
from itertools import permutations

import numpy as np

_BITS, _LONGEST_CELL = 1024, 120
# Two rows are alike if they beat this share of the pairs of strangers. That bar is kept within these likenesses.
_STRANGERS_BEATEN, _LOWEST_BAR, _HIGHEST_BAR = 0.9, 0.25, 0.75


def sketch(cells: list[str]) -> int:
    """Return a bit set with a bit for each trigram of a row's cells. It holds no text that could be read."""
    words = [f" {word} " for cell in cells for word in cell[:_LONGEST_CELL].split()]
    trigrams = {word[at : at + 3] for word in words for at in range(len(word) - 2)}
    return sum({1 << zlib.crc32(trigram.encode(errors="replace")) % _BITS for trigram in trigrams})


def are_alike(pairs: list[tuple[int, int]]) -> list[bool]:
    """Mark the pairs of sketches that are more alike than strangers, which are the rows of different pairs."""
    strangers = [_overlap(mine[0], theirs[1]) for mine, theirs in permutations(pairs, 2)]
    usual = np.quantile(strangers, _STRANGERS_BEATEN, method="lower") if strangers else 0
    bar = float(np.clip(usual, _LOWEST_BAR, _HIGHEST_BAR))
    return [_overlap(*pair) > bar for pair in pairs]


def _overlap(a: int, b: int) -> float:
    """The overlap coefficient, so a row is like itself with a cell left out."""
    return (a & b).bit_count() / max(min(a.bit_count(), b.bit_count()), 1)
