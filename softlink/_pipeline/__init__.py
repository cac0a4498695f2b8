"""Calls the stages in order."""

from .feature import FieldFeature
from .fit import Fit, Result, run
from .linkage import Linkage, examine, examine_lookup, judge, link, rejudge
from .similarities import Comparison, compare, search_rows

__all__ = [
    "Comparison",
    "FieldFeature",
    "Fit",
    "Linkage",
    "Result",
    "compare",
    "examine",
    "examine_lookup",
    "judge",
    "link",
    "rejudge",
    "run",
    "search_rows",
]
