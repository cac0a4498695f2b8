"""Distinct things for generated tables, and their siblings: other things that are much like them.

A thing is a dict from heading to text. Its first entry, or a person's first two, is its name.
"""

import re
from datetime import date, timedelta
from itertools import product

from rapidfuzz.distance import OSA

from . import words
from .words import ALTERNATIVES, BODIES, DIRECTIONS, GENERIC_WORDS, LEGAL_FORMS, NICKNAMES, SERIES, STREET_TYPES, TRADES

PLACE = ("street", "town", "region", "postcode", "latitude", "longitude")


class Theme:
    """Makes the things of one table. `columns` gives the kind of noise that each of its columns gets."""

    name = "name"
    kinds = "text", {}  # That of the name, and of each column that the table may have.
    parting = ()  # Columns that tell namesakes apart.
    shared = ()  # Columns that siblings have in common.
    move_rates = (0,)

    def __init__(self, vocabulary, size):
        self.words, self.rng, self.size = vocabulary, vocabulary.rng, size
        share = self.rng.setting("column share", [0, 0, 0, 0.2, 0.4, 0.4, 0.7])
        wanted = self.rng.setting("columns", [""]).split()
        others = [
            heading for heading in self.kinds[1] if heading in wanted or self.rng.random() < share / (1 + len(wanted))
        ]
        others = [heading for heading in others if heading != "longitude"] + ["longitude"] * ("latitude" in others)
        self.columns = {self.name: self.kinds[0]} | {heading: self.kinds[1][heading] for heading in others}
        self.qualifier = vocabulary.common(self.rng.setting("qualifiers", [3, 30, 300]))
        self.prepare()

    def prepare(self):
        """Settle what this table's things have in common."""

    def new(self):
        raise NotImplementedError

    def sibling_makers(self):
        return [self.numbered, self.alternative, self.other_word, self.similar_word, self.qualified, self.neighbour]

    def renamed(self, thing, name):
        """Return another thing with this name, which has much else in common with the first."""
        kept = self.shared if self.rng.random() < 0.8 else ()
        return self.new() | {heading: thing[heading] for heading in kept} | {self.name: name}

    # Each maker returns a family of things, which replaces the thing that it is given.

    def numbered(self, thing):
        name, count = thing[self.name], self.rng.setting("further numbers", [1, 1, 2, 4])
        if numbers := list(re.finditer(r"\d+", name)):
            found = self.rng.choice(numbers)
            step = 10 ** self.rng.randrange(len(found[0])) * self.rng.choice([1, 1, 2, 3])
            others = [str(int(found[0]) + step * nth).zfill(len(found[0])) for nth in range(1, count + 1)]
            return [thing, *(self.renamed(thing, name[: found.start()] + n + name[found.end() :]) for n in others)]
        series = self.rng.choice(SERIES[slice(*self.rng.focus.get("series", [None]))])
        endings = self.rng.sample(series, count + 1)
        if self.rng.random() < self.rng.focus.get("unnumbered share", 0.4):  # The first of a series has no number.
            endings = ["", *(ending for ending in endings[1:] if ending != series[0])]
        return self._with_words(thing, endings, at_end=True)

    def alternative(self, thing):
        return self._with_words(thing, self.rng.sample(self.rng.choice(ALTERNATIVES), 2), self.rng.random() < 0.4)

    def other_word(self, thing):
        mine, theirs = thing[self.name].split(), self.new()[self.name].split()
        at = self.rng.randrange(len(mine))
        mine[at] = theirs[min(at, len(theirs) - 1)] if self.rng.random() < 0.7 else self.qualifier()
        is_the_same = mine[at] in LEGAL_FORMS or thing[self.name].split()[at] in LEGAL_FORMS
        return [thing] if is_the_same else [thing, self.renamed(thing, " ".join(mine))]

    def qualified(self, thing):
        """A longer name that holds the first one, as "Oak Hill Academy" holds "Oak Hill"."""
        name = thing[self.name]
        more = [self.qualifier() for _ in range(self.rng.choice([1, 1, 2, 3]))]
        if " " in name and len(more) == 1 and "leftover rate" in self.rng.focus and self.rng.random() < 0.7:
            return [thing]  # With no better partner in sight, one more word seldom makes another thing of a full name.
        longer = self.renamed(thing, " ".join([name, *more] if self.rng.random() < 0.75 else [*more, name]))
        return [thing | {self.name: name + "s" * (name.isalpha() and self.rng.random() < 0.25)}, longer]

    def edition(self, thing):
        """The name with one of a few words after it, which the table can show to make another thing."""
        return [thing, self.renamed(thing, f"{thing[self.name]} {self.qualifier()}")]

    def similar_word(self, thing):
        """Another word that shares much with one of the name's: its stem, all its letters, or all but one of a few."""
        name, rng, other = thing[self.name].split(), self.rng, self.words.invented().lower() + "ine"
        at = max(range(len(name)), key=lambda at: len(name[at]) * rng.random())
        word, half = name[at], len(name[at]) // 2 + 1
        if not (word.isascii() and word.isalpha()) or word in LEGAL_FORMS or len(word) < 3:
            return [thing]
        changes = [word + other[: rng.randint(3, 6)], other[: rng.randint(2, 5)] + word.lower()]
        if len(word) > 5:
            changes += [
                word[:half] + other[: len(word) - half + rng.randint(0, 2)],
                other[: half - 1] + word[half - 1 :],
                *[word[: half - 1] + other[: len(word) - half - 1] + word[-rng.randint(1, 3) :]] * 2 * (len(word) > 8),
            ]
            changes += [word[: half + 1] + rng.choice(["al", "en", "or", "it", "ul"]) + word[half + 1 :]] * (
                len(name) == 1
            )
        elif len(name) == 1:
            place = rng.randrange(len(word))
            changes += [word[:place] + rng.choice("bcdgklmnpqrstvao") + word[place + 1 :]] * 5
        name[at] = rng.choice(changes).title()
        return [thing, self.renamed(thing, " ".join(name))]

    def neighbour(self, thing):
        return [thing, *(self.renamed(thing, self.new()[self.name]) for _ in range(self.rng.choice([1, 2, 6])))]

    def namesake(self, thing):
        return [thing, *(self.new() | {self.name: thing[self.name]} for _ in range(self.rng.choice([1, 1, 2, 3])))]

    def _with_words(self, thing, added, at_end):
        *stem, last = thing[self.name].split()
        stem, last = (stem, [last]) if last in LEGAL_FORMS else ([*stem, last], [])
        names = ([*stem, word, *last] if at_end else [word, *stem, *last] for word in added)
        return [self.renamed(thing, " ".join(filter(None, name))) for name in names]

    def day(self, first_year, years):
        return str(date(first_year, 1, 1) + timedelta(self.rng.randrange(int(365 * years))))


