"""Other versions of each real task, so that the network meets tables unlike the benchmarks.

Rows, columns and cells are dropped, unrelated columns added, and tables stacked or split. No cell is changed, but some
rows get mistyped copies.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from .generate import unrelated_column
from .grafts import grafted
from .noise import NameNoise
from .tasks import Task, between

_SLICE_ROWS = 300, 500, 800, 2000
_MORE_ROWS_SHARE, _RESHAPED_SHARE = 0.25, 0.6
_TINY_ROWS = 6, 12, 25, 60, 150


def versions(task, count, vocabulary, rng):
    """Yield so many versions of a task, as many with grafted troubles, and half as many tiny ones."""
    unrelated = partial(unrelated_column, vocabulary)
    for _ in range(count):
        version = _reshaped(slice_of(task, rng.choice(_SLICE_ROWS), rng), rng)
        if rng.random() < (_MORE_ROWS_SHARE if version.right is not None else _MORE_ROWS_SHARE / 3):
            version = _with_near_copies(version, NameNoise("text", vocabulary), rng)
        yield "version", _with_other_columns(version, unrelated, rng)
    for _ in range(count):
        some = slice_of(task, rng.choice(_SLICE_ROWS[:-1]), rng)
        some = _reshaped(some, rng) if rng.random() < _RESHAPED_SHARE else some
        if len(some.left) and (some.right is None or len(some.right)):
            yield "grafted", grafted(some, vocabulary, rng)
    for _ in range(count // 2):
        rows = rng.choice(_TINY_ROWS)
        some = slice_of(task, rows, rng) if rng.random() < 0.5 else _entities_at_random(task, rows, rng)
        yield "tiny version", _with_other_columns(_reshaped(some, rng), unrelated, rng)


def slice_of(task, rows, rng):
    """Keep about so many rows: whole entities, by their first letters, so that look-alikes stay together."""
    tables = [task.left] if task.right is None else [task.left, task.right]
    entities = pd.factorize(np.concatenate(task.entities()))[0]
    if len(entities) <= rows:
        return task
    letters = pd.concat([table.iloc[:, 0] for table in tables]).astype(str).fillna("").str.lower().str[:3]
    groups = pd.factorize(letters.groupby(entities).first())[0]
    lots = (rng.random(groups.max() + 1)[groups] + 0.002 * rng.random(len(groups)))[entities]
    return task.keeping(*np.split(lots <= np.quantile(lots, rows / len(lots)), [len(task.left)])[: len(tables)])


def as_one_table(task):
    table = pd.concat([task.left, task.right], ignore_index=True)
    return Task(task.name, table, None, np.concatenate(task.entities()), task.family)


def _entities_at_random(task, rows, rng):
    sides = task.entities()
    is_kept = rng.random(np.concatenate(sides).max() + 1) < rows / sum(map(len, sides))
    return task.keeping(*(is_kept[side] for side in sides))


def _reshaped(task, rng):
    """Change how many rows have a partner, and whether there is one table or two."""
    share = rng.choice([1, 1, 1, 0.5, 0.5, 0.2, 0.1, 0.03])
    if task.right is None:
        task = _at_most(task, rng.choice([2, 3, 1000, 1000]), rng)
        return _split(task, share, rng) if rng.random() < 0.4 else _thinned(task, share, rng)
    task = _with_fewer_partners(task, share, rng)
    if rng.random() < 0.15:  # A few dozen rows against a whole reference.
        return task.keeping(rng.random(len(task.left)) * len(task.left) < 40, np.ones(len(task.right), bool))
    return as_one_table(task) if rng.random() < 0.35 else task


def _places_in_entities(task, rng):
    return pd.Series(rng.random(len(task.truth))).groupby(task.truth).rank().to_numpy()


def _at_most(task, rows, rng):
    return task.keeping(_places_in_entities(task, rng) <= rows)


def _thinned(task, share, rng):
    """Keep a share of the entities whole, and one row of each of the others."""
    is_whole = rng.random(task.truth.max(initial=0) + 1) < share
    return task.keeping(is_whole[task.truth] | (_places_in_entities(task, rng) == 1))


def _split(task, share, rng):
    """Make two tables of one: a reference with a row for each entity, or else two halves."""
    is_right = _places_in_entities(task, rng) == 1 if rng.random() < 0.8 else rng.random(len(task.truth)) < 0.5
    halves = task.left[~is_right], task.left[is_right], task.truth[~is_right], task.truth[is_right]
    return _with_fewer_partners(between(task.name, *halves, task.family), share, rng)


def _with_fewer_partners(task, share, rng):
    """Keep a share of the linked entities whole, and take each of the others out of one table."""
    left, right = task.entities()
    paired = np.intersect1d(left, right)
    parted = paired[rng.random(len(paired)) > share]
    from_left = rng.random(len(parted)) < rng.choice([0.2, 0.5, 0.5, 0.8])
    return task.keeping(~np.isin(left, parted[from_left]), ~np.isin(right, parted[~from_left]))


def _with_near_copies(task, noise, rng):
    """Give rows closer partners than their true ones, which must not push those out."""
    tables, entities = [task.left] if task.right is None else [task.left, task.right], task.entities()
    source = rng.integers(len(tables))
    rows = tables[source]
    is_linked = np.bincount(np.concatenate(entities))[entities[source]] > 1
    at = np.flatnonzero(
        rng.random(len(rows)) < rng.choice([0.3, 0.6, 0.9]) * np.where(is_linked, 1, rng.choice([0, 0.2]))
    )
    copies = rows.iloc[at].astype({rows.columns[0]: object})
    copies.iloc[:, 0] = [
        " ".join(noise.garbled(name.split())) if isinstance(name, str) and name.strip() else name
        for name in copies.iloc[:, 0]
    ]
    tables[-1 - source] = (
        pd.concat([tables[-1 - source], copies], ignore_index=True) if len(at) else tables[-1 - source]
    )
    entities[-1 - source] = np.append(entities[-1 - source], entities[source][at])
    if task.right is None:
        return replace(task, left=tables[0], truth=entities[0])
    return between(task.name, *tables, *entities, task.family)


def _with_other_columns(task, unrelated, rng):
    """Sometimes drop a few of the later columns or their cells, and sometimes add unrelated ones."""
    is_kept = rng.random(len(task.on)) < rng.choice([1, 1, 1, 0.6, 0])
    kept = [0, *np.flatnonzero(is_kept[1:]) + 1]
    blank_rates = rng.choice([0] * 7 + [0.3], len(task.on)) * (np.arange(len(task.on)) > 0)
    makers = [unrelated() for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2]))]

    def changed(table):
        added = {f"{heading} {at}": make(len(table)) for at, (heading, make) in enumerate(makers)}
        table = table.iloc[:, kept]
        return table.mask(rng.random(table.shape) < blank_rates[kept]).assign(**added)

    return replace(
        task, left=changed(task.left), right=task.right if task.right is None else changed(task.right), right_on=None
    )
