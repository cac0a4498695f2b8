"""Evidence becomes probabilities. Nothing outside knows a term or a coefficient."""

from .._compare import Evidence
from . import classifiers, logistic
from .habits import Habits
from .interface import RIVALS, START, Contributions, Json, Labels, Model, Prediction
from .logistic import learn_habits, restore
from .terms import Coefficients, shipped

__all__ = [
    "RIVALS",
    "START",
    "Coefficients",
    "Contributions",
    "Habits",
    "Json",
    "Labels",
    "Model",
    "Prediction",
    "fit",
    "learn_habits",
    "restore",
    "shipped",
]


def fit(
    evidence: Evidence, labels: Labels, coefficients: Coefficients, habits: Habits | None = None
) -> tuple[Model, Prediction]:
    """Learn from the candidates of the fitted tables, starting from coefficients such as the `shipped` ones.

    A shard has no sample, so it is given the `habits` that `learn_habits` found.
    """
    model, prediction = logistic.fit(evidence, labels, coefficients, habits)
    if evidence.tables.options.classifier is None or not len(evidence.i):
        return model, prediction
    return classifiers.fit(evidence, labels, model, prediction)
