import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, pairs, reloaded, typo

from softlink import Linker
from softlink.fields import Email

OAK, ZINC, ELM = "Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books"
ALIASES = pd.concat(
    [
        frame("Veltrona Marine Services", "Veltrona Marine Group", "Veltrona Marine", "VMS Holdings").assign(firm=1),
        firms(20)[["name"]].assign(firm=range(2, 22)),
    ],
    ignore_index=True,
)


def ids(table, **keywords):
    return table.softcard.dedupe(on="name", same_if="tax", **keywords).tolist()


def test_an_equal_value_joins_rows_however_unlike():
    assert ids(frame(OAK, ZINC, None, ELM).assign(tax=["A-7", "a-7 ", "A-7", "B-2"])) == [0, 0, 0, 1]


def test_different_values_say_nothing():
    assert ids(frame(OAK, "Oak Mil Bakery", OAK, ZINC).assign(tax=[1, 2, 3, 4])) == [0, 0, 0, 1]


@pytest.mark.parametrize("nothing", [None, "", "N/A", "null", "unknown", "000-00-0000", "999999999", "0", "-1"])
def test_a_placeholder_says_nothing(nothing):
    assert ids(frame(OAK, ZINC, ELM).assign(tax=[nothing, nothing, "481-22-9034"])) == [0, 1, 2]


@pytest.mark.parametrize("tax", [[0, 0, 1], [9999, 9999, 9998]])
def test_running_numbers_are_no_placeholders(tax):
    assert ids(frame(OAK, ZINC, ELM).assign(tax=tax)) == [0, 0, 1]


def test_several_columns_join_in_a_chain():
    table = frame(OAK, ZINC, ELM, "Kiln").assign(tax=[7, 7, None, 8], mail=[None, "a@b.example", "A@b.example", None])
    assert table.softcard.dedupe(on="name", same_if=["tax", "mail"]).tolist() == [0, 0, 0, 1]


def test_a_compared_column_is_read_by_its_field():
    table = frame(OAK, ZINC, ELM).assign(mail=["Ann <ann@oak.example>", "ann@oak.example", "bo@elm.example"])
    assert table.softcard.dedupe(on=["name", Email("mail")], same_if="mail").tolist() == [0, 0, 1]


def test_a_row_joins_an_entity_through_any_of_its_names():
    table = pd.concat([firms(30)[["name"]].assign(tax=7), frame(OAK, ZINC)], ignore_index=True)
    table.loc[32, "name"] = typo(table["name"][11], np.random.default_rng(0))
    assert ids(table) == [0] * 30 + [1, 2, 0]


def test_a_large_entity_is_not_compared_pair_by_pair():
    linker = Linker("name", same_if="tax").fit(firms(1500)[["name"]].assign(tax=7))
    assert linker.dedupe().nunique() == 1
    assert linker.summary()["candidates"] < 50 * 1500


def test_a_match_goes_to_the_best_row_of_each_entity():
    orders = frame("Veltrona Marine", "VMS Holding", ALIASES["name"][9])
    linker = Linker("name", same_if="firm").fit(orders, ALIASES)
    assert pairs(linker.match()) == [(0, 2), (1, 3), (2, 9)]
    assert linker.match()["probability"].min() > 0.8
    assert (linker.summary()["links"], linker.relationship_) == (3, "1:1")
    assert pairs(Linker("name", same_if="firm").fit(ALIASES).match(orders)) == [(0, 2), (1, 3), (2, 9)]


def test_copies_within_an_entity_are_one_partner():
    right = frame(OAK, OAK, OAK, ZINC).assign(firm=[1, 1, 2, 3])
    assert pairs(frame(OAK).softcard.match(right, on="name", same_if="firm")) == [(0, 0), (0, 2)]
    links = frame(OAK).softcard.match(right.drop(2), on="name", same_if="firm", relationship="m:1")
    assert pairs(links) == [(0, 0)]
    assert links["probability"].iloc[0] > 0.9


