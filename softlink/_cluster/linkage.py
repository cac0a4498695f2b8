"""The whole stage: from a model's probabilities to links and clusters."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._compare import Evidence, compare_pairs
from .._core.arrays import Array, best_in_groups
from .._core.pairs import EXAMPLE, EXCLUSIVE, NO_LABELS, LabelledPairs, Pairs, distinct_pairs, from_keys, pair_keys
from .._core.work import Work, once
from .._model import Labels, Model, Prediction, calibration
from .._records import OnTables, Table, as_written
from .._search import copied_records
from ..measures._measure import ratio
from .average_linkage import crowding, large_clusters
from .clusters import Entities, corrected_entities, entities
from .corrections import UNSAID, Constraints, corrected_links, pair_verdicts, statements
from .decisions import Decisions, decisions
from .links import link_between, links
from .scored import LinkLimits, Links, ScoredPairs, row_counts

# What the probabilities say of the result as a whole.

# A side still counts as having one partner if at most this share of its linked rows has more.
_EXCEPTIONS = 0.05


class Estimates(NamedTuple):
    """The number of links, and the precision and recall that their probabilities imply."""

    links: int
    precision: float
    recall: float


def estimates(scored: ScoredPairs, links: Links | None) -> Estimates:
    """Estimate precision and recall, given the `links` if they are not simply the accepted candidates."""
    counts, probability = row_counts(scored), scored.pairs.probability
    if links is not None:
        count, hits = len(links.i), links.probability.sum()
    else:
        accepted = scored.accepted()
        count, hits = counts[accepted].sum(), (counts * probability)[accepted].sum()
    at = _best_for_entities(scored) if scored.links_entities else slice(None)
    expected = counts[at] @ probability[at]
    precision = float(hits / count) if count else np.nan
    return Estimates(int(count), precision, float(min(hits / expected, 1)) if expected else np.nan)


def _best_for_entities(scored: ScoredPairs) -> Array:
    """Return the places of each left record's best candidates, one for each entity of the right table."""
    pairs, entities = scored.pairs, scored.right.entities
    return best_in_groups(pair_keys(pairs.i, pairs.j if entities is None else entities[pairs.j]), pairs.probability)


def of_clusters(of_links: Estimates, scored: ScoredPairs, cluster_of_row: Array) -> Estimates:
    """Estimate the precision and recall of all pairs of rows that share a cluster.

    Few of those were candidates, so the links within a cluster speak for all its pairs. And a candidate
    that two clusters keep apart stands for as many pairs as a candidate within them does.
    """
    table, pairs, counts = scored.left, scored.pairs, row_counts(scored)
    sizes = np.bincount(cluster_of_row).astype(float)
    held = sizes * (sizes - 1) / 2
    a, b = (cluster_of_row[table.first_rows[records]] for records in pairs[:2])
    linked = (a == b) * scored.accepted() * counts
    weights = np.bincount(a, linked, len(sizes))
    hits = held @ np.where(weights > 0, ratio(np.bincount(a, linked * pairs.probability, len(sizes)), weights), 1)
    reach = np.sqrt(np.maximum(ratio(held, weights), 1))
    missed = ((a != b) * counts * pairs.probability) @ (reach[a] * reach[b])
    precision = float(hits / held.sum()) if held.any() else np.nan
    return Estimates(of_links.links, precision, float(hits / (hits + missed)) if hits + missed else np.nan)


def observed_relationship(scored: ScoredPairs) -> str:
    """Return the relationship that was asked for, or else the one that nearly all links keep."""
    tables = scored.tables
    if scored.limits.relationship != "auto":
        return scored.limits.relationship
    if tables.one_table:
        return "m:m"
    pairs = scored.pairs.take(scored.accepted())
    partners = _partners(pairs.i, pairs.j, tables.right), _partners(pairs.j, pairs.i, tables.left)
    single = tuple(bool((count > 1).sum() <= _EXCEPTIONS * (count > 0).sum()) for count in partners)
    return next(name for name, exclusive in EXCLUSIVE.items() if exclusive == single)


