"""Time and peak memory of Dask calls, Parquet in and out, on two worker processes.

One worker does the linking, so its peak is the one that counts. The client is a new process for each run, and holds
neither the scheduler nor the tables.
"""

import argparse
import sys
import tempfile
import time

import dask.dataframe as dd
import generated
import pandas as pd
import tasks
from distributed import Client, LocalCluster
from speed import in_new_process, peak_bytes

import softlink.dask  # noqa: F401

CALLS = {
    "match": lambda left, right: left.softcard.match(right, on="name").reset_index(),
    "dedupe": lambda both: both.assign(id=both.softcard.dedupe("name")),
    "consolidate": lambda both: both.softcard.consolidate("name", must_agree="kind", one_per="source"),
}


def tables(call, rows):
    """Return two tables with so many rows in all, or the same as one."""
    left, right, partners = generated.tables(rows // 2)
    if call == "match":
        return left, right
    left, right = left.assign(source="left", kind=partners % 3), right.assign(source="right", kind=right.index % 3)
    return (pd.concat([left, right], ignore_index=True),)


def on_the_client(address, call, paths, folder):
    with Client(address):
        # Loading the kernels would hide a peak that comes before it, and compiling them is no part of the time.
        CALLS[call](*(dd.read_parquet(path).partitions[:2].sample(frac=0.005, random_state=0) for path in paths))
        started = time.perf_counter()
        CALLS[call](*map(dd.read_parquet, paths)).to_parquet(f"{folder}/result")
        return time.perf_counter() - started, peak_bytes()


def run(call, rows, partitions):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    given = tables(call, rows)
    with tempfile.TemporaryDirectory() as folder, LocalCluster(**options) as cluster:
        paths = [f"{folder}/{at}" for at in range(len(given))]
        for table, path in zip(given, paths, strict=True):
            dd.from_pandas(table, partitions).to_parquet(path, compute_kwargs={"scheduler": "sync"})
        seconds, client_peak = in_new_process(on_the_client, cluster.scheduler_address, call, paths, folder)
        with Client(cluster) as client:
            peaks = list(client.run(peak_bytes).values())
    figures = {"seconds": seconds, "worker": max(peaks), "client": client_peak}
    print(call, rows, figures, file=sys.stderr)  # A whole run takes many minutes.
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", default=list(CALLS), help=f"any of {', '.join(CALLS)}")
    parser.add_argument("--rows", nargs=2, type=int, default=[200_000, 1_000_000], help="of both tables together")
    parser.add_argument("--partitions", type=int, default=4, help="of each table")
    arguments, table = parser.parse_args(), {}
    for call in arguments.calls:
        runs = [run(call, rows, arguments.partitions) for rows in arguments.rows]
        small, large = runs
        table[call] = {
            "time": f"{small['seconds']:.0f} s, {large['seconds']:.0f} s",
            "peak of the client": f"{small['client'] / 1e6:.0f} MB, {large['client'] / 1e6:.0f} MB",
            "peak of the fullest worker": f"{small['worker'] / 1e6:.0f} MB, {large['worker'] / 1e6:.0f} MB",
        }
    tasks.print_table(pd.DataFrame(table).T)
