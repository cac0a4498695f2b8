"""Kinds of input that trip matchers, each through every entry point that it concerns."""

import datetime as dt
import importlib.util
import unicodedata
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import firms, frame, messy, pairs

import softlink
from softlink.measures import Tokenizer
from softlink.measures._baselines import NAMED

BLANKS = [None, np.nan, pd.NA, pd.NaT, "", " ", "--"]


def soft_compare(left, right, missing_value=np.nan, **options):
    from softlink.recordlinkage import SoftCompare

    tables = left.to_frame("name"), right.to_frame("name")
    feature = SoftCompare("name", "name", corpus=tables, missing_value=missing_value, **options)
    return feature.compute(pd.MultiIndex.from_arrays([left.index, right.index]), *tables).tolist()


def compare(left, right, **options):
    rows = pd.MultiIndex.from_arrays([left.index, right.index])
    features = left.to_frame("name").softcard.compare(right.to_frame("name"), on="name", candidates=rows, **options)
    return features["name"].tolist()


def rowwise(left, right, **options):
    return left.softcard.similarity(right, **options).tolist()


needs_recordlinkage = pytest.mark.skipif(not importlib.util.find_spec("recordlinkage"), reason="needs recordlinkage")


@pytest.fixture(params=[compare, rowwise, pytest.param(soft_compare, marks=needs_recordlinkage)])
def scores(request):
    """Score two columns row by row, through each entry point in turn."""
    return lambda left, right, **options: request.param(pd.Series(left), pd.Series(right), **options)


def match(left, right, **options):
    return pairs(frame(*left).softcard.match(frame(*right), on="name", **options))


def dedupe(*names):
    return frame(*names).softcard.dedupe(on="name").tolist()


def assert_same_thing(left, right, scores):
    """Row n of one column is row n of the other, to every method, in `on` and in `block_on`."""
    rows = [(row, row) for row in range(len(left))]
    assert scores(left, right) == [1] * len(left)
    left, right = pd.DataFrame({"value": left, "name": "Oak Mill"}), pd.DataFrame({"value": right, "name": "Oak Mill"})
    assert pairs(left.softcard.match(right, on="value", min_score=1)) == rows
    assert set(rows) <= set(pairs(left.softcard.match(right, on="value")))
    assert pairs(left.softcard.match(right, on="name", block_on="value")) == rows
    clusters = pd.concat([left.astype(object), right.astype(object)]).softcard.dedupe(on="value").tolist()
    assert clusters[: len(left)] == clusters[len(left) :]


@pytest.mark.parametrize(
    ("left", "right"), [([None, None], [None]), ([], ["Oak"]), (["Oak"], []), ([], []), (BLANKS, BLANKS)]
)
@pytest.mark.parametrize("candidates", [None, "all"])
def test_nothing_to_link_gives_a_typed_empty_result(left, right, candidates):
    usual = frame("Oak").softcard.match(frame("Oak"), on="name")
    links = frame(*left).softcard.match(frame(*right), on="name", candidates=candidates)
    assert (len(links), links.index.nlevels) == (0, 2)
    pd.testing.assert_series_equal(links.dtypes, usual.dtypes)
    assert match(left, right, candidates=candidates, min_score=0) == []
    assert len(frame(*left).softcard.merge(frame(*right), on="name", how="outer")) == len(left) + len(right)
    assert dedupe(*left) == list(range(len(left)))
    assert len(frame(*left).softcard.drop_duplicates(on="name")) == len(left)


@pytest.mark.parametrize("measure", NAMED)
def test_missing_value_in_a_feature(scores, measure):
    assert scores(pd.Series(BLANKS, dtype=object), ["Oak Mill"] * 7, missing_value=0.5, measure=measure) == [0.5] * 7


def test_partly_missing():
    left = pd.DataFrame({"name": ["Oak Mill"], "street": ["4 Quay Road"], "phone": ["310/246-1501"]})
    links = left.softcard.match(left.assign(phone=None), on=["name", "street", "phone"])
    assert links["score"].tolist() == [1]


