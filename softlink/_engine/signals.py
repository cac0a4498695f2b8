"""Compare pairs of records from two partitions."""

import numpy as np

from .._decide.evidence import SIGNALS
from .._runtime.arrays import Array, starts_of
from .._runtime.work import Work
from ..measures._coefficients import ratio, resemblance
from ..measures._kernels import shared_mass
from ..measures._measure import DECIMALS, pair_spans
from .records import Plan, Records

# A summed affinity this high means that the other record has the token itself.
_PRESENT = 0.95


def compare_records(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> tuple[Array, Array]:
    """Return the `SIGNALS` and the column similarities of pairs that are sorted by `i`."""
    signals = np.empty((len(SIGNALS), len(i)), np.float32)
    similarities = np.empty((len(plan.measures), len(i)))
    crossing = plan.whole._crossing(left.words, right.words, i, j, work)
    trigrams = left.search.overlap(right.search)
    one_row = np.log(left.rows + 2)

    def fill(span: slice) -> None:
        a, b = i[span], j[span]
        a_cross, b_cross = crossing(a, b)
        sizes = left.words.sizes_with(right.words, a, b, a_cross, b_cross)
        (a_numbers, a_lost), (b_numbers, b_lost) = _numbers(left, a, a_cross), _numbers(right, b, b_cross)
        signals[:, span] = (
            resemblance("cosine", *sizes),
            resemblance("containment", *sizes),
            *trigrams(a, b),
            np.log1p(sizes[2] / one_row),
            ratio(np.minimum(a_lost, b_lost), np.minimum(a_numbers, b_numbers)),
            np.minimum(_lead_lost(left, a, a_cross), _lead_lost(right, b, b_cross)),
        )
        if plan.single:
            both = left.words.bags.lengths[a] * right.words.bags.lengths[b] > 0
            similarities[0, span] = np.where(both, resemblance(plan.whole.coefficient, *sizes).round(DECIMALS), np.nan)

    work.map(fill, pair_spans(left.words.bags, right.words.bags, i, j), "comparing")
    if not plan.single:
        similarities[:] = compare_columns(left, right, i, j, plan, work)
    return signals, similarities


def compare_columns(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> Array:
    """Return the similarity of each column of each pair."""
    scores = [
        measure._score(left.columns[at], right.columns[at], left.codes[at][i], right.codes[at][j], work)
        for at, measure in enumerate(plan.measures)
    ]
    return np.array(scores)


def _numbers(records: Records, rows: Array, cross: Array) -> tuple[Array, Array]:
    """Count each row's tokens with a digit, and those of them that the other row lacks."""
    words = records.words
    # Against an infinite affinity a token gives up all of its mass, and against none nothing.
    lost = shared_mass(words.bags.starts, records.numbers, words.own, rows, (cross < _PRESENT) * 1e30)
    return records.number_counts[rows], lost


def _lead_lost(records: Records, rows: Array, cross: Array) -> Array:
    """Return how far the other row lacks each row's first token, from 0 to 1."""
    affinity = np.append(cross, 0)[starts_of(records.words.bags.lengths[rows])[:-1]]
    return np.asarray(np.maximum((1 - affinity) / (1 + affinity), 0))
