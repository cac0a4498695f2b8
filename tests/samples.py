"""Small invented tables that the tests share."""

import warnings

import numpy as np
import pandas as pd

from softlink import Linker

SYLLABLES = [onset + vowel + coda for onset in "bdfghklmnprstvwz" for vowel in "aeiou" for coda in ("", "n", "r", "l")]
TRADES = ["Bakery", "Marine", "Books", "Motors", "Foods", "Tiles", "Dental", "Joinery", "Print", "Hotel"]


def frame(*names):
    return pd.DataFrame({"name": pd.Series(names, dtype=object)})


def pairs(links):
    return links.index.tolist()


def word(rng):
    return "".join(rng.choice(SYLLABLES, rng.integers(2, 4))).title()


def typo(text, rng):
    at = rng.integers(1, len(text))
    return text[:at] + rng.choice(["", "e", "x"]) + text[at + 1 :]


def firms(rows, seed=0):
    rng = np.random.default_rng(seed)
    towns = [word(rng) for _ in range(8)]
    return pd.DataFrame(
        {
            "name": [f"{word(rng)} {word(rng)} {rng.choice(TRADES)}" for _ in range(rows)],
            "town": rng.choice(towns, rows).tolist(),
            "phone": rng.integers(10**8, 10**9, rows),
        }
    )


def messy(rows=60, seed=0):
    """Return two tables in which row n is the same firm for the first two thirds, and the true pairs."""
    rng, both = np.random.default_rng(seed), rows * 2 // 3
    every = firms(2 * rows - both, seed)
    left, right = every[:rows], pd.concat([every[:both], every[rows:]], ignore_index=True)
    right["name"] = [typo(name, rng) for name in right["name"]]
    right["phone"] = right["phone"].where(rng.random(rows) > 0.2)
    return left.copy(), right, [(row, row) for row in range(both)]


def labelled(left, right, truth):
    """Label the candidates of every other left row."""
    index = left.softcard.compare(right, on="name").index
    index = index[index.get_level_values(0) % 2 == 0]
    return pd.Series(index.isin(truth), index)


def reloaded(linker, folder, **code):
    linker.save(folder / "saved")
    return Linker.load(folder / "saved", **code)


def released(path):
    """Load a file of an earlier release. It may warn once that its model is retired, and of nothing else."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        linker = Linker.load(path)
    assert [str(warning.message).count("is retired, so the current model") for warning in caught] in ([], [1])
    return linker


def with_rule_columns():
    """Return two sources in one table, with a column for each kind of rule."""
    table = pd.concat(messy(20)[:2], ignore_index=True)
    firm = table.index % 20
    return table.assign(
        source=np.repeat(["crm", "web"], 20),
        entity=pd.array(firm + 100, "Int64").take(np.where(table.index < 15, table.index, -1), allow_fill=True),
        day=pd.Timestamp("2020") + pd.to_timedelta(firm * 30 + table.index // 20 * (firm % 6), unit="D"),
        lat=50.25 + firm / 7,
        lon=-3.5 + firm / 9,
    )


def spellings(count):
    """Return so many firms, each in three spellings."""
    rng = np.random.default_rng(0)
    return frame(*(text for name in firms(count)["name"] for text in (name, typo(name, rng), typo(name, rng))))
