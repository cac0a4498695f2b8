"""All the examples that the network learns from."""

import pickle
import random
import zlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from . import tasks
from .examples import examples_of
from .generate import generate
from .noise import recipes_of
from .versions import slice_of, versions
from .words import Chance, CleanList, Vocabulary

_WHOLE_ROWS, _WHOLE_PIECES = 20_000, 16
_VERSIONS, _VERSIONS_IN_GROUP = 24, 3
# For each kind of generated task: how many there are, and their fewest and most things.
GENERATED = {"tiny": (22_000, 2, 50), "small": (3000, 40, 700), "large": (60, 1500, 15_000)}
LATE = {"late tiny": (3600, 2, 50), "late small": (320, 40, 900)}  # Only fine-tuning sees these.
_AT_ONCE, _LIST_ROWS = 20, 2500
_FEWEST_RECIPES = 20
_NAMESAKE_ROWS = 1500, 3000, 3000, 6000, 12_000
# These lists share rows with a family of tasks, and are left out with it.
_FAMILIES = {
    "countries": "country_names",
    "languages": "languages",
    "lego_sets": "lego",
    "novels": "books",
    "occupations": "occupations",
    "phones": "phones",
    "provinces": "provinces",
    "world_cup_players": "footballers",
}


def corpus(data, cache=None):
    """Return the examples, and the late ones. With a `cache` folder, each kind is kept in a file there."""
    real, lists = list(tasks.load(data)), clean_lists(data)
    recipes = [(task.family, recipes_of(task, random.Random(0))) for task in real]
    recipes = [(family, own) for family, own in recipes if len(own) >= _FEWEST_RECIPES]
    jobs = {"real": (partial(real_examples, lists), real)}
    lists = lists + [_as_list(task) for task in real if len(task.on) > 1]
    for kind, (count, *_) in (GENERATED | LATE).items():
        seeds = np.array_split(np.arange(count), max(count // _AT_ONCE, _AT_ONCE))
        jobs[kind] = partial(generated_examples, kind, lists, recipes), seeds
    jobs["late namesakes"] = namesake_examples, [task for task in real if task.right is None and len(task.on) >= 5]
    early, late = [], []
    for name, job in jobs.items():
        (late if name.startswith("late") else early).extend(_cached(job, cache and cache / f"{name}.pickle"))
    return early, late


def _cached(job, file):
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    found = [example for some in tasks.in_parallel(*job) for example in some]
    if file:
        file.write_bytes(pickle.dumps(found))
    return found


def clean_lists(data):
    paths = sorted(data.glob("lists/*.csv"))
    return [
        CleanList(path.stem, pd.read_csv(path, dtype=str, keep_default_na=False), _FAMILIES.get(path.stem, ""))
        for path in paths
    ]


def _as_list(task):
    """Take one row of each entity of a real task. Such lists have columns as real tables have them."""
    task = slice_of(task, _LIST_ROWS, np.random.default_rng(0))
    is_first = ~pd.Series(task.entities()[0]).duplicated()
    return CleanList(task.name, task.left[is_first & task.left.iloc[:, 0].notna()], task.family, is_task=True)


def real_examples(lists, task):
    seed = zlib.crc32(task.name.encode())
    rng, vocabulary = np.random.default_rng(seed), Vocabulary(lists, Chance(seed))
    found = examples_of(slice_of(task, _WHOLE_ROWS, rng), "whole", _WHOLE_PIECES, rng, may_change_mode=False)
    count = _VERSIONS if task.group == task.name else _VERSIONS_IN_GROUP
    for kind, version in versions(task, count, vocabulary, rng):
        found += examples_of(version, kind, 1, rng)
    return found


def namesake_examples(task):
    """Give many entities of a real task one name, as a title in place of a name does. Their details still part them."""
    rng, found = np.random.default_rng(zlib.crc32(task.name.encode())), []
    for rows in _NAMESAKE_ROWS:
        part = slice_of(task, rows, rng)
        entities, table = np.unique(part.truth), part.left.copy()
        is_namesake = np.isin(part.truth, rng.choice(entities, len(entities) // rng.integers(5, 20) + 2))
        table.iloc[is_namesake, :2] = table.iloc[rng.integers(len(table)), :2].to_numpy()
        found += examples_of(replace(part, left=table), "late namesakes", 4, rng, may_change_mode=False)
    return found


def generated_examples(kind, lists, recipes, seeds):
    (_, fewest, most), found = (GENERATED | LATE)[kind], []
    for seed in seeds:
        rng = np.random.default_rng([seed, fewest])
        things = round(fewest * (most / fewest) ** rng.random())
        if task := generate(f"{kind} {seed}", things, lists, recipes, is_late=kind in LATE):
            found += examples_of(task, kind, 4 if kind == "large" else 1, rng)
    return found