@pytest.mark.parametrize("name", ["Oak Mill", "Q", "7"])
def test_one_row_against_itself(name):
    links = frame(name).softcard.match(frame(name), on="name")
    assert links["score"].tolist() == [1]
    assert links["probability"].iloc[0] > 0.8


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("on", ["name", ["name", "town", "phone"]])
def test_nothing_in_common(seed, on):
    table = firms(1000, seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*it found no links")
        assert len(table[:500].softcard.match(table[500:], on=on)) <= 5
    assert table.softcard.dedupe(on=on).nunique() >= 990


def test_very_short_values():
    assert dedupe("Q7", "Q7", "K2") == [0, 0, 1]


def test_numbers_matter():
    assert match(["Hex Bolt 12"], ["Hex Bolt 16", "Hex Bolt 12"]) == [(0, 1)]
    assert dedupe("Hex Bolt 12", "Hex Bolt 16", "hex bolt, 12") == [0, 1, 0]


def test_subset(scores):
    assert 0 < scores(["Harbor"], ["Harbor Tyre and Exhaust"])[0] < 1


def test_one_common_word():
    assert match(["The Kiln"], ["The Northern Rope Company"]) == []
    assert dedupe("The Kiln", "The Northern Rope Company") == [0, 1]


def test_first_letter_typo(scores):
    one, other = scores(["cedar marina"] * 2, ["cedar narina", "cedar barina"])
    assert one == pytest.approx(other, abs=0.02)
    assert one > 0.7
    assert softlink.similarity("cedar marina", "cedar narina") == softlink.similarity("cedar marina", "cedar barina")


def test_word_order(scores):
    assert scores(["Oak Mill"], ["Mill, Oak"]) == [1]
    assert dedupe("Oak Mill", "Mill, Oak") == [0, 0]


def test_spacing_and_dots():
    assert match(["Oakmill L.L.C."], ["Oak Mill LLC", "Elm Yard LLC"]) == [(0, 0)]


def test_other_scripts():
    assert match(["青山茶館 Ltd"], ["Северный мост Ltd", "青山茶館 Ltd"]) == [(0, 1)]


@pytest.mark.parametrize(
    ("a", "b"), [("北京青山茶館", "青山茶館"), ("राजेश कुमार", "राजेश कुमर"), ("สมชายใจดีมาก", "สมชายใจดิมาก")]
)
def test_no_spaces_and_combining_marks(scores, a, b):
    assert 0.65 < scores([a], [b])[0] < 1
    assert match([a], ["Oak Mill", b]) == [(0, 1)]


def test_marks_of_other_scripts_are_kept():
    assert Tokenizer()("किताब कातिब, йод иод が") == ["किताब", "कातिब", "йод", "иод", "が"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        *(("Café Müller", form) for form in [
            unicodedata.normalize("NFD", "Café Müller"), "CAFÉ MÜLLER", "Ｃａｆé　Ｍüｌｌｅｒ", "Café\xa0Müller",
            "Cafe Muller", "\ufeffCa\u200bfé Mül\xadler™",
        ]),
        ("Straße", "STRASSE"),
        ("Łódź", "Lodz"),
        ("İSTANBUL", "istanbul"),
        ("ΟΔΟΣ", "οδος"),
    ],
)  # fmt: skip
def test_accents_and_case(scores, a, b):
    assert scores([a], [b]) == [1]
    assert softlink.similarity(a, b) == 1
    assert dedupe(a, b) == [0, 0]
    assert frame(a).softcard.match(frame(b), on="name", block_on="name")["score"].tolist() == [1]


@pytest.mark.parametrize(
    "postcodes",
    [
        [60302.0, 2134.0],
        ["60302", "02134"],
        ["60302.0", " 2134"],
        pd.array([60302, 2134], "Int64"),
        [Decimal(60302), 2134],
    ],
)
def test_numbers_as_pandas_reads_them(scores, postcodes):
    assert_same_thing([60302, 2134], postcodes, scores)


@pytest.mark.parametrize("prices", [["$1,299.50", "0.10"], ["1.299,50 €", "0,1"], ["1 299.5", ".1"]])
def test_amounts(scores, prices):
    assert_same_thing([1299.5, 0.1], prices, scores)


def test_narrow_floats(scores):
    assert scores(np.float32([0.1, 60302]), ["0.1", "60302"]) == [1, 1]


def test_amounts_are_compared_by_size_and_codes_by_digits():
    assert rowwise(pd.Series([99.5, 1.5, -2.5]), pd.Series([100, 5.1, 2.5])) == pytest.approx([0.995, 1.5 / 5.1, 0])
    assert rowwise(pd.Series([60302, 59999]), pd.Series([60320, 60000])) == pytest.approx([0.8, 0])


