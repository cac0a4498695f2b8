"""How much each token counts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.bags import Frequencies
from .._core.checks import check_choice, check_flag, check_number


@dataclass(frozen=True)
class Idf:
    """Inverse document frequency: rare tokens count for more.

    Parameters
    ----------
    smooth : bool, default True
        Use ``log(1 + N / df)``. The plain ``log(N / df)`` is 0 for a token that is in every row.
    base : float, default e
        The base of the logarithm.

    Examples
    --------
    >>> from softlink.measures import TfIdf
    >>> plain = TfIdf(weights=Idf(smooth=False, base=10)).fit(["gold truck", "gold", "silver"])
    >>> plain.vocabulary_["weight"].round(3).to_dict()
    {'gold': 0.176, 'silver': 0.477, 'truck': 0.477}
    """

    smooth: bool = True
    base: float = math.e

    def __post_init__(self) -> None:
        check_flag("smooth", self.smooth)
        if check_number("base", self.base) <= 1:
            raise ValueError(f"base={self.base!r} must be above 1.")


Weights: TypeAlias = Idf | dict[str, float] | None


def as_weights(weights: Any) -> Weights:
    """Resolve the `weights` argument of a measure."""
    if weights is None or isinstance(weights, Idf):
        return weights
    if isinstance(weights, Mapping | pd.Series):
        return {str(token): check_number(f"weights[{token!r}]", value) for token, value in weights.items()}
    check_choice("weights", weights, ["idf"])
    return Idf()


def token_weights(weights: Weights, tokens: list[str], frequencies: Frequencies) -> Array:
    """Return the weight of each token."""
    if isinstance(weights, Idf):
        ratio = max(frequencies.rows, 1) / frequencies.lookup(tokens)
        idf: Array = np.log(ratio + weights.smooth) / math.log(weights.base)
        return idf
    return np.array([weights.get(token, 1.0) for token in tokens]) if weights else np.ones(len(tokens))
