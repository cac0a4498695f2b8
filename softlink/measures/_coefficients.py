"""From |A|, |B| and |A∩B| to a score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array
from .._core.checks import check_choice, check_number


@dataclass(frozen=True)
class Tversky:
    """The coefficient ``|A∩B| / (|A∩B| + alpha |A−B| + beta |B−A|)``, with A on the left.

    Parameters
    ----------
    alpha, beta : float, default 0.5
        The cost of what only the left, and only the right, text has. Unequal costs make it asymmetric.

    Examples
    --------
    >>> import softlink
    >>> contained = softlink.SoftCardinality(weights=None, coefficient=Tversky(alpha=1, beta=0))
    >>> softlink.similarity("Oak", "Oak Mill", measure=contained)
    1.0
    """

    alpha: float = 0.5
    beta: float = 0.5

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha)
        check_number("beta", self.beta)

    def _scale(self, left: Array, right: Array, shared: Array) -> Array:
        scale: Array = shared + self.alpha * (left - shared) + self.beta * (right - shared)
        return scale


# Each coefficient is |A∩B| over one of these.
SCALES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "cosine": lambda left, right, shared: np.sqrt(left * right),
    "jaccard": lambda left, right, shared: left + right - shared,
    "dice": lambda left, right, shared: (left + right) / 2,
    "overlap": lambda left, right, shared: np.minimum(left, right),
    "containment": lambda left, right, shared: np.minimum(left, right),
}


def check_coefficient(coefficient: object) -> None:
    """Refuse anything but a known name or a `Tversky`."""
    if not isinstance(coefficient, Tversky):
        check_choice("coefficient", coefficient, SCALES)


def resemblance(coefficient: str | Tversky, left: Array, right: Array, shared: Array) -> Array:
    """Apply a coefficient; nothing over nothing is 0."""
    scale = coefficient._scale if isinstance(coefficient, Tversky) else SCALES[coefficient]
    return ratio(shared, scale(left, right, shared))


def ratio(part: Array, whole: Array) -> Array:
    """Divide, giving 0 where `whole` is 0."""
    result: Array = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    return result