@pytest.mark.parametrize("phone", ["(310) 246 1501", 3102461501, "310.246.1501"])
def test_phones(scores, phone):
    assert_same_thing(["310/246-1501"], [phone], scores)


@pytest.mark.parametrize(
    "dates",
    [
        ["1971-06-24", "2003-02-01"],
        ["24/06/1971", "1/2/2003"],
        ["06/24/1971", "02/01/2003"],
        ["24 June 1971", "Feb 1st, 2003"],
        ["1971-06-24T00:00:00", "2003/2/1 12:00 AM"],
        [19710624, 20030201],
        [dt.date(1971, 6, 24), dt.datetime(2003, 2, 1)],
    ],
)
def test_dates(scores, dates):
    assert_same_thing(pd.to_datetime(["1971-06-24", "2003-02-01"]), dates, scores)


def test_ambiguous_dates_are_not_guessed(scores):
    with pytest.warns(UserWarning, match="ambiguous dates.*to_datetime"):
        both = scores(pd.to_datetime(["2024-01-02", "2024-02-01"]), ["01/02/2024"] * 2)
    assert max(both) < 1


@pytest.mark.parametrize(("value", "cause"), [("1,234", "ambiguous numbers"), ("24/06/71", "two-digit years")])
def test_other_ambiguous_spellings_are_named(value, cause):
    with pytest.warns(UserWarning, match=f"'name' has .*{cause}"):
        assert match([value], [value]) == [(0, 0)]


@pytest.mark.parametrize("number", [30766, 30766.5, 449020800, 1984])
def test_dates_that_meet_numbers_are_named(scores, number):
    with pytest.warns(UserWarning, match="has numbers in one table .* dates in the other.*to_datetime"):
        assert scores([number], pd.to_datetime(["1984-03-25"]))[0] < 1
    assert scores([19840325], pd.to_datetime(["1984-03-25"])) == [1]


def test_the_reader_can_be_switched_off_or_replaced(scores):
    assert scores(["02134"], [2134], reader=None)[0] < 1
    assert scores(["n/a", "x-Oak"], ["n/a", "Oak"], reader=lambda s: s.mask(s == "n/a").str[-3:], missing_value=7) == [
        7,
        1,
    ]
    assert match(["x-Oak"], ["y-Oak"], reader=lambda column: column.str[2:], min_score=1) == [(0, 0)]


