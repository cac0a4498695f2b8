"""Real tasks with invented troubles. The network tells generated tables from real ones, so it must meet each in both.

Details change between an entity's rows, rows are its events, names stand in longer texts, or the easy pairs are gone.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils

from .generate import unrelated_column
from .tasks import between
from .things import Firms

_MOST_EVENTS, _ROWS_OF_SITES = 1500, 3  # Only entities with more rows than that lie in several places.
_LASTING = re.compile(r"\d+[-/]\d+[-/]\d+.*|[12]\d{3}(?:\d{4})?(?:\.0)?|-?\d+\.\d{3,}")


def grafted(task, vocabulary, rng):
    """Return a task with one of the troubles."""
    tables = [task.left] if task.right is None else [task.left, task.right]
    rows = pd.concat(tables, keys=range(len(tables))).astype(object)
    rows.index = pd.MultiIndex.from_arrays([rows.index.get_level_values(0), np.concatenate(task.entities())])
    troubles = [with_own_details, as_events, in_longer_texts, without_easy_pairs]
    troubles += [with_changed_cells, with_changed_cells, with_worse_copies] * (rows.shape[1] > 1)
    rows = troubles[rng.integers(len(troubles))](rows, vocabulary, rng)
    sides, entities = _sides_and_entities(rows)
    tables = [rows[sides == side].reset_index(drop=True) for side in range(len(tables))]
    if task.right is None:
        return replace(task, left=tables[0], truth=entities)
    return between(task.name, *tables, entities[sides == 0], entities[sides == 1], task.family)


# Each trouble takes and returns the rows of both tables, indexed by their side and their entity.


def with_changed_cells(rows, vocabulary, rng):
    """Give some rows another row's details, as after a move. A row with a namesake keeps those that tell them apart."""
    may_change = [not _is_lasting(column) for _, column in rows.iloc[:, 1:].items()]
    changing = np.flatnonzero(may_change * (rng.random(len(may_change)) < rng.choice([0.5, 1])).astype(int)) + 1
    at = np.flatnonzero((rng.random(len(rows)) < rng.choice([0.05, 0.15, 0.3, 0.5])) & _has_own_name(rows))
    rows = rows.copy()
    rows.iloc[at, changing] = rows.iloc[rng.integers(len(rows), size=len(at)), changing].to_numpy()
    return rows


def with_worse_copies(rows, vocabulary, rng):
    """Add copies of one side's rows that lack some details, or have more words in them."""
    sides, _ = _sides_and_entities(rows)
    some = rows[(sides == rng.choice(sides)) & _has_own_name(rows)]
    copies = some.iloc[np.repeat(np.arange(len(some)), rng.geometric(rng.choice([0.4, 0.7]), len(some)) - 1)]
    phrase, longer = _phrases(vocabulary), rng.random(copies.shape) < rng.choice([0.1, 0.4], copies.shape[1])
    copies = copies.mask(longer, copies.map(lambda cell: f"{cell} {phrase()}" if _is_text(cell) else cell))
    gaps = rng.choice([0, 0.3, 0.6], copies.shape[1]) * (np.arange(copies.shape[1]) > 0)
    return pd.concat([rows, copies.mask(rng.random(copies.shape) < gaps)])


def as_events(rows, vocabulary, rng):
    """Repeat the rows of the first table, those of some entities far more often, each time with other details."""
    rows = rows[_has_own_name(rows)].iloc[:, :1]
    sides, entities = _sides_and_entities(rows)
    shares = rng.pareto(rng.choice([0.8, 1.5, 3]), entities.max(initial=0) + 1)[entities] * (sides == 0)
    counts = 1 + rng.poisson(shares / max(shares.sum(), 1e-9) * min(_MOST_EVENTS, rng.choice([1, 3, 10]) * len(rows)))
    rows = with_own_details(rows.iloc[np.repeat(np.arange(len(rows)), counts)], vocabulary, rng)
    heading, make = unrelated_column(vocabulary)
    return rows.assign(**{f"other {heading}": make(len(rows))}) if rng.random() < 0.3 else rows


