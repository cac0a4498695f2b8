"""Stage 4: which pairs are worth comparing, as pairs of positions."""

from .keys import KeyCounts, gram_length, probe_sets, trigram_sets
from .pairs import (
    Pairs,
    all_pairs,
    block_pairs,
    check_blocks,
    check_pair_count,
    distinct_pairs,
    expand,
    pair_keys,
)
from .search import Searchable, best_of, nearest

__all__ = [
    "KeyCounts",
    "Pairs",
    "Searchable",
    "all_pairs",
    "best_of",
    "block_pairs",
    "check_blocks",
    "check_pair_count",
    "distinct_pairs",
    "expand",
    "gram_length",
    "nearest",
    "pair_keys",
    "probe_sets",
    "trigram_sets",
]
