"""Compare pairs of records, wherever their partitions are."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from .._candidates import neighbours
from .._prepare import Plan, Records, Tables
from .._runtime.arrays import Array, group_by
from .._runtime.pairs import Pairs, distinct_pairs
from .._runtime.runner import Runner
from .._runtime.work import Work
from .evidence import SIGNALS, Evidence
from .signals import compare_fields, compare_records

_CHANCE_PAIRS = 20_000


def gather(tables: Tables, pairs: Pairs, runner: Runner, for_fitting: bool = False) -> Evidence:
    """Compare sorted, distinct pairs of records. Fitting also needs some pairs drawn at random."""
    fields, options, left, right = len(tables.plan.measures), tables.options, tables.left, tables.right
    shapes = [(len(SIGNALS), np.float32), (fields, np.float64)]
    signals, similarities = by_partition(compare_records, tables, pairs, shapes, runner)
    chance = np.empty((fields, 0))
    if for_fitting and fields > 1:
        [chance] = by_partition(_fields_only, tables, _chance_pairs(tables), shapes[1:], runner)
    return Evidence(
        *pairs,
        signals=signals,
        similarities=similarities,
        chance=chance,
        commonness=(left.commonness, right.commonness),
        sizes=(left.size, right.size),
        filled=(int(np.count_nonzero(left.fingerprints)), int(np.count_nonzero(right.fingerprints))),
        one_table=tables.one_table,
        mode=tables.mode,
        exhaustive=options.source != "search" or (options.top_k or 0) > neighbours(tables.one_table),
    )


def _chance_pairs(tables: Tables) -> Pairs:
    """Draw pairs by the order of the records' hashes, which no shuffle or partitioning changes."""
    hashes = tables.left.fingerprints, tables.right.fingerprints
    left, right = (np.argsort(side)[np.count_nonzero(side == 0) :] for side in hashes)
    draws = np.random.default_rng(0).random((2, min(_CHANCE_PAIRS, len(left) * len(right))))
    i, j = left[(draws[0] * len(left)).astype(int)], right[(draws[1] * len(right)).astype(int)]
    return distinct_pairs(i, j, tables.one_table)


def by_partition(
    task: Callable[[Records, Records, Array, Array, Plan, Work], tuple[Array, ...]],
    tables: Tables,
    pairs: Pairs,
    shapes: Sequence[tuple[int, type]],
    runner: Runner,
) -> list[Array]:
    """Run a task on each pair of partitions that holds any of the pairs.

    The task returns one array for each of the `shapes`, with so many rows and a column for each pair.
    """
    left, right, (i, j) = tables.left, tables.right, pairs
    meetings = list(product(range(len(left.parts)), range(len(right.parts))))
    if len(meetings) == 1:
        return list(runner.fetch([runner.call(task, *left.parts, *right.parts, i, j, tables.plan, runner.work)])[0])
    a, b = (np.searchsorted(side.starts, records, "right") - 1 for side, records in ((left, i), (right, j)))
    starts, order = group_by(a * len(right.parts) + b, len(meetings))
    places, results = [], []
    for (mine, theirs), at in zip(meetings, np.split(order, starts[1:-1]), strict=True):
        if len(at):
            local = i[at] - int(left.starts[mine]), j[at] - int(right.starts[theirs])
            places.append(at)
            results.append(runner.call(task, left.parts[mine], right.parts[theirs], *local, tables.plan, runner.work))
    outputs: list[Array] = [np.empty((rows, len(i)), dtype) for rows, dtype in shapes]
    for at, result in zip(places, runner.fetch(results), strict=True):
        for output, values in zip(outputs, result, strict=True):
            output[:, at] = values
    return outputs


def _fields_only(left: Records, right: Records, i: Array, j: Array, plan: Plan, work: Work) -> tuple[Array]:
    return (compare_fields(left, right, i, j, plan, work),)
