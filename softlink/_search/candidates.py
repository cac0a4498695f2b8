"""Get the candidates from their source, and apply the rules on pairs."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, locate, owners, ranges, ranks_within, starts_of
from .._core.checks import warn
from .._core.pairs import NO_LABELS, NO_PAIRS, LabelledPairs, Pairs, concatenated, distinct_pairs, pair_keys
from .._core.work import Work
from .._records import (
    Mode,
    Near,
    Reading,
    Rule,
    Searchable,
    Table,
    Tables,
    block_rule,
    distinct_rows,
    permitted,
    romanised_tables,
)
from .top_k import budget_for, nearest

# All pairs, those within blocks, those of copies, and the limit on their number.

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


# The pairs of records that `same_if` makes one entity.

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


# The search for partners that are written in another script.


def pairs_across_scripts(tables: Tables, k: int, work: Work) -> Pairs:
    """Pair the left records of each script with their nearest in other scripts. The smaller of two sets searches."""
    left, right = romanised_tables(tables, work)
    pairs = NO_PAIRS
    for script in sorted(set(left.scripts)):
        mine, theirs = np.flatnonzero(left.scripts == script), np.flatnonzero(right.scripts != script)
        if len(theirs) and (len(mine) <= len(theirs) or tables.mode is Mode.LOOKUP):
            pairs = concatenated(pairs, _nearest_among(left.search, mine, right.search, theirs, k, work))
        elif len(theirs):
            j, i = _nearest_among(right.search, theirs, left.search, mine, k, work)
            pairs = concatenated(pairs, (i, j))
    return pairs


def _nearest_among(query: Searchable, asking: Array, target: Searchable, shown: Array, k: int, work: Work) -> Pairs:
    found = nearest(query.take(asking), target.take(shown), k, False, budget_for(query, k), work).records
    return asking[np.nonzero(found >= 0)[0]].astype(np.int32), shown[found[found >= 0]].astype(np.int32)


# The search warns if it was blind for more than this share of the records.
_BLIND_SHARE = 0.02
# A search for more neighbours than this is refused, unless the tables are so small that it gives few pairs.
_MOST_NEIGHBOURS, _FEW_PAIRS = 1000, 2_000_000
# A second search sees so many records of each cluster, and finds so many clusters, the record's own among them.
_REPRESENTATIVES, _CLUSTERS_SOUGHT = 4, 3
# Labels may show that the search stops short of a good share of the matches. Then it is made so many times wider.
_WIDER, _MISSED_SHARE, _FEWEST_MISSED = 4, 0.2, 3

CandidateSource: TypeAlias = Literal["search", "all", "blocks", "given"]


@dataclass(frozen=True)
class Blocking:
    """Where the candidates come from."""

    source: CandidateSource = "search"
    given: Pairs | None = None  # Of rows, if that is the source.
    top_k: int | None = None  # The search finds at least so many for each record.


def neighbours(one_table: bool, top_k: int | None = None) -> int:
    """Return how many candidates the search finds for each record; clusters need a few more."""
    return max(15 if one_table else 10, top_k or 0)


def wider_search(links: Pairs, k: int) -> int:
    """Return how many neighbours two tables need if their `links` fill the lists of `k` at both ends, or else 0."""
    is_full = [np.bincount(records)[records] >= k for records in links]
    return _WIDER * k if np.sum(is_full[0] & is_full[1]) > _MISSED_SHARE * len(links[0]) else 0


def misses_many(is_found: Array) -> bool:
    """Whether a good share of some known matches is not among the candidates."""
    return bool(np.sum(~is_found) >= max(_FEWEST_MISSED, _MISSED_SHARE * len(is_found)))


def _check_width(argument: str, k: int, tables: Tables) -> None:
    fewer, more = sorted((tables.left.size, tables.right.size))
    if min(k, more) > _MOST_NEIGHBOURS and fewer * more > _FEW_PAIRS:
        raise ValueError(
            f"{argument} asks the search for over {_MOST_NEIGHBOURS:,} neighbours of each row, which is too many in "
            f"tables of this size. Lower {argument}, or leave it out."
        )


def check_size(source: CandidateSource, readings: list[Reading], reference: Table | None = None) -> None:
    """Refuse "all" or blocks that give too many pairs, before any real work. Equal rows are compared only once."""
    if source not in ("all", "blocks"):
        return
    rows = [(reading.row_blocks, distinct_rows(reading)) for reading in readings]
    if reference is not None:
        rows.append((reference.row_blocks, reference.first_rows))
    if source == "all":
        check_all(*(len(distinct) for _, distinct in rows))
    else:
        check_blocks(*(blocks[distinct] for blocks, distinct in rows))


def candidate_pairs(tables: Tables, blocking: Blocking, work: Work, labelled: LabelledPairs = NO_LABELS) -> Pairs:
    """Return the sorted, distinct pairs of records to compare. Those of `labelled` rows are among them, rules or no."""
    one_table = tables.one_table
    if blocking.given is not None:
        i, j = distinct_pairs(*tables.record_pairs(blocking.given), one_table)
    elif blocking.source == "all":
        i, j = all_pairs(tables.left.size, None if one_table else tables.right.size)
    elif blocking.source == "blocks":
        mine, theirs = ((table.rules[0], table.blocks) for table in (tables.left, tables.right))
        i, j = _within_blocks(mine, None if one_table else theirs)
    else:
        _check_width("top_k", blocking.top_k or 0, tables)
        matches = tables.record_pairs(labelled.take(labelled.match).rows)
        i, j = _searched_far_enough(tables, neighbours(one_table, blocking.top_k), matches, work)
    if tables.spec.same_if and blocking.given is None:
        i, j = distinct_pairs(*concatenated((i, j), same_pairs(tables)), one_table)
    if not (kept := allowed(tables, i, j)).all():
        i, j = i[kept], j[kept]
    if len(labelled.match):
        return distinct_pairs(*concatenated((i, j), tables.record_pairs(labelled.rows)), one_table)
    return i, j


def _within_blocks(left: tuple[Rule, Array], right: tuple[Rule, Array] | None) -> Pairs:
    """Pair all that share a block, given each table's rule and its hashes of the blocks, which are 0 where missing."""

    def listed(rule: Rule, hashes: Array) -> tuple[Array, Array]:
        assert isinstance(rule, Near)
        owners, codes = rule.codes()
        return owners, codes * (hashes[owners] != 0)

    (a, mine), (b, theirs) = listed(*left), listed(*(right or left))
    check_blocks(mine, None if right is None else theirs)
    i, j = block_pairs(mine, None if right is None else theirs)
    is_single = len(a) == len(left[1]) and len(b) == len((right or left)[1])
    return (i, j) if is_single else distinct_pairs(a[i], b[j], one_table=right is None)


