"""Learn from labels how to correct a result, and which question is expected to gain most.

An answer is worth something in two ways. It settles its own decision. And it narrows the posterior of the correction,
so that fewer of the other decisions fall on the wrong side of the cut-off. Both are counted in pairs of rows.
With `importance`, questions simply go by how much of it is expected to be in the wrong place.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import UNSAID, Decisions, Linkage, ScoredPairs
from .._core.arrays import Array
from .._core.pairs import EXAMPLE, Pairs, components, pair_keys
from .._core.work import once
from .._model import WRONG_ANSWERS, Correction, Examples, Features, Labels, Posterior, logistic, logit, predictive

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
        found, scored = linkage.decisions(), linkage.scored
        stakes = None if importance is None else found.stakes(scored, importance)
        sizes = found.pairs if stakes is None else stakes / (stakes.max(initial=0) or 1) + _LEAST_STAKE
        chosen, stands_for = _sample(linkage, found, sizes)
        at = found.typical[chosen]
        probability, terms = found.probability[at], linkage.prediction.terms.matrix()[at]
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

    @once
    def posterior(self) -> Posterior:
        """Return what the answers say of the correction."""
        return Posterior.of(self.examples)

    def correction(self) -> Correction:
        """Return what the answers have taught. It is empty if they cannot be trusted to teach."""
        if not self.posterior().mean.any():
            return Correction()
        gain = sum(question.gain for question in islice(self._questions(), _BATCH)) / self._true_pairs()
        return Correction(
            self.features.coefficients(self.posterior().mean), self.examples.limits(), round(float(gain), 4)
        )

    def accepted(self) -> float:
        """Estimate how many of the decisions are a yes, given the answers so far."""
        pool, deciding = self.pool, self.decisions.deciding
        is_yes = logistic(pool.log_odds + pool.features @ self.posterior().mean) >= self.linkage.scored.cutoff
        is_asked = np.isin(deciding[pool.at], deciding[self.labels.at])
        return float(pool.stands_for @ (is_yes & ~is_asked) + self.labels.match.sum())

    def most_gain(self) -> float:
        """Estimate at once the most F1 that twenty more answers add: as if each gained as much as the next."""
        return _BATCH * sum(question.gain for question in islice(self._questions(), 1)) / self._true_pairs()

    def stakes_of(self, at: Array | slice) -> Array | None:
        """Return how much of the importance is at stake in some candidates."""
        if self.stakes is None:
            return None
        stakes = np.zeros(self.linkage.scored.size)
        stakes[: len(self.decisions.deciding)] = np.append(self.stakes, 0)[self.decisions.deciding]
        return stakes[at]

    def importance_in_doubt(self) -> float:
        """Estimate how much of the importance hangs on open decisions that may well go the other way."""
        pool, scored, stakes = self.pool, self.linkage.scored, self.stakes_of(self.pool.at)
        assert stakes is not None
        chances = logistic(pool.log_odds + pool.features @ self.posterior().mean)
        is_doubtful = self._is_open() & (np.minimum(chances, 1 - chances) >= _DOUBTFUL)
        in_doubt = pd.Series(stakes * pool.stands_for * is_doubtful)
        # A left row's amount counts once, however many candidates it has.
        return float((in_doubt if scored.gives_clusters else in_doubt.groupby(scored.pairs.i[pool.at]).max()).sum())

    def _true_pairs(self) -> float:
        pool = self.pool
        chances = logistic(pool.log_odds + pool.features @ self.posterior().mean)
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
        pool, posterior, cutoff = self.pool, self.posterior(), float(np.clip(self.linkage.scored.cutoff, 0.01, 0.99))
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
        verdicts = self.linkage.verdicts(_first_rows(self.linkage, found.typical))
        log_odds = logit(found.probability[found.typical])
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
    pairs, tables = linkage.scored.pairs, linkage.tables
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
    mine, theirs = evidence.left.fingerprints[evidence.i[at]], evidence.right.fingerprints[evidence.j[at]]
    contents = pd.util.hash_array(mine + theirs if evidence.one_table else mine + pd.util.hash_array(theirs))
    priority = weight / ((contents + 1.0) / 2**64)
    order = np.argsort(-priority, kind="stable")[: np.count_nonzero(priority)]
    threshold = priority[order[_POOL]] if len(order) > _POOL else 0
    return order[:_POOL], np.maximum(threshold / weight[order[:_POOL]], 1)


def _examples(linkage: Linkage, found: Decisions, features: Features, labels: Labels, asked: Array) -> Examples:
    matrix = features.matrix(linkage.prediction.terms.matrix()[labels.at])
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


# Which pairs are still open to a label, and what to show beside them.


def doubtful(scored: ScoredPairs, labels: Labels, count: int, without: Array, stakes: Array | None) -> Array:
    """Return the open candidates nearest to the cut-off, by their `stakes`, each record once while others are left."""
    distance = np.abs(_clearance(scored))
    order = np.argsort(distance, kind="stable") if stakes is None else np.lexsort((distance, -stakes * _risk(distance)))
    order = order[~settled(scored, labels, order) & ~np.isin(order, without)][: 3 * count]
    again = pd.Index(both_ends(scored, order).ravel()).duplicated().reshape(-1, 2).any(axis=1)
    return np.asarray(order[np.argsort(again, kind="stable")[:count]])


def _risk(distance: Array) -> Array:
    """Return roughly how likely a pair is to be on the wrong side of the cut-off."""
    return np.asarray(np.maximum(0.5 - distance, 0))


def best_rivals(scored: ScoredPairs, at: Array) -> tuple[Array, Array]:
    """Return the likeliest other candidate of either record of some pairs, or -1, and which of its ends is new."""
    pairs, ends = scored.pairs, both_ends(scored, slice(None))
    near = np.flatnonzero(np.isin(ends, ends[at]).any(axis=1) & (ends[:, 0] != ends[:, 1]))
    near = near[np.lexsort((-pairs.score[near], -pairs.probability[near]))]
    # A record's best two candidates are enough, as only one of them can be the pair itself.
    held = pd.DataFrame({"record": ends[near].ravel(), "rival": near.repeat(2), "new_end": np.tile([1, 0], len(near))})
    asked = pd.DataFrame({"record": ends[at].ravel(), "pair": at.repeat(2)})
    met = held.groupby("record").head(2).reset_index(names="rank").merge(asked, on="record").sort_values("rank")
    best = met[met["rival"] != met["pair"]].drop_duplicates("pair").set_index("pair").reindex(at, fill_value=-1)
    return best["rival"].to_numpy(), best["new_end"].to_numpy()


def both_ends(scored: ScoredPairs, at: Array | slice) -> Array:
    """Return the two records of some candidates, numbered through both tables."""
    pairs, tables = scored.pairs, scored.tables
    return np.column_stack([pairs.i[at], pairs.j[at] + (0 if tables.one_table else tables.left.size)])


def settled(scored: ScoredPairs, labels: Labels, at: Array) -> Array:
    """Mark those of some candidates that need no asking: copies, one entity, and what follows from the labels."""
    tables, matches = scored.tables, np.flatnonzero(labels.match)
    records = scored.pairs.take(np.concatenate([labels.at, at]))[:2]  # The labelled ones come first.
    is_settled = tables.are_same(*records)
    for own, exclusive in zip(records, scored.limits.exclusive, strict=True):
        if exclusive:  # A row that has its one partner can have no other.
            is_settled |= np.isin(own, own[matches])
    # A labelled row is a record of its own, but to ask about its copy is to ask again.
    contents = np.concatenate([tables.left.fingerprints[records[0]], tables.right.fingerprints[records[1]]])
    i, j = np.split(pd.factorize(contents)[0], 2)
    if tables.one_table:
        # Rows that answers join are one thing, and an answer about one of them is about all.
        thing = components(len(contents), (i[matches], j[matches]))
        i, j = np.maximum(thing[i], thing[j]), np.minimum(thing[i], thing[j])
        is_settled |= i == j
    keys = pair_keys(i, j)
    return np.asarray(is_settled | np.isin(keys, keys[: len(labels.at)]))[len(labels.at) :]


def _clearance(scored: ScoredPairs) -> Array:
    """Return how far each candidate is above the limits that decide, or below them."""
    pairs, limits = scored.pairs, scored.limits
    above_cutoff = pairs.probability - scored.cutoff
    if limits.min_score is None:
        return above_cutoff
    above_score = pairs.score - limits.min_score
    return above_score if limits.min_probability is None else np.minimum(above_score, above_cutoff)
