"""The counting kernel against its plain twin."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softlink._runtime.arrays import starts_of
from softlink._text import count_repeats


@given(st.lists(st.lists(st.integers(0, 3))))
def test_count_repeats(rows):
    ids = np.array([item for row in rows for item in row], np.int32)
    counts, nth = count_repeats(starts_of(list(map(len, rows))), ids, 4)
    assert nth.tolist() == [row[:at].count(item) for row in rows for at, item in enumerate(row)]
    assert counts.tolist() == [row.count(x) * (x not in row[:at]) for row in rows for at, x in enumerate(row)]
