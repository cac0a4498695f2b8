"""Other versions of each task, so that the model meets tables unlike the benchmarks.

Rows and columns are dropped, and tables stacked or split. No cell is changed or made up.
"""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from tasks import Task

_ONE_TO_ONE = 0.03  # A task is, if a smaller share of its links repeats a row.
_VARIED_MEMBERS = 0.4  # Of a group, only this share of the tasks gets other versions.


class Scenario(NamedTuple):
    """A version of a task, and how much it counts. In a lookup, the left rows come after the fit."""

    name: str
    weight: float
    task: Task
    is_lookup: bool = False
    sources: np.ndarray | None = None  # For `one_per`.


def scenarios(task):
    rng, in_group = np.random.default_rng(1), task.group != task.name
    small = _slice_of(task, 1200 if in_group else 3000, rng)
    if task.right is None:
        yield Scenario("whole", 3.4, _slice_of(task, 15_000, rng))
        yield Scenario("thinned", 0.6, _thinned(_slice_of(task, 8000, rng), rng))
        yield from _of_one_table(small, rng)
    else:
        yield Scenario("whole", 1.5, _slice_of(task, 25_000, rng))
        if in_group and zlib.crc32(task.name.encode()) > _VARIED_MEMBERS * 2**32:
            return
        yield Scenario("few", 0.5, _slice_of(_without_partners(task, 0.45, 0.45, rng), 6000, rng))
        yield from _of_two_tables(small, rng)
        yield from _stacked(small, rng)
    if len(task.on) > 1:
        yield Scenario("first column", 0.3, _first_columns(small, 1))
    yield from _hardly_any_links(small, np.random.default_rng(2))


def _all(table):
    return np.ones(len(table), bool)


def _some(table, rows, rng):
    return rng.random(len(table)) < rows / len(table)


def _entities(task):
    """Return the entity of each left and of each right row."""
    rows = len(task.left) + len(task.right)
    edges = coo_array((np.ones(task.truth.shape[1]), (task.truth[0], task.truth[1] + len(task.left))), (rows, rows))
    return np.split(connected_components(edges, directed=False)[1], [len(task.left)])


def _slice_of(task, rows, rng):
    """Keep about so many rows: whole entities, by their first letters, so that look-alikes stay together."""
    tables = [task.left] if task.right is None else [task.left, task.right]
    entities = pd.factorize(task.truth)[0] if task.right is None else np.concatenate(_entities(task))
    if len(entities) <= rows:
        return task
    letters = pd.concat([table.iloc[:, 0] for table in tables]).astype(str).str.lower().str[:3]
    groups = pd.factorize(letters.groupby(entities).first())[0]
    lots = (rng.random(groups.max() + 1)[groups] + 0.02 * rng.random(len(groups)))[entities]
    kept = task.keeping(*np.split(lots <= np.quantile(lots, rows / len(lots)), [len(task.left)])[: len(tables)])
    return replace(kept, truth=pd.factorize(kept.truth)[0]) if task.right is None else kept


def _rows_left(task, from_left, from_right, rng):
    """Take a share of the linked entities out of the left table, and another out of the right."""
    left, right = _entities(task)
    paired = np.intersect1d(left, right)
    lots = rng.random(len(paired))
    return ~np.isin(left, paired[lots < from_left]), ~np.isin(right, paired[lots > 1 - from_right])


def _without_partners(task, from_left, from_right, rng):
    return task.keeping(*_rows_left(task, from_left, from_right, rng))


def _first_columns(task, count):
    right = None if task.right is None else task.right.iloc[:, :count]
    return replace(task, left=task.left.iloc[:, :count], right=right, right_on=task.right_on and task.right_on[:count])


def _of_two_tables(task, rng):
    yield Scenario("half", 0.4, _without_partners(task, 0.25, 0.25, rng))
    yield Scenario("lookup", 0.4, task, is_lookup=True)
    yield Scenario("lookup, half", 0.2, _without_partners(task, 0, 0.5, rng), is_lookup=True)
    sides = _entities(task)
    for size, weight in {3: 0.1, 10: 0.1, 40: 0.1}.items():
        kept = rng.choice(np.intersect1d(*sides), size)
        tiny = task.keeping(*(np.isin(side, kept) | _some(side, (size + 1) / 2, rng) for side in sides))
        yield Scenario(f"{size} links", weight, tiny)


def _as_one_table(task):
    return Task(task.name, pd.concat([task.left, task.right], ignore_index=True), None, np.concatenate(_entities(task)))


def _stacked(task, rng):
    whole, paired = _as_one_table(task), np.intersect1d(*_entities(task))
    tiny = whole.keeping(np.isin(whole.truth, [*rng.choice(paired, 3), *rng.choice(whole.truth, 6)]))
    yield Scenario("stacked", 0.4, whole)
    yield Scenario("stacked, few", 0.2, whole.keeping(np.concatenate(_rows_left(task, 0.45, 0.45, rng))))
    yield Scenario("stacked, tiny", 0.1, tiny)
    if max(pd.Series(side).duplicated().mean() for side in task.truth) < _ONE_TO_ONE:
        yield Scenario("one_per", 0.3, whole, sources=np.arange(len(whole.left)) < len(task.left))


def _hardly_any_links(task, rng):
    """Small tables in which a row's best candidate is nearly always wrong, however far it leads the others."""
    for rows in (5, 15, 50, 200):
        for is_sorted in (False, True):
            some = _slice_of(task, 2 * rows, rng) if is_sorted else _entities_at_random(task, 2 * rows, rng)
            kept = rng.choice([0, 0.2])
            name = "small, few" if kept else "small, none"
            if task.right is None:
                yield Scenario(name, 0.08, _thinned(some, rng, kept))
                continue
            apart = _without_partners(some, (1 - kept) / 2, (1 - kept) / 2, rng)
            yield Scenario(name, 0.05, apart, is_lookup=rng.random() < 0.2)
            yield Scenario(name, 0.03, _thinned(_as_one_table(some), rng, kept))


def _entities_at_random(task, rows, rng):
    sides = [task.truth] if task.right is None else _entities(task)
    is_kept = rng.random(max(side.max() for side in sides) + 1) < rows / sum(map(len, sides))
    return task.keeping(*(is_kept[side] for side in sides))


def _thinned(task, rng, share=1 / 8):
    """Keep a share of the entities whole, and one row of each of the others."""
    is_whole = rng.random(task.truth.max(initial=0) + 1) < share
    return task.keeping(is_whole[task.truth] | ~pd.Series(task.truth).duplicated().to_numpy())


def _of_one_table(task, rng):
    clusters, count = task.truth, task.truth.max() + 1
    yield Scenario("sampled", 0.3, task.keeping(_some(clusters, 1.2 * count, rng)))
    yield Scenario("in threes", 0.3, task.keeping(pd.Series(clusters).groupby(clusters).cumcount().to_numpy() < 3))
    yield Scenario("tiny", 0.1, task.keeping(np.isin(clusters, rng.choice(count, 8))))

    def split(left, right):
        truth = np.array(np.nonzero(clusters[left, None] == clusters[right]))
        return Task(task.name, *(task.left[side].reset_index(drop=True) for side in (left, right)), truth)

    first, coin = ~pd.Series(clusters).duplicated().to_numpy(), rng.random(len(clusters))
    yield Scenario("1:m", 0.3, split(first & (coin < 0.8), ~first))
    yield Scenario("lookup, m:1", 0.3, split(~first, first & (coin < 0.8)), is_lookup=True)
    yield Scenario("m:m", 0.25, split((clusters < 800) & (coin < 0.5), (clusters < 800) & (coin >= 0.5)))
