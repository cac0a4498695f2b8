"""Learn from known pairs: a correction to the label-free log odds.

It starts from no change and moves only as far as the labels push it, so a handful of them is safe.
"""

from dataclasses import dataclass

import numpy as np

from .._runtime.arrays import Array
from .model import Contest, Terms
from .rivals import sigmoid

# How far a term's coefficient is expected to move: the model's own terms little, a column's more.
_LEEWAY, _COLUMN_LEEWAY = 0.25, 1.0


@dataclass(frozen=True)
class Known:
    """Where the labelled pairs are among the candidates, and whether each is a match."""

    at: Array
    match: Array

    @classmethod
    def none(cls) -> "Known":
        """Return no labels."""
        return cls(np.empty(0, np.int64), np.empty(0, bool))


def label_terms(contest: Contest, known: Known) -> Terms:
    """Yield terms that only labels can put a price on."""
    for at, similarities in enumerate(contest.evidence.similarities):
        yield f"column {at} similarity", np.clip(np.nan_to_num(similarities - 0.5), -0.5, 0.5)
        yield f"column {at} missing", np.isnan(similarities)
    settled = np.zeros(contest.size)
    settled[known.at[known.match]] = 1
    # A pair's own label is left out, or it would predict itself.
    taken = contest.graph.total(settled)[contest.graph.ends] > settled
    yield "left rival known", 2 * taken[0]
    yield "right rival known", 2 * taken[1]


def learn_correction(terms: Terms, logits: Array, known: Known) -> dict[str, float]:
    """Fit a ridge logistic regression on top of `logits`; scikit-learn takes no such offset."""
    from scipy.optimize import minimize

    columns = {name: values[known.at] for name, values in terms if isinstance(values, np.ndarray)}
    features = np.column_stack([np.ones(len(known.at)), *columns.values()])
    names = ["constant", *columns]
    penalties = np.array([_COLUMN_LEEWAY if name.startswith("column") else _LEEWAY for name in names]) ** -2

    def loss(coefficients: Array) -> tuple[float, Array]:
        odds = logits[known.at] + features @ coefficients
        cost = (np.logaddexp(0, odds) - known.match * odds).sum() + penalties @ coefficients**2 / 2
        return float(cost), features.T @ (sigmoid(odds) - known.match) + penalties * coefficients

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.round(4).tolist(), strict=True))
