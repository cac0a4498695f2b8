"""The keywords of the table methods: listed, parsed and checked here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from .._blocking import CandidateSource
from .._cluster import LinkLimits
from .._core.pairs import Pairs
from .._core.work import Work
from .._preprocess import ColumnSpec
from .._review.positions import positions
from .keywords import Indexer


@dataclass(frozen=True)
class Options:
    """What the user asked for, sorted by the stage that needs it. No stage sees the whole."""

    keywords: Mapping[str, object]  # As they were given, to be shown and saved.
    spec: ColumnSpec  # What to read.
    source: CandidateSource  # Of the candidates.
    given: pd.MultiIndex | Indexer | None
    classifier: object
    limits: LinkLimits
    n_jobs: int | None
    progress: bool | None

    def work(self) -> Work:
        """Return the threads and progress bar for one call."""
        return Work(self.n_jobs, self.progress)

    def given_pairs(self, left: pd.DataFrame, right: pd.DataFrame | None) -> Pairs | None:
        """Return the rows of the user's own candidates, if there are any."""
        if self.given is None:
            return None
        pairs, tables = self.given, [left] if right is None else [left, right]
        if not isinstance(pairs, pd.MultiIndex):
            # Indexers demand unique labels, so they see positions.
            tables = [table.reset_index(drop=True) for table in tables]
            pairs = pairs.index(*tables)
        return positions("candidates", pairs, tables[0].index, tables[-1].index)

    def check_two_tables(self) -> None:
        """Refuse the options that have a meaning only for the clusters of one table."""
        if self.spec.one_per is not None:
            raise ValueError("one_per is for sources in one table. For two tables, use relationship='1:1'.")
        if self.spec.previous is not None:
            raise ValueError("previous is for the clusters of one table. Leave it out, or join the tables with concat.")

    def check_clustering(self) -> None:
        """Refuse the options that have no meaning for clusters."""
        if self.limits.top_k is not None or any(self.limits.exclusive):
            raise ValueError("top_k and relationship limit links, not clusters. Leave them out, or use match.")
