"""Harder and smaller versions of each task, so that the model meets tables unlike the benchmarks.

Each comes with a weight: how much it counts beside the task itself.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from tasks import Task


def scenarios(task):
    rng = np.random.default_rng(1)
    return _of_one_table(task, rng) if task.right is None else _of_two_tables(task, rng)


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

    yield "whole", 1, task
    yield "half", 0.25, task.keeping(*without(0.25, 0.25))
    yield "few", 0.08, task.keeping(*without(0.47, 0.47))
    for size in (1, 3, 10, 40):
        kept = rng.choice(paired, size)
        masks = [np.isin(side, kept) | (rng.random(len(side)) < (size + 1) / 2 / len(side)) for side in (left, right)]
        yield f"tiny{size}", 0.05, task.keeping(*masks)
    if sizes[0] > sizes[1]:
        yield "batch", 0.1, task.keeping(without(0.3, 0)[0], rng.random(sizes[1]) < 20 / sizes[1])
    else:
        yield "batch", 0.1, task.keeping(rng.random(sizes[0]) < 20 / sizes[0], without(0, 0.3)[1])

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
    yield "1:m", 0.4, split(first & (coin < 0.8), ~first & (coin < 5000 / rows))
    yield "m:m", 0.3, split((clusters < 800) & (coin < 0.5), (clusters < 800) & (coin >= 0.5))
