"""Which pairs are worth comparing: those of the search, of blocks, or of the user."""

from .choose import candidate_pairs, check_size, listed_rows, neighbours, searched_rows
from .pairs import expand

__all__ = ["candidate_pairs", "check_size", "expand", "listed_rows", "neighbours", "searched_rows"]
