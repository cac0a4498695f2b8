"""Pairs for a person to answer, so that the model can learn from them."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._cluster import Links, example_rows
from .._core.arrays import Array
from .._core.checks import check_integer
from .._core.labels import GIVEN
from .._core.pairs import SIDES, Pairs, pair_keys
from .._core.select import column_names, pick
from .._review.explain_wording import row_described
from .._review.questions import best_rivals
from .._review.sheets import ANSWER, KEY, write_keys
from .fit import Fit
from .frames import pairs_frame, unused

ExtraColumns = Hashable | list[Hashable] | None

_MOST_QUESTIONS = 1_000_000  # About as many as a sheet holds.


def review(fit: Fit, n: int, columns: ExtraColumns) -> pd.DataFrame:
    """Return the pairs most worth labelling, with the decision on each and its best rival."""
    at = fit.learner.best(question_count(n, len(fit.linkage.scored.pairs.i)))
    pairs = example_rows(fit.linkage.scored, at)
    table = side_by_side(fit, pairs, columns).assign(linked=_joined(fit, pairs), **_rivals(fit, at))
    if fit.importance is not None:
        table["at_stake"] = fit.learner.stakes_of(at)
    return with_questions(fit, table, (pairs.i, pairs.j), GIVEN)


def question_count(n: int, available: int) -> int:
    """Return how many of the `available` pairs to ask about, and refuse more than anybody could answer."""
    count = min(check_integer("n", n), available)
    if count > _MOST_QUESTIONS:
        raise ValueError(
            f"n={n} asks about {count:,} pairs; the limit is {_MOST_QUESTIONS:,}. Ask for fewer: a few hundred will do."
        )
    return count


def side_by_side(fit: Fit, pairs: Links, columns: ExtraColumns) -> pd.DataFrame:
    """Return pairs in the form of `match`, followed by other columns from whichever tables have them."""
    shown, tables = pairs_frame(fit.on(), pairs), (fit.left, fit.reference)
    for name in [] if columns is None else column_names("columns", columns):
        holders = [side for side, table in enumerate(tables) if name in table.columns or name in table.index.names]
        for side in holders or [0]:  # If neither has it, `pick` says so.
            if not any(name in field.columns for field in fit.spec.fields[side]):
                values = pick(tables[side], name, "columns", SIDES[side]).take(pairs[side])
                shown[unused(f"{name}_{SIDES[side]}", shown.columns)] = values.set_axis(shown.index)
    return shown


def with_questions(fit: Fit, table: pd.DataFrame, rows: Pairs, origin: str) -> pd.DataFrame:
    """Add each pair's key, and an empty column for the answers."""
    keys = write_keys([origin] * len(table), rows, fit.sides)
    return table.assign(**{KEY: keys, ANSWER: pd.array([None] * len(table), "boolean")})


def _joined(fit: Fit, pairs: Links) -> Array:
    linkage = fit.linkage
    if linkage.scored.gives_clusters:
        return np.asarray(linkage.clusters[pairs.i] == linkage.clusters[pairs.j])
    return np.isin(pair_keys(pairs.i, pairs.j), pair_keys(linkage.links.i, linkage.links.j))


def _rivals(fit: Fit, at: Array) -> dict[str, Array]:
    """Describe the row that competes best with one of each pair's two, and give its probability."""
    scored = fit.linkage.scored
    best, side = best_rivals(scored, at)
    contested = np.flatnonzero(best >= 0)
    rivals = example_rows(scored, best[contested])
    texts, probability = np.full(len(at), None, object), np.full(len(at), np.nan)
    result = fit.on()
    for place, end, *rows in zip(contested, side[contested], rivals.i, rivals.j, strict=True):
        texts[place] = row_described(result, end, rows[end])
    probability[contested] = rivals.probability
    return {"rival": texts, "rival_probability": probability}
