"""Noisy copies of things, each checked to be nearer to its own thing than to any other."""

from rapidfuzz import fuzz, process, utils

from .noise import NameNoise, noise_for
from .things import PLACE

_MOST_CHECKED = 1500  # A copy is checked against so many things, which are next to its own in the alphabet.
_ROUNDING = 1e-4  # Older rapidfuzz rounds a cut-off, and may then drop the very score that it came from.
_SECOND_SPELLINGS = "added added dropped abbreviated initial legal_form joined".split()
_ALIASES = "plural plural mistyped mistyped abbreviated joined legal_form".split()
_ALWAYS_NOISY = ("degrees", "booked")
_STEADY = ("date", "booked", "degrees", "exact", "year")  # No copy has quite another value of these kinds.


class Copier:
    """Makes noisy copies of one table's things."""

    def __init__(self, theme, things, recipes):
        self.theme, self.rng = theme, theme.rng
        self.families, self.things = zip(*things, strict=True)
        rng, kinds = theme.rng, theme.columns
        self.noise = {
            at: noise_for(kind, theme.words, recipes if at == theme.name else None) for at, kind in kinds.items()
        }
        self.rates = {at: 1 if kind in _ALWAYS_NOISY else rng.choice([0, 0, 0.15, 0.5]) for at, kind in kinds.items()}
        self.rates[theme.name] = rng.setting("noise rate", [0.15, 0.3, 0.5, 0.75, 1, 1])
        others = [at for at in kinds if at != theme.name]
        self.missing = {at: rng.setting("missing rate", [0, 0, 0, 0.1, 0.5]) for at in others}
        self.changing = {
            at: rng.setting("change rate", [0] * 8 + [0.05, 0.3])
            for at in others
            if kinds[at] not in _STEADY and at not in theme.parting
        }
        if "answer" in kinds.values():
            self.changing, self.missing = dict.fromkeys(kinds, 0.1), {}
        self.originals_have_gaps = rng.random() < 0.6
        self.move_rate = rng.setting("move rate", theme.move_rates)
        self.new_name_rate = rng.setting(
            "new name rate",
            [0, 0, 0.1, 0.6] if "email" in others else [0, 0, 0, 0.1] if {"phone", "tax id"} & set(others) else [0],
        )
        self.second_noise = NameNoise("company", theme.words)
        spellings = rng.focus.get("second spellings", _SECOND_SPELLINGS)
        self.second_noise.edits = self.second_noise.habits = (
            spellings if kinds[theme.name] in ("text", "company") else ["unchanged"]
        )
        self.second_noise.counts = (1, 1, 2)
        self.texts = [sorted_words(thing) for thing in self.things]
        self.in_order = sorted(self.texts)
        self.places = {text: at for at, text in enumerate(self.in_order)}

    def copies(self, at, count):
        """Return so many rows for a thing. Among many, some are copies of a second usual spelling."""
        usual = [self.things[at]]
        if count > 3 and self.rng.setting("second spelling", [False, True]):
            second = self.second_noise(usual[0][self.theme.name])
            row = usual[0] | {self.theme.name: second}
            usual += [row] * self._is_nearest(row, at) * self.rng.choice([1, 1, 1, 9])
        if count > 2 and self.rng.setting("several addresses", [False]):
            places = (self.theme.new() for _ in range(self.rng.randint(1, 5)))
            usual += [
                usual[0] | {heading: place[heading] for heading in PLACE if heading in usual[0]} for place in places
            ]
        return [(at, self.copy(at, self.rng.choice(usual))) for _ in range(count)]

    def original(self, at):
        """Return a thing's own row, which may have gaps too, unless a sibling needs them filled."""
        gaps = {} if self.has_sibling(at) or not self.originals_have_gaps else self.missing
        return {
            heading: None if self.rng.random() < gaps.get(heading, 0) else cell
            for heading, cell in self.things[at].items()
        }

    def has_sibling(self, at):
        return self.families[max(at - 1, 0) : at + 2].count(self.families[at]) > 1

    def common_part(self, at):
        """Return a thing's row with only those words of its name that the next thing has too."""
        mine, theirs = (thing[self.theme.name].split() for thing in self.things[at : at + 2])
        return self.things[at] | {self.theme.name: " ".join(word for word in mine if word in theirs)}

    def without_last_word(self, at):
        thing, words = self.things[at], self.things[at][self.theme.name].split()
        row = thing | {self.theme.name: " ".join(words[:-1])}
        return row if len(words) > 2 and words[-1].isalpha() and self._is_nearest(row, at) else thing

    def alias(self, at):
        """Return a further row of a reference, which differs only a little, and only in its name."""
        thing, noise = self.things[at], self.second_noise
        words = thing[self.theme.name].split()
        edit = getattr(noise, self.rng.choice(_ALIASES))
        # Mostly it is the last word that is written otherwise.
        kept = words[:-1] if self.rng.random() < 0.5 else []
        row = thing | {self.theme.name: " ".join(kept + edit(words[len(kept) :]))}
        return row if len(words) > 1 and self._is_nearest(row, at) else thing

    def copy(self, at, thing):
        """Return a row for a thing. A noisy one that is nearer to another thing would teach a falsehood."""
        rng = self.rng
        for _ in range(2):
            row = {
                heading: self.noise[heading](cell) if cell.strip() and rng.random() < self.rates[heading] else cell
                for heading, cell in thing.items()
            }
            if self._is_nearest(row | self._own_place(at, thing), at):
                break
        else:
            row = dict(thing)
        changed = [heading for heading, rate in self.changing.items() if rng.random() < rate]
        if rng.random() < self.move_rate:
            changed += [heading for heading in PLACE if heading in row and "latitude" not in row]
        if changed:
            other = self.theme.new()
            moved = row | {heading: other[heading] for heading in changed}
            row = moved if self._is_unique(at) or self.theme.name in self.changing else row
        elif rng.random() < self.new_name_rate:
            return row | {self.theme.name: self._other_name(thing[self.theme.name])}
        gaps = self.missing if self._is_unique(at) or rng.random() < 0.2 else {}
        return {heading: None if rng.random() < gaps.get(heading, 0) else cell for heading, cell in row.items()}

    def _own_place(self, at, usual):
        """Return the thing's own address, if a usual row of it has another."""
        return {
            heading: cell for heading, cell in self.things[at].items() if heading in PLACE and usual[heading] != cell
        }

    def _is_unique(self, at):
        """Whether no sibling has the thing's name."""
        names = [one[self.theme.name] for one in self.things[max(at - 12, 0) : at + 13]]
        return names.count(self.things[at][self.theme.name]) == 1

    def _other_name(self, name):
        first, last = name.split()[0], name.split()[-1]
        stem = self.rng.choice([first[0] + last, last[: self.rng.randint(4, 7)], first])
        handle = stem.lower() + self.theme.words.digits(2)
        married, stranger = f"{first} {self.theme.words.rare()}", self.theme.new()[self.theme.name]
        return self.rng.choice([handle, handle, married, stranger])

    def _is_nearest(self, row, at):
        text, own = sorted_words(row), self.texts[at]
        if text == own:
            return True
        first = max(self.places[own] - _MOST_CHECKED // 2, 0)
        others, bar = self.in_order[first : first + _MOST_CHECKED], max(fuzz.ratio(text, own) - _ROUNDING, 0)
        return len(process.extract(text, others, scorer=fuzz.ratio, limit=2, score_cutoff=bar)) <= 1


def sorted_words(row):
    return " ".join(" ".join(sorted(utils.default_process(cell).split())) for cell in row.values())
