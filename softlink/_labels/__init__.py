"""Pairs as users name them, by index labels, become pairs of positions, and back."""

from .answers import Answers, known_pairs
from .hints import Hints, gather_hints, given_pairs, recall_hints
from .keys import AUDIT, REVIEW, audit_origin
from .known import KnownLabels, Label, Row
from .positions import pair_index, positions
from .sheets import ANSWER, KEY, Sides, write_keys

__all__ = [
    "ANSWER",
    "AUDIT",
    "KEY",
    "REVIEW",
    "Answers",
    "Hints",
    "KnownLabels",
    "Label",
    "Row",
    "Sides",
    "audit_origin",
    "gather_hints",
    "given_pairs",
    "known_pairs",
    "pair_index",
    "positions",
    "recall_hints",
    "write_keys",
]
