"""Stage 4: fit and predict. `Evidence` comes in, and a `Model` and its `Prediction` go out."""

from .._compare import Evidence
from .._core.pairs import Exclusive
from . import classifiers, model
from .classifiers import ClassifierModel
from .correction import WRONG_ANSWERS, Correction, Examples, Features, Posterior, predictive
from .doubt import LITTLE_GAIN, calibration
from .interface import RIVALS, START, TABLE, Contributions, Json, Labels, Model, Prediction, logistic, logit
from .model import NetworkModel, restore
from .network import Weights, shipped_weights

__all__ = [
    "LITTLE_GAIN",
    "RIVALS",
    "START",
    "TABLE",
    "WRONG_ANSWERS",
    "ClassifierModel",
    "Contributions",
    "Correction",
    "Examples",
    "Features",
    "Json",
    "Labels",
    "Model",
    "NetworkModel",
    "Posterior",
    "Prediction",
    "Weights",
    "calibration",
    "fit",
    "logistic",
    "logit",
    "predictive",
    "restore",
]


def fit(
    evidence: Evidence,
    labels: Labels,
    stated: Exclusive | None = None,
    classifier: object = None,
    weights: Weights | None = None,
) -> tuple[Model, Prediction]:
    """Learn from the candidates of the fitted tables. Return the model, and its probability for each of them.

    `stated` is the relationship that the user asked for, and `classifier` the user's own. The network has the shipped
    `weights`, unless training passes others.
    """
    built_in, prediction = model.fit(evidence, labels, stated, weights or shipped_weights())
    if classifier is None or not len(evidence.i):
        return built_in, prediction
    return classifiers.fit(evidence, labels, classifier, built_in, prediction)
