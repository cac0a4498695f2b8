import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from softlink._cluster.links import assign, deal_copies


def problem(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 12, 2)
    i, j = np.nonzero(rng.random(sizes) < rng.uniform(0.1, 0.8))
    merit = rng.integers(1, rng.choice([3, 1000]), len(i)) / 1000
    copies = [rng.integers(1, rng.choice([2, 6]), size) for size in sizes]
    return (i, j), merit, copies, [rng.integers(2**63, size=size).astype(np.uint64) for size in sizes]


@pytest.mark.parametrize("seed", range(60))
def test_total_merit_is_that_of_a_dense_solver_on_the_rows(seed):
    (i, j), merit, copies, fingerprints = problem(seed)
    links = assign((i, j), merit, copies, fingerprints)
    records = [np.repeat(np.arange(len(counts)), counts) for counts in copies]
    dense = np.zeros([len(counts) for counts in copies])
    dense[i, j] = merit
    dense = dense[np.ix_(*records)]
    left, right = deal_copies(i, links, records[0]), deal_copies(j, links, records[1])
    assert len(set(left)) == len(set(right)) == links.sum()
    assert dense[left, right].sum() == pytest.approx(dense[linear_sum_assignment(dense, maximize=True)].sum())


@pytest.mark.parametrize("seed", range(20))
def test_ties_do_not_depend_on_order(seed):
    (i, j), merit, copies, fingerprints = problem(seed)
    rng = np.random.default_rng(seed)
    left, right, order = (rng.permutation(len(values)) for values in (*copies, i))
    pairs = np.argsort(left)[i][order], np.argsort(right)[j][order]
    shuffled = [(a[left], b[right]) for a, b in (copies, fingerprints)]
    assert (
        assign(pairs, merit[order], *shuffled).tolist() == assign((i, j), merit, copies, fingerprints)[order].tolist()
    )
