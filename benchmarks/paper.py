"""Table 1 of Jimenez, Gonzalez and Gelbukh (2010): interpolated average precision over all pairs."""

import time

import pandas as pd

import softlink  # noqa: F401
from softlink.metrics import best_f1, interpolated_average_precision, precision_recall
from training import tasks

MEASURES = ["bigrams", "cosine", "sc1", "sc2", "sc3", "soft_tfidf"]
PAPER = {
    "birds_scott1": [0.848, 0.890, 0.877, 0.883, 0.883, 0.879],
    "birds_scott2": [0.789, 0.907, 0.895, 0.905, 0.905, 0.897],
    "birds_kunkel": [0.512, 0.857, 0.723, 0.837, 0.868, 0.875],
    "birds_nybird": [0.715, 0.723, 0.734, 0.745, 0.740, 0.743],
    "business": [0.529, 0.533, 0.685, 0.732, 0.776, 0.704],
    "game_demos": [0.722, 0.754, 0.776, 0.784, 0.811, 0.798],
    "parks": [0.881, 0.846, 0.868, 0.859, 0.890, 0.897],
    "restaurants": [0.860, 0.906, 0.899, 0.906, 0.903, 0.904],
    "ucd_people": [0.797, 0.909, 0.889, 0.909, 0.909, 0.909],
    "census": [0.806, 0.412, 0.818, 0.768, 0.806, 0.726],
    "animals": [0.066, 0.117, 0.104, 0.116, 0.119, 0.118],
}


def figures(task, measure):
    scores = task.left.softcard.compare(task.right, on=task.on, candidates="all", measure=measure, progress=False)
    scores = scores.iloc[:, 0]
    standard, curve = interpolated_average_precision(scores, task.pairs), precision_recall(scores, task.pairs)
    # The paper's figures never pass 10/11, as if the point at full recall counted as zero.
    last_point = curve.loc[curve["recall"] == 1, "precision"].max()
    return {"paper's": standard - last_point / 11, "standard": standard, "f1": best_f1(scores, task.pairs)}


if __name__ == "__main__":
    started = time.perf_counter()
    every = {task.name.split("/")[1]: task for task in tasks.load(tasks.arguments(__doc__).parse_args().data, "names")}
    found = pd.DataFrame({(name, m): figures(every[name], m) for name in PAPER for m in MEASURES}).T
    ours, standard, f1 = (found[kind].unstack().loc[list(PAPER), MEASURES] for kind in found)
    paper = pd.DataFrame(PAPER, MEASURES).T
    for table in (ours, standard, f1, paper):
        table.loc["mean without animals"] = table.drop("animals").mean()
    print("Ours by the paper's apparent convention (and the paper's own figure)\n")
    tasks.print_table(ours.map("{:.3f}".format) + paper.map(" ({:.3f})".format))
    print("Standard 11-point IAP\n")
    tasks.print_table(standard)
    tasks.print_table(f1.tail(1).rename(index=lambda name: f"best F1, {name}"))
    print(f"{time.perf_counter() - started:.0f} s")