DTYPES = ["string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.large_string()), "category"]


@pytest.mark.parametrize("dtype", DTYPES + ["str"] * (pd.__version__ >= "3"), ids=repr)
def test_dtypes(scores, dtype):
    left, right, _ = messy(20)
    left.loc[3, "name"], right.loc[5, "name"], left.loc[0, "name"] = None, None, "Élan " + left["name"][0]
    left, right = left.astype({"name": object}), right.astype({"name": object})
    typed = left.astype({"name": dtype}), right.astype({"name": dtype})
    links = typed[0].softcard.match(typed[1], on="name")
    pd.testing.assert_frame_equal(links.iloc[:, :2], left.softcard.match(right, on="name").iloc[:, :2])
    assert links["name_left"].dtype == typed[0]["name"].dtype
    np.testing.assert_array_equal(scores(typed[0]["name"], typed[1]["name"]), scores(left["name"], right["name"]))


def test_mixed_objects():
    assert dedupe("Oak", 12, True, 12.0, 1, "12", dt.date(2020, 1, 2), "2020-01-02", "true") == [
        0,
        1,
        2,
        1,
        3,
        1,
        4,
        4,
        2,
    ]


def test_a_nul_character_cuts_nothing():
    assert dedupe("O\0ak", "O\0rchard Lane") == [0, 1]


@pytest.mark.parametrize("cell", [{"a": 1}, b"a"], ids=repr)
def test_not_text(scores, cell):
    column = pd.Series(["Oak", cell], index=["first", "second"], name="name")
    with pytest.raises(TypeError, match=f"'name' holds a {type(cell).__name__} in row 'second'"):
        column.to_frame().softcard.dedupe(on="name")
    with pytest.raises(TypeError, match=r"'name' holds .*'second'"):
        scores(column, column)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([40, 7]),
        pd.Index(["b", "a"], name="id"),
        pd.Index([1, 1]),
        pd.Index([np.nan, 2.5]),
        pd.CategoricalIndex(["b", "a"]),
        pd.date_range("2020", periods=2),
        pd.MultiIndex.from_tuples([("x", 2), ("x", 1)], names=["a", "b"]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_index(index):
    left, right = frame("Oak Mill", "Zinc Quay").set_axis(index), frame("Quay, Zinc", "Mill, Oak").set_axis(index)
    links = left.softcard.match(right, on="name")
    assert repr(pairs(links)) == repr([tuple(index.tolist()), tuple(index.tolist()[::-1])])
    assert links.reset_index().shape == (2, 6)
    assert left.softcard.merge(right, on="name")["name_y"].tolist() == ["Mill, Oak", "Quay, Zinc"]
    both = pd.concat([left, right])
    pd.testing.assert_series_equal(both.softcard.dedupe(on="name"), pd.Series([0, 1, 1, 0], both.index, name="cluster"))
    if index.is_unique:
        assert left.softcard.compare(right, on="name", candidates=links.index)["name"].tolist() == [1, 1]
        assert left.softcard.explain(right, on="name", pair=links.index[0]).linked


def test_column_names():
    table = pd.DataFrame({"score": ["Oak Mill"], 3: ["Leeds"]})
    links = table.softcard.match(table, on=["score", 3])
    assert links.columns.tolist() == ["score", "probability", "score_left", "score_right", "3_left", "3_right"]
    merged = table.softcard.merge(frame("Oak Mill"), left_on="score", right_on="name")
    assert merged.iloc[0, :4].to_dict() == {"score": "Oak Mill", 3: "Leeds", "name": "Oak Mill", "score_": 1}
    with pytest.raises(ValueError, match="on='a' names 2 columns"):
        table.set_axis(["a", "a"], axis=1).softcard.dedupe(on="a")
    with pytest.raises(KeyError, match=r"on='nmae' is not a column of the left table. Did you mean 'name'\?"):
        frame("a").softcard.match(frame("a"), on="nmae")


@pytest.mark.parametrize("relationship", ["m:m", "auto"])
def test_no_hidden_cap(relationship):
    assert len(set(match(["Oak Mill"] * 30, ["Oak Mill"] * 30, relationship=relationship))) == 900


def test_one_huge_group():
    table = frame(*["Oak Mill"] * 100_000)
    assert table.softcard.dedupe(on="name").unique().tolist() == [0]
    assert softlink.Linker("name").fit(table).summary()["links"] == 100_000 * 99_999 // 2
    assert len(table.softcard.match(table, on="name", relationship="m:1")) == 100_000
    assert len(table.softcard.match(table, on="name", relationship="1:m")) == 100_000
    assert pairs(table.softcard.match(table, on="name", relationship="1:1")) == [(n, n) for n in range(100_000)]


@pytest.mark.parametrize("candidates", [None, "all"])
def test_self_and_mirror_pairs(candidates):
    links = frame("Oak Mill Bakery", "Oak Mill Bakery.").softcard.match(on="name", candidates=candidates)
    assert (pairs(links), links["score"].tolist()) == ([(1, 0)], [1])


def test_top_k():
    assert match(["Oak Mill"], ["Zinc Quay", "Oak Mills", "Oak Mill"], top_k=3, min_score=0.5) == [(0, 2), (0, 1)]


def test_chains():
    clusters = dedupe("north quay rope", "north quay rope and sail", "quay rope and sail works", "and sail works depot")
    assert clusters[0] != clusters[-1]


def test_no_candidates():
    left, right = frame("Oak Mill").assign(town="A+"), frame("Oak Mill").assign(town="A-")
    assert left.softcard.match(right, on="name", block_on="town").empty
    assert left.softcard.merge(right, on="name", block_on="town", how="left")["name_x"].tolist() == ["Oak Mill"]


@pytest.mark.parametrize("right", [["Oak Mill A", "Oak Mill B"], ["Oak Mill", "Oak Mill"]])
def test_ties(right):
    links = frame("Oak Mill").softcard.match(frame(*right), on="name", relationship="m:1")
    assert pairs(links) == [(0, 0)]
    assert links["probability"].iloc[0] <= 0.5
