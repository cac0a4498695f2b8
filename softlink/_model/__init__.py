"""Stage 4: fit and predict. `Evidence` comes in, and a `Model` and its `Prediction` go out."""

from .classifiers import ClassifierModel, fit_classifier
from .correction import WRONG_ANSWERS, Correction, Examples, Features, Posterior, predictive
from .doubt import LITTLE_GAIN, calibration
from .interface import RIVALS, START, TABLE, Contributions, Json, Labels, Model, Prediction, logistic, logit
from .model import NetworkModel, fit, restore
from .network import Weights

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
    "fit_classifier",
    "logistic",
    "logit",
    "predictive",
    "restore",
]
