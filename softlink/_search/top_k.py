"""Top-k search on an inverted index, with a fixed budget of work for each record.

A record looks up its rarest keys until the budget is spent. The records that this turns up most,
and that no rule forbids, are a shortlist, which is ranked by the TF-IDF cosine of all their trigrams.
"""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, joined, locate_sorted
from .._core.kernel import kernel, prefetch, step, u
from .._core.work import Work, even_spans
from .._records import Near, Searchable, Unique
from .._records.search_keys import is_half

# Index entries that a record may visit; small tables share out `_TOTAL_BUDGET` and get more.
_BUDGET, _TOTAL_BUDGET = 1000, 100_000_000
_SHORTLIST = 3  # Times k.
_LEVELS = 64  # Of rarity: a key's level is twice the log2 of its count.
# All that is known of a query's key, so that looking it up costs one cache miss.
_KEY = np.dtype(
    [
        ("start", np.uint32),  # Of its records in the target's index.
        ("stop", np.uint32),
        ("holders", np.uint32),  # In the whole target table.
        ("level", np.uint8),
        ("is_telling", np.bool_),
    ],
    align=True,
)
# Positive floats sort as their bits do. Those above this one tell 16 bands of value in each doubling.
_BAND_BIT, _BANDS = 19, 128
_LINE = 16  # The positions in a line of the processor's cache.
_WEIGHT_UNIT = 2.0**-12  # Trigram weights become whole numbers of this, which add up faster.


class Nearest(NamedTuple):
    """What the search found for each record."""

    records: Array  # Padded with -1.
    closeness: Array
    blind: Array  # Whether it had to skip keys, and those that it looked up led to no record that is much alike.


class _Query(NamedTuple):
    """What is asked for a run of records."""

    first: int  # The record at which the run starts.
    same: bool  # Whether the records search their own table.
    k: int
    budget: int


class _Index(NamedTuple):
    """The keys of each query record, and the target records that hold each."""

    starts: Array
    ids: Array
    keys: Array  # A `_KEY` for each id.
    gains: Array  # By level.
    records: Array
    scales: Array  # By target record.


class _Trigrams(NamedTuple):
    """The trigrams of the query records, and those of the target records."""

    a_starts: Array
    a_grams: Array
    translation: Array  # The target's id for each trigram of the query.
    weights: Array
    b_starts: Array
    b_grams: Array
    scales: Array


class _Bounds(NamedTuple):
    """A table's rules: all boxes side by side, the sources, and a limit at each rule's last axis."""

    low: Array
    high: Array
    sources: Array
    limits: Array


