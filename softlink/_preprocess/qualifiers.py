"""Qualifiers: words that make another thing of a name, as "Youth" does of a club's and "Remix" of a song's.

A table without duplicates shows them. It lists the name with the word, and again without it.
"""

import numpy as np

from .._core.arrays import Array, distinct, owners
from .._core.hashes import locate_hashes
from ..fields import Role
from ..fields._fitted import FittedField
from .text import RecordText

_FEWEST, _LEAST_SHARE = 2, 0.5  # So many of the names with a word must also be there without it.
# A table is taken to have no duplicates if this share of its rows have a name of their own. And qualifiers must be the
# rule where a name is there with one word less, since in a messy table any word may come and go.
_CLEAN, _EXPLAINED = 0.95, 0.8


def qualifiers(text: RecordText, fields: list[FittedField], copies: Array) -> Array:
    """Return the `keys` of the qualifiers in a table's first field of names, given the copies of each record."""
    name = next((at for at, one in enumerate(fields) if one.kind.holds == "name" and one.in_text), -1)
    is_counted = ((text.fields == name) & (text.roles != Role.FILLER))[text.ids]
    words, records = text.ids[is_counted], owners(text.lengths)[is_counted]
    names = np.zeros(len(copies), np.uint64)
    np.add.at(names, records, text.hashes[words])
    known = distinct(names[names != 0])
    if not len(known) or len(known) < _CLEAN * copies[names != 0].sum():
        return text.keys[:0]
    is_added = locate_hashes(known, names[records] - text.hashes[words]) >= 0
    added, held = (np.bincount(some, minlength=len(text.hashes)) for some in (words[is_added], words))
    qualifies = added >= np.maximum(_FEWEST, _LEAST_SHARE * held)
    return np.asarray(text.keys[qualifies & (added[qualifies].sum() >= _EXPLAINED * added.sum())])
