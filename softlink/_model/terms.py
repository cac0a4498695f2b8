"""The terms of the model, each declared once, and their coefficients.

The model is a few weighted sums. `STRENGTH` weighs a pair by itself. The others start from the
strengths of a record's candidates: `CHOICE` for one record alone, then `TWO_TABLES`, or
`FIRST_GUESS` and `ONE_TABLE`. The two of `SHARING` say how usual a second partner is.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.arrays import Array, blockwise
from .interface import RIVALS, START

Terms: TypeAlias = dict[str, Array]
Coefficients: TypeAlias = dict[str, dict[str, float]]  # By sum, then by term.

STRENGTH, CHOICE, TWO_TABLES, FIRST_GUESS, ONE_TABLE = "strength", "choice", "two tables", "first guess", "one table"
SHARING = "chooser's sharing", "other table's sharing"
CONSTANT = "constant"

# The groups of terms. An explanation spreads the first five over the fields, and shows the last two by name.
ALIKE, DIFFERENT, SIMILARITY, ODDS, PAIR = "words alike", "words that differ", "similarity", "field odds", "the pair"
TABLES = START


class Term(NamedTuple):
    """The group in which a term is explained, and the sign that its coefficient must have, if any."""

    group: str
    sign: int
    repeats: str | None = None  # The term of a pair by itself of which this one is a multiple.


# A pair by itself: see strength.py.
PAIR_TERMS = {
    "trigram cosine": Term(ALIKE, +1),
    "trigram containment": Term(ALIKE, +1),
    "fuller cover": Term(ALIKE, +1),
    "telling cover": Term(ALIKE, +1),
    "lesser cover": Term(ALIKE, +1),
    "all words met": Term(ALIKE, +1),
    "twins": Term(ALIKE, +1),
    "short forms": Term(ALIKE, +1),
    "shared marker": Term(ALIKE, +1),
    "equal": Term(ALIKE, +1),
    "worst loss": Term(DIFFERENT, -1),
    "both leads lost": Term(DIFFERENT, -1),
    "a lead lost": Term(DIFFERENT, -1),
    "marker clash": Term(DIFFERENT, -1),
    "only markers clash": Term(DIFFERENT, -1),
    "sequels": Term(DIFFERENT, -1),
    "siblings": Term(DIFFERENT, -1),
    "score": Term(SIMILARITY, +1),
    "best field": Term(SIMILARITY, +1),
    "field odds": Term(ODDS, +1),
    "figures agree": Term(ODDS, +1),
    "figures disagree": Term(ODDS, -1),
    "namesakes": Term(ODDS, -1),
}
REPEATED = "fuller cover", "siblings", "namesakes"  # These count again among the rivals.
TERMS = PAIR_TERMS | {
    CONSTANT: Term(TABLES, 0),
    # A pair among its rivals: see choice.py, two_tables.py and one_table.py.
    "strength": Term(PAIR, +1),
    "unrivalled strength": Term(PAIR, +1),
    "lead": Term(RIVALS, +1),
    "behind": Term(RIVALS, -1),
    "other lead": Term(RIVALS, +1),
    "above the rest": Term(RIVALS, +1),
    "rivals' odds": Term(RIVALS, -1),
    "siblings among few": Term(DIFFERENT, -1, repeats="siblings"),
    "namesakes among few": Term(ODDS, -1, repeats="namesakes"),
    "outlier": Term(RIVALS, -1),
    "beyond decoys": Term(RIVALS, +1),
    "mutual lead": Term(RIVALS, +1),
    "lone twins": Term(RIVALS, +1),
    "lead among few": Term(RIVALS, -1),
    "twins among few": Term(RIVALS, +1),
    "cliff": Term(RIVALS, +1),
    "lead over strangers": Term(RIVALS, +1),
    "behind the best": Term(RIVALS, -1),
    "common neighbours": Term(RIVALS, +1),
    "separate neighbours": Term(RIVALS, -1),
    "partner rate": Term(TABLES, +1),
    "several partners": Term(TABLES, +1),
    "sure duplicates": Term(TABLES, +1),
    "partners per record": Term(TABLES, +1),
    # A whole table: see two_tables.py.
    "strong seconds": Term(TABLES, +1),
    "twin seconds": Term(TABLES, +1),
    "rate among outbid": Term(TABLES, +1),
    "share of outbid": Term(TABLES, +1),
}


def weighted_sum(terms: Terms, coefficients: Mapping[str, float]) -> Array:
    """Add up the terms. Each must have a coefficient, and each coefficient a term."""
    if strays := terms.keys() ^ coefficients.keys() - {CONSTANT}:
        raise ValueError(f"The coefficients do not fit the terms {sorted(strays)}. Run benchmarks/refit.py.")
    total = np.full(np.broadcast_shapes(*map(np.shape, terms.values())), coefficients[CONSTANT], np.float32)
    for name, values in terms.items():
        total += np.float32(coefficients[name]) * values
    return total


@blockwise
def tamed(values: Array) -> Array:
    """Leave small log odds as they are and damp large ones, which overstate: clues are seldom independent."""
    return np.asarray(np.arcsinh(values / 2), np.float32)


@cache
def shipped() -> Coefficients:
    """Return the coefficients that benchmarks/refit.py wrote."""
    return dict(json.loads(resources.files(__package__).joinpath("coefficients.json").read_text("utf-8")))
