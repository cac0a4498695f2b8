"""Warnings that the rules are at odds with the labels, or with the table."""

from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd

from .._cluster import ScoredPairs, overruled, own_duplicates
from .._core.arrays import Array
from .._core.pairs import Pairs
from .._core.peers import Peers
from .._core.warn import warn
from .._preprocess import Tables
from .._review.hints import Hints

_PAIRS_SHOWN = 3


def warn_of_overruled(tables: Tables, hints: Hints, left: pd.Index, right: pd.Index) -> None:
    """Name the known matches that break a rule, given the row labels of both tables."""
    for rule, (i, j) in overruled(tables, hints):
        pairs = zip(left[i[:_PAIRS_SHOWN]].tolist(), right[j[:_PAIRS_SHOWN]].tolist(), strict=True)
        more = f" and {len(i) - _PAIRS_SHOWN:,} more" if len(i) > _PAIRS_SHOWN else ""
        warn(
            f"labels has {', '.join(map(str, pairs))}{more} as a match, which breaks {rule}. "
            "The label wins. If that is not meant, correct the label or the rows."
        )


def warn_of_noise(names: list[Hashable]) -> None:
    """Name the fields that are left out because they do not go with the others."""
    warn(
        f"softlink left out {', '.join(map(repr, names))}: rows that are alike in the other columns hardly ever "
        "agree on it. If rows that differ in it are different things, name it in must_agree, "
        "or give it a weight. Otherwise leave it out of on."
    )


def caution_on_own_duplicates(scored: ScoredPairs, score: Callable[[Pairs], Array], peers: Peers) -> str | None:
    """Return a warning if `one_per` keeps apart many rows of one source that are plainly the same."""
    if scored.options.one_per is None or not len(rows := own_duplicates(scored, score, peers)):
        return None
    return (
        f"one_per={scored.options.one_per!r} keeps rows of one source apart, but a source has duplicates of its "
        f"own: {len(rows):,} rows, such as the one at position {np.min(rows)}, repeat another of their source. "
        "Consolidate that source first, or set the column to missing for its rows."
    )
