"""Top-k search on an inverted index, with a fixed budget of work for each record.

A record looks up its rarest keys until the budget is spent. The records that this turns up most,
and that no rule forbids, are a shortlist, which is ranked by the TF-IDF cosine of all their trigrams.
"""

from typing import NamedTuple

import numpy as np

from .._prepare import Near, Searchable, Unique
from .._prepare.combined import is_half
from .._runtime.arrays import Array, joined, locate
from .._runtime.kernel import kernel
from .._runtime.work import Work, even_spans

# Index entries that a record may visit; small tables share out `_TOTAL_BUDGET` and get more.
_BUDGET, _TOTAL_BUDGET = 1000, 100_000_000
_SHORTLIST = 3  # Times k.
_LEVELS = 64  # Of rarity: a key's level is twice the log2 of its count.
# The columns of the table of keys.
_START, _STOP, _COUNT, _LEVEL, _TELLING = range(5)


class Nearest(NamedTuple):
    """What the search found for each record."""

    records: Array  # Padded with -1.
    closeness: Array
    blind: Array  # Whether it had to skip keys, and those that it looked up led to no record that is much alike.


def gains(rows: int) -> Array:
    """Return the squared IDF of each level of rarity, in whole numbers, whose sums are exact."""
    return np.asarray(16 * np.log1p(rows / 2 ** (np.arange(_LEVELS) / 2)) ** 2 + 1, np.int32)


