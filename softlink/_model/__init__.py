"""Evidence becomes probabilities. Nothing outside knows a term or a coefficient."""

from .._evidence import Evidence
from . import classifiers, logistic
from .interface import START, Contributions, Json, Labels, Model, Prediction
from .logistic import restore
from .terms import Coefficients, shipped

__all__ = [
    "START",
    "Coefficients",
    "Contributions",
    "Json",
    "Labels",
    "Model",
    "Prediction",
    "fit",
    "restore",
    "shipped",
]


def fit(evidence: Evidence, labels: Labels, coefficients: Coefficients) -> tuple[Model, Prediction]:
    """Learn from the candidates of the fitted tables, starting from coefficients such as the `shipped` ones."""
    model, prediction = logistic.fit(evidence, labels, coefficients)
    if evidence.tables.options.classifier is None or not len(evidence.i):
        return model, prediction
    return classifiers.fit(evidence, labels, model, prediction)
