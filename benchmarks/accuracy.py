"""F1 of the default call on every task, and how far its own estimate of precision is off.

python benchmarks/accuracy.py            the shipped coefficients, and the harder checks
python benchmarks/accuracy.py --refit    also with each family left out, and with crisp tokens
"""

import numpy as np
import pandas as pd
import refit
import tasks

import softlink
from softlink import _model

CRISP = softlink.SoftCardinality(affinity="exact")


def measure(task, coefficients=None, **keywords):
    linkage = task.linkage(coefficients, **keywords)
    links = pd.MultiIndex.from_arrays(linkage.links[:2])
    if task.right is None:
        truth = pd.Series(task.truth)
        result, of_links = softlink.evaluate(pd.Series(linkage.clusters), truth), softlink.evaluate(links, truth)
    else:
        result = of_links = softlink.evaluate(links, task.pairs)
    return {"task": task.group, **result, "error": abs(linkage.estimates.precision - of_links["precision"])}


def column(every, title, coefficients, **keywords):
    """Return the mean F1 of each group, given the coefficients for each family."""
    rows = [measure(task, coefficients(task.family), **keywords) for task in every]
    table = pd.DataFrame(rows)
    f1 = table.groupby("task", sort=False)["f1"].mean()
    return pd.concat([f1, pd.Series({"error of estimated precision": table["error"].mean()})]).rename(title)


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
    parser.add_argument("--refit", action="store_true", help="takes about ten minutes")
    arguments = parser.parse_args()
    every, shipped = list(tasks.load(arguments.data)), _model.shipped()
    columns = [column(every, "shipped", lambda family: shipped)]
    if arguments.refit:
        examples = list(refit.examples(arguments.data))
        without = {f: refit.fit([e for e in examples if e.family != f]) for f in {task.family for task in every}}
        columns.append(column(every, "family left out", without.get))
        del examples
        # Every soft cardinality, of columns and of whole records, now compares tokens exactly.
        crisp = refit.fit(list(refit.examples(arguments.data, measure=CRISP)))
        columns.append(column(every, "crisp tokens, refitted", lambda family: crisp, measure=CRISP))
    tasks.print_table(pd.concat(columns, axis=1))
    harder_checks(arguments.data)
