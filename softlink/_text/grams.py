"""Character q-grams as 64-bit hashes, which need no shared dictionary."""

import numpy as np
import pandas as pd

from .._runtime.arrays import Array, ranges, starts_of
from .bags import Sets, count_repeats

# Above every code point, so grams of up to three characters cannot collide.
_BASE = np.uint64(0x1FFFFB)
_PAD = 0x110000
_REPEAT = np.uint64(0x9E3779B97F4A7C15)


def gram_hashes(texts: list[str], q: int) -> tuple[Array, Array]:
    """Return the number of q-grams in each text, padded once at each end, and their hashes."""
    pad = int(q > 1)
    width = np.array(list(map(len, texts)), np.int64)
    padded = np.maximum(width + 2 * pad, q)  # A text shorter than a gram still gets one.
    starts = starts_of(padded)
    points = np.full(starts[-1] + q, _PAD, np.uint64)
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    points[ranges(starts[:-1] + pad, width)] = letters
    hashes = points[:-q].copy()
    for shift in range(1, q):
        hashes *= _BASE
        hashes += points[shift : shift - q]
    lengths = np.where(width > 0, padded - q + 1, 0)
    return lengths, hashes[ranges(starts[:-1], lengths)]


def gram_sets(texts: list[str], q: int) -> Sets:
    """Return each text's q-grams, with the second "an" of "banana" a gram of its own."""
    lengths, hashes = gram_hashes(texts, q)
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
