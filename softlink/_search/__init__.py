"""Stage 2: choose the pairs worth comparing. `Tables` come in, and pairs of records go out."""

from .candidates import (
    Blocking,
    CandidateSource,
    broken_rule,
    candidate_pairs,
    check_size,
    copied_records,
    expand,
    listed_rows,
    misses_many,
    neighbours,
    pairs_beyond,
    same_pairs,
    searched_rows,
    wider_search,
)

__all__ = [
    "Blocking",
    "CandidateSource",
    "broken_rule",
    "candidate_pairs",
    "check_size",
    "copied_records",
    "expand",
    "listed_rows",
    "misses_many",
    "neighbours",
    "pairs_beyond",
    "same_pairs",
    "searched_rows",
    "wider_search",
]
