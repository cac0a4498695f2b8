"""The labelled benchmark tasks, read from a data folder that is not part of the project."""

import argparse
import json
import multiprocessing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from softlink._core.pairs import components
from softlink._driver import driver
from softlink._driver.options import parse

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_JOBS = []


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder with tasks.json")
    return parser


def in_parallel(function, items):
    """Map a function over all cores. The processes are forked, so they share what it refers to."""
    items = list(items)
    _JOBS.append(lambda at: function(items[at]))
    try:
        with multiprocessing.get_context("fork").Pool() as pool:
            return pool.map(_run_job, range(len(items)), chunksize=1)
    finally:
        _JOBS.pop()


def _run_job(at):
    with threadpool_limits(1):
        return _JOBS[-1](at)


@dataclass(frozen=True)
class Task:
    """Two tables with their true pairs of positions, or one table with the true cluster of each row."""

    name: str
    left: pd.DataFrame
    right: pd.DataFrame | None
    truth: np.ndarray
    family: str = ""  # Tasks that hold the same records, or come from one source, are left out together.
    baseline: float = np.nan
    right_on: list | None = None

    @property
    def group(self):
        return self.name.split("/")[0]

    @property
    def on(self):
        return list(self.left.columns)

    @property
    def pairs(self):
        return pd.MultiIndex.from_arrays(self.truth)

    def call(self, **keywords):
        """Return the options and the inputs that the driver takes."""
        right = self.right if self.right_on is None else self.right.set_axis(self.right_on, axis=1)
        options = parse(None, {"left_on": self.on, "right_on": self.right_on or self.on, "progress": False, **keywords})
        return options, driver.Inputs(self.left, right, given=options.given_pairs(self.left, right))

    def linkage(self, weights=None, **keywords):
        """Run all the stages, with the shipped weights or others."""
        return driver.fit(*self.call(**keywords), weights)

    def entities(self):
        """Return the true entity of each row, with an array for each table."""
        if self.right is None:
            return [self.truth]
        entities = components(len(self.left) + len(self.right), (self.truth[0], self.truth[1] + len(self.left)))
        return np.split(entities, [len(self.left)])

    def keeping(self, left, right=None):
        """The same task on some of its rows, given as masks."""
        if self.right is None:
            return replace(self, left=self.left[left].reset_index(drop=True), truth=self.truth[left])
        i, j = self.truth[:, left[self.truth[0]] & right[self.truth[1]]]
        truth = np.array([np.cumsum(left)[i] - 1, np.cumsum(right)[j] - 1])
        mine, theirs = self.left[left].reset_index(drop=True), self.right[right].reset_index(drop=True)
        return replace(self, left=mine, right=theirs, truth=truth)


def between(name, left, right, left_entities, right_entities, family=""):
    """Return the task of two tables, given the entity of each row."""
    mine, theirs = (pd.DataFrame({"entity": own}).reset_index() for own in (left_entities, right_entities))
    truth = mine.merge(theirs, on="entity")[["index_x", "index_y"]].to_numpy(int).T
    return Task(name, left.reset_index(drop=True), right.reset_index(drop=True), truth, family)


def shuffled(path, seed):
    """Return a table's ids and the rest of it; the order of rows would leak the truth."""
    table = pd.read_csv(path, dtype={"id": str}, low_memory=False).sample(frac=1, random_state=seed)
    table = table.reset_index(drop=True)
    return pd.Index(table.pop("id")), table


def load(data, *wanted, whole=False):
    """Yield the named tasks or groups, or all of them. With `whole`, the tables keep all their columns."""
    for name, spec in json.loads((data / "tasks.json").read_text()).items():
        if wanted and not {name, name.split("/")[0]} & set(wanted):
            continue
        folder, on = data / name, spec["on"]
        if spec["kind"] == "dedupe":
            ids, table = shuffled(folder / "records.csv", 0)
            clusters = pd.read_csv(folder / "clusters.csv", dtype=str).set_index("id")["cluster"]
            table = table if whole else table[on]
            yield Task(name, table, None, pd.factorize(clusters[ids])[0], spec["family"], spec["baseline"])
        else:
            (left_ids, left), (right_ids, right) = (
                shuffled(folder / "left.csv", 0),
                shuffled(folder / "right.csv", 1),
            )
            pairs = pd.read_csv(folder / "matches.csv", dtype=str).drop_duplicates()
            truth = np.array([left_ids.get_indexer(pairs["left_id"]), right_ids.get_indexer(pairs["right_id"])])
            if not whole:
                left, right = left[on], right[spec.get("right_on", on)].set_axis(on, axis=1)
            yield Task(name, left, right, truth, spec["family"], spec["baseline"], spec.get("right_on"))


def print_table(table):
    """Print a DataFrame as Markdown."""
    rows = [[table.index.name or "", *map(str, table.columns)], ["---"] * (table.shape[1] + 1)]
    for label, *values in table.itertuples():
        rows.append(
            [
                str(label),
                *("" if pd.isna(v) else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values),
            ]
        )
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), end="\n\n", flush=True)
