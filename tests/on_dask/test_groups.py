"""Tables that are dealt into several groups. The limits are lowered, so that small tables are."""

import numpy as np
import pandas as pd
import pytest
from samples import firms, labelled, messy, typo

from softlink import Linker, evaluate
from softlink.fields import Date, Text

dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")

import dask  # noqa: E402
from dask.callbacks import Callback  # noqa: E402
from dask.sizeof import sizeof  # noqa: E402

import softlink.dask  # noqa: E402, F401
from softlink._core.work import Work  # noqa: E402
from softlink._dask import components, driver, groups  # noqa: E402
from softlink._dask.partitions import Piece  # noqa: E402
from softlink._driver.options import parse  # noqa: E402
from softlink._records import counts_of, read_tables, tokenise  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:softlink is unsure")

LEFT, RIGHT, TRUTH = messy(600)
BOTH = pd.concat([LEFT, RIGHT], ignore_index=True)
ALL = ["name", "town", "phone"]


@pytest.fixture(autouse=True)
def _in_four_groups(monkeypatch):
    monkeypatch.setattr(groups, "FEWEST_GROUP_ROWS", 300)
    monkeypatch.setattr(driver, "CHUNK_ROWS", 400)
    with dask.config.set(scheduler="threads"):
        yield


def lazy(table, partitions=3):
    return dd.from_pandas(table, partitions, sort=False)


@pytest.mark.parametrize(
    "options", [{"on": "name"}, {"on": ALL, "relationship": "1:1"}, {"on": "name", "block_on": "town"}]
)
def test_links_agree_with_pandas(options):
    found = lazy(LEFT).softcard.match(lazy(RIGHT), **options).compute()
    assert evaluate(found, LEFT.softcard.match(RIGHT, **options).index)["f1"] >= 0.99
    assert found.index.get_level_values(0).is_monotonic_increasing


def test_ids_agree_with_pandas_and_count_on_in_order_of_first_appearance():
    ids = lazy(BOTH).softcard.dedupe(ALL).compute()
    assert evaluate(ids, BOTH.softcard.dedupe(ALL))["f1"] >= 0.99
    assert ids.tolist() == pd.factorize(ids)[0].tolist()
    golden = lazy(BOTH.assign(one=1)).softcard.consolidate(ALL, agg={"one": "sum"}).compute()
    assert golden["one"].to_dict() == ids.value_counts().to_dict()
    assert golden.index.is_monotonic_increasing


def test_neither_the_partitions_nor_the_order_of_rows_change_the_result():
    expected = lazy(BOTH, 2).softcard.dedupe("name").compute()
    shuffled = lazy(BOTH.sample(frac=1, random_state=0), 40)
    assert evaluate(shuffled.softcard.dedupe("name").compute().sort_index(), expected)["f1"] == 1


def test_no_task_holds_most_rows():
    lengths = []

    def note(key, result, *_):
        for piece in getattr(result, "pieces", [result]):
            if isinstance(piece, Piece) and "name" in piece.table:
                lengths.append(len(piece.rows))

    table = lazy(firms(3000), 10)
    with Callback(posttask=note), pytest.MonkeyPatch.context() as patch:
        patch.setattr("softlink._dask.neighbours._SAMPLED_ROWS", 300)
        patch.setattr(components, "_STOPPING_SIZE", 2)
        table.softcard.dedupe("name")
    assert 300 <= max(lengths) < 1500


def test_each_group_gets_the_counts_of_the_whole_tables():
    spec = parse(ALL, {}).spec

    def counted(rows, plan=None):
        plan, parts = tokenise(read_tables(LEFT[rows], RIGHT[rows], spec), spec, Work(), plan=plan)
        return plan, parts, counts_of(parts, plan, Work())

    plan, parts, whole = counted(slice(None))
    halves = [dask.delayed(lambda at=at: counted(slice(at, None, 2), plan)[2])() for at in (0, 1)]
    summed, _ = dask.compute(*driver.summed_counts(halves, [1, 1]))
    assert summed.records == whole.records
    for part, total in zip([*summed.words, *summed.values], [*whole.words, *whole.values], strict=True):
        assert part.records == total.records
        assert part.counts.tolist() == total.lookup(part.hashes).tolist()
    for name, part in summed.fields[0].items():
        assert part.counts.items() <= whole.fields[0][name].counts.items()
    assert sizeof(parts) > 100 * len(BOTH)


