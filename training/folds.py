"""Score every task with its family left out: python -m training.folds FOLDER

The families are dealt into three folds. A network is trained without each, unless the folder holds its weights.
"""

import json
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import softlink
from softlink._model import calibration
from softlink._model.doubt import Signs
from softlink._model.network import read_weights

from . import tasks
from .examples import true_shares
from .running import arguments, write_weights

FOLDS = 3
POOR, GOOD = 0.6, 0.9
CALIBRATION = Path(softlink.__file__).parent / "_model" / "calibration.json"
_DECENT, _SILENCE_COST = 0.8, 4  # A poor result with no doubt is as bad as so many decent ones with a doubt.
_SOUND_F1S, _FACTORS = (0.7, 0.75, 0.8, 0.85), (1, 1.25, 1.5, 2, 3, 0.75, 0.5)
_APART_RATES = 0.25, 0.1  # A look-alike for every fourth row is always worth a doubt.
PLOT, BINS = Path(__file__).parents[1] / "docs" / "calibration.png", 10


def folds(every, folder):
    """Return the families of each fold, by the path of the weights that have not seen them."""
    # Those with one table are dealt first, so that each fold has some of both kinds.
    families = list(dict.fromkeys(task.family for task in sorted(every, key=lambda t: (t.right is not None, t.family))))
    return {folder / f"fold-{at}.npz": families[at::FOLDS] for at in range(FOLDS)}


def left_out_weights(every, folder):
    """Return, for each family, the weights that have not seen it."""
    found = {}
    for path, families in folds(every, folder).items():
        with path.open("rb") as file:
            found |= dict.fromkeys(families, read_weights(file))
    return found


def measure(task, weights=None):
    linkage = task.linkage(weights, n_jobs=1)
    if task.right is None:
        result = softlink.evaluate(pd.Series(linkage.clusters()), pd.Series(task.truth))
    else:
        result = softlink.evaluate(pd.MultiIndex.from_arrays(linkage.links()[:2]), task.pairs)
    return {
        "task": task.group,
        **result,
        "precision error": abs(linkage.estimates().precision - result["precision"]),
        "recall error": abs(linkage.estimates().recall - result["recall"]),
        "estimated recall": linkage.estimates().recall,
        **Signs.of(linkage.evidence, linkage.prediction)._asdict(),
        "doubted": linkage.doubt is not None,
        "baseline": task.baseline,
        "one table": task.right is None,
        "bins": _binned(linkage.prediction.probability, true_shares(task, linkage.evidence)),
    }


def _binned(probability, truth):
    """Return, for each tenth of the probabilities, the number of pairs, their sum and the true ones among them."""
    bins = np.minimum(probability * BINS, BINS - 1).astype(int)
    return np.array([np.bincount(bins, values, BINS) for values in (None, probability, truth)], float)


def by_task(results):
    """A group counts as one task, with the mean of its members."""
    return pd.DataFrame(results).drop(columns="bins").groupby("task", sort=False).mean()


def summed_up(table):
    f1, is_doubted, is_one = table["f1"], table["doubted"] >= 0.5, table["one table"] > 0
    behind = table["baseline"] - f1
    return {
        "Mean F1": f1.mean(),
        f"The {is_one.sum()} tasks of one table": f1[is_one].mean(),
        f"The {(~is_one).sum()} tasks of two": f1[~is_one].mean(),
        "Tasks over 0.25 behind their baseline; over 0.05": f"{(behind > 0.25).sum()}; {(behind > 0.05).sum()}",
        f"Results under {POOR} with no doubt": f"{(~is_doubted[f1 < POOR]).sum()} of {(f1 < POOR).sum()}",
        f"Results over {GOOD} with a doubt": f"{is_doubted[f1 > GOOD].sum()} of {(f1 > GOOD).sum()}",
        "Mean error of `precision_`": table["precision error"].mean(),
        "Mean error of `recall_`": table["recall error"].mean(),
    }


def fitted_calibration(results):
    """Return the limits of doubt and the factors for recall that suit some results best. They had factors of 1."""
    table = pd.DataFrame(results)
    counts = 1 / table.groupby("task")["task"].transform("size")

    def recall_error(factor, is_one):
        estimated = table["estimated recall"]
        errors = (estimated / (estimated + factor * (1 - estimated)) - table["recall"]).abs()
        return (counts * errors)[table["one table"] == is_one].sum()

    def doubt_cost(limits):
        is_doubted = (table["promised_f1"] < limits[0]) | (table["apart_by_record"] >= limits[1])
        silent, false_alarms = ~is_doubted & (table["f1"] < POOR), is_doubted & (table["f1"] > _DECENT)
        return counts @ (_SILENCE_COST * silent + false_alarms)

    sound_f1, apart = min(product(_SOUND_F1S, _APART_RATES), key=doubt_cost)
    two, one = (min(_FACTORS, key=partial(recall_error, is_one=is_one)) for is_one in (False, True))
    return {"sound F1": sound_f1, "look-alikes apart": apart, "misses in two tables": two, "misses in one table": one}


def draw_calibration(results):
    """Plot the share of true pairs against the probability: for each task, and the mean over the tasks."""
    from matplotlib.figure import Figure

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


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--calibrate", action="store_true", help="first fit the doubt and the estimate of recall")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    every = list(tasks.load(options.data))
    options.folder.mkdir(exist_ok=True)
    if lacking := {path: own for path, own in folds(every, options.folder).items() if not path.exists()}:
        write_weights(lacking, options)
    weights = left_out_weights(every, options.folder)

    def left_out_results():
        return tasks.in_parallel(lambda task: measure(task, weights[task.family]), every)

    if options.calibrate:
        calibration().update({"misses in two tables": 1, "misses in one table": 1})
        CALIBRATION.write_text(json.dumps(fitted_calibration(left_out_results()), indent=2) + "\n")
        calibration.cache_clear()
    results = left_out_results()
    draw_calibration(results)
    left_out, shipped = by_task(results), by_task(tasks.in_parallel(measure, every))
    tasks.print_table(pd.DataFrame({"Family left out": summed_up(left_out), "Shipped": summed_up(shipped)}))
    doubts = left_out["doubted"].map(lambda share: "yes" * (share >= 0.5))
    columns = {"Family left out": left_out["f1"], "Shipped": shipped["f1"], "Baseline": left_out["baseline"]}
    tasks.print_table(pd.DataFrame(columns | {"Doubt, left out": doubts}).rename_axis("Task"))
    print(f"Mean of the baselines: {left_out['baseline'].mean():.3f}")
