"""Warnings that the rules are at odds with the labels, with `same_if`, or with the table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .._core.arrays import Array, run_heads
from .._core.checks import warn
from .._core.pairs import Pairs, components, distinct_pairs, pair_keys, pairs_with_first
from .._records import permitted
from .._search import same_pairs
from .linkage import Linkage
from .scored import ScoredPairs

# Two rows are plainly the same from this score on, and a source plainly has duplicates from this share of its rows.
_PLAIN_SCORE, _PLAIN_SHARE = 0.85, 0.03
_PAIRS_SHOWN = 3


def warn_of_overruled(scored: ScoredPairs, left: pd.Index, right: pd.Index) -> None:
    """Name the known matches that break a rule, given the row labels of both tables."""
    for rule, (i, j) in _overruled(scored):
        warn(
            f"labels has {_listed(left[i], right[j])} as a match, which breaks {rule}. "
            "The label wins. If that is not meant, correct the label or the rows."
        )


def warn_of_parted(linkage: Linkage, left: pd.Index, right: pd.Index) -> None:
    """Name the pairs that `same_if` would join, but a label or a rule keeps apart."""
    scored = linkage.scored
    if not scored.spec.same_if:
        return
    for cause, (i, j) in _parted(linkage):
        if len(i):
            warn(
                f"{scored.spec.same_rule} makes one entity of {_listed(left[i], right[j])}, but {cause} keeps "
                f"them apart, and wins. If that is not meant, correct the rows, or leave out one of the two."
            )


def _listed(left: pd.Index, right: pd.Index) -> str:
    pairs = zip(left[:_PAIRS_SHOWN].tolist(), right[:_PAIRS_SHOWN].tolist(), strict=True)
    more = f" and {len(left) - _PAIRS_SHOWN:,} more" if len(left) > _PAIRS_SHOWN else ""
    return ", ".join(map(str, pairs)) + more


def _parted(linkage: Linkage) -> Iterator[tuple[str, Pairs]]:
    """Yield each label or rule that overrules `same_if`, with those pairs of rows."""
    scored = linkage.scored
    tables, labelled = scored.tables, scored.labelled
    denied = ~labelled.match & tables.are_same(*tables.record_pairs(labelled.rows))
    yield "labels", (labelled.rows[0][denied], labelled.rows[1][denied])

    if tables.one_table:
        entity = tables.left.entity_of_row
        i, j = pairs_with_first(entity, np.bincount(entity)[entity] > 1)
        i, j = _one_for_each_part(i, j, linkage.clusters()) if scored.gives_clusters else (i[:0], j[:0])
        for rule in tables.left.rules if len(i) else []:
            ends = linkage.clusters()[i].astype(np.int32), linkage.clusters()[j].astype(np.int32)
            broken = rule.take(tables.left.record_of_row).separates(linkage.clusters().astype(np.int32), *ends)
            yield rule.name, (i[broken], j[broken])
        return

    a, b = distinct_pairs(*same_pairs(tables), one_table=False)
    i, j = tables.left.first_rows[a], tables.right.first_rows[b]
    entity, links = tables.right.entity_of_row, linkage.links()
    is_lost = ~np.isin(pair_keys(i, entity[j]), pair_keys(links.i, entity[links.j]))
    is_lost &= ~np.isin(pair_keys(i, j), pair_keys(*labelled.rows))
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        broken = is_lost & ~permitted([mine], [theirs], a, b)
        yield mine.name, (i[broken], j[broken])
        is_lost &= ~broken
    if any(scored.limits.exclusive):
        yield f"relationship={scored.limits.relationship!r}", (i[is_lost], j[is_lost])


def _one_for_each_part(rows: Array, firsts: Array, clusters: Array) -> Pairs:
    """Of some rows, each with its entity's first, keep one for each other cluster that the entity has rows in."""
    _, at = np.unique(pair_keys(firsts, clusters[rows]), return_index=True)
    at = at[clusters[rows[at]] != clusters[firsts[at]]]
    return rows[at], firsts[at]


def warn_of_own_duplicates(linkage: Linkage) -> None:
    """Warn if `one_per` keeps apart many rows of one source that are plainly the same."""
    column = linkage.spec.one_per
    if column is not None and len(records := _own_duplicates(linkage)):
        names = linkage.left.fields[0].column
        example = names.values[names.codes[records[0]]]
        warn(
            f"one_per={column!r} keeps rows of one source apart, but a source has duplicates of its "
            f"own: {len(records):,} rows (such as {example!r}) repeat another of their source. "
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
    """Return the record of each duplicate within the `one_per` sources that plainly have some.

    Rows of one source are never candidates. But copies are known, and near copies claim the same partner.
    """
    scored = linkage.scored
    table, sources = scored.left, scored.left.sources
    assert sources is not None
    source = pd.factorize(sources)[0]
    rivals = _closest_rivals(scored, source)
    repeats = table.copies - 1
    are_plain = linkage.model.score(linkage.evidence.on(rivals)) >= _PLAIN_SCORE
    repeats[np.unique(rivals[0][are_plain])] += 1
    repeats[(sources == 0) | (table.fingerprints == 0)] = 0
    plain = np.bincount(source, repeats) >= _PLAIN_SHARE * np.bincount(source, table.copies)
    return np.repeat(np.arange(table.size), repeats * plain[source])


def _closest_rivals(scored: ScoredPairs, source: Array) -> Pairs:
    """Return the pairs of records of one source that are the two best candidates of some record in that source."""
    pairs = scored.pairs.take((scored.pairs.score >= _PLAIN_SCORE / 2) & (scored.pairs.i != scored.pairs.j))
    claimed, claimant = np.concatenate([pairs.i, pairs.j]), np.concatenate([pairs.j, pairs.i])
    contest, scores = pair_keys(claimed, source[claimant]), np.tile(pairs.score, 2)
    order = np.lexsort((scored.left.fingerprints[claimant], -scores, contest))
    first = run_heads(contest[order])
    best = np.flatnonzero(first[:-1] & ~first[1:])
    return distinct_pairs(claimant[order[best]], claimant[order[best + 1]], one_table=True)
