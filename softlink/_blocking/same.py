"""The pairs of records that `same_if` makes one entity."""

import numpy as np
import pandas as pd

from .._core.arrays import Array, ranks_within
from .._core.pairs import NO_PAIRS, Pairs
from .._preprocess import Tables
from .pairs import block_pairs

# A record is paired with so many of its entity's records, besides those that the search finds. More would be quadratic.
_MOST_PAIRED = 20


def same_pairs(tables: Tables) -> Pairs:
    """Pair each record with those that have its value of `same_if`, or with a sample of them. Pairs may repeat."""
    left, right = tables.left, tables.right
    if left.entities is None or right.entities is None:
        return NO_PAIRS
    found = []
    columns = [(mine.codes(), theirs.codes()) for mine, theirs in zip(left.identifiers, right.identifiers, strict=True)]
    if tables.one_table:
        entities = np.arange(left.size), ((left.entities + 1) * left.is_identified).astype(np.uint64)
        columns = [(entities, entities)]
    for (a, mine), (b, theirs) in columns:
        ways = [(mine, theirs)]
        if tables.spec.blocks:  # The sample may all lie in other blocks.
            ways.append((_in_block(mine, left.blocks[a]), _in_block(theirs, right.blocks[b])))
        for own, other in ways:
            i, j = block_pairs(own, _sampled(other, right.fingerprints[b]))
            found.append(np.array([a[i], b[j]], np.int32))
    i, j = np.hstack(found)
    return i, j


def _in_block(values: Array, blocks: Array) -> Array:
    return np.asarray((pd.util.hash_array(values) ^ blocks) * (values != 0))


def _sampled(values: Array, fingerprints: Array) -> Array:
    """Make all but a few holders of each value missing. They are chosen by content, and blank records come last."""
    order, kept = np.lexsort((~fingerprints, values)), values.copy()
    kept[order[ranks_within(values[order]) >= _MOST_PAIRED]] = 0
    return kept
