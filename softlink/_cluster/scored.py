"""The one value from which every result is made."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.pairs import LabelledPairs, Pairs
from .._model import Labels
from .._preprocess import Tables
from .limits import LinkLimits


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
    cutoff: float  # The lowest probability of a link, given the limits.
    tables: Tables
    limits: LinkLimits
    labelled: LabelledPairs  # The `labels`, as pairs of rows.
    given: Pairs | None  # The user's own candidates. They name rows, and not all copies of those.

    @property
    def gives_clusters(self) -> bool:
        """Whether the result is clusters: there is one table, and no limit on its links."""
        return self.tables.one_table and self.limits.top_k is None and not any(self.limits.exclusive)

    def passes(self, score: Array, probability: Array) -> Array:
        """Mark the pairs that are good enough to be links, labels and rivals aside."""
        return np.asarray((probability >= self.cutoff) & (score >= (self.limits.min_score or 0)))

    def accepted(self) -> Array:
        """Mark the candidates that are links unless a rival takes their place."""
        accepted = self.passes(self.pairs.score, self.pairs.probability)
        accepted[self.labels.at] = self.labels.match
        return accepted
