"""The one value from which every result is made."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._api.options import Options
from .._core.arrays import Array
from .._model import Labels
from .._preprocess import Tables
from .._review.hints import Hints


class Links(NamedTuple):
    """Pairs of positions, of rows or of records."""

    i: Array
    j: Array
    score: Array
    probability: Array

    def take(self, at: Array | slice) -> "Links":
        """Keep some of the pairs."""
        return Links(*(values[at] for values in self))


@dataclass(frozen=True)
class ScoredPairs:
    """The candidates of one run, as pairs of records.

    First come those that the model judged, in the order of its evidence. Then, in one table, each
    record with copies is paired with itself.
    """

    pairs: Links
    labels: Labels
    cutoff: float  # The lowest probability of a link, given the options.
    tables: Tables
    hints: Hints

    @property
    def options(self) -> Options:
        """What the user asked for."""
        return self.tables.options

    @property
    def gives_clusters(self) -> bool:
        """Whether the result is clusters: there is one table, and no limit on its links."""
        return self.tables.one_table and self.options.top_k is None and not any(self.options.exclusive)

    def passes(self, score: Array, probability: Array) -> Array:
        """Mark the pairs that are good enough to be links, labels and rivals aside."""
        return np.asarray((probability >= self.cutoff) & (score >= (self.options.min_score or 0)))

    def accepted(self) -> Array:
        """Mark the candidates that are links unless a rival takes their place."""
        accepted = self.passes(self.pairs.score, self.pairs.probability)
        accepted[self.labels.at] = self.labels.match
        return accepted


def score_pairs(
    judged: Links, copies: Links, labels: Labels, cutoff: float, tables: Tables, hints: Hints
) -> ScoredPairs:
    """Put together what the model says, given its cut-off, and the records that are paired with their `copies`."""
    options, pairs = tables.options, judged
    if tables.one_table:
        # Copies are apart only because one is labelled. They match, unless a label says otherwise.
        mine, theirs = tables.left.fingerprints[judged.i], tables.left.fingerprints[judged.j]
        probability = np.where((mine == theirs) & (mine != 0), 1, judged.probability)
        probability[labels.at] = labels.match
        pairs = Links(*map(np.concatenate, zip(judged._replace(probability=probability), copies, strict=True)))
    if options.min_probability is not None or options.min_score is not None:
        cutoff = options.min_probability or 0.0
    return ScoredPairs(pairs, labels, cutoff, tables, hints)
