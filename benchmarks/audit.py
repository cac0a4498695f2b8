"""Do the intervals of an audit hold the truth? Each task is fitted once, and the truth answers 20 samples of each size.

Exits 1 if, over all tasks, an interval holds less than 90% of the time, or those from 200 answers are too wide.
"""

import warnings

import numpy as np
import pandas as pd

import softlink
from softlink._audit.sample import population
from training import tasks

ANSWERS, SEEDS = (50, 200), 20
LEAST_COVERAGE, MOST_WIDTH = 0.9, pd.Series({"precision": 0.15, "recall": 0.25})
# Links and clusters, with the tasks on which softlink does worst.
TASKS = (
    "abt_buy amazon_google walmart_amazon wdc_products dutch_towns football_clubs "
    "affiliations cora patstat_applicants sigmod22_storage"
).split()


def is_match(task, i, j):
    if task.right is None:
        return task.truth[i] == task.truth[j]
    return pd.MultiIndex.from_arrays([i, j]).isin(task.pairs)


def true_figures(task, linker):
    """Return the precision, the recall among the pairs that an audit covers, and that among all."""
    if task.right is None:
        overall = softlink.evaluate(linker.dedupe(), pd.Series(task.truth))
    else:
        overall = softlink.evaluate(linker.match(), task.pairs)
    joined, apart = population(linker._fitted.linkage)
    right, *missed = (is_match(task, *part.pairs_at(np.arange(part.sizes().sum()))).sum() for part in [joined, *apart])
    return pd.Series({**overall[["precision"]], "recall": right / (right + sum(missed)), "all": overall["recall"]})


def audits(task):
    linker = softlink.Linker(task.on, progress=False, n_jobs=1).fit(task.left, task.right)
    true, rounds = true_figures(task, linker), []
    for answers in ANSWERS:
        for seed in range(SEEDS):
            sample = linker.audit(answers, seed=seed)
            found = linker.accuracy(sample.assign(match=is_match(task, *map(sample.index.get_level_values, (0, 1)))))
            found = found.loc[["precision", "recall", "recall"]].set_axis(true.index)
            held = (found["low"] - 1e-9 <= true) & (true <= found["high"] + 1e-9)
            facts = {"task": task.name, "answers": answers, "held": held, "width": found["high"] - found["low"]}
            rounds.append(pd.DataFrame(facts).reset_index(names="figure"))
    return pd.concat(rounds).groupby(["answers", "figure", "task"]).mean()


def main():
    parser = tasks.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=TASKS, help="the tasks to run")
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    by_task = pd.concat(tasks.in_parallel(audits, tasks.load(args.data, *args.names))).groupby(["answers", "figure"])
    table = by_task.mean().assign(**{"held on the worst task": by_task["held"].min()})
    tasks.print_table(table)
    covered = table.drop(index="all", level="figure")
    return bool(covered["held"].min() < LEAST_COVERAGE or (covered.loc[max(ANSWERS), "width"] > MOST_WIDTH).any())


if __name__ == "__main__":
    raise SystemExit(main())
