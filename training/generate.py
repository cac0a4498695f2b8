"""Generate tasks: distinct things and their siblings, then noisy copies of some, in one table or two."""

import random
import re

import numpy as np
import pandas as pd

from .copies import Copier
from .focus import FOCUSES
from .tasks import Task, between
from .things import THEMES, Listed, People
from .words import LEGAL_FORMS, Chance, Vocabulary

_FOCUSED_SHARE, _REAL_NOISE_SHARE = 0.55, 0.3
_FILLERS = {form.lower() for form in LEGAL_FORMS} | {"the"}


def generate(seed, things, lists, recipes, is_late=False):
    """Return a task of about so many things. `recipes` holds the noise of real tasks, by their families."""
    name, focus = _drawn_focus(seed, is_late)
    rng, things = Chance(seed, focus), min(things, focus.get("most things", things))
    vocabulary = Vocabulary([one for one in lists if not one.family], rng)
    kind, family = rng.setting("theme", [*THEMES, *[Listed] * len(THEMES)]), ""
    if kind is Listed and (named := [one for one in lists if one.name in focus.get("lists", [one.name])]):
        clean_list = rng.choice(named)
        theme, family = Listed(vocabulary, min(things, len(clean_list.rows)), clean_list), clean_list.family
    else:
        theme = (rng.choice(THEMES) if kind is Listed else kind)(vocabulary, things)
    # The task belongs to the family whose rows or noise it has, and is left out with that.
    recipes = [one for one in recipes if family in ("", one[0]) and "edits" not in focus]
    family, own = rng.choice(recipes) if recipes and rng.random() < _REAL_NOISE_SHARE else (family, None)
    share = rng.setting("partner share", [0, 0.01, 0.05, 0.15, 0.3, 0.3, 0.5, 0.5, 0.7, 0.7, 0.85, 0.85, 0.95, 1])
    is_one_table = rng.setting("tables", [1, 2]) == 1
    if is_one_table:  # Only another table books a payment on another day.
        rng.focus["lags"] = [(0, 0)]
    copier = Copier(theme, _distinct_things(theme, has_namesakes=share > 0.1), own)
    name = f"generated/{name}"
    sides = (_one_table if is_one_table else _two_tables)(copier, share)
    if not all(sides):
        return None
    frame = _framing(theme)
    tables = [frame([row for _, row in side]) for side in sides]
    entities = [np.array([at for at, _ in side]) for side in sides]
    if len(sides) == 1:
        return Task(name, tables[0], None, entities[0], family)
    return between(name, *tables, *entities, family)


def _drawn_focus(seed, is_late):
    lots = random.Random(f"focus {seed}")
    shares = [one.get("late", 0) if is_late else one.get("times", 1) for one in FOCUSES.values()]
    [drawn] = lots.choices([*FOCUSES.items()], shares)
    return drawn if is_late or lots.random() < _FOCUSED_SHARE else ("any", {})


def unrelated_column(vocabulary, wanted=""):
    """Return a heading, and what makes so many cells that have nothing to do with their rows."""
    rng, word = vocabulary.rng, vocabulary.common(vocabulary.rng.choice([3, 12, 100, 1000]))
    length, days, digits = rng.choice([4, 8, 14]), rng.choice([30, 400, 5000]), rng.randint(4, 9)
    makers = [
        ("id", lambda: vocabulary.digits(digits)),
        ("extra", lambda: vocabulary.digits(digits)),
        ("reference", lambda: f"{vocabulary.letters(2)}-{vocabulary.digits(digits)}"),
        ("date", lambda: str(np.datetime64("2012-01-01") + rng.randrange(days))),
        ("date", lambda: str(np.datetime64("2012-01-01") + rng.randrange(days))),
        ("amount", lambda: f"{rng.lognormvariate(4, 1.5):.2f}"),
        ("status", word),
        ("note", lambda: " ".join(word() for _ in range(length)).lower()),
        ("note", lambda: " ".join(vocabulary.rare() for _ in range(length + 4)).lower()),
    ]
    heading, make = rng.choice([one for one in makers if wanted in ("", one[0])])
    filled = rng.choice([1, 1, 1, 0.5])
    return heading, lambda rows: [make() if rng.random() < filled else None for _ in range(rows)]


