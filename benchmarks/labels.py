"""What labels add: on the train and test splits of the dm_* sets, and picked by their answers."""

import warnings
from collections import namedtuple

import pandas as pd
from teaching import scores, truth_of

import softlink
from training import tasks

PICKED = 100
TASKS = ("abt_buy", "amazon_google", "affiliations", "fec_payees")
Row = namedtuple("Row", "name")


def on_splits(folder):
    """Match the whole tables with the train split as labels, and score the test split's pairs."""
    left, right = (
        pd.read_csv(folder / f"{side}.csv", index_col="id").sample(frac=1, random_state=0) for side in ("left", "right")
    )
    train, test = (
        pd.read_csv(folder / "splits" / f"{s}.csv", index_col=[0, 1])["label"] == 1 for s in ("train", "test")
    )
    train = train.groupby(level=[0, 1]).max()
    train = train[~train.index.isin(test.index)]
    f1 = {}
    for title, labels in (("no labels", None), ("train split", train)):
        links = left.softcard.match(right, on=list(left), labels=labels, progress=False)
        f1[title] = softlink.evaluate(links[links.index.isin(test.index)], test)["f1"]
    return f1


def by_answer(task):
    """Return F1 on all pairs with labels that were picked because of their answers."""
    linker = softlink.Linker(task.on, progress=False, n_jobs=1).fit(task.left, task.right)
    found, judge = linker.candidates_.sample(frac=1, random_state=0).index, truth_of(task)
    answers = pd.Series([judge(Row(i), Row(j)) for i, j in found], found)
    picks = {
        "no labels": answers[:0],
        "only matches": answers[answers],
        "only non-matches": answers[~answers],
        "only mistakes": answers[answers != found.isin(linker.match().index)],
    }
    f1 = {
        title: scores(task, linker.fit(task.left, task.right, labels=some[:PICKED]))["f1"]
        for title, some in picks.items()
    }
    return pd.Series(f1, name=task.name)


if __name__ == "__main__":
    data = tasks.arguments(__doc__).parse_args().data
    warnings.simplefilter("ignore", UserWarning)
    tasks.print_table(pd.DataFrame({folder.name: on_splits(folder) for folder in sorted(data.glob("dm_*"))}).T)
    tasks.print_table(pd.DataFrame(tasks.in_parallel(by_answer, tasks.load(data, *TASKS))))