def allowed(tables: Tables, i: Array, j: Array) -> Array:
    """Mark the pairs of records that have words to compare, or are one entity, and break no rule."""
    kept = (tables.left.fingerprints[i] != 0) & (tables.right.fingerprints[j] != 0)
    kept |= tables.are_same(i, j)
    return np.asarray(kept & permitted(tables.left.rules, tables.right.rules, i, j))


def copied_records(tables: Tables) -> Array:
    """Return the records of one table whose copies may link with each other."""
    own = np.flatnonzero(tables.left.copies > 1).astype(np.int32)
    return np.asarray(own[allowed(tables, own, own)])


def broken_rule(tables: Tables, a: int, b: int) -> str | None:
    """Name the first rule that a pair of records breaks, as the user wrote it."""
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        if not permitted([mine], [theirs], np.array([a]), np.array([b]))[0]:
            return mine.name
    return None


def searched_rows(tables: Tables, k: int | None, work: Work) -> Pairs:
    """Return the rows that the search pairs, sorted, with every copy of a repeated row."""
    _check_width("k", k or 0, tables)
    i, j = _searched(tables, k or neighbours(tables.one_table), work)
    if tables.one_table:
        own = copied_records(tables)
        i, j = concatenated((i, j), (own, own))
    kept = allowed(tables, i, j)
    right = None if tables.one_table else tables.right.record_of_row
    a, b, _ = expand((i[kept], j[kept]), tables.left.record_of_row, right)
    return distinct_pairs(a, b, tables.one_table)


