"""Pairs as users name them, by index labels, become pairs of positions, and back."""

from .hints import Hints, gather_hints, given_pairs, recall_hints
from .known import KnownLabels
from .positions import pair_index, positions

__all__ = ["Hints", "KnownLabels", "gather_hints", "given_pairs", "pair_index", "positions", "recall_hints"]
