"""What answers teach: a correction to the log odds, which is linear in each pair's terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array
from .._core.work import Work
from .network import STATE_WIDTH

# A leeway is the standard deviation of what answers are expected to add to a coefficient.
_CONSTANT_LEEWAYS = 1.3, 3.0  # For two tables and for one, where it is less plain how alike is alike enough.
_SLOPE_LEEWAY = 0.2  # For the log odds themselves.
_STATE_LEEWAY = 1.0  # For the rest of the network's state, taken together.
_DIFFERENCE_LEEWAYS = 2.0, 2.0, 3.0  # For each of the `differences`.
_FIELD_LEEWAY, _FEW_FIELDS = 1.5, 3  # For a field's similarity or absence. More fields than these share it.
_SURE_LOG_ODDS = 8.0  # Beyond these, log odds are about the same.
_FURTHEST_RISE = 7.0  # In one table, this is about where the merge tree stops. No question is asked beyond it.


def differences(features: dict[str, Array], fields: int) -> Array:
    """Return a row for each pair, with the kinds of difference on which users disagree most.

    Those are how much each side lacks of the other, and whether each has a marker of its own, such as a size.
    """

    def by_pair(side: str, *names: str) -> Array:
        return np.asarray(np.sum([features[f"{side}, {name}"] for name in names], axis=0).reshape(-1, fields))

    sides, markers = (
        ("shorter", "longer"),
        ("lost: qualifier", "lost: alternative", "lost: number", "lost: code", "mistyped: digits"),
    )
    has_words = by_pair("shorter", "rarity") > 0
    lost = [
        (by_pair(side, "share lost") * has_words).sum(axis=1) / np.maximum(has_words.sum(axis=1), 1) for side in sides
    ]
    clash = np.minimum(*(by_pair(side, *markers) for side in sides)).max(axis=1) > 0
    return np.column_stack([*lost, clash])


def lesser_loss(terms: Array) -> Array:
    """Return, from the terms of some pairs, the share that the side with less of its own has lost."""
    return np.asarray(terms[:, STATE_WIDTH : STATE_WIDTH + 2].min(axis=1))


def terms_of(states: Array, differences: Array, similarities: Array) -> Array:
    """Put together the terms of some pairs, in 16 bits: a Linker keeps those of every candidate."""
    parts = np.clip(states[:, :1], -_SURE_LOG_ODDS, _SURE_LOG_ODDS), states[:, 1:], differences
    by_field = np.nan_to_num(2 * similarities.T - 1).clip(-1, 1), np.isnan(similarities.T)
    return np.concatenate([*parts, *by_field], axis=1, dtype=np.float16, casting="unsafe")


@dataclass(frozen=True)
class Correction:
    """What labels have taught."""

    coefficients: Sequence[float] = ()  # A constant, and then one for each term.
    limits: Sequence[float] = (0.0, 0.0)  # On what is added. Labels say little of pairs that are far from them all.
    gain: float | None = None  # The F1 that twenty more answers are expected to add.
    neighbours: int = 0  # The search must find at least so many for each record.

    def added(self, terms: Array, one_table: bool, work: Work) -> Array:
        """Return what to add to the log odds of each pair."""
        if not self.coefficients:
            return np.zeros(len(terms))
        constant, *prices = self.coefficients
        total = work.in_blocks(lambda span: (terms[span] * np.array(prices)).sum(axis=1), len(terms), float) + constant
        if one_table:  # Whether another size makes another thing is the user's to say, however unlikely it seems.
            total = np.minimum(total, _FURTHEST_RISE * (1 + terms[:, STATE_WIDTH + 2]))
        return np.asarray(total.clip(self.limits[0], self.limits[1]))


@dataclass(frozen=True)
class Features:
    """The terms as a regression takes them: centred, and scaled by how far each may move."""

    centres: Array
    leeways: Array

    @classmethod
    def of(cls, terms: Array, weights: Array, one_table: bool) -> "Features":
        """Centre on some pairs, so that only the constant moves their mean log odds."""
        shares, terms = weights / (weights.sum() or 1), terms.astype(float)
        centres = shares @ terms
        spread = np.sqrt(shares @ ((terms - centres)[:, 1:STATE_WIDTH] ** 2).sum(axis=1) + 1)
        fields = (len(centres) - STATE_WIDTH - len(_DIFFERENCE_LEEWAYS)) // 2
        leeways = [
            _CONSTANT_LEEWAYS[one_table],
            _SLOPE_LEEWAY,
            *[_STATE_LEEWAY / spread] * (STATE_WIDTH - 1),
            *_DIFFERENCE_LEEWAYS,
            *[_FIELD_LEEWAY / np.sqrt(max(fields / _FEW_FIELDS, 1))] * (2 * fields),
        ]
        return cls(np.append(0, centres), np.array(leeways))

    def matrix(self, terms: Array) -> Array:
        """Return a row for each pair."""
        return np.asarray((np.column_stack([np.ones(len(terms)), terms]) - self.centres) * self.leeways)

    def coefficients(self, scaled: Array) -> list[float]:
        """Turn the coefficients of the features into those of the terms."""
        prices = scaled * self.leeways
        prices[0] -= prices @ self.centres
        return list(prices.round(4).tolist())
