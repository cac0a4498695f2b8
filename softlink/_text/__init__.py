"""Normalise, tokenise, and count tokens, once for each distinct string."""

from .bags import Bags, Frequencies, Sets, count_repeats
from .grams import Letters, gram_sets, text_hashes
from .lines import joined_tokens
from .normalize import normalize
from .tokenizer import Tokenizer

__all__ = [
    "Bags",
    "Frequencies",
    "Letters",
    "Sets",
    "Tokenizer",
    "count_repeats",
    "gram_sets",
    "joined_tokens",
    "normalize",
    "text_hashes",
]
