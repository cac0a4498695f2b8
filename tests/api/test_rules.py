"""within, within_km, must_agree and one_per, through the public calls."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, pairs, typo

import softlink
from softlink import Linker
from softlink.fields import Date, Geo, Number, Phone

NAME = "Oak Mill Bakery"


def among_others(**columns):
    """Rows 0, 1, ... hold the given columns and one name; after them come unrelated firms."""
    return pd.concat([pd.DataFrame({"name": NAME, **columns}), firms(30)[["name"]]], ignore_index=True)


def three_sources(entities=60, seed=0):
    rng, names = np.random.default_rng(seed), firms(entities, seed)["name"]
    rows = [
        (typo(name, rng), source, entity)
        for entity, name in enumerate(names)
        for source in ("crm", "billing", "web")
        if rng.random() < 0.8
    ]
    return pd.DataFrame(rows, columns=["name", "source", "entity"])


@pytest.mark.parametrize("candidates", [None, "all", pd.MultiIndex.from_product([range(2), range(4)])])
def test_rows_that_differ_never_link_and_a_missing_value_passes(candidates):
    left, right = among_others(born=[1970, None])[:2], among_others(born=["1970", "1971", " ", None])
    links = left.softcard.match(right, on="name", must_agree="born", candidates=candidates, relationship="m:m")
    assert sorted(pairs(links)) == [(0, 0), (0, 2), (0, 3), (1, 0), (1, 1), (1, 2), (1, 3)]


def test_a_missing_value_is_no_bridge():
    ids = among_others(born=[1970, None, 1971, 1970]).softcard.dedupe(on="name", must_agree="born", min_score=0.9)
    assert ids[0] == ids[3] != ids[2]
    assert ids[1] in (ids[0], ids[2])


LIMITS = [
    (Number("x", within=0.01), {"x": [10.0, 10.01, 10.02, None]}),
    (Number("x", within=0), {"x": ["7", "7.0", "7.001", "N/A"]}),
    (Date("x", within="3D"), {"x": ["2024-02-27", "2024-03-01", "2024-03-02", None]}),
    (Geo("x", "y", within_km=5), {"x": [10, 10, 10, None], "y": [179.98, -179.98, -179.96, None]}),
]


@pytest.mark.parametrize("candidates", [None, "all"])
@pytest.mark.parametrize(("field", "columns"), LIMITS)
def test_a_limit_is_inclusive_and_a_missing_value_passes(field, columns, candidates):
    table = among_others(**columns)[:4]
    links = table[:1].softcard.match(table[1:], on=["name", field], min_score=0, candidates=candidates)
    assert sorted(pairs(links)) == [(0, 1), (0, 3)]
    assert pairs(table[:1].softcard.compare(table[1:], on=["name", field], candidates=candidates)) == [(0, 1), (0, 3)]


@pytest.mark.parametrize(("field", "columns"), LIMITS)
def test_a_limit_holds_for_every_pair_in_a_cluster(field, columns):
    ids = among_others(**columns)[:4].softcard.dedupe(on=["name", field], min_score=0)
    assert ids[0] != ids[2]
    assert ids.nunique() == 2


@pytest.mark.parametrize("field", [Number("x", within=0.4), Geo("x", "y", within_km=45)])
def test_a_limit_narrows_the_search(field):
    rng = np.random.default_rng(0)
    right = pd.DataFrame({"name": NAME, "x": rng.uniform(60, 80, 12_000), "y": rng.uniform(-170, 170, 12_000)})
    right.loc[:49, "x"], right.loc[:49, "y"] = np.arange(50) + 0.5, 20
    right.loc[:49, "name"] = "The Old Oak Mill Cafe"
    left = right[:50].assign(name=NAME, x=right["x"] + 0.39)
    assert pairs(left.softcard.match(right, on=["name", field], min_score=0)) == [(row, row) for row in range(50)]


def test_placeholders_pass_and_a_compared_column_is_read_by_its_field():
    table = among_others(phone=["+44 20 7946 0018", "020 7946 0018", "N/A"], town=["York", "unknown", "YORK"])[:3]
    ids = table.softcard.dedupe(on=["name", Phone("phone")], must_agree=["phone", "town"], min_score=0.9)
    assert ids.nunique() == 1


@pytest.mark.parametrize("name", ["born", "year"])
def test_either_name_of_a_compared_column_will_do(name):
    left, right = among_others(born=[1970])[:1], among_others(year=[1971, 1970])[:2]
    links = left.softcard.match(
        right, left_on=["name", "born"], right_on=["name", "year"], must_agree=name, min_score=0
    )
    assert pairs(links) == [(0, 1)]


def test_values_are_compared_as_read():
    table = among_others(group=["A+", "a+ ", "A-"], born=["1971-06-24", "24 June 1971", "1971-06-24"])
    assert table.softcard.dedupe(on="name", must_agree=["group", "born"])[:3].tolist() == [0, 0, 1]


@pytest.mark.parametrize("rule", [{"must_agree": "branch"}, {"block_on": "branch", "candidates": "search"}])
def test_forbidden_candidates_do_not_crowd_out_the_partner(rule):
    right = pd.DataFrame({"name": NAME, "branch": np.arange(12_000)})
    left = pd.DataFrame({"name": "Oak Mill Bakerry", "branch": [5, 11_000]})
    assert pairs(left.softcard.match(right, on="name", min_score=0, **rule)) == [(0, 5), (1, 11_000)]
    assert pairs(Linker("name", min_score=0, **rule).fit(right[:9000], right).match(left)) == [(0, 5), (1, 11_000)]


@pytest.mark.parametrize(
    ("rule", "column"), [("must_agree", [1970, 1971]), ("block_on", [1970, 1971]), ("one_per", ["crm", "crm"])]
)
def test_a_label_overrides_a_rule_with_a_warning(rule, column):
    table = among_others(x=column).assign(name=lambda t: t["name"].mask(t.index == 1, "Zinc Quay")).rename(str)
    with pytest.warns(UserWarning, match=rf"\('1', '0'\) as a match, which breaks {rule}='x'"):
        linker = Linker("name", labels=pd.Series({("0", "1"): True}), **{rule: "x"}).fit(table)
    assert linker.dedupe().iloc[:3].tolist() == [0, 0, 1]
    assert pairs(linker.match()) == [("1", "0")]


def test_labels_that_break_a_rule_through_a_third_row_are_named():
    labels = pd.Series({(0, 1): True, (1, 2): True})
    with pytest.warns(UserWarning, match=r"\(1, 0\), \(2, 1\) as a match, which breaks must_agree"):
        ids = among_others(born=[1970, None, 1971]).softcard.dedupe(on="name", must_agree="born", labels=labels)
    assert ids[:3].nunique() == 1


def test_labels_that_break_the_relationship_are_named():
    table, labels = firms(5), pd.Series({(0, 0): True, (0, 1): True})
    with pytest.warns(UserWarning, match="breaks relationship='m:1'"):
        links = table.softcard.match(table, on="name", relationship="m:1", labels=labels)
    assert pairs(links)[:2] == [(0, 0), (0, 1)]


def test_one_per_links_three_sources():
    table = three_sources()
    linker = Linker("name", one_per="source").fit(table)
    ids = linker.dedupe()
    assert not table.assign(id=ids).duplicated(["id", "source"]).any()
    assert softlink.evaluate(ids, table["entity"])["f1"] > 0.95
    assert all(ids[i] == ids[j] for i, j in pairs(linker.match()))


def test_the_strongest_claim_wins_and_rows_with_no_source_are_free():
    rivals = [(NAME, "crm"), (NAME, "web"), ("Oak Hill Bakery", "web"), ("Elm Yard", None), ("Elm Yard", None)]
    table = pd.concat([pd.DataFrame(rivals, columns=["name", "source"]), three_sources(200)], ignore_index=True)
    assert table.softcard.dedupe(on="name", one_per="source", min_score=0.6)[:5].tolist() == [0, 0, 1, 2, 2]


@pytest.mark.parametrize("spell", [str, lambda name: name + "s"], ids=["copies", "near copies"])
def test_a_source_with_duplicates_of_its_own_gets_a_warning(spell):
    table = three_sources()
    again = table[table["source"] == "web"][:15]
    table = pd.concat([table, again.assign(name=again["name"].map(spell))], ignore_index=True)
    with pytest.warns(UserWarning, match="a source has duplicates of its own"):
        ids = table.softcard.dedupe(on="name", one_per="source")
    assert not table.assign(id=ids).duplicated(["id", "source"]).any()


def test_copies_in_each_source_are_paired_off():
    table = pd.DataFrame({"name": NAME, "source": ["crm", "billing", "web"] * 50})
    with pytest.warns(UserWarning, match="duplicates of its own"):
        ids = table.softcard.dedupe(on="name", one_per="source", min_score=0.9)
    assert ids.value_counts().tolist() == [3] * 50


def test_rules_are_saved_with_their_columns(tmp_path):
    table = three_sources().assign(old=lambda t: t["entity"].where(t.index < 50) + 100)
    for previous in ("old", table["old"]):
        linker = Linker("name", must_agree="entity", one_per="source", previous=previous).fit(table)
        linker.save(tmp_path / "rules")
        pd.testing.assert_series_equal(Linker.load(tmp_path / "rules").dedupe(), linker.dedupe())


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"must_agree": "twon"}, KeyError, "must_agree='twon' is not a column.*'town'"),
        ({"one_per": ["town", "phone"]}, TypeError, "one_per must be one column name"),
        ({"one_per": "town", "right": firms(3)}, ValueError, "relationship='1:1'"),
        ({"previous": "phone", "right": firms(3)}, ValueError, "previous is for the clusters of one table"),
    ],
)
def test_misuse_is_refused(keywords, error, message):
    with pytest.raises(error, match=message):
        firms(3).softcard.match(on="name", **keywords)
