"""F1 against the number of answers to `teach`, with each family left out. Draws docs/teaching.png.

The truth answers. F1 is on all pairs, those that were asked about included.
"""

import copy
import warnings
from pathlib import Path
from unittest import mock

import accuracy
import numpy as np
import pandas as pd
import refit
import tasks
from examples import examples
from matplotlib.figure import Figure

import softlink

STOPS, RANDOM_STOPS = (0, 10, 20, 100), (20, 100)
WRONG, DRAWS, HARM = 0.1, 5, 0.02
PLOT = Path(__file__).parents[1] / "docs" / "teaching.png"


def truth_of(task):
    """Return a judge that knows the truth."""
    if task.right is None:
        return lambda a, b: task.truth[a.name] == task.truth[b.name]
    pairs = set(zip(*task.truth, strict=True))
    return lambda a, b: (a.name, b.name) in pairs


def careless(judge, seed):
    rng = np.random.default_rng(seed)
    return lambda a, b: judge(a, b) != (rng.random() < WRONG)


def scores(task, linker):
    if task.right is None:
        return softlink.evaluate(linker.dedupe(), pd.Series(task.truth))
    return softlink.evaluate(linker.match(), task.pairs)


def taught(linker, judge, n):
    """Teach a copy, so that each count of answers is one call from the start."""
    return copy.copy(linker).teach(judge, n) if n else linker


def with_wrong_answers(task, linker):
    """Return the F1 after 20 answers of several careless judges. One alone may get none wrong, or six."""
    judges = (careless(truth_of(task), len(task.left) + draw) for draw in range(DRAWS))
    return [scores(task, taught(linker, judge, 20))["f1"] for judge in judges]


def curve(task):
    judge, right = truth_of(task), task.left if task.right is None else task.right
    linker = softlink.Linker(task.on, progress=False, n_jobs=1).fit(task.left, task.right)
    found = {"task": task.group, "one table": task.right is None}
    for n in STOPS:
        after = taught(linker, judge, n)
        result = scores(task, after)
        found[n] = result["f1"]
        found[f"precision_ off, {n}"] = abs(after.precision_ - result["precision"])
        found[f"recall_ off, {n}"] = abs(after.recall_ - result["recall"])
        if n == 20:
            found["said to be enough"] = after.summary().get("more answers") == "unlikely to help"
    found["20, some wrong"] = np.mean(with_wrong_answers(task, linker))
    pairs = linker.candidates_.sample(frac=1, random_state=0).index[: max(RANDOM_STOPS)]
    answers = pd.Series([judge(task.left.loc[i], right.loc[j]) for i, j in pairs], pairs)
    for n in RANDOM_STOPS:
        found[f"{n} at random"] = scores(task, linker.fit(task.left, task.right, labels=answers[:n]))["f1"]
    return found


def draw(table):
    figure = Figure((8, 3.5), layout="constrained")
    for axes, is_one, title in zip(figure.subplots(1, 2), (0, 1), ("Two tables", "One table"), strict=True):
        mean = table[table["one table"] == is_one].mean()
        axes.plot(STOPS, mean[list(STOPS)], "o-", label="teach")
        axes.plot((0, *RANDOM_STOPS), mean[[0, *(f"{n} at random" for n in RANDOM_STOPS)]], "s--", label="At random")
        axes.set(title=title, xlabel="Answers", ylabel="Mean F1")
    axes.legend()
    figure.savefig(PLOT, dpi=100)


def report(table):
    is_one, change = table["one table"] > 0, table[20] - table[0]
    tasks.print_table(pd.DataFrame({"All tasks": table.mean(), "One table": table[is_one].mean()})[1:])
    tasks.print_table(table[[*STOPS, "20, some wrong"]][table[0] < accuracy.GOOD].sort_values(0))
    print(f"Over {HARM} worse for 20 answers: {change[change < -HARM].round(3).to_dict()}; worst {change.min():.3f}")
    later = (table[100] - table[20]).groupby(table["said to be enough"] >= 0.5).agg(["size", "mean", "max"])
    print("What 80 more answers added, by whether the summary called more unlikely to help:", later, sep="\n")


if __name__ == "__main__":
    parser = refit.arguments(__doc__)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    every = list(tasks.load(arguments.data))
    without = accuracy.left_out(every, examples(arguments.data, arguments.cache))

    def left_out_curve(task):
        with mock.patch("softlink._model.shipped", return_value=without[task.family]):
            return curve(task)

    table = pd.DataFrame(tasks.in_parallel(left_out_curve, every)).groupby("task", sort=False).mean()
    draw(table)
    report(table)
