"""Normalise, tokenise, and count tokens, once for each distinct string."""

from .bags import Bags, Frequencies, Sets, count_repeats
from .grams import gram_hashes, gram_sets, text_hashes
from .normalize import normalize
from .tokenizer import Tokenizer

__all__ = [
    "Bags",
    "Frequencies",
    "Sets",
    "Tokenizer",
    "count_repeats",
    "gram_hashes",
    "gram_sets",
    "normalize",
    "text_hashes",
]
