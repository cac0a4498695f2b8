"""Compare pairs of records from two partitions."""

import numpy as np

from .._prepare import Plan, Records
from .._runtime.arrays import Array
from .._runtime.kernel import kernel
from .._runtime.work import Work
from ..measures._coefficients import ratio, resemblance
from ..measures._measure import DECIMALS, pair_spans
from .evidence import SIGNALS

# A summed affinity this high means that the other record has the token itself.
_PRESENT = 0.95
# One this high means that it has the token with a typo or so.
_MET = 0.15


def compare_records(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> tuple[Array, Array]:
    """Return the `SIGNALS` and the field similarities of pairs that are sorted by `i`."""
    signals = np.empty((len(SIGNALS), len(i)), np.float32)
    similarities = np.empty((len(plan.measures), len(i)))
    crossing = plan.text_measure._crossing(left.words, right.words, i, j, work)
    trigrams = left.search.overlap(right.search)
    one_row = np.log(left.rows + 2)

    def fill(span: slice) -> None:
        a, b = i[span], j[span]
        a_cross, b_cross = crossing(a, b)
        sizes = left.words.sizes_with(right.words, a, b, a_cross, b_cross)
        mine, theirs = _losses(left, a, a_cross), _losses(right, b, b_cross)
        numbers, lost_numbers, lost_words, lost_lead = np.minimum(mine, theirs)
        cosine = resemblance("cosine", *sizes)
        signals[:, span] = (
            cosine,
            resemblance("containment", *sizes),
            *trigrams(a, b),
            np.log1p(sizes[2] / one_row),
            ratio(lost_numbers, numbers),
            lost_words,
            lost_lead,
            cosine * (mine[2] + theirs[2] + lost_numbers == 0),
        )
        if plan.single:
            both = left.words.bags.lengths[a] * right.words.bags.lengths[b] > 0
            similarities[0, span] = np.where(
                both, resemblance(plan.text_measure.coefficient, *sizes).round(DECIMALS), np.nan
            )

    work.map(fill, pair_spans(left.words.bags, right.words.bags, i, j), "comparing")
    if not plan.single:
        similarities[:] = compare_fields(left, right, i, j, plan, work)
    return signals, similarities


def compare_fields(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> Array:
    """Return the similarity of each field of each pair."""
    scores = []
    for at, measure in enumerate(plan.measures):
        (mine, a), (theirs, b) = left.field(at, i), right.field(at, j)
        scores.append(measure._score(mine, theirs, a, b, work))
    return np.array(scores)


def _losses(records: Records, rows: Array, cross: Array) -> Array:
    """Return what each row has that the other lacks, given its tokens' summed affinities with the other.

    That is: its tokens with a digit, those of them that are lacking, the share of its size in
    tokens that met nothing, and how far its first token is lacking.
    """
    words, out = records.words, np.zeros((4, len(rows)))
    _count_losses(words.bags.starts, words.weights, records.numbers, rows, cross, out=out)
    out[2] = ratio(out[2], words.sizes[rows])
    return out


@kernel
def _count_losses(starts: Array, weights: Array, numbers: Array, rows: Array, cross: Array, out: Array) -> None:
    at = 0
    for pair in range(len(rows)):
        first = starts[rows[pair]]
        for entry in range(first, starts[rows[pair] + 1]):
            out[0, pair] += numbers[entry]
            out[1, pair] += numbers[entry] and cross[at] < _PRESENT
            out[2, pair] += weights[entry] * (cross[at] < _MET)
            if entry == first:
                out[3, pair] = max((1 - cross[at]) / (1 + cross[at]), 0)
            at += 1
