"""The measures' kernels against their plain twins."""

import math
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import tables, texts, words

import softlink
from softlink.measures import QGrams, SoftCardinality, TfIdf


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


@given(tables, st.lists(texts, min_size=12, max_size=20, unique=True), st.sampled_from([0, 1, 2, 3]))
def test_a_pair_scores_the_same_alone_as_among_all(left, right, p):
    measure = SoftCardinality(p=p)
    left, right = pd.DataFrame({"text": left}), pd.DataFrame({"text": right})
    every = left.softcard.compare(right, on="text", candidates="all", measure=measure)
    some = left.softcard.compare(right, on="text", candidates=every.index[::7], measure=measure)
    pd.testing.assert_frame_equal(some, every[::7], check_exact=True)
