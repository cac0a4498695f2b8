"""The search against its plain twin."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import tables, texts

from softlink._core.tokens import Bags, Letters, text_hashes
from softlink._core.work import Work
from softlink._records import Searchable
from softlink._records.search_keys import DocumentFrequencies, blocking_key_sets, trigram_sets
from softlink._search import top_k
from softlink._search.top_k import nearest


def searchable(sides):
    keys = []
    for side in sides:
        blocking_keys = blocking_key_sets(
            Letters.of(side), Bags.of(side, str.split), text_hashes(side)[:, None], [], 3, Work()
        )
        keys.append((trigram_sets(Letters.of(side), Work()), blocking_keys))
    trigrams = [DocumentFrequencies.of_sets(grams) for grams, _ in keys]
    return [
        Searchable.of(*sets, (trigrams, DocumentFrequencies.of_sets(other[1])), text_hashes(side), [])
        for sets, other, side in zip(keys, keys[::-1], sides, strict=True)
    ]


def rows_of(sets):
    return [sets.keys[sets.ids[a:b]].tolist() for a, b in pairwise(sets.starts)]


def plain_nearest(query, target, k, budget):
    count = dict(zip(query.blocking_keys.keys.tolist(), query.counts.tolist(), strict=True))
    weight = dict(zip(query.trigrams.keys.tolist(), np.rint(query.weights / top_k._WEIGHT_UNIT).tolist(), strict=True))
    level = {key: int(2 * math.log2(n)) for key, n in count.items()}
    scales, gains = target.tie_breakers / target.norms, top_k.gains(query.choices)
    for keys, grams in zip(rows_of(query.blocking_keys), rows_of(query.trigrams), strict=True):
        spare, last, looked_up = budget, None, []
        for key in sorted(keys, key=level.get):
            if count[key] <= spare and last in (None, level[key]):
                spare -= count[key]
                looked_up.append(key)
            elif last is None:
                last = level[key]
        partial_sums = [
            sum(gains[level[key]] for key in looked_up if key in row) for row in rows_of(target.blocking_keys)
        ]
        skipped = [key for key in keys if key not in looked_up]
        if skipped and np.count_nonzero(partial_sums) <= k:
            key = min(skipped, key=count.get)
            holders = [at for at, row in enumerate(rows_of(target.blocking_keys)) if key in row]
            for at in sorted(holders, key=target.tie_breakers.__getitem__)[:spare]:
                partial_sums[at] += gains[level[key]]
        touched = np.flatnonzero(partial_sums).tolist()
        shortlist = sorted(touched, key=lambda at: -partial_sums[at] * scales[at])[: top_k._SHORTLIST * k]
        shared = [1e-6 + sum(weight[gram] for gram in grams if gram in row) for row in rows_of(target.trigrams)]
        yield sorted(shortlist, key=lambda at: -shared[at] * scales[at])[:k]


@given(
    *[st.lists(texts, min_size=1, max_size=25, unique=True)] * 2, st.integers(1, 2), st.sampled_from([2, 8, 40, 10_000])
)
def test_search(left, right, k, budget):
    query, target = searchable([left, right])
    found = nearest(query, target, k, False, budget, Work()).records
    assert [row[row >= 0].tolist() for row in found] == list(plain_nearest(query, target, k, budget))


@given(tables)
def test_inverted_index(table):
    [side] = searchable([table])
    starts, records, _ = side.index()
    rows = rows_of(side.blocking_keys)
    expected = [[at for at, row in enumerate(rows) if key in row] for key in side.blocking_keys.keys.tolist()]
    assert [sorted(records[a:b]) for a, b in pairwise(starts[:-1])] == expected


@pytest.mark.parametrize("slip", ["oak mlil", "oa kmill", "oxk mxll", "oak mil", "ak ill", "mill oak"])
def test_in_a_huge_table_a_slip_leaves_a_key_for_the_whole_text(slip):
    texts = ["oak mill", slip, "oak yard", "elm mill"]
    sets = blocking_key_sets(Letters.of(texts), Bags.of(texts, str.split), text_hashes(texts)[:, None], [], 5, Work())
    name, slipped, *others = map(set, rows_of(sets))
    assert name & slipped - set().union(*others)