def listed_rows(blocking: Blocking, left: Reading, right: Reading | None = None) -> Pairs:
    """Return the pairs of rows from a source that needs no search. Given ones keep their order."""
    given = blocking.given
    if blocking.source == "blocks":
        theirs = None if right is None else (block_rule(right), right.row_blocks)
        return _within_blocks((block_rule(left), left.row_blocks), theirs)
    if given is None:
        check_all(left.rows, None if right is None else right.rows)
        return all_pairs(left.rows, None if right is None else right.rows)
    if not len(left.row_blocks):
        return given
    kept = ~block_rule(left).forbids(given[0], block_rule(right or left), given[1]) & (left.row_blocks[given[0]] != 0)
    return given[0][kept], given[1][kept]


def pairs_beyond(tables: Tables, records: Array, clusters: Array, work: Work) -> Pairs:
    """Search one table again for some records, given the cluster of each record, and look beyond their own.

    Only a few records of each cluster can be found, so that none fills a list of neighbours.
    """
    table, order = tables.left, np.lexsort((tables.left.fingerprints, clusters))
    shown = np.sort(order[ranks_within(clusters[order]) < _REPRESENTATIVES])
    target = table.search.take(shown)
    counts = np.maximum(target.blocking_keys.holders(), 1)
    query, k = replace(table.search.take(records), counts=counts), _REPRESENTATIVES * _CLUSTERS_SOUGHT
    found = nearest(query, target, k, False, budget_for(query, k), work).records
    i, j = records[np.nonzero(found >= 0)[0]], shown[found[found >= 0]]
    kept = (clusters[i] != clusters[j]) & allowed(tables, i, j)
    return distinct_pairs(i[kept], j[kept], one_table=True)


def _searched_far_enough(tables: Tables, k: int, matches: Pairs, work: Work) -> Pairs:
    """Search again, and wider, if known `matches` show that `k` neighbours are too few."""

    def is_among(pairs: Pairs) -> Array:
        return locate(pair_keys(*pairs), pair_keys(*matches)) >= 0

    pairs = _searched(tables, k, work)
    if not len(matches[0]) or tables.mode is not Mode.FITTED or not misses_many(is_among(pairs)):
        return pairs
    wider = _searched(tables, _WIDER * k, work)
    return wider if misses_many(is_among(pairs) | ~is_among(wider)) else pairs


def _searched(tables: Tables, k: int, work: Work) -> Pairs:
    """Pair each record with its `k` nearest. Both sides search, or in a lookup only the new rows."""
    is_lookup = tables.mode is Mode.LOOKUP
    if len(tables.plan.fields) > 1 and any(fitted.field.min_score for fitted in tables.plan.fields):
        k *= (
            _WIDER  # The search cannot apply that rule, and rows that are alike only elsewhere must not fill its lists.
        )
    pairs, blind = _search(tables.left, tables.right, k, work, keeps_index=is_lookup)
    if not tables.one_table and not is_lookup:
        (j, i), _ = _search(tables.right, tables.left, k, work, keeps_index=False)
        pairs = concatenated(pairs, (i, j))
    if tables.plan.romanises:
        pairs = concatenated(pairs, pairs_across_scripts(tables, k, work))
    _warn_if_blind(tables.left, blind)
    return distinct_pairs(*pairs, tables.one_table)


def _search(query: Table, target: Table, k: int, work: Work, keeps_index: bool) -> tuple[Pairs, Array]:
    """Return the pairs of a query record and a target record, and mark the query records that searched blindly."""
    mine, theirs = query.search, target.search
    if not keeps_index:  # The index is cached where it is built, so that of a copy is freed with it.
        theirs = replace(theirs)
    found = nearest(mine, theirs, k, query is target, budget_for(mine, k), work)
    is_found = found.records >= 0
    return (np.nonzero(is_found)[0].astype(np.int32), found.records[is_found]), found.blind


def _warn_if_blind(table: Table, blind: Array) -> None:
    copies = table.copies[blind & (table.fingerprints != 0)]
    if len(copies) > _BLIND_SHARE * table.size:
        warn(
            f"The search gave up on {copies.sum():,} of {table.rows:,} rows: all that they share with other rows is "
            "very common, so it compared them with only some of those, and may have missed their partners. "
            "Compare a more telling column too, or narrow the choice with block_on or must_agree."
        )
