"""Harder checks of the shipped weights: tables with few partners, and unrelated tables.

`python -m training.folds` scores every task.
"""

import warnings

import numpy as np
import pandas as pd

from training import tasks
from training.folds import measure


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
    warnings.simplefilter("ignore", UserWarning)
    harder_checks(tasks.arguments(__doc__).parse_args().data)
