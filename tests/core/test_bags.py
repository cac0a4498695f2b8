"""The counting kernel against its plain twin."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softlink._core.arrays import intern, starts_of
from softlink._core.tokens import Letters, count_repeats


@given(st.lists(st.lists(st.integers(0, 3))))
def test_count_repeats(rows):
    ids = np.array([item for row in rows for item in row], np.int32)
    counts, nth = count_repeats(starts_of(list(map(len, rows))), ids, 4)
    assert nth.tolist() == [row[:at].count(item) for row in rows for at, item in enumerate(row)]
    assert counts.tolist() == [row.count(x) * (x not in row[:at]) for row in rows for at, x in enumerate(row)]


@given(st.lists(st.text("ab é\U0001f600", max_size=8), max_size=6), st.integers(1, 5), st.booleans())
def test_equal_grams_have_equal_hashes(texts, q, skips_spaces):
    def plain_grams(text):
        text = text.replace(" ", "") if skips_spaces else text
        padded = (f"#{text}#" if q > 1 else text).ljust(q, "#")
        return [padded[at : at + q] for at in range(len(padded) - q + 1)] if text else []

    grams = list(map(plain_grams, texts))
    lengths, hashes = Letters.of(texts).grams(q, skips_spaces)
    assert lengths.tolist() == list(map(len, grams))
    assert intern(hashes.tolist())[0].tolist() == intern(gram for row in grams for gram in row)[0].tolist()
