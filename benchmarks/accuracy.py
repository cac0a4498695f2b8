"""F1 of the default call on every task, and how honest its own estimates, probabilities and doubts are.

python benchmarks/accuracy.py            with the shipped coefficients
python benchmarks/accuracy.py --refit    also with each family left out; draws docs/calibration.png
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import refit
import tasks
from examples import examples, true_shares
from matplotlib.figure import Figure

import softlink

FOLDS = 8
POOR, GOOD, BEHIND = 0.6, 0.9, 0.05
PLOT, BINS = Path(__file__).parents[1] / "docs" / "calibration.png", 10


def measure(task, coefficients=None, **keywords):
    linkage = task.linkage(coefficients, n_jobs=1, **keywords)
    if task.right is None:
        result = softlink.evaluate(pd.Series(linkage.clusters), pd.Series(task.truth))
    else:
        result = softlink.evaluate(pd.MultiIndex.from_arrays(linkage.links[:2]), task.pairs)
    return {
        "task": task.group,
        **result,
        "precision error": abs(linkage.estimates.precision - result["precision"]),
        "recall error": abs(linkage.estimates.recall - result["recall"]),
        "doubted": linkage.model.doubt is not None,
        "baseline": task.baseline,
        "one table": task.right is None,
        "bins": binned(linkage.prediction.probability, true_shares(task, linkage.evidence)),
    }


def binned(probability, truth):
    """Return, for each tenth of the probabilities, the number of pairs, their sum and the true ones among them."""
    bins = np.minimum(probability * BINS, BINS - 1).astype(int)
    return np.array([np.bincount(bins, values, BINS) for values in (None, probability, truth)], float)


def by_task(results):
    """A group counts as one task, with the mean of its members."""
    return pd.DataFrame(results).drop(columns="bins").groupby("task", sort=False).mean()


def summed_up(table):
    f1, is_doubted = table["f1"], table["doubted"] >= 0.5
    return {
        "Mean F1": f1.mean(),
        "Mean F1 of the one-table tasks": f1[table["one table"] > 0].mean(),
        f"Tasks over {BEHIND} behind their baseline": int((table["baseline"] - f1 > BEHIND).sum()),
        f"Results under {POOR} with no doubt": f"{(~is_doubted[f1 < POOR]).sum()} of {(f1 < POOR).sum()}",
        f"Results over {GOOD} with a doubt": f"{is_doubted[f1 > GOOD].sum()} of {(f1 > GOOD).sum()}",
        "Mean error of `precision_`": table["precision error"].mean(),
        "Mean error of `recall_`": table["recall error"].mean(),
    }


def draw_calibration(results):
    """Plot the share of true pairs against the probability: for each task, and the mean over the tasks."""
    figure = Figure((8, 4), layout="constrained")
    for axes, is_one, title in zip(figure.subplots(1, 2), (False, True), ("Two tables", "One table"), strict=True):
        bins = pd.DataFrame([one for one in results if one["one table"] == is_one]).groupby("task")["bins"].sum()
        pairs, stated, true = np.array(bins.tolist()).transpose(1, 0, 2)
        pairs[pairs < 20] = np.nan  # Too few to tell.
        axes.plot([0, 1], [0, 1], "k--", linewidth=1, label="Perfect")
        axes.plot((stated / pairs).T, (true / pairs).T, color="0.75", linewidth=0.7)[0].set_label("One task")
        axes.plot(np.nanmean(stated / pairs, axis=0), np.nanmean(true / pairs, axis=0), "o-", label="Mean")
        axes.set(title=title, xlabel="Probability", ylabel="Share of the pairs that are true")
    axes.legend()
    figure.savefig(PLOT, dpi=100)


def folds(every):
    """Deal the families out, those with one table first, so that each fold has some of both kinds."""
    families = dict.fromkeys(task.family for task in sorted(every, key=lambda t: (t.right is not None, t.family)))
    return [list(families)[at::FOLDS] for at in range(FOLDS)]


def left_out(every, known):
    """Return, for each family, coefficients that were fitted without its fold."""
    fits = tasks.in_parallel(lambda fold: refit.fit([one for one in known if one.family not in fold])[0], folds(every))
    return {family: fit for fold, fit in zip(folds(every), fits, strict=True) for family in fold}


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
    parser = refit.arguments(__doc__)
    parser.add_argument("--refit", action="store_true", help="takes about a quarter of an hour")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    every = list(tasks.load(arguments.data))
    tables = {}
    if arguments.refit:
        without = left_out(every, examples(arguments.data, arguments.cache))
        results = tasks.in_parallel(lambda task: measure(task, without[task.family]), every)
        draw_calibration(results)
        tables["Family left out"] = by_task(results)
    tables["Shipped"] = by_task(tasks.in_parallel(measure, every))

    tasks.print_table(pd.DataFrame({title: summed_up(table) for title, table in tables.items()}))
    first = next(iter(tables.values()))
    notes = {"Baseline": first["baseline"], "Doubt": first["doubted"].map(lambda share: "yes" * (share >= 0.5))}
    tasks.print_table(pd.DataFrame({title: table["f1"] for title, table in tables.items()} | notes))
    print(f"Mean of the baselines: {first['baseline'].mean():.3f}", end="\n\n")
    harder_checks(arguments.data)
