"""One pass over prepared tables: candidates, their verdict, and from it links or clusters of rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._candidates import Pairs, distinct_pairs, expand, pair_keys
from .._decide.clusters import cluster
from .._decide.labelled import Known
from .._decide.links import EXCLUSIVE, Exclusive, choose, uncontested
from .._decide.verdict import Model, Verdict
from .._runtime.arrays import Array, locate, ranks_within
from .options import RELATIONSHIPS
from .side import Runner
from .tables import Tables


class Links(NamedTuple):
    """Pairs of positions, of rows or of records."""

    i: Array
    j: Array
    score: Array
    probability: Array

    def take(self, at: Array) -> "Links":
        """Keep some of the pairs."""
        return Links(*(values[at] for values in self))


@dataclass(frozen=True)
class Hints:
    """What the user says about pairs of rows: the candidates, if given, and the labels."""

    given: Pairs | None
    labelled: Pairs
    match: Array


def _both(some: Pairs, more: Pairs) -> Pairs:
    return np.concatenate([some[0], more[0]]), np.concatenate([some[1], more[1]])


class Run:
    """The verdict on the candidates of two tables, or of one."""

    def __init__(self, tables: Tables, hints: Hints, model: Model, runner: Runner, floor: Array | float = 0.0) -> None:
        self.tables, self.hints, self.runner, self.options = tables, hints, runner, tables.options
        self._floor = floor
        i, j = tables.candidates(runner) if hints.given is None else self._distinct(self.records(hints.given))
        if not (usable := tables.usable(i, j)).all():
            i, j = i[usable], j[usable]
        if len(hints.match):
            i, j = self._distinct(_both((i, j), self.records(hints.labelled)))
        relationship = RELATIONSHIPS[self.options.relationship]
        self.enforced: Exclusive = EXCLUSIVE.get(relationship, (False, False))
        if relationship != "auto":
            model = replace(model, exclusive=self.enforced)
        self.verdict = self.judge(i, j, model)

    def records(self, rows: Pairs) -> Pairs:
        """Return the records of pairs of rows."""
        i, j = self.tables.left.groups[rows[0]], self.tables.right.groups[rows[1]]
        return (np.maximum(i, j), np.minimum(i, j)) if self.tables.within else (i, j)

    def _distinct(self, pairs: Pairs) -> Pairs:
        return distinct_pairs(*pairs, self.tables.within)

    def judge(self, i: Array, j: Array, model: Model) -> Verdict:
        """Compare and judge sorted, distinct pairs of records."""
        known = Known.none()
        if len(self.hints.match):
            at = locate(pair_keys(i, j), pair_keys(*self.records(self.hints.labelled)))
            known = Known(at[at >= 0], self.hints.match[at >= 0])
        evidence = self.tables.evidence(i, j, self.runner, chance=model.agreement is None)
        return Verdict(evidence, model, known, self.options.column_weights(), self.options.classifier, self._floor)

    @cached_property
    def candidates(self) -> Links:
        """The judged pairs of records, then, within one table, each record with copies paired with itself."""
        verdict, side = self.verdict, self.tables.left
        i, j, probability = verdict.contest.evidence.i, verdict.contest.evidence.j, verdict.probability
        if not self.tables.within:
            return Links(i, j, verdict.score, probability)
        # Copies are apart only because one is labelled. They match, unless a label says otherwise.
        probability = np.where((side.prints[i] == side.prints[j]) & (side.prints[i] != 0), 1, probability)
        probability[verdict.known.at] = verdict.known.match
        own = np.flatnonzero((side.copies > 1) & (side.prints != 0)).astype(np.int32)
        score = verdict.contest.agreement.score(self.tables.evidence(own, own, self.runner).similarities)
        parts = (i, own), (j, own), (verdict.score, np.nan_to_num(score)), (probability, np.ones(len(own)))
        return Links(*map(np.concatenate, parts))

    @property
    def cutoff(self) -> float:
        """The lowest probability of a link."""
        if self.options.min_probability is not None:
            return self.options.min_probability
        return self.verdict.cutoff if self.options.min_score is None else 0.0

    def passes(self, score: Array, probability: Array) -> Array:
        """Mark the pairs that are good enough to be links, labels and rivals aside."""
        return np.asarray((probability >= self.cutoff) & (score >= (self.options.min_score or 0)))

    @cached_property
    def _accepted(self) -> Array:
        accepted = self.passes(self.candidates.score, self.candidates.probability)
        accepted[self.verdict.known.at] = self.verdict.known.match
        return accepted

    def rows(self, at: Array, needed_only: bool = False) -> tuple[Links, Array]:
        """Turn some of the candidates into pairs of rows, each with the candidate that it comes from.

        With `needed_only`, leave out the copies that the relationship or `top_k` would drop anyway.
        """
        pairs, tables = self.candidates.take(at), self.tables
        if self.hints.given is None:
            shortcuts = self._shortcuts(pairs) if needed_only else {}
            right = None if tables.within else tables.right.groups
            i, j, source = expand(pairs[:2], tables.left.groups, right, **shortcuts)
        else:
            i, j = self._distinct(_both(self.hints.given, self.hints.labelled))
            source = pd.Index(pair_keys(pairs.i, pairs.j)).get_indexer(pair_keys(*self.records((i, j))))
            i, j, source = i[source >= 0], j[source >= 0], source[source >= 0]
        return Links(i, j, pairs.score[source], self._of_one_copy(pairs)[source]), at[source]

    def _shortcuts(self, pairs: Links) -> dict[str, Any]:
        if not self.enforced[1]:
            return {"most": (None, 1 if self.enforced[0] else self.options.top_k)}
        if self.tables.within:
            return {}
        if not self.enforced[0]:
            return {"most": (1, None)}
        return {"zipped": uncontested(pairs.i, pairs.j)}

    def _of_one_copy(self, pairs: Links) -> Array:
        """Return the probability for one pair of rows: copies split it, where only one can be the partner."""
        if self.tables.within or not any(self.enforced):
            return pairs.probability
        choices = np.stack([self.tables.right.copies[pairs.j], self.tables.left.copies[pairs.i]])
        return np.asarray(pairs.probability / choices[list(self.enforced)].max(axis=0))

    @cached_property
    def links(self) -> Links:
        """The linked rows, in the order of the left table, best link first."""
        options, known = self.options, self.verdict.known
        links, source = self.rows(np.flatnonzero(self._accepted), needed_only=True)
        final = np.isin(source, known.at)
        merit = links.probability if options.min_score is None else links.score

        # Known matches stay whatever the relationship, and use up their rows.
        free = ~final & (links.probability >= (options.min_probability or 0))
        for rows, exclusive in zip(links[:2], self.enforced, strict=True):
            if exclusive:
                free &= ~np.isin(rows, rows[final])
        at = np.flatnonzero(free)
        at = at[choose(links.i[at], links.j[at], merit[at], self.enforced, self.runner.work)]
        at = np.concatenate([np.flatnonzero(final), at])

        at = at[np.lexsort((links.j[at], -links.score[at], -merit[at], ~final[at], links.i[at]))]
        if options.top_k is not None:
            at = at[(ranks_within(links.i[at]) < options.top_k) | final[at]]
        return links.take(at)

    @property
    def relationship(self) -> str:
        """The relationship that was asked for, or else the one that nearly all links keep."""
        if (asked := RELATIONSHIPS[self.options.relationship]) != "auto":
            return asked
        pairs, left, right = self.candidates.take(self._accepted), self.tables.left, self.tables.right
        if self.tables.within:
            return "m:m"
        sides = (pairs.i, right.copies[pairs.j]), (pairs.j, left.copies[pairs.i])
        partners = [np.bincount(records, copies) for records, copies in sides]
        single = tuple(bool((count > 1).sum() <= 0.05 * (count > 0).sum()) for count in partners)
        return next(name for name, exclusive in EXCLUSIVE.items() if exclusive == single)

    def row_pairs(self) -> Array:
        """Return how many links each candidate would give."""
        pairs, tables = self.candidates, self.tables
        if self.hints.given is not None:
            return np.bincount(self.rows(np.arange(len(pairs.i)))[1], minlength=len(pairs.i))
        left, right = tables.left.copies[pairs.i], tables.right.copies[pairs.j]
        if tables.within:
            return np.where(pairs.i == pairs.j, left * (left - 1) // 2, left * right)
        return np.asarray(left * right // (np.stack([right, left])[list(self.enforced)].max(axis=0, initial=1)))

    def estimates(self) -> tuple[int, float, float]:
        """Return the number of links, and the precision and recall that their probabilities imply."""
        counts, probability = self.row_pairs(), self.candidates.probability
        if any(self.enforced) or self.options.top_k:
            count, hits = len(self.links.i), self.links.probability.sum()
        else:  # Without building the links, which may be too many.
            count, hits = counts[self._accepted].sum(), (counts * probability)[self._accepted].sum()
        expected = counts @ probability
        return (
            int(count),
            float(hits / count) if count else np.nan,
            float(min(hits / expected, 1)) if expected else np.nan,
        )

    @cached_property
    def clusters(self) -> Array:
        """The cluster of each row, numbered in order of first appearance."""
        side, hints, pairs = self.tables.left, self.hints, self.candidates
        probability, cutoff = pairs.probability, max(self.cutoff, 1e-9)
        if self.options.min_score is not None:
            probability, cutoff = self._accepted.astype(float), 0.5
        # The nodes are records, unless the user's pairs set copies apart.
        nodes, ends = side.groups, pairs[:2]
        if hints.given is not None:
            links, source = self.rows(np.arange(len(pairs.i)))
            nodes, ends, probability = np.arange(side.rows, dtype=np.int32), links[:2], probability[source]
        i, j = (nodes[rows] for rows in hints.labelled)
        together, apart = (i[hints.match], j[hints.match]), (i[~hints.match], j[~hints.match])
        labels = cluster(int(nodes.max(initial=-1)) + 1, ends, probability, cutoff, together, apart)[nodes]
        blank = (side.prints == 0) & (side.copies > 1)
        return np.asarray(pd.factorize(np.where(blank[side.groups], -1 - np.arange(side.rows), labels))[0], np.int64)

    def centrality(self) -> Array:
        """Return each row's summed score with the rest of its cluster."""
        side, pairs = self.tables.left, self.candidates
        of_record = self.clusters[side.firsts]
        scores = pairs.score * ((of_record[pairs.i] == of_record[pairs.j]) & (pairs.i != pairs.j))
        sums = side.copies - 1.0
        for own, other in ((pairs.i, pairs.j), (pairs.j, pairs.i)):
            sums += np.bincount(own, scores * side.copies[other], side.size)
        return np.asarray(sums.round(9)[side.groups])

    def doubtful(self, count: int) -> Links:
        """Return unlabelled pairs of rows nearest to the cut-off, with no record twice while others are left."""
        evidence = self.verdict.contest.evidence
        pairs = self.candidates.take(np.arange(len(evidence.i)))
        doubt = np.abs(pairs.probability - self.verdict.cutoff)
        order = np.argsort(doubt, kind="stable")
        order = order[~np.isin(order, self.verdict.known.at)][: 3 * count]
        again = pd.Index(self.verdict.contest.graph.ends[:, order].ravel("F")).duplicated().reshape(-1, 2).any(axis=1)
        return self.first_rows(pairs.take(order[np.argsort(again, kind="stable")[:count]]))

    def first_rows(self, pairs: Links) -> Links:
        """Let the first row of each record stand for it."""
        return pairs._replace(i=self.tables.left.firsts[pairs.i], j=self.tables.right.firsts[pairs.j])