def test_what_the_user_states_holds_across_groups():
    table = firms(1200).assign(tax=lambda table: np.where(table.index < 200, table.index % 50 + 1000, np.nan))
    table["entity"] = pd.Series({300: 7, 900: 7, 500: 40}, dtype="Int64")
    table.loc[1100] = table.loc[1000]
    labels = pd.Series({(700, 400): True, (1100, 1000): False})
    ids = lazy(table).softcard.dedupe("name", same_if="tax", previous="entity", labels=labels).compute()
    assert (ids.groupby(table["tax"]).nunique() == 1).all()
    assert ids[[300, 900, 500, 0]].tolist() == [7, 7, 40, 41]
    assert ids[700] == ids[400]
    assert ids[1100] != ids[1000]
    golden = lazy(table).softcard.consolidate("name", same_if="tax", previous="entity", labels=labels).compute()
    assert golden.index.tolist() == sorted(set(ids))


def test_given_candidates_are_all_that_is_compared():
    given = pd.MultiIndex.from_tuples(TRUTH[::2])
    found = lazy(LEFT).softcard.match(lazy(RIGHT), on=ALL, candidates=given).compute()
    assert found.index.isin(given).all()
    assert len(found) > 0.95 * len(given)


def test_answers_on_a_sample_carry_over():
    """Only they say that two sizes are one product, and they say so of the rows in every group."""
    names, rng = firms(300, 1)["name"], np.random.default_rng(0)
    rows = [
        (f"{text} card {gb} GB", at)
        for at, name in names.items()
        for gb in (32, 64)
        for text in (name, typo(name, rng))
    ]
    table = pd.DataFrame(rows, columns=["name", "product"])
    answers = Linker("name").fit(table[:240]).teach(lambda a, b: a["product"] == b["product"]).labels_
    before, after = (lazy(table).softcard.dedupe("name", labels=labels).compute() for labels in (None, answers))
    assert evaluate(before[240:], table["product"][240:])["f1"] < 0.7
    assert evaluate(after[240:], table["product"][240:])["f1"] > 0.9


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
@pytest.mark.parametrize("small_first", [False, True])
def test_a_small_table_goes_to_every_group(how, small_first):
    tables = [firms(1200)[["name"]], firms(1200)[["name"]][::30].map(str.upper)]
    tables[1].iloc[:3] = [["Zyx"], ["Qwv"], ["Jjk"]]
    left, right = tables[::-1] if small_first else tables
    expected = left.softcard.merge(right, how, "name", relationship="1:1")
    found = lazy(left).softcard.merge(lazy(right), how, "name", relationship="1:1").compute()
    assert expected["probability"].count() == 37
    assert found.index.equals(expected.index)
    pairs = (table[["name_x", "name_y"]].astype(object).fillna("").to_numpy().tolist() for table in (found, expected))
    assert sorted(next(pairs)) == sorted(next(pairs))


