"""The probability of each candidate: a logistic model of its evidence, its rivals and the tables.

1. Pairs that are alike and far ahead of their rivals teach what each column is worth.
2. The evidence adds up to a *strength*, by which a pair has a margin over its rivals.
3. A first guess at the probabilities shows what kind of tables these are: their `Profile`.
4. The final log odds add terms for that profile.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .._candidates import neighbours
from .._evidence.evidence import SIGNALS, Evidence
from .._evidence.rivals import Graph, sigmoid
from .._runtime.arrays import Array
from .agreement import Agreement

Terms: TypeAlias = Iterator[tuple[str, Array | float]]

# Even a record with no other candidate has a rival of this strength: being unmatched.
_NO_PARTNER = 2.0


def weighted_sum(terms: Terms, coefficients: dict[str, float], size: int) -> Array:
    """Add up the terms. One with no coefficient counts 0."""
    total = np.zeros(size, np.float32)
    for name, values in terms:
        if name in coefficients:
            total += np.float32(coefficients[name]) * values
    return total


@dataclass(frozen=True)
class Profile:
    """What the tables are like, as far as a first guess at their links shows."""

    size_skew: float  # From -1 to 1, as the right table is far smaller or far larger than the left.
    level: float  # The likeness of a typical link.
    rates: tuple[float, float]  # The share of records that have a partner, on each side.
    prior: float  # The same for the smaller table, as the rate that makes the guesses likeliest.
    sharing: tuple[float, float]  # How usual it is, from 0 to 1, for such a record to have several.
    twins: float  # The same for partners that differ by typos alone.


def _share(part: Array, whole: Array, imagined: float) -> float:
    return float((part.sum(dtype=float) + imagined) / (whole.sum(dtype=float) + 2))


def _likeliest_rate(guesses: Array) -> float:
    """Estimate the share of records with a partner from guesses made at even odds (Saerens et al., 2002).

    Many lukewarm guesses add up to a fair rate, but without some sure ones this rate falls towards 0.
    """
    counts = np.bincount(np.rint(guesses * 1000).astype(int), minlength=1001)
    levels, rate = np.linspace(0, 1, 1001).clip(0.001, 0.995), 0.5
    for _ in range(60):
        rate = _share(counts * rate * levels / (rate * levels + (1 - rate) * (1 - levels)), counts, 1)
    return rate


class PairFeatures:
    """The candidates of one run, and the terms of the model for each."""

    def __init__(self, evidence: Evidence, graph: Graph, agreement: Agreement) -> None:
        self.evidence, self.graph, self.agreement = evidence, graph, agreement
        self.size = len(evidence.i)
        self.size_skew = float(np.tanh(np.log((evidence.filled[1] + 1) / (evidence.filled[0] + 1))))

    @classmethod
    def learning(cls, evidence: Evidence, weights: Array | None) -> "PairFeatures":
        """Learn what the columns are worth from the clearest pairs."""
        graph, likeness = Graph(evidence), evidence.likeness
        belief = np.zeros(len(likeness))
        if evidence.several_fields:
            best, second = graph.two_best(likeness)
            rival = np.where(likeness == best[graph.ends], second[graph.ends], best[graph.ends]).max(axis=0)
            lead = np.clip(likeness - rival, -0.2, 0.2)
            if evidence.one_table:  # A rival is often a third copy, so to lead it is not asked.
                belief = sigmoid(36 * likeness + 30 * np.minimum(lead, 0) - 17)
            else:
                belief = sigmoid(24 * likeness + 75 * lead - 15)
        return cls(evidence, graph, Agreement.learn(evidence, belief, weights))

    @cached_property
    def score(self) -> Array:
        """The weighted mean similarity of the columns."""
        return self.agreement.score(self.evidence.similarities)

    @cached_property
    def column_odds(self) -> Array:
        """The log odds from all columns, against one partner somewhere in the other table."""
        columns = range(len(self.evidence.similarities))
        odds = sum(self.agreement.log_odds(self.evidence, at) for at in columns)
        return np.asarray(odds - np.log(max(self.evidence.filled) + 1))

    def evidence_terms(self) -> Terms:
        """Yield what the two records say by themselves."""
        yield from zip(SIGNALS, self.evidence.signals, strict=True)
        yield "score", np.fmin(np.fmax(self.score, 0, dtype=np.float32), 1)
        if self.evidence.several_fields:
            # Columns are seldom independent, so their sum overstates; asinh tames it.
            yield "column agreement", np.arcsinh(self.column_odds / 3)

    def rank(self, coefficients: dict[str, float], floor: Array | float = 0.0, ruled_out: Array | None = None) -> None:
        """Work out each pair's margins.

        `floor` is the mass of rivals that are not among these candidates. Those at `ruled_out` rival nobody.
        """
        self.strength = strength = weighted_sum(self.evidence_terms(), coefficients, self.size)
        floor = floor + np.exp(_NO_PARTNER)
        rivals = strength.copy()
        if ruled_out is not None:
            rivals[ruled_out] = -np.inf
        self.plain = self.graph.margins(strength, rivals, floor)
        # A rival that has a better partner elsewhere is hardly a rival.
        self.margins = np.arcsinh(self.graph.margins(strength, rivals - np.log1p(np.exp(-self.plain[::-1])), floor))

    def first_terms(self, size_skew: float) -> Terms:
        """Yield the terms that need no profile."""
        yield "constant", 1.0
        yield from self.evidence_terms()
        yield "weaker margin", self.margins.min(axis=0)
        yield "stronger margin", self.margins.max(axis=0)
        yield "plain margin", np.arcsinh(self.plain.max(axis=0))
        yield "any number clash", self.evidence.signal("number clash") > 0
        graph, usual = self.graph, neighbours(self.evidence.one_table)
        count = np.maximum(graph.total(graph.near), usual)
        if self.evidence.one_table:
            yield "crowding", (graph.total(self.evidence.likeness * graph.near) / count)[graph.ends].mean(axis=0)
        else:
            # The larger table offers more rivals, so to beat them means more.
            yield "margin in larger table", (self.margins[0] - self.margins[1]) * size_skew
            # A record that many others find is somewhat like everything.
            yield "hubs", np.log(count / usual, dtype=np.float32)[graph.ends].min(axis=0)

    def guess(self, coefficients: dict[str, float], size_skew: float) -> Array:
        """Return the first guess at each pair's probability."""
        return sigmoid(weighted_sum(self.first_terms(size_skew), coefficients, self.size))

    def profile(self, guess: Array) -> Profile:
        """Sum up the tables from a first guess. Imagined pairs keep tiny tables near the usual."""
        graph, likeness = self.graph, self.evidence.likeness
        guess = guess * graph.near
        sure = guess.astype(np.float64) ** 2
        level = float((sure @ likeness + 1.6) / (sure.sum() + 2))
        if self.evidence.one_table:
            best, second = graph.two_best(guess)
            matched = best
        else:
            matched = np.minimum(graph.total(guess), 1)
            # A record has several partners if several good records each clearly prefer it.
            best, second = graph.two_best(sigmoid(2 * self.plain[::-1] - 4) * sigmoid(10 * (likeness - level) + 2))
        sizes = zip(graph.sides, self.evidence.filled, strict=True)
        left, right = (_share(matched[side], np.array(size), 1) for side, size in sizes)
        mine, theirs = (_share(second[side], best[side], 0.1) ** 0.5 for side in graph.sides)
        best, second = graph.two_best(self.evidence.signal("only typos"))
        prior = _likeliest_rate(matched[graph.sides[int(self.size_skew < 0)]])
        return Profile(self.size_skew, level, (left, right), prior, (mine, theirs), _share(second, best, 0) ** 0.5)

    def final_terms(self, guess: Array, profile: Profile) -> Terms:
        """Yield every term of the final log odds."""
        yield from self.first_terms(profile.size_skew)
        yield "match rate", max(profile.rates)
        yield "usual likeness", profile.level
        yield "below usual likeness", np.minimum(self.evidence.likeness - profile.level, 0)
        sharing = np.array(profile.sharing, np.float32)
        yield "sharing", sum(profile.sharing)
        yield "margin where sharing", sharing @ self.margins
        if not self.evidence.one_table:
            yield "sharing squared", float(sharing @ sharing)
            yield "other margin where sharing", sharing @ self.margins[::-1]
            yield "lower match rate", min(profile.rates)
            yield "likeliest match rate", profile.prior
            yield "twins", profile.twins
            yield "margin among twins", profile.twins * self.margins.sum(axis=0)
            yield "only typos among twins", profile.twins * self.evidence.signal("only typos")
            yield "twin rivals", profile.twins * self.evidence.signal("only typos") * self.margins.sum(axis=0)
        else:
            weights = guess * (guess > 0.02) * self.graph.near
            common = self.graph.common_neighbours(weights)
            fewer = (self.graph.total(weights)[self.graph.ends] - weights).min(axis=0)
            yield "common neighbours", common / (fewer + 0.5)
            yield "separate neighbours", np.log1p(np.maximum(fewer - common, 0))
