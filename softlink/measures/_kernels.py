"""The compiled loops of the measures. Each is fastest when pairs come grouped by left row."""

import numpy as np

from .._runtime.arrays import Array, run_heads
from .._runtime.kernel import kernel
from .._text import Bags, Sets

# Right tokens whose affinities with the current left row are remembered, and the floats they may fill.
_MEMO_SLOTS, _MEMO_FLOATS = 4096, 1 << 16


def dot_products(left: tuple[Array, ...], right: tuple[Array, ...], width: int, i: Array, j: Array) -> Array:
    """Multiply rows `i` and `j` of two (starts, ids, values) matrices. A left id of -1 meets nothing."""
    out = np.empty(len(i))
    i, j = i.astype(np.int32, copy=False), j.astype(np.int32, copy=False)
    _dot_products(*left, *right, i, j, dense=np.zeros(width + 1), out=out)
    return out


@kernel
def _dot_products(
    a_starts: Array, a_ids: Array, a_values: Array,
    b_starts: Array, b_ids: Array, b_values: Array,
    i: Array, j: Array, dense: Array, out: Array,
) -> None:  # fmt: skip
    for pair in range(len(i)):
        row = i[pair]
        if pair == 0 or row != i[pair - 1]:
            for at in range(a_starts[row], a_starts[row + 1]):
                dense[a_ids[at]] = a_values[at]
        total = 0.0
        for at in range(b_starts[j[pair]], b_starts[j[pair] + 1]):
            total += dense[b_ids[at]] * b_values[at]
        out[pair] = total
        if pair + 1 == len(i) or row != i[pair + 1]:
            for at in range(a_starts[row], a_starts[row + 1]):
                dense[a_ids[at]] = 0.0


def set_overlaps(left: Sets, translation: Array, weights: Array, right: Sets, i: Array, j: Array) -> Array:
    """Sum the `weights` of the left keys that rows `i` and `j` share. `translation` gives their right ids."""
    out = np.empty(len(i))
    i, j = i.astype(np.int32, copy=False), j.astype(np.int32, copy=False)
    dense = np.zeros(len(right.keys) + 1)
    _set_overlaps(left.starts, left.ids, translation, weights, right.starts, right.ids, i, j, dense=dense, out=out)
    return out


@kernel
def _set_overlaps(
    a_starts: Array, a_ids: Array, translation: Array, weights: Array, b_starts: Array, b_ids: Array,
    i: Array, j: Array, dense: Array, out: Array,
) -> None:  # fmt: skip
    u = np.uint64  # Unsigned indices spare numba's check for negative ones.
    for pair in range(len(i)):
        row = i[pair]
        if pair == 0 or row != i[pair - 1]:
            for at in range(a_starts[row], a_starts[row + 1]):
                dense[translation[a_ids[at]]] = weights[a_ids[at]]
        total = 0.0
        for at in range(b_starts[j[pair]], b_starts[j[pair] + 1]):
            total += dense[u(b_ids[u(at)])]
        out[pair] = total
        if pair + 1 == len(i) or row != i[pair + 1]:
            for at in range(a_starts[row], a_starts[row + 1]):
                dense[translation[a_ids[at]]] = 0.0


def gram_cross_sums(
    left: Bags,
    left_grams: Sets,
    translation: Array,
    right: Bags,
    right_grams: Sets,
    p: float,
    i: Array,
    j: Array,
) -> tuple[Array, Array]:
    """For each token of each pair, sum its q-gram affinities to the power `p` with the other row's tokens.

    `translation` gives the right id of each left gram.
    """
    lengths = left.lengths[i]
    longest = int(lengths.max(initial=1))
    tokens = left.ids[left.entries(i[run_heads(i)])]
    grams = (left_grams.starts[tokens + 1] - left_grams.starts[tokens]).sum()  # Room for any one row.
    a_cross, b_cross = np.zeros(lengths.sum()), np.empty(right.lengths[j].sum())
    _gram_cross_sums(
        left.starts, left.ids, left_grams.starts, left_grams.ids, translation,
        right.starts, right.ids, right_grams.starts, right_grams.ids, i, j, float(p),
        head=np.zeros(len(right_grams.keys) + 1, np.int32),
        chain=np.empty((grams + 1, 2), np.int32),
        sizes=np.empty(longest),
        tags=np.full(_MEMO_SLOTS, -1, np.int64),
        memo=np.empty(max(_MEMO_FLOATS, longest + 1)),
        a_cross=a_cross, b_cross=b_cross,
    )  # fmt: skip
    return a_cross, b_cross


