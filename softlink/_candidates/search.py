"""Top-k search on an inverted index, with a fixed budget of work for each record.

A record looks up its rarest keys until the budget is spent. The records that this turns up most
are a shortlist, which is ranked by the TF-IDF cosine of all their trigrams.
"""

import numpy as np

from .._prepare import Searchable
from .._runtime.arrays import Array, locate
from .._runtime.kernel import kernel
from .._runtime.work import Work, even_spans

# Index entries that a record may visit; small tables share out `_TOTAL_BUDGET` and get more.
_BUDGET, _TOTAL_BUDGET = 1000, 100_000_000
_SHORTLIST = 3  # Times k.
_LEVELS = 64  # Of rarity: a key's level is twice the log2 of its count.


def gains(rows: int) -> Array:
    """Return the squared IDF of each level of rarity, in whole numbers, whose sums are exact."""
    return np.asarray(16 * np.log1p(rows / 2 ** (np.arange(_LEVELS) / 2)) ** 2 + 1, np.int32)


def nearest(query: Searchable, target: Searchable, k: int, same: bool, work: Work) -> tuple[Array, Array]:
    """Return each query record's `k` nearest target records, padded with -1, and their closeness."""
    size, choices = len(query.norms), len(target.norms)
    k = min(k, max(choices, 1))
    budget = max(_BUDGET, _TOTAL_BUDGET // query.rows, 20 * k)
    starts, records, scales = target.index
    at = locate(target.probes.keys, query.probes.keys)
    at[at < 0] = len(target.probes.keys)
    # One row for each key, so that looking it up costs one cache miss.
    keys = np.empty((len(at), 4), np.uint32)
    keys[:, 0], keys[:, 1], keys[:, 2], keys[:, 3] = (
        starts[at],
        starts[at + 1],
        query.counts,
        2 * np.log2(query.counts),
    )
    worth = gains(query.rows)
    translation = locate(target.trigrams.keys, query.trigrams.keys)
    found, closeness = np.full((size, k), -1, np.int32), np.zeros((size, k))

    def search(span: slice) -> None:
        _nearest(
            span.start, same, budget, worth,
            query.probes.starts, query.probes.ids, keys, query.blocks,
            query.trigrams.starts, query.trigrams.ids, translation, query.weights,
            records, scales, target.blocks, target.trigrams.starts, target.trigrams.ids,
            spent=np.empty(_LEVELS, np.int64),
            sums=np.zeros(choices, np.int32),
            touched=np.empty(min(choices, budget) + 1, np.int32),
            dense=np.zeros(len(target.trigrams.keys) + 1),
            shortlist=np.empty(_SHORTLIST * k, np.int32),
            partial=np.empty(_SHORTLIST * k),
            found=found[span], closeness=closeness[span],
        )  # fmt: skip

    length = len(query.trigrams.ids) // max(size, 1)
    work.map(search, even_spans(size, (min(budget, choices * length) + k * length) // 4), "searching")
    return found, closeness


def best_of(results: list[tuple[Array, Array]], offsets: Array, k: int) -> Array:
    """Merge what `nearest` found in each partition of the target, whose records start at `offsets`."""
    found = np.hstack([np.where(rows < 0, -1, rows + int(at)) for (rows, _), at in zip(results, offsets, strict=False)])
    if len(results) == 1:
        return found
    order = np.argsort(-np.hstack([closeness for _, closeness in results]), axis=1, kind="stable")
    return np.take_along_axis(found, order[:, :k], axis=1)


@kernel
def _nearest(
    offset: int, same: bool, budget: int, gains: Array,
    a_starts: Array, a_keys: Array, keys: Array, a_blocks: Array,
    a_gram_starts: Array, a_grams: Array, translation: Array, weights: Array,
    records: Array, scales: Array, b_blocks: Array, b_gram_starts: Array, b_grams: Array,
    spent: Array, sums: Array, touched: Array, dense: Array, shortlist: Array, partial: Array,
    found: Array, closeness: Array,
) -> None:  # fmt: skip
    u = np.uint64  # Unsigned indices spare numba's check for negative ones.
    k = found.shape[1]
    for out in range(len(found)):
        row = offset + out

        # Find the level of rarity at which the budget runs out.
        for level in range(len(spent)):
            spent[level] = 0
        for at in range(a_starts[row], a_starts[row + 1]):
            spent[keys[u(a_keys[at]), 3]] += keys[u(a_keys[at]), 2]
        last, spare = 0, budget
        while last < len(spent) and spent[last] <= spare:
            spare -= spent[last]
            last += 1

        # Touching the start of each list first lets their cache misses overlap.
        count = 0
        for at in range(a_starts[row], a_starts[row + 1]):
            spent[0] += records[keys[u(a_keys[at]), 0]]
        for at in range(a_starts[row], a_starts[row + 1]):
            key = u(a_keys[at])
            if keys[key, 3] == last and keys[key, 2] <= spare:
                spare -= keys[key, 2]
            elif keys[key, 3] >= last:
                continue
            gain = gains[keys[key, 3]]
            for entry in range(keys[key, 0], keys[key, 1]):
                other = records[u(entry)]
                touched[u(count)] = other
                count += sums[u(other)] == 0
                sums[u(other)] += gain

        listed, floor = 0, 0.0
        for at in range(count):
            other = touched[u(at)]
            value = sums[u(other)] * scales[u(other)]
            sums[u(other)] = 0
            if value > floor and not (same and other == row):
                if len(a_blocks) and a_blocks[row] != b_blocks[other]:
                    continue
                listed = min(listed + 1, len(shortlist))
                place = listed - 1
                while place and partial[u(place - 1)] < value:
                    partial[u(place)], shortlist[u(place)] = partial[u(place - 1)], shortlist[u(place - 1)]
                    place -= 1
                partial[u(place)], shortlist[u(place)] = value, other
                if listed == len(shortlist):
                    floor = partial[u(listed - 1)]

        for at in range(a_gram_starts[row], a_gram_starts[row + 1]):
            dense[translation[a_grams[at]]] = weights[a_grams[at]]
        # Likewise touch each record's grams first. The sum in `spent` only keeps these reads from being dropped.
        for at in range(listed):
            spent[0] += b_grams[b_gram_starts[u(shortlist[at])]] + b_grams[b_gram_starts[u(shortlist[at] + 1)] - 1]
        for at in range(listed):
            other, value = shortlist[at], 1e-9
            for entry in range(b_gram_starts[u(other)], b_gram_starts[u(other + 1)]):
                value += dense[u(b_grams[u(entry)])]
            value *= scales[u(other)]
            place = k
            while place and closeness[out, place - 1] < value:
                if place < k:
                    closeness[out, place], found[out, place] = (
                        closeness[out, place - 1],
                        found[out, place - 1],
                    )
                place -= 1
            if place < k:
                closeness[out, place], found[out, place] = value, other
        for at in range(a_gram_starts[row], a_gram_starts[row + 1]):
            dense[translation[a_grams[at]]] = 0.0
