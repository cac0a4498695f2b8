"""What the model says of its own result."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, typo, word

import softlink
from softlink import Linker, evaluate


def test_tables_that_cannot_be_settled_get_a_warning_with_a_cure():
    rng = np.random.default_rng(0)
    vocabulary = [word(rng) for _ in range(40)]
    left, right = (frame(*(" ".join(rng.choice(vocabulary, size, False)) for _ in range(400))) for size in (2, 3))
    with pytest.warns(UserWarning, match="unsure of this result.*compare another column.*labels="):
        linker = Linker("name").fit(left, right)
    assert "unsure" in linker.summary()["doubt"]


def test_easy_tables_get_none():
    assert "doubt" not in Linker("name").fit(*messy(200)[:2]).summary()


def test_the_estimates_of_a_dedupe_count_the_pairs_within_its_clusters():
    rng, names = np.random.default_rng(0), firms(30)["name"]
    chain = ["Oak Mill Bakery"] * 10 + ["Oak Mill Bakery North"] * 10
    linker = Linker("name", min_probability=0.05).fit(frame(*chain, *names, typo(names[0], rng)))
    assert linker.dedupe().value_counts().tolist()[:3] == [20, 2, 1]
    chances = linker.candidates_["probability"]
    assert linker.precision_ == pytest.approx((90 + 100 * chances[10, 0] + chances[50, 20]) / 191)


def test_a_random_id_is_left_out_with_a_warning():
    left, right, _ = messy(200)
    right["phone"] = np.random.default_rng(1).integers(10**8, 10**9, len(right))
    left, right = (table.rename(columns={"phone": "ticket"}) for table in (left, right))
    with pytest.warns(UserWarning, match="left out 'ticket'.*must_agree"):
        linker = Linker(["name", "ticket"]).fit(left, right)
    assert linker.summary()["no evidence from"] == "ticket"


@pytest.mark.parametrize("on", [["name", "note"], ["name", "note", "ticket"]], ids=repr)
def test_a_long_text_that_describes_each_row_does_not_part_an_entity(on):
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    notes = [" ".join(word(rng).lower() for _ in range(12)) for _ in truth]
    table = pd.DataFrame({"name": firms(20)["name"].to_numpy()[truth], "note": notes})
    table["ticket"] = rng.integers(10**6, 10**7, len(table))
    with pytest.warns(UserWarning, match="left out 'note'"):
        assert table.softcard.dedupe(on=on).tolist() == truth.tolist()


def test_addresses_still_part_the_branches_of_a_chain():
    rng = np.random.default_rng(0)
    streets = [f"{rng.integers(1, 200)} {word(rng)} {word(rng)} Road" for _ in range(200)]
    table = pd.DataFrame({"name": firms(20)["name"].repeat(10).to_numpy(), "street": streets})
    assert table.softcard.dedupe(on=["name", "street"]).is_unique


def test_row_ids_do_not_hide_a_few_duplicates():
    rng, names = np.random.default_rng(0), firms(400)["name"].tolist()
    table = frame(*names, *(typo(name, rng) for name in names[:25]))
    table["ticket"] = rng.choice(9 * 10**6, len(table), replace=False) + 10**6
    with pytest.warns(UserWarning, match="left out 'ticket'"):
        assert table.softcard.dedupe(on=["name", "ticket"]).tolist() == [*range(400), *range(25)]


def test_the_estimate_holds_where_most_rows_spell_one_name():
    rng, reference = np.random.default_rng(0), firms(20)[["name"]]
    rows = frame(*(typo(typo(reference["name"][0], rng), rng) for _ in range(300)), *reference["name"][1:])
    linker = Linker("name").fit(rows, reference)
    assert linker.match().index.tolist() == [(row, max(row - 299, 0)) for row in rows.index]
    assert linker.precision_ > 0.94


@pytest.mark.parametrize("unit", [None, "D"], ids=["code", "date"])
def test_a_field_that_no_link_of_a_small_table_agrees_on_is_named(unit):
    rng, names = np.random.default_rng(0), firms(15)["name"]
    table = frame(*names, *(typo(name, rng) for name in names)).assign(ticket=rng.integers(10**6, 10**7, 30))
    if unit:
        table["ticket"] = pd.to_datetime(table["ticket"] % 10**4, unit=unit)
    with pytest.warns(UserWarning, match="linked rows that hardly ever agree on 'ticket'"):
        assert table.softcard.dedupe(on=["name", "ticket"]).tolist() == [*range(15), *range(15)]
    # Either cure ends the doubt.
    assert table.softcard.dedupe(on=["name", "ticket"], must_agree="ticket").is_unique
    assert table.softcard.dedupe(on="name").tolist() == [*range(15), *range(15)]


def noisy(names, rng, typos):
    for _ in range(typos):
        names = [typo(name, rng) for name in names]
    return frame(*names)


@pytest.mark.filterwarnings("ignore:softlink is unsure")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("one_table", [False, True])
def test_the_estimates_are_near_the_truth(one_table, seed):
    rng, names = np.random.default_rng(seed), firms(900, seed)["name"]
    left, right = frame(*names[:600]), noisy([*names[:300], *names[600:]], rng, typos=4)
    if one_table:
        linker = Linker("name").fit(pd.concat([left, right], ignore_index=True))
        truth = evaluate(linker.dedupe(), pd.Series([*range(600), *range(300), *range(600, 900)]))
    else:
        linker = Linker("name").fit(left, right)
        truth = evaluate(linker.match(), [(row, row) for row in range(300)])
    assert truth["f1"] < 0.995  # Or there would be nothing to estimate.
    assert linker.precision_ == pytest.approx(truth["precision"], abs=0.1)
    assert linker.recall_ == pytest.approx(truth["recall"], abs=0.1)


def test_no_links_at_all_are_doubted():
    other_language = str.maketrans("abdefghiklmnoprstuvwz", "юцчыщжфэхяшйбдгьёпзлм")  # No romanisation gives it back.
    names = firms(30)["name"].str.lower().str.rsplit(n=1).str[0]
    with pytest.warns(UserWarning, match="found no links.*same language"):
        linker = Linker("name").fit(frame(*names), frame(*names.str.translate(other_language)))
    assert "no links" in linker.summary()["doubt"]


def test_one_table_without_duplicates_is_not():
    assert "doubt" not in Linker("name").fit(firms(200)).summary()


def test_many_look_alikes_that_stay_apart_are_doubted():
    rng = np.random.default_rng(0)
    products = [f"{word(rng)} {word(rng)} {word(rng)} {word(rng)}" for _ in range(60)]
    offers = [f"{word(rng)} {product} {rng.integers(100, 999)}" for product in products for _ in range(5)]
    labels = {(row, row + 1): False for row in range(0, 300, 5)}
    with pytest.warns(UserWarning, match="unsure of this result"):
        Linker("name").fit(frame(*offers), labels=pd.Series(labels))


def test_the_code_in_a_warning_runs_as_written(monkeypatch):
    monkeypatch.setattr(Linker, "label", lambda linker: opened.append(linker))
    opened, scope = [], {"softlink": softlink, "orders": firms(30), "shops": firms(30, 1)}
    call = "orders.softcard.match(shops, on=[softlink.fields.Company('name'), 'town'], relationship='m:1')"
    with pytest.warns(UserWarning, match="found no links") as caught:
        exec(call, scope)
    code = str(caught[0].message).split("To answer questions:\n")[1]
    assert code.endswith(".fit(orders, shops)\nlinker.label()")
    with pytest.warns(UserWarning, match="found no links"):
        exec(code, scope)
    assert repr(opened[0]).startswith("Linker(on=[Company('name'), 'town'], relationship='m:1')")


def test_the_model_casts_no_doubt_where_the_score_decides():
    assert "doubt" not in Linker("name", min_score=0.3).fit(firms(30), firms(30, 1)).summary()
