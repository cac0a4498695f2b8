"""Harder and smaller versions of each task, so that the model meets tables unlike the benchmarks.

Each comes with a weight: how much it counts beside the task itself.
"""

import re

import numpy as np
import pandas as pd
from generated import typo
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from tasks import Task


def scenarios(task):
    rng = np.random.default_rng(1)
    yield from _of_one_table(task, rng) if task.right is None else _of_two_tables(task, rng)
    yield from _with_typos(task, rng)
    if len(task.on) > 1:
        for scenario, weight, part in (_of_one_table if task.right is None else _of_two_tables)(_by_name(task), rng):
            yield f"{scenario}, by name", 0.3 * weight, part


def _by_name(task):
    """Keep one column: the first, joined with the second if it holds single words."""
    columns = task.on[: 1 if task.left.iloc[:, 0].str.contains(" ").mean() > 0.5 else 2]

    def joined(table):
        return None if table is None else table[columns].fillna("").agg(" ".join, axis=1).to_frame("name")

    return Task(task.name, joined(task.left), joined(task.right), task.truth)


def _of_two_tables(task, rng):
    sizes = len(task.left), len(task.right)
    edges = coo_array((np.ones(task.truth.shape[1]), (task.truth[0], task.truth[1] + sizes[0])), (sum(sizes),) * 2)
    count, entities = connected_components(edges, directed=False)
    left, right = np.split(entities, [sizes[0]])
    paired, lot = np.intersect1d(left, right), rng.random(count)

    def without(from_left, from_right):
        """Take the partners of some entities from the left table, and of others from the right."""
        return (
            ~np.isin(left, paired[lot[paired] < from_left]),
            ~np.isin(right, paired[lot[paired] > 1 - from_right]),
        )

    yield "whole", 4 if len(task.on) == 1 else 2, task
    yield "half", 0.25 if len(task.on) > 1 else 0.12, task.keeping(*without(0.25, 0.25))
    yield "few", 0.06, task.keeping(*without(0.47, 0.47))
    yield "none", 0.06, task.keeping(*without(0.5, 0.5))
    for size in (1, 3, 10, 40):
        kept = rng.choice(paired, size)
        masks = [np.isin(side, kept) | (rng.random(len(side)) < (size + 1) / 2 / len(side)) for side in (left, right)]
        yield f"tiny{size}", 0.05, task.keeping(*masks)
    if sizes[0] > sizes[1]:
        yield "batch", 0.07, task.keeping(without(0.3, 0)[0], rng.random(sizes[1]) < 20 / sizes[1])
    else:
        yield "batch", 0.07, task.keeping(rng.random(sizes[0]) < 20 / sizes[0], without(0, 0.3)[1])

    stacked = Task(task.name, pd.concat([task.left, task.right], ignore_index=True), None, entities)
    yield "stacked", 0.6, stacked
    yield "stacked pairs", 0.2, stacked.keeping(np.isin(entities, rng.choice(paired, 300)))
    yield (
        "stacked tiny",
        0.1,
        stacked.keeping(np.isin(entities, [*rng.choice(paired, 3), *rng.choice(count, 4)])),
    )


def _of_one_table(task, rng):
    clusters, rows = task.truth, len(task.truth)
    yield "whole", 3, task
    yield "thin", 1, task.keeping(rng.random(rows) < 1.2 * (clusters.max() + 1) / rows)
    yield "some", 0.5, task.keeping((clusters < 2000) & (rng.random(rows) < 3 * (clusters.max() + 1) / rows))
    yield "tiny", 0.3, task.keeping(np.isin(clusters, rng.choice(clusters.max(), 8)))

    def split(left, right):
        a, b = (pd.DataFrame({"cluster": clusters[side]}).reset_index() for side in (left, right))
        truth = a.merge(b, on="cluster")[["index_x", "index_y"]].to_numpy().T
        return Task(task.name, *(task.left[side].reset_index(drop=True) for side in (left, right)), truth)

    first, coin = ~pd.Series(clusters).duplicated().to_numpy(), rng.random(rows)
    yield "1:m", 0.6, split(first & (coin < 0.8), ~first & (coin < 5000 / rows))
    yield "m:m", 0.4, split((clusters < 800) & (coin < 0.5), (clusters < 800) & (coin >= 0.5))


def _retyped(row, rng):
    """Make a typo or two in the letters of a row, and sometimes lose a value."""
    row = list(row)
    texts = [at for at, cell in enumerate(row) if isinstance(cell, str) and len(cell) > 4]
    for at in rng.choice(texts, rng.choice([0, 1, 2], p=[0.1, 0.7, 0.2])) if texts else ():
        changed = typo(row[at], rng)
        if re.findall(r"\d+", changed) == re.findall(r"\d+", row[at]):
            row[at] = changed
    if len(row) > 2 and rng.random() < 0.3:
        row[rng.integers(len(row))] = None
    return row


def _with_typos(task, rng):
    """Copies that differ by typos alone, and things that differ by a number alone, in many proportions."""
    things = task.left if task.right is not None else task.left[~pd.Series(task.truth).duplicated()]
    things = things.dropna(subset=task.on[0]).drop_duplicates().sample(frac=1, random_state=0)
    crowd, things = things[:3000], things[:400]
    numbered = things.iloc[np.arange(len(things)) // 3].reset_index(drop=True)
    numbered[task.on[0]] += [f" {at % 3 * 4 + rng.integers(1, 5) + at // 3 % 4 * 10}" for at in range(len(things))]

    def copies(table, counts):
        ids = np.repeat(np.arange(len(table)), np.resize(counts, len(table)))
        return pd.DataFrame([_retyped(row, rng) for row in table.to_numpy(object)[ids]], columns=task.on), ids

    def two(table, left_counts, right_counts):
        (left, a), (right, b) = copies(table, left_counts), copies(table, right_counts)
        return Task(task.name, left, right, np.array(np.nonzero(a[:, None] == b)))

    def one(table, counts):
        records, ids = copies(table, counts)
        return Task(task.name, records, None, ids)

    yield "typos, few partners", 0.03, two(things, [1] + [1, 0] * 10, [1] + [0, 1] * 10)
    yield "typos, m:1", 0.03, two(things, [3, 1, 0, 2], [1])
    yield "typos, m:m", 0.08, two(things[:150], [3, 2, 1], [2, 3])
    yield "numbered", 0.02, two(numbered, [1, 1, 0, 1], [1, 0, 1, 1, 1])
    yield "numbered, tiny", 0.015, two(numbered[:3], [1, 0, 0], [rng.integers(2), 1, 1])
    yield "typos, few copies", 0.12, one(things, [2] + [1] * 20)
    yield "typos, few copies in a crowd", 0.4, one(crowd, [2] + [1] * 20)
    yield "typos, many copies", 0.08, one(things, [1, 2, 3, 5, 1])
    yield "typos, large clusters", 0.2, one(things[:100], [120, 40, 15] + [1, 2, 1] * 33)
    if len(task.on) == 1:  # Where many columns agree, one other number is more often a typo.
        yield "numbered copies", 0.15, one(numbered, [1, 2, 1, 1, 3])
        yield "numbered copies, tiny", 0.15, one(numbered[:3], [2, 1, rng.integers(2)])
    # Rows that sort next to each other look alike, yet are different things.
    ordered = things.sort_values(task.on[0])
    for size in (2, 3, 6):
        few = ordered[rng.integers(len(ordered) - size) :][:size]
        yield "neighbours, tiny", 0.07, one(few, [1, 1, rng.integers(1, 3)])
        yield "neighbours, tiny", 0.007, two(few, [1, 0, 1], [0, 1, 1])
