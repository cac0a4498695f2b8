import numpy as np
import pandas as pd
import pytest
from samples import labelled, messy
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import softlink

ALL = ["name", "town", "phone"]


@pytest.mark.parametrize(
    "classifier",
    [None, LogisticRegression(), RandomForestClassifier(20, random_state=0), LinearSVC(C=100), BernoulliNB()],
    ids=repr,
)
def test_classifiers_learn_from_labels(classifier):
    left, right, truth = messy(120)
    links = left.softcard.match(right, on=ALL, classifier=classifier, labels=labelled(left, right, truth))
    assert softlink.evaluate(links, truth)["f1"] > 0.95
    assert not hasattr(classifier, "classes_")


def candidates_by(classifier):
    left, right, truth = messy(30)
    linker = softlink.Linker("name", classifier=classifier)
    return linker.fit(left, right, labels=labelled(left, right, truth)).candidates_


def in_recordlinkage(estimator):
    classifier = pytest.importorskip("recordlinkage").LogisticRegressionClassifier()
    classifier.kernel = estimator
    return classifier


@pytest.mark.parametrize("wrap", [lambda estimator: estimator, make_pipeline, in_recordlinkage])
def test_an_earlier_fit_does_not_leak_in(wrap):
    fresh, used = (RandomForestClassifier(5, warm_start=True) for _ in range(2))
    trees = list(used.fit(np.eye(7), np.arange(7) % 2).estimators_)
    pd.testing.assert_frame_equal(candidates_by(wrap(used)), candidates_by(wrap(fresh)))
    assert (used.estimators_, used.random_state) == (trees, None)


def test_an_estimator_that_cannot_be_cloned_still_works():
    class Sloppy(LogisticRegression):
        def __init__(self, C=1):
            super().__init__(C=C + 1.0)

    pd.testing.assert_frame_equal(candidates_by(Sloppy(4)), candidates_by(LogisticRegression(C=5)))
