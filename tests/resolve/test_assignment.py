import itertools

import numpy as np
import pytest

from softlink._resolve.assignment import choose
from softlink._runtime.work import Work


@pytest.mark.parametrize("seed", range(10))
def test_one_to_one_is_an_optimal_assignment(seed):
    rng = np.random.default_rng(seed)
    merits = rng.random((5, 5)).round(2) * (rng.random((5, 5)) < 0.5)
    i, j = np.nonzero(merits)
    kept = choose(i, j, merits[i, j], (True, True), Work())
    assert len(set(i[kept])) == len(set(j[kept])) == len(kept)
    best = max(merits[range(5), order].sum() for order in itertools.permutations(range(5)))
    assert merits[i, j][kept].sum() == pytest.approx(best)
