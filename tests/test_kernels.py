"""Each compiled kernel against its plain twin."""

import math
from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softlink
from softlink._candidates import KeyCounts, Searchable, nearest, probe_sets, search, trigram_sets
from softlink._engine import signals
from softlink._runtime.arrays import group_by, starts_of
from softlink._runtime.work import Work
from softlink._text import Bags, count_repeats, text_hashes
from softlink.measures import QGrams, SoftCardinality, TfIdf

words = st.text("abcn", min_size=1, max_size=7)
texts = st.lists(words, max_size=20).map(" ".join)
tables = st.lists(texts, min_size=1, max_size=5)


def all_scores(left, right, measure):
    tables = pd.DataFrame({"text": left}), pd.DataFrame({"text": right})
    return tables[0].softcard.compare(tables[1], on="text", candidates="all", measure=measure)["text"].tolist()


@given(tables, tables, st.sampled_from([0, 0.5, 1, 2, 3]), st.booleans(), st.integers(1, 4))
def test_soft_cardinality_is_the_papers_formula(left, right, p, weighted, q):
    measure = SoftCardinality(p=p, weights="idf" if weighted else None, affinity=QGrams(q))
    weight = plain.idf(left + right) if weighted else lambda token: 1
    expected = [plain.cosine(a, b, p=p, weight=weight, alpha=partial(plain.affinity, q=q)) for a in left for b in right]
    assert all_scores(left, right, measure) == pytest.approx(expected, abs=1e-9, nan_ok=True)


@given(tables, tables, st.sampled_from([0, 1, 2]))
def test_a_users_affinity_takes_the_same_formula(left, right, p):
    compiled, batched = (all_scores(left, right, SoftCardinality(p, alpha)) for alpha in ("bigrams", plain.affinity))
    assert batched == pytest.approx(compiled, abs=1e-9, nan_ok=True)


@given(words, words, st.integers(1, 5))
def test_qgram_overlap(a, b, q):
    assert QGrams(q)(a, b) == pytest.approx(plain.affinity(a, b, q))


@given(tables, tables)
def test_dot_products(left, right):
    weight = plain.idf(left + right)

    def dot(a, b):
        mine, theirs = Counter(a.split()), Counter(b.split())
        return sum(mine[t] * theirs[t] * weight(t) ** 2 for t in mine) if a and b else math.nan

    expected = [dot(a, b) for a in left for b in right]
    assert all_scores(left, right, TfIdf(coefficient="dot")) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("length", [2000, 32_700, 45_000])
def test_long_tokens_are_not_cut(length):
    a, b = "ab" * length + "c", "ab" * (length - 10) + "xyz"
    assert softlink.similarity(a, b) == pytest.approx(plain.cosine(a, b))


def test_records_of_thousands_of_tokens_are_exact():
    rng = np.random.default_rng(0)
    tokens = sorted({"".join(rng.choice(list("abcdefgh"), 6)) for _ in range(3000)})
    kinds = {gram: at for at, gram in enumerate({gram for t in tokens for gram in plain.grams(t).items()})}
    has = np.zeros((len(tokens), len(kinds)))
    for row, token in enumerate(tokens):
        for gram, count in plain.grams(token).items():
            has[row, [kinds[gram, n] for n in range(1, count + 1)]] = 1
    squares = (has @ has.T / 7) ** 2
    a, b = np.arange(2000), np.arange(800, len(tokens))
    mine, theirs, union = ((1 / squares[np.ix_(at, at)].sum(axis=1)).sum() for at in (a, b, np.r_[a, b]))
    score = softlink.similarity(" ".join(tokens[:2000]), " ".join(tokens[800:]))
    assert score == pytest.approx((mine + theirs - union) / math.sqrt(mine * theirs))


@given(st.lists(st.integers(0, 5)))
def test_group_by(codes):
    starts, order = group_by(np.array(codes, np.int32), 6)
    assert order.tolist() == sorted(range(len(codes)), key=codes.__getitem__)
    assert np.diff(starts).tolist() == [codes.count(code) for code in range(6)]


