"""Pack examples into batches of one shape, which JAX then compiles for only once."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from softlink._compare.features import KINDS

PAIRS, ROWS, RECORDS, TRIANGLES, TASKS, COLUMNS = 6144, 16384, 6144, 24576, 32, 160
STEPS = 11_000  # The batches of a usual run.
_ROOM = np.array([PAIRS, ROWS, RECORDS, TRIANGLES, TASKS, COLUMNS])
# How many examples of each kind are drawn, in proportion, and what each counts for in the loss.
MIX = {
    "whole": (1.1, 2),
    "version": (1.7, 2.2),
    "grafted": (2.2, 2.7),
    "tiny version": (3, 0.2),
    "clusters": (1, 0.6),
    "large": (0.15, 0.9),
    "small": (1.9, 1),
    "tiny": (17, 0.36),
    "late namesakes": (0.25, 2),
    "late small": (1, 1),
    "late tiny": (8, 0.5),
}
_GENERATED_CLUSTERS = 8  # The generated examples between clusters count as so many groups of tasks.
_GROUP_WEIGHT = 2.5  # A group of tasks counts as this many.
# How often a task has its relationship stated, and a row is looked up.
_STATED_SHARE, _LOOKED_UP_SHARE = 0.2, 0.06
# How often a task goes without its summaries, and a field is of the user's own kind.
_NO_SUMMARY_SHARE, _UNKNOWN_KIND_SHARE = 0.06, 0.15


class Batch(NamedTuple):
    """Some examples as one graph. The last pair, record, column and task take the padding."""

    features: np.ndarray
    pairs: np.ndarray
    columns: np.ndarray
    emphasis: np.ndarray
    some_emphasis: np.ndarray  # With some fields hidden: an explanation asks what the others would say.
    ends: np.ndarray
    sees_rivals: np.ndarray
    rival_likeness: np.ndarray
    triangles: np.ndarray
    sides: np.ndarray
    is_counted: np.ndarray
    settings: np.ndarray
    task_of_column: np.ndarray
    task_of_pair: np.ndarray
    has_summaries: np.ndarray  # Two rows, by task: whether it has those of its columns, and those of its sides.
    truth: np.ndarray
    weights: np.ndarray
    task_weights: np.ndarray


def batches(examples, rng):
    """Yield batches for ever. An example that does not fit waits for the next one, so none is passed over."""
    examples = [one for one in examples if one.weights.any() and (_size(one) < _ROOM * 0.9).all()]
    chances, waiting = _chances(examples), []
    while True:
        if len(waiting) < 3 * TASKS:
            waiting += [examples[at] for at in rng.choice(len(examples), 40 * TASKS, p=chances)]
        room, chosen, passed = _ROOM.copy(), [], []
        for one in waiting[: 2 * TASKS]:
            fits = (_size(one) < room).all()
            (chosen if fits else passed).append(one)
            room -= fits * _size(one)
            if len(passed) > 2:
                break
        waiting = passed + waiting[len(chosen) + len(passed) :]
        yield packed(chosen, rng)


def _size(example):
    pairs, fields, _ = example.features.shape
    return np.array([pairs, pairs * fields, len(example.sides), example.triangles.shape[1], 1, fields])


def _chances(examples):
    """Give each kind its share, and within a kind of real examples each task the same."""

    def source(one):
        return (one.kind, "") if one.task.startswith("generated") else (one.kind, one.task.split("/")[0])

    counts = Counter(map(source, examples))
    shares = np.array([(_GROUP_WEIGHT if "/" in one.task else 1) / counts[source(one)] for one in examples])
    shares[[one.task.startswith("generated") and one.kind == "clusters" for one in examples]] *= _GENERATED_CLUSTERS
    kinds = np.array([one.kind for one in examples])
    for kind, (count, _) in MIX.items():
        shares[kinds == kind] *= count / max(shares[kinds == kind].sum(), 1e-9)
    return shares / shares.sum()


def packed(examples, rng=None):
    """Lay some examples side by side. With an `rng`, each hides a few things that users may not have either."""
    batch, lots = _empty(examples[0]), np.ones if rng is None else rng.random
    starts = np.zeros(len(_ROOM), int)
    for one in examples:
        pairs, rows, records, triangles, task, columns = (
            slice(at, at + size) for at, size in zip(starts, _size(one), strict=True)
        )
        (size, fields, _), task = one.features.shape, task.start
        features = batch.features[rows].reshape(one.features.shape)
        features[:] = one.features
        features[:, lots(fields) < _UNKNOWN_KIND_SHARE, -len(KINDS) :] = 0
        batch.pairs[rows] = np.arange(size).repeat(fields) + pairs.start
        batch.columns[rows] = np.tile(np.arange(fields), size) + columns.start
        batch.emphasis[rows], batch.some_emphasis[rows] = 1, (lots((size, fields)) >= lots((size, 1))).ravel()
        batch.ends[:, pairs] = one.ends + records.start
        # Rows that are looked up after a fit on two tables do not see the rivals of their partners.
        is_new = one.sides.any() & (lots(len(one.sides)) < _LOOKED_UP_SHARE)
        batch.sees_rivals[1, pairs] = ~(is_new[one.ends[0]] | one.is_lookup)
        batch.rival_likeness[:, pairs] = one.rival_likeness
        batch.triangles[:, triangles] = one.triangles + pairs.start
        batch.sides[records], batch.is_counted[records] = one.sides + 2 * task, one.is_counted
        batch.settings[2 * task : 2 * task + 2] = one.settings[int(lots(()) < _STATED_SHARE)]
        batch.task_of_column[columns] = batch.task_of_pair[pairs] = task
        batch.has_summaries[:, task] = (lots(2) > [_NO_SUMMARY_SHARE / 3, _NO_SUMMARY_SHARE]) & (not one.is_lookup)
        batch.truth[pairs], batch.weights[pairs], batch.task_weights[task] = one.truth, one.weights, MIX[one.kind][1]
        starts += _size(one)
    return batch


def _empty(like):
    def numbers(*shape):
        return np.zeros(shape, np.float32)

    def padding(size, *shape):
        return np.full(shape, size - 1, np.int32)

    return Batch(
        features=np.zeros((ROWS, like.features.shape[-1]), np.float16),
        pairs=padding(PAIRS, ROWS),
        columns=padding(COLUMNS, ROWS),
        emphasis=numbers(ROWS),
        some_emphasis=numbers(ROWS),
        ends=padding(RECORDS, 2, PAIRS),
        sees_rivals=numbers(2, PAIRS) + 1,
        rival_likeness=numbers(2, PAIRS),
        triangles=padding(PAIRS, 3, TRIANGLES),
        sides=padding(2 * TASKS, RECORDS),
        is_counted=numbers(RECORDS),
        settings=numbers(2 * TASKS, like.settings.shape[-1]),
        task_of_column=padding(TASKS, COLUMNS),
        task_of_pair=padding(TASKS, PAIRS),
        has_summaries=numbers(2, TASKS),
        truth=numbers(PAIRS),
        weights=numbers(PAIRS),
        task_weights=numbers(TASKS),
    )