def test_many_spellings_find_one_row_of_a_small_table():
    rng, reference = np.random.default_rng(0), firms(12)[["name"]]
    payments = pd.DataFrame({"name": [typo(name, rng) for name in reference["name"] for _ in range(100)]})
    links = lazy(payments).softcard.match(reference, on="name").compute()
    assert evaluate(links, [(row, row // 100) for row in payments.index])["f1"] > 0.99
    assert len(lazy(reference).softcard.match(lazy(payments), on="name", top_k=5).compute()) == 60


def test_scripts_meet_across_groups():
    cyrillic = str.maketrans("abdefghiklmnoprstuvz", "абдефгхиклмнопрстувз")
    names = firms(600)["name"].str.lower().str.replace("[^abdefghiklmnoprstuvz ]", "", regex=True).to_frame()
    links = lazy(names).softcard.match(lazy(names.map(lambda name: name.translate(cyrillic))), on="name").compute()
    assert evaluate(links, [(row, row) for row in names.index])["f1"] > 0.98


def test_a_warning_comes_once_and_says_that_it_saw_one_group():
    table = firms(1200).assign(tax=lambda table: table.index % 600 + 1000, kind=lambda table: table.index // 600)
    with pytest.warns(UserWarning, match="keeps them apart.*one of 4 groups") as caught:
        lazy(table).softcard.dedupe("name", same_if="tax", must_agree="kind")
    assert len(caught) == 1


def test_too_many_tied_rows_are_refused(monkeypatch):
    monkeypatch.setattr(groups, "MOST_TIED_RECORDS", 500)
    with pytest.raises(ValueError, match=r"1,200 different rows must be linked together.*placeholder"):
        lazy(firms(1200).assign(tax="GB123")).softcard.dedupe("name", same_if="tax")


@pytest.mark.parametrize("few_edges", [0, 10**6])
def test_a_giant_component_is_cut_at_its_weak_edges_but_never_at_a_tie(few_edges):
    nodes = np.arange(3000)
    strength = np.where(nodes[1:] % 100 == 0, 0.2, np.where(nodes[1:] < 1000, components.TIE, 0.9))
    ways = [(nodes[1:], nodes[:-1], strength), (nodes[:-1], nodes[1:], strength), (nodes, nodes, 0, 1)]
    edges = components.pruned(pd.concat([components.edges_of(*way) for way in ways]))
    members = lazy(pd.DataFrame({"row": nodes, "node": nodes}))
    found = components.with_components(members, lazy(edges, 1), few_edges).compute()
    assert found.groupby(found["row"] // 100)["node"].nunique().eq(1).all()
    assert found["node"].value_counts().max() <= 400


def test_dasks_configuration_is_left_alone(monkeypatch):
    table = lazy(BOTH)
    monkeypatch.setattr(dask.config.set, "_assign", lambda self, keys, *_, **__: changed.append(keys))
    changed = []
    table.softcard.match(on="name").compute()
    assert [keys for keys in changed if keys[0] in ("dataframe", "distributed")] == []


def test_a_fields_min_score_holds_in_every_group():
    on = [Text("name", min_score=0.85), "town", "phone"]
    found, expected = lazy(LEFT).softcard.match(lazy(RIGHT), on=on).compute(), LEFT.softcard.match(RIGHT, on=on)
    assert set(found.index) <= set(LEFT.softcard.match(RIGHT, on=on, min_probability=0).index)
    assert evaluate(found, expected.index)["f1"] >= 0.99
    assert 0 < len(found) < 0.9 * len(TRUTH)


@pytest.mark.parametrize("labels_repeat", [False, True])
def test_text_ids_last_through_two_runs(labels_repeat):
    table = BOTH.assign(id=pd.Series([f"C-{row}" for row in range(100)], dtype=object))
    expected = table.softcard.dedupe(on=ALL, previous="id")
    rows = lazy(table).reset_index(drop=True) if labels_repeat else dd.from_pandas(table, 3)
    ids = rows.softcard.dedupe(on=ALL, previous="id")
    assert ids.compute().tolist() == expected.tolist()
    assert rows.softcard.dedupe(on=ALL, previous=ids).compute().tolist() == expected.tolist()
    golden = rows.softcard.consolidate(on=ALL, previous="id").compute()
    assert golden.index.tolist() == table.softcard.consolidate(on=ALL, previous="id").index.tolist()


def test_one_per_holds_in_every_group():
    table, options = BOTH.assign(source=np.repeat(["crm", "web"], len(LEFT))), {"on": ALL, "one_per": "source"}
    ids = lazy(table).softcard.dedupe(**options).compute()
    assert not table.assign(id=ids).duplicated(["id", "source"]).any()
    assert evaluate(ids, table.softcard.dedupe(**options))["f1"] >= 0.99


def test_a_classifier_that_is_trained_on_one_group_decides_in_all():
    from sklearn.linear_model import LogisticRegression

    options = {"on": ALL, "classifier": LogisticRegression(C=100), "labels": labelled(LEFT[:80], RIGHT[:80], TRUTH)}
    options["labels"] = pd.concat([options["labels"], pd.Series({(row, row + 1): False for row in range(81, 120)})])
    found = lazy(LEFT).softcard.match(lazy(RIGHT), **options).compute()
    assert evaluate(found, LEFT.softcard.match(RIGHT, **options).index)["f1"] >= 0.98
    assert evaluate(found, TRUTH)["f1"] >= 0.98


def test_rules_and_fields_hold_in_every_group():
    day = pd.Timestamp("2020") + pd.to_timedelta(BOTH.index % 600 * 5 + BOTH.index // 600 * (BOTH.index % 6), unit="D")
    table, on = BOTH.assign(day=day), [Text("name"), Date("day", within="3D"), "phone"]
    ids = lazy(table).softcard.dedupe(on=on, must_agree="town").compute()
    clusters = table.groupby(ids)
    assert clusters["town"].nunique().max() == 1
    assert (clusters["day"].max() - clusters["day"].min()).max() == pd.Timedelta("3D")
    assert evaluate(ids, table.softcard.dedupe(on=on, must_agree="town"))["f1"] >= 0.99
