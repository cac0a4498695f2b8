"""Short forms, bank lines and regions, which are read as the column shows that they are meant."""

from itertools import chain

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, pairs

from softlink import Linker
from softlink.fields import Address, Company, Payee, Region, Text

SHOPS = firms(12)["name"].tolist()


def clusters(*values, on="name"):
    return frame(*values).softcard.dedupe(on=on).tolist()


def inferred(*tables):
    [field] = Linker("name", min_score=1).fit(*(frame(*values) for values in tables)).fields_
    return field


def score(field, mine, theirs):
    return frame(mine).softcard.compare(frame(theirs), on=field, candidates="all")["name"].item()


@pytest.mark.parametrize(
    "line",
    [
        "{shop} 5021**117 {day:02} NOV",
        "CARD PAYMENT TO {shop} ON {day:02}-11-2024",
        "{shop} #{number}",
        "{shop} REF {number}{day}",
        "{day:02}/11 {shop} XXXX4410",
        "{shop}*{day}K{number}",
    ],
)
def test_a_bank_line_is_its_payee(line):
    rng = np.random.default_rng(0)
    owners = np.repeat(range(12), [1, 2, 3] * 4)
    lines = [
        line.format(shop=SHOPS[at].upper(), day=rng.integers(1, 29), number=rng.integers(1e3, 1e4)) for at in owners
    ]
    assert inferred(lines) == Payee("name")
    assert clusters(*lines) == owners.tolist()
    assert pairs(frame(*lines).softcard.match(frame(*SHOPS), on="name")) == list(enumerate(owners))


def test_short_numbers_still_part_payees():
    lines = [
        f"{name} 5021**117 {day} NOV" for day in (11, 23) for name in ("ASHBY FUND II", "ASHBY FUND III", "FLAT 3")
    ]
    assert clusters(*lines) == [0, 1, 2] * 2


@pytest.mark.parametrize("text", ["{upper} #{series}", "{shop} Meeting {day} March", "{upper} QX{number}"])
def test_issues_meetings_and_models_are_no_bank_lines(text):
    values = [
        text.format(shop=shop, upper=shop.upper(), series=401 + at, day=3 + 7 * at, number=4100 + 200 * at)
        for shop in SHOPS
        for at in range(3)
    ]
    assert inferred(values) == Text("name")


def test_details_that_both_tables_have_stay():
    lines = [f"{shop.upper()} REF {7919 * (at + 3) ** 2}" for at, shop in enumerate(SHOPS * 2)]
    assert pairs(frame(*lines).softcard.match(frame(*map(str.title, lines)), on="name")) == [
        (at, at) for at in range(24)
    ]


@pytest.mark.parametrize("spelled_out", ["Tarn Valley Water Board (TVWB)", "T.V.W.B. (Tarn Valley Water Board)"])
def test_an_acronym_is_the_name_that_the_column_gives_for_it(spelled_out):
    assert clusters("Tarn Valley Water Board", spelled_out, "tvwb", "TVWB", *SHOPS)[:5] == [0, 0, 0, 0, 1]
    assert pairs(Linker("name").fit(frame(spelled_out, *SHOPS)).match(frame("TVWB"))) == [(0, 0)]


def test_an_acronym_of_two_names_does_not_join_them():
    first, second, *_ = clusters("Tarn Water Board (TWB)", "Tolby Wool Buyers (TWB)", "TWB", *SHOPS)
    assert first != second


def test_codes_and_names_of_countries_are_one_value():
    countries = [
        ["Netherlands", "NL", "NLD", "Holland", "The Netherlands"],
        ["South Korea", "Korea, Republic of", "Republic of Korea", "KOR"],
        ["Great Britain", "Great Britian", "U.K."],
        ["Portugal", "Portugl"],
        *([name] for name in ("Niger", "Nigeria", "Zambia", "Gambia", "Sudan", "South Sudan", "North Korea")),
    ]
    assert clusters(*chain(*countries)) == [at for at, names in enumerate(countries) for _ in names]


def test_a_code_is_read_within_its_country():
    codes, names = ["WA", "VIC", "SA", "NT"], ["Western Australia", "Victoria", "South Australia", "Northern Territory"]
    assert inferred(codes, names) == Region("name", country="AU")
    assert pairs(frame(*codes).softcard.match(frame(*names), on="name")) == [(at, at) for at in range(4)]
    assert score(Region("name", country="US"), "Kansas", "Arkansas") == 0


def test_another_region_does_not_forbid_a_link_that_other_columns_show():
    table = firms(60)[["name", "phone"]].assign(state=["Ohio", "Texas", "Utah"] * 20)
    moved = table.assign(state=["Iowa", *table["state"][1:]])
    assert len(table.softcard.match(moved, on=list(table))) == 60


def test_an_unknown_country_is_refused():
    with pytest.raises(ValueError, match="country='USA' must be a code of two capitals"):
        Region("state", country="USA")


@pytest.mark.parametrize("box", ["P.O. Box 41", "POB 41", "Post Office Box No. 41", "p o box #41", "POBox41", "Box 41"])
def test_all_spellings_of_a_post_box_are_one(box):
    assert Address("name").read(f"{box}, Leeds") == "po box 41 leeds"


def test_a_part_that_one_address_lacks_is_no_disagreement():
    others = [f"{7 + 31 * at} {shop.split()[0]} Road, Dayton, OH 454{at:02}" for at, shop in enumerate(SHOPS)]
    ids = clusters("88 Corder Street SE, Akron, OH", "88 Corder St, Akron 44301", "88 Corder St, Provo 84601", *others)
    assert ids[:3] == [0, 0, 1]


@pytest.mark.parametrize(
    ("kind", "mine", "theirs"),
    [
        (Text, "twelve", "twelves"),
        (Text, "Seventh Wave", "Sevnth Wave"),
        (Company, "Oak Incorporated", "Oak Incorporatd"),
        (Address, "North Larch Avenue", "Nroth Larch Avenu"),
    ],
)
def test_a_slip_in_a_rewritten_word_stays_near_it(kind, mine, theirs):
    assert score(kind("name"), mine, theirs) >= score("name", mine, theirs) > 0.3


def test_number_words_find_their_slips():
    left, right = frame("eleven", "twelve", "thirteen", "twenty"), frame("elevens", "twelv", "thirteen", "forty")
    assert pairs(left.softcard.match(right, on="name")) == [(0, 0), (1, 1), (2, 2)]


def test_consonants_do_not_link_against_the_vowels_that_are_written():
    assert pairs(frame("Mister", *SHOPS[:3]).softcard.match(frame("مستور", *SHOPS), on="name"))[0] == (1, 1)


def test_one_cell_in_another_script_is_romanised_among_thousands():
    reference = frame("Olga Morozova", *SHOPS)
    batch = pd.concat([frame("Ольга Морозова"), firms(3000, seed=5)[["name"]]], ignore_index=True)
    linker = Linker("name").fit(reference)
    assert linker.match(batch).loc[0, "probability"].tolist() == linker.match(batch[:1])["probability"].tolist() != []


@pytest.mark.parametrize("factor", [-1, 100, -100])
def test_a_factor_and_a_lag_are_learned_together(factor):
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(200, size=600), "D") + pd.Timestamp("2024-01-01")
    left = pd.DataFrame({"payee": rng.choice(SHOPS[:4], 600), "date": days, "sum": rng.uniform(5, 900, 600).round(2)})
    right = left.assign(date=days + pd.to_timedelta(rng.integers(2, 6, 600), "D"), sum=(factor * left["sum"]).round(2))
    assert pairs(left.softcard.match(right, on=list(left))) == [(at, at) for at in range(600)]
