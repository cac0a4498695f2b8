"""Invented names with typos, for tables of any size."""

import numpy as np
import pandas as pd

_ONSETS = [*"b br c ch cl d dr f g gr h j k l m n p pr qu r s sh st t th tr v w y z".split(), ""]
_VOWELS = "a e i o u a e i o ai ea ee ie ou y".split()
_CODAS = "n r l s t m d ck ng rt nd ll ss".split() + [""] * 8
_ENDINGS = "inc llc ltd corp co group holdings partners trust".split()
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def _vocabulary(size, rng):
    words = {}
    while len(words) < size:
        syllables = zip(*(rng.choice(part, 3 * size) for part in (_ONSETS, _VOWELS, _CODAS)), strict=True)
        syllables = ["".join(parts) for parts in syllables]
        for at, count in enumerate(rng.choice([1, 2, 3], size, p=[0.1, 0.7, 0.2])):
            words["".join(syllables[3 * at : 3 * at + count])] = None
    return np.array(list(words)[:size], dtype=object)


def typo(name, rng):
    at, letter = rng.integers(len(name) - 1), _LETTERS[rng.integers(26)]
    changed = [letter + name[at + 1], name[at + 1], letter + name[at : at + 2], name[at + 1] + name[at]]
    return name[:at] + changed[rng.integers(4)] + name[at + 2 :]


def names(rows, seed=0):
    """Distinct names of two to four words, drawn by Zipf's law from 300,000; most end in "inc" or the like."""
    rng = np.random.default_rng(seed)
    words = _vocabulary(300_000, rng)
    odds = 1 / (np.arange(len(words)) + 10)
    made = {}
    while len(made) < rows:
        drawn = rng.choice(words, (rows, 4), p=odds / odds.sum())
        lengths = rng.choice([2, 3, 4], rows, p=[0.45, 0.4, 0.15])
        endings = rng.choice([*_ENDINGS, "", "", "", ""], rows)
        for row, length, ending in zip(drawn, lengths, endings, strict=True):
            made.setdefault(" ".join(row[:length]), ending)
    return [f"{name} {ending}".strip() for name, ending in list(made.items())[:rows]]


def tables(rows, seed=0):
    """Return left, right and the right row of each left row.

    Every right name has one typo and a fifth have two; a tenth also have their first two words swapped.
    """
    rng = np.random.default_rng(seed + 1)
    left, right = names(rows, seed), []
    for name, swap, twice in zip(left, rng.random(rows) < 0.1, rng.random(rows) < 0.2, strict=True):
        first, second, *rest = name.split()
        name = typo(" ".join([second, first, *rest]) if swap else name, rng)
        right.append(typo(name, rng) if twice else name)
    order = rng.permutation(rows)
    return (
        pd.DataFrame({"name": left}),
        pd.DataFrame({"name": [right[at] for at in order]}),
        np.argsort(order),
    )


def customers(rows, seed=0):
    """Return a table of people, and the person of each row. A third of the rows repeat another with a typo or a gap."""
    rng = np.random.default_rng(seed)
    words, people = pd.Series(_vocabulary(rows // 3 + 500, rng)).str.title().to_numpy(), rows - rows // 3

    def drawn(size):
        odds = 1 / (np.arange(size) + 20)
        return pd.Series(rng.choice(rng.permutation(words)[:size], people, p=odds / odds.sum()))

    given, surname, towns = drawn(400), drawn(len(words)), drawn(min(len(words), 3000))
    table = pd.DataFrame(
        {
            "name": given + " " + surname,
            "street": pd.Series(rng.integers(1, 300, people)).astype(str) + " " + drawn(len(words)) + " Road",
            "town": towns,
            "email": (given + "." + surname + "@" + drawn(30) + ".example").str.lower(),
            "born": pd.to_datetime(rng.integers(-9000, 12_000, people), unit="D").strftime("%d %b %Y"),
        }
    )
    person = np.append(np.arange(people), rng.integers(people, size=rows - people))
    table = table.take(person).reset_index(drop=True)
    for row, column in enumerate(rng.integers(table.shape[1], size=rows - people).tolist(), people):
        table.iat[row, column] = typo(table.iat[row, column], rng) if column < 2 else None
    order = rng.permutation(rows)
    return table.assign(spent=rng.lognormal(4, 1, rows).round(2)).take(order).reset_index(drop=True), person[order]
