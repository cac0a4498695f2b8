"""Time every public call on tables of 30, 3,000 and 300,000 generated people. Leave the machine alone meanwhile.

python benchmarks/calls.py [ROWS ...]
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import generated
import pandas as pd

import softlink
from training import tasks

ON = ["name", "street", "town", "email", "born"]


def of_one_table(table, person, folder):
    """Yield each call with its title. Some use what an earlier one has left."""
    linker, path = softlink.Linker(ON, progress=False), Path(folder, "saved")

    def judge(a, b):
        return person[a.name] == person[b.name]

    def answered(pairs):
        return pairs.assign(match=[person[a] == person[b] for a, b in pairs.index])

    yield "dedupe", lambda: table.softcard.dedupe(on=ON)
    yield "dedupe, naming no columns", table.softcard.dedupe
    yield "Linker.fit, one table", lambda: linker.fit(table)
    for method in ("dedupe", "match", "clusters", "drop_duplicates", "consolidate", "spellings", "summary", "review"):
        yield f"then {method}", getattr(linker, method)
    yield "then candidates_", lambda: linker.candidates_
    yield "then explain", lambda: linker.explain(linker.match().index[0])
    yield "then audit and accuracy", lambda: linker.accuracy(answered(linker.audit(seed=0)))
    yield "then match, one new row", lambda: linker.match(table.iloc[0])
    yield "then match, a second new row", lambda: linker.match(table.iloc[1])
    yield "then save", lambda: linker.save(path)
    yield "then load and dedupe", lambda: softlink.Linker.load(path).dedupe()
    yield "then teach, 20 answers", lambda: linker.teach(judge)
    yield "then label", linker.label
    yield "dedupe with previous", lambda: table.softcard.dedupe(on=ON, previous=linker.dedupe()[: len(table) // 2])
    yield "evaluate", lambda: softlink.evaluate(linker.dedupe(), pd.Series(person))


def of_two_tables(left, right):
    linker = softlink.Linker(ON, progress=False)
    yield "Linker.fit, two halves", lambda: linker.fit(left, right)
    yield "then match ", linker.match
    yield "then lookup", linker.lookup
    yield "then merge, outer", lambda: linker.merge(how="outer")
    yield "match, 1:1", lambda: left.softcard.match(right, on=ON, relationship="1:1")
    yield "compare", lambda: left.softcard.compare(right, on=ON)


def of_a_column(names):
    yield "Series.similarity", lambda: names.softcard.similarity(names[::-1].set_axis(names.index))
    yield "Series.search", lambda: names.softcard.search(names[0], top_k=5)
    yield "Series.standardize", names.softcard.standardize
    yield "Series.standardize, to a reference", lambda: names.softcard.standardize(names[::10])


def timed(rows):
    table, person = generated.customers(rows)
    with tempfile.TemporaryDirectory() as folder:
        halves = table[: rows // 2], table[rows // 2 :]
        for calls in (of_one_table(table, person, folder), of_two_tables(*halves), of_a_column(table["name"])):
            for title, call in calls:
                started = time.perf_counter()
                call()
                yield title, time.perf_counter() - started


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    dict(timed(3000))  # It loads the kernels.
    sizes = list(map(int, sys.argv[1:])) or [30, 3000, 300_000]
    tasks.print_table(pd.DataFrame({f"{rows:,} rows": dict(timed(rows)) for rows in sizes}).rename_axis("Seconds"))
