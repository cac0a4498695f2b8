"""The compiled loops of the measures. Each is fastest when pairs come grouped by left row."""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, group_by, owners, total_length
from .._core.kernel import kernel, prefetch, step, u
from .._core.tokens import Bags, Sets

# A 64-bit word counts shared grams for four left tokens at once, 16 bits each; four words make a block.
MOST_GRAMS, _LANES, _BLOCK = 0xFFFF, 4, 16
# Right tokens whose affinities with the current block are remembered, and that are summed in one go.
_MEMO, _BATCH = 4096, 64
# Where more rows than this outgrow the cache, each step to a row's data is fetched some pairs before the next.
_CACHED_ROWS, _AHEAD = 5000, 4
_LANE, _SECOND, _THIRD, _FOURTH = map(np.uint64, (0xFFFF, 16, 32, 48))  # The mask of a lane, and where each starts.


class _Matrix(NamedTuple):
    """A sparse matrix: row `r` has its column ids and its values from `starts[r]` to `starts[r + 1]`."""

    starts: Array
    ids: Array
    values: Array


class _SetRows(NamedTuple):
    """Rows of distinct ids, and the row that each pair takes."""

    starts: Array
    ids: Array
    rows: Array


def dot_products(left: tuple[Array, ...], right: tuple[Array, ...], width: int, i: Array, j: Array) -> Array:
    """Multiply rows `i` and `j` of two (starts, ids, values) matrices. A left id of -1 meets nothing."""
    out = np.empty(len(i))
    i, j = i.astype(np.int32, copy=False), j.astype(np.int32, copy=False)
    _dot_products(_Matrix(*left), _Matrix(*right), i, j, dense=np.zeros(width + 1), out=out)
    return out


@kernel
def _dot_products(a: _Matrix, b: _Matrix, i: Array, j: Array, dense: Array, out: Array) -> None:
    a_starts, a_ids, a_values = a
    b_starts, b_ids, b_values = b
    for pair in range(len(i)):
        if len(b_starts) > _CACHED_ROWS and pair + 4 * _AHEAD < len(i):
            prefetch(b_starts, j[pair + 4 * _AHEAD])
            prefetch(b_ids, b_starts[j[pair + 2 * _AHEAD]])
            prefetch(b_values, b_starts[j[pair + 2 * _AHEAD]])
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
    a, b = _SetRows(left.starts, left.ids, i), _SetRows(right.starts, right.ids, j)
    _set_overlaps(a, b, translation, weights, dense=dense, out=out)
    return out


@kernel
def _set_overlaps(a: _SetRows, b: _SetRows, translation: Array, weights: Array, dense: Array, out: Array) -> None:
    a_starts, a_ids, i = a
    b_starts, b_ids, j = b
    for pair in range(len(i)):
        if pair + 4 * _AHEAD < len(i):
            prefetch(b_starts, j[pair + 4 * _AHEAD])
            prefetch(b_ids, b_starts[j[pair + 2 * _AHEAD]])
            prefetch(b_ids, b_starts[j[pair + 2 * _AHEAD] + 1] - 1)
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


class _Side(NamedTuple):
    """One side's rows of tokens, the grams of each token, and that side's row in each pair."""

    starts: Array
    tokens: Array
    gram_starts: Array
    grams: Array
    rows: Array


class _RightGrams(NamedTuple):
    """The right id of each left gram and, for a small table, the right tokens that hold each gram."""

    translation: Array
    holder_starts: Array
    holders: Array