def _partners(own: Array, other: Array, table: Table) -> Array:
    """Count each record's partners in the `table` of the other ends. An entity of `same_if` is one."""
    at = slice(None) if table.entities is None else best_in_groups(pair_keys(own, table.entities[other]))
    return np.bincount(own[at], table.choices[other[at]])


@dataclass(frozen=True)
class Linkage(OnTables):
    """The scored pairs of one run and where they came from. It remembers the results that are dear to make."""

    model: Model
    evidence: Evidence
    prediction: Prediction
    scored: ScoredPairs
    said: LabelledPairs  # The labels that `scored` holds, and those of the user's actions.
    earlier: "Linkage | None" = None  # The same run with less said. What has not changed since is not made again.

    @property
    def limits(self) -> LinkLimits:
        """The limits on links."""
        return self.scored.limits

    @property
    def doubt(self) -> str | None:
        """The model's doubt, unless the user lets the score decide."""
        return self.model.doubt if self.limits.min_score is None else None

    @property
    def untaught(self) -> "Linkage":
        """The run before any answers to questions, and before labels taught the model."""
        return self if self.earlier is None else self.earlier.untaught

    @property
    def uncorrected(self) -> "Linkage":
        """The run as the model and the answers leave it."""
        return self.earlier if self.earlier is not None and self.earlier.scored is self.scored else self

    def corrected(self, said: LabelledPairs) -> "Linkage":
        """Return the run with other corrections. The rest of what is `said` must be as it was."""
        return replace(self, said=said, earlier=self.uncorrected)

    @property
    def has_corrections(self) -> bool:
        """Whether anything is laid over the model's result."""
        return bool(len(self.said.corrections.match))

    def verdicts(self, rows: Pairs) -> Array:
        """Return what the corrections say of some pairs of rows: True, False or `UNSAID`."""
        if self.scored.gives_clusters and self.has_corrections:
            return self._constraints().verdicts(rows)
        return pair_verdicts(rows, self.said.corrections, self.limits.exclusive)

    @once
    def _constraints(self) -> Constraints:
        return Constraints(statements(self.said.corrections, self.left.rows))

    @once
    def links(self) -> Links:
        """Return the linked rows."""
        if self.uncorrected is self:
            return links(self.scored)
        return self._corrected_links(self.uncorrected.links()) if self.has_corrections else self.uncorrected.links()

    def _corrected_links(self, found: Links) -> Links:
        corrections, tables = self.said.corrections, self.tables
        accepted = self._sure(distinct_pairs(*corrections.take(corrections.match).rows, tables.one_table))
        return corrected_links(found, self.verdicts(found[:2]), accepted)

    def _sure(self, rows: Pairs) -> Links:
        """Return pairs of rows as certain links, whether or not they were candidates."""
        keys, of_pair = np.unique(pair_keys(*self.tables.record_pairs(rows)), return_inverse=True)
        scores = _filled(self.model.score(self.evidence.on(from_keys(keys))))
        return Links(*rows, scores[of_pair], np.ones(len(of_pair)))

    def link(self, i: int, j: int) -> Links:
        """Return the link between two rows, or none. In one table `i` is the later row."""
        rows = np.array([i], np.int32), np.array([j], np.int32)
        if (verdict := self.verdicts(rows)) != UNSAID:
            return self._sure(rows).take(verdict == 1)
        return link_between(self.scored, i, j, self.links)

    @once
    def entities(self) -> Entities:
        """Return the clusters of one table, their ids, and what became of the earlier ones."""
        if self.uncorrected is self:
            return entities(self.scored)
        found, binding = self.uncorrected.entities(), self.said.take(~self.said.are_of(EXAMPLE))
        return corrected_entities(found, binding, self.scored) if self.has_corrections else found

    @once
    def decisions(self) -> Decisions:
        """Return the yes-or-no decisions of which the result is made."""
        if self.earlier is not None and self.earlier.evidence is self.evidence:
            return self.earlier.decisions()
        return decisions(self.scored, self.prediction.label_free)

    @once
    def crowding(self) -> Array:
        """Return, for each record of one table, the size of the largest cluster that crowds its candidates, or 0."""
        return crowding(self.evidence, large_clusters(self.evidence, self.prediction.probability, self.model.cutoff))

    def ids(self) -> Array:
        """Return the lasting id of each row of one table."""
        return self.entities().ids

    def clusters(self) -> Array:
        """Return the cluster of each row of one table, numbered in order of first appearance."""
        return self.entities().clusters

    def written(self, ids: Array) -> Array:
        """Return some ids of entities as the user knows them, which may be as text."""
        previous = self.left.previous
        return as_written(ids, previous and previous.texts)

    @once
    def estimates(self) -> Estimates:
        """Return the number of links, and the precision and recall of the result: in one table, of its clusters."""
        found = estimates(self.scored, self.links() if self.lists_links else None)
        found = of_clusters(found, self.scored, self.clusters()) if self.scored.gives_clusters else found
        return found._replace(recall=float(self.calibrated(np.array(found.recall))))

    @property
    def lists_links(self) -> bool:
        """Whether the candidates that are good enough do not tell what the links are."""
        return self.scored.caps_partners or (self.has_corrections and not self.scored.gives_clusters)

    def calibrated(self, recall: Array) -> Array:
        """Allow for the links that tables unlike those of training miss beyond what their probabilities say."""
        if self.model.gain is not None:  # Answers have done the calibrating.
            return recall
        factor = calibration()["misses in one table" if self.evidence.one_table else "misses in two tables"]
        return np.asarray(recall / (recall + factor * (1 - recall)))


