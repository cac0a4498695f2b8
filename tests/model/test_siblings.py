"""What differs counts as well as what is shared."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, pairs, typo, word

from softlink import Linker
from softlink.fields import Company, Text


def numbered(endings, families=60):
    return frame(*(f"{name} Fund {ending}" for name in firms(families)["name"] for ending in endings))


@pytest.mark.parametrize(
    "endings", [["I", "II", "III"], ["12", "13", "21"], ["2004-1", "2004-2"], ["B", "C"]], ids=repr
)
def test_a_table_of_siblings_has_no_duplicates(endings):
    assert numbered(endings).softcard.dedupe(on="name").is_unique


@pytest.mark.parametrize("endings", [["", "II"], ["", "2", "3"], ["Jr", "Sr"]], ids=repr)
@pytest.mark.parametrize("others", [12, 600])
def test_a_sequel_is_no_duplicate_among_true_ones(endings, others):
    rng, names = np.random.default_rng(0), firms(others, seed=1)["name"]
    copies = [typo(name, rng) for name in names[: others // 3]]
    sequels = [f"{word(rng)} {word(rng)}" for _ in range(2 + others // 50)]
    table = frame(*names, *copies, *(f"{name} {ending}" for name in sequels for ending in endings))
    ids = table.softcard.dedupe(on=Text("name"))
    assert ids[others + len(copies) :].is_unique
    assert (ids[others : others + len(copies)] == range(len(copies))).mean() > 0.95


def links_among_others(mine, theirs, kind):
    others = list(firms(8)["name"])
    return pairs(frame(mine, *others).softcard.match(frame(theirs, *others[:4]), on=kind("name")))


@pytest.mark.parametrize("kind", [Text, Company])
@pytest.mark.parametrize(
    "words", ["North/South", "Eastern/Western", "Junior/Senior", "Men's/Women's", "Monday/Sunday", "June/July"]
)
def test_an_alternative_is_no_typo(words, kind):
    assert (0, 0) not in links_among_others(*(f"{word} Harbour Rowing Club" for word in words.split("/")), kind)


@pytest.mark.parametrize("kind", [Text, Company])
@pytest.mark.parametrize("words", ["North/N.", "North/Nroth", "North East/Northeast", "Senior/Sr.", "Black/Blk"])
def test_an_alternative_has_other_spellings(words, kind):
    assert (0, 0) in links_among_others(*(f"{word} Harbour Rowing Club" for word in words.split("/")), kind)


def test_a_sibling_does_not_stand_in_for_a_missing_partner():
    funds = numbered(["II", "III", "IV"])
    left, right = funds[funds.index % 3 != 0], funds[funds.index % 3 != 1]
    assert pairs(left.softcard.match(right, on="name")) == [(row, row) for row in range(2, len(funds), 3)]


def test_a_place_tells_namesakes_apart():
    names, rng = firms(14)["name"].str.split().str[0], np.random.default_rng(0)
    left = pd.DataFrame(
        {"name": names, "lat": rng.uniform(35, 55, 14).round(3), "lon": rng.uniform(0, 30, 14).round(3)}
    )
    right = left.assign(lat=left["lat"] + np.append(np.full(13, 0.002), 9))
    assert pairs(left.softcard.match(right, on=["name", "lat", "lon"])) == [(row, row) for row in range(13)]


def test_a_household_shares_a_surname_and_an_address():
    rng = np.random.default_rng(0)
    rows = [(word(rng), word(rng), f"{number} {word(rng)} Road") for number in range(1, 15)]
    copies = [(first, typo(last, rng), street) for first, last, street in rows[:4]]
    table = pd.DataFrame([*rows, *copies, ("Anna", *rows[5][1:])], columns=["first", "last", "street"])
    assert table.softcard.dedupe(on=list(table)).tolist() == [*range(14), 0, 1, 2, 3, 14]


def test_many_spellings_go_to_their_one_partner():
    rng, reference = np.random.default_rng(0), firms(20)[["name"]]
    rows = frame(*(typo(typo(reference["name"][0], rng), rng) for _ in range(200)), *reference["name"][1:])
    assert pairs(rows.softcard.match(reference, on="name")) == [(row, max(row - 199, 0)) for row in rows.index]


def test_allowing_several_partners_links_no_strangers():
    names = firms(30)[["name"]]
    assert pairs(Linker("name", relationship="m:m").fit(names[:1], names).match()) == [(0, 0)]


@pytest.mark.filterwarnings("ignore:softlink is unsure")
@pytest.mark.parametrize("shared", [["town"], ["town", "street"], ["town", "street", "owner"]], ids=repr)
def test_different_things_may_share_every_other_column(shared):
    rng = np.random.default_rng(0)
    sites = pd.DataFrame([(word(rng), f"{at + 1} {word(rng)} Lane", f"{word(rng)} {word(rng)}") for at in range(40)])
    table = firms(400)[["name"]].join(
        sites.set_axis(["town", "street", "owner"], axis=1).take(np.arange(400) % 40).reset_index()
    )
    copies = table[:12].assign(name=[typo(name, rng) for name in table["name"][:12]])
    ids = pd.concat([table, copies], ignore_index=True).softcard.dedupe(on=["name", *shared])
    assert ids.tolist() == [*range(400), *range(12)]
