"""Character q-grams as 64-bit hashes, which need no shared dictionary."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .arrays import Array, starts_of
from .bags import Sets, count_repeats
from .kernel import kernel, u

# Above every code point, so grams of up to three characters cannot collide.
_BASE = np.uint64(0x1FFFFB)
_PAD, _SPACE = 0x110000, ord(" ")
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
