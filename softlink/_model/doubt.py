"""Say so when the tables cannot settle which rows belong together."""

import numpy as np

from .._evidence import Evidence
from .._runtime.arrays import Array

# A result is in doubt if its probabilities promise an F1 below this, and at least so many mistakes.
_SOUND_F1, _FEW_MISTAKES = 0.8, 10


def doubt_of(evidence: Evidence, probability: Array, cutoff: float) -> str | None:
    """Return a warning if the probabilities themselves expect many wrong or missed links."""
    linked, options = probability >= cutoff, evidence.tables.options
    sums = np.array([linked.sum(), probability[linked].sum(), probability[~linked & (probability > 0.1)].sum()])
    links, right, missed = evidence.peers.summed_up(sums, np.add.reduce)
    wrong = links - right
    if evidence.one_table:  # Equal rows are sure links too.
        right += int(np.maximum(evidence.tables.left.copies - 1, 0)[evidence.tables.left.fingerprints != 0].sum())
    if wrong + missed < _FEW_MISTAKES or 2 * right >= _SOUND_F1 * (2 * right + wrong + missed):
        return None
    cures = ["compare another column", "answer some pairs from Linker.review and pass them as labels="]
    if not evidence.one_table and options.relationship == "auto":
        cures.insert(0, "state the relationship, such as relationship='1:1'")
    return (
        f"softlink is unsure of this result: about {wrong:,.0f} of its {links:,.0f} links may be wrong, "
        f"and about {missed:,.0f} more may be missed, because look-alikes are hard to tell from true partners here. "
        f"It would help to {', to '.join(cures[:-1])} or to {cures[-1]}."
    )
