"""Do the intervals of an audit hold the truth? Each task is fitted once, and the truth answers 20 samples of 200.

Exits 1 if, over all tasks, an interval holds less than 90% of the time, or those of precision are over 0.15 wide.
"""

import numpy as np
import pandas as pd
import tasks

import softlink

ANSWERS, SEEDS = 200, 20
LEAST_COVERAGE, MOST_WIDTH = 0.9, 0.15
# Links and clusters, with the tasks on which softlink does worst.
TASKS = (
    "abt_buy amazon_google walmart_amazon wdc_products dutch_towns football_clubs "
    "affiliations cora patstat_applicants sigmod22_storage"
).split()


def is_match(task, pairs):
    if task.right is not None:
        return pairs.isin(task.pairs)
    return task.truth[pairs.get_level_values(0)] == task.truth[pairs.get_level_values(1)]


def true_figures(task, linker):
    """Return the precision, and the recall among the pairs that were joined or were candidates."""
    candidates = linker.candidates_.index
    if task.right is None:
        clusters = linker.dedupe()
        precision = softlink.evaluate(clusters, pd.Series(task.truth))["precision"]
        sizes, of_row = clusters.value_counts(), clusters.to_numpy()
        right = precision * (sizes * (sizes - 1) // 2).sum()
        joined = of_row[candidates.get_level_values(0)] == of_row[candidates.get_level_values(1)]
    else:
        links = linker.match().index
        precision, right = is_match(task, links).mean(), is_match(task, links).sum()
        joined = candidates.isin(links)
    missed = (is_match(task, candidates) & ~joined).sum()
    return pd.Series({"precision": precision, "recall": right / (right + missed)})


def audits(task):
    linker = softlink.Linker(task.on, progress=False).fit(task.left, task.right)
    true, rounds = true_figures(task, linker), []
    for seed in range(SEEDS):
        sample = linker.audit(ANSWERS, seed=seed)
        found = linker.accuracy(sample.assign(match=is_match(task, sample.index)))
        held = (found["low"] - 1e-9 <= true) & (true <= found["high"] + 1e-9)
        facts = {"true": true, "held": held, "width": found["high"] - found["low"]}
        rounds.append(pd.DataFrame({**facts, "error": np.abs(found["estimate"] - true)}).astype(float).stack())
    return pd.concat(rounds, axis=1).mean(axis=1).set_axis([" ".join(name) for name in rounds[0].index])


def main():
    parser = tasks.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=TASKS, help="the tasks to run")
    args = parser.parse_args()
    table = pd.DataFrame({task.name: audits(task) for task in tasks.load(args.data, *args.names)}).T
    table.loc["mean"] = mean = table.mean()
    tasks.print_table(table)
    return bool(mean[["precision held", "recall held"]].min() < LEAST_COVERAGE or mean["precision width"] > MOST_WIDTH)


if __name__ == "__main__":
    raise SystemExit(main())
