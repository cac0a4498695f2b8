"""Say so when the tables cannot settle which rows belong together."""

import numpy as np

from .._compare import Evidence, suspects
from .._core.pairs import Exclusive
from .interface import Prediction

# A result is in doubt if its probabilities promise an F1 below this, and at least so many mistakes.
_SOUND_F1, _FEW_MISTAKES = 0.8, 10
_ELSE_ALIKE = 0.25  # Siblings and namesakes still reach this with a typo.
_CHANCE_LINKS = 0.02  # Even a random field agrees in about this share of the pairs.


def doubt_of(evidence: Evidence, prediction: Prediction, cutoff: float, stated: Exclusive | None) -> str | None:
    """Return a warning if the links are in doubt, or if there may be none only because of a code or a figure."""
    weighed, probability = prediction
    linked = probability >= cutoff
    parted = ~linked & (np.maximum(weighed.namesakes, weighed.siblings) > _ELSE_ALIKE)
    sums = [linked.sum(), probability[linked].sum(), probability[~linked & (probability > 0.1)].sum(), parted.sum()]
    links, right, missed, look_alikes = np.array(sums)
    return _unsure(evidence, links, right, missed, stated) or _all_parted(evidence, links, look_alikes)


def _all_parted(evidence: Evidence, links: float, look_alikes: float) -> str | None:
    """Such a field is noise, or all these pairs are namesakes. Too few rows were alike to settle which."""
    names = [repr(evidence.tables.spec.names[at]) for at in suspects(evidence.tables.plan)]
    if not names or look_alikes < _FEW_MISTAKES or links > min(_CHANCE_LINKS * look_alikes, _FEW_MISTAKES):
        return None
    return (
        f"softlink found next to no links, but {look_alikes:,.0f} pairs differ in little but {' or '.join(names)}. "
        "If rows of one thing need not agree on that, leave it out of on. If they must, name it in must_agree."
    )


def _unsure(evidence: Evidence, links: float, right: float, missed: float, stated: Exclusive | None) -> str | None:
    """Warn if the probabilities themselves expect many wrong or missed links."""
    wrong = links - right
    if evidence.one_table:  # Equal rows are sure links too.
        right += int(np.maximum(evidence.tables.left.copies - 1, 0)[evidence.tables.left.fingerprints != 0].sum())
    if wrong + missed < _FEW_MISTAKES or 2 * right >= _SOUND_F1 * (2 * right + wrong + missed):
        return None
    cures = ["compare another column", "answer some pairs from Linker.review and pass them as labels="]
    if not evidence.one_table and stated is None:
        cures.insert(0, "state the relationship, such as relationship='1:1'")
    return (
        f"softlink is unsure of this result: about {wrong:,.0f} of its {links:,.0f} links may be wrong, "
        f"and about {missed:,.0f} more may be missed, because look-alikes are hard to tell from true partners here. "
        f"It would help to {', to '.join(cures[:-1])} or to {cures[-1]}."
    )