class Located(Theme):
    """Things with an address."""

    def prepare(self):
        rng, rare = self.rng, self.words.rare
        regions = [rare() for _ in range(rng.choice([2, 6, 30]))]
        towns = max(int(self.size * rng.setting("towns for each thing", [0.02, 0.1, 0.5, 2])), 4)
        places = [
            (rare(), rng.choice(regions), self.words.digits(5), rng.uniform(30, 55), rng.uniform(-120, 30))
            for _ in range(towns)
        ]
        self.town = self.words.skewed(places, is_column=True)
        self.street = rare if rng.random() < 0.6 else self.words.common(self.size / 2 + 10)
        self.codes_by_town, self.phone_digits = rng.random() < 0.5, rng.choice([9, 10])

    def place(self):
        town, region, postcode, latitude, longitude = self.town()
        return {
            "street": f"{self.rng.randint(1, 400)} {self.street()} {self.rng.choice(list(STREET_TYPES))}",
            "town": town,
            "region": region,
            "postcode": postcode if self.codes_by_town else self.words.digits(5),
            "latitude": f"{latitude + self.rng.gauss(0, 0.1):.4f}",
            "longitude": f"{longitude + self.rng.gauss(0, 0.1):.4f}",
            "phone": self.words.digits(self.phone_digits),
        }


