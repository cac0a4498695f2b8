"""Two tables, or one, prepared to be searched and compared."""

import copy
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from .. import _candidates as candidates
from .._candidates import Pairs
from .._columns import common_kind
from .._decide.evidence import SIGNALS, Evidence, neighbours
from .._runtime.arrays import Array, group_by, joined
from .._runtime.work import Work
from .options import Options
from .records import Counts, Plan, Records
from .side import Runner, Side
from .signals import compare_columns, compare_records

NO_PAIRS: Pairs = np.empty(0, np.int32), np.empty(0, np.int32)
_CHANCE_PAIRS = 20_000


def check_size(options: Options, left: Side, right: Side | None) -> None:
    """Refuse "all" or blocks that give too many pairs, before any real work."""
    if options.source == "all":
        count = left.rows * (left.rows - 1) // 2 if right is None else left.rows * right.rows
        cure = "Leave candidates out to use the search, or add block_on."
        candidates.check_pair_count(count, "candidates='all'", cure)
    elif options.source == "blocks":
        candidates.check_blocks(left.row_blocks, None if right is None else right.row_blocks)


class Tables:
    """The records of both sides, weighted alike. Within one table, `right` is `left`.

    `apart` are the rows of labelled pairs, which are not merged with their copies.
    """

    def __init__(
        self, left: list[Any], right: list[Any] | None, options: Options, apart: Pairs, runner: Runner
    ) -> None:
        self.options, self.within, self._one_way = options, right is None, False
        self.left = Side(left, 0, options, runner)
        self.right = self.left if right is None else Side(right, 1, options, runner)
        check_size(options, self.left, None if self.within else self.right)
        sides = [self.left] if self.within else [self.left, self.right]

        spellings = zip(*(side.read(runner) for side in sides), strict=True)
        self.plan = Plan.of(options, [common_kind(column) for column in spellings])
        for side, rows in zip(sides, [np.concatenate(apart)] if self.within else apart, strict=True):
            side.collapse(self.plan, rows, runner)
        self._q = candidates.gram_length(sum(side.size for side in sides))
        counts = [part for side in sides for part in side.tokenize(self.plan, self._q, runner)]
        [self._counts] = runner.keep([runner.call(Counts.total, counts)])
        del counts
        for side in sides:
            side.weigh(self.plan, self._counts, runner)

    def with_left(self, partitions: list[Any], runner: Runner) -> "Tables":
        """Put new rows on the left. They are weighted by the old counts, and only they search."""
        tables = copy.copy(self)
        tables.within, tables._one_way = False, True
        tables.left = side = Side(partitions, 0, self.options, runner, like=self.left)
        check_size(self.options, side, self.right)
        side.read(runner)
        side.collapse(self.plan, NO_PAIRS[0], runner)
        side.tokenize(self.plan, self._q, runner)
        side.weigh(self.plan, self._counts, runner)
        return tables

    def candidates(self, runner: Runner, k: int | None = None) -> Pairs:
        """Return the pairs of records that the options ask for, unless the user gave them."""
        if self.options.source == "all":
            return candidates.all_pairs(self.left.size, None if self.within else self.right.size)
        if self.options.source == "blocks":
            return candidates.block_pairs(self.left.blocks, None if self.within else self.right.blocks)
        k = k or max(neighbours(self.within), self.options.top_k or 0)
        i, j = self._nearest(self.left, self.right, k, runner)
        if not (self.within or self._one_way):
            back, forth = self._nearest(self.right, self.left, k, runner)
            i, j = np.concatenate([i, forth]), np.concatenate([j, back])
            self.left.parts = runner.keep([runner.call(Records.searched, part) for part in self.left.parts])
        return candidates.distinct_pairs(i, j, self.within)

    def _nearest(self, query: Side, target: Side, k: int, runner: Runner) -> Pairs:
        merged = []
        for mine in query.parts:
            found = [runner.call(_search, mine, part, k, mine is part, runner.work) for part in target.parts]
            merged.append(runner.call(candidates.best_of, found, target.starts, k))
        found = runner.fetch(merged)
        rows = (np.nonzero(part >= 0)[0] + start for part, start in zip(found, query.starts, strict=False))
        return joined(rows, np.int32), joined((part[part >= 0] for part in found), np.int32)

    def usable(self, i: Array, j: Array) -> Array:
        """Mark the pairs of records that have words to compare and share their block."""
        usable = (self.left.prints[i] != 0) & (self.right.prints[j] != 0)
        if self.options.blocks:
            usable &= self.left.blocks[i] == self.right.blocks[j]
        return np.asarray(usable)

    def evidence(self, i: Array, j: Array, runner: Runner, chance: bool = False) -> Evidence:
        """Compare sorted, distinct pairs of records; with `chance`, also some drawn at random."""
        columns = len(self.plan.measures)
        shapes = [(len(SIGNALS), np.float32), (columns, np.float64)]
        signals, similarities = self._by_partition(compare_records, i, j, shapes, runner)
        drawn = np.empty((columns, 0))
        if chance and columns > 1:
            [drawn] = self._by_partition(_columns_only, *self._chance_pairs(), shapes[1:], runner)
        return Evidence(
            i, j, signals, similarities, drawn,
            commonness=(self.left.commonness, self.right.commonness),
            sizes=(self.left.size, self.right.size),
            filled=(int(np.count_nonzero(self.left.prints)), int(np.count_nonzero(self.right.prints))),
            within=self.within,
            exhaustive=self.options.source != "search" or (self.options.top_k or 0) > neighbours(self.within),
        )  # fmt: skip

    def _chance_pairs(self) -> Pairs:
        """Draw pairs by the order of the records' hashes, which no shuffle or partitioning changes."""
        left, right = (
            np.argsort(side.prints)[np.count_nonzero(side.prints == 0) :] for side in (self.left, self.right)
        )
        draws = np.random.default_rng(0).random((2, min(_CHANCE_PAIRS, len(left) * len(right))))
        i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
        return candidates.distinct_pairs(i, j, self.within)

    def _by_partition(
        self, task: Callable[..., Any], i: Array, j: Array, shapes: list[tuple[int, Any]], runner: Runner
    ) -> list[Array]:
        """Run a comparing task on each pair of partitions that holds any of the pairs."""
        left, right = self.left, self.right
        blocks = list(product(range(len(left.parts)), range(len(right.parts))))
        if len(blocks) == 1:
            return list(runner.fetch([runner.call(task, *left.parts, *right.parts, i, j, self.plan, runner.work)])[0])
        a, b = (np.searchsorted(side.starts, rows, "right") - 1 for side, rows in ((left, i), (right, j)))
        starts, order = group_by(a * len(right.parts) + b, len(blocks))
        places, results = [], []
        for (mine, theirs), at in zip(blocks, np.split(order, starts[1:-1]), strict=True):
            if len(at):
                local = i[at] - int(left.starts[mine]), j[at] - int(right.starts[theirs])
                places.append(at)
                results.append(runner.call(task, left.parts[mine], right.parts[theirs], *local, self.plan, runner.work))
        outputs = [np.empty((rows, len(i)), dtype) for rows, dtype in shapes]
        for at, result in zip(places, runner.fetch(results), strict=True):
            for output, values in zip(outputs, result, strict=True):
                output[:, at] = values
        return outputs


def _search(query: Records, target: Records, k: int, same: bool, work: Work) -> tuple[Array, Array]:
    return candidates.nearest(query.search, target.search, k, same, work)


def _columns_only(*arguments: Any) -> tuple[Array]:
    return (compare_columns(*arguments),)
