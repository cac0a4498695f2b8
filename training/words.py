"""Words for generated tables: invented ones, and those of the clean lists."""

import random
import re
from functools import cache
from itertools import accumulate

import numpy as np
from nicknames import NickNamer
from rapidfuzz import fuzz, process

NICKNAMES = {name.title(): sorted(map(str.title, short)) for name, short in sorted(NickNamer().nickname_lookup.items())}
LEGAL_FORMS = "Ltd Limited Inc Inc. LLC Co Corp Corporation Company GmbH PLC SA LP".split()
GENERIC_WORDS = "Group Holdings International Services Systems Industries Partners Trading Enterprises Works".split()
TRADES = """Bakery Motors Builders Pharmacy Electric Insurance Travel Media Bank Steel Cafe Software Energy Transport
    Farms Clinic Realty Supply Design Tools Paper Foods Labs Sports Hotel Music Press
    Airways Mining Plastics Finance""".split()
STREET_TYPES = {
    "Street": "St",
    "Road": "Rd",
    "Avenue": "Ave",
    "Lane": "Ln",
    "Drive": "Dr",
    "Court": "Ct",
    "Place": "Pl",
}
ALTERNATIVES = [
    "North South East West".split(),
    "Northeast Northwest Southeast Southwest".split(),
    "Northern Southern Eastern Western".split(),
    "Upper Lower".split(),
    "Men's Women's Boys Girls".split(),
    "Junior Senior".split(),
    "Small Medium Large".split(),
    "Black White Red Blue Green Silver".split(),
    "January March April June July October".split(),
    "Monday Tuesday Friday Saturday".split(),
]
NUMBER_WORDS = [
    "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fifteen Twenty Thirty Forty".split(),
    "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split(),
]
DIRECTIONS = "N S E W NE NW SE SW".split()
BODIES = "Institute Council Academy Foundation Museum School Centre Union League Board College Library Office".split()
SERIES = [
    NUMBER_WORDS[0],
    "1 2 3 4 5 6 7 8 9".split(),
    "I II III IV V VI VII".split(),
    "A B C D E".split(),
    [str(year) for year in range(1995, 2026)],
    [str(number) for number in range(10, 60)],
    [f"{year}-{part}" for year in range(2001, 2009) for part in (1, 2, 3)],
]
_ONSETS = [*"bcdfghjklmnprstvwz", *"bcdklmnprst", *"br ch cl dr fr gr pl sh st th tr".split(), ""]
_VOWELS = [*"aaeeiioou", "ai", "ea", "ou", "y"]
_CODAS = ["", "", "", "", *"nrlsmtdx", "ck", "ng", "rd", "ll"]
_NEIGHBOURS = 4


class Chance(random.Random):
    """Draws one table. Its `focus` replaces the choices of some settings, so that a rare kind of table is met often."""

    def __init__(self, seed, focus=()):
        super().__init__(seed)
        self.focus = dict(focus)

    def setting(self, name, choices):
        return self.choice(self.focus.get(name, choices))


class CleanList:
    """A table of distinct things, with the name first. It may share rows with a `family` of tasks."""

    def __init__(self, name, table, family="", is_task=False):
        self.name, self.family, self.is_task = name, family, is_task
        self.columns, self.rows = list(table), table.astype("string").fillna("").to_numpy().tolist()
        words = (word.title() for row in self.rows for word in re.findall(r"\b[A-Za-z]{3,}\b", row[0]))
        # A word and its plural are not two things.
        self.words = sorted({word.rstrip("s"): word for word in words}.values())

    @property
    def neighbours(self):
        """For each row, those with the most similar names."""
        return nearest(tuple(row[0].lower() for row in self.rows))


@cache
def nearest(texts):
    scores = process.cdist(texts, texts, scorer=fuzz.ratio, dtype=np.uint8)
    np.fill_diagonal(scores, 0)
    return np.argsort(~scores, axis=1, kind="stable")[:, :_NEIGHBOURS].tolist()


class Vocabulary:
    """Draws the words of one table."""

    def __init__(self, lists, rng):
        self.rng, self._sources = rng, [one.words for one in lists if len(one.words) > 300]
        plain = [*"bcdfgklmnprstv"], [*"aeiou"], [""]
        few = (["".join(map(rng.choice, (_ONSETS, _VOWELS[:9], _CODAS[:8]))) for _ in range(50)],)
        sounds = [(_ONSETS, _VOWELS, _CODAS)] * 2 + [(plain[0], plain[1], _CODAS), plain, few]
        self._sounds = sounds[rng.setting("sounds", range(len(sounds)))]
        self._numbers, self._number_rate = rng.choice(NUMBER_WORDS), rng.setting("number words", [0])
        self._syllables = (3, 3, 3, 4) if self._sounds in (plain, few) else (2, 2, 2, 3)
        self._real = self._some_source() if rng.random() < 0.5 and "sounds" not in rng.focus else None

    def invented(self):
        syllables = self.rng.choice(self._syllables)
        return "".join(self.rng.choice(part) for _ in range(syllables) for part in self._sounds).title()

    def rare(self):
        """Return a word that few other rows have."""
        if self._number_rate and self.rng.random() < self._number_rate:
            return self.rng.choice(self._numbers)
        return self.rng.choice(self._real) if self._real else self.invented()

    def common(self, count):
        """Return what draws from so many words, some of them far more often than others."""
        source = self._some_source() if self.rng.random() < 0.8 else None
        return self.skewed([self.rng.choice(source) if source else self.invented() for _ in range(max(int(count), 2))])

    def skewed(self, values, is_column=False):
        power = self.rng.choice([0, 0.5, 1] if len(values) > 40 or not is_column else [0, 1, 1, 3, 4])
        totals = list(accumulate((rank + 2) ** -power for rank in range(len(values))))
        return lambda: self.rng.choices(values, cum_weights=totals)[0]

    def digits(self, count):
        return str(self.rng.randrange(10 ** (count - 1), 10**count))

    def letters(self, count):
        return "".join(self.rng.choices("ABCDEFGHJKLMNPRSTVWXZ", k=count))

    def _some_source(self):
        return self.rng.choice(self._sources) if self._sources else None