def resolve(
    evidence: Evidence,
    model: Model,
    prediction: Prediction,
    limits: LinkLimits,
    labelled: LabelledPairs = NO_LABELS,
    given: Pairs | None = None,
) -> Linkage:
    """Put a prediction under the limits and the labels. The result gives links and clusters when asked.

    `given` are the user's own candidates, as pairs of rows.
    """
    labels = Labels.among(evidence, labelled)
    pairs = Links(evidence.i, evidence.j, _filled(prediction.score), prediction.probability)
    if evidence.one_table:
        pairs = _with_copies(pairs, evidence, model, labels)
    is_cut_by_user = limits.min_probability is not None or limits.min_score is not None
    cutoff = (limits.min_probability or 0.0) if is_cut_by_user else model.cutoff
    scored = ScoredPairs(evidence.tables, pairs, labels, cutoff, limits, labelled, given)
    return Linkage(evidence.tables, model, evidence, prediction, scored, labelled)


def rejudge(linkage: Linkage, pairs: Pairs, work: Work) -> Linkage:
    """Score other sorted, distinct pairs of the same records, as if those had been the candidates."""
    scored = linkage.scored
    evidence = compare_pairs(scored.tables, pairs, work)
    prediction = linkage.model.predict(evidence, Labels.among(evidence, scored.labelled))
    return resolve(evidence, linkage.model, prediction, scored.limits, scored.labelled, scored.given)


def _with_copies(pairs: Links, evidence: Evidence, model: Model, labels: Labels) -> Links:
    """Make the equal rows of one table sure links, and add a pair for each record that has copies."""
    # Copies are two records only because one is labelled. They match, unless a label says otherwise.
    mine, theirs = evidence.left.fingerprints[pairs.i], evidence.left.fingerprints[pairs.j]
    probability = np.where((mine == theirs) & (mine != 0), 1, pairs.probability)
    probability[labels.at] = labels.match
    own = copied_records(evidence.tables)
    copies = Links(own, own, _filled(model.score(evidence.on((own, own)))), np.ones(len(own)))
    return Links(*map(np.concatenate, zip(pairs._replace(probability=probability), copies, strict=True)))


def _filled(scores: Array) -> Array:
    """Return the scores, with 0 where there is nothing to compare."""
    return np.nan_to_num(scores) if np.isnan(scores).any() else scores
