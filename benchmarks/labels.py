"""What labels add: on the train and test splits of the dm_* sets, in rounds of review, and picked by their answers."""

import numpy as np
import pandas as pd
import tasks

import softlink

ROUND, STOPS, SEEDS, PICKED = 10, (0, 20, 50, 200), 3, 100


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
    scores = {}
    for title, labels in (("no labels", None), ("train split", train)):
        links = left.softcard.match(right, on=list(left), labels=labels, progress=False)
        scores[title] = softlink.evaluate(links[links.index.isin(test.index)], test)["f1"]
    return scores


def by_review(task, ask):
    """Label in rounds, with the truth as the oracle, and return F1 on all pairs at each stop."""
    linker, labels, scores = softlink.Linker(task.on, progress=False), None, {}
    for count in range(0, STOPS[-1] + 1, ROUND):
        linker.fit(task.left, task.right, labels=labels)
        if count in STOPS:
            scores[f"{count} labels"] = softlink.evaluate(linker.match(), task.pairs)["f1"]
        asked = ask(linker)
        labels = pd.concat([labels, pd.Series(asked.isin(task.pairs), asked)])
    return pd.Series(scores)


def at_random(seed):
    rng = np.random.default_rng(seed)
    return lambda linker: linker.candidates_.sample(ROUND, random_state=rng).index


def by_answer(task):
    """Return F1 on all pairs with labels that were picked because of their answers."""
    linker = softlink.Linker(task.on, progress=False).fit(task.left, task.right)
    found = linker.candidates_.sample(frac=1, random_state=0).index
    answers = pd.Series(found.isin(task.pairs), found)
    picks = {
        f"{PICKED} known matches": answers[answers],
        f"{PICKED} mistakes": answers[answers != found.isin(linker.match().index)],
    }
    scores = {}
    for title, labels in picks.items():
        links = task.left.softcard.match(task.right, on=task.on, labels=labels[:PICKED])
        scores[title] = softlink.evaluate(links, task.pairs)["f1"]
    return scores


if __name__ == "__main__":
    data = tasks.arguments(__doc__).parse_args().data
    tasks.print_table(pd.DataFrame({folder.name: on_splits(folder) for folder in sorted(data.glob("dm_*"))}).T)
    rows, picked = {}, {}
    for task in tasks.load(data, "amazon_google", "abt_buy"):
        rows[f"{task.name}, review"] = by_review(task, lambda linker: linker.review(ROUND).index)
        rows[f"{task.name}, at random"] = sum(by_review(task, at_random(seed)) for seed in range(SEEDS)) / SEEDS
        picked[task.name] = by_answer(task)
    tasks.print_table(pd.DataFrame(rows).T)
    tasks.print_table(pd.DataFrame(picked).T)
