"""Dask against pandas, and against itself. Leave the machine alone meanwhile.

python benchmarks/cluster.py [agreement] [company_names] [partitions] [growth] [memory]

Timed runs have Parquet in and out, and two worker processes of one thread. The client is a new process for each run.
Processor time is that of the client, the scheduler and the workers together.
"""

import logging
import sys
import tempfile
import time
import warnings
from typing import NamedTuple
from unittest import mock

import dask
import dask.dataframe as dd
import generated
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from speed import in_new_process, peak_bytes

import softlink.dask
from training import tasks

REAL_TASKS = "historical_50k", "musicbrainz_20k", "dblp_scholar_subset", "febrl4", "movielens_imdb", "amazon_google"
PARTITION_ROWS = 25_000
CALLS = {
    "match": lambda left, right: left.softcard.match(right, on="name", n_jobs=1).reset_index(),
    "dedupe": lambda both: both.assign(id=both.softcard.dedupe("name", n_jobs=1)),
}


class Run(NamedTuple):
    seconds: float
    processor: float
    peak: int  # Of the process that makes the call.
    result: pd.Index | pd.Series
    tasks: int = 0
    worker_peak: int = 0


def write(call, rows, partitions, folder):
    """Write two tables with so many rows in all, or the same as one. Return their paths."""
    left, right, _ = generated.tables(rows // 2)
    tables = [left, right] if call == "match" else [pd.concat([left, right], ignore_index=True)]
    for at, table in enumerate(tables):
        lazy = dd.from_pandas(table, partitions // len(tables))
        lazy.to_parquet(f"{folder}/{at}", compute_kwargs={"scheduler": "sync"})
    return [f"{folder}/{at}" for at in range(len(tables))]


def result_in(folder):
    table = pd.read_parquet(f"{folder}/result")
    return table["id"] if "id" in table else pd.MultiIndex.from_frame(table.iloc[:, :2], names=["left", "right"])


def load_kernels():
    table = pd.DataFrame({"name": [f"Oak Mill {number}" for number in range(3000)]})
    CALLS["match"](table, table)
    CALLS["dedupe"](table)


def on_pandas(call, paths, folder):
    load_kernels()
    started, processor = time.perf_counter(), time.process_time()
    CALLS[call](*map(pd.read_parquet, paths)).to_parquet(f"{folder}/result")
    return time.perf_counter() - started, time.process_time() - processor, peak_bytes()


def on_the_client(address, call, paths, folder):
    def processor():
        workers = client.run(time.process_time).values()
        return time.process_time() + client.run_on_scheduler(time.process_time) + sum(workers)

    with Client(address) as client:
        started, used = time.perf_counter(), processor()
        CALLS[call](*(dd.read_parquet(path, calculate_divisions=True) for path in paths)).to_parquet(f"{folder}/result")
        return time.perf_counter() - started, processor() - used, peak_bytes()


def on_threads(call, paths, folder):
    load_kernels()
    started, processor = time.perf_counter(), time.process_time()
    CALLS[call](*(dd.read_parquet(path, calculate_divisions=True) for path in paths)).to_parquet(f"{folder}/result")
    return time.perf_counter() - started, time.process_time() - processor, peak_bytes()


def local_run(engine, call, rows):
    with tempfile.TemporaryDirectory() as folder:
        paths = in_new_process(write, call, rows, rows // PARTITION_ROWS, folder)
        return logged(engine.__name__, call, rows, Run(*in_new_process(engine, call, paths, folder), result_in(folder)))


def dask_run(call, rows, partitions=None, memory_limit="auto"):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options |= {"silence_logs": logging.ERROR}
    with tempfile.TemporaryDirectory() as folder, LocalCluster(**options, memory_limit=memory_limit) as cluster:
        paths = in_new_process(write, call, rows, partitions or rows // PARTITION_ROWS, folder)
        with Client(cluster) as client:
            client.run(load_kernels)
            figures = in_new_process(on_the_client, cluster.scheduler_address, call, paths, folder)
            worker_peak = max(client.run(peak_bytes).values())
        return logged("Dask", call, rows, Run(*figures, result_in(folder), cluster.scheduler.n_tasks, worker_peak))


def logged(engine, call, rows, run):
    print(engine, call, rows, run._replace(result=None), file=sys.stderr)  # A whole benchmark takes many minutes.
    return run


def f1(found, expected):
    return softlink.evaluate(found, expected)["f1"]


def ratio(what, first, second, unit=""):
    return what, f"{first:,.0f}{unit}", f"{second:,.0f}{unit}", f"{second / first:.2f}×"


def partitions(_):
    for call in CALLS:
        few, many = (dask_run(call, 200_000, count) for count in (16, 64))
        yield ratio(f"{call}, 200,000 rows: tasks at 16 and 64 partitions", few.tasks, many.tasks)
        yield ratio(f"{call}, the same: time", few.seconds, many.seconds, " s")


def growth(_):
    for call in CALLS:
        small, large, whole = dask_run(call, 100_000), dask_run(call, 1_000_000), local_run(on_pandas, call, 1_000_000)
        yield ratio(f"{call}: processor time at 100,000 and 1,000,000 rows", small.processor, large.processor, " s")
        yield ratio(f"{call}, the same: the client's peak", small.peak / 1e6, large.peak / 1e6, " MB")
        yield ratio(
            f"{call}, 1,000,000 rows: processor time on pandas and Dask", whole.processor, large.processor, " s"
        )
        yield f"{call}, the same: agreement", "", "", f"{f1(large.result, whole.result):.4f}"
        if call == "match":
            threads = local_run(on_threads, call, 1_000_000)
            yield ratio(f"{call}, the same: on pandas and Dask's threads", whole.processor, threads.processor, " s")


def memory(_, rows=2_000_000):
    whole, limited = local_run(on_pandas, "dedupe", rows), dask_run("dedupe", rows, memory_limit="2GB")
    yield ratio(
        f"dedupe, {rows:,} rows: peak of pandas and of a worker", whole.peak / 1e6, limited.worker_peak / 1e6, " MB"
    )
    yield ratio("dedupe, the same: time", whole.seconds, limited.seconds, " s")
    yield "dedupe, the same: agreement", "", "", f"{f1(limited.result, whole.result):.4f}"


def agreement(data):
    """These tables would be one group, and get pandas' own result. So they are also forced into four."""

    def linked(task, kind):
        if task.right is None:
            return dask.compute(kind(task.left).softcard.dedupe(task.on))[0]
        return dask.compute(kind(task.left).softcard.match(kind(task.right), on=task.on))[0].index

    def lazy(table):
        return dd.from_pandas(table, 8)

    for task in tasks.load(data, *REAL_TASKS):
        truth = pd.Series(task.truth) if task.right is None else task.pairs
        rows = len(task.left) + (0 if task.right is None else len(task.right))
        expected, usual = linked(task, pd.DataFrame), linked(task, lazy)
        with mock.patch("softlink._dask.groups.FEWEST_GROUP_ROWS", int(np.ceil(rows / 4))):
            split = linked(task, lazy)
        scores = f"{f1(expected, truth):.3f}", f"{f1(split, truth):.3f}"
        yield (
            f"{task.name}: F1 on pandas and in four groups",
            *scores,
            f"{f1(split, expected):.3f}; as usual {f1(usual, expected):.3f}",
        )


def company_names(data):
    """These are real, and too many for one group."""
    table = pd.read_csv(data / "sec_company_names" / "records.csv").dropna()[["name"]].reset_index(drop=True)
    found, expected = dd.from_pandas(table, 8).softcard.dedupe("name").compute(), table.softcard.dedupe("name")
    yield "sec_company_names: clusters on Dask and on pandas", found.nunique(), expected.nunique(), f1(found, expected)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, company_names, partitions, growth, memory)}
    parser = tasks.arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    rows = [row for name in arguments.parts for row in parts[name](arguments.data)]
    tasks.print_table(pd.DataFrame(rows, columns=["what", "first", "second", "ratio or agreement"]).set_index("what"))
