"""Every speed and memory figure, with its peer timed in the same run. Leave the machine alone meanwhile.

python benchmarks/speed.py [scale] [compare] [match] [dedupe] [stages] [start] [entry_points] [reuse] [interrupt]
"""

import compileall
import logging
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import generated
import numpy as np
import pandas as pd
from rapidfuzz.process import extractOne

import softlink
from softlink._core.pairs import pair_keys
from training import tasks


def seconds(*calls, repeat=3):
    """Return each call's best time. They take turns, so that a noisy moment hits all alike."""
    times = np.empty((repeat, len(calls)))
    for turn, at in np.ndindex(times.shape):
        started = time.perf_counter()
        calls[at]()
        times[turn, at] = time.perf_counter() - started
    return times.min(axis=0)


def peak_bytes():
    """Return this process's peak memory, on Linux. getrusage would count its parent's peak too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def versus(title, ours, peer, theirs):
    return title, f"{ours:.3f} s", f"{peer}: {theirs:.3f} s", f"{theirs / ours:.2f}×"


def compare(data):
    for task in tasks.load(data, "names/business", "names/restaurants"):
        yield from compare_all_pairs(task)
    [task] = tasks.load(data, "names/animals")
    call = partial(task.left.softcard.compare, task.right, on="text", measure="sc3", candidates="all")
    two, one = seconds(partial(call, n_jobs=2), partial(call, n_jobs=1), repeat=15)
    yield versus("names/animals, two threads", two, "one thread", one)


def compare_all_pairs(task):
    import recordlinkage
    from rapidfuzz import fuzz, process

    from softlink.recordlinkage import SoftCompare

    left, right = task.left, task.right
    call = partial(left.softcard.compare, right, on="text", measure="sc3", progress=False)
    pairs = recordlinkage.index.Full().index(left, right)
    shuffled = pairs[np.random.default_rng(0).permutation(len(pairs))]

    def cpdist(pairs):
        texts = left["text"].to_numpy()[pairs.codes[0]], right["text"].to_numpy()[pairs.codes[1]]
        return partial(process.cpdist, *texts, scorer=fuzz.token_set_ratio, workers=1)

    one, two, mixed, peer, peer_mixed, matrix = seconds(
        partial(call, candidates="all", n_jobs=1),
        partial(call, candidates="all", n_jobs=2),
        partial(call, candidates=shuffled, n_jobs=1),
        cpdist(pairs),
        cpdist(shuffled),
        partial(process.cdist, left["text"], right["text"], scorer=fuzz.token_set_ratio, workers=1),
        repeat=7,
    )
    yield versus(f"{task.name}, {len(pairs):,} pairs, one core", one, "cpdist", peer)
    yield versus(f"{task.name}, the same", one, "cdist", matrix)
    yield versus(f"{task.name}, shuffled pairs", mixed, "cpdist", peer_mixed)
    yield versus(f"{task.name}, two threads", two, "one thread", one)
    soft, jaro = seconds(
        lambda: recordlinkage.Compare([SoftCompare("text", "text", corpus=[left, right])]).compute(pairs, left, right),
        lambda: recordlinkage.Compare().string("text", "text", method="jarowinkler").compute(pairs, left, right),
        repeat=2,
    )
    yield versus(f"{task.name}, in recordlinkage's Compare", soft, "jarowinkler", jaro)


def match(data):
    from string_grouper import match_strings

    table = pd.read_csv(data / "sec_company_names" / "records.csv").dropna()
    call = partial(table.softcard.match, on="name", progress=False)
    two, one, peer = seconds(
        partial(call, n_jobs=2), partial(call, n_jobs=1), partial(match_strings, table["name"], number_of_processes=2)
    )
    yield versus("match within 100,000 company names", two, "string_grouper", peer)
    yield versus("the same, two threads", two, "one thread", one)


def splink_clusters(table):
    """Train, predict and cluster with hand-written comparisons and blocking rules."""
    import splink
    from splink import block_on
    from splink import comparison_library as cl

    logging.disable(logging.WARNING)
    rules = [("first_name", "surname"), ("surname", "dob"), ("first_name", "dob"), ("postcode_fake", "first_name")]
    rules += [("postcode_fake", "surname"), ("dob", "birth_place"), ("postcode_fake", "dob")]
    settings = splink.SettingsCreator(
        link_type="dedupe_only",
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in rules],
        comparisons=[
            cl.NameComparison("first_name"),
            cl.NameComparison("surname"),
            cl.DateOfBirthComparison("dob", input_is_string=True),
            cl.PostcodeComparison("postcode_fake"),
            *(cl.ExactMatch(name).configure(term_frequency_adjustments=True) for name in ("birth_place", "occupation")),
        ],
    )
    linker = splink.Linker(splink.DuckDBAPI().register(table.reset_index(names="unique_id")), settings)
    linker.training.estimate_probability_two_random_records_match([block_on("first_name", "surname", "dob")], 0.3)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6)
    for rule in (block_on("first_name", "surname"), block_on("dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    predictions = linker.inference.predict(threshold_match_probability=0.5)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(predictions, 0.95)
    return clusters.as_duckdbpyrelation().df().set_index("unique_id")["cluster_id"]


def dedupe(data):
    [task], found = tasks.load(data, "historical_50k"), {}
    ours, theirs = seconds(
        lambda: found.update(ours=task.left.softcard.dedupe(on=task.on, n_jobs=2, progress=False)),
        lambda: found.update(theirs=splink_clusters(task.left)),
        repeat=2,
    )
    f1 = {name: softlink.evaluate(clusters, pd.Series(task.truth))["f1"] for name, clusters in found.items()}
    yield versus(f"dedupe of historical_50k (F1 {f1['ours']:.3f})", ours, f"Splink (F1 {f1['theirs']:.3f})", theirs)


def match_generated(path):
    left, right, partners = pd.read_pickle(path)
    left[:5000].softcard.match(right.take(partners[:5000]), on="name")  # Enough rows to load the compiled kernels.
    started = time.perf_counter()
    linker = softlink.Linker("name", n_jobs=2, progress=False).fit(left, right)
    links = linker.match()
    took, peak = time.perf_counter() - started, peak_bytes()
    scored = linker._fitted.linkage.scored  # candidates_ would copy the names of millions of pairs.
    true = scored.tables.record_pairs((np.arange(len(left)), partners))
    recall = np.isin(pair_keys(*true), pair_keys(scored.pairs.i, scored.pairs.j)).mean()
    return took, peak, recall, softlink.evaluate(links, list(enumerate(partners)))["f1"]


def write_generated(rows, path):
    pd.to_pickle(generated.tables(rows), path)


def in_new_process(call, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


def scale(_):
    first = None
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            in_new_process(write_generated, rows, Path(folder, "tables"))
            took, peak, recall, f1 = in_new_process(match_generated, Path(folder, "tables"))
        first = first or took
        notes = f"peak {peak / 1e9:.2f} GB, candidate recall {recall:.4f}, F1 {f1:.3f}"
        yield f"match of {rows:,} × {rows:,} generated names", f"{took:.1f} s", notes, f"{took / first:.1f}× the time"


STARTING = """
import pandas as pd, softlink
table = pd.read_csv({path!r}, nrows={rows}).iloc[:, 1:6]
table.softcard.dedupe(on=list(table), progress=False)
"""


def run_python(code, cache=None):
    """Run some code in a new process. Unless it is given a cache, no kernel has been compiled."""
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": cache or empty}, check=True)


def start(data):
    compileall.compile_dir(Path(softlink.__file__).parent, quiet=1)  # As pip does, but not in an editable install.
    starting = partial(STARTING.format, path=str(data / "historical_50k" / "records.csv"))
    importing = partial(run_python, "import pandas, sklearn.linear_model")
    ours, theirs = seconds(partial(run_python, starting(rows=500)), importing)
    beside, ratio = f"importing pandas and scikit-learn: {theirs:.2f} s", f"{ours / theirs:.2f}× the time"
    yield "a first dedupe of 500 rows of five columns after installing", f"{ours:.2f} s", beside, ratio
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = seconds(*[partial(run_python, starting(rows=5000), cache)] * 2, repeat=1)
    yield "the same with 5,000 rows", f"{cold:.1f} s", f"the next time: {warm:.1f} s", ""


def entry_points(data):
    """Time other ways into the engine beside the plain call."""

    def beside(title, call, plain_title, plain):
        ours, theirs = seconds(call, plain, repeat=2)
        return title, f"{ours:.2f} s", f"{plain_title}: {theirs:.2f} s", f"{ours / theirs:.2f}× the time"

    [task] = tasks.load(data, "historical_50k")
    named = partial(task.left.softcard.dedupe, on=task.on)
    yield beside("dedupe of historical_50k, naming no columns", task.left.softcard.dedupe, "naming them", named)
    with tempfile.TemporaryDirectory() as folder:
        softlink.Linker(task.on).fit(task.left).save(path := Path(folder, "saved"))
        yield beside("Linker.load and dedupe", lambda: softlink.Linker.load(path).dedupe(), "the fit", named)
    left, right, _ = generated.tables(100_000)
    calls = (partial(method, right, on="name") for method in (left.softcard.lookup, left.softcard.match))
    yield beside("lookup of 100,000 generated names", next(calls), "match", next(calls))


STAGES = {
    "reading cells": "read_tables make_plan read_values",
    "tokens and keys": "preprocess",
    "search": "candidate_pairs pairs_beyond",
    "features": "compare_pairs shortlisted read chance_agreement",
    "the network": "graph_of encode_pairs summarise_columns _judged under_rules",
    "clusters": "agglomerate large_clusters",
}


def stage_shares(call):
    """Look at the stack every few milliseconds. The time since goes to the innermost function that names a stage."""
    stage_of = {name: stage for stage, names in STAGES.items() for name in names.split()}
    spent, last = dict.fromkeys([*STAGES, "other"], 0.0), [time.perf_counter()]

    def look(_, frame):
        names = (outer.f_code.co_name for outer, _ in traceback.walk_stack(frame))
        spent[next(filter(None, map(stage_of.get, names)), "other")] += time.perf_counter() - last[0]
        last[0] = time.perf_counter()

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return ", ".join(f"{stage} {took / sum(spent.values()):.0%}" for stage, took in spent.items())


def stages(data):
    [task], names = tasks.load(data, "historical_50k"), pd.read_csv(data / "sec_company_names" / "records.csv").dropna()
    for title, call in {
        "100,000 company names": partial(names.softcard.match, on="name", progress=False),
        "historical_50k": partial(task.left.softcard.dedupe, on=task.on, progress=False),
    }.items():
        call()
        for threads in (1, 2):
            yield f"{title}, n_jobs={threads}", stage_shares(partial(call, n_jobs=threads)), "", ""


def reuse(data):
    table = pd.read_csv(data / "sec_company_names" / "records.csv")
    linker = softlink.Linker("name", progress=False).fit(table)
    names = table["name"].dropna().tolist()
    calls = ((partial(linker.match, {"name": new[1:]}), partial(extractOne, new[1:], names)) for new in names[::1000])
    ours, theirs = np.median([seconds(*both, repeat=1) for both in calls], axis=0)
    yield versus("one new row against 100,000 fitted ones, the median of 100", ours, "extractOne", theirs)


def interrupt(data):
    table, waits = pd.read_csv(data / "sec_company_names" / "records.csv"), []
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in np.arange(0.2, 4, 0.3):
        timer, started = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)), time.perf_counter()
        timer.start()
        try:
            while True:
                table.softcard.match(table, on="name", progress=False)
        except KeyboardInterrupt:
            waits.append(time.perf_counter() - started - delay)
    yield "Ctrl-C during a match of 100,000 × 100,000", f"{max(waits):.2f} s", f"longest of {len(waits)} waits", ""


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    parts = {
        part.__name__: part for part in (scale, compare, match, dedupe, stages, start, entry_points, reuse, interrupt)
    }
    parser = tasks.arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    rows = [row for name in arguments.parts for row in parts[name](arguments.data)]
    tasks.print_table(pd.DataFrame(rows, columns=["what", "softlink", "beside", "ratio"]).set_index("what"))
