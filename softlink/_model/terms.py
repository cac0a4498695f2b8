"""The terms of the model, each declared once, and their coefficients.

The model is four weighted sums. `WEIGHT` judges a pair by itself. `FIRST_GUESS` adds one record's other candidates,
and `MULTI_MATCH` says how usual a second partner is; both serve to measure the tables. `LOG_ODDS` decides.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.arrays import Array

Terms: TypeAlias = dict[str, Array]
Coefficients: TypeAlias = dict[str, dict[str, float]]  # By sum, then by term.

WEIGHT, FIRST_GUESS, MULTI_MATCH, LOG_ODDS = "match weight", "first guess", "multi-match rate", "log odds"
CONSTANT = "constant"

# What a term is about, which is how an explanation groups it.
ALIKE, DIFFERENT, SIMILARITY, ODDS = "words alike", "words that differ", "similarity", "field odds"
PAIR, OTHERS, TABLES = "the pair's weight", "other pairs", "the tables"


class Term(NamedTuple):
    """What a term is about, and the sign that its coefficient must have."""

    group: str
    sign: int


PAIR_TERMS = {  # See match_weight.py.
    "trigram containment": Term(ALIKE, +1),
    "fuller cover": Term(ALIKE, +1),
    "telling cover": Term(ALIKE, +1),
    "lesser cover": Term(ALIKE, +1),
    "twins": Term(ALIKE, +1),
    "short forms": Term(ALIKE, +1),
    "shared marker": Term(ALIKE, +1),
    "worst loss": Term(DIFFERENT, -1),
    "both leads lost": Term(DIFFERENT, -1),
    "only markers clash": Term(DIFFERENT, -1),
    "best field": Term(SIMILARITY, +1),
    "field odds": Term(ODDS, +1),
    "figures agree": Term(ODDS, +1),
    "figures disagree": Term(ODDS, -1),
}
TERMS = PAIR_TERMS | {
    # See log_odds.py.
    "weight": Term(PAIR, +1),
    "weakness": Term(PAIR, -1),
    "beyond decoys": Term(PAIR, +1),
    "shortfall": Term(PAIR, -1),
    "margin": Term(PAIR, +1),
    "gap": Term(PAIR, +1),
    "cover": Term(ALIKE, +1),
    "shared rarity": Term(ALIKE, +1),
    "same words": Term(ALIKE, +1),
    "rivals' odds": Term(OTHERS, -1),
    "common neighbours": Term(OTHERS, +1),
    "partner rate": Term(TABLES, +1),
    "looseness": Term(TABLES, +1),
    "table size": Term(TABLES, -1),
    # See profile.py.
    "second partners": Term(TABLES, +1),
    "transitivity": Term(TABLES, +1),
}


def weighted_sum(terms: Terms, coefficients: Mapping[str, float]) -> Array:
    """Add up the terms. Each must have a coefficient, and each coefficient a term."""
    if strays := terms.keys() ^ coefficients.keys() - {CONSTANT}:
        raise ValueError(f"The coefficients do not fit the terms {sorted(strays)}. Run benchmarks/refit.py.")
    total = np.full(np.broadcast_shapes(*map(np.shape, terms.values())), coefficients[CONSTANT], np.float32)
    for name, values in terms.items():
        total += np.float32(coefficients[name]) * values
    return total


def damped(values: Array) -> Array:
    """Shrink large log odds, which overstate: clues are seldom independent."""
    return np.asarray(np.arcsinh(values / 2), np.float32)


@cache
def shipped() -> Coefficients:
    """Return the coefficients that benchmarks/refit.py wrote."""
    return dict(json.loads(resources.files(__package__).joinpath("coefficients.json").read_text("utf-8")))