@pytest.mark.parametrize("relationship", ["1:1", "1:m"])
def test_the_rows_of_a_left_entity_count_as_one_partner(relationship):
    left = frame(OAK, "Bakery, Oak Mill", ZINC).assign(firm=[1, 1, 2])
    links = left.softcard.match(frame(OAK, ZINC), on="name", same_if="firm", relationship=relationship)
    assert pairs(links) == [(0, 0), (1, 0), (2, 1)]


def test_an_equal_value_in_both_tables_is_a_link():
    left, right = frame("Renamed", None, ZINC).assign(firm=[1.0, 5.0, None]), pd.concat([ALIASES, frame(ZINC)])
    links = left.softcard.match(right.reset_index(drop=True), on="name", same_if="firm")
    assert [(row, right["firm"].iloc[partner]) for row, partner in links.index[:2]] == [(0, 1), (1, 5)]
    assert pairs(links)[2:] == [(2, 24)]
    assert links["probability"].tolist()[:2] == [1, 1]


@pytest.mark.parametrize(
    ("rule", "values"), [("must_agree", [1, 2, 1]), ("block_on", [1, 2, 1]), ("one_per", [1, 1, 2])]
)
def test_a_rule_wins_with_a_warning(rule, values):
    table = frame(OAK, ZINC, "Oak Mil Bakery").assign(tax=7, x=values)
    with pytest.warns(UserWarning, match=rf"same_if='tax' makes one entity of \(1, 0\), but {rule}='x'"):
        assert ids(table, **{rule: "x"}) == [0, 1, 0]


def test_a_label_wins_with_a_warning():
    with pytest.warns(UserWarning, match=r"one entity of \(1, 0\), but labels"):
        assert ids(frame(OAK, ZINC).assign(tax=7), labels=pd.Series({(0, 1): False})) == [0, 1]


@pytest.mark.parametrize(("keywords", "cause"), [({"must_agree": "x"}, "must_agree"), ({"relationship": "m:1"}, "rel")])
def test_what_overrules_it_between_two_tables_is_named(keywords, cause):
    left = frame(OAK).assign(tax=7, mail="a", x=1)
    right = frame(OAK, ZINC).assign(tax=[7, 8], mail=["b", "a"], x=[1, 2])
    with pytest.warns(UserWarning, match=rf"one entity of \(0, [01]\), but {cause}"):
        assert len(left.softcard.match(right, on="name", same_if=["tax", "mail"], **keywords)) == 1


def test_it_merges_earlier_entities():
    linker = Linker("name", same_if="tax", previous="id").fit(frame(OAK, OAK, ZINC).assign(tax=7, id=[4, 4, 2]))
    assert linker.changes_.to_numpy().tolist() == [["merged", 2, 4, 1]]


def test_it_is_explained_and_saved(tmp_path):
    linker = reloaded(Linker("name", same_if="tax").fit(frame(OAK, ZINC, ELM).assign(tax=[7, 7, 8])), tmp_path)
    assert linker.dedupe().tolist() == [0, 0, 1]
    assert linker.explain((1, 0)).verdict.endswith("same_if='tax' makes the two rows one entity.")
    linker = reloaded(Linker("name", same_if="firm").fit(frame("Veltrona Marine"), ALIASES), tmp_path)
    assert "is linked to right row 2" in linker.explain((0, 1)).verdict
    assert "under same_if='firm'" in linker.explain((0, 1)).verdict


def test_a_column_that_neither_table_has_is_refused():
    with pytest.raises(KeyError, match="same_if='frim' is not a column of the left or the right table"):
        frame(OAK).softcard.match(ALIASES, on="name", same_if="frim")


def with_ids(ids, placeholder, rows):
    return firms(len(ids)).assign(tax=[placeholder] * rows + list(ids[rows:]))


NUMBERS = [f"{48_122_9034 + 977 * n}" for n in range(80)]
EMAILS = [f"user{n}@oak.example" for n in range(80)]
DATES = pd.date_range("1950", periods=80).strftime("%Y-%m-%d").tolist()
PHONES = [f"(212) 555-{1000 + 37 * n}" for n in range(80)]


