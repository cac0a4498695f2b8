"""One row for each entity. The rows are shuffled so that each partition holds whole entities, which then vote."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._api.ballots import Clues, ballots_from, column_clues, record_values
from .._api.consolidate import Agg, golden_table, with_levels
from .._api.prefer import Prefer, orders_of, trust
from .._cluster import Voters
from .._core.arrays import Array, places_by
from .._core.peers import Found, Lookup, look_up, stacked
from .._core.warn import warn
from .._preprocess import Records, Tables
from .frames import collection
from .job import Job
from .table import HeldTable


class _Facts(NamedTuple):
    """What is known of each row, besides its cells."""

    ids: Array
    homes: Array  # The partition of the result.
    trust: Array
    centrality: Array
    fingerprints: Array


class _Rows(NamedTuple):
    """Some rows on their way to their entities."""

    table: pd.DataFrame
    values: Array  # The `record_values` of each.
    facts: _Facts


class _Ranked(NamedTuple):
    ranks: Array
    cautions: list[str]


def golden_frame(job: Job, agg: Agg, prefer: Prefer, indicator: bool) -> dd.DataFrame:
    """Return the golden record of each entity, in the order of their ids."""
    runner, linkage, count = job.runner, job.linkage, len(job.left.parts)
    named = linkage.tables.options.named_columns(0)
    parts = [runner.call(with_levels, part, named) for part in job.left.parts]
    clues = runner.call(_total, [runner.call(_clues, part) for part in parts])

    whole = linkage.ids, _trust(job, prefer), linkage.centrality
    facts = runner.exchange([runner.call(_facts_by_partition, *whole, linkage.outline)], count)
    rows = zip(parts, _values(job), facts, strict=True)
    homes = runner.exchange([runner.call(_by_home, part, values, own, count) for part, values, [own] in rows], count)
    golden = runner.keep([runner.call(_golden, pieces, linkage.outline, agg, indicator, clues) for pieces in homes])
    held = HeldTable.of_parts(golden, runner)  # What `agg` gives may differ in dtype from one partition to the next.
    return collection(held.parts, held.empty, runner)


def _clues(part: pd.DataFrame) -> Clues:
    return {name: column_clues(series) for name, series in part.loc[:, ~part.columns.duplicated(keep=False)].items()}


def _total(parts: list[Clues]) -> Clues:
    return {name: sum((part[name] for part in parts), Counter[str]()) for name in parts[0]}


def _trust(job: Job, prefer: Prefer) -> Array:
    """Rank all rows at once, since a partition need not show how a column writes its dates."""
    runner = job.runner
    columns = [runner.call(_columns, part, list(orders_of(prefer))) for part in job.left.parts]
    [ranked] = runner.keep([runner.call(_ranked, columns, prefer)])
    for caution in runner.fetch([runner.call(getattr, ranked, "cautions")])[0]:
        warn(caution)
    ranks: Array = runner.call(getattr, ranked, "ranks")
    return ranks


def _columns(part: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    part = with_levels(part, names)
    return part.loc[:, part.columns.isin(names)].reset_index(drop=True)


def _ranked(parts: list[pd.DataFrame], prefer: Prefer) -> _Ranked:
    cautions: list[str] = []
    return _Ranked(trust(pd.concat(parts, ignore_index=True), prefer, cautions.append), cautions)


def _facts_by_partition(ids: Array, ranks: Array, centrality: Array, tables: Tables) -> list[_Facts]:
    table = tables.left
    distinct, entity = np.unique(ids, return_inverse=True)
    homes = entity * (len(table.row_starts) - 1) // max(len(distinct), 1)
    facts = ids, homes, ranks, centrality, table.fingerprints[table.record_of_row]
    return [_Facts(*(values[start:stop] for values in facts)) for start, stop in pairwise(table.row_starts)]


def _values(job: Job) -> list[Found]:
    """Find the values of each row's record, which lies in the partition of its first copy."""
    parts, outline = job.linkage.tables.left.parts, job.linkage.outline
    return look_up(job.runner, [job.runner.call(_lookup, records, outline, at) for at, records in enumerate(parts)])


def _lookup(records: Records, tables: Tables, at: int) -> Lookup:
    table = tables.left
    wanted = table.record_of_row[table.row_starts[at] : table.row_starts[at + 1]]
    return Lookup(wanted, np.arange(*table.starts[at : at + 2]), record_values(records, tables.plan))


def _by_home(part: pd.DataFrame, values: Found, facts: _Facts, count: int) -> list[_Rows]:
    return [
        _Rows(part.take(at), values.rows[at], _Facts(*(own[at] for own in facts)))
        for at in places_by(facts.homes, count)
    ]


def _golden(pieces: list[_Rows], tables: Tables, agg: Agg, indicator: bool, clues: Clues) -> pd.DataFrame:
    table, values = pd.concat([piece.table for piece in pieces]), np.concatenate([piece.values for piece in pieces])
    facts, reader = _Facts(*stacked([piece.facts for piece in pieces])), tables.options.reader
    ids, entity = np.unique(facts.ids, return_inverse=True)
    voters = Voters(entity, np.ones(len(table)), facts.trust, facts.centrality, facts.fingerprints)
    ballots = ballots_from(table, values, tables.plan, reader, clues)
    golden = golden_table(table, voters, ballots, agg or {}, indicator, reader, clues)
    return golden.set_axis(pd.Index(ids, name="cluster"))
