"""How two rows of one thing differ: by edits that are set here, or that real tasks have shown."""

import re
from datetime import date, timedelta
from difflib import SequenceMatcher

from anyascii import anyascii
from rapidfuzz.distance import OSA

from .words import ALTERNATIVES, GENERIC_WORDS, LEGAL_FORMS, NICKNAMES, STREET_TYPES

_MOST_EDITS, _MOST_RECIPES = 3, 400
_STRAY_EDITS = 0.25  # So many of a table's edits are of kinds that are not its habit.
_IDEOGRAPH, _AFFIXES = re.compile("[\u4e00-\u9fff]"), ["株式会社", "（株）", "有限会社", "一般社団法人", "本店"]
_SOUND_ALIKES = "ph/f ck/k c/k s/z y/i ie/ei ou/o er/re ll/l ss/s tt/t mm/m nn/n v/w th/t e/a o/a i/e".split()


def recipes_of(task, rng):
    """Return how the names of some true pairs differ. A recipe is a list of edits, each a method and its arguments."""
    tables = [task.left] if task.right is None else [task.left, task.right]
    by_entity = {}
    for table, entities in zip(tables, task.entities(), strict=True):
        for entity, name in zip(entities.tolist(), table.iloc[:, 0], strict=True):
            if isinstance(name, str) and name.isascii():
                by_entity.setdefault(entity, []).append(re.findall(r"\w+", name.lower()))
    pairs = [rng.sample(names, 2) for names in by_entity.values() if len(names) > 1]
    recipes = (_recipe(*pair) for pair in rng.sample(pairs, min(len(pairs), 3 * _MOST_RECIPES)))
    return [recipe for recipe in recipes if recipe and len(recipe) <= _MOST_EDITS][:_MOST_RECIPES]


def _recipe(old, new):
    if old != new and sorted(old) == sorted(new):
        return [("reordered",)]
    edits = []
    for tag, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
        mine, theirs = old[a:a_end], new[b:b_end]
        if tag == "insert" and not any(re.search(r"\d", word) for word in theirs):
            edits.append(("added", theirs, a > 0))
        elif tag == "delete":
            edits.append(("dropped",))
        elif tag == "replace" and "".join(mine) == "".join(theirs):
            edits.append(("joined",) if len(mine) > len(theirs) else ("parted",))
        elif tag == "replace" and len(mine) == len(theirs):
            edits += map(_word_edit, mine, theirs)
        elif tag != "equal":
            return None
    return edits if all(edits) else None


def _word_edit(old, new):
    """Return the edit that makes one word of another, or None if they are simply two words."""
    if re.search(r"\d", old + new):
        return None
    if OSA.distance(old, new) <= max(len(old), len(new)) // 3:
        changes = SequenceMatcher(None, old, new).get_opcodes()
        return "respelled", [(old[a:a_end], new[b:b_end]) for tag, a, a_end, b, b_end in changes if tag != "equal"]
    shorter, longer = sorted((old, new), key=len)
    return ("abbreviated", len(shorter)) if longer.startswith(shorter) else None


