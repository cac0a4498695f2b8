"""F1 after answers to `teach` and to a `review` batch, with each family left out.

The truth answers. F1 is on all pairs, those that were asked about included.
"""

import copy
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import softlink
from training import folds, tasks

FEW, MANY = 20, 100
WRONG, DRAWS, HARM = 0.1, 5, 0.02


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
    return copy.copy(linker).teach(judge, n)


def labelled(task, linker, pairs):
    """Fit a copy with the true answers on some pairs, given all at once."""
    judge, right = truth_of(task), task.left if task.right is None else task.right
    answers = pd.Series([judge(task.left.loc[i], right.loc[j]) for i, j in pairs], pairs)
    return copy.copy(linker).fit(task.left, task.right, labels=answers)


def measure(task, is_thorough):
    def f1(linker):
        return scores(task, linker)["f1"]

    judge, linker = truth_of(task), softlink.Linker(task.on, progress=False, n_jobs=1).fit(task.left, task.right)
    found = {"task": task.group, "one table": task.right is None, "none": f1(linker)}
    found["teach"] = f1(taught(linker, judge, FEW))
    found["review"] = f1(labelled(task, linker, linker.review(FEW).index))
    if is_thorough:
        # One careless judge alone may get no answer wrong, or six.
        judges = (careless(judge, len(task.left) + draw) for draw in range(DRAWS))
        found["teach, some wrong"] = np.mean([f1(taught(linker, one, FEW)) for one in judges])
        found["at random"] = f1(labelled(task, linker, linker.candidates_.sample(frac=1, random_state=0).index[:FEW]))
        found[f"teach, {MANY}"] = f1(taught(linker, judge, MANY))
    return found


def with_family_left_out(measure, arguments, is_wanted=lambda task: True):
    """Return a row of figures for each wanted task, measured with the weights that have not seen its family."""
    every = list(tasks.load(arguments.data))
    without = folds.left_out_weights(every, arguments.folder)

    def left_out(task):
        with mock.patch("softlink._model.shipped_weights", return_value=without[task.family]):
            return measure(task)

    return pd.DataFrame(tasks.in_parallel(left_out, filter(is_wanted, every))).groupby("task", sort=False).mean()


def report(table):
    is_one = table.pop("one table") > 0
    tasks.print_table(pd.DataFrame({"All tasks": table.mean(), "One table": table[is_one].mean()}))
    tasks.print_table(table[table["none"] < folds.POOR].sort_values("none"))
    for way in ("teach", "review"):
        change = table[way] - table["none"]
        print(f"Over {HARM} worse for {way}: {change[change < -HARM].round(3).to_dict()}; worst {change.min():.3f}")


if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("folder", type=Path, help="that `python -m training.folds` wrote")
    parser.add_argument("--thorough", action="store_true", help="also try more answers, wrong ones and random ones")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    report(with_family_left_out(partial(measure, is_thorough=arguments.thorough), arguments))
