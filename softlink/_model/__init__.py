"""Evidence becomes probabilities. Nothing outside knows a term or a coefficient."""

from .._evidence import Evidence
from .._options import Options
from . import classifiers, logistic
from .interface import START, Contributions, Json, Labels, Model
from .logistic import restore
from .terms import Coefficients, shipped

__all__ = ["START", "Coefficients", "Contributions", "Json", "Labels", "Model", "fit", "restore", "shipped"]


def fit(evidence: Evidence, labels: Labels, options: Options, coefficients: Coefficients) -> Model:
    """Learn from the candidates of the fitted tables, starting from coefficients such as the `shipped` ones."""
    model = logistic.fit(evidence, labels, options, coefficients)
    if options.classifier is None or not len(evidence.i):
        return model
    return classifiers.fit(evidence, labels, options, model)
