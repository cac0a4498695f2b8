"""One row for each entity."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._cluster import Voters, centrality, disputed, winners
from .._core.arrays import Array
from .._core.cells import Reader
from .._core.checks import check_flag, check_type
from .._core.select import pick
from .ballots import FieldVotes, column_votes, field_votes
from .entities import check_clusterable, with_changes
from .fit import Fit
from .frames import unused
from .prefer import Prefer, trust

Agg: TypeAlias = Mapping[Any, Any] | None


def check_consolidating(table: pd.DataFrame, agg: Agg, prefer: Prefer, indicator: bool) -> None:
    """Refuse bad arguments before any work is done."""
    check_flag("indicator", indicator)
    trust(table[:0], prefer)
    if agg is not None:
        check_type("agg", agg, Mapping, "a dict from columns to functions, such as {'spent': 'sum'}")
    for name, function in (agg or {}).items():
        pick(table, name, "agg", "left")
        if not (isinstance(function, str) or callable(function)):
            raise TypeError(
                f"agg has {function!r} for {name!r}, but takes one function or its name for each column. "
                "For several results, copy the column first."
            )


def consolidate(fit: Fit, agg: Agg, prefer: Prefer, indicator: bool) -> pd.DataFrame:
    """Return the golden record of each entity of the one fitted table, in the order of their ids."""
    check_clusterable(fit)
    check_consolidating(fit.left, agg, prefer, indicator)
    table, linkage, records = fit.left, fit.linkage, fit.linkage.scored.tables.left
    ids, entity = np.unique(linkage.entities.ids, return_inverse=True)
    voters = Voters(
        entity=entity,
        weight=np.ones(len(table)),
        trust=trust(table, prefer),
        centrality=centrality(linkage.scored, linkage.clusters),
        fingerprints=records.fingerprints[records.record_of_row],
    )
    votes_by_column, table = field_votes(linkage.scored.tables, table), _with_levels(table, fit.spec.named_columns(0))
    golden = _golden_table(table, voters, votes_by_column, agg or {}, indicator, fit.spec.reader)
    return with_changes(golden.set_axis(pd.Index(ids, name="cluster")), fit)


def _with_levels(table: pd.DataFrame, named: list[Hashable]) -> pd.DataFrame:
    """The ids take the place of the index, so those of its levels that a keyword has `named` become columns."""
    return table.reset_index([name for name in table.index.names if name in named and name not in table])


def _golden_table(
    table: pd.DataFrame, voters: Voters, fields: FieldVotes, agg: Mapping[Any, Any], indicator: bool, reader: Reader
) -> pd.DataFrame:
    """Return a row for each entity. The columns of a field vote as one."""
    # A column that is in several fields goes with the widest.
    votes_by_column = {
        name: votes for names, votes in sorted(fields, key=lambda field: len(field[0])) for name in names
    }
    sizes = np.bincount(voters.entity)
    columns, conflicts = [], [list[Hashable]() for _ in range(len(sizes) if indicator else 0)]
    for name, series in table.items():
        if name in agg:
            columns.append(_aggregated(series, voters.entity, agg[name]))
            continue
        votes = votes_by_column.get(name) or column_votes(series, reader)
        rows = winners(votes, voters)
        columns.append(series.take(rows).reset_index(drop=True))
        if indicator:
            for entity in np.flatnonzero(disputed(votes.value, voters.entity, rows)):
                conflicts[entity].append(name)
    golden = pd.concat(columns, axis=1).set_axis(table.columns, axis=1)
    if indicator:
        golden[unused("rows", golden.columns)] = sizes
        golden[unused("conflicts", golden.columns)] = pd.Series(list(map(tuple, conflicts)), dtype=object)
    return golden


def _aggregated(series: pd.Series, entity: Array, function: Any) -> pd.Series:
    try:
        result = series.groupby(entity).agg(function)
    except Exception as error:
        error.add_note(f"This came from agg={{{series.name!r}: {function!r}}}.")
        raise
    if result.ndim > 1 or not result.index.equals(pd.RangeIndex(entity.max(initial=-1) + 1)):
        raise ValueError(f"agg has {function!r} for {series.name!r}, which does not give one value for each entity.")
    return result.reset_index(drop=True)
