"""How much misassigned money twenty true answers put right, with and without `importance`; each family left out.

It runs on the tasks of one table with one column. Amounts come from a Pareto distribution with the 80-20 rule.
They are drawn for each row, or for each row and for each entity, and then multiplied.
An entity's money is rightly assigned as far as it lies in its cluster, and no two entities have the same cluster.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from teaching import FEW, truth_of, with_family_left_out

import softlink
from training import tasks

PARETO_SHAPE, DRAWS = 1.16, 3


def misassigned(clusters, truth, amounts):
    """Return the share of the money that is in the wrong place. The largest parts claim their clusters first."""
    parts = pd.Series(amounts).groupby([truth, clusters.to_numpy()]).sum().sort_values(ascending=False)
    entities, taken, right = set(), set(), 0
    for (entity, cluster), amount in parts.items():
        if entity not in entities and cluster not in taken:
            entities.add(entity)
            taken.add(cluster)
            right += amount
    return 1 - right / amounts.sum()


def measure(task):
    def fitted(table, **keywords):
        return softlink.Linker(task.on, progress=False, n_jobs=1, **keywords).fit(table)

    def drawn(size):
        return 1 + rng.pareto(PARETO_SHAPE, size)

    linker, judge, rng, draws = fitted(task.left), truth_of(task), np.random.default_rng(0), []
    results = linker.dedupe(), linker.teach(judge, FEW).dedupe()
    for _ in range(DRAWS):
        by_row = drawn(len(task.left))
        for way, amounts in {"rows": by_row, "entities": by_row * drawn(task.truth.max() + 1)[task.truth]}.items():
            weighed = fitted(task.left.assign(amount=amounts), importance="amount").teach(judge, FEW).dedupe()
            before, without, with_it = (misassigned(one, task.truth, amounts) for one in (*results, weighed))
            shares = {"misassigned": before, "put right without": before - without, "with": before - with_it}
            draws.append({f"{way}: {name}": share for name, share in shares.items()})
    return {"task": task.group, **pd.DataFrame(draws).mean()}


if __name__ == "__main__":
    parser = tasks.arguments(__doc__)
    parser.add_argument("folder", type=Path, help="that `python -m training.folds` wrote")
    warnings.simplefilter("ignore", UserWarning)
    table = with_family_left_out(measure, parser.parse_args(), lambda task: task.right is None and len(task.on) == 1)
    tasks.print_table(pd.concat([table, table.agg(["mean", "median"])]))
