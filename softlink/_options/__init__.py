"""The keywords of the table methods: listed, parsed and checked here, and nowhere else."""

from .keywords import DEFAULTS, Columns, Comparing, Linking, spelled_out
from .options import EXCLUSIVE, SIDES, Exclusive, Options
from .parse import parse

__all__ = [
    "DEFAULTS",
    "EXCLUSIVE",
    "SIDES",
    "Columns",
    "Comparing",
    "Exclusive",
    "Linking",
    "Options",
    "parse",
    "spelled_out",
]
