"""Measures by name."""

from collections.abc import Callable

from .._core.checks import check_choice
from .._core.spelling import Kind
from .._core.tokenizer import Tokenizer
from ._affinities import Magnitude
from ._baselines import SoftTfIdf, WholeString
from ._measure import Measure
from ._soft import SoftCardinality
from ._tfidf import TfIdf

NAMED: dict[str, Callable[[], Measure]] = {
    "sc1": lambda: SoftCardinality(p=1, weights=None),
    "sc2": lambda: SoftCardinality(p=2, weights=None),
    "sc3": SoftCardinality,
    "bigrams": WholeString,
    "cosine": lambda: TfIdf(tf="binary", weights=None),
    "tfidf": TfIdf,
    "soft_tfidf": SoftTfIdf,
    "levenshtein": lambda: WholeString("levenshtein"),
    "jaro_winkler": lambda: WholeString("jaro_winkler"),
    "digits": lambda: WholeString("osa"),
    "amount": lambda: WholeString(Magnitude(), Tokenizer(split=keep_figures)),
}


def keep_figures(text: str) -> list[str]:
    """Keep a number whole, sign and decimal point included. A cell with no digit is missing."""
    return [text.strip()] if any(map(str.isdigit, text)) else []


def default_measure(kind: Kind) -> str:
    """Return the name of the measure for a column of which nothing is known but how it is spelled."""
    return "sc3" if kind == "text" else kind


def as_measure(measure: str | Measure) -> Measure:
    """Resolve a `measure` argument."""
    return measure if isinstance(measure, Measure) else NAMED[check_choice("measure", measure, NAMED)]()
