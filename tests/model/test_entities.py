"""The decision is between entities, and the same for one table and for two."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, pairs, typo, word

import softlink
from softlink import Linker

SPELLINGS = {
    "longer": lambda name: f"{name} Holdings Group",
    "initial": lambda name: f"{name[0]}. {name.split(' ', 1)[1]}",
    "shorter": lambda name: name.rsplit(" ", 1)[0],
}


@pytest.mark.filterwarnings("ignore:softlink is unsure")
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_large_entity_in_two_spellings_is_one_cluster(spelling):
    rng = np.random.default_rng(0)
    names = [text for name in firms(20)["name"] for text in [name] * 20 + [SPELLINGS[spelling](name)] * 20]
    table = frame(*(f"{name} {word(rng)[:2]}" for name in names))
    assert table.softcard.dedupe(on="name").tolist() == np.repeat(range(20), 40).tolist()


@pytest.mark.filterwarnings("ignore:softlink is unsure")
def test_two_thousand_typos_are_one_cluster():
    rng = np.random.default_rng(0)
    letters = np.tile(list("International Harbour Tyres and Wheels Trading"), (2000, 1))
    for _ in range(2):
        letters[np.arange(2000), rng.integers(letters.shape[1], size=2000)] = rng.choice(list("aeiknrst"), 2000)
    table = frame(*map("".join, letters))
    assert table.softcard.dedupe(on="name").nunique() == 1


@pytest.mark.parametrize("aliases", [1, 2, 3])
def test_near_copies_in_a_reference_do_not_cancel_each_other(aliases):
    rows = ["Torvane Freight Lines", "Torvane Freight Line", "Torvane Frieght Lines"][:aliases]
    others = firms(20)["name"].tolist()
    links = frame("Torvane Freight", *others[:10]).softcard.match(frame(*rows, *others), on="name")
    assert set(links.loc[0].index) <= set(range(aliases))
    assert links.loc[0, "probability"].max() > 0.8


@pytest.mark.parametrize("name", [["name"], ["first", "last"]], ids=repr)
def test_a_rare_name_survives_a_changed_address(name):
    rng = np.random.default_rng(0)

    def addresses(count):
        rows = [
            (f"{rng.integers(1, 300)} {word(rng)} Road", word(rng), rng.integers(10**4, 10**5)) for _ in range(count)
        ]
        return pd.DataFrame(rows, columns=["street", "town", "postcode"])

    people = pd.DataFrame([(word(rng), word(rng)) for _ in range(500)], columns=["first", "last"])
    people = people.assign(name=people["first"] + " " + people["last"])[name].join(addresses(500))
    left, right = people[:400], pd.concat([people[:300], people[400:]])
    right.loc[:99, ["street", "town", "postcode"]] = addresses(100)
    assert pairs(left.softcard.match(right, on=list(left))) == [(row, row) for row in range(300)]


@pytest.mark.parametrize("one_table", [False, True])
def test_namesakes_with_other_birth_dates_stay_apart(one_table):
    rng = np.random.default_rng(0)
    people = frame(*(f"{word(rng)} {word(rng)}" for _ in range(200)))
    people["born"] = pd.to_datetime(rng.integers(15_000, size=200), unit="D")
    again = people[:120].assign(born=people["born"].where(people.index < 100, people["born"] + pd.Timedelta("4000D")))
    again.loc[:49, "name"] = [typo(name, rng) for name in again["name"][:50]]
    if one_table:
        ids = pd.concat([people, again], ignore_index=True).softcard.dedupe(on=["name", "born"])
        assert ids[200:300].tolist() == ids[:100].tolist()
        assert not ids[300:].isin(ids[:300]).any()
    else:
        assert pairs(people.softcard.match(again, on=["name", "born"])) == [(row, row) for row in range(100)]


def test_stacked_tables_give_the_links_of_two():
    left, right, truth = messy(200)
    table = pd.concat([left.assign(source="a"), right.assign(source="b")], ignore_index=True)
    links = table.softcard.match(on="name", one_per="source")
    found = softlink.evaluate(pd.MultiIndex.from_tuples([(j, i - 200) for i, j in links.index]), truth)["f1"]
    assert found > 0.98
    assert found == pytest.approx(softlink.evaluate(left.softcard.match(right, on="name"), truth)["f1"], abs=0.01)


@pytest.mark.filterwarnings("ignore:softlink is unsure")
@pytest.mark.parametrize("match", [True, False])
def test_one_label_changes_only_the_clusters_near_it(match):
    rng, names = np.random.default_rng(0), firms(150)["name"]
    table = frame(*(typo(typo(typo(name, rng), rng), rng) for name in names.repeat(3)))
    linker = Linker("name", min_probability=0.8).fit(table)
    before, pair = linker.dedupe(), linker.review(1).index[0]
    after = linker.fit(table, labels=pd.Series({pair: match})).dedupe()
    far = ~np.isin(table.index // 3, np.array(pair) // 3)
    assert pd.factorize(after[far])[0].tolist() == pd.factorize(before[far])[0].tolist()


def test_texts_of_three_letters_are_not_typos_of_each_other():
    assert frame("Jon", "Jan", "Imogen", "Jon").softcard.dedupe(on="name").tolist() == [0, 1, 2, 0]
