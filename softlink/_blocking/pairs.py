"""All pairs, those within blocks, those of copies, and the limit on their number."""

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, owners, ranges, starts_of
from .._core.pairs import Pairs

MAX_PAIRS = 50_000_000


def check_pair_count(count: int, cause: str, cure: str) -> None:
    """Refuse to build more than `MAX_PAIRS` pairs."""
    if count > MAX_PAIRS:
        raise ValueError(f"{cause} gives {count:,} pairs; the limit is {MAX_PAIRS:,}. {cure}")


def check_all(left: int, right: int | None = None) -> None:
    """Count all pairs, and refuse too many."""
    count = left * (left - 1) // 2 if right is None else left * right
    check_pair_count(count, "candidates='all'", "Leave candidates out to use the search, or add block_on.")


def all_pairs(left: int, right: int | None) -> Pairs:
    """Pair every position with every one on the right, or with every earlier one."""
    rows = np.arange(left, dtype=np.int32)
    if right is None:
        return np.repeat(rows, rows), ranges(np.zeros_like(rows), rows).astype(np.int32)
    return np.repeat(rows, right), np.tile(np.arange(right, dtype=np.int32), left)


def _block_members(left: Array, right: Array | None) -> tuple[Array, Array, Array]:
    """Return the right positions grouped by block, and where and how many each left position's partners are."""
    codes, blocks = pd.factorize(left if right is None else np.concatenate([left, right]))
    starts, order = group_by(codes if right is None else codes[len(left) :], len(blocks))
    firsts = starts[codes[: len(left)]]
    if right is None:
        lengths = np.empty(len(left), np.int64)
        lengths[order] = np.arange(len(left))
        lengths -= firsts
    else:
        lengths = np.diff(starts)[codes[: len(left)]]
    return order, firsts, np.where(left == 0, 0, lengths)


def check_blocks(left: Array, right: Array | None = None) -> None:
    """Count the pairs within blocks, and refuse too many."""
    cure = "Add candidates='search' to search within the blocks, or block on more columns."
    check_pair_count(int(_block_members(left, right)[2].sum()), "block_on", cure)


def block_pairs(left: Array, right: Array | None) -> Pairs:
    """Pair the positions whose block hashes are equal. Block 0 is a missing value, and pairs with nothing."""
    order, firsts, lengths = _block_members(left, right)
    return owners(lengths), order[ranges(firsts, lengths)]


def expand(
    pairs: Pairs,
    left: Array,
    right: Array | None,
    most: tuple[int | None, int | None] | None = None,
) -> tuple[Array, Array, Array]:
    """Turn pairs of records into pairs of rows, given the record of each row.

    Return the rows and the record pair that each comes from. `most` keeps only so many copies of a
    left and of a right record. Within one table, a record paired with itself gives the pairs of its copies.
    """
    i, j = pairs
    # Only links come with a `most`. Candidates are listed in full, whatever the relationship.
    cure = "" if most is None else ", or limit the links with top_k or relationship='m:1'"
    most = most or (None, None)
    if not len(i):
        return i, j, np.empty(0, np.int32)
    grouped = [group_by(groups, 0) for groups in (left, right) if groups is not None]
    (a_starts, a_rows), (b_starts, b_rows) = grouped[0], grouped[-1]
    heights, widths = (a_starts[i + 1] - a_starts[i]).clip(0, most[0]), (b_starts[j + 1] - b_starts[j]).clip(0, most[1])
    own = (i == j) & (right is None)
    check_pair_count(
        int(np.where(own, widths * (2 * heights - widths - 1) // 2, heights * widths).sum()),
        "Pairing every copy of the repeated rows",
        f"Use dedupe or drop_duplicates first{cure}.",
    )

    source = owners(heights)
    copy = np.arange(len(source)) - starts_of(heights)[source]
    lengths = np.where(own[source], np.minimum(copy, widths[source]), widths[source])
    a = np.repeat(a_rows[a_starts[i][source] + copy], lengths)
    b = b_rows[ranges(b_starts[j][source], lengths)]
    if right is None:
        a, b = np.maximum(a, b), np.minimum(a, b)
    return a, b, np.repeat(source, lengths)
