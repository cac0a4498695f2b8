"""A large run keeps no terms for answers until the first one comes. That changes no result."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from samples import firms, frame, messy, typo

from softlink import Linker
from softlink._model import NetworkModel, model


def two_tables():
    left, right, _ = messy(200)
    return (left, right), lambda a, b: a.name == b.name and a.name < 133


def one_table_with_a_large_cluster():
    rng = np.random.default_rng(0)
    table = frame(*(typo(typo("Harkaway Marine Engineering", rng), rng) for _ in range(80)), *firms(100)["name"])
    return (table,), lambda a, b: a.name < 80 and b.name < 80


def fitted(tables):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return Linker("name").fit(*tables)


@pytest.fixture
def reruns(monkeypatch):
    calls, run = [], NetworkModel.terms_of

    def terms_of(self, evidence):
        calls.append(len(evidence.i))
        return run(self, evidence)

    monkeypatch.setattr(NetworkModel, "terms_of", terms_of)
    return calls


@pytest.mark.filterwarnings("ignore:softlink is unsure")
@pytest.mark.parametrize("case", [two_tables, one_table_with_a_large_cluster])
def test_terms_that_are_made_later_are_those_of_the_fit(case, monkeypatch, reruns):
    tables, judge = case()
    at_once = fitted(tables)
    monkeypatch.setattr(model, "_FEW_PAIRS", 0)
    later = fitted(tables)
    later.explain(later.match().index[0])
    later.summary()
    assert not reruns

    later = pickle.loads(pickle.dumps(later))
    np.testing.assert_array_equal(*(one._fitted.linkage.prediction.terms.matrix() for one in (later, at_once)))
    for linker in (later, at_once):
        linker.teach(judge, n=8)
    pd.testing.assert_frame_equal(later.candidates_, at_once.candidates_)
    assert len(reruns) == 1