@kernel
def _gram_cross_sums(
    a_starts: Array, a_tokens: Array, a_gram_starts: Array, a_grams: Array, translation: Array,
    b_starts: Array, b_tokens: Array, b_gram_starts: Array, b_grams: Array, i: Array, j: Array, p: float,
    head: Array, chain: Array, sizes: Array, tags: Array, memo: Array, a_cross: Array, b_cross: Array,
) -> None:  # fmt: skip
    u = np.uint64  # Unsigned indices spare numba's check for negative ones.
    a_out = b_out = first = n = slots = run = 0
    for pair in range(len(i)):
        row = i[pair]
        if pair == 0 or row != i[pair - 1]:
            # Index the left row: from each gram, a chain through the tokens that have it.
            first, n, links = a_starts[row], a_starts[row + 1] - a_starts[row], 0
            for t in range(n):
                token = a_tokens[first + t]
                sizes[t] = a_gram_starts[token + 1] - a_gram_starts[token]
                for at in range(a_gram_starts[token], a_gram_starts[token + 1]):
                    gram = translation[a_grams[at]]
                    links += 1
                    chain[links, 0], chain[links, 1] = t, head[gram]
                    head[gram] = links
            slots, run = len(tags), pair
            while slots * (n + 1) > len(memo):
                slots //= 2

        for entry in range(b_starts[u(j[pair])], b_starts[u(j[pair] + 1)]):
            token = b_tokens[u(entry)]
            slot, tag = token & (slots - 1), (run << 32) + token
            cell = slot * (n + 1)  # n affinities, then their sum.
            if tags[u(slot)] != tag:
                tags[u(slot)] = tag
                for t in range(n):
                    memo[u(cell + t)] = 0.0
                begin, end = b_gram_starts[u(token)], b_gram_starts[u(token + 1)]
                for at in range(begin, end):
                    link = head[u(b_grams[u(at)])]
                    while link:
                        memo[u(cell + chain[u(link), 0])] += 1.0
                        link = chain[u(link), 1]
                total = 0.0
                for t in range(n):
                    value = memo[u(cell + t)] / max(sizes[u(t)], end - begin)
                    if p == 2:
                        value *= value
                    elif p != 1 and value > 0:
                        value **= p
                    memo[u(cell + t)] = value
                    total += value
                memo[u(cell + n)] = total
            for t in range(n):
                a_cross[u(a_out + t)] += memo[u(cell + t)]
            b_cross[u(b_out)] = memo[u(cell + n)]
            b_out += 1
        a_out += n

        if pair + 1 == len(i) or row != i[pair + 1]:
            for t in range(n):
                token = a_tokens[first + t]
                for at in range(a_gram_starts[token], a_gram_starts[token + 1]):
                    head[translation[a_grams[at]]] = 0


def shared_mass(starts: Array, masses: Array, own: Array, rows: Array, cross: Array) -> Array:
    """Sum over each row's tokens what they lose to the other row: ``mass * cross / (own + cross)``."""
    out = np.empty(len(rows))
    _shared_mass(starts, masses, own, rows, cross, out=out)
    return out


@kernel
def _shared_mass(starts: Array, masses: Array, own: Array, rows: Array, cross: Array, out: Array) -> None:
    u = np.uint64
    at = 0
    for pair in range(len(rows)):
        total = 0.0
        for entry in range(starts[u(rows[pair])], starts[u(rows[pair] + 1)]):
            total += masses[u(entry)] * cross[u(at)] / (own[u(entry)] + cross[u(at)])
            at += 1
        out[pair] = total
