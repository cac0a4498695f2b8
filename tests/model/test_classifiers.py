import pytest
from samples import labelled, messy
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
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
