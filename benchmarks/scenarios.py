"""Other versions of each task, so that the model meets tables unlike the benchmarks.

They vary in size, in the share of rows with a partner, in the relationship and in the kind of noise.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from generated import typo
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from tasks import Task

_FEW_COLUMNS = 3  # Where more agree, one other number is more often a typo than a sibling.


class Scenario(NamedTuple):
    """A version of a task, and how much it counts. In a lookup, the left rows come after the fit."""

    name: str
    weight: float
    task: Task
    is_lookup: bool = False
    is_generated: bool = False


def scenarios(task):
    rng, in_group = np.random.default_rng(1), task.group != task.name
    small = _slice_of(task, 1200 if in_group else 3000, rng)
    if task.right is None:
        yield Scenario("whole", 3.5, _slice_of(task, 15_000, rng))
        yield from _of_one_table(small, rng)
    else:
        yield Scenario("whole", 1.5, task)
        yield Scenario("few", 0.4, _slice_of(_without_partners(task, 0.45, 0.45, rng), 12_000, rng))
        yield Scenario("lookup", 1, task.keeping(_some(task.left, 2500, rng), _all(task.right)), is_lookup=True)
        yield from _of_two_tables(small, rng)
        yield Scenario("one of each", 0.4, _one_of_each(task, 2500 if in_group else 6000, rng))
        yield from _stacked(small, 0.3 if in_group else 1, rng)
    # One word, such as a first name, does not say who is who.
    if len(task.on) > 1 and task.left.iloc[:, 0].str.contains(" ").mean() > 0.9:
        yield Scenario("first column", 0.3, _first_columns(small, 1))
    if len(task.on) > _FEW_COLUMNS:
        yield from _with_fewer_columns(small, np.random.default_rng(2))
    if not in_group or rng.random() < 0.3:
        for scenario in _generated(_slice_of(task, 1500, rng), rng):
            yield scenario._replace(weight=scenario.weight * (3 if in_group else 1), is_generated=True)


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


def _with_fewer_columns(task, rng):
    """With less to go by, partners may differ in much of what is compared."""
    task = _first_columns(task, max(_FEW_COLUMNS, len(task.on) // 2))
    if task.right is None:
        yield Scenario("fewer columns", 0.4, task.keeping(_some(task.truth, 2 * (task.truth.max() + 1), rng)))
    else:
        yield Scenario("fewer columns", 0.5, _without_partners(task, 0.3, 0.3, rng))


def _of_two_tables(task, rng):
    yield Scenario("half", 0.5, _without_partners(task, 0.25, 0.25, rng))
    yield Scenario("none", 0.1, _without_partners(task, 0.5, 0.5, rng))
    yield Scenario("lookup, half", 0.3, _without_partners(task, 0, 0.5, rng), is_lookup=True)
    fewer = _without_partners(task, 0, 0.3, rng)
    yield Scenario("batch", 0.1, fewer.keeping(_some(fewer.left, 25, rng), _all(fewer.right)))
    sides = _entities(task)
    for size in (1, 3, 10, 40):
        kept = rng.choice(np.intersect1d(*sides), size)
        tiny = task.keeping(*(np.isin(side, kept) | _some(side, (size + 1) / 2, rng) for side in sides))
        yield Scenario(f"tiny {size}", 0.05, tiny)
        if size == 3:
            yield Scenario("lookup, tiny", 0.05, tiny, is_lookup=True)


def _stacked(task, weight, rng):
    rows, entities = pd.concat([task.left, task.right], ignore_index=True), _entities(task)
    whole, paired = Task(task.name, rows, None, np.concatenate(entities)), np.intersect1d(*entities)
    few = whole.keeping(np.concatenate(_rows_left(task, 0.45, 0.45, rng)))
    tiny = whole.keeping(np.isin(whole.truth, [*rng.choice(paired, 3), *rng.choice(whole.truth, 6)]))
    yield Scenario("stacked", 0.5 * weight, whole)
    yield Scenario("stacked, few", 0.15 * weight, few)
    yield Scenario("stacked, tiny", 0.08 * weight, tiny)


def _one_of_each(task, rows, rng):
    """The larger table by itself, with its look-alikes, but few duplicates: some rows from the other table."""
    left, right = _entities(task)
    entities = np.concatenate([left, right])
    is_larger = (np.arange(len(entities)) < len(left)) == (len(left) >= len(right))
    both = Task(task.name, pd.concat([task.left, task.right], ignore_index=True), None, entities)
    once = ~pd.Series(entities)[is_larger].duplicated().reindex(range(len(entities)), fill_value=True).to_numpy()
    return _slice_of(both.keeping(once | (rng.random(len(entities)) < 0.03)), rows, rng)


def _of_one_table(task, rng):
    clusters, count = task.truth, task.truth.max() + 1
    yield Scenario("thin", 0.6, task.keeping(_some(clusters, 1.2 * count, rng)))
    yield Scenario("some", 0.3, task.keeping(_some(clusters, 3 * count, rng)))
    yield Scenario("in threes", 0.4, task.keeping(pd.Series(clusters).groupby(clusters).cumcount().to_numpy() < 3))
    yield Scenario("tiny", 0.2, task.keeping(np.isin(clusters, rng.choice(count, 8))))

    def split(left, right):
        truth = np.array(np.nonzero(clusters[left, None] == clusters[right]))
        return Task(task.name, *(task.left[side].reset_index(drop=True) for side in (left, right)), truth)

    first, coin = ~pd.Series(clusters).duplicated().to_numpy(), rng.random(len(clusters))
    yield Scenario("1:m", 0.35, split(first & (coin < 0.8), ~first))
    yield Scenario("lookup, m:1", 0.5, split(~first, first & (coin < 0.8)), is_lookup=True)
    yield Scenario("m:m", 0.25, split((clusters < 800) & (coin < 0.5), (clusters < 800) & (coin >= 0.5)))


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


def _abbreviated(row, rng):
    """Cut most long words of the first cell short."""

    def cut(word):
        return word[0][: rng.choice([1, 3, 4, 5], p=[0.1, 0.3, 0.4, 0.2])] if rng.random() < 0.7 else word[0]

    return [re.sub(r"[^\W\d]{6,}", cut, row[0]) if " " in row[0] else row[0], *row[1:]]


def _embellished(row, rng):
    """Retype a row, and often add a word to its first cell, as people add a district to a town."""
    first, *rest = _retyped(row, rng)
    extra = "".join(rng.choice(list("aeioubdklmnrst"), 6))
    return [f"{first} {extra}" if first and rng.random() < 0.5 else first, *rest]


def _unchanged(row, rng):
    return row


def _siblings(row, donor, rng):
    """Return two rows that are alike but for a number, for their first word, or for all their other cells."""
    words, others = row[0].split(), donor[0].split()
    kind = rng.choice(["number", "word", "cells"])
    if kind == "word" and 1 < len(words) < 4 and others and others[0] != words[0]:
        return row, [" ".join([others[0], *words[1:]]), *row[1:]]
    if kind == "cells" and len(row) > 1 and len(words) < 4 and pd.notna([*row, *donor]).all() and row[-1] != donor[-1]:
        return row, [row[0], *donor[1:]]
    first, second = ([f"{row[0]} {number}", *row[1:]] for number in rng.choice(60, 2, replace=False) + 1)
    return row if rng.random() < 0.3 else first, second


def _small_with_siblings(task, things, rng):
    """A dozen things in two tidy tables, and a few siblings with one in each. Also the same as one table."""
    rows = things.sample(frac=1, random_state=rng).to_numpy(object).tolist()
    siblings = [list(_siblings(*both, rng)) for both in zip(rows[:3], rows[3:6], strict=False)]
    shared, count = rows[6:18], len(rows[6:18])
    retyped = [_retyped(row, rng) if rng.random() < 0.4 else row for row in shared]
    left = pd.DataFrame([*shared, *(pair[0] for pair in siblings)], columns=task.on)
    right = pd.DataFrame([*retyped, *(pair[1] for pair in siblings)], columns=task.on)
    yield Scenario("small, siblings", 0.04, Task(task.name, left, right, np.tile(np.arange(count), (2, 1))))
    stacked = pd.concat([left, right[count // 2 :]], ignore_index=True)
    ids = np.concatenate([np.arange(len(left)), np.arange(count // 2, count), len(left) + np.arange(len(siblings))])
    yield Scenario("small, siblings", 0.03, Task(task.name, stacked, None, ids))


def _small_with_namesakes(task, things, rng):
    """A dozen things in two tidy tables, and one or two namesakes, which only a place or a day tells apart."""
    names = things.iloc[:, 0].drop_duplicates().sample(frac=1, random_state=rng)[:13].reset_index(drop=True)
    names = names.str.split().str[:2].str.join(" ").drop_duplicates().reset_index(drop=True)
    count = len(names) - rng.integers(1, 3)
    spots = rng.random((2, len(names), 2))
    spots[1, :count] = spots[0, :count] + rng.normal(0, 1e-4, (count, 2))
    if rng.random() < 0.5:
        figures = [{"lat": (30 + 20 * y).round(3), "lon": (40 * x).round(3)} for y, x in spots.transpose(0, 2, 1)]
    else:
        figures = [{"day": np.datetime64("1950") + (side[:, 0] * 9000).astype("m8[D]")} for side in spots]
    left, right = (pd.DataFrame({"name": names, **columns}) for columns in figures)
    return Scenario("small, namesakes", 0.04, Task(task.name, left, right, np.tile(np.arange(count), (2, 1))))


def _serial_number(series, place, rng):
    """In every other series the first goes without a number, as films and funds do."""
    number = place * 4 + rng.integers(1, 5) + series % 4 * 10
    return f" {number}" if place or series % 2 else ""


def _generated(task, rng):
    """Copies that differ by typos or short forms alone, and things that differ by a number alone."""
    things = task.left if task.right is not None else task.left[~pd.Series(task.truth).duplicated()]
    things = things.dropna(subset=task.on[0]).drop_duplicates()
    if task.right is not None:  # Where several rows have one partner, they are one thing.
        things = things[~pd.Series(_entities(task)[0]).duplicated()[things.index]]
    crowd = things.sample(frac=1, random_state=0)
    things = crowd[:400]
    numbered = things.iloc[np.arange(len(things)) // 3].reset_index(drop=True)
    numbered[task.on[0]] += [_serial_number(at // 3, at % 3, rng) for at in range(len(things))]

    def copies(table, counts, change):
        ids = np.repeat(np.arange(len(table)), np.resize(counts, len(table)))
        return pd.DataFrame([change(row, rng) for row in table.to_numpy(object)[ids]], columns=task.on), ids

    def two(table, left_counts, right_counts, changes=(_retyped, _retyped)):
        (left, a), (right, b) = copies(table, left_counts, changes[0]), copies(table, right_counts, changes[1])
        return Task(task.name, left, right, np.array(np.nonzero(a[:, None] == b)))

    def one(table, counts, change=_retyped):
        records, ids = copies(table, counts, change)
        return Task(task.name, records, None, ids)

    short = two(crowd, [1, 1, 0], [1, 1, 1, 0], (_abbreviated, _unchanged))
    siblings, clean = two(numbered, [1, 1, 0, 1], [1, 0, 1, 1, 1]), (_unchanged, _unchanged)
    yield Scenario("short forms", 0.04, short)
    yield Scenario("lookup, short forms", 0.08, short, is_lookup=True)
    yield Scenario("lookup, itself", 0.03, two(crowd, [1], [1], clean), is_lookup=True)
    yield Scenario("typos, few partners", 0.04, two(things, [1] + [1, 0] * 10, [1] + [0, 1] * 10))
    yield Scenario("typos, m:1", 0.04, two(things, [3, 1, 0, 2], [1]))
    yield Scenario("typos, m:m", 0.1, two(things[:150], [3, 2, 1], [2, 3]))
    if len(task.on) <= _FEW_COLUMNS:
        yield Scenario("numbered", 0.06, siblings)
        yield Scenario("lookup, numbered", 0.06, siblings, is_lookup=True)
        yield Scenario("numbered, clean", 0.03, two(numbered, [1, 1, 0, 1], [1, 0, 1, 1, 1], clean))
        yield Scenario("numbered, tiny", 0.04, two(numbered[:3], [1, 0, 0], [rng.integers(2), 1, 1]))
    yield Scenario("typos, few copies", 0.05, one(things, [2] + [1] * 20))
    yield Scenario("typos, few copies in a crowd", 0.15, one(crowd, [2] + [1] * 20))
    yield Scenario("typos, many copies", 0.04, one(things, [1, 2, 3, 5, 1]))
    yield Scenario("typos, large clusters", 0.08, one(things[:100], [120, 40, 15] + [1, 2, 1] * 33))
    if len(task.on) == 1:
        yield Scenario("numbered copies", 0.15, one(numbered, [1, 2, 1, 1, 3]))
        yield Scenario("numbered, no copies", 0.15, one(numbered, [1], _unchanged))
        yield Scenario("numbered copies, tiny", 0.15, one(numbered[:3], [2, 1, rng.integers(2)]))
    for _ in range(5 if len(task.on) <= _FEW_COLUMNS else 0):
        yield from _small_with_siblings(task, things, rng)
    for _ in range(3):
        yield _small_with_namesakes(task, things, rng)
    if len(task.on) == 1:
        spellings = two(things[:20], [120, 60, 20, *[2, 1] * 9], [1], (_embellished, _unchanged))
        yield Scenario("many spellings", 0.1, spellings)
    # Rows that sort next to each other look alike, yet are different things.
    ordered = things.sort_values(task.on[0])
    for size in (2, 3, 6):
        few = ordered[rng.integers(max(len(ordered) - size, 1)) :][:size]
        yield Scenario("neighbours, tiny", 0.03, one(few, [1, 1, rng.integers(1, 3)]))
        yield Scenario("neighbours, tiny", 0.008, two(few, [1, 0, 1], [0, 1, 1]))
