"""Say so when the result is likely to be poor, and name the likely cause and the cure."""

from dataclasses import dataclass

import numpy as np

from .._compare import Evidence, suspects
from .._compare.comparison import CLOSE, MISSING
from .._core.arrays import Array
from .._core.pairs import Exclusive
from . import constants as const
from .field_parameters import FieldParameters
from .interface import Prediction


def doubt_of(
    evidence: Evidence,
    prediction: Prediction,
    fields: FieldParameters,
    cutoff: float,
    stated: Exclusive | None,
    gain: float | None,
) -> str | None:
    """Return a warning for the first sign of a poor result, if any. `gain` is what more answers would add to F1."""
    signs = _Signs(evidence, prediction, prediction.probability >= cutoff, gain)
    return (
        signs.no_links()
        or signs.ignored_field(fields)
        or signs.many_mistakes(may_state=not evidence.one_table and stated is None)
        or signs.look_alikes_apart()
    )


@dataclass(frozen=True)
class _Signs:
    """Each method looks for one sign of a poor result, and words it."""

    evidence: Evidence
    prediction: Prediction
    linked: Array
    gain: float | None

    @property
    def _or_teach(self) -> str:
        """The end of a sentence that lists cures."""
        if self.gain is not None:
            is_spent = self.gain < const.LITTLE_GAIN
            return ". More answers are unlikely to help." if is_spent else " or to answer more: linker.teach(judge)."
        tables = "table" if self.evidence.one_table else "left, right"
        return (
            " or to answer twenty questions, here or in a sheet from review that you pass as labels=. "
            f"With a function judge(a, b) that answers: softlink.Linker(on=...).fit({tables}).teach(judge)"
        )

    @property
    def _records(self) -> list[int]:
        return [int(np.count_nonzero(side)) for side in self.evidence.sides]

    def ignored_field(self, fields: FieldParameters) -> str | None:
        """The links hardly ever agree on a code or a figure. It is noise, or they are namesakes: too few show which."""
        tables = self.evidence.tables
        links = {at: fields.links[at][:, :MISSING] for at in suspects(tables.plan)}
        names = [
            repr(tables.spec.names[at])
            for at, levels in links.items()
            if levels[:, CLOSE:].sum(axis=1).max() < const.CHANCE_LINKS * (levels[0].sum() - 1)
        ]
        if not names or self.linked.sum() < const.FEW_MISTAKES:
            return None
        return (
            f"softlink linked rows that hardly ever agree on {' or '.join(names)}. If rows that differ in that are "
            "different things, name it in must_agree. Otherwise leave it out of on."
        )

    def no_links(self) -> str | None:
        """One table may well have no duplicates, but whoever matches two expects links."""
        is_two = not self.evidence.one_table or self.evidence.has_two_sources
        if not is_two or self.linked.any() or min(self._records) < const.FEW_MISTAKES:
            return None
        return (
            "softlink is unsure of this result: it found no links. Perhaps the two sides share nothing. Otherwise "
            "check that the compared columns hold the same kind of value on both, in the same language. "
            f"It may help to compare another column{self._or_teach}"
        )

    def many_mistakes(self, may_state: bool) -> str | None:
        """The probabilities themselves expect many wrong or missed links."""
        probability, table, links = self.prediction.probability, self.evidence.tables.left, self.linked.sum()
        right, missed = probability[self.linked].sum(), probability[~self.linked & (probability > const.HOPELESS)].sum()
        wrong = links - right
        if self.evidence.one_table:  # Equal rows are sure links too.
            right += np.sum(table.copies[table.fingerprints != 0] - 1)
        if wrong + missed < const.FEW_MISTAKES or 2 * right >= const.SOUND_F1 * (2 * right + wrong + missed):
            return None
        state = "state the relationship, such as relationship='1:1', to " if may_state else ""
        return (
            f"softlink is unsure of this result: about {wrong:,.0f} of its {links:,} links may be wrong, "
            f"and about {missed:,.0f} more may be missed, because look-alikes are hard to tell from true partners "
            f"here. It would help to {state}compare another column{self._or_teach}"
        )

    def look_alikes_apart(self) -> str | None:
        """Many rows of one table are kept from others that share telling words with them. Answers settle that."""
        if not self.evidence.one_table or self.evidence.has_two_sources or self.gain is not None:
            return None
        weighed = self.prediction.weighed
        is_alike = (weighed.rarity > const.TELLING_RARITY) & (weighed.weight > const.LOOK_ALIKE_WEIGHT)
        apart = weighed.nearness[~self.linked & is_alike].sum(dtype=float)
        if apart < max(const.LOOK_ALIKES_APART * self._records[0], const.FEW_MISTAKES):
            return None
        return (
            f"softlink is unsure of this result: it kept about {apart:,.0f} pairs of look-alikes apart. The rows do "
            "not show whether those are variants of one thing or different things, so many duplicates may be missed. "
            f"It would help to compare a column that tells things apart, such as a code{self._or_teach}"
        )
