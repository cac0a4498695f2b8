"""A random sample for a person to answer, and the accuracy that the answers show."""

from html import escape
from textwrap import fill

import numpy as np
import pandas as pd

from .._cluster import Links
from .._core.checks import check_type, warn
from .._core.pairs import pair_keys
from .._driver.fit import Fit
from .._labels.answers import Answers, known_pairs
from .._labels.keys import AUDIT, audit_origin
from .._labels.sheets import KEY
from .._results.questions import ExtraColumns, question_count, side_by_side, with_questions
from .sample import Interval, Strata, Tally, population, precision_and_recall

_NOTABLE = 0.05  # An assumption that lifts the lower limit of recall by so much deserves a word.


class Accuracy(pd.DataFrame):  # type: ignore[misc]
    """A DataFrame that is shown with the `note` in its `attrs`."""

    def __repr__(self) -> str:
        return f"{self.round(3)!r}\n\n{fill(self.attrs['note'], 100)}"

    def _repr_html_(self) -> str:
        return f'{self.round(3).to_html()}<p style="max-width:46em">{escape(self.attrs["note"])}</p>'


def audit(fit: Fit, n: int, seed: int | None, columns: ExtraColumns) -> pd.DataFrame:
    """Return a stratified random sample of pairs, with nothing that shows the model's opinion."""
    check_type("seed", seed, int | np.integer | None, "a whole number")
    if seed is not None and seed < 0:
        raise ValueError(f"seed={seed} must be at least 0.")
    strata = Strata(population(fit.linkage))
    i, j = strata.draw(question_count(n, int(strata.sizes.sum())), np.random.default_rng(seed))
    unscored = np.zeros(len(i))
    table = side_by_side(fit, Links(i, j, unscored, unscored), columns).drop(columns=["score", "probability"])
    return with_questions(fit, table, (i, j), _origin(fit, strata))


def accuracy(fit: Fit, given: pd.DataFrame) -> pd.DataFrame:
    """Return precision and recall, with their intervals."""
    check_type("answers", given, pd.DataFrame, "the whole table from Linker.audit, with its answers")
    answers = known_pairs("answers", given, fit.sides())
    _check_random(answers)
    strata = Strata(population(fit.linkage))
    if answers.origins != {_origin(fit, strata)}:
        _warn_of_another_result(fit, answers)
    joined, apart = strata.tally(answers.labelled.rows, answers.labelled.match)
    precision, recall = precision_and_recall(joined, apart)
    table = Accuracy([precision, recall], ["precision", "recall"], Interval._fields)
    table.attrs["note"] = _note(fit, joined, apart, recall)
    return table


def _origin(fit: Fit, strata: Strata) -> str:
    """Stamp a sample with the strata that it was drawn from, which any change to the result will shift."""
    return audit_origin(f"{strata.sizes.tolist()} {len(fit.said.match)}")


def _check_random(answers: Answers) -> None:
    if any(origin and not origin.startswith(AUDIT) for origin in answers.origins):
        raise ValueError(
            "answers holds pairs from review or teach, whose choice of doubtful ones is not random, so they cannot "
            "measure accuracy. Pass them as labels=, and answer a sample from audit instead."
        )
    if not all(origin and origin.startswith(AUDIT) for origin in answers.origins):
        raise ValueError(
            f"answers holds pairs with no {KEY}, so they may not be a random sample. "
            f"Pass the table from audit, with its {KEY} column."
        )
    if not len(answers.labelled.match):
        raise ValueError("answers has no answer about these tables. Fill its match column with yes and no.")


def _warn_of_another_result(fit: Fit, answers: Answers) -> None:
    labelled = np.isin(pair_keys(*answers.labelled.rows), pair_keys(*fit.said.rows)).sum()
    if labelled:
        cause = f"{labelled:,} of these answers were also used as labels, so the figures flatter the result."
    else:
        cause = "These pairs were drawn from another result, so the intervals may not hold for this one."
    warn(f"{cause} Draw a new sample with audit.")


def _note(fit: Fit, joined: Tally, apart: Tally, recall: Interval) -> str:
    of_clusters = fit.scored.gives_clusters
    kind, rest = ("pairs within clusters", "pairs across them") if of_clusters else ("links", "other candidates")
    note = (
        f"95% intervals, from answers on {joined.answers.sum():,} of the {joined.pairs.sum():,} {kind} "
        f"and {apart.answers.sum():,} of the {apart.pairs.sum():,} {rest}. "
        "Pairs that the search never found lie outside this audit"
        f"{', unless their clusters nearly merged' if of_clusters else ''}: recall over all pairs may be lower."
    )
    _, wary = precision_and_recall(joined, apart, trusts_model=False)
    if recall.low - wary.low > _NOTABLE:
        note += (
            " Its lower limit takes the unlikely pairs, among which the answers found no match, to be nearly as "
            f"unlikely as the model says. Without that assumption it is {wary.low:.3f}."
        )
    return note
