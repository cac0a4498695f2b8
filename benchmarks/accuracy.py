"""F1 of the default call on every task, and how far its own estimate of precision is off.

python benchmarks/accuracy.py            the shipped coefficients, with inferred fields and with Text alone
python benchmarks/accuracy.py --refit    also with each family left out
"""

import warnings

import numpy as np
import pandas as pd
import refit
import tasks
from examples import examples

import softlink
from softlink.fields import Text

FOLDS = 4


def measure(task, coefficients=None, **keywords):
    linkage = task.linkage(coefficients, **keywords)
    if task.right is None:
        result = softlink.evaluate(pd.Series(linkage.clusters), pd.Series(task.truth))
    else:
        result = softlink.evaluate(pd.MultiIndex.from_arrays(linkage.links[:2]), task.pairs)
    error = abs(linkage.estimates.precision - result["precision"])
    return {"task": task.group, **result, "error": error, "warns": linkage.model.doubt is not None}


def as_text(task):
    return {"left_on": list(map(Text, task.on)), "right_on": list(map(Text, task.right_on or task.on))}


def column(title, results):
    """Return the F1 of each task, or the mean of a group, and the means over those."""
    table = pd.DataFrame(results).groupby("task", sort=False).mean()
    means = pd.Series({"Mean": table["f1"].mean(), "Mean error of precision_": table["error"].mean()})
    return pd.concat([table["f1"], means]).rename(title)


def folds(every):
    """Deal the families out, those with one table first, so that each fold has some of both kinds."""
    families = dict.fromkeys(task.family for task in sorted(every, key=lambda t: (t.right is not None, t.family)))
    return [list(families)[at::FOLDS] for at in range(FOLDS)]


def left_out(every, data):
    """Return, for each family, coefficients that were fitted without its fold."""
    known, coefficients = list(examples(data)), {}
    for fold in folds(every):
        coefficients |= dict.fromkeys(fold, refit.fit([one for one in known if one.family not in fold]))
    return coefficients


def harder_checks(data):
    rows, rng = {}, np.random.default_rng(0)
    for task in tasks.load(data, "dblp_acm", "febrl4"):
        gone = rng.permutation(task.truth.shape[1])[: task.truth.shape[1] // 2]
        for name, (from_left, from_right) in {
            "from the right": (gone[:0], gone),
            "from the left": (gone, gone[:0]),
            "from both sides": (gone[::2], gone[1::2]),
        }.items():
            left = ~np.isin(np.arange(len(task.left)), task.truth[0, from_left])
            right = ~np.isin(np.arange(len(task.right)), task.truth[1, from_right])
            rows[f"{task.name}, half of the partners removed {name}"] = measure(task.keeping(left, right))
    tasks.print_table(pd.DataFrame(rows).T[["precision", "recall"]].astype(float))

    sources = tasks.load(data, "names/business", "names/animals", "autofj/Museum", "autofj/Song")
    names = {task.name: task.left.iloc[:500, :1].set_axis(["name"], axis=1) for task in sources}
    people = next(tasks.load(data, "febrl4")).left.iloc[:1000, :2].fillna("").agg(" ".join, axis=1).to_frame("name")
    firms = pd.read_csv(data / "sec_company_names" / "records.csv").sample(1000, random_state=0)
    unrelated = {
        "companies, museums": (names["names/business"], names["autofj/Museum"]),
        "animals, songs": (names["names/animals"], names["autofj/Song"]),
        "people, companies": (people[:500], firms[:500]),
        "companies, other companies": (firms[:500], firms[500:]),
        "people, other people": (people[:500], people[500:]),
    }
    shares = {
        title: left.softcard.match(right, on="name").index.get_level_values(0).nunique() / len(left)
        for title, (left, right) in unrelated.items()
    }
    tasks.print_table(pd.Series(shares).to_frame("share of 500 rows linked"))


if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("--refit", action="store_true", help="takes about twenty minutes")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    every = list(tasks.load(arguments.data))
    columns = [column("Shipped", map(measure, every)), column("Text alone", (measure(t, **as_text(t)) for t in every))]
    if arguments.refit:
        without = left_out(every, arguments.data)
        columns.insert(0, column("Family left out", (measure(task, without[task.family]) for task in every)))
    baselines = pd.Series([task.baseline for task in every]).groupby([task.group for task in every]).mean()
    columns.append(pd.concat([baselines, pd.Series({"Mean": baselines.mean()})]).rename("Baseline"))
    tasks.print_table(pd.concat(columns, axis=1))
    harder_checks(arguments.data)
