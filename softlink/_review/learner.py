"""Learn from labels how to correct a result, and which question is expected to gain most.

An answer is worth something in two ways. It settles its own decision. And it narrows the posterior of the correction,
so that fewer of the other decisions fall on the wrong side of the cut-off. Both are counted in pairs of rows.
With `importance`, questions simply go by how much of it is expected to be in the wrong place.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import UNSAID, Decisions, Linkage
from .._core.arrays import Array
from .._core.labels import EXAMPLE
from .._core.pairs import Pairs
from .._model import WRONG_ANSWERS, Correction, Examples, Features, Labels, Posterior, logistic, logit, predictive
from .questions import both_ends, doubtful, settled

_POOL = 5000  # Questions are chosen among so many decisions, which stand for the rest.
_MOST_CHOSEN = 300  # In a larger batch, the rest are simply the candidates nearest to the cut-off.
_BATCH = 20  # The gain from more answers is that from so many.
# What an answer teaches adds up with later answers, and what it settles does not, so that counts for less.
_OWN_SHARE = 0.15
_LEAST_STAKE = 1e-9  # Of the largest. Rows of no importance come last, but still have an order.
_DOUBTFUL = 0.1  # A decision is in doubt if it is at least this likely to go the other way.
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread evenly, however many are taken.


class Pool(NamedTuple):
    """A sample of the decisions, the weightiest first."""

    at: Array  # The typical candidate of each.
    stakes: Array  # The pairs of rows that it joins, or its share of the importance.
    stands_for: Array  # How many decisions, itself included.
    log_odds: Array
    features: Array


class Question(NamedTuple):
    """A candidate to ask about, and how many more pairs of rows its answer is expected to put right than wrong."""

    at: int
    gain: float


@dataclass(frozen=True)
class Learner:
    """The decisions of a run, and the answers so far. It never changes, and never reads the tables again."""

    linkage: Linkage
    decisions: Decisions
    features: Features
    pool: Pool
    labels: Labels
    examples: Examples  # For the same labels.
    stakes: Array | None  # How much of the importance each decision puts at stake, if there is any.
    skipped: tuple[int, ...] = ()  # Candidates on which the judge could not tell.

    @classmethod
    def of(cls, linkage: Linkage, importance: Array | None = None) -> "Learner":
        """Start from a run and its labels, and the importance of each left row."""
        found, scored = linkage.decisions, linkage.scored
        stakes = None if importance is None else found.stakes(scored, importance)
        sizes = found.pairs if stakes is None else stakes / (stakes.max(initial=0) or 1) + _LEAST_STAKE
        chosen, stands_for = _sample(linkage, found, sizes)
        at = found.typical[chosen]
        probability, terms = found.probability[at], linkage.prediction.terms[at]
        features = Features.of(terms, stands_for * probability * (1 - probability), scored.gives_clusters)
        pool = Pool(at, sizes[chosen], stands_for, logit(probability), features.matrix(terms))
        examples = _examples(linkage, found, features, scored.labels, scored.labelled.asked)
        if len((drawn := Labels.among(linkage.evidence, linkage.said.take(linkage.said.are_of(EXAMPLE)))).at):
            more = _examples(linkage, found, features, drawn, asked=np.ones(len(drawn.at), bool))
            examples = Examples(*map(np.concatenate, zip(examples, more, strict=True)))
        return cls(linkage, found, features, pool, scored.labels, examples, stakes)

    def answered(self, at: int, match: bool | None) -> "Learner":
        """Add the answer to a question."""
        if match is None:
            return replace(self, skipped=(*self.skipped, at))
        label = Labels(np.array([at]), np.array([match]))
        new = _examples(self.linkage, self.decisions, self.features, label, asked=np.ones(1, bool))
        labels = Labels(np.append(self.labels.at, at), np.append(self.labels.match, match))
        examples = Examples(*map(np.concatenate, zip(self.examples, new, strict=True)))
        return replace(self, labels=labels, examples=examples)

    @cached_property
    def posterior(self) -> Posterior:
        """What the answers say of the correction."""
        return Posterior.of(self.examples)

    def correction(self) -> Correction:
        """Return what the answers have taught. It is empty if they cannot be trusted to teach."""
        if not self.posterior.mean.any():
            return Correction()
        gain = sum(question.gain for question in islice(self._questions(), _BATCH)) / self._true_pairs()
        return Correction(
            self.features.coefficients(self.posterior.mean), self.examples.limits(), round(float(gain), 4)
        )

    def accepted(self) -> float:
        """Estimate how many of the decisions are a yes, given the answers so far."""
        pool, deciding = self.pool, self.decisions.deciding
        is_yes = logistic(pool.log_odds + pool.features @ self.posterior.mean) >= self.linkage.scored.cutoff
        is_asked = np.isin(deciding[pool.at], deciding[self.labels.at])
        return float(pool.stands_for @ (is_yes & ~is_asked) + self.labels.match.sum())

    def most_gain(self) -> float:
        """Estimate at once the most F1 that twenty more answers add: as if each gained as much as the next."""
        return _BATCH * sum(question.gain for question in islice(self._questions(), 1)) / self._true_pairs()

    def stakes_of(self, at: Array | slice) -> Array | None:
        """Return how much of the importance is at stake in some candidates."""
        if self.stakes is None:
            return None
        stakes = np.zeros(len(self.linkage.scored.pairs.i))
        stakes[: len(self.decisions.deciding)] = np.append(self.stakes, 0)[self.decisions.deciding]
        return stakes[at]

    def importance_in_doubt(self) -> float:
        """Estimate how much of the importance hangs on open decisions that may well go the other way."""
        pool, scored, stakes = self.pool, self.linkage.scored, self.stakes_of(self.pool.at)
        assert stakes is not None
        chances = logistic(pool.log_odds + pool.features @ self.posterior.mean)
        is_doubtful = self._is_open() & (np.minimum(chances, 1 - chances) >= _DOUBTFUL)
        in_doubt = pd.Series(stakes * pool.stands_for * is_doubtful)
        # A left row's amount counts once, however many candidates it has.
        return float((in_doubt if scored.gives_clusters else in_doubt.groupby(scored.pairs.i[pool.at]).max()).sum())

    def _true_pairs(self) -> float:
        pool = self.pool
        chances = logistic(pool.log_odds + pool.features @ self.posterior.mean)
        return max(float((pool.stakes * pool.stands_for) @ chances), 1)

    def best(self, count: int) -> Array:
        """Return the candidates to ask about. With `min_score`, answers teach nothing, so the closest calls."""
        scored = self.linkage.scored
        most = min(count, _MOST_CHOSEN) if scored.limits.min_score is None else 0
        chosen = np.array([question.at for question in islice(self._questions(), most)], int)
        if len(chosen) == count:
            return chosen
        without = np.array([*chosen, *self.skipped, *np.flatnonzero(self._is_corrected(slice(None)))], int)
        return np.concatenate(
            [chosen, doubtful(scored, self.labels, count - len(chosen), without, self.stakes_of(slice(None)))]
        )

    def _questions(self) -> Iterator[Question]:
        """Yield the open decisions, the best first. Each is chosen as if those before it had been answered."""
        pool, posterior, cutoff = self.pool, self.posterior, float(np.clip(self.linkage.scored.cutoff, 0.01, 0.99))
        expected = pool.log_odds + pool.features @ posterior.mean
        spread = pool.features @ posterior.covariance[0] / np.sqrt(posterior.covariance[0, 0])
        ends, is_open = both_ends(self.linkage.scored, pool.at), self._is_open()
        is_live, is_fresh = is_open & ~self._is_outbid(ends), np.ones(len(ends), bool)
        if self.stakes is not None:
            mistakes = pool.stakes * _own_costs(logistic(expected), cutoff)[0] * is_live
            order = np.argsort(-mistakes.astype(np.float32), kind="stable")
            yield from (Question(int(pool.at[at]), float(mistakes[at])) for at in order[is_open[order]])
            return
        for turn in range(is_open.sum()):
            # Those answers are unknown, so each question of a batch supposes another likely value of the constant.
            log_odds = expected + spread * NormalDist().inv_cdf((0.5 + turn * _GOLDEN_RATIO) % 1)
            mistakes, risk = (pool.stakes * costs for costs in _own_costs(logistic(log_odds), cutoff))
            taught = _teaching(pool.features, posterior, log_odds, cutoff, is_live * pool.stakes * pool.stands_for)
            among = next(mask for mask in (is_live & is_fresh, is_live, is_open) if mask.any())
            gain = np.where(among, mistakes + taught - risk, -np.inf)
            value = gain - (1 - _OWN_SHARE) * mistakes
            if value.max() <= 0:  # Little is left to teach, so settle the costliest decision and not the safest.
                value = gain
            best = int(np.argmax(value.astype(np.float32)))  # Rounding errors must not break ties.
            yield Question(int(pool.at[best]), float(is_live[best] * max(gain[best], 0)))
            is_open[best] = is_live[best] = False
            is_fresh &= ~np.isin(ends, ends[best]).any(axis=1)
            posterior = posterior.after_asking(pool.features[best], log_odds[best])

    def _is_open(self) -> Array:
        """Mark the decisions of the pool that have not been asked about, and do not follow from the answers."""
        deciding, asked = self.decisions.deciding, np.array([*self.labels.at, *self.skipped], int)
        is_asked = np.isin(deciding[self.pool.at], deciding[asked])
        return np.asarray(
            ~is_asked & ~settled(self.linkage.scored, self.labels, self.pool.at) & ~self._is_corrected(self.pool.at)
        )

    def _is_corrected(self, at: Array | slice) -> Array:
        """Mark those of some candidates on which a correction leaves nothing to ask."""
        return np.asarray(self.linkage.verdicts(_first_rows(self.linkage, at)) != UNSAID)

    def drawn_from_corrections(self) -> Labels:
        """Return a typical candidate for each decision that the corrections settle, the most telling first."""
        found = self.decisions
        verdicts, log_odds = (
            self.linkage.verdicts(_first_rows(self.linkage, found.typical)),
            logit(found.probability[found.typical]),
        )
        lead = (log_odds - logit(np.array(self.linkage.model.cutoff))) * (2 * verdicts - 1)
        settled_ones = np.flatnonzero(verdicts != UNSAID)
        best = settled_ones[np.argsort(lead[settled_ones], kind="stable")[:_MOST_CHOSEN]]
        return Labels(found.typical[best], verdicts[best] == 1)

    def _is_outbid(self, ends: Array) -> Array:
        """Mark the pairs with a record whose partner is known, on a side that seems to have only one."""
        exclusive = list(self.linkage.model.relationship)
        taken = both_ends(self.linkage.scored, self.labels.at[self.labels.match])
        return np.asarray(np.isin(ends[:, exclusive], taken[:, exclusive]).any(axis=1))


def _first_rows(linkage: Linkage, at: Array | slice) -> Pairs:
    pairs, tables = linkage.scored.pairs, linkage.scored.tables
    return tables.left.first_rows[pairs.i[at]], tables.right.first_rows[pairs.j[at]]


def _own_costs(chance: Array, cutoff: float) -> tuple[Array, Array]:
    """Return the expected cost of deciding a pair without an answer, and that of obeying one that may be wrong."""
    if_apart, if_joined = chance * (1 - cutoff), (1 - chance) * cutoff
    # A label is obeyed even if it is wrong, so a question on a sure and large merge is a risk.
    return np.minimum(if_apart, if_joined), WRONG_ANSWERS * np.abs(if_apart - if_joined)


def _teaching(features: Array, posterior: Posterior, log_odds: Array, cutoff: float, stakes: Array) -> Array:
    """Return how many pairs the answer on each decision is expected to put right among all the others.

    Doubt about the correction makes a decision's log odds normal. The expected cost of that grows with their
    variance, at a rate that follows their density at the cut-off. An answer takes a known part of each variance away.
    """
    shifts = features @ posterior.covariance
    variance = (shifts * features).sum(axis=1)
    density = np.exp(-((log_odds - logit(np.array(cutoff))) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    cost_of_variance = features.T * (stakes * cutoff * (1 - cutoff) * density / 2) @ features
    _, information = predictive(log_odds, variance)
    return np.asarray((shifts @ cost_of_variance * shifts).sum(axis=1) * information)


def _sample(linkage: Linkage, found: Decisions, stakes: Array) -> tuple[Array, Array]:
    """Draw the large and doubtful decisions first, and say how many each stands for: priority sampling, by content."""
    evidence, at = linkage.evidence, found.typical
    weight = stakes / np.cosh(logit(found.probability[at]) / 2)
    mine, theirs = evidence.tables.left.fingerprints[evidence.i[at]], evidence.tables.right.fingerprints[evidence.j[at]]
    contents = pd.util.hash_array(mine + theirs if evidence.one_table else mine + pd.util.hash_array(theirs))
    priority = weight / ((contents + 1.0) / 2**64)
    order = np.argsort(-priority, kind="stable")[: np.count_nonzero(priority)]
    threshold = priority[order[_POOL]] if len(order) > _POOL else 0
    return order[:_POOL], np.maximum(threshold / weight[order[:_POOL]], 1)


def _examples(linkage: Linkage, found: Decisions, features: Features, labels: Labels, asked: Array) -> Examples:
    matrix = features.matrix(linkage.prediction.terms[labels.at])
    chances = np.array([found.probability[labels.at], linkage.prediction.label_free[labels.at]])
    was_right = ((chances >= linkage.model.cutoff) == labels.match).all(axis=0)
    return Examples(matrix, logit(chances[0]), labels.match, was_right, asked, _weights(linkage, labels, asked))


def _weights(linkage: Linkage, labels: Labels, asked: Array) -> Array:
    """Let like labels that the user gave one record count as one. "This row is none of those six" is one judgement."""
    kinds = 2 * both_ends(linkage.scored, labels.at[~asked]).astype(np.int64) + labels.match[~asked, None]
    _, kind, counts = np.unique(kinds.ravel(), return_inverse=True, return_counts=True)
    weights = np.ones(len(asked))
    weights[~asked] = 1 / counts[kind].reshape(-1, 2).max(axis=1)
    return weights
