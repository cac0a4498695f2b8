"""Lasting ids, one_per and standardize, each beside the plain call that it builds on."""

import time

import generated
import numpy as np
import pandas as pd

import softlink
from training import tasks

BATCHES = 4


def f1(found, truth):
    return softlink.evaluate(found, truth)["f1"]


def lasting_ids(data):
    """Feed a table in as batches, and pass the ids of each run to the next."""
    for task in tasks.load(data, "historical_50k", "cora"):
        ids, merged, changed = None, None, 0
        for batch in range(1, BATCHES + 1):
            rows = task.left[: len(task.left) * batch // BATCHES]
            before, ids = ids, rows.softcard.dedupe(on=task.on, previous=ids)
            merged = rows.softcard.dedupe(on=task.on, previous=merged, merge_previous=True)
            changed += 0 if before is None else int((ids[before.index] != before).sum())
        truth = pd.Series(task.truth)
        at_once = f1(task.left.softcard.dedupe(on=task.on), truth)
        in_batches = {"in batches": f1(ids, truth), "changed ids": str(changed), "merge_previous": f1(merged, truth)}
        yield task.name, {"F1 in one run": at_once, **in_batches}


def sources(data):
    [task] = tasks.load(data, "geo_settlements")
    table = task.left.assign(source=tasks.shuffled(data / task.name / "records.csv", 0)[1]["source"])
    for name, rule in (("without one_per", {}), ("one_per='source'", {"one_per": "source"})):
        ids = table.softcard.dedupe(on=task.on, **rule)
        broken = ids[table.assign(id=ids).duplicated(["id", "source"])].nunique()
        yield name, {"F1": f1(ids, pd.Series(task.truth)), "clusters with a source twice": str(broken)}


def spellings(data):
    """Both calls are judged by the spelling that they give each row."""
    for task in tasks.load(data, "dutch_towns", "misspellings"):
        values, reference = task.left.iloc[:, 0], task.right.iloc[:, 0]
        truth = pd.MultiIndex.from_arrays([task.truth[0], reference[task.truth[1]]]).unique()
        links = task.left.softcard.match(task.right, on=task.on, relationship="m:1").iloc[:, -1].droplevel(1)
        results = {"match, m:1": links, "standardize": values.softcard.standardize(reference).dropna()}
        yield task.name, {name: f1(pd.MultiIndex.from_arrays([r.index, r]), truth) for name, r in results.items()}


def seconds(call, *arguments):
    times = []
    for _ in range(5):
        started = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - started)
    return min(times)


def many_rows(_):
    left, right, _ = generated.tables(5000)
    values = pd.concat([left["name"], right["name"]], ignore_index=True)
    picks = np.random.default_rng(0).integers(len(values), size=5_000_000)
    for dtype in (object, "string[pyarrow]"):
        distinct = values.astype(dtype)
        rows = distinct.take(picks).reset_index(drop=True)
        alone, whole = seconds(distinct.softcard.standardize), seconds(rows.softcard.standardize)
        factorize = seconds(rows.factorize)
        times = {"10,000 values, s": alone, "factorize, s": factorize, "5,000,000 rows, s": whole}
        yield str(rows.dtype), times | {"ratio": whole / (alone + factorize)}


PARTS = {part.__name__: part for part in (lasting_ids, sources, spellings, many_rows)}

if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        tasks.print_table(pd.DataFrame.from_dict(dict(PARTS[name](arguments.data)), orient="index").rename_axis(name))