def with_own_details(rows, vocabulary, rng):
    """Add columns in which each entity has a few values of its own: addresses, topics, or the people that it names."""
    if not len(rows):
        return rows
    _, entities = _sides_and_entities(rows)
    lots, firms = vocabulary.rng, Firms(vocabulary, len(rows))

    def from_pools(make, size):
        pools = {entity: vocabulary.skewed([make() for _ in range(size(count))]) for entity, count in sizes.items()}
        return [pools[entity] for entity in entities]

    def lists(make, share):
        most = lots.choice([2, 5, 12])
        pools = from_pools(make, lambda count: most + int(share * count))
        return [", ".join({pool(): None for _ in range(lots.randint(1, most))}) for pool in pools]

    sizes, added, moves = pd.Series(entities).value_counts(sort=False), {}, lots.choice([0.1, 0.5, 1, 3])
    wanted = lots.choice(["place", "place", "place", "topics", "place topics", "place topics people", "topics people"])
    if "place" in wanted:
        places = pd.DataFrame([pool() for pool in from_pools(firms.place, lambda _: 1 + rng.poisson(moves))])
        parts = ["town", "town region postcode", "street town postcode"]
        parts = lots.choice(parts + ["latitude longitude"] * (len(rows) > _ROWS_OF_SITES * len(sizes)))
        added |= {part if "itude" in part else f"own {part}": places.get(part) for part in parts.split()}
    if "topics" in wanted:
        added["own topics"] = pd.Series(lists(vocabulary.common(lots.choice([30, 300])), 0.2))
    if "people" in wanted:
        added["own people"] = pd.Series(lists(lambda: f"{vocabulary.rare()} {vocabulary.rare()}", 2))
    is_filled = rng.random(len(rows)) < rng.choice([1, 1, 0.7])
    return rows.iloc[:, : rng.choice([1, 99])].assign(**{at: one.where(is_filled).array for at, one in added.items()})


def in_longer_texts(rows, vocabulary, rng):
    """Put common phrases around the names of the first table, as a department stands before its university."""
    phrase, rows, (sides, _) = _phrases(vocabulary), rows.copy(), _sides_and_entities(rows)
    rates = rng.choice([0, 0.5, 0.9]), rng.choice([0.2, 0.5, 0.9])

    def longer(name):
        before, after = (phrase() if rng.random() < rate else "" for rate in rates)
        return ", ".join(filter(None, [before, name, after])) if _is_text(name) else name

    rows.iloc[sides == 0, 0] = list(map(longer, rows.iloc[sides == 0, 0]))
    return rows


def without_easy_pairs(rows, vocabulary, rng):
    """Keep what is left once the plain matches have been made, as by an exact merge."""
    (sides, entities), names = _sides_and_entities(rows), _names(rows)
    firsts = names.groupby(entities).transform("first")
    is_first = ~pd.Series(entities).duplicated().to_numpy()
    alike = process.cpdist(names, firsts, scorer=fuzz.token_sort_ratio) >= rng.choice([100, 100, 90, 75])
    is_easy = alike & ~is_first
    return rows[~np.isin(entities, entities[is_easy])] if sides.any() else rows[~is_easy]


def _phrases(vocabulary):
    lots, word = vocabulary.rng, vocabulary.common(vocabulary.rng.choice([20, 100, 500]))
    opening, most = vocabulary.common(4), lots.choice([1, 2, 5])
    return lambda: " ".join([opening(), *(word() for _ in range(lots.randint(1, most)))])


def _has_own_name(rows):
    """Mark the rows whose name no other entity has."""
    entities = pd.Series(_sides_and_entities(rows)[1])
    return (entities.groupby(_names(rows)).transform("nunique") == 1).to_numpy()


def _is_lasting(column):
    """Whether a column holds dates, years or coordinates, which stay with a thing."""
    return 2 * sum(map(bool, map(_LASTING.fullmatch, map(str, column.dropna())))) > column.count()


def _names(rows):
    return pd.Series([utils.default_process(cell) if isinstance(cell, str) else "" for cell in rows.iloc[:, 0]])


def _is_text(cell):
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _sides_and_entities(rows):
    return rows.index.get_level_values(0).to_numpy(), rows.index.get_level_values(1).to_numpy()
