"""The ordinary words in a column's heading."""

import re
from collections.abc import Hashable
from functools import cache

from ._lists import word_set
from ._words import tokenize

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def label_words(label: Hashable) -> set[str]:
    """Return the words of "first_name", "firstName" or "Address2"."""
    return set(tokenize(_WORD_BREAK.sub(" ", str(label))))


@cache
def headings(kind: str) -> frozenset[str]:
    """Return the words by which people name columns of some kind, such as "dates"."""
    return word_set("headings", kind)


def mentions(label: Hashable, kind: str) -> bool:
    """Whether a column's heading has one of those words."""
    return not headings(kind).isdisjoint(label_words(label))


def names_a_part(label: Hashable) -> bool:
    """Whether a column's heading says that it holds first, middle or last names."""
    words = label_words(label)
    # "first" alone is a name, and so is "buyer_first_name", but "last_seen" is not.
    is_of_a_name = words <= headings("name_parts") or bool(words & {"name", "names"})
    return mentions(label, "whole_name_parts") or (mentions(label, "name_parts") and is_of_a_name)
