"""Say so when the result is likely to be poor, and name the likely cause."""

import json
from functools import cache
from importlib import resources
from itertools import compress
from typing import NamedTuple

import numpy as np

from .._compare import Evidence
from .._core.arrays import Array
from .._core.pairs import Exclusive
from .interface import CUTOFF, Prediction

LITTLE_GAIN = 0.005  # More answers are unlikely to help if twenty are expected to add less to F1.
_FEW_MISTAKES = 10  # Fewer raise no doubt.
_FAINT = 0.1  # A pair that is less likely is not counted as missed.
_ALIKE, _OWN_WORDS = 0.55, 0.2  # Look-alikes have such a trigram cosine, and each has this share of words of its own.


@cache
def calibration() -> dict[str, float]:
    """Return the limits of doubt and the factors for recall that `training.folds` fitted on families left out."""
    return dict(json.loads(resources.files(__package__).joinpath("calibration.json").read_text("utf-8")))


class Signs(NamedTuple):
    """What a prediction says of itself, in pairs of records."""

    links: int
    wrong: float
    missed: float
    promised_f1: float
    apart: int  # Look-alikes in one table that are no links.
    apart_by_record: float

    @classmethod
    def of(cls, evidence: Evidence, prediction: Prediction) -> "Signs":
        """Add up the probabilities. Too few mistakes or look-alikes count as none."""
        probability, table, is_link = prediction.probability, evidence.left, prediction.probability >= CUTOFF
        right, missed = probability[is_link].sum(), probability[~is_link & (probability > _FAINT)].sum()
        links, apart = int(is_link.sum()), 0
        wrong = links - right
        if evidence.one_table:  # Equal rows are sure links too.
            right += np.sum(table.copies[table.fingerprints != 0] - 1)
        if evidence.one_table and not evidence.has_two_sources:
            alike = np.flatnonzero(~is_link & (evidence.trigrams[0] > _ALIKE))
            apart = int(np.sum(prediction.lesser_loss[alike] > _OWN_WORDS))
        promised = 2 * right / (2 * right + wrong + missed) if wrong + missed >= _FEW_MISTAKES else 1
        return cls(links, wrong, missed, promised, apart, apart / table.size if apart >= _FEW_MISTAKES else 0)


def doubt_of(
    evidence: Evidence, prediction: Prediction, field_weights: Array, stated: Exclusive | None, gain: float | None
) -> str | None:
    """Return the first sign of a poor result, if any. `gain` is what more answers would add to F1."""
    signs = Signs.of(evidence, prediction)
    sign = _no_links(evidence, signs) or _many_mistakes(signs, may_state=not evidence.one_table and stated is None)
    if gain is None and (sign := sign or _look_alikes_apart(signs)):
        return f"{sign}, or to answer twenty questions, in a notebook or in a sheet for labels=."
    if gain is not None and sign:
        is_spent = gain < LITTLE_GAIN
        return (
            f"{sign}. More answers are unlikely to help." if is_spent else f"{sign}, or to answer more: linker.label()."
        )
    return _ignored_fields(evidence, field_weights)


def _no_links(evidence: Evidence, signs: Signs) -> str | None:
    """One table may well have no duplicates, but whoever matches two expects links."""
    is_two = not evidence.one_table or evidence.has_two_sources
    if not is_two or signs.links or min(evidence.tables.counts.records) < _FEW_MISTAKES:
        return None
    return (
        "softlink is unsure of this result: it found no links. Perhaps the two sides share nothing. Otherwise "
        "check that the compared columns hold the same kind of value on both, in the same language. "
        "It may help to compare another column"
    )


def _many_mistakes(signs: Signs, may_state: bool) -> str | None:
    """The probabilities themselves expect many wrong or missed links."""
    if signs.promised_f1 >= calibration()["sound F1"]:
        return None
    cause = "look-alikes are hard to tell from true partners here"
    if signs.missed > 2 * signs.wrong:
        cause = "many rows are alike only in part, and the table does not show whether those are one thing"
    state = "state the relationship, such as relationship='1:1', or to " * may_state
    return (
        f"softlink is unsure of this result: about {signs.wrong:,.0f} of its {signs.links:,} links may be wrong, and "
        f"about {signs.missed:,.0f} more may be missed, because {cause}. It would help to {state}compare another column"
    )


def _look_alikes_apart(signs: Signs) -> str | None:
    """Many rows of one table are kept from others that share much with them. Answers settle that."""
    if signs.apart_by_record < calibration()["look-alikes apart"]:
        return None
    return (
        f"softlink is unsure of this result: it kept about {signs.apart:,} pairs of look-alikes apart. The rows do not "
        "show whether those are variants of one thing or different things, so many duplicates may be missed. "
        "It would help to compare a column that tells things apart, such as a code"
    )


def _ignored_fields(evidence: Evidence, field_weights: Array) -> str | None:
    """The links hardly ever agree on a field. It is noise, or they are namesakes: the rows cannot say which."""
    fields = zip(evidence.plan.fields, field_weights, strict=True)
    is_ignored = [not (weight or one.is_idle or one.has_rule) and one.weight is None for one, weight in fields]
    if not (names := " or ".join(map(repr, compress(evidence.spec.names, is_ignored)))):
        return None
    return (
        f"softlink left out {names} from the score: it linked rows that hardly ever agree on {names}. If rows that "
        "differ in that are different things, name it in must_agree. Otherwise leave it out of on."
    )
