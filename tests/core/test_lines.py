"""Whole columns are tokenised as their texts are one by one."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from softlink._core.tokens import Tokenizer, interned_words, joined_tokens
from softlink.measures import QGrams, SoftCardinality

TEXTS = st.lists(st.text("abB1 _-\n\0é青\ud800", max_size=12), max_size=12)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(TEXTS)
def test_joined_tokens(texts):
    assert joined_tokens(texts, Tokenizer()) == [" ".join(Tokenizer()(text)) for text in texts]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(TEXTS)
def test_interned_words(texts):
    starts, ids, words = interned_words(texts)
    assert [[words[n] for n in row] for row in np.split(ids, starts[1:])[:-1]] == [text.split() for text in texts]
    assert words == list(dict.fromkeys(" ".join(texts).split()))


def test_a_huge_word_scores_as_the_plain_formula_has_it():
    huge = "ab" * 35_000
    left, right = pd.Series([f"oak {huge}", huge, "oak mill"]), pd.Series([f"{huge}c oak", "abab", "oak mills"])
    compiled, plain = (SoftCardinality(affinity=affinity, weights=None) for affinity in ("bigrams", [QGrams(2)]))
    found = left.softcard.similarity(right, measure=compiled)
    np.testing.assert_allclose(found, left.softcard.similarity(right, measure=plain))
    assert found[0] > 0.99
