"""The whole stage: from a model's probabilities to links and clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._blocking import copied_records
from .._compare import Evidence, compare_pairs
from .._core.arrays import Array
from .._core.pairs import NO_LABELS, LabelledPairs, Pairs
from .._core.work import Work
from .._model import Labels, Model, Prediction, calibration
from .clusters import Entities, entities
from .estimates import Estimates, estimates, of_clusters
from .limits import LinkLimits
from .links import link_between, links
from .scored import Links, ScoredPairs


@dataclass(frozen=True)
class Linkage:
    """The scored pairs of one run and where they came from. It remembers the results that are dear to make."""

    model: Model
    evidence: Evidence
    prediction: Prediction
    scored: ScoredPairs

    @property
    def doubt(self) -> str | None:
        """The model's doubt, unless the user lets the score decide."""
        return self.model.doubt if self.scored.limits.min_score is None else None

    @cached_property
    def links(self) -> Links:
        """The linked rows."""
        return links(self.scored)

    def link(self, i: int, j: int) -> Links:
        """Return the link between two rows, or none. In one table `i` is the later row."""
        return link_between(self.scored, i, j, lambda: self.links)

    @cached_property
    def entities(self) -> Entities:
        """The clusters of one table, their ids, and what became of the earlier ones."""
        return entities(self.scored)

    @property
    def clusters(self) -> Array:
        """The cluster of each row of one table, numbered in order of first appearance."""
        return self.entities.clusters

    @cached_property
    def estimates(self) -> Estimates:
        """The number of links, and the precision and recall of the result: in one table, of its clusters."""
        found = estimates(self.scored, lambda: self.links)
        found = of_clusters(found, self.scored, self.clusters) if self.scored.gives_clusters else found
        return found._replace(recall=float(self.calibrated(np.array(found.recall))))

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
    scored = ScoredPairs(pairs, labels, cutoff, evidence.tables, limits, labelled, given)
    return Linkage(model, evidence, prediction, scored)


def rejudge(linkage: Linkage, pairs: Pairs, work: Work) -> Linkage:
    """Score other sorted, distinct pairs of the same records, as if those had been the candidates."""
    scored = linkage.scored
    evidence = compare_pairs(scored.tables, pairs, work)
    prediction = linkage.model.predict(evidence, Labels.among(evidence, scored.labelled))
    return resolve(evidence, linkage.model, prediction, scored.limits, scored.labelled, scored.given)


def _with_copies(pairs: Links, evidence: Evidence, model: Model, labels: Labels) -> Links:
    """Make the equal rows of one table sure links, and add a pair for each record that has copies."""
    # Copies are two records only because one is labelled. They match, unless a label says otherwise.
    mine, theirs = evidence.tables.left.fingerprints[pairs.i], evidence.tables.left.fingerprints[pairs.j]
    probability = np.where((mine == theirs) & (mine != 0), 1, pairs.probability)
    probability[labels.at] = labels.match
    own = copied_records(evidence.tables)
    copies = Links(own, own, _filled(model.score(evidence.on((own, own)))), np.ones(len(own)))
    return Links(*map(np.concatenate, zip(pairs._replace(probability=probability), copies, strict=True)))


def _filled(scores: Array) -> Array:
    """Return the scores, with 0 where there is nothing to compare."""
    return np.nan_to_num(scores) if np.isnan(scores).any() else scores