class _BlockMemory(NamedTuple):
    """What the kernel remembers of the current block of left tokens."""

    table: Array  # For each right gram, the lanes of the left tokens that have it.
    inverses: Array  # Of each left token's number of grams.
    memo: Array  # A cell for each right token that has been met.
    tags: Array  # Which token each slot remembers.
    places: Array  # And where its cell is.
    unmet: Array  # The tokens of a batch that have no cell yet.
    cells: Array  # The cell of each token of the batch.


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
    a_cross, b_cross = np.zeros(total_length(left.starts, i) + _LANES), np.zeros(total_length(right.starts, j))
    holder_starts, holders = np.zeros(0, np.int64), np.zeros(0, np.int32)
    if len(right.tokens) <= min(_MEMO, len(b_cross)):
        holder_starts, entries = group_by(right_grams.ids, len(right_grams.keys))
        holders = owners(np.diff(right_grams.starts))[entries]
    scratch = _BlockMemory(
        table=np.zeros((len(right_grams.keys) + 1) * _BLOCK // _LANES, np.uint64),
        inverses=np.zeros(_BLOCK),
        memo=np.empty(_MEMO * (_BLOCK + 1)),
        tags=np.full(_MEMO, -1, np.int64),
        places=np.zeros(_MEMO, np.int64),
        unmet=np.empty(_MEMO + 1, np.int32),
        cells=np.empty(_BATCH, np.int64),
    )
    a = _Side(left.starts, left.ids, left_grams.starts, left_grams.ids, i)
    b = _Side(right.starts, right.ids, right_grams.starts, right_grams.ids, j)
    index = _RightGrams(translation, holder_starts, holders)
    _gram_cross_sums(a, b, index, float(p), scratch=scratch, a_cross=a_cross, b_cross=b_cross)
    return a_cross[:-_LANES], b_cross


@kernel
def _gram_cross_sums(
    a: _Side, b: _Side, index: _RightGrams, p: float, scratch: _BlockMemory, a_cross: Array, b_cross: Array
) -> None:
    a_starts, a_tokens, a_gram_starts, a_grams, i = a
    b_starts, b_tokens, b_gram_starts, b_grams, j = b
    table, inverses, memo, tags, places, unmet, cells = scratch
    translation = index.translation
    a_run = b_run = b_out = era = stop = 0
    while stop < len(i):
        start, first, n = stop, a_starts[i[stop]], a_starts[i[stop] + 1] - a_starts[i[stop]]
        while stop < len(i) and i[stop] == i[start]:
            stop += 1
        if not n:
            for pair in range(start, stop):
                b_out += b_starts[j[pair] + 1] - b_starts[j[pair]]

        # A row that is paired with most of a small table meets all of that table's tokens in one go.
        meets_all = len(index.holders) > 0 and 4 * (stop - start) > len(b_starts)
        for block in range(0, n, _BLOCK):
            # A cell of `memo` holds a right token's affinities with the block, in whole words, then their sum.
            tokens = a_tokens[first + block : first + min(n, block + _BLOCK)]
            width, used, b_out = (len(tokens) + _LANES - 1) // _LANES * _LANES, len(memo), b_run
            if meets_all:
                _meet_all(tokens, a, b, index, p, width, unmet, memo)
            # For each gram, set the lanes of the left tokens that have it.
            for t, token in enumerate(tokens):
                inverses[t] = 1 / max(a_gram_starts[token + 1] - a_gram_starts[token], 1)
                for at in range(a_gram_starts[token], a_gram_starts[token + 1]):
                    table[4 * translation[a_grams[at]] + t // _LANES] |= np.uint64(1) << np.uint64(16 * (t % _LANES))

            for pair in range(start, stop):
                if len(b_starts) > _CACHED_ROWS and pair + 4 * _AHEAD < len(i):
                    prefetch(b_starts, j[pair + 4 * _AHEAD])
                    prefetch(b_tokens, b_starts[j[pair + 3 * _AHEAD]])
                    far, near = j[pair + 2 * _AHEAD], j[pair + _AHEAD]
                    for entry in range(b_starts[far], b_starts[far + 1]):
                        prefetch(b_gram_starts, b_tokens[u(entry)])
                    for entry in range(b_starts[near], b_starts[near + 1]):
                        prefetch(b_grams, b_gram_starts[u(b_tokens[u(entry)])])
                entry, last = b_starts[u(j[pair])], b_starts[u(j[pair] + 1)]
                while entry < last:
                    batch = min(last - entry, _BATCH)
                    if used + batch * (width + 1) > len(memo):
                        used, era = 0, era + (1 << 32)  # Forget everything.
                    # Whether a token is new cannot be predicted, so new ones are listed without a branch.
                    cell, listed = used, 0
                    for k in range(batch):
                        token = b_tokens[u(entry + k)]
                        if meets_all:
                            cells[u(k)] = token * (width + 1)
                        else:
                            slot = u(token & (_MEMO - 1))
                            new = tags[slot] != era + token
                            cells[u(k)] = places[slot] = places[slot] + new * (used - places[slot])
                            tags[slot], unmet[u(listed)] = era + token, token
                            listed, used = listed + new, used + new * (width + 1)

                    for k in range(listed):
                        begin, end = b_gram_starts[u(unmet[u(k)])], b_gram_starts[u(unmet[u(k)] + 1)]
                        c0 = c1 = c2 = c3 = np.uint64(0)
                        for at in range(begin, end):
                            g = 4 * b_grams[u(at)]
                            c0, c1 = c0 + table[u(g)], c1 + table[u(g + 1)]
                            c2, c3 = c2 + table[u(g + 2)], c3 + table[u(g + 3)]
                        total, inverse = 0.0, 1 / max(end - begin, 1)
                        for t in range(0, width, _LANES):
                            w = np.int64(c0 & _LANE) * min(inverses[u(t)], inverse)
                            x = np.int64(c0 >> _SECOND & _LANE) * min(inverses[u(t + 1)], inverse)
                            y = np.int64(c0 >> _THIRD & _LANE) * min(inverses[u(t + 2)], inverse)
                            z = np.int64(c0 >> _FOURTH) * min(inverses[u(t + 3)], inverse)
                            c0, c1, c2 = c1, c2, c3
                            if p == 2:
                                w, x, y, z = w * w, x * x, y * y, z * z
                            elif p != 1:
                                w, x, y, z = w and w**p, x and x**p, y and y**p, z and z**p
                            memo[u(cell + t)], memo[u(cell + t + 1)] = w, x
                            memo[u(cell + t + 2)], memo[u(cell + t + 3)] = y, z
                            total = total + w + x + y + z
                        memo[u(cell + width)] = total
                        cell += width + 1

                    for k in range(batch):
                        b_cross[u(b_out + k)] += memo[u(cells[u(k)] + width)]
                    for t in range(0, width, _LANES):
                        w = x = y = z = 0.0
                        for k in range(batch):
                            at = cells[u(k)] + t
                            w, x = w + memo[u(at)], x + memo[u(at + 1)]
                            y, z = y + memo[u(at + 2)], z + memo[u(at + 3)]
                        # Lanes past the row's end hold 0, so they do the next row no harm.
                        at = a_run + (pair - start) * n + block + t
                        a_cross[u(at)] += w
                        a_cross[u(at + 1)] += x
                        a_cross[u(at + 2)] += y
                        a_cross[u(at + 3)] += z
                    entry, b_out = entry + batch, b_out + batch

            for t, token in enumerate(tokens):
                for at in range(a_gram_starts[token], a_gram_starts[token + 1]):
                    table[4 * translation[a_grams[at]] + t // _LANES] = 0
        a_run, b_run = a_run + (stop - start) * n, b_out


@step
def _meet_all(
    tokens: Array, a: _Side, b: _Side, index: _RightGrams, p: float, width: int, met: Array, memo: Array
) -> None:
    """Give every right token its cell of `memo`. Few share a gram with a left token, and only those take work."""
    a_gram_starts, a_grams, b_gram_starts = a.gram_starts, a.grams, b.gram_starts
    translation, holder_starts, holders = index
    memo[: (len(b_gram_starts) - 1) * (width + 1)] = 0.0
    for t, token in enumerate(tokens):
        listed, inverse = 0, 1 / max(a_gram_starts[token + 1] - a_gram_starts[token], 1)
        for at in range(a_gram_starts[token], a_gram_starts[token + 1]):
            gram = translation[a_grams[at]]
            for entry in range(holder_starts[gram], holder_starts[gram + 1]):  # None for a gram of -1.
                met[u(listed)] = holders[u(entry)]
                lane = u(holders[u(entry)] * (width + 1) + t)
                listed += memo[lane] == 0
                memo[lane] += 1
        for k in range(listed):
            other, cell = u(met[k]), met[k] * (width + 1)
            affinity = memo[u(cell + t)] * min(inverse, 1 / (b_gram_starts[other + u(1)] - b_gram_starts[other]))
            memo[u(cell + t)] = affinity * affinity if p == 2 else affinity if p == 1 else affinity**p
            memo[u(cell + width)] += memo[u(cell + t)]


def shared_mass(
    starts: Array, masses: Array, own: Array, sizes: Array, rows: Array, cross: Array
) -> tuple[Array, Array]:
    """Return each row's size, and the sum of what its tokens lose to the other: ``mass * cross / (own + cross)``."""
    size, shared = np.empty((2, len(rows)))
    _shared_mass(starts, masses, own, sizes, rows, cross, size=size, shared=shared)
    return size, shared


@kernel
def _shared_mass(
    starts: Array, masses: Array, own: Array, sizes: Array, rows: Array, cross: Array, size: Array, shared: Array
) -> None:
    at = 0
    for pair in range(len(rows)):
        if len(starts) > _CACHED_ROWS and pair + 4 * _AHEAD < len(rows):
            prefetch(starts, rows[pair + 4 * _AHEAD])
            prefetch(sizes, rows[pair + 4 * _AHEAD])
            prefetch(masses, starts[rows[pair + 2 * _AHEAD]])
            prefetch(own, starts[rows[pair + 2 * _AHEAD]])
        total = 0.0
        for entry in range(starts[u(rows[pair])], starts[u(rows[pair] + 1)]):
            total += masses[u(entry)] * cross[u(at)] / (own[u(entry)] + cross[u(at)])
            at += 1
        size[pair], shared[pair] = sizes[u(rows[pair])], total
