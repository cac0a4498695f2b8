"""The array kernels against their plain twins."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softlink._core.arrays import Finder, distinct, group_by, locate_sorted, numbered, swap_where
from softlink._core.work import Work


@given(st.lists(st.integers(0, 5)))
def test_group_by(codes):
    starts, order = group_by(np.array(codes, np.int32), 6)
    assert order.tolist() == sorted(range(len(codes)), key=codes.__getitem__)
    assert np.diff(starts).tolist() == [codes.count(code) for code in range(6)]


@given(st.integers(0, 64), st.integers(0, 40), st.sampled_from([np.int32, np.int64, np.uint64]))
def test_many_distinct_values(bits, shift, dtype):
    values = np.random.default_rng(bits).integers(2**bits, size=30_000, dtype=np.uint64) << np.uint64(shift)
    values = (values & np.uint64(np.iinfo(dtype).max)).astype(dtype)
    assert distinct(values).tolist() == sorted(set(values.tolist()))
    assert distinct(values).dtype == dtype


HASHES = st.lists(st.integers(0, 30) | st.integers(0, 2**64 - 1), max_size=80)


@given(HASHES, HASHES)
def test_finding_hashes(known, wanted):
    known, wanted = sorted(set(known)), sorted(wanted + known[::3])
    expected = [known.index(value) if value in known else -1 for value in wanted]
    known, wanted = np.array(known, np.uint64), np.array(wanted, np.uint64)
    assert locate_sorted(known, wanted).tolist() == expected
    assert Finder(known).positions(wanted[::-1]).tolist() == expected[::-1]


@given(HASHES)
def test_numbering(hashes):
    numbers, known = numbered(np.array(hashes, np.uint64))
    assert known.tolist() == list(dict.fromkeys(hashes))
    assert known[numbers].tolist() == hashes


@given(st.sampled_from([0, 1, 50_000, 50_001, 200_000]))
def test_a_formula_gives_the_same_in_blocks(size):
    def formula(a, b, c):
        return (a * b + c).astype(np.float32)

    a, b = np.random.default_rng(0).random((2, size))
    whole, in_blocks = formula(a, b, 2), Work(2).in_blocks(lambda span: formula(a[span], b[span], 2), size, np.float32)
    assert np.array_equal(whole, in_blocks)
    assert whole.dtype == in_blocks.dtype


@given(st.lists(st.tuples(st.booleans(), st.floats(width=32), st.floats(width=32))))
def test_swap_where(rows):
    marks, a, b = np.array(rows, np.float32).reshape(-1, 3).T.copy()
    expected = np.where(marks, b, a), np.where(marks, a, b)
    swap_where(marks == 1, a, b)
    np.testing.assert_array_equal((a, b), expected)
