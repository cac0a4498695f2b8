"""The lowest probability of a link."""

import numpy as np

from .._core.arrays import Array
from .contest import Setting
from .one_table import Crowding

# A lookup cannot know what its batch promises, nor learn how its rows differ, so its probabilities run low.
LOOKUP_CUTOFF = 0.25
_LOWEST_CUTOFF, _HIGHEST_CUTOFF = 0.3, 0.6
_CROWD_DISCOUNT, _CROWD, _MOSTLY_SURE = 0.6, 3, 0.6


def _promised_f1(probability: Array, links: float) -> float:
    """Return the highest F1 that any cut-off would give, were the probabilities exact, given the links to expect."""
    likely = np.sort(probability[probability >= 0.2])[::-1]
    return float((2 * np.cumsum(likely) / (np.arange(1, len(likely) + 1) + links)).max(initial=0))


def best_cutoff(probability: Array, setting: Setting) -> float:
    """Return the cut-off for the highest F1, which is half of that F1 (Lipton et al., 2014).

    Where little is promised there may be nothing to find, so the cut-off rises again.
    """
    links = float(probability.sum())
    promised = _promised_f1(probability, links)
    cutoff = max(promised / 2, min(1 - 1.3 * promised, _HIGHEST_CUTOFF), _LOWEST_CUTOFF)
    if isinstance(setting, Crowding):
        # Where records have many likely duplicates but few sure ones, a missed pair parts many others.
        cutoff *= 1 - _CROWD_DISCOUNT * min(setting.partners / _CROWD, 1) * max(1 - setting.sure / _MOSTLY_SURE, 0)
    # That rule is for many links. A lone pair is one if it is more likely than not.
    lone = np.exp(-max(links - 1, 0))
    return round(float(cutoff + lone * max(0.5 - cutoff, 0)), 4)
