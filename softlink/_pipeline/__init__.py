"""Calls the stages in order."""

from .feature import FieldFeature
from .fit import Fit, Result, run
from .linkage import Linkage, examine, examine_lookup, judge, link, rejudge
from .similarities import Comparison, compare, search_rows
from .spread import SpreadLinkage, link_spread

__all__ = [
    "Comparison",
    "FieldFeature",
    "Fit",
    "Linkage",
    "Result",
    "SpreadLinkage",
    "compare",
    "examine",
    "examine_lookup",
    "judge",
    "link",
    "link_spread",
    "rejudge",
    "run",
    "search_rows",
]
