"""What the user says about particular pairs of rows."""

from dataclasses import dataclass

import pandas as pd

from .._api.options import Options
from .._core.arrays import Array
from .._core.pairs import Pairs
from .answers import known_pairs
from .known_labels import KnownLabels
from .positions import positions
from .sheets import Sides


@dataclass(frozen=True)
class Hints:
    """Pairs of rows, by position: the candidates, if they are given, and the labelled pairs with their answers."""

    given: Pairs | None
    labelled: Pairs
    match: Array


def gather_hints(options: Options, left: pd.DataFrame, right: pd.DataFrame | None, labels: object = None) -> Hints:
    """Find the rows of the user's candidates and labels."""
    answers = known_pairs("labels", labels, Sides.of(options, left, right))
    return Hints(given_pairs(options, left, right), answers.rows, answers.match)


def recall_hints(
    options: Options, left: pd.DataFrame, right: pd.DataFrame | None, known: KnownLabels, expected: bool = False
) -> Hints:
    """The same for labels that were given earlier. Warn of those whose rows are absent, if all are `expected`."""
    i, j, match = known.find(options, left, right, expected)
    return Hints(given_pairs(options, left, right), (i, j), match)


def given_pairs(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> Pairs | None:
    """Return the rows of the user's own candidates, if there are any."""
    if options.given is None:
        return None
    pairs, tables = options.given, [left] if right is None else [left, right]
    if not isinstance(pairs, pd.MultiIndex):
        # Indexers demand unique labels, so they see positions.
        tables = [table.reset_index(drop=True) for table in tables]
        pairs = pairs.index(*tables)
    return positions("candidates", pairs, tables[0].index, tables[-1].index)
