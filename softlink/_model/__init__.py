"""Stage 4: fit and predict. `Evidence` comes in, and a `Model` and its `Prediction` go out.

Nothing outside knows a term or a coefficient.
"""

from .._compare import Evidence
from .._compare.rivals import logit, sigmoid
from .._core.pairs import Exclusive
from . import classifiers, constants, logistic
from .classifiers import ClassifierModel
from .interface import RIVALS, START, Contributions, Json, Labels, Model, Prediction
from .labelled import Correction, Features
from .logistic import LogisticModel, restore
from .posterior import Examples, Posterior, predictive
from .terms import Coefficients, shipped

__all__ = [
    "RIVALS",
    "START",
    "ClassifierModel",
    "Coefficients",
    "Contributions",
    "Correction",
    "Examples",
    "Features",
    "Json",
    "Labels",
    "LogisticModel",
    "Model",
    "Posterior",
    "Prediction",
    "constants",
    "fit",
    "logit",
    "predictive",
    "restore",
    "sigmoid",
]


def fit(
    evidence: Evidence,
    labels: Labels,
    stated: Exclusive | None = None,
    classifier: object = None,
    coefficients: Coefficients | None = None,
) -> tuple[Model, Prediction]:
    """Learn from the candidates of the fitted tables. Return the model, and its probability for each of them.

    `stated` is the relationship that the user asked for, and `classifier` the user's own. Fitting starts from the
    shipped `coefficients`, unless a benchmark passes others.
    """
    model, prediction = logistic.fit(evidence, labels, stated, shipped() if coefficients is None else coefficients)
    if classifier is None or not len(evidence.i):
        return model, prediction
    return classifiers.fit(evidence, labels, stated, classifier, model, prediction)
