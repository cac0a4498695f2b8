"""Get the candidates from the source that the options name, and apply the rules on pairs."""

import numpy as np

from .._labels import Hints
from .._options import Options
from .._prepare import Mode, Reading, Records, Table, Tables
from .._runtime.arrays import Array, joined
from .._runtime.pairs import Pairs, concatenated, distinct_pairs
from .._runtime.runner import Runner
from .._runtime.work import Work
from .pairs import all_pairs, block_pairs, check_blocks, check_pair_count, expand
from .search import best_of, nearest


def neighbours(one_table: bool) -> int:
    """Return how many candidates the search finds for each record; clusters need a few more."""
    return 15 if one_table else 10


def check_size(options: Options, left: Reading | Table, right: Reading | Table | None = None) -> None:
    """Refuse "all" or blocks that give too many pairs, before any real work."""
    if options.source == "all":
        count = left.rows * (left.rows - 1) // 2 if right is None else left.rows * right.rows
        check_pair_count(count, "candidates='all'", "Leave candidates out to use the search, or add block_on.")
    elif options.source == "blocks":
        check_blocks(left.row_blocks, None if right is None else right.row_blocks)


def candidate_pairs(tables: Tables, hints: Hints, runner: Runner) -> Pairs:
    """Return the sorted, distinct pairs of records to compare. A labelled pair is always one."""
    options, one_table = tables.options, tables.one_table
    if hints.given is not None:
        i, j = distinct_pairs(*tables.records(hints.given), one_table)
    elif options.source == "all":
        i, j = all_pairs(tables.left.size, None if one_table else tables.right.size)
    elif options.source == "blocks":
        i, j = block_pairs(tables.left.blocks, None if one_table else tables.right.blocks)
    else:
        i, j = _searched(tables, max(neighbours(one_table), options.top_k or 0), runner)
    if not (kept := allowed(tables, i, j)).all():
        i, j = i[kept], j[kept]
    if len(hints.match):
        i, j = distinct_pairs(*concatenated((i, j), tables.records(hints.labelled)), one_table)
    return i, j


def allowed(tables: Tables, i: Array, j: Array) -> Array:
    """Mark the pairs of records that have words to compare and break no rule."""
    kept = (tables.left.fingerprints[i] != 0) & (tables.right.fingerprints[j] != 0)
    if tables.options.blocks:
        kept &= tables.left.blocks[i] == tables.right.blocks[j]
    return np.asarray(kept)


def searched_rows(tables: Tables, k: int | None, runner: Runner) -> Pairs:
    """Return the rows that the search pairs, sorted, with every copy of a repeated row."""
    i, j = _searched(tables, k or neighbours(tables.one_table), runner)
    if tables.one_table:
        own = np.flatnonzero(tables.left.copies > 1)
        i, j = concatenated((i, j), (own, own))
    kept = allowed(tables, i, j)
    right = None if tables.one_table else tables.right.record_of_row
    a, b, _ = expand((i[kept], j[kept]), tables.left.record_of_row, right)
    return distinct_pairs(a, b, tables.one_table)


def listed_rows(options: Options, given: Pairs | None, left: Reading, right: Reading | None = None) -> Pairs:
    """Return the pairs of rows from a source that needs no search. Given ones keep their order."""
    if given is None and options.source == "blocks":
        return block_pairs(left.row_blocks, None if right is None else right.row_blocks)
    if given is None:
        return all_pairs(left.rows, None if right is None else right.rows)
    if not options.blocks:
        return given
    mine, theirs = left.row_blocks[given[0]], (right or left).row_blocks[given[1]]
    kept = (mine == theirs) & (mine != 0)
    return given[0][kept], given[1][kept]


def _searched(tables: Tables, k: int, runner: Runner) -> Pairs:
    """Let both sides search, or in a lookup only the new rows."""
    found = _nearest(tables.left, tables.right, k, runner)
    if not tables.one_table and tables.mode is not Mode.LOOKUP:
        j, i = _nearest(tables.right, tables.left, k, runner)
        found = concatenated(found, (i, j))
    return distinct_pairs(*found, tables.one_table)


def _nearest(query: Table, target: Table, k: int, runner: Runner) -> Pairs:
    merged = []
    for mine in query.parts:
        by_part = [runner.call(_search, mine, part, k, mine is part, runner.work) for part in target.parts]
        merged.append(runner.call(best_of, by_part, target.starts, k))
    found = runner.fetch(merged)
    rows = (np.nonzero(part >= 0)[0] + start for part, start in zip(found, query.starts, strict=False))
    return joined(rows, np.int32), joined((part[part >= 0] for part in found), np.int32)


def _search(query: Records, target: Records, k: int, same: bool, work: Work) -> tuple[Array, Array]:
    return nearest(query.search, target.search, k, same, work)
