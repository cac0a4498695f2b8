"""What became of a pair: its rivals, and the stage that let go of it."""

import numpy as np

from .._blocking import broken_rule
from .._cluster import UNSAID, Linkage, ScoredPairs, rejudge
from .._core.arrays import Array
from .._core.pairs import distinct_pairs, pair_keys
from .._core.work import Work


def find(scored: ScoredPairs, a: int, b: int) -> int | None:
    """Return the place of a pair of records among the candidates."""
    found = np.flatnonzero((scored.pairs.i == a) & (scored.pairs.j == b))
    return int(found[0]) if len(found) else None


def is_labelled(scored: ScoredPairs, i: int, j: int) -> bool:
    """Whether a pair of rows has a label. An answer to a question holds for the copies of its rows too."""
    records = scored.tables.record_pairs((np.array([i]), np.array([j])))
    return bool((pair_keys(*scored.tables.record_pairs(scored.labelled.rows)) == pair_keys(*records)).any())


def is_corrected(linkage: Linkage, i: int, j: int) -> bool:
    """Whether a correction says if two rows are one."""
    return bool(linkage.verdicts((np.array([i]), np.array([j]))) != UNSAID)


def rivals_of(scored: ScoredPairs, a: int, b: int) -> Array:
    """Mark the other candidates of either record."""
    i, j = scored.pairs.i, scored.pairs.j
    touching = (np.isin(i, (a, b)) | np.isin(j, (a, b))) & (i != j) if scored.tables.one_table else (i == a) | (j == b)
    return np.asarray(touching & ~((i == a) & (j == b)))


def shared_end(scored: ScoredPairs, pair: tuple[int, int], rival: tuple[int, int]) -> int:
    """Return the end of a rival, 0 or 1, that is a row of the pair or, failing that, a copy of one."""
    tables = scored.tables
    for end in (0, 1):
        if rival[end] in (pair if tables.one_table else [pair[end]]):
            return end
    own_records = tables.left.record_of_row[list(pair) if tables.one_table else [pair[0]]]
    return int(tables.left.record_of_row[rival[0]] not in own_records)


def judged_among(linkage: Linkage, a: int, b: int, others: Array, work: Work) -> tuple[Linkage, int]:
    """Judge a pair of records in the company of some of the candidates, whether or not it is one."""
    pairs, one_table = linkage.scored.pairs, linkage.scored.tables.one_table
    company = distinct_pairs(np.append(pairs.i[others], a), np.append(pairs.j[others], b), one_table)
    again = rejudge(linkage, company, work)
    return again, find(again.scored, a, b) or 0


def lost_at(linkage: Linkage, i: int, j: int, comparable: bool, work: Work) -> str:
    """Name the first stage that let go of a pair of rows."""
    scored = linkage.scored
    tables, pairs = scored.tables, scored.pairs
    [a], [b] = tables.record_pairs((np.array([i]), np.array([j])))
    if is_labelled(scored, i, j) or is_corrected(linkage, i, j):
        return "label"
    if not comparable:
        return "missing"
    if not tables.share_a_block(i, j):
        return "blocking"
    if broken_rule(tables, a, b):
        return "rule"
    if scored.given is not None:
        given = distinct_pairs(*scored.given, tables.one_table)
        if not ((given[0] == i) & (given[1] == j)).any():
            return "blocking"
    if (at := find(scored, a, b)) is None:
        return "search"
    if scored.accepted()[at]:
        return "rival"
    if tables.one_table and a == b:
        return "probability"
    # It is a rival's doing if the pair would have passed without the better ones.
    better = rivals_of(scored, a, b) & (pairs.probability >= pairs.probability[at])
    alone, at = judged_among(linkage, a, b, ~better, work)
    return "rival" if alone.scored.accepted()[at] else "probability"