_ADDRESS_KINDS = {"street": "address", "town": "category", "region": "category", "postcode": "code"}
_POINT_KINDS = {"latitude": "degrees", "longitude": "degrees"}


class People(Located):
    kinds = (
        "person",
        {
            "born": "date",
            **_ADDRESS_KINDS,
            "email": "email",
            "phone": "code",
            "employer": "category",
            "sex": "category",
        },
    )
    parting, move_rates = ("born",), (0, 0, 0.05, 0.2, 0.4)

    def prepare(self):
        super().prepare()
        rng, rare = self.rng, self.words.rare
        self.given = (
            self.words.skewed(rng.sample(list(NICKNAMES), rng.choice([30, 100, 800]))) if rng.random() < 0.8 else rare
        )
        self.surname = rare if rng.random() < 0.6 else self.words.common(self.size * rng.choice([0.15, 0.5, 2]) + 20)
        self.employer = self.words.skewed([f"{rare()} {rng.choice(TRADES)}" for _ in range(self.size // 4 + 2)])
        self.domain = self.words.common(rng.choice([2, 20, 200]))
        self.middle_rate = rng.choice([0, 0, 0, 0.3, 1])

    def new(self, given=None, surname=None):
        given, surname = given or self.given(), surname or self.surname()
        middle = [self.rng.choice([self.given(), self.words.letters(1)])] * (self.rng.random() < self.middle_rate)
        owner = self.rng.choice(
            [f"{given}.{surname}", f"{given}.{surname}", given[0] + surname, given + self.words.digits(2)]
        )
        return self.place() | {
            "name": " ".join([given, *middle, surname]),
            "born": self.day(1945, 60),
            "email": f"{owner}@{self.domain()}.example".lower().replace(" ", ""),
            "employer": self.employer(),
            "sex": "FM"[len(given) % 2],
        }

    def sibling_makers(self):
        return [
            self.household,
            self.household,
            self.colleagues,
            self.one_name,
            self.one_name,
            self.generations,
            self.middle_names,
        ]

    def household(self, thing):
        home = {heading: thing[heading] for heading in (*PLACE, *["phone"] * (self.rng.random() < 0.3))}
        given, *_, surname = thing["name"].split()
        others = [self._other_given(given) for _ in range(self.rng.choice([1, 1, 2, 3]))]
        return [thing, *(self.new(other, surname) | home for other in others)]

    def colleagues(self, thing):
        office = {heading: thing[heading] for heading in (*PLACE, "employer")}
        return [thing, *(self.new() | office for _ in range(self.rng.choice([1, 3, 7])))]

    def one_name(self, thing):
        given, *_, surname = thing["name"].split()
        return [thing, self.new(self._other_given(given), surname) if self.rng.random() < 0.7 else self.new(given)]

    def generations(self, thing):
        older, younger = self.rng.choice([(" Sr", " Jr"), ("", " Jr"), (" II", " III")])
        home = {heading: thing[heading] for heading in PLACE}
        return [thing | {"name": thing["name"] + older}, self.new() | home | {"name": thing["name"] + younger}]

    def middle_names(self, thing):
        given, *_, surname = thing["name"].split()
        return [self.new() | {"name": f"{given} {letter} {surname}"} for letter in self.rng.sample("ABCDEJKLMRST", 2)]

    def _other_given(self, given):
        """Return another given name, which is sometimes spelled much like this one."""
        names = tuple(NICKNAMES)
        if given in NICKNAMES and self.rng.random() < self.rng.setting("similar given names", [0.1]):
            other = names[self.rng.choice(words.nearest(names)[names.index(given)])]
            if OSA.distance(other, given) > 1 and other not in NICKNAMES[given] and given not in NICKNAMES[other]:
                return other
        return next(name for name in iter(self.given, None) if name != given and name not in NICKNAMES.get(given, ()))


class Firms(Located):
    kinds = (
        "company",
        {**_ADDRESS_KINDS, "phone": "code", "website": "url", "tax id": "code", "trade": "category", **_POINT_KINDS},
    )
    parting, shared, move_rates = ("street", "postcode", "latitude"), PLACE, (0, 0, 0, 0.05, 0.2)

    def prepare(self):
        super().prepare()
        rng = self.rng
        self.trade = (
            self.words.skewed(rng.sample(TRADES, rng.choice([8, 30]))) if rng.random() < 0.7 else self.words.common(60)
        )
        self.stem = self.words.rare if rng.random() < 0.8 else self.words.common(self.size + 20)
        self.stems = rng.choice([(1,), (2,), (2,), (1, 1, 2), (1, 2, 2, 3)])
        self.rates = rng.choice([0, 0.7, 1, 1]), rng.choice([0, 0, 0.3]), rng.choice([0, 0, 0.5, 1])

    def new(self):
        stems, trade = [self.stem() for _ in range(self.rng.choice(self.stems))], self.trade()
        endings = trade, self.rng.choice(GENERIC_WORDS), self.rng.choice(LEGAL_FORMS)
        name = [*stems, *(word for word, rate in zip(endings, self.rates, strict=True) if self.rng.random() < rate)]
        website = f"www.{''.join(name[:2]).lower().rstrip('.')}.example"
        return self.place() | {
            "name": " ".join(name),
            "trade": trade,
            "website": website,
            "tax id": self.words.digits(9),
        }

    def namesake(self, thing):
        """The branches of a chain."""
        return [thing, *(self.new() | {"name": thing["name"]} for _ in range(self.rng.choice([1, 2, 4, 12])))]


class Places(Located):
    kinds = "text", {"region": "category", **_POINT_KINDS, "population": "amount"}
    parting, shared = ("region", "latitude"), ("region",)

    def prepare(self):
        super().prepare()
        self.short_rate = self.rng.choice([0, 0.3])
        self.ending, self.ending_rate = self.words.common(6), self.rng.setting("endings", [0, 0, 0.3, 1])

    def new(self):
        stem = self.words.rare()
        name = (
            stem[: self.rng.randint(4, 6)] if self.rng.random() < self.short_rate else stem
        ) + f" {self.ending()}" * (self.rng.random() < self.ending_rate)
        return self.place() | {"name": name, "population": self.words.digits(self.rng.randint(3, 6))}


class Addresses(Located):
    name, kinds, shared = "address", ("address", {"town": "category", "postcode": "code"}), PLACE

    def prepare(self):
        super().prepare()
        self.flat_rate, self.has_town = self.rng.choice([0, 0.3, 0.8]), self.rng.random() < 0.4
        self.is_whole, self.state = self.rng.setting("whole addresses", [False, False, True]), self.words.common(8)

    def new(self):
        place = self.place()
        kind, letter = self.rng.choice(["Flat", "Apt", "Unit"]), self.rng.choice(["", "", "A", "B"])
        flat = f"{kind} {letter or self.rng.randint(1, 20)}, "
        address = flat * (self.rng.random() < self.flat_rate) + place["street"]
        if self.is_whole:
            address += f" {self.rng.choice(DIRECTIONS)}" * (self.rng.random() < 0.6)
            address += f", {place['town']}, {self.state()[:2].upper()} {place['postcode']}"
        else:
            address += f", {place['town']}" * self.has_town
        return place | {"address": address}

    def sibling_makers(self):
        return [self.numbered, self.numbered, self.other_type, self.other_flat, self.other_town, self.neighbour]

    def other_type(self, thing):
        other = re.sub("|".join(STREET_TYPES), self.rng.choice(list(STREET_TYPES)), thing["address"])
        return [thing, self.renamed(thing, other)]

    def other_town(self, thing):
        """The same house and street in another town, or on the other side of this one."""
        other, address = self.new(), thing["address"]
        if self.rng.random() < self.rng.focus.get("other side share", 0.4) and re.search(r" [NSEW]+,", address):
            return [thing, self.renamed(thing, re.sub(r" [NSEW]+,", f" {self.rng.choice(DIRECTIONS)},", address))]
        if thing["town"] not in address or other["town"] == thing["town"]:
            return [thing]
        street, town = (
            address[: address.rindex(thing["town"])],
            other["address"][other["address"].rindex(other["town"]) :],
        )
        return [thing, other | {"address": street + town}]

    def other_flat(self, thing):
        building, number = re.sub(r"^(Flat|Apt|Unit) \w+, ", "", thing["address"]), self.rng.choice(["", "2", "14"])
        return [self.renamed(thing, f"Flat {number}{letter}, {building}") for letter in self.rng.sample("ABCDE", 2)]


class Products(Theme):
    kinds, shared = ("text", {"brand": "category", "price": "amount", "code": "code"}), ("brand",)
    parting = ("code",)

    def prepare(self):
        rng = self.rng
        self.brand = self.words.common(self.size * rng.choice([0.1, 1]) + 3)
        self.noun = self.words.common(self.size * rng.choice([0.3, 2]) + 10)
        self.rates = rng.choice([0, 1, 1]), rng.choice([0, 0.5, 1]), rng.choice([0, 0.5, 1])
        self.nouns = rng.choice([(1,), (1, 2), (2, 3), (3, 5, 8)])

    def new(self):
        rng, brand = self.rng, self.brand()
        model = rng.choice(["", self.words.letters(1), self.words.letters(2)]) + self.words.digits(rng.randint(1, 4))
        size = f"{rng.choice([1, 2, 5, 16, 32, 100, 250, 500])}{rng.choice(['g', 'ml', ' kg', ' GB', ' pack'])}"
        first, *last = (
            part if rng.random() < rate else "" for part, rate in zip((brand, model, size), self.rates, strict=True)
        )
        name = " ".join(filter(None, [first, *(self.noun() for _ in range(rng.choice(self.nouns))), *last]))
        return {"name": name, "brand": brand, "price": f"{rng.lognormvariate(3, 1):.2f}", "code": self.words.digits(12)}

    def sibling_makers(self):
        return [
            self.numbered,
            self.numbered,
            self.alternative,
            self.other_word,
            self.qualified,
            self.qualified,
            self.neighbour,
        ]


class Variants(Products):
    """Goods that come in a few sizes, colours and the like, each in a column of its own."""

    def prepare(self):
        super().prepare()
        rng = self.rng
        kinds = [*ALTERNATIVES[6:8], "XS S M L XL".split(), [*map(str, range(36, 46))], *[None] * 3]
        self.options = {
            f"option {at}": rng.sample(kind or [self.words.rare() for _ in range(9)], rng.randint(2, 3 if kind else 6))
            for at, kind in enumerate(rng.sample(kinds, rng.choice([1, 2, 2, 3])))
        }
        self.columns |= dict.fromkeys(self.options, "exact")
        self.shared, self.parting = ("brand", *["price"] * (rng.random() < 0.7)), tuple(self.options)
        self.offered = rng.choice([0.4, 0.7, 1, 1])

    def new(self):
        return super().new() | {heading: self.rng.choice(values) for heading, values in self.options.items()}

    def sibling_makers(self):
        return [self.variants]

    def variants(self, thing):
        chosen = [one for one in product(*self.options.values()) if self.rng.random() < self.offered][:12]
        others = [self.renamed(thing, thing["name"]) | dict(zip(self.options, one, strict=True)) for one in chosen]
        return others or [thing]


class Titles(Theme):
    name, kinds = "title", ("text", {"author": "person", "year": "year", "publisher": "category", "isbn": "code"})
    parting, shared = ("author", "year", "isbn"), ("author", "publisher")

    def prepare(self):
        rng, names = self.rng, list(NICKNAMES)
        self.word = self.words.common(self.size * rng.choice([1, 3]) + 30) if rng.random() < 0.7 else self.words.rare
        authors = int(self.size * rng.choice([0.1, 0.3, 1])) + 2
        self.author = self.words.skewed([f"{rng.choice(names)} {self.words.rare()}" for _ in range(authors)])
        self.publisher = self.words.common(8)
        self.lengths = rng.choice([(1, 2), (2,), (1, 2, 3, 4), (2, 3), (4, 6, 9), (15, 60)])
        if rng.random() < 0.5:
            self.columns["author"] = "person"

    def new(self):
        title = [self.word() for _ in range(self.rng.choice(self.lengths))]
        if self.rng.random() < 0.3:
            title.insert(*self.rng.choice([(0, "The"), (0, "The"), (1, "of the")] if len(title) > 1 else [(0, "The")]))
        year, isbn = str(self.rng.randint(1970, 2025)), self.words.digits(11)
        return {
            "title": " ".join(title),
            "author": self.author(),
            "year": year,
            "publisher": self.publisher(),
            "isbn": isbn,
        }


class Institutions(Theme):
    """Names that are put together from a few common words, in a few ways. Most share some with many others."""

    def prepare(self):
        rng = self.rng
        self.body = self.words.skewed(rng.sample(BODIES, rng.choice([2, 4, 9])))
        self.scope, self.subject = self.words.common(self.size // 3 + 2), self.words.common(2 * self.size + 10)
        forms = ["{scope} {subject} {body}", "{subject} {body} of {scope}", "{scope} {body} of {subject}", "{subject}"]
        self.forms = rng.sample([*forms, "{body} of the {scope} {subject}", "{subject} {body}"], rng.randint(2, 6))

    def new(self):
        return {
            "name": self.rng.choice(self.forms).format(scope=self.scope(), subject=self.subject(), body=self.body())
        }

    def sibling_makers(self):
        return [self.other_word, self.similar_word, self.similar_word, self.narrower]

    def narrower(self, thing):
        return [thing, self.renamed(thing, f"{thing['name']} {self.rng.choice(['of', 'for'])} {self.subject()}")]


class Identifiers(Theme):
    """One column of codes, addresses on the web, figures or days. A near miss is another thing."""

    def prepare(self):
        rng, draw = self.rng, self.words
        prefix, first, host = (
            rng.choice(["", draw.letters(rng.randint(1, 3)) + rng.choice("- ").strip()]),
            int(draw.digits(rng.randint(1, 7))),
            draw.common(rng.choice([3, 50])),
        )
        span = self.size * rng.choice([2, 20, 2000])
        self.name, kind, self.make = rng.choice(
            [
                ("code", "exact", lambda: f"{prefix}{first + rng.randrange(span)}"),
                ("name", "exact", lambda: f"{prefix}{first + rng.randrange(span)}"),
                ("name", "exact", lambda: draw.rare()[: rng.choice([2, 3, 3])]),
                ("phone", "phone", lambda: f"+44 20 {first % 9000 + 1000} {draw.digits(4)}"),
                (
                    "email",
                    "email",
                    lambda: (
                        f"{draw.rare()[: rng.choice([1, 9])]}{rng.choice('._')}{draw.rare()}@{host()}.example".lower()
                    ),
                ),
                (
                    "url",
                    "url",
                    lambda: rng.choice(
                        [
                            f"https://{draw.rare()}.example/",
                            f"https://{draw.rare()}.{host()}.example",
                            f"https://{host()}.example/{draw.rare()}",
                        ]
                    ).lower(),
                ),
                ("date", "exact", lambda: self.day(2000, span / 365 % 30 + 0.1)),
                ("amount", "exact", lambda: f"{rng.lognormvariate(4, 1):.2f}"),
            ]
        )
        self.columns = {self.name: kind}

    def new(self):
        return {self.name: self.make()}

    def sibling_makers(self):
        return [self.numbered if self.name in ("code", "phone") else self.neighbour]


class Payments(Theme):
    name, kinds, parting = "payee", ("company", {"reference": "code"}), ("date",)

    def prepare(self):
        payees = int(self.size * self.rng.setting("payees", [0.02, 0.2, 1, 3])) + 2
        self.payee = self.words.skewed([f"{self.words.rare()} {self.rng.choice(TRADES)}" for _ in range(payees)])
        self.columns |= {"amount": "exact", "date": "booked"}
        self.interval = self.rng.setting("days between payments", [30])

    def new(self):
        amount, reference = f"{self.rng.lognormvariate(4, 1.2):.2f}", self.words.digits(7)
        return {"payee": self.payee(), "amount": amount, "date": self.day(2022, 1), "reference": reference}

    def sibling_makers(self):
        return [self.recurring, self.same_day]

    def recurring(self, thing):
        days = (date.fromisoformat(thing["date"]) + timedelta(self.interval * n) for n in range(self.rng.randint(2, 8)))
        return [thing | {"date": str(day), "reference": self.words.digits(7)} for day in days]

    def same_day(self, thing):
        return [
            thing,
            *(self.new() | {"payee": thing["payee"], "date": thing["date"]} for _ in range(self.rng.randint(1, 3))),
        ]


class Surveys(Theme):
    """Many columns of few values. Only all of them together tell rows apart."""

    name = "answer 0"

    def prepare(self):
        self.answers = {
            f"answer {at}": self.words.common(self.rng.choice([5, 10, 20])) for at in range(self.rng.randint(8, 14))
        }
        self.columns = dict.fromkeys(self.answers, "answer")

    def new(self):
        return {heading: draw() for heading, draw in self.answers.items()}

    def sibling_makers(self):
        return [lambda thing: [thing]]


class Listed(Theme):
    """The things of a clean list. Their siblings are the list's own look-alikes."""

    def __init__(self, vocabulary, size, clean_list):
        self.list, self.name = clean_list, clean_list.columns[0]
        kinds = {
            heading: _kind(heading, [row[at] for row in clean_list.rows[:50]])
            for at, heading in enumerate(clean_list.columns)
        }
        self.kinds = (
            "person" if "born" in kinds else "text",
            {heading: kinds[heading] for heading in clean_list.columns[1:]},
        )
        self.shared = [heading for heading, kind in self.kinds[1].items() if kind in ("category", "person")]
        super().__init__(vocabulary, size)
        if self.rng.random() < (0.8 if clean_list.is_task else 0.3) and "column share" not in self.rng.focus:
            self.columns |= self.kinds[1]
        # A run of a sorted list holds far more look-alikes than a sample does.
        order, by = list(range(len(clean_list.rows))), self.rng.choice([None, None, 0, -1])
        self.rng.shuffle(order)
        if by is not None:
            order.sort(key=lambda at: clean_list.rows[at][by])
        self._order, self._next = order, self.rng.randrange(len(order))

    def new(self):
        self._next += 1
        return self._thing(self._order[self._next % len(self._order)])

    def sibling_makers(self):
        return [self.look_alikes] * 6 + [self.numbered, self.alternative, self.similar_word] * (not self.list.is_task)

    def look_alikes(self, thing):
        return [thing, *map(self._thing, self.list.neighbours[thing["row"]][: self.rng.choice([1, 1, 2, 4])])]

    def _thing(self, at):
        return dict(zip(self.list.columns, self.list.rows[at], strict=True), row=at)


def _kind(heading, values):
    """Guess what noise suits a column of a list."""
    if heading in ("address", "author", "director"):
        return "address" if heading == "address" else "person"
    values = list(filter(None, values))
    if all(re.fullmatch(r"[\d.:/ -]+", value) for value in values):
        return "degrees" if heading.lower()[:3] in ("lat", "lon") else "code"
    return "text" if len(" ".join(values).split()) > 3 * len(values) else "category"


# The invented themes, each as often as it is drawn.
_TIMES = {
    People: 6,
    Firms: 7,
    Places: 2,
    Addresses: 2,
    Products: 3,
    Titles: 3,
    Institutions: 2,
    Identifiers: 2,
    Payments: 1,
    Surveys: 1,
}
THEMES = [theme for theme, times in _TIMES.items() for _ in range(times)]
