"""Time and peak memory of a Dask match, Parquet in and out, on two worker processes."""

import tempfile
import time

import dask.dataframe as dd
import generated
import pandas as pd
import tasks
from distributed import Client, LocalCluster
from speed import in_new_process, peak_bytes

import softlink.dask


def run(rows, partitions, folder):
    left, right, _ = generated.tables(rows)
    for name, table in (("left", left), ("right", right)):
        dd.from_pandas(table, partitions).to_parquet(f"{folder}/{name}")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        started = time.perf_counter()
        links = dd.read_parquet(f"{folder}/left").softcard.match(dd.read_parquet(f"{folder}/right"), on="name")
        links.reset_index().to_parquet(f"{folder}/links", write_index=False)
        took, worker = time.perf_counter() - started, max(client.run(peak_bytes).values())
    figures = {"time": f"{took:.0f} s", "worker peak": f"{worker // 10**6} MB"}
    figures["client peak"] = f"{peak_bytes() // 10**6} MB"
    return figures, (left, right, pd.read_parquet(f"{folder}/links", columns=["left", "right"]))


if __name__ == "__main__":
    table, results = {}, {}
    for rows, partitions in ((100_000, 2), (100_000, 4), (300_000, 2), (300_000, 4)):
        title = f"{rows:,} rows in {partitions} partitions, each side"
        with tempfile.TemporaryDirectory() as folder:
            # A process's peak never falls, so each client is a new one.
            table[title], results[title] = in_new_process(run, rows, partitions, folder)
    for title, (left, right, links) in results.items():
        agreement = softlink.evaluate(links, left.softcard.match(right, on="name", progress=False))
        table[title]["F1 against pandas' links"] = f"{agreement['f1']:.4f}"
    tasks.print_table(pd.DataFrame(table).T)
