"""Get the candidates from the source that the options name, and apply the rules on pairs."""

import numpy as np

from .._labels import Hints
from .._options import Options
from .._prepare import Mode, Reading, Records, Table, Tables, distinct_rows, permitted
from .._runtime.arrays import Array, joined
from .._runtime.pairs import Pairs, concatenated, distinct_pairs
from .._runtime.runner import Runner
from .._runtime.warn import warn
from .._runtime.work import Work
from .pairs import all_pairs, block_pairs, check_all, check_blocks, expand
from .search import Nearest, best_of, budget_for, nearest

# The search warns if it was blind for more than this share of the records.
_BLIND_SHARE = 0.02


def neighbours(one_table: bool) -> int:
    """Return how many candidates the search finds for each record; clusters need a few more."""
    return 15 if one_table else 10


def check_size(options: Options, readings: list[Reading], runner: Runner, reference: Table | None = None) -> None:
    """Refuse "all" or blocks that give too many pairs, before any real work. Equal rows are compared only once."""
    if options.source not in ("all", "blocks"):
        return
    rows = [(reading.row_blocks, distinct_rows(reading, runner)) for reading in readings]
    if reference is not None:
        rows.append((reference.row_blocks, reference.first_rows))
    if options.source == "all":
        check_all(*(len(distinct) for _, distinct in rows))
    else:
        check_blocks(*(blocks[distinct] for blocks, distinct in rows))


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
    return np.asarray(kept & permitted(tables.left.rules, tables.right.rules, i, j))


def copied_records(tables: Tables) -> Array:
    """Return the records of one table whose copies may link with each other."""
    own = np.flatnonzero(tables.left.copies > 1).astype(np.int32)
    return own[allowed(tables, own, own)]


def broken_rule(tables: Tables, a: int, b: int) -> str | None:
    """Name the first rule that a pair of records breaks, as the user wrote it."""
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        if not permitted([mine], [theirs], np.array([a]), np.array([b]))[0]:
            return mine.name
    return None


def searched_rows(tables: Tables, k: int | None, runner: Runner) -> Pairs:
    """Return the rows that the search pairs, sorted, with every copy of a repeated row."""
    i, j = _searched(tables, k or neighbours(tables.one_table), runner)
    if tables.one_table:
        own = copied_records(tables)
        i, j = concatenated((i, j), (own, own))
    kept = allowed(tables, i, j)
    right = None if tables.one_table else tables.right.record_of_row
    a, b, _ = expand((i[kept], j[kept]), tables.left.record_of_row, right)
    return distinct_pairs(a, b, tables.one_table)


def listed_rows(options: Options, given: Pairs | None, left: Reading, right: Reading | None = None) -> Pairs:
    """Return the pairs of rows from a source that needs no search. Given ones keep their order."""
    if given is None and options.source == "blocks":
        check_blocks(left.row_blocks, None if right is None else right.row_blocks)
        return block_pairs(left.row_blocks, None if right is None else right.row_blocks)
    if given is None:
        check_all(left.rows, None if right is None else right.rows)
        return all_pairs(left.rows, None if right is None else right.rows)
    if not options.blocks:
        return given
    mine, theirs = left.row_blocks[given[0]], (right or left).row_blocks[given[1]]
    kept = (mine == theirs) & (mine != 0)
    return given[0][kept], given[1][kept]


def _searched(tables: Tables, k: int, runner: Runner) -> Pairs:
    """Let both sides search, or in a lookup only the new rows."""
    found, blind = _nearest(tables.left, tables.right, k, runner)
    if not tables.one_table and tables.mode is not Mode.LOOKUP:
        (j, i), _ = _nearest(tables.right, tables.left, k, runner)
        found = concatenated(found, (i, j))
    _warn_if_blind(tables.left, blind)
    return distinct_pairs(*found, tables.one_table)


def _warn_if_blind(table: Table, blind: Array) -> None:
    rows = int(table.copies[blind & (table.fingerprints != 0)].sum())
    if np.count_nonzero(blind & (table.fingerprints != 0)) > _BLIND_SHARE * table.size:
        warn(
            f"The search gave up on {rows:,} of {table.rows:,} rows: all that they share with other rows is very "
            "common, so it compared them with only some of those, and may have missed their partners. "
            "Compare a more telling column too, or narrow the choice with block_on or must_agree."
        )


def _nearest(query: Table, target: Table, k: int, runner: Runner) -> tuple[Pairs, Array]:
    """Return the pairs found, and the query records for which the search was blind."""
    merged = []
    for mine in query.parts:
        by_part = [runner.call(_search, mine, part, k, mine is part, runner.work) for part in target.parts]
        merged.append(runner.call(best_of, by_part, target.starts, k))
    found, blind = zip(*runner.fetch(merged), strict=True)
    rows = (np.nonzero(part >= 0)[0] + start for part, start in zip(found, query.starts, strict=False))
    pairs = joined(rows, np.int32), joined((part[part >= 0] for part in found), np.int32)
    return pairs, np.concatenate(blind)


def _search(query: Records, target: Records, k: int, same: bool, work: Work) -> Nearest:
    return nearest(query.search, target.search, k, same, budget_for(query.search, k), work)
