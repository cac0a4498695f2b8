"""Ordinary tables that are hard on a matcher, each at two sizes ten times apart.

Accuracy should hold, and time and memory should grow about as the input does. Each run has a process
of its own, and starts once the kernels are loaded. Memory is the rise of the peak, so this needs Linux.
"""

import argparse
import multiprocessing
import re
import time
import warnings
from pathlib import Path

import generated
import numpy as np
import pandas as pd

import softlink
from training import tasks

NAME = "Koninklijke Varnix Electronics Nederland"
COLOURS = np.array("red green blue amber black white brown pink grey teal".split())


def f1(links, partners):
    """Return F1, given the right row of each left row."""
    return softlink.evaluate(links, pd.MultiIndex.from_arrays([np.arange(len(partners)), partners]))["f1"]


def no_rare_key(rows, rng):
    """Ten columns of ten values each, against a copy with one cell changed in each row. F1."""
    cells = rng.integers(10, size=(rows, 10))
    changed = cells.copy()
    changed[np.arange(rows), rng.integers(10, size=rows)] += rng.integers(1, 10, rows)
    left, right = pd.DataFrame(COLOURS[cells]), pd.DataFrame(COLOURS[changed % 10])
    return lambda: f1(left.softcard.match(right, on=list(left)), np.arange(rows))


def many_spellings(rows, rng):
    """Spellings of one name, each with two typos, among as many other names. F1 of the clusters."""
    spellings = [generated.typo(generated.typo(NAME, rng), rng) for _ in range(rows)]
    table, truth = pd.DataFrame({"name": spellings + generated.names(rows)}), np.arange(2 * rows).clip(rows - 1)
    return lambda: softlink.evaluate(table.softcard.dedupe(on="name"), pd.Series(truth))["f1"]


def competing_copies(rows, rng):
    """One to one, where all rows are copies of two near spellings. The share of rows that get their own spelling."""
    table = pd.DataFrame({"name": rng.choice([NAME, NAME + "s"], rows)})

    def run():
        links = table.softcard.match(table[::-1], on="name", relationship="1:1", min_score=0.5)
        return (links["name_left"] == links["name_right"]).sum() / rows

    return run


def one_component(rows, rng):
    """One to one, where each name shares two of its three words with the next, and all are candidates enough. F1."""
    words = [name.replace(" ", "") for name in generated.names(rows + 2)]
    names = [" ".join(words[at : at + 3]) for at in range(rows)]
    left, right = pd.DataFrame({"name": names}), pd.DataFrame({"name": [generated.typo(name, rng) for name in names]})
    return lambda: f1(left.softcard.match(right, on="name", relationship="1:1", min_score=0), np.arange(rows))


def explain_a_copy(rows, _):
    """`explain` of one pair among copies. 1 if it is linked."""
    table = pd.DataFrame({"name": [NAME] * rows})
    return lambda: float(table.softcard.explain(on="name", pair=(1, 0)).linked)


def long_word(rows, rng):
    """One word of 14 characters for each row of the table, among ordinary names. F1."""
    left, right, partners = generated.tables(rows)
    left.loc[0, "name"] = right.loc[partners[0], "name"] = "".join(rng.choice(list("abcdefghij"), 14 * rows))
    return lambda: f1(left.softcard.match(right, on="name"), partners)


def equal_block(rows, _):
    """`dedupe(block_on=)` with equal rows in a block. The share of them in one cluster."""
    table = pd.DataFrame({"name": [NAME] * rows, "town": "Leeds"})
    return lambda: table.softcard.dedupe(on="name", block_on="town").value_counts().max() / rows


# The smaller size of each.
TABLES = {
    no_rare_key: 10_000,
    many_spellings: 2000,
    competing_copies: 4000,
    one_component: 5000,
    explain_a_copy: 9000,
    long_word: 500,
    equal_block: 11_000,
}


def megabytes(kind):
    return int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(table, rows):
    """Return the accuracy, the CPU seconds and the megabytes of one run, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table(200, np.random.default_rng(1))()
        run = table(rows, np.random.default_rng(0))
        caught.clear()
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, started = megabytes("VmRSS"), time.process_time()
        accuracy = run()
    return accuracy, time.process_time() - started, megabytes("VmHWM") - before, len(caught)


def report(table):
    sizes = TABLES[table], 10 * TABLES[table]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [(rows, *pool.apply(measure, (table, rows))) for rows in sizes]
    columns = {"rows": "{:,}", "accuracy": "{:.3f}", "CPU s": "{:.2f}", "MB": "{:.0f}", "warnings": "{}"}
    return {
        name: " → ".join(map(form.format, both)) for (name, form), *both in zip(columns.items(), *runs, strict=True)
    }


if __name__ == "__main__":
    named = {table.__name__: table for table in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(named)}; default: all")
    tasks.print_table(pd.DataFrame({name: report(named[name]) for name in parser.parse_args().tables or named}).T)