class _Scratch(NamedTuple):
    """The arrays in which `_shortlist` works."""

    spent: Array  # By level.
    chosen: Array  # Keys.
    sums: Array  # By target record.
    touched: Array  # Records, with their values and the bands of those.
    values: Array
    bands: Array
    tally: Array  # By band.
    partial: Array  # The values of the shortlist.

    @classmethod
    def of(cls, records: int, keys: int, touched: int, listed: int) -> "_Scratch":
        by_key = np.empty(_LEVELS, np.int64), np.empty(keys + 1, np.uint32)
        by_record = np.empty(touched + 1, np.uint32), np.empty(touched), np.empty(touched, np.int32)
        return cls(*by_key, np.zeros(records, np.int32), *by_record, np.empty(_BANDS, np.int32), np.empty(listed))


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
    _, records, scales = target.index()
    keys, worth = _key_table(query, target, same), gains(query.choices)
    bounds = _bounds(query), _bounds(target)
    translation = locate_sorted(target.trigrams.keys, query.trigrams.keys)
    weights = np.rint(query.weights / _WEIGHT_UNIT).astype(np.int32)
    index = _Index(query.blocking_keys.starts, query.blocking_keys.ids, keys, worth, records, scales)
    mine, theirs = query.trigrams, target.trigrams
    trigrams = _Trigrams(mine.starts, mine.ids, translation, weights, theirs.starts, theirs.ids, scales)
    found = Nearest(np.full((size, k), -1, np.int32), np.zeros((size, k)), np.zeros(size, bool))

    def search(span: slice) -> None:
        shortlists = np.full((span.stop - span.start, _SHORTLIST * k), -1, np.int32)
        scratch = _Scratch.of(choices, min(budget, len(keys)), min(budget, choices), _SHORTLIST * k)
        asked = _Query(span.start, same, k, budget)
        _shortlist(asked, index, *bounds, scratch=scratch, shortlists=shortlists, blind=found.blind[span])
        dense, values = np.zeros(len(target.trigrams.keys) + 1, np.int32), np.empty(_SHORTLIST * k)
        _rank(
            span.start,
            shortlists,
            trigrams,
            dense=dense,
            values=values,
            found=found.records[span],
            closeness=found.closeness[span],
        )

    length = len(query.trigrams.ids) // max(size, 1)
    work.map(search, even_spans(size, (min(budget, choices * length) + k * length) // 4), "searching")
    return found


def _key_table(query: Searchable, target: Searchable, same: bool) -> Array:
    """Return a `_KEY` for each key of the query."""
    at = (
        np.arange(len(query.counts), dtype=np.int32)
        if same
        else locate_sorted(target.blocking_keys.keys, query.blocking_keys.keys)
    )
    keys = np.zeros(len(at), _KEY)
    _describe_keys(at, target.index()[0], query.counts, is_half(query.blocking_keys.keys), same, keys=keys)
    return keys


@kernel
def _describe_keys(places: Array, starts: Array, holders: Array, halves: Array, same: bool, keys: Array) -> None:
    for at in range(len(keys)):
        key = keys[at]
        if places[at] >= 0:
            key.start, key.stop = starts[places[at]], starts[places[at] + 1]
        key.holders, key.level = holders[at], 2 * np.log2(holders[at]) if holders[at] > 1 else 0
        key.is_telling = key.stop > key.start + same and not halves[at]


def _bounds(table: Searchable) -> _Bounds:
    near = [rule for rule in table.rules if isinstance(rule, Near)]
    no_axes = np.empty((len(table.norms), 0))
    low, high = np.hstack([no_axes, *(rule.low for rule in near)]), np.hstack([no_axes, *(rule.high for rule in near)])
    sources = joined((rule.codes for rule in table.rules if isinstance(rule, Unique)), np.uint64)
    limits = joined(([-1] * (rule.low.shape[1] - 1) + [rule.limit] for rule in near), np.float64)
    return _Bounds(low, high, sources, limits)


@kernel
def _shortlist(
    asked: _Query, index: _Index, a: _Bounds, b: _Bounds, scratch: _Scratch, shortlists: Array, blind: Array
) -> None:
    """For a run of query records, list the permitted records that share most of their rare keys."""
    first, same, k, budget = asked
    a_starts, a_keys, keys, gains, records, scales = index
    spent, chosen, sums, touched, values, bands, tally, partial = scratch
    has_rules = len(a.limits) > 0 or len(a.sources) > 0
    for out in range(len(shortlists)):
        row = first + out
        for at in range(a_starts[row + 1], a_starts[min(row + 2, len(a_starts) - 1)]):
            prefetch(keys, a_keys[at])
        own_keys = a_keys[a_starts[row] : a_starts[row + 1]]
        taken, spare, skipped = _rarest(own_keys, keys, records, budget, spent, chosen)
        count, told = _add_gains(chosen[:taken], keys, gains, records, sums, touched)
        blind[out] = skipped >= 0 and not told

        # A record with few rare keys spends what is left on a sample of those that hold its next rarest.
        if count <= k and skipped >= 0:
            key = keys[skipped]
            for entry in range(key.start, min(key.stop, key.start + spare)):
                touched[count] = records[entry]
                count += sums[records[entry]] == 0
                sums[records[entry]] += gains[key.level]

        if same:
            sums[row] = 0
        if has_rules:
            _clear_forbidden(a, row, b, touched[:count], sums)
        for at in range(count):
            other = touched[at]
            values[at], sums[other] = sums[other] * scales[other], 0
        _select(count, touched, values, bands, tally, partial, shortlists[out])


@step
def _clear_forbidden(a: _Bounds, row: int, b: _Bounds, others: Array, sums: Array) -> None:
    """Set to 0 the sum of each record that a rule keeps from this one."""
    # To read a tuple's array counts a reference, which is slow, so it is done before the loop.
    a_low, a_high, a_sources, limits = a
    b_low, b_high, b_sources, _ = b
    for other in others:
        forbidden, squares = len(a_sources) > 0 and 0 != a_sources[row] == b_sources[other], 0.0
        for axis in range(len(limits)):
            gap = max(a_low[row, axis] - b_high[other, axis], b_low[other, axis] - a_high[row, axis])
            squares += gap * gap if gap > 0 else 0.0
            if limits[axis] >= 0:
                forbidden, squares = forbidden or squares > limits[axis] ** 2, 0.0
        sums[other] *= not forbidden


@step
def _rarest(
    own_keys: Array, keys: Array, records: Array, budget: int, spent: Array, chosen: Array
) -> tuple[int, int, int]:
    """Choose the keys that the budget allows. Return their number, what is left of it, and the next rarest or -1."""
    for level in range(_LEVELS):
        spent[level] = 0
    for at in own_keys:
        spent[keys[at].level] += keys[at].holders
        prefetch(records, keys[at].start)
    last, spare = 0, budget
    while last < _LEVELS and spent[last] <= spare:
        spare -= spent[last]
        last += 1

    taken, skipped = 0, -1
    for at in own_keys:
        key = keys[at]
        if key.level == last and key.holders <= spare:
            spare -= key.holders
        elif key.level >= last:
            skipped = at if skipped < 0 or key.holders < keys[skipped].holders else skipped
            continue
        for entry in range(key.start + _LINE, key.stop + _LINE - 1, _LINE):
            prefetch(records, entry)
        chosen[taken] = at
        taken += key.stop > key.start
    return taken, spare, skipped


@step
def _add_gains(
    chosen: Array, keys: Array, gains: Array, records: Array, sums: Array, touched: Array
) -> tuple[int, bool]:
    """Add each key's gain to the `sums` of its holders. Return how many that `touched`, and whether any key tells."""
    count, told = 0, False
    for at in chosen:
        key = keys[at]
        gain, told = gains[key.level], told | key.is_telling
        for entry in range(key.start, key.stop):
            other = records[entry]
            touched[u(count)] = other  # It stays only if it is new, which needs no branch.
            count += sums[other] == 0
            sums[other] += gain
    return count, told


@step
def _select(
    count: int, touched: Array, values: Array, bands: Array, tally: Array, partial: Array, shortlist: Array
) -> None:
    """Fill the shortlist with the touched records of highest value above 0, in no order.

    It takes whole bands of value from the top, so that only the records of the last band have to be sorted.
    """
    top = 0
    for at in range(count):
        bands[at] = int(np.float32(values[at]).view(np.int32)) >> _BAND_BIT
        top = max(top, bands[at])
    for band in range(_BANDS):
        tally[band] = 0
    for at in range(count):
        tally[u(min(top - bands[at], _BANDS - 1))] += 1
    whole, sure = 0, 0
    while whole < _BANDS - 1 and sure + tally[whole] < len(shortlist):
        whole, sure = whole + 1, sure + tally[whole]

    lowest, kept = max(top - whole, 1) if whole < _BANDS - 1 else 1, 0
    for at in range(count):
        band = bands[at]
        touched[u(kept)], values[u(kept)], bands[u(kept)] = touched[at], values[at], band
        kept += band >= lowest

    above, listed = 0, sure
    for at in range(kept - 1, -1, -1):  # Equal records come in rising order of their tie breakers.
        if bands[at] > top - whole:
            shortlist[above] = touched[at]
            above += 1
        elif listed < len(shortlist) or values[at] > partial[-1]:
            listed = min(listed + 1, len(shortlist))
            place = listed - 1
            while place > sure and partial[place - 1] < values[at]:
                partial[place], shortlist[place] = partial[place - 1], shortlist[place - 1]
                place -= 1
            partial[place], shortlist[place] = values[at], touched[at]


@kernel
def _rank(
    offset: int, shortlists: Array, trigrams: _Trigrams, dense: Array, values: Array, found: Array, closeness: Array
) -> None:
    """Keep the records of each shortlist that share the most trigram weight, the closest first."""
    a_starts, a_grams, translation, weights, b_starts, b_grams, scales = trigrams
    length = shortlists.shape[1]
    for out in range(len(found)):
        first, end = a_starts[offset + out], a_starts[offset + out + 1]
        for at in range(first, end):
            dense[translation[a_grams[at]]] = weights[a_grams[at]]  # The last place is for grams that none has.
        listed = 0
        for at in range(length):
            if out + 2 < len(found):
                far, near = shortlists[out + 2, at], max(shortlists[out + 1, at], 0)
                prefetch(b_starts, far)
                prefetch(scales, far)
                prefetch(b_grams, b_starts[u(near)])
                prefetch(b_grams, b_starts[u(near)] + _LINE)
            other = shortlists[out, at]
            if other >= 0:
                shared = 0
                for entry in range(b_starts[u(other)], b_starts[u(other + 1)]):
                    shared += dense[u(b_grams[u(entry)])]
                values[at], listed = (shared + 1e-6) * scales[u(other)], listed + 1
        # Counting the closer ones takes more steps than sorting, but no branch.
        for at in range(listed):
            place, value = 0, values[at]
            for rival in range(listed):
                place += int(values[u(rival)] >= value if rival < at else values[u(rival)] > value)
            if place < found.shape[1]:
                found[out, place], closeness[out, place] = shortlists[out, at], value
        for at in range(first, end):
            dense[translation[a_grams[at]]] = 0
