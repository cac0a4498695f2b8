"""The ordinary words in a column's name."""

import re
from collections.abc import Hashable

from ._words import tokenize

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def label_words(label: Hashable) -> list[str]:
    """Return the words of "first_name", "firstName" or "Address2"."""
    return tokenize(_WORD_BREAK.sub(" ", str(label)))


def mentions(label: Hashable, words: frozenset[str]) -> bool:
    """Whether a column's name has one of these words."""
    return not words.isdisjoint(label_words(label))