class NameNoise:
    """The habits of one column of words. Each edit takes a list of words, and returns another."""

    def __init__(self, kind, vocabulary, recipes=None):
        self.rng = rng = vocabulary.rng
        self.recipes, self.extra = recipes, vocabulary.common(rng.choice([2, 5, 100]))
        self.kind, self.edits = kind, _EDITS[kind].split()
        self.habits = rng.sample(self.edits, rng.choice([1, 1, 2, 4]))
        if kind != "category" and "edits" in rng.focus:
            self.edits = self.habits = rng.choice(rng.focus["edits"]).split()
        self.counts = rng.setting("edit counts", [(1,), (1,), (1,), (1, 1, 2), (1, 2), (2, 2, 3), (3,)])

    def __call__(self, text):
        words, rng = text.split(), self.rng
        kinds = (self.edits if rng.random() < _STRAY_EDITS else self.habits for _ in range(rng.choice(self.counts)))
        recipe = rng.choice(self.recipes) if self.recipes else [(rng.choice(some),) for some in kinds]
        if _IDEOGRAPH.search(text) and rng.random() < 0.9:  # Another ideograph is nearly always another word.
            return rng.choice(
                [text + rng.choice(_AFFIXES), rng.choice(_AFFIXES) + text, text[:-1] if len(text) > 4 else text]
            )
        # A short name can bear fewer edits.
        for edit, *arguments in recipe[: max(len(text) // 6, 1)]:
            words = getattr(self, edit)(words, *arguments) if words else words
        return " ".join(words)

    def _changed(self, words, shortest, change):
        """Change one word of letters, more likely a long one."""
        places = [at for at, word in enumerate(words) if len(word) >= shortest and word.isalpha()]
        if not places:
            return words
        [at] = self.rng.choices(places, [len(words[at]) for at in places])
        return [*words[:at], *change(words[at]).split(), *words[at + 1 :]]

    def unchanged(self, words):
        return words

    def mistyped(self, words):
        def slip(word):
            at = self.rng.randrange(self.rng.random() < 0.85, len(word) - (len(word) < 6))
            before, letter, after = word[:at], word[at], word[at + 1 :]
            other = self.rng.choice("aeiouaeioubcdfghklmnprstvwxyz" if word.isascii() else word)
            slips = [after, after, letter * 2 + after, after[:1] + letter + after[1:], other + letter + after]
            return before + self.rng.choice(slips + [other + after] * (2 if len(word) > 5 or len(words) > 1 else 0))

        return self._changed(words, 3 if len(words) > 2 or not words[0].isascii() else 4, slip)

    def garbled(self, words):
        """Overwrite or drop any one character, a space included."""
        text = " ".join(words)
        at = self.rng.randrange(len(text))
        if len(text) < 8 or text[at].isdigit() or len(text[: at + 1].split()[-1] + text[at:].split()[0]) < 4:
            return words
        return (text[:at] + self.rng.choice(["", *"aeinorstxk"]) + text[at + 1 :]).split()

    def respelled(self, words, changes=None):
        def respell(word):
            both_ways = [pair.split("/")[::order] for pair in _SOUND_ALIKES for order in (1, -1)]
            fitting = [(old, new) for old, new in both_ways if old in word[1:]]
            for old, new in changes or self.rng.sample(fitting, min(len(fitting), 1)):
                at = word.find(old, 1) if old and old in word[1:] else self.rng.randrange(1, len(word))
                word = word[:at] + new + word[at + len(old) :]
            return word

        return self._changed(words, 4 * len(changes or [None]), respell)

    def plural(self, words):
        return self._changed(words, 3, lambda word: word[:-1] if word.endswith("s") else word + "s")

    def abbreviated(self, words, length=None):
        def shorten(word):
            consonants = word[0] + re.sub("[aeiou]", "", word[1:])
            return (
                word[: length or self.rng.choice([3, 4, 4, 5])]
                if length or self.rng.random() < 0.6
                else consonants[:3] + self.rng.choice([word[-1], word[-1], "s"])
            )

        return self._changed(words, 5, shorten) if len(words) > 1 else words

    def cut_off(self, words):
        text = " ".join(words)
        is_safe = len(text) > 18 and not re.search(r"\d", text[-8:])
        return text[: -self.rng.randint(2, 7)].split() if is_safe else words

    def acronym(self, words):
        run = next((at for at, word in enumerate(words) if not word.isalpha() or word in LEGAL_FORMS), len(words))
        return ["".join(word[0] for word in words[:run]).upper(), *words[run:]] if 3 <= run <= 6 else words

    def dropped(self, words):
        places = [at for at, word in enumerate(words) if at and len(word) > 2 and word.isalpha()]
        if len(words) < 3 or not places:
            return words
        at = self.rng.choice([places[-1], self.rng.choice(places)])
        return words[:at] + words[at + 1 :]

    def headless(self, words):
        """Leave out the first word, as the brand of a product is."""
        return words[1:] if len(words) > 2 else words

    def added(self, words, more=None, at_end=True):
        if len(words) == 1 and self.rng.random() < 0.9:  # Another word mostly makes another thing of a single one.
            return words
        more = more or [
            self.rng.choice(GENERIC_WORDS) if self.kind == "company" else self.extra()
            for _ in range(self.rng.choice([1, 1, 2]))
        ]
        return [*words, *more] if at_end else [*more, *words]

    def branch(self, words):
        """Say which part of a thing is meant, where the other row does not."""
        return (
            [*words, self.rng.choice([*ALTERNATIVES[0], "A", "B"])]
            if len(words) > 1 and not set(words) & set(ALTERNATIVES[0])
            else words
        )

    def prefixed(self, words):
        return self.added(words, at_end=False)

    def tagged(self, words):
        """Add two letters that change from row to row, as a branch's or a clerk's do."""
        return [*words, self.rng.choice("BDFGHKLMNPRSTVWZ") + self.rng.choice("aeioulr")] if len(words) > 1 else words

    def article(self, words):
        return words[1:] if words[0].lower() == "the" else ["The", *words]

    def legal_form(self, words):
        stem = words[:-1] if words[-1] in LEGAL_FORMS and len(words) > 1 else words
        return stem if stem != words and self.rng.random() < 0.6 else [*stem, self.rng.choice(LEGAL_FORMS)]

    def reordered(self, words):
        return words if re.search(r"\d", "".join(words)) else [words[-1], *words[:-1]]

    def joined(self, words):
        at = self.rng.randrange(max(len(words) - 1, 1))
        both = "".join(words[at : at + 2])
        return words if re.search(r"\d", both) else [*words[:at], both, *words[at + 2 :]]

    def parted(self, words):
        return self._changed(words, 6, lambda word: f"{word[: len(word) // 2]} {word[len(word) // 2 :]}")

    def spaced_code(self, words):
        text = " ".join(words)
        spaced = re.sub(r"(?<=[A-Za-z])(?=\d)", " ", text)
        return (spaced if spaced != text else re.sub(r"(?<=\b[A-Z]{2}) (?=\d)", "", text)).split()

    def romanised(self, words):
        return (
            [anyascii(word).replace("'", "") for word in words]
            if re.search("[а-я]", words[0])
            else self.mistyped(words)
        )

    def initial(self, words):
        return [words[0][0] + ".", *words[1:]] if len(words) > 1 else words

    def nickname(self, words):
        return [self.rng.choice(NICKNAMES.get(words[0], words[:1])), *words[1:]]

    def middle_name(self, words):
        if len(words) == 2:
            return [words[0], self.rng.choice("ABCDEJKLMRST"), words[1]]
        return (
            [words[0], *self.rng.choice([[], [words[1][0]]]), *words[2:]]
            if len(words) == 3 and words[2] not in ("Jr", "Sr", "II", "III")
            else words
        )

    def title(self, words):
        return [self.rng.choice(["Mr", "Ms", "Dr", "Mrs"]), *words]

    def street_type(self, words):
        return [STREET_TYPES.get(word, word) for word in words]

    def without_part(self, words):
        """Leave out the direction, the state or the postcode of an address."""
        places = [at for at, word in enumerate(words) if at and re.fullmatch(r"[NSEW]|[A-Z]{2}|\d{5}", word.strip(","))]
        at = self.rng.choice(places or [len(words)])
        return words[:at] + words[at + 1 :]

    def last_part(self, words):
        *parts, last = " ".join(words).split(", ")
        return ", ".join(parts).split() if parts and not re.search(r"\d", last) else words


_TYPOS = "mistyped mistyped mistyped mistyped garbled garbled respelled respelled joined parted"
_EDITS = {
    "text": f"{_TYPOS} plural plural abbreviated abbreviated cut_off acronym dropped added branch "
    "prefixed article reordered spaced_code romanised",
    "company": f"{_TYPOS} plural plural abbreviated abbreviated cut_off acronym dropped dropped added "
    "branch article reordered legal_form legal_form legal_form",
    "person": f"{_TYPOS} initial initial nickname nickname middle_name middle_name title reordered",
    "address": "mistyped mistyped respelled street_type street_type street_type joined last_part without_part",
    "category": "mistyped mistyped respelled abbreviated",
}


def noise_for(kind, vocabulary, recipes=None):
    """Return what makes another spelling of a value of some kind."""
    rng = vocabulary.rng
    if kind in _EDITS:
        return NameNoise(kind, vocabulary, recipes)
    scale, lags = (
        rng.choice([0.0003, 0.003, 0.02]),
        rng.setting("lags", [(0, 0), (0, 1), (1, 1), (0, 3), (1, 5), (3, 20)]),
    )

    is_extended = rng.setting("longer codes", [True, False, False, False])

    def slip(text):
        at = rng.randrange(max(len(text) - 1, 1))
        return (
            text[:at]
            + rng.choice([text[at : at + 2][::-1], rng.choice("0123456789") + text[at + 1 : at + 2]])
            + text[at + 2 :]
        )

    def other_code(text):
        if len(text) == 5 and is_extended:  # A postcode in its longer form.
            return f"{text}-{vocabulary.digits(4)}"
        return slip(text) if len(text) > 4 and text.isdigit() and rng.random() < 0.15 else text

    def other_day(text):
        day = date.fromisoformat(text)
        return str(
            rng.choice([day + timedelta(rng.choice([-1, 1, 10, 31])), date(day.year + 1, day.month, min(day.day, 28))])
        )

    return {
        "date": lambda text: other_day(text) if rng.random() < 0.3 else text,
        "booked": lambda text: str(date.fromisoformat(text) + timedelta(rng.randint(*lags))),
        "year": lambda text: str(int(text) + rng.choice([-1, 0, 0, 0, 1])),
        "amount": lambda text: f"{float(text) * rng.lognormvariate(0, 10 * scale):.2f}",
        "degrees": lambda text: f"{float(text) + rng.gauss(0, scale):.4f}",
        "code": other_code,
        "phone": lambda text: text.replace("+44 ", "0"),
        "email": lambda text: f"{vocabulary.rare().lower()}@mail.example; {text}" if rng.random() < 0.2 else text,
        "url": lambda text: text.removeprefix("https://").removeprefix("www."),
    }.get(kind, lambda text: text)
