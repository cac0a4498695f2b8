"""One value in two forms, and two values that look like one."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, pairs, reloaded

import softlink
from softlink import Linker
from softlink.fields import Address, Code, Date, Email, Geo, Number, Phone, Text, Url

OTHERS = firms(12, 7)["name"].tolist()


def score(field, mine, theirs, column="x"):
    left, right = (pd.DataFrame({column: [cell]}) for cell in (mine, theirs))
    return left.softcard.compare(right, on=field(column), candidates="all")[column].item()


SAME = [
    (Text, "CafÃ© MÃ¼ller", "Café Müller"),
    (Text, "Ð\x9cÐ¾Ñ\x81ÐºÐ²Ð° Ð¡Ð¸Ñ\x82Ð¸", "Москва Сити"),
    (Text, "Pryde &amp;amp; Sons&nbsp;Caf&#xE9;", "Pryde & Sons Café"),
    (Text, "Mоsсоw Тrаdе", "Moscow Trade"),
    (Text, "Мoсквa Сити", "Москва Сити"),
    (Text, "第二十三期", "第23期"),
    (Text, "Volume ❸", "Volume ٣"),
    (Text, "Gravel Vol. 02 Ch. 013", "Gravel V2C13"),
    (Address, "本町三丁目", "本町3丁目"),
    (Address, "9 Oak St, 43214-3308", "9 Oak Street 43214"),
    (Address, "112–16 High St", "112 to 116 High Street"),
    (Code, "INV-0007", "inv7"),
    (Code, "АВ 123 СЕ", "AB123CE"),
    (Code, "ISBN 0-8044-2957-X", "978-0-8044-2957-3"),
    (Code, 306406152, "9780306406157"),
    (Phone, "03‐5550﹣6428", "03ｰ5550―6428"),
    (Phone, "13955502847", "0086 139 5550 2847"),
    (Phone, "8 (916) 555-27-43", "916 555 27 43"),
    (Phone, "447700900123", "07700 900123"),
    (Phone, "442079460018", "+44 (0)20 7946 0018"),
    (Phone, "1-212-555-0143", "(212) 555-0143"),
    (Number, "–1 200,50", "-1200.5"),
    (Date, "24–06–1971", "1971-06-24"),
    (Date, "20240314T101500Z", "2024-03-14 11:15:00+01:00"),
    (Date, "20240314T1015", "2024-03-14 10:15"),
    (Url, "xn--e1afmkfd.xn--p1ai", "HTTPS://Пример.рф/"),
    (Url, "xn--mnchen-3ya.example", "münchen.example"),
    (Url, "facebook.com/OakMill", "facebook.com/oakmill"),
    (Email, '"ann@bank.example" <bo@elm.example>', "bo@elm.example"),
    (Geo, "0.12 W, 51.5 N", "51.5, -0.12"),
    (Geo, "W0.12 N51.5", "51°30'N 0°7.2'W"),
    (Geo, "18.4E 33.9S", "S 33.9 E 18.4"),
]


@pytest.mark.parametrize(("field", "mine", "theirs"), SAME)
def test_the_same(field, mine, theirs):
    assert score(field, mine, theirs) == 1


@pytest.mark.parametrize(
    ("field", "mine", "theirs"),
    [
        (Text, "Gravel Season 1 Episode 2", "Gravel S02E01"),
        (Text, "三菱", "3菱"),
        (Text, "α pinene", "a pinene"),
        (Code, "INV-1007", "INV-17"),
        (Code, "1234", "123456"),
        (Phone, "+1 395 550 2847", "+86 395 550 2847"),
        (Url, "short.example/aBc", "short.example/Abc"),
        (Url, "ann.blogs.example", "dan.blogs.example"),
    ],
)
def test_not_the_same(field, mine, theirs):
    assert score(field, mine, theirs) < 0.85


def test_plain_measures_take_text_as_it_is():
    left, right = frame("Caf&eacute; Mоsсоw"), frame("Café Moscow")
    plain = softlink.similarity(left["name"][0], right["name"][0], "sc2")
    assert plain < 0.8
    assert left.softcard.compare(right, on="name", measure="sc2", candidates="all")["name"].item() == plain
    assert left.softcard.match(right, on="name", measure="sc2", min_score=0)["score"].item() == plain
    assert left.softcard.match(right, on="name")[["score", "name_left"]].iloc[0].tolist() == [1, left["name"][0]]


def test_letters_decide_the_axis_of_two_columns():
    assert Geo("a", "b").read("0.12W", "51.5N") == "51.5 -0.12"
    with pytest.raises(ValueError, match="two angles north or south"):
        Geo("a", "b").read("0.12S", "51.5N")
    assert Linker("x").fit(pd.DataFrame({"x": ["0.12W 51.5N", "N48.8, E2.3"]})).fields_ == [Geo("x")]


def links_among_others(rows, columns=("name",), **options):
    """Link pairs of rows, each of which may lack a side, among firms that are equal on both. Return the wrong ones."""
    rows = [*rows, *(((name, *[None] * (len(columns) - 1)),) * 2 for name in OTHERS)]
    left, right = (
        pd.DataFrame.from_dict({at: np.atleast_1d(row[end]) for at, row in enumerate(rows) if row[end]}, "index")
        for end in (0, 1)
    )
    links = left.set_axis(columns, axis=1).softcard.match(right.set_axis(columns, axis=1), on=list(columns), **options)
    return set(links.index) ^ {(at, at) for at, row in enumerate(rows) if all(row)}


ROMANISED = {
    "German": [("Чайковский Щукин", "Tschaikowski Schtschukin"), ("Юрий Жуков", "Jurij Shukow")],
    "French": [("Пушкино Озеро", "Pouchkino Ozero"), ("Тургенев Иван", "Ivan Tourgenev")],
    "Greek": [("Θεσσαλονίκη Φως", "Thessaloniki Phos"), ("Ηράκλειο Κρήτης", "Irakleio Kritis")],
    "Arabic": [("محمد كريم", "Muhammad Karim"), ("سلمان مصطفى", "Salman Mustafa")],
    "Hindi": [("राजेश कुमार", "Rajesh Kumar"), ("सुनील वर्मा", "Sunil Varma")],
    "Chinese": [("青山茶館", "Qingshan Chaguan"), ("北京大華", "Beijing Dahua")],
    "two others": [("Никос Папас", "Νίκος Παπάς")],
}


@pytest.mark.parametrize("rows", ROMANISED.values(), ids=ROMANISED)
@pytest.mark.parametrize("swapped", [False, True])
def test_other_scripts(rows, swapped):
    rows = [*rows, ("Северный Мост", None), (None, "Yuzhny Bereg")]
    assert links_among_others([row[::-1] for row in rows] if swapped else rows) == set()


def test_other_scripts_in_one_table_and_in_lookups():
    russian, latin = frame("Новая Кудринка", "Верхний Таволжск"), frame("Novaja Kudrinka", "Verhnij Tavolžsk")
    assert pd.concat([russian, latin], ignore_index=True).softcard.dedupe(on="name").tolist() == [0, 1, 0, 1]
    for reference, rows in ((russian, latin), (latin, russian)):
        linker = Linker("name").fit(reference)
        assert pairs(linker.match(rows)) == [(0, 0), (1, 1)]
        assert linker.explain((0, 0), rows).linked


def test_texts_in_one_script_are_not_romanised():
    homophones = frame("青山茶館", "清山查管", *OTHERS)
    assert homophones.softcard.dedupe(on="name").is_unique


@pytest.mark.parametrize(
    ("column", "long", "short", "other"),
    [
        ("zip", "02134-1234", 2134, "02199"),
        ("postcode", "SW1A 1AA", "SW1A", "SW2"),
        ("postcode", "1012 AB", "1012", "3511"),
        ("where", "43214-3308", "43214", "45208"),
        ("address", "12-16 High St", "14 High Street", "15 High Street"),
    ],
)
def test_a_longer_form_lies_in_its_shorter_one(column, long, short, other):
    right = frame("Corvo Pizza", "Corvo Pizza", *OTHERS).assign(**{column: [other, short, *[None] * 12]})
    left = frame("Corvo Pizza", *OTHERS).assign(**{column: [long, *[None] * 12]})
    assert pairs(left.softcard.match(right, on=["name", column]))[:2] == [(0, 1), (1, 2)]


@pytest.mark.parametrize("word", ["Youth", "Remix", "Frauen"])
def test_a_clean_table_shows_which_words_make_another_thing(word):
    both = [(None, f"{name} {word}") for name in OTHERS[:3]]
    odd = [
        ("Ilsby Kessock", None),
        (None, f"Ilsby Kessock {word}"),
        (f"Veltrona Marlpit {word}", None),
        (None, "Veltrona Marlpit"),
    ]
    assert links_among_others([*both, *odd]) == set()
    assert links_among_others([("Ilsby Kessock", f"Ilsby Kessock {word}")]) == set()
    reference = Linker("name").fit(frame(*OTHERS, *(row[1] for row in both), "Veltrona Marlpit"))
    assert reference.match(frame(f"Veltrona Marlpit {word}")).empty


def test_a_fixture_with_one_other_team_is_another():
    teams = ["Ilsby Town", "Korvath United", "Halvex Rovers", "Ostrel City", "Dunmarrow Athletic", "Pellam Albion"]
    fixtures = [f"{home} v {away}" for at, home in enumerate(teams) for away in teams[at + 1 :]]
    left, right = frame(*fixtures).drop(0), frame(*fixtures).drop(1)
    assert pairs(left.softcard.match(right, on="name")) == [(at, at) for at in range(2, 15)]


@pytest.mark.parametrize("rounded", ["4.47912E+11", "4,47912e+11", 4.47912e11])
@pytest.mark.parametrize(
    "options", [{"on": ["name", "code"]}, {"on": ["name", "phone"]}, {"on": "name", "same_if": "code"}]
)
def test_a_number_that_a_spreadsheet_rounded_is_no_evidence(rounded, options):
    codes = [rounded, rounded, *range(447700900100, 447700900100 + 10 * 37, 37)]
    table = frame(*OTHERS).assign(code=codes, phone=codes)
    with pytest.warns(UserWarning, match="has 2 numbers such as .*, which a spreadsheet has rounded"):
        linker = Linker(**options).fit(table)
    assert linker.dedupe().is_unique
    assert linker.explain((1, 0)).parts["similarity"][1:].isna().all()


def bills(factor=1, lags=(0, 1), sign=1):
    """Ten payees with one bill, and two with a bill each month. The last bill is unpaid."""
    rng, start = np.random.default_rng(0), pd.Timestamp("2025-01-05")
    rows = [
        (name, round(rng.uniform(10, 900), 2), start + pd.Timedelta(days=17 * at)) for at, name in enumerate(OTHERS)
    ]
    rows = rows[:10] + [(*row[:2], start + pd.DateOffset(months=month)) for row in rows[10:] for month in range(14)]
    left = pd.DataFrame(rows, columns=["payee", "amount", "date"])
    waits = pd.to_timedelta(
        sign * np.resize(np.arange(*lags)[[0, -1, *rng.permutation(lags[1] - lags[0])[:8]]], 38), "D"
    )
    return left, left.assign(amount=(left["amount"] * factor).round(4), date=left["date"] + waits)[:-1]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"factor": 100}, {"amount": "amounts are 100 times larger"}),
        ({"factor": -0.01}, {"amount": "amounts are 100 times smaller and have the opposite sign"}),
        ({"lags": (2, 22)}, {"date": "dates come 2 to 21 days later"}),
        (
            {"lags": (16, 25), "sign": -1, "factor": -1},
            {"amount": "amounts have the opposite sign", "date": "dates come 16 to 24 days earlier"},
        ),
        ({}, {}),
    ],
)
def test_steady_differences_are_learned_and_listed(changes, said, tmp_path):
    left, right = bills(**changes)
    linker = reloaded(Linker(list(left)).fit(left, right), tmp_path)
    assert pairs(linker.match()) == [(at, at) for at in range(37)]
    listed = linker.summary().filter(like="steady").to_dict()
    assert listed == {f"steady difference in {name}": f"the right table's {text}" for name, text in said.items()}
    assert pairs(linker.match(left[11:12].set_axis([99]))) == [(99, 11)]
    assert linker.fields_[1:] == [Number("amount"), Date("date")]


@pytest.mark.parametrize("days", [1, 7, 30])
def test_the_same_payee_and_amount_on_another_day_is_another_transaction(days):
    start = pd.Timestamp("2025-01-05")
    rows = [
        (name, 9.5 + 13 * at, start + pd.Timedelta(days=at + days * n))
        for at, name in enumerate(OTHERS)
        for n in range(5)
    ]
    table = pd.DataFrame(rows, columns=["payee", "amount", "date"])
    again = table[::7].assign(payee=table["payee"].str.upper() + " LTD")
    ids = pd.concat([table, again]).softcard.dedupe(on=list(table))
    assert ids.tolist() == ids.index.tolist()


def allowed(field, mine, theirs):
    left, right = frame("Oak Mill").assign(x=[mine]), frame(*["Oak Mill"] * len(theirs)).assign(x=theirs)
    found = Linker(["name", field], weights=[1, 1]).fit(left, right).candidates_["x_right"].tolist()
    assert sorted(left.softcard.compare(right, on=["name", field]).index) == [
        (0, theirs.index(x)) for x in sorted(found, key=theirs.index)
    ]
    return sorted(found)


@pytest.mark.parametrize(
    ("within", "mine", "expected"),
    [
        ((0, 2), 100, [100, 102]),
        ((-2.04, 0.04), 100.04, [98, 100]),
        ((None, -2), 100, [-100, 0, 97.9, 98]),
        ([2, None], 100, [102, 102.1]),
        ("2%", 100, [98, 100, 102]),
        ("2 %", -98, [-100]),
        ("0%", 0, [0]),
    ],
)
def test_limits_on_amounts(within, mine, expected, tmp_path):
    field = Number("x", within=within)
    assert allowed(field, mine, [-100, 0, 97.9, 98, 100, 102, 102.1]) == expected
    table = pd.DataFrame({"x": [1.5]})
    assert reloaded(Linker(field).fit(table, table), tmp_path).fields_ == [field]


@pytest.mark.parametrize(
    ("within", "expected"),
    [(("0D", "45D"), [1, 2]), (("-1D", pd.Timedelta(0)), [0, 1]), (("45D", None), [2, 3]), ((None, "0D"), [0, 1])],
)
def test_limits_on_dates(within, expected, tmp_path):
    dates = ["2024-12-31", "2025-01-01", "2025-02-15", "2025-02-16"]
    assert allowed(Date("x", within=within), dates[1], dates) == [dates[at] for at in expected]
    table = pd.DataFrame({"x": dates})
    assert reloaded(Linker(Date("x", within=within)).fit(table, table), tmp_path).fields_ == [Date("x", within=within)]


@pytest.mark.parametrize(
    ("field", "within", "message"),
    [
        (Number, (3, 1), "low end above its high one"),
        (Number, (None, None), r"must be \(low, high\)"),
        (Number, (0, "2%"), "must be a finite number"),
        (Number, "-2%", "at least 0% and under 100%"),
        (Date, ("1D", "2D", "3D"), r"must be \(low, high\)"),
        (Date, ("0D", 45), "span of time with its unit"),
        (Date, "2%", "span of time with its unit"),
    ],
)
def test_bad_limits(field, within, message):
    with pytest.raises((TypeError, ValueError), match=message):
        field("x", within=within)


def test_a_limit_with_a_direction_needs_two_tables():
    with pytest.raises(ValueError, match="limits right minus left, but there is one table"):
        pd.DataFrame({"x": [1, 2]}).softcard.dedupe(on=Number("x", within=(0, 1)))
