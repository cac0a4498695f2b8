"""Get the candidates from the source that the options name, and apply the rules on pairs."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .._api.options import Options
from .._core.arrays import Array
from .._core.pairs import Pairs, concatenated, distinct_pairs
from .._core.peers import stacked
from .._core.runner import Runner
from .._core.warn import warn
from .._core.work import Work
from .._preprocess import Mode, Reading, Records, Table, Tables, distinct_rows, permitted
from .._review.hints import Hints
from .pairs import all_pairs, block_pairs, check_all, check_blocks, expand
from .search import Nearest, best_of, budget_for, nearest
from .shards import Sharding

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


def candidate_pairs(tables: Tables, sharding: Sharding, runner: Runner) -> list[Pairs]:
    """Return, for each shard, the sorted, distinct pairs of records to compare. A labelled pair is always one."""
    options, one_table = tables.options, tables.one_table
    if options.source == "search":
        found = _searched(tables, sharding.tables, max(neighbours(one_table), options.top_k or 0), runner)
    else:
        found = [runner.call(_listed, sharding.tables, sharding.hints)]
    shards = zip(sharding.dealt(found, one_table, runner), pairwise(sharding.starts), strict=True)
    return runner.keep([runner.call(_shard, *shard, sharding.tables, sharding.hints) for shard in shards])


def _listed(tables: Tables, hints: Hints) -> Pairs:
    if hints.given is not None:
        return distinct_pairs(*tables.records(hints.given), tables.one_table)
    if tables.options.source == "all":
        return all_pairs(tables.left.size, None if tables.one_table else tables.right.size)
    return block_pairs(tables.left.blocks, None if tables.one_table else tables.right.blocks)


def _shard(pieces: list[Pairs], span: tuple[int, int], tables: Tables, hints: Hints) -> Pairs:
    i, j = _united(pieces, tables.one_table) if tables.options.source == "search" else pieces[0]
    if not (kept := allowed(tables, i, j)).all():
        i, j = i[kept], j[kept]
    if len(hints.match):
        a, b = tables.records(hints.labelled)
        own = (span[0] <= a) & (a < span[1])
        i, j = _united([(i, j), (a[own], b[own])], tables.one_table)
    return i, j


def _united(pieces: list[Pairs], one_table: bool) -> Pairs:
    i, j = stacked(pieces) if len(pieces) > 1 else pieces[0]
    return distinct_pairs(i, j, one_table)


def allowed(tables: Tables, i: Array, j: Array) -> Array:
    """Mark the pairs of records that have words to compare and break no rule."""
    kept = (tables.left.fingerprints[i] != 0) & (tables.right.fingerprints[j] != 0)
    return np.asarray(kept & permitted(tables.left.rules, tables.right.rules, i, j))


def copied_records(tables: Tables, span: slice = slice(0, None)) -> Array:
    """Return the records of one table whose copies may link with each other."""
    own: Array = (np.flatnonzero(tables.left.copies[span] > 1) + span.start).astype(np.int32)
    return own[allowed(tables, own, own)]


def broken_rule(tables: Tables, a: int, b: int) -> str | None:
    """Name the first rule that a pair of records breaks, as the user wrote it."""
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        if not permitted([mine], [theirs], np.array([a]), np.array([b]))[0]:
            return mine.name
    return None


def searched_rows(tables: Tables, k: int | None, runner: Runner) -> Pairs:
    """Return the rows that the search pairs, sorted, with every copy of a repeated row."""
    i, j = _united(_searched(tables, tables, k or neighbours(tables.one_table), runner), tables.one_table)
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


def _searched(tables: Tables, shared: Tables, k: int, runner: Runner) -> list[Pairs]:
    """Let both sides search, or in a lookup only the new rows. Return the pairs that each partition finds."""
    is_lookup = tables.mode is Mode.LOOKUP
    forth = _nearest(tables.left, tables.right, k, is_lookup, runner)
    found = [runner.call(_pairs, *part, False) for part in zip(forth, tables.left.starts, strict=False)]
    if not tables.one_table and not is_lookup:
        back = _nearest(tables.right, tables.left, k, is_lookup, runner)
        found += [runner.call(_pairs, *part, True) for part in zip(back, tables.right.starts, strict=False)]
    blind = [runner.call(_count_blind, *part, shared) for part in zip(forth, tables.left.spans, strict=True)]
    _warn_if_blind(tables.left, *np.sum(runner.fetch(blind), axis=0))
    return found


def _count_blind(found: tuple[Array, Array], span: slice, tables: Tables) -> tuple[int, int]:
    """Count the left records of one partition for which the search was blind, and their rows."""
    copies = tables.left.copies[span][found[1] & (tables.left.fingerprints[span] != 0)]
    return len(copies), int(copies.sum())


def _warn_if_blind(table: Table, records: int, rows: int) -> None:
    if records > _BLIND_SHARE * table.size:
        warn(
            f"The search gave up on {rows:,} of {table.rows:,} rows: all that they share with other rows is very "
            "common, so it compared them with only some of those, and may have missed their partners. "
            "Compare a more telling column too, or narrow the choice with block_on or must_agree."
        )


def _nearest(query: Table, target: Table, k: int, is_lookup: bool, runner: Runner) -> list[tuple[Array, Array]]:
    """Return, for each partition of the query, what its records found, and for which the search was blind."""
    merged, once = [], len(query.parts) == 1 and not is_lookup
    for mine in query.parts:
        by_part = [runner.call(_search, mine, part, k, mine is part, once, runner.work) for part in target.parts]
        merged.append(runner.call(best_of, by_part, target.starts, k))
    return runner.keep(merged)


def _pairs(found: tuple[Array, Array], start: int, is_right: bool) -> Pairs:
    is_found = found[0] >= 0
    own, others = (np.nonzero(is_found)[0] + start).astype(np.int32), found[0][is_found].astype(np.int32, copy=False)
    return (others, own) if is_right else (own, others)


def _search(query: Records, target: Records, k: int, same: bool, once: bool, work: Work) -> Nearest:
    """The index of a target that is searched only `once` is built on a copy, and is freed with it."""
    indexed = replace(target.search) if once else target.search
    return nearest(query.search, indexed, k, same, budget_for(query.search, k), work)