@given(st.lists(st.lists(st.integers(0, 3))))
def test_count_repeats(rows):
    ids = np.array([item for row in rows for item in row], np.int32)
    counts, nth = count_repeats(starts_of(list(map(len, rows))), ids, 4)
    assert nth.tolist() == [row[:at].count(item) for row in rows for at, item in enumerate(row)]
    assert counts.tolist() == [row.count(x) * (x not in row[:at]) for row in rows for at, x in enumerate(row)]


@given(st.lists(st.lists(st.tuples(st.floats(0, 9), st.booleans(), st.floats(0, 2)), max_size=5), min_size=1))
def test_count_losses(records):
    def plain_losses(tokens):
        numbers = [met for _, number, met in tokens if number]
        lead = tokens[0][2] if tokens else 1
        lost = sum(weight for weight, _, met in tokens if met < signals._MET)
        return [len(numbers), sum(met < signals._PRESENT for met in numbers), lost, max((1 - lead) / (1 + lead), 0)]

    def flat(rows, field, kind):
        return np.array([token[field] for tokens in rows for token in tokens], kind)

    rows, out = np.arange(len(records), dtype=np.int32)[::-1].copy(), np.zeros((4, len(records)))
    fixed = starts_of(list(map(len, records))), flat(records, 0, float), flat(records, 1, bool)
    signals._count_losses(*fixed, rows, flat(records[::-1], 2, float), out=out)
    assert np.allclose(out.T, [plain_losses(tokens) for tokens in records[::-1]])


def searchable(sides):
    keys = [(trigram_sets(side, Work()), probe_sets(side, Bags.of(side, str.split), 3, Work())) for side in sides]
    totals = tuple(KeyCounts.total([KeyCounts.of(side[kind]) for side in keys]) for kind in (0, 1))
    return [
        Searchable.of(*sets, totals, text_hashes(side), np.empty(0, np.uint64))
        for sets, side in zip(keys, sides, strict=True)
    ]


def rows_of(sets):
    return [sets.keys[sets.ids[a:b]].tolist() for a, b in pairwise(sets.starts)]


def plain_nearest(query, target, k, budget):
    count = dict(zip(query.probes.keys.tolist(), query.counts.tolist(), strict=True))
    weight = dict(zip(query.trigrams.keys.tolist(), query.weights.tolist(), strict=True))
    level = {key: int(2 * math.log2(n)) for key, n in count.items()}
    scales, gains = target.nudges / target.norms, search.gains(query.rows)
    for keys, grams in zip(rows_of(query.probes), rows_of(query.trigrams), strict=True):
        spare, last, looked_up = budget, None, []
        for key in sorted(keys, key=level.get):
            if count[key] <= spare and last in (None, level[key]):
                spare -= count[key]
                looked_up.append(key)
            elif last is None:
                last = level[key]
        partial_sums = [sum(gains[level[key]] for key in looked_up if key in row) for row in rows_of(target.probes)]
        touched = np.flatnonzero(partial_sums).tolist()
        shortlist = sorted(touched, key=lambda at: -partial_sums[at] * scales[at])[: search._SHORTLIST * k]
        shared = [1e-9 + sum(weight[gram] for gram in grams if gram in row) for row in rows_of(target.trigrams)]
        yield sorted(shortlist, key=lambda at: -shared[at] * scales[at])[:k]


@given(*[st.lists(texts, min_size=1, max_size=25, unique=True)] * 2, st.integers(1, 2), st.sampled_from([40, 10_000]))
def test_search(left, right, k, budget):
    query, target = searchable([left, right])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_BUDGET", budget)
        patch.setattr(search, "_TOTAL_BUDGET", 0)
        found = nearest(query, target, k, False, Work())[0]
    assert [row[row >= 0].tolist() for row in found] == list(plain_nearest(query, target, k, budget))


@given(tables)
def test_inverted_index(table):
    [side] = searchable([table])
    starts, records, _ = side.index
    rows = rows_of(side.probes)
    expected = [[at for at, row in enumerate(rows) if key in row] for key in side.probes.keys.tolist()]
    assert [records[a:b].tolist() for a, b in pairwise(starts[:-1])] == expected
