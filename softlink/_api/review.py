"""Pairs for a person to label."""

import pandas as pd

from .._pipeline import Fit
from .._resolve import doubtful
from .._runtime.checks import check_integer
from .frames import pairs_frame


def review(fit: Fit, n: int) -> pd.DataFrame:
    """Return the pairs most worth labelling, with an empty column for the answers."""
    pairs = pairs_frame(fit.on(), doubtful(fit.linkage.scored, check_integer("n", n)))
    return pairs.assign(match=pd.array([None] * len(pairs), "boolean"))
