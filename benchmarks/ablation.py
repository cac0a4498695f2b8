"""What each term and rule of the model is worth: refit without it, and see what gets worse.

    python benchmarks/ablation.py [NAME ...] [--cache FILE]

One stays if two families, or the mean of one kind of table, lose over 0.005 of F1. A family's F1 is that of its tasks
as they come. The kinds are the other versions in scenarios.py, which stand for the laws.
"""

import pandas as pd
import refit
import tasks
from examples import examples

from softlink._model.terms import LOG_ODDS, TERMS

LOSS = 0.005
RULES = [refit.MOVES, refit.ALIASES, refit.CONTRADICTION, refit.EQUAL_FLOOR]


def scores(coefficients, cases):
    """Return the F1 of each family, and of each kind of table."""
    rows = [(case.example.family, case.example.group, case.example.scenario, case.f1(coefficients)) for case in cases]
    f1 = pd.DataFrame(rows, columns=["family", "group", "kind", "f1"]).groupby(["kind", "family", "group"])["f1"].mean()
    return f1["whole"].groupby("family").mean(), f1.groupby("kind").mean()


def verdict(full, reduced):
    families, kinds = (before - after for before, after in zip(full, reduced, strict=True))
    worse = (families > LOSS).sum(), (kinds > LOSS).sum()
    return {
        "Mean loss": kinds["whole"],
        "Families worse": int(worse[0]),
        "Families better": int((families < -LOSS).sum()),
        "Kinds worse": int(worse[1]),
        "Stays": "yes" if worse[0] >= 2 or worse[1] else "no",
    }


if __name__ == "__main__":
    parser = refit.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=[*TERMS, *RULES])
    given = parser.parse_args()
    every = examples(given.data, given.cache)
    full = refit.fit(every)

    def without(name):
        is_last = name is None or name in full[0][LOG_ODDS]
        return scores(*(refit.fit_log_odds(*full, [name]) if is_last else refit.fit(every, [name])))

    whole, *reduced = tasks.in_parallel(without, [None, *given.names])
    table = pd.DataFrame([verdict(whole, one) for one in reduced], pd.Index(given.names, name="Without"))
    tasks.print_table(table)
