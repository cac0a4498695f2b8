"""The explanation of a pair, as users get it."""

from collections.abc import Hashable
from typing import ClassVar

import pandas as pd

from .._core.work import Work
from .._review.explain_account import account
from .._review.result import Result
from . import views
from .frames import pairs_frame


class Explanation(pd.DataFrame):  # type: ignore[misc]
    """Why a pair is, or is not, a link.

    It is shown as a verdict, the two rows' values with what they share and where they differ, a waterfall
    of the evidence, and the best rivals.

    It is also a DataFrame that takes the score apart, with one row for each token: the `column` and `side`
    of each `token`, the token that it `met` best and their `affinity`, its rarity `weight`, its `share` of
    the score, and whether it was `left_over`. The shares add up to the score. A column compared by another
    measure than soft cardinality has one row. Between cells of more than about 500 words each, `met` is the
    best of the tokens that start or end most like it; the shares are still exact.

    Attributes
    ----------
    verdict : str
        One sentence: the outcome, and its main reason.
    pair : tuple
        The two row labels.
    score, probability, cutoff : float
        For a pair that was no candidate, what they would have been.
    linked : bool
        Whether `match` returns the pair.
    same_cluster : bool or None
        Whether `dedupe` gives the two rows one id. None if the result has no clusters.
    lost_at : str or None
        If not, why: "blocking", "rule", "search", "probability", "rival", "label" or "missing".
    parts : DataFrame
        Each field's values, similarity, `weight` in the score and log odds, then
        the other parts of the log odds.
    rivals : DataFrame
        The best other candidates of the two rows.
    affinities : dict of DataFrame
        For each column, the affinities between the first 40 tokens of each side.

    Examples
    --------
    >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["Oak Mills"]})
    >>> why = left.softcard.explain(right, on="name", pair=(0, 0))
    >>> why["met"].tolist(), bool(round(why["share"].sum() - why.score, 9) == 0)
    (['oak', 'mills', 'oak', 'mill'], True)
    """

    _metadata: ClassVar = [
        "verdict",
        "pair",
        "score",
        "probability",
        "cutoff",
        "linked",
        "same_cluster",
        "lost_at",
        "parts",
        "rivals",
        "affinities",
        "_text",
        "_html",
    ]

    @classmethod
    def _of(cls, result: Result, pair: tuple[Hashable, Hashable], work: Work) -> "Explanation":
        found = account(result, pair, work)
        facts = vars(found) | {"linked": found.lost_at is None, "rivals": pairs_frame(result, found.rivals)}
        facts |= {"_text": views.as_text(found), "_html": views.as_html(found)}
        explanation = cls(found.tokens)
        for name in cls._metadata:
            setattr(explanation, name, facts[name])
        return explanation

    def __repr__(self) -> str:
        return str(self._text)

    def _repr_html_(self) -> str:
        return str(self._html)
