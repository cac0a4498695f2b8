import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, pairs, reloaded

import softlink
from softlink import Linker
from softlink.fields import Code, Date, Email, Number, Person, Phone, Url

NAMES = firms(40, 5)["name"].tolist()
KINDS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "array": np.array}


def cells(*values, name="name"):
    return pd.DataFrame({name: pd.Series(values, dtype=object)})


def aliased(kind=list):
    """Rows 0 to 7 share one of their names with the same row on the right, and rows 8 and 9 none."""
    left = cells(*(kind([NAMES[at], NAMES[10 + at], NAMES[20 + at]]) for at in range(10)))
    return left, cells(*(kind([NAMES[30 + at], *NAMES[at : at + (at < 8)]]) for at in range(10)))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_one_shared_value_is_agreement_and_survives_saving(kind, tmp_path):
    left, right = aliased(kind)
    linker = Linker("name").fit(left, right)
    links = linker.match()
    assert (pairs(links), set(links["score"])) == ([(at, at) for at in range(8)], {1})
    assert links["name_left"].iloc[0] is left["name"][0]
    loaded = reloaded(linker, tmp_path)
    pd.testing.assert_frame_equal(loaded.match(left), links)
    assert type(loaded.match()["name_left"].iloc[0]) is type(left["name"][0])
    assert pairs(loaded.match(frame(NAMES[33]))) == [(0, 3)]


def test_lists_from_parquet(tmp_path):
    pytest.importorskip("pyarrow", reason="needs the dask extra")
    left, right = aliased()
    left.to_parquet(tmp_path / "left.parquet")
    for options in ({}, {"dtype_backend": "pyarrow"}):
        linker = Linker("name").fit(pd.read_parquet(tmp_path / "left.parquet", **options), right)
        assert pairs(reloaded(linker, tmp_path).match()) == [(at, at) for at in range(8)]
        assert linker.explain((0, 0)).linked


def test_order_repeats_and_blanks_mean_nothing():
    table = cells(["Oak Mill", "Elm Yard"], ("Elm Yard", None, "Oak Mill", "Oak Mill"), [], [np.nan], ["Fir"], "Fir")
    assert table.softcard.dedupe(on="name").tolist() == [0, 0, 1, 2, 3, 3]
    assert table.softcard.consolidate(on="name", indicator=True)["conflicts"].tolist() == [()] * 4


def test_a_list_beside_other_columns_and_within_a_field():
    left = pd.DataFrame({"first": [["Ann", "Nancy"], "Hugo"], "last": ["Pryde", ["Stroud", "Askew"]]})
    right = frame("Hugo Askew", "Nancy Pryde", "Ingrid Ormsby")
    assert pairs(left.softcard.match(right, left_on=Person("first", "last"), right_on="name")) == [(0, 1), (1, 0)]


LISTED = [
    (Email, "Ann <ann@oak.example>, bo@elm.example", "cy@fir.example|bo@elm.example"),
    (Email, "ann@oak.example bo@elm.example\ncy@fir.example", "CY@fir.example"),
    (Phone, "020 7946 0018 / 020 7946 0771", "+44 20 7946 0771"),
    (Phone, "(310) 246-1501, (415) 555-0123 or 212 555 0188", "212.555.0188; 617 555 0100"),
    (Url, "https://oak.example/a,b https://elm.example", "www.elm.example"),
    (Url, "oak.example.org; elm.example.org", "fir.example.org,elm.example.org"),
    (Code, "AB-1001; CD-2002", "cd2002"),
    (Code, "100234,100871", "559012 | 100871"),
]


@pytest.mark.parametrize(("field", "mine", "theirs"), LISTED)
def test_values_that_are_joined_by_separators(field, mine, theirs):
    left, right = cells(mine, name="x"), cells(theirs, name="x")
    assert left.softcard.compare(right, on=field("x"), candidates="all")["x"].tolist() == [1]
    linker = Linker("x").fit(left, right)
    assert (linker.fields_, pairs(linker.match())) == ([field("x")], [(0, 0)])


