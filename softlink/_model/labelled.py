"""Learn from known pairs: a correction to the label-free log odds.

It starts from no change and moves only as far as the labels push it, so a handful of them is safe.
"""

import numpy as np

from .._evidence.rivals import sigmoid
from .._runtime.arrays import Array
from .features import PairFeatures, Terms
from .interface import Labels
from .terms import FIELD_LEEWAY, TERMS, field_terms


def label_terms(pairs: PairFeatures, labels: Labels) -> Terms:
    """Yield terms that only labels can put a price on."""
    for at, similarities in enumerate(pairs.evidence.similarities):
        similarity, missing = field_terms(at)
        yield similarity, np.clip(np.nan_to_num(similarities - 0.5), -0.5, 0.5)
        yield missing, np.isnan(similarities)
    settled = np.zeros(pairs.size)
    settled[labels.at[labels.match]] = 1
    # A pair's own label is left out, or it would predict itself.
    taken = pairs.graph.total(settled)[pairs.graph.ends] > settled
    yield "left rival known", 2 * taken[0]
    yield "right rival known", 2 * taken[1]


def learn_correction(terms: Terms, logits: Array, labels: Labels) -> dict[str, float]:
    """Fit a ridge logistic regression on top of `logits`; scikit-learn takes no such offset."""
    from scipy.optimize import minimize

    columns = {name: values[labels.at] for name, values in terms if isinstance(values, np.ndarray)}
    features = np.column_stack([np.ones(len(labels.at)), *columns.values()])
    names = ["constant", *columns]
    penalties = np.array([TERMS[name].leeway if name in TERMS else FIELD_LEEWAY for name in names]) ** -2

    def loss(coefficients: Array) -> tuple[float, Array]:
        odds = logits[labels.at] + features @ coefficients
        cost = (np.logaddexp(0, odds) - labels.match * odds).sum() + penalties @ coefficients**2 / 2
        return float(cost), features.T @ (sigmoid(odds) - labels.match) + penalties * coefficients

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.round(4).tolist(), strict=True))
