"""F1 when no columns are named, beside the run that names them; and the time that wide tables take.

python benchmarks/no_columns.py [TASK ...]
python benchmarks/no_columns.py --wide
"""

import time
import uuid
import warnings
from functools import partial

import generated
import numpy as np
import pandas as pd

import softlink
from softlink._driver.options import parse, sources_of, with_columns
from training import tasks

LOSS = 0.05
REMARKS = "call back later checked by phone needs review no answer sent reminder ok imported from old list".split()


def with_useless_columns(table, seed):
    """Add ten columns of usual kinds that say nothing of what a row is."""
    random, rows = np.random.default_rng(seed), len(table)
    moments = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 3e7, (2, rows)).ravel(), "s")
    return table.assign(
        record_id=np.arange(rows) + 1,
        token=[str(uuid.UUID(bytes=random.bytes(16))) for _ in range(rows)],
        created_at=moments[:rows],
        last_seen=moments[rows:].strftime("%Y-%m-%d"),
        system=random.choice(["crm", "web shop", "till"], rows),
        currency="EUR",
        active=random.random(rows) < 0.8,
        balance=random.lognormal(4, 1, rows).round(2),
        handler=random.choice(["Ann Reed", "Tom Vale", "Mia Stone", "Raj Patel", "Eva Lind"], rows),
        text_field=[" ".join(random.choice(REMARKS, random.integers(0, 6))) for _ in range(rows)],
    )


def disguised(table):
    return table.sample(frac=1, axis=1, random_state=0).set_axis([f"c{at}" for at in range(table.shape[1])], axis=1)


def f1(task, left, right, **keywords):
    linker = softlink.Linker(progress=False, n_jobs=1, **keywords).fit(left, right)
    if right is not None:
        return softlink.evaluate(linker.match().index, task.pairs)["f1"]
    return softlink.evaluate(linker.dedupe(), pd.Series(task.truth))["f1"]


def measure(named, whole):
    right_on = named.right_on or named.on
    right = None if named.right is None else named.right.set_axis(right_on, axis=1)
    scores = {"Named": f1(named, named.left, right, left_on=named.on, right_on=right_on)}
    for title, widened in {"Not named": lambda table, _: table, "With useless columns": with_useless_columns}.items():
        right = None if whole.right is None else disguised(widened(whole.right, 1))
        scores[title] = f1(whole, widened(whole.left, 0), right)
    return scores


def accuracy(data, wanted):
    pairs = list(zip(tasks.load(data, *wanted), tasks.load(data, *wanted, whole=True), strict=True))
    table = pd.DataFrame(tasks.in_parallel(lambda pair: measure(*pair), pairs))
    table = table.groupby([named.group for named, _ in pairs], sort=False).mean()
    losses = table.rsub(table["Named"], axis=0)
    shown = table[losses.abs().max(axis=1) > 0.02]
    tasks.print_table(pd.concat([shown, table.mean().to_frame("Mean of all").T]))
    print(f"Tasks that lose over {LOSS}:", (losses > LOSS).sum().to_dict())


def wide_table(rows, columns, only_names=False):
    """Return a table of words, codes and amounts, in which one row in ten is repeated with a few cells missing."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("aeioulmnrstbdk"), 7)) for _ in range(3000)], object)
    names = np.array(generated.names(50_000), object) if only_names else None
    entities = np.arange(rows) % (rows - rows // 10)

    def column(at):
        numbers = random.integers(0, 10**6, rows)
        if only_names:
            cells = names[numbers % len(names)]
        elif at % 3 == 0:
            cells = words[numbers % 3000] + " " + words[numbers // 3000] if at < 30 else words[numbers % 3000]
        else:
            cells = numbers if at % 3 == 1 else numbers / 100
        return pd.Series(cells[entities]).where(random.random(rows) > 0.05)

    return pd.DataFrame({f"c{at}": column(at) for at in range(columns)})


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def wide():
    for kind, only_names in {"mixed": False, "names": True}.items():
        table, narrow = wide_table(5000, 50, only_names), wide_table(5000, 5, only_names)
        narrow.softcard.dedupe(progress=False)
        usual = timed(partial(narrow.softcard.dedupe, on=list(narrow), progress=False))
        for title, on in {"named": list(table), "not named": None}.items():
            seconds = timed(partial(table.softcard.dedupe, on=on, progress=False))
            print(f"50 columns of 5,000 rows, {kind}, {title}: {seconds:.1f} s, {seconds / usual:.1f} times 5 named")
    table = wide_table(10**6, 200)
    seconds = timed(lambda: with_columns(parse(None, {}, may_lack=True), sources_of(table, None)))
    print(f"Choosing among 200 columns of 1,000,000 rows: {seconds:.1f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    parser = tasks.arguments(__doc__)
    parser.add_argument("wanted", nargs="*")
    parser.add_argument("--wide", action="store_true")
    arguments = parser.parse_args()
    wide() if arguments.wide else accuracy(arguments.data, arguments.wanted)