@pytest.mark.parametrize(
    ("field", "mine", "theirs"),
    [
        (Code, "AB12,345", "345"),
        (Phone, "020 7946 0018, ext. 55512", "55512"),
        (Email, '"ann@bank.example" <thief@fir.example>', "ann@bank.example"),
        (Email, "ann@bank.example <thief@fir.example>", "ann@bank.example"),
        (Email, "thief@fir.example (ann@bank.example)", "ann@bank.example"),
        (Url, "oak.example/find?sites=a.org,elm.example&n=2", "elm.example"),
    ],
)
def test_what_only_looks_like_another_value(field, mine, theirs):
    assert cells(mine).softcard.compare(cells(theirs), on=field("name"), candidates="all")["name"].item() < 0.5


RULED = frame(*["Oak Mill"] * 4).assign(tag=[["a", "b"], ["c", "b"], ["d"], None])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"must_agree": "tag"}, [(1, 0), (3, 0), (3, 1), (3, 2)]),
        ({"block_on": "tag"}, [(1, 0)]),
        ({"block_on": ["tag", "name"], "candidates": "search"}, [(1, 0)]),
    ],
)
def test_a_rule_asks_for_one_value_in_common(options, expected):
    linker = Linker("name", **options).fit(RULED)
    assert pairs(linker.match()) == expected
    ids = linker.dedupe()
    assert ids[0] == ids[1] != ids[2]
    assert (linker.explain((1, 0)).lost_at, linker.explain((2, 0)).lost_at in ("rule", "blocking")) == (None, True)
    plain = Linker("name", **options).fit(frame("Oak Mill", "Oak Mill").assign(tag=["b", "ab"]))
    assert pairs(plain.match(RULED[:3])) == [(0, 0), (1, 0)]


def test_no_cluster_holds_two_rows_with_nothing_in_common():
    ids = frame(*["Oak Mill"] * 3).assign(tag=[["a"], ["a", "b"], ["b"]]).softcard.dedupe(on="name", must_agree="tag")
    assert (ids[0] != ids[2], ids.nunique()) == (True, 2)


def test_same_if_joins_rows_that_share_a_value():
    table = frame(*NAMES[:4]).assign(tax=[["K71", "K72"], ["K72", "K73"], "K73", ["K74"]])
    assert table.softcard.dedupe(on="name", same_if="tax").tolist() == [0, 0, 0, 1]
    assert pairs(table[:1].softcard.match(table[1:], on="name", same_if="tax")) == [(0, 1)]


@pytest.mark.parametrize(
    ("field", "mine", "near", "between"),
    [
        (Number("x", within=1), [10, 50], 51, 30),
        (Date("x", within="1D"), ["2024-01-01", "2024-03-01"], "2024-03-02", "2024-02-01"),
    ],
)
def test_a_limit_holds_for_the_nearest_value(field, mine, near, between):
    left, right = frame("Oak Mill").assign(x=[mine]), frame("Oak Mill", "Oak Mill").assign(x=[near, between])
    assert Linker(["name", field]).fit(left, right).candidates_.index.tolist() == [(0, 0)]


def test_an_explanation_marks_only_the_shared_value(tmp_path):
    linker = Linker("name").fit(*aliased())
    shown = repr(linker.explain((0, 0)))
    assert f"{NAMES[0]}; [" in shown
    assert set(linker.explain((0, 0))["token"]) == set(NAMES[0].lower().split())
    softlink.to_sheet(linker.review(5).assign(match=False), tmp_path / "sheet.xlsx")
    assert len(linker.fit(*aliased(), labels=pd.read_excel(tmp_path / "sheet.xlsx")).labels_) == 5


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ([["a"]], {}, "holds a list with a list in it in row 0"),
        ([{"a": 1}], {}, "holds a list with a dict in it in row 0"),
        (list(range(101)), {}, "holds 101 values in row 0; the limit is 100"),
        (["a", "b"], {"one_per": "name"}, "a row has one source"),
    ],
)
def test_bad_lists(cell, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cells(cell, "b").softcard.dedupe(on="name", **options)