@pytest.mark.parametrize(
    ("values", "placeholder"),
    [
        (NUMBERS, "Applied for"),
        (NUMBERS, "no.email@oak.example"),
        (EMAILS, "NONE@none.example"),
        (DATES, "31/12/9999"),
        (DATES, "0001-01-01"),
        (PHONES, "(111) 111-1111"),
        ([f"{n}.5, 3.25" for n in range(80)], "0.0, 0.0"),
    ],
)
def test_a_known_placeholder_does_not_join_even_two_rows(values, placeholder):
    assert ids(with_ids(values, placeholder, 2)) == list(range(80))


@pytest.mark.parametrize(
    ("values", "placeholder", "rows"),
    [
        (NUMBERS, "ask Sue", 2),
        (NUMBERS, "ausstehend", 30),
        (NUMBERS, "123-45-6789", 4),
        (NUMBERS, "481229000", 30),
        (EMAILS, "desk@oak.example", 9),
        (DATES, "1900-01-01", 6),
    ],
)
def test_a_value_that_strangers_share_is_named_and_joins_nothing(values, placeholder, rows):
    table = with_ids(values, placeholder, rows)
    table.loc[: rows - 1, "town"] = "Leeds"
    table.loc[79, "tax"] = table["tax"][78]
    with pytest.warns(UserWarning, match=f"same_if='tax' joins no rows by .* in {rows} rows"):
        assert table.softcard.dedupe(on=["name", "town"], same_if="tax").tolist() == [*range(79), 78]
    with pytest.warns(UserWarning, match="look like placeholders"):
        assert pairs(table[::2].softcard.match(table[1::2], on="name", same_if="tax")) == [(78, 79)]
    assert ids(table, reader=None)[:rows] == [0] * rows


@pytest.mark.parametrize("value", ["481229000", "VELTRONA"])
def test_a_common_value_of_rows_that_are_alike_joins_them(value):
    table = with_ids(NUMBERS, value, 30)
    table.loc[:19, "name"] = "Veltrona " + table["name"][:20]
    assert ids(table)[:31] == [0] * 30 + [1]


def test_ids_may_be_words_and_entities_large():
    table = firms(120).assign(tax=np.repeat(["oak", "elm", "ash", "yew", "fir", "b52"], [30, 25, 25, 20, 18, 2]))
    assert ids(table) == pd.factorize(table["tax"])[0].tolist()


def test_case_matters_where_the_column_mixes_it():
    table = firms(5).assign(tax=["x7Kq2Ab", "x7kQ2Ab", "x7Kq2Ab ", "m3pz9aa", "M3PZ9AA"])
    assert ids(table) == [0, 1, 0, 2, 3]
    lookup = Linker("name", same_if="tax").fit(table).match(frame(OAK).assign(tax="M3PZ9AA"))
    assert pairs(lookup) == pairs(frame(OAK).assign(tax="M3PZ9AA").softcard.match(table, on="name", same_if="tax"))
    assert pairs(lookup) == [(0, 4)]


@pytest.mark.parametrize(
    "tax", [["JohnSmith84", "johnsmith84"], ["Gb123x", "GB123X"], ["AnnLi@oak.test", "annli@oak.test"]]
)
def test_case_does_not_matter_where_people_type_it(tax):
    assert ids(frame(OAK, ZINC).assign(tax=tax)) == [0, 0]


@pytest.mark.parametrize(
    ("tax", "expected"),
    [
        (["a@oak.test, Bo <B@oak.test>", "b@oak.test", "c@elm.test | n/a"], [0, 0, 1]),
        (["(212) 555-0188; (310) 246-1501", "310-246-1501", "(415) 555-0123"], [0, 0, 1]),
        (["GB1234|GB7788", "gb7788", "GB9911"], [0, 0, 1]),
        (["2024|0017", "2024|0018", "2024|0017"], [0, 1, 0]),
        (["12 High St, Leeds LS1", "9 Mill Rd, Leeds LS1", "4 Elm Way"], [0, 1, 2]),
    ],
)
def test_joined_values_are_several_but_the_parts_of_one_are_not(tax, expected):
    assert ids(frame(OAK, ZINC, ELM).assign(tax=tax)) == expected
