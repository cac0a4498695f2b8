"""Warnings that the rules are at odds with the labels, or with the table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .._core.arrays import Array, run_heads
from .._core.pairs import Pairs, distinct_pairs, pair_keys
from .._core.warn import warn
from .._preprocess import permitted
from .average_linkage import components
from .linkage import Linkage
from .scored import ScoredPairs

# Two rows are plainly the same from this score on, and a source plainly has duplicates from this share of its rows.
_PLAIN_SCORE, _PLAIN_SHARE = 0.85, 0.03
_PAIRS_SHOWN = 3


def warn_of_overruled(scored: ScoredPairs, left: pd.Index, right: pd.Index) -> None:
    """Name the known matches that break a rule, given the row labels of both tables."""
    for rule, (i, j) in _overruled(scored):
        pairs = zip(left[i[:_PAIRS_SHOWN]].tolist(), right[j[:_PAIRS_SHOWN]].tolist(), strict=True)
        more = f" and {len(i) - _PAIRS_SHOWN:,} more" if len(i) > _PAIRS_SHOWN else ""
        warn(
            f"labels has {', '.join(map(str, pairs))}{more} as a match, which breaks {rule}. "
            "The label wins. If that is not meant, correct the label or the rows."
        )


def warn_of_own_duplicates(linkage: Linkage) -> None:
    """Warn if `one_per` keeps apart many rows of one source that are plainly the same."""
    column = linkage.scored.tables.spec.one_per
    if column is not None and len(rows := _own_duplicates(linkage)):
        warn(
            f"one_per={column!r} keeps rows of one source apart, but a source has duplicates of its "
            f"own: {len(rows):,} rows, such as the one at position {np.min(rows)}, repeat another of their source. "
            "Consolidate that source first, or set the column to missing for its rows."
        )


def _overruled(scored: ScoredPairs) -> Iterator[tuple[str, Pairs]]:
    """Yield each rule that known matches break, with those pairs of rows."""
    tables, limits, labelled = scored.tables, scored.limits, scored.labelled
    i, j = (rows[labelled.match] for rows in labelled.rows)
    if not len(i):
        return
    a, b = tables.record_pairs((i, j))
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        broken = ~permitted([mine], [theirs], a, b)
        if tables.one_table:  # Known matches may also join two such rows through a third.
            groups = components(tables.left.size, (a, b))
            broken |= mine.broken(groups)[groups[a]] & ~np.isin(groups[a], groups[a[broken]])
        if broken.any():
            yield mine.name, (i[broken], j[broken])
    shared = [pd.Index(rows).duplicated(keep=False) & one for rows, one in zip((i, j), limits.exclusive, strict=True)]
    if (broken := shared[0] | shared[1]).any():
        yield f"relationship={limits.relationship!r}", (i[broken], j[broken])


def _own_duplicates(linkage: Linkage) -> Array:
    """Return a row for each duplicate within the `one_per` sources that plainly have some.

    Rows of one source are never candidates. But copies are known, and near copies claim the same partner.
    """
    scored = linkage.scored
    table, sources = scored.tables.left, scored.tables.left.sources
    assert sources is not None
    source = pd.factorize(sources)[0]
    rivals = _closest_rivals(scored, source)
    repeats = table.copies - 1
    are_plain = linkage.model.score(linkage.evidence.on(rivals)) >= _PLAIN_SCORE
    repeats[np.unique(rivals[0][are_plain])] += 1
    repeats[(sources == 0) | (table.fingerprints == 0)] = 0
    plain = np.bincount(source, repeats) >= _PLAIN_SHARE * np.bincount(source, table.copies)
    return np.repeat(table.first_rows, repeats * plain[source])


def _closest_rivals(scored: ScoredPairs, source: Array) -> Pairs:
    """Return the pairs of records of one source that are the two best candidates of some record in that source."""
    pairs = scored.pairs.take((scored.pairs.score >= _PLAIN_SCORE / 2) & (scored.pairs.i != scored.pairs.j))
    claimed, claimant = np.concatenate([pairs.i, pairs.j]), np.concatenate([pairs.j, pairs.i])
    contest, scores = pair_keys(claimed, source[claimant]), np.tile(pairs.score, 2)
    order = np.lexsort((scored.tables.left.fingerprints[claimant], -scores, contest))
    first = run_heads(contest[order])
    best = np.flatnonzero(first[:-1] & ~first[1:])
    return distinct_pairs(claimant[order[best]], claimant[order[best + 1]], one_table=True)
