"""Which pairs are worth comparing: those of the search, of blocks, or of the user."""

from .candidates import broken_rule, candidate_pairs, check_size, copied_records, listed_rows, neighbours, searched_rows
from .pairs import expand
from .shards import Sharding

__all__ = [
    "Sharding",
    "broken_rule",
    "candidate_pairs",
    "check_size",
    "copied_records",
    "expand",
    "listed_rows",
    "neighbours",
    "searched_rows",
]
