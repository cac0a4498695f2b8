"""The candidates stay where they are found, in shards: each has all the pairs of a run of left records."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, part_of, places_by
from .._core.pairs import Pairs
from .._core.runner import Runner
from .._preprocess import Tables
from .._review.hints import Hints

# Smaller shards would spend more time in talking to each other than in working.
FEWEST_RECORDS = 50_000


class Sharding(NamedTuple):
    """How the candidates are cut, and what every shard knows, as results of the runner."""

    starts: Array  # The first left record of each shard, and then the number of records.
    tables: Tables  # Without their partitions.
    hints: Hints

    @classmethod
    def of(cls, tables: Tables, hints: Hints, runner: Runner) -> "Sharding":
        """Make about a shard for each partition. A user's classifier may need all pairs at once, so it gets one."""
        sides = tables.left, tables.right
        count = max(min(len(side.parts), side.size // FEWEST_RECORDS) for side in sides)
        if not count or tables.options.classifier is not None:
            count = 1
        left, right = (replace(side, parts=[]) for side in sides)
        outline = replace(tables, left=left, right=left if tables.one_table else right, counts=None)  # type: ignore[arg-type]
        return cls(np.arange(count + 1) * left.size // count, runner.share(outline), runner.share(hints))

    def dealt(self, lists: list[Pairs], one_table: bool, runner: Runner) -> list[list[Pairs]]:
        """Return the pieces of some lists of pairs that belong to each shard."""
        if len(self.starts) == 2:
            return [lists]
        senders = [runner.call(_by_shard, pairs, self.starts, one_table) for pairs in lists]
        return runner.exchange(senders, len(self.starts) - 1)


def _by_shard(pairs: Pairs, starts: Array, one_table: bool) -> list[Pairs]:
    i, j = pairs
    return [(i[at], j[at]) for at in places_by(part_of(starts, np.maximum(i, j) if one_table else i), len(starts) - 1)]
