"""What `SoftIndex` and `SoftCompare` gain for each of the recordlinkage toolkit's classifiers.

By itself the toolkit indexes by sorted neighbourhood on each varied column, and compares by Jaro-Winkler. A classifier
that needs labels is trained on the pairs of a fifth of the left rows. Every F1 is on the other rows.
"""

import warnings

import numpy as np
import pandas as pd
import recordlinkage
from recordlinkage.compare import String
from recordlinkage.index import SortedNeighbourhood

import softlink
from softlink.recordlinkage import SoftCompare, SoftIndex
from training import tasks

TASKS = "us_hospitals", "dblp_acm", "fodors_zagats", "febrl4"
WINDOW, NEIGHBOURS, LABELLED_EVERY = 9, 5, 5
VARIED = 0.3  # Distinct values for each row. Sorting by a column with few would pair nearly all rows.
JARO_WINKLER_THRESHOLD, SOFT_THRESHOLD, THRESHOLDS = 0.85, 0.7, (0.4, 0.5, 0.6, 0.7, 0.85)
CLASSIFIERS = {
    "ECM": lambda threshold: recordlinkage.ECMClassifier(binarize=threshold),
    "KMeans": lambda threshold: recordlinkage.KMeansClassifier(),
    "NaiveBayes": lambda threshold: recordlinkage.NaiveBayesClassifier(binarize=threshold),
    "LogisticRegression": lambda threshold: recordlinkage.LogisticRegressionClassifier(),
    "SVM": lambda threshold: recordlinkage.SVMClassifier(),
}


def is_labelled(pairs):
    return pairs.get_level_values(0) % LABELLED_EVERY == 0


def f1(name, threshold, vectors, truth):
    classifier, known = CLASSIFIERS[name](threshold), vectors[is_labelled(vectors.index)]
    if name in ("ECM", "KMeans"):
        classifier.fit(vectors)
    else:
        classifier.fit(known, truth.intersection(known.index))
    found = classifier.predict(vectors)
    return softlink.evaluate(found[~is_labelled(found)], truth[~is_labelled(truth)])["f1"]


def measure(task):
    left, right = (table.astype("string").astype(object).where(table.notna()) for table in (task.left, task.right))
    varied = [name for name in task.on if left[name].nunique() >= VARIED * len(left)]
    sorted_pairs = recordlinkage.Index([SortedNeighbourhood(name, window=WINDOW) for name in varied]).index(left, right)
    soft_pairs = SoftIndex(task.on, k=NEIGHBOURS).index(left, right)
    usual = recordlinkage.Compare([String(name, name, method="jarowinkler") for name in task.on])
    soft = recordlinkage.Compare([SoftCompare(name, name, corpus=[left, right]) for name in task.on])
    pipelines = {
        "The toolkit": (usual.compute(sorted_pairs, left, right), JARO_WINKLER_THRESHOLD),
        "SoftIndex": (usual.compute(soft_pairs, left, right), JARO_WINKLER_THRESHOLD),
        "SoftCompare": (soft.compute(sorted_pairs, left, right), SOFT_THRESHOLD),
        "Both": (soft.compute(soft_pairs, left, right), SOFT_THRESHOLD),
    }
    rows = {
        f"{task.name}, {name}": {
            way: f1(name, limit, vectors, task.pairs) for way, (vectors, limit) in pipelines.items()
        }
        for name in CLASSIFIERS
    }
    by_threshold = {limit: f1("ECM", limit, pipelines["Both"][0], task.pairs) for limit in THRESHOLDS}
    return pd.DataFrame(rows).T, pd.Series(by_threshold, name=task.name)


if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=TASKS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    np.random.seed(0)
    gains, thresholds = zip(*map(measure, tasks.load(arguments.data, *arguments.names)), strict=True)
    tasks.print_table(pd.concat(gains))
    tasks.print_table(pd.DataFrame(thresholds).rename_axis("ECM, by threshold"))
