"""The lowest probability of a link."""

import numpy as np

from .._runtime.arrays import Array

_LOWEST_CUTOFF = 0.25


def best_cutoff(probability: Array, records: int, one_table: bool) -> float:
    """Return a cut-off for the highest F1, given the number of records in the smaller table.

    With exact probabilities that is half of the best F1 that they promise. They promise too much on
    hard tables, whose missed partners are often no candidates at all, so that F1 is squared first.
    Where they promise little, and few links, there may be nothing to find: the cut-off rises again.
    It rises less within one table, where a few duplicates are the usual case.
    """
    likely, total = np.sort(probability[probability >= _LOWEST_CUTOFF])[::-1], float(probability.sum())
    trusted = float((2 * np.cumsum(likely) / (np.arange(1, len(likely) + 1) + total)).max(initial=0)) ** 2
    doubt = min(1 - max(trusted, 2 * total / (records + 1)), 0.5 if one_table else 0.75)
    return round(max(trusted / 2, doubt, _LOWEST_CUTOFF), 6)
