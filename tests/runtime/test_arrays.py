"""The array kernels against their plain twins."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softlink._runtime.arrays import group_by


@given(st.lists(st.integers(0, 5)))
def test_group_by(codes):
    starts, order = group_by(np.array(codes, np.int32), 6)
    assert order.tolist() == sorted(range(len(codes)), key=codes.__getitem__)
    assert np.diff(starts).tolist() == [codes.count(code) for code in range(6)]
