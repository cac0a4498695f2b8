"""The lowest probability of a link."""

import numpy as np

from .._runtime.arrays import Array
from .._runtime.peers import Peers
from .contest import Setting
from .one_table import Crowding

# A lookup cannot know what its batch promises, so it takes the cut-off of a middling one.
LOOKUP_CUTOFF = 0.35
_LOWEST_CUTOFF = 0.3
_CROWD_DISCOUNT = 0.45  # In a crowd, a missed pair parts many others.


def promised_f1(probability: Array, peers: Peers) -> float:
    """Return the highest F1 that any cut-off would give, were the probabilities exact."""
    return peers.summed_up((probability[probability >= 0.2], float(probability.sum())), _highest_f1)


def _highest_f1(shards: list[tuple[Array, float]]) -> float:
    likely, total = np.sort(np.concatenate([likely for likely, _ in shards]))[::-1], sum(total for _, total in shards)
    return float((2 * np.cumsum(likely) / (np.arange(1, len(likely) + 1) + total)).max(initial=0))


def best_cutoff(probability: Array, setting: Setting, peers: Peers) -> float:
    """Return the cut-off for the highest F1, which is half of that F1 (Lipton et al., 2014).

    Where little is promised there may be nothing to find, so the cut-off rises again.
    """
    promised = promised_f1(probability, peers)
    cutoff = max(promised / 2, min(1 - 1.3 * promised, 0.6), _LOWEST_CUTOFF)
    if isinstance(setting, Crowding):
        cutoff *= 1 - _CROWD_DISCOUNT * min(setting.partners / 2, 1)
    return round(cutoff, 4)
