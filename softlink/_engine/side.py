"""One table, in any number of partitions, on its way to distinct records."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._columns import Spelling
from .._runtime.arrays import Array, joined, starts_of
from .._runtime.work import Work
from . import records
from .options import Options
from .records import Plan, Records, Rows, Tokens


class Runner:
    """Runs tasks on partitions, here and at once. For Dask, results are handles on values held by workers."""

    def __init__(self, work: Work) -> None:
        self.work = work

    def call(self, task: Callable[..., Any], *arguments: Any) -> Any:
        """Return the result of a task whose arguments may be earlier results."""
        return task(*arguments)

    def keep(self, results: list[Any]) -> list[Any]:
        """Hold on to results that are used more than once."""
        return results

    def fetch(self, results: list[Any]) -> list[Any]:
        """Bring results here."""
        return results


class Side:
    """The steps of one table. Between them, the caller settles what depends on both tables.

    Only numbers come back from the partitions. Rows with equal words are one record: `groups` gives
    each row's record, and records are numbered in order of first appearance.
    """

    def __init__(
        self, partitions: list[Any], side: int, options: Options, runner: Runner, like: "Side | None" = None
    ) -> None:
        self._partitions, self._side, self._options = partitions, side, options
        # A few new rows may not show their date order or decimal mark; the table that they are like does.
        self._clues: dict[tuple[bool, int], Counter[str]] = dict(like._clues) if like else {}
        self.row_starts = starts_of(runner.fetch([runner.call(len, part) for part in partitions]))
        self.rows = int(self.row_starts[-1])
        self.row_blocks = np.empty(0, np.uint64)
        if options.blocks:
            columns, spellings = self._read(runner, blocking=True)
            hashes = [runner.call(records.block_hashes, part, spellings, options.reader) for part in columns]
            self.row_blocks = joined(runner.fetch(hashes), np.uint64)

    def _read(self, runner: Runner, blocking: bool) -> tuple[list[Any], list[Spelling]]:
        options = self._options
        columns = runner.keep([runner.call(records.read, p, options, self._side, blocking) for p in self._partitions])
        surveys = runner.fetch([runner.call(records.surveys, part, options.reader) for part in columns])
        names = options.blocks if blocking else options.columns[self._side]
        for at in range(len(names)):
            self._clues[blocking, at] = sum((one[at] for one in surveys), self._clues.get((blocking, at), Counter()))
        return columns, [Spelling.infer(self._clues[blocking, at], name) for at, name in enumerate(names)]

    def read(self, runner: Runner) -> list[Spelling]:
        """Read the compared columns and settle how each is spelled."""
        self._stage, self.spellings = self._read(runner, blocking=False)
        return self.spellings

    def collapse(self, plan: Plan, apart: Array, runner: Runner) -> None:
        """Find the distinct records. The rows at `apart` stay records of their own."""
        self._stage = runner.keep([runner.call(Rows.of, part, self.spellings, plan) for part in self._stage])
        prints = joined(runner.fetch([runner.call(Rows.prints, part) for part in self._stage]), np.uint64)
        if len(self.row_blocks):
            mixed = pd.util.hash_array(prints) ^ self.row_blocks
            prints = np.where((prints == 0) | (self.row_blocks == 0), np.uint64(0), mixed)
        keys = prints.copy()
        keys[apart] = pd.util.hash_array(prints[apart]) ^ pd.util.hash_array(apart.astype(np.int64) + 1)
        self.groups = pd.factorize(keys)[0].astype(np.int32)
        self.firsts = np.flatnonzero(np.diff(np.maximum.accumulate(self.groups), prepend=-1))
        self.copies = np.bincount(self.groups)
        self.size = len(self.firsts)
        self.prints = prints[self.firsts]  # 0 for a record that can link to nothing.
        self.blocks = self.row_blocks[self.firsts] if len(self.row_blocks) else self.row_blocks
        self.starts = np.searchsorted(self.firsts, self.row_starts)

    def _spans(self) -> list[slice]:
        return [slice(*self.starts[at : at + 2]) for at in range(len(self._stage))]

    def tokenize(self, plan: Plan, q: int, runner: Runner) -> list[Any]:
        """Tokenise the distinct records, and return each partition's counts."""
        self._stage = runner.keep([
            runner.call(Tokens.of, part, self.firsts[span] - start, self.copies[span], plan, q, runner.work)
            for part, span, start in zip(self._stage, self._spans(), self.row_starts, strict=False)
        ])  # fmt: skip
        return [runner.call(Tokens.counts, part) for part in self._stage]

    def weigh(self, plan: Plan, counts: Any, runner: Runner) -> None:
        """Finish the records, given the counts of both tables."""
        self.parts = runner.keep([
            runner.call(Records.of, part, counts, self.prints[span], self.blocks[span], plan, runner.work)
            for part, span in zip(self._stage, self._spans(), strict=True)
        ])  # fmt: skip
        self.commonness = np.hstack(runner.fetch([runner.call(getattr, p, "commonness") for p in self.parts]))
        del self._stage, self._partitions
