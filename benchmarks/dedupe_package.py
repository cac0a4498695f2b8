"""F1 of the `dedupe` package after so many answers to its own active learner, beside `teach`. Needs dedupe 3.

The truth answers both. dedupe gets each column as a String and the threshold of 0.5 that its manual suggests.
"""

import logging
import random
import warnings

import dedupe
import numpy as np
import pandas as pd
from teaching import scores, taught, truth_of

import softlink
from training import tasks

TASKS, STOPS = ("affiliations", "fec_payees", "wdc_products"), (20, 100)


def by_dedupe(task, answers):
    """Return the F1, or NaN if the answers do not let it train. Once it has linked, it takes no more of them."""
    random.seed(0)
    np.random.seed(0)
    cells = task.left.astype(object).map(lambda cell: None if pd.isna(cell) else str(cell).lower().strip() or None)
    records = cells.assign(row=cells.index).to_dict("index")
    fields = [dedupe.variables.String(name, has_missing=bool(cells[name].isna().any())) for name in task.on]
    deduper = dedupe.Dedupe(fields, num_cores=0, in_memory=True)
    deduper.prepare_training(records)
    for _ in range(answers):
        [(a, b)] = deduper.uncertain_pairs()
        answer = "match" if task.truth[a["row"]] == task.truth[b["row"]] else "distinct"
        deduper.mark_pairs({"match": [], "distinct": [], answer: [(a, b)]})
    return trained_f1(deduper, records, task)


def trained_f1(deduper, records, task):
    try:
        deduper.train()
        clusters = {row: at for at, (rows, _) in enumerate(deduper.partition(records, 0.5)) for row in rows}
    except (ValueError, dedupe.core.BlockingError):
        return np.nan
    return softlink.evaluate(pd.Series(clusters).sort_index(), pd.Series(task.truth))["f1"]


def compared(task):
    linker = softlink.Linker(task.on, progress=False, n_jobs=1).fit(task.left)
    ours = {f"softlink, {n}": scores(task, taught(linker, truth_of(task), n))["f1"] for n in (0, *STOPS)}
    return pd.Series(ours | {f"dedupe, {n}": by_dedupe(task, n) for n in STOPS}, name=task.name)


if __name__ == "__main__":
    data = tasks.arguments(__doc__).parse_args().data
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    tasks.print_table(pd.DataFrame(tasks.in_parallel(compared, tasks.load(data, *TASKS))))