def _distinct_things(theme, has_namesakes):
    """Return the things, with a number for each that its siblings share."""
    rng, makers = theme.rng, theme.sibling_makers()
    if has_namesakes and set(theme.parting) & set(theme.columns):
        makers = makers + [theme.namesake] * (len(makers) // 2)
    makers = rng.sample(makers, min(len(makers), rng.choice([1, 2, 9])))
    if wanted := rng.setting("siblings", [""]).split():
        makers = [getattr(theme, name) for name in wanted if hasattr(theme, name)] or makers
    rate = rng.setting("sibling rate", [0, 0.05, 0.15, 0.15, 0.3, 0.3, 0.6, 1])
    found = {}
    for family in range(2 * theme.size):
        thing = theme.new()
        if not thing[theme.name].strip():
            continue
        for one in rng.choice(makers)(thing) if rng.random() < rate else [thing]:
            row = {heading: one[heading] for heading in theme.columns}
            found.setdefault(_identity(row), (family, row))
        if len(found) >= theme.size:
            break
    return list(found.values())


def _identity(row):
    """Things that differ only in fillers, spaces or a plural are taken for one, so that none is a false sibling."""
    cells = (sorted(re.findall(r"\w+", cell.lower())) for cell in row.values())
    return tuple("".join(word.rstrip("s") or word for word in cell if word not in _FILLERS) for cell in cells)


def _copy_counts(copier, most):
    """Return what draws the number of a thing's copies."""
    rng, things = copier.rng, len(copier.things)
    mean = rng.setting("copies", [1, 1, 1, 1, 2, 2, 4, 12] if most else [1])
    mean = min(mean, max(2000 / things, 1.5))
    return lambda: 1 + int(rng.expovariate(1 / (mean - 1))) if mean > 1 else 1 + (most and rng.random() < 0.03)


def _with_giant(copier, rows):
    """Sometimes give one thing with a long name hundreds or thousands of spellings."""
    rng = copier.rng
    if len(copier.things) < 10 or not rng.setting("giant", [True] + [False] * 40):
        return rows
    at = max(rng.sample(range(len(copier.things)), 10), key=lambda at: len(copier.texts[at]))
    copier.rates[copier.theme.name] = 1
    return rows + copier.copies(at, int(30 * 70 ** rng.random() ** 1.5))


def _one_table(copier, share):
    rng, count, rows = copier.rng, _copy_counts(copier, most=True), []
    are_all_noisy = rng.setting("all noisy", [True] + [False] * 4)
    for at, thing in enumerate(copier.things):
        rows.append((at, copier.copy(at, thing) if are_all_noisy else copier.original(at)))
        has_no_copies = rng.focus.get("only siblings have copies") and not copier.has_sibling(at)
        rows += copier.copies(at, count() * (rng.random() < share and not has_no_copies))
    return [_with_giant(copier, rows)]


def _two_tables(copier, share):
    rng, left, right = copier.rng, [], []
    count = _copy_counts(copier, most=rng.random() < 0.4)
    alias_rate = rng.setting("alias rate", [0] * 10 + [0.1, 0.5])
    left_share = rng.choice([0.5, 0.5, 0.5, 0.3, 0.1, 0.02])
    # Where siblings are left over, one on each side, each looks like the other's missing partner.
    leftover_rate = rng.setting("leftover rate", [0, 0.3, 0.7])
    is_short_list = len(copier.things) > 100 and rng.random() < 0.15
    # In other families only the first is sought, and its siblings stand beside its partner.
    decoy_rate = rng.setting("decoy rate", [0, 0.5, 1])
    for at in range(len(copier.things)):
        is_sibling = at and copier.families[at] == copier.families[at - 1]
        has_sibling = at + 1 < len(copier.things) and copier.families[at] == copier.families[at + 1]
        has_partner = rng.random() < share
        in_left = has_partner or rng.random() < left_share
        in_right = has_partner or not in_left
        if not is_sibling:
            is_left_over = has_sibling and rng.random() < leftover_rate
            has_decoys = has_sibling and rng.random() < decoy_rate
        if has_decoys:
            in_left, in_right = not is_sibling, True
        if is_left_over:
            in_left = not (left and left[-1][0] == at - 1) if is_sibling else rng.random() < 0.7
            in_right = not in_left
        aliases = rng.choice([1, 1, 2, 2, 3]) * (rng.random() < alias_rate)
        if in_left and has_sibling and rng.focus.get("ties"):
            left.append((at, copier.common_part(at)))
        elif in_left and aliases and rng.setting("short for its aliases", [False]):
            left.append((at, copier.without_last_word(at)))
        elif in_left and not (is_short_list and rng.random() * len(copier.things) > 60):
            left += copier.copies(at, count())
        if in_right:
            right.append((at, copier.original(at)))
            right += [(at, copier.alias(at)) for _ in range(aliases)]
            right += copier.copies(at, count()) if rng.focus.get("copies on both sides") else []
    return [_with_giant(copier, left), right]


def _framing(theme):
    """Return what makes a table of rows: with some unrelated columns, and perhaps with a person's name in two."""
    rng = theme.rng
    unrelated = [
        unrelated_column(theme.words) for _ in range(rng.setting("unrelated columns", [0] * 24 + [1, 1, 2, 3]))
    ]
    unrelated += [unrelated_column(theme.words, wanted) for wanted in rng.setting("figures", [""]).split()]
    if len(theme.columns) == 1 and {"date", "amount"} <= dict(unrelated).keys():  # Such rows are payments.
        unrelated = [one for one in unrelated if one[0] != "amount"]
    is_split, is_shuffled = isinstance(theme, People) and rng.random() < 0.5, rng.random() < 0.1
    lots = rng.sample(range(99), 30)

    def frame(rows):
        table = pd.DataFrame(rows, dtype=object).drop(columns=rng.focus.get("left out", []))
        if is_split:
            parts = [re.match(r"((?:(?:Mr|Ms|Dr|Mrs) )?\S*) ?(.*)", name).groups() for name in table.pop("name")]
            table = pd.concat([pd.DataFrame(parts, columns=["first name", "last name"]), table], axis=1)
        if is_shuffled:
            table = table.iloc[:, np.argsort(lots[: table.shape[1]])]
        table = table.rename(columns=rng.focus.get("headings", {}))
        return table.assign(**{f"{heading} {at}": make(len(table)) for at, (heading, make) in enumerate(unrelated)})

    return frame
