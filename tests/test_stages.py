"""Each stage is a plain function. Called by hand and in order, they give what the public calls give."""

import pandas as pd
import pytest
from samples import messy

from softlink import _model
from softlink._cluster import LinkLimits, resolve
from softlink._compare import compare_pairs
from softlink._core.work import Work
from softlink._records import ColumnSpec, preprocess, read_tables
from softlink._search import Blocking, candidate_pairs
from softlink.fields import Company, Text

FIELDS = [Company("name"), Text("town")]


def by_hand(left, right, limits):
    spec, work = ColumnSpec.of(*FIELDS), Work()
    tables = preprocess(read_tables(left, right, spec), spec, work)
    pairs = candidate_pairs(tables, Blocking("search"), work)
    evidence = compare_pairs(tables, pairs, work)
    model, prediction = _model.fit(evidence, _model.Labels.none(), limits.stated)
    return resolve(evidence, model, prediction, limits)


@pytest.mark.parametrize("relationship", ["auto", "1:1"])
def test_the_stages_in_order_link_two_tables(relationship):
    left, right, truth = messy()
    links = by_hand(left, right, LinkLimits(relationship)).links()
    expected = left.softcard.match(right, on=FIELDS, relationship=relationship)
    assert len(links.i) > len(truth) / 2
    assert list(zip(left.index[links.i], right.index[links.j], strict=True)) == expected.index.tolist()
    assert links.probability.tolist() == expected["probability"].tolist()


def test_the_stages_in_order_cluster_one_table():
    table = pd.concat(messy()[:2], ignore_index=True)
    clusters = by_hand(table, None, LinkLimits()).clusters()
    assert len(set(clusters)) < len(table)
    assert clusters.tolist() == table.softcard.dedupe(on=FIELDS).tolist()
