"""How far the statuses of `lookup` can be trusted, with each family left out.

It runs on the tasks of two tables in which no left row has two partners.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from teaching import with_family_left_out

from training import tasks


def has_single_partners(task):
    return task.right is not None and pd.Index(task.truth[0]).is_unique


def measure(task):
    found = task.left.softcard.lookup(task.right, on=task.on, progress=False, n_jobs=1)
    truth = pd.Series(task.truth[1], task.truth[0]).reindex(found.index, fill_value=-1)
    is_right, has_partner = (found["right"] == truth).fillna(False).astype(bool), truth >= 0
    is_listed = np.array([one in listed for one, listed in zip(truth, found["alternatives"], strict=True)])
    return {
        "task": task.group,
        "sure rows that are right": is_right[found["status"] == "sure"].mean(),
        "true links that are sure": (is_right & (found["status"] == "sure"))[has_partner].mean(),
        "true partners listed": (is_right | is_listed)[has_partner].mean(),
        "true partners under none": (found["status"] == "none")[has_partner].mean(),
        "doubtful rows": (found["status"] == "doubtful").mean(),
    }


if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("folder", type=Path, help="that `python -m training.folds` wrote")
    warnings.simplefilter("ignore", UserWarning)
    table = with_family_left_out(measure, parser.parse_args(), has_single_partners)
    tasks.print_table(table.sort_values("sure rows that are right"))
    tasks.print_table(table.agg(["mean", "median", "min", "max"]).rename_axis(f"{len(table)} tasks"))