def budget_for(query: Searchable, k: int) -> int:
    """Return how many index entries each record may visit. Where two tables search each other, they share it."""
    share = max(query.choices / query.rows, 0.5)
    return max(int(share * max(_BUDGET, _TOTAL_BUDGET // query.rows)), 20 * k)


def nearest(query: Searchable, target: Searchable, k: int, same: bool, budget: int, work: Work) -> Nearest:
    """Return each query record's `k` nearest target records."""
    size, choices = len(query.norms), len(target.norms)
    k = min(k, max(choices, 1))
    _, records, scales = target.index
    keys, worth = _key_table(query, target, same), gains(query.choices)
    rules = *_bounds(query), *_bounds(target)[:3]
    translation = locate(target.trigrams.keys, query.trigrams.keys)
    found = Nearest(np.full((size, k), -1, np.int32), np.zeros((size, k)), np.zeros(size, bool))

    def search(span: slice) -> None:
        shortlists = np.full((span.stop - span.start, _SHORTLIST * k), -1, np.int32)
        _shortlist(
            span.start, same, k, budget, query.probes.starts, query.probes.ids, keys, worth, records, scales, *rules,
            shortlists=shortlists, blind=found.blind[span],
        )  # fmt: skip
        _rank(
            span.start, shortlists, query.trigrams.starts, query.trigrams.ids, translation, query.weights,
            target.trigrams.starts, target.trigrams.ids, scales,
            dense=np.zeros(len(target.trigrams.keys) + 1), found=found.records[span], closeness=found.closeness[span],
        )  # fmt: skip

    length = len(query.trigrams.ids) // max(size, 1)
    work.map(search, even_spans(size, (min(budget, choices * length) + k * length) // 4), "searching")
    return found


def _key_table(query: Searchable, target: Searchable, same: bool) -> Array:
    """Return one row for each key of the query, so that looking it up costs one cache miss."""
    starts = target.index[0]
    at = locate(target.probes.keys, query.probes.keys)
    at[at < 0] = len(target.probes.keys)
    keys = np.empty((len(at), 5), np.uint32)
    keys[:, _START], keys[:, _STOP] = starts[at], starts[at + 1]
    keys[:, _COUNT], keys[:, _LEVEL] = query.counts, 2 * np.log2(query.counts)
    keys[:, _TELLING] = (keys[:, _STOP] - keys[:, _START] > same) & ~is_half(query.probes.keys)
    return keys


def _bounds(table: Searchable) -> tuple[Array, Array, Array, Array]:
    """Lay out the rules for the kernel: all boxes side by side, the sources, and a limit at each rule's last axis."""
    near = [rule for rule in table.rules if isinstance(rule, Near)]
    no_axes = np.empty((len(table.norms), 0))
    low, high = np.hstack([no_axes, *(rule.low for rule in near)]), np.hstack([no_axes, *(rule.high for rule in near)])
    sources = joined((rule.codes for rule in table.rules if isinstance(rule, Unique)), np.uint64)
    return low, high, sources, joined(([-1] * (rule.low.shape[1] - 1) + [rule.limit] for rule in near), np.float64)


def best_of(results: list[Nearest], offsets: Array, k: int) -> tuple[Array, Array]:
    """Merge the records and blindness that `nearest` found in the target's partitions, which start at `offsets`."""
    parts = zip(results, offsets.tolist(), strict=False)
    found = np.hstack([np.where(part.records < 0, -1, part.records + offset) for part, offset in parts])
    if len(results) > 1:
        order = np.argsort(-np.hstack([part.closeness for part in results]), axis=1, kind="stable")
        found = np.take_along_axis(found, order[:, :k], axis=1)
    return found, np.all([part.blind for part in results], axis=0)


@kernel
def _shortlist(
    offset: int, same: bool, k: int, budget: int,
    a_starts: Array, a_keys: Array, keys: Array, gains: Array, records: Array, scales: Array,
    a_low: Array, a_high: Array, a_sources: Array, limits: Array, b_low: Array, b_high: Array, b_sources: Array,
    shortlists: Array, blind: Array,
) -> None:  # fmt: skip
    """For the query records from `offset` on, list the permitted records that share most of their rare keys."""
    u = np.uint64  # Unsigned indices spare numba's check for negative ones.
    sums, touched = np.zeros(len(scales), np.int32), np.empty(min(len(scales), budget) + 1, np.int32)
    spent, partial = np.empty(_LEVELS, np.int64), np.empty(shortlists.shape[1])
    for out in range(len(shortlists)):
        row, shortlist = offset + out, shortlists[out]
        own_keys = a_keys[a_starts[row] : a_starts[row + 1]]

        # Find the level of rarity at which the budget runs out.
        spent[:] = 0
        for key in own_keys:
            spent[keys[u(key), _LEVEL]] += keys[u(key), _COUNT]
        last, spare = 0, budget
        while last < _LEVELS and spent[last] <= spare:
            spare -= spent[last]
            last += 1

        # Touching the start of each list first lets their cache misses overlap. The sum only keeps these reads.
        for key in own_keys:
            spent[0] += records[keys[u(key), _START]]
        count, skipped, told = 0, -1, False
        for key in own_keys:
            start, stop, holders, level, telling = keys[u(key)]
            if level == last and holders <= spare:
                spare -= holders
            elif level >= last:
                skipped = key if skipped < 0 or holders < keys[skipped, _COUNT] else skipped
                continue
            told |= telling != 0
            gain = gains[level]
            for entry in range(start, stop):
                other = records[u(entry)]
                touched[u(count)] = other
                count += sums[u(other)] == 0
                sums[u(other)] += gain
        blind[out] = skipped >= 0 and not told

        # A record with few rare keys spends what is left on a sample of those that hold its next rarest.
        if count <= k and skipped >= 0:
            start, stop, _, level, _ = keys[skipped]
            for other in records[start : min(stop, start + spare)]:
                touched[u(count)] = other
                count += sums[u(other)] == 0
                sums[u(other)] += gains[level]

        listed, floor = 0, 0.0
        for at in range(count):
            other = touched[u(at)]
            value = sums[u(other)] * scales[u(other)]
            sums[u(other)] = 0
            if value <= floor or (same and other == row):
                continue
            forbidden, squares = len(a_sources) > 0 and 0 != a_sources[row] == b_sources[other], 0.0
            for axis in range(len(limits)):
                gap = max(a_low[row, axis] - b_high[other, axis], b_low[other, axis] - a_high[row, axis])
                squares += gap * gap if gap > 0 else 0.0
                if limits[axis] >= 0:
                    forbidden, squares = forbidden or squares > limits[axis] ** 2, 0.0
            if forbidden:
                continue
            listed = min(listed + 1, len(shortlist))
            place = listed - 1
            while place and partial[u(place - 1)] < value:
                partial[u(place)], shortlist[u(place)] = partial[u(place - 1)], shortlist[u(place - 1)]
                place -= 1
            partial[u(place)], shortlist[u(place)] = value, other
            if listed == len(shortlist):
                floor = partial[u(listed - 1)]


@kernel
def _rank(
    offset: int, shortlists: Array, a_starts: Array, a_grams: Array, translation: Array, weights: Array,
    b_starts: Array, b_grams: Array, scales: Array,
    dense: Array, found: Array, closeness: Array,
) -> None:  # fmt: skip
    """Keep the records of each shortlist that share the most trigram weight, the closest first."""
    u, k = np.uint64, found.shape[1]
    for out in range(len(found)):
        own_grams = a_grams[a_starts[offset + out] : a_starts[offset + out + 1]]
        for gram in own_grams:
            dense[translation[gram]] = weights[gram]
        # As in `_shortlist`, touch each record's grams first. The last place of `dense` is for grams that none has.
        for other in shortlists[out]:
            if other >= 0:
                for entry in range(b_starts[u(other)], b_starts[u(other + 1)], 16):
                    dense[-1] += b_grams[u(entry)]
        for other in shortlists[out]:
            if other < 0:
                break
            value = 1e-9
            for entry in range(b_starts[u(other)], b_starts[u(other + 1)]):
                value += dense[u(b_grams[u(entry)])]
            value *= scales[u(other)]
            place = k
            while place and closeness[out, place - 1] < value:
                if place < k:
                    closeness[out, place], found[out, place] = closeness[out, place - 1], found[out, place - 1]
                place -= 1
            if place < k:
                closeness[out, place], found[out, place] = value, other
        for gram in own_grams:
            dense[translation[gram]] = 0.0
