"""Gather Dask tables on one worker, and run the pandas driver there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias
from uuid import uuid4

import dask
import dask.dataframe as dd
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.delayed import Delayed

from .._api.fit import Fit
from .._api.options import Options
from .._core.arrays import Array, starts_of
from .._core.select import check_table
from .._core.warn import collected_warnings, warn

# Makes the pieces of a result from the fit, given the first row of each partition of each table.
Finish: TypeAlias = Callable[[Fit, list[Array]], list[Any]]


@dataclass(frozen=True)
class _Outcome:
    """What the worker made, and the warnings that the client has to raise for it."""

    pieces: list[Any]
    cautions: list[tuple[str, type[Warning]]]


def run_on_one_worker(
    finish: Finish, left: dd.DataFrame, right: dd.DataFrame | pd.DataFrame | None, options: Options, labels: object
) -> list[Delayed]:
    """Link a Dask table to another table, or to itself. Return the pieces of the result, which the workers hold.

    The work is done at once, so that its errors and warnings come from this call.
    """
    _check(left, right, options)
    # Other tasks share the worker, so it takes more threads only if asked. Dask shows the progress.
    options = replace(options, n_jobs=options.n_jobs or 1, progress=False)
    with dask_settings():
        tables = [_partitions(table) for table in (left, right) if table is not None]
        # In a partial, because Dask would take the arguments apart in search of tasks.
        task = dask.delayed(partial(_run, finish, options, labels), name=f"softlink-{uuid4().hex}", pure=False)
        outcome = task(*tables).persist()
        count, cautions = dask.delayed(_report)(outcome).compute()
        for message, category in cautions:
            warn(message, category)
        return list(dask.persist(*(outcome.pieces[at] for at in range(count))))


@contextmanager
def dask_settings() -> Iterator[None]:
    """Set Dask up for softlink's own graphs and results."""
    changes = {
        # A pandas table travels in the task graph on purpose: from there a lost worker's task is redone.
        "distributed.admin.large-graph-warning-threshold": "1TB",
        # Dask would take every object for text, booleans, dates and Decimals included.
        "dataframe.convert-string": False,
    }
    with dask.config.set(changes):
        yield


def _check(left: dd.DataFrame, right: dd.DataFrame | pd.DataFrame | None, options: Options) -> None:
    if isinstance(right, dd.DataFrame):
        right = right._meta
    elif right is not None:
        check_table("right", right)
    options.spec.check_tables(left._meta, right)
    if options.given is not None and not isinstance(options.given, pd.MultiIndex):
        raise TypeError("candidates: an indexer needs whole tables. On Dask pass its pairs, or use block_on.")


def _partitions(table: dd.DataFrame | pd.DataFrame) -> list[Delayed]:
    return list(table.to_delayed()) if isinstance(table, dd.DataFrame) else [dask.delayed(table, pure=False)]


def _run(finish: Finish, options: Options, labels: object, *partitions: list[pd.DataFrame]) -> _Outcome:
    """Join the partitions, link the tables and build the result, all in one task."""
    left, *right = map(_whole_table, partitions)
    starts = [starts_of(list(map(len, table))) for table in partitions]
    with collected_warnings() as cautions:
        return _Outcome(finish(Fit.of(options, left, right[0] if right else None, labels), starts), cautions)


def _report(outcome: _Outcome) -> tuple[int, list[tuple[str, type[Warning]]]]:
    return len(outcome.pieces), outcome.cautions


def _whole_table(partitions: list[pd.DataFrame]) -> pd.DataFrame:
    """Join partitions. Dask's `meta` is only a guess, so the dtypes come from those that have rows."""
    filled = [part for part in partitions if len(part)] or partitions[:1]
    model = _common([part.take([]) for part in filled])
    return pd.concat([part if _same_dtypes(part, model) else _as_dtypes_of(part, model) for part in filled])


def _same_dtypes(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # By their text too, because categories in another order count as equal.
    dtypes = ([*table.dtypes, table.index.dtype] for table in (a, b))
    return all(mine == theirs and repr(mine) == repr(theirs) for mine, theirs in zip(*dtypes, strict=True))


def _common(empties: list[pd.DataFrame]) -> pd.DataFrame:
    """Return a table with no rows whose dtypes can hold those of all. Categories are united, as Dask does."""
    if all(_same_dtypes(empty, empties[0]) for empty in empties):
        return empties[0]
    # By position, since names may repeat.
    columns = [_common_dtype([empty.iloc[:, at] for empty in empties]) for at in range(empties[0].shape[1])]
    index = pd.Index(_common_dtype([empty.index.to_series() for empty in empties]), name=empties[0].index.name)
    return pd.concat(columns, axis=1).set_axis(empties[0].columns, axis=1).set_axis(index)


def _common_dtype(columns: list[pd.Series]) -> pd.Series:
    return concat([column.reset_index(drop=True) for column in columns])


def _as_dtypes_of(table: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Widen the dtypes of a table to those of a `model` with the same columns."""
    table = table.copy(deep=False)
    for at, (mine, wanted) in enumerate(zip(table.dtypes, model.dtypes, strict=True)):
        if isinstance(wanted, pd.CategoricalDtype):
            table.isetitem(at, table.iloc[:, at].cat.set_categories(wanted.categories))
        elif mine != wanted:
            table.isetitem(at, table.iloc[:, at].astype(wanted))
    return table if table.index.dtype == model.index.dtype else table.set_axis(table.index.astype(model.index.dtype))
